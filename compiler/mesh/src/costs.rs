//! The cost model that the partitioner sees. Each price is that of the step which would be planned; nothing is simulated.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use waferc_fabric::target::Target;
use waferc_ir::dist::{self, Lookup, LookupSharding, Picks, Placed};
use waferc_ir::{Array, Axis, Body, Element, Graph, Kernel, Layout, Move, OpKind, Panels, Piece, Ring, Spread};
use waferc_partition::{Cost, Costs, LONG_LINE, Reshard};

use crate::collectives::sides::chain;
use crate::machine::{Channels, Machine};
use crate::steps::exchange::{least_cycles, piece_cost};
use crate::steps::local::{Compute, LocalMove};
use crate::steps::lookup::Indexed;
use crate::steps::shift::HaloOptions;
use crate::steps::slice::Slice;
use crate::steps::summa::Summa;
use crate::steps::take::Take;
use crate::steps::transfer::HostFetch;
use crate::steps::{Step, Unary, reduce, reshard, rotate, shift};

/// The share of SRAM that one step's tiles can hope for. Code, scratch and other tensors need the rest.
const SHARE_FOR_ONE_STEP: f64 = 0.75;
/// That rest has room for so many bytes of a move's scratch. The general exchange takes more on a wide region.
const USUAL_SCRATCH: f64 = 4096.0;
/// A program with more reductions is likely to want more buses than it has queues for.
const FEW_REDUCTIONS: usize = 4;

pub struct MeshCosts<'a> {
    machine: Machine<'a>,
    /// Whether only reductions to the middle of a long line can expect buses.
    is_centred: bool,
    /// The cycles of kernels, by a hash of each with its tiles. Many layouts have the same tiles, and many layers the same kernels.
    kernels: RefCell<FxHashMap<u64, f64>>,
}

impl<'a> MeshCosts<'a> {
    /// Collectives in segments of any other size than `segment` are expected to run on the hops.
    pub fn new(graph: &Graph, target: &'a Target, size: [usize; 2], segment: [usize; 2]) -> Self {
        let mut reductions = 0;
        graph.body.walk(&mut |op| {
            reductions += usize::from(matches!(&op.kind, OpKind::Kernel(it) if it.reduction.is_some()))
        });
        let machine = Machine::new(target, size, Channels::Segments(segment));
        Self { machine, is_centred: reductions > FEW_REDUCTIONS, kernels: RefCell::default() }
    }
}

fn cost(step: &dyn Step) -> Cost {
    let cycles = step.cycles();
    let code = if cycles > 0.0 { step.code_bytes() } else { 0 };
    Cost { cycles, bytes: step.scratch_bytes() as f64, lasting: (code + step.table_bytes()) as f64 }
}

fn beyond_usual_scratch(cost: Cost) -> Cost {
    Cost { bytes: (cost.bytes - USUAL_SCRATCH).max(0.0), ..cost }
}

impl Costs for MeshCosts<'_> {
    fn size(&self) -> [usize; 2] {
        self.machine.size
    }

    fn room(&self) -> usize {
        (f64::from(self.machine.target.sram_bytes) * SHARE_FOR_ONE_STEP) as usize
    }

    fn kernel(&self, kernel: &Kernel, panels: Option<Panels>, operands: &[Placed<'_>], layout: Layout) -> Cost {
        let (machine, shape) = (&self.machine, &kernel.factors[..kernel.rank()]);
        let results =
            &Vec::from_iter(kernel.body.result_elements().into_iter().map(|element| Placed { element, shape, layout }));
        let Some(panels) = panels else {
            let tiles = Vec::from_iter(operands.iter().map(Placed::tile));
            let orders = Vec::from_iter(operands.iter().map(|operand| operand.layout.order).chain([layout.order]));
            let key = FxBuildHasher.hash_one((kernel, tiles, orders, dist::kernel_space(layout).tile(&kernel.factors)));
            let planned = || Compute { machine, kernel, operands, results, overlap: None }.cycles();
            return Cost::of(*self.kernels.borrow_mut().entry(key).or_insert_with(planned));
        };
        cost(&Summa { machine, kernel, panels, operands, results })
    }

    fn lookup(&self, lookup: Lookup<'_>, sharding: LookupSharding, element: Element) -> f64 {
        Indexed { machine: &self.machine, lookup, sharding, element, tensors: [&[]; 2] }.cycles()
    }

    fn local_move(&self, moved: &Move, result: Placed<'_>) -> f64 {
        LocalMove { machine: &self.machine, moved, result, is_inset: false }.cycles()
    }

    fn reshard(&self, kind: Reshard, from: Placed<'_>, to: Layout) -> Cost {
        beyond_usual_scratch(reshard(kind, Unary { machine: &self.machine, from, to: from.under(to) }, cost))
    }

    fn reduce(&self, terms: Placed<'_>, axis: Axis, combine: &Body, to: Layout) -> Cost {
        // Buses are the first channels to find no queue.
        let is_long = self.is_centred && self.size()[axis as usize] >= LONG_LINE;
        let tree = match (terms.layout.along(axis), to.cut_like(&terms.layout, terms.shape).map(|to| to.along(axis))) {
            (Spread::Partial { count, .. }, Some(Spread::Owner(root)))
                if terms.layout.segment()[axis as usize].is_some() || root == 0 && is_long =>
            {
                chain(count.max(root + 1), root)
            }
            _ => Vec::new(),
        };
        let own = |step: &dyn Step| Cost { bytes: 0.0, ..cost(step) };
        reduce(&self.machine, &[terms, terms.under(to)], (axis, combine, &tree), own)
    }

    fn slice(&self, picks: Picks, table: Placed<'_>, result: Placed<'_>) -> Option<Cost> {
        Some(cost(&Slice::new(&self.machine, picks, table, result)?))
    }

    fn take(&self, dim: usize, rows: &Arc<Array>, table: Placed<'_>, result: Placed<'_>) -> Option<Cost> {
        Some(cost(&Take::new(Unary { machine: &self.machine, from: table, to: result }, dim, rows)))
    }

    fn shift(&self, moved: (&Move, bool), tensors: &[Placed<'_>]) -> Cost {
        shift(&self.machine, tensors, moved, HaloOptions::default(), cost)
    }

    fn rotate(&self, tensor: Placed<'_>, axis: Axis, ring: Ring) -> f64 {
        rotate(&self.machine, tensor, axis, ring, |step| step.cycles())
    }

    fn fetch(&self, tensor: Placed<'_>) -> f64 {
        HostFetch { machine: &self.machine, tensor }.cycles()
    }

    fn least_exchange(&self, from: Placed<'_>, to: Layout) -> f64 {
        least_cycles(Unary { machine: &self.machine, from, to: from.under(to) })
    }

    fn exchange(&self, from: Placed<'_>, to: Placed<'_>, piece: Option<&Piece>) -> Cost {
        let (cycles, [scratch, lasting]) = piece_cost(Unary { machine: &self.machine, from, to }, piece);
        beyond_usual_scratch(Cost { cycles, bytes: scratch as f64, lasting: lasting as f64 })
    }
}
