//! Combines the partial results of a line: up a tree into one owner, or by a reduce-scatter into a split.

use waferc_fabric::isa::{Condition, Desc, Lane, LaneOp, Operation};
use waferc_fabric::routing::{Direction, RouteSpan};
use waferc_fabric::target::{Form, Target};
use waferc_ir::dist::Placed;
use waferc_ir::{Axis, Body, ChannelKind, Pattern, Spread};

use super::traffic::{Lines, Traffic};
use super::{CALL, KERNEL_SETUP, Step, Tiles, Timing, Unary};
use crate::asm::{Asm, Val, imm};
use crate::collectives::reduce::{Blocks, Sum, reduce};
use crate::collectives::roles::{Count, Exit, Links};
use crate::collectives::scatter;
use crate::collectives::sides::{Side, sides};
use crate::collectives::tree::Pace;
use crate::compute::lanes::single_operation;
use crate::compute::{self, plan_combine};
use crate::machine::Machine;
use crate::patterns::{backward, both_ways, forward, hop};
use crate::tile::{Tile, keep_to, keep_to_lines, wavelets};
use crate::writer::{Shared, Writer};

#[derive(Clone, Copy)]
pub struct Reduce<'a> {
    /// The first terms and the first result.
    pub on: Unary<'a>,
    pub axis: Axis,
    pub combine: &'a Body,
    /// Each PE's parent. Before `route` it is empty, and a reduce-scatter never has one.
    pub tree: &'a [usize],
    pub results: &'a [Placed<'a>],
}

impl Reduce<'_> {
    /// How many PEs have terms.
    fn count(&self) -> usize {
        self.on.from.holders(self.axis, self.on.machine.size).end
    }

    /// The owner of the result, unless it is split.
    fn root(&self) -> Option<usize> {
        if let Spread::Owner(root) = self.on.to.layout.along(self.axis) { Some(root) } else { None }
    }

    /// Whether the two chains of a reduce-scatter run at once. They hold each other up unless the queues and routers between two PEs
    /// have room for a block.
    fn scatters_at_once(&self) -> bool {
        let target @ Target { input_queues, output_queues, router_buffer, .. } = self.on.machine.target;
        let room = input_queues[0] + output_queues[0] + 2 * router_buffer;
        let is_vector = single_operation(self.combine).is_some_and(|op| target.has_vector_form(op, Form::default()));
        is_vector && self.count() > 3 && self.on.from.elements() <= f64::from(room) * self.count() as f64
    }

    fn scatter_cycles(&self) -> f64 {
        let (Unary { machine, from, to }, nodes) = (self.on, self.count() as f64);
        let (words, way) = (from.elements(), (nodes - 1.0) * machine.flight(1.0));
        let streams = match self.scatters_at_once() {
            _ if nodes == 1.0 => return if from.elements() == to.elements() { 0.0 } else { machine.copy(to) },
            true => (way - CALL).max(words + way / 2.0),
            false => words + 2.0 * way,
        };
        4.0 * CALL + machine.issues(4.0) + to.elements() + streams
    }

    fn sides(&self) -> Vec<Side> {
        sides(self.tree, self.count(), self.axis, self.on.machine.size)
    }
}

/// How long a node of a tree takes over these terms.
pub fn pace(terms: Placed<'_>, combine: &Body, target: &Target) -> Pace {
    if let Some(op) = single_operation(combine) {
        let (is_vector, timing) =
            (target.has_vector_form(op, Form::default()), target.vector_timing(op, Form::default()));
        let cycles = if is_vector { wavelets(terms) } else { terms.elements() * f64::from(timing.cycles) };
        return Pace::streamed(cycles as usize, target);
    }
    let taken = combine.results.len() as f64 * (wavelets(terms) + KERNEL_SETUP);
    Pace::staged((taken + plan_combine(combine, terms, target).cycles) as u64, target)
}

