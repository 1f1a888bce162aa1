//! Routines on integers of any width. All are exact, and wrap around.

use waferc_ir::{Element, ScalarOp};

use crate::code::{Val, width};

/// `None` if there is nothing to expand.
pub fn routine<'a>(op: ScalarOp, a: Val<'a>, b: Val<'a>) -> Option<Val<'a>> {
    let shift = b.known_bits().filter(|bits| bits.is_power_of_two() && a.is_natural() && b.is_natural());
    let shift = shift.map(|bits| i64::from(bits.ilog2()));
    Some(match op {
        ScalarOp::Div => a >> shift?,
        ScalarOp::Rem if shift.is_some() => a & (b - 1),
        // This leaves `a` where `b` is zero, whatever the quotient.
        ScalarOp::Rem => a - a / b * b,
        ScalarOp::Abs if a.is_natural() => a,
        ScalarOp::Sign if a.is_natural() => a.min(1),
        ScalarOp::Sign => a.clamp(-1, 1),
        ScalarOp::Pow => pow(a, b),
        _ => return None,
    })
}

fn pow<'a>(base: Val<'a>, exponent: Val<'a>) -> Val<'a> {
    let element = base.element();
    if exponent.is_natural() {
        return natural_pow(base, exponent);
    }
    // A negative power is a fraction, and truncates to 0, unless the base is 1 or -1. Then only its parity counts.
    let vanishes = exponent.lt(0) & base.abs().ne(1);
    natural_pow(base, exponent).when(!vanishes, base.code.constant(0, element))
}

/// The exponent's low bits, which are taken one by one.
const SQUARINGS: i64 = 6;

/// Reads the exponent as unsigned.
fn natural_pow<'a>(base: Val<'a>, exponent: Val<'a>) -> Val<'a> {
    let element = base.element();
    let steps = if exponent.known_bits().is_some() || width(element) == 8 { width(element).into() } else { SQUARINGS };
    let (mut power, mut square) = (base.like(1), base);
    for bit in 0..steps {
        let small = if element.bytes() == 8 { (exponent >> bit).convert(Element::U32) } else { exponent >> bit };
        power = power * square.when((small & 1).ne(0), 1);
        square = square * square;
    }
    let rest = exponent >> steps;
    if rest.known_bits() == Some(0) {
        return power;
    }
    // By now an even base has become 0, and an odd one 1 + u with u a multiple of 2^8. So of the binomial series of
    // (1 + u)^rest only the first few terms survive the wrap-around.
    let (u, mut series) = (square - 1, base.like(1));
    for term in (1..i64::from(width(element)) / 8).rev() {
        let twos = i64::from(term.trailing_zeros());
        series = (rest - (term - 1)) * ((u >> twos) * inverse(term >> twos)) * series + 1;
    }
    (power * series).when(rest.eq(0) | (base & 1).ne(0), 0)
}

/// The inverse of an odd number modulo 2^64. Each of Newton's steps doubles the bits that are right.
fn inverse(odd: i64) -> i64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2_i64.wrapping_sub(odd.wrapping_mul(guess))))
}
