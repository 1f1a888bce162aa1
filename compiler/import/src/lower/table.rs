//! Every operation that is supported, with the types that it takes. docs/programs.md is made from this table.

use std::collections::HashMap;
use std::sync::LazyLock;

use waferc_ir::{ScalarOp, Value};

use super::{Lowered, Lowering, Site, collectives, contraction, control, custom, devices, elementwise, indexing};
use super::{linear, numerical, reduction, shapes};
use crate::classes::class;
pub use crate::classes::{ANY, BITS, BOOL, COMPLEX, FLOAT, INEXACT, INTEGER, NUMBER, Types};

pub type Lower = for<'m> fn(&mut Lowering<'m>, &Site<'m>) -> Lowered;

#[derive(Clone, Copy)]
enum Method {
    /// One scalar operation on each element.
    Scalar(ScalarOp),
    With(Lower),
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub name: &'static str,
    /// What every operand's elements must be.
    pub types: Types,
    method: Method,
    /// What users should know beyond the specification.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the manual shows it"))]
    pub note: &'static str,
}

pub const fn scalar(name: &'static str, types: Types, op: ScalarOp) -> Entry {
    Entry { name, types, method: Method::Scalar(op), note: "" }
}

pub const fn with(name: &'static str, types: Types, lower: Lower) -> Entry {
    Entry { name, types, method: Method::With(lower), note: "" }
}

impl Entry {
    pub const fn note(self, note: &'static str) -> Self {
        Self { note, ..self }
    }

    pub(super) fn lower<'m>(&self, lowering: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
        if let Some(input) = site.inputs.iter().find(|input| class(input.element) & self.types == 0) {
            return Err(site.malformed(format!("is not defined on {}", input.element)));
        }
        match self.method {
            Method::Scalar(op) => elementwise::scalar(lowering, site, op),
            Method::With(lower) => lower(lowering, site),
        }
    }
}

/// The operations, family by family.
pub const FAMILIES: &[&[Entry]] = &[
    elementwise::OPERATIONS,
    shapes::OPERATIONS,
    contraction::OPERATIONS,
    reduction::OPERATIONS,
    indexing::OPERATIONS,
    numerical::OPERATIONS,
    linear::OPERATIONS,
    control::OPERATIONS,
    devices::OPERATIONS,
    collectives::OPERATIONS,
    custom::OPERATIONS,
];

pub fn find(name: &str) -> Option<&'static Entry> {
    static BY_NAME: LazyLock<HashMap<&str, &Entry>> =
        LazyLock::new(|| FAMILIES.iter().copied().flatten().map(|entry| (entry.name, entry)).collect());
    BY_NAME.get(name).copied()
}

/// Whether an operation leaves the meaning of elements to its regions, if it has any.
pub fn only_moves(entry: &Entry) -> bool {
    const COMPUTING: [&[Entry]; 4] =
        [elementwise::OPERATIONS, contraction::OPERATIONS, numerical::OPERATIONS, linear::OPERATIONS];
    match entry.name {
        "stablehlo.map" | "stablehlo.select" | "chlo.broadcast_select" => true,
        "stablehlo.iota" | "stablehlo.dynamic_iota" | "stablehlo.custom_call" | "chlo.constant_like" | "chlo.top_k" => {
            false
        }
        name => !COMPUTING.into_iter().flatten().any(|other| other.name == name),
    }
}

pub fn knows(name: &str) -> bool {
    find(name).is_some()
}

/// The operation that a composite of this name wraps, if that serves better than its decomposition.
pub fn composite(name: &str) -> Option<&'static Entry> {
    find(name)
        .filter(|entry| name == "chlo.top_k" || name.starts_with("chlo.") && matches!(entry.method, Method::Scalar(_)))
}

#[cfg(test)]
#[test]
fn the_manual_has_this_table() {
    let targets = custom::TARGETS.iter().chain(linear::TARGETS).chain(linear::CUDA_TARGETS).map(|entry| ("@", entry));
    let mut groups = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (prefix, entry) in FAMILIES.iter().copied().flatten().map(|entry| ("", entry)).chain(targets) {
        let classes = [(BOOL, "i1"), (INTEGER, "integer"), (FLOAT, "float"), (COMPLEX, "complex")];
        let taken: Vec<_> = classes.iter().filter(|class| entry.types & class.0 != 0).map(|class| class.1).collect();
        let types = if entry.types == ANY { "all".into() } else { taken.join(", ") };
        groups.entry((entry.note, types)).or_default().push(format!("`{prefix}{}`", entry.name));
    }
    groups.values_mut().for_each(|names| names.sort());
    let rows = groups.iter().map(|((note, types), names)| format!("| {} | {types} | {note} |\n", names.join(", ")));
    crate::manual::has_table("| Operations | Operand types | Notes |\n|---|---|---|\n", &Vec::from_iter(rows));
}

/// The lowering of an operation that changes no value.
pub fn identity(_: &mut Lowering, site: &Site) -> crate::Result<Vec<Value>> {
    Ok(site.operands.clone())
}
