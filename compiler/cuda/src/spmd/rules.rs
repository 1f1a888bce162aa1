//! How each op passes splits from its operands to its results. An op is known only by its factors.

use waferc_ir::dist::{self, Lookup};
use waferc_ir::{Affine, Body, Element, Kernel, Move, Op, OpKind, ScalarOp, Sharding, Value};

use super::grid::Split;
use super::{Partitioner, unsplit};
use crate::ranking::Ranking;

/// For each dimension of a tensor, the factor that walks the whole of it, if one does.
type View = Vec<Option<usize>>;

fn seen(view: &View, factors: &Split) -> Split {
    view.iter().map(|factor| factor.map_or(Vec::new(), |factor| factors[factor].clone())).collect()
}

impl<'g> Partitioner<'g> {
    pub(super) fn op(&mut self, op: &'g Op) {
        self.builder.location = op.location.clone();
        let result = &self.whole[op.results[0]];
        match &op.kind {
            _ if self.by_halos(op) => {}
            OpKind::Kernel(kernel) => {
                let (views, free) = self.views(op, kernel);
                let factors = self.inherit(&op.operands, &views, &free, kernel.rank());
                let (kept, reduced) = factors.split_at(kernel.rank());
                let mut results = self.kernel(op, kernel, &views, &factors);
                match &kernel.reduction {
                    Some(reduction) if !reduced.concat().is_empty() => {
                        let groups = self.grid.groups(&reduced.concat());
                        results[0] = self.total(op.results[0], results[0], reduction, &groups);
                        self.producers.remove(&op.results[0]);
                    }
                    _ => self.producers.extend(op.results.iter().map(|&result| (result, op))),
                }
                op.results.iter().zip(results).for_each(|(&whole, part)| self.define(whole, kept.to_vec(), part));
            }
            OpKind::Reshape => {
                let (need, split) = self.across_reshape(op.operands[0], op.results[0], self.split_of(op.operands[0]));
                self.copy(op, OpKind::Reshape, &[need], split);
                self.producers.insert(op.results[0], op);
            }
            OpKind::Move(moved) => {
                self.moved(op, moved);
                self.producers.insert(op.results[0], op);
            }
            OpKind::Gather(_) | OpKind::Scatter { .. } => self.lookup(op),
            OpKind::While { condition, body } => self.repeat(op, condition, body),
            OpKind::Case(branches) => self.branch(op, branches),
            OpKind::Collective(collective) => {
                let split = self.grid.by_device(result.shape.len());
                let part = |&value: &Value| self.obtain(value, &self.grid.by_device(self.whole[value].shape.len()));
                let operands = Vec::from_iter(op.operands.iter().map(part));
                let part = self.collective(collective, &operands);
                self.define(op.results[0], split, part);
            }
            OpKind::Shard(how, shards) => {
                let (plain, by_device) = (self.grid.split(shards), self.grid.by_device(shards.dims.len() + 1));
                let need = if *how == Sharding::Join { &by_device } else { &plain };
                let operand = self.obtain(op.operands[0], need);
                let split = if *how == Sharding::Divide { by_device } else { plain };
                let part = self.builder.reshape(operand, &self.grid.part(&result.shape, &split));
                self.define(op.results[0], split, part);
            }
            _ => self.copy(op, op.kind.clone(), &[], unsplit(result)),
        }
    }

    /// The op on these parts of its operands, for this part of its results.
    fn copy(&mut self, op: &Op, kind: OpKind, needs: &[Split], split: Split) {
        let operands: Vec<_> = op.operands.iter().zip(needs).map(|(&value, need)| self.obtain(value, need)).collect();
        let tensors = op.results.iter().map(|&result| self.tensor(result, &split)).collect();
        let results = self.builder.op(kind, &operands, tensors);
        op.results.iter().zip(results).for_each(|(&whole, part)| self.define(whole, split.clone(), part));
    }

