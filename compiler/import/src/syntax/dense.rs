//! Decodes the elements of constants. A splat stays one element, so memory follows the length of the text.

use std::collections::BTreeMap;

use half::{bf16, f16};
use waferc_ir::{Array, Diagnostic, Element, Location};

use super::tree::{Dense, TensorType, Type};
use crate::Result;

impl Dense<'_> {
    /// The elements: under the type's shape, or of rank 0 if one stands for all. `complex<f64>` is demoted.
    pub fn decode(&self, resources: &BTreeMap<String, &str>, location: &Location) -> Result<Array> {
        let malformed = |what: &str| {
            let cause = format!("this constant of type {} {what}", self.ty);
            Diagnostic::new(location, cause, "correct the text, or export the program again")
        };
        let Type::Tensor(ty) = &self.ty else { return Err(malformed("is not a supported tensor")) };
        let bytes = if self.resource {
            let Some(blob) = resources.get(self.literal.trim_matches('"')) else {
                let remedy = "print the module whole (in MLIR, without `large_elements_limit` or \
                    `--mlir-elide-elementsattrs-if-larger`), or pass the tensor as an argument";
                return Err(Diagnostic::new(location, "the data of this constant was elided from the file", remedy));
            };
            // A resource opens with its alignment.
            hexadecimal(blob).and_then(|bytes| Some(bytes.get(4..)?.to_vec()))
        } else if self.literal.starts_with('"') {
            hexadecimal(self.literal.trim_matches('"'))
        } else {
            let bits = written(self.literal, ty).ok_or_else(|| malformed("has an element that is not of its type"))?;
            let splat = !self.literal.starts_with('[');
            return shaped(bits, ty, splat).ok_or_else(|| malformed("has the wrong number of elements"));
        };
        let bytes = bytes.ok_or_else(|| malformed("has malformed hexadecimal data"))?;
        unpack(bytes, ty).ok_or_else(|| malformed("has the wrong number of bytes"))
    }
}

fn shaped(bits: Vec<u64>, ty: &TensorType, may_splat: bool) -> Option<Array> {
    let shape = match bits.len() {
        1 if may_splat => Vec::new(),
        count if count == ty.shape.iter().product::<usize>() => ty.shape.clone(),
        _ => return None,
    };
    Some(Array::from_bits(ty.element, shape, bits))
}

fn hexadecimal(text: &str) -> Option<Vec<u8>> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let pairs = text.strip_prefix("0x")?.as_bytes().chunks(2);
    pairs.map(|pair| Some((digit(pair[0])? << 4 | digit(*pair.get(1)?)?) as u8)).collect()
}

fn demote(double: u64) -> u64 {
    (f64::from_bits(double) as f32).to_bits().into()
}

fn unpack(bytes: Vec<u8>, ty: &TensorType) -> Option<Array> {
    let count: usize = ty.shape.iter().product();
    if ty.element == Element::Bool {
        // MLIR has stored booleans both eight to a byte and one to a byte.
        let bits = if bytes.len() == count.div_ceil(8) {
            (0..count).map(|at| u64::from(bytes[at / 8] >> (at % 8) & 1)).collect()
        } else {
            bytes.iter().map(|&byte| u64::from(byte != 0)).collect()
        };
        return shaped(bits, ty, true);
    }
    let width = ty.element.bytes() * if ty.double_complex { 2 } else { 1 };
    let shape = match bytes.len() {
        length if length == width => Vec::new(),
        length if length == count * width => ty.shape.clone(),
        _ => return None,
    };
    let mut array = Array { element: ty.element, shape, bytes };
    if let Some(narrow) = ty.narrow {
        array.bytes.iter_mut().for_each(|byte| *byte &= u8::MAX >> (8 - narrow.bits));
    } else if ty.double_complex {
        array.bytes = Array::from_bits(Element::F32, Vec::new(), array.bits().map(demote)).bytes;
    }
    Some(array)
}

/// The bits of each element of a nested list.
fn written(literal: &str, ty: &TensorType) -> Option<Vec<u64>> {
    let words = literal.split(|c: char| c.is_whitespace() || "[](),".contains(c)).filter(|word| !word.is_empty());
    if let Some(narrow) = ty.narrow {
        let bits = |word: &str| {
            if word.starts_with("0x") { scalar(word, ty.element) } else { narrow.bits_of(word.parse().ok()?) }
        };
        return words.map(bits).collect();
    } else if ty.element != Element::C64 {
        return words.map(|word| scalar(word, ty.element)).collect();
    }
    let part =
        |word| if ty.double_complex { scalar(word, Element::F64).map(demote) } else { scalar(word, Element::F32) };
    let parts: Vec<_> = words.map(part).collect::<Option<_>>()?;
    parts.chunks(2).map(|pair| Some(pair[0] | pair.get(1)? << 32)).collect()
}

fn scalar(word: &str, element: Element) -> Option<u64> {
    let mask = u64::MAX >> (64 - 8 * element.bytes());
    if let Some(digits) = word.strip_prefix("0x").filter(|_| element != Element::Bool) {
        return u64::from_str_radix(digits, 16).ok().filter(|&bits| bits <= mask);
    }
    match element {
        Element::Bool => match word {
            "true" | "1" | "-1" => Some(1),
            "false" | "0" => Some(0),
            _ => None,
        },
        Element::F16 => Some(f16::from_f64(word.parse().ok()?).to_bits().into()),
        Element::BF16 => Some(bf16::from_f64(word.parse().ok()?).to_bits().into()),
        Element::F32 => Some(word.parse::<f32>().ok()?.to_bits().into()),
        Element::F64 => Some(word.parse::<f64>().ok()?.to_bits()),
        _ => {
            let value: i128 = word.parse().ok()?;
            let least = if element.is_signed() { -i128::from(mask / 2) - 1 } else { 0 };
            (least..=mask.into()).contains(&value).then_some(value as u64 & mask)
        }
    }
}
