//! One scalar operation, legalized, to be called on bits.

use waferc_ir::{Body, Builder, Element, Node, OpKind, ScalarOp, Tensor};
use waferc_legalize::{Options, legalize};
use waferc_oracle::scalar::evaluate;

/// How many random arguments each routine is tried on.
pub fn samples() -> usize {
    std::env::var("WAFERC_SAMPLES").map_or(20_000, |count| count.parse().expect("a whole number"))
}

pub struct Routine {
    pub body: Body,
    from: Element,
    nodes: Vec<u64>,
}

impl Routine {
    pub fn new(op: ScalarOp, from: Element, to: Element, fast_math: bool) -> Self {
        Self::with_constants(op, from, to, fast_math, [None; 2])
    }

    /// Operands that are given here are constants, whatever a call passes for them.
    pub fn with_constants(op: ScalarOp, from: Element, to: Element, fast_math: bool, known: [Option<u64>; 2]) -> Self {
        let mut builder = Builder::default();
        let params = [(); 2].map(|()| builder.graph.add(Tensor::new(from, [])));
        let operands = [0, 1].map(|at| known[at].map_or(params[at], |bits| builder.splat(from, &[], bits)));
        let results =
            builder.map(&[], &operands, |body, args| vec![body.push(Node::Apply(op, args[..op.arity()].to_vec()), to)]);
        (builder.graph.body.params, builder.graph.body.results) = (params.to_vec(), results);
        let mut graph =
            legalize(builder.graph, &Options { fast_math, ..Options::default() }).expect("the operation is defined");
        let Some(OpKind::Kernel(kernel)) = graph.body.ops.pop().map(|op| op.kind) else { panic!("no kernel is left") };
        for (node, element) in &kernel.body.nodes {
            assert!(element.bytes() <= 4 && !matches!(node, Node::Apply(op, _) if !op.is_core()), "{node:?} is left");
        }
        Self { body: kernel.body, from, nodes: Vec::new() }
    }

    pub fn call(&mut self, a: u64, b: u64) -> u64 {
        let planes =
            if self.from.bytes() == 8 { &[a & 0xffff_ffff, a >> 32, b & 0xffff_ffff, b >> 32][..] } else { &[a, b] };
        evaluate(&self.body, planes, &[], &mut self.nodes).expect("core operations are defined");
        self.body.results.iter().rev().fold(0, |high, result| high << 32 | self.nodes[result.0 as usize])
    }
}
