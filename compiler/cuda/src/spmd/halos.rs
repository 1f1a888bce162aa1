//! Lets a stencil exchange halos with its neighbours, where it would otherwise gather the whole.
//!
//! A slice or a padding of a split tensor has a size that the ranks cannot share evenly, but it still has a *frame*: the
//! axes that split its source, and the pitch between the ranks' blocks. Its ops are put off until a result fills its
//! frame again. Each rank then computes a window of each, starting from its own block and its neighbours' edges.
//!
//! A window may reach outside its tensor. Its elements there are arbitrary, and a move's mask keeps them from any result.

use std::collections::HashMap;

use waferc_ir::{
    Address, Affine, Body, CollectiveKind, Element, Kernel, Move, Op, OpKind, Range, Scalar, ScalarOp, Start, Tensor,
    Value,
};

use super::Partitioner;
use super::grid::{Grid, Split};
use crate::ranking::Ranking;

/// A longer chain of ops is not put off, which bounds the recursion and what the ranks compute twice.
const LONGEST_CHAIN: usize = 64;

/// Along one dimension, the rank with piece `p` of `axes` takes `length` elements from `p * pitch + offset`.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Span {
    axes: Vec<usize>,
    pitch: usize,
    offset: i64,
    length: usize,
}

/// A dimension with no span is whole.
type Window = Vec<Option<Span>>;

/// What is known of the open block.
#[derive(Default)]
pub struct Stencils<'g> {
    /// Each value that has been put off, with its op, its frame and the length of its chain.
    deferred: HashMap<Value, (&'g Op, Window, usize)>,
    windows: HashMap<(Value, Window), Value>,
    /// What has been received of the neighbours' blocks, by the rank's own block, so that no edge is sent twice.
    edges: HashMap<(Value, Window), Value>,
}

impl Span {
    fn block(axes: &[usize], pitch: usize) -> Self {
        Self { axes: axes.to_vec(), pitch, offset: 0, length: pitch }
    }
}

fn lengths(shape: &[usize], window: &[Option<Span>]) -> Vec<usize> {
    shape.iter().zip(window).map(|(&size, span)| span.as_ref().map_or(size, |span| span.length)).collect()
}

/// Code for the position along a factor, counted from the start of the whole.
fn position(grid: &Grid, body: &mut Body, rank: Scalar, factor: usize, span: Option<&Span>) -> Scalar {
    let Some(span) = span else { return body.index(factor) };
    let own = body.position(&Affine::sum([(factor, 1)], span.offset));
    let origin = grid.origin(body, rank, &span.axes, span.pitch);
    body.apply(ScalarOp::Add, &[origin, own])
}

/// For a window of a kernel's results, the window of an operand and how that is read.
fn read_through(kernel: &Kernel, read: &[Affine], window: &Window) -> Option<(Window, Vec<Affine>)> {
    let span_of = |factor: usize| window.get(factor)?.as_ref();
    let is_read_once = |factor| read.iter().filter(|index| index.coefficient(factor) != 0).count() <= 1;
    (0..window.len()).all(|factor| window[factor].is_none() || is_read_once(factor)).then_some(())?;
    let along = |index: &Affine| {
        let (framed, others): (Vec<_>, Vec<_>) = index.terms.iter().partition(|term| span_of(term.0).is_some());
        let (span, stride) = match framed[..] {
            [] => return Some((None, index.clone())),
            [(factor, stride)] => (span_of(factor)?, usize::try_from(stride).ok()?),
            _ => return None,
        };
        let reaches = others.iter().map(|&(factor, by): &(usize, i64)| by * (kernel.factors[factor] as i64 - 1));
        let (least, width) = (reaches.clone().map(|it| it.min(0)).sum::<i64>(), reaches.map(i64::abs).sum::<i64>());
        let span = Span {
            axes: span.axes.clone(),
            pitch: span.pitch * stride,
            offset: span.offset * stride as i64 + index.offset + least,
            length: (span.length - 1) * stride + width as usize + 1,
        };
        Some((Some(span), Affine { offset: -least, ..index.clone() }))
    };
    read.iter().map(along).collect()
}

