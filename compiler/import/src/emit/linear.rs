//! Factorisations and solvers, on batches of matrices of f32 or complex64.
//!
//! Each is a loop whose steps work on whole matrices, with rows and columns that are masked, so its code does not grow with their size.
//!
//! Those that square elements first scale them by a power of two, which is exact, so that no square overflows or vanishes.

mod jacobi;
mod orthogonal;
mod triangular;
mod tridiagonal;

pub use triangular::Triangle;

use waferc_ir::{Array, Body, Element, Scalar, ScalarOp, Value, spliced};

use super::{Access, Emitter, Read, Scalars, Start, along};

/// The leading dimensions that all the tensors of a problem share. Its kernels number their other factors from 0.
struct Batch(Vec<usize>);

/// An operand, and the factors that read it after those of the batch. One of rank 0 has no batch.
type Operand<'f> = (Value, &'f [usize]);

/// The row, and the column.
const I: usize = 0;
const J: usize = 1;

impl Batch {
    /// The batch of a matrix, and the matrix's height and width.
    fn of(emit: &Emitter, matrix: Value) -> (Self, usize, usize) {
        let mut batch = emit.shape(matrix);
        let sizes = batch.split_off(batch.len() - 2);
        (Self(batch), sizes[0], sizes[1])
    }

    fn shape(&self, sizes: &[usize]) -> Vec<usize> {
        [&self.0, sizes].concat()
    }

    fn reads(&self, emit: &Emitter, operands: &[Operand]) -> Vec<Read> {
        let read = |&(value, factors): &Operand| {
            let batch = 0..emit.rank(value) - factors.len();
            (value, along(batch.chain(factors.iter().map(|factor| factor + self.0.len()))))
        };
        operands.iter().map(read).collect()
    }

    /// A kernel, whose body is given the operands' elements and then its positions.
    fn map_many<const N: usize, const R: usize, const M: usize>(
        &self,
        emit: &mut Emitter,
        sizes: [usize; R],
        operands: [Operand; N],
        compute: impl FnOnce(&mut Body, [Scalar; N], [Scalar; R]) -> [Scalar; M],
    ) -> [Value; M] {
        let results = emit.kernel(&self.shape(&sizes), &self.reads(emit, &operands), None, |body, params| {
            let positions = std::array::from_fn(|factor| body.index(self.0.len() + factor));
            compute(body, std::array::from_fn(|at| params[at]), positions).to_vec()
        });
        std::array::from_fn(|at| results[at])
    }

    fn map<const N: usize, const R: usize>(
        &self,
        emit: &mut Emitter,
        sizes: [usize; R],
        operands: [Operand; N],
        compute: impl FnOnce(&mut Body, [Scalar; N], [Scalar; R]) -> Scalar,
    ) -> Value {
        self.map_many(emit, sizes, operands, |body, params, positions| [compute(body, params, positions)])[0]
    }

    /// As [`map`](Self::map), summed over the last factor.
    fn sum<const N: usize, const R: usize>(
        &self,
        emit: &mut Emitter,
        element: Element,
        sizes: [usize; R],
        operands: [Operand; N],
        term: impl FnOnce(&mut Body, [Scalar; N], [Scalar; R]) -> Scalar,
    ) -> Value {
        emit.fold((ScalarOp::Add, element), (&self.shape(&sizes), 1), &self.reads(emit, &operands), |body, params| {
            let positions = std::array::from_fn(|factor| body.index(self.0.len() + factor));
            term(body, std::array::from_fn(|at| params[at]), positions)
        })
    }

    /// The largest of some magnitudes, over all the factors.
    fn largest<const N: usize, const R: usize>(
        &self,
        emit: &mut Emitter,
        sizes: [usize; R],
        operands: [Operand; N],
        term: impl FnOnce(&mut Body, [Scalar; N], [Scalar; R]) -> Scalar,
    ) -> Value {
        let reads = self.reads(emit, &operands);
        emit.fold((ScalarOp::Max, Element::F32), (&self.shape(&sizes), R), &reads, |body, params| {
            let positions = std::array::from_fn(|factor| body.index(self.0.len() + factor));
            term(body, std::array::from_fn(|at| params[at]), positions)
        })
    }

