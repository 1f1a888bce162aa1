//! A region as steps see it: its size, the channels that it has, and the latencies of its target.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use waferc_fabric::isa::{LaneOp, Operation};
use waferc_fabric::target::{Form, Target};
use waferc_ir::dist::Placed;
use waferc_ir::{Axis, Channel, ChannelKind, Mesh, Pattern};

use crate::collectives::sides::{Side, rooted, sides};
use crate::collectives::tree::{Pace, Tree};
use crate::collectives::wiring::Ends;
use crate::patterns::{axis_of, forward, hop};
use crate::tile::bits_lane;

/// A region with fewer colours is expected to have no channels but the hops, which take eight.
const AMPLE_COLORS: u32 = 10;
/// The buses of a program's trees nest no deeper. Each level takes a colour, and a fourth gains about 2% on 512 PEs.
const LEVELS: usize = 3;
/// The instructions that find a PE's role in a tree, and end its turn on a bus.
const ROLE: f64 = 14.0;

/// The channels that steps may count on.
#[derive(Clone, Copy)]
pub enum Channels<'a> {
    /// Before `route`, a region with ample colours is expected to have any.
    Expected,
    /// It has queues for only so many: those of its whole lines, and of segments of this size.
    Segments([usize; 2]),
    /// During `route`, it has all but those that have been spilled.
    AllBut(&'a BTreeSet<Pattern>),
    Laid(&'a [Channel]),
}

#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub target: &'a Target,
    pub size: [usize; 2],
    pub channels: Channels<'a>,
    /// Where this is one of several segments along an axis, its length.
    pub periods: [Option<usize>; 2],
    /// What the wafer adds to its links, once that is known: to the mean link of its worst lines, and to the slowest along each axis.
    detours: Option<(f64, [u64; 2])>,
}

/// The PEs, the root and the pace of a tree, and what its target adds: the colours, and the cycles of a hop.
type TreeKey = (usize, usize, Pace, [u32; 2]);

thread_local! {
/// The cycles of the best trees so far. The partitioner asks for the same ones again and again.
static TREES: RefCell<FxHashMap<TreeKey, f64>> = RefCell::default();
}

impl<'a> Machine<'a> {
    pub fn new(target: &'a Target, size: [usize; 2], channels: Channels<'a>) -> Self {
        Self { target, size, channels, periods: [None; 2], detours: None }
    }

    pub fn with(self, channels: Channels<'a>) -> Self {
        Self { channels, ..self }
    }

    /// One of the segments that tile this region, as a machine of its own.
    pub fn segment(self, periods: [Option<usize>; 2]) -> Self {
        Self { size: [0, 1].map(|axis| periods[axis].unwrap_or(self.size[axis])), periods, ..self }
    }

    /// A pattern of this machine, as the whole region knows it. Hops serve segments of any length.
    pub fn in_region(&self, pattern: Pattern) -> Pattern {
        let own = self.periods[axis_of(pattern.toward) as usize].filter(|_| pattern.kind != ChannelKind::Hop);
        Pattern { period: pattern.period.or(own), ..pattern }
    }

    pub fn of(mesh: &'a Mesh, target: &'a Target) -> Self {
        Self::new(target, mesh.size, Channels::Laid(&mesh.channels))
    }

    /// The same with the real latencies of its links, if it is placed. That is for predictions alone: no code depends on defects.
    pub fn placed(mesh: &'a Mesh, target: &'a Target) -> Self {
        let ([width, height], binding) = (mesh.size, mesh.binding.as_ref());
        let detours = binding.map(|binding| binding.detours(width as u32, target));
        let mean = |[row, column]: [u64; 2]| (row + column) as f64 / (width + height - 2).max(1) as f64;
        Self { detours: detours.map(|it| (mean(it.worst_line), it.worst_link)), ..Self::of(mesh, target) }
    }

    pub fn descriptors(&self) -> usize {
        self.target.descriptors as usize
    }

    pub fn has(&self, pattern: Pattern) -> bool {
        match self.channels {
            Channels::Expected => self.target.usable_colors >= AMPLE_COLORS,
            Channels::Segments(segment) => {
                let period = self.in_region(pattern).period;
                self.target.usable_colors >= AMPLE_COLORS
                    && period.is_none_or(|it| it == segment[axis_of(pattern.toward) as usize])
            }
            Channels::AllBut(spilled) => !spilled.contains(&self.in_region(pattern)),
            Channels::Laid(_) => self.channel(pattern).is_some(),
        }
    }

