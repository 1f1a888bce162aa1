//! Fits lane code to a strip: which steps are vector instructions, and where their results wait.
//!
//! A value that is the same all over the strip lives in a register, and costs one cycle. Any other needs a slot: a
//! stretch of scratch memory as long as the strip.

use waferc_fabric::isa::{LaneOp, Operation};

use super::lanes::{LaneCode, LaneStep, Source};
use crate::tile::bits_lane;

#[derive(Clone, Debug)]
pub struct StripStep {
    pub step: LaneStep,
    pub vector: bool,
    /// Where a vector step that stores nothing leaves its result.
    pub slot: Option<usize>,
    /// It is the same on every trip of the innermost loop, and is computed before that. Such steps come first.
    pub is_hoisted: bool,
}

#[derive(Clone, Debug)]
pub struct Strip {
    pub steps: Vec<StripStep>,
    pub slots: usize,
}

impl StripStep {
    fn new(step: LaneStep, vector: bool) -> Self {
        Self { step, vector, slot: None, is_hoisted: false }
    }
}

impl Strip {
    /// The same, with the steps hoisted that read nothing that `moves`. There is none unless a vector step is among them.
    pub fn hoisted(&self, moves: &dyn Fn(Source) -> bool) -> Option<Self> {
        let mut is_fixed: Vec<bool> = Vec::new();
        for StripStep { step, .. } in &self.steps {
            let stays = |&arg: &Source| if let Source::Step(at) = arg { is_fixed[at] } else { !moves(arg) };
            is_fixed.push(step.store.is_none() && step.args.iter().all(stays));
        }
        self.steps.iter().zip(&is_fixed).any(|(step, &is_fixed)| step.vector && is_fixed).then_some(())?;
        let mut order = Vec::from_iter(0..self.steps.len());
        order.sort_by_key(|&at| !is_fixed[at]);
        let mut steps =
            Vec::from_iter(order.iter().map(|&at| StripStep { is_hoisted: is_fixed[at], ..self.steps[at].clone() }));
        for arg in steps.iter_mut().flat_map(|step| &mut step.step.args) {
            if let Source::Step(at) = arg {
                *at = order.iter().position(|old| old == at).expect("it is a permutation");
            }
        }
        let slots = assign_slots(&mut steps);
        Some(Self { steps, slots })
    }

    /// The steps before the innermost loop, and those inside it.
    pub fn halves(&self) -> [&[StripStep]; 2] {
        self.steps.split_at(self.steps.partition_point(|step| step.is_hoisted)).into()
    }

    /// `streams` says which accesses and iotas vary over the strip. With `repeats`, a store that does not vary
    /// accumulates, and so must see every element. Fails if a step would read three streams.
    pub fn new(code: &LaneCode, streams: &dyn Fn(Source) -> bool, repeats: bool) -> Option<Self> {
        let mut steps: Vec<StripStep> = Vec::new();
        let mut places = Vec::with_capacity(code.steps.len());
        for step in &code.steps {
            let mut step = step.clone();
            for arg in &mut step.args {
                if let Source::Step(at) = arg {
                    *at = places[*at];
                }
            }
            let varies =
                |steps: &[StripStep], arg| if let Source::Step(at) = arg { steps[at].vector } else { streams(arg) };
            let target = step.store.map(Source::Access);
            let accumulator = target.filter(|&target| repeats && !streams(target));
            let mut vector = accumulator.is_some() || step.args.iter().any(|&arg| varies(&steps, arg));
            if !vector && target.is_some_and(streams) {
                // A scalar result, spread over the strip.
                vector = true;
                if step.op.op != LaneOp::Move {
                    steps.push(StripStep::new(LaneStep { store: None, ..step.clone() }, false));
                    step.op = Operation::new(LaneOp::Move, bits_lane(step.op.to.bytes()));
                    step.args = vec![Source::Step(steps.len() - 1)];
                }
            }
            // A vector instruction takes one register: any further scalar is first spread over a slot.
            let register = accumulator.or_else(|| step.args.iter().rev().copied().find(|&arg| !varies(&steps, arg)));
            for at in 0..step.args.len() {
                let arg = step.args[at];
                if vector && !varies(&steps, arg) && (Some(arg) != register || step.args[at + 1..].contains(&arg)) {
                    let op = Operation::new(LaneOp::Move, bits_lane(step.op.lane.bytes()));
                    steps.push(StripStep::new(LaneStep { op, args: vec![arg], store: None }, vector));
                    step.args[at] = Source::Step(steps.len() - 1);
                }
            }
            if vector && register.is_none() && step.args.len() > 2 {
                return None;
            }
            places.push(steps.len());
            steps.push(StripStep::new(step, vector));
        }
        let slots = assign_slots(&mut steps);
        Some(Self { steps, slots })
    }
}

/// Reuses each slot as soon as its last reader has run, and returns how many there are.
fn assign_slots(steps: &mut [StripStep]) -> usize {
    let mut last_read = vec![0; steps.len()];
    for (at, step) in steps.iter().enumerate() {
        for arg in &step.step.args {
            if let Source::Step(earlier) = arg {
                // The next trip reads a hoisted result again.
                last_read[*earlier] = if steps[*earlier].is_hoisted && !step.is_hoisted { usize::MAX } else { at };
            }
        }
    }
    let mut busy_until: Vec<usize> = Vec::new();
    for (at, step) in steps.iter_mut().enumerate().filter(|(_, step)| step.vector && step.step.store.is_none()) {
        // Wider results would overwrite elements that the step has yet to read.
        let widens = step.step.op.to.bytes() > step.step.op.lane.bytes();
        let slot =
            busy_until.iter().position(|&until| until < at || until == at && !widens).unwrap_or(busy_until.len());
        busy_until.resize(busy_until.len().max(slot + 1), 0);
        busy_until[slot] = last_read[at];
        step.slot = Some(slot);
    }
    busy_until.len()
}
