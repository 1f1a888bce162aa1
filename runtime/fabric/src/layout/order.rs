//! The order of a tile's dimensions in memory.

/// A permutation of up to eight dimensions, four bits each, the outermost lowest. Row-major order, of any rank, is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Order(u32);

impl Order {
    pub const ROW_MAJOR: Self = Self(0);

    /// The order that has these dimensions from the outermost to the innermost, if they are a permutation.
    pub fn new(dims: &[usize]) -> Option<Self> {
        if dims.iter().copied().eq(0..dims.len()) {
            return Some(Self::ROW_MAJOR);
        }
        let is_permutation = dims.len() <= 8 && (0..dims.len()).all(|dim| dims.contains(&dim));
        is_permutation.then(|| Self(dims.iter().rev().fold(0, |packed, &dim| packed << 4 | (dim as u32 + 1))))
    }

    fn rank(self) -> usize {
        (u32::BITS - self.0.leading_zeros()).div_ceil(4) as usize
    }

    pub fn suits(self, rank: usize) -> bool {
        self == Self::ROW_MAJOR || self.rank() == rank
    }

    /// The dimensions of a tensor that it suits, from the outermost to the innermost.
    #[inline]
    pub fn dims(self, rank: usize) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..rank).map(move |at| if self.0 == 0 { at } else { (self.0 >> (4 * at) & 15) as usize - 1 })
    }

    /// The same, unless it is row-major.
    pub fn listed(self) -> Option<Vec<usize>> {
        (self != Self::ROW_MAJOR).then(|| self.dims(self.rank()).collect())
    }
}
