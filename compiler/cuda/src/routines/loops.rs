//! Small loops, whose state stays in shared memory.
//!
//! The state of a counted loop may fall into chains that need nothing of each other. Each is a loop of its own, with a block of
//! its own, and one launch runs them all.

use std::collections::{BTreeSet, HashMap, HashSet};

use waferc_ir::{Block, Builder, Element, Graph, Op, OpKind, Value};

use super::{Caller, Flow, Routine, Rule};
use crate::lanes::fits_a_block;
use crate::memory::Arena;

/// The shared memory that a chain may take. Every GPU from Turing on gives a block this much, beside a reduction's.
const MOST_BYTES: usize = 60 << 10;

pub struct Chain {
    /// It ends with the loop, and holds no constant.
    pub graph: Graph,
    pub arena: Arena,
    /// If there is a count, the loop's condition means nothing.
    pub trips: Option<f64>,
    /// The call's operands that are the graph's parameters, and the call's results that are the graph's.
    pub operands: Vec<Value>,
    pub results: Vec<Value>,
}

/// `counts` holds the trips of each counted loop, by its first result.
pub fn rule(counts: HashMap<Value, f64>) -> impl Rule {
    move |caller: &mut Caller<'_>, flow: &Flow<'_>, op| {
        let graph = &caller.builder.graph;
        let OpKind::While { condition, body } = &op.kind else { return None };
        fits_a_block(graph, op).then_some(())?;
        // Only a test that the condition computes can be dropped.
        let computes_test = condition.ops.iter().any(|it| it.results.contains(&condition.results[0]));
        let trips = counts.get(&op.results[0]).copied().filter(|_| computes_test);
        let (mut own, mut constants) = (op.clone(), Vec::new());
        own.blocks_mut().into_iter().for_each(|block| take_constants(block, &mut constants));
        let wanted = Vec::from_iter((0..op.results.len()).filter(|&slot| !flow.readers(op.results[slot]).is_empty()));
        let groups = if trips.is_some() { independent(graph, body, wanted) } else { vec![wanted] };
        let chain = |slots: Vec<usize>| {
            let chain = chain(graph, flow, own.clone(), slots.into_iter().map(|it| op.results[it]).collect(), trips);
            (chain.arena.bytes <= MOST_BYTES).then_some(chain)
        };
        let chains: Vec<_> = groups.into_iter().map(chain).collect::<Option<_>>()?;
        let operands = BTreeSet::from_iter(chains.iter().flat_map(|chain| chain.operands.iter().copied()));
        let results = Vec::from_iter(chains.iter().flat_map(|chain| chain.results.iter().copied()));
        (!results.is_empty()).then_some(())?;
        caller.builder.graph.body.ops.extend(constants);
        caller.call(Routine::Loops(chains), operands.into_iter().collect(), results);
        Some(op)
    }
}

fn take_constants(block: &mut Block, constants: &mut Vec<Op>) {
    constants.extend(block.ops.extract_if(.., |op| matches!(op.kind, OpKind::Constant(_))));
    block.ops.iter_mut().flat_map(Op::blocks_mut).for_each(|inner| take_constants(inner, constants));
}

/// Groups of the `wanted` slots that share no state but counters, which each group can keep for itself.
fn independent(graph: &Graph, body: &Block, wanted: Vec<usize>) -> Vec<Vec<usize>> {
    let mut sources = HashMap::<Value, BTreeSet<usize>>::new();
    sources.extend(body.params.iter().enumerate().map(|(slot, &param)| (param, BTreeSet::from([slot]))));
    for op in &body.ops {
        let all = BTreeSet::from_iter(op.uses().iter().filter_map(|it| sources.get(it)).flatten().copied());
        sources.extend(op.results.iter().map(|&result| (result, all.clone())));
    }
    let needs = |slot: usize| sources.get(&body.results[slot]).into_iter().flatten().copied();
    let is_counter = |slot: usize| graph[body.params[slot]].shape.is_empty() && needs(slot).all(|it| it == slot);
    let mut groups = Vec::from_iter(0..body.params.len());
    for (slot, source) in (0..body.params.len()).flat_map(|slot| needs(slot).map(move |source| (slot, source))) {
        let (old, new) = (groups[source], groups[slot]);
        if old != new && !is_counter(source) {
            groups.iter_mut().filter(|group| **group == old).for_each(|group| *group = new);
        }
    }
    let of = |group: usize| Vec::from_iter(wanted.iter().copied().filter(|&slot| groups[slot] == group));
    (0..groups.len()).map(of).filter(|slots| !slots.is_empty()).collect()
}

/// What a loop does for some of its results, as a graph of its own.
fn chain(whole: &Graph, flow: &Flow<'_>, mut op: Op, results: Vec<Value>, trips: Option<f64>) -> Chain {
    if let (OpKind::While { condition, .. }, Some(_)) = (&mut op.kind, trips) {
        let mut builder = Builder::default();
        builder.splat(Element::Bool, &[], 1);
        condition.ops = vec![Op { results: condition.results.clone(), ..builder.graph.body.ops.remove(0) }];
    }
    let mut block = Block { params: Vec::new(), ops: vec![op], results: results.clone() };
    waferc_transform::remove_dead(&mut block);
    let mut made = HashSet::<Value>::new();
    block.walk(&mut |op| made.extend(op.results.iter().chain(op.blocks().into_iter().flat_map(|it| &it.params))));
    for value in BTreeSet::from_iter(block.uses()).into_iter().filter(|value| !made.contains(value)) {
        // A first value that comes from nothing, such as a counter's, takes no launch of its own.
        let is_free =
            |op: &&Op| matches!(op.kind, OpKind::Kernel(_)) && op.operands.is_empty() && op.results == [value];
        match flow.maker(value).filter(is_free).filter(|op| fits_a_block(whole, op)) {
            Some(maker) => block.ops.insert(0, maker.clone()),
            None => block.params.push(value),
        }
    }

    let (operands, mut graph, mut numbers) = (block.params.clone(), Graph::default(), HashMap::new());
    let mut rename =
        |value: &mut Value| *value = *numbers.entry(*value).or_insert_with(|| graph.add(whole[*value].clone()));
    block.params.iter_mut().chain(&mut block.results).for_each(&mut rename);
    block.walk_mut(&mut |op| {
        op.operands.iter_mut().chain(&mut op.results).for_each(&mut rename);
        for inner in op.blocks_mut() {
            inner.params.iter_mut().chain(&mut inner.results).for_each(&mut rename);
        }
    });
    graph.body = block;
    Chain { arena: Arena::plan(&graph, &HashMap::new(), &|_| 0), graph, trips, operands, results }
}
