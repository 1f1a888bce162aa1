//! `math` and the select of vectors, as the routines that `legalize` gives a graph.
//!
//! On numbers a routine is scalar instructions. On vectors each of its steps is a vector instruction, whose result waits in
//! a slot of scratch memory. Long vectors go strip by strip, so the slots stay small.

use waferc_fabric::isa::{Condition, Desc, Field, Inst, Lane, LaneOp, Operand, Place};
use waferc_fabric::target::Target;
use waferc_ir::Diagnostic;
use waferc_ir::spatial::{Action, Definitions, Local, Spatial, Statement};

use super::Coder;
use super::streams::{Span, TRANSIENT};
use crate::asm::{Asm, Val, Var, imm};
use crate::compute::expand::{expanded, legalize_options};
use crate::compute::lanes::{LaneCode, Source};
use crate::compute::strip::{Strip, StripStep, View};

/// The most elements in a strip. A step's overhead is then about a twentieth of it.
const STRIP: usize = 64;
/// On fewer elements, a scalar loop is faster than the steps that would replace it.
const SHORTEST_EXPANDED: usize = 8;

pub struct Routine {
    strip: Strip,
    /// The elements that a slot holds.
    slot_length: usize,
    /// Whether the vectors are done in one strip.
    is_whole: bool,
}

/// Memory that a step streams.
#[derive(Clone, Copy, PartialEq)]
enum Home {
    Operand(usize),
    Slot(View),
}

impl Routine {
    /// Its accesses are the statement's sources, and then its target or its result.
    pub fn of(kernel: &Spatial, known: &Definitions, statement: &Statement, target: &Target) -> Option<Self> {
        let (Action::Math(function) | Action::Apply(function)) = statement.action else { return None };
        let places = [&statement.operands[..], &statement.results].concat();
        let number = |local: Local| match known.of(local) {
            Some(Statement { action: Action::Splat, operands, .. }) => operands[0],
            _ => local,
        };
        let element = |local| known.memory(local).map(|it| it.tensor.element).or(kernel.locals[number(local).0]);
        let (&result, sources) = places.split_last()?;
        // A number has no sign of its own, and takes the target's.
        let given = element(result)?;
        let alike = |&source| {
            element(source).map(|own| {
                if own.is_integer() == given.is_integer() && own.bytes() == given.bytes() { given } else { own }
            })
        };
        let elements = sources.iter().map(alike).collect::<Option<Vec<_>>>()?;
        let constants = Vec::from_iter(sources.iter().map(|&source| match known.action(number(source)) {
            Some(&Action::Number(bits)) => Some(bits),
            _ => None,
        }));
        let is_stream = |source| matches!(source, Source::Access(at) if known.memory(places[at]).is_some());
        let length = places.iter().find_map(|&place| known.elements(place)).map_or(usize::MAX, |it| it as usize);
        let plan = |fuses| {
            let options = legalize_options(target, false);
            let (body, mut code) =
                (waferc_legalize::body(&function.body(&elements, fuses), &constants, &options)?, LaneCode::default());
            let result = code.lower(&body, &Vec::from_iter((0..sources.len()).map(Source::Access)), &body.results)[0];
            let code = code.finish(&[(sources.len(), result, given)]);
            let faster = expanded(&code, &is_stream, false, target).filter(|_| length >= SHORTEST_EXPANDED);
            Strip::new(&faster.unwrap_or(code), &is_stream, false)
        };
        // One instruction cannot read the three streams of a fused multiply-add.
        let strip = plan(true).or_else(|| plan(false)).expect("the verifier has found the function to take this type");
        Some(Self { is_whole: strip.slots == 0 || length <= STRIP, slot_length: length.min(STRIP), strip })
    }

