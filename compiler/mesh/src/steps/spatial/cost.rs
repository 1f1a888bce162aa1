//! A rough price for a hand-written kernel: one PE's own work, on the longer way of each branch, with no waiting.
//!
//! A loop whose bounds are not constant counts once, and a view whose length is not counts as its whole buffer.

use waferc_fabric::isa::LaneOp;
use waferc_ir::spatial::{Action, Definitions, Reach, Scope, Spatial, Statement};

use super::streams::operation;
use crate::collectives::tree::Pace;
use crate::machine::Machine;

/// A PE's cycles, and its floating-point operations.
pub type Work = [f64; 2];

pub fn work(machine: &Machine<'_>, kernel: &Spatial) -> Work {
    scope_work(machine, kernel, &kernel.definitions(), &kernel.body)
}

fn scope_work(machine: &Machine<'_>, kernel: &Spatial, known: &Definitions, scope: &Scope) -> Work {
    let each = scope.statements.iter().map(|statement| statement_work(machine, kernel, known, statement));
    each.fold([0.0; 2], |all, own| [all[0] + own[0], all[1] + own[1]])
}

fn statement_work(machine: &Machine<'_>, kernel: &Spatial, known: &Definitions, statement: &Statement) -> Work {
    let (Statement { action, operands, results, scopes, .. }, target) = (statement, machine.target);
    let inner = Vec::from_iter(scopes.iter().map(|scope| scope_work(machine, kernel, known, scope)));
    let length = |&local| {
        Some(known.elements(local).unwrap_or(known.memory(local)?.tensor.tile().iter().product::<usize>() as i64))
    };
    let elements = operands.iter().filter_map(length).min().unwrap_or(0) as f64;
    let indices = operands.iter().skip(1).filter(|&&index| known.number(index).is_none()).count() as f64;
    let reach = operands.iter().find_map(|&local| known.channel(local)).map(|named| &named.reach);
    let (issue, op) = (f64::from(target.issue_cycles), operation(kernel, known, statement));
    let each = op.filter(|op| op.lane.is_float()).map_or(0.0, |op| match op.op {
        LaneOp::Move | LaneOp::Convert => 0.0,
        LaneOp::MulAdd => 2.0,
        _ => 1.0,
    });
    let cycles = match (action, op, reach) {
        (Action::Memory(_) | Action::Channel(_) | Action::Number(_) | Action::Compare(_), ..) => 0.0,
        (Action::View(_), ..) => 3.0 * indices,
        (Action::Load(_) | Action::Store(_), ..) => (2.0 * indices).max(1.0),
        (_, _, Some(&Reach::Reduction(axis, root))) => {
            machine.best_tree_cycles(kernel.size[axis as usize], root, Pace::streamed(elements as usize, target))
        }
        (Action::Share, ..) | (_, Some(_), Some(_)) => 2.0 + issue + elements,
        (_, Some(op), None) => issue + elements * f64::from(target.step_cycles(op.op)) / f64::from(target.rate(op)),
        (Action::For, ..) => {
            let bounds = known.number(operands[0]).zip(known.number(operands[1])).zip(known.number(operands[2]));
            let trips = bounds.map_or(1.0, |((start, end), step)| ((end - start) as f64 / step as f64).ceil().max(0.0));
            return [trips * (inner[0][0] + 2.0), trips * inner[0][1]].map(|work| work.min(1e15));
        }
        (Action::If, ..) => return [1.0 + inner[0][0].max(inner[1][0]), inner[0][1].max(inner[1][1])],
        (Action::While, ..) => return [2.0 + inner[0][0] + inner[1][0], inner[0][1] + inner[1][1]],
        (Action::Arith(_), ..) => return [1.0, kernel.locals[results[0].0].is_some_and(|it| it.is_float()).into()],
        _ => 1.0,
    };
    [cycles, each * elements]
}
