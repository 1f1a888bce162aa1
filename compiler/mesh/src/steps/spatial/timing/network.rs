//! The channels among a sample of a region's PEs. Each sender has a pipe to each of its receivers, which holds as many words
//! as the queues and the routers on a shortest way do. Pipes do not slow each other.

use std::collections::{BTreeSet, VecDeque};

use waferc_fabric::target::MAX_COLORS;
use waferc_ir::spatial::{Reach, Rule, Spatial};

use crate::machine::Machine;

/// The reductions that a PE may have begun before the root has.
const REDUCTIONS_AHEAD: usize = 2;

/// Some columns and rows of a region. Those that follow one another count as neighbours.
pub struct Sample {
    pub coordinates: [Vec<usize>; 2],
}

impl Sample {
    /// About `most` along each axis: those at both its ends, and the roots of channels. An even number is left out of the
    /// middle, so that odd and even PEs still take turns.
    pub fn new(kernel: &Spatial, most: [usize; 2]) -> Self {
        let along = |axis: usize| {
            let side = kernel.size[axis];
            let (gap, first) = (side.saturating_sub(most[axis]) & !1, most[axis] / 2);
            let roots = kernel.channels().filter_map(|(_, named)| roots(&named.reach)[axis]).take(MAX_COLORS);
            let kept = (0..side).filter(|at| !(first..first + gap).contains(at)).chain(roots);
            Vec::from_iter(BTreeSet::from_iter(kept))
        };
        Self { coordinates: [0, 1].map(along) }
    }

    pub fn pes(&self) -> usize {
        self.coordinates[0].len() * self.coordinates[1].len()
    }

    /// A PE's column and row in the sample. PEs are numbered row by row.
    fn place(&self, pe: usize) -> [usize; 2] {
        [pe % self.coordinates[0].len(), pe / self.coordinates[0].len()]
    }

    /// Its coordinates in the region.
    pub fn position(&self, pe: usize) -> [usize; 2] {
        [0, 1].map(|axis| self.coordinates[axis][self.place(pe)[axis]])
    }

    fn find(&self, position: [usize; 2]) -> Option<usize> {
        let [column, row] = [0, 1].map(|axis| self.coordinates[axis].binary_search(&position[axis]).ok());
        Some(row? * self.coordinates[0].len() + column?)
    }

    fn distance(&self, a: usize, b: usize) -> usize {
        (0..2).map(|axis| self.position(a)[axis].abs_diff(self.position(b)[axis])).sum()
    }

    /// Each sender of a channel, with one of its receivers and the links between them.
    fn pairs(&self, reach: &Reach) -> Vec<(usize, usize, usize)> {
        let (all, apart) = (0..self.pes(), |from, to| (from, to, self.distance(from, to)));
        let root = |pe| {
            let root = self.find([0, 1].map(|axis| roots(reach)[axis].unwrap_or(self.position(pe)[axis])));
            root.filter(|&root| root != pe)
        };
        match *reach {
            Reach::Link(Rule::Xor, bits) => {
                let partner = |pe| self.find([0, 1].map(|axis| self.position(pe)[axis] ^ bits[axis] as usize));
                all.filter_map(|pe| Some(apart(pe, partner(pe)?))).collect()
            }
            Reach::Link(rule, offset) => {
                let sides = [0, 1].map(|axis| self.coordinates[axis].len() as i64);
                let link = |pe| {
                    let moved = [0, 1].map(|axis| self.place(pe)[axis] as i64 + offset[axis]);
                    let [column, row] = [0, 1].map(|axis| moved[axis].rem_euclid(sides[axis]));
                    let to = (row * sides[0] + column) as usize;
                    match moved == [column, row] {
                        true => Some((pe, to, (offset[0].abs() + offset[1].abs()) as usize)),
                        false => (rule == Rule::Around).then(|| apart(pe, to)),
                    }
                };
                all.filter_map(link).collect()
            }
            Reach::Multicast(_) => all.filter_map(|pe| Some(apart(root(pe)?, pe))).collect(),
            Reach::Reduction(..) => all.filter_map(|pe| Some(apart(pe, root(pe)?))).collect(),
            Reach::Nets(ref nets) => {
                let find = |pe: [u32; 2]| self.find(pe.map(|at| at as usize));
                let ends = nets.iter().flat_map(|net| net.sinks.iter().map(|&sink| (net.source, sink)));
                ends.filter_map(|(source, sink)| Some(apart(find(source)?, find(sink)?))).collect()
            }
        }
    }
}