    /// A real matrix times the power of two that brings its largest element near `2^exponent`, and that power's reciprocal.
    fn normalised(&self, emit: &mut Emitter, matrix: Value, exponent: i32) -> [Value; 2] {
        let (_, height, width) = Self::of(emit, matrix);
        let peak = self.largest(emit, [height, width], [(matrix, &[I, J])], |body, [x], _| larger_part(body, x));
        let [factor, inverse] =
            self.map_many(emit, [], [(peak, &[])], |body, [peak], []| scaling(body, peak, exponent));
        let operands = [(matrix, &[I, J][..]), (factor, &[])];
        [self.map(emit, [height, width], operands, |body, [x, factor], _| scaled(body, x, factor)), inverse]
    }

    /// The shape of a row (`I`) or a column (`J`) of a table, or of so many, and the accesses to it.
    fn line(
        &self,
        emit: &Emitter,
        table: Value,
        dim: usize,
        index: Value,
        count: Option<usize>,
    ) -> (Vec<usize>, Vec<Access>) {
        let dim = self.0.len() + dim;
        let shape = spliced(&emit.shape(table), dim, count.as_slice());
        let mut accesses: Vec<_> =
            (0..shape.len()).map(|factor| Access { start: None, factor: Some(factor) }).collect();
        accesses.splice(dim..dim, count.is_none().then(Access::default));
        accesses[dim].start = Some(Start { indices: index, factors: (0..emit.rank(index)).collect() });
        (shape, accesses)
    }

    /// A row (`I`) or a column (`J`) of a matrix, or an element (`I`) of a vector. The index may differ in the batch.
    fn pick(&self, emit: &mut Emitter, table: Value, dim: usize, index: Value) -> Value {
        let (shape, accesses) = self.line(emit, table, dim, index, None);
        emit.gather(table, &shape, accesses)
    }

    /// So many rows or columns, from an index on.
    fn panel(&self, emit: &mut Emitter, table: Value, dim: usize, index: Value, count: usize) -> Value {
        let (shape, accesses) = self.line(emit, table, dim, index, Some(count));
        emit.gather(table, &shape, accesses)
    }

    /// A matrix with a row or a column replaced, or a panel of them.
    fn replaced(&self, emit: &mut Emitter, table: Value, dim: usize, index: Value, new: Value) -> Value {
        let count = (emit.rank(new) == emit.rank(table)).then(|| emit.shape(new)[self.0.len() + dim]);
        let (_, accesses) = self.line(emit, table, dim, index, count);
        emit.scatter(&[table], &[new], accesses, &Body::build(&[emit.element(table); 2], |_, params| vec![params[1]]))
            [0]
    }

    /// A matrix plus the product of a column and a row.
    fn plus_outer(&self, emit: &mut Emitter, matrix: Value, column: Value, row: Value) -> Value {
        let (_, height, width) = Self::of(emit, matrix);
        self.map(
            emit,
            [height, width],
            [(matrix, &[I, J]), (column, &[I]), (row, &[J])],
            |body, [old, left, right], _| {
                let product = body.of(ScalarOp::Mul, left, right);
                body.of(ScalarOp::Add, old, product)
            },
        )
    }

    /// A vector with one element replaced.
    fn put(&self, emit: &mut Emitter, vector: Value, index: Value, new: Value) -> Value {
        let length = emit.shape(vector)[self.0.len()];
        self.map(emit, [length], [(vector, &[I]), (index, &[]), (new, &[])], |body, [old, index, new], [i]| {
            body.choose(ScalarOp::Eq, [i, index], new, old)
        })
    }

    fn identity(&self, emit: &mut Emitter, element: Element, sizes: [usize; 2]) -> Value {
        self.map(emit, sizes, [], |body, [], [i, j]| {
            let diagonal = body.of(ScalarOp::Eq, i, j);
            body.convert(diagonal, element)
        })
    }

