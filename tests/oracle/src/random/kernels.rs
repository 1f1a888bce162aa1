//! Random kernels: maps, reductions and contractions, with reads of every affine kind.

use waferc_ir::Element::{self, BF16, C64, F16, F32, I32, U8, U16, U32};
use waferc_ir::ScalarOp::{self, *};
use waferc_ir::{Affine, Body, Kernel, Range, Reduction, Scalar, Value};

use super::Generator;

/// With no more terms than this, every partial sum is a whole number that the type holds.
fn most_terms(element: Element) -> usize {
    match element {
        BF16 => 60,
        F16 => 500,
        _ => usize::MAX,
    }
}

type Reads = Vec<(Value, Vec<Affine>)>;

impl Generator {
    /// An index into a dimension of this size: a factor, a slice of one, a window over two, or a constant.
    fn index(&mut self, size: usize, factors: &[usize], taken: &[Affine]) -> Affine {
        let fresh = |factor: &usize| factors[*factor] == size && !taken.contains(&Affine::factor(*factor));
        if let Some(factor) = self.shuffled(factors.len()).into_iter().find(fresh).filter(|_| self.chance(0.85)) {
            return Affine::factor(factor);
        }
        let (mut terms, mut room, mut offset) = (Vec::new(), size - 1, 0);
        for factor in self.shuffled(factors.len()).into_iter().take(2) {
            let step = self.pick(&[1, 1, 1, 2, 3, -1, -2_i64]);
            let span = step.unsigned_abs() as usize * (factors[factor] - 1);
            if span <= room {
                terms.push((factor, step));
                room -= span;
                offset += if step < 0 { span } else { 0 };
            }
        }
        Affine::sum(terms, (offset + self.below(room + 1)) as i64)
    }

    fn read(&mut self, operand: Value, factors: &[usize]) -> (Value, Vec<Affine>) {
        let mut read = Vec::new();
        for size in self.builder.shape(operand) {
            read.push(self.index(size, factors, &read));
        }
        (operand, read)
    }

    /// A tensor that there is, or a new one that spans some of the factors.
    fn operand(&mut self, factors: &[usize]) -> (Value, Vec<Affine>) {
        if self.chance(0.5) {
            let operand = self.any();
            return self.read(operand, factors);
        }
        let (mut shape, mut room) = (Vec::new(), self.room);
        for factor in self.shuffled(factors.len()) {
            let size = factors[factor] + self.pick(&[0, 0, 0, 0, 0, 2]);
            if size <= room && self.chance(0.8) {
                shape.push(size);
                room /= size;
            }
        }
        let element = self.element();
        let operand = self.source(element, &shape);
        self.read(operand, factors)
    }

    fn kernel(
        &mut self,
        factors: &[usize],
        reads: Reads,
        reduction: Option<Reduction>,
        compute: impl FnOnce(&mut Self, &mut Body, &[Scalar]) -> Vec<Scalar>,
    ) -> Vec<Value> {
        let (operands, reads): (Vec<_>, _) = reads.into_iter().unzip();
        let elements: Vec<_> = operands.iter().map(|&operand| self.builder.element(operand)).collect();
        let body = Body::build(&elements, |body, params| {
            let mut inputs = params.to_vec();
            inputs.extend((0..factors.len()).filter(|_| self.chance(0.15)).map(|factor| body.index(factor)));
            compute(self, body, &inputs)
        });
        self.builder.kernel(Kernel { factors: factors.to_vec(), reads, body, reduction }, &operands)
    }

    /// A tensor of this shape, from one or two others.
    pub(super) fn computed(
        &mut self,
        shape: &[usize],
        compute: impl FnOnce(&mut Self, &mut Body, &[Scalar]) -> Scalar,
    ) -> Value {
        let element = self.element();
        let mut reads = vec![(self.source(element, shape), Affine::identity(shape.len()))];
        if self.chance(0.6) {
            let other = self.any();
            reads.push(self.read(other, shape));
        }
        self.kernel(shape, reads, None, |maker, body, inputs| vec![compute(maker, body, inputs)])[0]
    }

