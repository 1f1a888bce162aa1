//! All the state of a router and its queues, as numbers. Zero is no route, no count and no colour.

use std::borrow::Cow;

use waferc_fabric::routing::Flow;
use waferc_fabric::target::{MAX_COLORS, MAX_QUEUES};

use super::Nets;

pub(crate) const SLOTS: usize = 2 * MAX_QUEUES + 2 * MAX_COLORS;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    /// One more than its colour.
    Queue(Flow, u8),
    /// A colour's route and switch position.
    Route(u8),
    /// What a colour's filter has counted.
    Count(u8),
}

impl Slot {
    pub fn all() -> impl Iterator<Item = Self> {
        let queues = [Flow::Input, Flow::Output].map(|flow| (0..MAX_QUEUES as u8).map(move |it| Self::Queue(flow, it)));
        queues.into_iter().flatten().chain((0..MAX_COLORS as u8).flat_map(|it| [Self::Route(it), Self::Count(it)]))
    }

    /// Its place among [`Self::all`].
    pub fn number(self) -> usize {
        match self {
            Self::Queue(flow, queue) => flow as usize * MAX_QUEUES + usize::from(queue),
            Self::Route(color) => 2 * (MAX_QUEUES + usize::from(color)),
            Self::Count(color) => 2 * (MAX_QUEUES + usize::from(color)) + 1,
        }
    }
}

impl Nets {
    #[inline]
    pub fn get(&self, slot: Slot, pe: u32) -> u32 {
        match slot {
            Slot::Queue(flow, queue) => self.color(pe, flow, queue).map_or(0, |color| u32::from(color) + 1),
            Slot::Route(color) => self.settings[usize::from(color)].get(pe as usize).copied().unwrap_or(0),
            Slot::Count(color) => self.count(pe, color),
        }
    }

    #[inline]
    pub fn put(&mut self, slot: Slot, pe: u32, value: u32) {
        match slot {
            Slot::Queue(flow, queue) => {
                self.colors[pe as usize][flow as usize][usize::from(queue)] = (value as u8).checked_sub(1);
            }
            Slot::Route(color) => {
                let settings = &mut self.settings[usize::from(color)];
                if settings.is_empty() {
                    *settings = vec![0; self.places.len()];
                }
                settings[pe as usize] = value;
            }
            Slot::Count(color) => _ = self.counts.insert((pe, color), value),
        }
    }

    /// If not, a slot is zero on all PEs.
    pub fn may_use(&self, slot: Slot) -> bool {
        match slot {
            Slot::Queue(..) => true,
            Slot::Route(color) => !self.settings[usize::from(color)].is_empty(),
            Slot::Count(color) => self.counts.keys().any(|key| key.1 == color),
        }
    }

    /// A slot that may be in use, on each row of a region.
    pub fn rows(&self, slot: Slot, region: u32) -> Vec<Cow<'_, [u32]>> {
        let width = self.windows[region as usize].1[0].len();
        let row = |first: u32| match slot {
            Slot::Route(color) => self.settings[usize::from(color)][first as usize..][..width].into(),
            _ => (first..first + width as u32).map(|pe| self.get(slot, pe)).collect(),
        };
        self.pes_of(region).step_by(width).map(row).collect()
    }
}
