//! Writes the instructions on registers and descriptors, and a helper for each lane operation that is no operator of CSL.

use waferc_fabric::isa::{Field, Inst, Lane, LaneOp, Operand, Operation, Reg, Stream};
use waferc_fabric::layout::Axis;

use super::queues::queue_name;
use super::{Program, number};
use crate::analysis::live::Variable;
use crate::analysis::streams::{Descriptor, Port, Value, fields};
use crate::text::joined;

/// The name of the helpers that load and store a lane.
pub fn memory_kind(lane: Lane, is_store: bool) -> String {
    let sign = if matches!(lane, Lane::I16 | Lane::I8) { "i" } else { "u" };
    if is_store || lane.bytes() == 4 { (8 * lane.bytes()).to_string() } else { format!("_{sign}{}", 8 * lane.bytes()) }
}

/// A lane's bits of an expression, as a register holds them.
pub fn extended(lane: Lane, bits: &str) -> String {
    let spare = 32 - 8 * lane.bytes();
    match lane {
        _ if spare == 0 => bits.into(),
        Lane::I16 | Lane::I8 => format!("((({bits}) << {spare}) >> {spare})"),
        _ => format!("(({bits}) & {:#x})", u32::MAX >> spare),
    }
}

impl Program<'_> {
    pub(super) fn scalar(&mut self, at: usize) {
        let (inst, live) = (self.analysis.flow.code[at], self.analysis.live.after[at]);
        let address = |this: &mut Self, base: Option<Reg>, offset: i32| match base {
            Some(base) if offset == 0 => this.register(base),
            Some(base) => format!("{} + {offset}", this.register(base)),
            None => offset.to_string(),
        };
        let color = |this: &mut Self, color| format!("colors[@as(u16, {})]", this.operand(color));
        let (variable, value) = match inst {
            Inst::Set { dst, .. }
            | Inst::Coordinate { dst, .. }
            | Inst::Scalar { dst, .. }
            | Inst::Load { dst, .. }
                if !live.has(Variable::Register(dst)) =>
            {
                return;
            }
            Inst::Describe { desc, field, .. } if !live.has(Variable::Field(desc, field)) => return,
            Inst::Set { .. } if self.literal(at + 1).is_some() => return,
            Inst::Set { dst, value } => (Variable::Register(dst), number(value)),
            Inst::Coordinate { dst, axis } => {
                let corner = self.corner[usize::from(axis == Axis::Y)];
                let shift = if corner > 0 { format!(" - {corner}") } else { String::new() };
                (Variable::Register(dst), format!("@as(i32, place_in.get_{axis}_coord()){shift}"))
            }
            Inst::Scalar { op, dst, a, b } => (Variable::Register(dst), self.arithmetic(op, [dst, a], b)),
            Inst::Load { lane, dst, base, offset } => {
                (Variable::Register(dst), format!("load{}({})", memory_kind(lane, false), address(self, base, offset)))
            }
            Inst::Receive { dst, queue } => {
                (Variable::Register(dst), format!("receive_{}()", queue_name(false, queue)))
            }
            Inst::Describe { desc, field, value } => (Variable::Field(desc, field), self.operand(value)),
            Inst::Open { desc, stream } => {
                let port = (Variable::Port(desc), Some(Operand::Imm(Port::of(stream).number() as i32)));
                let value = |field| match (Descriptor::opened(stream).get(field), stream, field) {
                    (_, Stream::Memory(base), Field::Base) => Some(base),
                    (Value::Known(value), ..) => Some(Operand::Imm(value)),
                    _ => None,
                };
                for (variable, value) in
                    fields().map(|field| (Variable::Field(desc, field), value(field))).chain([port])
                {
                    if let Some(value) = value.filter(|_| live.has(variable)) {
                        let line = format!("{} = {};", self.assigned(variable), self.operand(value));
                        self.out.line(line);
                    }
                }
                return;
            }
            _ => {
                let line = match inst {
                    Inst::Store { lane, src, base, offset } => {
                        format!(
                            "store{}({}, {});",
                            memory_kind(lane, true),
                            address(self, base, offset),
                            self.register(src)
                        )
                    }
                    Inst::Send { queue, src } => {
                        format!("@mov32({}(1), {});", queue_name(true, queue), self.register(src))
                    }
                    Inst::Control { queue } => format!("switch_all_{}();", queue_name(true, queue)),
                    Inst::Advance { queue } => format!("switch_own_{}();", queue_name(true, queue)),
                    Inst::BindOutput { queue, color: own } => {
                        format!("bind_{}({});", queue_name(true, queue), color(self, own))
                    }
                    Inst::Reroute { color: own, route } => {
                        format!("reroute({}, {});", color(self, own), self.operand(route))
                    }
                    other => unreachable!("`{other}` is control, a vector, or refused"),
                };
                return self.out.line(line);
            }
        };
        let variable = self.assigned(variable);
        self.out.line(format!("{variable} = {value};"));
    }

    fn arithmetic(
        &mut self,
        operation @ Operation { op, lane, .. }: Operation,
        [dst, a]: [Reg; 2],
        b: Operand,
    ) -> String {
        let (is_integer, first) = (matches!(lane, Lane::I32 | Lane::U32), self.register(a));
        let sign = match (op, b) {
            _ if lane.bytes() < 4 => None,
            (LaneOp::Move, _) => return first,
            (LaneOp::Add, Operand::Imm(by @ -0xffff..0)) if is_integer => return format!("{first} - {}", -by),
            (LaneOp::Shl, Operand::Imm(0..32)) => Some("<<"),
            (LaneOp::Shr, Operand::Imm(0..32)) if lane == Lane::I32 => Some(">>"),
            _ => operator(op).filter(|_| is_integer),
        };
        if let Some(sign) = sign {
            return format!("{first} {sign} {}", self.operand(b));
        }
        let mut arguments = vec![first];
        arguments.extend((op.arity() > 1).then(|| self.operand(b)));
        arguments.extend((op.arity() > 2).then(|| self.register(dst)));
        format!("{}({})", self.helper(operation), joined(arguments))
    }

    /// The name of a function that does an operation on the bits of registers.
    pub(super) fn helper(&mut self, operation: Operation) -> String {
        let name = operation.to_string().replace('.', "_");
        let parameters = joined(["a", "b", "c"][..operation.op.arity()].iter().map(|name| format!("{name}: i32")));
        self.library.declare(format!("fn {name}({parameters}) i32 {{\n  return {};\n}}", result(operation)));
        name
    }
}

