//! A bit for each PE of a square tile, and numbers made of such planes. One operation serves all the PEs.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

use waferc_fabric::routing::Direction;

pub(super) const SIDE: usize = 16;
pub(super) const LANES: usize = SIDE * SIDE;
const FIRST_COLUMN: u64 = 0x0001_0001_0001_0001;
const LAST_COLUMN: u64 = FIRST_COLUMN << (SIDE - 1);

/// Its lanes count row by row.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(align(32))]
pub(super) struct Bits([u64; 4]);

macro_rules! lanewise {
    ($($operator:ident $method:ident $assign:ident $assign_method:ident;)+) => {$(
        impl $operator for Bits {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let ([a, b, c, d], [e, f, g, h]) = (self.0, other.0);
                Self([a.$method(e), b.$method(f), c.$method(g), d.$method(h)])
            }
        }

        impl $assign for Bits {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                *self = (*self).$method(other);
            }
        }
    )+};
}

lanewise! {
    BitAnd bitand BitAndAssign bitand_assign;
    BitOr bitor BitOrAssign bitor_assign;
    BitXor bitxor BitXorAssign bitxor_assign;
}

impl Not for Bits {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self([u64::MAX; 4])
    }
}

impl Bits {
    pub const NONE: Self = Self([0; 4]);

    pub fn of(lane: usize) -> Self {
        let mut bits = Self::NONE;
        bits.add(lane);
        bits
    }

    #[inline(always)]
    pub fn lane(lane: usize) -> Self {
        let bit = |word: usize| u64::from(lane / 64 == word) << (lane % 64);
        Self([bit(0), bit(1), bit(2), bit(3)])
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0[0] | self.0[1] | self.0[2] | self.0[3] != 0
    }

    #[inline(always)]
    pub fn count(self) -> u64 {
        let [a, b, c, d] = self.0;
        (a.count_ones() + b.count_ones() + c.count_ones() + d.count_ones()).into()
    }

    #[inline(always)]
    pub fn has(&self, lane: usize) -> bool {
        self.0[lane / 64 % 4] >> (lane % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: bool) {
        let word = &mut self.0[lane / 64 % 4];
        *word = *word & !(1 << (lane % 64)) | u64::from(value) << (lane % 64);
    }

    /// Sets a lane that may be set already.
    #[inline(always)]
    pub fn add(&mut self, lane: usize) {
        self.0[lane / 64 % 4] |= 1 << (lane % 64);
    }

    #[inline(always)]
    pub fn lanes(mut self) -> impl Iterator<Item = usize> {
        let mut word = 0;
        std::iter::from_fn(move || {
            while *self.0.get(word)? == 0 {
                word += 1;
            }
            let bit = self.0[word].trailing_zeros() as usize;
            self.0[word] &= self.0[word] - 1;
            Some(64 * word + bit)
        })
    }

    /// The neighbours at a link's port: those in this tile, and those in the next.
    #[inline(always)]
    pub fn toward(self, port: usize) -> [Self; 2] {
        let [a, b, c, d] = self.0;
        let each = |change: fn(u64) -> u64| Self([change(a), change(b), change(c), change(d)]);
        match Direction::ALL[port] {
            Direction::North => {
                [Self([a >> 16 | b << 48, b >> 16 | c << 48, c >> 16 | d << 48, d >> 16]), Self([0, 0, 0, a << 48])]
            }
            Direction::South => {
                [Self([a << 16, b << 16 | a >> 48, c << 16 | b >> 48, d << 16 | c >> 48]), Self([d >> 48, 0, 0, 0])]
            }
            Direction::East => [each(|it| (it & !LAST_COLUMN) << 1), each(|it| (it & LAST_COLUMN) >> (SIDE - 1))],
            _ => [each(|it| (it & !FIRST_COLUMN) >> 1), each(|it| (it & FIRST_COLUMN) << (SIDE - 1))],
        }
    }
}

/// For each lane, a number below 256 that goes up and down by one.
#[derive(Clone)]
pub(super) struct Counter {
    /// Where it is not zero.
    pub any: Bits,
    planes: [Bits; 8],
    /// The planes in use.
    depth: usize,
}

impl Counter {
    /// Zeros, that will never pass `most`.
    pub fn new(most: u32) -> Self {
        Self { any: Bits::NONE, planes: [Bits::NONE; 8], depth: most.max(1).ilog2() as usize + 1 }
    }

