//! A tensor's tile as code sees it: who holds one, where it starts, and how to fill or copy it.

use waferc_fabric::isa::{Condition, Desc, Lane, LaneOp, Operand, Place, Stream};
use waferc_ir::dist::{self, Placed};
use waferc_ir::{Affine, Axis, Digit, Layout, Piece, row_major_strides};

use crate::asm::{Asm, Label, Val, Var, imm};

#[derive(Clone, Copy)]
pub struct Tile<'a> {
    pub tensor: Placed<'a>,
    pub address: Val,
}

impl Tile<'_> {
    pub fn words(&self) -> usize {
        self.tensor.tile_bytes() / 4
    }

    pub fn open(&self, asm: &mut Asm, desc: u8) -> Place<Var> {
        asm.open(Desc(desc), Stream::Memory(self.address), imm(self.words()))
    }

    /// Sets every element to `bits`.
    pub fn fill(&self, asm: &mut Asm, bits: u64) {
        let word = match self.tensor.element.bytes() {
            1 => bits as u32 * 0x0101_0101,
            2 => bits as u32 * 0x0001_0001,
            _ => bits as u32,
        };
        let word = asm.reg(Operand::Imm(word as i32));
        if self.words() == 1 {
            return asm.store(Lane::U32, word, self.address, 0);
        }
        let all = self.open(asm, 0);
        asm.copy(Lane::U32, all, Place::Reg(word));
    }

    /// Sets to `bits` every element outside the box that a piece with unit steps covers.
    pub fn fill_around(&self, asm: &mut Asm, piece: &Piece, bits: u64) {
        let (layout, shape, bytes) = (self.tensor.layout, self.tensor.tile(), self.tensor.element.bytes());
        for (dim, range) in piece.iter().enumerate() {
            let split =
                Axis::BOTH.into_iter().find_map(|axis| Some((axis, layout.blocks(axis).filter(|it| it.0 == dim)?.1)));
            let edges = [(range.to, true), (range.to + range.count, false)];
            for (edge, before) in edges.into_iter().filter(|&(edge, _)| (1..self.tensor.shape[dim]).contains(&edge)) {
                let edge = split
                    .map_or(imm(edge), |(axis, block)| asm.offset(imm(edge), asm.coordinate(axis), -(block as i64)));
                let (extent, none) = (imm(shape[dim]), asm.label());
                if split.is_some() {
                    asm.branch(
                        if before { Condition::Le } else { Condition::Ge },
                        edge,
                        if before { imm(0) } else { extent },
                        none,
                    );
                }
                let mut ranges: Vec<_> = shape.iter().map(|&extent| [imm(0), imm(extent)]).collect();
                let first = if before { imm(0) } else { asm.op(LaneOp::Max, edge, imm(0)) };
                ranges[dim] = [first, if before { asm.op(LaneOp::Min, edge, extent) } else { asm.sub(extent, first) }];
                let (slab, value) =
                    (open_box(asm, 0, self.address, (&shape, bytes), &ranges), asm.reg(Operand::Imm(bits as i32)));
                asm.copy(bits_lane(bytes), slab, Place::Reg(value));
                asm.place(none);
            }
        }
    }

    /// Copies a tile of the same size into this one, unless they are the same.
    pub fn copy_from(&self, asm: &mut Asm, source: Tile<'_>) {
        if self.address == source.address {
            return;
        }
        if self.words() == 1 {
            let word = asm.load(Lane::U32, source.address, 0);
            return asm.store(Lane::U32, word, self.address, 0);
        }
        let (to, from) = (self.open(asm, 0), source.open(asm, 1));
        asm.copy(Lane::U32, to, from);
    }
}

/// Opens a first index and a count along each dimension of a row-major array. At most three are less than whole.
pub fn open_box(
    asm: &mut Asm,
    desc: u8,
    base: Val,
    (shape, bytes): (&[usize], usize),
    ranges: &[[Val; 2]],
) -> Place<Var> {
    let dims = || ranges.iter().zip(row_major_strides(shape));
    let address = dims().fold(base, |address, (range, stride)| asm.offset(address, range[0], (stride * bytes) as i64));
    asm.open_merged(Desc(desc), address, &Vec::from_iter(dims().rev().map(|(range, stride)| (range[1], imm(stride)))))
}

/// Sends PEs whose coordinate along `axis` lies outside `range` to `skip`.
pub fn keep_to(asm: &mut Asm, axis: Axis, range: std::ops::Range<usize>, size: [usize; 2], skip: Label) {
    keep_digit_to(asm, Digit::whole(axis), range, size, skip);
}

fn keep_digit_to(asm: &mut Asm, digit: Digit, range: std::ops::Range<usize>, size: [usize; 2], skip: Label) {
    // The highest digit has one more value where the last segment is cut short, as that of a panel's hubs may be.
    let length = digit.radix.unwrap_or(size[digit.axis as usize].div_ceil(digit.stride));
    if range.start == 0 && range.end >= length {
        return;
    }
    let value = asm.digit(digit);
    if range.len() == 1 {
        return asm.branch(Condition::Ne, value, imm(range.start), skip);
    }
    if range.start > 0 {
        asm.branch(Condition::Lt, value, imm(range.start), skip);
    }
    if range.end < length {
        asm.branch(Condition::Ge, value, imm(range.end), skip);
    }
}

/// Sends PEs that hold nothing of `tensor` to `skip`.
pub fn keep_to_holders(asm: &mut Asm, tensor: Placed<'_>, size: [usize; 2], skip: Label) {
    [Axis::Y, Axis::X].into_iter().for_each(|axis| keep_to_lines(asm, axis, tensor, size, skip));
}

