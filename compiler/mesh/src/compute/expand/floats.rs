//! Operations on floats, from sums, products and maxima. A comparison reads the high half of a difference.

use waferc_fabric::isa::Lane::{F32, I16, U16};
use waferc_fabric::isa::{Lane, LaneOp, Operation};
use waferc_ir::ScalarOp;
use waferc_legalize::Operand;

use super::Expander;
use crate::compute::lanes::{LaneCode, Source};

/// Added to the high half of a magnitude, this sets the top bit only for NaN.
const TO_NAN: Source = Source::Const(0x7f);

impl Expander<'_> {
    pub(super) fn on_floats(
        &mut self,
        operation @ Operation { op, lane, to }: Operation,
        args: &[Source],
    ) -> Option<Source> {
        use LaneOp::{Add, Ceil, Convert, Div, Eq, Floor, Le, Lt, Max, Min, Mul, MulAdd, Ne, Round, Sqrt};
        Some(match op {
            MulAdd => {
                let product = self.product(operation, args);
                self.on(Add, to, &[product, args[2]])
            }
            Min => {
                let minus_one = Source::Const(lane.round(-1.0));
                let negated = [0, 1].map(|at| self.on(Mul, lane, &[args[at], minus_one]));
                let most = self.on(Max, lane, &negated);
                self.on(Mul, lane, &[most, minus_one])
            }
            Convert | Eq | Ne | Lt | Le | Div | Sqrt | Floor | Ceil | Round if lane != F32 => {
                let (wide, is_mixed) = (self.widened(args, lane, F32), matches!(op, Convert | Eq | Ne | Lt | Le));
                if op == Convert && to == F32 {
                    return None;
                }
                self.is_narrowed = true;
                let result = match op {
                    Convert => self.convert(wide[0], F32, to),
                    _ => self.apply(Operation { op, lane: F32, to: if is_mixed { to } else { F32 } }, &wide),
                };
                self.is_narrowed = false;
                if is_mixed { result } else { self.convert(result, F32, to) }
            }
            Eq | Ne | Lt | Le => {
                let top = self.comparison(op, args[0], args[1]);
                self.mask(top, matches!(op, Eq | Le), to)
            }
            Div => self.emulated(ScalarOp::Div, args)?,
            Sqrt => self.emulated(ScalarOp::Sqrt, args)?,
            Floor => self.emulated(ScalarOp::Floor, args)?,
            Ceil => self.emulated(ScalarOp::Ceil, args)?,
            Round => self.emulated(ScalarOp::RoundEven, args)?,
            _ => return None,
        })
    }

    fn widened(&mut self, args: &[Source], lane: Lane, to: Lane) -> Vec<Source> {
        args.iter().map(|&arg| self.convert(arg, lane, to)).collect()
    }

    /// That of a multiply-add, in the lane of its result.
    pub(super) fn product(&mut self, Operation { lane, to, .. }: Operation, args: &[Source]) -> Source {
        let factors = self.widened(&args[..2], lane, to);
        self.on(LaneOp::Mul, to, &factors)
    }

    /// A half whose top bit says that `a < b` or `a != b`; for `Le` and `Eq`, that they do not hold.
    fn comparison(&mut self, op: LaneOp, a: Source, b: Source) -> Source {
        use LaneOp::{Add, And, Max, Mul, Or, Sub};
        let (a, b) = if op == LaneOp::Le { (b, a) } else { (a, b) };
        let difference = match b {
            Source::Const(0) => a,
            Source::Const(bits) => self.on(Add, F32, &[a, Source::Const(bits ^ 1 << 31)]),
            _ => self.on(Sub, F32, &[a, b]),
        };
        // The scale gives the least subnormal a high half that is not zero.
        let scaled = self.on(Mul, F32, &[difference, Source::Const(F32.round(16_777_216.0))]);
        let mut high = self.limbs(scaled, F32)[1];
        if matches!(op, LaneOp::Eq | LaneOp::Ne) {
            high = self.on(Or, U16, &[high, Source::Const(0x8000)]);
        }
        // Both have their top bit only from 0x8001 to 0xff80: below zero, and no NaN.
        let bounds = [Source::Const(0xffff), TO_NAN].map(|by| self.on(Add, U16, &[high, by]));
        let is_below = self.on(And, U16, &bounds);
        if op == LaneOp::Lt {
            return is_below;
        }
        // Equal infinities differ by NaN too, so the maximum tells whether an operand is one.
        let most = self.on(Max, F32, &[a, b]);
        let high = self.limbs(most, F32)[1];
        let magnitude = self.on(And, U16, &[high, Source::Const(0x7fff)]);
        let is_nan = self.on(Add, U16, &[magnitude, TO_NAN]);
        self.on(Or, U16, &[is_below, is_nan])
    }

    fn emulated(&mut self, op: ScalarOp, args: &[Source]) -> Option<Source> {
        let operand = |&arg: &Source| match arg {
            Source::Const(bits) => Operand::Bits(bits),
            _ if self.varies(arg) => Operand::Vector,
            _ => Operand::Number,
        };
        let body = waferc_legalize::emulation(op, &Vec::from_iter(args.iter().map(operand)), self.is_narrowed)?;
        let (mut code, mut values) = (LaneCode::default(), Vec::new());
        let result = code.lower(&body, &Vec::from_iter((0..args.len()).map(Source::Access)), &body.results)[0];
        let own = |values: &[Source], source| match source {
            Source::Access(at) => args[at],
            Source::Step(at) => values[at],
            other => other,
        };
        for step in &code.steps {
            let value = self.apply(step.op, &Vec::from_iter(step.args.iter().map(|&arg| own(&values, arg))));
            values.push(value);
        }
        Some(own(&values, result))
    }

    /// An integer as the nearest f32.
    pub(super) fn float_of(&mut self, limbs: &[Source], is_signed: bool) -> Source {
        let mut part = |at: usize| {
            if is_signed && at + 1 == limbs.len() {
                return self.convert(limbs[at], I16, F32);
            }
            let centred = self.on(LaneOp::Xor, U16, &[limbs[at], Source::Const(0x8000)]);
            let centred = self.convert(centred, I16, F32);
            self.on(LaneOp::Add, F32, &[centred, Source::Const(F32.round(32_768.0))])
        };
        match Vec::from_iter((0..limbs.len()).map(&mut part))[..] {
            [low, high] => self.on(LaneOp::MulAdd, F32, &[high, Source::Const(F32.round(65_536.0)), low]),
            ref only => only[0],
        }
    }
}
