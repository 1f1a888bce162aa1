//! Operators and conversions on scalars. Those of fixed width follow the machine's lanes.

use waferc_fabric::isa::{Lane, LaneOp, Operation};

use super::types::{Abstract, Type, is_signed};
use super::value::{Value, Word};
use super::{Compiler, Outcome};
use crate::program::{Function, Relation};
use crate::syntax::Operator;

pub(super) const ZERO: Word = Word::Known(0);

pub(super) fn sign_bit(lane: Lane) -> Word {
    Word::Known(1 << (8 * lane.bytes() - 1))
}

/// A comparison's relation, and whether it takes its operands the other way round.
fn relation(operator: Operator) -> Option<(Relation, bool)> {
    Some(match operator {
        Operator::Eq => (Relation::Eq, false),
        Operator::Ne => (Relation::Ne, false),
        Operator::Lt | Operator::Gt => (Relation::Lt, operator == Operator::Gt),
        Operator::Le | Operator::Ge => (Relation::Le, operator == Operator::Ge),
        _ => return None,
    })
}

fn compare<T: PartialOrd>(operator: Operator, a: T, b: T) -> Option<Value> {
    let (relation, is_turned) = relation(operator)?;
    Some(Value::bool(if is_turned { relation.of(b, a) } else { relation.of(a, b) }))
}

fn exact(operator: Operator, a: i128, b: i128) -> Option<Value> {
    let amount = || u32::try_from(b).ok();
    compare(operator, a, b).or_else(|| {
        Some(Value::Int(match operator {
            Operator::Add => a.checked_add(b)?,
            Operator::Sub => a.checked_sub(b)?,
            Operator::Mul => a.checked_mul(b)?,
            Operator::Div => a.checked_div(b)?,
            Operator::Rem => a.checked_rem(b)?,
            Operator::Shl => a.checked_mul(2_i128.checked_pow(amount()?)?)?,
            Operator::Shr => a >> amount()?.min(127),
            Operator::BitAnd => a & b,
            Operator::BitOr => a | b,
            _ => a ^ b,
        }))
    })
}

fn double(operator: Operator, a: f64, b: f64) -> Option<Value> {
    compare(operator, a, b).or_else(|| {
        let result = match operator {
            Operator::Add => a + b,
            Operator::Sub => a - b,
            Operator::Mul => a * b,
            Operator::Div => a / b,
            _ => return None,
        };
        result.is_finite().then(|| Value::Float(result.to_bits()))
    })
}

