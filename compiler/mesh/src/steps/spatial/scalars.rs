//! `arith` on registers. An i1 is a mask, as a comparison leaves it; of any other number only its own bits count.

use waferc_fabric::isa::{Inst, Lane, LaneOp, Operand, Operation};
use waferc_ir::Element;
use waferc_ir::spatial::{Arith, Local};

use super::Coder;
use crate::asm::{Val, imm};
use crate::compute::lanes::lane_of;
use crate::tile::bits_lane;

pub fn number(bits: u64, element: Element) -> Val {
    Operand::Imm(if element == Element::Bool { -((bits & 1) as i32) } else { bits as i32 })
}

/// The lanes that read a number as signed, and as unsigned.
fn lanes(element: Element) -> [Lane; 2] {
    if element == Element::Bool { [Lane::I32, Lane::U32] } else { [lane_of(element), bits_lane(element.bytes())] }
}

impl Coder<'_, '_> {
    fn apply(&mut self, op: Operation, a: Val, b: Val) -> Val {
        let (a, dst) = (self.asm.reg(a), self.asm.fresh());
        self.asm.push(Inst::Scalar { op, dst, a, b });
        dst.into()
    }

    fn bits(&mut self, op: LaneOp, a: Val, b: Val) -> Val {
        self.apply(Operation::new(op, Lane::I32), a, b)
    }

    pub(super) fn arith(&mut self, op: Arith, operands: &[Local], result: Local) -> Val {
        use {Arith::*, LaneOp::*};
        let (values, element) = (self.values(operands), self.element(operands[0]));
        let ([signed, unsigned], a, b) = (lanes(element), values[0], values[values.len() - 1]);
        let lane = if matches!(op, DivUI | RemUI | MinUI | MaxUI | ShRUI | ExtUI | UIToFP) { unsigned } else { signed };
        let plain = match op {
            AddI | AddF => Add,
            SubI | SubF => Sub,
            MulI | MulF => Mul,
            DivSI | DivUI | DivF => Div,
            MinSI | MinUI | MinimumF => Min,
            MaxSI | MaxUI | MaximumF => Max,
            AndI => And,
            OrI => Or,
            XorI => Xor,
            ShLI => Shl,
            ShRSI | ShRUI => Shr,
            RemSI | RemUI => {
                let quotient = self.apply(Operation::new(Div, lane), a, b);
                let whole = self.apply(Operation::new(Mul, lane), quotient, b);
                return self.apply(Operation::new(Sub, lane), a, whole);
            }
            NegF => return self.bits(Xor, a, Operand::Imm(1 << (8 * element.bytes() - 1))),
            Bitcast => return a,
            Select => {
                let difference = self.bits(Xor, values[1], b);
                let chosen = self.bits(And, difference, a);
                return self.bits(Xor, chosen, b);
            }
            ExtSI | ExtUI | TruncI | ExtF | TruncF | SIToFP | UIToFP | FPToSI | FPToUI => {
                let a = if element == Element::Bool && lane == unsigned { self.bits(And, a, imm(1)) } else { a };
                let to = lanes(self.element(result))[usize::from(op == FPToUI)];
                let converted = self.apply(Operation { op: Convert, lane, to }, a, imm(0));
                if self.element(result) != Element::Bool {
                    return converted;
                }
                let bit = self.bits(And, converted, imm(1));
                return self.bits(Mul, bit, imm(-1));
            }
        };
        self.apply(Operation::new(plain, lane), a, b)
    }

    pub(super) fn compare(&mut self, predicate: usize, operands: &[Local]) -> Val {
        use LaneOp::{And, Eq, Le, Lt, Ne, Or, Xor};
        let (element, [a, b]) = (self.element(operands[0]), [0, 1].map(|at| self.values[operands[at].0]));
        let lane = lanes(element)[usize::from(!element.is_float() && predicate >= 6)];
        let mut test = |op, a, b| self.apply(Operation { op, lane, to: Lane::I32 }, a, b);
        if !element.is_float() {
            let orders = [(Lt, a, b), (Le, a, b), (Lt, b, a), (Le, b, a)];
            let (op, a, b) = if predicate < 2 { ([Eq, Ne][predicate], a, b) } else { orders[(predicate - 2) % 4] };
            return test(op, a, b);
        }
        // From 8 on, a predicate holds for NaN, and is the negation of one before.
        let ordered = if predicate < 8 { predicate } else { [6, 5, 4, 3, 2, 1, 7, 0][predicate - 8] };
        let holds = match ordered {
            0 => imm(0),
            1 => test(Eq, a, b),
            2 | 3 => test([Lt, Le][ordered - 2], b, a),
            4 | 5 => test([Lt, Le][ordered - 4], a, b),
            _ => {
                let (join, one, other) = if ordered == 6 {
                    (Or, test(Lt, a, b), test(Lt, b, a))
                } else {
                    (And, test(Eq, a, a), test(Eq, b, b))
                };
                self.bits(join, one, other)
            }
        };
        if predicate < 8 { holds } else { self.bits(Xor, holds, imm(-1)) }
    }
}
