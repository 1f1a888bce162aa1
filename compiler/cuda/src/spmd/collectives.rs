//! Collectives as NCCL has them: on whole buffers, with the members along a first dimension, and with its few operators.
//! Kernels before and after make up the difference.

use std::collections::HashMap;

use waferc_ir::Element::{self, BF16, Bool, C64, F16, F32, F64, I16, I32, I64, U8, U16};
use waferc_ir::ScalarOp::{self, Add, And, Max, Min, Mul, Or};
use waferc_ir::{
    Affine, Body, Collective, CollectiveKind, Graph, Kernel, Node, OpKind, Reduction, Scalar, Tensor, Value,
};

use super::Partitioner;

type Groups = [Vec<usize>];

/// The type and the operator with which NCCL can stand in for a reduction.
fn native(combine: &Body, may_round: bool) -> Option<(Element, ScalarOp)> {
    let (op, _) = combine.as_monoid()?;
    match (combine.result_elements()[0], op) {
        (Bool, Or | Add | Max) => Some((U8, Max)),
        (Bool, And | Mul | Min) => Some((U8, Min)),
        (C64, Add) => Some((C64, Add)),
        (Bool | C64, _) => None,
        // Its own minimum and maximum would drop a NaN.
        (F16 | BF16 | F32, Min | Max) | (I16 | U16, Add | Mul | Min | Max) => Some((I32, op)),
        (F64, Min | Max) => Some((I64, op)),
        (element @ (F16 | BF16), Add) if may_round => Some((element, Add)),
        (F16 | BF16, Add | Mul) => Some((F32, op)),
        (element, Add | Mul | Min | Max) => Some((element, op)),
        _ => None,
    }
}

/// Each f32 whose one reader only converts it to a 16-bit float, with that type.
pub fn narrowed(graph: &Graph) -> HashMap<Value, Element> {
    let (mut uses, mut narrowed) = (HashMap::<Value, usize>::new(), HashMap::new());
    graph.body.uses().into_iter().for_each(|value| *uses.entry(value).or_default() += 1);
    graph.body.walk(&mut |op| {
        if let (OpKind::Kernel(Kernel { body, reduction: None, .. }), &[sum], &[result]) =
            (&op.kind, &op.operands[..], &op.results[..])
            && *body.node(body.results[0]) == Node::Apply(ScalarOp::Convert, vec![Scalar(0)])
            && matches!((graph[sum].element, graph[result].element, uses[&sum]), (F32, F16 | BF16, 1))
        {
            narrowed.insert(sum, graph[result].element);
        }
    });
    narrowed
}

/// Maps the bits of a float to an integer with the same order. The map is its own inverse.
fn ordered(body: &mut Body, bits: Scalar) -> Scalar {
    let integer = body.element(bits);
    let [top, one] = [8 * integer.bytes() - 1, 1].map(|by| body.number(by as f64, integer));
    let sign = body.apply(ScalarOp::ShiftRightArithmetic, &[bits, top]);
    let mask = body.apply(ScalarOp::ShiftRightLogical, &[sign, one]);
    body.apply(ScalarOp::Xor, &[bits, mask])
}

