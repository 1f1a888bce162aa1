//! Rewrites the steps of a strip that would be scalar loops as operations that have a vector form, wherever that is faster.
//!
//! Results stay those of the lane operations, NaN and infinity included, but for two things. A multiply-add of two vectors rounds
//! twice, and a quotient or a root is as near as [`waferc_legalize::emulation`] makes it.

mod floats;
mod limbs;

use rustc_hash::FxHashMap;
use waferc_fabric::isa::{Lane, LaneOp, Operation};
use waferc_fabric::target::{Form, Target};

use super::lanes::{LaneCode, LaneStep, Part, Source};
use crate::tile::bits_lane;

/// A code grows by no more steps, each of which takes about 12 bytes. What follows them stays a loop.
const MOST_ADDED: usize = 384;
/// The elements over which a step's issue is taken to be spread.
const USUAL_STRIP: f64 = 96.0;

struct Expander<'a> {
    target: &'a Target,
    streams: &'a dyn Fn(Source) -> bool,
    code: LaneCode,
    /// By step: whether it is a vector instruction.
    vectors: Vec<bool>,
    known: FxHashMap<(Operation, Vec<Source>), Source>,
    /// The low and the high half of each value that has been joined from them.
    halves: FxHashMap<Source, [Source; 2]>,
    /// Whether the step in hand computes in f32 what it rounds to 16 bits.
    is_narrowed: bool,
}

/// How to legalize a program for a target.
pub fn legalize_options(target: &Target, fast_math: bool) -> waferc_legalize::Options {
    let lacks_division = !target.has_vector_form(Operation::new(LaneOp::Div, Lane::F32), Form::default());
    waferc_legalize::Options { fast_math, lacks_division, has_one_half_format: target.keeps_to_csl() }
}

/// `streams` says which accesses and iotas vary over the strip. If the strip `reduces`, its store stays one instruction, which
/// sees each element's sum. There is none if no step is a loop.
pub fn expanded(code: &LaneCode, streams: &dyn Fn(Source) -> bool, reduces: bool, target: &Target) -> Option<LaneCode> {
    let (empty, vectors, known, halves) = Default::default();
    let mut expander = Expander { target, streams, code: empty, vectors, known, halves, is_narrowed: false };
    let (mut values, mut has_loop, mut added) = (Vec::new(), false, 0);
    for &LaneStep { op, ref args, store, .. } in &code.steps {
        let renamed = |&arg: &Source| if let Source::Step(at) = arg { values[at] } else { arg };
        let (args, first) = (Vec::from_iter(args.iter().map(renamed)), expander.code.steps.len());
        let may_expand = expander.is_loop(op, &args) && added < MOST_ADDED;
        has_loop |= may_expand;
        let step = |op, args: &[Source]| LaneStep { store, ..LaneStep::new(op, args) };
        let value = match store {
            None if may_expand => expander.apply(op, &args),
            Some(_) if may_expand && reduces && op.op == LaneOp::MulAdd && op.lane.is_float() => {
                let product = expander.product(op, &args);
                expander.push(step(Operation::new(LaneOp::Add, op.to), &[product, args[2]]))
            }
            Some(_) if may_expand && !reduces => {
                let value = expander.apply(op, &args);
                expander.push(LaneStep { store, ..expander.maker(value, op.to.bytes()) })
            }
            _ => expander.push(step(op, &args)),
        };
        added += expander.needed_since(first, value).len().saturating_sub(1);
        values.push(value);
    }
    has_loop.then(|| expander.code.without_dead_steps())
}