    /// All of a kernel's, unless their code alone would fill a PE. Such a kernel is refused before it costs much to compile.
    pub fn all(kernel: &Spatial, target: &Target) -> Result<Vec<Self>, Diagnostic> {
        let (known, mut statements, mut bytes) = (kernel.definitions(), Vec::new(), 0);
        kernel.body.walk(0, &mut |statement, _| statements.push(statement));
        let routines =
            statements.into_iter().filter_map(|it| Some((Self::of(kernel, &known, it, target)?, &it.location)));
        let fit = |(routine, location): (Self, _)| {
            bytes += 4 * routine.strip.steps.len();
            if bytes <= target.sram_bytes as usize {
                return Ok(routine);
            }
            let cause = format!("the code of the `math` ops takes more than a PE's {} bytes", target.sram_bytes);
            Err(Diagnostic::new(location, cause, "each use is a copy of its routine: use it in a loop, or on a vector"))
        };
        routines.map(fit).collect()
    }

    pub fn scratch_bytes(&self) -> usize {
        4 * self.strip.slots * self.slot_length
    }
}

/// Walks a view in strips, none of which passes the end of a row.
struct Cursor {
    address: Var,
    stride: Val,
    width: Val,
    /// For each dimension but the outermost: the indices that are left, all of them, and the bytes from its end to the
    /// next start.
    rows: Vec<(Var, Val, Val)>,
}

impl Cursor {
    fn new(asm: &mut Asm, Span { address, dims }: &Span, width: usize) -> Self {
        let (dims, width) = (asm.merged(dims), imm(width));
        let row = |pair: &[(Val, Val)]| {
            let walked = asm.mul(pair[0].0, pair[0].1);
            let gap = asm.sub(pair[1].1, walked);
            (asm.var(pair[0].0), pair[0].0, asm.mul(gap, width))
        };
        let rows = dims.windows(2).map(row).collect();
        Self { address: asm.var(*address), stride: dims.first().map_or(imm(1), |dim| dim.1), width, rows }
    }

    fn advance(&self, asm: &mut Asm, elements: Val) {
        let (pitch, done) = (asm.mul(self.stride, self.width), asm.label());
        let bytes = asm.mul(elements, pitch);
        asm.update(self.address, LaneOp::Add, bytes);
        for (dim, &(left, length, gap)) in self.rows.iter().enumerate() {
            asm.update(left, LaneOp::Sub, if dim == 0 { elements } else { imm(1) });
            asm.branch(Condition::Ne, left, imm(0), done);
            asm.assign(left, length);
            asm.update(self.address, LaneOp::Add, gap);
        }
        asm.place(done);
    }
}

impl Coder<'_, '_> {
    /// Returns the result of a function of numbers.
    pub(super) fn function(&mut self, statement @ Statement { operands, .. }: &Statement) -> Option<Val> {
        let routine = Routine::of(self.kernel, &self.known, statement, self.machine.target).expect("it is a function");
        let spans = Vec::from_iter(operands.iter().map(|operand| self.spans.get(operand).cloned()));
        let memories = operands.iter().copied().filter(|operand| self.spans.contains_key(operand));
        let Some(measured) = memories.min_by_key(|&memory| self.known.elements(memory).is_none()) else {
            return self.strip(&routine, operands, &spans, imm(1));
        };
        let length = self.length(measured);
        if routine.is_whole {
            self.strip(&routine, operands, &spans, length);
        } else {
            self.strips(&routine, operands, measured, length);
        }
        None
    }

