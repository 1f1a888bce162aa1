//! Writes a project into its folder, and never over a file that the user has edited.
//!
//! The folder keeps a list of what was written to it, with a checksum of each file.

use std::fs;
use std::path::Path;

use crate::files::unwritable;
use crate::{Diagnostic, Error, files};

const CHECKSUMS: &str = ".checksums";

pub(crate) struct Project<'a> {
    /// As in "a CUDA project".
    pub kind: &'a str,
    /// The file by which a folder is known to hold such a one.
    pub mark: &'a str,
    pub files: Vec<(&'a str, &'a [u8])>,
    /// Whether an edited file may stay as it is, so long as what would be written there has not changed.
    pub may_be_edited: &'a dyn Fn(&str) -> bool,
    /// What to do about an edited file that is in the way.
    pub remedy: &'a str,
}

/// The file's line in the list. The hash is FNV-1a, which no release of Rust can change.
fn entry(path: &str, bytes: &[u8]) -> String {
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x} {path}", bytes.iter().fold(0xcbf2_9ce4_8422_2325, step))
}

pub(crate) fn save(
    Project { kind, mark, files: mut all, may_be_edited, remedy }: Project<'_>,
    folder: &Path,
) -> Result<(), Error> {
    if !folder.join(mark).exists() && all.iter().any(|(path, _)| folder.join(path).exists()) {
        let cause = format!("this folder has files that {kind} would replace");
        return Err(Error::Format(Diagnostic::new(folder, cause, "name a new folder")));
    }
    let earlier = fs::read_to_string(folder.join(CHECKSUMS)).ok();
    let was_written = |entry: &str| earlier.iter().flat_map(|list| list.lines()).any(|line| line == entry);
    let (mut list, mut changes) = (String::new(), Vec::new());
    // The mark goes first, so that a failure can be made good by a second try.
    all.sort_by_key(|(path, _)| *path != mark);
    for &(path, bytes) in &all {
        let (new, place) = (entry(path, bytes), folder.join(path));
        list.extend([&new, "\n"]);
        match fs::read(&place) {
            Ok(found) if found == bytes => continue,
            // An early release kept no list, so there is no telling whether its Makefile has been edited.
            Ok(found) if earlier.is_none() && path == "Makefile" => changes.push((folder.join("Makefile.old"), found)),
            Ok(found) if earlier.is_some() && !was_written(&entry(path, &found)) => {
                if was_written(&new) && may_be_edited(path) {
                    continue;
                }
                let cause = format!("this file has been edited, and {kind} would replace it");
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
    files::write_together(changes.iter().map(|(path, bytes)| (path.as_path(), &bytes[..])))
}
