//! Writes a vector instruction: as a builtin where it has a vector form, and otherwise as `@map` or a loop.

use waferc_fabric::isa::{Desc, Field, Inst, Lane, LaneOp, Operation, Place};
use waferc_fabric::target::{Csl, Form};

use super::queues::queue_name;
use super::scalars::{extended, memory_kind};
use super::{Program, number};
use crate::Refusal;
use crate::analysis::Analysis;
use crate::analysis::held::{Motion, motion, operands};
use crate::analysis::live::Variable;
use crate::analysis::streams::{Descriptor, Port, Value, descriptors};
use crate::text::joined;

/// The SDK takes this length for one that never ends.
const ENDLESS: i32 = 32_767;
/// The registers of a multiply-add's result, addend and factor, and the files that they are in.
const FILES: [(&str, &str); 3] = [("dest", "dsr_dest"), ("first", "dsr_src0"), ("second", "dsr_src1")];

/// A vector instruction, with one port for each of its descriptors.
pub struct Case {
    pub at: usize,
    pub op: Operation,
    pub dst: Place,
    pub sources: Vec<Place>,
    pub thread: Option<u8>,
    ports: Vec<(Desc, Port)>,
}

impl Case {
    pub fn port(&self, desc: Desc) -> Port {
        self.ports.iter().find(|own| own.0 == desc).expect("it is one of the instruction's").1
    }

    /// Each stream with its lane, the result's first.
    pub fn streams(&self) -> impl Iterator<Item = (Desc, Lane)> {
        let sources = self.sources.iter().enumerate().map(|(at, &place)| (place, self.op.source_lane(at)));
        let all = [(self.dst, self.op.to)].into_iter().chain(sources);
        all.filter_map(|(place, lane)| if let Place::Stream(desc) = place { Some((desc, lane)) } else { None })
    }

    /// Whether it could run without a fault. The analysis does not know which ports go together.
    fn is_possible(&self) -> bool {
        let suits = |(desc, lane): (Desc, Lane)| match self.port(desc) {
            Port::Queue { is_output, packed, .. } => {
                let place = Place::Stream(desc);
                (if is_output { !self.sources.contains(&place) } else { self.dst != place })
                    && (!packed || lane.bytes() == 2)
            }
            Port::Memory => true,
        };
        self.streams().all(suits) && (self.thread.is_none() || self.ports.iter().any(|own| own.1 != Port::Memory))
    }

    fn inputs(&self) -> Vec<Desc> {
        let is_input = |desc: &Desc| matches!(self.port(*desc), Port::Queue { is_output: false, .. });
        self.streams().map(|stream| stream.0).filter(is_input).collect()
    }
}

