//! Code that sends data up a tree: reduced on the way, or collected as it is.

use waferc_fabric::isa::{Condition, Desc, Field, Lane, LaneOp, Operation, Stream};

use super::roles::{Count, Exit, Links};
use crate::asm::{Asm, Val, imm};

/// A reduction by one lane operation.
#[derive(Clone, Copy)]
pub struct Sum {
    pub op: Operation,
    /// Whether a node's children come before it in the order of the terms.
    pub reversed: bool,
    /// Addresses, which may be the same. Only the root ends with anything of use in `sums`.
    pub terms: Val,
    pub sums: Val,
    pub length: Val,
}

/// Each node adds all its children but the last into memory, and streams the last sum straight out.
pub fn reduce(asm: &mut Asm, links: Links, role: Val, Sum { op, reversed, terms, sums, length }: Sum) {
    let (packed, opened, done) = (op.lane.bytes() == 2, asm.label(), asm.label());
    let combine = |asm: &mut Asm, dst, own, theirs| {
        asm.vector(op, dst, &if reversed { [theirs, own] } else { [own, theirs] });
    };
    let (children, exit) = (Count::Children.load(asm, role), Exit::load(asm, role));
    asm.branch(Condition::Lt, children, imm(0), done);
    let own = asm.open(Desc(0), Stream::Memory(terms), length);
    asm.unless(Condition::Ne, exit, imm(Exit::Nowhere as u8), |asm| {
        asm.open(Desc(2), Stream::Memory(sums), length);
        asm.jump(opened);
    });
    let out = links.open_exit(asm, exit, length, packed);
    asm.place(opened);
    asm.unless(Condition::Ne, children, imm(0), |asm| {
        asm.copy(op.lane, out, own);
        asm.jump(done);
    });
    let near = asm.open(Desc(1), links.hop.arriving(packed), length);
    if let Some(bus) = links.bus {
        asm.unless(Condition::Eq, children, imm(1), |asm| {
            let kept = asm.open(Desc(3), Stream::Memory(sums), length);
            let far = asm.open(Desc(4), bus.arriving(packed), length);
            combine(asm, kept, own, near);
            asm.unless(Condition::Eq, children, imm(2), |asm| {
                let again = asm.here();
                combine(asm, kept, kept, far);
                asm.update(children, LaneOp::Sub, imm(1));
                asm.branch(Condition::Ne, children, imm(2), again);
            });
            combine(asm, out, kept, far);
            asm.jump(done);
        });
    }
    combine(asm, out, own, near);
    asm.place(done);
    links.close(asm, role);
}

/// A dimension of `extent` in blocks, one on each node, between dimensions of `outer` and `inner` elements.
#[derive(Clone, Copy)]
pub struct Blocks {
    pub lane: Lane,
    /// The addresses of a node's block, and of the whole.
    pub from: Val,
    pub to: Val,
    pub extent: Val,
    pub block: Val,
    pub outer: Val,
    pub inner: Val,
}

/// Each node sends its block, and then forwards those of its subtree; a root puts them in their places in the whole.
/// Elements travel in order of the dimension collected, so any run of blocks is one stream.
pub fn collect(asm: &mut Asm, links: Links, role: Val, position: Val, blocks: Blocks) {
    let Blocks { lane, from, to, extent, block, outer, inner } = blocks;
    let done = asm.label();
    let (exit, children) = (Exit::load(asm, role), Count::Children.load(asm, role));
    asm.branch(Condition::Lt, children, imm(0), done);
    let open = |asm: &mut Asm, desc, address, count, extent| {
        let row = asm.mul(extent, inner);
        asm.open_strided(Desc(desc), address, &[(inner, imm(1)), (outer, row), (count, inner)])
    };
    let start = asm.mul(position, block);
    let left = asm.sub(extent, start);
    let own = asm.op(LaneOp::Min, left, block);
    let (mine, slice) = (open(asm, 0, from, own, block), asm.mul(outer, inner));
    // Hands each stream that arrives to `take`, with the blocks' extent and the extent that lies behind them.
    let each_input = |asm: &mut Asm, take: &dyn Fn(&mut Asm, _, Val, Val, Val)| {
        let mut behind = asm.sub(left, own);
        for (part, ends) in [(Count::Near, Some(links.hop)), (Count::Far, links.bus)] {
            let Some(ends) = ends else { continue };
            let nodes = part.load(asm, role);
            asm.branch(Condition::Eq, nodes, imm(0), done);
            let padded = asm.mul(nodes, block);
            let count = asm.op(LaneOp::Min, padded, behind);
            let length = asm.mul(count, slice);
            let input = asm.open(Desc(1), ends.arriving(false), length);
            take(asm, input, length, count, behind);
            behind = asm.sub(behind, count);
        }
        asm.jump(done);
    };
    asm.unless(Condition::Eq, exit, imm(Exit::Nowhere as u8), |asm| {
        let length = asm.mul(own, slice);
        let out = links.open_exit(asm, exit, length, false);
        asm.copy(lane, out, mine);
        each_input(asm, &|asm, input, length, _, _| {
            asm.describe(Desc(2), Field::Length(0), length);
            asm.copy(lane, out, input);
        });
    });
    let open_whole = |asm: &mut Asm, start, count| {
        let skipped = asm.mul(start, inner);
        let address = asm.offset(to, skipped, lane.bytes() as i64);
        open(asm, 3, address, count, extent)
    };
    let first = open_whole(asm, start, own);
    asm.copy(lane, first, mine);
    each_input(asm, &|asm, input, _, count, behind| {
        let start = asm.sub(extent, behind);
        let places = open_whole(asm, start, count);
        asm.copy(lane, places, input);
    });
    asm.place(done);
    links.close(asm, role);
}
