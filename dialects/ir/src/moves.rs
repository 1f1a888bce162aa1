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
