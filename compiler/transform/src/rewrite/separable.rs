//! Makes one move of a chain that only rearranges one tensor, however it is spelled.
//!
//! A roll is a concatenation of slices, a padding that wraps or reflects is one for each dimension, and a boundary condition
//! is an update from a slice. Each such chain treats every dimension by itself, and so comes to one [`Separable`] move.

use std::collections::HashMap;

use waferc_ir::{Block, Move, Op, OpKind, Piece, Range, Separable, Tensor, Value};

use super::Readers;
use crate::fuse::is_view;

/// The most pieces of a move that is made, and the most boxes into which a move is cut to see whether it is separable.
const MOST_PIECES: usize = 128;
const MOST_CELLS: usize = 4096;

/// A tensor as a rearrangement of another, its root. Dimensions of size 1 aside, its shape is `sizes`.
#[derive(Clone)]
struct Access {
    root: Value,
    /// For each dimension of the root. A range whose `from_step` is 0 repeats one index.
    ranges: Vec<Vec<Range>>,
    sizes: Vec<usize>,
    fill: Option<u64>,
    /// Whether any move of the chain has several pieces.
    is_pieced: bool,
}

pub fn compose(tensors: &mut Vec<Tensor>, block: &mut Block, _: &Readers) {
    let mut known = HashMap::<Value, Access>::new();
    for mut op in std::mem::take(&mut block.ops) {
        let shape = |value: Value| &tensors[value.0 as usize].shape;
        let access =
            |&value: &Value| known.get(&value).cloned().unwrap_or_else(|| Access::of_root(value, shape(value)));
        let found = match &op.kind {
            OpKind::Move(moved) => {
                let sources = Vec::from_iter(op.operands.iter().map(|it| (access(it), &shape(*it)[..])));
                Access::of_move(moved, &sources, shape(op.results[0]))
            }
            OpKind::Reshape => {
                known.get(&op.operands[0]).filter(|it| long(&it.sizes).eq(long(shape(op.results[0])))).cloned()
            }
            OpKind::Kernel(view) if is_view(&op) && view.body.nodes.len() == 1 && op.operands.len() == 1 => {
                known.get(&op.operands[0]).and_then(|it| it.viewed(shape(op.operands[0]), view))
            }
            _ => None,
        };
        let Some(found) = found.filter(|_| op.results.len() == 1) else {
            block.ops.push(op);
            continue;
        };
        let (result, whole) = (op.results[0], found.separable());
        if found.is_pieced && matches!(op.kind, OpKind::Move(_)) {
            let (pieces, element) = (whole.pieces(), tensors[result.0 as usize].element);
            op.operands = vec![found.root; pieces.len()];
            op.kind = OpKind::Move(Move { fill: found.fill, pieces });
            if tensors[result.0 as usize].shape != found.sizes {
                let results = vec![super::add(tensors, Tensor::new(element, found.sizes.clone()))];
                block.ops.push(Op { results: results.clone(), ..op.clone() });
                (op.kind, op.operands) = (OpKind::Reshape, results);
            }
        }
        known.insert(result, found);
        block.ops.push(op);
    }
}

/// The sizes of the dimensions that have more than one index.
fn long(shape: &[usize]) -> impl Iterator<Item = usize> {
    shape.iter().copied().filter(|&size| size > 1)
}

/// The part of a range of a source that another range reads, as a range of the root.
fn through(read: Range, written: Range) -> Option<Range> {
    let (step, from) = (read.from_step, read.from as i64);
    let [near, far] = if step > 0 { [written.to, written.end() - 1] } else { [written.end() - 1, written.to] };
    let distance = |index: usize| (index as i64 - from) * step.signum();
    let first = (distance(near) + step.abs() - 1).div_euclid(step.abs()).max(0);
    let end = (distance(far).div_euclid(step.abs()) + 1).min(read.count as i64);
    (first < end).then(|| Range {
        count: (end - first) as usize,
        from: (written.from as i64 + (from + first * step - written.to as i64) * written.from_step) as usize,
        from_step: step * written.from_step,
        to: read.to + first as usize,
        to_step: 1,
    })
}