/// The builtin of an operation, if it has one.
fn builtin(Operation { op, lane, to }: Operation) -> Option<String> {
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
    pub(super) fn vector(&mut self, at: usize) -> Result<(), Refusal> {
        let inst @ Inst::Vector { op, dst, sources, thread } = self.analysis.flow.code[at] else { return Ok(()) };
        let mut choices = vec![Vec::new()];
        for desc in descriptors(inst) {
            let ports = self.stream(at, desc).ports();
            let with =
                |so_far: &Vec<_>| Vec::from_iter(ports.iter().map(|&port| [&so_far[..], &[(desc, port)]].concat()));
            choices = choices.iter().flat_map(with).collect();
        }
        let case = |ports| Case { at, op, dst, sources: sources.into_iter().flatten().collect(), thread, ports };
        let cases = Vec::from_iter(choices.into_iter().map(case).filter(Case::is_possible));
        if cases.is_empty() {
            return Err(self.refusal(at, format_args!("has `{inst}`, which always faults"), "`waferc check` says why"));
        }
        for (index, case) in cases.iter().enumerate() {
            let chosen = Vec::from_iter(case.ports.iter().filter(|own| self.stream(at, own.0).ports().len() > 1));
            let tests = chosen
                .into_iter()
                .map(|&(desc, port)| format!("{} == {}", self.variable(Variable::Port(desc)), port.number()));
            let tests = Vec::from_iter(tests).join(" and ");
            match index {
                _ if cases.len() == 1 => {}
                0 => self.out.line(format!("if ({tests}) {{")),
                _ if index + 1 == cases.len() => self.out.line("} else {"),
                _ => self.out.line(format!("}} else if ({tests}) {{")),
            }
            self.unless_empty(case)?;
        }
        (cases.len() > 1).then(|| self.out.line("}"));
        for desc in descriptors(inst) {
            let base = Variable::Field(desc, Field::Base);
            if self.stream(at, desc).steps() && self.analysis.live.after[at].has(base) {
                let [old, step] = [Field::Base, Field::Step].map(|field| self.field(at, desc, field));
                let line = format!("{} = {old} + {step};", self.assigned(base));
                self.out.line(line);
            }
        }
        Ok(())
    }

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

    pub(super) fn stream(&self, at: usize, desc: Desc) -> Descriptor {
        *self.analysis.streams.get(at, desc)
    }

    pub(super) fn field(&mut self, at: usize, desc: Desc, field: Field) -> String {
        match self.stream(at, desc).get(field) {
            Value::Known(value) => number(value),
            Value::Absent => "1".into(),
            Value::Varies => self.variable(Variable::Field(desc, field)),
        }
    }

    /// The lengths of one of a case's streams: of one whose lengths are known, if there is any.
    pub(super) fn lengths(&self, case: &Case) -> (Desc, Vec<(Field, Value)>) {
        let of = |(desc, _)| {
            let (stream, is_queue) = (self.stream(case.at, desc), case.port(desc) != Port::Memory);
            let fields = (0..if is_queue { 1 } else { stream.rank() }).map(Field::Length);
            (desc, Vec::from_iter(fields.map(|field| (field, stream.get(field)))))
        };
        let varying = |own: &(Desc, Vec<(Field, Value)>)| own.1.iter().filter(|it| it.1 == Value::Varies).count();
        case.streams().map(of).min_by_key(varying).expect("a vector instruction has a stream")
    }

    /// The number of a case's elements.
    pub(super) fn total(&mut self, case: &Case) -> String {
        let (desc, lengths) = self.lengths(case);
        Vec::from_iter(lengths.into_iter().map(|(field, _)| self.field(case.at, desc, field))).join(" * ")
    }

    /// No source says what a builtin does with a length of 0, so none is given one.
    fn unless_empty(&mut self, case: &Case) -> Result<(), Refusal> {
        let (desc, lengths) = self.lengths(case);
        if lengths.iter().any(|it| it.1 == Value::Known(0)) {
            return Ok(());
        } else if let Some((_, Value::Known(length))) =
            lengths.iter().find(|it| matches!(it.1, Value::Known(ENDLESS..)))
        {
            let cause = format_args!("streams {length} elements at once, and CSL fewer than {ENDLESS}");
            return Err(self.refusal(case.at, cause, "use a larger --region, so that each PE has fewer"));
        }
        let varying = Vec::from_iter(lengths.iter().filter(|it| it.1 == Value::Varies));
        let tests = Vec::from_iter(varying.iter().map(|it| format!("{} != 0", self.field(case.at, desc, it.0))));
        (!tests.is_empty()).then(|| self.out.line(format!("if ({}) {{", tests.join(" and "))));
        self.case(case)?;
        (!tests.is_empty()).then(|| self.out.line("}"));
        Ok(())
    }

    fn case(&mut self, case @ &Case { at, op, dst, ref sources, thread, .. }: &Case) -> Result<(), Refusal> {
        let (form, inputs) = (Form::of(&dst, &Vec::from_iter(sources.iter().copied().map(Some))), case.inputs());
        // A builtin would read a queue once for each operand that names it.
        let reads_once = inputs.len() < 2 || inputs[0] != inputs[1] && self.numbering.csl == Csl::Wse2;
        let has_bytes = case.streams().any(|stream| stream.1.bytes() == 1);
        let is_packed = case.streams().any(|stream| matches!(case.port(stream.0), Port::Queue { packed: true, .. }));
        match (builtin(op).filter(|_| reads_once && self.target.has_vector_form(op, form)), thread) {
            (Some(name), None) if form.accumulates => self.accumulate(case, &name),
            (Some(name), _) if !form.accumulates => self.call(case, &name),
            (None, Some(thread)) if has_bytes && op.op == LaneOp::Move && !form.accumulates => self.stage(case, thread),
            (_, Some(_)) => {
                let remedy = "leave `async` out, or compute into a buffer and copy that";
                return Err(self.refusal(
                    at,
                    format_args!("runs `{op}` on a microthread, in a form that CSL lacks"),
                    remedy,
                ));
            }
            _ if reads_once && !has_bytes && !is_packed && !form.accumulates => self.map(case),
            _ => self.element_loop(case),
        }
        Ok(())
    }

    /// A stream in memory as a descriptor of CSL.
    fn memory(&mut self, at: usize, desc: Desc, bytes: usize) -> String {
        let (stream, bits) = (self.stream(at, desc), 8 * bytes);
        let mut arguments = Vec::from_iter(stream.shape().map(|field| self.field(at, desc, field)));
        arguments.rotate_right(1);
        match (stream.rank(), stream.get(Field::Stride(0))) {
            (1, Value::Known(1)) => format!("row{bits}({})", joined(&arguments[..2])),
            (1, Value::Known(-128..=127)) => format!("strided{bits}({})", joined(arguments)),
            (1, _) => format!("box2_{bits}({}, 1, 0)", joined(arguments)),
            (rank, _) => format!("box{rank}_{bits}({})", joined(arguments)),
        }
    }

    pub(super) fn descriptor(&mut self, case: &Case, desc: Desc, lane: Lane) -> String {
        let Port::Queue { queue, is_output, packed } = case.port(desc) else {
            return self.memory(case.at, desc, lane.bytes());
        };
        let length = self.field(case.at, desc, Field::Length(0));
        format!("{}{}({length})", queue_name(is_output, queue), if packed { "_packed" } else { "" })
    }

    /// The sources and then the result, with each register as `typed` makes it.
    fn places(&mut self, case: &Case, typed: impl Fn(Lane, &str) -> String) -> Vec<String> {
        let sources = case.sources.iter().enumerate().map(|(at, &place)| (place, case.op.source_lane(at)));
        let place = |(place, lane)| match place {
            Place::Stream(desc) => self.descriptor(case, desc, lane),
            Place::Reg(reg) => self.literal(case.at).unwrap_or_else(|| typed(lane, &self.register(reg))),
        };
        sources.chain([(case.dst, case.op.to)]).map(place).collect()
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

    fn call(&mut self, case @ &Case { at, op, .. }: &Case, name: &str) {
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

    fn accumulate(&mut self, case @ &Case { op, dst, .. }: &Case, name: &str) {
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

    fn map(&mut self, case @ &Case { op, .. }: &Case) {
        let mut name = self.helper(op);
        if op.lane.bytes() < 4 || op.to.bytes() < 4 {
            let ty = |lane: Lane| if lane.bytes() == 4 { "i32" } else { "u16" };
            let names = || ["a", "b", "c"].into_iter().take(op.op.arity());
            let parameters =
                joined(names().enumerate().map(|(at, name)| format!("{name}: {}", ty(op.source_lane(at)))));
            let (arguments, result) = (joined(names().map(|name| format!("@as(i32, {name})"))), ty(op.to));
            self.library.declare(format!(
                "fn each_{name}({parameters}) {result} {{\n  return @as({result}, {name}({arguments}));\n}}"
            ));
            name = format!("each_{name}");
        }
        let typed = |lane: Lane, register: &str| {
            if lane.bytes() == 4 { register.into() } else { format!("@as(u16, {register})") }
        };
        let line = format!("@map({name}, {});", joined(self.places(case, typed)));
        self.out.line(line);
    }

    /// The address of element `index` of a stream in memory.
    pub(super) fn address(&mut self, at: usize, desc: Desc, bytes: usize) -> String {
        let (rank, mut inner) = (self.stream(at, desc).rank(), "index".to_owned());
        let mut terms = vec![self.field(at, desc, Field::Base)];
        for dim in 0..rank {
            let [length, stride] = [Field::Length(dim), Field::Stride(dim)].map(|field| self.field(at, desc, field));
            let own = if dim + 1 < rank { format!("({inner} % {length})") } else { inner.clone() };
            let factors = [own, stride, bytes.to_string()].into_iter().filter(|factor| factor != "1");
            terms.push(Vec::from_iter(factors).join(" * "));
            inner = format!("({inner} / {length})");
        }
        terms.join(" + ")
    }

    /// Writes `body` for each `index`, with a variable for each of these names that lasts from one to the next.
    pub(super) fn each_element(&mut self, total: &str, lasting: &[String], body: &[String]) {
        self.out.line("{");
        lasting
            .iter()
            .map(String::as_str)
            .chain(["index"])
            .for_each(|name| self.out.line(format!("var {name}: i32 = 0;")));
        self.out.line(format!("while (index < {total}) : (index += 1) {{"));
        body.iter().map(String::as_str).chain(["}", "}"]).for_each(|line| self.out.line(line));
    }

    /// For what `@map` cannot stream: bytes, packed words, a queue that is read twice, and a sum in a register.
    fn element_loop(&mut self, case @ &Case { at, op, dst, .. }: &Case) {
        let (total, mut lasting, mut body, mut arguments) = (self.total(case), Vec::new(), Vec::new(), Vec::new());
        for (position, &source) in case.sources.iter().enumerate() {
            let lane = op.source_lane(position);
            arguments.push(match source {
                Place::Reg(reg) => self.register(reg),
                Place::Stream(desc) if let Port::Queue { queue, packed, .. } = case.port(desc) => {
                    let (name, receive) = (format!("{desc}_word"), format!("receive_{}()", queue_name(false, queue)));
                    let next =
                        if packed { format!("if ((index & 1) == 0) {receive} else {name} >> 16") } else { receive };
                    if !lasting.contains(&name) {
                        body.push(format!("{name} = {next};"));
                        lasting.push(name.clone());
                    }
                    name
                }
                Place::Stream(desc) => {
                    format!("load{}({})", memory_kind(lane, false), self.address(at, desc, lane.bytes()))
                }
            });
        }
        let result = format!("{}({})", self.helper(op), joined(arguments));
        match dst {
            Place::Reg(reg) => body.push(format!("{} = {result};", self.register(reg))),
            Place::Stream(desc) => match case.port(desc) {
                Port::Memory => body.push(format!(
                    "store{}({}, {result});",
                    memory_kind(op.to, true),
                    self.address(at, desc, op.to.bytes())
                )),
                Port::Queue { queue, packed: false, .. } => {
                    body.push(format!("@mov32({}(1), {result});", queue_name(true, queue)))
                }
                Port::Queue { queue, .. } => {
                    lasting.push("pair".into());
                    body.push(format!("const half = {result} & 0xffff;"));
                    body.push("pair = if ((index & 1) == 0) half else pair | (half << 16);".into());
                    let send = format!("@mov32({}(1), pair);", queue_name(true, queue));
                    body.push(format!("if ((index & 1) == 1 or index + 1 == {total}) {{ {send} }}"));
                }
            },
        }
        self.each_element(&total, &lasting, &body);
    }
}
