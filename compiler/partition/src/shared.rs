//! Gives the products that read one tensor a place to share its multicast.
//!
//! The solver prices each reader's reshard on its own, though readers that need the same pay once. So such a tensor passes
//! through a reshape that changes nothing. That is a node like any other, and may take the layout that they all want.

use std::collections::BTreeMap;

use waferc_ir::{Block, Graph, Op, OpKind, Tensor, Value};

pub fn with_shared_reads(mut graph: Graph) -> Graph {
    share(&mut graph.tensors, &mut graph.body);
    graph
}

fn is_product(op: &Op) -> bool {
    matches!(&op.kind, OpKind::Kernel(kernel) if kernel.reduction.is_some() && op.operands.len() == 2 || kernel.is_sum_of_products())
}

fn share(tensors: &mut Vec<Tensor>, block: &mut Block) {
    // Products that read a tensor alike are likely to need it alike.
    let mut readers = BTreeMap::<Value, Vec<(usize, usize)>>::new();
    for (at, op) in block.ops.iter().enumerate().filter(|(_, op)| is_product(op) && op.operands[0] != op.operands[1]) {
        op.operands.iter().enumerate().for_each(|(place, &value)| readers.entry(value).or_default().push((at, place)));
    }
    let read = |ops: &[Op], (at, place): (usize, usize)| match &ops[at].kind {
        OpKind::Kernel(kernel) => Some(kernel.reads[place].clone()),
        _ => None,
    };
    block.ops.iter_mut().flat_map(Op::blocks_mut).for_each(|inner| share(tensors, inner));
    let mut added = Vec::new();
    for at in 0..block.ops.len() {
        let computed =
            block.ops[at].results.clone().into_iter().filter(|_| matches!(block.ops[at].kind, OpKind::Kernel(_)));
        for (result, own) in Vec::from_iter(computed.filter_map(|result| Some((result, readers.get(&result)?)))) {
            let alike =
                Vec::from_iter(own.iter().copied().filter(|&it| read(&block.ops, it) == read(&block.ops, own[0])));
            if alike.len() > 1 {
                tensors.push(tensors[result.0 as usize].clone());
                let (shared, location) = (Value(tensors.len() as u32 - 1), block.ops[alike[0].0].location.clone());
                alike.into_iter().for_each(|(reader, place)| block.ops[reader].operands[place] = shared);
                added.push((
                    at,
                    Op {
                        kind: OpKind::Reshape,
                        operands: vec![result],
                        results: vec![shared],
                        location,
                        scratch: None,
                    },
                ));
            }
        }
    }
    added.into_iter().rev().for_each(|(at, op)| block.ops.insert(at + 1, op));
}
