//! Loops and branches, whose results take the most divided split that reaches them.

use waferc_ir::{Block, Op, OpKind, Value};

use super::Partitioner;
use super::grid::Split;

impl<'g> Partitioner<'g> {
    /// Runs `work` with a nested block as the open one.
    fn within<T>(&mut self, block: &mut Block, work: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, location) =
            (std::mem::replace(&mut self.builder.graph.body, std::mem::take(block)), self.builder.location.clone());
        self.outer.push(outer);
        let stencils = std::mem::take(&mut self.stencils);
        let outcome = work(self);
        self.stencils = stencils;
        *block = std::mem::replace(&mut self.builder.graph.body, self.outer.pop().expect("it was pushed"));
        self.builder.location = location;
        outcome
    }

    /// Partitions the ops of a block, and leaves its results to the caller.
    fn open(&mut self, whole: &'g Block, params: &[Split]) -> Block {
        let mut block = Block::default();
        block.params = self.within(&mut block, |this| {
            let params =
                whole.params.iter().zip(params).map(|(&it, split)| this.parameter(it, split.clone()).value).collect();
            whole.ops.iter().for_each(|op| this.op(op));
            params
        });
        block
    }

    fn close(&mut self, mut block: Block, whole: &Block, splits: &[Split]) -> Block {
        block.results = self.within(&mut block, |this| this.obtain_all(&whole.results, splits));
        block
    }

    fn obtain_all(&mut self, values: &[Value], splits: &[Split]) -> Vec<Value> {
        values.iter().zip(splits).map(|(&value, split)| self.obtain(value, split)).collect()
    }

    /// Replaces each split by that of its value, if the latter has more pieces. Returns whether any changed.
    fn widen(&self, splits: &mut [Split], values: &[Value]) -> bool {
        let pieces = |split: &Split| self.grid.pieces(&split.concat());
        let offers = splits.iter_mut().zip(values.iter().map(|&value| self.split_of(value)));
        offers.filter(|(known, offer)| pieces(offer) > pieces(known)).map(|(known, offer)| *known = offer).count() > 0
    }

    fn finish(&mut self, op: &Op, kind: OpKind, operands: &[Value], splits: Vec<Split>) {
        let tensors = op.results.iter().zip(&splits).map(|(&result, split)| self.tensor(result, split)).collect();
        let results = self.builder.op(kind, operands, tensors);
        op.results.iter().zip(splits).zip(results).for_each(|((&whole, split), part)| self.define(whole, split, part));
    }

    pub(super) fn repeat(&mut self, op: &'g Op, condition: &'g Block, body: &'g Block) {
        let mut state: Vec<_> = op.operands.iter().map(|&value| self.split_of(value)).collect();
        let mut trip = self.open(body, &state);
        while self.widen(&mut state, &body.results) {
            trip = self.open(body, &state);
        }
        let (body, test) = (self.close(trip, body, &state), self.open(condition, &state));
        let (condition, operands) = (self.close(test, condition, &[Vec::new()]), self.obtain_all(&op.operands, &state));
        self.finish(op, OpKind::While { condition, body }, &operands, state);
    }

    pub(super) fn branch(&mut self, op: &'g Op, branches: &'g [Block]) {
        let blocks: Vec<_> = branches.iter().map(|branch| self.open(branch, &[])).collect();
        let mut splits: Vec<_> = branches[0].results.iter().map(|&value| self.split_of(value)).collect();
        branches.iter().for_each(|branch| _ = self.widen(&mut splits, &branch.results));
        let blocks = blocks.into_iter().zip(branches).map(|(block, whole)| self.close(block, whole, &splits)).collect();
        let choice = self.obtain(op.operands[0], &Vec::new());
        self.finish(op, OpKind::Case(blocks), &[choice], splits);
    }
}
