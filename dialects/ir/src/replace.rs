//! Replaces ops of one result, wherever they are nested. A replacement defines the same value, so no reader changes.

use crate::{Block, Builder, Graph, Op, OpKind, Value};

/// Gives `None`, having built nothing, to keep an op; or builds its replacement and gives the result.
type Rule<'a> = dyn FnMut(&mut Builder, &Op) -> Option<Value> + 'a;

pub fn replace_ops(mut graph: Graph, rule: &mut Rule<'_>) -> Graph {
    let mut body = std::mem::take(&mut graph.body);
    let mut builder = Builder::new(graph);
    replace_in(&mut builder, &mut body, rule);
    Graph { body, ..builder.graph }
}

fn replace_in(builder: &mut Builder, block: &mut Block, rule: &mut Rule<'_>) {
    for mut op in std::mem::take(&mut block.ops) {
        op.blocks_mut().into_iter().for_each(|inner| replace_in(builder, inner, rule));
        builder.location = op.location.clone();
        let Some(result) = rule(builder, &op) else {
            block.ops.push(op);
            continue;
        };
        let mut built = std::mem::take(&mut builder.graph.body.ops);
        match built.last_mut() {
            Some(last) if last.results == [result] => last.results = op.results,
            _ => built.push(Op { kind: OpKind::Reshape, operands: vec![result], ..op }),
        }
        block.ops.extend(built);
    }
}
