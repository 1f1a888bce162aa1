//! Tensors as the PEs of one segment see them.
//!
//! The PEs that differ only in the lowest digit of each axis form a segment. A step that leaves all higher digits alone runs
//! in every segment as it would on a region of that size, on smaller tensors with plain layouts.

use super::Placed;
use crate::{Axis, Layout, Move, Order, Range, Spread, Tensor};

pub struct Segment {
    /// Its width and height, where those are not the region's.
    pub periods: [Option<usize>; 2],
    /// The digits that say what a segment holds, under the dimensions of the last tensor.
    pub fixed: Layout,
    /// Each tensor's part, with its dimensions in the order in which they lie in memory.
    pub tensors: Vec<Tensor>,
}

impl Segment {
    /// The largest segment in which these tensors of one rank have plain layouts, if all agree on the higher digits and the order.
    pub fn of(tensors: &[Placed<'_>]) -> Option<Self> {
        let periods = [0, 1].map(|axis| tensors.iter().filter_map(|tensor| tensor.layout.segment()[axis]).min());
        let mut segment = Self { periods, fixed: Layout::REPLICATED, tensors: Vec::with_capacity(tensors.len()) };
        for (at, &Placed { element, shape, layout }) in tensors.iter().enumerate() {
            let cut = |layout: Layout, axis: Axis| layout.cut(axis, periods[axis as usize].unwrap_or(1), shape);
            let layout = Axis::BOTH.into_iter().try_fold(layout, cut)?;
            // A lowest digit whose blocks a higher digit divides cannot change either.
            let is_free = |axis: Axis| {
                let inner =
                    |(dim, _)| layout.splits_of(dim).take_while(|(digit, _)| (digit.axis, digit.stride) != (axis, 1));
                layout.split(axis).is_none_or(|split| inner(split).all(|(digit, _)| digit.stride == 1))
            };
            let free = Axis::BOTH.into_iter().filter(|&axis| is_free(axis));
            let fixed = free.clone().fold(layout, |fixed, axis| fixed.with(axis, Spread::Replicated));
            (at == 0 || fixed == segment.fixed).then_some(())?;
            segment.fixed = fixed;
            let place = |dim: usize| segment.place(dim, shape.len());
            let plain =
                free.fold(Layout::REPLICATED, |plain, axis| plain.with(axis, layout.along(axis))).map(|spread| {
                    match spread {
                        Spread::Split { dim, block } => Spread::Split { dim: place(dim), block },
                        Spread::Window { dim, block, extent } => Spread::Window { dim: place(dim), block, extent },
                        other => other,
                    }
                });
            let part = Vec::from_iter(layout.order.dims(shape.len()).map(|dim| fixed.extent(dim, shape[dim])));
            segment.tensors.push(Tensor { layout: Some(plain), ..Tensor::new(element, part) });
        }
        Some(segment)
    }

    /// Where a dimension of the whole lies among those of a part.
    fn place(&self, dim: usize, rank: usize) -> usize {
        self.fixed.order.dims(rank).position(|other| other == dim).expect("an order has every dimension")
    }

    pub fn size(&self, region: [usize; 2]) -> [usize; 2] {
        [0, 1].map(|axis| self.periods[axis].unwrap_or(region[axis]))
    }

    pub fn placed(&self) -> Vec<Placed<'_>> {
        self.tensors.iter().map(Placed::from).collect()
    }

    /// A move among the parts, if the move among the `wholes`, whose result is the last, leaves every element in its segment.
    pub fn moved(&self, moved: &Move, wholes: &[Placed<'_>]) -> Option<Move> {
        let (to, mut own) = (wholes.last()?.shape, moved.clone());
        (self.fixed.order == Order::ROW_MAJOR).then_some(())?;
        for (piece, from) in own.pieces.iter_mut().zip(wholes) {
            for dim in (0..to.len()).filter(|&dim| self.fixed.is_split(dim)) {
                super::keeps(piece, from.shape, to, dim).then_some(())?;
                piece[dim] = Range::new(self.fixed.extent(dim, to[dim]), 0, 0);
            }
        }
        Some(own)
    }
}
