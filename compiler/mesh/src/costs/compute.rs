//! Predicted cycles of the steps that compute.

use waferc_fabric::isa::{Lane, LaneOp, Operation};
use waferc_ir::dist::{Lie, Lookup};
use waferc_ir::{Body, Element, Kernel, Layout, Node, Panels, ScalarOp, Tensor};
use waferc_plan::{Costs, Placed, Step};

use super::MeshCosts;
use crate::codegen::compute::{KernelCode, element_cycles};
use crate::codegen::interior::Overlap;
use crate::codegen::sweep::SweepCode;

/// To open a kernel's streams.
pub(super) const KERNEL_SETUP: f64 = 10.0;
/// To come to a window of a gather or scatter, and to find its address if it is this PE's.
const LOOK: f64 = 3.0;
const HIT: f64 = 4.0;
/// To open a window's two streams, where it is sent, relayed or received.
const RELAY: f64 = 7.0;
/// The share of a line's windows that its busiest PE relays or waits for, when they go in any order.
const CROSSING: f64 = 0.87;
/// The elements that a strip of a long body is likely to have.
const STRIP: f64 = 128.0;

impl MeshCosts<'_> {
    /// The cycles for each element, and the instructions, of a body.
    pub(super) fn work(&self, body: &Body) -> (f64, f64) {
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

    /// A kernel with no reduction has few plans, and is not worth planning for every layout.
    pub(super) fn elementwise(&self, kernel: &Kernel, results: Layout) -> f64 {
        let elements: f64 = results.tile(&kernel.factors).into_iter().map(|extent| extent as f64).product();
        let (each, instructions) = self.work(&kernel.body);
        if elements == 1.0 {
            return each + 1.5 * instructions.min(1.0) + 2.0 * kernel.reads.len() as f64;
        }
        let strips = if instructions > 1.0 { (elements / STRIP).ceil() } else { 1.0 };
        let issue = instructions.max(1.0) * (f64::from(self.target.issue_cycles) + 0.5);
        KERNEL_SETUP + elements * each.max(0.5) + strips * (issue + 2.0 * kernel.reads.len() as f64)
    }

    /// From the loops that the code generator will write.
    pub fn planned(&self, kernel: &Kernel, panels: Option<Panels>, operands: &[Placed<'_>], results: Layout) -> Step {
        let tensor = |element, shape: &[usize], layout| Tensor { layout: Some(layout), ..Tensor::new(element, shape) };
        let inputs: Vec<_> = operands.iter().map(|it| tensor(it.element, it.shape, it.layout)).collect();
        let output = |element| tensor(element, &kernel.factors[..kernel.rank()], results);
        let outputs: Vec<_> = kernel.body.result_elements().into_iter().map(output).collect();
        let (inputs, outputs) = (Vec::from_iter(&inputs), Vec::from_iter(&outputs));
        let start = |code: &KernelCode| self.start(kernel, code, &outputs);
        let Some(panels) = panels else {
            let code = KernelCode::new(kernel, &inputs, &outputs, self.target);
            return Step { cycles: start(&code) + code.plan.cycles, bytes: 0.0 };
        };
        let sweep = SweepCode::new(kernel, panels, &inputs, &outputs, self.target);
        let arrivals = operands.iter().zip(&sweep.swept).filter_map(|(&from, swept)| {
            Some(self.all_gather(from, swept.as_ref()?.axis, Some(panels.size), sweep.ahead))
        });
        let count = kernel.factors[panels.factor] as f64 / panels.size as f64;
        let cycles =
            start(&sweep.code) + count * sweep.code.plan.cycles + count.ceil() * KERNEL_SETUP + arrivals.sum::<f64>();
        Step { cycles, bytes: sweep.scratch_bytes() as f64 }
    }

    /// To give a reduction's results their identities.
    fn start(&self, kernel: &Kernel, code: &KernelCode, results: &[&Tensor]) -> f64 {
        let is_filled = kernel.reduction.is_some() && !code.starts_in_register();
        results.iter().filter(|_| is_filled).map(|&result| self.copy(result.into())).sum()
    }

    /// A kernel's interior, what is then left of the margins' journey, and the sides.
    pub fn overlapped(&self, kernel: &Kernel, overlap: &Overlap, operands: &[&Tensor], results: &[&Tensor]) -> f64 {
        let codes = overlap.codes(kernel, operands, results, self.target);
        let start = codes.iter().map(|code| self.start(kernel, code, results)).fold(0.0, f64::max);
        let journey = overlap.slides.iter().map(|slide| self.longest_step(slide.axis)).fold(0.0, f64::max);
        let waits: usize = overlap.slides.iter().map(|slide| slide.threads().len()).sum();
        journey.max(start + codes[0].plan.cycles)
            + waits as f64
            + codes[1..].iter().map(|it| it.plan.cycles).sum::<f64>()
    }

    /// Every PE looks at each window that could be its own, and the busiest finds more than its share.
    pub(super) fn windows(&self, lookup: Lookup<'_>, Lie { space, table, dispatch }: Lie, element: Element) -> f64 {
        let tile = space.tile(lookup.factors);
        let (walked, inside): (Vec<_>, Vec<_>) = (0..tile.len()).partition(|&factor| lookup.is_walked(table, factor));
        let [windows, elements] =
            [&walked, &inside].map(|factors| factors.iter().map(|&factor| tile[factor] as f64).product::<f64>());
        let tested = || (0..lookup.table.len()).filter(|&dim| lookup.is_tested(table, dim));
        let mean = windows
            * tested()
                .map(|dim| table.extent(dim, lookup.table[dim]) as f64 / lookup.table[dim] as f64)
                .product::<f64>();
        let look = LOOK + (lookup.start_reads().count() + tested().count()) as f64;
        let hit = HIT + if elements > 1.0 { 6.0 + self.moving(elements, 4) } else { 0.0 };
        let cleared = self.moving(
            if tested().count() > 0 {
                (windows * elements).min(table.tile(lookup.table).iter().product::<usize>() as f64)
            } else {
                0.0
            },
            4,
        );
        let Some(dispatch) = dispatch else {
            return KERNEL_SETUP / 2.0 + windows * look + windows.min(mean + 2.0 * mean.sqrt()) * hit + cleared;
        };
        // Starts are taken to be uniform. A window holds every PE on its way at once, so few travel side by side.
        let owners = lookup.table[dispatch.dim] as f64 / table.extent(dispatch.dim, lookup.table[dispatch.dim]) as f64;
        let words = if element.bytes() == 2 { (elements / 2.0).ceil() } else { elements };
        let (journey, crossing) = (words + RELAY + self.issues(1.0), if lookup.is_ordered() { 1.0 } else { CROSSING });
        let latency = 2.0 * owners * (self.detour() + self.link() + RELAY);
        4.0 * KERNEL_SETUP
            + windows * (look + 2.0 * lookup.start_reads().count() as f64)
            + mean * owners * crossing * journey
            + mean * hit
            + latency
    }
}
