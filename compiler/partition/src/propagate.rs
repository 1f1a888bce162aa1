//! Finds the uneven splits that each tensor should be offered, because a neighbour has them.
//!
//! A reshape, a slice or a stencil is cheap only if both sides have the same blocks, and dividing each evenly seldom
//! gives that. So blocks spread through the graph, forward and back. A *sharding* is a layout that speaks for one axis, or for
//! both if they split one dimension. A thin slice, and what is computed from it, is offered the PE that has it.

use waferc_ir::{Axis, Graph, Layout, Op, OpKind, Piece, Range, Separable, Spread, Value, dist};

use crate::layouts;
use crate::space::Space;

/// A tensor learns so many uneven blocks for each axis and dimension. Each multiplies the choices of its ops.
const MOST_BLOCKS: usize = 2;
/// A tensor learns so many owners along each axis: a point of a grid has one for each dimension.
const MOST_OWNERS: usize = 3;
/// A slice is offered its owner only from a dimension that gives at least one in so many PEs a row. Shorter ones are seldom split.
const SPARSEST: usize = 2;
/// A pass goes forward and back. The second carries blocks into the branches that the first reached last.
const PASSES: usize = 2;

pub struct Shardings<'a> {
    graph: &'a Graph,
    size: [usize; 2],
    /// By value.
    known: Vec<Vec<Layout>>,
    /// The elements of the largest tensor that has been offered an owner.
    thickest: usize,
}

impl<'a> Shardings<'a> {
    pub fn find(graph: &'a Graph, size: [usize; 2]) -> Self {
        let (mut shardings, mut ops) =
            (Self { graph, size, known: vec![Vec::new(); graph.tensors.len()], thickest: 0 }, Vec::new());
        for (value, _) in graph.argument_planes().chain(graph.result_planes()).filter(|(_, port)| port.shards.is_some())
        {
            Axis::BOTH.into_iter().for_each(|axis| {
                shardings.learn(value, Layout::REPLICATED.with(axis, Spread::Split { dim: 0, block: 1 }))
            });
            let rows = Spread::Split { dim: 0, block: graph[value].shape[0].div_ceil(size[1]).max(2) };
            shardings.learn(value, Layout::new(Spread::Split { dim: 0, block: 1 }, rows));
        }
        graph.body.walk(&mut |op| ops.push((op, Space::of(graph, op))));
        ops.iter().flat_map(|(_, space)| space).for_each(|space| shardings.square(space));
        for _ in 0..PASSES {
            ops.iter().chain(ops.iter().rev()).for_each(|(op, space)| shardings.spread(op, space.as_ref()));
        }
        shardings
    }

    pub fn of(&self, value: Value) -> &[Layout] {
        &self.known[value.0 as usize]
    }

    /// The layouts to consider for a value, windows among them.
    pub fn layouts(&self, value: Value) -> Vec<Layout> {
        let shape = &self.graph[value].shape;
        layouts::layouts(shape, &Vec::from_iter(0..shape.len()), shape.len(), self.size, self.of(value))
    }

    /// A tensor that is read in two orders can be transposed on the region's largest square.
    fn square(&mut self, space: &Space) {
        let [shorter, longer] = if self.size[0] < self.size[1] { Axis::BOTH } else { [Axis::Y, Axis::X] };
        for (at, (value, read)) in space.views.iter().enumerate() {
            let others = space.views[..at].iter().filter(|other| other.0 == *value);
            for (dim, (a, b)) in others.flat_map(|other| read.iter().zip(&other.1).enumerate()) {
                if a.as_factor().zip(b.as_factor()).is_some_and(|(a, b)| a != b && a.max(b) < space.rank) {
                    let block = self.graph[*value].shape[dim].div_ceil(self.size[shorter as usize]);
                    self.learn(*value, Layout::REPLICATED.with(longer, Spread::Split { dim, block }));
                }
            }
        }
    }

    fn spread(&mut self, op: &Op, space: Option<&Space>) {
        let graph = self.graph;
        if let Some(space) = space {
            let layouts = space.layouts(&space.shardings(|value| self.of(value)), self.size, false);
            // What one axis does seldom depends on the other.
            for layout in
                layouts.into_iter().filter(|&it| it.has(|spread| spread == Spread::Replicated) || dist::is_nested(it))
            {
                space.views.iter().for_each(|view| self.learn(view.0, space.read(graph, layout, view)));
            }
        } else if op.kind == OpKind::Reshape {
            for [from, to] in [[op.operands[0], op.results[0]], [op.results[0], op.operands[0]]] {
                let carried = self
                    .layouts(from)
                    .into_iter()
                    .filter_map(|it| dist::reshaped(it, &graph[from].shape, &graph[to].shape));
                carried.filter(Layout::is_plain).for_each(|layout| self.learn(to, layout));
            }
        } else if let OpKind::Move(moved) = &op.kind {
            let whole = op.has_one_source().then(|| Separable::of(&moved.pieces)).flatten();
            let main = whole.map(|whole| Vec::from_iter((0..whole.0.len()).map(|dim| whole.main(dim))));
            for (&operand, piece) in
                op.operands.iter().zip(main.as_ref().map_or(&moved.pieces[..], std::slice::from_ref))
            {
                self.share([operand, op.results[0]], Some(piece));
                self.offer_owners([operand, op.results[0]], piece);
            }
        } else {
            let alike = op.blocks().into_iter().flat_map(|block| [&block.params, &block.results]).chain([&op.operands]);
            for (&value, &result) in alike.flat_map(|values| values.iter().zip(&op.results)) {
                if graph[value].shape == graph[result].shape {
                    self.share([value, result], None);
                }
            }
        }
    }

