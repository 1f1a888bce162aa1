//! Builds a multicast on any graph, a round at a time. Every hop carries chunks that its sender has and its receiver
//! lacks, for as long as its links have room.
//!
//! A hop first offers the chunks whose origin is nearest, and among those the one with the fewest copies. So all chunks
//! spread at the same pace, and each neighbour of a GPU has a new chunk for it until the end. Where two hops would
//! offer the same chunk, a bipartite matching gives them different ones.

use petgraph::unionfind::UnionFind;

use super::Multicast;
use crate::job::Replicas;
use crate::{Job, Network};

/// A link carries at most this many chunks in a round, however much faster it is than the slowest. The limit trades the
/// use of very fast links for planning time. It was set by judgement, and not tuned.
const MOST_CHUNKS: f64 = 64.0;

/// The number of candidate chunks that a hop considers. A wider window gives the matching more choice, and takes
/// longer. It was set by judgement, and not tuned.
const WINDOW: usize = 8;
/// A hop is used only if it has this share of the rate of the slowest hop that is needed. A lower share adds bandwidth, but
/// lets slow hops lengthen every round. It was set by judgement, and not tuned.
const SLOWEST_SHARE: f64 = 0.75;
const LACKING: u16 = u16::MAX;

struct Hop {
    /// The sender's place in its group.
    from: usize,
    links: Vec<u32>,
    /// The receiver has all of the sender's chunks before this one.
    cursor: usize,
}

#[derive(Default)]
struct Member {
    /// The chunks that this rank holds, in order of arrival, and how many it held when the round began.
    chunks: Vec<u32>,
    settled: usize,
    /// For each chunk, the hops that it took to come, or `LACKING`.
    depths: Vec<u16>,
}

/// Returns `None` unless the job has groups, and hops connect each of them.
pub fn greedy(network: &Network<'_>, job: &Job, chunks: usize) -> Option<Multicast> {
    let mut multicast = Multicast::new(job, chunks, 1);
    for (number, group) in job.groups.iter().enumerate() {
        let is_own = |&chunk: &usize| matches!(job.segments[multicast.chunks[chunk].segment].replicas, Replicas::Group { group, .. } if group == number);
        let own = Vec::from_iter((0..multicast.chunks.len()).filter(is_own));
        let mut members =
            Vec::from_iter(group.iter().map(|_| Member { depths: vec![LACKING; own.len()], ..Member::default() }));
        for (at, &chunk) in own.iter().enumerate() {
            let origin = job.segments[multicast.chunks[chunk].segment].origin;
            members[group.iter().position(|&rank| rank == origin)?].take(at as u32, 0);
        }
        let (mut hops, slowest) = hops(network, group)?;
        let links = 0..network.topology.graph.edge_count() as u32;
        let room =
            Vec::from_iter(links.map(|link| (network.rate(link) / slowest).round().clamp(1.0, MOST_CHUNKS) as u32));
        let mut copies = vec![0; own.len()];
        for round in 0.. {
            if members.iter().all(|member| member.chunks.len() == own.len()) {
                break;
            }
            members.iter_mut().for_each(|member| member.settled = member.chunks.len());
            let (mut room, mut wanting) =
                (room.clone(), Vec::from_iter((0..group.len()).map(|at| (at + round) % group.len())));
            while !wanting.is_empty() {
                wanting.retain(|&to| {
                    let taken = serve(&mut members, to, (&mut hops[to], round), &mut room, &mut copies);
                    taken.iter().for_each(|&(from, chunk)| {
                        multicast.send(round, [group[from], group[to]], own[chunk as usize])
                    });
                    !taken.is_empty()
                });
            }
        }
    }
    (!job.groups.is_empty()).then_some(multicast)?.finish(network)
}

impl Member {
    fn take(&mut self, chunk: u32, depth: u16) {
        self.chunks.push(chunk);
        self.depths[chunk as usize] = depth;
    }
}

