//! Steps that work within each PE's memory.

use waferc_fabric::isa::Inst;
use waferc_ir::dist::Placed;
use waferc_ir::{Affine, Body, Kernel, Move, Piece};

use super::overlap::Overlap;
use super::shift::Slide;
use super::{KERNEL_SETUP, Step, Tiles, Unary};
use crate::asm::Asm;
use crate::compute::copy_piece;
use crate::compute::kernel::KernelCode;
use crate::machine::Machine;
use crate::tile::keep_to_holders;
use crate::writer::Writer;

/// The instructions that fill the margin on one side of a tile.
const MARGIN: f64 = 6.0;

/// A kernel on each PE's part of its space.
#[derive(Clone, Copy)]
pub struct Compute<'a> {
    pub machine: &'a Machine<'a>,
    pub kernel: &'a Kernel,
    pub operands: &'a [Placed<'a>],
    pub results: &'a [Placed<'a>],
    /// If halos are still on their way when it starts, it computes its interior first.
    pub overlap: Option<&'a Overlap>,
}

impl Compute<'_> {
    /// The code of the whole or, with an overlap, of the interior and then of each side.
    fn codes(&self) -> Vec<KernelCode<'_>> {
        let Self { kernel, operands, results, machine, .. } = *self;
        let whole = [KernelCode::whole_part(kernel, results[0])];
        let parts = self.overlap.map_or(&whole[..], |overlap| &overlap.parts);
        parts.iter().map(|part| KernelCode::within(kernel, None, part, operands, results, machine.target)).collect()
    }

    fn slides(&self) -> impl Iterator<Item = &Slide> {
        self.overlap.into_iter().flat_map(|overlap| &overlap.slides)
    }
}

impl Step for Compute<'_> {
    fn name(&self) -> &'static str {
        "kernel"
    }

    fn algorithm(&self) -> String {
        if self.kernel.reduction.is_some() { "local reduction" } else { "elementwise" }.into()
    }

    fn scratch_bytes(&self) -> usize {
        self.codes().iter().map(|code| code.plan.scratch_bytes()).max().unwrap_or(0)
    }

    fn cycles(&self) -> f64 {
        let codes = self.codes();
        let start = codes.iter().map(|code| code.prepare_cycles(self.machine, self.results)).fold(0.0, f64::max);
        let journey = self.slides().map(|slide| self.machine.longest_step(slide.axis)).fold(0.0, f64::max);
        let (waits, sides) =
            (self.slides().flat_map(Slide::threads).count(), codes[1..].iter().map(|it| it.plan.cycles));
        journey.max(start + codes[0].plan.cycles) + waits as f64 + self.machine.waits(waits as f64) + sides.sum::<f64>()
    }

    fn write(&self, _: &mut Writer<'_>, asm: &mut Asm, Tiles { operands, results, scratch }: Tiles<'_>) {
        let (machine, codes) = (self.machine, self.codes());
        if self.overlap.is_none() {
            return codes[0].write(asm, machine, operands, results, scratch);
        }
        if let Some(code) = codes.iter().find(|code| !code.starts_in_register()) {
            let done = asm.label();
            keep_to_holders(asm, self.results[0], machine.size, done);
            code.prepare(asm, results);
            asm.place(done);
        }
        let addresses = Vec::from_iter(operands.iter().chain(results).map(|tile| tile.address));
        for (at, code) in codes.iter().enumerate() {
            code.write_part(asm, machine, self.results[0], &addresses, scratch, None);
            self.slides()
                .filter(|_| at == 0)
                .flat_map(Slide::threads)
                .for_each(|thread| asm.push(Inst::Wait { thread }));
        }
    }
}

/// Keeps the part of what a PE holds that the result's layout gives it, in that layout's order.
pub struct Narrow<'a>(pub Unary<'a>);

