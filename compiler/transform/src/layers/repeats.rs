//! Finds where a list of ops repeats itself. It compares what ops do and their types, and not yet what they read.

use std::collections::HashMap;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use waferc_ir::{Block, Graph, Op, OpKind, Tensor, Value};

/// A loop's layers must all have the same layouts, so it must stand for so many ops beyond its own, and have so many of its own.
const FEWEST_SAVED: usize = 96;
/// A product, with its multicasts and its reduction, has the code of so many ops.
const OPS_A_PRODUCT: usize = 16;
const SHORTEST: usize = 4;
/// With so many trips, fewer will do if one is a reduction, which keeps the layers from being fused into one kernel.
const MANY_TRIPS: usize = 16;
/// A value that each trip keeps for later ops costs as much code as so many ops that share their routines: it is cleared, stored and
/// read back. A GPT's training step so becomes loops from six layers on, which is where they take less code.
const OPS_A_STACK: usize = 6;
/// The likeliest periods are tried.
const PERIODS: usize = 8;

/// Layers are taken to be meant alike if this share of their ops are.
const NEARLY: f64 = 0.9;

/// For each trip, the places of its ops in the list.
pub type Repeat = Vec<Vec<usize>>;

/// Whether a loop of so many trips and ops saves code, if it keeps so many `stacks` of values for later.
pub fn pays(trips: usize, ops: usize, stacks: usize) -> bool {
    stacks < SHORTEST || (trips - 1) * ops >= FEWEST_SAVED + OPS_A_STACK * stacks
}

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
/// in common, and so is all that only such ops read. With `kinds`, it must be read by like ops a period apart: a training step
/// reads much else late, on its way back.
fn members(graph: &Graph, [listed, others]: [&[usize]; 2], period: usize, kinds: Option<&[usize]>) -> Vec<usize> {
    let (mut readers, mut members) = (vec![Vec::<usize>::new(); graph.tensors.len()], Vec::new());
    let mut is_read_by_member = vec![false; graph.tensors.len()];
    let ends = others.iter().flat_map(|&at| reads(&graph.body.ops[at])).chain(graph.body.results.iter().copied());
    ends.for_each(|end| is_read_by_member[end.0 as usize] = true);
    for (place, &at) in listed.iter().enumerate().rev() {
        let op = &graph.body.ops[at];
        let results = || op.results.iter().map(|result| result.0 as usize);
        let is_shared = |readers: &[usize]| match kinds {
            // What a layer hands to the ops after the last is read late too, but only there.
            None => readers.len() > 2 && readers[0] > place + period,
            Some(kinds) => readers.iter().enumerate().any(|(number, &late)| {
                let context = |place: usize| listed[place..].iter().take(SHORTEST).map(|&at| kinds[at]);
                let near = readers[number + 1..].iter().take_while(|&&early| late - early <= period + period / 4);
                near.filter(|&&early| late - early >= period - period / 4)
                    .any(|&early| context(early).eq(context(late)))
            }),
        };
        let is_member =
            !results().any(|result| is_shared(&readers[result])) && results().any(|result| is_read_by_member[result]);
        members.extend(is_member.then_some(at));
        for value in reads(op).into_iter().map(|value| value.0 as usize) {
            readers[value].push(place);
            is_read_by_member[value] |= is_member;
        }
    }
    members.reverse();
    members
}

/// The repeats among the ops of the body that `may_repeat`, those that save the most ops first. And, where ops all but repeat, the
/// place of the first that differs from the one a period before it.
pub fn find(graph: &Graph, may_repeat: &dyn Fn(&Op) -> bool) -> (Vec<Repeat>, Option<usize>) {
    let listed = Vec::from_iter((0..graph.body.ops.len()).filter(|&at| may_repeat(&graph.body.ops[at])));
    if listed.len() < MANY_TRIPS {
        return (Vec::new(), None);
    }
    let (kinds, mut counts) = (kinds(graph), HashMap::new());
    let (repeats, odd) = among(graph, &listed, &kinds, &[]);
    if !repeats.is_empty() {
        return (repeats, odd);
    }
    // What only two layers have in common is read too soon to be told from their own ops, but has no like.
    listed.iter().for_each(|&at| *counts.entry(kinds[at]).or_insert(0) += 1);
    let (common, single): (Vec<_>, Vec<_>) = listed.iter().partition(|&&at| counts[&kinds[at]] > 1);
    (among(graph, &common, &kinds, &single).0, odd)
}

/// The same among the `listed` ops, where some `others` are known to be in no loop.
fn among(graph: &Graph, listed: &[usize], kinds: &[usize], others: &[usize]) -> (Vec<Repeat>, Option<usize>) {
    let (mut latest, mut votes) = (HashMap::new(), HashMap::new());
    for (place, &at) in listed.iter().enumerate() {
        latest.insert(kinds[at], place).into_iter().for_each(|earlier| *votes.entry(place - earlier).or_insert(0) += 1);
    }
    let mut periods = Vec::from_iter(votes);
    periods.sort_by_key(|&(period, votes)| (std::cmp::Reverse(votes * period), period));
    let (mut repeats, mut odd) = (Vec::new(), None);
    let lists = periods.into_iter().take(PERIODS).flat_map(|(period, _)| {
        let mut lists =
            [None, Some(kinds)].map(|kinds| (period, members(graph, [listed, others], period, kinds))).to_vec();
        lists.dedup();
        lists
    });
    for (period, members) in lists {
        let recurs = Vec::from_iter(
            members.iter().zip(&members[period.min(members.len())..]).map(|(&a, &b)| kinds[a] == kinds[b]),
        );
        if recurs.len() >= FEWEST_SAVED.max(period)
            && recurs.iter().filter(|&&it| it).count() as f64 >= NEARLY * recurs.len() as f64
        {
            let inner = recurs.iter().position(|&it| it).zip(recurs.iter().rposition(|&it| it));
            odd = odd.or(inner
                .and_then(|(first, last)| (first..last).find(|&at| !recurs[at]))
                .map(|at| members[at + period]));
        }
        let mut start = 0;
        for run in recurs.chunk_by(PartialEq::eq) {
            let (trips, slack) = (run.len() / period + 1, run.len() % period);
            // The ops next to the layers may look like theirs, and so may a first or a last layer that reads otherwise.
            let firsts =
                (0..=slack).map(|skipped| (skipped, trips)).chain([(0, trips - 1), (period + slack, trips - 1)]);
            let reduces =
                |&at: &usize| matches!(&graph.body.ops[at].kind, OpKind::Kernel(it) if it.reduction.is_some());
            let is_product = |at: &&usize| reduces(at) && graph.body.ops[**at].operands.len() > 1;
            let ops = period + (OPS_A_PRODUCT - 1) * members[start..].iter().take(period).filter(is_product).count();
            let pays = |trips: usize| {
                period >= SHORTEST && trips.saturating_sub(1) * ops >= FEWEST_SAVED
                    || trips >= MANY_TRIPS && members[start..start + period].iter().any(reduces)
            };
            for (skipped, trips) in firsts.filter(|&(_, trips)| run[0] && pays(trips)) {
                repeats.push(Vec::from_iter(members[start + skipped..].chunks(period).take(trips).map(<[_]>::to_vec)));
            }
            start += run.len();
        }
    }
    repeats.sort_by_key(|repeat: &Repeat| std::cmp::Reverse((repeat.len() - 1) * repeat[0].len()));
    (repeats, odd)
}
