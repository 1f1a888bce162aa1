//! Turns layers that a program spells out one by one into a loop.
//!
//! Across the trips, each operand of a repeated op must be one of four things: a value of its own trip, one of the trip
//! before, the same value throughout, or a row of a stack. What one loop has stacked, a later one may read in any order: so a
//! training step becomes a loop forward, one backward, and those of its optimiser.

use std::collections::{BTreeMap, HashMap, HashSet};

use waferc_ir::parts::Part;
use waferc_ir::{Block, Graph, Op, OpKind, Value};

use super::indexing::{expose_indices, sliced_row};
use super::repeats::{self, Repeat};
use super::roll::{Column, Roll, Source, Stacked};
use super::scan::Scan;
use crate::stacks::sole_port;
use crate::tidy;
use crate::trips::Trips;

/// So many repeats are tried in each round, and there are so many rounds.
const MOST_TRIES: usize = 64;
const MOST_LOOPS: usize = 32;

/// The op that keeps a repeat from being a loop, and what it does.
type Obstacle = (usize, &'static str);

pub fn reroll(graph: &mut Graph) {
    let mut tidied = graph.clone();
    crate::fuse::read_through_views(&mut tidied);
    let is_changed = update_in_place(&mut tidied) | roll_all(&mut tidied, &HashSet::new());
    graph.unrolled = tidied.unrolled.clone();
    if is_changed {
        *graph = tidied;
    }
}

/// Rolls the repeats of a graph's body, and then those inside its loops. Some of its arguments may be read `elsewhere`.
fn roll_all(graph: &mut Graph, elsewhere: &HashSet<Value>) -> bool {
    let (mut rolled, mut stacked, mut is_changed) = (graph.clone(), Stacked::new(), false);
    expose_indices(&mut rolled);
    for _ in 0..MOST_LOOPS {
        match Survey::new(&rolled, &stacked, elsewhere).best_roll() {
            Ok(roll) => roll.apply(&mut rolled, &mut stacked),
            Err(obstacle) => {
                let blamed = obstacle.map(|(at, cause)| (&rolled.body.ops[at].location, cause));
                let unrolled = blamed.map(|(at, cause)| (at.line, format!("{} at line {} {cause}", at.op, at.line)));
                graph.unrolled = graph.unrolled.take().or(unrolled);
                break;
            }
        }
        is_changed = true;
    }
    if is_changed {
        tidy::remove_dead(&mut rolled.body);
        *graph = Graph { unrolled: graph.unrolled.take(), ..rolled };
    }
    for at in 0..graph.body.ops.len() {
        is_changed |= roll_inside(graph, at, elsewhere);
    }
    is_changed
}

/// Rolls the body of a loop, as a graph with the same arguments.
fn roll_inside(graph: &mut Graph, at: usize, elsewhere: &HashSet<Value>) -> bool {
    let OpKind::While { body, .. } = &mut graph.body.ops[at].kind else { return false };
    let Block { params, ops, results } = std::mem::take(body);
    let elsewhere = HashSet::from_iter(graph.body.uses().into_iter().chain(elsewhere.iter().copied()));
    let inner = Block { params: std::mem::take(&mut graph.body.params), ops, results };
    let (outer, ports) = (std::mem::replace(&mut graph.body, inner), std::mem::take(&mut graph.results));
    let is_changed = roll_all(graph, &elsewhere);
    let Block { params: arguments, ops, results } = std::mem::replace(&mut graph.body, outer);
    (graph.body.params, graph.results) = (arguments, ports);
    *graph.body.ops[at].blocks_mut()[1] = Block { params, ops, results };
    is_changed
}

/// Lets the program's own loops write a stack where the one that it updates lay.
fn update_in_place(graph: &mut Graph) -> bool {
    let trips = Trips::new(graph);
    let scans = graph.body.ops.iter().filter_map(|op| Scan::of(graph, &trips, op));
    let scans = Vec::from_iter(scans.filter(|scan| scan.trips > 1 && scan.heirs(graph).iter().any(Option::is_some)));
    for scan in &scans {
        let is_it = |op: &Op| op.results.iter().any(|result| scan.outputs.contains(result));
        if let Some(at) = graph.body.ops.iter().position(is_it) {
            Scan::splice(graph, at..at + 1, |out| scan.build(out));
        }
    }
    tidy::remove_dead(&mut graph.body);
    !scans.is_empty()
}

struct Survey<'a> {
    graph: &'a Graph,
    stacked: &'a Stacked,
    elsewhere: &'a HashSet<Value>,
    /// By value: the op of the body that makes it, and those that read it. The body's end counts as an op.
    makers: HashMap<Value, usize>,
    readers: HashMap<Value, Vec<usize>>,
    reads: Vec<Vec<Value>>,
}

