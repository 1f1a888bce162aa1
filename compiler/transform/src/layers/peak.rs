//! Takes the kernels round a program's largest temporary one index at a time, as attention can be taken head by head.

use std::collections::{BTreeMap, BTreeSet};

use waferc_ir::{Block, Builder, Graph, Kernel, Node, Op, OpKind, Tensor, Value};

use super::scan::Scan;

/// A tensor with this share of the largest one's bytes is kept inside the loop.
const LARGE: f64 = 0.25;
/// A longer dimension is likely to be split among PEs, and so must stay whole.
const MOST_TRIPS: usize = 64;
/// More trips than this save little more.
const ENOUGH_TRIPS: usize = 4;

/// The graph with such a loop, unless no short dimension runs through all of those kernels.
pub fn flatten_peak(graph: &Graph) -> Option<Graph> {
    let mut temporaries = Vec::new();
    graph.body.walk(&mut |op| temporaries.extend(kernel(op).and(op.results.first())));
    let peak = temporaries.into_iter().max_by(|&a, &b| graph[a].bytes().total_cmp(&graph[b].bytes()))?;
    let mut out = Builder::new(graph.clone());
    let mut body = Block { ops: std::mem::take(&mut out.graph.body.ops), ..graph.body.clone() };
    let block = holder(&mut body, peak)?;
    let (members, shape) = (members(graph, block, peak)?, &graph[peak].shape);
    let mut dims = Vec::from_iter((0..shape.len()).filter(|&dim| (2..=MOST_TRIPS).contains(&shape[dim])));
    dims.sort_by_key(|&dim| (ENOUGH_TRIPS.saturating_sub(shape[dim]), shape[dim]));
    let factors = dims.into_iter().find_map(|dim| factors(graph, block, &members, (peak, dim)))?;

    let (end, mut inside) = (members.last()? + 1, Vec::new());
    let later = Block { ops: block.ops.split_off(end), results: block.results.clone(), params: Vec::new() };
    for (at, op) in std::mem::take(&mut block.ops).into_iter().enumerate() {
        match factors.get(&at) {
            Some(&factor) => inside.push((op, factor)),
            None => block.ops.push(op),
        }
    }
    write_loop(&mut out, inside, &later.uses());
    block.ops.extend(std::mem::take(&mut out.graph.body.ops).into_iter().chain(later.ops));
    Some(Graph { body, ..out.graph })
}

fn kernel(op: &Op) -> Option<&Kernel> {
    if let OpKind::Kernel(kernel) = &op.kind { Some(kernel) } else { None }
}

fn holder(block: &mut Block, value: Value) -> Option<&mut Block> {
    if block.ops.iter().any(|op| op.results.contains(&value)) {
        return Some(block);
    }
    block.ops.iter_mut().flat_map(Op::blocks_mut).find_map(|inner| holder(inner, value))
}

/// The places of the ops that are joined to `peak` by large tensors, and of those among them that need what they give.
fn members(graph: &Graph, block: &Block, peak: Value) -> Option<BTreeSet<usize>> {
    let born = BTreeSet::from_iter(block.ops.iter().filter(|op| kernel(op).is_some()).flat_map(|op| &op.results));
    let is_large = |value: &Value| born.contains(value) && graph[*value].bytes() >= LARGE * graph[peak].bytes();
    let touched = Vec::from_iter(block.ops.iter().map(|op| [op.uses(), op.results.clone()].concat()));
    let (mut members, mut large) = (BTreeSet::new(), vec![peak]);
    while let Some(value) = large.pop() {
        (!block.results.contains(&value)).then_some(())?;
        for at in (0..block.ops.len()).filter(|&at| touched[at].contains(&value)) {
            large.extend(members.insert(at).then_some(&touched[at]).into_iter().flatten().copied().filter(is_large));
        }
    }
    let mut given = Vec::new();
    for (at, touched) in touched.iter().enumerate().take(members.last()? + 1) {
        if members.contains(&at) || touched.iter().any(|value| given.contains(value)) {
            members.insert(at);
            given.extend(&block.ops[at].results);
        }
    }
    Some(members)
}

/// The dimension of an operand that follows a factor, if any does. There is no answer if they are tangled.
fn follower(kernel: &Kernel, operand: usize, factor: usize) -> Option<Option<usize>> {
    let read = &kernel.reads[operand];
    match Vec::from_iter((0..read.len()).filter(|&dim| read[dim].coefficient(factor) != 0))[..] {
        [] => Some(None),
        [dim] if read[dim].as_factor() == Some(factor) => Some(Some(dim)),
        _ => None,
    }
}

