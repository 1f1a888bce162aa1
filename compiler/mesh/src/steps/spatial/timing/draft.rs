//! A kernel's code as it is before there are routes and addresses, with what to assume where the data decides.
//!
//! Channels have a queue each, in the order of their declarations. A reduction is one `advance` on its queue.

use waferc_fabric::isa::{Inst, LaneOp, Operation};
use waferc_fabric::target::Target;
use waferc_ir::spatial::{Action, Definitions, Scope, Spatial, Statement};

use crate::asm::Asm;
use crate::collectives::sides::Side;
use crate::machine::{Channels, Machine};
use crate::steps::spatial::Coder;
use crate::steps::spatial::channels::of_kernel;
use crate::steps::spatial::streams::operation;

pub struct Draft<'a> {
    pub kernel: &'a Spatial,
    pub machine: Machine<'a>,
    /// Spilled variables lie at negative addresses: the first at -1.
    pub code: Vec<(Inst, Origin)>,
    pub spills: usize,
    /// By channel: the trees of a reduction.
    pub trees: Vec<Vec<Side>>,
    /// What one PE does at most, by the bounds of loops alone.
    pub bound: Bound,
}

/// What an instruction takes from its statement.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    /// That of a loop or a branch, with a number that tells it from the others.
    pub control: Option<(Control, usize)>,
    /// The length of its vectors if the data decides it: that of the smallest buffer.
    pub elements: u32,
    /// The flops of a reduction, for each element.
    pub reduces: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    For,
    While,
    /// `hides_loop` if its shorter way has a loop whose bounds are not constant.
    If {
        is_else_longer: bool,
        hides_loop: bool,
    },
}

/// A scope's work on the longer way of each branch, with one trip of each loop whose bounds are not constant.
#[derive(Clone, Copy, Default)]
pub struct Bound {
    /// One for each statement, and for each element.
    pub operations: f64,
    /// Of all its `for` loops.
    pub trips: f64,
    pub has_uncounted_loop: bool,
}

/// The floating-point operations for each element.
pub fn flops(op: Operation) -> u8 {
    use LaneOp::{Add, Div, Max, Min, Mul, MulAdd, Sqrt, Sub};
    match op.op {
        MulAdd if op.lane.is_float() => 2,
        Add | Sub | Mul | Div | Sqrt | Min | Max if op.lane.is_float() => 1,
        _ => 0,
    }
}

impl<'a> Draft<'a> {
    pub fn new(kernel: &'a Spatial, target: &'a Target) -> Self {
        let machine = Machine::new(target, kernel.size, Channels::Expected);
        let mut coder = Coder::new(machine, kernel, of_kernel(kernel, 0), Asm::default());
        coder.assume_addresses();
        coder.body();
        coder.asm.push(Inst::Halt);
        let mut spills = 0;
        let allocated = coder.asm.allocated(&mut |at| {
            spills = spills.max(at + 1);
            !(at as u32)
        });
        let mut code = Vec::from_iter(allocated.code.into_iter().map(|inst| (inst, Origin::default())));
        let start = |at: usize| allocated.starts[at] as usize;
        for (at, &(first, statement)) in coder.entered.iter().enumerate() {
            let end = coder.entered.get(at + 1).map_or(code.len(), |next| start(next.0));
            let origin = Origin::of(kernel, &coder.known, statement);
            code[start(first)..end].iter_mut().for_each(|(_, own)| *own = origin);
        }
        let trees = coder.channels.iter().map(|declared| declared.sides(&machine)).collect();
        Self { kernel, machine, code, spills, trees, bound: Bound::of(&coder.known, &kernel.body) }
    }
}

impl Origin {
    fn of(kernel: &Spatial, known: &Definitions, statement: &Statement) -> Self {
        let control = match statement.action {
            Action::For => Some(Control::For),
            Action::While => Some(Control::While),
            Action::If => {
                let ways = [0, 1].map(|at| Bound::of(known, &statement.scopes[at]));
                let is_else_longer = ways[1].operations > ways[0].operations;
                Some(Control::If { is_else_longer, hides_loop: ways[usize::from(!is_else_longer)].has_uncounted_loop })
            }
            _ => None,
        };
        let reduces = operation(kernel, known, statement).filter(|_| matches!(statement.action, Action::Reduce(_)));
        Self {
            control: control.map(|control| (control, std::ptr::from_ref(statement).addr())),
            elements: elements(known, statement),
            reduces: reduces.map_or(0, flops),
        }
    }
}

fn elements(known: &Definitions, statement: &Statement) -> u32 {
    let whole = |local| Some(known.memory(local)?.tensor.tile().iter().product::<usize>() as i64);
    let lengths = statement.operands.iter().filter_map(|&local| known.elements(local).or_else(|| whole(local)));
    let is_vector = !matches!(statement.action, Action::View(_) | Action::Load(_) | Action::Store(_));
    lengths.min().filter(|_| is_vector).map_or(0, |length| length.try_into().unwrap_or(u32::MAX))
}

impl Bound {
    fn of(known: &Definitions, scope: &Scope) -> Self {
        let mut all = Self::default();
        for statement @ Statement { action, operands, scopes, .. } in &scope.statements {
            let inner = Vec::from_iter(scopes.iter().map(|scope| Self::of(known, scope)));
            let counted = || {
                let [start, end, step] = [0, 1, 2].map(|at| known.number(operands[at]));
                Some(((end? - start?) as f64 / step? as f64).ceil().max(0.0))
            };
            let times = match action {
                Action::For => counted(),
                Action::While => None,
                _ => Some(1.0),
            };
            let join = if *action == Action::If { f64::max } else { |a, b| a + b };
            let repeated = |own: f64, part: fn(&Self) -> f64| {
                (times.unwrap_or(1.0) * (own + inner.iter().map(part).fold(0.0, join))).min(1e15)
            };
            all.operations += repeated(1.0 + f64::from(elements(known, statement)), |it| it.operations);
            all.trips += repeated(f64::from(*action == Action::For), |it| it.trips);
            all.has_uncounted_loop |= times.is_none() || inner.iter().any(|it| it.has_uncounted_loop);
        }
        all
    }
}
