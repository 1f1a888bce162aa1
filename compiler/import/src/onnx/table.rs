//! Every operator that is supported, with the types and attributes that it takes. docs/programs.md lists this table.

use std::collections::HashMap;
use std::sync::LazyLock;

use waferc_ir::ScalarOp;

use super::lowering::{Lowered, Lowering};
use super::ops;
use super::site::Site;
use crate::classes::{ANY, Types, class};
use crate::emit::Emitter;

pub const NEWEST_OPSET: i64 = 29;

type Lower = fn(&mut Emitter, &Site) -> Lowered;
type LowerNested = for<'m> fn(&mut Lowering<'m>, &Site<'m>) -> Lowered;

#[derive(Clone, Copy)]
enum Method {
    /// One scalar operation on each element. One of two operands takes any number, from left to right.
    Scalar(ScalarOp),
    With(Lower),
    /// For an operator whose attributes hold graphs or tensors.
    Nested(LowerNested),
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub name: &'static str,
    /// What the first input's elements must be.
    types: Types,
    method: Method,
    /// Those that it understands, between spaces. Any other might change its meaning, and is refused.
    pub attributes: &'static str,
    /// Its results are the items of its one output.
    pub gives_sequence: bool,
    takes_f64: bool,
    /// What users should know beyond the specification.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the manual shows it"))]
    note: &'static str,
}

const fn entry(name: &'static str, types: Types, method: Method) -> Entry {
    Entry { name, types, method, attributes: "", gives_sequence: false, takes_f64: true, note: "" }
}

pub const fn scalar(name: &'static str, types: Types, op: ScalarOp) -> Entry {
    entry(name, types, Method::Scalar(op))
}

pub const fn with(name: &'static str, types: Types, lower: Lower) -> Entry {
    entry(name, types, Method::With(lower))
}

pub const fn nested(name: &'static str, lower: LowerNested) -> Entry {
    entry(name, ANY, Method::Nested(lower))
}

impl Entry {
    pub const fn taking(self, attributes: &'static str) -> Self {
        Self { attributes, ..self }
    }

    pub const fn note(self, note: &'static str) -> Self {
        Self { note, ..self }
    }

    pub const fn without_f64(self) -> Self {
        Self { takes_f64: false, ..self }
    }

    pub const fn giving_sequence(self) -> Self {
        Self { gives_sequence: true, ..self }
    }

    pub fn lower<'m>(&self, this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
        if let Some(input) = site.ty(0).ok().filter(|input| class(input.element) & self.types == 0) {
            return Err(site.malformed(format!("is not defined on {}", input.element)));
        }
        if !self.takes_f64 {
            site.no_f64()?;
        }
        match self.method {
            Method::Scalar(op) => ops::scalar(&mut this.emit, site, op),
            Method::With(lower) => lower(&mut this.emit, site),
            Method::Nested(lower) => lower(this, site),
        }
    }
}

pub fn find(name: &str) -> Option<&'static Entry> {
    static BY_NAME: LazyLock<HashMap<&str, &Entry>> =
        LazyLock::new(|| ops::FAMILIES.iter().copied().flatten().map(|entry| (entry.name, entry)).collect());
    BY_NAME.get(name).copied()
}

#[cfg(test)]
#[test]
fn the_manual_has_this_table() {
    let mut by_note = std::collections::BTreeMap::<_, Vec<_>>::new();
    for entry in ops::FAMILIES.iter().copied().flatten() {
        by_note.entry(entry.note).or_default().push(format!("`{}`", entry.name));
    }
    by_note.values_mut().for_each(|names| names.sort());
    let mut rows: Vec<_> = by_note.iter().map(|(note, names)| format!("| {} | {note} |\n", names.join(", "))).collect();
    rows[1..].sort();
    crate::manual::has_table("| Operators | Notes |\n|---|---|\n", &rows);
}
