//! Tridiagonal systems, by elimination with partial pivoting.

use waferc_ir::{Element, ScalarOp::*, Value};

use super::{Batch, I, J, less_product, pivot_size};
use crate::emit::{Emitter, Scalars};

impl Emitter {
    /// The solution, and the number of the first zero pivot, or 0. Each row has its elements of the three diagonals.
    pub fn solve_tridiagonal(&mut self, diagonals: [Value; 3], sides: Value) -> [Value; 2] {
        let ((batch, size, width), element) = (Batch::of(self, sides), self.element(sides));
        let put_row = |this: &mut Self, matrix: Value, k: Value, row: Value| {
            batch.map(this, [size, width], [(matrix, &[I, J]), (row, &[J]), (k, &[])], |body, [old, new, k], [i, _]| {
                body.choose(Eq, [i, k], new, old)
            })
        };

        // Each step has the row that is being reduced and the next one. The larger is scaled to a pivot of 1 and kept.
        let first = self.splat(Element::I32, &[], 0);
        let mut state = [diagonals[1], diagonals[2], sides].map(|rows| batch.pick(self, rows, I, first)).to_vec();
        state.extend([diagonals[1], diagonals[2], sides, self.splat(Element::I32, &batch.0, 0)]);
        let reduced = self.repeat(0..size, &state, |this, k, state| {
            let next = this.map(&[k], |body, k| body.with(Add, k[0], 1.0));
            let [below, middle, above] = diagonals.map(|diagonal| (batch.pick(this, diagonal, I, next), &[][..]));
            let operands = [(state[0], &[][..]), (state[1], &[]), below, middle, above, (next, &[])];
            let [swaps, pivot, weight, near, far, lead, follow] =
                batch.map_many(this, [], operands, |body, [a, b, c, d, e, next], []| {
                    let inside = body.with(Lt, next, size as f64);
                    let (own, other) = ([a, b, body.number(0.0, element)], [body.mask(inside, c, 0), d, e]);
                    let sizes = [own[0], other[0]].map(|lead| pivot_size(body, lead));
                    let swaps = body.apply(Lt, &sizes);
                    let kept = [0, 1, 2].map(|at| body.select(swaps, other[at], own[at]));
                    let rest = [0, 1, 2].map(|at| body.select(swaps, own[at], other[at]));
                    let [near, far] = [1, 2].map(|at| body.of(Div, kept[at], kept[0]));
                    [
                        swaps,
                        kept[0],
                        rest[0],
                        near,
                        far,
                        less_product(body, rest[1], rest[0], near),
                        less_product(body, rest[2], rest[0], far),
                    ]
                });
            let side = batch.pick(this, sides, I, next);
            let operands = [(state[2], &[I][..]), (side, &[I]), (swaps, &[]), (pivot, &[]), (weight, &[])];
            let [kept, side] =
                batch.map_many(this, [width], operands, |body, [own, other, swaps, pivot, weight], _| {
                    let (kept, rest) = (body.select(swaps, other, own), body.select(swaps, own, other));
                    let kept = body.of(Div, kept, pivot);
                    [kept, less_product(body, rest, weight, kept)]
                });
            let info = batch.info(this, [state[6], k, pivot], |body, pivot| body.with(Eq, pivot, 0.0));
            let (near, far) = (batch.put(this, state[3], k, near), batch.put(this, state[4], k, far));
            vec![lead, follow, side, near, far, put_row(this, state[5], k, kept), info]
        });

        let zeros = self.splat(element, &batch.shape(&[width]), 0);
        let solved = self.repeat(0..size, &[reduced[5], zeros, zeros], |this, step, state| {
            let k = this.counted_down(step, size);
            let [near, far, row] = [reduced[3], reduced[4], state[0]].map(|rows| batch.pick(this, rows, I, k));
            let operands = [(row, &[I][..]), (near, &[]), (state[1], &[I]), (far, &[]), (state[2], &[I])];
            let row = batch.map(this, [width], operands, |body, [side, near, next, far, after], _| {
                let partly = less_product(body, side, near, next);
                less_product(body, partly, far, after)
            });
            vec![put_row(this, state[0], k, row), row, state[1]]
        });
        [solved[0], reduced[6]]
    }
}