    /// Splits the `free` factors as the operands are split. The most divided and the largest go first, and factors from
    /// `reduced` on go last.
    fn inherit(&self, operands: &[Value], views: &[View], free: &[bool], reduced: usize) -> Split {
        let mut order = Vec::from_iter(operands.iter().map(|&value| (value, self.split_of(value))).zip(views));
        order.sort_by_key(|((value, split), _)| {
            std::cmp::Reverse((self.grid.pieces(&split.concat()), self.whole[*value].elements()))
        });
        let offers = order.iter().flat_map(|((_, split), view)| view.iter().zip(split));
        let mut offers: Vec<_> = offers.filter_map(|(factor, axes)| Some(((*factor)?, axes))).collect();
        offers.sort_by_key(|&(factor, _)| factor >= reduced);
        let mut factors: Split = vec![Vec::new(); free.len()];
        for (factor, axes) in offers {
            if free[factor] && factors[factor].is_empty() && !factors.iter().flatten().any(|axis| axes.contains(axis)) {
                factors[factor] = axes.clone();
            }
        }
        factors
    }

    /// Each operand's view, and for each factor whether it can be split.
    fn views(&self, op: &Op, kernel: &Kernel) -> (Vec<View>, Vec<bool>) {
        let sums = kernel.reduction.as_ref().is_some_and(|reduction| reduction.combine.as_monoid().is_some());
        let mut free: Vec<_> = (0..kernel.factors.len()).map(|factor| sums || factor < kernel.rank()).collect();
        // A sort needs the whole of each run.
        Ranking::of(op).into_iter().for_each(|it| (free[it.along], free[kernel.rank()]) = (false, false));
        let mut view = |(&value, read): (&Value, &Vec<Affine>)| {
            let mut view = vec![None; read.len()];
            for (factor, free) in free.iter_mut().enumerate() {
                match dist::swept_dim(read, &self.whole[value].shape, &kernel.factors, factor) {
                    Some(dim) => view[dim] = Some(factor),
                    None => *free &= read.iter().all(|index| index.coefficient(factor) == 0),
                }
            }
            view
        };
        (op.operands.iter().zip(&kernel.reads).map(&mut view).collect(), free)
    }

    fn kernel(&mut self, op: &Op, kernel: &Kernel, views: &[View], factors: &Split) -> Vec<Value> {
        let mut operands: Vec<_> =
            op.operands.iter().zip(views).map(|(&it, view)| self.obtain(it, &seen(view, factors))).collect();
        let mut local = Kernel { factors: self.grid.part(&kernel.factors, factors), ..kernel.clone() };
        // Positions count from the start of the whole. If none is read, the rank goes again with the dead code.
        local.body = Body::build(&Vec::from_iter(kernel.body.params().chain([Element::I32])), |body, params| {
            body.inline_with(&kernel.body, params, |body, factor| {
                let position = body.index(factor);
                if factors[factor].is_empty() {
                    return position;
                }
                let origin = self.grid.origin(body, params[params.len() - 1], &factors[factor], local.factors[factor]);
                if local.factors[factor] == 1 { origin } else { body.apply(ScalarOp::Add, &[origin, position]) }
            })
        });
        operands.push(self.rank);
        local.reads.push(Vec::new());
        let reader = std::mem::replace(&mut self.builder.location, op.location.clone());
        let results = self.builder.kernel(local, &operands);
        self.builder.location = reader;
        results
    }

    /// Computes just this part of an op's result, if its factors allow.
    pub(super) fn recomputed(&mut self, op: &Op, result: Value, need: &Split) -> Option<Value> {
        match &op.kind {
            OpKind::Kernel(kernel) => {
                let ((views, free), mut factors) = (self.views(op, kernel), need.clone());
                factors.resize(kernel.factors.len(), Vec::new());
                factors.iter().zip(free).all(|(axes, free)| free || axes.is_empty()).then_some(())?;
                Some(self.kernel(op, kernel, &views, &factors)[op.results.iter().position(|&it| it == result)?])
            }
            OpKind::Reshape => {
                let (kept, source) = self.across_reshape(result, op.operands[0], need.clone());
                let operand = (kept == *need).then(|| self.obtain(op.operands[0], &source))?;
                Some(self.builder.reshape(operand, &self.tensor(result, need).shape))
            }
            OpKind::Move(moved) => {
                need.iter().zip(self.kept_dims(op, moved)).all(|(axes, kept)| kept || axes.is_empty()).then_some(())?;
                let operands = Vec::from_iter(op.operands.iter().map(|&operand| self.obtain(operand, need)));
                Some(self.builder.op(self.local_move(moved, need), &operands, vec![self.tensor(result, need)])[0])
            }
            _ => None,
        }
    }

