//! Each statement is one that a core can do, and stays inside its buffers wherever its indices are constant.

use waferc_fabric::isa::LaneOp;

use super::Rule;
use crate::Element;
use crate::spatial::{Action, Arith, Definitions, Function, Index, Local, Reach, Role, Spatial, Statement};

/// Of a descriptor.
const DIMENSIONS: usize = 4;
/// The most elements in one instruction.
const MAX_COUNT: i64 = 1 << 26;

struct Rules<'a> {
    kernel: &'a Spatial,
    known: &'a Definitions<'a>,
}

pub fn check(kernel: &Spatial, known: &Definitions, statement: &Statement) -> Rule {
    let (rules, Statement { action, operands, results, scopes, .. }) = (Rules { kernel, known }, statement);
    match action {
        Action::Memory(_) | Action::Channel(_) | Action::Splat | Action::Number(_) => Ok(()),
        Action::View(ranges) => rules.indexed(ranges, operands, None),
        Action::Load(ranges) => rules.indexed(ranges, operands, Some(results[0])),
        Action::Store(ranges) => {
            rules.indexed(ranges, &operands[1..], Some(operands[0])).and(rules.written(operands[1]))
        }
        Action::Map { op, is_async } => {
            let has_channel = operands.iter().any(|&operand| known.channel(operand).is_some());
            require!(has_channel || !is_async, "leave `async` out", "only work on a channel can be `async`");
            rules.vector(*op, operands).and_then(|()| rules.written(operands[operands.len() - 1]))
        }
        Action::Apply(function) => rules.function(*function, operands),
        Action::Math(function) => {
            let is_wide = kernel.locals[results[0].0] != Some(Element::Bool);
            require!(is_wide, "widen it with `arith.extui` first", "`math.{function}` does not take i1");
            Ok(())
        }
        Action::Fold(op) => {
            require!(op.arity() > 1, "use one such as add, max or muladd", "`{op}` does not accumulate");
            let reads = operands.iter().filter(|&&it| known.action(it) == Some(&Action::Splat)).count();
            require!(reads == 0, "fold first, and apply the number to the result", "a fold cannot read a splat");
            rules.vector(*op, &[&operands[..], results].concat())
        }
        Action::Send => rules.stream(operands[1]),
        Action::Receive | Action::Wait => operands.iter().try_for_each(|&channel| rules.stream(channel)),
        Action::Share | Action::Reduce(_) => rules.collective(action, operands[0], operands[1]),
        Action::Arith(_) | Action::Compare(_) | Action::For | Action::If | Action::While => {
            let inner = scopes.iter().flat_map(|scope| scope.params.iter().chain(&scope.results));
            let are_numbers = operands.iter().chain(results).chain(inner).all(|local| kernel.locals[local.0].is_some());
            require!(
                are_numbers,
                "pass an index instead, and make a view from it",
                "only numbers can pass through this op"
            );
            rules.scalar(action, operands)
        }
    }
}