impl<'g> Partitioner<'g> {
    /// Makes an op's results by halos and returns true, if they fill their frame. Otherwise notes any frame for later.
    pub(super) fn by_halos(&mut self, op: &'g Op) -> bool {
        let Some((frame, chain)) = self.frame_of_results(op).filter(|_| Ranking::of(op).is_none()) else {
            return false;
        };
        let shape = &self.whole[op.results[0]].shape;
        let fills = |(span, &size): (&Option<Span>, &usize)| {
            span.as_ref().is_none_or(|span| span.pitch * self.grid.pieces(&span.axes) == size)
        };
        if !frame.iter().zip(shape).all(fills) {
            self.stencils.deferred.extend(op.results.iter().map(|&result| (result, (op, frame.clone(), chain))));
            return false;
        }
        let Some(parts) = self.computed(op, &frame) else { return false };
        let split: Split = frame.into_iter().map(|span| span.map_or(Vec::new(), |span| span.axes)).collect();
        op.results.iter().zip(parts).for_each(|(&whole, part)| self.define(whole, split.clone(), part));
        true
    }

    fn frame(&self, value: Value) -> Window {
        if let Some((_, frame, _)) = self.stencils.deferred.get(&value) {
            return frame.clone();
        }
        let block = |(axes, size): (Vec<usize>, &usize)| {
            (!axes.is_empty()).then(|| Span::block(&axes, size / self.grid.pieces(&axes)))
        };
        self.split_of(value).into_iter().zip(&self.whole[value].shape).map(block).collect()
    }

    /// The frame of the results and the length of their chain, if the op displaces a split or reads what was put off.
    fn frame_of_results(&self, op: &Op) -> Option<(Window, usize)> {
        let shape = &self.whole[op.results[0]].shape;
        let (mut frame, mut displaces): (Window, _) = (vec![None; shape.len()], false);
        for (at, &operand) in op.operands.iter().enumerate() {
            for (dim, span) in self.frame(operand).into_iter().enumerate() {
                let Some(span) = span else { continue };
                let (heir, stride, is_plain) = match &op.kind {
                    OpKind::Kernel(kernel) => {
                        let index = &kernel.reads[at][dim];
                        let kept = index.terms.iter().filter(|term| term.0 < shape.len());
                        let &(factor, stride) = kept.max_by_key(|term| shape[term.0])?;
                        (factor, usize::try_from(stride).ok()?, index.as_factor().is_some())
                    }
                    OpKind::Move(moved) => (dim, 1, moved.pieces[at][dim] == Range::new(shape[dim], 0, 0)),
                    _ => return None,
                };
                displaces |= !is_plain || shape[heir] != self.whole[operand].shape[dim];
                let is_free = frame.iter().flatten().all(|taken| taken.axes.iter().all(|it| !span.axes.contains(it)));
                if frame[heir].is_none() && is_free && span.pitch.is_multiple_of(stride) {
                    frame[heir] = Some(Span::block(&span.axes, span.pitch / stride));
                }
            }
        }
        let chain = op.operands.iter().filter_map(|it| Some(self.stencils.deferred.get(it)?.2)).max();
        let is_stencil = (displaces || chain.is_some()) && frame.iter().any(Option::is_some);
        Some((frame, chain.unwrap_or(0) + 1)).filter(|(_, chain)| is_stencil && *chain <= LONGEST_CHAIN)
    }

    fn window(&mut self, value: Value, window: &Window) -> Value {
        let key = (value, window.clone());
        if let Some(&known) = self.stencils.windows.get(&key) {
            return known;
        }
        let maker = self.stencils.deferred.get(&value).map(|it| it.0);
        let made =
            maker.and_then(|op| Some(self.computed(op, window)?[op.results.iter().position(|&it| it == value)?]));
        let made = made.unwrap_or_else(|| self.fetched(value, window));
        self.stencils.windows.insert(key, made);
        made
    }

