//! The safetensors format: the length of a header, the header in JSON, and then each tensor's bytes.

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};

use serde::Deserialize;
use waferc_fabric::array::{Array, Element};

use super::byte_count;

/// The format's own limit.
const MAX_HEADER: u64 = 100_000_000;
const TYPES: [(&str, Element); 14] = [
    ("BOOL", Element::Bool),
    ("I8", Element::I8),
    ("I16", Element::I16),
    ("I32", Element::I32),
    ("I64", Element::I64),
    ("U8", Element::U8),
    ("U16", Element::U16),
    ("U32", Element::U32),
    ("U64", Element::U64),
    ("F16", Element::F16),
    ("BF16", Element::BF16),
    ("F32", Element::F32),
    ("F64", Element::F64),
    ("C64", Element::C64),
];

#[derive(Debug, Deserialize)]
pub struct Entry {
    dtype: String,
    shape: Vec<usize>,
    /// Once it is indexed, from the start of the file.
    data_offsets: [u64; 2],
}

pub fn sniff(start: &[u8]) -> bool {
    start.get(8) == Some(&b'{') && start[4..8] == [0; 4]
}

/// The tensors of a file, by name. The error is a cause.
pub fn index(file: &mut (impl Read + Seek)) -> Result<BTreeMap<String, Entry>, String> {
    let damaged = |fault: &dyn std::fmt::Display| format!("the safetensors file is damaged or cut short ({fault})");
    let (mut length, size) = ([0; 8], file.seek(SeekFrom::End(0)).map_err(|fault| damaged(&fault))?);
    file.rewind().and_then(|()| file.read_exact(&mut length)).map_err(|fault| damaged(&fault))?;
    let length = Some(u64::from_le_bytes(length)).filter(|&length| length <= MAX_HEADER.min(size - 8));
    let length = length.ok_or_else(|| damaged(&"its header is too long"))?;
    let header = serde_json::from_reader(std::io::BufReader::new(file.take(length)));
    let mut header: BTreeMap<String, serde_json::Value> = header.map_err(|fault| damaged(&fault))?;
    header.remove("__metadata__");
    let entry = |(name, fields): (String, _)| {
        let mut entry: Entry =
            serde_json::from_value(fields).map_err(|fault| damaged(&format!("`{name}`: {fault}")))?;
        entry.data_offsets = entry.data_offsets.map(|offset| offset.saturating_add(8 + length));
        let is_inside = entry.data_offsets[0] <= entry.data_offsets[1] && entry.data_offsets[1] <= size;
        if is_inside { Ok((name, entry)) } else { Err(damaged(&format!("`{name}` lies outside it"))) }
    };
    header.into_iter().map(entry).collect()
}

/// The error is a cause that follows the tensor's name.
pub fn read(
    file: &mut (impl Read + Seek),
    Entry { dtype, shape, data_offsets: [start, end] }: &Entry,
) -> Result<Array, String> {
    // Programs take the bits of fp8.
    let known = TYPES.iter().find(|known| known.0 == if dtype.starts_with("F8_") { "U8" } else { dtype });
    let &(_, element) = known.ok_or_else(|| format!("has the type `{dtype}`, which no program takes"))?;
    let length = byte_count(element.bytes(), shape).filter(|&length| length as u64 == end - start);
    let mut bytes = vec![0; length.ok_or("is damaged: it does not hold the bytes that its shape calls for")?];
    let outcome = file.seek(SeekFrom::Start(*start)).and_then(|_| file.read_exact(&mut bytes));
    outcome.map_err(|fault| format!("is damaged or cut short ({fault})"))?;
    if element == Element::Bool {
        bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
    }
    Ok(Array { element, shape: shape.clone(), bytes })
}