impl<'a> Survey<'a> {
    fn new(graph: &'a Graph, stacked: &'a Stacked, elsewhere: &'a HashSet<Value>) -> Self {
        let reads = Vec::from_iter(graph.body.ops.iter().map(repeats::reads).chain([graph.body.results.clone()]));
        let (mut makers, mut readers) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (at, values) in reads.iter().enumerate() {
            values.iter().for_each(|&value| readers.entry(value).or_default().push(at));
            makers.extend(graph.body.ops.get(at).into_iter().flat_map(|op| &op.results).map(|&value| (value, at)));
        }
        Self { graph, stacked, elsewhere, makers, readers, reads }
    }

    /// The repeat that saves most, of those that fit a loop; or else what is in the way of the first.
    fn best_roll(&self) -> Result<Roll, Option<Obstacle>> {
        let is_row =
            |op: &Op| op.results.iter().any(|result| self.stacked.contains_key(result)) && op.kind == OpKind::Reshape;
        let may_repeat = |op: &Op| !matches!(op.kind, OpKind::Constant(_)) && !is_row(op) && self.row_of(op).is_none();
        let (repeats, odd) = repeats::find(self.graph, &may_repeat);
        let mut sound = repeats.iter().take(MOST_TRIES).filter_map(|repeat| self.roll(repeat).ok());
        let Some(first) = sound.next() else {
            let odd = odd.map(|at| (at, "differs from its like in the layer before"));
            return Err(repeats.first().and_then(|repeat| self.roll(repeat).err()).or(odd));
        };
        // Where loops are not worth their stacks, like steps share their routines instead.
        let is_kept = |column: &&Column| !self.graph.body.results.contains(&column[0]);
        if !repeats::pays(first.trips, first.ops.len(), first.outputs.iter().filter(is_kept).count()) {
            return Err(None);
        }
        // The same layers can be cut at several places, and the best is where least crosses.
        let like = (first.trips, first.ops.len());
        let alike = [first].into_iter().chain(sound.take_while(|roll| (roll.trips, roll.ops.len()) == like));
        let crossing = |roll: &Roll| roll.carried.iter().map(|it| self.graph[it.0[0]].elements()).sum::<usize>();
        Ok(alike.min_by_key(crossing).expect("there is a first"))
    }

    /// The stack and the row that an op slices out, if other ops slice other rows of that.
    fn row_of(&self, op: &Op) -> Option<(Value, usize)> {
        let is_slice =
            |at: &&usize| self.graph.body.ops.get(**at).is_some_and(|op| sliced_row(self.graph, op).is_some());
        sliced_row(self.graph, op).filter(|(stack, _)| self.readers[stack].iter().filter(is_slice).nth(1).is_some())
    }

