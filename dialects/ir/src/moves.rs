//! Moves: copies of boxes between tensors.

/// Copies a box of each operand into the result, in order: a slice, pad, concatenation, reversal or update.
///
/// Operands have the result's rank and element type. Transposes and broadcasts are kernels that compute nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    /// The bits of the elements that no piece covers, if there are any.
    pub fill: Option<u64>,
    /// One for each operand.
    pub pieces: Vec<Piece>,
}

/// A range for each dimension.
pub type Piece = Vec<Range>;

/// For `i` below `count`, which is at least 1, index `from + i * from_step` goes to `to + i * to_step`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub count: usize,
    pub from: usize,
    /// Never zero; negative to reverse.
    pub from_step: i64,
    pub to: usize,
    pub to_step: usize,
}

impl Range {
    /// Consecutive indices.
    pub fn new(count: usize, from: usize, to: usize) -> Self {
        Self { count, from, from_step: 1, to, to_step: 1 }
    }
}

impl Range {
    /// The least and the greatest index that it reads.
    pub fn sources(&self) -> [usize; 2] {
        let last = (self.from as i64 + (self.count as i64 - 1) * self.from_step) as usize;
        [self.from.min(last), self.from.max(last)]
    }

    /// The index after the last that it writes.
    pub fn end(&self) -> usize {
        self.to + (self.count - 1) * self.to_step + 1
    }
}

/// A move of one tensor that treats each dimension by itself, as a roll and every mode of padding do. It has the ranges of each
/// dimension in the order of their places, and its pieces are all their combinations.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Separable(pub Vec<Vec<Range>>);

impl From<&Piece> for Separable {
    fn from(piece: &Piece) -> Self {
        Self(piece.iter().map(|&range| vec![range]).collect())
    }
}

impl Separable {
    /// That which has just these pieces, if none covers another.
    pub fn of(pieces: &[Piece]) -> Option<Self> {
        let along = |dim: usize| {
            let mut ranges = Vec::from_iter(pieces.iter().map(|piece| piece[dim]));
            ranges.sort_by_key(|range| range.to);
            ranges.dedup();
            ranges.windows(2).all(|pair| pair[0].end() <= pair[1].to).then_some(ranges)
        };
        let this = Self((0..pieces.first()?.len()).map(along).collect::<Option<_>>()?);
        (this.count() == pieces.len() && this.pieces().iter().all(|piece| pieces.contains(piece))).then_some(this)
    }

    pub fn count(&self) -> usize {
        self.0.iter().fold(1, |count, ranges| count.saturating_mul(ranges.len()))
    }

    pub fn pieces(&self) -> Vec<Piece> {
        self.0.iter().fold(vec![Vec::new()], |outer, ranges| {
            outer.iter().flat_map(|start| ranges.iter().map(move |&range| [&start[..], &[range]].concat())).collect()
        })
    }

    /// The longest range of a dimension.
    pub fn main(&self, dim: usize) -> Range {
        *self.0[dim].iter().min_by_key(|it| (std::cmp::Reverse(it.count), it.from_step != 1)).expect("it has one")
    }

    /// The others, which repeat some indices at the edges.
    pub fn edges(&self, dim: usize) -> impl Iterator<Item = Range> {
        let main = self.main(dim);
        self.0[dim].iter().copied().filter(move |range| *range != main)
    }

    /// Whether the ranges of each dimension that has several lie end to end.
    pub fn is_gapless(&self) -> bool {
        let abut = |pair: &[Range]| pair[0].end() == pair[1].to && (pair[0].to_step, pair[1].to_step) == (1, 1);
        self.0.iter().all(|ranges| ranges.windows(2).all(abut))
    }

    /// The box that a gapless move writes. Only where a dimension has one range does its source mean anything.
    pub fn hull(&self) -> Piece {
        self.0.iter().map(|ranges| Range { count: ranges.iter().map(|it| it.count).sum(), ..ranges[0] }).collect()
    }
}
