//! Eigenvalues of real symmetric matrices, and singular values of real ones, by Jacobi's rotations.
//!
//! Round `r` pairs each column `i` with `(r - i) mod n`, so `n` rounds are a sweep in which each pair meets once.

use waferc_ir::{Body, Element, Element::F32, ScalarOp::*, Value};

use super::{Batch, I, J, less_product};
use crate::emit::{Access, Emitter, Scalars, Start};

/// A symmetric matrix is scaled to about this power of two, which leaves room for sums of its elements.
const EIGEN_EXPONENT: i32 = 100;
/// For singular values there must be room for sums of squares. All the range below is left to the small values.
const SINGULAR_EXPONENT: i32 = 45;

/// Convergence is quadratic once it sets in, which takes about a sweep for each doubling of the size.
fn rounds(size: usize) -> std::ops::Range<usize> {
    0..size.saturating_mul(6 + size.ilog2() as usize).min(i32::MAX as usize)
}

impl Emitter {
    /// The vectors, as columns, and the values, in rising order, from one triangle.
    pub fn eigen(&mut self, matrix: Value, lower: bool) -> [Value; 2] {
        let (batch, size, _) = Batch::of(self, matrix);
        let whole =
            batch.map(self, [size, size], [(matrix, &[I, J]), (matrix, &[J, I])], |body, [own, mirrored], [i, j]| {
                body.choose(Lt, if lower { [i, j] } else { [j, i] }, mirrored, own)
            });
        let [whole, inverse] = batch.normalised(self, whole, EIGEN_EXPONENT);
        let (state, diagonal) = ([whole, batch.identity(self, F32, [size, size])], self.iota(Element::I32, &[size], 0));
        let state = self.repeat(rounds(size), &state, |this, round, state| {
            let partners = this.partners(round, size);
            let [own, shared] = [diagonal, partners].map(|columns| this.one_of_each_row(state[0], columns));
            let rotation = this.rotation(own, shared, partners);
            let turned = this.rotate(state[0], J, rotation);
            vec![this.rotate(turned, I, rotation), this.rotate(state[1], J, rotation)]
        });
        let values = self.one_of_each_row(state[0], diagonal);
        let [values, order] = self.top(values, batch.0.len(), size, false);
        let values = batch.map(self, [size], [(values, &[I]), (inverse, &[])], |body, pair, _| body.apply(Mul, &pair));
        [self.take(state[1], batch.0.len() + J, order), values]
    }

    /// The singular values, in falling order, then U and the transpose of V. Unless `full`, one of those is cut short.
    pub fn singular_values(&mut self, matrix: Value, full: bool) -> [Value; 3] {
        let (batch, height, width) = Batch::of(self, matrix);
        if height < width {
            let tall = self.flipped(matrix, true);
            let [values, left, right] = self.singular_values(tall, full);
            return [values, self.flipped(right, true), self.flipped(left, true)];
        }
        let columns = batch.0.len() + J;
        let overlaps = |this: &mut Self, left, right| {
            batch.sum(this, F32, [width, height], [(left, &[J, I]), (right, &[J, I])], |body, pair, _| {
                body.apply(Mul, &pair)
            })
        };
        let [matrix, inverse] = batch.normalised(self, matrix, SINGULAR_EXPONENT);
        let state = [matrix, batch.identity(self, F32, [width, width])];
        let state = self.repeat(rounds(width), &state, |this, round, state| {
            let partners = this.partners(round, width);
            let others = this.take(state[0], columns, partners);
            let [own, shared] = [state[0], others].map(|other| overlaps(this, state[0], other));
            let rotation = this.rotation(own, shared, partners);
            state.iter().map(|&matrix| this.rotate(matrix, J, rotation)).collect()
        });
        let squares = overlaps(self, state[0], state[0]);
        let [squares, order] = self.top(squares, batch.0.len(), width, true);
        let [scaled, right] = [state[0], state[1]].map(|matrix| self.take(matrix, columns, order));

        // Reflections make the columns unit vectors, even those that vanished, and can add more.
        let (factored, diagonal) = (self.qr(scaled), self.iota(Element::I32, &[width], 0));
        let reflectors = self.pad_dim(factored[0], columns, if full { height } else { width }, 0);
        let top = self.slice_dim(factored[0], batch.0.len(), 0, width);
        let signs = self.one_of_each_row(top, diagonal);
        let right = batch.map(self, [width, width], [(right, &[J, I]), (signs, &[I])], |body, [x, sign], _| {
            let (negative, negated) = (body.with(Lt, sign, 0.0), body.apply(Neg, &[x]));
            body.select(negative, negated, x)
        });
        let values = batch.map(self, [width], [(squares, &[I]), (inverse, &[])], |body, [square, inverse], _| {
            let root = body.apply(Sqrt, &[square]);
            body.of(Mul, root, inverse)
        });
        [values, self.reflector_product(reflectors, factored[1]), right]
    }

