//! Refuses a hand-written kernel that reads an element of a buffer or an output before anything has written it.
//!
//! The kernel is followed on a sample of its PEs, with coordinates and i32 constants known and data unknown. Whatever may
//! have been written counts as written, so a fault that is reported is real, although one that depends on the data may be
//! missed. A plain copy may carry unwritten padding along with written elements, and its target inherits the gaps.

use std::collections::{BTreeSet, HashMap, HashSet};

use waferc_fabric::isa::LaneOp;

use crate::spatial::{Action, Arith, Definitions, Index, Local, Reach, Role, Scope, Spatial, Statement};
use crate::{Diagnostic, Element};

/// The statements and elements that are followed on one PE. It keeps the whole check under a tenth of a second.
const WORK_PER_PE: i64 = 200_000;
/// So many columns and rows at each edge of the region are sampled, beside the middle ones.
const EDGE: usize = 3;

/// Checks a kernel that has been verified.
pub fn verify_reads(kernel: &Spatial) -> Result<(), Diagnostic> {
    let (known, mut initialized) = (kernel.definitions(), HashSet::new());
    kernel.body.walk(0, &mut |statement, _| {
        let (sources, target) = accesses(statement);
        let name = |local: &Local| known.memory(*local).map(|memory| memory.name.as_str());
        let is_update = |target: &&str| sources.iter().any(|source| name(source) == Some(target));
        initialized.extend(target.and_then(name).filter(|target| !is_update(target)));
    });
    let [columns, rows] = kernel
        .size
        .map(|side| BTreeSet::from_iter((0..EDGE.min(side)).flat_map(|at| [at, side - 1 - at]).chain([side / 2])));
    for pe in rows.iter().flat_map(|&y| columns.iter().map(move |&x| [x, y])) {
        let own = kernel.memories().filter(|(_, memory)| matches!(memory.role, Role::Output | Role::Buffer(_)));
        let sizes = own.map(|(_, memory)| (memory.name.as_str(), memory.tensor.tile().iter().product::<usize>()));
        let unwritten = sizes.filter(|it| it.1 <= WORK_PER_PE as usize).map(|(name, size)| (name, vec![true; size]));
        let (numbers, unwritten) = (vec![None; kernel.locals.len()], unwritten.collect());
        let (known, initialized) = (&known, &initialized);
        let mut run = Run { kernel, known, initialized, pe, numbers, unwritten, work: WORK_PER_PE };
        if let Err(Stop::Fault(fault)) = run.scope(&kernel.body, &pe.map(|at| Some(at as i32))) {
            return Err(fault);
        }
    }
    Ok(())
}

/// The handles that a statement reads, and the one that it writes. The root of a `Share` reads its target instead.
fn accesses(Statement { action, operands, .. }: &Statement) -> (&[Local], Option<&Local>) {
    match action {
        Action::Load(_) | Action::Reduce(_) => (&operands[..1], None),
        Action::Store(_) => (&[], Some(&operands[1])),
        Action::Share => (&[], Some(&operands[0])),
        Action::Map { .. } | Action::Apply(_) => (&operands[..operands.len() - 1], operands.last()),
        Action::Fold(_) => (operands, None),
        _ => (&[], None),
    }
}

enum Stop {
    Fault(Diagnostic),
    OutOfWork,
}

/// An i32 or a boolean, where it does not depend on the data.
type Number = Option<i32>;

/// The run of a kernel on one PE.
struct Run<'a> {
    kernel: &'a Spatial,
    known: &'a Definitions<'a>,
    /// The buffers that some statement writes without reading them.
    initialized: &'a HashSet<&'a str>,
    pe: [usize; 2],
    numbers: Vec<Number>,
    /// For each buffer, the elements that are certainly unwritten. One that has none may be left out.
    unwritten: HashMap<&'a str, Vec<bool>>,
    work: i64,
}

impl<'a> Run<'a> {
    fn scope(&mut self, scope: &'a Scope, arguments: &[Number]) -> Result<Vec<Number>, Stop> {
        scope.params.iter().zip(arguments).for_each(|(param, &number)| self.numbers[param.0] = number);
        self.work -= 1 + scope.statements.len() as i64;
        for statement in &scope.statements {
            let results = self.statement(statement)?;
            for (at, result) in statement.results.iter().enumerate() {
                let is_followed = matches!(self.kernel.locals[result.0], Some(Element::I32 | Element::Bool));
                self.numbers[result.0] = results.get(at).copied().flatten().filter(|_| is_followed);
            }
        }
        if self.work < 0 { Err(Stop::OutOfWork) } else { Ok(self.values(&scope.results)) }
    }

