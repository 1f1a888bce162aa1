//! Schedules for messages: the paths that each may take, and the plan that `runtime/skew.cc` makes of them.

use rustc_hash::FxHashMap;
use waferc_cuda_runtime::skew::{Leg, Path, Planner, Routes, Settings};

use crate::job::Message;
use crate::{Buffer, Job, Move, Network, Place, Round, Schedule, Transfer};

/// A message of up to this size takes one path, because relaying a small one costs more latency than it saves. The
/// figure is NIMBLE's.
pub const WHOLE_BYTES: u32 = 1_000_000;
/// The most paths of one pair: one for each rail of a usual host. More paths balance larger domains better, and slow
/// the run-time planner.
const MOST_PATHS: usize = 8;
/// In a cluster of more GPUs than this, each pair has one path, because the planner's table grows with the square of
/// the ranks. It was set by judgement, and not tuned.
pub const MOST_RANKS: usize = 256;

/// The paths from one GPU to another, each as its stops. The default path comes first, and then those among which a
/// message is split. To another domain there is one for each rail. Within a domain there is one through each GPU that
/// is wired to the sender.
///
/// A split never leaves forwarding to PXN. All that one host has for another on a rail is then one flow, and gets its fair
/// share of a NIC however many senders it has.
pub fn candidate_paths(network: &Network<'_>, from: usize, to: usize) -> Vec<Vec<usize>> {
    let (plain, mut paths) = (network.walk(from, to), vec![network.forwarded(from, to)]);
    let (beside, longest) =
        (if network.ranks() > MOST_RANKS { &[][..] } else { network.domain(to) }, paths[0].len() + 2);
    // Pairs start from different places, so that all of a large domain's rails are on offer.
    let first = (from * MOST_PATHS + to) % beside.len().max(1);
    for relay in beside[first..].iter().chain(&beside[..first]).copied().filter(|&relay| relay != from && relay != to) {
        let stops = match network.domains[from] == network.domains[to] {
            _ if paths.len() == MOST_PATHS => break,
            true if network.is_wired(from, relay) && network.hop(from, relay).is_some() => {
                [vec![relay], network.walk(relay, to)].concat()
            }
            false if network.rails[relay] != network.rails[to] => {
                [network.forwarded(from, relay), network.walk(relay, to)].concat()
            }
            _ => continue,
        };
        let is_simple = stops.iter().enumerate().all(|(at, stop)| *stop != from && !stops[..at].contains(stop));
        if is_simple && stops.len() <= longest && !paths.contains(&stops) {
            paths.push(stops);
        }
    }
    if paths.len() == 1 { vec![plain] } else { [vec![plain], paths].concat() }
}

/// The planner's table, for the pairs that are `wanted`. With no `chunks` it chooses them.
pub fn routes(
    network: &Network<'_>,
    chunks: Option<usize>,
    whole_bytes: u32,
    wanted: impl Fn(usize, usize) -> bool,
) -> Routes {
    let (software, last) = (&network.software, network.ranks() - 1);
    let rates = Vec::from_iter((0..network.topology.graph.edge_count() as u32).map(|link| network.rate(link)));
    // A round is as long as a send from the first GPU toward the last.
    let next = Some(last).filter(|&last| last > 0).map(|last| network.walk(0, last)).unwrap_or_default();
    let wire_us = network.latency_us(&network.links(0, &next)) / next.len().max(1) as f64;
    let round_us =
        software.calls_us(2 * network.ranks()) + software.message_us(f64::MAX, network.domains[last] != 0) + wire_us;
    let settings = Settings { whole_bytes, round_us, chunks: chunks.unwrap_or(0) as u32 };
    Routes::new(network.ranks(), &rates, settings, |from, to| {
        let path = |stops: Vec<usize>| Path {
            relays: stops[..stops.len() - 1].iter().map(|&it| it as u32).collect(),
            links: network.links(from, &stops),
        };
        if from != to && wanted(from, to) {
            candidate_paths(network, from, to).into_iter().map(path).collect()
        } else {
            Vec::new()
        }
    })
}

/// What the planner does with a job's messages, the first time that it sees them.
pub fn planned(routes: &Routes, job: &Job) -> Schedule {
    let mut planner = Planner::new(routes);
    let plan = planner.plan(&job.matrix(), grain(job), None);
    schedule(job, plan.legs, plan.scratch_bytes)
}

/// The unit in which messages are cut. The messages of a job with groups are all equal, and are cut into a few equal
/// parts, as MSCCL needs.
fn grain(job: &Job) -> u64 {
    let block = job.messages.first().filter(|_| !job.groups.is_empty()).map_or(0, |message| message.bytes);
    let coarse = (block / 256).checked_ilog2().map_or(1, |bits| 1 << bits.min(block.trailing_zeros()));
    coarse.max(job.grain).max(waferc_cuda_runtime::skew::GRAIN)
}

/// Sends every message in one NCCL group, as NCCL's users do. Returns `None` if a pair has no hop.
pub fn at_once(network: &Network<'_>, job: &Job) -> Option<Schedule> {
    let leg = |it: &Message| {
        let ([from, to], bytes) = ([it.from as u32, it.to as u32], it.bytes);
        network.hop(it.from, it.to).map(|_| Leg {
            round: 0,
            from,
            to,
            origin: from,
            destination: to,
            offset: 0,
            bytes,
            source: 0,
            target: 0,
        })
    };
    Some(schedule(job, &job.messages.iter().filter(|it| it.from != it.to).map(leg).collect::<Option<Vec<_>>>()?, 0))
}

pub(crate) fn schedule(job: &Job, legs: &[Leg], scratch_bytes: u64) -> Schedule {
    let messages = FxHashMap::from_iter(job.messages.iter().map(|it| ([it.from as u32, it.to as u32], it)));
    let place = |buffer, offset| Place { buffer, offset };
    let own = |it: &Message| Move {
        rank: it.from as u32,
        target: place(Buffer::Output, it.target),
        sources: vec![place(Buffer::Input, it.source)],
        bytes: it.bytes,
    };
    let mut rounds = vec![Round::default(); legs.last().map_or(0, |leg| leg.round as usize) + 1];
    rounds[0].moves = job.messages.iter().filter(|it| it.from == it.to).map(own).collect();
    let mut legs = Vec::from_iter(legs);
    legs.sort_by_key(|leg| (leg.round, leg.from, leg.to));
    for &Leg { round, from, to, origin, destination, offset, bytes, source, target } in legs {
        let (message, round) = (messages[&[origin, destination]], &mut rounds[round as usize]);
        let source =
            if from == origin { place(Buffer::Input, message.source + offset) } else { place(Buffer::Scratch, source) };
        let target = if to == destination {
            place(Buffer::Output, message.target + offset)
        } else {
            place(Buffer::Scratch, target)
        };
        round.transfers.push(Transfer { from, to, source, target, bytes });
        round.chunks.push([from, to, origin * job.ranks as u32 + destination]);
    }
    Schedule { rounds, scratch_bytes }
}
