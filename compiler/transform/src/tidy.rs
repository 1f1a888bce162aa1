//! Removes what a program computes or carries for nothing.

use std::collections::{HashMap, HashSet};

use waferc_ir::{Block, Body, Op, OpKind, Value};

fn retain<T>(items: &mut Vec<T>, keep: &[bool]) {
    let mut keep = keep.iter();
    items.retain(|_| *keep.next().expect("one flag for each item"));
}

fn keep_state(op: &mut Op, keep: &[bool]) {
    let OpKind::While { condition, body } = &mut op.kind else { return };
    for values in [&mut op.operands, &mut op.results, &mut condition.params, &mut body.params, &mut body.results] {
        retain(values, keep);
    }
}

/// Takes out of each loop's state what the loop hands on unchanged, such as weights: it reads them where they are.
pub fn hoist_loop_invariants(block: &mut Block) {
    hoist(block, &mut HashMap::new());
}

fn hoist(block: &mut Block, same: &mut HashMap<Value, Value>) {
    let rename = |values: &mut [Value], same: &HashMap<_, _>| {
        values.iter_mut().for_each(|value| *value = *same.get(value).unwrap_or(value));
    };
    for op in &mut block.ops {
        rename(&mut op.operands, same);
        if let OpKind::While { condition, body } = &op.kind {
            let changes: Vec<_> = body.params.iter().zip(&body.results).map(|(start, end)| start != end).collect();
            for at in (0..changes.len()).filter(|&at| !changes[at]) {
                same.extend([condition.params[at], body.params[at], op.results[at]].map(|v| (v, op.operands[at])));
            }
            keep_state(op, &changes);
        }
        op.blocks_mut().into_iter().for_each(|inner| hoist(inner, same));
    }
    rename(&mut block.results, same);
}

/// Removes ops, results of kernels and branches, operands of kernels, and loop state that nothing needs.
pub fn remove_dead(block: &mut Block) {
    let mut needed: HashSet<Value> = block.results.iter().copied().collect();
    let mut kept = Vec::new();
    for mut op in std::mem::take(&mut block.ops).into_iter().rev() {
        let wanted: Vec<_> = op.results.iter().map(|result| needed.contains(result)).collect();
        if wanted.contains(&true) || op.has_transfers() {
            trim(&mut op, wanted);
            needed.extend(op.uses());
            kept.push(op);
        }
    }
    block.ops = kept.into_iter().rev().collect();
}

fn trim(op: &mut Op, mut wanted: Vec<bool>) {
    match &mut op.kind {
        OpKind::Kernel(kernel) => {
            if kernel.reduction.is_none() {
                retain(&mut op.results, &wanted);
                retain(&mut kernel.body.results, &wanted);
            }
            let read = &kernel.body.live()[..op.operands.len()];
            let mut elements: Vec<_> = kernel.body.params().collect();
            retain(&mut elements, read);
            kernel.body = Body::build(&elements, |body, params| {
                // An unread parameter's stand-in is pruned away.
                let mut args: Vec<_> = kernel.body.params().map(|element| body.number(0.0, element)).collect();
                (0..args.len()).filter(|&at| read[at]).zip(params).for_each(|(at, &param)| args[at] = param);
                body.inline(&kernel.body, &args)
            })
            .pruned();
            retain(&mut op.operands, read);
            retain(&mut kernel.reads, read);
        }
        OpKind::Case(blocks) => {
            retain(&mut op.results, &wanted);
            blocks.iter_mut().for_each(|block| retain(&mut block.results, &wanted));
        }
        OpKind::While { condition, body } => {
            mark_needed_state(condition, body, &mut wanted);
            keep_state(op, &wanted);
        }
        _ => {}
    }
    op.blocks_mut().into_iter().for_each(remove_dead);
}

/// Adds to `wanted` the state that the condition, or wanted state, depends on.
fn mark_needed_state(condition: &Block, body: &Block, wanted: &mut [bool]) {
    let tested: HashSet<_> = condition.uses().into_iter().collect();
    wanted.iter_mut().zip(&condition.params).for_each(|(wanted, param)| *wanted |= tested.contains(param));
    loop {
        let mut needed: HashSet<_> = (0..wanted.len()).filter(|&at| wanted[at]).map(|at| body.results[at]).collect();
        for op in body.ops.iter().rev() {
            if op.results.iter().any(|result| needed.contains(result)) || op.has_transfers() {
                needed.extend(op.uses());
            }
        }
        let more: Vec<_> = (0..wanted.len()).filter(|&at| !wanted[at] && needed.contains(&body.params[at])).collect();
        if more.is_empty() {
            return;
        }
        more.into_iter().for_each(|at| wanted[at] = true);
    }
}
