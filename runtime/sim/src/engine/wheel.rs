//! The timing wheel: for each coming cycle, which colours of which routers to look at, and which cores.
//!
//! A needless look does no harm. PEs come out in order, which is the order of their memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(super) const SPAN: u64 = 32;
/// The core's bit in a mask of colours. Colour 31 shares it.
pub(super) const CORE: u32 = 1 << 31;

pub(super) struct Wheel {
    pub now: u64,
    /// Words of 64 PEs in a cycle.
    groups: usize,
    /// By cycle and PE.
    masks: Vec<u32>,
    /// By cycle: a bit for each PE whose mask is not empty.
    due: Vec<u64>,
    /// A bit for each cycle that has anything.
    cycles: u32,
    later: BinaryHeap<Reverse<(u64, u32, u32)>>,
}

impl Wheel {
    pub fn new(pes: usize) -> Self {
        let groups = pes.div_ceil(64);
        let words = groups * SPAN as usize;
        Self { now: 0, groups, masks: vec![0; words * 64], due: vec![0; words], cycles: 0, later: BinaryHeap::new() }
    }

    #[inline(always)]
    pub fn wake(&mut self, time: u64, pe: usize, mask: u32) {
        if time - self.now >= SPAN {
            return self.wake_later(time, pe, mask);
        }
        let slot = (time % SPAN) as usize;
        let at = slot * self.groups * 64 + pe;
        self.masks[at] |= mask;
        self.due[at / 64] |= 1 << (at % 64);
        self.cycles |= 1 << slot;
    }

    #[inline(never)]
    fn wake_later(&mut self, time: u64, pe: usize, mask: u32) {
        self.later.push(Reverse((time, pe as u32, mask)));
    }

    /// The next cycle in which anything is due.
    #[inline]
    pub fn next(&self) -> Option<u64> {
        let ahead = self.cycles.rotate_right((self.now % SPAN) as u32);
        let soon = (ahead != 0).then(|| self.now + u64::from(ahead.trailing_zeros()));
        soon.into_iter().chain(self.later.peek().map(|entry| entry.0.0)).min()
    }

    /// Turns to a cycle that is no later than [`Self::next`], and returns its groups of PEs.
    pub fn turn(&mut self, now: u64) -> std::ops::Range<usize> {
        self.now = now;
        while let Some(&Reverse((time, pe, mask))) = self.later.peek().filter(|entry| entry.0.0 == now) {
            self.later.pop();
            self.wake(time, pe as usize, mask);
        }
        let (slot, had) = ((now % SPAN) as usize, self.cycles);
        self.cycles &= !(1 << slot);
        slot * self.groups..(slot + usize::from(had != self.cycles)) * self.groups
    }

    #[inline(always)]
    pub fn take_group(&mut self, group: usize) -> u64 {
        std::mem::take(&mut self.due[group])
    }

    #[inline(always)]
    pub fn take_mask(&mut self, group: usize, member: usize) -> u32 {
        std::mem::take(&mut self.masks[group * 64 + member])
    }
}
