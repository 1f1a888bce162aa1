//! Bounds the trips of a loop by its induction variables.
//!
//! Each integer state that starts from a constant is supposed to grow in every trip as it does in the first. A search
//! finds the first trip at which the condition is then false, and the supposition is proved by induction over the trips
//! before it. The proof evaluates scalars on a whole range of trips at once, so its cost does not grow with their number.
//! It needs no pattern, and so also follows a 64-bit counter that has been split into two words. Where such a counter's low
//! word wraps round, as it does at zero, the proof starts again from the values after that trip.

use std::collections::HashMap;

use waferc_ir::{Block, Body, Element, Node, Op, OpKind, Scalar, ScalarOp, Value};

use super::Trips;

/// The search ends here. No run gets so far, and an f64 still counts these trips exactly.
const MAX_TRIPS: i128 = 1 << 48;

/// How many times the proof may start. More would follow counters with huge steps, and slow every loop that has no bound.
/// A counter that passes zero needs two, and one more if it starts next to it.
const MAX_STRETCHES: usize = 4;

#[derive(Clone, Copy)]
pub struct Bound {
    pub trips: u64,
    /// If it is not exact, the data may end the loop sooner.
    pub is_exact: bool,
    /// Whether its counters keep their first steps throughout.
    pub is_linear: bool,
}

/// The start and the step of a state.
type Progression = [i128; 2];
/// The values of an integer in the first and the last of a range of trips, between which it is linear.
type Linear = [i128; 2];

pub fn bound(trips: &Trips<'_>, op: &Op) -> Option<Bound> {
    let OpKind::While { condition, body } = &op.kind else { return None };
    let test = |states: &[_], range| {
        Evaluator::new(trips, condition, states, range).value(condition.results[0]).map(|it| it[0])
    };
    // The states that do not keep to their progressions for so many trips.
    let broken = |states: &[Option<Progression>], count: i128| {
        let mut evaluator = Evaluator::new(trips, body, states, [0, count - 1]);
        let mut breaks = |slot: usize, state| evaluator.value(body.results[slot]) != Some(over(state, [1, count]));
        Vec::from_iter((0..states.len()).filter(|&slot| states[slot].is_some_and(|state| breaks(slot, state))))
    };
    let (mut states, mut done, mut is_exact) = (progressions(trips, op), 0, true);
    for _ in 0..MAX_STRETCHES {
        let first = test(&states, [0, 0]);
        if first == Some(0) {
            return Some(Bound { trips: done as u64, is_exact, is_linear: done == 0 });
        }
        // The search only proposes a count: the first trip whose verdict is not that of trip 0. What follows proves it.
        // A test of equality differs in one trip alone, which only the range that holds it shows.
        let differs = |trip| [trip, 0].into_iter().any(|from| test(&states, [from, trip]) != first);
        let count = first_where(differs).or(first.map(|_| MAX_TRIPS))?;
        let mut proved = states.clone();
        while let slots @ [_, ..] = &broken(&proved, count)[..] {
            slots.iter().for_each(|&slot| proved[slot] = None);
        }
        if test(&proved, [count, count]) == Some(0) {
            is_exact &= test(&proved, [0, count - 1]) == Some(1);
            return Some(Bound { trips: (done + count) as u64, is_exact, is_linear: done == 0 });
        }
        // Every state holds at the start of each of these trips, and so the last of them can be evaluated.
        let length = first_where(|trip| trip >= count || !broken(&states, trip).is_empty())?;
        (length == 1 || broken(&states, length - 1).is_empty()).then_some(())?;
        is_exact &= test(&states, [0, length - 1]) == Some(1);
        let mut last = Evaluator::new(trips, body, &states, [length - 1; 2]);
        let starts = Vec::from_iter(body.results.iter().map(|&next| Some(last.value(next)?[0])));
        (states, done) = (starting_at(trips, body, &starts), done + length);
    }
    None
}

/// For each state of a loop, its start and what the first trip adds to it, where those are known.
pub fn progressions(trips: &Trips<'_>, op: &Op) -> Vec<Option<Progression>> {
    let OpKind::While { body, .. } = &op.kind else { return Vec::new() };
    let mut outside = Evaluator::new(trips, body, &[], [0, 0]);
    starting_at(trips, body, &Vec::from_iter(op.operands.iter().map(|&start| Some(outside.value(start)?[0]))))
}

fn starting_at(trips: &Trips<'_>, body: &Block, starts: &[Option<i128>]) -> Vec<Option<Progression>> {
    let still = Vec::from_iter(starts.iter().map(|&start| Some([start?, 0])));
    let mut first = Evaluator::new(trips, body, &still, [0, 0]);
    starts.iter().zip(&body.results).map(|(&start, &next)| Some([start?, first.value(next)?[0] - start?])).collect()
}

fn over([start, step]: Progression, range: [i128; 2]) -> Linear {
    range.map(|trip| start + step * trip)
}