impl Rules<'_> {
    fn scalar(&self, action: &Action, operands: &[Local]) -> Rule {
        use Arith::{AndI, ExtSI, ExtUI, OrI, SIToFP, Select, UIToFP, XorI};
        let first = operands.first().and_then(|operand| self.kernel.locals[operand.0]);
        if let (Action::Arith(op), Some(Element::Bool)) = (action, first) {
            let is_logic = matches!(op, AndI | OrI | XorI | ExtSI | ExtUI | SIToFP | UIToFP | Select);
            require!(is_logic, "widen it with `arith.extui` first", "`arith.{op}` does not take i1");
        } else if *action == Action::For {
            require!(first == Some(Element::I32), "write `: i32` before its body", "a loop counts in i32");
            let step = self.known.number(operands[2]).unwrap_or(1);
            require!(step > 0, "give it another, or use `scf.while`", "a loop cannot have the step {step}");
        }
        Ok(())
    }

    /// `operands` are the buffer and its indices. With a `number`, they name one element, of that type.
    fn indexed(&self, ranges: &[[Index; 3]], operands: &[Local], number: Option<Local>) -> Rule {
        let Some(Action::Memory(memory)) = self.known.action(operands[0]) else {
            return Err(("only a buffer can be indexed".into(), "name an input, an output, a buffer or a table"));
        };
        let (name, tile) = (&memory.name, memory.tensor.tile());
        let wanted = ranges.iter().flatten().filter(|&&index| index == Index::Operand).count();
        let is_whole = ranges.len() == tile.len() && wanted + 1 == operands.len();
        require!(is_whole, "give an index for each dimension", "a PE's tile of `{name}` has the shape {tile:?}");
        let ranges = self.known.ranges(ranges, &operands[1..], &tile);
        for (dim, (&[start, count, step], &size)) in ranges.iter().zip(&tile).enumerate() {
            let is_count = count.is_none_or(|count| (0..=MAX_COUNT).contains(&count));
            let is_step = step.is_none_or(|step| step.unsigned_abs() <= size as u64);
            let holds = |at: i64| (0..size as i64).contains(&at);
            let reach = || count.zip(step).map_or(0, |(count, step)| (count - 1).max(0) * step);
            let fits = || start.map_or(holds(reach().abs()), |start| holds(start) && holds(start + reach()));
            require!(
                is_count && is_step && fits(),
                "indices count from 0 within the PE's own tile",
                "this reaches outside dimension {dim} of `{name}`, whose tile has the shape {tile:?}"
            );
        }
        let walked = ranges.iter().filter(|range| range[1] != Some(1)).count();
        require!(walked <= DIMENSIONS, "loop over the others", "a view walks at most {DIMENSIONS} dimensions");
        let Some(number) = number else { return Ok(()) };
        require!(walked == 0, "use `fabric.view` for several", "this op takes one element");
        self.agree(&[operands[0], number])
    }

    /// None for a channel, which carries any.
    fn element(&self, local: Local) -> Option<Element> {
        match self.known.of(local) {
            Some(Statement { action: Action::Splat, operands, .. }) => self.kernel.locals[operands[0].0],
            _ => self.kernel.locals[local.0].or(self.known.memory(local).map(|memory| memory.tensor.element)),
        }
    }

    /// A number has no sign of its own, and so suits unsigned memory too.
    fn agree(&self, locals: &[Local]) -> Rule {
        let typed =
            Vec::from_iter(locals.iter().filter_map(|&it| Some((self.element(it)?, self.known.memory(it).is_some()))));
        for (at, &(a, is_memory)) in typed.iter().enumerate() {
            for &(b, both) in &typed[..at] {
                let is_signless = !(is_memory && both) && a.is_integer() && b.is_integer() && a.bytes() == b.bytes();
                require!(a == b || is_signless, "convert one of them first", "this mixes {b} and {a}");
            }
        }
        Ok(())
    }

    fn written(&self, target: Local) -> Rule {
        require!(
            self.known.action(target) != Some(&Action::Splat),
            "name a buffer or a channel",
            "a splat cannot be written"
        );
        let Some(memory) = self.known.memory(target) else { return Ok(()) };
        let is_own = matches!(memory.role, Role::Output | Role::Buffer(_));
        require!(is_own, "copy it to a `fabric.buffer` first", "`{}` can only be read", memory.name);
        Ok(())
    }

    fn stream(&self, local: Local) -> Rule {
        let Some(named) = self.known.channel(local) else {
            return Err(("this op needs a channel".into(), "name a link, a multicast or some nets"));
        };
        let is_tree = matches!(named.reach, Reach::Reduction(..));
        require!(!is_tree, "use `fabric.reduce`", "`{}` is a reduction, and carries nothing else", named.name);
        Ok(())
    }

    /// The sources, and then the result.
    fn vector(&self, op: LaneOp, places: &[Local]) -> Rule {
        let (known, (&result, sources)) = (self.known, places.split_last().expect("it has a target"));
        let is_fold = self.kernel.locals[result.0].is_some();
        let [wanted, found] = [op.arity(), sources.len()].map(|count| count - usize::from(is_fold));
        require!(wanted == found, "correct the list", "`{op}` takes {wanted} sources here, not {found}");
        places.iter().filter(|&&it| known.channel(it).is_some()).try_for_each(|&channel| self.stream(channel))?;
        let streams = sources.iter().filter(|&&it| known.memory(it).is_some() || known.channel(it).is_some()).count();
        require!(
            streams <= 2 && sources.len() - streams <= 1,
            "do it in two steps",
            "a core reads at most two streams and one number at a time"
        );
        self.lengths(places)?;
        let is_mixed =
            matches!(op, LaneOp::Eq | LaneOp::Ne | LaneOp::Lt | LaneOp::Le | LaneOp::Convert | LaneOp::MulAdd);
        let (read, given) = places.split_at(if is_mixed { op.arity().min(2) } else { 0 });
        self.agree(read).and(self.agree(given))
    }

    /// The sources, and then the target.
    fn function(&self, function: Function, places: &[Local]) -> Rule {
        let (wanted, found) = (function.arity(), places.len() - 1);
        require!(wanted == found, "correct the list", "`{function}` takes {wanted} sources here, not {found}");
        let is_local = places.iter().all(|&place| self.element(place).is_some());
        require!(is_local, "pass the words through a buffer", "`{function}` takes several steps, and so no channel");
        self.written(places[found]).and_then(|()| self.lengths(places))?;
        let is_select = function == Function::Select;
        self.agree(&places[usize::from(is_select)..])?;
        let element = self.element(places[found]).expect("it is memory");
        let suits = is_select || element.is_integer() == function.is_on_integers();
        require!(suits, "convert its sources to a type that it takes", "`{function}` does not take {element}");
        Ok(())
    }

    fn lengths(&self, places: &[Local]) -> Rule {
        let known = self.known;
        let memories = Vec::from_iter(places.iter().copied().filter(|&it| known.memory(it).is_some()));
        require!(!memories.is_empty(), "pass the words through a buffer", "no buffer or view gives this op its length");
        let mut lengths = memories.iter().filter_map(|&it| known.elements(it));
        let first = lengths.next().unwrap_or(0);
        if let Some(other) = lengths.find(|&other| other != first) {
            return Err((format!("this pairs {first} elements with {other}"), "give its buffers and views one length"));
        }
        require!(first <= MAX_COUNT, "do it in parts", "{first} elements are too many for one op");
        Ok(())
    }

    fn collective(&self, action: &Action, data: Local, channel: Local) -> Rule {
        let reach = self.known.channel(channel).map(|named| &named.reach);
        let Some(memory) = self.known.memory(data) else {
            return Err(("this op works on memory".into(), "name a buffer or a view"));
        };
        self.written(data)?;
        let Action::Reduce(op) = action else {
            require!(
                matches!(reach, Some(Reach::Multicast(_))),
                "declare a `fabric.multicast`",
                "this is no multicast"
            );
            return Ok(());
        };
        require!(matches!(reach, Some(Reach::Reduction(..))), "declare a `fabric.reduction`", "this is no reduction");
        let commutes = matches!(
            op,
            LaneOp::Add | LaneOp::Mul | LaneOp::Min | LaneOp::Max | LaneOp::And | LaneOp::Or | LaneOp::Xor
        );
        require!(commutes, "use add, mul, min, max, and, or, or xor", "`{op}` cannot reduce");
        let (ranges, tile) = (self.known.extent(data).unwrap_or_default(), memory.tensor.tile());
        let mut walked = ranges.iter().zip(&tile).skip_while(|(range, _)| range[1] == Some(1));
        let is_run = walked.next().is_none_or(|(range, _)| range[2] == Some(1))
            && walked.all(|(range, &size)| *range == [Some(0), Some(size as i64), Some(1)]);
        require!(is_run, "copy them to a buffer of their own", "a reduction takes consecutive elements");
        Ok(())
    }
}
