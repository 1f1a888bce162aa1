//! Writes a project into its folder, and never over a file that the user has edited.
//!
//! The folder keeps a list of what was written to it, with a checksum of each file.

use std::fs;
use std::path::Path;

use super::{DEFAULTS, unwritable};
use crate::{Diagnostic, Error, files};

/// The file by which a folder is known to hold a project.
const MARK: &str = "runtime/program.h";
const CHECKSUMS: &str = ".checksums";

/// The file's line in the list. The hash is FNV-1a, which no release of Rust can change.
fn entry(path: &str, bytes: &[u8]) -> String {
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x} {path}", bytes.iter().fold(0xcbf2_9ce4_8422_2325, step))
}

pub fn save(project: &waferc_cuda::Project, folder: &Path) -> Result<(), Error> {
    let is_project = folder.join(MARK).exists();
    if !is_project && project.all_files().any(|(path, _)| folder.join(path).exists()) {
        let (cause, remedy) = ("this folder has files that a CUDA project would replace", "name a new folder");
        return Err(Error::Format(Diagnostic::new(folder, cause, remedy)));
    }
    let earlier = fs::read_to_string(folder.join(CHECKSUMS)).ok();
    let was_written = |entry: &str| earlier.iter().flat_map(|list| list.lines()).any(|line| line == entry);
    let (mut list, mut changes) = (String::new(), Vec::new());
    // The mark goes first, so that a failure can be made good by a second try.
    let mut all = Vec::from_iter(project.all_files());
    all.sort_by_key(|(path, _)| *path != MARK);
    for (path, bytes) in all {
        let (new, place) = (entry(path, bytes), folder.join(path));
        list.extend([&new, "\n"]);
        match fs::read(&place) {
            Ok(found) if found == bytes => continue,
            // An early release kept no list, so there is no telling whether its Makefile has been edited.
            Ok(found) if earlier.is_none() && path == "Makefile" => changes.push((folder.join("Makefile.old"), found)),
            Ok(found) if earlier.is_some() && !was_written(&entry(path, &found)) => {
                if was_written(&new) && project.files.iter().all(|(own, _)| *own != path) {
                    continue;
                }
                let cause = "this file has been edited, and compiling would replace it";
                let remedy = "move or delete it, or name a new folder; settings for make can go in local.mk";
                return Err(Error::Format(Diagnostic::new(&place, cause, remedy)));
            }
            _ => {}
        }
        changes.push((place, bytes.to_vec()));
    }
    changes.extend((earlier.as_ref() != Some(&list)).then(|| (folder.join(CHECKSUMS), list.into_bytes())));
    for parent in changes.iter().filter_map(|(path, _)| path.parent()) {
        fs::create_dir_all(parent).map_err(unwritable(parent))?;
    }
    let stale = folder.join(DEFAULTS);
    if !project.all_files().any(|(path, _)| path == DEFAULTS) && is_project && stale.exists() {
        fs::remove_file(&stale).map_err(unwritable(&stale))?;
    }
    files::write_together(changes.iter().map(|(path, bytes)| (path.as_path(), &bytes[..])))
}