impl Partitioner<'_> {
    /// Lowers a collective that the program itself holds. Its operands are shards whose first dimension has size 1.
    pub(super) fn collective(&mut self, Collective { kind, groups }: &Collective, operands: &[Value]) -> Value {
        let value = operands[0];
        match kind {
            _ if groups.is_empty() => self.builder.splat(self.builder.element(value), &self.builder.shape(value), 0),
            CollectiveKind::AllReduce(reduction) => self.all_reduce(value, reduction, groups),
            CollectiveKind::AllGather { dim } => self.all_gather(value, *dim, groups),
            CollectiveKind::AllToAll { split_dim, concat_dim } => {
                self.all_to_all(value, [*split_dim, *concat_dim], groups)
            }
            CollectiveKind::ReduceScatter { dim, reduction } => {
                let blocks = self.unstacked(value, *dim, groups[0].len());
                self.reduced(blocks, reduction, groups, true)
            }
            CollectiveKind::Ragged => {
                let (kind, groups, result) = (kind.clone(), groups.clone(), self.builder.graph[operands[1]].clone());
                self.builder.op(OpKind::Collective(Collective { kind, groups }), operands, vec![result])[0]
            }
            CollectiveKind::Permute | CollectiveKind::Broadcast => {
                self.call(kind.clone(), groups, value, self.builder.shape(value))
            }
        }
    }

    fn all_reduce(&mut self, value: Value, reduction: &Reduction, groups: &Groups) -> Value {
        self.reduced(value, reduction, groups, false)
    }

    /// Joins the ranks' partial totals of `whole`. They travel as 16-bit floats if it is only read as those.
    pub(super) fn total(&mut self, whole: Value, part: Value, reduction: &Reduction, groups: &Groups) -> Value {
        let narrow =
            self.narrowed.and_then(|all| all.get(&whole)).filter(|_| reduction.combine.as_binary() == Some(Add));
        let Some(&narrow) = narrow else { return self.all_reduce(part, reduction, groups) };
        let (shape, combine) = (self.builder.shape(part), Body::binary(Add, narrow));
        let identities = Vec::from_iter(combine.as_monoid().map(|(_, identity)| identity));
        let terms = self.builder.map(&shape, &[part], |body, term| vec![body.convert(term[0], narrow)])[0];
        let total = self.all_reduce(terms, &Reduction { factors: 1, identities, combine }, groups);
        self.builder.map(&shape, &[total], |body, total| vec![body.convert(total[0], F32)])[0]
    }

    pub(super) fn all_gather(&mut self, value: Value, dim: usize, groups: &Groups) -> Value {
        let blocks = self.gathered(value, groups);
        self.stacked(blocks, dim)
    }

    pub(super) fn all_to_all(&mut self, value: Value, [split, joined]: [usize; 2], groups: &Groups) -> Value {
        let blocks = self.unstacked(value, split, groups[0].len());
        let blocks = self.traded(blocks, groups);
        self.stacked(blocks, joined)
    }

    pub(super) fn call(&mut self, kind: CollectiveKind, groups: &Groups, value: Value, shape: Vec<usize>) -> Value {
        let result = Tensor::new(self.builder.element(value), shape);
        self.builder.op(OpKind::Collective(Collective { kind, groups: groups.to_vec() }), &[value], vec![result])[0]
    }

    fn gathered(&mut self, value: Value, groups: &Groups) -> Value {
        let shape = [vec![groups[0].len()], self.builder.shape(value)].concat();
        self.call(CollectiveKind::AllGather { dim: 0 }, groups, value, shape)
    }

    fn traded(&mut self, blocks: Value, groups: &Groups) -> Value {
        self.call(CollectiveKind::AllToAll { split_dim: 0, concat_dim: 0 }, groups, blocks, self.builder.shape(blocks))
    }

    /// With `scatters`, the value has a block for each member, and each gets the total of its own.
    fn reduced(&mut self, value: Value, reduction: &Reduction, groups: &Groups, scatters: bool) -> Value {
        let (element, given) = (self.builder.element(value), self.builder.shape(value));
        let shape = given[usize::from(scatters)..].to_vec();
        let Some((carrier, op)) = native(&reduction.combine, self.narrowed.is_some()) else {
            let terms = if scatters { self.traded(value, groups) } else { self.gathered(value, groups) };
            let reads = vec![[shape.len()].into_iter().chain(0..shape.len()).map(Affine::factor).collect()];
            let (factors, body) =
                ([shape, vec![groups[0].len()]].concat(), Body::build(&[element], |_, term| term.to_vec()));
            let reduction = Some(Reduction { factors: 1, ..reduction.clone() });
            return self.builder.kernel(Kernel { factors, reads, body, reduction }, &[terms])[0];
        };
        let is_keyed = element.is_float() && carrier.is_integer();
        let (float, most) = if carrier == I64 { (F64, i64::MAX as u64) } else { (F32, i32::MAX as u64) };
        let encode = |body: &mut Body, term: &[Scalar]| {
            if !is_keyed {
                return vec![body.convert(term[0], carrier)];
            }
            let wide = body.convert(term[0], float);
            let (bits, is_nan) = (body.bitcast(wide, carrier), body.apply(ScalarOp::Ne, &[wide, wide]));
            let (key, winner) =
                (ordered(body, bits), body.push(Node::Const(if op == Max { most } else { most + 1 }), carrier));
            vec![body.apply(ScalarOp::Select, &[is_nan, winner, key])]
        };
        let decode = |body: &mut Body, total: &[Scalar]| {
            let bits = if is_keyed { ordered(body, total[0]) } else { total[0] };
            let wide = if is_keyed { body.bitcast(bits, float) } else { bits };
            vec![body.convert(wide, element)]
        };
        let combine = Body::binary(op, carrier);
        let identities = Vec::from_iter(combine.as_monoid().map(|(_, identity)| identity));
        let reduction = Reduction { factors: 1, identities, combine };
        let kind = if scatters {
            CollectiveKind::ReduceScatter { dim: 0, reduction }
        } else {
            CollectiveKind::AllReduce(reduction)
        };
        if carrier == element {
            return self.call(kind, groups, value, shape);
        }
        let terms = self.builder.map(&given, &[value], encode)[0];
        let total = self.call(kind, groups, terms, shape.clone());
        self.builder.map(&shape, &[total], decode)[0]
    }

    /// Divides a dimension into blocks, which become the first.
    fn unstacked(&mut self, value: Value, dim: usize, count: usize) -> Value {
        let mut shape = self.builder.shape(value);
        shape[dim] /= count;
        shape.insert(dim, count);
        let divided = self.builder.reshape(value, &shape);
        self.moved_dim(divided, dim, 0)
    }

    /// The inverse of `unstacked`.
    fn stacked(&mut self, blocks: Value, dim: usize) -> Value {
        let (mut shape, placed) = (self.builder.shape(blocks), self.moved_dim(blocks, 0, dim));
        let count = shape.remove(0);
        shape[dim] *= count;
        self.builder.reshape(placed, &shape)
    }

    fn moved_dim(&mut self, value: Value, from: usize, to: usize) -> Value {
        let shape = self.builder.shape(value);
        let mut order = Vec::from_iter((0..shape.len()).filter(|&dim| dim != from));
        order.insert(to, from);
        match order.iter().filter(|&&dim| shape[dim] > 1).is_sorted() {
            true => self.builder.reshape(value, &Vec::from_iter(order.iter().map(|&dim| shape[dim]))),
            false => self.builder.transpose(value, &order),
        }
    }
}
