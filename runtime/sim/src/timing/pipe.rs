//! One buffer of every PE in a tile, from its reader's side. It counts wavelets, and marks the few that are not plain data.

use super::bits::{Bits, Counter, LANES};

/// Two planes that say what some wavelets are: with the first alone a word that is known, with the second alone a
/// `control`, and with both an `advance`.
pub(super) type Tags = [Bits; 2];

#[derive(Clone)]
pub(super) struct Pipe {
    /// The wavelets that have arrived.
    pub held: Counter,
    /// What arrives, by cycle modulo a power of two; and the cycle after the last in which anything does.
    coming: Box<[Bits]>,
    pub quiet_from: u64,
    coming_tags: Vec<Tags>,
    untagged_from: u64,
    /// By place from the front, as far as there are any.
    tags: Vec<Tags>,
    /// For counters: by lane, when a wavelet last arrived at an empty buffer.
    pub since: Vec<u64>,
}

impl Pipe {
    pub fn new(capacity: u32, latency: u32, is_counted: bool) -> Box<Self> {
        let coming = vec![Bits::NONE; (latency as usize + 1).next_power_of_two()].into();
        let (held, since, [coming_tags, tags]) =
            (Counter::new(capacity), vec![0; LANES * usize::from(is_counted)], Default::default());
        Box::new(Self { held, coming, quiet_from: 0, coming_tags, untagged_from: 0, tags, since })
    }

    #[inline(always)]
    fn slot(&self, time: u64) -> usize {
        time as usize & (self.coming.len() - 1)
    }

    #[inline(always)]
    pub fn push(&mut self, lanes: Bits, arrival: u64) {
        self.coming[self.slot(arrival)] |= lanes;
        self.quiet_from = self.quiet_from.max(arrival + 1);
    }

    /// Marks some wavelets that have been pushed.
    #[inline(always)]
    pub fn tag(&mut self, [first, second]: Tags, arrival: u64) {
        self.coming_tags.resize(self.coming.len(), Tags::default());
        let slot = self.slot(arrival);
        self.coming_tags[slot] = [self.coming_tags[slot][0] | first, self.coming_tags[slot][1] | second];
        self.untagged_from = self.untagged_from.max(arrival + 1);
    }

    /// Must be called in every cycle before `quiet_from`.
    #[inline(always)]
    pub fn arrive(&mut self, now: u64) {
        let slot = self.slot(now);
        let lanes = std::mem::take(&mut self.coming[slot]);
        if now < self.untagged_from {
            let [first, second] = std::mem::take(&mut self.coming_tags[slot]);
            let (mut left, mut place) = (first | second, 0);
            while left.any() {
                self.tags.resize(self.tags.len().max(place + 1), Tags::default());
                let (here, [a, b]) = (left & self.held.equal(place), self.tags[place]);
                (self.tags[place], left, place) = ([a | first & here, b | second & here], left & !here, place + 1);
            }
        }
        if !self.since.is_empty() {
            (lanes & !self.held.any).lanes().for_each(|lane| self.since[lane] = now);
        }
        self.held.adjust(lanes, Bits::NONE);
    }

    /// The tags of the wavelets at the front, if there may be any.
    #[inline(always)]
    pub fn front(&self) -> Option<&Tags> {
        self.tags.first()
    }

    #[inline(always)]
    pub fn pop(&mut self, lanes: Bits) {
        self.held.adjust(Bits::NONE, lanes);
        let mut behind = Tags::default();
        for tags in self.tags.iter_mut().rev() {
            (*tags, behind) = ([tags[0] & !lanes | behind[0] & lanes, tags[1] & !lanes | behind[1] & lanes], *tags);
        }
        while self.tags.pop_if(|last| !(last[0] | last[1]).any()).is_some() {}
    }

    /// The lanes that hold a wavelet, or have one on its way.
    #[inline(always)]
    pub fn occupied(&self) -> Bits {
        self.coming.iter().fold(self.held.any, |all, &lanes| all | lanes)
    }
}
