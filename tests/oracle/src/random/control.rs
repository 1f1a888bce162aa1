//! Random loops and branches, whose trip counts and choices depend on data.

use waferc_ir::{Affine, Block, Body, Element, OpKind, Range, Scalar, ScalarOp, Tensor, Value};

use super::Generator;

impl Generator {
    /// A block of a few steps. `finish` gives its results.
    fn block(&mut self, params: Vec<Tensor>, finish: impl FnOnce(&mut Self, &[Value]) -> Vec<Value>) -> Block {
        let (outer, visible) = (self.builder.open(params), self.visible.len());
        let params = self.builder.graph.body.params.clone();
        self.visible.extend(&params);
        self.depth += 1;
        (0..self.below(3)).for_each(|_| self.step());
        let results = finish(self, &params);
        self.depth -= 1;
        self.visible.truncate(visible);
        self.builder.close(outer, results)
    }

    fn choice(&mut self, range: (i64, usize)) -> Value {
        self.computed(&[], |maker, body, inputs| maker.small(body, inputs, range))
    }

    /// A tensor's neighbours along one dimension, read from a padded copy.
    fn slide(&mut self, value: Value) -> Value {
        let (shape, fill) = (self.builder.shape(value), self.bits(self.builder.element(value)));
        let (dim, before, after) = (self.below(shape.len()), self.below(3), 1 + self.below(2));
        let (mut padded, mut read) = (shape.clone(), Affine::identity(shape.len()));
        padded[dim] += before + after;
        let piece = (0..shape.len()).map(|at| Range::new(shape[at], 0, if at == dim { before } else { 0 })).collect();
        let padded = self.builder.assemble(&padded, Some(fill), vec![(value, piece)]);
        self.visible.push(padded);
        read[dim].offset = self.below(before + after + 1) as i64;
        self.builder.view(padded, &shape, read)
    }

    pub(super) fn repeat(&mut self) -> Vec<Value> {
        let trips = self.chance(0.4).then(|| self.below(8) as f64);
        let start = if trips.is_some() { self.builder.splat(Element::I32, &[], 0) } else { self.choice((0, 5)) };
        let (test, step) = trips.map_or(((ScalarOp::Ne, 0.0), -1.0), |trips| ((ScalarOp::Lt, trips), 1.0));
        let mut state = vec![start];
        for _ in 0..self.pick(&[1, 1, 2, 3]) {
            // Two of a kind may swap places.
            let last = self.builder.graph[state[state.len() - 1]].clone();
            state.push(if self.chance(0.3) { self.tensor(last.element, &last.shape) } else { self.any() });
        }
        let tensors: Vec<_> = state.iter().map(|&value| self.builder.graph[value].clone()).collect();
        let with = |op: ScalarOp, constant: f64| {
            move |body: &mut Body, count: &[Scalar]| {
                let constant = body.number(constant, Element::I32);
                vec![body.apply(op, &[count[0], constant])]
            }
        };
        let condition = self.builder.block(tensors.clone(), |to, state| to.map(&[], &state[..1], with(test.0, test.1)));
        let body = self.block(tensors.clone(), |maker, state| {
            let mut next = maker.builder.map(&[], &state[..1], with(ScalarOp::Add, step));
            for (&value, tensor) in state.iter().zip(&tensors).skip(1) {
                let slides = !tensor.shape.is_empty() && maker.chance(0.5);
                let other = if slides { maker.slide(value) } else { maker.tensor(tensor.element, &tensor.shape) };
                next.push(if maker.chance(0.4) { other } else { maker.mix(value, other) });
            }
            next
        });
        self.builder.op(OpKind::While { condition, body }, &state, tensors)
    }

    pub(super) fn branch(&mut self) -> Vec<Value> {
        let count = 1 + self.below(3);
        let choice = self.choice((-1, count + 2));
        let models: Vec<_> = (0..self.pick(&[1, 1, 2])).map(|_| self.any()).collect();
        let tensors: Vec<_> = models.iter().map(|&value| self.builder.graph[value].clone()).collect();
        let results = |maker: &mut Self, _: &[Value]| {
            Vec::from_iter(tensors.iter().map(|tensor| maker.tensor(tensor.element, &tensor.shape)))
        };
        let blocks = (0..count).map(|_| self.block(Vec::new(), results)).collect();
        self.builder.op(OpKind::Case(blocks), &[choice], tensors)
    }
}