    /// `measured` is an operand of `length` elements.
    fn strips(&mut self, routine: &Routine, operands: &[Local], measured: Local, length: Val) {
        let mut cursors = Vec::new();
        for &operand in operands {
            let Some(memory) = self.known.memory(operand) else {
                cursors.push(None);
                continue;
            };
            let own = if operand == measured { length } else { self.length(operand) };
            if own != length {
                // Views of different lengths fault, as they do in any other op.
                let alike = self.asm.label();
                self.asm.branch(Condition::Eq, own, length, alike);
                let [target, source] = [self.open(operand, 0), self.open(measured, 1)];
                self.asm.copy(Lane::U8, target, source);
                self.asm.place(alike);
            }
            cursors.push(Some(Cursor::new(&mut self.asm, &self.spans[&operand], memory.tensor.element.bytes())));
        }
        let (left, done) = (self.asm.var(length), self.asm.label());
        self.asm.branch(Condition::Eq, left, imm(0), done);
        let top = self.asm.here();
        let rows = cursors.iter().flatten().filter_map(|cursor| cursor.rows.first()).map(|row| row.0);
        let count = rows.chain([left]).fold(imm(STRIP), |count, most| self.asm.op(LaneOp::Min, most, count));
        let span = |cursor: &Cursor| Span { address: cursor.address.into(), dims: vec![(count, cursor.stride)] };
        self.strip(routine, operands, &Vec::from_iter(cursors.iter().map(|it| it.as_ref().map(span))), count);
        cursors.iter().flatten().for_each(|cursor| cursor.advance(&mut self.asm, count));
        self.asm.update(left, LaneOp::Sub, count);
        self.asm.branch(Condition::Gt, left, imm(0), top);
        self.asm.place(done);
    }

    /// Does every step on `length` elements. Returns the last step's result, if that is a number.
    fn strip(&mut self, routine: &Routine, operands: &[Local], spans: &[Option<Span>], length: Val) -> Option<Val> {
        let Self { asm, values, machine, slots, .. } = self;
        let (steps, mut numbers) = (&routine.strip.steps, Vec::<Option<Val>>::new());
        // What each descriptor streams, with the one that was used longest ago first.
        let mut opened = Vec::from_iter((0..TRANSIENT.min(machine.descriptors())).map(|at| (Desc(at as u8), None)));
        let mut stream = |asm: &mut Asm, home: Home| {
            let (desc, held) = opened.remove(opened.iter().position(|it| it.1 == Some(home)).unwrap_or(0));
            opened.push((desc, Some(home)));
            let place = |view: View| view.place(routine.slot_length);
            let address = |view: View| imm(*slots as usize + place(view).0);
            match (home, held) {
                _ if held == Some(home) => {}
                (Home::Slot(view), Some(Home::Slot(old))) if place(view).1 == place(old).1 => {
                    asm.describe(desc, Field::Base, address(view))
                }
                (Home::Slot(view), _) => _ = asm.open_strided(desc, address(view), &[(length, imm(place(view).1))]),
                (Home::Operand(at), _) => {
                    let Span { address, dims } = spans[at].as_ref().expect("it is memory");
                    asm.open_merged(desc, *address, dims);
                }
            }
            Place::Stream(desc)
        };
        for placed @ StripStep { step, vector, .. } in steps {
            let source = |&source: &Source| match source {
                Source::Access(at) if spans[at].is_some() => Err(Home::Operand(at)),
                Source::Access(at) => Ok(values[operands[at].0]),
                Source::Const(bits) => Ok(Operand::Imm(bits as i32)),
                Source::Step(at) | Source::Half(at, _) => {
                    numbers[at].ok_or_else(|| Home::Slot(routine.strip.view(source).expect("it is a vector")))
                }
                Source::Iota(_) | Source::Origin(_) => unreachable!("a function reads no position"),
            };
            let sources = Vec::from_iter(step.args.iter().map(source));
            if *vector {
                let place = |source: Result<Val, Home>| match source {
                    Ok(number) => Place::Reg(asm.reg(number)),
                    Err(home) => stream(asm, home),
                };
                let sources = Vec::from_iter(sources.into_iter().map(place));
                let home =
                    step.store.map(Home::Operand).or(placed.view().map(Home::Slot)).expect("a vector lies somewhere");
                let target = stream(asm, home);
                asm.vector(step.op, target, &sources);
                numbers.push(None);
            } else {
                let sources = Vec::from_iter(sources.into_iter().flatten());
                let (a, b) = (asm.reg(sources[0]), sources.get(1).copied().unwrap_or(imm(0)));
                let dst = if let Some(&addend) = sources.get(2) { asm.var(addend) } else { asm.fresh() };
                asm.push(Inst::Scalar { op: step.op, dst, a, b });
                numbers.push(Some(dst.into()));
            }
        }
        numbers.pop().flatten()
    }
}
