//! A program on tensors, in static single assignment. Blocks may use the values of the blocks around them.

pub mod ops;

use std::ops::{Index, IndexMut};

use crate::spatial::Spatial;
use crate::{Location, OpKind, Port, Tensor};

/// A tensor of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

/// A stretch of SRAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    pub address: u32,
    pub bytes: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Op {
    pub kind: OpKind,
    pub operands: Vec<Value>,
    pub results: Vec<Value>,
    pub location: Location,
    /// Working memory while it runs; set by `allocate`.
    pub scratch: Option<Extent>,
}

impl Op {
    pub fn blocks(&self) -> Vec<&Block> {
        match &self.kind {
            OpKind::While { condition, body } => vec![condition, body],
            OpKind::Case(blocks) => blocks.iter().collect(),
            _ => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match &mut self.kind {
            OpKind::While { condition, body } => vec![condition, body],
            OpKind::Case(blocks) => blocks.iter_mut().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether all its operands are the same tensor.
    pub fn has_one_source(&self) -> bool {
        self.operands.iter().all(|&operand| operand == self.operands[0])
    }

    pub fn is_transfer(&self) -> bool {
        matches!(self.kind, OpKind::Send(_) | OpKind::Receive(_))
    }

    /// Whether it, or an op inside it, passes a tensor between regions. Another region then relies on it, and on its place.
    pub fn has_transfers(&self) -> bool {
        self.is_transfer() || self.blocks().iter().any(|block| block.ops.iter().any(Self::has_transfers))
    }

    /// Visits what [`uses`](Self::uses) lists, in that order.
    pub fn change_uses(&mut self, change: &mut dyn FnMut(&mut Value)) {
        self.operands.iter_mut().for_each(&mut *change);
        for block in self.blocks_mut() {
            block.ops.iter_mut().for_each(|op| op.change_uses(change));
            block.results.iter_mut().for_each(&mut *change);
        }
    }

    /// Each use of a value by this op or inside its blocks.
    pub fn uses(&self) -> Vec<Value> {
        let inner = self.blocks().into_iter().flat_map(Block::uses);
        self.operands.iter().copied().chain(inner).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Block {
    pub params: Vec<Value>,
    pub ops: Vec<Op>,
    pub results: Vec<Value>,
}

impl Block {
    /// The values that its constant ops give, at any depth.
    pub fn constants(&self) -> std::collections::HashSet<Value> {
        let mut constants = std::collections::HashSet::new();
        self.walk(&mut |op| constants.extend(op.results.iter().filter(|_| matches!(op.kind, OpKind::Constant(_)))));
        constants
    }
    /// Each use of a value in this block or those inside it.
    pub fn uses(&self) -> Vec<Value> {
        self.ops.iter().flat_map(Op::uses).chain(self.results.iter().copied()).collect()
    }

    /// Visits each op, then those inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Op)) {
        for op in &self.ops {
            visit(op);
            op.blocks().into_iter().for_each(|block| block.walk(visit));
        }
    }

    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Op)) {
        for op in &mut self.ops {
            visit(op);
            op.blocks_mut().into_iter().for_each(|block| block.walk_mut(visit));
        }
    }
}

/// An argument or result of a graph. It stands for the next `planes` parameters or results of the body, each of
/// the port's resident shape: none if that is empty or streamed, two once `legalize` has halved 8-byte elements, else one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Boundary {
    pub port: Port,
    pub planes: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    pub name: String,
    pub location: Location,
    /// By [`Value`]. Entries that nothing defines any more may remain.
    pub tensors: Vec<Tensor>,
    pub body: Block,
    pub arguments: Vec<Boundary>,
    pub results: Vec<Boundary>,
    /// If it has like layers that could not be made a loop, the line of the op that prevents it, and how that does.
    pub unrolled: Option<(u32, String)>,
}

impl Graph {
    /// Each call of a hand-written kernel.
    pub fn kernels(&self) -> Vec<(&Op, &Spatial)> {
        let mut calls = Vec::new();
        self.body.walk(&mut |op| {
            calls.extend(if let OpKind::Spatial(kernel) = &op.kind { Some((op, &**kernel)) } else { None })
        });
        calls
    }

    pub fn add(&mut self, tensor: Tensor) -> Value {
        self.tensors.push(tensor);
        Value(self.tensors.len() as u32 - 1)
    }

    pub fn tensors_of(&self, values: &[Value]) -> Vec<&Tensor> {
        values.iter().map(|&value| &self[value]).collect()
    }

    /// Each parameter of the body, with the port that it belongs to.
    pub fn argument_planes(&self) -> impl Iterator<Item = (Value, &Port)> {
        planes(&self.body.params, &self.arguments)
    }

    /// Each parameter of the body that a result takes the place of, with the number of that among the body's results.
    pub fn donations(&self) -> Vec<(Value, usize)> {
        let mut pairs = Vec::<(Value, usize)>::new();
        let is_donated = |port: &Port| port.donated.is_some() || port.part != crate::parts::Part::Whole;
        for (param, argument) in self.argument_planes().filter(|(_, port)| is_donated(port)) {
            let is_free = |at: usize| pairs.iter().all(|pair| pair.1 != at);
            let heir =
                self.result_planes().enumerate().position(|(at, (_, port))| argument.becomes(port) && is_free(at));
            pairs.extend(heir.map(|at| (param, at)));
        }
        pairs
    }

    /// Those of the [`donations`](Self::donations) that lie alike, and so share their storage.
    pub fn updates_in_place(&self) -> Vec<(Value, Value)> {
        let pairs = self.donations().into_iter().map(|(param, at)| (param, self.body.results[at]));
        pairs.filter(|&(old, new)| self[old].layout == self[new].layout).collect()
    }

    /// Whether the host streams any of its weights.
    pub fn is_fed(&self) -> bool {
        self.arguments.iter().any(|argument| argument.port.streamed)
    }

    /// Each result of the body, with the port that it belongs to.
    pub fn result_planes(&self) -> impl Iterator<Item = (Value, &Port)> {
        planes(&self.body.results, &self.results)
    }
}

fn planes<'a>(values: &'a [Value], boundaries: &'a [Boundary]) -> impl Iterator<Item = (Value, &'a Port)> {
    let ports = boundaries.iter().flat_map(|boundary| std::iter::repeat_n(&boundary.port, boundary.planes));
    values.iter().copied().zip(ports)
}

impl Index<Value> for Graph {
    type Output = Tensor;

    fn index(&self, value: Value) -> &Tensor {
        &self.tensors[value.0 as usize]
    }
}

impl IndexMut<Value> for Graph {
    fn index_mut(&mut self, value: Value) -> &mut Tensor {
        &mut self.tensors[value.0 as usize]
    }
}
