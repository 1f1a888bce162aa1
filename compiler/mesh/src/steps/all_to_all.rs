//! An all-to-all along lines trades the split of one dimension for that of another.
//!
//! Large, equal blocks go by [bus](crate::collectives::all_to_all). Others go through the cores, as long streams with no
//! headers: a core keeps the front of a stream and forwards the rest.

use waferc_fabric::isa::{Condition, Desc, Field, Lane, LaneOp, Place};
use waferc_ir::{Axis, Channel, ChannelKind, Pattern, row_major_strides};

use super::traffic::{Lines, Traffic};
use super::{CALL, Step, Tiles, Timing, Unary};
use crate::asm::{Asm, Val, Var, imm};
use crate::collectives::all_to_all::{BusAllToAll, Cuts, FILTERS, Runs, THREADS};
use crate::collectives::barrier::{self, Barrier};
use crate::collectives::line::Line;
use crate::machine::Machine;
use crate::patterns::{backward, both_ways, cuts, forward, hop};
use crate::tile;
use crate::tile::{Tile, bits_lane, keep_to_lines};
use crate::writer::Writer;

/// The instructions of the two barriers, and those that copy a PE's own block.
const BARRIERS: f64 = 60.0;
/// The colours that a region is expected to have left for its buses.
const LIKELY_COLORS: usize = 7;

pub struct AllToAll<'a> {
    on: Unary<'a>,
    axis: Axis,
    /// The blocks, if buses carry them.
    blocks: Option<EqualBlocks>,
}

/// Each of `nodes` PEs has a whole block for every other.
#[derive(Clone, Copy)]
struct EqualBlocks {
    nodes: usize,
    lane: Lane,
    /// The runs of a block, and the lanes of a run, in the sender's tile and in the receiver's.
    runs: [[usize; 2]; 2],
}

impl EqualBlocks {
    fn of(Unary { from, to, .. }: Unary<'_>, axis: Axis) -> Option<Self> {
        let [(old, given), (new, taken)] = [from.layout.split(axis)?, to.layout.split(axis)?];
        let nodes = to.extent(old) / given;
        (nodes > 1 && to.extent(old) == nodes * given && from.extent(new) == nodes * taken).then_some(())?;
        let runs = [(from, new, taken), (to, old, given)].map(|(tensor, dim, block)| {
            let elements = |dims: std::ops::Range<usize>| dims.map(|dim| tensor.extent(dim)).product::<usize>();
            [elements(0..dim), block * elements(dim + 1..tensor.shape.len()) * tensor.element.bytes()]
        });
        let lane = bits_lane(1 << (runs[0][1] | runs[1][1]).trailing_zeros().min(2));
        Some(Self { nodes, lane, runs: runs.map(|[outer, bytes]| [outer, bytes / lane.bytes()]) })
    }

    fn cycles(self, machine: &Machine<'_>, colors: usize) -> f64 {
        let moving = BusAllToAll::cycles(self.nodes, colors, self.runs[0].iter().product(), machine.target);
        moving as f64 + BARRIERS + machine.issues(3.0 + colors as f64) + 4.0 * machine.flight(self.nodes as f64)
    }
}

/// The colours of a channel's routes: first its barrier's and then, for the first channel of its kind, the buses'.
fn colors(channel: &Channel) -> std::ops::Range<usize> {
    let all = || channel.routes.iter().map(|span| usize::from(span.color.0));
    all().min().unwrap_or(0)..all().max().map_or(0, |last| last + 1)
}

/// The colours that all the buses of a region share.
fn bus_colors(machine: &Machine<'_>) -> Option<std::ops::Range<usize>> {
    let first = machine.laid().iter().find(|it| it.pattern.kind == ChannelKind::Cuts && !it.routes.is_empty())?;
    let own = first.routes.iter().map(|span| usize::from(span.color.0));
    Some(own.filter(|&color| color >= colors(first).start + barrier::COLORS).min()?..colors(first).end)
}

impl<'a> AllToAll<'a> {
    pub fn new(on: Unary<'a>, axis: Axis) -> Self {
        let (machine, relayed) = (on.machine, Self { on, axis, blocks: None });
        let pays = |blocks: &EqualBlocks| blocks.cycles(machine, LIKELY_COLORS) < relayed.cycles();
        let can_go = |blocks: &EqualBlocks| {
            // Its routes get their switches and filters as the program runs, which CSL cannot do.
            !machine.target.keeps_to_csl()
                && machine.target.microthreads >= THREADS
                && machine.target.filters >= FILTERS
                && cuts(axis, blocks.nodes).iter().all(|&it| machine.has(it))
        };
        Self { blocks: EqualBlocks::of(on, axis).filter(can_go).filter(pays), ..relayed }
    }
}

