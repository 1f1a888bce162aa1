//! The geometry of one part of a shift: the margins that each PE lacks, the edges that go further, and where it all lands.

use waferc_ir::dist::Placed;
use waferc_ir::{Axis, ChannelKind, Pattern, Range, Separable, Spread};

use crate::machine::Machine;
use crate::patterns::{backward, both_ways, forward, hop, wrap};

/// Edges that go at least so far take a channel of their own. Over two links, the PE between is as fast.
const WORTH_WRAP: usize = 3;

/// What a part does along one axis that splits its source.
#[derive(Clone, Copy, Debug)]
pub struct Slide {
    pub axis: Axis,
    pub dim: usize,
    /// Of the source.
    pub block: usize,
    /// The index in a PE's own block from which the first row of its tile comes.
    pub offset: i64,
    /// The rows that it lacks before its block, and after it.
    pub margins: [usize; 2],
    /// The PEs that hold the source or the result.
    pub nodes: usize,
    /// Whether the margins at the ends of the line hold edges.
    has_edges: bool,
}

impl Slide {
    pub fn span(&self) -> usize {
        self.margins[0] + self.block + self.margins[1]
    }

    /// The rows of each margin that some PE has.
    pub fn reach(&self) -> [usize; 2] {
        let most = if self.has_edges && self.nodes > 1 { usize::MAX } else { (self.nodes - 1) * self.block };
        self.margins.map(|rows| rows.min(most))
    }

    /// The microthreads on which it can go on by itself: one to send and one to receive, each way.
    pub fn threads(&self) -> std::ops::Range<u8> {
        4 * self.axis as u8..4 * (self.axis as u8 + 1)
    }

    /// Whether one send of the whole block serves both neighbours, which takes a pair of channels.
    pub fn is_paired(&self, machine: &Machine<'_>) -> bool {
        !self.has_edges
            && self.reach().iter().all(|&rows| rows >= self.block)
            && both_ways(ChannelKind::Pair, self.axis).iter().all(|&it| machine.has(it))
    }

    pub fn patterns(&self, machine: &Machine<'_>) -> Vec<Pattern> {
        let (pair, done) = (both_ways(ChannelKind::Pair, self.axis), usize::from(self.is_paired(machine)) * self.block);
        let hops =
            both_ways(ChannelKind::Hop, self.axis).into_iter().zip(self.reach()).filter(|&(_, rows)| rows > done);
        hops.map(|(hop, _)| hop).chain(pair.into_iter().filter(|_| done > 0)).collect()
    }
}

/// Rows that go from one PE's block to another's buffer, or to its own, before the margins travel.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub axis: Axis,
    /// The sender and the receiver.
    pub ends: [usize; 2],
    /// Between their buffers.
    pub rows: Range,
}

impl Edge {
    pub fn distance(&self) -> usize {
        self.ends[0].abs_diff(self.ends[1])
    }

    /// Its own channel if the region has that, and otherwise the hops, on which the PEs between pass it on.
    pub fn pattern(&self, machine: &Machine<'_>) -> Option<Pattern> {
        let toward = if self.ends[0] < self.ends[1] { forward(self.axis) } else { backward(self.axis) };
        let own = Some(wrap(toward, self.distance()));
        let own = own.filter(|&own| self.distance() >= WORTH_WRAP && self.ends.contains(&0) && machine.has(own));
        (self.distance() > 0).then(|| own.unwrap_or(hop(toward)))
    }
}

/// Which steps of a range land in each PE's tile, along an axis that splits the result.
#[derive(Clone, Copy, Debug)]
pub struct Landing {
    pub axis: Axis,
    pub dim: usize,
    /// The steps from one PE's tile to the next, and the most in one.
    pub pace: usize,
    pub steps: usize,
    /// The steps that the tiles have before the range starts, and the row of a tile on which its first lands.
    pub skipped: usize,
    pub first: usize,
}

/// Where a part's margins are filled.
#[derive(Clone, Copy, PartialEq)]
pub enum Buffer {
    /// The part has no margins, and is read from the source.
    Source,
    Result,
    Scratch,
}

/// One part of a shift.
pub struct ShiftPlan {
    /// Along a dimension that is taken from one PE, its indices count from that PE's block.
    pub part: Separable,
    pub slides: Vec<Slide>,
    pub edges: Vec<Edge>,
    pub landings: Vec<Landing>,
    pub buffer: Buffer,
    /// The shape of the buffer.
    pub shape: Vec<usize>,
}

