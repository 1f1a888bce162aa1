//! Turns moves that displace a tensor by a few elements into reads at an offset, which is what a stencil is.
//!
//! Those that reach past its edges read one padded copy, so that PEs swap each halo once. Displacements along different
//! dimensions get a copy each, unless one is diagonal: corners that nothing reads are then never sent.

use std::collections::{HashMap, HashSet};

use waferc_ir::{Affine, Block, Body, Kernel, Move, Op, OpKind, Range, Tensor, Value};

use super::Readers;

/// A move that leaves out, or adds, more than this along a dimension is no stencil's.
const WIDEST: usize = 16;

/// A move of one dense box.
struct Displacement {
    op: usize,
    source: Value,
    fill: Option<u64>,
    /// Along each dimension: the source's index of its first element, and how far it reaches past either edge.
    offsets: Vec<i64>,
    margins: Vec<[usize; 2]>,
}

impl Displacement {
    fn of(tensors: &[Tensor], at: usize, op: &Op) -> Option<Self> {
        let (OpKind::Move(Move { fill, pieces }), &[source]) = (&op.kind, &op.operands[..]) else { return None };
        let [from, to] = [source, op.results[0]].map(|value| &tensors[value.0 as usize].shape);
        let along = |(dim, range): (usize, &Range)| {
            let margins = [range.to, to[dim] - range.to - range.count];
            // A fill may stand only beyond the source's edges.
            let at_edges =
                (margins[0] == 0 || range.from == 0) && (margins[1] == 0 || range.from + range.count == from[dim]);
            let is_near = (from[dim] - range.count + margins[0] + margins[1]) <= WIDEST.min(2 * range.count - 1);
            ((range.from_step, range.to_step) == (1, 1) && at_edges && is_near)
                .then_some((range.from as i64 - range.to as i64, margins))
        };
        let (offsets, margins) = pieces[0].iter().enumerate().map(along).collect::<Option<_>>()?;
        Some(Self { op: at, source, fill: *fill, offsets, margins })
    }

    fn padded_dims(&self) -> Vec<bool> {
        self.margins.iter().map(|&margins| margins != [0; 2]).collect()
    }
}

pub fn gather(tensors: &mut Vec<Tensor>, block: &mut Block, _: &Readers) {
    let others = block.ops.iter().filter(|op| !matches!(op.kind, OpKind::Kernel(_))).flat_map(Op::uses);
    let wanted_whole: HashSet<_> = others.chain(block.results.iter().copied()).collect();
    let found = block.ops.iter().enumerate().filter_map(|(at, op)| Displacement::of(tensors, at, op));
    let mut families: HashMap<_, Vec<_>> = HashMap::new();
    for member in found.filter(|it| !wanted_whole.contains(&block.ops[it.op].results[0])) {
        families.entry((member.source, member.fill)).or_default().push(member);
    }
    let mut families: Vec<_> = families.into_values().collect();
    families.sort_by_key(|family| family[0].op);

    let mut pads: HashMap<usize, Op> = HashMap::new();
    for family in families {
        // Each joins the member that is padded along the most dimensions, its own among them.
        let covers =
            |wide: &[bool], own: &[bool]| own.contains(&true) && own.iter().zip(wide).all(|(own, wide)| *wide || !own);
        let kinds: Vec<_> = family.iter().map(Displacement::padded_dims).collect();
        let widest = |own: &Vec<bool>| {
            kinds.iter().filter(|wide| covers(wide, own)).max_by_key(|wide| wide.iter().filter(|&&it| it).count())
        };
        let groups: Vec<_> = kinds.iter().map(widest).collect();
        for first in (0..family.len()).filter(|&at| !groups[..at].contains(&groups[at])) {
            let members: Vec<_> =
                family.iter().zip(&groups).filter(|(_, group)| **group == groups[first]).map(|it| it.0).collect();
            let (&Displacement { op: at, mut source, fill, .. }, mut tensor) =
                (members[0], tensors[members[0].source.0 as usize].clone());
            let margin =
                |dim: usize, side: usize| members.iter().map(|member| member.margins[dim][side]).max().unwrap_or(0);
            if groups[first].is_some() {
                let piece =
                    (0..tensor.shape.len()).map(|dim| Range::new(tensor.shape[dim], 0, margin(dim, 0))).collect();
                tensor.shape.iter_mut().enumerate().for_each(|(dim, size)| *size += margin(dim, 0) + margin(dim, 1));
                source = super::add(tensors, tensor.clone());
                pads.insert(
                    at,
                    Op {
                        kind: OpKind::Move(Move { fill, pieces: vec![piece] }),
                        results: vec![source],
                        ..block.ops[at].clone()
                    },
                );
            }
            for member in &members {
                let op = &mut block.ops[member.op];
                let index = |(dim, offset): (usize, &i64)| Affine::sum([(dim, 1)], offset + margin(dim, 0) as i64);
                let (reads, factors) = (
                    vec![member.offsets.iter().enumerate().map(index).collect()],
                    tensors[op.results[0].0 as usize].shape.clone(),
                );
                let body = Body::build(&[tensor.element], |_, params| params.to_vec());
                (op.kind, op.operands) =
                    (OpKind::Kernel(Kernel { factors, reads, body, reduction: None }), vec![source]);
            }
        }
    }
    block.ops = std::mem::take(&mut block.ops)
        .into_iter()
        .enumerate()
        .flat_map(|(at, op)| pads.remove(&at).into_iter().chain([op]))
        .collect();
}