    /// A window of each of an op's results, from windows of its operands.
    fn computed(&mut self, op: &Op, window: &Window) -> Option<Vec<Value>> {
        let reader = std::mem::replace(&mut self.builder.location, op.location.clone());
        let results = match &op.kind {
            OpKind::Kernel(kernel) => self.kernel_in_window(op, kernel, window),
            OpKind::Move(moved) => self.move_in_window(op, moved, window).map(|result| vec![result]),
            _ => None,
        };
        self.builder.location = reader;
        results
    }

    fn kernel_in_window(&mut self, op: &Op, kernel: &Kernel, window: &Window) -> Option<Vec<Value>> {
        let reads = kernel.reads.iter().map(|read| read_through(kernel, read, window));
        let (windows, mut reads): (Vec<_>, Vec<_>) = reads.collect::<Option<_>>()?;
        let mut operands = Vec::from_iter(op.operands.iter().zip(&windows).map(|(&it, part)| self.window(it, part)));
        operands.push(self.rank);
        reads.push(Vec::new());
        let body = Body::build(&Vec::from_iter(kernel.body.params().chain([Element::I32])), |body, params| {
            body.inline_with(&kernel.body, params, |body, factor| {
                position(self.grid, body, params[params.len() - 1], factor, window.get(factor).and_then(Option::as_ref))
            })
        });
        let factors = [&lengths(&kernel.factors, window), &kernel.factors[window.len()..]].concat();
        Some(self.builder.kernel(Kernel { factors, reads, body, reduction: kernel.reduction.clone() }, &operands))
    }

    /// Each piece is displaced as a whole window, and is taken where a position lies inside it.
    fn move_in_window(&mut self, op: &Op, moved: &Move, window: &Window) -> Option<Value> {
        let is_dense = |(range, span): (&Range, &Option<Span>)| {
            range.count == 1 || range.to_step == 1 && (span.is_none() || range.from_step == 1)
        };
        moved.pieces.iter().all(|piece| piece.iter().zip(window).all(is_dense)).then_some(())?;
        let (Tensor { element, shape: whole, .. }, grid) = (&self.whole[op.results[0]], self.grid);
        let shape = lengths(whole, window);
        let mut result = self.builder.splat(*element, &shape, moved.fill.unwrap_or(0));
        for (&operand, piece) in op.operands.iter().zip(&moved.pieces) {
            let (source, ranges): (Window, Vec<_>) = (piece.iter().zip(window))
                .map(|(range, span)| match span {
                    Some(span) => {
                        let offset = span.offset + range.from as i64 - range.to as i64;
                        (Some(Span { offset, ..span.clone() }), Range::new(span.length, 0, 0))
                    }
                    None => (None, *range),
                })
                .unzip();
            let source = self.window(operand, &source);
            let fill = ranges.iter().zip(&shape).any(|(range, &size)| range.count < size).then_some(0);
            let placed = self.builder.assemble(&shape, fill, vec![(source, ranges)]);
            result = self.builder.map(&shape, &[placed, result, self.rank], |body, params| {
                let mut chosen = params[0];
                for (dim, range) in piece.iter().enumerate().filter(|(dim, range)| range.count < whole[*dim]) {
                    let here = position(grid, body, params[2], dim, window[dim].as_ref());
                    let [first, end] =
                        [range.to, range.to + range.count].map(|at| body.number(at as f64, Element::I32));
                    let bounds = [body.apply(ScalarOp::Le, &[first, here]), body.apply(ScalarOp::Lt, &[here, end])];
                    let is_inside = body.apply(ScalarOp::And, &bounds);
                    chosen = body.apply(ScalarOp::Select, &[is_inside, chosen, params[1]]);
                }
                vec![chosen]
            })[0];
        }
        Some(result)
    }

