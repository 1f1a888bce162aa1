//! A kernel that takes one factor a panel at a time. For a matrix product this is SUMMA.
//!
//! Panels that travel ahead have two buffers, and a microthread for each axis. Each holder's turn to multicast holds up its whole
//! line, so where blocks are short, groups of neighbours first collect theirs in hubs.

use waferc_fabric::isa::{Condition, Inst, LaneOp};
use waferc_ir::dist::{self, Placed};
use waferc_ir::{Axis, Kernel, Panels, Pattern, Spread, Tensor};

use super::all_gather::{panel_cycles, panel_group, write_panel};
use super::multicast::line_channels;
use super::segments::Scope;
use super::traffic::{Lines, Traffic};
use super::{KERNEL_SETUP, Step, Tiles, Timing, Unary, reshard};
use waferc_partition::Reshard;

use crate::asm::{Asm, Val, imm};
use crate::compute::kernel::KernelCode;
use crate::machine::Machine;
use crate::patterns::{backward, hop};
use crate::tile::Tile;
use crate::writer::Writer;

/// Hubs take memory and code, so they must save this share of a step's arithmetic.
const WORTH_HUBS: f64 = 0.03;

#[derive(Clone, Copy)]
pub struct Summa<'a> {
    pub machine: &'a Machine<'a>,
    pub kernel: &'a Kernel,
    pub panels: Panels,
    pub operands: &'a [Placed<'a>],
    pub results: &'a [Placed<'a>],
}

/// An operand that arrives in panels.
struct Swept {
    axis: Axis,
    /// One panel of it, as it lies in scratch memory.
    panel: Tensor,
    /// How many neighbours share a hub.
    group: usize,
}

/// An operand with a digit for the PEs of a group: as it is, and once each hub has its group's blocks.
fn collected(operand: Placed<'_>, axis: Axis, group: usize) -> [Placed<'_>; 2] {
    let cut = operand.layout.cut(axis, group, operand.shape).expect("a group divides its segment");
    [cut, cut.with(axis, Spread::Owner(0))].map(|layout| operand.under(layout))
}

/// An operand in a segment, as if its hubs were neighbours.
fn in_hubs(operand: Placed<'_>, axis: Axis, group: usize) -> Placed<'_> {
    let (dim, block) = operand.layout.split(axis).expect("only a split arrives in panels");
    operand.under(operand.layout.with(axis, Spread::Split { dim, block: group * block }))
}

impl Summa<'_> {
    /// For each operand, how it arrives if it does not lie whole where it is read.
    fn swept(&self) -> Vec<Option<Swept>> {
        let (Self { kernel, panels, operands, .. }, results) = (*self, self.results[0].layout);
        let arrival = |(&operand, read): (&Placed<'_>, &Vec<_>)| {
            let need = dist::read_layout(dist::kernel_space(results), &kernel.factors, read, operand.shape);
            let dim = dist::swept_dim(read, operand.shape, &kernel.factors, panels.factor)?;
            let axis = dist::swept_axis(operand, need, dim)?;
            let layout = Some(operand.layout.with(axis, Spread::Replicated));
            let mut panel = Tensor { layout, ..Tensor::new(operand.element, operand.shape) };
            panel.shape[dim] = panels.size;
            Some(Swept { axis, panel, group: 1 })
        };
        operands.iter().zip(&kernel.reads).map(arrival).collect()
    }

    /// Asks something of each operand that arrives in panels, as a segment sees it, with its axis.
    fn arrivals<T>(&self, ask: impl Fn(&Scope<'_>, Axis) -> T) -> impl Iterator<Item = T> {
        let each = move |(&operand, swept): (&Placed<'_>, Option<Swept>)| {
            swept.map(|it| ask(&Scope::new(self.machine, &[operand]), it.axis))
        };
        self.operands.iter().zip(self.swept()).filter_map(each)
    }

    fn code(&self) -> SummaCode<'_> {
        let (mut swept, target) = (self.swept(), self.machine.target);
        let read = self
            .operands
            .iter()
            .zip(&swept)
            .map(|(&whole, swept)| swept.as_ref().map_or(whole, |it| (&it.panel).into()));
        let code = KernelCode::new(self.kernel, Some(self.panels), &Vec::from_iter(read), self.results, target);
        let worth = WORTH_HUBS * code.plan.cycles * (self.kernel.factors[self.panels.factor] / self.panels.size) as f64;
        let mut hub_bytes = 0;
        for (&operand, swept) in
            self.operands.iter().zip(&mut swept).filter_map(|(it, swept)| Some((it, swept.as_mut()?)))
        {
            let wholes = [operand];
            let scope = Scope::new(self.machine, &wholes);
            if let (group @ 2.., saved) = panel_group(&scope.machine, scope.tensor(0), swept.axis, self.panels)
                && saved > worth
            {
                swept.group = group;
                hub_bytes += collected(operand, swept.axis, group)[1].tile_bytes();
            }
        }
        SummaCode {
            code,
            swept,
            hub_bytes,
            ahead: self.panels.ahead && target.microthreads as usize >= Axis::BOTH.len(),
        }
    }

    /// Plans the step by which an operand's hubs collect it, if it has any.
    fn collect<T>(
        &self,
        operand: Placed<'_>,
        swept: &Swept,
        ask: impl FnOnce(&dyn Step, [Placed<'_>; 2]) -> T,
    ) -> Option<T> {
        let ends @ [from, to] = (swept.group > 1).then(|| collected(operand, swept.axis, swept.group))?;
        Some(reshard(Reshard::Collect(swept.axis), Unary { machine: self.machine, from, to }, |step| ask(step, ends)))
    }
}

struct SummaCode<'a> {
    swept: Vec<Option<Swept>>,
    code: KernelCode<'a>,
    hub_bytes: usize,
    /// Whether panels travel ahead: they do if they are asked to, on a target with the microthreads for it.
    ahead: bool,
}

impl SummaCode<'_> {
    /// One panel of each operand that is swept.
    fn buffer_bytes(&self) -> usize {
        self.swept.iter().flatten().map(|swept| swept.panel.tile_bytes()).sum()
    }

    /// Where each operand's panel lies in a buffer.
    fn panels(&self, asm: &mut Asm, buffer: Val) -> Vec<Option<Tile<'_>>> {
        let (mut tiles, mut next) = (Vec::new(), 0);
        for swept in &self.swept {
            tiles.push(
                swept.as_ref().map(|it| Tile { tensor: (&it.panel).into(), address: asm.add(buffer, imm(next)) }),
            );
            next += swept.as_ref().map_or(0, |it| it.panel.tile_bytes());
        }
        tiles
    }
}

