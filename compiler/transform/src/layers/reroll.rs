//! Turns layers that a program spells out one by one into a loop.
//!
//! Across the trips, each operand of a repeated op must be one of four things: a value of its own trip, one of the trip
//! before, the same value throughout, or a row of a stack. Arguments and results that differ from trip to trip become one
//! port that holds them all, so stacking copies nothing.

use std::collections::{BTreeMap, HashMap, HashSet};

use waferc_ir::parts::{self, Member, Part};
use waferc_ir::{Array, Block, Boundary, Builder, Graph, Op, OpKind, Port, Tensor, Value};

use super::repeats::{self, Repeat};
use super::scan::Scan;
use crate::stacks::{parts_name, row_piece, sole_port, with_rows};
use crate::trips::Trips;

/// So many repeats are tried in each round, and there are so many rounds.
const MOST_TRIES: usize = 64;
const MOST_LOOPS: usize = 32;

/// A value in each trip.
type Column = Vec<Value>;

pub fn reroll(graph: &mut Graph) {
    let mut tidied = graph.clone();
    crate::fuse::read_through_views(&mut tidied);
    let mut is_changed = update_in_place(&mut tidied);
    for _ in 0..MOST_LOOPS {
        let survey = Survey::new(&tidied);
        let repeats =
            repeats::find(&tidied, &|op| !matches!(op.kind, OpKind::Constant(_)) && row_of(&tidied, op).is_none());
        let mut sound = repeats.iter().take(MOST_TRIES).filter_map(|repeat| survey.roll(repeat));
        let Some(first) = sound.next() else { break };
        // The same layers can be cut at several places, and the best is where least crosses.
        let like = (first.trips, first.ops.len());
        let alike = [first].into_iter().chain(sound.take_while(|roll| (roll.trips, roll.ops.len()) == like));
        let best = alike.min_by_key(|roll| roll.carried.iter().map(|it| tidied[it.0[0]].elements()).sum::<usize>());
        best.expect("there is a first").apply(&mut tidied);
        is_changed = true;
    }
    if is_changed {
        *graph = tidied;
    }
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
    !scans.is_empty()
}

/// The argument and the row of it that an op slices out, if it does.
fn row_of(graph: &Graph, op: &Op) -> Option<(Value, usize)> {
    let (OpKind::Move(moved), &[stack]) = (&op.kind, &op.operands[..]) else { return None };
    let (shape, row) = (&graph[stack].shape, moved.pieces[0].first()?.from);
    let is_row = moved.pieces[0] == row_piece(shape, row, 1) && graph[op.results[0]].shape == with_rows(shape, 1);
    (is_row && graph.body.params.contains(&stack)).then_some((stack, row))
}

/// Where the rows of an input come from.
enum Source {
    Arguments,
    Constants(Vec<Array>),
    Stack(Value),
}

/// A repeat whose reads have been found to fit a loop.
struct Roll {
    trips: usize,
    /// The first trip's ops, each with what it reads in every trip.
    ops: Vec<(Op, Vec<Column>)>,
    /// What trips read of the one before, with the value that they give for it.
    carried: Vec<(Column, Column)>,
    inputs: Vec<(Column, Source)>,
    /// What is read after the loop: of its last trip only, and of others too.
    lasts: Vec<Column>,
    outputs: Vec<Column>,
    /// The other ops, which come before the loop and after it.
    others: [Vec<usize>; 2],
}

struct Survey<'a> {
    graph: &'a Graph,
    /// By value: the op of the body that makes it, and those that read it. The body's end counts as an op.
    makers: HashMap<Value, usize>,
    readers: HashMap<Value, Vec<usize>>,
    reads: Vec<Vec<Value>>,
}

impl<'a> Survey<'a> {
    fn new(graph: &'a Graph) -> Self {
        let reads = Vec::from_iter(graph.body.ops.iter().map(repeats::reads).chain([graph.body.results.clone()]));
        let (mut makers, mut readers) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (at, values) in reads.iter().enumerate() {
            values.iter().for_each(|&value| readers.entry(value).or_default().push(at));
            makers.extend(graph.body.ops.get(at).into_iter().flat_map(|op| &op.results).map(|&value| (value, at)));
        }
        Self { graph, makers, readers, reads }
    }

