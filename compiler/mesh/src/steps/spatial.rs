//! Code for a hand-written kernel: each statement becomes a few instructions, under its own line.
//!
//! The whole kernel is one piece of code to the register allocator. It ends with every microthread idle, and keeps
//! nothing in descriptors from one call to the next, so the steps around it need know nothing of it.

pub mod channels;
mod control;
mod functions;
pub mod memory;
mod packing;
mod scalars;
mod streams;
pub mod timing;

use std::collections::{HashMap, HashSet};

use waferc_fabric::isa::{Desc, Inst};
use waferc_fabric::target::Target;
use waferc_ir::spatial::{Action, Definitions, Local, Role, Scope, Spatial, Statement};
use waferc_ir::{Axis, ChannelKind, Diagnostic, Element, Graph, Location, Pattern};

use self::channels::{Declared, declared, of_kernel};
use self::functions::Routine;
use self::streams::{Span, Threads, operation};
use super::{Step, Tiles, Timing};
use crate::asm::{Asm, Val, imm};
use crate::machine::Machine;
use crate::writer::Writer;

pub struct KernelCall<'a> {
    pub machine: &'a Machine<'a>,
    pub graph: &'a Graph,
    pub kernel: &'a Spatial,
}

struct Coder<'a, 'w> {
    /// There is none for a draft, which is only timed.
    writer: Option<&'a mut Writer<'w>>,
    machine: Machine<'a>,
    kernel: &'a Spatial,
    known: Definitions<'a>,
    channels: Vec<Declared<'a>>,
    threads: Threads,
    asm: Asm,
    /// By [`Local`]: a number, or a splat's.
    values: Vec<Val>,
    spans: HashMap<Local, Span>,
    /// The buffers and views that keep a descriptor throughout.
    held: HashMap<Local, Desc>,
    /// The locals that something reads, other than to branch on them.
    read: HashSet<Local>,
    /// The channels on which a 16-bit element takes a word of its own.
    unpaired: HashSet<Local>,
    /// The address of the functions' slots.
    slots: u32,
    /// The instructions from which on the code is another statement's.
    entered: Vec<(usize, &'a Statement)>,
}

/// Refuses what this target's cores cannot do.
pub fn check(kernel: &Spatial, target: &Target) -> Result<(), Diagnostic> {
    let (known, mut verdict) = (kernel.definitions(), Threads::assign(kernel, target.microthreads).map(drop));
    kernel.body.walk(0, &mut |statement, _| {
        let operation = operation(kernel, &known, statement).filter(|operation| !operation.exists());
        if let (Some(operation), Ok(())) = (operation, &verdict) {
            let cause = format!("a core has no operation `{operation}`");
            verdict = Err(Diagnostic::new(&statement.location, cause, "convert its sources to a type that it takes"));
        }
        verdict = verdict.clone().and_then(|()| streams::suits_target(kernel, &known, statement, target));
    });
    verdict.and_then(|()| outputs_are_written(kernel, &known)).and_then(|()| Routine::all(kernel, target).map(drop))
}

fn outputs_are_written(kernel: &Spatial, known: &Definitions) -> Result<(), Diagnostic> {
    let mut written = HashSet::new();
    kernel.body.walk(0, &mut |Statement { action, operands, .. }, _| {
        let target = match action {
            Action::Map { .. } | Action::Apply(_) => operands.last(),
            Action::Store(_) => operands.get(1),
            _ => None,
        };
        written.extend(target.and_then(|&target| known.memory(target)).map(|memory| &memory.name));
    });
    let unwritten =
        kernel.memories().find(|(_, memory)| memory.role == Role::Output && !written.contains(&memory.name));
    unwritten.map_or(Ok(()), |(statement, memory)| {
        let remedy = "make it the target of a `fabric.copy`, `fabric.map` or `fabric.store`, or leave it out";
        Err(Diagnostic::new(&statement.location, format!("nothing writes the output `{}`", memory.name), remedy))
    })
}

impl Step for KernelCall<'_> {
    fn name(&self) -> &'static str {
        "call"
    }

    fn algorithm(&self) -> String {
        "hand-written".into()
    }

    /// Only the hops. `route` lays the channels that are the kernel's own apart.
    fn channels(&self) -> Vec<Pattern> {
        let declared = of_kernel(self.kernel, 0).into_iter().flat_map(|declared| declared.patterns);
        declared.filter(|pattern| pattern.kind == ChannelKind::Hop).collect()
    }

    fn scratch_bytes(&self) -> usize {
        let slots = memory::slots(self.kernel, self.machine.target, 0);
        slots.address as usize + slots.bytes as usize
    }

    fn cycles(&self) -> f64 {
        timing::estimate(self.kernel, self.machine.target).cycles
    }

    fn timing(&self) -> Timing {
        Timing::Together(Axis::BOTH.to_vec())
    }

    fn write(&self, writer: &mut Writer<'_>, out: &mut Asm, tiles: Tiles<'_>) {
        let kernel = self.kernel;
        let channels = declared(self.graph).into_iter().filter(|it| it.kernel == kernel).collect();
        let mut coder = Coder::new(writer.machine, kernel, channels, std::mem::take(out));
        coder.assign_addresses(writer, tiles);
        coder.writer = Some(writer);
        coder.body();
        *out = coder.asm;
    }
}

