//! Notes on a program's steps: what each is, what it is predicted to cost, and the least that it could.
//!
//! They are written once, for the program that is kept, and nothing but a report or a budget depends on them.

mod guesses;

use std::collections::HashMap;

use waferc_fabric::artifact::Note;
use waferc_fabric::target::Target;
use waferc_ir::{Axis, Block, Graph, Mesh, Op, OpKind, Step, Value};
use waferc_transform::Trips;
use waferc_transform::memory::Times;

use crate::machine::Machine;
use crate::predict::Predictor;
use crate::predict::clocks::Clocks;
use crate::steps::context::Context;
use crate::steps::spatial::timing::estimate;
use crate::steps::traffic::Traffic;

type ByOp = HashMap<*const Op, f64>;

struct Survey<'a> {
    graph: &'a Graph,
    size: [usize; 2],
    target: &'a Target,
    predictor: Predictor<'a>,
    context: Context,
    trips: Trips<'a>,
}

/// Gives the first step of each op its note. `moments` holds the time of each step that is no routine.
pub fn annotate(graph: &Graph, mesh: &Mesh, target: &Target, moments: &[usize], steps: &mut [Step]) {
    let (predictor, trips) = (Predictor::new(graph, Machine::placed(mesh, target)), Trips::new(graph));
    let survey =
        Survey { graph, size: mesh.size, target, predictor, context: Context::of(graph, mesh.size, target), trips };
    let critical = survey.critical(&[&graph.body], &mut Clocks::new(mesh.size), 0);
    let mut earliest = ByOp::new();
    survey.travel(&graph.body, &mut vec![0.0; graph.tensors.len()], &mut earliest);
    let mut guesses = HashMap::new();
    survey.guesses(&graph.body, 1.0, &mut guesses);

    let times = Times::find(graph);
    let firsts: HashMap<_, _> = moments.iter().enumerate().rev().map(|(step, &moment)| (moment, step)).collect();
    survey.trips.walk(&graph.body, 1.0, &mut |op, runs| {
        // A loop that finds its state in place has no step before its test.
        let test = if let OpKind::While { condition, .. } = &op.kind { Some(times.end(condition)) } else { None };
        let Some(&step) = firsts.get(&times.start(op)).or_else(|| firsts.get(&test?)) else { return };
        let of = |figures: &ByOp| figures.get(&std::ptr::from_ref(op)).map_or(0, |figure| figure.round() as u64);
        let guess = guesses.get(&std::ptr::from_ref(op)).copied();
        steps[step].note =
            Some(Note { critical: of(&critical), earliest: of(&earliest), guess, ..survey.note(op, runs) });
    });
    // The op may have been fused into a later one.
    if let Some((line, cause)) = &graph.unrolled
        && let Some(Step { note: Some(note), .. }) = steps
            .iter_mut()
            .filter(|step| step.note.is_some())
            .min_by_key(|step| step.location.line.wrapping_sub(*line))
    {
        note.algorithm += &format!("{}{}{cause}", if note.algorithm.is_empty() { "" } else { "; " }, Note::UNROLLED);
    }
}

