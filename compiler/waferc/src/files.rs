//! Reads files within limits, and writes them whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Diagnostic, Error};

pub(crate) const MIB: u64 = 1 << 20;
/// The limit for a model or an artifact.
pub(crate) const MAX_PROGRAM_BYTES: u64 = 2048 * MIB;

/// The whole of a file or pipe of at most `limit` bytes.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let unreadable = |source| Error::Read { path: path.to_owned(), source };
    let file = File::open(path).map_err(unreadable)?;
    let mut bytes = Vec::new();
    if file.metadata().map_err(unreadable)?.len() <= limit {
        file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() as u64 <= limit {
            return Ok(bytes);
        }
    }
    let cause = format!("the file is over the limit of {} MiB for its kind", limit / MIB);
    Err(Error::Format(Diagnostic::new(path, cause, "check that it is the right file")))
}

pub(crate) fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |source| Error::Write { path: path.to_owned(), source }
}

/// Decodes text however it was saved; `remedy` says what the file should have been.
pub(crate) fn text(path: &Path, bytes: &[u8], remedy: &str) -> Result<String, Error> {
    waferc_formats::text::decode(bytes)
        .map_err(|fault| Error::Format(Diagnostic { line: Some(fault.line), ..Diagnostic::new(path, fault, remedy) }))
}

/// A text file of up to 16 MiB, in UTF-8 or in UTF-16 with a byte-order mark, with any ends of lines.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Error> {
    text(path.as_ref(), &read(path.as_ref(), 16 * MIB)?, "save it as plain text")
}

/// Replaces a file in one step, so that a failure leaves what was there before.
///
/// A symbolic link is followed, and a device or pipe is simply written to.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
    write_together([(path.as_ref(), bytes)])
}

/// Replaces several files, in order, once all have been written beside their places. So a full disk changes none.
pub(crate) fn write_together<'a>(files: impl IntoIterator<Item = (&'a Path, &'a [u8])>) -> Result<(), Error> {
    let drafted = |(path, bytes)| Ok((path, draft(path, bytes).map_err(unwritable(path))?));
    for (path, draft) in files.into_iter().map(drafted).collect::<Result<Vec<_>, Error>>()? {
        let Some((draft, place)) = draft else { continue };
        draft.persist(place).map_err(|fault| unwritable(path)(fault.error))?;
    }
    Ok(())
}

/// A temporary file, which is removed if it is dropped, and the file that it should replace.
fn draft(path: &Path, bytes: &[u8]) -> io::Result<Option<(TempPath, PathBuf)>> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes).map(|()| None);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    // Opened by hand so that it gets a new file's usual permissions, not a temporary file's.
    let mut draft = tempfile::Builder::new().prefix(".waferc-").make_in(folder, |draft| File::create_new(draft))?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.as_file_mut().write_all(bytes)?;
    Ok(Some((draft.into_temp_path(), path)))
}
