//! Stable sorts by CUB's radix sort. All runs are sorted at once, with the number of its run above each key's bits, so a few
//! long runs fill the GPU too.

use waferc_ir::dist::Lookup;
use waferc_ir::{
    Address, Affine, Body, Builder, Element, Op, OpKind, ScalarOp, Start, Tensor, Value, row_major_strides,
};

use super::{Caller, Flow, Routine};
use crate::ranking::Ranking;

/// The call's operands are unsigned keys and 32-bit values. Its result is the values, in the stable order of their keys.
pub struct Sort {
    pub count: usize,
    /// The lowest bits of a key, which alone are compared.
    pub bits: usize,
}

impl Sort {
    pub fn key_bytes(&self) -> usize {
        if self.bits > 32 { 8 } else { 4 }
    }

    /// What `runtime/sort.cuh` needs: two copies of the keys and one of the values, and room for CUB's histograms.
    pub fn scratch_bytes(&self) -> usize {
        (2 * self.key_bytes() + 6) * self.count.next_multiple_of(256) + (1 << 20)
    }
}

/// A scatter to ranks becomes a sort of what it scatters. If anything else reads ranks, they are found from a sort of positions.
pub fn rule<'g>(caller: &mut Caller<'_>, flow: &Flow<'g>, op: &'g Op) -> Option<&'g Op> {
    if let Some(ranking) = Ranking::of(op) {
        let places = positions(&mut caller.builder, &ranking);
        let order = sorted(caller, &ranking, places, ranking.shape());
        let combine = Body::build(&[Element::I32; 2], |_, params| vec![params[1]]);
        let kind = OpKind::Scatter { addresses: addresses(&ranking), combine };
        caller.builder.graph.body.ops.push(Op { kind, operands: vec![places, places, order], ..op.clone() });
        return Some(op);
    }
    let (graph, tables) = (&caller.builder.graph, op.results.len());
    let (lookup, ranking) = (Lookup::of(graph, op)?, Ranking::of(flow.maker(*op.operands.last()?)?)?);
    let (shape, whole) = (graph[op.results[0]].shape.clone(), ranking.shape());
    let fills_tables = lookup.combine?.results.iter().map(|it| it.0 as usize).eq(tables..2 * tables)
        && lookup.addresses == addresses(&ranking)
        && (0..shape.len()).all(|dim| shape[dim] == whole[dim] || dim == ranking.along && shape[dim] < whole[dim]);
    fills_tables.then_some(())?;

    let updates = &op.operands[tables..2 * tables];
    if tables == 1 && graph[updates[0]].element.bytes() == 4 {
        let values = sorted(caller, &ranking, updates[0], &shape);
        caller.builder.define(op.results[0], values);
        return Some(op);
    }
    let places = positions(&mut caller.builder, &ranking);
    let order = sorted(caller, &ranking, places, &shape);
    for (&result, &update) in op.results.iter().zip(updates) {
        let kind = OpKind::Gather(addresses(&ranking));
        caller.builder.graph.body.ops.push(Op {
            kind,
            operands: vec![update, order],
            results: vec![result],
            ..op.clone()
        });
    }
    Some(op)
}

/// Those that take a position along the run from an operand, and stay in place otherwise.
fn addresses(ranking: &Ranking<'_>) -> Vec<Address> {
    let dims = 0..ranking.shape().len();
    let address = |dim| match dim == ranking.along {
        true => Address { start: Some(Start { factors: dims.clone().collect() }), factor: None },
        false => Address { start: None, factor: Some(dim) },
    };
    dims.clone().map(address).collect()
}

fn positions(builder: &mut Builder, ranking: &Ranking<'_>) -> Value {
    builder.map(ranking.shape(), &[], |body, _| vec![body.index(ranking.along)])[0]
}

/// The first of some 32-bit values in each run, in the order of their keys. They have the shape `wanted`.
fn sorted(caller: &mut Caller<'_>, ranking: &Ranking<'_>, values: Value, wanted: &[usize]) -> Value {
    let (builder, rank) = (&mut caller.builder, ranking.shape().len());
    let order = Vec::from_iter((0..rank).filter(|&dim| dim != ranking.along).chain([ranking.along]));
    let keys = builder.view(ranking.keys, ranking.shape(), ranking.read.to_vec());
    let [keys, values] = [keys, values].map(|it| if order.is_sorted() { it } else { builder.transpose(it, &order) });
    let (shape, element) = (builder.shape(keys), builder.element(values));
    let runs: usize = shape[..rank - 1].iter().product();
    let keys = builder.map(&shape, &[keys], |body, key| {
        let (bits, sign) = (body.bitcast(key[0], Element::U32), body.number(2f64.powi(31), Element::U32));
        let key = body.apply(ScalarOp::Xor, &[bits, sign]);
        if runs == 1 {
            return vec![key];
        }
        let steps = row_major_strides(&shape[..rank - 1]).into_iter().map(|step| step as i64);
        let run = body.position(&Affine::sum(steps.enumerate(), 0));
        let ([key, run], by) = ([key, run].map(|it| body.convert(it, Element::U64)), body.number(32.0, Element::U64));
        let run = body.apply(ScalarOp::ShiftLeft, &[run, by]);
        vec![body.apply(ScalarOp::Or, &[run, key])]
    })[0];
    let sort = Sort { count: shape.iter().product(), bits: 32 + runs.next_power_of_two().ilog2() as usize };
    let result = builder.graph.add(Tensor::new(element, shape));
    caller.call(Routine::Sort(sort), vec![keys, values], vec![result]);
    caller.builder.view(result, wanted, order.into_iter().map(Affine::factor).collect())
}
