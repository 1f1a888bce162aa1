//! Splits a program into stages, each a graph of its own that hands tensors to later ones.
//!
//! Stages that do not depend on each other have no link, and so run side by side. A tensor that skips a stage which
//! lies on its way passes through it, so that no stage has to wait for one that is two items behind in a stream.
//! Every stage takes its links in the same order, that of their numbers, so they cannot deadlock. The stages of a pipeline form
//! one line, and each takes first what comes whole, then the micro-batches, and then what depends on them all.

mod cuts;
mod layers;
mod twins;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use waferc_ir::{Block, Boundary, Graph, Op, OpKind, Transfer, Value};
use waferc_transform::Tiling;

pub(crate) use cuts::resident_bytes;
pub use cuts::{Balance, Load};
pub use layers::Layers;
pub use twins::{anonymous, named_after};

/// In either direction, for each stage. A link takes a queue, and PEs have few to spare.
const MOST_LINKS: usize = 2;

#[derive(Clone, Debug)]
pub struct Stages {
    pub graphs: Vec<Graph>,
    /// By number.
    pub links: Vec<Link>,
    /// The stage of each argument and result.
    pub arguments: Vec<usize>,
    pub results: Vec<usize>,
    pub micro_batches: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub bytes: f64,
}

/// What each link carries, by its receiver and then its sender: the order of their numbers.
type Cargo = BTreeMap<(usize, usize), BTreeSet<Value>>;

/// Whether each stage that needs an op's results can as well make them itself.
fn is_free(op: &Op) -> bool {
    matches!(op.kind, OpKind::Constant(_)) || op.operands.is_empty() && is_elementwise(op)
}

fn is_elementwise(op: &Op) -> bool {
    matches!(&op.kind, OpKind::Kernel(kernel) if kernel.reduction.is_none())
}

/// A graph, and the stage of each of its ops. Those count up from 0.
#[derive(Clone)]
pub struct Cut {
    pub graph: Graph,
    stage_of: Vec<usize>,
}

/// Splits a fused graph in `count`, if it has that many ops.
pub fn split(graph: &Graph, count: usize, balance: Balance) -> Option<Cut> {
    cuts::assign(graph, count, balance).map(|stage_of| Cut { graph: graph.clone(), stage_of })
}

impl Cut {
    pub fn count(&self) -> usize {
        self.stage_of.last().map_or(1, |last| last + 1)
    }

    /// Transfers have yet to be given their layouts.
    pub fn stages(&self) -> Stages {
        assemble(self, None)
    }

    /// Stages that take a factor of the graph in so many micro-batches, and so overlap; unless they do not form one line.
    pub fn pipeline(&self, tiling: &Tiling, count: usize) -> Option<Stages> {
        let stages = assemble(self, Some((tiling, count)));
        stages
            .links
            .iter()
            .map(|link| (link.from, link.to))
            .eq((1..self.count()).map(|to| (to - 1, to)))
            .then_some(stages)
    }
}

