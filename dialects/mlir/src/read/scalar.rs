//! Scalar bodies, from functions.

use melior::ir::operation::OperationLike;
use melior::ir::{BlockLike, Value, ValueLike};
use rustc_hash::FxHashMap;
use waferc_ir::{Body, Node};

use super::item::{Item, items};
use super::{Read, Reader};

/// What tells values apart.
pub fn identity(value: Value) -> usize {
    value.to_raw().ptr as usize
}

pub fn body<'c>(reader: &Reader<'c>, function: Item<'c, '_>) -> Read<Body> {
    let (block, mut body, mut scalars) = (function.block()?, Body::default(), FxHashMap::default());
    for (at, param) in (0..block.argument_count()).flat_map(|at| block.argument(at)).enumerate() {
        scalars.insert(identity(param.into()), body.push(Node::Param(at), reader.element(function, param.r#type())?));
    }
    for item in items(block) {
        let (name, misplaced) = (item.only(&[])?.name(), || item.misplaced("a scalar body"));
        let operands = item.0.operands().map(|operand| scalars.get(&identity(operand)).copied());
        let operands = operands.collect::<Option<_>>().ok_or_else(misplaced)?;
        if name == "func.return" {
            body.results = operands;
            break;
        }
        let result = item.0.result(0).map_err(|_| misplaced())?;
        let element = reader.element(item, result.r#type()).map_err(|_| misplaced())?;
        let node = match name.strip_prefix("prim.").ok_or_else(misplaced)? {
            "index" => Node::Index(item.count("factor")?),
            "literal" => Node::Const(reader.literal(item, item.get("value", "a number", Some)?, element)?),
            op => Node::Apply(op.parse().map_err(|_| misplaced())?, operands),
        };
        scalars.insert(identity(result.into()), body.push(node, element));
    }
    Ok(body)
}
