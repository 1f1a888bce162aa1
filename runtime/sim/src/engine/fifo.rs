//! Bounded buffers, each with one writer and one reader.
//!
//! A slot carries a time: from when its wavelet may be taken or, once taken, from when it may be filled again. Both
//! lie after the cycle that set them, so routers may be visited in any order, and a core may run ahead of its router.

use crate::processor::Mark;

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
pub(crate) struct Slot {
    /// The time, above two bits for the mark.
    stamp: u64,
    pub word: u32,
}

impl Slot {
    #[inline(always)]
    pub fn new(time: u64, word: u32, mark: Mark) -> Self {
        Self { stamp: time << 2 | mark as u64, word }
    }

    pub fn parts(self) -> (u64, u32) {
        (self.stamp, self.word)
    }

    pub fn from_parts(stamp: u64, word: u32) -> Self {
        Self { stamp, word }
    }

    #[inline(always)]
    pub fn time(self) -> u64 {
        self.stamp >> 2
    }

    #[inline(always)]
    pub fn mark(self) -> Mark {
        match self.stamp & 3 {
            0 => Mark::Data,
            1 => Mark::Control,
            _ => Mark::Advance,
        }
    }
}

/// The router that fills the buffer found it full, and sleeps.
pub(super) const ROUTER_WAITS: u8 = 1;
/// The core sleeps until its router next uses the buffer.
pub(super) const CORE_WAITS: u8 = 2;
/// The link crosses to another band or to a relay, which has a copy of the buffer.
pub(super) const SHARED: u8 = 4;
/// Of a shared link: it leads to a relay, or to the host.
pub(super) const RELAYED: u8 = 8;

#[derive(Clone, Copy)]
pub(super) struct Fifo {
    first: u32,
    head: u8,
    tail: u8,
    pub len: u8,
    pub capacity: u8,
    pub latency: u8,
    pub flags: u8,
    /// Of an input queue: so many of its next words go straight to its core's memory, from this address on.
    pub bypass: u32,
    pub address: u32,
}

pub(super) type FifoId = u32;
/// Stands for a missing link, route or queue: it never has a wavelet, and never has room.
pub(super) const VOID: FifoId = 0;

pub(super) struct Fifos {
    fifos: Vec<Fifo>,
    slots: Vec<Slot>,
}

/// A buffer and its slots.
pub(super) struct Ring<'a> {
    pub fifo: &'a mut Fifo,
    slots: &'a mut [Slot],
}

impl Fifos {
    pub fn new() -> Self {
        let mut fifos = Self { fifos: Vec::new(), slots: Vec::new() };
        fifos.add(0, 0, 0);
        fifos
    }

    /// A target's limits keep both numbers below 256.
    pub fn add(&mut self, capacity: u32, latency: u32, flags: u8) -> FifoId {
        let first = self.slots.len() as u32;
        self.slots.resize(self.slots.len() + capacity as usize, Slot::default());
        self.fifos.push(Fifo {
            first,
            head: 0,
            tail: 0,
            len: 0,
            capacity: capacity as u8,
            latency: latency as u8,
            flags,
            bypass: 0,
            address: 0,
        });
        (self.fifos.len() - 1) as FifoId
    }

    pub fn slots(&self) -> usize {
        self.slots.len()
    }

    #[inline(always)]
    pub fn get(&self, id: FifoId) -> &Fifo {
        &self.fifos[id as usize]
    }

    #[inline(always)]
    pub fn ring(&mut self, id: FifoId) -> Ring<'_> {
        Ring { fifo: &mut self.fifos[id as usize], slots: &mut self.slots }
    }

    pub fn all_empty(&self) -> bool {
        self.fifos.iter().all(|fifo| fifo.len == 0)
    }
}

impl Ring<'_> {
    #[inline(always)]
    fn slot(&mut self, place: u8) -> &mut Slot {
        &mut self.slots[self.fifo.first as usize + usize::from(place)]
    }

    #[inline(always)]
    fn after(&self, place: u8) -> u8 {
        if place + 1 == self.fifo.capacity { 0 } else { place + 1 }
    }

    #[inline(always)]
    pub fn front(&mut self) -> Option<Slot> {
        if self.fifo.len == 0 { None } else { Some(*self.slot(self.fifo.head)) }
    }

    /// From when it has room, unless that depends on a wavelet that is yet to be taken.
    #[inline(always)]
    pub fn room(&mut self) -> Option<u64> {
        if self.fifo.len == self.fifo.capacity { None } else { Some(self.slot(self.fifo.tail).time()) }
    }

    #[inline(always)]
    pub fn push(&mut self, slot: Slot) {
        *self.slot(self.fifo.tail) = slot;
        self.fifo.tail = self.after(self.fifo.tail);
        self.fifo.len += 1;
    }

    /// Takes the first word, and leaves its slot free from a time.
    #[inline(always)]
    pub fn pop(&mut self, free_from: u64) -> u32 {
        let slot = self.slot(self.fifo.head);
        slot.stamp = free_from << 2;
        let word = slot.word;
        self.fifo.head = self.after(self.fifo.head);
        self.fifo.len -= 1;
        word
    }

    /// Clears a flag, and says whether it was set.
    #[inline(always)]
    pub fn take_flag(&mut self, flag: u8) -> bool {
        let was = self.fifo.flags & flag != 0;
        self.fifo.flags &= !flag;
        was
    }
}