impl Step for Reduce<'_> {
    fn name(&self) -> &'static str {
        "reduce"
    }

    fn algorithm(&self) -> String {
        let Self { axis, tree, .. } = *self;
        let ancestors = |pe| std::iter::successors(Some(pe), |&pe: &usize| Some(tree[pe]).filter(|&up| up != pe));
        let is_chain = tree.iter().enumerate().all(|(pe, &parent)| pe.abs_diff(parent) <= 1);
        match (0..tree.len()).map(|pe| ancestors(pe).count() - 1).max() {
            None => format!("reduce-scatter along {axis}"),
            Some(_) if is_chain => format!("reduce along {axis}, chain of {}", tree.len()),
            Some(depth) => format!("reduce along {axis}, tree of {} with depth {depth}", tree.len()),
        }
    }

    fn channels(&self) -> Vec<Pattern> {
        match self.tree {
            _ if self.count() == 1 => Vec::new(),
            [] => both_ways(ChannelKind::Hop, self.axis).to_vec(),
            _ => self.sides().iter().flat_map(|side| side.bus().into_iter().chain([hop(side.line.inward())])).collect(),
        }
    }

    fn scratch_bytes(&self) -> usize {
        let staged = || self.results.iter().map(Placed::tile_bytes).sum::<usize>();
        let own = || plan_combine(self.combine, self.on.to, self.on.machine.target).scratch_bytes();
        if single_operation(self.combine).is_some() { 0 } else { staged() + own() }
    }

    fn cycles(&self) -> f64 {
        let Unary { machine, from, .. } = self.on;
        let pace = || pace(from, self.combine, machine.target);
        match (self.root(), self.tree) {
            (Some(root), []) => machine.best_tree_cycles(self.count().max(root + 1), root, pace()),
            (Some(_), _) => machine.tree_cycles(&self.sides(), pace()),
            (None, _) => self.scatter_cycles(),
        }
    }

    fn timing(&self) -> Timing {
        let (axis, busy) = (self.axis, self.on.from.tile_bytes() as f64 / 4.0 + 2.0 * CALL);
        self.root().map_or(Timing::Together(vec![axis]), |root| Timing::Wave { axis, root, inward: true, busy })
    }

    fn traffic(&self) -> Traffic {
        let words =
            self.results.iter().map(|sum| (self.on.from.elements() * sum.element.bytes() as f64 / 4.0).ceil()).sum();
        Traffic::reduce(&Lines { words, ..Lines::of(self.on.from, self.axis, self.on.machine.size) }, self.tree)
    }

    fn write(
        &self,
        writer: &mut Writer<'_>,
        asm: &mut Asm,
        Tiles { operands: terms, results: sums, scratch }: Tiles<'_>,
    ) {
        let (Self { on: Unary { machine, from: first, .. }, axis, combine, tree, .. }, count) = (*self, self.count());
        let (operation, done) = (single_operation(combine), asm.label());
        keep_to_lines(asm, axis, first, machine.size, done);
        if tree.is_empty() {
            keep_to(asm, axis, 0..count, machine.size, done);
            let op = operation.expect("what commutes is one lane operation");
            reduce_scatter(asm, machine, (axis, count, self.scatters_at_once()), op, terms[0], sums[0]);
            return asm.place(done);
        }
        sums.iter().zip(terms).for_each(|(sum, terms)| sum.copy_from(asm, *terms));
        let sides = self.sides();
        if let Some(identity) = combine.identity().filter(|_| sides.iter().any(|side| side.line.origin >= count)) {
            asm.unless(Condition::Lt, asm.coordinate(axis), imm(count), |asm| sums[0].fill(asm, identity));
        }
        for side in &sides {
            let links =
                Links { hop: machine.needed(hop(side.line.inward())), bus: side.bus().map(|bus| machine.needed(bus)) };
            let (role, reversed, other_side) = (writer.role(side), side.line.reversed, asm.label());
            if sides.len() > 1 {
                let beyond = if reversed { Condition::Gt } else { Condition::Lt };
                asm.branch(beyond, asm.coordinate(axis), imm(side.line.origin), other_side);
            }
            bind_bus(writer, asm, side);
            if let Some(op) = operation {
                let routine = writer.shared(Shared::Reduce { op, links, reversed }, 3, |_, asm, params| {
                    reduce(
                        asm,
                        links,
                        params[0],
                        Sum { op, reversed, terms: params[1], sums: params[1], length: params[2] },
                    );
                });
                asm.call(routine, &[role, sums[0].address, imm(first.tile().iter().product::<usize>())]);
            } else {
                staged(asm, machine, (links, role), combine, sums, scratch);
            }
            asm.place(other_side);
        }
        asm.place(done);
    }
}