    fn values(&self, locals: &[Local]) -> Vec<Number> {
        locals.iter().map(|local| self.numbers[local.0]).collect()
    }

    /// Returns its results. Those that are left out are unknown.
    fn statement(&mut self, statement: &'a Statement) -> Result<Vec<Number>, Stop> {
        let (mut values, scopes) = (self.values(&statement.operands), &statement.scopes);
        match statement.action {
            Action::Number(bits) => return Ok(vec![Some(bits as i32)]),
            Action::Arith(op) => return Ok(vec![arithmetic(op, &values)]),
            Action::Compare(predicate) => return Ok(vec![compare(predicate, &values)]),
            Action::If if let Some(condition) = values[0] => {
                return self.scope(&scopes[usize::from(condition == 0)], &[]);
            }
            Action::If => {}
            Action::For if let [Some(start), Some(end), Some(step @ 1..), ..] = values[..] => {
                let mut carried = values.split_off(3);
                for index in (start..end).step_by(step as usize) {
                    carried = self.scope(&scopes[0], &[&[Some(index)], &carried[..]].concat())?;
                }
                return Ok(carried);
            }
            // A loop whose bounds come from the data is meant to make its first trip.
            Action::For => _ = self.scope(&scopes[0], &[&values[..1], &values[3..]].concat())?,
            Action::While => loop {
                let tested = self.scope(&scopes[0], &values)?;
                if tested[0] == Some(0) {
                    return Ok(tested[1..].to_vec());
                }
                values = self.scope(&scopes[1], &tested[1..])?;
                if tested[0].is_none() {
                    break;
                }
            },
            _ => return self.access(statement).map(|()| Vec::new()),
        }
        scopes.iter().try_for_each(|scope| self.uncertain(scope)).map(|()| Vec::new())
    }

    /// Passes over code that the data may or may not lead to. There, only a buffer that nothing initializes is a fault.
    fn uncertain(&mut self, scope: &'a Scope) -> Result<(), Stop> {
        for statement in &scope.statements {
            self.work -= 1;
            let (sources, target) = accesses(statement);
            let mut read = sources.iter().filter_map(|&source| self.name(source));
            if let Some(name) = read.find(|name| !self.initialized.contains(name)) {
                return Err(self.fault(statement, &format!("`{name}`")));
            }
            if let Some(name) = target.and_then(|&target| self.name(target)) {
                self.unwritten.remove(name);
            }
            statement.scopes.iter().try_for_each(|inner| self.uncertain(inner))?;
        }
        Ok(())
    }

