//! Rewrites `prim` into the types and operations that a PE has.
//!
//! Afterwards no collective is left, no element is wider than 32 bits, and scalar bodies hold only core operations.
//! Every routine is straight-line code, so a program's cycles never depend on the values that pass through one.

mod accumulate;
mod code;
mod collectives;
mod complex;
mod integer;
mod literals;
mod nested;
mod planes;
mod real;
mod reciprocal;

mod routines;
mod wide;

use waferc_ir::{Body, Diagnostic, Graph};

/// What may be traded for speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Takes the shorter routines, and lets 16-bit floats accumulate in their own type. NaN and infinity are kept.
    pub fast_math: bool,
}

/// Legalizes a verified graph. It fails only on an operation that is not defined for its type.
pub fn legalize(graph: Graph, options: &Options) -> Result<Graph, Diagnostic> {
    let graph = collectives::expand(graph, None);
    let graph = if options.fast_math { reciprocal::hoist(graph) } else { accumulate::in_f32(graph) };
    planes::split(&nested::by_factor(literals::to_memory(graph)), options)
}

/// Legalizes one body on types of at most 32 bits, at full precision. `constants` has the bits of the parameters that are
/// known. There is none if an operation is not defined for its type.
pub fn body(body: &Body, constants: &[Option<u64>]) -> Option<Body> {
    let facts = Vec::from_iter(constants.iter().map(|bits| bits.map_or(code::Fact::UNKNOWN, code::Fact::Bits)));
    routines::expand(body, &facts, &[], &Options::default()).ok()
}

/// What GPUs need of this: sums in f32, and no collective but those among all their `ranks`.
pub fn for_cluster(graph: Graph, ranks: usize) -> Graph {
    accumulate::in_f32(collectives::expand(graph, Some(ranks).filter(|&ranks| ranks > 1)))
}
