//! Fits lane code to a strip: which steps are vector instructions, and where their results wait.
//!
//! A value that is the same all over the strip lives in a register, and costs one cycle. Any other needs a slot: a
//! stretch of scratch memory as long as the strip.

use waferc_fabric::isa::{LaneOp, Operation};

use super::lanes::{LaneCode, LaneStep, Part, Source};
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

/// A slot as a stream: its elements, or the low or the high half of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub slot: usize,
    pub half: Option<bool>,
}

impl View {
    /// Its first byte in scratch memory, where slots have so many elements, and its stride.
    pub fn place(self, length: usize) -> (usize, i64) {
        (4 * self.slot * length + 2 * usize::from(self.half == Some(true)), 1 + i64::from(self.half.is_some()))
    }
}

impl StripStep {
    fn new(step: LaneStep, vector: bool) -> Self {
        Self { step, vector, slot: None, is_hoisted: false }
    }

    /// What it writes, if it has a slot.
    pub fn view(&self) -> Option<View> {
        let half = (self.step.part != Part::Whole).then_some(self.step.part != Part::Low);
        Some(View { slot: self.slot?, half })
    }
}

impl Strip {
    /// Where a source lies, if it is a vector step's result.
    pub fn view(&self, source: Source) -> Option<View> {
        let half = if let Source::Half(_, is_high) = source { Some(is_high) } else { None };
        Some(View { slot: self.steps[source.step()?].slot?, half })
    }

    /// Every slot, and then each of their halves that a step reads or writes.
    pub fn views(&self) -> Vec<View> {
        let mut views = Vec::from_iter((0..self.slots).map(|slot| View { slot, half: None }));
        for step in self.steps.iter().filter(|it| !it.step.has_whole_slots()) {
            for view in step.step.args.iter().filter_map(|&arg| self.view(arg)).chain(step.view()) {
                views.extend((!views.contains(&view)).then_some(view));
            }
        }
        views
    }
    /// The same, with the steps hoisted that read nothing that `moves`. There is none unless a vector step is among them.
    pub fn hoisted(&self, moves: &dyn Fn(Source) -> bool) -> Option<Self> {
        let mut is_fixed: Vec<bool> = Vec::new();
        for StripStep { step, .. } in &self.steps {
            let reads_same = step.earlier().all(|at| is_fixed[at]) && !step.args.iter().any(|&arg| moves(arg));
            is_fixed.push(step.store.is_none() && reads_same);
        }
        self.steps.iter().zip(&is_fixed).any(|(step, &is_fixed)| step.vector && is_fixed).then_some(())?;
        let mut order = Vec::from_iter(0..self.steps.len());
        order.sort_by_key(|&at| !is_fixed[at]);
        let mut steps =
            Vec::from_iter(order.iter().map(|&at| StripStep { is_hoisted: is_fixed[at], ..self.steps[at].clone() }));
        let place = |at: usize| order.iter().position(|&old| old == at).expect("it is a permutation");
        steps.iter_mut().for_each(|step| step.step.renumber(place));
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
            step.renumber(|at| places[at]);
            let varies =
                |steps: &[StripStep], arg: Source| arg.step().map_or_else(|| streams(arg), |at| steps[at].vector);
            let target = step.store.map(Source::Access);
            let accumulator = target.filter(|&target| repeats && !streams(target));
            let mut vector =
                accumulator.is_some() || step.part != Part::Whole || step.args.iter().any(|&arg| varies(&steps, arg));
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
            let register = accumulator.or_else(|| step.args.iter().copied().find(|&arg| !varies(&steps, arg)));
            for at in 0..step.args.len() {
                let arg = step.args[at];
                if vector && !varies(&steps, arg) && (Some(arg) != register || step.args[..at].contains(&arg)) {
                    let op = Operation::new(LaneOp::Move, bits_lane(step.op.source_lane(at).bytes()));
                    steps.push(StripStep::new(LaneStep::new(op, &[arg]), vector));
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
        for earlier in step.step.earlier() {
            // The next trip reads a hoisted result again.
            last_read[earlier] = if steps[earlier].is_hoisted && !step.is_hoisted { usize::MAX } else { at };
        }
    }
    let mut busy_until: Vec<usize> = Vec::new();
    for at in 0..steps.len() {
        let StripStep { step: LaneStep { op, store: None, part, .. }, vector: true, .. } = steps[at] else { continue };
        // Wider results would overwrite elements that the step has yet to read.
        let widens = op.to.bytes() > op.lane.bytes() || part == Part::Low;
        let is_free = |&until: &usize| until < at || until == at && !widens;
        let own = if let Part::High(low) = part { steps[low].slot } else { busy_until.iter().position(is_free) };
        let slot = own.unwrap_or(busy_until.len());
        busy_until.resize(busy_until.len().max(slot + 1), 0);
        busy_until[slot] = last_read[at].max(if matches!(part, Part::High(_)) { busy_until[slot] } else { 0 });
        steps[at].slot = Some(slot);
    }
    busy_until.len()
}