    fn roll(&self, repeat: &Repeat) -> Option<Roll> {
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
                    _ if is_inner(&read[0]) => return None,
                    Some(given) if given[..trips - 1] == read[1..] => roll.carried.push((read.clone(), given.clone())),
                    _ if read.iter().all(|&value| value == read[0]) => {}
                    _ => {
                        let is_own = |value: &Value| !is_read_later(value) && stacked.insert(*value);
                        roll.inputs.push((read.clone(), self.source(read, is_own)?));
                    }
                }
            }
            roll.ops.push((ops[first].clone(), columns));
        }
        // An argument that goes into a stack is there no more for all the trips to read.
        let is_kept = |read: &Column| roll.inputs.iter().any(|input| input.0 == *read) || !stacked.contains(&read[0]);
        seen.iter().all(is_kept).then_some(roll)
    }

    fn source(&self, column: &Column, is_own: impl FnMut(&Value) -> bool) -> Option<Source> {
        let graph = self.graph;
        let makers: Option<Vec<_>> =
            column.iter().map(|value| Some(&graph.body.ops[*self.makers.get(value)?])).collect();
        if let Some(makers) = makers {
            if let Some((stack, _)) = row_of(graph, makers[0]) {
                let in_order = makers.iter().enumerate().all(|(row, op)| row_of(graph, op) == Some((stack, row)));
                return (in_order && graph[stack].shape[0] == column.len()).then_some(Source::Stack(stack));
            }
            let array = |op: &&Op| if let OpKind::Constant(array) = &op.kind { Some(array.clone()) } else { None };
            return makers.iter().map(array).collect::<Option<_>>().map(Source::Constants);
        }
        let port =
            |&value: &Value| Some(&graph.arguments[sole_port(&graph.arguments, &graph.body.params, value)?.0].port);
        let ports: Vec<_> = column.iter().map(port).collect::<Option<_>>()?;
        let alike = ports.iter().all(|port| port.weight == ports[0].weight && port.part == Part::Whole);
        (alike && column.iter().all(is_own)).then_some(Source::Arguments)
    }

    /// The ops that are not `inside`: those that need nothing of it and come before its end, and the rest, which it must not need.
    fn others(&self, inside: &HashSet<usize>) -> Option<[Vec<usize>; 2]> {
        let (mut others, mut late, end) = ([Vec::new(), Vec::new()], HashSet::new(), *inside.iter().max()?);
        for at in 0..self.graph.body.ops.len() {
            let sources = || self.reads[at].iter().filter_map(|value| self.makers.get(value));
            if inside.contains(&at) {
                sources().all(|source| !late.contains(source)).then_some(())?;
                continue;
            }
            let is_late = at > end || sources().any(|source| inside.contains(source) || late.contains(source));
            late.extend(is_late.then_some(at));
            others[usize::from(is_late)].push(at);
        }
        Some(others)
    }
}

/// Replaces the ports of some values, on one side of a graph, with one port for their stack.
fn stack_ports(boundaries: &mut Vec<Boundary>, values: &mut Vec<Value>, column: &Column, stack: Value) {
    let wholes = parts::wholes(boundaries.iter().map(|boundary| &boundary.port)).expect("the graph is verified");
    let places = column.iter().map(|&value| sole_port(boundaries, values, value).expect("each has a port").0);
    let places = Vec::from_iter(places);
    let member = |&place: &usize| {
        let position = wholes.iter().position(|whole| whole.pieces[0].holder == place).expect("it is whole");
        let Port { name, donated, .. } = wholes[position].port.clone();
        Member { position, name, donated }
    };
    let (members, first) = (Vec::from_iter(places.iter().map(member)), boundaries[places[0]].port.clone());
    let name = parts_name(&members);
    let port = Port {
        name,
        shape: [&[column.len()], &first.shape[..]].concat(),
        donated: None,
        part: Part::Stack(members),
        ..first
    };
    let mut place = 0..;
    boundaries.retain(|_| place.next().is_some_and(|place| !places.contains(&place)));
    values.retain(|value| !column.contains(value));
    boundaries.push(Boundary { port, planes: 1 });
    values.push(stack);
}

