//! Rewrites `prim` into the types and operations that a PE has.
//!
//! Afterwards no collective is left, no element is wider than 32 bits, and scalar bodies hold only core operations.
//! Every routine is straight-line code, so a program's cycles never depend on the values that pass through one.

mod accumulate;
mod brain_float;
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

use waferc_ir::{Body, Diagnostic, Element, Graph, ScalarOp};

use crate::real::{Precision, division, rounding};

/// What may be traded for speed, and what the target lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Takes the shorter routines, and lets 16-bit floats accumulate in their own type. NaN and infinity are kept.
    pub fast_math: bool,
    /// Routines that know their divisor's range then multiply by its reciprocal.
    pub lacks_division: bool,
    /// A program may compute in f16 or in bf16, but not in both.
    pub has_one_half_format: bool,
}

/// Legalizes a verified graph. It fails only on an operation that is not defined for its type.
pub fn legalize(graph: Graph, options: &Options) -> Result<Graph, Diagnostic> {
    let graph = collectives::expand(graph, None);
    let graph = if options.fast_math { reciprocal::hoist(graph) } else { accumulate::in_f32(graph) };
    planes::split(&nested::by_factor(literals::to_memory(graph)), options)
}

/// Legalizes one body on types of at most 32 bits. `constants` has the bits of the parameters that are
/// known. There is none if an operation is not defined for its type.
pub fn body(body: &Body, constants: &[Option<u64>], options: &Options) -> Option<Body> {
    let facts = Vec::from_iter(constants.iter().map(|bits| bits.map_or(code::Fact::UNKNOWN, code::Fact::Bits)));
    routines::expand(body, &facts, &[], options).ok()
}

/// An operand of an operation on vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Vector,
    /// One number for all elements.
    Number,
    Bits(u32),
}

/// Division, the square root or a rounding of f32, by sums, products, maxima and operations on bits. If the result
/// `is_narrowed` to 16 bits, its last ones need not be right.
pub fn emulation(op: ScalarOp, operands: &[Operand], is_narrowed: bool) -> Option<Body> {
    let fact = |operand: &Operand| match *operand {
        Operand::Bits(bits) => code::Fact::Bits(bits.into()),
        _ => code::Fact::UNKNOWN,
    };
    let code = code::Code::default();
    let params = code.params(operands.iter().map(|operand| (Element::F32, fact(operand))));
    let result = match op {
        ScalarOp::Div if operands[1] != Operand::Vector => division::quotient_by_number(params[0], params[1]),
        ScalarOp::Div if is_narrowed => division::quotient(params[0], params[1], Precision::Reduced),
        ScalarOp::Div => division::quotient(params[0], params[1], Precision::Full),
        ScalarOp::Sqrt => division::root(params[0]),
        ScalarOp::Floor | ScalarOp::Ceil | ScalarOp::RoundEven => rounding::by_sums(op, params[0]),
        _ => return None,
    };
    Some(code.finish(&[result]))
}

/// What GPUs need of this: sums in f32, and no collective but those among all their `ranks`.
pub fn for_cluster(graph: Graph, ranks: usize) -> Graph {
    accumulate::in_f32(collectives::expand(graph, Some(ranks).filter(|&ranks| ranks > 1)))
}
