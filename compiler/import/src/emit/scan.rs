//! Scans. A short one is a single masked reduction; a long one is scanned in blocks, and then the blocks' totals are.

use waferc_ir::{Affine, ScalarOp, Value, spliced};

use super::{Emitter, Padding, Reducer, Scalars, along, with};

/// The longest scan that is one kernel, whose work grows with the square of the length.
const LONGEST_DIRECT: usize = 128;
const LONGEST_BLOCK: usize = 64;

impl Emitter {
    /// Combines each term with those before it along a dimension or, if `reversed`, with those after it.
    pub fn scan(&mut self, reducer: &Reducer, terms: &[Value], dim: usize, reversed: bool) -> Vec<Value> {
        self.scan_by(reducer, terms, dim, reversed, ScalarOp::Le)
    }

    /// `reaches` is `Le` if a term counts towards its own position, and `Lt` if not.
    fn scan_by(
        &mut self,
        reducer: &Reducer,
        terms: &[Value],
        dim: usize,
        reversed: bool,
        reaches: ScalarOp,
    ) -> Vec<Value> {
        let shape = self.shape(terms[0]);
        let (rank, length) = (shape.len(), shape[dim]);
        if length <= LONGEST_DIRECT {
            let reads: Vec<_> =
                terms.iter().map(|&term| (term, with(&along(0..rank), dim, Affine::factor(rank)))).collect();
            return self.kernel(&[&shape[..], &[length]].concat(), &reads, reducer.over(1), |body, terms| {
                let (here, there) = (body.index(dim), body.index(rank));
                let counts = if reversed { body.of(reaches, here, there) } else { body.of(reaches, there, here) };
                reducer.mask(body, counts, terms)
            });
        }

        let ideal = length.isqrt().min(LONGEST_BLOCK);
        let block = (ideal / 2..=ideal).rev().find(|&block| length.is_multiple_of(block)).unwrap_or(ideal);
        let padded = length.next_multiple_of(block);
        let padding = with(&vec![Padding::default(); rank], dim, Padding::edges(0, (padded - length) as i64));
        let blocked = spliced(&shape, dim, &[padded / block, block]);
        let mut in_blocks = |(&term, &fill): (&Value, &u64)| {
            let term = self.pad(term, &padding, fill);
            self.reshape(term, &blocked)
        };
        let blocks: Vec<_> = terms.iter().zip(&reducer.identities).map(&mut in_blocks).collect();
        let inner = self.scan_by(reducer, &blocks, dim + 1, reversed, reaches);
        let totals = self.combine_dims(reducer, &blocks, &[dim + 1]);
        let outer = self.scan_by(reducer, &totals, dim, reversed, ScalarOp::Lt);

        let outer = outer.into_iter().map(|total| (total, along((0..=rank).filter(|&factor| factor != dim + 1))));
        let inner = inner.into_iter().map(|term| (term, along(0..=rank)));
        let reads: Vec<_> = if reversed { inner.chain(outer).collect() } else { outer.chain(inner).collect() };
        let scanned = self.kernel(&blocked, &reads, None, |body, params| body.inline(&reducer.combine(), params));
        let mut unblock = |term| {
            let term = self.reshape(term, &with(&shape, dim, padded));
            self.slice_dim(term, dim, 0, length)
        };
        scanned.into_iter().map(&mut unblock).collect()
    }
}