    /// LAPACK's `info` after step `k`: the number, from 1, of the first step whose pivot `fails`, or else 0.
    fn info(
        &self,
        emit: &mut Emitter,
        [info, k, pivot]: [Value; 3],
        fails: impl FnOnce(&mut Body, Scalar) -> Scalar,
    ) -> Value {
        self.map(emit, [], [(info, &[]), (k, &[]), (pivot, &[])], |body, [info, k, pivot], []| {
            let (fails, first) = (fails(body, pivot), body.with(ScalarOp::Eq, info, 0.0));
            let (news, number) = (body.of(ScalarOp::And, fails, first), body.with(ScalarOp::Add, k, 1.0));
            body.select(news, number, info)
        })
    }
}

/// `value - left * right`
fn less_product(body: &mut Body, value: Scalar, left: Scalar, right: Scalar) -> Scalar {
    let product = body.of(ScalarOp::Mul, left, right);
    body.of(ScalarOp::Sub, value, product)
}

/// The power of two that brings a magnitude near `2^exponent`, and its reciprocal. Both are normal numbers.
fn scaling(body: &mut Body, magnitude: Scalar, exponent: i32) -> [Scalar; 2] {
    let bits = body.bitcast(magnitude, Element::I32);
    let own = body.with_bits(ScalarOp::ShiftRightArithmetic, bits, 23);
    let inverse = body.with(ScalarOp::Sub, own, exponent.into());
    let inverse = body.with(ScalarOp::Max, inverse, 1.0);
    let (inverse, twice_bias) = (body.with(ScalarOp::Min, inverse, 253.0), body.number(254.0, Element::I32));
    [body.of(ScalarOp::Sub, twice_bias, inverse), inverse].map(|biased| {
        let bits = body.with_bits(ScalarOp::ShiftLeft, biased, 23);
        body.bitcast(bits, Element::F32)
    })
}

/// A real or a complex number times a real one.
fn scaled(body: &mut Body, value: Scalar, factor: Scalar) -> Scalar {
    let factor = body.convert(factor, body.element(value));
    body.of(ScalarOp::Mul, value, factor)
}

/// The size by which LAPACK chooses pivots: the sum of the parts' magnitudes.
fn pivot_size(body: &mut Body, value: Scalar) -> Scalar {
    part_sizes(body, value, ScalarOp::Add)
}

fn larger_part(body: &mut Body, value: Scalar) -> Scalar {
    part_sizes(body, value, ScalarOp::Max)
}

/// The magnitude of a real number, or a combination of those of a complex number's parts.
fn part_sizes(body: &mut Body, value: Scalar, combine: ScalarOp) -> Scalar {
    if body.element(value) != Element::C64 {
        return body.apply(ScalarOp::Abs, &[value]);
    }
    let parts = [ScalarOp::Real, ScalarOp::Imag].map(|part| body.apply(part, &[value]));
    let sizes = parts.map(|part| body.apply(ScalarOp::Abs, &[part]));
    body.apply(combine, &sizes)
}

impl Emitter {
    /// Swaps the last two dimensions, if asked to.
    pub fn flipped(&mut self, matrix: Value, flip: bool) -> Value {
        let mut order = Vec::from_iter(0..self.rank(matrix));
        if let [.., row, column] = &mut order[..]
            && flip
        {
            std::mem::swap(row, column);
        }
        self.transpose(matrix, &order)
    }

    /// The integers up to `count`. A loop reads them faster than it counts them anew.
    fn counting(&mut self, count: usize) -> Value {
        self.constant(Array::from_bits(Element::I32, vec![count], 0..count as u64))
    }

    /// The number of a step that counts down from `count - 1`, given one that counts up from 0.
    pub(super) fn counted_down(&mut self, step: Value, count: usize) -> Value {
        self.map(&[step], |body, params| {
            let last = body.number(count as f64 - 1.0, Element::I32);
            body.of(ScalarOp::Sub, last, params[0])
        })
    }
}
