//! Random scalar expressions, of operations that have one right result.

use waferc_ir::Element::{self, BF16, Bool, C64, F16, F32, I8, I16, I32, I64, U8, U16, U32, U64};
use waferc_ir::ScalarOp::{self, *};
use waferc_ir::{Body, Node, Scalar};

use super::Generator;

const ON_BOOLS: &[ScalarOp] = &[And, Or, Xor, Not, Add, Mul, Min, Max];
const ON_FLOATS: &[ScalarOp] =
    &[Add, Add, Sub, Mul, Mul, Div, Sqrt, Min, Max, Abs, Neg, Floor, Ceil, RoundEven, RoundAway, Sign, Rem, NextAfter];
const ON_INTEGERS: &[ScalarOp] = &[Add, Add, Sub, Mul, Div, Rem, Min, Max, Abs, Neg, Sign, And, Or, Xor, Not, Pow];
const ON_BITS: &[ScalarOp] = &[ShiftLeft, ShiftRightLogical, ShiftRightArithmetic, Popcount, Clz];
const ON_COMPLEX: &[ScalarOp] = &[Add, Sub, Neg, Min, Max];

impl Generator {
    fn literal(&mut self, body: &mut Body, element: Element) -> Scalar {
        body.push(Node::Const(self.bits(element)), element)
    }

    /// A value of this type, which depends on each of `inputs`.
    pub(super) fn expression(&mut self, body: &mut Body, inputs: &[Scalar], element: Element) -> Scalar {
        let mut value = inputs.first().copied().unwrap_or_else(|| self.literal(body, element));
        for &other in inputs.iter().skip(1) {
            value = self.join(body, value, other);
        }
        while self.chance(0.4) {
            let other =
                if inputs.is_empty() || self.chance(0.6) { self.literal(body, element) } else { self.pick(inputs) };
            value = self.join(body, value, other);
        }
        self.retype(body, value, element)
    }

    fn join(&mut self, body: &mut Body, a: Scalar, b: Scalar) -> Scalar {
        let (a, b) = if self.chance(0.5) { (a, b) } else { (b, a) };
        let element = body.element(a);
        let b = self.retype(body, b, element);
        if self.chance(0.15) {
            let holds = body.apply(self.pick(&[Eq, Ne, Lt, Lt, Le]), &[a, b]);
            let other = if self.chance(0.5) { b } else { self.literal(body, element) };
            return if self.chance(0.2) { holds } else { body.apply(Select, &[holds, other, a]) };
        }
        let ops = match element {
            Bool => ON_BOOLS,
            C64 => ON_COMPLEX,
            // The code for these is long in 64 bits, so they are kept rare there.
            I64 | U64 if self.chance(0.7) => &[Add, Sub, Mul, Xor, Min, ShiftLeft, ShiftRightArithmetic],
            _ if element.is_float() => ON_FLOATS,
            _ => self.pick(&[ON_INTEGERS, ON_INTEGERS, ON_BITS]),
        };
        let op = self.pick(ops);
        if op.arity() == 2 {
            return body.apply(op, &[a, b]);
        }
        let changed = body.apply(op, &[a]);
        body.apply(Add, &[changed, b])
    }

    fn retype(&mut self, body: &mut Body, value: Scalar, to: Element) -> Scalar {
        let from = body.element(value);
        match (from, to) {
            // The bits of a NaN are not promised, so no float is read as bits.
            _ if from.is_integer() && to != Bool && from.bytes() == to.bytes() && self.chance(0.3) => {
                body.bitcast(value, to)
            }
            (C64, F32) => body.apply(self.pick(&[Real, Imag]), &[value]),
            (F32, C64) => {
                let imaginary = body.apply(Floor, &[value]);
                body.apply(Complex, &[value, imaginary])
            }
            _ => body.convert(value, to),
        }
    }

    /// A whole number from `least` on, below `least + count`, that follows from the inputs.
    pub(super) fn small(&mut self, body: &mut Body, inputs: &[Scalar], (least, count): (i64, usize)) -> Scalar {
        let element = self.pick(&[U8, U16, U32, U32]);
        let value = self.expression(body, inputs, element);
        let (value, count) = (body.convert(value, U32), body.number(count as f64, U32));
        let rest = body.apply(Rem, &[value, count]);
        let (rest, least) = (body.convert(rest, I32), body.number(least as f64, I32));
        body.apply(Add, &[rest, least])
    }

    /// A term for `op` that no order of combining can round.
    pub(super) fn term(&mut self, body: &mut Body, inputs: &[Scalar], op: ScalarOp, element: Element) -> Scalar {
        let rounds = matches!(element, F16 | BF16 | F32 | C64) && matches!(op, Add | Mul);
        if !rounds {
            let value = self.expression(body, inputs, element);
            let odd = body.number(1.0, element);
            return if op == Mul && element.is_integer() { body.apply(Or, &[value, odd]) } else { value };
        }
        let small = self.small(body, inputs, (-2, 4));
        let odd = body.number(1.0, I32);
        let small = if op == Mul { body.apply(Or, &[small, odd]) } else { small };
        let small = if op == Mul { body.apply(Sign, &[small]) } else { small };
        if element != C64 {
            return body.convert(small, element);
        }
        let (real, other) = (body.convert(small, F32), self.small(body, inputs, (0, 3)));
        let imaginary = body.convert(other, F32);
        body.apply(Complex, &[real, imaginary])
    }

    /// An operation that may take terms of this type in any order.
    pub(super) fn monoid(&mut self, element: Element) -> ScalarOp {
        match element {
            C64 => Add,
            Bool | I8 | I16 | I32 | I64 | U8 | U16 | U32 | U64 => self.pick(&[Add, Add, Mul, Min, Max, And, Or, Xor]),
            _ => self.pick(&[Add, Add, Add, Mul, Min, Max]),
        }
    }
}
