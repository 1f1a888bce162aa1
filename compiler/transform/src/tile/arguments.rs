//! Finds the factors that run from an argument through most of a program: its batch and, under a causal mask, its tokens.

use std::collections::{BTreeMap, BTreeSet};

use waferc_ir::parts::Part;
use waferc_ir::{Block, Graph, Op, OpKind, Value};

use super::Tiling;
use super::causal::Masks;
use super::follow::operand_dims;
use crate::Trips;

/// So many arguments are tried, the last first, as a caller usually passes the weights before the data; and so many of the
/// leading dimensions of each.
const MOST_SEEDS: usize = 8;
const LEADING: usize = 2;
/// A group must have this share of the program's work.
const ENOUGH_WORK: f64 = 0.5;

struct Trace<'a> {
    graph: &'a Graph,
    /// The planes of the argument that it starts from. They exist whole in any case.
    seeds: &'a [Value],
    used: &'a BTreeSet<Value>,
    masks: Option<&'a Masks<'a>>,
    dims: BTreeMap<Value, usize>,
    after: BTreeSet<Value>,
}

impl Tiling {
    /// Those with the most work come first. With `is_causal`, a strip may read the strips before it, where a mask hides the rest.
    pub fn of_arguments(graph: &Graph, is_causal: bool) -> Vec<Self> {
        let (used, masks) = (BTreeSet::from_iter(graph.body.uses()), is_causal.then(|| Masks::new(graph)));
        let (mut planes, mut found) = (&graph.body.params[..], Vec::<(f64, Self)>::new());
        let ports =
            graph.arguments.iter().map(|it| (&it.port, planes.split_off(..it.planes).expect("it has its planes")));
        let ports = Vec::from_iter(ports.filter(|(port, _)| !port.weight && port.part == Part::Whole));
        let (trips, work) = (Trips::new(graph), |trips: &Trips<'_>, counts: &dyn Fn(&Op) -> bool| {
            let mut work = 0.0;
            trips.walk(&graph.body, 1.0, &mut |op, times| match &op.kind {
                OpKind::Kernel(it) if counts(op) => work += it.factors.iter().fold(times, |all, &it| all * it as f64),
                _ => {}
            });
            work
        });
        let enough = ENOUGH_WORK * work(&trips, &|_| true);
        for &(port, seeds) in ports.iter().rev().take(MOST_SEEDS) {
            for dim in (0..port.shape.len().min(LEADING)).filter(|&dim| port.shape[dim] > 1 && port.shards.is_none()) {
                let dims = seeds.iter().map(|&seed| (seed, dim)).collect();
                let mut trace =
                    Trace { graph, seeds, used: &used, masks: masks.as_ref(), dims, after: BTreeSet::new() };
                trace.body();
                trace.dims.retain(|value, _| !seeds.contains(value));
                let tiling = Self::new(graph, trace.dims, trace.after, None);
                let own = work(&trips, &|op| tiling.holds(op));
                found.extend((own > enough && tiling.size > 1).then_some((own, tiling)));
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found.into_iter().map(|entry| entry.1).collect()
    }
}

impl Trace<'_> {
    fn body(&mut self) {
        for op in &self.graph.body.ops {
            let known = (!op.blocks().is_empty()).then(|| self.dims.clone());
            if op.uses().iter().any(|value| self.after.contains(value)) || self.op(op, self.masks).is_none() {
                self.after.extend(&op.results);
                known.into_iter().for_each(|known| self.dims = known);
            }
        }
    }

    /// Follows the factor through an op, unless that mixes its indices.
    fn op(&mut self, op: &Op, masks: Option<&Masks<'_>>) -> Option<()> {
        if !op.uses().iter().any(|value| self.dims.contains_key(value)) {
            return Some(());
        } else if let OpKind::While { condition, body } = &op.kind {
            return self.through_loop(op, condition, body);
        }
        let carries = |&dim: &usize| {
            let Some(needs) = operand_dims(self.graph, op, dim) else { return false };
            let pairs = || op.operands.iter().zip(&needs).enumerate();
            let is_served = |(at, (operand, &need)): (usize, (&Value, &Option<usize>))| match self.dims.get(operand) {
                Some(&own) if need != Some(own) && !self.seeds.contains(operand) => {
                    need.is_none() && masks.is_some_and(|masks| masks.hide_later_strips(op, dim, (at, own)))
                }
                _ => true,
            };
            pairs().any(|(_, (operand, need))| need.is_some() && self.dims.get(operand) == need.as_ref())
                && pairs().all(is_served)
        };
        let dim = (0..self.graph[*op.results.first()?].shape.len()).find(carries)?;
        self.dims.extend(op.results.iter().map(|&result| (result, dim)));
        Some(())
    }

    /// A state comes in strips if it starts so, or if a trip leaves it so.
    fn through_loop(&mut self, op: &Op, condition: &Block, body: &Block) -> Option<()> {
        let slots = |this: &Self| {
            let ends = op.operands.iter().zip(&body.results);
            Vec::from_iter(ends.map(|(start, end)| this.dims.get(start).or(this.dims.get(end)).copied()))
        };
        for _ in 0..=op.results.len() {
            let known = slots(self);
            for (at, dim) in known.iter().enumerate().filter_map(|(at, dim)| Some((at, (*dim)?))) {
                self.dims.extend([&condition.params, &body.params, &op.results].map(|values| (values[at], dim)));
            }
            condition.ops.iter().chain(&body.ops).try_for_each(|inner| self.op(inner, None))?;
            if slots(self) == known {
                let is_sound = |((dim, end), result): ((&Option<usize>, &Value), &Value)| match dim {
                    Some(dim) => self.dims.get(end).is_none_or(|own| own == dim),
                    None => !self.used.contains(result),
                };
                let is_sound = known.iter().zip(&body.results).zip(&op.results).all(is_sound);
                return (is_sound && known.iter().any(Option::is_some)).then_some(());
            }
        }
        None
    }
}
