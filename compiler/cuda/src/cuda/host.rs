//! The host's code. Whatever lies between two waits for a predicate is one CUDA graph.

use waferc_ir::{Block, Diagnostic, Location, Op, OpKind, Value};
use waferc_transform::memory::Handover;

use super::Writer;
use super::device::{Launch, label};
use super::scalar::type_name;
use super::text::{Code, list};
use crate::lanes::{THREADS, fits_a_block};
use crate::overlap::is_ragged;
use crate::predict::{Cost, Step};
use crate::product::Product;
use crate::routines::Routine;

/// A counted loop is captured whole if it makes at most this many launches, and otherwise one trip is captured. A
/// larger graph saves launches by the host, but takes longer to instantiate. It is an estimate, and has not been timed
/// on a GPU.
const MOST_LAUNCHES: f64 = 1024.0;

/// Some statements of host code.
struct Statements {
    code: Code,
    /// The number of launches that they make, or `None` if they cannot be captured.
    launches: Option<f64>,
}

impl Statements {
    fn launch(line: String) -> Self {
        let mut code = Code::default();
        code.line(line);
        Self { code, launches: Some(1.0) }
    }
}

impl<'g> Writer<'g> {
    pub(super) fn run(&mut self) -> Result<Code, Diagnostic> {
        let (body, mut code) = (&self.graph.body, Code::default());
        let rank = body.params.last().copied().filter(|rank| body.uses().contains(rank));
        let announce = |rank| {
            Statements::launch(format!("rank.launch(store<int32_t>, 1, 1, {}, rank.rank());", self.pointer(rank)))
        };
        let mut sequence = Vec::from_iter(rank.map(announce));
        sequence.extend(self.block(body, &[], &self.graph.location)?);
        let (donated, heirs): (Vec<_>, Vec<_>) = self.graph.updates_in_place().into_iter().unzip();
        sequence.extend(self.assign(&donated, &heirs, &self.graph.location));
        code.scope("void run([[maybe_unused]] Rank& rank)", |code| self.capture(code, &sequence));
        Ok(code)
    }

    pub(super) fn pointer(&self, value: Value) -> String {
        format!("rank.at<{}>({})", type_name(self.graph[value].element), self.arena.address(value))
    }

    /// Writes the statements, with a CUDA graph round each run of them that can be captured.
    fn capture(&mut self, code: &mut Code, sequence: &[Statements]) {
        for run in sequence.chunk_by(|a, b| a.launches.is_some() && b.launches.is_some()) {
            let write = |code: &mut Code| run.iter().for_each(|statements| code.append(&statements.code));
            if run.iter().filter_map(|statements| statements.launches).sum::<f64>() < 2.0 {
                write(code);
            } else {
                code.scope_with(format!("rank.graph({}, [&]", self.graphs), ");", write);
                self.graphs += 1;
            }
        }
    }

    /// A block's steps, and then the assignment of its results to `targets`.
    fn block(&mut self, block: &'g Block, targets: &[Value], owner: &Location) -> Result<Vec<Statements>, Diagnostic> {
        let (mut sequence, mut in_flight) = (Vec::new(), Vec::new());
        for (at, op) in block.ops.iter().enumerate() {
            if let Some(length) = self.wait_distances.get(&std::ptr::from_ref(op)) {
                // CUDA forbids a wait across the edge of a capture, so a wait is captured only if its collective is.
                let wait = Statements::launch(format!("rank.await({});", self.communications.len()));
                in_flight.push((at + length, Statements { launches: (!is_ragged(op)).then_some(0.0), ..wait }));
            }
            sequence.extend(self.op(op)?);
            sequence.extend(in_flight.extract_if(.., |(end, _)| *end == at + 1).map(|(_, wait)| wait));
        }
        sequence.extend(self.assign(targets, &block.results, owner));
        Ok(sequence)
    }

    fn record(&mut self, name: &str, location: &Location, cost: Cost) {
        let (place, location) = (super::text::place(location), location.clone());
        self.steps.push(Step { name: name.into(), place, location, times: self.times, cost });
    }

    /// One of an op's blocks, which hands its results to `targets`.
    fn nested(&mut self, op: &Op, block: &'g Block, targets: &[Value]) -> Result<Vec<Statements>, Diagnostic> {
        let outer = self.times;
        self.times *= self.trips.of(op);
        let steps = self.block(block, targets, &op.location);
        self.times = outer;
        steps
    }

    fn assign(&mut self, targets: &[Value], sources: &[Value], owner: &Location) -> Vec<Statements> {
        let handovers = self.arena.handovers(targets, sources);
        for handover in &handovers {
            let (name, value, passes) = match *handover {
                Handover::Copy(to, _) => ("copy", to, 2.0),
                Handover::Swap(to, _) => ("swap", to, 4.0),
            };
            self.record(name, owner, Cost::of_copy(passes * self.graph[value].bytes()));
        }
        let step = |step| match step {
            Handover::Copy(to, from) => {
                format!("rank.copy({}, {}, {});", self.pointer(to), self.pointer(from), self.bytes(to))
            }
            Handover::Swap(a, b) => {
                let (name, count) = (type_name(self.graph[a].element), self.graph[a].elements());
                format!(
                    "rank.launch(swap_elements<{name}>, {}, {THREADS}, {}, {}, size_t{{{count}}});",
                    count.div_ceil(THREADS),
                    self.pointer(a),
                    self.pointer(b)
                )
            }
        };
        handovers.into_iter().map(step).map(Statements::launch).collect()
    }