/// The factor of each member that stands for a dimension of one value, if its indices never meet in them.
fn factors(
    graph: &Graph,
    block: &Block,
    members: &BTreeSet<usize>,
    seed: (Value, usize),
) -> Option<BTreeMap<usize, usize>> {
    let maker = |value: &Value| members.iter().copied().find(|&at| block.ops[at].results.contains(value));
    let (size, mut factors, mut open) = (graph[seed.0].shape[seed.1], BTreeMap::new(), vec![(maker(&seed.0)?, seed.1)]);
    while let Some((at, factor)) = open.pop() {
        if let Some(known) = factors.insert(at, factor) {
            (known == factor).then_some(())?;
            continue;
        }
        let (op, own) = (&block.ops[at], kernel(&block.ops[at])?);
        let is_blind = own.body.nodes.iter().all(|(node, _)| *node != Node::Index(factor));
        (is_blind && factor < own.rank() && own.factors[factor] == size).then_some(())?;
        for (place, operand) in op.operands.iter().enumerate() {
            let dim = follower(own, place, factor)?;
            dim.is_none_or(|dim| graph[*operand].shape[dim] == size).then_some(())?;
            if let Some(maker) = maker(operand) {
                open.push((maker, dim?));
            }
        }
        for &reader in members {
            for (place, _) in block.ops[reader].operands.iter().enumerate().filter(|(_, it)| op.results.contains(it)) {
                open.push((reader, kernel(&block.ops[reader])?.reads[place][factor].as_factor()?));
            }
        }
    }
    (factors.len() == members.len()).then_some(factors)
}

/// Appends a loop of these kernels, each with its factor, which defines those of their results that are `wanted`.
fn write_loop(out: &mut Builder, inside: Vec<(Op, usize)>, wanted: &[Value]) {
    let (trips, location) = (out.shape(inside[0].0.results[0])[inside[0].1], inside[0].0.location.clone());
    let (mut body, mut inputs, mut slices, mut ends) = (Block::default(), Vec::new(), BTreeMap::new(), Vec::new());
    out.location = location.clone();
    for (mut op, factor) in inside {
        let OpKind::Kernel(kernel) = &mut op.kind else { unreachable!("only kernels have factors") };
        kernel.factors[factor] = 1;
        for (place, operand) in op.operands.iter_mut().enumerate() {
            let Some(dim) = follower(kernel, place, factor).flatten() else { continue };
            let (slice, is_row) = *slices.entry((*operand, dim)).or_insert_with(|| {
                let others = (0..out.shape(*operand).len()).filter(|&other| other != dim);
                let stack = out.transpose(*operand, &Vec::from_iter([dim].into_iter().chain(others)));
                let row = Tensor::new(out.element(stack), &out.shape(stack)[1..]);
                inputs.push(stack);
                body.params.push(out.graph.add(row));
                (body.params[body.params.len() - 1], true)
            });
            *operand = slice;
            if is_row {
                kernel.reads[place].remove(dim);
            }
        }
        for result in &mut op.results {
            let mut slice = out.graph[*result].clone();
            slice.shape[factor] = 1;
            let whole = std::mem::replace(result, out.graph.add(slice));
            slices.insert((whole, factor), (*result, false));
            ends.extend(wanted.contains(&whole).then_some((whole, *result, factor)));
        }
        body.ops.push(op);
    }
    let mut outputs = Vec::new();
    for &(_, slice, dim) in &ends {
        let (element, mut shape) = (out.element(slice), out.shape(slice));
        shape.remove(dim);
        outputs.push(out.graph.add(Tensor::new(element, [&[trips], &shape[..]].concat())));
        body.results.push(out.graph.add(Tensor::new(element, shape)));
        let (operands, results) = (vec![slice], vec![body.results[body.results.len() - 1]]);
        body.ops.push(Op { kind: OpKind::Reshape, operands, results, location: location.clone(), scratch: None });
    }
    Scan {
        trips,
        is_reversed: false,
        body,
        starts: Vec::new(),
        ends: Vec::new(),
        inputs,
        outputs: outputs.clone(),
        location,
    }
    .build(out);
    for (&(whole, _, dim), stack) in ends.iter().zip(outputs) {
        let mut order = Vec::from_iter(1..out.shape(stack).len());
        order.insert(dim, 0);
        out.transpose(stack, &order);
        out.graph.body.ops.last_mut().expect("it has just been added").results = vec![whole];
    }
}
