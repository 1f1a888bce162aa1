//! Where a kernel's memory lies. Its buffers are the scratch of its call, one after another, but for those it pins.
//! The slots of its functions follow them.

use waferc_fabric::isa::Operand;
use waferc_fabric::target::Target;
use waferc_ir::spatial::{Action, Index, Local, Memory, Role, Spatial, Statement};
use waferc_ir::{Extent, row_major_strides};

use super::Coder;
use super::functions::Routine;
use super::streams::Span;
use crate::asm::{Val, imm};
use crate::compute::lanes::lane_of;
use crate::steps::Tiles;
use crate::writer::Writer;

/// The buffers of a kernel whose scratch is at `next`.
pub fn buffers(kernel: &Spatial, mut next: u32) -> impl Iterator<Item = (&Statement, &Memory, Extent)> {
    kernel.memories().filter_map(move |(statement, memory)| {
        let (Role::Buffer(pin), bytes) = (&memory.role, memory.tensor.tile_bytes() as u32) else { return None };
        let end = next.saturating_add(bytes);
        let address = pin.unwrap_or_else(|| std::mem::replace(&mut next, end));
        Some((statement, memory, Extent { address, bytes }))
    })
}

/// The slots that the kernel's functions share.
pub fn slots(kernel: &Spatial, target: &Target, scratch: u32) -> Extent {
    let before = kernel.ports(Role::Buffer(None)).map(|buffer| buffer.tensor.tile_bytes() as u32);
    let bytes = Routine::all(kernel, target).iter().flatten().map(Routine::scratch_bytes).max().unwrap_or(0) as u32;
    Extent { address: before.fold(scratch, u32::saturating_add), bytes }
}

impl Coder<'_, '_> {
    fn lay(&mut self, statement: &Statement, memory: &Memory, address: Val) {
        let elements = memory.tensor.tile().iter().product::<usize>();
        self.spans.insert(statement.results[0], Span { address, dims: vec![(imm(elements), imm(1))] });
    }

    /// For a draft. Any address but 0, which would save the instructions that add it, gives the same code.
    pub(super) fn assume_addresses(&mut self) {
        self.kernel.memories().for_each(|(statement, memory)| self.lay(statement, memory, imm(4)));
    }

    /// Gives every declared memory its address.
    pub(super) fn assign_addresses(
        &mut self,
        writer: &mut Writer<'_>,
        Tiles { operands, results, scratch }: Tiles<'_>,
    ) {
        let Operand::Imm(scratch) = scratch else { unreachable!("a kernel is never outlined") };
        let (mut operands, mut results, mut own) =
            (operands.iter(), results.iter(), buffers(self.kernel, scratch as u32));
        for (statement, memory @ Memory { tensor, role, .. }) in self.kernel.memories() {
            let address = match role {
                Role::Input => operands.next().map(|tile| tile.address),
                Role::Output => results.next().map(|tile| tile.address),
                Role::Buffer(_) => own.next().map(|(.., extent)| imm(extent.address)),
                Role::Table(array) => {
                    Some(imm(writer.tables.constant(&mut writer.linker, array.clone(), tensor.spread())))
                }
            };
            self.lay(statement, memory, address.expect("a call has its kernel's tensors"));
        }
        self.slots = slots(self.kernel, self.machine.target, scratch as u32).address;
    }

    /// The address of the buffer that a handle is, or is a view of.
    pub(super) fn home(&self, local: Local) -> Option<u32> {
        let statement = self.known.of(local)?;
        let whole = if let Action::View(_) = statement.action { statement.operands[0] } else { local };
        if let Operand::Imm(address) = self.spans.get(&whole)?.address { Some(address as u32) } else { None }
    }

    /// The part of the buffer `operands[0]` that some ranges name. The constant part of its address comes apart.
    pub(super) fn select(&mut self, ranges: &[[Index; 3]], operands: &[Local]) -> (Span, i32) {
        let tensor = &self.known.memory(operands[0]).expect("it is a buffer").tensor;
        let (tile, width, mut indices) =
            (tensor.tile(), tensor.element.bytes() as i64, self.values(&operands[1..]).into_iter());
        let (mut span, mut fixed) = (Span { address: imm(0), dims: Vec::new() }, self.spans[&operands[0]].address);
        for ((range, size), stride) in ranges.iter().zip(&tile).zip(row_major_strides(&tile)) {
            let [start, count, step] = range.map(|index| match index {
                Index::Fixed(number) => imm(number),
                Index::Operand => indices.next().expect("each has its operand"),
            });
            let part = if let Operand::Imm(_) = start { &mut fixed } else { &mut span.address };
            *part = self.asm.offset(*part, start, stride as i64 * width);
            span.dims.insert(
                0,
                (if range[1] == Index::WHOLE { imm(*size) } else { count }, self.asm.mul(step, imm(stride))),
            );
        }
        let Operand::Imm(fixed) = fixed else { unreachable!("buffers have known addresses") };
        (span, fixed)
    }

    pub(super) fn load(&mut self, result: Local, ranges: &[[Index; 3]], operands: &[Local]) -> Val {
        let (span, offset) = self.select(ranges, operands);
        self.asm.load(lane_of(self.element(result)), span.address, offset).into()
    }

    pub(super) fn store(&mut self, value: Local, ranges: &[[Index; 3]], operands: &[Local]) {
        let (span, offset) = self.select(ranges, operands);
        self.asm.store(lane_of(self.element(value)), self.values[value.0], span.address, offset);
    }
}