/// A piece of a move, in terms of the root: the indices that it covers along each dimension, and where they come from.
struct Layer {
    covered: Vec<std::ops::Range<usize>>,
    ranges: Vec<Vec<Range>>,
    fill: Option<u64>,
}

impl Access {
    fn of_root(root: Value, shape: &[usize]) -> Self {
        let ranges = shape.iter().map(|&size| vec![Range::new(size, 0, 0)]).collect();
        Self { root, ranges, sizes: shape.to_vec(), fill: None, is_pieced: false }
    }

    /// The dimension of the root that each dimension of a tensor of this shape walks.
    fn places(&self, shape: &[usize]) -> Vec<Option<usize>> {
        let mut walked = (0..self.sizes.len()).filter(|&dim| self.sizes[dim] > 1 || shape == self.sizes);
        shape.iter().map(|&size| if size > 1 || shape == self.sizes { walked.next() } else { None }).collect()
    }

    /// A view that keeps the order of the dimensions. It may repeat the tensor along one that has a single index.
    fn viewed(&self, shape: &[usize], view: &waferc_ir::Kernel) -> Option<Self> {
        let (mut this, places, mut next) = (self.clone(), self.places(shape), 0);
        for (factor, &size) in view.factors.iter().enumerate().filter(|(_, size)| **size > 1) {
            let dim = match (0..shape.len()).find(|&dim| view.reads[0][dim].coefficient(factor) != 0) {
                Some(dim) => places[dim].filter(|_| view.reads[0][dim].as_factor().is_some() && shape[dim] == size)?,
                None => {
                    let [only] = *this.ranges.get(next).filter(|_| self.sizes[next] == 1)?.as_slice() else {
                        return None;
                    };
                    (this.ranges[next], this.sizes[next]) = (vec![Range { count: size, from_step: 0, ..only }], size);
                    next
                }
            };
            next = (dim >= next).then_some(dim + 1)?;
        }
        (long(&this.sizes).eq(long(&view.factors)) && this.separable_count() <= MOST_PIECES).then_some(this)
    }

    fn of_move(moved: &Move, sources: &[(Self, &[usize])], shape: &[usize]) -> Option<Self> {
        let (root, rank) = (sources[0].0.root, sources[0].0.sizes.len());
        // The dimensions of the result stand for those of the root as the sources' do.
        let mut places = vec![None; shape.len()];
        for (source, shape) in sources {
            (source.root == root).then_some(())?;
            for (place, own) in places.iter_mut().zip(source.places(shape)) {
                (own.is_none() || *place.get_or_insert(own?) == own?).then_some(())?;
            }
        }
        let dims = Vec::from_iter((0..rank).map(|dim| places.iter().position(|&place| place == Some(dim))));
        let sizes = Vec::from_iter(dims.iter().map(|dim| dim.map_or(1, |dim| shape[dim])));
        (long(&sizes).eq(long(shape)) && dims.iter().flatten().is_sorted()).then_some(())?;
        let layer = |(piece, (source, _)): (&Piece, &(Self, _))| {
            let reads = Vec::from_iter(dims.iter().map(|dim| dim.map_or(Range::new(1, 0, 0), |dim| piece[dim])));
            let composed =
                |(&read, ranges): (&Range, &Vec<Range>)| ranges.iter().filter_map(|&it| through(read, it)).collect();
            let (covered, ranges) =
                (reads.iter().map(|it| it.to..it.end()).collect(), reads.iter().zip(&source.ranges).map(composed));
            reads.iter().all(|read| read.to_step == 1).then(|| Layer {
                covered,
                ranges: ranges.collect(),
                fill: source.fill,
            })
        };
        let layers: Vec<_> = moved.pieces.iter().zip(sources).map(layer).collect::<Option<_>>()?;
        let (ranges, fill) = flattened(&layers, &sizes, moved.fill)?;
        let is_pieced = moved.pieces.len() > 1 || sources.iter().any(|source| source.0.is_pieced);
        Some(Self { root, ranges, sizes, fill, is_pieced }).filter(|it| it.separable_count() <= MOST_PIECES)
    }