impl Expander<'_> {
    fn varies(&self, source: Source) -> bool {
        source.step().map_or_else(|| (self.streams)(source), |at| self.vectors[at])
    }

    fn form(&self, args: &[Source]) -> Form {
        Form { register: args.iter().position(|&arg| !self.varies(arg)), accumulates: false }
    }

    fn is_loop(&self, op: Operation, args: &[Source]) -> bool {
        args.iter().any(|&arg| self.varies(arg)) && !self.target.has_vector_form(op, self.form(args))
    }

    fn push(&mut self, step: LaneStep) -> Source {
        self.vectors.push(step.part != Part::Whole || step.args.iter().any(|&arg| self.varies(arg)));
        self.code.steps.push(step);
        Source::Step(self.code.steps.len() - 1)
    }

    /// The result of an operation, by the fastest means.
    fn apply(&mut self, op: Operation, args: &[Source]) -> Source {
        if let Some(value) = folded(op, args).or_else(|| self.known.get(&(op, args.to_vec())).copied()) {
            return value;
        }
        let (first, looped) = (self.code.steps.len(), LaneStep::new(op, args));
        let rewritten = self.is_loop(op, args).then(|| self.rewrite(op, args)).flatten();
        let cycles =
            |value| self.needed_since(first, value).iter().map(|&at| self.cycles(&self.code.steps[at])).sum::<f64>();
        let value =
            rewritten.filter(|&value| cycles(value) < self.cycles(&looped)).unwrap_or_else(|| self.push(looped));
        *self.known.entry((op, args.to_vec())).or_insert(value)
    }

    fn rewrite(&mut self, op: Operation, args: &[Source]) -> Option<Source> {
        use LaneOp::{And, Or, Xor};
        match op.lane {
            _ if op.lane.bytes() == 1 || op.to.bytes() == 1 => None,
            lane if lane.is_float() && !matches!(op.op, And | Or | Xor) => self.on_floats(op, args),
            _ => self.on_limbs(op, args),
        }
    }

    fn on(&mut self, op: LaneOp, lane: Lane, args: &[Source]) -> Source {
        self.apply(Operation::new(op, lane), args)
    }

    fn convert(&mut self, value: Source, lane: Lane, to: Lane) -> Source {
        if lane == to { value } else { self.apply(Operation { op: LaneOp::Convert, lane, to }, &[value]) }
    }

    /// A step that computes a value of so many `bytes` again, and so may put it elsewhere at no cost if nothing else reads it.
    fn maker(&self, value: Source, bytes: usize) -> LaneStep {
        let own = if let Source::Step(at) = value { Some(&self.code.steps[at]) } else { None };
        let is_cheap = |step: &&LaneStep| step.part == Part::Whole && self.varies(value);
        let copy = LaneStep::new(Operation::new(LaneOp::Move, bits_lane(bytes)), &[value]);
        own.filter(is_cheap).cloned().unwrap_or(copy)
    }

    /// The steps from `first` on that a value needs.
    fn needed_since(&self, first: usize, value: Source) -> Vec<usize> {
        let mut is_needed = vec![false; self.code.steps.len() - first];
        let mark =
            |is_needed: &mut [bool], at: usize| at.checked_sub(first).into_iter().for_each(|at| is_needed[at] = true);
        value.step().into_iter().for_each(|at| mark(&mut is_needed, at));
        for at in (0..is_needed.len()).rev() {
            if is_needed[at] {
                self.code.steps[first + at].earlier().for_each(|earlier| mark(&mut is_needed, earlier));
            }
        }
        (0..is_needed.len()).filter(|&at| is_needed[at]).map(|at| first + at).collect()
    }

    /// For each element of a usual strip.
    fn cycles(&self, step: &LaneStep) -> f64 {
        if step.part == Part::Whole && !step.args.iter().any(|&arg| self.varies(arg)) {
            return f64::from(self.target.operation_cycles(step.op)) / USUAL_STRIP;
        }
        let timing = self.target.vector_timing(step.op, self.form(&step.args));
        timing.per_element(step.has_whole_slots()) + f64::from(timing.issue) / USUAL_STRIP
    }
}

/// The result, if it is a constant or one of the operands.
fn folded(operation @ Operation { op, lane, .. }: Operation, args: &[Source]) -> Option<Source> {
    use LaneOp::{Add, And, Or, Shl, Shr, Sub, Xor};
    let bits = |at: usize| {
        if let Source::Const(bits) = args.get(at).unwrap_or(&Source::Const(0)) { Some(*bits) } else { None }
    };
    if let [Some(a), Some(b), Some(c)] = [0, 1, 2].map(bits) {
        return Some(Source::Const(operation.apply(a, b, c)));
    }
    let &[a, b] = args else { return None };
    matches!(lane, Lane::U16 | Lane::I16).then_some(())?;
    match (op, [0, 1].map(|at| bits(at).map(|bits| bits as u16))) {
        (Add | Sub | Or | Xor | Shl | Shr, [_, Some(0)]) | (And, [_, Some(u16::MAX)] | [Some(0), _]) => Some(a),
        (Add | Or | Xor, [Some(0), _]) | (And, [Some(u16::MAX), _] | [_, Some(0)]) => Some(b),
        (And | Or, _) if a == b => Some(a),
        _ => None,
    }
}
