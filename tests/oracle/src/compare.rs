//! Holds results against the interpreter's.

use waferc_ir::{Array, Element};

use crate::number::{float, ulps};

/// What a routine that rounds may be off by, in units of the last place. Their own tests are far stricter.
const APPROXIMATE: f64 = 16.0;

/// The first difference, in words. All NaNs are alike.
pub fn difference(found: &[Array], expected: &[Array], approximate: &[bool]) -> Option<String> {
    if found.len() != expected.len() {
        return Some(format!("{} results, not {}", found.len(), expected.len()));
    }
    found.iter().zip(expected).zip(approximate).enumerate().find_map(|(result, ((found, expected), &approximate))| {
        let (element, shape) = (expected.element, &expected.shape);
        if (found.element, &found.shape, found.bytes.len()) != (element, shape, expected.bytes.len()) {
            return Some(format!("result {result} is {}{:?}, not {element}{shape:?}", found.element, found.shape));
        }
        let pairs = found.bits().zip(expected.bits()).enumerate();
        let wrong: Vec<_> = pairs.filter(|&(_, (a, b))| !alike(a, b, element, approximate)).collect();
        let &(at, (a, b)) = wrong.first()?;
        Some(format!("result {result}, {element}{shape:?}: {} wrong, first [{at}] = {a:#x}, not {b:#x}", wrong.len()))
    })
}

fn alike(a: u64, b: u64, element: Element, approximate: bool) -> bool {
    match element {
        _ if a == b => true,
        Element::C64 => {
            [0, 32].iter().all(|by| alike(a >> by & 0xffff_ffff, b >> by & 0xffff_ffff, Element::F32, false))
        }
        _ if !element.is_float() => false,
        _ if approximate => ulps(a, float(b, element), element) <= APPROXIMATE,
        _ => float(a, element).is_nan() && float(b, element).is_nan(),
    }
}
