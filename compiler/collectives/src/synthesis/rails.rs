//! Multicasts in which each chunk follows a fixed tree, a round behind the chunk before it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Multicast;
use crate::{Job, Kind, Network};

/// Each origin sends directly to every replica, in one round.
pub fn direct(network: &Network<'_>, job: &Job) -> Option<Multicast> {
    let mut multicast = Multicast::new(job, 1, 1);
    for number in 0..multicast.chunks.len() {
        let segment = &job.segments[multicast.chunks[number].segment];
        job.replicas(segment)
            .filter(|replica| replica.0 != segment.origin)
            .for_each(|(to, _)| multicast.send(0, [segment.origin, to], number));
    }
    multicast.finish(network)
}

/// A chunk goes along its origin's rail, once to each domain that wants it, and fans out there. Domains pass it on in a
/// tree, each to `arity` others. A root's chunks first go to the GPUs beside it, so as to use all their rails.
pub fn along_rails(network: &Network<'_>, job: &Job, phases: usize, arity: usize) -> Option<Multicast> {
    let is_rooted = matches!(job.kind, Kind::Broadcast | Kind::Reduce);
    let beside =
        |group: &Vec<usize>| group.iter().filter(|&&rank| network.domains[rank] == network.domains[group[0]]).count();
    let lanes = job.groups.iter().map(beside).min().filter(|_| is_rooted).unwrap_or(1);
    let (mut multicast, mut replicas, mut last) = (Multicast::new(job, phases, lanes), Vec::new(), usize::MAX);
    for number in 0..multicast.chunks.len() {
        let (chunk, origin) = (multicast.chunks[number], job.segments[multicast.chunks[number].segment].origin);
        if std::mem::replace(&mut last, chunk.segment) != chunk.segment {
            replicas = by_domain(network, origin, job.replicas(&job.segments[chunk.segment]).map(|replica| replica.0));
        }
        let (own, start) = (&replicas[0], chunk.phase + usize::from(lanes > 1));
        let lane = if lanes > 1 { own[chunk.lane] } else { origin };
        let others = own.iter().copied().filter(|&to| to != origin && to != lane);
        if lane == origin && lanes > 1 {
            // A root's links are full already, so the others pass this chunk on, each to two.
            let others = Vec::from_iter([origin].into_iter().chain(others));
            (1..others.len())
                .for_each(|at| multicast.send(chunk.phase + at.ilog2() as usize, [others[at / 2], others[at]], number));
        } else {
            (lane != origin).then(|| multicast.send(chunk.phase, [origin, lane], number));
            others.for_each(|to| multicast.send(start, [lane, to], number));
        }

        // Each domain's relay, and the round from which it has the chunk.
        let mut relays = vec![(lane, start)];
        for (at, ranks) in replicas[1..].iter().enumerate() {
            let ((parent, round), relay) = (relays[at / arity], network.across(lane, ranks[0]).unwrap_or(ranks[0]));
            multicast.send(round, [parent, relay], number);
            ranks.iter().filter(|&&to| to != relay).for_each(|&to| multicast.send(round + 1, [relay, to], number));
            relays.push((relay, round + 1));
        }
    }
    multicast.finish(network)
}

/// The ranks in each domain, that of `origin` first, even if it has none, and the others in turn after it.
fn by_domain(network: &Network<'_>, origin: usize, ranks: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut domains = BTreeMap::from([(0, Vec::new())]);
    ranks.for_each(|rank| {
        domains.entry(network.domains[rank].wrapping_sub(network.domains[origin])).or_default().push(rank)
    });
    domains.into_values().collect()
}

/// Each chunk takes the shortest walks to its replicas, and is copied where they branch. This works on any network.
pub fn shortest(network: &Network<'_>, job: &Job, phases: usize) -> Option<Multicast> {
    let mut multicast = Multicast::new(job, phases, 1);
    for number in 0..multicast.chunks.len() {
        let (phase, segment) = (multicast.chunks[number].phase, &job.segments[multicast.chunks[number].segment]);
        let mut ready = FxHashMap::from_iter([(segment.origin, phase)]);
        for (replica, _) in job.replicas(segment) {
            let walk = std::iter::successors(Some(replica), |&rank| Some(network.before(segment.origin, rank)));
            for to in Vec::from_iter(walk.take_while(|rank| !ready.contains_key(rank))).into_iter().rev() {
                let from = network.before(segment.origin, to);
                multicast.send(ready[&from], [from, to], number);
                ready.insert(to, ready[&from] + 1);
            }
        }
    }
    multicast.finish(network)
}
