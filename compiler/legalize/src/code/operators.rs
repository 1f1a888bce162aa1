//! Rust's operators on [`Val`]. A number beside a value takes that value's type.

use std::ops;

use waferc_ir::ScalarOp;

use super::Val;

pub trait Operand<'a>: Copy {
    fn beside(self, other: Val<'a>) -> Val<'a>;
}

impl<'a> Operand<'a> for Val<'a> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'a> Operand<'a> for f64 {
    fn beside(self, other: Val<'a>) -> Val<'a> {
        other.code.number(self, other.element())
    }
}

/// An integer stands for bits.
impl<'a> Operand<'a> for i64 {
    fn beside(self, other: Val<'a>) -> Val<'a> {
        other.code.constant(self as u64, other.element())
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $op:ident),*) => {$(
        impl<'a, T: Operand<'a>> ops::$operator<T> for Val<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(ScalarOp::$op, other)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Sub, Mul mul Mul, Div div Div);
operators!(BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl ShiftLeft, Shr shr ShiftRightLogical);

macro_rules! number_first {
    ($($number:ident $operator:ident $method:ident),*) => {$(
        impl<'a> ops::$operator<Val<'a>> for $number {
            type Output = Val<'a>;

            fn $method(self, other: Val<'a>) -> Val<'a> {
                other.like(self).binary(ScalarOp::$operator, other)
            }
        }
    )*};
}

number_first!(f64 Sub sub, f64 Div div, i64 Sub sub);

impl ops::Neg for Val<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(ScalarOp::Neg)
    }
}

impl ops::Not for Val<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(ScalarOp::Not)
    }
}

macro_rules! methods {
    ($($unary:ident $of_one:ident),*; $($binary:ident $of_two:ident),*) => {
        impl<'a> Val<'a> {
            $(pub fn $unary(self) -> Self {
                self.unary(ScalarOp::$of_one)
            })*

            $(pub fn $binary(self, other: impl Operand<'a>) -> Self {
                self.binary(ScalarOp::$of_two, other)
            })*
        }
    };
}

methods!(
    abs Abs, sqrt Sqrt, floor Floor, round RoundEven, clz Clz;
    min Min, max Max, eq Eq, ne Ne, lt Lt, le Le, sar ShiftRightArithmetic
);
