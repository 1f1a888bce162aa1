//! Code for collectives along the rows or columns of a region, all rooted at coordinate 0.
//!
//! Each consumes all that it sends, and words flow one way only, so none can deadlock however small the buffers.

use waferc_fabric::isa::{Condition, Desc, Lane, LaneOp, Operation, Place, Stream};
use waferc_ir::{Axis, Body, Pattern, Spread};

use super::compute::{self, bits_lane, single_operation};
use super::tile::{self, Tile};
use super::{Machine, Shared, Writer};
use crate::asm::{Asm, Val, Var, imm};
use crate::route::{backward, forward};

/// One end of a channel.
#[derive(Clone, Copy)]
struct Link {
    input: Stream<Var>,
    output: Stream<Var>,
}

impl Link {
    fn new(machine: &Machine<'_>, pattern: Pattern, packed: bool) -> Self {
        let channel = machine.channel(pattern).expect("`codegen` has checked the channels");
        Self {
            input: Stream::Input { queue: channel.input, packed },
            output: Stream::Output { queue: channel.output, packed },
        }
    }

    fn toward_root(machine: &Machine<'_>, axis: Axis, stride: usize, packed: bool) -> Self {
        Self::new(machine, Pattern::Hop { toward: backward(axis), stride }, packed)
    }

    fn receive(self, asm: &mut Asm, length: Val) -> Place<Var> {
        asm.open(Desc(1), self.input, length)
    }

    fn send(self, asm: &mut Asm, length: Val) -> Place<Var> {
        asm.open(Desc(2), self.output, length)
    }
}

/// What a PE does at one level of a reduction tree.
#[derive(Clone, Copy)]
enum Role {
    /// Adds its child's terms to its own, and stays for the next level.
    Absorb,
    /// Adds its child's terms to its own, and sends the sums on.
    Relay,
    Send,
}