    /// What survives of a split of `from`, and the split of `to` that it becomes. A split survives on the dimension that
    /// starts at the same place in row-major order.
    fn across_reshape(&self, from: Value, to: Value, mut kept: Split) -> (Split, Split) {
        let (from, to) = (&self.whole[from], &self.whole[to]);
        let (mut split, before) = (unsplit(to), |shape: &[usize], dim: usize| shape[..dim].iter().product::<usize>());
        for (dim, axes) in kept.iter_mut().enumerate().filter(|(_, axes)| !axes.is_empty()) {
            let heir = (0..to.shape.len()).rfind(|&other| before(&to.shape, other) == before(&from.shape, dim));
            while heir.is_none_or(|heir| !to.shape[heir].is_multiple_of(self.grid.pieces(axes))) && axes.pop().is_some()
            {
            }
            heir.into_iter().for_each(|heir| split[heir] = axes.clone());
        }
        (kept, split)
    }

    /// For each dimension, whether every piece leaves the whole of it where it is.
    fn kept_dims(&self, op: &Op, moved: &Move) -> Vec<bool> {
        let (shape, pieces) = (&self.whole[op.results[0]].shape, || op.operands.iter().zip(&moved.pieces));
        let keeps = |dim| pieces().all(|(&it, piece)| dist::keeps(piece, &self.whole[it].shape, shape, dim));
        (0..shape.len()).map(keeps).collect()
    }

    fn local_move(&self, moved: &Move, split: &Split) -> OpKind {
        let mut local = moved.clone();
        for piece in &mut local.pieces {
            piece.iter_mut().zip(split).for_each(|(range, axes)| range.count /= self.grid.pieces(axes));
        }
        OpKind::Move(local)
    }

    fn moved(&mut self, op: &Op, moved: &Move) {
        let kept = self.kept_dims(op, moved);
        let views = vec![(0..kept.len()).map(Some).collect(); op.operands.len()];
        let split = self.inherit(&op.operands, &views, &kept, kept.len());
        self.copy(op, self.local_move(moved, &split), &vec![split.clone(); op.operands.len()], split);
    }

    /// A rank looks up in its own part of a table only along dimensions that no start addresses.
    fn lookup(&mut self, op: &Op) {
        let lookup = Lookup::of(self.whole, op).expect("it is a gather or a scatter");
        let (table, all): (View, View) = (
            (0..lookup.table.len()).map(|dim| lookup.factor_along(dim)).collect(),
            (0..lookup.factors.len()).map(Some).collect(),
        );
        let is_free = |factor: &Option<usize>| {
            table.contains(factor)
                || lookup.combine.is_none() && lookup.addresses.iter().all(|address| address.factor != *factor)
        };
        let updates = vec![all.clone(); lookup.combine.map_or(0, |_| op.results.len())];
        let starts = lookup.start_reads().map(|read| read.iter().map(Affine::as_factor).collect());
        let views = [vec![table.clone(); op.results.len()], updates, starts.collect()].concat();
        let factors = self.inherit(&op.operands, &views, &Vec::from_iter(all.iter().map(is_free)), all.len());
        let needs: Vec<_> = views.iter().map(|view| seen(view, &factors)).collect();
        self.copy(op, op.kind.clone(), &needs, seen(if lookup.combine.is_some() { &table } else { &all }, &factors));
    }
}