/// That of an operation which is the same on the low bits of any integers.
fn operator(op: LaneOp) -> Option<&'static str> {
    use LaneOp::{Add, And, Mul, Or, Sub, Xor};
    [(Add, "+"), (Sub, "-"), (Mul, "*"), (And, "&"), (Or, "|"), (Xor, "^")]
        .into_iter()
        .find(|it| it.0 == op)
        .map(|it| it.1)
}

fn comparison(op: LaneOp) -> Option<&'static str> {
    use LaneOp::{Eq, Le, Lt, Ne};
    [(Eq, "=="), (Ne, "!="), (Lt, "<"), (Le, "<=")].into_iter().find(|it| it.0 == op).map(|it| it.1)
}

/// An operation's result from `a`, `b` and `c`.
fn result(operation @ Operation { op, lane, to }: Operation) -> String {
    let bits = 8 * lane.bytes();
    let unsigned = |name: &str| extended([Lane::U8, Lane::U16, Lane::U32][lane.bytes() / 2], name);
    let value = match op {
        LaneOp::Move => "a".into(),
        LaneOp::And | LaneOp::Or | LaneOp::Xor => format!("a {} b", operator(op).unwrap_or_default()),
        LaneOp::Shl => format!("shift_left(a, {})", unsigned("b")),
        LaneOp::Shr if matches!(lane, Lane::I32 | Lane::I16 | Lane::I8) => {
            format!("shift_signed({}, {})", extended(lane, "a"), unsigned("b"))
        }
        LaneOp::Shr => format!("shift_unsigned({}, {})", unsigned("a"), unsigned("b")),
        LaneOp::Popcount => format!("count_ones({})", unsigned("a")),
        LaneOp::Clz => format!("{bits} - count_digits({})", unsigned("a")),
        LaneOp::Abs if lane.is_float() => format!("a & {:#x}", u32::MAX >> (33 - bits)),
        _ if lane.is_float() => on_floats(operation),
        _ => on_integers(operation),
    };
    if to.is_float() && op == LaneOp::Convert { value } else { extended(to, &value) }
}

fn float_kind(lane: Lane) -> &'static str {
    if lane == Lane::F32 { "single" } else { "half" }
}

fn on_floats(Operation { op, lane, to }: Operation) -> String {
    let [a, b] = ["a", "b"].map(|name| format!("{}_of({name})", float_kind(lane)));
    let value = match op {
        _ if let Some(sign) = comparison(op) => return format!("mask({a} {sign} {b})"),
        LaneOp::MulAdd if to == Lane::F32 => return format!("fused_single({a}, {b}, c)"),
        LaneOp::MulAdd => return "fused_half(a, b, c)".into(),
        LaneOp::Div => format!("{a} / {b}"),
        LaneOp::Min => format!("-greater(-{a}, -{b})"),
        LaneOp::Max => format!("greater({a}, {b})"),
        LaneOp::Sqrt | LaneOp::Floor | LaneOp::Ceil => format!("math.{op}_f32({a})"),
        LaneOp::Round => format!("nearest_whole({a})"),
        LaneOp::Convert if to == Lane::U32 => return format!("natural_of({a})"),
        LaneOp::Convert if !to.is_float() => {
            let bits = 8 * to.bytes() - usize::from(!matches!(to, Lane::U16 | Lane::U8));
            let least = if bits % 8 == 0 { 0 } else { -1_i64 << bits };
            return format!("integer_of({a}, {least}, {})", (1_i64 << bits) - 1);
        }
        LaneOp::Convert => a,
        _ => format!("{a} {} {b}", operator(op).expect("the rest are sums and products")),
    };
    format!("{}_bits({value})", float_kind(to))
}

fn on_integers(Operation { op, lane, to }: Operation) -> String {
    let [a, b] = ["a", "b"].map(|name| extended(lane, name));
    let [x, y] =
        [&a, &b].map(|value| if lane == Lane::U32 { format!("@bitcast(u32, {value})") } else { value.clone() });
    match op {
        _ if let Some(sign) = comparison(op) => format!("mask({x} {sign} {y})"),
        _ if let Some(sign) = operator(op) => format!("a {sign} b"),
        LaneOp::MulAdd => "a * b + c".into(),
        LaneOp::Div if lane == Lane::U32 => format!("if (b == 0) -1 else @bitcast(i32, {x} / {y})"),
        LaneOp::Div => format!("quotient({a}, {b})"),
        LaneOp::Min => format!("if ({x} < {y}) a else b"),
        LaneOp::Max => format!("if ({x} < {y}) b else a"),
        LaneOp::Abs if lane == Lane::U32 => a,
        LaneOp::Abs => format!("if ({a} < 0) -a else a"),
        _ if to == Lane::F32 => format!("single_bits(@as(f32, {x}))"),
        _ if to.is_float() => format!("half_bits(to_round_once({a}, {}))", lane != Lane::U32),
        _ => a,
    }
}