    /// A tensor like these two, from both and from the latest that there is.
    pub(super) fn mix(&mut self, first: Value, second: Value) -> Value {
        let (element, shape) = (self.builder.element(first), self.builder.shape(first));
        let latest = self.read(self.visible[self.visible.len() - 1], &shape);
        let reads = vec![(first, Affine::identity(shape.len())), self.read(second, &shape), latest];
        self.kernel(&shape, reads, None, |maker, body, inputs| vec![maker.expression(body, inputs, element)])[0]
    }

    /// Factors that cover a tensor that there is, in any order and perhaps with one more, and reads over them.
    fn space(&mut self) -> (Vec<usize>, Reads) {
        let first = self.any();
        let mut factors = self.builder.shape(first);
        if self.chance(0.25) {
            factors.push(self.size(self.room / factors.iter().product::<usize>()));
        }
        if self.chance(0.4) {
            factors = self.shuffled(factors.len()).into_iter().map(|factor| factors[factor]).collect();
        }
        let mut reads = vec![self.read(first, &factors)];
        while reads.len() < 4 && self.chance(0.4) {
            reads.push(self.operand(&factors));
        }
        (factors, reads)
    }

    pub(super) fn map(&mut self) -> Vec<Value> {
        let (factors, reads) = self.space();
        let (own, count, view) = (self.builder.element(reads[0].0), self.pick(&[1, 1, 1, 2]), self.chance(0.15));
        self.kernel(&factors, reads, None, |maker, body, inputs| {
            let result = |_| {
                let element = if maker.chance(0.5) { own } else { maker.element() };
                if view { inputs[0] } else { maker.expression(body, inputs, element) }
            };
            (0..count).map(result).collect()
        })
    }

    /// A map over shifted parts of one tensor, which may first be padded back to its size.
    pub(super) fn stencil(&mut self) -> Vec<Value> {
        let mut grid = self.any();
        let (element, mut shape) = (self.builder.element(grid), self.builder.shape(grid));
        let reach: Vec<_> = shape.iter().map(|&size| self.pick(&[0, 1, 2, 2, 4]).min(size - 1)).collect();
        let mut factors: Vec<_> = shape.iter().zip(&reach).map(|(size, reach)| size - reach).collect();
        if self.chance(0.5) {
            let piece = shape.iter().zip(&reach).map(|(&size, reach)| Range::new(size, 0, reach / 2)).collect();
            factors = shape.clone();
            shape.iter_mut().zip(&reach).for_each(|(size, reach)| *size += reach);
            let fill = self.bits(element);
            grid = self.builder.assemble(&shape, Some(fill), vec![(grid, piece)]);
        }
        let (count, sliced) = (2 + self.below(4), self.chance(0.5));
        let shifted = |_| {
            let shifts: Vec<_> = reach.iter().map(|reach| self.below(reach + 1)).collect();
            if !sliced {
                return (grid, shifts.iter().enumerate().map(|(f, &by)| Affine::sum([(f, 1)], by as i64)).collect());
            }
            let piece = factors.iter().zip(shifts).map(|(&size, by)| Range::new(size, by, 0)).collect();
            (self.builder.assemble(&factors, None, vec![(grid, piece)]), Affine::identity(factors.len()))
        };
        let reads = (0..count).map(shifted).collect();
        self.kernel(&factors, reads, None, |maker, body, inputs| vec![maker.expression(body, inputs, element)])
    }

    /// A reduction by an operation that may take terms in any order, of at most so many.
    pub(super) fn unordered(&mut self, element: Element, factors: usize, terms: usize) -> (ScalarOp, Reduction) {
        let op = if terms > most_terms(element) { Max } else { self.monoid(element) };
        let combine = Body::binary(op, element);
        let (_, identity) = combine.as_monoid().expect("the operation is a monoid's");
        (op, Reduction { factors, identities: vec![if element == C64 { 0 } else { identity }], combine })
    }

