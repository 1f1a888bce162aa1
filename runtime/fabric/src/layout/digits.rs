//! The digits of a coordinate, and the two ways to write one layout with other digits: cutting and merging.

use std::hash::{Hash, Hasher};

use super::{Axis, Layout, Spread};

/// An axis has so many digits at most.
pub const MOST_DIGITS: usize = 4;

/// The part of a coordinate that is `coordinate / stride % radix`. The highest digit has no radix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Digit {
    pub axis: Axis,
    pub stride: usize,
    pub radix: Option<usize>,
}

impl Digit {
    pub const fn whole(axis: Axis) -> Self {
        Self { axis, stride: 1, radix: None }
    }

    #[inline]
    pub fn of(self, coordinate: usize) -> usize {
        self.radix.map_or(coordinate / self.stride, |radix| coordinate / self.stride % radix)
    }

    /// How many values it has on an axis of so many PEs.
    #[inline]
    pub fn length(self, pes: usize) -> usize {
        self.radix.unwrap_or(pes / self.stride)
    }
}

/// A digit's role and radix, in a third of the bytes: the partitioner hashes and compares millions of layouts. A number
/// that is too large saturates, and then suits no tensor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot {
    role: Role,
    dim: u8,
    /// It is 0 for the highest digit, and for the unused slots after it.
    radix: u16,
    block: u32,
    /// The owner, the count of terms, or the extent.
    count: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Split,
    Replicated,
    Owner,
    Partial,
    Window,
}

impl Slot {
    pub const REPLICATED: Self = Self { role: Role::Replicated, dim: 0, radix: 0, block: 0, count: 0 };

    #[inline]
    pub fn used(slots: &[Self; MOST_DIGITS]) -> &[Self] {
        &slots[..=slots.iter().position(|slot| slot.radix == 0).unwrap_or(MOST_DIGITS - 1)]
    }

    #[inline]
    pub fn spread(self) -> Spread {
        let (dim, block, count) = (usize::from(self.dim), self.block as usize, self.count as usize);
        match self.role {
            Role::Split => Spread::Split { dim, block },
            Role::Replicated => Spread::Replicated,
            Role::Owner => Spread::Owner(count),
            Role::Partial => Spread::Partial { over: dim, block, count },
            Role::Window => Spread::Window { dim, block, extent: count },
        }
    }

    #[inline]
    pub fn set(&mut self, spread: Spread) {
        let (role, dim, block, count) = match spread {
            Spread::Split { dim, block } => (Role::Split, dim, block, block),
            Spread::Replicated => (Role::Replicated, 0, 0, 0),
            Spread::Owner(at) => (Role::Owner, 0, 0, at),
            Spread::Partial { over, block, count } => (Role::Partial, over, block, count),
            Spread::Window { dim, block, extent } => (Role::Window, dim, block, extent),
        };
        let [block, count] = [block, count].map(|number| number.try_into().unwrap_or(u32::MAX));
        *self = Self { role, dim: dim.try_into().unwrap_or(u8::MAX), radix: self.radix, block, count };
    }

    #[inline]
    pub fn extent(&self, dim: usize) -> Option<usize> {
        (matches!(self.role, Role::Split | Role::Window) && usize::from(self.dim) == dim).then_some(self.count as usize)
    }
}

impl Hash for Layout {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for Slot { role, dim, radix, block, count } in self.slots.iter().flat_map(Slot::used) {
            let high = u64::from(*radix) << 16 | u64::from(*dim) << 8 | *role as u64;
            state.write_u64(high << 32 ^ u64::from(*block) << 12 ^ u64::from(*count));
        }
        self.order.hash(state);
    }
}

impl Layout {
    /// The digits of an axis with their roles, the lowest first.
    #[inline]
    pub fn digits_along(&self, axis: Axis) -> impl Iterator<Item = (Digit, Spread)> + Clone {
        Slot::used(&self.slots[axis as usize]).iter().scan(1, move |stride, slot| {
            let digit = Digit { axis, stride: *stride, radix: (slot.radix > 0).then_some(slot.radix.into()) };
            *stride *= usize::from(slot.radix);
            Some((digit, slot.spread()))
        })
    }

    /// Those of x, and then those of y.
    #[inline]
    pub fn digits(&self) -> impl Iterator<Item = (Digit, Spread)> + Clone {
        self.digits_along(Axis::X).chain(self.digits_along(Axis::Y))
    }

    /// The layout with other digits along an axis, the lowest first. Each but the highest has a radix of at least 2.
    pub fn with_digits(
        mut self,
        axis: Axis,
        digits: impl IntoIterator<Item = (Option<usize>, Spread)>,
    ) -> Option<Self> {
        let (slots, mut digits) = (&mut self.slots[axis as usize], digits.into_iter());
        *slots = [Slot::REPLICATED; MOST_DIGITS];
        for slot in slots {
            let (radix, spread) = digits.next()?;
            slot.set(spread);
            let Some(radix) = radix else { return digits.next().is_none().then_some(self) };
            slot.radix = u16::try_from(radix).ok().filter(|&radix| radix > 1)?;
        }
        None
    }

