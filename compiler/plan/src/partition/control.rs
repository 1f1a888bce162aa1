//! Layouts across loops and branches. Every PE gets the predicate, so all take the same path.

use waferc_ir::{Block, Layout, Op, OpKind, Value};

use super::Partitioner;
use super::supply::Need;

/// Loops nested deeper than this get no trial run, each of which doubles the work inside it.
const DEEPEST_TRIAL: usize = 3;

impl<'a> Partitioner<'a> {
    pub(super) fn while_loop(&mut self, op: &'a Op, condition: &'a Block, body: &'a Block) {
        self.settle_moves(&op.uses());
        let mut layouts: Vec<_> = op.operands.iter().map(|&value| self.state_layout(value)).collect();
        if self.depth < DEEPEST_TRIAL {
            // State is best kept as a trip leaves it.
            let mut trial = self.clone();
            let block = trial.block(body, &layouts, None);
            layouts = block.results.iter().map(|&value| trial.out.graph[value].spread()).collect();
        }
        for (layout, &value) in layouts.iter_mut().zip(&op.operands) {
            if self.source[value].elements() == 1 {
                *layout = Layout::REPLICATED;
            }
        }
        let start = op.operands.iter().zip(&layouts).map(|(&value, &layout)| self.supply(value, Need::tiles(layout)));
        let operands: Vec<_> = start.collect();
        let condition = self.block(condition, &layouts, Some(&[Layout::REPLICATED]));
        let body = self.block(body, &layouts, Some(&layouts));
        self.finish(op, OpKind::While { condition, body }, &operands, &layouts);
    }

    /// Counters and flags are wanted everywhere.
    fn state_layout(&self, value: Value) -> Layout {
        if self.source[value].elements() == 1 { Layout::REPLICATED } else { self.natural_layout(value) }
    }

    pub(super) fn case(&mut self, op: &'a Op, branches: &'a [Block]) {
        self.settle_moves(&op.uses());
        let index = self.supply(op.operands[0], Need::tiles(Layout::REPLICATED));
        // The branch that does most says where the results lie.
        let busiest = (0..branches.len()).max_by_key(|&at| branches[at].ops.len()).expect("a case has a branch");
        let leader = self.block(&branches[busiest], &[], None);
        let layouts: Vec<_> = leader.results.iter().map(|&value| self.out.graph[value].spread()).collect();
        let others = (0..branches.len()).filter(|&at| at != busiest);
        let mut blocks: Vec<_> = others.map(|at| self.block(&branches[at], &[], Some(&layouts))).collect();
        blocks.insert(busiest, leader);
        self.finish(op, OpKind::Case(blocks), &[index], &layouts);
    }

    fn finish(&mut self, op: &Op, kind: OpKind, operands: &[Value], layouts: &[Layout]) {
        self.out.location = op.location.clone();
        let tensors = op.results.iter().zip(layouts).map(|(&value, &layout)| self.tensor(value, layout)).collect();
        let results = self.out.op(kind, operands, tensors);
        self.record(&op.results, &results);
    }

    /// Partitions a nested block. With no `results`, they stay as they come.
    fn block(&mut self, block: &'a Block, params: &[Layout], results: Option<&[Layout]>) -> Block {
        let tensors = block.params.iter().zip(params).map(|(&value, &layout)| self.tensor(value, layout)).collect();
        let outer = self.out.open(tensors);
        self.depth += 1;
        self.record(&block.params, &self.out.graph.body.params.clone());
        self.ops(block);
        let mut supply = |(at, &value): (usize, &Value)| match results {
            Some(layouts) => self.supply(value, Need::tiles(layouts[at])),
            None => self.settle(value),
        };
        let results = block.results.iter().enumerate().map(&mut supply).collect();
        self.depth -= 1;
        self.holdings.iter_mut().for_each(|holding| holding.versions.retain(|&(_, depth)| depth <= self.depth));
        self.out.close(outer, results)
    }
}