impl Step for Narrow<'_> {
    fn name(&self) -> &'static str {
        "copy"
    }

    fn cycles(&self) -> f64 {
        let Unary { machine, from, to } = self.0;
        let is_dense = from.layout.order == to.layout.order
            && to
                .layout
                .order
                .dims(to.shape.len())
                .next_back()
                .is_none_or(|dim| to.extent(dim) > 1 || from.extent(dim) == 1);
        if from.covers(to.layout) {
            0.0
        } else if is_dense {
            machine.copy(to) + 4.0
        } else {
            KERNEL_SETUP + machine.issues(1.0) + to.elements()
        }
    }

    fn write(&self, _: &mut Writer<'_>, asm: &mut Asm, Tiles { operands, results, scratch }: Tiles<'_>) {
        let Unary { machine, from, to } = self.0;
        if from.covers(to.layout) {
            return results[0].copy_from(asm, operands[0]);
        }
        let (body, reads) =
            (Body::build(&[to.element], |_, params| params.to_vec()), vec![Affine::identity(to.shape.len())]);
        let identity = Kernel { factors: to.shape.to_vec(), reads, body, reduction: None };
        KernelCode::new(&identity, None, &[from], &[to], machine.target)
            .write(asm, machine, operands, results, scratch);
    }
}

/// A copy of a whole tile. An alias has its operand's address, unless a dump has been edited.
pub struct TileCopy<'a> {
    pub on: Unary<'a>,
    pub is_alias: bool,
}

impl Step for TileCopy<'_> {
    fn name(&self) -> &'static str {
        "copy"
    }

    fn cycles(&self) -> f64 {
        if self.is_alias { 0.0 } else { self.on.machine.copy(self.on.to) }
    }

    fn write(&self, _: &mut Writer<'_>, asm: &mut Asm, tiles: Tiles<'_>) {
        tiles.results[0].copy_from(asm, tiles.operands[0]);
    }
}

/// A move whose pieces all stay on their PEs.
pub struct LocalMove<'a> {
    pub machine: &'a Machine<'a>,
    pub moved: &'a Move,
    pub result: Placed<'a>,
    /// Whether the operand already lies inside the result, so that only the margins are written.
    pub is_inset: bool,
}

impl Step for LocalMove<'_> {
    fn name(&self) -> &'static str {
        "copy"
    }

    fn cycles(&self) -> f64 {
        let (copy, others) = (self.machine.copy(self.result), (self.moved.pieces.len() - 1) as f64);
        let (tile, layout) = (self.result.tile(), self.result.layout);
        // A piece that is not dense along its innermost dimension goes an element a cycle.
        let slowed = |piece: &Piece| {
            let extents = Vec::from_iter(
                (0..tile.len()).map(|dim| if layout.is_split(dim) { tile[dim] } else { piece[dim].count }),
            );
            let inner = extents.iter().rposition(|&extent| extent > 1)?;
            let is_dense =
                (piece[inner].from_step, piece[inner].to_step) == (1, 1) && tile[inner + 1..].iter().all(|&it| it == 1);
            let elements: f64 = extents.iter().map(|&extent| extent as f64).product();
            (!is_dense).then(|| elements * (1.0 - copy / self.result.elements()).max(0.0))
        };
        let slowed: f64 = self.moved.pieces.iter().filter_map(slowed).sum();
        match self.is_inset {
            true if others == 0.0 => 2.0 * MARGIN,
            true => {
                let shares = self.moved.pieces.iter().map(|piece| {
                    piece
                        .iter()
                        .zip(self.result.shape)
                        .map(|(range, &size)| range.count as f64 / size as f64)
                        .product::<f64>()
                });
                let (all, largest) = shares.fold((0.0, 0.0_f64), |(all, largest), it| (all + it, largest.max(it)));
                (all - largest) * copy + slowed + others * copy.min(8.0)
            }
            false => copy + slowed + others * copy.min(8.0),
        }
    }

    fn write(&self, _: &mut Writer<'_>, asm: &mut Asm, Tiles { operands, results, .. }: Tiles<'_>) {
        let done = asm.label();
        keep_to_holders(asm, self.result, self.machine.size, done);
        match (self.moved.fill, &self.moved.pieces[..]) {
            (Some(bits), [piece]) if piece.iter().all(|range| range.to_step == 1) => {
                results[0].fill_around(asm, piece, bits)
            }
            (fill, _) => fill.into_iter().for_each(|bits| results[0].fill(asm, bits)),
        }
        for (piece, &operand) in self.moved.pieces.iter().zip(operands) {
            copy_piece(asm, self.machine, piece, operand, results[0]);
        }
        asm.place(done);
    }
}
