//! Finds where a mask on positions makes a body constant, by arithmetic on intervals.

use waferc_ir::{Body, Element, Node, ScalarOp};

/// What is known of a scalar throughout a box of positions.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    /// A signed integer or a `Bool`, from one value up to and with another.
    Between(i64, i64),
    Constant,
    Nothing,
}

impl Known {
    fn is_constant(self) -> bool {
        matches!(self, Self::Constant) || matches!(self, Self::Between(low, high) if low == high)
    }

    fn of_test(may_be_false: bool, may_be_true: bool) -> Self {
        Self::Between((!may_be_false).into(), may_be_true.into())
    }

    /// Of two intervals. Nothing is known of what may wrap.
    fn of_pair(op: ScalarOp, element: Element, [a, b]: [i64; 2], [c, d]: [i64; 2]) -> Option<Self> {
        let hull = |ends: &[i64]| {
            let (&low, &high) = (ends.iter().min()?, ends.iter().max()?);
            (i32::try_from(low).is_ok() && i32::try_from(high).is_ok()).then_some(Self::Between(low, high))
        };
        let (may_differ, may_agree) = (a < d || c < b, a <= d && c <= b);
        match (op, element == Element::Bool) {
            (ScalarOp::Add, false) => hull(&[a + c, b + d]),
            (ScalarOp::Sub, false) => hull(&[a - d, b - c]),
            (ScalarOp::Mul, false) => hull(&[a * c, a * d, b * c, b * d]),
            (ScalarOp::And, true) | (ScalarOp::Min, _) => hull(&[a.min(c), b.min(d)]),
            (ScalarOp::Or, true) | (ScalarOp::Max, _) => hull(&[a.max(c), b.max(d)]),
            (ScalarOp::Lt, _) => Some(Self::of_test(b >= c, a < d)),
            (ScalarOp::Le, _) => Some(Self::of_test(b > c, a <= d)),
            (ScalarOp::Eq, _) => Some(Self::of_test(may_differ, may_agree)),
            (ScalarOp::Ne, _) => Some(Self::of_test(may_agree, may_differ)),
            _ => None,
        }
    }

    fn of_op(op: ScalarOp, element: Element, args: &[Self]) -> Self {
        let exact = match (op, args) {
            (ScalarOp::Select, &[Self::Between(low, high), yes, no]) if low == high => {
                Some(if low == 1 { yes } else { no })
            }
            (ScalarOp::Not, &[Self::Between(low, high)]) if element == Element::Bool => {
                Some(Self::Between(1 - high, 1 - low))
            }
            (ScalarOp::Convert, &[same @ Self::Between(..)]) if matches!(element, Element::I32 | Element::I64) => {
                Some(same)
            }
            (_, &[Self::Between(a, b), Self::Between(c, d)]) => Self::of_pair(op, element, [a, b], [c, d]),
            _ => None,
        };
        exact.unwrap_or(if args.iter().all(|arg| arg.is_constant()) { Self::Constant } else { Self::Nothing })
    }
}

/// Whether a body has one result whatever its parameters, while each factor lies from a first position to a last.
pub fn is_constant(body: &Body, positions: &[[usize; 2]]) -> bool {
    let mut all = Vec::<Known>::new();
    for (node, element) in &body.nodes {
        let known = match (node, element) {
            (Node::Param(_), _) => Known::Nothing,
            (&Node::Index(factor), _) => Known::Between(positions[factor][0] as i64, positions[factor][1] as i64),
            (&Node::Const(bits), Element::Bool | Element::I32) => {
                Known::Between((bits as i32).into(), (bits as i32).into())
            }
            (&Node::Const(bits), Element::I64) if i32::try_from(bits as i64).is_ok() => {
                Known::Between(bits as i64, bits as i64)
            }
            (Node::Const(_), _) => Known::Constant,
            (Node::Apply(op, args), _) => {
                Known::of_op(*op, *element, &Vec::from_iter(args.iter().map(|arg| all[arg.0 as usize])))
            }
        };
        all.push(if known == Known::Nothing && *element == Element::Bool { Known::Between(0, 1) } else { known });
    }
    all[body.results[0].0 as usize].is_constant()
}