/// Binds the output queue to the PE's own bus, if that is shared with other channels.
fn bind_bus(writer: &mut Writer<'_>, asm: &mut Asm, side: &Side) {
    let (machine, axis) = (writer.machine, side.line.axis);
    let Some(channel) = side.bus().and_then(|bus| machine.channel(bus)).filter(|it| it.shares_output()) else {
        return;
    };
    let sends = |span: &&RouteSpan| span.route.positions.iter().any(|position| position.input == Direction::Ramp);
    writer.bind_by_position(
        asm,
        (axis, channel.output),
        channel.routes.iter().filter(sends).map(|it| (it.area, it.color)),
    );
}

fn reduce_scatter(
    asm: &mut Asm,
    machine: &Machine<'_>,
    (axis, nodes, at_once): (Axis, usize, bool),
    op: Operation,
    from: Tile<'_>,
    to: Tile<'_>,
) {
    let (dim, block) = to.tensor.layout.split(axis).expect("a reduction with no tree ends in a split");
    let whole = from.tensor.tile();
    if nodes == 1 {
        return compute::copy_corner(asm, machine, &whole, from, to);
    }
    let [outer, inner] = [&whole[..dim], &whole[dim + 1..]].map(|dims| imm(dims.iter().product::<usize>()));
    let (extent, block) = (imm(whole[dim]), imm(block));
    let blocks = Blocks { lane: op.lane, from: from.address, to: to.address, extent, block, outer, inner };
    let ends = [backward(axis), forward(axis)].map(|toward| machine.needed(hop(toward)));
    scatter::write(asm, ends, op, (asm.coordinate(axis).into(), nodes), blocks, at_once);
}

/// A tree for a combination of several steps or results: a PE takes each child's terms into scratch first.
fn staged(
    asm: &mut Asm,
    machine: &Machine<'_>,
    (links, role): (Links, Val),
    combine: &Body,
    sums: &[Tile<'_>],
    scratch: Val,
) {
    let plan = plan_combine(combine, sums[0].tensor, machine.target);
    let mut next = asm.add(scratch, imm(plan.scratch_bytes()));
    let mut staging = Vec::new();
    for sum in sums {
        staging.push(Tile { address: next, ..*sum });
        next = asm.add(next, imm(sum.tensor.tile_bytes()));
    }
    let (children, taken, done) = (Count::Children.load(asm, role), asm.var(imm(0)), asm.label());
    asm.unless(Condition::Le, children, imm(0), |asm| {
        let again = asm.here();
        for tile in &staging {
            let (memory, words) = (tile.open(asm, 0), imm(tile.words()));
            let input = asm.open(Desc(1), links.hop.arriving(false), words);
            for bus in links.bus.iter() {
                asm.unless(Condition::Eq, taken, imm(0), |asm| _ = asm.open(Desc(1), bus.arriving(false), words));
            }
            asm.copy(Lane::U32, memory, input);
        }
        let bases: Vec<_> = sums.iter().chain(&staging).map(|tile| tile.address).collect();
        compute::write_plan(asm, machine, &plan, &bases, scratch);
        asm.update(taken, LaneOp::Add, imm(1));
        asm.branch(Condition::Lt, taken, children, again);
    });
    let exit = Exit::load(asm, role);
    asm.branch(Condition::Eq, exit, imm(Exit::Nowhere as u8), done);
    for tile in sums {
        let (memory, output) = (tile.open(asm, 0), links.open_exit(asm, exit, imm(tile.words()), false));
        asm.copy(Lane::U32, output, memory);
    }
    asm.place(done);
    links.close(asm, role);
}
