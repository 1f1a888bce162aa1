//! Floods in which each chunk follows a fixed tree, a round behind the chunk before it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Flood;
use crate::{Job, Kind, Network};

/// Each origin sends to every home itself, at once.
pub fn direct(network: &Network<'_>, job: &Job) -> Option<Flood> {
    let mut flood = Flood::new(job, 1, 1);
    for number in 0..flood.chunks.len() {
        let parcel = &job.parcels[flood.chunks[number].parcel];
        job.homes(parcel)
            .filter(|home| home.0 != parcel.origin)
            .for_each(|(to, _)| flood.send(0, [parcel.origin, to], number));
    }
    flood.finish(network)
}

/// A chunk goes along its origin's rail, once to each domain that wants it, and fans out there. Domains pass it on in a
/// tree, each to `arity` others. A root's chunks first go to the GPUs beside it, so as to use all their rails.
pub fn along_rails(network: &Network<'_>, job: &Job, phases: usize, arity: usize) -> Option<Flood> {
    let is_rooted = matches!(job.kind, Kind::Broadcast | Kind::Reduce);
    let beside =
        |team: &Vec<usize>| team.iter().filter(|&&rank| network.domains[rank] == network.domains[team[0]]).count();
    let lanes = job.teams.iter().map(beside).min().filter(|_| is_rooted).unwrap_or(1);
    let (mut flood, mut homes, mut last) = (Flood::new(job, phases, lanes), Vec::new(), usize::MAX);
    for number in 0..flood.chunks.len() {
        let (chunk, origin) = (flood.chunks[number], job.parcels[flood.chunks[number].parcel].origin);
        if std::mem::replace(&mut last, chunk.parcel) != chunk.parcel {
            homes = by_domain(network, origin, job.homes(&job.parcels[chunk.parcel]).map(|home| home.0));
        }
        let (own, start) = (&homes[0], chunk.phase + usize::from(lanes > 1));
        let lane = if lanes > 1 { own[chunk.lane] } else { origin };
        let others = own.iter().copied().filter(|&to| to != origin && to != lane);
        if lane == origin && lanes > 1 {
            // A root's links are full already, so the others pass this chunk on, each to two.
            let others = Vec::from_iter([origin].into_iter().chain(others));
            (1..others.len())
                .for_each(|at| flood.send(chunk.phase + at.ilog2() as usize, [others[at / 2], others[at]], number));
        } else {
            (lane != origin).then(|| flood.send(chunk.phase, [origin, lane], number));
            others.for_each(|to| flood.send(start, [lane, to], number));
        }

        // Each domain's relay, and the round from which it has the chunk.
        let mut relays = vec![(lane, start)];
        for (at, ranks) in homes[1..].iter().enumerate() {
            let ((parent, round), relay) = (relays[at / arity], network.across(lane, ranks[0]).unwrap_or(ranks[0]));
            flood.send(round, [parent, relay], number);
            ranks.iter().filter(|&&to| to != relay).for_each(|&to| flood.send(round + 1, [relay, to], number));
            relays.push((relay, round + 1));
        }
    }
    flood.finish(network)
}

/// The ranks in each domain, that of `origin` first, even if it has none, and the others in turn after it.
fn by_domain(network: &Network<'_>, origin: usize, ranks: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut domains = BTreeMap::from([(0, Vec::new())]);
    ranks.for_each(|rank| {
        domains.entry(network.domains[rank].wrapping_sub(network.domains[origin])).or_default().push(rank)
    });
    domains.into_values().collect()
}

/// A chunk takes the shortest walks to its homes, and is copied where they part. This serves on any network.
pub fn shortest(network: &Network<'_>, job: &Job, phases: usize) -> Option<Flood> {
    let mut flood = Flood::new(job, phases, 1);
    for number in 0..flood.chunks.len() {
        let (phase, parcel) = (flood.chunks[number].phase, &job.parcels[flood.chunks[number].parcel]);
        let mut ready = FxHashMap::from_iter([(parcel.origin, phase)]);
        for (home, _) in job.homes(parcel) {
            let walk = std::iter::successors(Some(home), |&rank| Some(network.before(parcel.origin, rank)));
            for to in Vec::from_iter(walk.take_while(|rank| !ready.contains_key(rank))).into_iter().rev() {
                let from = network.before(parcel.origin, to);
                flood.send(ready[&from], [from, to], number);
                ready.insert(to, ready[&from] + 1);
            }
        }
    }
    flood.finish(network)
}
