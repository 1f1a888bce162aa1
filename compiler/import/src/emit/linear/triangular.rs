//! Cholesky's and the LU factorisation, and substitution.

use waferc_ir::{Element, ScalarOp::*, Value};

use super::{Batch, I, J, less_product, pivot_size};
use crate::emit::{Emitter, Scalars};

/// How a triangular matrix takes part in a system.
#[derive(Clone, Copy)]
pub struct Triangle {
    /// It stands to the left of the unknowns.
    pub left: bool,
    pub lower: bool,
    pub unit_diagonal: bool,
    pub transposed: bool,
    pub conjugated: bool,
}

impl Emitter {
    /// The factor, from and in one triangle, with zeros in the other; and the number of the first bad pivot, or 0.
    pub fn cholesky(&mut self, matrix: Value, lower: bool) -> [Value; 2] {
        let (batch, size, _) = Batch::of(self, matrix);
        let element = self.element(matrix);
        let state = [self.flipped(matrix, !lower), self.splat(Element::I32, &batch.0, 0)];
        let state = self.repeat(0..size, &state, |this, k, state| {
            let column = batch.pick(this, state[0], J, k);
            let pivot = batch.pick(this, column, I, k);
            let pivot = this.convert(pivot, Element::F32);
            let column =
                batch.map(this, [size], [(column, &[I]), (pivot, &[]), (k, &[])], |body, [x, pivot, k], [i]| {
                    let root = body.apply(Sqrt, &[pivot]);
                    let root = body.convert(root, element);
                    let (quotient, below) = (body.of(Div, x, root), body.of(Le, k, i));
                    let quotient = body.choose(Eq, [i, k], root, quotient);
                    body.mask(below, quotient, 0)
                });
            let operands = [(state[0], &[I, J][..]), (column, &[I]), (column, &[J]), (k, &[])];
            let matrix = batch.map(this, [size, size], operands, |body, [old, left, right, k], [_, j]| {
                let right = body.conjugate(right);
                let updated = less_product(body, old, left, right);
                let updated = body.choose(Eq, [j, k], left, updated);
                body.choose(Lt, [j, k], old, updated)
            });
            let info = batch.info(this, [state[1], k, pivot], |body, pivot| {
                let zero = body.number(0.0, Element::F32);
                let positive = body.of(Lt, zero, pivot);
                body.not(positive)
            });
            vec![matrix, info]
        });
        [self.flipped(state[0], !lower), state[1]]
    }

    pub fn solve_triangular(&mut self, matrix: Value, sides: Value, triangle: Triangle) -> Value {
        // A matrix on the right comes to the left when the whole system is transposed.
        let flip = triangle.transposed == triangle.left;
        let (matrix, sides) = (self.flipped(matrix, flip), self.flipped(sides, !triangle.left));
        let matrix = if triangle.conjugated { self.map(&[matrix], |body, x| body.conjugate(x[0])) } else { matrix };
        let ((batch, size, width), lower) = (Batch::of(self, sides), triangle.lower != flip);
        let solved = self.repeat(0..size, &[sides], |this, step, state| {
            let k = if lower { step } else { this.counted_down(step, size) };
            let (column, mut row) = (batch.pick(this, matrix, J, k), batch.pick(this, state[0], I, k));
            if !triangle.unit_diagonal {
                let pivot = batch.pick(this, column, I, k);
                row = batch
                    .map(this, [width], [(row, &[I]), (pivot, &[])], |body, operands, _| body.apply(Div, &operands));
            }
            let operands = [(state[0], &[I, J][..]), (column, &[I]), (row, &[J]), (k, &[])];
            vec![batch.map(this, [size, width], operands, |body, [old, weight, known, k], [i, _]| {
                let updated = less_product(body, old, weight, known);
                let updated = body.choose(Lt, if lower { [k, i] } else { [i, k] }, updated, old);
                body.choose(Eq, [i, k], known, updated)
            })]
        });
        self.flipped(solved[0], !triangle.left)
    }

    /// Both factors in one matrix; the row, from 1, that each step swapped in; and the first zero pivot, or 0.
    pub fn lu(&mut self, matrix: Value) -> Vec<Value> {
        let (batch, height, width) = Batch::of(self, matrix);
        let steps = height.min(width);
        let state =
            [matrix, self.splat(Element::I32, &batch.shape(&[steps]), 0), self.splat(Element::I32, &batch.0, 0)];
        self.repeat(0..steps, &state, |this, k, state| {
            let column = batch.pick(this, state[0], J, k);
            let sizes = batch.map(this, [height], [(column, &[I]), (k, &[])], |body, [x, k], [i]| {
                let (size, done) = (pivot_size(body, x), body.number(-1.0, Element::F32));
                body.choose(Lt, [i, k], done, size)
            });
            let [_, best] = this.top(sizes, batch.0.len(), 1, true);
            let best = this.reshape(best, &batch.0);
            let [old_row, new_row] = [k, best].map(|row| batch.pick(this, state[0], I, row));
            let [displaced, pivot] = [k, best].map(|row| batch.pick(this, column, I, row));
            let operands = [(column, &[I][..]), (displaced, &[]), (pivot, &[]), (best, &[])];
            let weights = batch.map(this, [height], operands, |body, [x, displaced, pivot, best], [i]| {
                let x = body.choose(Eq, [i, best], displaced, x);
                let (quotient, singular) = (body.of(Div, x, pivot), body.with(Eq, pivot, 0.0));
                body.select(singular, x, quotient)
            });
            let operands =
                [(state[0], &[I, J][..]), (old_row, &[J]), (new_row, &[J]), (weights, &[I]), (best, &[]), (k, &[])];
            let matrix = batch.map(this, [height, width], operands, |body, [x, old, new, weight, best, k], [i, j]| {
                let swapped = body.choose(Eq, [i, best], old, x);
                let below = less_product(body, swapped, weight, new);
                let below = body.choose(Eq, [j, k], weight, below);
                let below = body.choose(Lt, [j, k], swapped, below);
                let lower = body.choose(Eq, [i, k], new, below);
                body.choose(Lt, [i, k], x, lower)
            });
            let number = this.map(&[best], |body, best| body.with(Add, best[0], 1.0));
            let info = batch.info(this, [state[2], k, pivot], |body, pivot| body.with(Eq, pivot, 0.0));
            vec![matrix, batch.put(this, state[1], k, number), info]
        })
    }
}
