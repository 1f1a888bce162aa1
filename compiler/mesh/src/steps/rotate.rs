//! Rotates a split dimension by a block at most: each PE sends to one other.

use waferc_fabric::isa::Desc;
use waferc_ir::dist::Placed;
use waferc_ir::{Axis, ChannelKind, Pattern, Ring};

use super::traffic::{Lines, Traffic};
use super::{Step, TRANSFER, Tiles};
use crate::asm::{Asm, imm};
use crate::collectives::ring::RingPass;
use crate::machine::Machine;
use crate::patterns::{self, both_ways};
use crate::tile;
use crate::tile::{Tile, rows, wavelets};
use crate::writer::Writer;

#[derive(Clone, Copy)]
pub struct Rotate<'a> {
    pub machine: &'a Machine<'a>,
    pub tensor: Placed<'a>,
    pub axis: Axis,
    pub ring: Ring,
}

impl Rotate<'_> {
    /// The ring's own channel, if the region has it.
    fn channel(&self) -> Option<Pattern> {
        let nodes = self.tensor.holders(self.axis, self.machine.size).end;
        Some(patterns::ring(self.axis, self.ring, nodes)).filter(|&pattern| self.machine.has(pattern))
    }

    /// The share of each tile that travels.
    fn share(&self) -> f64 {
        self.ring.by.unsigned_abs() as f64
            / self.tensor.layout.split(self.axis).expect("only a split can turn").1 as f64
    }
}

impl Step for Rotate<'_> {
    fn name(&self) -> &'static str {
        "rotate"
    }

    fn algorithm(&self) -> String {
        format!("ring along {}", self.axis)
    }

    fn channels(&self) -> Vec<Pattern> {
        self.channel().map_or(both_ways(ChannelKind::Hop, self.axis).to_vec(), |own| vec![own])
    }

    /// A ring's last step is long unless it is interleaved. Without a channel its two directions take turns.
    fn cycles(&self) -> f64 {
        let (Self { machine, tensor, axis, ring }, share) = (*self, self.share());
        let (words, hops) =
            (share * wavelets(tensor), if ring.interleaved { 2.0 } else { machine.holders(tensor, axis) - 1.0 });
        let transfers = 2.0 * (TRANSFER + machine.issues(1.0)) + machine.waits(1.0);
        let stayed = if share < 1.0 { TRANSFER + machine.moving((1.0 - share) * tensor.bytes() / 4.0, 4) } else { 0.0 };
        match self.channel() {
            _ if machine.target.microthreads < 2 => f64::INFINITY,
            Some(_) => transfers + words + words.max(machine.flight(hops)) + stayed,
            None => 2.0 * transfers + 4.0 * words + hops * machine.flight(1.0) + stayed,
        }
    }

    fn traffic(&self) -> Traffic {
        let mut lines = Lines::of(self.tensor, self.axis, self.machine.size);
        lines.words *= self.share();
        Traffic::of(&lines, [1.0, 2.0 * (lines.length - 1.0), 2.0 * lines.cut()], lines.length - 1.0)
    }

    fn write(&self, _: &mut Writer<'_>, asm: &mut Asm, tiles: Tiles<'_>) {
        let (Self { machine, axis, ring, .. }, from, to) = (*self, tiles.operands[0], tiles.results[0]);
        let ((dim, block), done) = (to.tensor.layout.split(axis).expect("only a split can turn"), asm.label());
        let ((lane, outer, inner), nodes) = (rows(to.tensor, dim), to.tensor.shape[dim] / block);
        let open = |asm: &mut Asm, desc: u8, tile: Tile<'_>, first: usize, count: usize| {
            let address = asm.add(tile.address, imm(first * inner * lane.bytes()));
            asm.open_merged(Desc(desc), address, &[(imm(count * inner), imm(1)), (imm(outer), imm(block * inner))])
        };
        tile::keep_to_holders(asm, to.tensor, machine.size, done);

        // The first rows of those that leave, of their places, of those that stay, and of theirs.
        let (passed, stayed) = (ring.by.unsigned_abs() as usize, block - ring.by.unsigned_abs() as usize);
        let firsts = if ring.by > 0 { [stayed, 0, 0, passed] } else { [0, stayed, passed, 0] };
        let (sent, kept) = (open(asm, 0, from, firsts[0], passed), open(asm, 1, to, firsts[1], passed));
        let pass = RingPass { lane, length: imm(passed * inner * outer), sent, kept };
        match self.channel() {
            Some(own) => pass.pass(asm, machine.needed(own)),
            None => {
                let hops = both_ways(ChannelKind::Hop, axis).map(|hop| machine.needed(hop));
                pass.relay(asm, hops, ring, (asm.coordinate(axis).into(), nodes));
            }
        }
        if stayed > 0 {
            let (source, place) = (open(asm, 0, from, firsts[2], stayed), open(asm, 1, to, firsts[3], stayed));
            asm.copy(lane, place, source);
        }
        asm.place(done);
    }
}