    fn separable_count(&self) -> usize {
        let pieces =
            |ranges: &Vec<Range>| ranges.iter().map(|it| if it.from_step == 0 { it.count } else { 1 }).sum::<usize>();
        self.ranges.iter().map(pieces).fold(1, usize::saturating_mul)
    }

    /// With a range for each repeat of an index.
    fn separable(&self) -> Separable {
        let plain = |&range: &Range| match range.count == 1 || range.from_step == 0 {
            true => (range.to..range.end()).map(|to| Range::new(1, range.from, to)).collect(),
            false => vec![range],
        };
        Separable(self.ranges.iter().map(|ranges| ranges.iter().flat_map(plain).collect()).collect())
    }
}

/// The ranges of each dimension and the fill that give what these layers show from above, if there are any such.
fn flattened(layers: &[Layer], sizes: &[usize], below: Option<u64>) -> Option<(Vec<Vec<Range>>, Option<u64>)> {
    let cuts = |dim: usize| {
        let ends = layers
            .iter()
            .flat_map(|it| it.ranges[dim].iter().map(|it| it.to..it.end()).chain([it.covered[dim].clone()]));
        let mut cuts = Vec::from_iter(ends.flat_map(|range| [range.start, range.end]).chain([0, sizes[dim]]));
        cuts.sort_unstable();
        cuts.dedup();
        Vec::from_iter(cuts.windows(2).map(|pair| Range::new(pair[1] - pair[0], pair[0], pair[0])))
    };
    let segments = Vec::from_iter((0..sizes.len()).map(cuts));
    let cells = Some(Separable(segments.clone())).filter(|cells| cells.count() <= MOST_CELLS)?.pieces();
    let (mut found, mut blanks, mut fills) =
        (vec![HashMap::<usize, Range>::new(); sizes.len()], Vec::new(), Vec::new());
    for cell in &cells {
        let top = layers.iter().rfind(|layer| layer.covered.iter().zip(cell).all(|(own, it)| own.contains(&it.to)));
        let source =
            |(ranges, &segment): (&Vec<Range>, &Range)| ranges.iter().find_map(|&range| through(segment, range));
        let Some(piece) = top.and_then(|top| top.ranges.iter().zip(cell).map(source).collect::<Option<Piece>>()) else {
            fills.push(top.map_or(below, |top| top.fill)?);
            blanks.push(cell);
            continue;
        };
        for (found, range) in found.iter_mut().zip(piece) {
            let known = found.entry(range.to).or_insert(range);
            (known.sources() == range.sources() && known.from == range.from).then_some(())?;
        }
    }
    let is_gap = |cell: &&Piece| cell.iter().zip(&found).any(|(segment, found)| !found.contains_key(&segment.to));
    (blanks.len() < cells.len() && blanks.iter().all(is_gap) && fills.iter().all(|&fill| fill == fills[0]))
        .then_some(())?;
    let along = |(segments, found): (&Vec<Range>, &HashMap<usize, Range>)| {
        joined(segments.iter().filter_map(|segment| found.get(&segment.to).copied()))
    };
    Some((segments.iter().zip(&found).map(along).collect(), fills.first().copied()))
}

/// With each range that continues the one before it made part of that.
pub fn joined(ranges: impl Iterator<Item = Range>) -> Vec<Range> {
    let mut all: Vec<Range> = Vec::new();
    for next in ranges {
        let step = |last: &Range| [*last, next].iter().find(|it| it.count > 1).map_or(1, |it| it.from_step);
        let continues = |last: &&mut Range| {
            last.end() == next.to
                && last.from as i64 + last.count as i64 * step(last) == next.from as i64
                && (next.count == 1 || next.from_step == step(last))
        };
        match all.last_mut().filter(continues) {
            Some(last) => *last = Range { count: last.count + next.count, from_step: step(last), ..*last },
            None => all.push(next),
        }
    }
    all
}
