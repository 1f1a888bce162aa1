//! Writes a vector instruction that has a vector form, as a call of a builtin.

use waferc_fabric::isa::{Field, Inst, Lane, LaneOp, Operation, Place};
use waferc_fabric::target::{Csl, Form};

use super::Program;
use super::scalars::extended;
use super::vectors::Case;
use crate::analysis::Analysis;
use crate::analysis::held::{Motion, motion, operands};
use crate::analysis::live::Variable;
use crate::analysis::streams::{Port, descriptors};
use crate::text::joined;

/// The registers of a multiply-add's result, addend and factor, and the files that they are in.
const FILES: [(&str, &str); 3] = [("dest", "dsr_dest"), ("first", "dsr_src0"), ("second", "dsr_src1")];

/// The builtin of an operation, if it has one.
pub fn builtin(Operation { op, lane, to }: Operation) -> Option<String> {
    let letter = |lane: Lane| if lane == Lane::F32 { "s" } else { "h" };
    let is_half = |lane: Lane| lane.is_float() && lane.bytes() == 2;
    Some(match op {
        _ if lane.bytes() == 1 => return None,
        LaneOp::Move => format!("mov{}", 8 * lane.bytes()),
        LaneOp::Add | LaneOp::Sub | LaneOp::Mul | LaneOp::Max | LaneOp::Abs if lane.is_float() => {
            format!("f{op}{}", letter(lane))
        }
        LaneOp::MulAdd if lane.is_float() => format!("fmac{}{}", letter(lane), if lane == to { "" } else { "s" }),
        LaneOp::Convert if is_half(lane) && to == Lane::F32 => "fh2s".into(),
        LaneOp::Convert if lane == Lane::F32 && is_half(to) => "fs2h".into(),
        LaneOp::Convert if lane == Lane::I16 && to.is_float() => format!("xp162f{}", letter(to)),
        _ if lane.bytes() == 4 => return None,
        LaneOp::Add | LaneOp::Sub | LaneOp::And | LaneOp::Or | LaneOp::Xor => format!("{op}16"),
        LaneOp::Shl => "sll16".into(),
        LaneOp::Shr => if lane == Lane::I16 { "sar16" } else { "slr16" }.into(),
        LaneOp::Popcount => "popcnt".into(),
        LaneOp::Clz => "clz".into(),
        _ => return None,
    })
}

/// A register as an operand of a builtin.
fn value(operation: Operation, lane: Lane, register: &str) -> String {
    match lane {
        Lane::F32 if operation.op != LaneOp::Move => format!("@bitcast(f32, {register})"),
        _ if lane.bytes() == 4 => register.into(),
        _ if lane.is_float() && operation.half_formats().next().is_some() => format!("as_half({register})"),
        Lane::I16 => format!("@as(i16, {register})"),
        _ => format!("@as(u16, {register})"),
    }
}

