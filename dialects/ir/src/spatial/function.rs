//! The functions that a kernel applies to numbers and to vectors, each as a scalar body of `prim`.

use std::f64::consts::{LN_2, LN_10};

use strum::{Display, EnumString};

use crate::{Body, Element, Scalar, ScalarOp};

/// An op of MLIR's `math` dialect, by its name there, or the select of vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
#[rustfmt::skip]
pub enum Function {
    Exp, Exp2, Expm1, Log, Log2, Log10, Log1p, PowF, Sqrt, Rsqrt, Cbrt,
    Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Erf, Erfc,
    AbsF, CopySign, Fma, Floor, Ceil, Trunc, Round, RoundEven,
    AbsI, Ctlz, Ctpop,
    /// A mask of any type, the value where that is not zero, and the value where it is.
    Select,
}

impl Function {
    pub fn arity(self) -> usize {
        match self {
            Self::Fma | Self::Select => 3,
            Self::PowF | Self::Atan2 | Self::CopySign => 2,
            _ => 1,
        }
    }

    /// Whether it takes integers, and not floats. A select takes both.
    pub fn is_on_integers(self) -> bool {
        matches!(self, Self::AbsI | Self::Ctlz | Self::Ctpop)
    }

    /// The body for sources of these types. Unless it `fuses`, `fma` rounds its product too.
    pub fn body(self, sources: &[Element], fuses: bool) -> Body {
        Body::build(sources, |body, args| vec![self.apply(body, args, fuses)])
    }

    fn apply(self, body: &mut Body, args: &[Scalar], fuses: bool) -> Scalar {
        let (x, element) = (args[0], body.element(args[args.len() - 1]));
        let op = match self {
            Self::Exp2 => {
                let two = body.number(2.0, element);
                return body.apply(ScalarOp::Pow, &[two, x]);
            }
            Self::Log2 | Self::Log10 => {
                return in_f32(body, args, |body, args| {
                    let natural = body.apply(ScalarOp::Log, args);
                    let of_base = body.number(if self == Self::Log2 { LN_2 } else { LN_10 }, Element::F32);
                    body.apply(ScalarOp::Div, &[natural, of_base])
                });
            }
            Self::Fma if fuses => return in_f32(body, args, |body, args| body.apply(ScalarOp::MulAdd, args)),
            Self::Fma => {
                return in_f32(body, args, |body, args| {
                    let product = body.apply(ScalarOp::Mul, &args[..2]);
                    body.apply(ScalarOp::Add, &[product, args[2]])
                });
            }
            Self::CopySign => return with_sign_of(body, x, args[1]),
            Self::Trunc => {
                let magnitude = body.apply(ScalarOp::Abs, args);
                let whole = body.apply(ScalarOp::Floor, &[magnitude]);
                return with_sign_of(body, whole, x);
            }
            Self::Select => {
                let zero = body.number(0.0, body.element(x));
                let is_set = body.apply(ScalarOp::Ne, &[x, zero]);
                return body.apply(ScalarOp::Select, &[is_set, args[1], args[2]]);
            }
            Self::PowF => ScalarOp::Pow,
            Self::AbsF | Self::AbsI => ScalarOp::Abs,
            Self::Round => ScalarOp::RoundAway,
            Self::RoundEven => ScalarOp::RoundEven,
            Self::Ctlz => ScalarOp::Clz,
            Self::Ctpop => ScalarOp::Popcount,
            _ => self.to_string().parse().expect("`prim` has the others by the same names"),
        };
        body.apply(op, args)
    }
}

/// Widens 16-bit floats first, so that the result is rounded to their type only once.
fn in_f32(body: &mut Body, args: &[Scalar], compute: impl FnOnce(&mut Body, &[Scalar]) -> Scalar) -> Scalar {
    let wide = Vec::from_iter(args.iter().map(|&arg| body.convert(arg, Element::F32)));
    let result = compute(body, &wide);
    body.convert(result, body.element(args[0]))
}

fn with_sign_of(body: &mut Body, value: Scalar, signed: Scalar) -> Scalar {
    let (element, magnitude) = (body.element(value), body.apply(ScalarOp::Abs, &[value]));
    let minus_zero = body.number(-0.0, element);
    let bits = if element == Element::F32 { Element::U32 } else { Element::U16 };
    let [magnitude, signed, mask] = [magnitude, signed, minus_zero].map(|float| body.bitcast(float, bits));
    let sign = body.apply(ScalarOp::And, &[signed, mask]);
    let joined = body.apply(ScalarOp::Or, &[magnitude, sign]);
    body.bitcast(joined, element)
}