    fn roll(&self, repeat: &Repeat) -> Result<Roll, Obstacle> {
        let (ops, trips) = (&self.graph.body.ops, repeat.len());
        let inside: HashSet<_> = repeat.iter().flatten().copied().collect();
        let is_inner = |value: &Value| self.makers.get(value).is_some_and(|at| inside.contains(at));
        let is_read_later =
            |value: &Value| self.readers.get(value).is_some_and(|all| all.iter().any(|at| !inside.contains(at)));
        let column =
            |place: usize, of: &dyn Fn(usize) -> Value| Column::from_iter(repeat.iter().map(|trip| of(trip[place])));
        let made = (0..repeat[0].len()).flat_map(|place| {
            (0..ops[repeat[0][place]].results.len()).map(move |result| column(place, &|at| ops[at].results[result]))
        });
        let made: BTreeMap<Value, Column> = made.map(|column| (column[0], column)).collect();
        let (lasts, outputs) = made
            .values()
            .filter(|column| column.iter().any(is_read_later))
            .cloned()
            .partition(|column: &Column| !column[..trips - 1].iter().any(is_read_later));
        let others = self.others(&inside)?;
        let mut roll = Roll { trips, ops: Vec::new(), carried: Vec::new(), inputs: Vec::new(), lasts, outputs, others };
        let (mut seen, mut stacked) = (HashSet::new(), HashSet::new());
        for (place, &first) in repeat[0].iter().enumerate() {
            let columns =
                Vec::from_iter((0..self.reads[first].len()).map(|read| column(place, &|at| self.reads[at][read])));
            for read in columns.iter().filter(|&read| made.get(&read[0]) != Some(read) && seen.insert(read.clone())) {
                match made.get(&read[1]) {
                    _ if is_inner(&read[0]) => {
                        return Err((first, "reads another layer's value, which is not the one before's"));
                    }
                    Some(given) if given[..trips - 1] == read[1..] => roll.carried.push((read.clone(), given.clone())),
                    _ if read.iter().all(|&value| value == read[0]) => {}
                    _ => {
                        let source =
                            self.source(read, |value| !self.elsewhere.contains(value) && stacked.insert(*value));
                        let cause =
                            "reads a value in each layer, and those are neither like arguments nor rows of one array";
                        roll.inputs.push((read.clone(), source.ok_or((first, cause))?));
                    }
                }
            }
            roll.ops.push((ops[first].clone(), columns));
        }
        Ok(roll)
    }

    fn source(&self, column: &Column, is_own: impl FnMut(&Value) -> bool) -> Option<Source> {
        let graph = self.graph;
        let maker = |value: &Value| Some(&graph.body.ops[*self.makers.get(value)?]);
        let rows = |value: &Value| {
            let known = self.stacked.get(value).into_iter().flatten().copied();
            Vec::from_iter(known.chain(maker(value).and_then(|op| self.row_of(op))))
        };
        let in_stack = |(stack, _): (Value, usize)| {
            let row = |value| rows(value).into_iter().find(|row| row.0 == stack).map(|row| row.1);
            let rows: Vec<_> = column.iter().map(row).collect::<Option<_>>()?;
            Some(if rows.iter().copied().eq(0..graph[stack].shape[0]) {
                Source::Stack(stack)
            } else {
                Source::Rows(stack, rows)
            })
        };
        let array = |value| if let OpKind::Constant(array) = &maker(value)?.kind { Some(array.clone()) } else { None };
        let constants = || column.iter().map(array).collect::<Option<_>>().map(Source::Constants);
        rows(&column[0]).into_iter().find_map(in_stack).or_else(constants).or_else(|| {
            let port =
                |&value: &Value| Some(&graph.arguments[sole_port(&graph.arguments, &graph.body.params, value)?.0].port);
            let ports: Vec<_> = column.iter().map(port).collect::<Option<_>>()?;
            let alike = ports.iter().all(|port| port.weight == ports[0].weight && port.part == Part::Whole);
            (alike && column.iter().all(is_own)).then_some(Source::Arguments)
        })
    }

    /// The ops that are not `inside`: those that need nothing of it and come before its end, and the rest, which it must not need.
    fn others(&self, inside: &HashSet<usize>) -> Result<[Vec<usize>; 2], Obstacle> {
        let (mut others, mut late, end) =
            ([Vec::new(), Vec::new()], HashSet::new(), inside.iter().copied().max().unwrap_or(0));
        for at in 0..self.graph.body.ops.len() {
            let sources = || self.reads[at].iter().filter_map(|value| self.makers.get(value));
            if inside.contains(&at) {
                match sources().find(|source| late.contains(*source)) {
                    Some(&between) => return Err((between, "lies between two layers, and not between the others")),
                    None => continue,
                }
            }
            let is_late = at > end || sources().any(|source| inside.contains(source) || late.contains(source));
            late.extend(is_late.then_some(at));
            others[usize::from(is_late)].push(at);
        }
        Ok(others)
    }
}