/// Sends PEs to `skip` whose line along `axis` holds nothing of `tensor`.
pub fn keep_to_lines(asm: &mut Asm, axis: Axis, tensor: Placed<'_>, size: [usize; 2], skip: Label) {
    for role in tensor.layout.digits_along(axis.other()) {
        keep_digit_to(asm, role.0, tensor.layout.values(role, tensor.shape, size[axis.other() as usize]), size, skip);
    }
}

/// The lane for moving and masking elements of this size.
pub fn bits_lane(bytes: usize) -> Lane {
    match bytes {
        1 => Lane::U8,
        2 => Lane::U16,
        _ => Lane::U32,
    }
}

/// A tile as `outer` runs of rows along `dim`, each of `inner` elements of the widest lane that divides a row.
pub fn rows(tensor: Placed<'_>, dim: usize) -> (Lane, usize, usize) {
    let tile = tensor.tile();
    let row_bytes = tile[dim + 1..].iter().product::<usize>() * tensor.element.bytes();
    let lane = bits_lane(1 << row_bytes.trailing_zeros().min(2));
    (lane, tile[..dim].iter().product(), row_bytes / lane.bytes())
}

/// The words in which a tile travels.
pub fn wavelets(tensor: Placed<'_>) -> f64 {
    if tensor.element.bytes() == 2 { (tensor.elements() / 2.0).ceil() } else { tensor.elements() }
}

/// The index along `dim` at which this PE's tile starts.
pub fn origin(asm: &mut Asm, layout: Layout, dim: usize) -> Val {
    layout.splits_of(dim).fold(imm(0), |origin, (digit, block)| along_digit(asm, origin, digit, block as i64))
}

/// `base`, plus a step for each unit of a digit.
fn along_digit(asm: &mut Asm, base: Val, digit: Digit, step: i64) -> Val {
    let value = if step == 0 { imm(0) } else { asm.digit(digit) };
    asm.offset(base, value, step)
}

/// Whether some tile along a dimension of `size` ends in padding.
pub fn is_ragged(layout: Layout, dim: usize, size: usize) -> bool {
    layout.splits_of(dim).next_back().is_some_and(|(_, block)| !size.is_multiple_of(block))
        || !dist::is_evenly_nested(layout, dim)
}

/// How many of this PE's positions along a ragged dimension are not padding. With none, it goes to `skip`.
pub fn real_count(asm: &mut Asm, layout: Layout, dim: usize, size: usize, skip: Label) -> Val {
    let splits = Vec::from_iter(layout.splits_of(dim));
    let (mut count, mut start) = (imm(layout.extent(dim, size)), imm(0));
    for (at, &(digit, block)) in splits.iter().enumerate() {
        start = along_digit(asm, start, digit, block as i64);
        let whole = splits.get(at + 1).map_or(size, |outer| outer.1);
        if !whole.is_multiple_of(block) {
            let left = asm.sub(imm(whole), start);
            count = asm.op(LaneOp::Min, left, count);
        }
    }
    // Where one digit splits it, only holders get here. With more, the last of the outer blocks can run out.
    if splits.len() > 1 {
        asm.branch(Condition::Le, count, imm(0), skip);
    }
    count
}

/// How a PE finds, in its tile of a tensor, the elements that an affine read names for its part of a space.
pub struct Reach {
    /// For each factor, in elements.
    pub strides: Vec<i64>,
    offset: i64,
    /// How far the first element moves with each unit of some digits. It stays put where the tensor is split as the
    /// space is.
    drift: Vec<(Digit, i64)>,
    pub bytes: i64,
}

impl Reach {
    pub fn new(tensor: Placed<'_>, read: &[Affine], space: Layout, factors: usize) -> Self {
        let steps = tensor.strides();
        let weigh = |part: &dyn Fn(&Affine) -> i64| {
            read.iter().zip(&steps).map(|(index, &step)| part(index) * step as i64).sum()
        };
        let strides: Vec<i64> = (0..factors).map(|factor| weigh(&|index| index.coefficient(factor))).collect();
        let mut drift = Vec::from_iter(space.digits().filter_map(|(digit, spread)| {
            spread.split().map(|(factor, block)| (digit, block as i64 * strides[factor]))
        }));
        for (digit, spread) in tensor.layout.digits() {
            // A gather or scatter finds for itself where its table, and the windows that travel, start.
            let is_followed = |&(dim, ..): &(usize, _, _)| read[dim].terms.iter().any(|term| space.is_split(term.0));
            let own = spread.blocks().filter(is_followed).map_or(0, |(dim, block, _)| (block * steps[dim]) as i64);
            match drift.iter_mut().find(|known| known.0 == digit) {
                Some(known) => known.1 -= own,
                None => drift.push((digit, -own)),
            }
        }
        drift.retain(|known| known.1 != 0);
        Self { strides, offset: weigh(&|index| index.offset), drift, bytes: tensor.element.bytes() as i64 }
    }

    /// Whether padding along `factor` would lead it out of the tile.
    pub fn drifts_with(&self, space: Layout, factor: usize) -> bool {
        space.splits_of(factor).any(|(digit, _)| self.drift.iter().any(|known| known.0 == digit))
    }

    /// The address at some position of the PE's own. A factor that `position` leaves out is at 0.
    pub fn base(&self, asm: &mut Asm, address: Val, position: &[usize]) -> Val {
        let skipped: i64 = position.iter().zip(&self.strides).map(|(&at, stride)| at as i64 * stride).sum();
        let start = asm.offset(address, imm(self.offset + skipped), self.bytes);
        self.drift.iter().fold(start, |base, &(digit, step)| along_digit(asm, base, digit, step * self.bytes))
    }
}