impl Step for AllToAll<'_> {
    fn code_bytes(&self) -> usize {
        350
    }

    fn name(&self) -> &'static str {
        "all-to-all"
    }

    fn algorithm(&self) -> String {
        format!("all-to-all along {}", self.axis)
    }

    fn channels(&self) -> Vec<Pattern> {
        match self.blocks {
            _ if self.on.machine.size[self.axis as usize] == 1 => Vec::new(),
            Some(blocks) => cuts(self.axis, blocks.nodes).to_vec(),
            None => both_ways(ChannelKind::Hop, self.axis).to_vec(),
        }
    }

    fn cycles(&self) -> f64 {
        let Unary { machine, from, to } = self.on;
        if let Some(blocks) = self.blocks {
            return blocks.cycles(machine, bus_colors(machine).map_or(LIKELY_COLORS, |colors| colors.len()));
        }
        // Each sender's stream has the line to itself, and on average half of a tile goes each way.
        let (senders, receivers) = (machine.holders(from, self.axis), machine.holders(to, self.axis));
        let each = from.elements() * (1.0 - 1.0 / receivers.max(senders)) + 7.0 + machine.issues(2.0);
        5.0 * CALL + senders * each + (senders.max(receivers) - 1.0) * 2.0 * machine.flight(1.0)
    }

    fn timing(&self) -> Timing {
        Timing::Together(vec![self.axis])
    }

    fn traffic(&self) -> Traffic {
        Traffic::all_to_all(&Lines::of(self.on.from, self.axis, self.on.machine.size))
    }

    fn write(&self, writer: &mut Writer<'_>, asm: &mut Asm, tiles: Tiles<'_>) {
        let (machine, axis, from, to) = (self.on.machine, self.axis, tiles.operands[0], tiles.results[0]);
        let (Some(EqualBlocks { nodes, lane, runs }), Some(shared)) = (self.blocks, bus_colors(machine)) else {
            return self.relay(asm, from, to);
        };
        let (patterns, done) = (cuts(axis, nodes), asm.label());
        let ways = patterns.map(|pattern| machine.needed(pattern));
        let first_color = machine.channel(patterns[1]).map_or(0, |channel| colors(channel).start);
        let cuts = Cuts { line: Line { nodes, ..Line::whole(axis, machine.size) }, ways, colors: shared };
        keep_to_lines(asm, axis, from.tensor, machine.size, done);
        tile::keep_to(asm, axis, 0..nodes, machine.size, done);
        let [from, to] =
            [(from, runs[0]), (to, runs[1])].map(|(tile, [outer, inner])| Runs { address: tile.address, outer, inner });
        let buses = BusAllToAll { cuts, lane, from, to };
        let first_route = writer.routes(&buses.routes());
        buses.write(asm, asm.coordinate(axis).into(), Barrier { first_color, ways, nodes }, first_route);
        asm.place(done);
    }
}

/// The dimension that is split before an all-to-all, and the one that is after it.
#[derive(Clone, Copy)]
struct Dims {
    old: usize,
    new: usize,
}

impl Dims {
    /// Opens a first index and a count of each, and all of the others. The new one is outermost, and goes by `step`.
    fn open(self, asm: &mut Asm, desc: u8, tile: Tile<'_>, old: [Val; 2], new: [Val; 2], step: i64) -> Place<Var> {
        let (shape, bytes) = (tile.tensor.tile(), tile.tensor.element.bytes() as i64);
        let strides = row_major_strides(&shape);
        let first = if step > 0 {
            new[0]
        } else {
            let end = asm.add(new[0], new[1]);
            asm.sub(end, imm(1))
        };
        let address = asm.offset(tile.address, old[0], strides[self.old] as i64 * bytes);
        let address = asm.offset(address, first, strides[self.new] as i64 * bytes);
        let inner = (0..shape.len()).rev().filter(|&dim| dim != self.new);
        let inner = inner.map(|dim| (if dim == self.old { old[1] } else { imm(shape[dim]) }, imm(strides[dim])));
        asm.open_merged(
            Desc(desc),
            address,
            &Vec::from_iter(inner.chain([(new[1], imm(step * strides[self.new] as i64))])),
        )
    }
}