    /// A window of a value that exists: from the neighbours along a dimension that is split, and else by looking it up.
    fn fetched(&mut self, value: Value, window: &Window) -> Value {
        let (shape, have) = (&self.whole[value].shape, self.split_of(value));
        let axes = |dim: usize| {
            let span = window[dim].as_ref().filter(|it| it.pitch * self.grid.pieces(&it.axes) == shape[dim])?;
            (!have[dim].is_empty() || *span == Span::block(&span.axes, span.pitch)).then(|| span.axes.clone())
        };
        let need: Split = (0..shape.len()).map(|dim| axes(dim).unwrap_or_default()).collect();
        let mut part = self.obtain(value, &need);
        for (dim, span) in window.iter().enumerate() {
            let Some(span) = span else { continue };
            part = if need[dim].is_empty() { self.looked_up(part, dim, span) } else { self.exchanged(part, dim, span) };
        }
        part
    }

    fn looked_up(&mut self, table: Value, dim: usize, span: &Span) -> Value {
        let (mut tensor, grid) = (self.builder.graph[table].clone(), self.grid);
        let starts = self.builder.map(&[span.length], &[self.rank], |body, rank| {
            let here = position(grid, body, rank[0], 0, Some(span));
            let [first, last] = [0, tensor.shape[dim] - 1].map(|at| body.number(at as f64, Element::I32));
            let here = body.apply(ScalarOp::Max, &[here, first]);
            vec![body.apply(ScalarOp::Min, &[here, last])]
        })[0];
        tensor.shape[dim] = span.length;
        let address = |at| Address {
            start: (at == dim).then(|| Start { factors: vec![dim] }),
            factor: (at != dim).then_some(at),
        };
        self.builder.op(OpKind::Gather((0..tensor.shape.len()).map(address).collect()), &[table, starts], vec![tensor])
            [0]
    }

    /// Each rank sends the stretch of its block that another's window covers. The ranks form a ring, as a roll needs.
    fn exchanged(&mut self, block: Value, dim: usize, span: &Span) -> Value {
        if *span == Span::block(&span.axes, span.pitch) {
            return block;
        }
        let (shape, groups) = (self.builder.shape(block), self.grid.groups(&span.axes));
        let sized = |size| [&shape[..dim], &[size], &shape[dim + 1..]].concat();
        let piece = |range| {
            Vec::from_iter((0..shape.len()).map(|at| if at == dim { range } else { Range::new(shape[at], 0, 0) }))
        };
        let (mut pieces, mut done, members) = (Vec::new(), 0, groups[0].len());
        while done < span.length {
            let (start, pitch) = (span.offset + done as i64, span.pitch as i64);
            let (ahead, from) =
                (start.div_euclid(pitch).rem_euclid(members as i64) as usize, start.rem_euclid(pitch) as usize);
            let count = (span.pitch - from).min(span.length - done);
            pieces.push(if ahead == 0 {
                (block, piece(Range::new(count, from, done)))
            } else {
                let mut key = vec![None; shape.len()];
                key[dim] = Some(Span { offset: (ahead * span.pitch + from) as i64, length: count, ..span.clone() });
                let halo = self.stencils.edges.get(&(block, key.clone())).copied().unwrap_or_else(|| {
                    let edge =
                        self.builder.assemble(&sized(count), None, vec![(block, piece(Range::new(count, from, 0)))]);
                    let pairs =
                        groups.iter().flat_map(|it| (0..members).map(|at| vec![it[(at + ahead) % members], it[at]]));
                    self.call(CollectiveKind::Permute, &Vec::from_iter(pairs), edge, sized(count))
                });
                self.stencils.edges.insert((block, key), halo);
                (halo, piece(Range::new(count, 0, done)))
            });
            done += count;
        }
        self.builder.assemble(&sized(span.length), None, pieces)
    }
}
