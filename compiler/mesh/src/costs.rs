//! The cost model: predicted cycles of each kind of step. It never runs the simulator.

use waferc_fabric::isa::{Lane, LaneOp, Operation};
use waferc_fabric::target::Target;
use waferc_ir::dist::{self, Lookup};
use waferc_ir::{Axis, Body, Kernel, Layout, Node, Piece, ScalarOp, Spread};
use waferc_plan::{Costs, Placed};

use crate::codegen::compute::{element_cycles, is_walked, single_operation};
use crate::codegen::exchange::{self, Footprint, HEADER_WORDS};

// Instructions that the code generator spends, counted from its output.
/// To call a line collective and open its streams.
const CALL: f64 = 14.0;
/// To open a kernel's streams.
const KERNEL_SETUP: f64 = 12.0;
/// To find one window of a gather or scatter.
const WINDOW: f64 = 16.0;
/// In the exchange: to address and post a record, to forward it, to start and end a round, and to pass END on.
const POST: f64 = 55.0;
const FORWARD: f64 = 14.0;
const ROUND: f64 = 70.0;
const PASS_END: f64 = 6.0;
/// Code, scratch and other tensors need the rest.
const SHARE_FOR_ONE_STEP: f64 = 0.75;

pub struct MeshCosts<'a> {
    target: &'a Target,
    size: [usize; 2],
}

impl<'a> MeshCosts<'a> {
    pub fn new(target: &'a Target, size: [usize; 2]) -> Self {
        Self { target, size }
    }

    fn hop(&self) -> f64 {
        self.target.hop_cycles.into()
    }

    /// What a word pays to go through a core instead of past it.
    fn detour(&self) -> f64 {
        f64::from(2 * self.target.ramp_cycles + 1)
    }

    fn holders(&self, tensor: Placed<'_>, axis: Axis) -> f64 {
        tensor.layout.holders(axis, tensor.shape, self.size[axis as usize]).len() as f64
    }

    /// The cycles for each element, and the instructions, of a body.
    fn work(&self, body: &Body) -> (f64, f64) {
        let lane_op = |op| element_cycles(Operation::new(op, Lane::F32), true, self.target);
        let work = |(node, _): &(Node, _)| match node {
            Node::Apply(ScalarOp::Div | ScalarOp::Sqrt, _) => (lane_op(LaneOp::Div), 1.0),
            Node::Apply(ScalarOp::Add, _) => (lane_op(LaneOp::Add), 1.0),
            Node::Apply(ScalarOp::Select, _) => (3.0, 3.0),
            Node::Apply(ScalarOp::Bitcast, _) | Node::Param(_) | Node::Const(_) => (0.0, 0.0),
            _ => (1.0, 1.0),
        };
        body.nodes.iter().map(work).fold((0.0, 0.0), |sum, each| (sum.0 + each.0, sum.1 + each.1))
    }

    /// The faster of a chain and a two-level tree, with its cycles.
    ///
    /// Routers do not add, so each PE of a chain costs a detour; in groups, most words pass most PEs by, but the
    /// heads take the payload twice. All reductions along an axis use one group size, so that they share colours.
    pub fn best_tree(&self, terms: Placed<'_>, axis: Axis, combine: &Body) -> (f64, Vec<usize>) {
        let count = self.holders(terms, axis);
        let words = if terms.element.bytes() == 2 { (terms.elements() / 2.0).ceil() } else { terms.elements() };
        let (per_level, per_pe) = match single_operation(combine) {
            Some(_) => (words + CALL, self.detour()),
            None => {
                let (each, instructions) = self.work(combine);
                let parts = combine.results.len() as f64;
                (CALL, self.detour() + words * (each + parts) + 3.0 * instructions + parts * KERNEL_SETUP)
            }
        };
        let travel = (count - 1.0) * self.hop();
        let chain = (per_level + travel + (count - 1.0) * per_pe, vec![1]);
        let group = (self.size[axis as usize] as f64).sqrt().round();
        let grouped = 2.0 * per_level + travel + (group + (count / group).ceil() - 2.0) * per_pe;
        if group > 1.0 && count > group && grouped < chain.0 { (grouped, vec![1, group as usize]) } else { chain }
    }
}