fn roots(reach: &Reach) -> [Option<usize>; 2] {
    match *reach {
        Reach::Multicast(roots) => roots,
        Reach::Reduction(axis, root) => [0, 1].map(|along| (along == axis as usize).then_some(root)),
        Reach::Link(..) | Reach::Nets(_) => [None; 2],
    }
}

struct Pipe {
    sender: usize,
    receiver: usize,
    flight: u64,
    capacity: usize,
    /// When each word in it arrives.
    words: VecDeque<u64>,
}

pub struct Network {
    pipes: Vec<Pipe>,
    channels: usize,
    /// By PE and then by channel: the pipes into it, and those out of it.
    ends: Vec<[Vec<usize>; 2]>,
    /// The PEs that may have been waiting for what has just happened, and from when they can go on.
    pub woken: Vec<(usize, u64)>,
    /// The words that have been put into pipes or taken from them.
    pub moved: u64,
}

impl Network {
    pub fn new(kernel: &Spatial, sample: &Sample, machine: &Machine<'_>) -> Self {
        let (target, channels) = (machine.target, kernel.channels().count().min(1 << u8::BITS));
        let (mut pipes, mut ends) = (Vec::new(), vec![[Vec::new(), Vec::new()]; sample.pes() * channels]);
        let queues = target.input_queues[0] + target.output_queues[0] + 2 * target.ramp_cycles;
        for (channel, (_, named)) in kernel.channels().take(channels).enumerate() {
            for (sender, receiver, links) in sample.pairs(&named.reach) {
                let buffered = queues as usize + links * (target.router_buffer + target.hop_cycles) as usize;
                // A reduction's word only tells the root that its sender is ready. The root is charged for the tree.
                let (flight, capacity) = match named.reach {
                    Reach::Reduction(..) => (0, REDUCTIONS_AHEAD),
                    _ => (machine.flight(links as f64) as u64, buffered),
                };
                ends[receiver * channels + channel][0].push(pipes.len());
                ends[sender * channels + channel][1].push(pipes.len());
                pipes.push(Pipe { sender, receiver, flight, capacity, words: VecDeque::new() });
            }
        }
        Self { pipes, channels, ends, woken: Vec::new(), moved: 0 }
    }

    pub fn receives(&self, pe: usize, channel: u8) -> bool {
        !self.ends[pe * self.channels + usize::from(channel)][0].is_empty()
    }

    /// When a PE's next word arrives, if that has been sent. Where no PE sends, it need not wait.
    pub fn arrival(&self, pe: usize, channel: u8) -> Option<u64> {
        let pipes = &self.ends[pe * self.channels + usize::from(channel)][0];
        pipes.iter().try_fold(0, |latest, &pipe| Some(latest.max(*self.pipes[pipe].words.front()?)))
    }

    pub fn has_room(&self, pe: usize, channel: u8) -> bool {
        let pipes = &self.ends[pe * self.channels + usize::from(channel)][1];
        pipes.iter().all(|&pipe| self.pipes[pipe].words.len() < self.pipes[pipe].capacity)
    }

    pub fn take(&mut self, pe: usize, channel: u8, now: u64) {
        for &pipe in &self.ends[pe * self.channels + usize::from(channel)][0] {
            let pipe = &mut self.pipes[pipe];
            self.woken.extend((pipe.words.len() == pipe.capacity).then_some((pipe.sender, now + 1)));
            pipe.words.pop_front();
            self.moved += 1;
        }
    }

    pub fn give(&mut self, pe: usize, channel: u8, now: u64) {
        for &pipe in &self.ends[pe * self.channels + usize::from(channel)][1] {
            let pipe = &mut self.pipes[pipe];
            self.woken.extend(pipe.words.is_empty().then_some((pipe.receiver, now + pipe.flight)));
            pipe.words.push_back(now + pipe.flight);
            self.moved += 1;
        }
    }
}
