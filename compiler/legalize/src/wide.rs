//! Splits each 8-byte value of a body of core operations into two of 4 bytes, the low one first.

mod double;
mod pair;

use double::Double;
use pair::Pair;
use waferc_ir::{Body, Element, Node, ScalarOp};

use crate::code::{Code, Fact, Val};
use crate::routines::Undefined;

/// The types that stand for `element`.
pub fn planes(element: Element) -> Vec<Element> {
    match element {
        Element::C64 => vec![Element::F32; 2],
        _ if element.bytes() == 8 => vec![Element::U32; 2],
        _ => vec![element],
    }
}

/// The bits of each plane.
pub fn halves(bits: u64, element: Element) -> Vec<u64> {
    if element.bytes() == 8 { vec![bits & 0xffff_ffff, bits >> 32] } else { vec![bits] }
}

/// `facts` are of the parameters' planes. Those that come back are of the results' planes.
pub fn split(body: &Body, facts: &[Fact], sizes: &[usize]) -> Result<(Body, Vec<Fact>), Undefined> {
    let code = Code::default();
    let mut params = code.params(body.params().flat_map(planes).zip(facts.iter().copied())).into_iter();
    let mut values: Vec<Vec<Val<'_>>> = Vec::with_capacity(body.nodes.len());
    for &(ref node, to) in &body.nodes {
        values.push(match node {
            Node::Param(_) => params.by_ref().take(planes(to).len()).collect(),
            Node::Index(factor) => vec![code.index(*factor, sizes[*factor])],
            Node::Const(bits) => {
                halves(*bits, to).into_iter().zip(planes(to)).map(|(bits, half)| code.constant(bits, half)).collect()
            }
            Node::Apply(op, args) => {
                let from = body.element(args[args.len() - 1]);
                let args: Vec<_> = args.iter().map(|arg| &values[arg.0 as usize][..]).collect();
                apply(*op, &args, from, to).ok_or((*op, from))?
            }
        });
    }
    let results: Vec<_> = body.results.iter().flat_map(|result| &values[result.0 as usize]).copied().collect();
    Ok((code.finish(&results), results.iter().map(|result| result.fact()).collect()))
}

fn apply<'a>(op: ScalarOp, args: &[&[Val<'a>]], from: Element, to: Element) -> Option<Vec<Val<'a>>> {
    let (a, b) = (args[0], args[args.len() - 1]);
    Some(match op {
        _ if from.bytes() <= 4 && to.bytes() <= 4 => vec![a[0].code.apply(op, &args.concat(), to)],
        ScalarOp::Select => args[1].iter().zip(b).map(|(chosen, &other)| chosen.when(a[0], other)).collect(),
        ScalarOp::Bitcast => a.iter().zip(planes(to)).map(|(half, to)| half.bitcast(to)).collect(),
        ScalarOp::Convert => convert(a, from, to),
        ScalarOp::Complex => vec![a[0], b[0]],
        ScalarOp::Real => vec![a[0]],
        ScalarOp::Imag => vec![a[1]],
        _ if from == Element::F64 => double::routine(op, Double(Pair::of(a)), Double(Pair::of(b)))?,
        _ if from.is_integer() => on_pairs(op, Pair::of(a), Pair::of(b), from.is_signed())?,
        _ => return None,
    })
}

fn on_pairs<'a>(op: ScalarOp, a: Pair<'a>, b: Pair<'a>, signed: bool) -> Option<Vec<Val<'a>>> {
    use ScalarOp::*;
    let result = match op {
        Eq => return Some(vec![a.low.eq(b.low) & a.high.eq(b.high)]),
        Ne => return Some(vec![a.low.ne(b.low) | a.high.ne(b.high)]),
        Lt | Le => return Some(vec![a.precedes(op, b, signed)]),
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        Div if signed => a.signed_quotient(b),
        Div => a.quotient(b),
        Min => a.when(a.precedes(Lt, b, signed), b),
        Max => b.when(a.precedes(Lt, b, signed), a),
        Abs if signed => a.negated_by(a.sign()),
        Abs => a,
        Neg => Pair::extend(a.low.like(0)) - a,
        And | Or | Xor => Pair { low: a.low.binary(op, b.low), high: a.high.binary(op, b.high) },
        Not => Pair { low: !a.low, high: !a.high },
        ShiftLeft | ShiftRightLogical | ShiftRightArithmetic => a.shift(op, b),
        Popcount => Pair::extend(a.low.unary(op) + a.high.unary(op)),
        Clz => Pair::extend(a.high.clz() + a.low.clz().when(a.high.eq(0), 0)),
        _ => return None,
    };
    Some(result.planes())
}

fn convert<'a>(value: &[Val<'a>], from: Element, to: Element) -> Vec<Val<'a>> {
    use Element::{Bool, C64, F32, F64, I32, U32, U64};
    let first = value[0];
    match (from, to) {
        _ if from == to => value.to_vec(),
        (C64, _) => convert(&[first], F32, to),
        (_, C64) => vec![convert(value, from, F32)[0], first.code.constant(0, F32)],
        (F64, Bool) => vec![!Double(Pair::of(value)).is_zero()],
        (F64, _) if to.is_float() => vec![double::convert::to_float(Double(Pair::of(value)), to)],
        (F64, _) => convert(&double::convert::to_integer(Double(Pair::of(value)), to).planes(), U64, to),
        (_, F64) if from.is_float() => double::convert::from_f32(first.convert(F32)).0.planes(),
        (_, F64) if from.bytes() <= 4 => double::convert::from_word(first).0.planes(),
        (_, F64) => double::convert::from_pair(Pair::of(value), from.is_signed()).0.planes(),
        _ if from.bytes() <= 4 && to.bytes() <= 4 => vec![first.convert(to)],
        _ if from.is_float() => Pair::from_float(first.convert(F32), to.is_signed()).planes(),
        _ if from.bytes() <= 4 && from.is_signed() => {
            let low = first.convert(I32).bitcast(U32);
            vec![low, low.sar(31)]
        }
        _ if from.bytes() <= 4 => Pair::extend(first.convert(U32)).planes(),
        (_, Bool) => vec![(first | value[1]).ne(0)],
        _ if to.is_float() => vec![Pair::of(value).to_float(from.is_signed(), to)],
        _ if to.bytes() == 8 => value.to_vec(),
        (_, I32) => vec![first.bitcast(I32)],
        _ => vec![first.convert(to)],
    }
}
