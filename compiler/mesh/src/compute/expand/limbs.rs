//! Operations on integers and on bits, from those on 16-bit limbs. A 32-bit value has two, the low one first.

use waferc_fabric::isa::Lane::{F32, I16, I32, U16, U32};
use waferc_fabric::isa::LaneOp::{self, Add, And, Move, Or, Shl, Shr, Sub, Xor};
use waferc_fabric::isa::{Lane, Operation};

use super::Expander;
use crate::compute::lanes::{LaneStep, Part, Source};

const ZERO: Source = Source::Const(0);
const ONES: Source = Source::Const(0xffff);

impl Expander<'_> {
    pub(super) fn on_limbs(&mut self, Operation { op, lane, to }: Operation, args: &[Source]) -> Option<Source> {
        use LaneOp::{Abs, Convert, Eq, Le, Lt, Max, Min, Ne};
        let (a, b) = (self.limbs(args[0], lane), self.limbs(args[args.len() - 1], lane));
        let (is_signed, is_wide) = (matches!(lane, I16 | I32), lane.bytes() == 4);
        let limbs = match (op, args[args.len() - 1]) {
            (And | Or | Xor, _) if is_wide => self.each(op, &a, &b),
            (Add, _) if is_wide => self.sum(&a, &b),
            (Sub, _) if is_wide => self.difference(&a, &b),
            (Sub, _) if !self.varies(a[0]) => {
                let [next, inverse] = [self.limb(Add, a[0], Source::Const(1)), self.limb(Xor, b[0], ONES)];
                vec![self.limb(Add, inverse, next)]
            }
            (Shl | Shr, Source::Const(by)) if is_wide => self.shifted(op, [a[0], a[1]], by.min(32), is_signed),
            (Lt, _) => return Some(self.is_less(&a, &b, is_signed)).map(|top| self.mask(top, false, to)),
            (Le, _) => return Some(self.is_less(&b, &a, is_signed)).map(|top| self.mask(top, true, to)),
            (Eq | Ne, _) => {
                let unlike = self.each(Xor, &a, &b).into_iter().fold(ZERO, |any, limb| self.limb(Or, any, limb));
                let [before, inverse] = [Add, Xor].map(|op| self.limb(op, unlike, ONES));
                let is_zero = self.limb(And, before, inverse);
                return Some(self.mask(is_zero, op == Ne, to));
            }
            (Min | Max, _) => {
                let is_less = self.is_less(&a, &b, is_signed);
                let (mask, unlike) = (self.spread(is_less), self.each(Xor, &a, &b));
                let change = self.each(And, &unlike, &[mask; 2]);
                self.each(Xor, if op == Min { &b } else { &a }, &change)
            }
            (Abs, _) if is_signed => {
                let sign = vec![self.spread(a[a.len() - 1]); a.len()];
                let inverse = self.each(Xor, &a, &sign);
                self.difference(&inverse, &sign)
            }
            (Convert, _) if to == F32 && lane != I16 => return Some(self.float_of(&a, is_signed)),
            (Convert, _) if !to.is_float() => {
                let high = if is_signed { self.spread(a[0]) } else { ZERO };
                [a[0], *a.get(1).unwrap_or(&high)][..to.bytes() / 2].to_vec()
            }
            _ => return None,
        };
        Some(self.joined(&limbs))
    }

    pub(super) fn limbs(&mut self, value: Source, lane: Lane) -> Vec<Source> {
        match value {
            Source::Const(bits) => [bits & 0xffff, bits >> 16].map(Source::Const)[..lane.bytes() / 2].to_vec(),
            _ if lane.bytes() == 2 => vec![value],
            _ if let Some(halves) = self.halves.get(&value) => halves.to_vec(),
            _ if !self.varies(value) => vec![value, self.on(Shr, U32, &[value, Source::Const(16)])],
            _ => {
                let in_slot = if let Source::Step(_) = value { value } else { self.on(Move, U32, &[value]) };
                let at = in_slot.step().expect("a vector's copy is a step");
                // No strip is so long that its positions have a high half.
                vec![Source::Half(at, false), if let Source::Iota(_) = value { ZERO } else { Source::Half(at, true) }]
            }
        }
    }

    fn joined(&mut self, limbs: &[Source]) -> Source {
        match *limbs {
            [Source::Const(low), Source::Const(high)] => Source::Const(high << 16 | low & 0xffff),
            [Source::Half(low, false), Source::Half(high, true)] if low == high => Source::Step(low),
            [low, high] => {
                let first = self.code.steps.len();
                self.push(LaneStep { part: Part::Low, ..self.maker(low, 2) });
                let whole = self.push(LaneStep { part: Part::High(first), ..self.maker(high, 2) });
                self.halves.insert(whole, [low, high]);
                whole
            }
            _ => limbs[0],
        }
    }

    /// The mask in a lane that a limb's top bit gives, or its inverse.
    pub(super) fn mask(&mut self, top: Source, is_inverse: bool, to: Lane) -> Source {
        let top = if is_inverse { self.limb(Xor, top, ONES) } else { top };
        let mask = self.spread(top);
        self.joined(&[mask; 2][..to.bytes() / 2])
    }

    fn limb(&mut self, op: LaneOp, a: Source, b: Source) -> Source {
        match (op, b) {
            (Sub, Source::Const(bits)) => self.limb(Add, a, Source::Const(bits.wrapping_neg() & 0xffff)),
            (Shl | Shr, Source::Const(16..)) => ZERO,
            _ => self.on(op, U16, &[a, b]),
        }
    }

    /// All ones if the top bit is set.
    fn spread(&mut self, limb: Source) -> Source {
        self.on(Shr, I16, &[limb, Source::Const(15)])
    }

    fn each(&mut self, op: LaneOp, a: &[Source], b: &[Source]) -> Vec<Source> {
        a.iter().zip(b).map(|(&a, &b)| self.limb(op, a, b)).collect()
    }

    /// Each bit of `other` where `a` and `b` differ, and of `usual` elsewhere.
    fn where_unlike(&mut self, [a, b]: [Source; 2], other: Source, usual: Source) -> Source {
        let [unlike, change] = [self.limb(Xor, a, b), self.limb(Xor, usual, other)];
        let change = self.limb(And, unlike, change);
        self.limb(Xor, usual, change)
    }

    fn sum(&mut self, a: &[Source], b: &[Source]) -> Vec<Source> {
        let mut sum = self.each(Add, a, b);
        if a[0] != ZERO && b[0] != ZERO {
            let inverse = self.limb(Xor, sum[0], ONES);
            let carries = self.where_unlike([a[0], b[0]], inverse, b[0]);
            let carry = self.limb(Shr, carries, Source::Const(15));
            sum[1] = self.limb(Add, sum[1], carry);
        }
        sum
    }

    fn difference(&mut self, a: &[Source], b: &[Source]) -> Vec<Source> {
        let mut difference = self.each(Sub, a, b);
        if a.len() == 2 && b[0] != ZERO {
            let borrows = self.where_unlike([a[0], b[0]], b[0], difference[0]);
            let borrow = self.spread(borrows);
            difference[1] = self.limb(Add, difference[1], borrow);
        }
        difference
    }

    /// A limb whose top bit says whether `a < b`.
    fn is_less(&mut self, a: &[Source], b: &[Source], is_signed: bool) -> Source {
        let top = a.len() - 1;
        if is_signed && b.iter().all(|&limb| limb == ZERO) {
            return a[top];
        }
        let difference = self.difference(a, b)[top];
        self.where_unlike([a[top], b[top]], if is_signed { a[top] } else { b[top] }, difference)
    }

    fn shifted(&mut self, op: LaneOp, [low, high]: [Source; 2], by: u32, is_signed: bool) -> Vec<Source> {
        // Bits leave the first limb for the second.
        let ([first, second], other) = if op == Shl { ([low, high], Shr) } else { ([high, low], Shl) };
        let mut moved = |by: u32| match op == Shr && is_signed {
            true => self.on(Shr, I16, &[first, Source::Const(by.min(15))]),
            false => self.limb(op, first, Source::Const(by)),
        };
        let mut limbs = vec![moved(by), moved(by.saturating_sub(16))];
        if by < 16 {
            let [kept, passed] =
                [self.limb(op, second, Source::Const(by)), self.limb(other, first, Source::Const(16 - by))];
            limbs[1] = self.limb(Or, kept, passed);
        }
        limbs.rotate_left(usize::from(op == Shr));
        limbs
    }
}
