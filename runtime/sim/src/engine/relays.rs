//! The routers that compute nothing: those that pass wires on between regions, and those by which a region spans holes. They
//! never switch. And the host channels, which join wafers and stream weights.
//!
//! The band at each end of a path has its own copy of the buffer of the link there, and mail keeps the two alike.

use std::collections::{HashMap, VecDeque};

use waferc_fabric::artifact::Artifact;
use waferc_fabric::routing::Direction;
use waferc_fabric::wire::Gate;

use super::fifo::Slot;
use super::routers::Letter;
use super::routers::neighbour;
use crate::Fault;
use crate::processor::{Mark, Program};

/// One link of one path, with the buffer at its far end.
struct Leg {
    wavelets: VecDeque<Slot>,
    capacity: usize,
    latency: u64,
    /// The cycles from one wavelet to the next, and the first in which another may enter.
    pace: u64,
    ready_from: u64,
    /// The physical link, which other paths may want too.
    link: usize,
    /// The cycle after the last in which a wavelet entered it.
    rested_from: u64,
}

/// One colour at one port of a PE.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct End {
    region: usize,
    pe: [u32; 2],
    port: Direction,
    color: u8,
}

impl End {
    fn tell(self, letters: &mut Vec<(usize, Letter)>, wavelet: Option<Slot>) {
        let Self { region, pe, port, color } = self;
        letters.push((region, Letter { pe, port, color, wavelet }));
    }
}

/// One colour's way through relays, from a PE or from the host.
struct Path {
    from: Option<End>,
    to: End,
    legs: Vec<Leg>,
    /// The wavelets that have not entered the last leg.
    underway: usize,
}

/// A wavelet's claim on a link, of which the least wins: since when its colour has rested, that colour, its path and its leg.
type Bid = (u64, u8, usize, usize);

/// Gives the next word of one of the host's channels, if any is left.
type Feed<'a> = dyn FnMut(usize) -> Result<Option<u32>, Fault> + 'a;

pub(crate) struct Relays<'a> {
    artifact: &'a Artifact,
    /// The host's channels come first. A path within a region is made when its first wavelet comes.
    paths: Vec<Path>,
    feeds: usize,
    /// The path that starts at each end, and that which leads to it.
    starts: HashMap<End, usize>,
    finishes: HashMap<End, usize>,
    /// Those with wavelets underway.
    busy: Vec<usize>,
    /// The number of each physical link, by its wafer and its ends; and the best bid for each in this cycle.
    links: HashMap<(u32, [[u32; 2]; 2]), usize>,
    bids: Vec<Option<Bid>>,
    /// The next cycle in which a wavelet may move.
    pub next: Option<u64>,
    pub hops: u64,
    /// For the regions, each with its number.
    pub letters: Vec<(usize, Letter)>,
}

impl<'a> Relays<'a> {
    pub fn new(artifact: &'a Artifact, programs: &[Program]) -> Self {
        let (paths, starts, finishes, busy, links, bids, letters) = Default::default();
        let mut relays =
            Self { artifact, paths, feeds: 0, starts, finishes, busy, links, bids, next: None, hops: 0, letters };
        let Artifact { wires, regions, target, .. } = artifact;
        let end = |region: u32, row, color| End { region: region as usize, pe: [0, row], port: Direction::West, color };
        for gate in programs[0].gates.iter().filter(|gate| gate.other.is_none()) {
            let leg = relays.leg((u32::MAX, [[gate.row, 1]; 2]), gate.latency, target.host_word_cycles);
            relays.add(None, end(0, gate.row, gate.color), vec![leg]);
            (relays.feeds, relays.next) = (relays.feeds + 1, Some(0));
        }
        for (index, wire) in (0..).zip(wires) {
            let mut legs = Vec::new();
            for (wafer, positions) in wire.stretches(regions) {
                if !legs.is_empty() {
                    let key = (u32::MAX, [[index, 0]; 2]);
                    legs.push(relays.leg(key, target.wafer_latency.max(1), target.host_word_cycles));
                }
                legs.extend(relays.legs_along(wafer, &positions));
            }
            let [from, to] = [wire.from, wire.to].map(|Gate { region, row, .. }| end(region, row, wire.color.0));
            relays.add(Some(from), to, legs);
        }
        relays
    }

    fn leg(&mut self, key: (u32, [[u32; 2]; 2]), latency: u32, pace: u32) -> Leg {
        let (link, capacity) =
            (*self.links.entry(key).or_insert(self.bids.len()), self.artifact.target.router_buffer + latency);
        self.bids.resize(self.links.len(), None);
        let (capacity, latency, pace) = (capacity as usize, latency.into(), pace.into());
        Leg { wavelets: VecDeque::new(), capacity, latency, pace, link, rested_from: 0, ready_from: 0 }
    }