impl AllToAll<'_> {
    /// Each direction in turn. A PE sends its own rows for all who lie ahead, the nearest's first, and then serves the
    /// streams of those behind it, the nearest first.
    fn relay(&self, asm: &mut Asm, from: Tile<'_>, to: Tile<'_>) {
        let (machine, axis) = (self.on.machine, self.axis);
        let [(old, given), (new, taken)] =
            [from, to].map(|tile| tile.tensor.layout.split(axis).expect("both are split"));
        let (dims, held, wanted) = (Dims { old, new }, to.tensor.tile()[old], from.tensor.tile()[new]);
        let (senders, lane) = (held.div_ceil(given), bits_lane(to.tensor.element.bytes()));
        let rest = from.tensor.tile().iter().product::<usize>() / (given * wanted);
        let (position, done) = (asm.coordinate(axis), asm.label());
        keep_to_lines(asm, axis, from.tensor, machine.size, done);
        tile::keep_to(asm, axis, 0..senders.max(wanted.div_ceil(taken)), machine.size, done);

        let start = asm.mul(position, imm(taken));
        let before = asm.op(LaneOp::Min, start, imm(wanted));
        let left = asm.sub(imm(wanted), before);
        let mine = asm.op(LaneOp::Min, left, imm(taken));
        let (beyond, after) = (asm.add(before, mine), asm.sub(left, mine));
        let origin = asm.mul(position, imm(given));
        let own = if held % given == 0 {
            imm(given)
        } else {
            let left = asm.sub(imm(held), origin);
            asm.op(LaneOp::Min, left, imm(given))
        };
        asm.unless(Condition::Ge, position, imm(senders), |asm| {
            let source = dims.open(asm, 0, from, [imm(0), own], [before, mine], 1);
            let place = dims.open(asm, 1, to, [origin, own], [imm(0), mine], 1);
            asm.copy(lane, place, source);
        });

        // The senders with whole blocks, and the one after them with a short one.
        let (whole, short) = (held / given, held % given);
        let row = row_major_strides(&to.tensor.tile())[old] * lane.bytes();
        for (toward, step, ahead) in [(forward(axis), 1, [beyond, after]), (backward(axis), -1, [imm(0), before])] {
            let Some(ends) = machine.ends(hop(toward)) else { continue };
            asm.unless(Condition::Ge, position, imm(senders), |asm| {
                let (source, slice) = (dims.open(asm, 0, from, [imm(0), own], ahead, step), asm.mul(own, imm(rest)));
                let length = asm.mul(slice, ahead[1]);
                let output = asm.open(Desc(2), ends.leaving(false), length);
                asm.copy(lane, output, source);
            });
            let serve = |asm: &mut Asm, nearest: Val, count: Val, block: usize| {
                asm.unless(Condition::Le, count, imm(0), |asm| {
                    let first = asm.mul(nearest, imm(given));
                    let place = dims.open(asm, 0, to, [first, imm(block)], [imm(0), mine], step);
                    asm.describe(Desc(0), Field::Step, imm(-step * (given * row) as i64));
                    let [kept, passed] = [mine, ahead[1]].map(|rows| asm.mul(rows, imm(block * rest)));
                    let streams = [
                        (1, ends.arriving(false), kept),
                        (2, ends.arriving(false), passed),
                        (3, ends.leaving(false), passed),
                    ];
                    let [front, back, output] =
                        streams.map(|(desc, stream, length)| asm.open(Desc(desc), stream, length));
                    asm.repeat(count, &[], |asm, _| {
                        asm.copy(lane, place, front);
                        asm.copy(lane, output, back);
                    });
                });
            };
            let serve_short = |asm: &mut Asm, not_behind| {
                if short > 0 {
                    asm.unless(not_behind, position, imm(whole), |asm| serve(asm, imm(whole), imm(1), short));
                }
            };
            if step > 0 {
                serve_short(asm, Condition::Le);
                let count = asm.op(LaneOp::Min, position, imm(whole));
                let nearest = asm.sub(count, imm(1));
                serve(asm, nearest, count, given);
            } else {
                let nearest = asm.add(position, imm(1));
                let count = asm.sub(imm(whole), nearest);
                serve(asm, nearest, count, given);
                serve_short(asm, Condition::Ge);
            }
        }
        asm.place(done);
    }
}
