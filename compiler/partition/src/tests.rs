use waferc_ir::dist::{self, Lookup, LookupSharding, Placed};
use waferc_ir::{
    Affine, Axis, Body, Boundary, Builder, Element, Graph, Kernel, Layout, Move, Panels, Piece, Port, Reduction,
    ScalarOp, Tensor, Value,
};

use crate::{Cost, Costs, Partitioner, Rents, Reshard};

/// A machine on which everything takes a cycle an element, and a message some more.
struct Toy([usize; 2]);

impl Costs for Toy {
    fn size(&self) -> [usize; 2] {
        self.0
    }

    fn room(&self) -> usize {
        1 << 20
    }

    fn kernel(&self, kernel: &Kernel, _: Option<Panels>, _: &[Placed<'_>], results: Layout) -> Cost {
        Cost::of(dist::kernel_space(results).tile(&kernel.factors).iter().product::<usize>() as f64)
    }

    fn lookup(&self, lookup: Lookup<'_>, sharding: LookupSharding, _: Element) -> f64 {
        let tile = sharding.space.tile(lookup.factors);
        tile.iter().product::<usize>() as f64
    }

    fn local_move(&self, _: &Move, result: Placed<'_>) -> f64 {
        result.elements()
    }

    fn reshard(&self, kind: Reshard, from: Placed<'_>, to: Layout) -> Cost {
        Cost::of(from.elements().max(from.under(to).elements()) + if kind == Reshard::Exchange { 300.0 } else { 20.0 })
    }

    fn reduce(&self, terms: Placed<'_>, _: Axis, _: &Body, _: Layout) -> Cost {
        Cost::of(terms.elements() + 30.0)
    }

    fn shift(&self, _: (&Move, bool), tensors: &[Placed<'_>]) -> Cost {
        Cost::of(tensors[0].elements())
    }

    fn rotate(&self, tensor: Placed<'_>, _: Axis, _: waferc_ir::Ring) -> f64 {
        tensor.elements()
    }

    fn fetch(&self, tensor: Placed<'_>) -> f64 {
        tensor.elements()
    }

    fn exchange(&self, from: Placed<'_>, to: Placed<'_>, _: Option<&Piece>) -> Cost {
        self.reshard(Reshard::Exchange, from, to.layout)
    }
}

/// `(a + a.T) @ x`, in which `a` is wanted in two layouts at once.
fn graph(side: usize) -> Graph {
    let mut builder = Builder::default();
    let params = [vec![side, side], vec![side]].map(|shape| builder.graph.add(Tensor::new(Element::F32, shape)));
    let [i, j] = [0, 1].map(Affine::factor);
    let both_ways = vec![vec![i.clone(), j.clone()], vec![j.clone(), i.clone()]];
    let add = Body::binary(ScalarOp::Add, Element::F32);
    let sum = Kernel { factors: vec![side; 2], reads: both_ways, body: add.clone(), reduction: None };
    let sum = builder.kernel(sum, &[params[0]; 2])[0];
    let reduction = Some(Reduction { factors: 1, identities: vec![0], combine: add });
    let (reads, body) = (vec![vec![i, j.clone()], vec![j]], Body::binary(ScalarOp::Mul, Element::F32));
    let results = builder.kernel(Kernel { factors: vec![side; 2], reads, body, reduction }, &[sum, params[1]]);
    let port = |&value: &Value| {
        let port = Port::new(String::new(), Element::F32, builder.shape(value));
        Boundary { port, planes: 1 }
    };
    (builder.graph.arguments, builder.graph.results) =
        (params.iter().map(port).collect(), results.iter().map(port).collect());
    (builder.graph.body.params, builder.graph.body.results) = (params.to_vec(), results);
    builder.graph
}

#[test]
fn a_small_graph_gets_the_layouts_of_exhaustive_search() {
    let mut beats_greedy = false;
    for (side, size) in [(3, [2, 2]), (24, [4, 3]), (64, [4, 4]), (61, [7, 2]), (200, [8, 8])] {
        let (graph, costs) = (graph(side), Toy(size));
        let partitioner = Partitioner::new(&graph, &costs, &[]).unwrap();
        let (problem, _) = partitioner.problem(&Rents::flat(0.02));
        let (greedy, best) = (problem.greedy(|node| node < 2, |_, _| true), problem.exhaust());
        beats_greedy |= best < problem.total(&greedy) - 1.0;
        assert!((problem.total(&problem.optimise(greedy)) - best).abs() < 1e-6, "{side} on {size:?}");
    }
    assert!(beats_greedy);
}
