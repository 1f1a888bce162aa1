//! Code for a kernel that takes one factor a panel at a time. For a matrix product this is SUMMA.

use waferc_fabric::isa::LaneOp;
use waferc_fabric::target::Target;
use waferc_ir::{Axis, Kernel, Layout, Panels, Spread, Tensor, dist};

use super::Writer;
use super::compute::KernelCode;
use super::tile::Tile;
use crate::asm::{Asm, Val, imm};

/// An operand that arrives in panels.
pub struct Swept {
    pub axis: Axis,
    /// One panel of it, as it lies in scratch memory.
    pub panel: Tensor,
}

/// For each operand, how it arrives if it does not lie whole where it is read.
pub fn swept(kernel: &Kernel, panels: Panels, operands: &[&Tensor], results: Layout) -> Vec<Option<Swept>> {
    let arrival = |(&operand, read): (&&Tensor, &Vec<_>)| {
        let need = dist::read_layout(dist::kernel_space(results), &kernel.factors, read, &operand.shape);
        let dim = dist::swept_dim(read, &operand.shape, &kernel.factors, panels.factor)?;
        let axis = dist::swept_axis(operand.spread(), need, dim)?;
        let mut panel = Tensor { layout: Some(operand.spread().with(axis, Spread::Replicated)), ..operand.clone() };
        panel.shape[dim] = panels.size;
        Some(Swept { axis, panel })
    };
    operands.iter().zip(&kernel.reads).map(arrival).collect()
}

pub struct SweepCode<'a> {
    pub swept: Vec<Option<Swept>>,
    pub code: KernelCode<'a>,
}

impl<'a> SweepCode<'a> {
    pub fn new(kernel: &'a Kernel, panels: Panels, operands: &[&Tensor], results: &[&Tensor], target: &Target) -> Self {
        let swept = swept(kernel, panels, operands, results[0].spread());
        let read =
            operands.iter().zip(&swept).map(|(&whole, swept)| swept.as_ref().map_or(whole, |swept| &swept.panel));
        Self { code: KernelCode::in_panels(kernel, Some(panels), &Vec::from_iter(read), results, target), swept }
    }

    /// The kernel's own, and then the panels.
    pub fn scratch_bytes(&self) -> usize {
        self.code.plan.scratch_bytes()
            + self.swept.iter().flatten().map(|swept| swept.panel.tile_bytes()).sum::<usize>()
    }
}

impl Writer<'_> {
    /// `tiles` are the operands and then the results.
    pub(super) fn sweep(&mut self, asm: &mut Asm, kernel: &Kernel, panels: Panels, tiles: &[Tile<'_>], scratch: Val) {
        let (machine, tensors) = (self.machine, Vec::from_iter(tiles.iter().map(|tile| tile.tensor)));
        let (operands, results) = tensors.split_at(kernel.reads.len());
        let SweepCode { swept, code } = SweepCode::new(kernel, panels, operands, results, machine.target);
        let (whole, identity) = (kernel.factors[panels.factor], code.prepare(asm, &tiles[operands.len()..]));
        asm.repeat(imm(whole.div_ceil(panels.size)), &[(imm(0), panels.size as i64)], |asm, at| {
            let (start, mut end) = (at[0], asm.add(at[0], imm(panels.size)));
            if whole % panels.size != 0 {
                end = asm.op(LaneOp::Min, end, imm(whole));
            }
            let (mut next, mut panel_addresses) = (code.plan.scratch_bytes(), vec![None; tiles.len()]);
            for (at, Swept { axis, panel }) in swept.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?)))
            {
                let address = asm.add(scratch, imm(next));
                self.all_gather(asm, *axis, tiles[at], Tile { tensor: panel, address }, [start, end]);
                (panel_addresses[at], next) = (Some(address), next + panel.tile_bytes());
            }
            let address = |at: usize| {
                panel_addresses[at]
                    .unwrap_or_else(|| asm.offset(tiles[at].address, start, code.stride_bytes(at, panels.factor)))
            };
            let addresses: Vec<_> = (0..tiles.len()).map(address).collect();
            code.write_part(asm, machine, results[0], &addresses, (scratch, identity), Some([start, end]));
        });
    }
}
