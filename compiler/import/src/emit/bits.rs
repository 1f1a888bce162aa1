//! Reading one type's bits as another's, where the widths differ. The first of several narrow elements is the lowest.

use waferc_ir::{Affine, Body, Element, Scalar, ScalarOp, Value};

use super::{Emitter, Scalars};

pub fn width(element: Element) -> usize {
    if element == Element::Bool { 1 } else { 8 * element.bytes() }
}

/// The unsigned type that is as wide, or `Bool`.
pub fn unsigned(element: Element) -> Element {
    match width(element) {
        1 => Element::Bool,
        8 => Element::U8,
        16 => Element::U16,
        32 => Element::U32,
        _ => Element::U64,
    }
}

/// How far up a wide element the part at this factor's position lies.
fn shift(body: &mut Body, factor: usize, narrow: Element, wide: Element) -> Scalar {
    let part = body.index(factor);
    let amount = body.with(ScalarOp::Mul, part, width(narrow) as f64);
    body.convert(amount, unsigned(wide))
}

impl Emitter {
    /// A narrower type adds a last dimension, and a wider one uses it up.
    pub fn bitcast(&mut self, operand: Value, to: Element) -> Value {
        let (from, mut shape) = (self.element(operand), self.shape(operand));
        let (rank, reads) = (shape.len(), [(operand, Affine::identity(shape.len()))]);
        if width(from) > width(to) {
            shape.push(width(from) / width(to));
            return self.compute(&shape, &reads, |body, params| {
                let (bits, amount) = (body.bitcast(params[0], unsigned(from)), shift(body, rank, to, from));
                let low = body.of(ScalarOp::ShiftRightLogical, bits, amount);
                let low = if to == Element::Bool { body.with_bits(ScalarOp::And, low, 1) } else { low };
                let part = body.convert(low, unsigned(to));
                body.bitcast(part, to)
            });
        }
        let mut whole = operand;
        if width(from) < width(to) {
            whole = self.fold((ScalarOp::Or, unsigned(to)), (&shape, 1), &reads, |body, params| {
                let bits = body.bitcast(params[0], unsigned(from));
                let (part, amount) = (body.convert(bits, unsigned(to)), shift(body, rank - 1, from, to));
                body.of(ScalarOp::ShiftLeft, part, amount)
            });
        }
        if self.element(whole) == to { whole } else { self.map(&[whole], |body, params| body.bitcast(params[0], to)) }
    }
}
