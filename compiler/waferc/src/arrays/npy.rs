//! NumPy's `.npy` format: a magic string, a Python dictionary, then the elements.
//!
//! Reading makes any byte order and memory order the host's own. Memory is taken only as data really arrives.

use std::io::{self, Read, Write};

use waferc_fabric::array::{Array, Element, row_major_strides};

use super::byte_count;

pub const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_HEADER: usize = 1 << 16;

/// NumPy has no bf16, and saves it as two raw bytes.
/// It saves fp8 and int4 as one such byte or, for e5m2, as `f1`; programs take their bits.
const CODES: [(&str, Element); 16] = [
    ("b1", Element::Bool),
    ("i1", Element::I8),
    ("i2", Element::I16),
    ("i4", Element::I32),
    ("i8", Element::I64),
    ("u1", Element::U8),
    ("u2", Element::U16),
    ("u4", Element::U32),
    ("u8", Element::U64),
    ("f2", Element::F16),
    ("V2", Element::BF16),
    ("f4", Element::F32),
    ("f8", Element::F64),
    ("c8", Element::C64),
    ("V1", Element::U8),
    ("f1", Element::U8),
];

/// Reads one array of at most `room` bytes. The error is a cause that follows the array's name.
pub fn read(mut reader: impl Read, room: u64) -> Result<Array, String> {
    let header = read_header(&mut reader)?;
    let field = |key: &str| Some(header.split_once(key)?.1.split_once(':')?.1.trim_start());
    let malformed = || "has a malformed header".to_owned();
    let description = field("descr").ok_or_else(malformed)?;
    let description = description.strip_prefix(['\'', '"']).ok_or("is a structured array")?;
    let description = description.split(['\'', '"']).next().unwrap_or_default();
    let shape = field("shape").and_then(|rest| rest.strip_prefix('(')?.split_once(')')).ok_or_else(malformed)?.0;
    let sizes = shape.split(',').map(str::trim).filter(|size| !size.is_empty());
    let shape: Vec<usize> = sizes.map(|size| size.parse().map_err(|_| malformed())).collect::<Result<_, _>>()?;

    let code = description.trim_start_matches(['<', '>', '|', '=']);
    let is_complex128 = code == "c16";
    let known = CODES.iter().find(|(known, _)| *known == code).map(|&(_, element)| element);
    let element = known.or(is_complex128.then_some(Element::C64));
    let element = element.ok_or_else(|| format!("has the type `{description}`, which no program takes"))?;
    let stored_bytes = if is_complex128 { 16 } else { element.bytes() };
    let length = byte_count(stored_bytes, &shape).filter(|&length| length as u64 <= room);
    let length =
        length.ok_or_else(|| format!("takes the arrays over their limit of {} GiB", super::MAX_BYTES >> 30))?;

    // Asking for one byte more reaches the end, which is where an archive checks its sum.
    let mut bytes = Vec::new();
    reader.take(length as u64 + 1).read_to_end(&mut bytes).map_err(damaged)?;
    if bytes.len() != length {
        return Err(format!("is damaged: it does not hold the {length} bytes that its shape calls for"));
    }
    if description.starts_with('>') {
        let part = if element == Element::C64 { stored_bytes / 2 } else { stored_bytes };
        bytes.chunks_exact_mut(part).for_each(<[u8]>::reverse);
    }
    if is_complex128 {
        bytes = bytes.as_chunks().0.iter().flat_map(|&part| (f64::from_le_bytes(part) as f32).to_le_bytes()).collect();
    }
    if element == Element::Bool {
        bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
    }
    if field("fortran_order").ok_or_else(malformed)?.starts_with("True") && !bytes.is_empty() {
        bytes = to_row_major(&bytes, &shape, element.bytes());
    }
    Ok(Array { element, shape, bytes })
}

fn damaged(fault: io::Error) -> String {
    format!("is damaged or cut short ({fault})")
}

fn read_header(reader: &mut impl Read) -> Result<String, String> {
    let mut start = [0; 8];
    reader.read_exact(&mut start).map_err(damaged)?;
    let mut length = [0; 4];
    match start.strip_prefix(MAGIC) {
        Some([1, _]) => reader.read_exact(&mut length[..2]).map_err(damaged)?,
        Some([2 | 3, _]) => reader.read_exact(&mut length).map_err(damaged)?,
        Some([major, _]) => return Err(format!("is in version {major} of NumPy's format, and 1 to 3 are known")),
        _ => return Err("is not a NumPy array".to_owned()),
    }
    let mut header = vec![0; (u32::from_le_bytes(length) as usize).min(MAX_HEADER)];
    reader.read_exact(&mut header).map_err(damaged)?;
    Ok(String::from_utf8_lossy(&header).into_owned())
}

fn to_row_major(column_major: &[u8], shape: &[usize], element_bytes: usize) -> Vec<u8> {
    let strides = row_major_strides(shape);
    let mut bytes = vec![0; column_major.len()];
    for (mut rest, element) in column_major.chunks_exact(element_bytes).enumerate() {
        let mut index = 0;
        for (size, stride) in shape.iter().zip(&strides) {
            index += rest % size * stride;
            rest /= size;
        }
        bytes[index * element_bytes..][..element_bytes].copy_from_slice(element);
    }
    bytes
}

pub fn write(mut writer: impl Write, array: &Array) -> io::Result<()> {
    let (code, _) = CODES.iter().find(|(_, element)| *element == array.element).expect("every type has a code");
    let order = if array.element.bytes() == 1 { '|' } else { '<' };
    let shape: String = array.shape.iter().map(|size| format!("{size},")).collect();
    let header = format!("{{'descr': '{order}{code}', 'fortran_order': False, 'shape': ({shape}), }}");
    // The data starts at a multiple of 64 bytes.
    let preamble = MAGIC.len() + 4;
    let padded = (preamble + header.len() + 1).next_multiple_of(64) - preamble;
    writer.write_all(MAGIC)?;
    writer.write_all(&[1, 0])?;
    writer.write_all(&u16::try_from(padded).map_err(io::Error::other)?.to_le_bytes())?;
    writeln!(writer, "{header:width$}", width = padded - 1)?;
    writer.write_all(&array.bytes)
}
