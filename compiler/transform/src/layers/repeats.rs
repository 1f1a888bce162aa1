//! Finds where a list of ops repeats itself. It compares what ops do and their types, and not yet what they read.

use std::collections::HashMap;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use waferc_ir::{Block, Graph, Op, OpKind, Tensor, Value};

/// A loop costs a copy of each weight, so it must stand for so many ops beyond its own, and have so many of its own.
const FEWEST_SAVED: usize = 96;
const SHORTEST: usize = 4;
/// With so many trips, fewer will do if one is a reduction, which keeps the layers from being fused into one kernel.
const MANY_TRIPS: usize = 16;
/// The likeliest periods are tried.
const PERIODS: usize = 8;

/// For each trip, the places of its ops in the list.
pub type Repeat = Vec<Vec<usize>>;

/// An op's structure is a list of these. Two ops with equal lists do the same to tensors of the same types.
#[derive(PartialEq, Eq, Hash)]
enum Token<'a> {
    Op(&'a OpKind),
    /// A constant, whatever its values, or an op whose blocks follow.
    Kind(std::mem::Discriminant<OpKind>),
    Defines(&'a Tensor),
    /// A value that is defined inside the op, counted from the first.
    Inner(usize),
    Outer(&'a Tensor),
}

/// The values that an op reads from outside itself, in order.
pub fn reads(op: &Op) -> Vec<Value> {
    let (mut uses, mut own) = (op.uses(), Vec::new());
    op.blocks().into_iter().for_each(|block| {
        own.extend(&block.params);
        block
            .walk(&mut |inner| own.extend(inner.results.iter().chain(inner.blocks().iter().flat_map(|it| &it.params))));
    });
    own.sort_unstable();
    uses.retain(|value| own.binary_search(value).is_err());
    uses
}

fn describe<'a>(graph: &'a Graph, op: &'a Op, names: &mut HashMap<Value, usize>, tokens: &mut Vec<Token<'a>>) {
    let define = |values: &[Value], names: &mut HashMap<Value, usize>, tokens: &mut Vec<Token<'a>>| {
        names.extend(values.iter().copied().zip(names.len()..));
        tokens.extend(values.iter().map(|&value| Token::Defines(&graph[value])));
    };
    let read = |value: &Value, names: &HashMap<_, _>| {
        names.get(value).map_or(Token::Outer(&graph[*value]), |&at| Token::Inner(at))
    };
    let is_bare = !op.blocks().is_empty() || matches!(op.kind, OpKind::Constant(_)) && tokens.is_empty();
    tokens.push(if is_bare { Token::Kind(std::mem::discriminant(&op.kind)) } else { Token::Op(&op.kind) });
    tokens.extend(op.operands.iter().map(|value| read(value, names)));
    for Block { params, ops, results } in op.blocks() {
        define(params, names, tokens);
        ops.iter().for_each(|inner| describe(graph, inner, names, tokens));
        tokens.extend(results.iter().map(|value| read(value, names)));
    }
    define(&op.results, names, tokens);
}

/// A number for each op of the body, which is the same for two of the same structure.
fn kinds(graph: &Graph) -> Vec<usize> {
    let mut known = FxHashMap::default();
    let kind = |op| {
        let (mut tokens, next) = (Vec::new(), known.len());
        describe(graph, op, &mut HashMap::new(), &mut tokens);
        *known.entry(tokens).or_insert(next)
    };
    graph.body.ops.iter().map(kind).collect()
}

/// The ops that can be part of a loop of this period. One that is read more than a period later is what the layers have
/// in common, and so is all that only such ops read.
fn members(graph: &Graph, listed: &[usize], period: usize) -> Vec<usize> {
    let (mut last_reads, mut members) = (vec![None; graph.tensors.len()], Vec::new());
    let mut is_read_by_member = vec![false; graph.tensors.len()];
    graph.body.results.iter().for_each(|result| is_read_by_member[result.0 as usize] = true);
    for (place, &at) in listed.iter().enumerate().rev() {
        let op = &graph.body.ops[at];
        let results = || op.results.iter().map(|result| result.0 as usize);
        // What a layer hands to the ops after the last is read late too, but only there.
        let is_shared = results()
            .filter_map(|result| last_reads[result])
            .any(|(last, readers)| last > place + period && readers > 2);
        let is_member = !is_shared && results().any(|result| is_read_by_member[result]);
        members.extend(is_member.then_some(at));
        for value in reads(op).into_iter().map(|value| value.0 as usize) {
            last_reads[value].get_or_insert((place, 0)).1 += 1;
            is_read_by_member[value] |= is_member;
        }
    }
    members.reverse();
    members
}

/// The repeats among the ops of the body that `may_repeat`, those that save the most ops first.
pub fn find(graph: &Graph, may_repeat: &dyn Fn(&Op) -> bool) -> Vec<Repeat> {
    let listed = Vec::from_iter((0..graph.body.ops.len()).filter(|&at| may_repeat(&graph.body.ops[at])));
    if listed.len() < MANY_TRIPS {
        return Vec::new();
    }
    let (kinds, mut latest, mut votes) = (kinds(graph), HashMap::new(), HashMap::new());
    for (place, &at) in listed.iter().enumerate() {
        latest.insert(kinds[at], place).into_iter().for_each(|earlier| *votes.entry(place - earlier).or_insert(0) += 1);
    }
    let mut periods = Vec::from_iter(votes);
    periods.sort_by_key(|&(period, votes)| (std::cmp::Reverse(votes * period), period));
    let mut repeats = Vec::new();
    for (period, _) in periods.into_iter().take(PERIODS) {
        let members = members(graph, &listed, period);
        let recurs = Vec::from_iter(
            members.iter().zip(&members[period.min(members.len())..]).map(|(&a, &b)| kinds[a] == kinds[b]),
        );
        let mut start = 0;
        for run in recurs.chunk_by(PartialEq::eq) {
            let (trips, slack) = (run.len() / period + 1, run.len() % period);
            // The ops next to the layers may look like theirs, and so may a first or a last layer that reads otherwise.
            let firsts =
                (0..=slack).map(|skipped| (skipped, trips)).chain([(0, trips - 1), (period + slack, trips - 1)]);
            let reduces =
                |&at: &usize| matches!(&graph.body.ops[at].kind, OpKind::Kernel(it) if it.reduction.is_some());
            let pays = |trips: usize| {
                period >= SHORTEST && trips.saturating_sub(1) * period >= FEWEST_SAVED
                    || trips >= MANY_TRIPS && members[start..start + period].iter().any(reduces)
            };
            for (skipped, trips) in firsts.filter(|&(_, trips)| run[0] && pays(trips)) {
                repeats.push(Vec::from_iter(members[start + skipped..].chunks(period).take(trips).map(<[_]>::to_vec)));
            }
            start += run.len();
        }
    }
    repeats.sort_by_key(|repeat: &Repeat| std::cmp::Reverse((repeat.len() - 1) * repeat[0].len()));
    repeats
}
