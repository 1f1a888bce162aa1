//! The routers outside the regions, which pass wires on. They never switch, and their cores are idle.
//!
//! A gate's band has its own copy of the buffer of the link at the gate, and mail keeps the two alike.

use std::collections::{BTreeMap, VecDeque};

use waferc_fabric::artifact::Artifact;
use waferc_fabric::routing::Direction;
use waferc_fabric::wire::{Gate, Wire};

use super::band::Letter;
use super::fifo::Slot;
use super::region::Engine;

/// One link of one wire, with the buffer at its far end.
struct Leg {
    wavelets: VecDeque<Slot>,
    capacity: usize,
    latency: u64,
    /// The physical link, which other wires may want too.
    link: usize,
    /// The cycle after the last in which a wavelet entered it.
    rested_from: u64,
}

pub(super) struct Relays<'a> {
    wires: &'a [Wire],
    legs: Vec<Vec<Leg>>,
    /// For each physical link, the cycle after its last use.
    links: Vec<u64>,
    /// The next cycle in which a wavelet may move.
    pub next: Option<u64>,
    pub hops: u64,
}

impl<'a> Relays<'a> {
    pub fn new(Artifact { wires, regions, target, .. }: &'a Artifact) -> Self {
        let mut links = BTreeMap::new();
        let mut leg = |&[from, to]: &[[u32; 2]; 2]| {
            let (latency, next) = (target.link_cycles(from, to), links.len());
            let (capacity, link) =
                ((target.router_buffer + latency) as usize, *links.entry([from, to]).or_insert(next));
            Leg { wavelets: VecDeque::new(), capacity, latency: latency.into(), link, rested_from: 0 }
        };
        let legs = wires.iter().map(|wire| wire.path(regions).array_windows().map(&mut leg).collect()).collect();
        Self { wires, legs, links: vec![0; links.len()], next: None, hops: 0 }
    }

    pub fn slots(&self) -> usize {
        self.legs.iter().flatten().map(|leg| leg.capacity).sum()
    }

    /// Follows the regions' own cycle `now`.
    #[inline]
    pub fn cycle(&mut self, now: u64, regions: &mut [Engine]) {
        if self.wires.is_empty() {
            return;
        }
        if self.next == Some(now) {
            self.route(now, regions);
        }
        for Engine { program, bands, .. } in regions {
            for letter in bands.iter_mut().flat_map(|band| band.mail[Direction::West as usize].drain(..)) {
                let gate = program.gate([0, letter.place], letter.color, Direction::West).expect("it came through one");
                let legs = &mut self.legs[gate.wire];
                match letter.wavelet {
                    Some(wavelet) => legs[0].wavelets.push_back(wavelet),
                    None => _ = legs.last_mut().and_then(|leg| leg.wavelets.pop_front()),
                }
                self.next = Some(now + 1);
            }
        }
    }

    fn route(&mut self, now: u64, regions: &mut [Engine]) {
        let (mut bids, mut next) = (Vec::new(), u64::MAX);
        for (index, legs) in self.legs.iter().enumerate() {
            for (at, [behind, ahead]) in legs.array_windows().enumerate() {
                match behind.wavelets.front().filter(|_| ahead.wavelets.len() < ahead.capacity) {
                    Some(front) if front.time() > now => next = next.min(front.time()),
                    Some(_) => bids.push((ahead.rested_from, self.wires[index].color, index, at)),
                    None => {}
                }
            }
        }
        self.next = if bids.is_empty() { Some(next).filter(|&next| next < u64::MAX) } else { Some(now + 1) };
        bids.sort_unstable();
        for (_, color, index, at) in bids {
            let (wire, legs) = (&self.wires[index], &mut self.legs[index]);
            if std::mem::replace(&mut self.links[legs[at + 1].link], now + 1) > now {
                continue;
            }
            let wavelet = legs[at].wavelets.pop_front().expect("it has bid");
            let ahead = &mut legs[at + 1];
            let passed = Slot::new(now + ahead.latency, wavelet.word, wavelet.mark());
            ahead.wavelets.push_back(passed);
            (ahead.rested_from, self.hops) = (now + 1, self.hops + 1);
            let mut tell = |Gate { region, row, .. }, wavelet| {
                let letter = Letter { place: row, color: color.0, wavelet };
                regions[region as usize].band_of(row).receive(Direction::West, letter);
            };
            if at == 0 {
                tell(wire.from, None);
            }
            if at + 2 == legs.len() {
                tell(wire.to, Some(passed));
            }
        }
    }
}
