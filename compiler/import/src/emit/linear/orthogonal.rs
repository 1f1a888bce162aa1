//! The QR factorisation by Householder's reflections, stored and signed as LAPACK has them.

use waferc_ir::{Element, ScalarOp::*, Value};

use super::{Batch, I, J, larger_part, less_product, scaled, scaling};
use crate::emit::{Emitter, Scalars};

impl Emitter {
    /// R with the reflectors below it, and each reflector's scale.
    pub fn qr(&mut self, matrix: Value) -> Vec<Value> {
        let (batch, height, width) = Batch::of(self, matrix);
        let (element, steps) = (self.element(matrix), height.min(width));
        let state = [matrix, self.splat(element, &batch.shape(&[steps]), 0)];
        self.repeat(0..steps, &state, |this, k, state| {
            let column = batch.pick(this, state[0], J, k);
            let head = batch.pick(this, column, I, k);
            let peak = batch.largest(this, [height], [(column, &[I]), (k, &[])], |body, [x, k], [i]| {
                let (size, below) = (larger_part(body, x), body.of(Lt, k, i));
                body.mask(below, size, 0)
            });
            let [factor, inverse] = batch.map_many(this, [], [(head, &[]), (peak, &[])], |body, [head, peak], []| {
                let size = larger_part(body, head);
                let largest = body.of(Max, size, peak);
                scaling(body, largest, 0)
            });
            let column =
                batch.map(this, [height], [(column, &[I]), (factor, &[]), (k, &[])], |body, [x, by, k], [i]| {
                    let (x, below) = (scaled(body, x, by), body.of(Lt, k, i));
                    body.mask(below, x, 0)
                });
            let tail =
                batch.sum(this, Element::F32, [height], [(column, &[I])], |body, [x], _| body.squared_magnitude(x));
            let operands = [head, tail, peak, factor, inverse].map(|number| (number, &[][..]));
            let [diagonal, scale, shrink] =
                batch.map_many(this, [], operands, |body, [unscaled, tail, peak, factor, inverse], []| {
                    let head = scaled(body, unscaled, factor);
                    let (square, real) = (body.squared_magnitude(head), body.convert(head, Element::F32));
                    let square = body.of(Add, square, tail);
                    let (norm, bits) = (body.apply(Sqrt, &[square]), body.bitcast(real, Element::I32));
                    let (negated, negative) = (body.apply(Neg, &[norm]), body.with(Lt, bits, 0.0));
                    let diagonal = body.select(negative, norm, negated);
                    let [diagonal, real] = [diagonal, real].map(|value| body.convert(value, element));
                    let (gap, one) = (body.of(Sub, diagonal, head), body.number(-1.0, element));
                    let (scale, shrink) = (body.of(Div, gap, diagonal), body.of(Div, one, gap));
                    // A column that is already in shape is left alone.
                    let (has_tail, is_complex) = (body.with(Ne, peak, 0.0), body.of(Ne, real, head));
                    let (reflects, diagonal) = (body.of(Or, has_tail, is_complex), scaled(body, diagonal, inverse));
                    [
                        body.select(reflects, diagonal, unscaled),
                        body.mask(reflects, scale, 0),
                        body.mask(reflects, shrink, 0),
                    ]
                });
            let stored = batch
                .map(this, [height], [(column, &[I]), (shrink, &[])], |body, operands, _| body.apply(Mul, &operands));
            let adjoint = this.map(&[scale], |body, scale| body.conjugate(scale[0]));
            let reflected = this.reflect(state[0], stored, adjoint, k);
            let operands = [(state[0], &[I, J][..]), (reflected, &[I, J]), (stored, &[I]), (diagonal, &[]), (k, &[])];
            let matrix =
                batch.map(this, [height, width], operands, |body, [old, reflected, stored, diagonal, k], [i, j]| {
                    let column = body.choose(Eq, [i, k], diagonal, stored);
                    let (new, corner) = (body.choose(Eq, [j, k], column, reflected), body.of(Min, i, j));
                    body.choose(Lt, [corner, k], old, new)
                });
            vec![matrix, batch.put(this, state[1], k, scale)]
        })
    }

    /// The first columns of the product of these reflectors, as many as their matrix has.
    pub fn reflector_product(&mut self, reflectors: Value, scales: Value) -> Value {
        let (batch, height, width) = Batch::of(self, reflectors);
        let (steps, identity) =
            (self.shape(scales)[batch.0.len()], batch.identity(self, self.element(reflectors), [height, width]));
        self.repeat(0..steps, &[identity], |this, step, state| {
            let k = this.counted_down(step, steps);
            let (stored, scale) = (batch.pick(this, reflectors, J, k), batch.pick(this, scales, I, k));
            vec![this.reflect(state[0], stored, scale, k)]
        })[0]
    }

    /// Applies `1 - scale v v*`, where v is 0 above row `k`, 1 there, and as `stored` below.
    fn reflect(&mut self, matrix: Value, stored: Value, scale: Value, k: Value) -> Value {
        let ((batch, height, width), element) = (Batch::of(self, matrix), self.element(matrix));
        let vector = batch.map(self, [height], [(stored, &[I]), (k, &[])], |body, [x, k], [i]| {
            let at_head = body.of(Eq, i, k);
            let head = body.convert(at_head, element);
            body.choose(Lt, [k, i], x, head)
        });
        let overlaps =
            batch.sum(self, element, [width, height], [(vector, &[J]), (matrix, &[J, I])], |body, [v, x], _| {
                let v = body.conjugate(v);
                body.of(Mul, v, x)
            });
        let overlaps =
            batch.map(self, [width], [(overlaps, &[I]), (scale, &[])], |body, operands, _| body.apply(Mul, &operands));
        let operands = [(matrix, &[I, J][..]), (vector, &[I]), (overlaps, &[J])];
        batch.map(self, [height, width], operands, |body, [x, v, overlap], _| less_product(body, x, v, overlap))
    }
}
