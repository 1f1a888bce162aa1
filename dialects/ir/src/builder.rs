//! Builds a graph, op by op.

use crate::spatial::{Memory, Role, Spatial};
use crate::{Affine, Array, Block, Body, Element, Graph, Kernel, Location, Move, Node, Op, OpKind, Piece};
use crate::{Boundary, Port, Scalar, Tensor, Value};

/// Appends ops to a graph's body, or to the block that [`block`](Self::block) has open.
#[derive(Clone, Debug, Default)]
pub struct Builder {
    pub graph: Graph,
    /// Given to each new op.
    pub location: Location,
}

impl Builder {
    pub fn new(graph: Graph) -> Self {
        Self { location: graph.location.clone(), graph }
    }

    pub fn shape(&self, value: Value) -> Vec<usize> {
        self.graph[value].shape.clone()
    }

    pub fn element(&self, value: Value) -> Element {
        self.graph[value].element
    }

    pub fn op(&mut self, kind: OpKind, operands: &[Value], results: Vec<Tensor>) -> Vec<Value> {
        let results: Vec<_> = results.into_iter().map(|tensor| self.graph.add(tensor)).collect();
        let (operands, location) = (operands.to_vec(), self.location.clone());
        self.graph.body.ops.push(Op { kind, operands, results: results.clone(), location, scratch: None });
        results
    }

    /// A nested block with these parameters, whose ops and results `fill` builds.
    pub fn block(&mut self, params: Vec<Tensor>, fill: impl FnOnce(&mut Self, &[Value]) -> Vec<Value>) -> Block {
        let outer = self.open(params);
        let params = self.graph.body.params.clone();
        let results = fill(self, &params);
        self.close(outer, results)
    }

    /// Starts a nested block, and returns the one that [`close`](Self::close) goes back to.
    pub fn open(&mut self, params: Vec<Tensor>) -> Block {
        let params = params.into_iter().map(|tensor| self.graph.add(tensor)).collect();
        std::mem::replace(&mut self.graph.body, Block { params, ..Block::default() })
    }

    pub fn close(&mut self, outer: Block, results: Vec<Value>) -> Block {
        Block { results, ..std::mem::replace(&mut self.graph.body, outer) }
    }

    pub fn constant(&mut self, array: Array) -> Value {
        let tensor = Tensor::new(array.element, array.shape.clone());
        self.op(OpKind::Constant(array), &[], vec![tensor])[0]
    }

    pub fn kernel(&mut self, kernel: Kernel, operands: &[Value]) -> Vec<Value> {
        let shape = &kernel.factors[..kernel.rank()];
        let results = kernel.body.result_elements().into_iter().map(|element| Tensor::new(element, shape)).collect();
        self.op(OpKind::Kernel(kernel), operands, results)
    }

    /// A kernel with no reduction. Each operand has `shape`, or rank 0.
    pub fn map(
        &mut self,
        shape: &[usize],
        operands: &[Value],
        compute: impl FnOnce(&mut Body, &[Scalar]) -> Vec<Scalar>,
    ) -> Vec<Value> {
        let params: Vec<_> = operands.iter().map(|&operand| self.element(operand)).collect();
        let reads = operands.iter().map(|&operand| Affine::identity(self.graph[operand].shape.len())).collect();
        let body = Body::build(&params, compute);
        self.kernel(Kernel { factors: shape.to_vec(), reads, body, reduction: None }, operands)
    }

    /// A tensor whose elements all have these bits.
    pub fn splat(&mut self, element: Element, shape: &[usize], bits: u64) -> Value {
        self.map(shape, &[], |body, _| vec![body.push(Node::Const(bits), element)])[0]
    }

    /// A tensor of `shape` that reads `operand` at `read`: a transpose, a broadcast, or both.
    pub fn view(&mut self, operand: Value, shape: &[usize], read: Vec<Affine>) -> Value {
        let body = Body::build(&[self.element(operand)], |_, params| params.to_vec());
        self.kernel(Kernel { factors: shape.to_vec(), reads: vec![read], body, reduction: None }, &[operand])[0]
    }

    /// Dimension `d` of the result is dimension `order[d]` of the operand.
    pub fn transpose(&mut self, operand: Value, order: &[usize]) -> Value {
        let shape: Vec<_> = order.iter().map(|&dim| self.graph[operand].shape[dim]).collect();
        let mut read = vec![Affine::default(); order.len()];
        for (factor, &dim) in order.iter().enumerate() {
            read[dim] = Affine::factor(factor);
        }
        self.view(operand, &shape, read)
    }

    pub fn reshape(&mut self, operand: Value, shape: &[usize]) -> Value {
        if self.graph[operand].shape == shape {
            return operand;
        }
        let tensor = Tensor::new(self.element(operand), shape);
        self.op(OpKind::Reshape, &[operand], vec![tensor])[0]
    }

    /// Defines `value`, which nothing defines yet, as the elements of `source`.
    pub fn define(&mut self, value: Value, source: Value) {
        let (operands, results, location) = (vec![source], vec![value], self.location.clone());
        self.graph.body.ops.push(Op { kind: OpKind::Reshape, operands, results, location, scratch: None });
    }

    /// A [`Move`] of at least one piece.
    pub fn assemble(&mut self, shape: &[usize], fill: Option<u64>, pieces: Vec<(Value, Piece)>) -> Value {
        let (operands, pieces): (Vec<_>, _) = pieces.into_iter().unzip();
        let tensor = Tensor::new(self.element(operands[0]), shape);
        self.op(OpKind::Move(Move { fill, pieces }), &operands, vec![tensor])[0]
    }
}

impl Graph {
    /// The program that is one call of a verified kernel, with its inputs and outputs for ports.
    pub fn of_kernel(kernel: Spatial) -> Self {
        let ports = |role| {
            let port = |Memory { name, tensor: Tensor { element, shape, .. }, .. }: &Memory| {
                let port = Port::new(name.clone(), *element, shape.clone());
                (Boundary { port, planes: 1 }, Tensor::new(*element, shape.clone()))
            };
            kernel.ports(role).map(port).unzip::<_, _, Vec<_>, Vec<_>>()
        };
        let ((arguments, inputs), (results, outputs)) = (ports(Role::Input), ports(Role::Output));
        let (name, location) = (kernel.name.clone(), kernel.location.clone());
        let mut builder = Builder::new(Self { name, location, arguments, results, ..Self::default() });
        let body = builder.block(inputs, |builder, inputs| builder.op(OpKind::Spatial(kernel.into()), inputs, outputs));
        Self { body, ..builder.graph }
    }
}