impl Step for Summa<'_> {
    fn name(&self) -> &'static str {
        "sweep"
    }

    fn algorithm(&self) -> String {
        format!("multicast panels of {}{}", self.panels.size, if self.panels.ahead { ", double-buffered" } else { "" })
    }

    fn channels(&self) -> Vec<Pattern> {
        let own = |scope: &Scope<'_>, axis| {
            line_channels(&scope.machine, axis, None)
                .into_iter()
                .map(|it| scope.machine.in_region(it))
                .collect::<Vec<_>>()
        };
        let hubs = self.code().swept.into_iter().flatten().filter(|swept| swept.group > 1);
        self.arrivals(own).flatten().chain(hubs.map(|swept| hop(backward(swept.axis)))).collect()
    }

    /// The kernel's own scratch, the hubs' blocks, and then the buffers.
    fn scratch_bytes(&self) -> usize {
        let summa = self.code();
        summa.code.plan.scratch_bytes() + summa.hub_bytes + summa.buffer_bytes() * if summa.ahead { 2 } else { 1 }
    }

    fn code_bytes(&self) -> usize {
        300
    }

    fn cycles(&self) -> f64 {
        let (Self { machine, kernel, panels, results, .. }, SummaCode { code, ahead, swept, .. }) =
            (*self, self.code());
        if ahead != panels.ahead {
            return f64::INFINITY;
        }
        let count = kernel.factors[panels.factor] as f64 / panels.size as f64;
        let arrival = |(&operand, swept): (&Placed<'_>, &Option<Swept>)| {
            let (swept @ &Swept { axis, group, .. }, wholes) = (swept.as_ref()?, [operand]);
            let scope = Scope::new(machine, &wholes);
            // The root passes the PEs between two hubs.
            let passed = scope.machine.holders(scope.tensor(0), axis) * (1.0 - 1.0 / group as f64) * machine.link();
            let turns = panel_cycles(&scope.machine, in_hubs(scope.tensor(0), axis, group), axis, Some(panels));
            Some(
                self.collect(operand, swept, |step, _| step.cycles()).unwrap_or(0.0)
                    + count * scope.cycles()
                    + passed
                    + turns,
            )
        };
        let arrivals: f64 = self.operands.iter().zip(&swept).filter_map(arrival).sum();
        code.prepare_cycles(machine, results) + count * code.plan.cycles + count.ceil() * KERNEL_SETUP + arrivals
    }

    fn timing(&self) -> Timing {
        Timing::Together(Axis::BOTH.to_vec())
    }

    fn traffic(&self) -> Traffic {
        self.arrivals(|scope, axis| {
            scope.traffic(Traffic::all_gather(&Lines::of(scope.tensor(0), axis, scope.machine.size)))
        })
        .sum()
    }

    fn write(&self, writer: &mut Writer<'_>, asm: &mut Asm, all @ Tiles { scratch, .. }: Tiles<'_>) {
        let (Self { machine, kernel, panels, results, .. }, summa) = (*self, self.code());
        let (code, whole, tiles) = (&summa.code, kernel.factors[panels.factor], &[all.operands, all.results].concat());
        let (mut sources, mut next) = (all.operands.to_vec(), code.plan.scratch_bytes());
        for (source, swept) in
            sources.iter_mut().zip(&summa.swept).filter_map(|(it, swept)| Some((it, swept.as_ref()?)))
        {
            self.collect(source.tensor, swept, |step, [from, to]| {
                let (own, address) = (source.address, asm.add(scratch, imm(next)));
                let (operands, results) = (&[Tile { tensor: from, address: own }], &[Tile { tensor: to, address }]);
                step.write(writer, asm, Tiles { operands, results, scratch });
                (source.address, next) = (address, next + to.tile_bytes());
            });
        }
        code.prepare(asm, all.results);
        let span = |asm: &mut Asm, start: Val| {
            let end = asm.add(start, imm(panels.size));
            [start, if whole % panels.size == 0 { end } else { asm.op(LaneOp::Min, end, imm(whole)) }]
        };
        let mut fetch = |asm: &mut Asm, span: [Val; 2], buffer: Val| {
            for ((swept, panel), &tile) in summa.swept.iter().zip(summa.panels(asm, buffer)).zip(&sources) {
                if let (&Some(Swept { axis, group, .. }), Some(panel)) = (swept, panel) {
                    let wholes = [panel.tensor, tile.tensor];
                    let scope = Scope::new(machine, &wholes);
                    let tiles = [
                        Tile { tensor: in_hubs(scope.tensor(1), axis, group), ..tile },
                        Tile { tensor: scope.tensor(0), ..panel },
                    ];
                    scope.write(writer, asm, |writer, asm| {
                        write_panel(writer, asm, (axis, group), tiles, span, summa.ahead.then_some(axis as u8))
                    });
                }
            }
        };
        let compute = |asm: &mut Asm, span: [Val; 2], buffer: Val| {
            let arrived = summa.panels(asm, buffer);
            let address = |at: usize| match arrived.get(at) {
                Some(Some(panel)) => panel.address,
                _ => asm.offset(tiles[at].address, span[0], code.stride_bytes(at, panels.factor)),
            };
            let addresses: Vec<_> = (0..tiles.len()).map(address).collect();
            code.write_part(asm, machine, results[0], &addresses, scratch, Some(span));
        };
        let (count, starts) = (whole.div_ceil(panels.size), [(imm(0), panels.size as i64)]);
        let first = asm.add(scratch, imm(next));
        if !summa.ahead {
            return asm.repeat(imm(count), &starts, |asm, at| {
                let span = span(asm, at[0]);
                fetch(asm, span, first);
                compute(asm, span, first);
            });
        }
        // Each trip starts a panel on its way, and uses the one before.
        let second = asm.add(first, imm(summa.buffer_bytes()));
        let (both, buffer) = (asm.op(LaneOp::Xor, first, second), asm.var(first));
        asm.repeat(imm(count + 1), &starts, |asm, at| {
            Axis::BOTH.into_iter().for_each(|axis| asm.push(Inst::Wait { thread: axis as u8 }));
            asm.unless(Condition::Ge, at[0], imm(whole), |asm| {
                let span = span(asm, at[0]);
                fetch(asm, span, buffer.into());
            });
            asm.update(buffer, LaneOp::Xor, both);
            asm.unless(Condition::Eq, at[0], imm(0), |asm| {
                let start = asm.sub(at[0], imm(panels.size));
                let span = span(asm, start);
                compute(asm, span, buffer.into());
            });
        });
    }
}
