//! The transfers of one line. Each dimension is cut wherever a block of either side ends, and a transfer is one such cut of each.

use std::ops::Range;

use waferc_fabric::isa::Lane;
use waferc_ir::dist::Lines;
use waferc_ir::{Axis, Digit, Layout, Piece, Spread};

use crate::steps::Unary;
use crate::tile::bits_lane;

/// A line has so many transfers for each of its PEs at most. Beyond that, tables outgrow the tiles that they move.
const MOST_TRANSFERS: usize = 64;
/// A descriptor has so many dimensions.
const MOST_DIMS: usize = 4;

/// The steps, as shares of a dimension, from one block of a sample to the next. Their multiples never line up.
const PACES: [f64; 4] = [0.618_034, 0.414_214, 0.732_051, 0.302_776];

/// What some indices add to a PE's position on the line, and to an offset in its tile.
#[derive(Clone, Copy, Default)]
struct Place {
    pe: usize,
    offset: usize,
}

/// Indices that lie together in the source, and in the result.
#[derive(Clone, Copy)]
struct Cut {
    count: usize,
    places: [Place; 2],
}

/// A dimension or, for a reshape, a run of them that has the same elements on both sides.
pub struct Dim {
    cuts: Vec<Cut>,
    /// In the source's tile and in the result's.
    pub strides: [i64; 2],
}

impl Dim {
    pub fn longest(&self) -> usize {
        self.cuts.iter().map(|cut| cut.count).max().unwrap_or(0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Local,
    Forward,
    Backward,
}

pub struct Transfer<'a> {
    pub way: Way,
    /// The sender, and then the PEs that keep a copy or add their terms. A local transfer has one.
    pub stops: &'a [usize],
    /// In the source's tile and in the result's, in lanes.
    pub offsets: [usize; 2],
    /// Its length along each dimension of a descriptor.
    pub counts: [usize; MOST_DIMS],
    pub words: usize,
    /// Whether the result already has terms, to which these are added.
    pub adds: bool,
}

pub struct Blocks {
    /// The PEs of the line.
    pub length: usize,
    pub lane: Lane,
    pub is_sum: bool,
    /// The innermost first.
    dims: Vec<Dim>,
    /// What the digits that split nothing add to a position: each value for the source's terms, and for the result's copies.
    terms: Vec<usize>,
    copies: Vec<usize>,
    /// The source is replicated in these digits, so a PE is served by one that agrees with it in them.
    shared: Vec<Digit>,
}

/// One tensor, as the line sees it.
struct Side<'a> {
    shape: &'a [usize],
    layout: Layout,
    strides: Vec<usize>,
}

impl Side<'_> {
    /// Where an index lies, and the indices of its block.
    fn find(splits: &[(Digit, usize)], size: usize, index: usize) -> (usize, Range<usize>) {
        splits.iter().rev().fold((0, 0..size), |(pe, outer), (digit, block)| {
            let value = (index - outer.start) / block;
            let start = outer.start + value * block;
            (pe + value * digit.stride, start..outer.end.min(start + block))
        })
    }

    /// For a walk along one dimension: where each step lies, and how many steps from there on lie together.
    fn walker(&self, dim: usize, first: usize, step: i64) -> impl Fn(usize) -> (Place, usize) {
        let splits = Vec::from_iter(self.layout.splits_of(dim));
        move |at| {
            let index = (first as i64 + at as i64 * step) as usize;
            let (pe, block) = Self::find(&splits, self.shape[dim], index);
            let room = if step < 0 { index - block.start } else { block.end - 1 - index };
            let count = room.checked_div(step.unsigned_abs() as usize).map_or(usize::MAX, |more| more + 1);
            (Place { pe, offset: (index - block.start) * self.strides[dim] }, count)
        }
    }

    /// The same for a walk through some dimensions in row-major order.
    fn flat_walker(&self, dims: Range<usize>) -> impl Fn(usize) -> (Place, usize) {
        let splits = Vec::from_iter(dims.rev().map(|dim| (dim, Vec::from_iter(self.layout.splits_of(dim)))));
        move |at| {
            let (mut place, mut inner, mut count) = (Place::default(), 1, None);
            for (dim, splits) in &splits {
                let index = at / inner % self.shape[*dim];
                let (pe, block) = Self::find(splits, self.shape[*dim], index);
                place = Place { pe: place.pe + pe, offset: place.offset + (index - block.start) * self.strides[*dim] };
                count = count.or((!splits.is_empty()).then(|| (block.end - index) * inner - at % inner));
                inner *= self.shape[*dim];
            }
            (place, count.unwrap_or(usize::MAX))
        }
    }
}