    /// Offers a thin source or result of a piece the PE that has its part of the other, if that lies in even blocks.
    fn offer_owners(&mut self, ends: [Value; 2], piece: &Piece) {
        let [from, to] = ends.map(|value| &self.graph[value].shape);
        for (axis, (dim, &range)) in
            Axis::BOTH.into_iter().flat_map(|axis| piece.iter().enumerate().map(move |it| (axis, it)))
        {
            let block = from[dim].max(to[dim]).div_ceil(self.size[axis as usize]);
            let (thin, owner) = match from[dim] < to[dim] {
                true => (ends[0], dist::sole_receiver(range, block, block)),
                false => (ends[1], dist::sole_sender(range, block)),
            };
            if let Some(at @ 1..) = owner.filter(|_| {
                self.graph[thin].shape[dim] <= block && SPARSEST * from[dim].max(to[dim]) >= self.size[axis as usize]
            }) {
                self.thickest = self.thickest.max(self.graph[thin].elements());
                self.learn(thin, Layout::REPLICATED.with(axis, Spread::Owner(at)));
            }
        }
    }

    /// Offers each of two tensors of one rank the other's blocks: the same or, through a piece, those with as many of its steps.
    fn share(&mut self, ends: [Value; 2], piece: Option<&Piece>) {
        for side in [0, 1] {
            let (from, to) = (ends[side], ends[1 - side]);
            let scaled = |spread| match (spread, piece) {
                (Spread::Split { dim, block }, Some(piece)) => {
                    let Range { from_step, to_step, .. } = piece[dim];
                    let steps = [from_step.unsigned_abs() as usize, to_step];
                    Spread::Split { dim, block: block.div_ceil(steps[side]) * steps[1 - side] }
                }
                (other, _) => other,
            };
            let shape = &self.graph[from].shape;
            let even = |axis: Axis| {
                let length = self.size[axis as usize];
                (0..shape.len()).map(move |dim| {
                    Layout::REPLICATED.with(axis, Spread::Split { dim, block: shape[dim].div_ceil(length) })
                })
            };
            let shardings: Vec<_> =
                self.of(from).iter().copied().chain(Axis::BOTH.into_iter().flat_map(even)).collect();
            shardings.into_iter().for_each(|sharding| self.learn(to, layouts::without_halos(sharding).map(scaled)));
        }
    }

    fn learn(&mut self, value: Value, layout: Layout) {
        let (shape, known) = (&self.graph[value].shape, &mut self.known[value.0 as usize]);
        for axis in Axis::BOTH.into_iter().filter(|_| self.graph[value].elements() <= self.thickest) {
            let (Spread::Owner(at), sharding) = (layout.along(axis), layout.with(axis.other(), Spread::Replicated))
            else {
                continue;
            };
            let owners = known.iter().filter(|it| matches!(it.along(axis), Spread::Owner(_))).count();
            let is_new =
                !known.contains(&sharding) && layouts::owners(self.size[axis as usize]).all(|usual| usual != at);
            known.extend((is_new && owners < MOST_OWNERS).then_some(sharding));
        }
        let parts = Axis::BOTH
            .map(|axis| if dist::is_nested(layout) { layout } else { layout.with(axis.other(), Spread::Replicated) });
        for (axis, sharding) in Axis::BOTH.into_iter().zip(parts) {
            let Some((dim, block, extent)) = sharding.blocks(axis) else { continue };
            let is_even =
                !dist::is_nested(sharding) && extent == block && block == shape[dim].div_ceil(self.size[axis as usize]);
            let kind =
                |it: Layout| (it.blocks(axis).map(|blocks| blocks.0), dist::is_nested(it), dist::is_windowed(it));
            let is_new = !is_even && block < shape[dim] && !known.contains(&sharding);
            if is_new
                && known.iter().filter(|&&other| kind(other) == kind(sharding)).count() < MOST_BLOCKS
                && sharding.suits(shape, self.size)
                && dist::is_evenly_nested(sharding, dim)
            {
                known.push(sharding);
            }
        }
    }
}