impl Program<'_> {
    /// The number of a builtin in f32, as a literal, if the instruction before it sets a register for it alone.
    pub(super) fn literal(&self, at: usize) -> Option<String> {
        let Analysis { flow, parts, live, .. } = self.analysis;
        let &[Inst::Set { dst: reg, value }, inst @ Inst::Vector { op, dst: dst @ Place::Stream(_), sources, .. }] =
            flow.code.get(at.checked_sub(1)?..=at)?
        else {
            return None;
        };
        let is_builtin = op.op != LaneOp::Move
            && op.lane == Lane::F32
            && self.target.has_vector_form(op, Form::of(&dst, &sources))
            && builtin(op).is_some()
            && descriptors(inst).into_iter().all(|desc| self.stream(at, desc).ports() == [Port::Memory]);
        let is_own = sources.contains(&Some(Place::Reg(reg))) && !live.after[at].has(Variable::Register(reg));
        let is_entered =
            || parts.starts.contains(&at) || (0..flow.code.len()).any(|from| flow.target(from) == Some(at));
        // A literal is read as an f64, and then rounded again.
        let (number, text) = (f32::from_bits(value as u32), format!("{:?}", f32::from_bits(value as u32)));
        let is_exact = (number.is_normal() || value == 0) && text.parse::<f64>().is_ok_and(|it| it as f32 == number);
        let text = if text.contains('.') { text } else { text.replace('e', ".0e") };
        (is_builtin && is_own && is_exact && !is_entered()).then_some(text)
    }

    /// Starts a builtin on a microthread, or runs it.
    pub(super) fn start(&mut self, name: &str, arguments: Vec<String>, thread: Option<u8>) {
        let number = |thread: u8| {
            if self.numbering.csl == Csl::Wse3 {
                format!(", .ut_id = @get_ut_id({})", thread + 1)
            } else {
                String::new()
            }
        };
        let settings =
            thread.map(|thread| format!(".{{ .async = true, .activate = done_{thread}_id{} }}", number(thread)));
        thread.into_iter().for_each(|thread| self.out.line(format!("busy_{thread} = true;")));
        self.out.line(format!("@{name}({});", joined(arguments.into_iter().chain(settings))));
    }

    pub(super) fn call(&mut self, case @ &Case { at, op, .. }: &Case, name: &str) {
        let (Analysis { flow, streams, held, .. }, inst) = (self.analysis, self.analysis.flow.code[at]);
        if let Some((register, (all, Place::Reg(factor)))) = held.registers.get(&at).zip(operands(flow.code[at])) {
            held.loads.get(&at).into_iter().flatten().for_each(|&first| self.load_registers(first));
            for ((file, _), (desc, bytes)) in FILES.into_iter().zip(all).filter(|_| !held.loads.contains_key(&at)) {
                if motion(streams, at, desc, inst) == Motion::Jumps {
                    let base = self.field(at, desc, Field::Base);
                    self.out.line(format!("@set_dsr_base_addr({file}{register}, at{}({base}));", 8 * bytes));
                }
            }
            let factor = self.literal(at).unwrap_or_else(|| value(op, op.lane, &self.register(factor)));
            return self.out.line(format!("@{name}(dest{register}, first{register}, second{register}, {factor});"));
        }
        let mut arguments = self.places(case, |lane, register| value(op, lane, register));
        if op.op == LaneOp::MulAdd {
            // CSL takes the addend, the stream that is a factor, and then the number.
            let number = usize::from(matches!(case.sources[1], Place::Reg(_)));
            arguments = [2, 1 - number, number, 3].map(|at| arguments[at].clone()).to_vec();
        }
        arguments.rotate_right(1);
        self.start(name, arguments, case.thread);
    }

    /// Loads the streams of a run of multiply-adds, of which this is the first, into descriptor registers.
    pub(super) fn load_registers(&mut self, first: usize) {
        let (register, inst) = (self.analysis.held.registers[&first], self.analysis.flow.code[first]);
        for ((name, file), (desc, bytes)) in FILES.into_iter().zip(operands(inst).expect("it is a multiply-add").0) {
            self.library.declare(format!("const {name}{register} = @get_dsr({file}, {register});"));
            let goes_on = if motion(&self.analysis.streams, first, desc, inst) == Motion::Continues {
                ", .{ .save_address = true }"
            } else {
                ""
            };
            let line = format!("@load_to_dsr({name}{register}, {}{goes_on});", self.memory(first, desc, bytes));
            self.out.line(line);
        }
    }

    pub(super) fn accumulate(&mut self, case @ &Case { op, dst, .. }: &Case, name: &str) {
        let (Place::Reg(sum), Some((desc, lane))) = (dst, case.streams().next()) else { return };
        let stream = self.descriptor(case, desc, lane);
        let (cell, bits) = match (op.op, lane.bytes()) {
            (LaneOp::Move, 4) => ("word", "word".into()),
            (LaneOp::Move, _) => ("half_word", extended(lane, "@as(i32, half_word)")),
            (_, 4) => ("single_sum", "@bitcast(i32, single_sum)".into()),
            _ => ("half_sum", "@as(i32, @bitcast(u16, half_sum))".into()),
        };
        if op.op == LaneOp::Move {
            self.out.line(format!("@{name}(&{cell}, {stream});"));
        } else {
            let first = value(op, lane, &self.register(sum));
            self.out.line(format!("{cell} = {first};"));
            self.out.line(format!("@{name}(&{cell}, {cell}, {stream});"));
        }
        let sum = self.assigned(Variable::Register(sum));
        self.out.line(format!("{sum} = {bits};"));
    }
}
