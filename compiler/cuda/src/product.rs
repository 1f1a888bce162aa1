//! Sees a kernel as a batch of matrix products, which cuBLAS can do.

use waferc_ir::{
    Affine, Builder, Element, Graph, Kernel, Node, Op, OpKind, Scalar, ScalarOp, Value, row_major_strides,
};

/// A product goes to cuBLAS only if it has `LEAST_WORK` multiply-adds, and at most one side of its result is shorter
/// than this. A smaller one gains more from being fused. It is an estimate, and has not been timed on a GPU.
const SHORTEST_SIDE: usize = 8;
const LEAST_WORK: usize = 1 << 18;
/// cuBLAS multiplies bytes only if each row starts on a word.
const BYTES_A_WORD: usize = 4;

const BATCH: usize = 0;
/// The classes of the rows and columns of the left operand, and of the right.
const SIDES: [[usize; 2]; 2] = [[1, 3], [3, 2]];

pub struct Product<'a> {
    pub kernel: &'a Kernel,
    /// The factors, but those of size 1, that make the batch, m, n and k.
    pub classes: [Vec<usize>; 4],
    /// The left operand and the right one.
    pub operands: [(Value, &'a [Affine]); 2],
}

/// The layout of an operand, in elements.
pub struct Matrix {
    pub offset: i64,
    pub transposed: bool,
    pub leading: i64,
    pub batch_stride: i64,
}

/// The distance in memory between neighbours along each factor, and where the first element lies.
pub fn strides(read: &[Affine], shape: &[usize], factors: usize) -> (Vec<i64>, i64) {
    let steps = row_major_strides(shape);
    let weigh =
        |part: &dyn Fn(&Affine) -> i64| read.iter().zip(&steps).map(|(index, &step)| part(index) * step as i64).sum();
    ((0..factors).map(|factor| weigh(&|index| index.coefficient(factor))).collect(), weigh(&|index| index.offset))
}

/// Whether a read visits all of a tensor, in the row-major order of these factors.
pub fn is_in_order(read: &[Affine], shape: &[usize], factors: &[usize]) -> bool {
    let (own, (strides, _)) = (row_major_strides(factors), strides(read, shape, factors.len()));
    (0..own.len()).all(|factor| factors[factor] == 1 || strides[factor] == own[factor] as i64)
        && shape.iter().product::<usize>() == factors.iter().product::<usize>()
}

fn sums_products(kernel: &Kernel) -> bool {
    let body = &kernel.body;
    let unwidened = |scalar: Scalar| match body.node(scalar) {
        Node::Apply(ScalarOp::Convert, args) if body.element(scalar) == body.element(body.results[0]) => args[0],
        _ => scalar,
    };
    // A product of bytes that is widened only afterwards has wrapped.
    let term = if body.element(body.results[0]).is_float() { unwidened(body.results[0]) } else { body.results[0] };
    let Node::Apply(ScalarOp::Mul, args) = body.node(term) else { return false };
    let types = (&Vec::from_iter(body.params())[..], &body.result_elements()[..]);
    let is_offered = matches!(types, ([a, b], [sum]) if a == b && (a.is_float() && a.bytes() <= 4 && *sum == Element::F32 || a == sum && matches!(a, Element::C64 | Element::F64)));
    let is_offered = is_offered || matches!(types, ([Element::I8, Element::I8], [Element::I32]));
    let sums = kernel
        .reduction
        .as_ref()
        .is_some_and(|it| it.combine.as_binary() == Some(ScalarOp::Add) && it.identities == [0]);
    is_offered && sums && matches!([unwidened(args[0]).0, unwidened(args[1]).0], [0, 1] | [1, 0])
}

impl<'a> Product<'a> {
    pub fn of(op: &'a Op) -> Option<Self> {
        let OpKind::Kernel(kernel) = &op.kind else { return None };
        sums_products(kernel).then_some(())?;
        let mut operands = [0, 1].map(|at| (op.operands[at], &kernel.reads[at][..]));
        let reads = |read: &[Affine], factor| read.iter().any(|index| index.coefficient(factor) != 0);
        let long = || (0..kernel.factors.len()).filter(|&factor| kernel.factors[factor] > 1);
        if !reads(operands[1].1, long().rfind(|&factor| factor < kernel.rank())?) {
            operands.reverse();
        }
        let mut classes: [Vec<usize>; 4] = Default::default();
        for factor in long() {
            match (operands.map(|(_, read)| reads(read, factor)), factor < kernel.rank()) {
                ([true, true], true) => classes[BATCH].push(factor),
                ([true, false], true) => classes[1].push(factor),
                ([false, true], true) => classes[2].push(factor),
                ([true, true], false) => classes[3].push(factor),
                _ => return None,
            }
        }
        let product = Self { kernel, classes, operands };
        let sizes = product.sizes();
        let ([_, m, n, k], bytes) = (sizes, product.operand_bytes());
        // A fused kernel reads a matrix of wide elements once for a vector, which is all that cuBLAS could do.
        let is_large = k.min(m.max(n)) >= SHORTEST_SIDE
            && (m > 1 || bytes <= 2)
            && (bytes > 1 || n.is_multiple_of(BYTES_A_WORD) && k.is_multiple_of(BYTES_A_WORD))
            && sizes.iter().map(|&it| it as f64).product::<f64>() >= LEAST_WORK as f64;
        (is_large && sizes.iter().all(|&size| i32::try_from(size).is_ok())).then_some(product)
    }

    /// The batch, m, n and k.
    pub fn sizes(&self) -> [usize; 4] {
        self.classes.each_ref().map(|class| class.iter().map(|&factor| self.kernel.factors[factor]).product())
    }

    fn operand_bytes(&self) -> usize {
        self.kernel.body.params().next().map_or(0, Element::bytes)
    }

    /// Whether its operands are 16-bit floats.
    pub fn is_narrow(&self) -> bool {
        self.operand_bytes() == 2
    }

    /// The layout of the left operand or of the right, if cuBLAS can address it.
    pub fn matrix(&self, graph: &Graph, side: usize) -> Option<Matrix> {
        let ((value, read), sizes) = (self.operands[side], self.sizes());
        let (strides, offset) = strides(read, &graph[value].shape, self.kernel.factors.len());
        let stride = |class: usize| {
            let continues = |pair: &[usize]| strides[pair[0]] == strides[pair[1]] * self.kernel.factors[pair[1]] as i64;
            self.classes[class]
                .windows(2)
                .all(continues)
                .then(|| self.classes[class].last().map_or(0, |&factor| strides[factor]))
        };
        let transposed = stride(SIDES[side][1])? != 1;
        // A single row has no stride of its own.
        let stride = |class: usize| match class {
            1 if sizes[1] == 1 => Some(if transposed { 1 } else { sizes[3] as i64 }),
            _ => stride(class),
        };
        let [outer, inner] = if transposed { [SIDES[side][1], SIDES[side][0]] } else { SIDES[side] };
        let (leading, batch_stride) = (stride(outer)?, stride(BATCH)?);
        let is_dense =
            stride(inner)? == 1 && (sizes[inner] as i64..=i32::MAX.into()).contains(&leading) && batch_stride >= 0;
        let suits_bytes = transposed == (side == 1)
            && [offset, leading, batch_stride].iter().all(|distance| distance % BYTES_A_WORD as i64 == 0);
        (is_dense && (self.operand_bytes() > 1 || suits_bytes)).then_some(Matrix {
            offset,
            transposed,
            leading,
            batch_stride,
        })
    }

    /// The layouts of both operands, if they and the result are laid out as cuBLAS needs.
    pub fn matrices(&self, graph: &Graph) -> Option<[Matrix; 2]> {
        self.classes[..3].concat().is_sorted().then_some(())?;
        Some([self.matrix(graph, 0)?, self.matrix(graph, 1)?])
    }

    /// The same product, with a copy of each tensor that is not laid out as cuBLAS needs. For a convolution, that copy
    /// is the im2col matrix.
    pub fn laid_out(&self, builder: &mut Builder) -> Option<Value> {
        let (kernel, sizes) = (self.kernel, self.sizes());
        let lies_well = [0, 1].map(|side| self.matrix(&builder.graph, side).is_some());
        // A copy pays only if the product uses each of its elements several times.
        let pays = |side: usize| lies_well[side] || sizes[2 - side] >= SHORTEST_SIDE;
        (self.matrices(&builder.graph).is_none() && pays(0) && pays(1)).then_some(())?;
        let shape = |factors: &[usize]| Vec::from_iter(factors.iter().map(|&factor| kernel.factors[factor]));
        let renamed = |read: &[Affine], factors: &[usize]| {
            let place =
                |factor| factors.iter().position(|&other| other == factor).map(Affine::factor).unwrap_or_default();
            let places: Vec<_> = (0..kernel.factors.len()).map(place).collect();
            Vec::from_iter(read.iter().map(|index| index.substitute(&places)))
        };
        let along = |factors: &[usize]| Vec::from_iter(factors.iter().copied().map(Affine::factor));
        let all = self.classes.concat();
        let operand = |side: usize| {
            let [outer, inner] = if self.operand_bytes() == 1 { [1 + side, 3] } else { SIDES[side] };
            let ((value, read), own) =
                (self.operands[side], [BATCH, outer, inner].map(|it| &self.classes[it][..]).concat());
            match lies_well[side] {
                true => (value, renamed(read, &all)),
                false => (builder.view(value, &shape(&own), renamed(read, &own)), renamed(&along(&own), &all)),
            }
        };
        let (operands, reads): (Vec<_>, _) = (0..2).map(operand).unzip();
        let mut plain = Kernel { factors: shape(&all), reads, ..kernel.clone() };
        plain.reduction.iter_mut().for_each(|reduction| reduction.factors = self.classes[3].len());
        let (total, kept, wanted) =
            (builder.kernel(plain, &operands)[0], self.classes[..3].concat(), &kernel.factors[..kernel.rank()]);
        Some(if kept.is_sorted() { builder.reshape(total, wanted) } else { builder.view(total, wanted, along(&kept)) })
    }
}