impl Survey<'_> {
    fn note(&self, op: &Op, runs: f64) -> Note {
        let total = |each: f64| (each * runs) as u64;
        let (work, traffic) = (self.predictor.arithmetic(op), self.traffic(op));
        let trips = if op.blocks().is_empty() { 1.0 } else { self.trips.of(op) };
        Note {
            algorithm: self.algorithm(op),
            layout: layout(self.graph, op),
            cells: self.cells(op),
            cycles: total(trips * self.predictor.own_cycles(op)),
            flops: total(work.flops),
            arithmetic: total(work.cycles / (self.size[0] * self.size[1]) as f64),
            operations: work.operations,
            rate: work.rate.into(),
            ramp: total(traffic.ramp),
            hops: traffic.hops.map(total),
            crossing: traffic.crossing.map(total),
            reach: traffic.reach.map(total),
            ..Note::default()
        }
    }

    fn traffic(&self, op: &Op) -> Traffic {
        self.context.step(self.graph, op, &self.predictor.machine, |step| step.traffic()).unwrap_or_default()
    }

    fn algorithm(&self, op: &Op) -> String {
        match &op.kind {
            OpKind::While { .. } => match (self.trips.exactly(op), self.trips.at_most(op)) {
                (Some(count), _) => format!("loop of {count} trips"),
                (None, Some(most)) => format!("loop, predicted for {} trips of at most {most}", self.trips.of(op)),
                (None, None) => format!("loop, predicted for {} trips", self.trips.of(op)),
            },
            OpKind::Case(arms) => format!("branch of {} arms", arms.len()),
            OpKind::Spatial(kernel) if estimate(kernel, self.target).is_guess => {
                "hand-written, with a loop predicted for 1 trip".into()
            }
            _ => {
                self.context.step(self.graph, op, &self.predictor.machine, |step| step.algorithm()).unwrap_or_default()
            }
        }
    }

    /// Those that hold a kernel's results, or anything that another op touches.
    fn cells(&self, op: &Op) -> [[u32; 2]; 2] {
        let values = match op.kind {
            OpKind::Kernel(_) | OpKind::Summa(..) | OpKind::Narrow => op.results.clone(),
            OpKind::Spatial(_) | OpKind::While { .. } | OpKind::Case(_) => Vec::new(),
            _ => [&op.operands[..], &op.results].concat(),
        };
        Axis::BOTH.map(|axis| {
            let length = self.size[axis as usize];
            let holders = |&value: &Value| self.graph[value].spread().holders(axis, &self.graph[value].shape, length);
            let hull = values.iter().map(holders).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
            hull.map_or([0, length], |hull| [hull.start, hull.end.min(length)]).map(|at| at as u32)
        })
    }

    /// By how much each op of some blocks puts off the latest PE. Those in a loop share its part as they do one trip.
    fn critical(&self, blocks: &[&Block], clocks: &mut Clocks, depth: usize) -> ByOp {
        let mut parts = ByOp::new();
        for op in blocks.iter().flat_map(|block| &block.ops) {
            let before = clocks.latest();
            self.predictor.advance(op, clocks, depth);
            let mut own = clocks.latest() - before;
            if !op.blocks().is_empty() {
                let inner = self.critical(&op.blocks(), &mut clocks.clone(), depth + 1);
                let mut trip = self.predictor.own_cycles(op);
                let add = &mut |op: &Op| trip += inner[&std::ptr::from_ref(op)];
                op.blocks().into_iter().for_each(|block| block.walk(add));
                let scale = own / trip.max(1.0);
                parts.extend(inner.into_iter().map(|(op, part)| (op, part * scale)));
                own = self.predictor.own_cycles(op) * scale;
            }
            parts.insert(op, own);
        }
        parts
    }

    /// Follows the values of a block, each `ready` once the words that it depends on can have come.
    fn travel(&self, block: &Block, ready: &mut [f64], earliest: &mut ByOp) {
        let read = |ready: &[f64], values: &[Value]| Vec::from_iter(values.iter().map(|it| ready[it.0 as usize]));
        let write = |ready: &mut [f64], values: &[Value], times: &[f64]| {
            values.iter().zip(times).for_each(|(value, &time)| ready[value.0 as usize] = time);
        };
        for op in &block.ops {
            let mut times = read(ready, &op.operands);
            if let OpKind::While { body, .. } = &op.kind {
                // Only a loop that counts is sure to go round. It goes on at the pace of its slowest recurrence.
                if let Some(trips @ 1.0..) = self.trips.exactly(op) {
                    let start = times.iter().copied().fold(f64::INFINITY, f64::min);
                    write(ready, &body.params, &times);
                    self.travel(body, ready, earliest);
                    let once = read(ready, &body.results);
                    let latest = once.iter().copied().fold(0.0, f64::max);
                    let slot = once.iter().position(|&time| time == latest).unwrap_or(0);
                    let pace = self.recurrence(body, slot);
                    times = once;
                    times[slot] = latest.max(start + trips * pace);
                }
            } else {
                let start = times.iter().copied().fold(0.0, f64::max);
                times = vec![start + self.flight(op); op.results.len()];
            }
            write(ready, &op.results, &times);
            earliest.insert(op, times.into_iter().fold(0.0, f64::max));
        }
    }

    /// The flights between one of a loop's values and the same in the next trip.
    fn recurrence(&self, body: &Block, slot: usize) -> f64 {
        let mut since = HashMap::from([(body.params[slot], 0.0)]);
        for op in body.ops.iter().filter(|op| op.blocks().is_empty()) {
            let start = op.operands.iter().filter_map(|value| since.get(value).copied()).reduce(f64::max);
            since.extend(op.results.iter().filter_map(|&result| Some((result, start? + self.flight(op)))));
        }
        since.get(&body.results[slot]).copied().unwrap_or(0.0)
    }

    /// Wherever the roots of two collectives lie, some word goes half of each line; it also takes two ramps.
    fn flight(&self, op: &Op) -> f64 {
        let hops = match op.kind {
            OpKind::Multicast(_) | OpKind::Reduce { .. } | OpKind::Collect(_) | OpKind::AllGather(_) => {
                self.traffic(op).reach.iter().sum::<f64>() / 2.0
            }
            _ => 0.0,
        };
        let Target { hop_cycles, ramp_cycles, .. } = *self.target;
        if hops > 0.0 { hops * f64::from(hop_cycles) + f64::from(2 * ramp_cycles) } else { 0.0 }
    }
}

/// The layout of an op's first result or operand, in the words of a plan.
fn layout(graph: &Graph, op: &Op) -> String {
    let Some(&value) = op.results.first().or(op.operands.first()).filter(|_| op.blocks().is_empty()) else {
        return String::new();
    };
    format!("{} {}", graph[value], graph[value].spread())
}