fn assemble(cut @ Cut { graph, stage_of }: &Cut, strips: Option<(&Tiling, usize)>) -> Stages {
    let (ops, count, mut generated) = (&graph.body.ops, cut.count(), HashSet::<Value>::new());
    // A mask, or a table of positions, is cheaper to make for each micro-batch than to pass on.
    for op in ops.iter().filter(|op| strips.is_some() && is_elementwise(op)) {
        if op.operands.iter().all(|operand| generated.contains(operand)) {
            generated.extend(&op.results);
        }
    }
    let is_free = |op: &Op| is_free(op) || op.results.iter().any(|result| generated.contains(result));
    let working = || ops.iter().zip(stage_of.iter().copied()).filter(|(op, _)| !is_free(op));
    let mut needs: Vec<BTreeSet<Value>> = vec![BTreeSet::new(); count];
    let mut homes: HashMap<Value, usize> = HashMap::new();
    for (op, stage) in working() {
        needs[stage].extend(op.uses());
        homes.extend(op.results.iter().map(|&result| (result, stage)));
    }
    let mut arguments = Vec::new();
    for planes in planes(&graph.arguments, &graph.body.params) {
        let first = needs.iter().position(|needed| planes.iter().any(|plane| needed.contains(plane))).unwrap_or(0);
        homes.extend(planes.iter().map(|&plane| (plane, first)));
        arguments.push(first);
    }
    let mut results = Vec::new();
    for planes in planes(&graph.results, &graph.body.results) {
        let last = planes.iter().filter_map(|plane| homes.get(plane).copied()).max().unwrap_or(count - 1);
        needs[last].extend(planes);
        results.push(last);
    }

    let cargo = cargo(&needs, &homes);
    let stage_graph = |stage: usize| {
        let mut needed = needs[stage].clone();
        for op in ops.iter().rev().filter(|op| is_free(op)) {
            let is_needed = op.results.iter().any(|result| needed.contains(result));
            needed.extend(op.operands.iter().filter(|_| is_needed));
        }
        let free = ops.iter().filter(|op| is_free(op) && op.results.iter().any(|result| needed.contains(result)));
        let own = free.chain(working().filter(|&(_, at)| at == stage).map(|(op, _)| op)).cloned().collect();
        let (arguments, params) = ports(&graph.arguments, &graph.body.params, &arguments, stage);
        let (results, values) = ports(&graph.results, &graph.body.results, &results, stage);
        let body = Block { params, ops: with_transfers(graph, own, &cargo, stage), results: values };
        let is_blamed = |unrolled: &(u32, _)| body.ops.iter().any(|op| op.location.line == unrolled.0);
        let unrolled = graph.unrolled.clone().filter(is_blamed);
        let (name, location, tensors) = (graph.name.clone(), graph.location.clone(), graph.tensors.clone());
        let mut own = Graph { name, location, tensors, body, arguments, results, unrolled };
        strips.into_iter().for_each(|(tiling, count)| own = tiling.in_strips(&own, count));
        let Graph { tensors, body, .. } = waferc_transform::renaming::extract(&own, own.body.clone());
        Graph { tensors, body, ..own }
    };
    let link = |(&(to, from), values): (_, &BTreeSet<_>)| Link {
        from,
        to,
        bytes: values.iter().map(|&value| graph[value].bytes()).sum(),
    };
    let (graphs, links) = ((0..count).map(stage_graph).collect(), cargo.iter().map(link).collect());
    Stages { graphs, links, arguments, results, micro_batches: strips.map_or(1, |strips| strips.1) }
}

fn planes<'a>(boundaries: &'a [Boundary], mut values: &'a [Value]) -> impl Iterator<Item = &'a [Value]> {
    boundaries.iter().map(move |boundary| values.split_off(..boundary.planes).expect("a value for each plane"))
}

/// The boundaries that lie in a stage, and their planes.
fn ports(boundaries: &[Boundary], values: &[Value], stages: &[usize], stage: usize) -> (Vec<Boundary>, Vec<Value>) {
    let own = boundaries.iter().zip(planes(boundaries, values)).zip(stages).filter(|&(_, &at)| at == stage);
    let (boundaries, planes): (Vec<_>, Vec<_>) = own.map(|((boundary, planes), _)| (boundary.clone(), planes)).unzip();
    (boundaries, planes.concat())
}

/// Brings each stage what it needs of others, always by way of the latest stage that depends on the source.
fn cargo(needs: &[BTreeSet<Value>], homes: &HashMap<Value, usize>) -> Cargo {
    let foreign = |stage: usize| {
        needs[stage].iter().filter_map(move |value| Some((*value, *homes.get(value).filter(|&&home| home != stage)?)))
    };
    let sources = sources((0..needs.len()).map(|stage| foreign(stage).map(|(_, home)| home).collect()).collect());
    let mut cargo = Cargo::new();
    for stage in 0..needs.len() {
        for (value, home) in foreign(stage) {
            let mut to = stage;
            while to != home && !cargo.range((to, 0)..(to, to)).any(|(_, values)| values.contains(&value)) {
                let on_the_way = sources[to].range(..to).rfind(|&&between| sources[between].contains(&home));
                let from = *on_the_way.expect("the home itself is on the way");
                cargo.entry((to, from)).or_default().insert(value);
                to = from;
            }
        }
    }
    cargo
}

