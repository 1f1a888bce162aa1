//! Predicts a partitioned program's cycles, by following its steps on a sample of the PEs.

pub mod clocks;
mod progress;

use std::collections::HashMap;

use waferc_fabric::artifact::Prediction;
use waferc_fabric::target::Target;
use waferc_ir::{Axis, Block, Graph, Mesh, Op, OpKind, Pace, Value};
use waferc_transform::Trips;

use self::clocks::{Clocks, Wave};
pub use self::progress::Progress;
use crate::arithmetic::{Arithmetic, arithmetic};
use crate::collectives::line::Cells;
use crate::machine::Machine;
use crate::steps::Timing;
use crate::steps::context::Context;
use crate::steps::sparse::densities;

/// To test a loop's predicate and to go round.
const TRIP: f64 = 3.0;
/// To work out the address of a row that is read where it lies.
const ROW: f64 = 3.0;

/// The share of a wave's latency that the next wave cannot hide, as cores on the way spend it. It is fitted to the
/// simulated cycles of the samples in `models/`.
const SERIAL_SHARE: f64 = 0.4;
/// A loop is followed for so many trips, by how deep it lies, and then goes on at the pace of the last.
const FOLLOWED: [f64; 3] = [3.0, 2.0, 1.0];
/// The words that a queue and its ramp hold.
const BUFFERED_WORDS: f64 = 12.0;

pub struct Predictor<'a> {
    graph: &'a Graph,
    pub machine: Machine<'a>,
    trips: Trips<'a>,
    /// Each op's own cycles and its timing, by its address.
    steps: HashMap<*const Op, (f64, Timing)>,
    /// The ops that take the general exchange.
    general: Vec<*const Op>,
    densities: HashMap<Value, f64>,
}

pub fn predict(graph: &Graph, mesh: &Mesh, target: &Target) -> (Prediction, Option<Pace>) {
    let predictor = Predictor::new(graph, Machine::placed(mesh, target));
    let (mut all_flops, mut exchanges, mut exchange_cycles) = (0.0, 0, 0.0);
    predictor.trips.walk(&graph.body, 1.0, &mut |op, times| {
        let spent = times * predictor.own_cycles(op);
        match &op.kind {
            OpKind::Exchange(_) if predictor.general.contains(&std::ptr::from_ref(op)) => {
                (exchanges, exchange_cycles) = (exchanges + 1, exchange_cycles + spent)
            }
            _ => all_flops += times * predictor.arithmetic(op).flops,
        }
    });
    let (mut clocks, mut pace) = (Clocks::new(mesh.size), None);
    for op in &graph.body.ops {
        let before = clocks.latest();
        predictor.advance(op, &mut clocks, 0);
        if let (OpKind::While { body, .. }, true) = (&op.kind, op.has_transfers()) {
            let each: f64 = body.ops.iter().filter(|op| op.is_transfer()).map(|op| predictor.own_cycles(op)).sum();
            let (trips, cycles) = (predictor.trips.of(op), (clocks.latest() - before) as u64);
            pace = Some(Pace { trips: trips as u64, cycles, transfers: (trips * each) as u64 });
        }
    }
    let cycles = clocks.latest() as u64;
    (
        Prediction { cycles, flops: all_flops as u64, exchanges, exchange_cycles: cycles.min(exchange_cycles as u64) },
        pace,
    )
}

impl<'a> Predictor<'a> {
    pub fn new(graph: &'a Graph, machine: Machine<'a>) -> Self {
        let (context, mut steps) = (Context::of(graph, machine.size, machine.target), HashMap::new());
        let mut general = Vec::new();
        graph.body.walk(&mut |op| {
            let control = || match &op.kind {
                OpKind::While { body, .. } => {
                    let moved = body
                        .results
                        .iter()
                        .zip(&op.results)
                        .filter(|&(&from, &to)| graph[from].address != graph[to].address);
                    TRIP + moved.map(|(&from, _)| machine.copy((&graph[from]).into())).sum::<f64>()
                }
                OpKind::Gather(_) => ROW,
                _ => 0.0,
            };
            let step = context.step(graph, op, &machine, |step| {
                general.extend(
                    (matches!(op.kind, OpKind::Exchange(_)) && step.name() == "exchange")
                        .then_some(std::ptr::from_ref(op)),
                );
                (step.cycles(), step.timing())
            });
            steps.insert(std::ptr::from_ref(op), step.unwrap_or_else(|| (control(), Timing::Local)));
        });
        Self { graph, machine, trips: Trips::new(graph), steps, general, densities: densities(graph) }
    }

