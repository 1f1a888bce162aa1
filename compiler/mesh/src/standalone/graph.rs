//! The steps of one collective on one segment, as a partitioned graph.

use Axis::{X, Y};
use waferc_fabric::binding::Binding;
use waferc_fabric::target::Target;
use waferc_ir::{Axis, Body, Builder, Element, Graph, Layout, Location, OpKind, Ring, Spread, Tensor};

use super::{Algorithm, Kind, Request};
use crate::collectives::sides::rooted;
use crate::collectives::tree::{Pace, Tree};

/// Where the terms of a reduction are summed.
#[derive(Clone, Copy)]
pub enum Meeting {
    At([usize; 2]),
    /// Each PE of a line along this axis sums one part of the vector, so that a long one passes each ramp about twice.
    Scattered(Axis),
}

/// `levels` is how deep the buses of generated trees may nest.
pub fn build(request: &Request, target: &Target, binding: &Binding, meeting: Meeting, levels: usize) -> Graph {
    let &Request { kind, words, segment: segment @ [width, height], .. } = request;
    let split = |dim, block| Spread::Split { dim, block };
    let [x, y] = segment.map(|count| Spread::Partial { over: 0, block: 1, count });
    let (terms, blocks) = (Layout::new(x, y), Layout::new(split(1, 1), split(0, 1)));
    let combine = Body::binary(request.operator.operation(), Element::F32);
    let reduce = |axis: Axis, to: Spread| {
        let tree = if let Spread::Owner(root) = to {
            tree(request, target, binding, (axis, root), levels)
        } else {
            Vec::new()
        };
        (OpKind::Reduce { axis, combine: combine.clone(), tree }, axis, to)
    };
    let gather = |axis| (OpKind::AllGather(axis), axis, Spread::Replicated);
    // A multicast leaves a copy along every axis on which the vector has an owner.
    let multicast = |axis| (OpKind::Multicast(axis), axis, Spread::Replicated);
    let (shape, first, steps) = match (kind, meeting) {
        (Kind::Broadcast, _) => {
            let [x, y] = request.root.map(Spread::Owner);
            (vec![words], Layout::new(x, y), vec![multicast(X)])
        }
        (Kind::AllGather, _) => (vec![height, width, words], blocks, vec![gather(X), gather(Y)]),
        (Kind::ReduceScatter, _) => {
            (vec![height, width, words], terms, vec![reduce(Y, blocks.along(Y)), reduce(X, blocks.along(X))])
        }
        (Kind::AllToAll, _) => {
            let steps = [(X, 3), (Y, 2)].map(|(axis, dim)| (OpKind::AllToAll(axis), axis, split(dim, 1)));
            (vec![height, width, height, width, words], blocks, steps.to_vec())
        }
        (Kind::Shift, _) => {
            let step = |axis| (OpKind::Rotate(axis, Ring { by: 1, interleaved: true }), axis, blocks.along(axis));
            (
                vec![height, width, words],
                blocks,
                Axis::BOTH.into_iter().filter(|&axis| segment[axis as usize] > 1).map(step).collect(),
            )
        }
        // Along every row and then along the root's column, so that terms are combined in row-major order.
        (_, Meeting::At([x, y])) => {
            let sums = [reduce(X, Spread::Owner(x)), reduce(Y, Spread::Owner(y))];
            (vec![words], terms, sums.into_iter().chain((kind == Kind::AllReduce).then(|| multicast(X))).collect())
        }
        (_, Meeting::Scattered(axis)) => {
            let (part, other) = (split(0, words.div_ceil(segment[axis as usize])), axis.other());
            let middle = Spread::Owner(segment[other as usize] / 2);
            (vec![words], terms, vec![reduce(axis, part), reduce(other, middle), multicast(other), gather(axis)])
        }
    };
    let location = Location { file: "collective".into(), op: kind.to_string().into(), ..Location::default() };
    let mut out = Builder::new(Graph { name: kind.to_string(), location, ..Graph::default() });
    let tensor = |layout| Tensor { layout: Some(layout), ..Tensor::new(Element::F32, shape.clone()) };
    let body = out.block(vec![tensor(first)], |out, params| {
        steps.into_iter().fold(params.to_vec(), |values, (kind, axis, to)| {
            let mut layout = out.graph[values[0]].spread().with(axis, to);
            if matches!(kind, OpKind::Multicast(_)) {
                layout = layout.map(|spread| if matches!(spread, Spread::Owner(_)) { to } else { spread });
            }
            out.op(kind, &values, vec![tensor(layout)])
        })
    });
    Graph { body, ..out.graph }
}

/// The tree that the request names. A generated one is fitted to the latencies of the slowest line.
fn tree(
    request: &Request,
    target: &Target,
    binding: &Binding,
    (axis, root): (Axis, usize),
    levels: usize,
) -> Vec<usize> {
    let (along, nodes) = (axis as usize, request.segment[axis as usize]);
    let physical = |start: usize, across: usize, at: usize| match axis {
        X => binding.physical((start + at) as u32, across as u32),
        Y => binding.physical(across as u32, (start + at) as u32),
    };
    let distances = |side: &[usize], (start, across): (usize, usize)| {
        let links = side
            .windows(2)
            .map(|pair| target.link_cycles(physical(start, across, pair[0]), physical(start, across, pair[1])));
        Vec::from_iter(
            [0].into_iter().chain(links.scan(0, |sum, link| Some(*sum + u64::from(link)).inspect(|next| *sum = *next))),
        )
    };
    let lines = || {
        (0..request.size[along])
            .step_by(nodes)
            .flat_map(|start| (0..request.size[1 - along]).map(move |across| (start, across)))
    };
    rooted(nodes, root, |side| match (request.algorithm, side.len()) {
        (Algorithm::Auto, _) => {
            let slowest = lines().map(|line| distances(side, line)).max_by_key(|all| all[all.len() - 1]);
            Tree::generate(&slowest.expect("there is a line"), Pace::streamed(request.words, target), levels)
        }
        (Algorithm::Star, nodes) => Tree::star(nodes),
        (Algorithm::Chain, nodes) => Tree::chain(nodes),
        (Algorithm::Tree, nodes) => Tree::binary(nodes),
        (Algorithm::TwoPhase, nodes) => {
            Tree::two_phase(nodes, request.group.unwrap_or((nodes as f64).sqrt().round() as usize))
        }
    })
}
