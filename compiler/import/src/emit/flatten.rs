//! Turns a block whose tensors each hold one element into scalar code.

use std::collections::HashMap;

use waferc_ir::{Block, Body, Element, Location, Node, Op, OpKind, Scalar, ScalarOp, Value};

use super::{Emitter, Scalars};

struct Flattener<'e> {
    emit: &'e Emitter,
    body: Body,
    scalars: HashMap<Value, Scalar>,
}

impl Emitter {
    /// Fails, with the place at fault, on a loop, on a tensor of several elements, or on an outer value that is data.
    pub fn flatten(&self, block: &Block) -> Result<Body, Location> {
        let body = Body::build(&self.elements(&block.params), |_, params| params.to_vec());
        let scalars = block.params.iter().copied().zip(body.results.iter().copied()).collect();
        let mut flattener = Flattener { emit: self, body, scalars };
        flattener.body.results = flattener.block(block)?;
        Ok(flattener.body.pruned())
    }
}

impl Flattener<'_> {
    fn block(&mut self, block: &Block) -> Result<Vec<Scalar>, Location> {
        for op in &block.ops {
            let results = self.op(op)?;
            self.scalars.extend(op.results.iter().copied().zip(results));
        }
        self.read(&block.results).ok_or_else(|| self.emit.builder.location.clone())
    }

    fn read(&mut self, values: &[Value]) -> Option<Vec<Scalar>> {
        let mut scalar = |value: &Value| match (self.scalars.get(value), self.emit.known(*value)) {
            (Some(&scalar), _) => Some(scalar),
            (None, Some(&[bits])) => Some(self.body.push(Node::Const(bits), self.emit.element(*value))),
            _ => None,
        };
        values.iter().map(&mut scalar).collect()
    }

    fn op(&mut self, op: &Op) -> Result<Vec<Scalar>, Location> {
        let single = op.results.iter().all(|&result| self.emit.shape(result).iter().all(|&size| size == 1));
        let operands = self.read(&op.operands).filter(|_| single).ok_or_else(|| op.location.clone())?;
        match &op.kind {
            OpKind::Reshape => Ok(operands),
            OpKind::Kernel(kernel) if kernel.factors.iter().all(|&size| size == 1) => {
                Ok(self.body.inline_with(&kernel.body, &operands, |body, _| body.number(0.0, Element::I32)))
            }
            OpKind::Case(blocks) => {
                let mut chosen = self.block(&blocks[blocks.len() - 1])?;
                for (number, block) in blocks[..blocks.len() - 1].iter().enumerate() {
                    let (results, taken) =
                        (self.block(block)?, self.body.with(ScalarOp::Eq, operands[0], number as f64));
                    chosen =
                        results.into_iter().zip(chosen).map(|(new, old)| self.body.select(taken, new, old)).collect();
                }
                Ok(chosen)
            }
            _ => Err(op.location.clone()),
        }
    }
}