type Walker<'a> = &'a dyn Fn(usize) -> (Place, usize);

fn cut(count: usize, walkers: [Walker<'_>; 2], strides: [i64; 2], most: usize) -> Option<Dim> {
    let (mut cuts, mut at) = (Vec::new(), 0);
    while at < count {
        let [(from, had), (to, wanted)] = walkers.map(|walker| walker(at));
        cuts.push(Cut { count: had.min(wanted).min(count - at), places: [from, to] });
        at += cuts[cuts.len() - 1].count;
        (cuts.len() <= most).then_some(())?;
    }
    Some(Dim { cuts, strides })
}

/// The runs of dimensions of two shapes that have the same elements, the innermost first.
fn common_runs([from, to]: [&[usize]; 2]) -> Vec<([Range<usize>; 2], usize)> {
    let (mut runs, mut ends) = (Vec::new(), [from.len(), to.len()]);
    while ends[0] > 0 && ends[1] > 0 {
        let (mut starts, mut sizes) = (ends.map(|end| end - 1), [from[ends[0] - 1], to[ends[1] - 1]]);
        while sizes[0] != sizes[1] {
            let side = usize::from(sizes[1] < sizes[0]);
            starts[side] -= 1;
            sizes[side] *= [from, to][side][starts[side]];
        }
        runs.push(([0, 1].map(|side| starts[side]..ends[side]), sizes[0]));
        ends = starts;
    }
    runs
}

impl Blocks {
    /// A sum gives its `lane`. Other transfers take the widest that their blocks allow.
    pub fn new(
        Unary { machine, from, to }: Unary<'_>,
        piece: Option<&Piece>,
        axis: Axis,
        lane: Option<Lane>,
    ) -> Option<Self> {
        let (Lines { shapes, layouts, kept }, length) =
            (Lines::of(from, to, piece, axis)?, machine.size[axis as usize]);
        let [source, result] =
            [0, 1].map(|at| Side { shape: &shapes[at], layout: layouts[at], strides: [from, to][at].strides() });
        let most = MOST_TRANSFERS * length;
        let mut dims = if piece.is_none() && from.shape != to.shape {
            shapes[0]
                .iter()
                .zip(from.shape)
                .chain(shapes[1].iter().zip(to.shape))
                .all(|(part, whole)| part <= whole)
                .then_some(())?;
            let run = |([old, new], count): ([Range<usize>; 2], usize)| {
                let strides = [source.strides[old.end - 1] as i64, result.strides[new.end - 1] as i64];
                cut(count, [&source.flat_walker(old), &result.flat_walker(new)], strides, most)
            };
            common_runs([source.shape, result.shape]).into_iter().map(run).collect::<Option<Vec<_>>>()?
        } else {
            let dim = |dim: usize| {
                let whole = waferc_ir::Range::new(result.shape[dim].min(to.shape[dim]), 0, 0);
                let range = piece.filter(|_| result.shape[dim] == to.shape[dim]).map_or(whole, |piece| piece[dim]);
                let strides =
                    [range.from_step * source.strides[dim] as i64, (range.to_step * result.strides[dim]) as i64];
                let walkers: [Walker<'_>; 2] = [
                    &source.walker(dim, range.from, range.from_step),
                    &result.walker(dim, range.to, range.to_step as i64),
                ];
                cut(range.count, walkers, strides, most)
            };
            to.layout.order.dims(to.shape.len()).rev().map(dim).collect::<Option<_>>()?
        };
        for (digit, count) in kept {
            let cuts =
                (0..count).map(|value| Cut { count: 1, places: [Place { pe: value * digit.stride, offset: 0 }; 2] });
            dims.push(Dim { cuts: cuts.collect(), strides: [0; 2] });
        }
        let positions = |layout: Layout, is_result: bool| {
            layout.digits_along(axis).fold(vec![0], |lower, (digit, spread)| {
                let values = match spread {
                    Spread::Owner(at) => at..at + 1,
                    Spread::Partial { count, .. } => 0..count,
                    Spread::Replicated if is_result => 0..digit.length(length),
                    _ => 0..1,
                };
                values.flat_map(|value| lower.iter().map(move |low| low + value * digit.stride)).collect()
            })
        };
        let (terms, copies) = (positions(layouts[0], false), positions(layouts[1], true));
        let shared =
            layouts[0].digits_along(axis).filter(|role| role.1 == Spread::Replicated).map(|role| role.0).collect();
        let mut blocks = Self {
            length,
            lane: lane.unwrap_or(bits_lane(to.element.bytes())),
            is_sum: lane.is_some(),
            dims,
            terms,
            copies,
            shared,
        };
        blocks.merge();
        while !blocks.is_sum && blocks.widen() {}
        (blocks.count().saturating_mul(blocks.fan()) <= most && blocks.spanned().count() <= MOST_DIMS).then_some(blocks)
    }

    /// How many blocks there are.
    pub fn count(&self) -> usize {
        self.dims.iter().fold(1, |count, dim| count.saturating_mul(dim.cuts.len()))
    }

    /// The pairs of a sender and a receiver that each block has.
    pub fn fan(&self) -> usize {
        self.terms.len() * self.copies.len()
    }

    /// About how many PEs send, and how many receive.
    pub fn ends(&self) -> [usize; 2] {
        let shared: usize = self.shared.iter().map(|digit| digit.length(self.length)).product();
        [(0, self.terms.len() * shared), (1, self.copies.len())].map(|(side, each)| {
            let holders = |dim: &Dim| {
                let (mut furthest, mut count) = (0, 1);
                for pe in dim.cuts.iter().map(|cut| cut.places[side].pe.abs_diff(dim.cuts[0].places[side].pe)) {
                    (furthest, count) = (furthest.max(pe), count + usize::from(pe > furthest));
                }
                count
            };
            self.dims.iter().map(holders).fold(each, usize::saturating_mul).min(self.length)
        })
    }

    /// Puts the dimensions that need no loop last, and makes one of each two that lie end to end on both sides.
    fn merge(&mut self) {
        self.dims.sort_by_key(|dim| dim.longest() == 1);
        for mut outer in std::mem::take(&mut self.dims) {
            let is_continued = |inner: &mut Dim| {
                inner.cuts.len() == 1 && inner.strides.map(|it| it * inner.longest() as i64) == outer.strides
            };
            if let Some(Dim { cuts, strides }) = self.dims.pop_if(is_continued) {
                for cut in &mut outer.cuts {
                    *cut = Cut { count: cut.count * cuts[0].count, places: add(cut.places, cuts[0].places) };
                }
                outer.strides = strides;
            }
            self.dims.push(outer);
        }
    }

    /// Doubles the lane, if every transfer takes aligned pairs.
    fn widen(&mut self) -> bool {
        let is_even = |(at, dim): (usize, &Dim)| {
            let is_aligned = dim
                .cuts
                .iter()
                .all(|cut| cut.places.iter().all(|place| place.offset % 2 == 0) && (at > 0 || cut.count % 2 == 0));
            is_aligned
                && if at == 0 {
                    dim.strides == [1; 2]
                } else {
                    dim.longest() == 1 || dim.strides.iter().all(|stride| stride % 2 == 0)
                }
        };
        let can = self.lane.bytes() < 4 && !self.dims.is_empty() && self.dims.iter().enumerate().all(is_even);
        for (at, dim) in self.dims.iter_mut().enumerate().filter(|_| can) {
            dim.strides = dim.strides.map(|stride| if at == 0 { stride } else { stride / 2 });
            for cut in &mut dim.cuts {
                cut.count /= if at == 0 { 2 } else { 1 };
                cut.places.iter_mut().for_each(|place| place.offset /= 2);
            }
        }
        self.lane = if can { bits_lane(2 * self.lane.bytes()) } else { self.lane };
        can
    }

    /// The dimensions of a descriptor, the innermost first.
    pub fn spanned(&self) -> impl Iterator<Item = &Dim> {
        self.dims.iter().filter(|dim| dim.longest() > 1)
    }

    /// A bit for each of those whose length differs among the transfers.
    pub fn varying(&self) -> u8 {
        self.spanned()
            .enumerate()
            .map(|(at, dim)| u8::from(dim.cuts.iter().any(|cut| cut.count != dim.cuts[0].count)) << at)
            .sum()
    }

    pub fn is_dense(&self) -> bool {
        self.spanned().next().is_none_or(|dim| dim.strides == [1; 2])
    }

    pub fn transfers(&self, visit: &mut dyn FnMut(Transfer<'_>)) {
        let pick = |block: usize, picks: &mut [usize]| {
            let Some(dim) = (0..picks.len()).find(|&dim| block > 0 && picks[dim] + 1 < self.dims[dim].cuts.len())
            else {
                return;
            };
            picks[..dim].fill(0);
            picks[dim] += 1;
        };
        self.visit(self.count(), pick, visit);
    }

    /// The transfers of so many blocks, which are spread evenly along every dimension.
    pub fn sample(&self, count: usize, visit: &mut dyn FnMut(Transfer<'_>)) {
        let furthest =
            (0..self.dims.len()).max_by_key(|&dim| self.dims[dim].cuts.iter().map(|it| it.places[0].pe).max());
        let pick = |block: usize, picks: &mut [usize]| {
            for (dim, pick) in picks.iter_mut().enumerate() {
                let (jitter, cuts) =
                    (((block + 1) as f64 * PACES[dim % PACES.len()]).fract(), self.dims[dim].cuts.len());
                let share = if Some(dim) == furthest { (block as f64 + jitter) / count as f64 } else { jitter };
                *pick = ((share * cuts as f64) as usize).min(cuts - 1);
            }
        };
        self.visit(count, pick, visit);
    }

    /// The transfers of so many blocks, for each of which `pick` chooses a cut of every dimension.
    fn visit(&self, count: usize, pick: impl Fn(usize, &mut [usize]), visit: &mut dyn FnMut(Transfer<'_>)) {
        let slots = Vec::from_iter(self.dims.iter().scan(0, |next, dim| {
            *next += usize::from(dim.longest() > 1);
            Some((dim.longest() > 1).then(|| *next - 1))
        }));
        let (mut picks, mut pairs, mut stops) = (vec![0; self.dims.len()], Vec::new(), Vec::new());
        for block in 0..count {
            pick(block, &mut picks);
            let (mut places, mut counts) = ([Place::default(); 2], [1; MOST_DIMS]);
            for ((dim, &pick), slot) in self.dims.iter().zip(&picks).zip(&slots) {
                places = add(places, dim.cuts[pick].places);
                slot.iter().for_each(|&slot| counts[slot] = dim.cuts[pick].count);
            }
            // A sum has one receiver and many senders, and a copy the reverse. The one comes first in each pair.
            pairs.clear();
            for receiver in self.copies.iter().map(|copy| places[1].pe + copy) {
                let first =
                    places[0].pe + self.shared.iter().map(|digit| digit.of(receiver) * digit.stride).sum::<usize>();
                pairs.extend(
                    self.terms
                        .iter()
                        .map(|term| if self.is_sum { (receiver, first + term) } else { (first + term, receiver) }),
                );
            }
            pairs.sort_unstable();
            for group in pairs.chunk_by(|a, b| a.0 == b.0) {
                let (one, mut adds) = (group[0].0, false);
                for way in [Way::Local, Way::Forward, Way::Backward] {
                    let is_on_way = |other: &usize| {
                        if way == Way::Local {
                            *other == one
                        } else {
                            *other != one && (*other > one) == (self.is_sum == (way == Way::Backward))
                        }
                    };
                    stops.clear();
                    stops.extend(group.iter().map(|pair| pair.1).filter(is_on_way));
                    if !stops.is_empty() {
                        stops.extend((way != Way::Local).then_some(one));
                        stops.sort_unstable_by_key(|&stop| if way == Way::Backward { !stop } else { stop });
                        visit(Transfer {
                            way,
                            stops: &stops,
                            offsets: places.map(|place| place.offset),
                            counts,
                            words: counts.iter().product(),
                            adds,
                        });
                        adds = self.is_sum;
                    }
                }
            }
        }
    }
}

fn add(a: [Place; 2], b: [Place; 2]) -> [Place; 2] {
    let sum = |side: usize| Place { pe: a[side].pe + b[side].pe, offset: a[side].offset + b[side].offset };
    [sum(0), sum(1)]
}
