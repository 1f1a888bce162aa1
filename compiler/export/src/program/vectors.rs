//! Finds the streams that a vector instruction may have, and chooses how each case is written.

use waferc_fabric::isa::{Desc, Field, Inst, Lane, LaneOp, Operation, Place};
use waferc_fabric::target::{Csl, Form};

use super::builtins::builtin;
use super::queues::queue_name;
use super::{Program, number};
use crate::Refusal;
use crate::analysis::live::Variable;
use crate::analysis::streams::{Descriptor, Port, Value, descriptors};
use crate::text::joined;

/// The SDK takes this length for one that never ends.
const ENDLESS: i32 = 32_767;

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
    pub(super) fn memory(&mut self, at: usize, desc: Desc, bytes: usize) -> String {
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
    pub(super) fn places(&mut self, case: &Case, typed: impl Fn(Lane, &str) -> String) -> Vec<String> {
        let sources = case.sources.iter().enumerate().map(|(at, &place)| (place, case.op.source_lane(at)));
        let place = |(place, lane)| match place {
            Place::Stream(desc) => self.descriptor(case, desc, lane),
            Place::Reg(reg) => self.literal(case.at).unwrap_or_else(|| typed(lane, &self.register(reg))),
        };
        sources.chain([(case.dst, case.op.to)]).map(place).collect()
    }
}
