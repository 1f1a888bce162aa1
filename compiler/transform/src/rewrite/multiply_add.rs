//! Joins a multiplication by a constant with the sum that alone reads it, into one operation that rounds once.
//!
//! Only kernels of one operation are joined. Those are the model's own ops, and never part of a routine that counts on
//! each rounding.

use std::collections::HashMap;

use waferc_ir::{Block, Body, Element, Node, Op, OpKind, Scalar, ScalarOp, Tensor};

use super::Readers;
use crate::fuse;

const SIGN: u64 = 1 << 31;

#[expect(clippy::ptr_arg, reason = "every pass has this signature")]
pub fn contract(tensors: &mut Vec<Tensor>, block: &mut Block, readers: &Readers) {
    let mut scalings = HashMap::new();
    for op in &mut block.ops {
        let Some((operation, body)) = lone_operation(op) else { continue };
        if scaling(body, body.results[0]).is_some() && readers.get(&op.results[0]) == Some(&1) {
            scalings.insert(op.results[0], op.clone());
        } else if matches!(operation, ScalarOp::Add | ScalarOp::Sub) {
            let joined = |source: &Op| {
                let mut joined = op.clone();
                fuse::absorb(tensors, &mut joined, source);
                let OpKind::Kernel(kernel) = &mut joined.kind else { return None };
                kernel.body = fused(&kernel.body)?;
                Some(joined)
            };
            let sources = op.operands.iter().rev().filter_map(|operand| scalings.get(operand));
            if let Some(joined) = sources.filter(|source| fuse::pays(op, source)).find_map(joined) {
                *op = joined;
            }
        }
    }
}

/// Adds the negative of a broadcast product in place of subtracting it, which is the same and runs at the rate of additions.
#[expect(clippy::ptr_arg, reason = "every pass has this signature")]
pub fn add_negated(tensors: &mut Vec<Tensor>, block: &mut Block, readers: &Readers) {
    let mut scalings = HashMap::new();
    for at in 0..block.ops.len() {
        let op = &block.ops[at];
        let Some((operation, body)) = lone_operation(op) else { continue };
        if let Some(found) = scaling(body, body.results[0]).filter(|_| readers.get(&op.results[0]) == Some(&1)) {
            scalings.insert(op.results[0], (at, found));
        } else if let (ScalarOp::Sub, Node::Apply(_, args)) = (operation, body.node(body.results[0]))
            && let &Node::Param(subtracted) = body.node(args[1])
            && let Some(&(maker, (operand, bits))) = scalings.get(&op.operands[subtracted])
            && args[0] != args[1]
            && tensors[op.operands[subtracted].0 as usize].elements() < tensors[op.results[0].0 as usize].elements()
        {
            let args = args.clone();
            let mut change = |at: usize, result: &dyn Fn(&mut Body) -> Scalar| {
                let OpKind::Kernel(kernel) = &mut block.ops[at].kind else { return };
                kernel.body.results = vec![result(&mut kernel.body)];
                kernel.body = kernel.body.pruned();
            };
            change(at, &|body| body.apply(ScalarOp::Add, &args));
            change(maker, &|body| {
                let scale = body.push(Node::Const(bits ^ SIGN), Element::F32);
                body.apply(ScalarOp::Mul, &[operand, scale])
            });
        }
    }
}

fn lone_operation(op: &Op) -> Option<(ScalarOp, &Body)> {
    let OpKind::Kernel(kernel) = &op.kind else { return None };
    let Node::Apply(operation, _) = kernel.body.node(kernel.body.results[0]) else { return None };
    let is_lone =
        kernel.reduction.is_none() && kernel.body.operations() == 1 && kernel.body.result_elements() == [Element::F32];
    is_lone.then_some((*operation, &kernel.body))
}

/// The operand and the constant, if a node is their product.
fn scaling(body: &Body, node: Scalar) -> Option<(Scalar, u64)> {
    let Node::Apply(ScalarOp::Mul, args) = body.node(node) else { return None };
    (0..2).find_map(|at| if let Node::Const(bits) = body.node(args[at]) { Some((args[1 - at], *bits)) } else { None })
}

fn fused(body: &Body) -> Option<Body> {
    let Node::Apply(operation, args) = body.node(body.results[0]) else { return None };
    let subtracts = *operation == ScalarOp::Sub;
    let (at, (operand, bits)) = (usize::from(subtracts)..2).find_map(|at| Some((at, scaling(body, args[at])?)))?;
    let mut fused = body.clone();
    let scale = fused.push(Node::Const(if subtracts { bits ^ SIGN } else { bits }), Element::F32);
    fused.results = vec![fused.apply(ScalarOp::MulAdd, &[operand, scale, args[1 - at]])];
    Some(fused.pruned())
}
