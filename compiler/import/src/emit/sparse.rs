//! Products with a matrix in compressed sparse rows, as a gather and a scatter.

use waferc_ir::{Array, Body, Element, OpKind, ScalarOp, Tensor, Value};

use super::{Access, Emitter, Start, along, integer_of, with};

impl Emitter {
    /// The matrix is its entries, the number of each row's first entry and of the end, and each entry's column.
    pub fn sparse_product(&mut self, [entries, firsts, columns]: [Value; 3], dense: Value) -> Value {
        let (count, Tensor { element, shape, .. }) = (self.shape(entries)[0], self.tensor(dense));
        let by_rows = |indices| {
            let whole = Vec::from_iter((0..shape.len()).map(|factor| Access { start: None, factor: Some(factor) }));
            with(&whole, 0, Access { start: Some(Start { indices, factors: vec![0] }), factor: None })
        };
        let (factors, rows) = (with(&shape, 0, count), self.rows_of_entries(firsts, count));
        let picked = self.gather(dense, &factors, by_rows(columns));
        let reads = [(entries, along([0])), self.whole(picked)];
        let terms = self.compute(&factors, &reads, |body, params| body.apply(ScalarOp::Mul, params));
        let zeros = self.splat(element, &with(&shape, 0, self.shape(firsts)[0] - 1), 0);
        self.scatter(&[zeros], &[terms], by_rows(rows), &Body::binary(ScalarOp::Add, element))[0]
    }

    /// An entry's row is the count of the rows that have ended before it.
    fn rows_of_entries(&mut self, firsts: Value, count: usize) -> Value {
        let maker = self.builder.graph.body.ops.iter().find(|op| op.results == [firsts]);
        if let Some(OpKind::Constant(array)) = maker.map(|op| &op.kind) {
            let ends = Vec::from_iter(array.bits().skip(1).map(|bits| integer_of(bits, array.element)));
            let rows = (0..count as i128).map(|at| ends.partition_point(|&end| end <= at) as u64);
            return self.constant(Array::from_bits(Element::I32, vec![count], rows));
        }
        let (rows, add) = (self.shape(firsts)[0] - 1, Body::binary(ScalarOp::Add, Element::I32));
        let (ends, zeros) = (self.slice_dim(firsts, 0, 1, rows), self.splat(Element::I32, &[count], 0));
        let (ones, at_ends) = (
            self.splat(Element::I32, &[rows], 1),
            Access { start: Some(Start { indices: ends, factors: vec![0] }), factor: None },
        );
        let ended = self.scatter(&[zeros], &[ones], vec![at_ends], &add);
        let zero = self.splat(Element::I32, &[], 0);
        let sum = self.reducer(&add, &[zero]);
        self.scan(&sum, &ended, 0, false)[0]
    }
}
