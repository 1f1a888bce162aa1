//! The rings and chains that NCCL would find among a group's GPUs.

use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Network;

/// The most GPUs that the search for one ring visits. A higher limit may find more rings on irregular wiring, and takes
/// longer. It was set by judgement, and not tuned.
const RING_SEARCH: usize = 20_000;
/// The most rings that are kept, as NCCL too limits its channels.
const MOST_RINGS: usize = 32;

/// For each channel, the order in which it passes each domain's GPUs. Channels enter a domain at different GPUs, and so use
/// all its rails.
pub fn channels(network: &Network<'_>, group: &[usize]) -> Vec<Vec<Vec<usize>>> {
    let mut parts = Vec::<Vec<usize>>::new();
    for &rank in group {
        match parts.iter_mut().rev().find(|part| network.domains[part[0]] == network.domains[rank]) {
            Some(part) => part.push(rank),
            None => parts.push(vec![rank]),
        }
    }
    let rings = Vec::from_iter(parts.iter().map(|part| rings(network, part)));
    let entries = if parts.len() > 1 { parts.iter().map(Vec::len).min().unwrap_or(1) } else { 1 };
    let chain = |channel: usize, (part, rings): (&Vec<usize>, &Vec<Vec<usize>>)| {
        let mut ring = rings[channel % rings.len()].clone();
        let entry = ring.iter().position(|&rank| rank == part[channel % entries]);
        ring.rotate_left(entry.unwrap_or(0));
        ring
    };
    let count = rings.iter().map(Vec::len).max().unwrap_or(1).next_multiple_of(entries);
    (0..count).map(|channel| parts.iter().zip(&rings).map(|it| chain(channel, it)).collect()).collect()
}

/// As many rings over direct links as a bounded search finds, no two on one link; or else one, in order of rank.
fn rings(network: &Network<'_>, part: &[usize]) -> Vec<Vec<usize>> {
    let wired = |&from: &usize| {
        network.topology.graph.edges(NodeIndex::new(from)).map(move |it| (from, it.target().index(), it.weight().gbs))
    };
    let links =
        Vec::from_iter(part.iter().flat_map(wired).filter(|link| link.1 < network.ranks() && part.contains(&link.1)));
    let (slowest, mut free) =
        (links.iter().map(|link| link.2).fold(f64::INFINITY, f64::min), FxHashMap::<_, Vec<_>>::default());
    for (from, to, gbs) in links {
        free.entry(from)
            .or_default()
            .extend(std::iter::repeat_n(to, ((gbs / slowest).round() as usize).min(MOST_RINGS)));
    }
    let mut found = Vec::new();
    while let Some(ring) = search(&free, part).filter(|_| found.len() < MOST_RINGS) {
        for (at, from) in ring.iter().enumerate() {
            let targets = free.get_mut(from).expect("the ring leaves it");
            targets.iter().position(|&to| to == ring[(at + 1) % ring.len()]).map(|used| targets.remove(used));
        }
        found.push(ring);
    }
    if found.is_empty() { vec![part.to_vec()] } else { found }
}

/// Searches depth first for a ring, and tries the GPU with the fewest onward links first.
fn search(free: &FxHashMap<usize, Vec<usize>>, part: &[usize]) -> Option<Vec<usize>> {
    let (mut ring, mut visited, mut choices) = (Vec::new(), FxHashSet::default(), vec![vec![part[0]]]);
    let targets = |rank: usize| free.get(&rank).map_or(&[][..], Vec::as_slice);
    for _ in 0..RING_SEARCH {
        let Some(rank) = choices.last_mut()?.pop() else {
            choices.pop();
            visited.remove(&ring.pop()?);
            continue;
        };
        ring.push(rank);
        visited.insert(rank);
        if ring.len() == part.len() && targets(rank).contains(&part[0]) {
            return Some(ring);
        }
        let onward = |rank: usize| targets(rank).iter().copied().filter(|it| !visited.contains(it));
        let mut next = Vec::from_iter(onward(rank));
        next.sort_by_key(|&it| (std::cmp::Reverse(onward(it).count()), it));
        next.dedup();
        choices.push(next);
    }
    None
}