impl ShiftPlan {
    /// A part that is `alone` may write anywhere in the result.
    pub fn new(part: Separable, alone: bool, from: Placed<'_>, to: Placed<'_>, size: [usize; 2]) -> Self {
        let (hull, (slides, edges, landings)) = (part.hull(), Default::default());
        let shape = hull.iter().map(|range| range.count).collect();
        let mut plan = Self { part, slides, edges, landings, buffer: Buffer::Source, shape };
        let mut is_direct = alone && hull.iter().all(|range| range.to_step == 1);
        for axis in Axis::BOTH {
            let (have, nodes) = (from.layout.along(axis), [from, to].map(|it| it.holders(axis, size).end));
            let Some((dim, block, extent)) = to.layout.blocks(axis) else {
                if let (Spread::Split { dim, block }, Spread::Owner(at)) = (have, to.layout.along(axis)) {
                    plan.part.0[dim].iter_mut().for_each(|range| range.from -= at * block);
                }
                continue;
            };
            let Range { to: start, to_step, .. } = hull[dim];
            let (skipped, first) = (start / to_step, start % to_step);
            let landing =
                Landing { axis, dim, pace: block / to_step, steps: (extent - first).div_ceil(to_step), skipped, first };
            plan.landings.push(landing);
            if let Spread::Split { block, .. } = have {
                let slide = plan.slide(landing, block, nodes);
                is_direct &= (slide.span(), slide.margins[0] as i64, block) == (extent, -slide.offset, landing.pace);
                plan.shape[dim] = slide.span();
                plan.add_edges(&slide);
                plan.slides.push(slide);
            } else {
                is_direct = false;
            }
        }
        if is_direct {
            (plan.buffer, plan.shape) = (Buffer::Result, to.tile());
        } else if !plan.edges.is_empty() || plan.slides.iter().any(|slide| slide.margins != [0; 2]) {
            plan.buffer = Buffer::Scratch;
        }
        plan
    }

    fn slide(
        &self,
        Landing { axis, dim, pace, steps, skipped, .. }: Landing,
        block: usize,
        nodes: [usize; 2],
    ) -> Slide {
        let (main, count) = (self.part.main(dim), self.part.hull()[dim].count);
        let (offset, has_edges) =
            (main.from as i64 - (main.to / main.to_step) as i64 * main.from_step, main.count < count);
        // What lands on one PE needs only the rows that it reads.
        let (pe, lowest) = (skipped / pace, skipped % pace);
        let is_local = steps == pace && lowest + count <= pace && (pe > 0 || nodes[1] > 1);
        let ends = if is_local && !has_edges { [lowest, lowest + count - 1] } else { [0, steps - 1] };
        let [least, most] = ends.map(|step| offset + step as i64 * main.from_step);
        let margins = [-least, most + 1 - block as i64].map(|rows| rows.max(0) as usize);
        Slide { axis, dim, block, offset, margins, nodes: nodes[0].max(nodes[1]), has_edges }
    }

    /// Each row of an edge goes where the main range would have read it: into a block, or the margin at an end of the line.
    fn add_edges(&mut self, &Slide { axis, dim, block, offset, margins, nodes, .. }: &Slide) {
        for range in self.part.edges(dim) {
            for at in 0..range.count as i64 {
                let rows = [range.from as i64 + at * range.from_step, range.to as i64 + at + offset];
                let ends = rows.map(|row| (row.max(0) as usize / block).min(nodes - 1));
                let [from, to] = [0, 1].map(|end| (rows[end] + margins[0] as i64) as usize - ends[end] * block);
                match self.edges.last_mut().filter(|last| at > 0 && last.ends == ends) {
                    Some(last) => {
                        last.rows = Range { count: last.rows.count + 1, from_step: range.from_step, ..last.rows }
                    }
                    None => self.edges.push(Edge { axis, ends, rows: Range::new(1, from, to) }),
                }
            }
        }
    }

    pub fn slide_of(&self, dim: usize) -> Option<&Slide> {
        self.slides.iter().find(|slide| slide.dim == dim)
    }

    pub fn landing_of(&self, dim: usize) -> Option<&Landing> {
        self.landings.iter().find(|landing| landing.dim == dim)
    }

    pub fn edges_along(&self, axis: Axis) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(move |edge| edge.axis == axis)
    }

    /// The boxes that a PE copies from its tile of the source. A dimension that slides has its main range in all of them.
    pub fn boxes(&self) -> Vec<Vec<Range>> {
        let mut part = self.part.clone();
        self.slides.iter().for_each(|slide| part.0[slide.dim] = vec![self.part.main(slide.dim)]);
        part.pieces()
    }

    pub fn scratch_bytes(&self, element_bytes: usize) -> usize {
        let elements = if self.buffer == Buffer::Scratch { self.shape.iter().product() } else { 0 };
        (elements * element_bytes).next_multiple_of(4)
    }

    /// The first index and the count, along each dimension, of the part of the buffer whose rows travel along one slide.
    pub fn slab(&self, travelling: &Slide) -> Vec<[usize; 2]> {
        let mut slab: Vec<_> = self.shape.iter().map(|&extent| [0, extent]).collect();
        for later in self.slides.iter().filter(|slide| slide.axis > travelling.axis) {
            slab[later.dim] = [later.margins[0], later.block];
        }
        slab
    }

    /// The elements of one row of that.
    pub fn row(&self, travelling: &Slide) -> usize {
        let slab = self.slab(travelling);
        (0..slab.len()).filter(|&dim| dim != travelling.dim).fold(1, |row, dim| slab[dim][1].saturating_mul(row))
    }
}
