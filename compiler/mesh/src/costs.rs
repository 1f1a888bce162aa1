//! The cost model: predicted cycles of each kind of step. It never runs the simulator.
//!
//! The constants are instructions that the code generator spends, counted from its output.

mod choices;
mod compute;
mod exchange;
mod lines;
mod spatial;

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use waferc_fabric::target::Target;
use waferc_ir::dist::{Lie, Lookup};
use waferc_ir::{Axis, Body, Channel, Element, Kernel, Layout, Panels, Pattern, Piece, Range, Ring, Spread};
use waferc_plan::{Costs, Hop, Placed, Step};

use crate::codegen::shift::Manner;
use crate::codegen::sweep;
use crate::collective::tree::Pace;
use crate::route;

/// To call a line collective and open its streams.
const CALL: f64 = 12.0;
/// To work out which indices a PE passes on and keeps.
const REBLOCK: f64 = 85.0;
/// Code, scratch and other tensors need the rest.
const SHARE_FOR_ONE_STEP: f64 = 0.75;
/// With fewer colours, the channels beside the hops are likely to be spilled.
const AMPLE_COLORS: u32 = 10;

pub struct MeshCosts<'a> {
    target: &'a Target,
    size: [usize; 2],
    /// Once they are known.
    channels: Option<&'a [Channel]>,
    /// Whether only reductions to the middle of a long line can expect buses.
    is_centred: bool,
    /// The cycles of the best tree, by its PEs, root and pace.
    trees: RefCell<FxHashMap<(usize, usize, Pace), f64>>,
}

impl<'a> MeshCosts<'a> {
    pub fn new(target: &'a Target, size: [usize; 2]) -> Self {
        Self { target, size, channels: None, is_centred: false, trees: RefCell::default() }
    }

    pub fn target(&self) -> &'a Target {
        self.target
    }

    pub fn with_channels(self, channels: &'a [Channel]) -> Self {
        Self { channels: Some(channels), ..self }
    }

    /// For a program with so many reductions that it cannot have buses to two roots of each axis.
    pub fn centred(self, is_centred: bool) -> Self {
        Self { is_centred, ..self }
    }

    pub fn region(&self) -> [usize; 2] {
        self.size
    }

    fn has(&self, pattern: Pattern) -> bool {
        self.channels
            .map_or(self.target.usable_colors >= AMPLE_COLORS, |all| all.iter().any(|it| it.pattern == pattern))
    }

    fn link(&self) -> f64 {
        self.target.hop_cycles.into()
    }

    /// What a word pays to go through a core instead of past it.
    fn detour(&self) -> f64 {
        f64::from(2 * self.target.ramp_cycles + 1)
    }

    /// What so many vector instructions take to issue, beyond the two cycles each that the constants count.
    fn issues(&self, count: f64) -> f64 {
        count * (f64::from(self.target.issue_cycles) - 2.0)
    }

    fn holders(&self, tensor: Placed<'_>, axis: Axis) -> f64 {
        tensor.layout.holders(axis, tensor.shape, self.size[axis as usize]).len() as f64
    }

    /// The cycles to move so many elements within a PE.
    fn moving(&self, elements: f64, bytes: usize) -> f64 {
        let rate = [self.target.other_rate, self.target.narrow_rate, self.target.wide_rate][bytes / 2];
        self.issues(1.0) + elements / f64::from(rate)
    }
}

impl Costs for MeshCosts<'_> {
    fn size(&self) -> [usize; 2] {
        self.size
    }

    fn room(&self) -> usize {
        (f64::from(self.target.sram_bytes) * SHARE_FOR_ONE_STEP) as usize
    }

    fn kernel(&self, kernel: &Kernel, panels: Option<Panels>, operands: &[Placed<'_>], results: Layout) -> Step {
        match panels {
            None if kernel.reduction.is_none() => Step { cycles: self.elementwise(kernel, results), bytes: 0.0 },
            Some(Panels { ahead: true, .. }) if !sweep::can_overlap(self.target) => {
                Step { cycles: f64::INFINITY, bytes: 0.0 }
            }
            _ => self.planned(kernel, panels, operands, results),
        }
    }

    fn lookup(&self, lookup: Lookup<'_>, lie: Lie, element: Element) -> f64 {
        self.windows(lookup, lie, element)
    }

    fn copy(&self, tensor: Placed<'_>) -> f64 {
        if tensor.elements() == 1.0 { 2.0 } else { 7.0 + self.moving(tensor.elements(), tensor.element.bytes()) }
    }

    fn hop(&self, hop: Hop, from: Placed<'_>, to: Layout) -> f64 {
        let whole = || from.shape.iter().map(|&size| Range::new(size, 0, 0)).collect();
        match hop {
            Hop::Multicast(axis) => self.multicast(from, axis, false),
            Hop::Reblock(axis) => {
                let [words, links] = crate::codegen::lines::Reblock::of(from, to, axis).load();
                REBLOCK + self.issues(3.0) + words as f64 + links as f64 * self.flight(1.0)
            }
            Hop::Collect(axis) => self.collect(from, axis),
            Hop::AllGather(axis) => match self.group(from, axis, &|pattern| self.has(pattern)) {
                1 => self.all_gather(from, axis, None, false),
                group => self.through_hubs(from, axis, group),
            },
            Hop::AllToAll(axis) => match self.deal(from, to, axis, &|pattern| self.has(pattern)) {
                Some(deal) => self.on_buses(deal),
                None => self.all_to_all(from, to, axis),
            },
            Hop::Transpose => self.transpose(from),
            Hop::Narrow => self.copy(from.under(to)) + 4.0,
            Hop::Shift => self.shift(from, from.under(to), &whole(), true).cycles,
            Hop::Exchange => self.general_exchange(from, from.under(to), None),
        }
    }

    fn reduce(&self, terms: Placed<'_>, axis: Axis, combine: &Body, to: Spread) -> f64 {
        let (nodes, length) = (self.holders(terms, axis) as usize, self.size[axis as usize]);
        match to {
            Spread::Owner(0) if self.is_centred && length >= waferc_plan::LONG_LINE => {
                self.climb(&route::sides(&route::chain(nodes, 0), nodes, axis, self.size), self.pace(terms, combine))
            }
            Spread::Owner(root) => self.best_tree(nodes.max(root + 1), root, self.pace(terms, combine)),
            _ => self.reduce_scatter(terms, axis),
        }
    }

    fn shift(&self, from: Placed<'_>, to: Placed<'_>, piece: &Piece, alone: bool) -> Step {
        self.slide(from, to, piece, alone, Manner { hollow: false, left: None })
    }

    fn rotate(&self, tensor: Placed<'_>, axis: Axis, ring: Ring) -> f64 {
        self.turn(tensor, axis, ring)
    }

    fn fetch(&self, tensor: Placed<'_>) -> f64 {
        let group = self.size[0] * crate::feed::pitch(self.size, self.target);
        let reach = (self.size[0] + group / self.size[0]) as f64 * self.link();
        CALL + reach + (tensor.bytes() / 4.0).ceil() * group as f64 * f64::from(self.target.host_word_cycles)
    }

    fn exchange(&self, from: Placed<'_>, to: Placed<'_>, piece: Option<&Piece>) -> f64 {
        self.general_exchange(from, to, piece)
    }
}