    pub(super) fn reduce(&mut self) -> Vec<Value> {
        let (mut factors, reads) = self.space();
        if factors.is_empty() {
            factors.push(self.size(40));
        }
        let count = 1 + self.below(factors.len());
        let last = factors.len() - 1;
        match self.below(5) {
            0 => {
                let element = self.pick(&[I32, U8, U16]);
                self.kernel(&factors, reads, Some(first_greatest(element, count)), |maker, body, inputs| {
                    let value = maker.small(body, inputs, (1, 50));
                    vec![body.convert(value, element), body.index(last)]
                })
            }
            1 => {
                let element = self.pick(&[U32, U16, Element::I64]);
                self.kernel(&factors, reads, Some(composition(element, count)), |maker, body, inputs| {
                    vec![maker.term(body, inputs, Mul, element), maker.expression(body, inputs, element)]
                })
            }
            _ => {
                let element = if self.chance(0.5) { self.builder.element(reads[0].0) } else { self.element() };
                let (op, reduction) = self.unordered(element, count, factors[factors.len() - count..].iter().product());
                self.kernel(&factors, reads, Some(reduction), |maker, body, inputs| {
                    vec![maker.term(body, inputs, op, element)]
                })
            }
        }
    }

    /// A sum of products: a batched matrix product or, with a window, a convolution.
    pub(super) fn contract(&mut self) -> Vec<Value> {
        let (from, to) = self.pick(&[(F32, F32), (F32, F32), (BF16, F32), (F16, F32), (F16, F16), (Element::I8, I32)]);
        let (kept, terms) = (self.shape(3, self.room), self.size(most_terms(to).min(self.room / 4)));
        let kept = if self.chance(0.5) { [vec![1], self.shape(2, self.room)].concat() } else { kept };
        let terms = terms.min(2 * self.room / (kept[0] * kept[1].max(kept[2])));
        let factors = [kept[0], kept[1], kept[2], terms];
        let stride = self.pick(&[0, 0, 1, 2]);
        let mut reads = Vec::new();
        for dims in [[0, 1, 3], [0, 3, 2]] {
            let order = if self.chance(0.3) { self.shuffled(3) } else { vec![0, 1, 2] };
            let mut read: Vec<_> = order.iter().map(|&at| Affine::factor(dims[at])).collect();
            if dims[1] == 1 && stride > 0 {
                read = vec![Affine::factor(0), Affine::sum([(1, stride), (3, 1)], 0)];
            }
            let span =
                |index: &Affine| index.terms.iter().map(|&(f, by)| by as usize * (factors[f] - 1)).sum::<usize>();
            let shape: Vec<_> = read.iter().map(|index| span(index) + 1).collect();
            reads.push((self.computed(&shape, |maker, body, inputs| maker.term(body, inputs, Add, from)), read));
        }
        let (_, identity) = Body::binary(Add, to).as_monoid().expect("addition is a monoid's");
        let reduction = Reduction { factors: 1, identities: vec![identity], combine: Body::binary(Add, to) };
        self.kernel(&factors, reads, Some(reduction), |_, body, inputs| {
            let pair = [body.convert(inputs[0], to), body.convert(inputs[1], to)];
            vec![body.apply(Mul, &pair)]
        })
    }

    /// A result of one of the routines that round.
    pub(super) fn routine(&mut self) -> Value {
        let op = self.pick(&[Exp, Expm1, Log, Log1p, Logistic, Tanh, Rsqrt, Cbrt, Sin, Cos, Atan2, Pow, Erf, Asinh]);
        let (element, operand) = (self.pick(&[F32, F32, F16, BF16]), self.any());
        let shape = self.builder.shape(operand);
        let reads = vec![(operand, Affine::identity(shape.len()))];
        self.kernel(&shape, reads, None, |maker, body, inputs| {
            let args: Vec<_> = (0..op.arity()).map(|_| maker.expression(body, inputs, element)).collect();
            vec![body.apply(op, &args)]
        })[0]
    }
}

/// The greatest of some positive values, with the tag of the first that has it.
fn first_greatest(element: Element, factors: usize) -> Reduction {
    let combine = Body::build(&[element, I32, element, I32], |body, params| {
        let later = body.apply(Lt, &[params[0], params[2]]);
        [0, 1].map(|at| body.apply(Select, &[later, params[at + 2], params[at]])).to_vec()
    });
    Reduction { factors, identities: vec![0, 0], combine }
}

/// Composes maps `x -> a x + b`, which shows any change of order.
fn composition(element: Element, factors: usize) -> Reduction {
    let combine = Body::build(&[element; 4], |body, params| {
        let scaled = body.apply(Mul, &[params[1], params[2]]);
        vec![body.apply(Mul, &[params[0], params[2]]), body.apply(Add, &[scaled, params[3]])]
    });
    Reduction { factors, identities: vec![1, 0], combine }
}