    pub fn laid(&self) -> &'a [Channel] {
        if let Channels::Laid(channels) = self.channels { channels } else { &[] }
    }

    pub fn channel(&self, pattern: Pattern) -> Option<&'a Channel> {
        self.laid().iter().find(|channel| channel.pattern == self.in_region(pattern))
    }

    /// The hop whose output queue a channel borrows, if it does.
    pub fn lender(&self, pattern: Pattern) -> Option<&'a Channel> {
        let may_borrow = matches!(pattern.kind, ChannelKind::Multicast | ChannelKind::Rerootable | ChannelKind::Bus);
        let borrowed = self.channel(pattern).filter(|channel| may_borrow && channel.shares_output())?.output;
        self.channel(hop(forward(axis_of(pattern.toward).other()))).filter(|hop| hop.output == borrowed)
    }

    pub fn ends(&self, pattern: Pattern) -> Option<Ends> {
        self.channel(pattern).map(|channel| Ends { input: channel.input, output: channel.output })
    }

    /// The queues of a channel that the step has asked for.
    pub fn needed(&self, pattern: Pattern) -> Ends {
        self.ends(pattern).expect("`codegen` has checked the channels")
    }

    /// How many PEs of a line hold a tile.
    pub fn holders(&self, tensor: Placed<'_>, axis: Axis) -> f64 {
        tensor.holders(axis, self.size).len() as f64
    }

    pub fn link(&self) -> f64 {
        f64::from(self.target.hop_cycles) + self.detours.map_or(0.0, |detours| detours.0)
    }

    /// The cycles from one core to another that is so many links away.
    pub fn flight(&self, links: f64) -> f64 {
        f64::from(2 * self.target.ramp_cycles + 1) + links * self.link()
    }

    /// The flight between the two neighbours that are furthest apart. A line that is longer than a reticle has a seam.
    pub fn longest_step(&self, axis: Axis) -> f64 {
        let has_seam = self.size[axis as usize] > self.target.reticle[axis as usize] as usize;
        let seam = if has_seam { self.target.seam_cycles.into() } else { 0 };
        let extra = self.detours.map_or(seam, |detours| detours.1[axis as usize]);
        self.flight(0.0) + (u64::from(self.target.hop_cycles) + extra) as f64
    }

    /// What so many vector instructions take to issue, beyond the two cycles each that the steps' constants count. Those count a
    /// cycle for a branch too, and on average one that is taken and one that is not go with each instruction.
    pub fn issues(&self, count: f64) -> f64 {
        count * f64::from(self.target.usual_issue_cycles() + self.target.core.branch_cycles.iter().sum::<u32>())
            - 4.0 * count
    }

    /// The mean cycles of an instruction that follows records. About one in twelve issues a vector, with its branches.
    pub fn pace(&self) -> f64 {
        1.0 + self.issues(1.0) / 12.0
    }

    /// What so many waits on microthreads take, beyond a cycle each.
    pub fn waits(&self, count: f64) -> f64 {
        count * f64::from(self.target.core.wait_cycles - 1)
    }

    /// Whether so many words for a neighbour are better sent without a microthread: a wait is dear, and the way there holds them all.
    pub fn sends_at_once(&self, words: f64) -> bool {
        let Target { input_queues, output_queues, ramp_cycles, router_buffer, hop_cycles, .. } = self.target;
        let queues: u32 = [input_queues, output_queues].iter().filter_map(|depths| depths.iter().min()).sum();
        self.waits(1.0) > 0.0 && words <= f64::from(queues + 2 * ramp_cycles + router_buffer + hop_cycles)
    }

    /// The cycles to move so many elements within a PE.
    pub fn moving(&self, elements: f64, bytes: usize) -> f64 {
        let timing = self.target.vector_timing(Operation::new(LaneOp::Move, bits_lane(bytes)), Form::default());
        f64::from(timing.issue) - 2.0 + elements * timing.per_element(true)
    }

    /// The cycles to write a tile from the same PE's memory.
    pub fn copy(&self, tensor: Placed<'_>) -> f64 {
        if tensor.elements() == 1.0 { 2.0 } else { 7.0 + self.moving(tensor.elements(), tensor.element.bytes()) }
    }

    fn distances(&self, nodes: usize) -> Vec<u64> {
        (0..nodes as u64).map(|node| node * u64::from(self.target.hop_cycles)).collect()
    }

    /// The parents of the fastest tree found, on a flawless wafer.
    pub fn generate_tree(&self, nodes: usize, root: usize, pace: Pace) -> Vec<usize> {
        // Beside the hops and the multicasts, the two axes share the colours. Buses that touch take one more than their depth.
        let levels = (self.target.usable_colors.saturating_sub(AMPLE_COLORS + 2) as usize / 2).clamp(1, LEVELS);
        rooted(nodes, root, |side| Tree::generate(&self.distances(side.len()), pace, levels))
    }

    pub fn tree_cycles(&self, sides: &[Side], pace: Pace) -> f64 {
        let distances = |nodes: usize| Vec::from_iter((0..nodes).map(|node| (node as f64 * self.link()) as u64));
        let side = |so_far: u64, side: &Side| side.tree.cycles(&distances(side.count), pace).max(so_far + pace.absorb);
        sides.iter().fold(0, side) as f64 + sides.len() as f64 * ROLE
    }

    pub fn best_tree_cycles(&self, nodes: usize, root: usize, pace: Pace) -> f64 {
        let flawless = Self { detours: None, ..*self };
        let fastest =
            || flawless.tree_cycles(&sides(&self.generate_tree(nodes, root, pace), nodes, Axis::X, [nodes, 1]), pace);
        let key = (nodes, root, pace, [self.target.usable_colors, self.target.hop_cycles]);
        TREES.with_borrow_mut(|trees| *trees.entry(key).or_insert_with(fastest))
    }
}