impl<'a> Coder<'a, '_> {
    fn new(machine: Machine<'a>, kernel: &'a Spatial, channels: Vec<Declared<'a>>, asm: Asm) -> Self {
        let threads = Threads::assign(kernel, u32::MAX).expect("`check` holds them to the target's");
        let (known, values, read) = (kernel.definitions(), vec![imm(0); kernel.locals.len()], control::read(kernel));
        let (unpaired, (writer, spans, held, slots, entered)) = (packing::unpaired(kernel, &known), Default::default());
        Self {
            writer,
            machine,
            kernel,
            known,
            channels,
            threads,
            asm,
            values,
            spans,
            held,
            read,
            unpaired,
            slots,
            entered,
        }
    }

    /// Writes the whole kernel, once its memory has addresses.
    fn body(&mut self) {
        let kernel = self.kernel;
        for (axis, param) in Axis::BOTH.into_iter().zip(&kernel.body.params) {
            self.values[param.0] = self.asm.coordinate(axis).into();
        }
        self.mark(&format!("start of `{}`", kernel.name), &kernel.location, Vec::new());
        self.hold();
        self.scope(&kernel.body);
        self.mark(&format!("end of `{}`", kernel.name), &kernel.location, Vec::new());
        self.threads.all().for_each(|thread| self.asm.push(Inst::Wait { thread }));
    }

    fn mark(&mut self, name: &str, location: &Location, within: Vec<u32>) {
        self.asm.mark(waferc_ir::Step {
            within,
            ..waferc_ir::Step::new(name, &Location { op: "".into(), ..location.clone() }, Vec::new())
        });
    }

    /// What follows is this statement's, which is known to its author by its op and its channels.
    fn enter(&mut self, statement @ Statement { action, operands, location, .. }: &'a Statement) {
        self.entered.push((self.asm.len(), statement));
        let mut names = Vec::from_iter(operands.iter().filter_map(|&it| Some(&*self.known.channel(it)?.name)));
        names.dedup();
        let channels = if names.is_empty() { String::new() } else { format!(" on `{}`", names.join("` and `")) };
        let slots = matches!(action, Action::Apply(_)).then_some(self.slots);
        let within = operands.iter().filter_map(|&operand| self.home(operand)).chain(slots).collect();
        self.mark(&format!("{}{channels}", location.op), location, within);
    }

    fn element(&self, local: Local) -> Element {
        self.kernel.locals[local.0].expect("the verifier has found it to be a number")
    }

    fn values(&self, locals: &[Local]) -> Vec<Val> {
        locals.iter().map(|local| self.values[local.0]).collect()
    }

    fn define(&mut self, locals: &[Local], values: &[Val]) {
        locals.iter().zip(values).for_each(|(local, &value)| self.values[local.0] = value);
    }

    fn scope(&mut self, scope: &'a Scope) {
        for statement in &scope.statements {
            self.enter(statement);
            let value = self.statement(statement);
            self.define(&statement.results, value.as_slice());
        }
    }

    /// Returns the statement's number, unless it has none or defines its own.
    fn statement(&mut self, statement: &'a Statement) -> Option<Val> {
        let Statement { action, operands, results, .. } = statement;
        match action {
            Action::Memory(_) | Action::Channel(_) => {}
            Action::View(ranges) => self.view(results[0], ranges, operands),
            Action::Load(ranges) => return Some(self.load(results[0], ranges, operands)),
            Action::Store(ranges) => self.store(operands[0], ranges, &operands[1..]),
            Action::Splat => return Some(self.asm.reg(self.values[operands[0].0]).into()),
            Action::Map { .. } | Action::Fold(_) => return self.vector(statement),
            Action::Apply(_) | Action::Math(_) => return self.function(statement),
            Action::Send => {
                let (queue, src) = (self.ends(operands[1]).output, self.asm.reg(self.values[operands[0].0]));
                self.asm.push(Inst::Send { queue, src });
            }
            Action::Receive => {
                let (queue, dst) = (self.ends(operands[0]).input, self.asm.fresh());
                self.asm.push(Inst::Receive { dst, queue });
                return Some(dst.into());
            }
            Action::Wait => self.threads.on(operands).for_each(|thread| self.asm.push(Inst::Wait { thread })),
            Action::Share => self.share(operands[0], operands[1]),
            Action::Reduce(_) => self.reduce(statement),
            Action::Number(bits) => return Some(scalars::number(*bits, self.element(results[0]))),
            Action::Arith(op) => return Some(self.arith(*op, operands, results[0])),
            Action::Compare(_) if !self.read.contains(&results[0]) && self.condition(results[0]).is_some() => {}
            Action::Compare(predicate) => return Some(self.compare(*predicate, operands)),
            Action::For => self.for_loop(statement),
            Action::If => self.branches(statement),
            Action::While => self.while_loop(statement),
        }
        None
    }
}