    /// The layout with another's digits along an axis.
    #[must_use]
    #[inline]
    pub fn with_axis_of(mut self, axis: Axis, other: Self) -> Self {
        self.slots[axis as usize] = other.slots[axis as usize];
        self
    }

    /// The layout with another role for one of its digits.
    #[must_use]
    pub fn with_role(self, changed: Digit, role: Spread) -> Self {
        self.map_digits(|digit, spread| if digit == changed { role } else { spread })
    }

    #[must_use]
    #[inline]
    pub fn map(self, mut change: impl FnMut(Spread) -> Spread) -> Self {
        self.map_digits(|_, spread| change(spread))
    }

    #[must_use]
    #[inline]
    pub fn map_digits(self, mut change: impl FnMut(Digit, Spread) -> Spread) -> Self {
        let mut changed = self;
        for axis in Axis::BOTH {
            for (slot, (digit, spread)) in changed.slots[axis as usize].iter_mut().zip(self.digits_along(axis)) {
                slot.set(change(digit, spread));
            }
        }
        changed
    }

    /// The radix of each axis's lowest digit. PEs that differ only in those two digits are neighbours, and form a *segment*.
    #[inline]
    pub fn segment(&self) -> [Option<usize>; 2] {
        self.slots.map(|slots| (slots[0].radix > 0).then_some(slots[0].radix.into()))
    }

    /// Whether two layouts have the same digits, whatever their roles.
    #[inline]
    pub fn is_aligned_with(&self, other: &Self) -> bool {
        self.slots.as_flattened().iter().zip(other.slots.as_flattened()).all(|(a, b)| a.radix == b.radix)
    }

    /// The same tiles on the same PEs, with a digit that starts at `stride`. Windows and partial results cannot be cut.
    pub fn cut(self, axis: Axis, stride: usize, shape: &[usize]) -> Option<Self> {
        let (digit, spread) = self.digits_along(axis).filter(|(digit, _)| digit.stride <= stride).last()?;
        if digit.stride == stride {
            return Some(self);
        }
        let radix = stride / digit.stride;
        (stride.is_multiple_of(digit.stride) && digit.radix.is_none_or(|whole| whole.is_multiple_of(radix)))
            .then_some(())?;
        let [low, high] = match spread {
            Spread::Replicated => [spread; 2],
            Spread::Owner(at) => [Spread::Owner(at % radix), Spread::Owner(at / radix)],
            Spread::Split { dim, block } if radix * block >= self.divided(digit, dim, shape) => {
                [spread, Spread::Owner(0)]
            }
            Spread::Split { dim, block } => [spread, Spread::Split { dim, block: radix * block }],
            Spread::Partial { .. } | Spread::Window { .. } => return None,
        };
        let parts = |(other, role): (Digit, Spread)| match other == digit {
            true => [Some((Some(radix), low)), Some((digit.radix.map(|whole| whole / radix), high))],
            false => [Some((other.radix, role)), None],
        };
        self.with_digits(axis, self.digits_along(axis).flat_map(parts).flatten())
    }

    /// The same tiles on the same PEs, cut wherever `other` is.
    pub fn cut_like(self, other: &Self, shape: &[usize]) -> Option<Self> {
        other.digits().try_fold(self, |layout, (digit, _)| layout.cut(digit.axis, digit.stride, shape))
    }

    /// The same tiles on the same PEs, with the fewest digits.
    #[must_use]
    pub fn merged(self) -> Self {
        if self.segment() == [None; 2] {
            return self;
        }
        let merge = |((low, inner), (high, outer)): ((Digit, Spread), (Digit, Spread))| {
            let radix = low.radix?;
            let both = match (inner, outer) {
                (Spread::Replicated, Spread::Replicated) | (Spread::Split { .. }, Spread::Owner(0)) => inner,
                (Spread::Owner(low), Spread::Owner(high)) => Spread::Owner(low + radix * high),
                (Spread::Split { dim, block }, _) if outer == (Spread::Split { dim, block: radix * block }) => {
                    let between = self.splits_of(dim).filter(|split| (block..=radix * block).contains(&split.1));
                    (between.count() == 2).then_some(inner)?
                }
                _ => return None,
            };
            let kept = self.digits_along(low.axis).filter(|(digit, _)| *digit != high);
            let joined = (high.radix.map(|high| high * radix), both);
            self.with_digits(
                low.axis,
                kept.map(|(digit, role)| if digit == low { joined } else { (digit.radix, role) }),
            )
        };
        self.digits().zip(self.digits().skip(1)).find_map(merge).map_or(self, Self::merged)
    }
}