    /// That of one run of an op.
    pub(crate) fn arithmetic(&self, op: &Op) -> Arithmetic {
        arithmetic(self.graph, op, &self.densities, self.machine.target)
    }

    /// The cycles of one of the graph's ops, without those of the ops inside it.
    pub fn own_cycles(&self, op: &Op) -> f64 {
        self.steps[&std::ptr::from_ref(op)].0
    }

    fn block(&self, block: &Block, clocks: &mut Clocks, depth: usize) {
        block.ops.iter().for_each(|op| self.advance(op, clocks, depth));
    }

    /// Follows one of the graph's ops, which lies in so many loops.
    pub fn advance(&self, op: &Op, clocks: &mut Clocks, depth: usize) {
        let (cycles, size) = (self.own_cycles(op), self.machine.size);
        match &op.kind {
            OpKind::While { condition, body } => {
                let (trips, mut earlier) = (self.trips.of(op), clocks.clone());
                let followed = trips.min(FOLLOWED[depth.min(FOLLOWED.len() - 1)]);
                for _ in 0..followed as usize {
                    earlier = clocks.clone();
                    [condition, body].into_iter().for_each(|block| self.block(block, clocks, depth + 1));
                    clocks.work(&size.map(|length| 0..length), cycles);
                }
                clocks.extend(&earlier, trips - followed);
            }
            OpKind::Case(branches) => {
                let mut outcomes = vec![clocks.clone(); branches.len()];
                branches.iter().zip(&mut outcomes).for_each(|(branch, clocks)| self.block(branch, clocks, depth));
                *clocks = Clocks::mean(&outcomes);
            }
            OpKind::Fetch(_) => {
                clocks.fetch(cycles);
                if crate::feed::thread(self.machine.target).is_none() {
                    clocks.await_fetch();
                }
            }
            OpKind::Await => clocks.await_fetch(),
            _ if cycles > 0.0 => self.spend(op, cycles, clocks),
            _ => {}
        }
    }

    /// Charges a step's cycles, from its first PE's start to its last's end, to the PEs that it involves.
    fn spend(&self, op: &Op, cycles: f64, clocks: &mut Clocks) {
        let (graph, size) = (self.graph, self.machine.size);
        let holders = |value: Value| {
            Axis::BOTH.map(|axis| graph[value].spread().holders(axis, &graph[value].shape, size[axis as usize]))
        };
        let hull =
            |a: Cells, b: Cells| [0, 1].map(|axis| a[axis].start.min(b[axis].start)..a[axis].end.max(b[axis].end));
        let all = op.operands.iter().chain(&op.results).map(|&value| holders(value)).reduce(hull);
        let all = all.filter(|_| !matches!(op.kind, OpKind::Spatial(_))).unwrap_or(size.map(|length| 0..length));
        match &self.steps[&std::ptr::from_ref(op)].1 {
            Timing::Local => clocks.work(&op.results.first().map_or(all, |&result| holders(result)), cycles),
            Timing::Together(axes) => {
                axes.iter().for_each(|&axis| clocks.meet(axis, &all));
                clocks.work(&all, cycles);
            }
            Timing::Edges(turns) => {
                let flights: f64 = turns.iter().map(|(axis, journeys)| clocks.send(*axis, &all, journeys)).sum();
                clocks.work(&all, cycles - flights);
            }
            &Timing::Wave { axis, root, inward, busy } => {
                let is_long = graph[op.operands[0]].tile_bytes() as f64 / 4.0 > BUFFERED_WORDS;
                let busy = cycles.min(busy + (cycles - busy) * SERIAL_SHARE);
                clocks.wave(&all, Wave { axis, root, inward, latency: cycles - busy, busy, is_long });
            }
        }
    }
}