    #[inline(always)]
    pub fn adjust(&mut self, up: Bits, down: Bits) {
        let (mut carry, mut any) = (up ^ down, Bits::NONE);
        for plane in self.planes.iter_mut().take(self.depth) {
            (*plane, carry) = (*plane ^ carry, carry & (*plane ^ down));
            any |= *plane;
        }
        self.any = any;
    }

    /// The lanes that hold a number.
    #[inline(always)]
    pub fn equal(&self, value: usize) -> Bits {
        let planes = self.planes.iter().take(self.depth).enumerate();
        planes.fold(!Bits::NONE, |equal, (bit, &plane)| equal & if value >> bit & 1 == 1 { plane } else { !plane })
    }

    pub fn fill(&mut self, lanes: Bits, value: u32) {
        let with = |plane: Bits, is_set: bool| if is_set { plane | lanes } else { plane & !lanes };
        (0..self.depth).for_each(|bit| self.planes[bit] = with(self.planes[bit], value >> bit & 1 == 1));
        self.any = with(self.any, value > 0);
    }
}

/// For each lane, a number that only goes up.
#[derive(Clone, Default)]
pub(super) struct Meter(Vec<Bits>);

impl Meter {
    #[inline(always)]
    pub fn add(&mut self, mut carry: Bits) {
        self.0.iter_mut().for_each(|plane| (*plane, carry) = (*plane ^ carry, carry & *plane));
        if carry.any() {
            self.0.push(carry);
        }
    }

    pub fn get(&self, lane: usize) -> u32 {
        number(&self.0, lane)
    }
}

/// What some planes hold for a lane, or its low bits.
fn number(planes: &[Bits], lane: usize) -> u32 {
    planes.iter().rev().fold(0, |value, plane| value << 1 | u32::from(plane.has(lane)))
}

/// For each lane that has been started, the turns that it has left after its next.
#[derive(Clone, Default)]
pub(super) struct Countdown([Bits; 16]);

impl Countdown {
    /// The most turns that a lane can be started on. It is even.
    pub const MOST: u64 = 1 << 16;

    #[inline(always)]
    pub fn start(&mut self, lane: usize, turns: u64) {
        crate::bits((turns - 1) as u32).for_each(|bit| self.0[bit % 16].add(lane));
    }

    pub fn get(&self, lane: usize) -> u32 {
        number(&self.0, lane)
    }

    /// Some lanes take a turn. Returns those for which it was the last.
    #[inline(always)]
    pub fn tick(&mut self, mut borrow: Bits) -> Bits {
        for planes in self.0.as_chunks_mut::<4>().0 {
            planes.iter_mut().for_each(|plane| (*plane, borrow) = (*plane ^ borrow, borrow & !*plane));
            if !borrow.any() {
                return borrow;
            }
        }
        self.0.iter_mut().for_each(|plane| *plane &= !borrow);
        borrow
    }

    /// The least that any of some lanes has left.
    #[inline(always)]
    pub fn least(&self, mut lanes: Bits) -> u64 {
        self.0.iter().rev().fold(0, |least, &plane| {
            let is_set = !(lanes & !plane).any();
            lanes = if is_set { lanes } else { lanes & !plane };
            least << 1 | u64::from(is_set)
        })
    }

    /// Some lanes take so many turns, none of which is a last.
    #[inline(always)]
    pub fn skip(&mut self, lanes: Bits, turns: u64) {
        let mut borrow = Bits::NONE;
        for (bit, plane) in self.0.iter_mut().enumerate() {
            let taken = if turns >> bit & 1 == 1 { lanes } else { Bits::NONE };
            (*plane, borrow) = (*plane ^ taken ^ borrow, !*plane & (taken | borrow) | taken & borrow);
        }
    }
}
