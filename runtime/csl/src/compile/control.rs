//! Blocks, branches and loops.
//!
//! Where ways meet, each brings a value. One that is the only way keeps its value as it is, known or not; otherwise
//! each moves its value into the same registers.

use waferc_fabric::isa::Lane;

use super::places::{Place, Purpose};
use super::types::{Abstract, Type};
use super::value::{Value, Word};
use super::{Compiler, Outcome, Stop};
use crate::program::{Function, Inst, Relation};
use crate::syntax::{Expr, Head, Kind, Loop, Name, Operator};

/// A loop at compile time that takes more trips is taken as endless.
const MAX_TRIPS: i128 = 1 << 21;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Construct {
    Block,
    Loop,
    Function,
}

/// A jump to where ways meet.
struct Edge {
    jump: u32,
    value: Value,
    /// The registers that were in use, among which are the value's.
    in_use: usize,
}

/// What a `break`, a `continue` or a `return` can lead to.
pub(super) struct Destination {
    construct: Construct,
    label: Option<Name>,
    wanted: Option<Type>,
    exits: Vec<Edge>,
    /// The jumps to a loop's next trip.
    repeats: Vec<u32>,
}

impl Compiler<'_> {
    fn edge(&self, jump: u32, value: Value) -> Edge {
        Edge { jump, value, in_use: self.in_use }
    }

    /// Evaluates code that runs only sometimes, and returns its value if its end is reached.
    fn arm(&mut self, work: impl FnOnce(&mut Self) -> Outcome) -> Outcome<Option<Value>> {
        match work(self) {
            Ok(value) => return Ok(Some(value)),
            Err(Stop::Leave(at, value)) => {
                let jump = self.jump()?;
                match value.map(|value| self.edge(jump, value)) {
                    Some(edge) => self.frame.destinations[at].exits.push(edge),
                    None => self.frame.destinations[at].repeats.push(jump),
                }
            }
            Err(Stop::Unreachable) => {}
            Err(error) => return Err(error),
        }
        Ok(None)
    }

    /// Has some jumps meet the code that falls through to here, if any does.
    fn join(&mut self, edges: Vec<Edge>, last: Option<Value>, wanted: Option<&Type>) -> Outcome {
        let Some(first) = edges.first() else { return last.ok_or(Stop::Unreachable) };
        let is_literal = |ty: &Type| matches!(ty, Type::Abstract(Abstract::ComptimeInt | Abstract::ComptimeFloat));
        let mut types = edges.iter().map(|edge| &edge.value).chain(&last).map(Value::ty);
        let ty = wanted.cloned().or_else(|| types.find(|ty| !is_literal(ty))).unwrap_or(first.value.ty());
        self.in_use = edges.iter().map(|edge| edge.in_use).fold(self.in_use, usize::max);
        let (registers, mut ends) = (self.temporaries(&ty)?, Vec::new());
        let ways =
            last.map(|value| (None, value)).into_iter().chain(edges.into_iter().map(|it| (Some(it.jump), it.value)));
        for (number, (jump, value)) in ways.enumerate() {
            if number > 0 && !registers.is_empty() {
                ends.push(self.jump()?);
            }
            jump.into_iter().for_each(|jump| self.land(jump));
            self.copy(&registers, value.coerce(&ty)?.words())?;
        }
        ends.into_iter().for_each(|jump| self.land(jump));
        Ok(Value::of_words(&ty, registers.into_iter().map(Word::Held)))
    }

    /// Evaluates something that control can leave early. The work is told the number of its destination.
    pub fn enclose(
        &mut self,
        construct: Construct,
        label: Option<&Name>,
        wanted: Option<&Type>,
        work: impl FnOnce(&mut Self, usize) -> Outcome,
    ) -> Outcome {
        let (at, locals) = (self.frame.destinations.len(), self.frame.locals.len());
        if let Some(label) = label.filter(|_| self.frame.destinations.iter().any(|it| it.label.as_ref() == label)) {
            return Err(format!("the label `{label}` is already in use round this; rename one"))?;
        }
        let (label, exits, repeats) = (label.cloned(), Vec::new(), Vec::new());
        self.frame.destinations.push(Destination { construct, label, wanted: wanted.cloned(), exits, repeats });
        let outcome = match work(self, at) {
            Err(Stop::Leave(to, Some(value))) if to == at => Ok(value),
            other => other,
        };
        self.frame.locals.truncate(locals);
        let Destination { exits, repeats, .. } = self.frame.destinations.pop().expect("it was pushed");
        if !repeats.is_empty() || matches!(outcome, Err(Stop::Leave(to, None)) if to == at) {
            return Err("`continue` is in a loop's head; move it into the body".into());
        } else if exits.is_empty() {
            return outcome;
        }
        let last = self.arm(|_| outcome)?;
        self.join(exits, last, wanted)
    }

    pub fn block(&mut self, label: Option<&Name>, statements: &[Expr], wanted: Option<&Type>) -> Outcome {
        self.enclose(Construct::Block, label, wanted, |this, _| {
            let outside = this.in_use;
            for statement in statements {
                let before = this.in_use;
                this.evaluate(statement)?;
                if !matches!(statement.kind, Kind::Declare(_)) {
                    (this.in_use, this.fresh) = (before, None);
                }
            }
            this.in_use = outside;
            Ok(Value::Void)
        })
    }

    pub fn leave(&mut self, kind: &Kind) -> Outcome {
        let (construct, label, value) = match kind {
            Kind::Break(label, value) => (Construct::Loop, label.as_ref(), Some(value)),
            Kind::Return(value) => (Construct::Function, None, Some(value)),
            _ => (Construct::Loop, None, None),
        };
        let is_meant =
            |it: &Destination| if label.is_some() { it.label.as_ref() == label } else { it.construct == construct };
        let at = self.frame.destinations.iter().rposition(is_meant).ok_or_else(|| match label {
            Some(label) => format!("nothing round this has the label `{label}`; check its spelling"),
            None if construct == Construct::Loop => "this is in no loop; to leave a block, give it a label".into(),
            None => "`return` is in no function; remove it".into(),
        })?;
        let value = match (value, self.frame.destinations[at].wanted.clone()) {
            (None, _) => None,
            (Some(None), wanted) => Some(wanted.map_or(Ok(Value::Void), |ty| Value::Void.coerce(&ty))?),
            (Some(Some(value)), Some(ty)) => Some(self.evaluate_as(value, &ty)?),
            (Some(Some(value)), None) => Some(self.evaluate(value)?),
        };
        Err(Stop::Leave(at, value))
    }

    fn branch(
        &mut self,
        condition: &Expr,
        then: impl FnOnce(&mut Self) -> Outcome,
        otherwise: Option<impl FnOnce(&mut Self) -> Outcome>,
        wanted: Option<&Type>,
    ) -> Outcome {
        let skip = match self.evaluate_as(condition, &Type::Bool)?.words()[0] {
            Word::Known(0) => return otherwise.map_or(Ok(Value::Void), |otherwise| otherwise(self)),
            Word::Known(_) => return then(self),
            Word::Held(condition) => self.jump_unless(condition)?,
        };
        let first = self.arm(then)?;
        let Some(otherwise) = otherwise else { return self.join(vec![self.edge(skip, Value::Void)], first, wanted) };
        let edge = first.map(|value| self.jump().map(|jump| self.edge(jump, value))).transpose()?;
        self.land(skip);
        let second = self.arm(otherwise)?;
        self.join(Vec::from_iter(edge), second, wanted)
    }

    pub fn conditional(
        &mut self,
        condition: &Expr,
        then: &Expr,
        otherwise: Option<&Expr>,
        wanted: Option<&Type>,
    ) -> Outcome {
        let otherwise = otherwise.map(|otherwise| move |this: &mut Self| this.evaluate_for(otherwise, wanted));
        self.branch(condition, |this| this.evaluate_for(then, wanted), otherwise, wanted)
    }

    /// `and` or `or`.
    pub fn short_circuit(&mut self, operator: Operator, [left, right]: &[Expr; 2]) -> Outcome {
        let given = |holds: bool| {
            move |this: &mut Self| {
                if holds == (operator == Operator::Or) {
                    Ok(Value::bool(holds))
                } else {
                    this.evaluate_as(right, &Type::Bool)
                }
            }
        };
        self.branch(left, given(true), Some(given(false)), Some(&Type::Bool))
    }

    pub fn switch(&mut self, subject: &Expr, arms: &[(Vec<Expr>, Expr)], wanted: Option<&Type>) -> Outcome {
        let subject = self.evaluate(subject)?;
        let (ty, mut cases) = (subject.ty(), Vec::new());
        ty.integer().ok_or_else(|| {
            format!("a `switch` needs an integer of fixed width, and not `{ty}`; convert it with `@as`")
        })?;
        let [default] = Vec::from_iter((0..arms.len()).filter(|&at| arms[at].0.is_empty()))[..] else {
            return Err("a `switch` must cover all values; give it one `else`".into());
        };
        for (at, value) in arms.iter().enumerate().flat_map(|(at, arm)| arm.0.iter().map(move |value| (at, value))) {
            cases.push((self.evaluate(value)?.known(&ty)?, at));
        }
        cases.sort_unstable();
        if let Some([twice, _]) = cases.array_windows().find(|[a, b]| a.0 == b.0) {
            return Err(format!(
                "the case {} comes twice; remove one",
                Value::Scalar(ty, Word::Known(twice.0)).integer()?
            ))?;
        }
        let value = match subject.words()[0] {
            Word::Known(bits) => {
                let at = cases.iter().find(|case| case.0 == bits).map_or(default, |case| case.1);
                return self.evaluate_for(&arms[at].1, wanted);
            }
            Word::Held(value) => value,
        };
        let (table, mut starts, mut edges, mut last) =
            (self.program.cases.len(), vec![0; arms.len()], Vec::new(), None);
        self.program.cases.push(Vec::new());
        self.emit(Inst::Switch { value, cases: table as u32 })?;
        for at in [default].into_iter().chain((0..arms.len()).filter(|&at| at != default)) {
            edges.extend(last.map(|value| self.jump().map(|jump| self.edge(jump, value))).transpose()?);
            starts[at] = self.label();
            last = self.arm(|this| this.evaluate_for(&arms[at].1, wanted))?;
        }
        self.program.cases[table] = cases.into_iter().map(|(bits, at)| (bits, starts[at])).collect();
        self.join(edges, last, wanted)
    }

    pub fn repeat(&mut self, Loop { label, head, body }: &Loop) -> Outcome {
        self.enclose(Construct::Loop, label.as_ref(), Some(&Type::VOID), |this, at| match head {
            Head::While { condition, step } => this.cycle(
                at,
                |this| Ok(this.evaluate_as(condition, &Type::Bool)?.words()[0]),
                |this| this.evaluate(body),
                |this| step.as_ref().map_or(Ok(Value::Void), |step| this.evaluate(step)),
            ),
            Head::For { over, item, index } => {
                let over = this.place(over, Purpose::Access)?;
                let range = match (over.ty(), this.read(over.clone())?) {
                    (_, Value::Range(range)) if index.is_none() => (*range).clone(),
                    (Type::Array(lengths, _), _) if lengths.len() == 1 => {
                        (Value::fitted(Lane::U16, 0)?, Value::fitted(Lane::U16, lengths[0].into())?, 1)
                    }
                    (ty, _) => {
                        Err(format!("`for` cannot go over this `{ty}`; give it an array, or a `@range` and one name"))?
                    }
                };
                this.count(at, range, |this, counter| {
                    if let Type::Array(..) = over.ty() {
                        let element = this.element(over.clone(), std::slice::from_ref(&counter), Purpose::Access)?;
                        let element = this.read(element)?;
                        this.bind(item, Place::Constant(item.clone(), element))?;
                        index
                            .iter()
                            .try_for_each(|name| this.bind(name, Place::Constant(name.clone(), counter.clone())))?;
                    } else {
                        this.bind(item, Place::Constant(item.clone(), counter))?;
                    }
                    this.evaluate(body)
                })
            }
        })
    }

    /// Loops over a range, within the destination of this number.
    pub fn count(
        &mut self,
        at: usize,
        (start, stop, step): (Value, Value, i128),
        body: impl Fn(&mut Self, Value) -> Outcome,
    ) -> Outcome {
        let ty = start.ty();
        if self.frame.is_comptime {
            let (next, stop) = (std::cell::Cell::new(start.integer()?), stop.integer()?);
            return self.cycle(
                at,
                |_| Ok(Word::Known((if step > 0 { next.get() < stop } else { next.get() > stop }).into())),
                |this| body(this, Value::Int(next.get()).coerce(&ty)?),
                |_| Ok(Value::Int(next.replace(next.get().saturating_add(step)))),
            );
        }
        // The counter is wider than a narrow type, so that it does not wrap on its way past the stop.
        let lane = if ty.integer() == Some(Lane::U32) { Lane::U32 } else { Lane::I32 };
        let (counter, stop) = (self.temporaries(&ty)?, self.snapshot(stop)?.words()[0]);
        self.copy(&counter, start.words())?;
        let now = Word::Held(counter[0]);
        let (a, b) = if step > 0 { (now, stop) } else { (stop, now) };
        self.cycle(
            at,
            |this| this.compute(Function::Compare(Relation::Lt, lane), a, b),
            |this| body(this, Value::Scalar(ty.clone(), now)),
            |this| {
                let next = this.compute(Function::Add(lane), now, Word::Known(step as u32))?;
                this.copy(&counter, &[next]).map(|()| Value::Void)
            },
        )
    }

    /// Runs a loop at compile time, or emits it.
    fn cycle(
        &mut self,
        at: usize,
        condition: impl Fn(&mut Self) -> Outcome<Word>,
        body: impl Fn(&mut Self) -> Outcome,
        step: impl Fn(&mut Self) -> Outcome,
    ) -> Outcome {
        let locals = self.frame.locals.len();
        let trip = |this: &mut Self| {
            let outcome = body(this);
            this.frame.locals.truncate(locals);
            if matches!(outcome, Err(Stop::Leave(to, None)) if to == at) { Ok(Value::Void) } else { outcome }
        };
        if self.frame.is_comptime {
            for _ in 0..MAX_TRIPS {
                if condition(self)? != Word::Known(1) {
                    return Ok(Value::Void);
                }
                trip(self).and_then(|_| step(self))?;
            }
            return Err(format!("this loop has taken {MAX_TRIPS} trips at compile time; make it end"))?;
        }
        let top = self.label();
        match condition(self)? {
            Word::Known(0) => return Ok(Value::Void),
            Word::Known(_) => {}
            Word::Held(condition) => {
                let jump = self.jump_unless(condition)?;
                let edge = self.edge(jump, Value::Void);
                self.frame.destinations[at].exits.push(edge);
            }
        }
        self.arm(trip)?;
        std::mem::take(&mut self.frame.destinations[at].repeats).into_iter().for_each(|jump| self.land(jump));
        self.arm(step)?;
        self.emit(Inst::Jump { target: top })?;
        Err(Stop::Unreachable)
    }
}
