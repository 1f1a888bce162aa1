//! Slices, pads and concatenations. A move that would change nothing is not made.

use waferc_ir::{Move, OpKind, Piece, Range, Tensor, Value};

use super::{Emitter, with};

/// A piece is compared with so many before it at most, which bounds the work on a long concatenation.
const MOST_COMPARED: usize = 16;

/// What is added along one dimension. Negative edges crop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Padding {
    pub low: i64,
    pub high: i64,
    pub interior: usize,
}

impl Padding {
    pub fn edges(low: i64, high: i64) -> Self {
        Self { low, high, interior: 0 }
    }

    /// The size after padding, which is negative if more is cropped than there is.
    pub fn padded(self, size: usize) -> i64 {
        self.low + self.high + (size + size.saturating_sub(1) * self.interior) as i64
    }

    /// The elements that remain, and where they go.
    fn range(self, size: usize) -> Range {
        let step = self.interior + 1;
        let cropped = |edge: i64| (-edge).max(0).unsigned_abs().div_ceil(step as u64) as usize;
        let from = cropped(self.low);
        let count = size.saturating_sub(from + cropped(self.high));
        Range { count, from, from_step: 1, to: (self.low + (from * step) as i64) as usize, to_step: step }
    }
}

/// The piece that leaves a tensor of this shape where it is.
pub fn in_place(shape: &[usize]) -> Piece {
    shape.iter().map(|&size| Range::new(size, 0, 0)).collect()
}

impl Emitter {
    /// A move of at least one piece; those that are empty are left out.
    pub fn assemble(&mut self, shape: &[usize], fill: Option<u64>, mut pieces: Vec<(Value, Piece)>) -> Value {
        let element = self.element(pieces[0].0);
        pieces.retain(|(_, piece)| piece.iter().all(|range| range.count > 0));
        for range in pieces.iter_mut().flat_map(|(_, piece)| piece).filter(|range| range.count == 1) {
            *range = Range::new(1, range.from, range.to);
        }
        let covers = |piece: &Piece| piece.iter().zip(shape).all(|(range, &size)| range.count == size);
        let last_whole = pieces.iter().rposition(|(_, piece)| covers(piece));
        pieces.drain(..last_whole.unwrap_or(0));
        // Pieces that are all one number, and cover nothing else, are a fill.
        let mut fill = fill.filter(|_| last_whole.is_none());
        let meet = |a: &Piece, b: &Piece| a.iter().zip(b).all(|(a, b)| a.to < b.end() && b.to < a.end());
        for (operand, piece) in std::mem::take(&mut pieces) {
            let is_bare = pieces.len() <= MOST_COMPARED && !pieces.iter().any(|earlier| meet(&earlier.1, &piece));
            match self.uniform(operand).filter(|&bits| is_bare && fill.is_none_or(|fill| fill == bits)) {
                Some(bits) => fill = Some(bits),
                None => pieces.push((operand, piece)),
            }
        }
        match &pieces[..] {
            [] => return self.splat(element, shape, fill.unwrap_or(0)),
            [(operand, piece)] if self.shape(*operand) == shape && *piece == in_place(shape) => return *operand,
            _ => {}
        }
        let (operands, pieces): (Vec<_>, _) = pieces.into_iter().unzip();
        let kind = OpKind::Move(Move { fill, pieces });
        self.op(kind, &operands, vec![Tensor::new(element, shape)])[0]
    }

    /// The piece's ranges all go to 0, in steps of 1.
    pub fn slice(&mut self, operand: Value, piece: Piece) -> Value {
        let shape: Vec<_> = piece.iter().map(|range| range.count).collect();
        self.assemble(&shape, None, vec![(operand, piece)])
    }

    pub fn slice_dim(&mut self, operand: Value, dim: usize, from: usize, count: usize) -> Value {
        self.slice(operand, with(&in_place(&self.shape(operand)), dim, Range::new(count, from, 0)))
    }

    pub fn reverse(&mut self, operand: Value, dims: &[usize]) -> Value {
        let mut piece = in_place(&self.shape(operand));
        for &dim in dims {
            piece[dim] = Range { from: piece[dim].count.saturating_sub(1), from_step: -1, ..piece[dim] };
        }
        self.slice(operand, piece)
    }

    pub fn concatenate(&mut self, operands: &[Value], dim: usize) -> Value {
        let (mut pieces, mut end) = (Vec::new(), 0);
        for &operand in operands {
            let shape = self.shape(operand);
            pieces.push((operand, with(&in_place(&shape), dim, Range::new(shape[dim], 0, end))));
            end += shape[dim];
        }
        self.assemble(&with(&self.shape(operands[0]), dim, end), None, pieces)
    }

    fn padded(&self, operand: Value, padding: &[Padding]) -> (Vec<usize>, Piece) {
        let along = |(&size, padding): (&usize, &Padding)| (padding.padded(size).max(0) as usize, padding.range(size));
        self.shape(operand).iter().zip(padding).map(along).unzip()
    }

    pub fn pad(&mut self, operand: Value, padding: &[Padding], fill: u64) -> Value {
        let (shape, piece) = self.padded(operand, padding);
        self.assemble(&shape, Some(fill), vec![(operand, piece)])
    }

    /// Lengthens one dimension to `size`.
    pub fn pad_dim(&mut self, operand: Value, dim: usize, size: usize, fill: u64) -> Value {
        let shape = self.shape(operand);
        self.assemble(&with(&shape, dim, size), Some(fill), vec![(operand, in_place(&shape))])
    }

    /// Pads with a tensor of rank 0.
    pub fn pad_with(&mut self, operand: Value, padding: &[Padding], fill: Value) -> Value {
        if let Some(&[bits]) = self.known(fill) {
            return self.pad(operand, padding, bits);
        }
        let (shape, piece) = self.padded(operand, padding);
        let background = self.broadcast(fill, &shape, &[]);
        self.assemble(&shape, None, vec![(background, in_place(&shape)), (operand, piece)])
    }
}