/// The first trip after trip 0 for which `holds` is true, supposing that it stays true from there on.
fn first_where(holds: impl Fn(i128) -> bool) -> Option<i128> {
    let mut high = (0..=MAX_TRIPS.ilog2()).map(|bit| 1 << bit).find(|&trip| holds(trip))?;
    let mut low = high / 2;
    while high - low > 1 {
        let middle = low.midpoint(high);
        *(if holds(middle) { &mut high } else { &mut low }) = middle;
    }
    Some(high)
}

/// Evaluates integer and boolean scalars over a range of trips. `None` stands for what is unknown or not linear.
struct Evaluator<'t, 'a> {
    trips: &'t Trips<'a>,
    states: HashMap<Value, Linear>,
    /// By the first result of the kernel, and the node of its body.
    nodes: HashMap<(Value, Scalar), Option<Linear>>,
}

impl<'t, 'a> Evaluator<'t, 'a> {
    fn new(trips: &'t Trips<'a>, block: &Block, states: &[Option<Progression>], range: [i128; 2]) -> Self {
        let known = block.params.iter().zip(states).filter_map(|(&param, &state)| Some((param, over(state?, range))));
        Self { trips, states: known.collect(), nodes: HashMap::new() }
    }

    fn value(&mut self, value: Value) -> Option<Linear> {
        match self.trips.definition(value) {
            Some((op, body, result)) => self.node(op, body, result),
            None => self.states.get(&self.trips.source(value)).copied(),
        }
    }

    fn node(&mut self, op: &Op, body: &Body, scalar: Scalar) -> Option<Linear> {
        let (key, element) = ((op.results[0], scalar), body.element(scalar));
        if !element.is_integer() && element != Element::Bool {
            return None;
        } else if let Some(&known) = self.nodes.get(&key) {
            return known;
        }
        let linear = match body.node(scalar) {
            &Node::Param(at) => self.value(op.operands[at]).filter(|&line @ [first, last]| {
                wrapped(line, element) == Some(line) && (element != Element::Bool || first == last)
            }),
            &Node::Const(bits) => wrapped([bits.into(); 2], element),
            Node::Index(_) => None,
            Node::Apply(operation, args) => apply(*operation, element, |at| self.node(op, body, args[at])),
        };
        self.nodes.insert(key, linear);
        linear
    }
}

fn apply(operation: ScalarOp, element: Element, mut arg: impl FnMut(usize) -> Option<Linear>) -> Option<Linear> {
    use ScalarOp::*;
    const FALSE: Option<Linear> = Some([0; 2]);
    const TRUE: Option<Linear> = Some([1; 2]);
    let truth = |[first, last]: [bool; 2]| (first == last).then_some([first.into(); 2]);
    // A line that is not zero at either end may still cross zero between them.
    let is_zero = |[first, last]: Linear| (first.signum() == last.signum()).then_some(first == 0);
    let difference = |a: Linear, b: Linear| [a[0] - b[0], a[1] - b[1]];
    match (operation, element) {
        (And, Element::Bool) => match [arg(0), arg(1)] {
            [FALSE, _] | [_, FALSE] => FALSE,
            both => TRUE.filter(|_| both == [TRUE; 2]),
        },
        (Or, Element::Bool) => match [arg(0), arg(1)] {
            [TRUE, _] | [_, TRUE] => TRUE,
            both => FALSE.filter(|_| both == [FALSE; 2]),
        },
        (Xor, Element::Bool) => truth([arg(0)? != arg(1)?; 2]),
        (Not, Element::Bool) => truth(arg(0)?.map(|bit| bit == 0)),
        (Convert, Element::Bool) => truth([!is_zero(arg(0)?)?; 2]),
        (Eq | Ne, _) => truth([is_zero(difference(arg(0)?, arg(1)?))? == (operation == Eq); 2]),
        (Lt, _) => truth(difference(arg(0)?, arg(1)?).map(|it| it < 0)),
        (Le, _) => truth(difference(arg(0)?, arg(1)?).map(|it| it <= 0)),
        (_, Element::Bool) if operation != Select => None,
        (Add, _) => wrapped(difference(arg(0)?, arg(1)?.map(|it| -it)), element),
        (Sub, _) => wrapped(difference(arg(0)?, arg(1)?), element),
        (Convert | Bitcast, _) => wrapped(arg(0)?, element),
        (Select, _) => {
            let chosen = if arg(0)? == [0; 2] { 2 } else { 1 };
            arg(chosen)
        }
        _ => None,
    }
}

/// A line as its type holds it. It stays linear only if both ends wrap round equally often.
fn wrapped(line: Linear, element: Element) -> Option<Linear> {
    let modulus = if element == Element::Bool { 2 } else { 1_i128 << (8 * element.bytes()) };
    let least = if element.is_signed() { -modulus / 2 } else { 0 };
    let [first, last] = line.map(|value| (value - least).div_euclid(modulus));
    (first == last).then(|| line.map(|value| value - first * modulus))
}