/// The hops into each member, and the rate of the slowest that is needed to join them all. Slower ones would hold up every
/// round, and are left out.
fn hops(network: &Network<'_>, group: &[usize]) -> Option<(Vec<Vec<Hop>>, f64)> {
    let hop = |to: usize, from: usize| Hop { from, links: network.links(group[from], &[group[to]]), cursor: 0 };
    let into = |(to, froms): (usize, Vec<usize>)| Vec::from_iter(froms.into_iter().map(|from| hop(to, from)));
    let mut hops = Vec::from_iter(network.sparse(group).into_iter().enumerate().map(into));
    let rate = |hop: &Hop| hop.links.iter().map(|&link| network.rate(link)).fold(f64::INFINITY, f64::min);
    let mut all = Vec::from_iter(
        hops.iter().enumerate().flat_map(|(to, hops)| hops.iter().map(move |hop| (rate(hop), hop.from, to))),
    );
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    // A route may be slower one way than the other, so a pair counts when its second hop comes.
    let (mut sets, mut seen) = (UnionFind::new(group.len()), rustc_hash::FxHashSet::default());
    let joining =
        Vec::from_iter(all.into_iter().filter(|&(_, a, b)| !seen.insert((a.min(b), a.max(b))) && sets.union(a, b)));
    let slowest = joining.last().filter(|_| joining.len() + 1 == group.len())?.0;
    hops.iter_mut().for_each(|hops| hops.retain(|hop| rate(hop) >= SLOWEST_SHARE * slowest));
    Some((hops, slowest))
}

/// Gives a member one chunk over each hop that has room, if it can. Returns their senders and numbers.
fn serve(
    members: &mut [Member],
    to: usize,
    (hops, round): (&mut [Hop], usize),
    room: &mut [u32],
    copies: &mut [u32],
) -> Vec<(usize, u32)> {
    let (mut offers, count) = (Vec::<(usize, Vec<u32>)>::new(), hops.len());
    for at in (0..count).map(|at| (at + round) % count) {
        let (hop, has) = (&mut hops[at], |chunk: u32| members[to].depths[chunk as usize] != LACKING);
        let held = &members[hop.from].chunks[..members[hop.from].settled];
        if hop.links.iter().any(|&link| room[link as usize] == 0) {
            continue;
        }
        hop.cursor += held[hop.cursor..].iter().take_while(|&&chunk| has(chunk)).count();
        let mut lacking =
            Vec::from_iter(held[hop.cursor..].iter().copied().filter(|&chunk| !has(chunk)).take(WINDOW.max(count)));
        lacking.sort_by_key(|&chunk| (members[hop.from].depths[chunk as usize], copies[chunk as usize]));
        if !lacking.is_empty() {
            hop.links.iter().for_each(|&link| room[link as usize] -= 1);
            offers.push((at, lacking));
        }
    }
    let mut picks = vec![None; offers.len()];
    (0..offers.len()).for_each(|offer| _ = augment(&offers, offer, &mut picks, &mut vec![false; offers.len()]));
    let mut taken = Vec::new();
    for ((at, _), pick) in offers.iter().zip(picks) {
        match pick {
            Some(chunk) => {
                let from = hops[*at].from;
                members[to].take(chunk, members[from].depths[chunk as usize] + 1);
                copies[chunk as usize] += 1;
                taken.push((from, chunk));
            }
            None => hops[*at].links.iter().for_each(|&link| room[link as usize] += 1),
        }
    }
    taken
}

/// Finds an augmenting path: an offer gets its first free chunk, or else one whose holder can take another.
fn augment(offers: &[(usize, Vec<u32>)], offer: usize, picks: &mut [Option<u32>], tried: &mut [bool]) -> bool {
    tried[offer] = true;
    let free = offers[offer].1.iter().copied().find(|&chunk| !picks.contains(&Some(chunk)));
    let freed = || {
        offers[offer].1.iter().copied().find(|&chunk| {
            let holder = picks.iter().position(|&pick| pick == Some(chunk));
            holder.is_some_and(|holder| !tried[holder] && augment(offers, holder, picks, tried))
        })
    };
    let found = free.or_else(freed);
    picks[offer] = found.or(picks[offer]);
    found.is_some()
}