    fn partners(&mut self, round: Value, size: usize) -> Value {
        self.compute(&[size], &[(round, Vec::new())], |body, round| {
            let (later, own) = (body.with(Add, round[0], size as f64), body.index(0));
            let partner = body.of(Sub, later, own);
            body.with(Rem, partner, size as f64)
        })
    }

    /// Reorders one dimension. The order is a vector, with or without the batch.
    fn take(&mut self, table: Value, dim: usize, order: Value) -> Value {
        let mut accesses: Vec<_> =
            (0..self.rank(table)).map(|factor| Access { start: None, factor: Some(factor) }).collect();
        let factors = (0..self.rank(order) - 1).chain([dim]).collect();
        accesses[dim] = Access { start: Some(Start { indices: order, factors }), factor: None };
        self.gather(table, &self.shape(table), accesses)
    }

    fn one_of_each_row(&mut self, square: Value, columns: Value) -> Value {
        let (batch, size, _) = Batch::of(self, square);
        batch.sum(self, F32, [size, size], [(square, &[I, J]), (columns, &[I])], |body, [x, column], [_, j]| {
            let wanted = body.of(Eq, j, column);
            body.mask(wanted, x, 0)
        })
    }

    /// For each column, its partner and the cosine and sine that clear the element that the two share.
    fn rotation(&mut self, own: Value, shared: Value, partners: Value) -> [Value; 3] {
        let mut batch = Batch(self.shape(own));
        let size = batch.0.pop().unwrap_or(1);
        let [other, mirrored] = [own, shared].map(|vector| self.take(vector, batch.0.len(), partners));
        let operands = [own, other, shared, mirrored, partners].map(|vector| (vector, &[I][..]));
        let [cosine, sine] =
            batch.map_many(self, [size], operands, |body, [own, other, shared, mirrored, partner], [i]| {
                let hypotenuse = |body: &mut Body, side| {
                    let square = body.of(Mul, side, side);
                    let sum = body.with(Add, square, 1.0);
                    body.apply(Sqrt, &[sum])
                };
                // Both columns must find the same angle, so it is worked out as the lower one sees it.
                let (rise, fall, twice) =
                    (body.of(Sub, other, own), body.of(Sub, own, other), body.of(Add, shared, mirrored));
                let gap = body.choose(Lt, [i, partner], rise, fall);
                let ratio = body.of(Div, gap, twice);
                let (size, root, one) = (body.apply(Abs, &[ratio]), hypotenuse(body, ratio), body.number(1.0, F32));
                // The square of a large ratio overflows, and the root is then the ratio's own size.
                let is_finite = body.with(Lt, root, f64::INFINITY);
                let root = body.select(is_finite, root, size);
                let sum = body.of(Add, size, root);
                let (tangent, negative, higher) =
                    (body.of(Div, one, sum), body.with(Lt, ratio, 0.0), body.of(Lt, partner, i));
                let (negated, flips) = (body.apply(Neg, &[tangent]), body.of(Xor, negative, higher));
                let (paired, coupled) = (body.of(Ne, i, partner), body.with(Ne, twice, 0.0));
                let (tangent, turns) = (body.select(flips, negated, tangent), body.of(And, paired, coupled));
                let tangent = body.mask(turns, tangent, 0);
                let secant = hypotenuse(body, tangent);
                [body.of(Div, one, secant), body.of(Div, tangent, secant)]
            });
        [partners, cosine, sine]
    }

    /// Turns the rows (`I`) or the columns (`J`).
    fn rotate(&mut self, matrix: Value, dim: usize, [partners, cosine, sine]: [Value; 3]) -> Value {
        let (batch, height, width) = Batch::of(self, matrix);
        let others = self.take(matrix, batch.0.len() + dim, partners);
        let operands = [(matrix, &[I, J][..]), (others, &[I, J]), (cosine, &[dim]), (sine, &[dim])];
        batch.map(self, [height, width], operands, |body, [own, other, cosine, sine], _| {
            let kept = body.of(Mul, cosine, own);
            less_product(body, kept, sine, other)
        })
    }
}