impl Writer<'_> {
    pub(super) fn multicast(&mut self, asm: &mut Asm, axis: Axis, from: Tile<'_>, to: Tile<'_>) {
        let (machine, done) = (self.machine, asm.label());
        tile::keep_to_holders(asm, to.tensor, machine.size, done);
        to.copy_from(asm, from);
        if machine.size[axis as usize] > 1 {
            let routine = self.shared(Shared::Multicast(axis), 2, |_, asm, params| {
                let link = Link::new(machine, Pattern::Multicast { toward: forward(axis) }, false);
                let (memory, end) = (asm.open(Desc(0), Stream::Memory(params[0]), params[1]), asm.label());
                asm.unless(Condition::Ne, asm.coordinate(axis), imm(0), |asm| {
                    let output = link.send(asm, params[1]);
                    asm.copy(Lane::U32, output, memory);
                    asm.jump(end);
                });
                let input = link.receive(asm, params[1]);
                asm.copy(Lane::U32, memory, input);
                asm.place(end);
            });
            asm.call(routine, &[to.address, imm(to.words())]);
        }
        asm.place(done);
    }

    /// Each PE sends its block toward the root, and then forwards those behind it. Elements travel in order of the
    /// dimension collected, so the root takes all the blocks as one stream.
    pub(super) fn collect(&mut self, asm: &mut Asm, axis: Axis, from: Tile<'_>, to: Tile<'_>) {
        let (machine, done) = (self.machine, asm.label());
        let (dim, block) = from.tensor.spread().split(axis).expect("only a split can be collected");
        let whole = to.tensor.tile();
        let outer: usize = whole[..dim].iter().product();
        let inner_bytes = whole[dim + 1..].iter().product::<usize>() * to.tensor.element.bytes();
        let lane = bits_lane(1 << inner_bytes.trailing_zeros().min(2));
        let alone = block >= whole[dim];
        tile::keep_to_holders(asm, from.tensor, machine.size, done);
        let routine = self.shared(Shared::Collect { axis, lane, alone }, 6, |_, asm, params| {
            let &[from, to, extent, block, outer, inner] = params else { unreachable!("it has six parameters") };
            let (coordinate, end) = (asm.coordinate(axis), asm.label());
            let start = asm.mul(coordinate, block);
            let left = asm.sub(extent, start);
            let own = asm.op(LaneOp::Min, left, block);
            let behind = asm.sub(left, own);
            let open = |asm: &mut Asm, desc, address, count, extent| {
                let row = asm.mul(extent, inner);
                asm.open_strided(Desc(desc), address, &[(inner, imm(1)), (outer, row), (count, inner)])
            };
            let mine = open(asm, 0, from, own, block);
            let link = (!alone).then(|| Link::toward_root(machine, axis, 1, false));
            let slice = asm.mul(outer, inner);
            let passing = asm.mul(behind, slice);
            if let Some(link) = link {
                asm.unless(Condition::Eq, coordinate, imm(0), |asm| {
                    let length = asm.mul(own, slice);
                    let output = link.send(asm, length);
                    asm.copy(lane, output, mine);
                    let (input, output) = (link.receive(asm, passing), link.send(asm, passing));
                    asm.copy(lane, output, input);
                    asm.jump(end);
                });
            }
            let first = open(asm, 3, to, own, extent);
            asm.copy(lane, first, mine);
            if let Some(link) = link {
                let filled = asm.mul(own, inner);
                let rest = asm.offset(to, filled, lane.bytes() as i64);
                let (rest, input) = (open(asm, 3, rest, behind, extent), link.receive(asm, passing));
                asm.copy(lane, rest, input);
            }
            asm.place(end);
        });
        asm.call(
            routine,
            &[from.address, to.address, imm(whole[dim]), imm(block), imm(outer), imm(inner_bytes / lane.bytes())],
        );
        asm.place(done);
    }

    pub(super) fn reduce(
        &mut self,
        asm: &mut Asm,
        (axis, combine, tree): (Axis, &Body, &[usize]),
        terms: &[Tile<'_>],
        sums: &[Tile<'_>],
        scratch: Val,
    ) {
        let (machine, done) = (self.machine, asm.label());
        let Spread::Partial { count, .. } = terms[0].tensor.spread().along(axis) else {
            unreachable!("only terms can be reduced")
        };
        tile::keep_to_holders(asm, terms[0].tensor, machine.size, done);
        sums.iter().zip(terms).for_each(|(sum, terms)| sum.copy_from(asm, *terms));
        match single_operation(combine) {
            _ if count == 1 => {}
            Some(op) => {
                let routine = self.shared(Shared::Reduce { axis, op, tree: tree.to_vec() }, 3, |_, asm, params| {
                    streamed_tree(asm, machine, axis, tree, op, params);
                });
                asm.call(routine, &[sums[0].address, imm(sums[0].tensor.tile().iter().product::<usize>()), imm(count)]);
            }
            None => staged_tree(asm, machine, (axis, combine, tree), imm(count), sums, scratch),
        }
        asm.place(done);
    }
}

/// A tree whose PEs add from the fabric to the fabric, so that the words of a vector are pipelined along each chain.
fn streamed_tree(asm: &mut Asm, machine: &Machine<'_>, axis: Axis, tree: &[usize], op: Operation, params: &[Val]) {
    let &[address, length, count] = params else { unreachable!("it has three parameters") };
    let own = asm.open(Desc(0), Stream::Memory(address), length);
    climb(asm, machine, axis, tree, count, &mut |asm, stride, role| {
        let link = Link::toward_root(machine, axis, stride, op.lane.bytes() == 2);
        let dst = if matches!(role, Role::Absorb) { own } else { link.send(asm, length) };
        if matches!(role, Role::Send) {
            return asm.copy(op.lane, dst, own);
        }
        let input = link.receive(asm, length);
        asm.vector(op, dst, &[own, input]);
    });
}

/// A tree for a combination of several steps or results: a PE takes its child's terms into scratch first.
fn staged_tree(
    asm: &mut Asm,
    machine: &Machine<'_>,
    (axis, combine, tree): (Axis, &Body, &[usize]),
    count: Val,
    sums: &[Tile<'_>],
    scratch: Val,
) {
    let plan = compute::plan_combine(combine, &Vec::from_iter(sums.iter().map(|sum| sum.tensor)), machine.target);
    let mut next = asm.add(scratch, imm(plan.scratch_bytes()));
    let mut staging = Vec::new();
    for sum in sums {
        staging.push(Tile { address: next, ..*sum });
        next = asm.add(next, imm(sum.tensor.tile_bytes()));
    }
    climb(asm, machine, axis, tree, count, &mut |asm, stride, role| {
        let link = Link::toward_root(machine, axis, stride, false);
        if !matches!(role, Role::Send) {
            for tile in &staging {
                let (memory, input) = (tile.open(asm, 0), link.receive(asm, imm(tile.words())));
                asm.copy(Lane::U32, memory, input);
            }
            let bases: Vec<_> = sums.iter().chain(&staging).map(|tile| tile.address).collect();
            compute::write_plan(asm, machine, &plan, &bases, scratch);
        }
        for tile in sums.iter().filter(|_| !matches!(role, Role::Absorb)) {
            let (memory, output) = (tile.open(asm, 0), link.send(asm, imm(tile.words())));
            asm.copy(Lane::U32, output, memory);
        }
    });
}

/// Finds this PE's role at each level of a tree over the first `count` PEs, up to the level at which it sends.
fn climb(
    asm: &mut Asm,
    machine: &Machine<'_>,
    axis: Axis,
    tree: &[usize],
    count: Val,
    act: &mut dyn FnMut(&mut Asm, usize, Role),
) {
    let (coordinate, end) = (asm.coordinate(axis).into(), asm.label());
    for (level, &stride) in tree.iter().enumerate() {
        let group = tree.get(level + 1).copied();
        let position = group.map_or(coordinate, |group| asm.divide(coordinate, group, machine.size[axis as usize]).1);
        let (head, last, next) = (asm.label(), asm.label(), asm.label());
        let child = asm.add(coordinate, imm(stride));
        asm.branch(Condition::Eq, position, imm(0), head);
        asm.branch(Condition::Ge, child, count, last);
        if let Some(group) = group {
            asm.branch(Condition::Ge, position, imm(group - stride), last);
        }
        act(asm, stride, Role::Relay);
        asm.jump(end);
        asm.place(last);
        act(asm, stride, Role::Send);
        asm.jump(end);
        asm.place(head);
        asm.branch(Condition::Ge, child, count, next);
        act(asm, stride, Role::Absorb);
        asm.place(next);
    }
    asm.place(end);
}
