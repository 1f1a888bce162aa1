//! Follows a colour through the routers as they are set now.
//!
//! Routers hold nothing, so a wavelet goes from its queue to all its receivers at once, or stays. The machine may move
//! it just so. A router selects one input, so the way of a word is a tree.

use waferc_fabric::routing::{Direction, Directions, Flow, Position};

use super::{Nets, POSITION_BITS};

/// Why a colour's way ends at a router.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Block {
    NoRoute,
    /// The router takes nothing from this port, or gives nothing to it.
    NotFrom(Direction),
    NotTo(Direction),
    /// The route uses this port, and nothing lies beyond it.
    Edge(Direction),
    NoQueue(Flow),
    Loop,
}

/// A PE with its output queue, or the router at which the search for one ends.
type Source = Result<(u32, u8), (u32, Block)>;

/// Where the next words of a colour would go.
#[derive(Default)]
pub(crate) struct Reach {
    /// PEs, with their input queues.
    pub sinks: Vec<(u32, u8)>,
    pub blocks: Vec<(u32, Block)>,
    /// The PEs whose filters count them, and how many words go alike before one of those opens or shuts.
    pub filters: Vec<u32>,
    pub alike: u32,
    pub routers: usize,
    pending: Vec<(u32, Direction)>,
}

impl Nets {
    /// Takes a wavelet into a router, and notes where it goes next. Says whether it is for the ramp too.
    #[inline]
    fn pass(&self, (pe, port): (u32, Direction), color: u8, reach: &mut Reach) -> Option<bool> {
        reach.routers += 1;
        let Some(position) = self.selected(pe, color).filter(|position| position.input == port) else {
            reach.blocks.push((pe, self.route(pe, color).map_or(Block::NoRoute, |_| Block::NotFrom(port))));
            return None;
        };
        let mut links = position.outputs.0 & !(1 << Direction::Ramp as u8);
        while links != 0 {
            let way = Direction::ALL[links.trailing_zeros() as usize];
            links &= links - 1;
            match self.beyond(pe, color, way) {
                Some(next) => reach.pending.push(next),
                None => reach.blocks.push((pe, Block::Edge(way))),
            }
        }
        Some(position.outputs.contains(Direction::Ramp))
    }

    /// The way of data from a core.
    pub fn downstream(&self, from: u32, color: u8, reach: &mut Reach) {
        reach.start(from);
        while let Some(entry @ (pe, _)) = reach.pending.pop() {
            if self.pass(entry, color, reach) != Some(true) {
                continue;
            }
            if let Some(filter) = self.route(pe, color).and_then(|route| route.filter) {
                let (count, end) = (self.count(pe, color), filter.start.saturating_add(filter.length));
                let edges = [filter.start, end, filter.period].into_iter().filter(|&edge| edge > count);
                reach.alike = edges.fold(reach.alike, |alike, edge| alike.min(edge - count));
                reach.filters.push(pe);
                if !(filter.start..end).contains(&count) {
                    continue;
                }
            }
            match self.queue(pe, Flow::Input, color) {
                Some(queue) => reach.sinks.push((pe, queue)),
                None => reach.blocks.push((pe, Block::NoQueue(Flow::Input))),
            }
        }
    }

    pub(super) fn count(&self, pe: u32, color: u8) -> u32 {
        self.counts.get(&(pe, color)).copied().unwrap_or(0)
    }

    /// Lets a filter count words, which are no more than were `alike`.
    pub fn count_words(&mut self, pe: u32, color: u8, words: u32) {
        let period = self.route(pe, color).and_then(|route| route.filter).map_or(1, |filter| filter.period);
        self.counts.insert((pe, color), (self.count(pe, color) + words) % period);
    }

    /// Advances the switches on a control wavelet's way, or with `own` only the first. Returns the PEs at which that
    /// changed anything. If `reach` ends with blocks, none has moved.
    pub fn switch(&mut self, from: u32, color: u8, own: bool, reach: &mut Reach) -> Vec<u32> {
        let mut before = Vec::new();
        reach.start(from);
        while let Some(entry @ (pe, _)) = reach.pending.pop() {
            // Switches change as it passes, so it may come to a router again, and even circle.
            if reach.routers > self.places.len() << POSITION_BITS {
                reach.blocks.push((pe, Block::Loop));
                break;
            }
            let Some((route, at)) = self.pass(entry, color, reach).and(self.setting(pe, color)) else { continue };
            let next =
                if route.ring { (at + 1) % route.positions.len() } else { (at + 1).min(route.positions.len() - 1) };
            let setting = &mut self.settings[usize::from(color)][pe as usize];
            before.extend((next != at).then_some((pe, *setting)));
            *setting = *setting - at as u32 + next as u32;
            if own {
                reach.blocks.clear();
                break;
            }
        }
        if !reach.blocks.is_empty() {
            before.drain(..).rev().for_each(|(pe, setting)| self.settings[usize::from(color)][pe as usize] = setting);
        }
        before.into_iter().map(|(pe, _)| pe).collect()
    }

    /// The core and output queue whose words a router would now give to the port `to`, or to any. Also returns
    /// how many routers lie between.
    pub fn upstream(&self, mut pe: u32, color: u8, mut to: Option<Direction>) -> (Source, usize) {
        for passed in 0..=self.places.len() {
            let end = |block| (Err((pe, block)), passed);
            let gives = |outputs: Directions| to.is_none_or(|port| outputs.contains(port));
            let Some(position) = self.selected(pe, color).filter(|position| gives(position.outputs)) else {
                return end(self.route(pe, color).and(to).map_or(Block::NoRoute, Block::NotTo));
            };
            if position.input == Direction::Ramp {
                let queue = self.queue(pe, Flow::Output, color);
                return queue.map_or(end(Block::NoQueue(Flow::Output)), |queue| (Ok((pe, queue)), passed));
            }
            let Some((before, port)) = self.beyond(pe, color, position.input) else {
                return end(Block::Edge(position.input));
            };
            (pe, to) = (before, Some(port));
        }
        (Err((pe, Block::Loop)), self.places.len())
    }

    /// Reads on from the name of a colour.
    pub fn explain(&self, color: u8, (pe, block): (u32, Block)) -> String {
        let here = self.name(pe);
        let may = |holds: &dyn Fn(&Position) -> bool| {
            let later = self.route(pe, color).is_some_and(|route| route.positions.iter().any(holds));
            if later { " until its switch advances" } else { "" }
        };
        match block {
            Block::NoRoute => format!("for which {here} has no route"),
            Block::NotFrom(port) => format!(
                "which {here} does not take from its {port} port{}",
                may(&|it| it.input == port && it.outputs.0 != 0)
            ),
            Block::NotTo(port) => {
                format!("which {here} does not route to its {port} port{}", may(&|it| it.outputs.contains(port)))
            }
            Block::Edge(port) => format!("whose route leaves the region by the {port} port of {here}"),
            Block::NoQueue(flow) => format!("for which {here} has bound no {flow} queue"),
            Block::Loop => format!("whose routes form a loop through {here}"),
        }
    }
}

impl Reach {
    fn start(&mut self, from: u32) {
        self.sinks.clear();
        self.blocks.clear();
        self.filters.clear();
        self.pending.clear();
        self.pending.push((from, Direction::Ramp));
        (self.alike, self.routers) = (u32::MAX, 0);
    }
}