impl Roll {
    fn apply(self, graph: &mut Graph) {
        let ops = std::mem::take(&mut graph.body.ops);
        let [before, after] =
            self.others.each_ref().map(|places| Vec::from_iter(places.iter().map(|&at| ops[at].clone())));
        let (at, later) = (before.len(), HashSet::<_>::from_iter(after.iter().flat_map(Op::uses)));
        graph.body.ops = [before, after].concat();
        Scan::splice(graph, at..at, |out| {
            out.location = self.ops[0].0.location.clone();
            let scan = self.scan(out);
            scan.build(out);
            for (column, &stack) in self.outputs.iter().zip(&scan.outputs) {
                let Graph { results, body, .. } = &mut out.graph;
                let is_port = |value: &Value| {
                    let port = sole_port(results, &body.results, *value);
                    !later.contains(value) && port.is_some_and(|(port, _)| results[port].port.part == Part::Whole)
                };
                if column.iter().all(is_port) {
                    stack_ports(results, &mut body.results, column, stack);
                    continue;
                }
                for (row, &value) in column.iter().enumerate() {
                    let shape = out.shape(stack);
                    let slice = out.assemble(&with_rows(&shape, 1), None, vec![(stack, row_piece(&shape, row, 1))]);
                    out.define(value, slice);
                }
            }
        });
    }

    /// Stacks the inputs, and gives the loop.
    fn scan(&self, out: &mut Builder) -> Scan {
        let stack_of =
            |out: &Builder, row: Value| Tensor::new(out.element(row), [vec![self.trips], out.shape(row)].concat());
        let mut inputs = Vec::new();
        for (column, source) in &self.inputs {
            let Tensor { element, shape, .. } = stack_of(out, column[0]);
            inputs.push(match source {
                &Source::Stack(stack) => stack,
                Source::Constants(rows) => out.constant(Array {
                    element,
                    shape,
                    bytes: rows.iter().flat_map(|row| row.bytes.iter().copied()).collect(),
                }),
                Source::Arguments => {
                    let stack = out.graph.add(Tensor::new(element, shape));
                    stack_ports(&mut out.graph.arguments, &mut out.graph.body.params, column, stack);
                    stack
                }
            });
        }
        // What only the last trip gives is carried, and never read.
        let unread = Vec::from_iter(self.lasts.iter().filter(|&last| self.carried.iter().all(|it| it.1 != *last)));
        let mut starts = Vec::from_iter(self.carried.iter().map(|it| it.0[0]));
        starts.extend(unread.iter().map(|last| out.splat(out.element(last[0]), &out.shape(last[0]), 0)));
        let given = Vec::from_iter(self.carried.iter().map(|it| &it.1).chain(unread.iter().copied()));
        let read = self.carried.iter().map(|it| Some(&it.0)).chain(unread.iter().map(|_| None));
        let read = Vec::from_iter(read.chain(self.inputs.iter().map(|it| Some(&it.0))));
        let like = starts.iter().chain(self.inputs.iter().map(|it| &it.0[0]));
        let params = Vec::from_iter(like.map(|&value| out.graph.add(out.graph[value].clone())));
        let body_op = |(op, columns): &(Op, Vec<Column>)| {
            let mut columns = columns.iter();
            let param = |column: &Column| read.iter().position(|&known| known == Some(column)).map(|at| params[at]);
            let (mut op, outer) = (op.clone(), repeats::reads(op));
            op.change_uses(&mut |value| {
                if outer.contains(value) {
                    *value = columns.next().and_then(param).unwrap_or(*value);
                }
            });
            op
        };
        let results = given.iter().copied().chain(&self.outputs).map(|column| column[0]).collect();
        let mut ends = Vec::new();
        for &column in &given {
            let is_wanted = self.lasts.contains(column) && !ends.contains(&column[self.trips - 1]);
            ends.push(if is_wanted { column[self.trips - 1] } else { out.graph.add(out.graph[column[0]].clone()) });
        }
        Scan {
            trips: self.trips,
            body: Block { params: params.clone(), ops: self.ops.iter().map(body_op).collect(), results },
            starts,
            ends,
            inputs,
            outputs: Vec::from_iter(self.outputs.iter().map(|column| out.graph.add(stack_of(out, column[0])))),
            location: out.location.clone(),
        }
    }
}