    fn op(&mut self, op: &'g Op) -> Result<Vec<Statements>, Diagnostic> {
        let (mut code, graph, fast_math) = (Code::default(), self.graph, self.options.fast_math);
        let cost = || Cost::of(graph, op, fast_math);
        Ok(match &op.kind {
            OpKind::Constant(_) | OpKind::Reshape => Vec::new(),
            OpKind::While { .. } | OpKind::Case(_) if fits_a_block(graph, op) => {
                let name = self.device_loop(op)?;
                self.record(&name, &op.location, Cost::of_block(graph, &self.trips, op));
                vec![Statements::launch(format!("rank.launch({name}, 1, {THREADS}, rank.at<char>(0));"))]
            }
            OpKind::While { condition, body } => {
                let mut sequence = self.assign(&op.results, &op.operands, &op.location);
                sequence.push(self.repeat(op, condition, body)?);
                sequence
            }
            OpKind::Case(branches) => {
                code.scope(format!("switch (rank.read({}))", self.pointer(op.operands[0])), |code| {
                    branches.iter().enumerate().try_for_each(|(number, branch)| {
                        let steps = self.nested(op, branch, &op.results);
                        steps.map(|steps| {
                            code.scope_with(label(number, branches.len()), " break;", |code| self.capture(code, &steps))
                        })
                    })
                })?;
                vec![Statements { code, launches: None }]
            }
            OpKind::Collective(collective) => {
                self.record("NCCL", &op.location, cost());
                let launches = (!is_ragged(op)).then_some(2.0);
                vec![Statements { code: self.communicate(op, collective)?, launches }]
            }
            _ if let Some(call) = Product::of(op).and_then(|product| self.multiply(op, &product, None)) => {
                self.record("cuBLAS", &op.location, cost());
                vec![Statements::launch(call)]
            }
            _ if let Some(routine) = self.routines.of(op) => {
                let (cost, (name, call)) =
                    (Cost::of_routine(graph, op, routine, fast_math), self.routine(op, routine)?);
                self.record(&name, &op.location, cost);
                vec![Statements { launches: Some(cost.launches), ..Statements::launch(call) }]
            }
            _ => {
                let tables = if matches!(op.kind, OpKind::Scatter { .. }) { &op.results[..] } else { &[] };
                let (mut sequence, Launch { name, blocks, arguments }) =
                    (self.assign(tables, &op.operands, &op.location), self.function(graph, op, false)?);
                self.record(&name, &op.location, cost());
                let arguments = list(arguments.iter().map(|&value| self.pointer(value)));
                sequence.push(Statements::launch(format!("rank.launch({name}, {blocks}, {THREADS}, {arguments});")));
                sequence
            }
        })
    }

    /// The name of a call's step, and its statement.
    fn routine(&mut self, op: &Op, routine: &Routine) -> Result<(String, String), Diagnostic> {
        Ok(match routine {
            Routine::Sort(sort) => ("CUB".into(), self.sort(op, sort)),
            Routine::Library(it) => {
                let call = Product::of(&it.op).and_then(|product| self.multiply(op, &product, Some(it.rectifies)));
                ("cuBLASLt".into(), call.expect("cuBLAS can address it"))
            }
            Routine::Tiles(tiles) => self.tiles(op, tiles)?,
            Routine::Attention(attention) => self.attention(op, attention)?,
            Routine::Loops(chains) => {
                let (name, bytes) =
                    (self.chains(op, chains)?, chains.iter().map(|it| it.arena.bytes).fold(0, usize::max));
                let call =
                    format!("rank.launch_sharing({bytes}, {name}, {}, {THREADS}, rank.at<char>(0));", chains.len());
                (name, call)
            }
        })
    }

    /// The host counts the trips if it can, and else waits for each test.
    fn repeat(&mut self, op: &Op, condition: &'g Block, body: &'g Block) -> Result<Statements, Diagnostic> {
        let mut code = Code::default();
        let Some(trips) = self.trips.exactly(op) else {
            let (test, steps) = (self.nested(op, condition, &[])?, self.nested(op, body, &op.results)?);
            code.scope("for (;;)", |code| {
                self.capture(code, &test);
                code.line(format_args!("if (!rank.read({})) break;", self.pointer(condition.results[0])));
                self.capture(code, &steps);
            });
            return Ok(Statements { code, launches: None });
        };
        let steps = self.nested(op, body, &op.results)?;
        let launches = steps
            .iter()
            .map(|step| Some(trips * step.launches?))
            .sum::<Option<f64>>()
            .filter(|&all| all <= MOST_LAUNCHES);
        code.scope(format!("for (int64_t trip = 0; trip < {trips}; ++trip)"), |code| match launches {
            Some(_) => steps.iter().for_each(|step| code.append(&step.code)),
            None => self.capture(code, &steps),
        });
        Ok(Statements { code, launches })
    }
}