    /// The name of a handle's buffer, if that may have unwritten elements.
    fn name(&self, handle: Local) -> Option<&'a str> {
        self.known.memory(handle).map(|memory| memory.name.as_str()).filter(|name| self.unwritten.contains_key(name))
    }

    fn access(&mut self, statement: &'a Statement) -> Result<(), Stop> {
        let (sources, target) = match statement.action {
            Action::Share if self.is_root(statement.operands[1]) => (&statement.operands[..1], None),
            _ => accesses(statement),
        };
        let (is_copy, mut gaps) =
            (matches!(statement.action, Action::Map { op: LaneOp::Move, .. } | Action::Share), None);
        for &source in sources {
            let Some(name) = self.name(source) else { continue };
            let elements = self.elements(statement, source);
            let is_unwritten = &self.unwritten[name];
            let read = elements.as_ref().map(|all| Vec::from_iter(all.iter().map(|&at| is_unwritten[at])));
            let all = read.as_ref().unwrap_or(is_unwritten);
            self.work -= all.len() as i64;
            if !all.is_empty() && !all.contains(&false) && !is_unwritten.contains(&false) {
                return Err(self.fault(statement, &format!("`{name}`")));
            }
            let first = elements.iter().flatten().find(|&&at| is_unwritten[at]);
            if let Some(at) = first.filter(|_| !is_copy || !all.contains(&false)) {
                return Err(self.fault(statement, &format!("element {at} of `{name}`")));
            }
            gaps = read;
        }
        let Some((&target, name)) = target.and_then(|target| Some((target, self.name(*target)?))) else {
            return Ok(());
        };
        let (elements, has_gaps) = (self.elements(statement, target), gaps.iter().flatten().any(|&it| it));
        match (elements, self.unwritten.get_mut(name)) {
            (Some(elements), Some(is_unwritten)) if elements.len() < is_unwritten.len() || has_gaps => {
                self.work -= elements.len() as i64;
                for (place, at) in elements.into_iter().enumerate() {
                    is_unwritten[at] = gaps.as_ref().is_some_and(|gaps| gaps.get(place) == Some(&true));
                }
            }
            _ => _ = self.unwritten.remove(name),
        }
        Ok(())
    }

    fn is_root(&self, channel: Local) -> bool {
        let Some(Reach::Multicast(root)) = self.known.channel(channel).map(|named| &named.reach) else { return false };
        root.iter().zip(self.pe).all(|(root, own)| root.is_none_or(|root| root == own))
    }

    /// The elements that a statement touches through a handle, in row-major numbering, if they are known and in bounds.
    fn elements(&self, statement: &Statement, handle: Local) -> Option<Vec<usize>> {
        let (tile, definition) = (self.known.memory(handle)?.tensor.tile(), self.known.of(handle)?);
        let (ranges, operands) = match (&statement.action, &definition.action) {
            (Action::Load(ranges), _) => (ranges, &statement.operands[1..]),
            (Action::Store(ranges), _) => (ranges, &statement.operands[2..]),
            (_, Action::View(ranges)) => (ranges, &definition.operands[1..]),
            _ => return Some((0..tile.iter().product()).collect()),
        };
        let (mut operands, mut elements) = (operands.iter(), vec![0]);
        for (range, size) in ranges.iter().zip(tile) {
            let [start, count, step] = range.map(|index| match index {
                Index::Fixed(number) => Some(number),
                Index::Operand => self.numbers[operands.next()?.0].map(i64::from),
            });
            let (start, count, step) = (start?, if range[1] == Index::WHOLE { size as i64 } else { count? }, step?);
            (count.saturating_mul(elements.len() as i64) <= WORK_PER_PE).then_some(())?;
            let along = (0..count).map(|at| usize::try_from(start + at * step).ok().filter(|&at| at < size));
            let along = along.collect::<Option<Vec<_>>>()?;
            elements = elements.iter().flat_map(|outer| along.iter().map(move |at| outer * size + at)).collect();
        }
        Some(elements)
    }

    fn fault(&self, statement: &Statement, what: &str) -> Stop {
        let cause = format!("PE ({}, {}) reads {what} before anything has written it", self.pe[0], self.pe[1]);
        let remedy = "buffers and outputs start with no particular contents: copy a `fabric.splat` of zero to it first";
        Stop::Fault(Diagnostic::new(&statement.location, cause, remedy))
    }
}

fn arithmetic(op: Arith, values: &[Number]) -> Number {
    let (a, b) = (values[0]?, values.get(1).copied().flatten());
    match op {
        Arith::Select => values[if a == 0 { 2 } else { 1 }],
        Arith::ExtUI => Some(a),
        Arith::AddI => Some(a.wrapping_add(b?)),
        Arith::SubI => Some(a.wrapping_sub(b?)),
        Arith::MulI => Some(a.wrapping_mul(b?)),
        Arith::DivSI => a.checked_div(b?),
        Arith::RemSI => a.checked_rem(b?),
        Arith::DivUI => a.cast_unsigned().checked_div(b?.cast_unsigned()).map(u32::cast_signed),
        Arith::RemUI => a.cast_unsigned().checked_rem(b?.cast_unsigned()).map(u32::cast_signed),
        Arith::MinSI => Some(a.min(b?)),
        Arith::MaxSI => Some(a.max(b?)),
        Arith::AndI => Some(a & b?),
        Arith::OrI => Some(a | b?),
        Arith::XorI => Some(a ^ b?),
        Arith::ShLI => a.checked_shl(b?.cast_unsigned()),
        Arith::ShRSI => a.checked_shr(b?.cast_unsigned()),
        Arith::ShRUI => a.cast_unsigned().checked_shr(b?.cast_unsigned()).map(u32::cast_signed),
        _ => None,
    }
}

/// `predicate` is the number that `arith.cmpi` has for it.
fn compare(predicate: usize, values: &[Number]) -> Number {
    let (a, b) = (values[0]?, values[1]?);
    let (c, d) = (a.cast_unsigned(), b.cast_unsigned());
    [a == b, a != b, a < b, a <= b, a > b, a >= b, c < d, c <= d, c > d, c >= d].get(predicate).map(|&it| it.into())
}