/// For each stage, itself and all that it follows, given those whose tensors it needs. Where a stage would have too
/// many links, one of its neighbours is made to follow another.
fn sources(mut direct: Vec<BTreeSet<usize>>) -> Vec<BTreeSet<usize>> {
    loop {
        let mut all: Vec<BTreeSet<usize>> = Vec::new();
        for (stage, homes) in direct.iter().enumerate() {
            all.push(homes.iter().flat_map(|&home| all[home].clone()).chain([stage]).collect());
        }
        let linked = |from: usize, to: usize| {
            from < to && all[to].contains(&from) && !all[to].range(from + 1..to).any(|&via| all[via].contains(&from))
        };
        let neighbours = |stage: usize| {
            let (before, after) = (0..stage, stage..all.len());
            [before.filter(|&from| linked(from, stage)).collect(), after.filter(|&to| linked(stage, to)).collect()]
        };
        match (0..all.len()).flat_map(neighbours).find(|others: &Vec<_>| others.len() > MOST_LINKS) {
            Some(others) => _ = direct[others[1]].insert(others[0]),
            None => return all,
        }
    }
}

/// A stage's ops with its transfers among them: it first does what needs no other stage, and sends as soon as it can.
fn with_transfers(graph: &Graph, ops: Vec<Op>, cargo: &Cargo, stage: usize) -> Vec<Op> {
    // A send stands at the op that makes its tensor, and a receive at the first that reads it.
    let mut places = HashMap::new();
    for op in ops.iter().rev() {
        places.extend(op.operands.iter().chain(&op.results).map(|&value| (value, op.location.clone())));
    }
    let transfer = |link: usize, value: Value, sends: bool| {
        let (kind, operands, results) = match sends {
            true => (OpKind::Send(Transfer::new(link)), vec![value], Vec::new()),
            false => (OpKind::Receive(Transfer::new(link)), Vec::new(), vec![value]),
        };
        Op { kind, operands, results, location: places.get(&value).unwrap_or(&graph.location).clone(), scratch: None }
    };
    // In order of shape, so that like stages take like tensors in the same order.
    let in_order = |values: &BTreeSet<Value>| {
        let mut values = Vec::from_iter(values.iter().copied());
        values.sort_by_key(|&value| (graph[value].elements(), &graph[value].shape));
        values.into_iter()
    };
    let links =
        || cargo.iter().enumerate().flat_map(|(link, (&ends, values))| in_order(values).map(move |v| (link, ends, v)));
    let receives: Vec<_> =
        links().filter(|(_, ends, _)| ends.0 == stage).map(|(l, _, v)| transfer(l, v, false)).collect();
    let mut waiting: HashSet<_> = receives.iter().map(|op| op.results[0]).collect();
    let (later, mut order): (Vec<_>, Vec<_>) = ops.into_iter().partition(|op| {
        let waits = op.uses().iter().any(|value| waiting.contains(value));
        waiting.extend(op.results.iter().filter(|_| waits));
        waits
    });
    let mut earliest = if receives.is_empty() { 0 } else { order.len() + receives.len() };
    order.extend(receives.into_iter().chain(later));
    for (link, _, value) in links().filter(|(_, ends, _)| ends.1 == stage) {
        // Its receiver takes nothing on until it has all of a link, so there is no point in sending a part.
        let values = cargo.values().nth(link).expect("the link is listed");
        let ready = order.iter().rposition(|op| op.results.iter().any(|result| values.contains(result)));
        earliest = earliest.max(ready.map_or(0, |at| at + 1));
        order.insert(earliest, transfer(link, value, true));
        earliest += 1;
    }
    order
}