impl Compiler<'_> {
    pub fn lane_op(&mut self, op: LaneOp, lane: Lane, a: Word, b: Word) -> Outcome {
        self.apply(Type::Number(lane), Function::of(Operation::new(op, lane)), a, b)
    }

    pub fn unary(&mut self, symbol: &str, operand: Value) -> Outcome {
        match (symbol, operand.clone()) {
            ("-", Value::Int(_)) => self.binary(Operator::Sub, Value::Int(0), operand),
            ("-", Value::Float(bits)) => Ok(Value::Float(bits ^ 1 << 63)),
            ("-", Value::Scalar(ty @ Type::Number(lane), word)) if lane.is_float() => {
                self.apply(ty, Function::Xor, word, sign_bit(lane))
            }
            ("-", Value::Scalar(ty @ Type::Number(lane), word)) => self.apply(ty, Function::Sub(lane), ZERO, word),
            ("!", Value::Scalar(Type::Bool, word)) => {
                self.apply(Type::Bool, Function::Compare(Relation::Eq, Lane::U8), word, ZERO)
            }
            ("~", Value::Scalar(ty, word)) if let Some(lane) = ty.integer() => {
                self.apply(ty, Function::Xor, word, Word::Known(lane.extend(u32::MAX)))
            }
            _ => Err(format!("`{symbol}` does not apply to `{}`; convert it with `@as`", operand.ty()))?,
        }
    }

    pub fn binary(&mut self, operator: Operator, left: Value, right: Value) -> Outcome {
        let (symbol, types) = (operator.spelling(), [left.ty(), right.ty()]);
        let undefined = || format!("this `{symbol}` has no finite result; check its operands");
        let unfit = || {
            format!(
                "`{symbol}` does not apply to `{}` and `{}`; convert with `@as` to one type that has it",
                types[0], types[1]
            )
        };
        let is_shift = matches!(operator, Operator::Shl | Operator::Shr);
        if matches!(operator, Operator::Div | Operator::Rem) && right.as_integer() == Some(0) {
            return Err("this divides by zero; check the divisor".into());
        }
        let (ty, a, b) = match (&left, &right) {
            (Value::Int(a), Value::Int(b)) => return Ok(exact(operator, *a, *b).ok_or_else(undefined)?),
            (Value::Float(a), Value::Float(b)) => {
                return Ok(double(operator, f64::from_bits(*a), f64::from_bits(*b)).ok_or_else(undefined)?);
            }
            (Value::String(a), Value::String(b)) if matches!(operator, Operator::Eq | Operator::Ne) => {
                return Ok(Value::bool((a == b) == (operator == Operator::Eq)));
            }
            (_, Value::Scalar(amount, _)) if is_shift && amount.integer().is_none_or(is_signed) => {
                return Err(format!("a shift's amount must be unsigned, and not `{amount}`; convert it with `@as`"))?;
            }
            (Value::Int(a), _) if is_shift && let Some(b) = right.as_integer() => {
                return Ok(exact(operator, *a, b).ok_or_else(undefined)?);
            }
            (Value::Scalar(ty, a), Value::Scalar(other, b)) if ty == other || is_shift => (ty.clone(), *a, *b),
            (Value::Scalar(ty, a), Value::Int(_)) if is_shift => (ty.clone(), *a, right.word(&Type::U16)?),
            (Value::Scalar(ty, a), Value::Int(_) | Value::Float(_)) if ty.lane().is_some() => {
                (ty.clone(), *a, right.word(ty)?)
            }
            (Value::Int(_) | Value::Float(_), Value::Scalar(ty, b)) if ty.lane().is_some() && !is_shift => {
                (ty.clone(), left.word(ty)?, *b)
            }
            _ => Err(unfit())?,
        };
        let (lane, is_number) = (ty.lane().ok_or_else(unfit)?, matches!(ty, Type::Number(_)));
        if let Some((relation, is_turned)) = relation(operator) {
            if !is_number && matches!(relation, Relation::Lt | Relation::Le) {
                return Err(unfit())?;
            }
            let (a, b) = if is_turned { (b, a) } else { (a, b) };
            return self.apply(Type::Bool, Function::Compare(relation, lane), a, b);
        }
        let of = |op| Function::of(Operation::new(op, lane));
        let function = match (operator, lane.is_float()) {
            _ if !is_number => Err(unfit())?,
            (Operator::Add, true) => of(LaneOp::Add),
            (Operator::Sub, true) => of(LaneOp::Sub),
            (Operator::Mul, true) => of(LaneOp::Mul),
            (Operator::Div, _) => of(LaneOp::Div),
            (_, true) => Err(unfit())?,
            (Operator::Add, _) => Function::Add(lane),
            (Operator::Sub, _) => Function::Sub(lane),
            (Operator::Mul, _) => Function::Mul(lane),
            (Operator::Shl, _) => of(LaneOp::Shl),
            (Operator::Shr, _) => of(LaneOp::Shr),
            (Operator::BitAnd, _) => Function::And,
            (Operator::BitOr, _) => Function::Or,
            (Operator::BitXor, _) => Function::Xor,
            _ => {
                let quotient = self.compute(of(LaneOp::Div), a, b)?;
                let product = self.compute(Function::Mul(lane), quotient, b)?;
                return self.apply(ty, Function::Sub(lane), a, product);
            }
        };
        self.apply(ty, function, a, b)
    }

    /// `@as`.
    pub fn convert(&mut self, wanted: &Type, value: Value) -> Outcome {
        match (wanted, &value) {
            _ if value.ty() == *wanted && wanted.words().is_some_and(|words| words == 1) => Ok(value),
            (Type::Abstract(Abstract::ComptimeInt), _) => Ok(Value::Int(value.integer()?)),
            (Type::Number(to), _) if let Some(number) = value.as_integer().filter(|_| !to.is_float()) => {
                Ok(Value::fitted(*to, number)?)
            }
            (Type::Number(to), Value::Int(number)) => Ok(Value::rounded(*to, *number as f64)?),
            (Type::Number(to), Value::Float(bits)) if to.is_float() => Ok(Value::rounded(*to, f64::from_bits(*bits))?),
            (Type::Number(to), Value::Float(bits)) => Ok(Value::fitted(*to, f64::from_bits(*bits) as i128)?),
            (Type::Bool, Value::Int(number)) => Ok(Value::bool(*number != 0)),
            (Type::Bool, Value::Float(bits)) => Ok(Value::bool(f64::from_bits(*bits) != 0.0)),
            (Type::Bool, Value::Scalar(Type::Number(lane), word)) => {
                self.apply(Type::Bool, Function::Compare(Relation::Ne, *lane), *word, ZERO)
            }
            (&Type::Number(to), Value::Scalar(from @ (Type::Number(_) | Type::Bool), word)) => {
                let lane = from.stored_lane()?;
                let is_exact = !lane.is_float() && !to.is_float();
                let function = if is_exact {
                    Function::Extend(to)
                } else {
                    Function::of(Operation { op: LaneOp::Convert, lane, to })
                };
                self.apply(wanted.clone(), function, *word, ZERO)
            }
            _ => Err(format!(
                "`@as` converts only numbers and `bool`, and not `{}` to `{wanted}`; remove it",
                value.ty()
            ))?,
        }
    }

    pub fn bitcast(&mut self, wanted: &Type, value: &Value) -> Outcome {
        match (wanted, value) {
            (Type::Number(to), Value::Scalar(Type::Number(from), word)) if to.bytes() == from.bytes() => {
                if to.extend(u32::MAX) != from.extend(u32::MAX) {
                    return self.apply(wanted.clone(), Function::Extend(*to), *word, ZERO);
                } else if let Word::Held(_) = word {
                    self.check_format(wanted)?;
                }
                Ok(Value::Scalar(wanted.clone(), *word))
            }
            _ => Err(format!(
                "`@bitcast` needs two numeric types of one width, and not `{}` and `{wanted}`; convert with `@as` first",
                value.ty()
            ))?,
        }
    }
}
