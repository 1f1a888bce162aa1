//! What an operation comes to without being run. Every rule gives the bits that a PE would.

use half::{bf16, f16};
use waferc_ir::{Body, Element, Node, ScalarOp};

use super::{Val, ones, width};

pub fn bits_of(value: f64, element: Element) -> u64 {
    let mut body = Body::default();
    let number = body.number(value, element);
    if let Node::Const(bits) = body.node(number) { *bits } else { unreachable!("a number is a constant") }
}

pub fn float_of(bits: u64, element: Element) -> Option<f64> {
    match element {
        Element::F16 => Some(f16::from_bits(bits as u16).to_f64()),
        Element::BF16 => Some(bf16::from_bits(bits as u16).to_f64()),
        Element::F32 => Some(f32::from_bits(bits as u32).into()),
        _ => None,
    }
}

fn is_whole(element: Element) -> bool {
    element.is_integer() || element == Element::Bool
}

fn sign_extended(bits: u64, element: Element) -> i128 {
    let unused = 64 - width(element);
    ((bits << unused) as i64 >> unused).into()
}

/// A node that is already there, or a constant, with the value of this operation.
pub fn simplify<'a>(op: ScalarOp, args: &[Val<'a>], to: Element) -> Option<Val<'a>> {
    use ScalarOp::*;
    let (a, b) = (args[0], args[args.len() - 1]);
    match op {
        Convert | Bitcast if a.element() == to => return Some(a),
        Bitcast if let Some(bits) = a.known_bits() => return Some(a.code.constant(bits, to)),
        Bitcast => return a.made_by(Bitcast).map(|source| source[0].bitcast(to)),
        Real | Imag => return a.made_by(Complex).map(|parts| parts[usize::from(op == Imag)]),
        Select if args[1].id == b.id => return Some(b),
        Select => return a.known_bits().map(|holds| if holds == 0 { b } else { args[1] }),
        _ => {}
    }
    let from = a.element();
    if let Some(bits) = args.iter().map(|arg| arg.known_bits()).collect::<Option<Vec<_>>>() {
        let folded = if is_whole(from) { on_integers(op, &bits, from, to) } else { on_floats(op, &bits, from, to) };
        return folded.map(|bits| a.code.constant(bits, to));
    }
    if !is_whole(from) {
        return None;
    }
    let (zero, all) = (Some(0), Some(ones(from)));
    let commutes = matches!(op, Add | Mul | And | Or | Xor | Eq | Ne);
    let (a, b) = if commutes && a.known_bits().is_some() { (b, a) } else { (a, b) };
    let natural = a.is_natural() && b.is_natural();
    match (op, b.known_bits()) {
        (Add | Sub | Or | Xor | ShiftLeft | ShiftRightLogical | ShiftRightArithmetic, Some(0)) => Some(a),
        (Mul | Div, Some(1)) => Some(a),
        (Mul | And, Some(0)) => Some(b),
        (And, bits) if bits == all => Some(a),
        (Or, bits) if bits == all => Some(b),
        (ShiftLeft | ShiftRightLogical | ShiftRightArithmetic, _) if a.known_bits() == zero => Some(a),
        (ShiftLeft, Some(by)) if by >= width(from).into() => Some(a.like(0)),
        (ShiftRightLogical | ShiftRightArithmetic, Some(by))
            if (op == ShiftRightLogical || a.most() <= ones(from) >> 1) && u128::from(a.most()) >> by.min(64) == 0 =>
        {
            Some(a.like(0))
        }
        (Lt, Some(limit)) if natural && (limit == 0 || a.most() < limit) => Some(a.code.constant(limit.min(1), to)),
        _ => None,
    }
}

fn on_integers(op: ScalarOp, bits: &[u64], from: Element, to: Element) -> Option<u64> {
    use ScalarOp::*;
    let value = |bits: u64| if from.is_signed() { sign_extended(bits, from) } else { bits.into() };
    let last = bits[bits.len() - 1];
    let (a, b, amount) = (value(bits[0]), value(last), last.min(width(from).into()));
    Some(match op {
        Add => a + b,
        Sub => a - b,
        Mul => a.wrapping_mul(b),
        Div => a.checked_div(b).unwrap_or(-1),
        Min => a.min(b),
        Max => a.max(b),
        Abs => a.abs(),
        Neg => -a,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Not => !a,
        ShiftLeft => a << amount,
        ShiftRightLogical => i128::from(bits[0]) >> amount,
        ShiftRightArithmetic => sign_extended(bits[0], from) >> amount,
        Clz => (last.leading_zeros() + width(from) - 64).into(),
        Eq => (a == b).into(),
        Ne => (a != b).into(),
        Lt => (a < b).into(),
        Le => (a <= b).into(),
        Convert if to == Element::Bool => (a != 0).into(),
        Convert if to == Element::F32 => (a as f32).to_bits().into(),
        Convert if to.is_integer() => a,
        _ => return None,
    } as u64)
}

fn on_floats(op: ScalarOp, bits: &[u64], from: Element, to: Element) -> Option<u64> {
    use ScalarOp::*;
    let values = bits.iter().map(|&bits| float_of(bits, from).map(|value| value as f32));
    let values: Vec<_> = values.collect::<Option<_>>()?;
    let (a, b) = (values[0], values[values.len() - 1]);
    // A NaN's bits are the PE's to choose.
    values.iter().all(|value| !value.is_nan()).then_some(())?;
    let value = match op {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        MulAdd => a.mul_add(values[1], b),
        Div => a / b,
        Sqrt => a.sqrt(),
        Min => std::cmp::min_by(a, b, f32::total_cmp),
        Max => std::cmp::max_by(a, b, f32::total_cmp),
        Abs => a.abs(),
        Neg => -a,
        Floor => a.floor(),
        RoundEven => a.round_ties_even(),
        Eq => return Some((a == b).into()),
        Ne => return Some((a != b).into()),
        Lt => return Some((a < b).into()),
        Le => return Some((a <= b).into()),
        Convert if to == Element::I32 => return Some(a as i32 as u64),
        Convert if to == Element::U32 => return Some((a as u32).into()),
        Convert if to.is_float() => a,
        _ => return None,
    };
    (!value.is_nan()).then(|| bits_of(value.into(), to))
}

/// The most that the bits of this operation's result can be, if anything limits them.
pub fn bound(op: ScalarOp, args: &[Val<'_>], to: Element) -> Option<u64> {
    use ScalarOp::*;
    let (first, last) = (args[0], args[args.len() - 1]);
    let (a, b) = (first.most(), last.most());
    match op {
        Bitcast => Some(a),
        Select => Some(args[1].most().max(b)),
        _ if !to.is_integer() => None,
        Add => a.checked_add(b),
        Mul => a.checked_mul(b),
        And => Some(a.min(b)),
        ShiftRightLogical => Some(a >> last.known_bits().map_or(0, |by| by.min(63))),
        Convert if first.is_natural() => Some(a),
        _ => None,
    }
}