impl Costs for MeshCosts<'_> {
    fn size(&self) -> [usize; 2] {
        self.size
    }

    fn room(&self) -> usize {
        (f64::from(self.target.sram_bytes) * SHARE_FOR_ONE_STEP) as usize
    }

    fn kernel(&self, kernel: &Kernel, tile: &[usize]) -> f64 {
        let product = |dims: &[usize]| dims.iter().map(|&extent| extent as f64).product::<f64>();
        let (parallel, reduced) = (product(&tile[..kernel.rank()]), product(&tile[kernel.rank()..]));
        let (mut each, mut instructions) = self.work(&kernel.body);
        let mut strip = parallel;
        match &kernel.reduction {
            Some(reduction) if reduction.combine.as_monoid().is_some() => {
                let contracts = matches!(kernel.body.node(kernel.body.results[0]), Node::Apply(ScalarOp::Mul, _));
                // A multiply-add takes one of its factors from a register, and so covers only part of the results.
                let longest = tile[..kernel.rank()].iter().max().map_or(1.0, |&extent| extent as f64);
                strip = if contracts { longest.max(reduced) } else { parallel * reduced };
                each += if contracts { 0.0 } else { 1.0 };
            }
            Some(reduction) => {
                let combine = self.work(&reduction.combine);
                (each, instructions) = (each + combine.0, instructions + combine.1);
            }
            None => {}
        }
        let issue = f64::from(self.target.issue_cycles) + 0.5;
        let strips = (parallel * reduced / if instructions > 1.0 { strip.min(128.0) } else { strip }).ceil();
        KERNEL_SETUP + parallel * reduced * each.max(0.5) + strips * (instructions.max(1.0) * issue + 4.0)
    }

    fn lookup(&self, lookup: Lookup<'_>, tile: &[usize], table: Layout) -> f64 {
        let extent = |factor: usize| tile[factor] as f64;
        let windows: f64 = (0..tile.len()).filter(|&factor| is_walked(lookup, table, factor)).map(extent).product();
        let held: f64 = table.tile(lookup.table).into_iter().map(|extent| extent as f64).product();
        KERNEL_SETUP + windows * WINDOW + (0..tile.len()).map(extent).product::<f64>() + held / 8.0
    }

    fn copy(&self, tensor: Placed<'_>) -> f64 {
        KERNEL_SETUP / 2.0 + tensor.elements() / 2.0
    }

    fn multicast(&self, tensor: Placed<'_>, axis: Axis) -> f64 {
        match self.size[axis as usize] {
            1 => 0.0,
            length => CALL + self.detour() + tensor.bytes() / 4.0 + length as f64 * self.hop(),
        }
    }

    fn collect(&self, tensor: Placed<'_>, axis: Axis) -> f64 {
        let holders = self.holders(tensor, axis);
        3.0 * CALL + holders * tensor.elements().max(self.detour() + self.hop())
    }

    fn reduce(&self, terms: Placed<'_>, axis: Axis, combine: &Body) -> f64 {
        self.best_tree(terms, axis, combine).0
    }

    fn exchange(&self, from: Placed<'_>, to: Placed<'_>, piece: Option<&Piece>) -> f64 {
        if piece.is_some_and(|piece| exchange::is_copy(from, to, piece)) {
            return self.copy(from);
        }
        let part = |dim: usize| piece.map_or(1.0, |piece| piece[dim].count as f64 / from.shape[dim] as f64);
        let is_split = |dim: usize| from.layout.splits_of(dim).next().is_some();
        let sent_along = |dim| (from.extent(dim) as f64).min(from.shape[dim] as f64 * part(dim));
        let elements: f64 = (0..from.shape.len())
            .map(|dim| if is_split(dim) { sent_along(dim) } else { from.shape[dim] as f64 * part(dim) })
            .product();
        let footprint = Footprint::new([(from, piece)], to, self.size);
        let run = run_length(from, piece).min(run_length(to, None)).min((footprint.outbox_words - HEADER_WORDS) as f64);
        let records = (elements / run).ceil();
        let rounds = ((elements + records * HEADER_WORDS as f64) / footprint.outbox_words as f64).ceil();
        let mut cycles = 3.0 * CALL + records * POST + elements;
        for axis in Axis::BOTH.into_iter().filter(|&axis| footprint.travels[axis as usize]) {
            let length = footprint.extent[axis as usize] as f64;
            // How many PEs' records cross the busiest link, over both sweeps.
            let crossing = match (from.layout.along(axis), to.layout.along(axis), piece) {
                (Spread::Split { dim, block }, same, Some(piece))
                    if same == from.layout.along(axis)
                        && piece[dim].from_step == 1
                        && !dist::is_nested(from.layout) =>
                {
                    piece[dim].from.abs_diff(piece[dim].to) as f64 / block as f64
                }
                (_, Spread::Owner(_), _) => length,
                _ => length / 2.0,
            };
            let load = crossing.min(self.holders(from, axis)) * (records * FORWARD + elements);
            cycles += load + rounds * (ROUND + 2.0 * length * (PASS_END + self.detour() + self.hop()));
        }
        cycles
    }
}

/// How many consecutive elements of the whole a tile has in a row.
fn run_length(tensor: Placed<'_>, piece: Option<&Piece>) -> f64 {
    let mut run = 1.0;
    for dim in (0..tensor.shape.len()).rev() {
        let range = piece.map(|piece| piece[dim]);
        if range.is_some_and(|range| range.to_step > 1) {
            break;
        }
        let extent = range.map_or(tensor.extent(dim), |range| range.count.min(tensor.extent(dim)));
        run *= extent as f64;
        if extent < tensor.shape[dim] {
            break;
        }
    }
    run
}
