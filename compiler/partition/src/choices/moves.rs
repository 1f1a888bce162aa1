//! The ways to run a move or a reshape: on each PE, by a shift, round a ring, or by an exchange.

use waferc_ir::dist::{self, Placed};
use waferc_ir::{Axis, Layout, Move, Op, OpKind, Range, Ring, Separable, Spread, Value};

use super::{Choice, Chooser, Strategy};
use crate::Cost;
use crate::layouts::{self, distinct};
use crate::reshard::{Fit, Need};

/// A slice that keeps less than one part in so many may be exchanged even where it could be taken locally.
const SMALL_PART: f64 = 4.0;

impl Chooser<'_> {
    pub fn moves(&self, op: &Op, moved: &Move, layout: Layout) -> Vec<Choice> {
        let (result, blocks) = (self.placed(op.results[0], layout), layouts::without_halos(layout).merged());
        let pieces = || moved.pieces.iter().zip(op.operands.iter().map(|&operand| self.placed(operand, blocks)));
        let needs = vec![Need::new(layout, Fit::Covering); op.operands.len()];
        if pieces().all(|(piece, from)| dist::is_local(piece, from.shape, result.shape, layout)) {
            let step = Cost::of(self.costs.local_move(moved, result));
            let mut choices =
                vec![self.choice(op, layout, Strategy::Plain { terms: layout, panels: None }, needs, step)];
            // A small part of a tensor can be read from its owners, and then no PE needs the dimension whole.
            if pieces().any(|(_, from)| from.elements() > SMALL_PART * result.elements()) {
                choices.extend(self.exchange(op, layout));
                choices.extend(self.shifts_from_owners(op, moved, layout));
            }
            return choices;
        }
        let mut choices = Vec::from_iter(self.exchange(op, layout));
        if let Some((axis, ring)) = self.ring(op, moved, layout) {
            let step = Cost::of(self.costs.rotate(result, axis, ring));
            choices.push(self.choice(op, layout, Strategy::Rotate(axis, ring), needs, step));
            return choices;
        }
        let whole = op.has_one_source().then(|| Separable::of(&moved.pieces)).flatten();
        let parts = Vec::from_iter(moved.pieces.iter().map(|piece| whole.clone().unwrap_or_else(|| piece.into())));
        let sources = |is_held: bool| {
            Vec::from_iter(
                parts.iter().zip(&op.operands).map(|(part, &operand)| self.source(part, operand, layout, is_held)),
            )
        };
        choices.extend(
            distinct([false, true].map(sources)).into_iter().filter_map(|it| self.shift(op, moved, &it, layout)),
        );
        choices.extend(self.shifts_from_owners(op, moved, layout));
        choices
    }

    /// Where an operand must lie for its blocks to keep in step with the result's. With `is_held`, one that is no longer than a
    /// block lies whole on the PEs that it is written to.
    fn source(&self, part: &Separable, operand: Value, layout: Layout, is_held: bool) -> Layout {
        let along = |source: Layout, axis: Axis| {
            let Some((dim, block, extent)) = layout.blocks(axis).filter(|_| layout.is_plain()) else { return source };
            let main @ Range { from_step, to_step, .. } = part.main(dim);
            let spread = match is_held && self.graph[operand].shape[dim] <= block {
                true => dist::sole_receiver(main, block, extent).map_or(Spread::Replicated, Spread::Owner),
                false => Spread::Split { dim, block: (block * from_step.unsigned_abs() as usize).div_ceil(to_step) },
            };
            source.with(axis, spread)
        };
        Axis::BOTH.into_iter().fold(layouts::without_halos(layout).merged(), along)
    }

    /// The shifts of one piece whose result stays, along some axis, on the one PE that has it in an even block.
    fn shifts_from_owners(&self, op: &Op, moved: &Move, layout: Layout) -> Vec<Choice> {
        let ([piece], true) = (&moved.pieces[..], layout.is_plain()) else { return Vec::new() };
        let (shape, usual) =
            (&self.graph[op.operands[0]].shape, self.source(&piece.into(), op.operands[0], layout, false));
        let [xs, ys] = Axis::BOTH.map(|axis| {
            let split = |dim: usize| {
                let block = shape[dim].div_ceil(self.costs.size()[axis as usize]);
                let is_there = dist::sole_sender(piece[dim], block).map(Spread::Owner) == Some(layout.along(axis));
                (is_there && block < shape[dim]).then_some(Spread::Split { dim, block })
            };
            Vec::from_iter((0..shape.len()).filter_map(split).chain([usual.along(axis)]))
        });
        let sources = xs.iter().flat_map(|&x| ys.iter().map(move |&y| Layout::new(x, y)));
        sources
            .filter(|&source| source != usual)
            .filter_map(|source| self.shift(op, moved, &[source], layout))
            .collect()
    }

    fn shift(&self, op: &Op, moved: &Move, sources: &[Layout], layout: Layout) -> Option<Choice> {
        let ends = op.operands.iter().chain(&op.results).zip(sources.iter().chain([&layout]));
        let (tensors, size): (Vec<Placed<'_>>, _) =
            (ends.map(|(&value, &it)| self.placed(value, it)).collect(), self.costs.size());
        let is_one_source = op.has_one_source() && sources.iter().all(|&source| source == sources[0]);
        (tensors.iter().all(|it| it.layout.suits(it.shape, size))
            && dist::shift_agrees(moved, is_one_source, &tensors, size))
        .then_some(())?;
        let needs = sources.iter().map(|&source| Need::new(source, Fit::Covering)).collect();
        Some(self.choice(op, layout, Strategy::Shift, needs, self.costs.shift((moved, is_one_source), &tensors)))
    }

    /// The axis along which a move turns its one source as a ring, if it does under this layout.
    fn ring(&self, op: &Op, moved: &Move, layout: Layout) -> Option<(Axis, Ring)> {
        let (source, shape) = (op.operands[0], &self.graph[op.results[0]].shape);
        (op.operands.iter().all(|&other| other == source) && self.graph[source].shape == *shape).then_some(())?;
        let (dim, ring) = Ring::of(moved, shape)?;
        let axis = layout.splits_of(dim).next().filter(|split| split.0.stride == 1)?.0.axis;
        dist::segment_agrees(&OpKind::Rotate(axis, ring), &[self.placed(source, layout); 2], self.costs.size())
            .then_some((axis, ring))
    }

    pub(super) fn reshapes(&self, op: &Op, layout: Layout) -> Vec<Choice> {
        let [from, to] = [op.operands[0], op.results[0]].map(|value| &self.graph[value].shape);
        let is_twin = |&source: &Layout| {
            source.suits(from, self.costs.size()) && dist::reshaped(source, from, to) == Some(layout)
        };
        let source = dist::reshaped(layout, to, from).filter(is_twin);
        let peak = self.placed(op.results[0], layout).bytes();
        let alias = source.map(|source| Choice {
            peak,
            kept: peak,
            ..Choice::passive(layout, vec![Need::new(source, Fit::Exact)])
        });
        // Not every layout can be reached from every other, unless the general exchange takes both.
        let is_reached = source.is_some_and(|source| dist::can_exchange(source, source));
        alias.into_iter().chain(self.exchange(op, layout).filter(|_| !is_reached)).collect()
    }

    /// An exchange. Its cost depends on where its operands lie, so the edges to them carry its price.
    fn exchange(&self, op: &Op, layout: Layout) -> Option<Choice> {
        let needs = vec![Need::new(layout, Fit::Exchanged); op.operands.len()];
        // A splat has no node, and so no edge.
        let of_splat = |(at, &operand): (usize, &Value)| {
            let piece = if let OpKind::Move(moved) = &op.kind { Some(&moved.pieces[at]) } else { None };
            let made = || layouts::for_exchange(layout, &self.graph[operand].shape, self.costs.size());
            self.splats
                .contains(&operand)
                .then(|| self.costs.exchange(self.placed(operand, made()), self.placed(op.results[0], layout), piece))
        };
        let step = || op.operands.iter().enumerate().filter_map(of_splat).fold(Cost::default(), |sum, cost| sum + cost);
        // Each reader makes its own splat, and only the general exchange can take that from anywhere.
        let is_served =
            dist::can_exchange(layout, layout) || !op.operands.iter().any(|operand| self.splats.contains(operand));
        (dist::single(layout) == layout && !dist::is_windowed(layout) && is_served)
            .then(|| self.choice(op, layout, Strategy::Exchange, needs, step()))
    }
}
