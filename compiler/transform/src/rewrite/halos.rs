//! Turns moves that displace a tensor by a few elements, or stride through it, into reads at an offset, which is what a stencil is.
//!
//! Those that reach past its edges read one padded copy, so that PEs swap each halo once. Its margins hold a fill, or rows of the
//! tensor itself, as they do for rolls. Displacements along different dimensions get a copy each, unless one is diagonal: corners
//! that nothing reads are then never sent.

use std::collections::{BTreeMap, HashMap, HashSet};

use waferc_ir::{Affine, Block, Body, Kernel, Move, Op, OpKind, Range, Separable, Tensor, Value};

use super::Readers;
use super::separable::joined;

/// A move that leaves out, or adds, more than this along a dimension is no stencil's.
const WIDEST: usize = 16;
/// With a longer stride, too much of what the reader needs on its PEs would go unread.
const LONGEST_STRIDE: i64 = 4;

/// For some indices before and after a dimension, the index that each repeats; or none, for the fill.
type Margins = BTreeMap<i64, Option<usize>>;

/// A move that reads most of one tensor in even steps.
struct Displacement {
    op: usize,
    source: Value,
    fill: Option<u64>,
    /// Along each dimension: the source's index of its first element, and the step.
    reads: Vec<[i64; 2]>,
    margins: Vec<Margins>,
}

impl Displacement {
    fn of(tensors: &[Tensor], at: usize, op: &Op) -> Option<Self> {
        let (OpKind::Move(Move { fill, pieces }), true) = (&op.kind, op.has_one_source()) else { return None };
        let ([from, to], whole) =
            ([op.operands[0], op.results[0]].map(|it| &tensors[it.0 as usize].shape), Separable::of(pieces)?);
        let along = |dim: usize| {
            let main @ Range { count, from_step: step, .. } = whole.main(dim);
            let skipped = from[dim].saturating_sub(count * step.unsigned_abs() as usize);
            let is_near = skipped + to[dim] - count <= WIDEST.min(2 * count - 1);
            ((1..=LONGEST_STRIDE).contains(&step) && is_near && whole.0[dim].iter().all(|it| it.to_step == 1))
                .then_some(())?;
            let offset = main.from as i64 - main.to as i64 * step;
            // Only beyond the source's edges may there be anything else.
            let margin = |place: usize| {
                let (index, edge) =
                    (offset + place as i64 * step, whole.edges(dim).find(|it| (it.to..it.end()).contains(&place)));
                let row = edge.map(|edge| (edge.from as i64 + (place - edge.to) as i64 * edge.from_step) as usize);
                (!(0..from[dim] as i64).contains(&index)).then_some((index, row))
            };
            Some(([offset, step], (0..main.to).chain(main.end()..to[dim]).map(margin).collect::<Option<Margins>>()?))
        };
        let (reads, margins) = (0..to.len()).map(along).collect::<Option<_>>()?;
        Some(Self { op: at, source: op.operands[0], fill: *fill, reads, margins })
    }

    fn padded_dims(&self) -> Vec<bool> {
        self.margins.iter().map(|margins| !margins.is_empty()).collect()
    }

    /// Whether one padded copy can serve both.
    fn agrees_with(&self, other: &Self) -> bool {
        let agree = |(own, other): (&Margins, &Margins)| {
            own.iter().all(|(index, row)| other.get(index).is_none_or(|it| it == row))
        };
        self.source == other.source
            && self.fill.zip(other.fill).is_none_or(|(own, other)| own == other)
            && self.margins.iter().zip(&other.margins).all(agree)
    }
}

pub fn gather(tensors: &mut Vec<Tensor>, block: &mut Block, _: &Readers) {
    let others = block.ops.iter().filter(|op| !matches!(op.kind, OpKind::Kernel(_))).flat_map(Op::uses);
    let wanted_whole: HashSet<_> = others.chain(block.results.iter().copied()).collect();
    let found = block.ops.iter().enumerate().filter_map(|(at, op)| Displacement::of(tensors, at, op));
    let mut families = BTreeMap::<Value, Vec<Vec<Displacement>>>::new();
    for member in found.filter(|it| !wanted_whole.contains(&block.ops[it.op].results[0])) {
        let families = families.entry(member.source).or_default();
        match families.iter_mut().find(|family| family.iter().all(|other| member.agrees_with(other))) {
            Some(family) => family.push(member),
            None => families.push(vec![member]),
        }
    }

    let mut pads: HashMap<usize, Op> = HashMap::new();
    for family in families.into_values().flatten() {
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
            // A roll by itself is as fast as its padded copy.
            if members.len() > 1 || block.ops[members[0].op].operands.len() == 1 {
                pads.extend(share(tensors, block, &members).map(|pad| (members[0].op, pad)));
            }
        }
    }
    block.ops = std::mem::take(&mut block.ops)
        .into_iter()
        .enumerate()
        .flat_map(|(at, op)| pads.remove(&at).into_iter().chain([op]))
        .collect();
}

/// Makes views of these moves. Returns the padded copy that they read, if they need one.
fn share(tensors: &mut Vec<Tensor>, block: &mut Block, members: &[&Displacement]) -> Option<Op> {
    let (mut source, mut tensor) = (members[0].source, tensors[members[0].source.0 as usize].clone());
    let (mut ranges, mut befores, mut is_filled) = (Vec::new(), Vec::new(), false);
    for (dim, size) in tensor.shape.iter_mut().enumerate() {
        let margins = Margins::from_iter(members.iter().flat_map(|member| member.margins[dim].clone()));
        let (first, end) = (
            margins.keys().fold(0, |least, &it| it.min(least)),
            margins.keys().fold(*size as i64, |end, it| end.max(it + 1)),
        );
        let rows = |indices: std::ops::Range<i64>| {
            joined(indices.filter_map(|index| Some(Range::new(1, (*margins.get(&index)?)?, (index - first) as usize))))
        };
        ranges.push([rows(first..0), vec![Range::new(*size, 0, -first as usize)], rows(*size as i64..end)].concat());
        *size = (end - first) as usize;
        is_filled |= ranges[dim].iter().map(|range| range.count).sum::<usize>() < *size;
        befores.push(-first);
    }
    let pad = (tensor != tensors[source.0 as usize]).then(|| {
        let (fill, pieces) =
            (is_filled.then(|| members.iter().find_map(|it| it.fill).unwrap_or(0)), Separable(ranges).pieces());
        let operands = vec![std::mem::replace(&mut source, super::add(tensors, tensor.clone())); pieces.len()];
        Op {
            kind: OpKind::Move(Move { fill, pieces }),
            operands,
            results: vec![source],
            ..block.ops[members[0].op].clone()
        }
    });
    for member in members {
        let op = &mut block.ops[member.op];
        let index = |(dim, &[offset, step]): (usize, &[i64; 2])| Affine::sum([(dim, step)], offset + befores[dim]);
        let (reads, factors) = (
            vec![member.reads.iter().enumerate().map(index).collect()],
            tensors[op.results[0].0 as usize].shape.clone(),
        );
        let body = Body::build(&[tensor.element], |_, params| params.to_vec());
        (op.kind, op.operands) = (OpKind::Kernel(Kernel { factors, reads, body, reduction: None }), vec![source]);
    }
    pad
}
