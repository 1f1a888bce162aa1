//! Classes of element type, by which the tables of operations say what each takes.

use waferc_ir::Element;

/// A set of classes, as bits.
pub type Types = u8;
pub const BOOL: Types = 1;
pub const INTEGER: Types = 2;
pub const FLOAT: Types = 4;
pub const COMPLEX: Types = 8;
pub const BITS: Types = BOOL | INTEGER;
pub const INEXACT: Types = FLOAT | COMPLEX;
pub const REAL: Types = INTEGER | FLOAT;
pub const NUMBER: Types = INTEGER | INEXACT;
pub const ANY: Types = BOOL | NUMBER;

pub fn class(element: Element) -> Types {
    match element {
        Element::Bool => BOOL,
        Element::C64 => COMPLEX,
        _ if element.is_float() => FLOAT,
        _ => INTEGER,
    }
}

/// The type in which a formula on these is computed, before it is rounded once.
pub fn working(elements: impl IntoIterator<Item = Element>) -> Element {
    if elements.into_iter().any(|element| element == Element::F64) { Element::F64 } else { Element::F32 }
}
