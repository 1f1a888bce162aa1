//! How often each op is expected to run.

mod induction;

use std::collections::HashMap;

use waferc_ir::{Block, Body, Element, Graph, Node, Op, OpKind, Scalar, ScalarOp, Value};

use self::induction::Bound;

/// The trips that are assumed for a loop whose trips depend on the data. It is a guess, and no measurement: a few trips
/// make the loop's body outweigh the code round it, without hiding that code from the cost model.
const UNKNOWN_TRIPS: f64 = 8.0;

/// The 32-bit state by which a loop counts upwards to a constant.
#[derive(Clone, Copy)]
pub(crate) struct Counter {
    pub slot: usize,
    pub start: i32,
    pub step: i32,
    pub trips: usize,
}

pub struct Trips<'a> {
    /// The op that defines each value.
    makers: Vec<Option<&'a Op>>,
    /// The bound of each loop, by its first result.
    bounds: HashMap<Value, Bound>,
}

impl<'a> Trips<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut makers = vec![None; graph.tensors.len()];
        graph.body.walk(&mut |op| op.results.iter().for_each(|result| makers[result.0 as usize] = Some(op)));
        let (mut trips, mut bounds) = (Self { makers, bounds: HashMap::new() }, HashMap::new());
        graph.body.walk(&mut |op| bounds.extend(op.results.first().copied().zip(induction::bound(&trips, op))));
        trips.bounds = bounds;
        trips
    }

    /// How often each of an op's blocks runs, each time that it does. Branches count as equally likely.
    pub fn of(&self, op: &Op) -> f64 {
        match &op.kind {
            OpKind::While { .. } => {
                self.exactly(op).unwrap_or_else(|| self.at_most(op).unwrap_or(UNKNOWN_TRIPS).min(UNKNOWN_TRIPS))
            }
            OpKind::Case(branches) => 1.0 / branches.len() as f64,
            _ => 1.0,
        }
    }

    /// Visits each op of a block that runs so many `times`, and those inside it, with how often it runs.
    pub fn walk(&self, block: &'a Block, times: f64, visit: &mut dyn FnMut(&'a Op, f64)) {
        for op in &block.ops {
            visit(op, times);
            op.blocks().into_iter().for_each(|inner| self.walk(inner, times * self.of(op), visit));
        }
    }

    /// The trips of a loop whose condition follows from constants and counters alone.
    pub fn exactly(&self, op: &Op) -> Option<f64> {
        self.bound(op).filter(|bound| bound.is_exact).map(|bound| bound.trips as f64)
    }

    /// The most trips of a loop that a counter ends, unless the data ends it sooner.
    pub fn at_most(&self, op: &Op) -> Option<f64> {
        self.bound(op).map(|bound| bound.trips as f64)
    }

    fn bound(&self, op: &Op) -> Option<Bound> {
        self.bounds.get(op.results.first()?).copied()
    }

    pub(crate) fn counter(&self, op: &Op) -> Option<Counter> {
        let OpKind::While { condition, .. } = &op.kind else { return None };
        let (test, body, result) = self.definition(condition.results[0])?;
        let Node::Apply(ScalarOp::Lt, args) = body.node(result) else { return None };
        let (&Node::Param(at), Node::Const(_)) = (body.node(args[0]), body.node(args[1])) else { return None };
        let slot = condition.params.iter().position(|&param| param == self.source(test.operands[at]))?;
        let [start, step] = induction::progressions(self, op)[slot]?.map(|number| i32::try_from(number).ok());
        let bound = self.bound(op).filter(|bound| bound.is_exact && bound.is_linear)?;
        let counter = Counter { slot, start: start?, step: step?, trips: bound.trips as usize };
        matches!(body.element(args[0]), Element::I32 | Element::U32).then_some(counter)
    }

    /// The value of a scalar that is a constant i32.
    pub(crate) fn constant(&self, value: Value) -> Option<i32> {
        let (_, body, result) = self.definition(value)?;
        let (Element::I32, &Node::Const(bits)) = (body.element(result), body.node(result)) else { return None };
        Some(bits as i32)
    }

    /// The original of which a value is a copy.
    fn source(&self, value: Value) -> Value {
        let copy = self.makers[value.0 as usize].filter(|op| matches!(op.kind, OpKind::Narrow | OpKind::Multicast(_)));
        copy.map_or(value, |op| self.source(op.operands[0]))
    }

    /// The scalar kernel that computes a value, with its body and the node of that result.
    fn definition(&self, value: Value) -> Option<(&'a Op, &'a Body, Scalar)> {
        let value = self.source(value);
        let op = self.makers[value.0 as usize]?;
        let OpKind::Kernel(kernel) = &op.kind else { return None };
        let is_scalar = kernel.factors.is_empty() && kernel.reduction.is_none();
        let at = op.results.iter().position(|&result| result == value).filter(|_| is_scalar)?;
        Some((op, &kernel.body, kernel.body.results[at]))
    }
}