    fn legs_along(&mut self, wafer: u32, positions: &[[u32; 2]]) -> Vec<Leg> {
        let target = &self.artifact.target;
        positions
            .array_windows()
            .map(|&step| self.leg((wafer, step), target.link_cycles(step[0], step[1]), 1))
            .collect()
    }

    fn add(&mut self, from: Option<End>, to: End, legs: Vec<Leg>) -> usize {
        let index = self.paths.len();
        self.starts.extend(from.map(|from| (from, index)));
        self.finishes.insert(to, index);
        self.paths.push(Path { from, to, legs, underway: 0 });
        index
    }

    /// The path from a PE to its neighbour beyond a hole.
    fn span(&mut self, from: End) -> usize {
        let region = &self.artifact.regions[from.region];
        let pe = neighbour(region, from.pe, from.port).expect("any other path is a wire");
        let legs = self.legs_along(region.binding.number, &region.binding.path(from.pe, from.port));
        self.add(Some(from), End { pe, port: from.port.opposite(), ..from }, legs)
    }

    pub fn slots(&self) -> usize {
        self.paths.iter().flat_map(|path| &path.legs).map(|leg| leg.capacity).sum()
    }

    /// Follows the regions' own cycle `now`.
    #[inline]
    pub fn cycle(&mut self, now: u64, host: &mut Feed) -> Result<(), Fault> {
        if self.next == Some(now) {
            self.route(now);
            self.feed(now, host)?;
        }
        Ok(())
    }

    /// Takes a letter that a region has written in cycle `now`, after their own.
    pub fn receive(&mut self, now: u64, region: usize, Letter { pe, port, color, wavelet }: Letter) {
        self.next = Some(now + 1);
        let end = End { region, pe, port, color };
        let Some(wavelet) = wavelet else {
            self.paths[self.finishes[&end]].legs.last_mut().and_then(|leg| leg.wavelets.pop_front());
            return;
        };
        let index = self.starts.get(&end).copied().unwrap_or_else(|| self.span(end));
        let path = &mut self.paths[index];
        path.legs[0].wavelets.push_back(wavelet);
        self.busy.extend((path.underway == 0).then_some(index));
        path.underway += 1;
    }

    /// Sends a word on each of the host's channels that is ready for one.
    fn feed(&mut self, now: u64, host: &mut Feed) -> Result<(), Fault> {
        for (channel, Path { to, legs, .. }) in self.paths[..self.feeds].iter_mut().enumerate() {
            let leg = &mut legs[0];
            if leg.wavelets.len() >= leg.capacity {
                continue;
            } else if leg.ready_from <= now {
                let Some(word) = host(channel)? else { continue };
                let wavelet = Slot::new(now + leg.latency, word, Mark::Data);
                leg.wavelets.push_back(wavelet);
                leg.ready_from = now + leg.pace;
                to.tell(&mut self.letters, Some(wavelet));
            }
            self.next = Some(self.next.map_or(leg.ready_from, |next| next.min(leg.ready_from)));
        }
        Ok(())
    }

    fn route(&mut self, now: u64) {
        let (mut wanted, mut next) = (Vec::new(), u64::MAX);
        for &index in &self.busy {
            let Path { to, legs, .. } = &self.paths[index];
            for (at, [behind, ahead]) in legs.array_windows().enumerate() {
                let Some(front) = behind.wavelets.front().filter(|_| ahead.wavelets.len() < ahead.capacity) else {
                    continue;
                };
                let ready = front.time().max(ahead.ready_from);
                next = next.min(ready.max(now + 1));
                if ready <= now {
                    let (bid, best) = ((ahead.rested_from, to.color, index, at), &mut self.bids[ahead.link]);
                    wanted.extend(best.is_none().then_some(ahead.link));
                    *best = Some(best.map_or(bid, |best| best.min(bid)));
                }
            }
        }
        self.next = Some(next).filter(|&next| next < u64::MAX);
        self.hops += wanted.len() as u64;
        for (.., index, at) in wanted.into_iter().filter_map(|link| self.bids[link].take()) {
            let Path { from, to, legs, underway } = &mut self.paths[index];
            let wavelet = legs[at].wavelets.pop_front().expect("it has bid");
            let ahead = &mut legs[at + 1];
            let passed = Slot::new(now + ahead.latency, wavelet.word, wavelet.mark());
            ahead.wavelets.push_back(passed);
            (ahead.rested_from, ahead.ready_from) = (now + 1, now + ahead.pace);
            from.filter(|_| at == 0).into_iter().for_each(|from| from.tell(&mut self.letters, None));
            if at + 2 == legs.len() {
                *underway -= 1;
                to.tell(&mut self.letters, Some(passed));
            }
        }
        self.busy.retain(|&index| self.paths[index].underway > 0);
    }
}
