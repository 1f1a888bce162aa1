//! Cholesky's and the LU factorisation, and substitution.
//!
//! A step of a factorisation takes a column and a row, and adds their product to the matrix. On a mesh their owners multicast them,
//! and nothing comes back, so the steps follow each other as a pipeline. Substitution goes by blocks, whose inverses are found
//! side by side.

use waferc_ir::{Body, Element, Scalar, ScalarOp::*, Value};

use super::{Batch, I, J, less_product, pivot_size, scaled};
use crate::emit::{Emitter, Scalars};

/// The rows of a block. Longer ones take fewer steps, and their inverses lose more digits.
const BLOCK: usize = 16;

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
        let real = real_of(element);
        let (matrix, places) = (self.flipped(matrix, !lower), self.counting(size));
        // Both triangles are kept, so that a step finds its column as a row too. Each rounds as the other does.
        let full =
            batch.map(self, [size, size], [(matrix, &[I, J]), (matrix, &[J, I])], |body, [own, mirrored], [i, j]| {
                let mirrored = body.conjugate(mirrored);
                body.choose(Lt, [i, j], mirrored, own)
            });
        let reduced = self.repeat(0..size, &[full], |this, k, state| {
            let [column, row] = [J, I].map(|dim| batch.pick(this, state[0], dim, k));
            let pivot = batch.pick(this, column, I, k);
            let scales = batch.map_many(this, [], [(pivot, &[])], |body, [pivot], []| {
                let scale = inverse_root(body, pivot);
                [body.apply(Neg, &[scale]), scale]
            });
            let [left, right] = [(column, scales[0]), (row, scales[1])].map(|(line, scale)| {
                batch.map(
                    this,
                    [size],
                    [(line, &[I]), (scale, &[]), (k, &[]), (places, &[I])],
                    |body, [x, scale, k, i], _| {
                        let (x, is_later) = (scaled(body, x, scale), body.of(Lt, k, i));
                        body.mask(is_later, x, 0)
                    },
                )
            });
            vec![batch.plus_outer(this, state[0], left, right)]
        })[0];
        // Each column is as its own step found it.
        let pivots = batch.sum(self, real, [size, size], [(reduced, &[J, I])], |body, [x], [i, j]| {
            let (x, is_diagonal) = (body.convert(x, real), body.of(Eq, i, j));
            body.mask(is_diagonal, x, 0)
        });
        let [roots, scales] = batch.map_many(self, [size], [(pivots, &[I])], |body, [pivot], _| {
            [body.apply(Sqrt, &[pivot]), inverse_root(body, pivot)]
        });
        let factor = batch.map(
            self,
            [size, size],
            [(reduced, &[I, J]), (roots, &[J]), (scales, &[J])],
            |body, [x, root, scale], [i, j]| {
                let (x, root, is_inside) = (scaled(body, x, scale), body.convert(root, element), body.of(Le, j, i));
                let x = body.choose(Eq, [i, j], root, x);
                body.mask(is_inside, x, 0)
            },
        );
        let reads = batch.reads(self, &[(pivots, &[I])]);
        let first = self.fold((Min, Element::I32), (&batch.shape(&[size]), 1), &reads, |body, pivot| {
            let (zero, place) = (body.number(0.0, real), body.index(batch.0.len()));
            let is_positive = body.of(Lt, zero, pivot[0]);
            let is_bad = body.not(is_positive);
            body.mask(is_bad, place, size as u64)
        });
        let info = self.map(&[first], |body, first| {
            let (number, is_bad) = (body.with(Add, first[0], 1.0), body.with(Lt, first[0], size as f64));
            body.mask(is_bad, number, 0)
        });
        [self.flipped(factor, !lower), info]
    }

    pub fn solve_triangular(&mut self, matrix: Value, sides: Value, triangle: Triangle) -> Value {
        // A matrix on the right comes to the left when the whole system is transposed.
        let flip = triangle.transposed == triangle.left;
        let (matrix, sides) = (self.flipped(matrix, flip), self.flipped(sides, !triangle.left));
        let matrix = if triangle.conjugated { self.map(&[matrix], |body, x| body.conjugate(x[0])) } else { matrix };
        let triangle = Triangle { lower: triangle.lower != flip, ..triangle };
        let is_long = Batch::of(self, sides).1 > 2 * BLOCK;
        let solved =
            if is_long { self.by_blocks(matrix, sides, triangle) } else { self.by_rows(matrix, sides, triangle) };
        self.flipped(solved, !triangle.left)
    }

    /// Substitution with a matrix on the left. What a block's inverse solves is taken from all the rows after it.
    fn by_blocks(&mut self, matrix: Value, sides: Value, triangle @ Triangle { lower, .. }: Triangle) -> Value {
        let ((batch, size, width), element) = (Batch::of(self, sides), self.element(sides));
        let (count, rows) = (size.div_ceil(BLOCK), batch.0.len());
        let [matrix, sides] = [matrix, sides].map(|it| self.pad_dim(it, rows, count * BLOCK, 0));
        let matrix = self.pad_dim(matrix, rows + 1, count * BLOCK, 0);
        let columns = self.reshape(matrix, &batch.shape(&[count * BLOCK, count, BLOCK]));
        let diagonal = batch.sum(
            self,
            element,
            [count * BLOCK, BLOCK, count],
            [(columns, &[0, 2, 1])],
            |body, [x], [i, _, block]| {
                let own = body.with_bits(ShiftRightLogical, i, BLOCK.ilog2().into());
                let is_own = body.of(Eq, own, block);
                body.mask(is_own, x, 0)
            },
        );
        let diagonal = batch.map(self, [count * BLOCK, BLOCK], [(diagonal, &[I, J])], |body, [x], [i, j]| {
            let own = body.with_bits(And, i, BLOCK as u64 - 1);
            let (is_diagonal, is_real) = (body.of(Eq, own, j), body.with(Lt, i, size as f64));
            let padding = body.convert(is_diagonal, element);
            body.select(is_real, x, padding)
        });
        let blocks = Batch(batch.shape(&[count]));
        let (diagonal, identity) =
            (self.reshape(diagonal, &blocks.shape(&[BLOCK; 2])), blocks.identity(self, element, [BLOCK; 2]));
        let (inverses, places) = (self.by_rows(diagonal, identity, triangle), self.counting(count * BLOCK));
        let solved = self.repeat(0..count, &[sides], |this, step, state| {
            let k = if lower { step } else { this.counted_down(step, count) };
            let first = this.map(&[k], |body, k| body.with(Mul, k[0], BLOCK as f64));
            let (inverse, own) = (this.pick(inverses, rows, k), batch.panel(this, state[0], I, first, BLOCK));
            let product = |this: &mut Self, height: usize, left: Value, right: Value| {
                let operands = [(left, &[0, 2][..]), (right, &[2, 1])];
                batch.sum(this, element, [height, width, BLOCK], operands, |body, terms, _| body.apply(Mul, &terms))
            };
            let (known, weights) = (product(this, BLOCK, inverse, own), batch.panel(this, matrix, J, first, BLOCK));
            let operands = [
                (state[0], &[I, J][..]),
                (product(this, count * BLOCK, weights, known), &[I, J]),
                (first, &[]),
                (places, &[I]),
            ];
            let rest = batch.map(this, [count * BLOCK, width], operands, |body, [old, taken, first, i], _| {
                let updated = body.of(Sub, old, taken);
                body.choose(Lt, if lower { [first, i] } else { [i, first] }, updated, old)
            });
            vec![batch.replaced(this, rest, I, first, known)]
        })[0];
        self.slice_dim(solved, rows, 0, size)
    }

    /// The same, a row at a time.
    fn by_rows(&mut self, matrix: Value, sides: Value, triangle @ Triangle { lower, .. }: Triangle) -> Value {
        let (batch, size, width) = Batch::of(self, sides);
        self.repeat(0..size, &[sides], |this, step, state| {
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
        })[0]
    }

    /// Both factors in one matrix; the row, from 1, that each step swapped in; and the first zero pivot, or 0.
    pub fn lu(&mut self, matrix: Value) -> Vec<Value> {
        let (batch, height, width) = Batch::of(self, matrix);
        let (steps, [rows, columns]) = (height.min(width), [height, width].map(|count| self.counting(count)));
        let state =
            [matrix, self.splat(Element::I32, &batch.shape(&[steps]), 0), self.splat(Element::I32, &batch.0, 0)];
        self.repeat(0..steps, &state, |this, k, state| {
            let column = batch.pick(this, state[0], J, k);
            let sizes = batch.map(this, [height], [(column, &[I]), (k, &[]), (rows, &[I])], |body, [x, k, i], _| {
                let size = pivot_size(body, x);
                let done = body.number(-1.0, body.element(size));
                body.choose(Lt, [i, k], done, size)
            });
            let [_, best] = this.top(sizes, batch.0.len(), 1, true);
            let best = this.reshape(best, &batch.0);
            let [old_row, new_row] = [k, best].map(|row| batch.pick(this, state[0], I, row));
            let [displaced, pivot] = [k, best].map(|row| batch.pick(this, column, I, row));
            let operands = [(column, &[I][..]), (displaced, &[]), (pivot, &[]), (best, &[]), (k, &[]), (rows, &[I])];
            let [finished, left] =
                batch.map_many(this, [height], operands, |body, [x, displaced, pivot, best, k, i], _| {
                    let x = body.choose(Eq, [i, best], displaced, x);
                    let (quotient, singular, is_below) =
                        (body.of(Div, x, pivot), body.with(Eq, pivot, 0.0), body.of(Lt, k, i));
                    let (weight, above) = (body.select(singular, x, quotient), body.choose(Eq, [i, k], pivot, x));
                    let negated = body.apply(Neg, &[weight]);
                    [body.select(is_below, weight, above), body.mask(is_below, negated, 0)]
                });
            let right = batch.map(this, [width], [(new_row, &[I]), (k, &[]), (columns, &[I])], |body, [x, k, j], _| {
                let is_later = body.of(Lt, k, j);
                body.mask(is_later, x, 0)
            });
            let swapped = batch.replaced(this, state[0], I, best, old_row);
            let updated = batch.plus_outer(this, swapped, left, right);
            let updated = batch.replaced(this, updated, I, k, new_row);
            let matrix = batch.replaced(this, updated, J, k, finished);
            let number = this.map(&[best], |body, best| body.with(Add, best[0], 1.0));
            let info = batch.info(this, [state[2], k, pivot], |body, pivot| body.with(Eq, pivot, 0.0));
            vec![matrix, batch.put(this, state[1], k, number), info]
        })
    }
}

fn real_of(element: Element) -> Element {
    if element == Element::C64 { Element::F32 } else { element }
}

/// One over the root of a pivot's real part.
fn inverse_root(body: &mut Body, pivot: Scalar) -> Scalar {
    let real = real_of(body.element(pivot));
    let (pivot, one) = (body.convert(pivot, real), body.number(1.0, real));
    let root = body.apply(Sqrt, &[pivot]);
    body.of(Div, one, root)
}
