//! The index of a checkpoint that lies in several files, as Hugging Face writes it: `model.safetensors.index.json`.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use crate::files::{self, MIB};
use crate::{Diagnostic, Error};

const REMEDY: &str = "give a checkpoint's `.index.json`, with its shards in the same folder";

#[derive(Deserialize)]
struct Index {
    weight_map: BTreeMap<String, PathBuf>,
}

/// Whether a file that starts so is a JSON object, in any encoding. A safetensors file may look like one.
pub fn sniff(start: &[u8]) -> bool {
    start.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{')
}

/// Each shard, with the tensors that the index says it holds.
pub fn open(path: &Path) -> Result<BTreeMap<PathBuf, Vec<String>>, Error> {
    let text = files::text(path, &files::read(path, 256 * MIB)?, REMEDY)?;
    let refuse = |cause: String| Error::Format(Diagnostic::new(path, cause, REMEDY));
    let index: Index =
        serde_json::from_str(&text).map_err(|fault| refuse(format!("this is no index of shards: {fault}")))?;
    let mut shards = BTreeMap::<_, Vec<_>>::new();
    for (name, file) in index.weight_map {
        if !file.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(refuse(format!("`{name}` is in {}, which is outside the index's folder", file.display())));
        }
        shards.entry(path.with_file_name("").join(file)).or_default().push(name);
    }
    if shards.is_empty() { Err(refuse("the index lists no tensors".into())) } else { Ok(shards) }
}
