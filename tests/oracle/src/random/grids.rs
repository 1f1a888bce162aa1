//! What programs on grids do: rolls, paddings that wrap or reflect, boundary conditions, and rows at constant places.

use waferc_ir::{Address, Array, Body, Element, OpKind, Piece, Range, ScalarOp, Start, Tensor, Value};

use super::Generator;

fn whole(shape: &[usize]) -> Piece {
    shape.iter().map(|&size| Range::new(size, 0, 0)).collect()
}

impl Generator {
    /// A tensor and one of its dimensions.
    fn grid(&mut self) -> (Value, usize) {
        let operand = self.any();
        let operand =
            if self.builder.shape(operand).is_empty() { self.builder.reshape(operand, &[1]) } else { operand };
        (operand, self.below(self.builder.shape(operand).len()))
    }

    fn rows(&mut self, operand: Value, dim: usize, range: Range) -> Value {
        let (mut shape, mut piece) = (self.builder.shape(operand), whole(&self.builder.shape(operand)));
        (shape[dim], piece[dim]) = (range.count, range);
        self.builder.assemble(&shape, None, vec![(operand, piece)])
    }

    /// The concatenation of slices, as JAX spells a roll or a padding.
    fn joined(&mut self, operand: Value, dim: usize, ranges: &[Range]) -> Value {
        let (mut shape, mut pieces) = (self.builder.shape(operand), Vec::new());
        shape[dim] = 0;
        for &range in ranges.iter().filter(|range| range.count > 0) {
            let part = self.rows(operand, dim, range);
            let mut piece = whole(&self.builder.shape(part));
            piece[dim].to = shape[dim];
            shape[dim] += range.count;
            pieces.push((part, piece));
        }
        self.builder.assemble(&shape, None, pieces)
    }

    fn rolled(&mut self, operand: Value, dim: usize) -> Value {
        let size = self.builder.shape(operand)[dim];
        let by = self.pick(&[1, 1, 2, 5, size - 1, size - 1, 2 * size - 2]) % size;
        self.joined(operand, dim, &[Range::new(by, size - by, 0), Range::new(size - by, 0, 0)])
    }

    fn padded(&mut self, operand: Value, dim: usize) -> Value {
        let size = self.builder.shape(operand)[dim];
        let [before, after] = [(); 2].map(|()| self.pick(&[0, 1, 1, 2, 3]).min(size - 1).min(size / 3));
        let backward = |count, from| Range { from_step: -1, ..Range::new(count, from, 0) };
        let [early, late] = match self.below(3) {
            0 => [Range::new(before, size - before, 0), Range::new(after, 0, 0)],
            1 => [backward(before, before), backward(after, size.saturating_sub(2))],
            _ => [Range::new(before.min(1), 0, 0), Range::new(after.min(1), size - 1, 0)],
        };
        self.joined(operand, dim, &[early, Range::new(size, 0, 0), late])
    }

    /// One row is set from another, or from something that is computed of that.
    fn bounded(&mut self, operand: Value, dim: usize) -> Value {
        let (shape, element) = (self.builder.shape(operand), self.builder.element(operand));
        let places =
            [0, 1, shape[dim] / 2, shape[dim].saturating_sub(2), shape[dim] - 1].map(|it| it.min(shape[dim] - 1));
        let (from, to) = (self.pick(&places), self.pick(&places));
        let mut row = self.rows(operand, dim, Range::new(1, from, 0));
        if self.chance(0.4) {
            row = self.chosen(&[row, row], element);
        }
        let mut piece = whole(&self.builder.shape(row));
        piece[dim].to = to;
        self.builder.assemble(&shape, None, vec![(operand, whole(&shape)), (row, piece)])
    }

    /// At each place, the element of one of some tensors of one shape.
    fn chosen(&mut self, values: &[Value], element: Element) -> Value {
        let shape = self.builder.shape(values[0]);
        values[1..].iter().fold(values[0], |so_far, &next| {
            let (mask, other) = (self.tensor(Element::Bool, &shape), self.tensor(element, &shape));
            let operands = [mask, so_far, if next == so_far { other } else { next }];
            self.builder.map(&shape, &operands, |body, params| vec![body.apply(ScalarOp::Select, params)])[0]
        })
    }

    /// A chain of such moves, or a stencil of rolls.
    pub(super) fn rearranged(&mut self) -> Value {
        let (operand, _) = self.grid();
        let (rank, kind) = (self.builder.shape(operand).len(), self.below(4));
        let chain = |this: &mut Self, kind: usize| {
            (0..=this.below(3)).fold(operand, |value, _| {
                let dim = this.below(rank);
                [Self::rolled, Self::padded, Self::bounded][kind](this, value, dim)
            })
        };
        if kind < 3 {
            return chain(self, kind);
        }
        let rolls = [(); 3].map(|()| chain(self, 0));
        self.chosen(&rolls, self.builder.element(operand))
    }

    /// A gather or a scatter of whole rows at constant places, or a slice at a place that is data.
    pub(super) fn listed(&mut self) -> Value {
        let (table, dim) = self.grid();
        let (shape, element) = (self.builder.shape(table), self.builder.element(table));
        let (size, mut factors) = (shape[dim], shape.clone());
        let mut addresses = Vec::from_iter((0..shape.len()).map(|at| Address { start: None, factor: Some(at) }));
        if self.chance(0.3) || shape.iter().product::<usize>() / size * 64 > 2 * self.room {
            factors[dim] = self.pick(&[1, 1, 2, 9]).min(size);
            addresses[dim].start = Some(Start { factors: Vec::new() });
            let start =
                self.computed(&[], |maker, body, inputs| maker.small(body, inputs, (0, size - factors[dim] + 1)));
            return self.builder.op(OpKind::Gather(addresses), &[table, start], vec![Tensor::new(element, factors)])[0];
        }
        (factors[dim], addresses[dim]) =
            (64 + self.below(30), Address { start: Some(Start { factors: vec![dim] }), factor: None });
        let (count, reach) = (factors[dim], self.pick(&[2, size / 4 + 1, size]));
        let rows = Vec::from_iter((0..count).map(|at| ((at * size / count + self.below(reach)) % size) as u64));
        let rows = self.builder.constant(Array::from_bits(Element::I32, vec![count], rows));
        if self.chance(0.6) {
            return self.builder.op(OpKind::Gather(addresses), &[table, rows], vec![Tensor::new(element, factors)])[0];
        }
        let combine = match element.is_integer() {
            true => Body::binary(self.pick(&[ScalarOp::Add, ScalarOp::Max]), element),
            false => Body::build(&[element; 2], |_, params| vec![params[1]]),
        };
        let updates = self.tensor(element, &factors);
        self.builder.op(
            OpKind::Scatter { addresses, combine },
            &[table, updates, rows],
            vec![Tensor::new(element, shape)],
        )[0]
    }
}
