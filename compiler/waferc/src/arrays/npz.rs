//! NumPy's `.npz` format: a zip archive of `.npy` files. What we write holds no time of day.

use std::io::{self, Cursor};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::{Array, MAX_BYTES, npy};

pub fn read(bytes: &[u8]) -> Result<Vec<(String, Array)>, String> {
    if bytes.starts_with(npy::MAGIC) {
        let array = npy::read(bytes, MAX_BYTES).map_err(|cause| format!("the array {cause}"))?;
        return Ok(vec![("arr_0".to_owned(), Array(array))]);
    }
    if !bytes.starts_with(b"PK") {
        return Err("this is not an .npz or .npy file".to_owned());
    }
    let damaged = |fault| format!("the archive is damaged or cut short ({fault})");
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut entries: Vec<(String, Array)> = Vec::new();
    let mut room = MAX_BYTES;
    for index in 0..archive.len() {
        let member = archive.by_index(index).map_err(damaged)?;
        // An archive zipped again by hand has gained folders, and on a Mac hidden files.
        let path = String::from_utf8_lossy(member.name_raw()).into_owned();
        let file = path.rsplit('/').next().unwrap_or_default();
        let Some(name) = file.strip_suffix(".npy").filter(|name| !name.starts_with("._")) else { continue };
        let name = if entries.iter().any(|(known, _)| known == name) { &path } else { name };
        let array = npy::read(member, room).map_err(|cause| format!("the array `{name}` {cause}"))?;
        room -= array.bytes.len() as u64;
        entries.push((name.to_owned(), Array(array)));
    }
    Ok(entries)
}

pub fn write(entries: &[(String, Array)]) -> io::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, Array(array)) in entries {
        let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
        archive.start_file(format!("{name}.npy"), options.large_file(array.bytes.len() >= 1 << 31))?;
        npy::write(&mut archive, array)?;
    }
    Ok(archive.finish()?.into_inner())
}
