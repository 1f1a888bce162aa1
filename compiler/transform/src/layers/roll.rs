//! Replaces a repeat with a loop. Arguments and results that differ from trip to trip become one port that holds them all, so
//! stacking copies nothing.

use std::collections::HashMap;

use waferc_ir::parts::{self, Member, Part};
use waferc_ir::{Affine, Array, Block, Boundary, Builder, Element, Graph, Op, OpKind, Port, Tensor, Value};

use super::repeats;
use super::scan::{Scan, before_use, row_addresses};
use crate::siblings::batched;
use crate::stacks::{parts_name, row_piece, sole_port, with_rows};

/// A value in each trip.
pub type Column = Vec<Value>;

/// For some values, the stacks that have each as a row, and which row. What follows a loop may read them there.
pub type Stacked = HashMap<Value, Vec<(Value, usize)>>;

/// Where the rows of an input come from.
pub enum Source {
    Arguments,
    Constants(Vec<Array>),
    Stack(Value),
    /// These rows of a stack, where they are not all of them in order.
    Rows(Value, Vec<usize>),
}

/// A repeat whose reads have been found to fit a loop.
pub struct Roll {
    pub trips: usize,
    /// The first trip's ops, each with what it reads in every trip.
    pub ops: Vec<(Op, Vec<Column>)>,
    /// What trips read of the one before, with the value that they give for it.
    pub carried: Vec<(Column, Column)>,
    pub inputs: Vec<(Column, Source)>,
    /// What is read after the loop: of its last trip only, and of others too.
    pub lasts: Vec<Column>,
    pub outputs: Vec<Column>,
    /// The other ops, which come before the loop and after it.
    pub others: [Vec<usize>; 2],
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

/// The index that walks these rows, if they are evenly spaced.
fn progression(rows: &[usize]) -> Option<Affine> {
    let step = *rows.get(1)? as i64 - rows[0] as i64;
    rows.windows(2)
        .all(|pair| pair[1] as i64 - pair[0] as i64 == step)
        .then(|| Affine::sum([(0, step)], rows[0] as i64))
}

/// Defines each value of a column as its row of a stack.
fn unstack(out: &mut Builder, column: &Column, stack: Value, stacked: &mut Stacked) {
    for (row, &value) in column.iter().enumerate() {
        let shape = out.shape(stack);
        let slice = out.assemble(&with_rows(&shape, 1), None, vec![(stack, row_piece(&shape, row, 1))]);
        out.define(value, slice);
        stacked.entry(value).or_default().push((stack, row));
    }
}

impl Roll {
    pub fn apply(self, graph: &mut Graph, stacked: &mut Stacked) {
        let ops = std::mem::take(&mut graph.body.ops);
        let [before, after] =
            self.others.each_ref().map(|places| Vec::from_iter(places.iter().map(|&at| ops[at].clone())));
        let at = before.len();
        graph.body.ops = [before, after].concat();
        // A training step reads on its way back what each trip was given.
        let given = Vec::from_iter((0..self.carried.len()).filter(|&at| self.outputs.contains(&self.carried[at].1)));
        let mut arguments = Vec::new();
        Scan::splice(graph, at..at, |out| {
            out.location = self.ops[0].0.location.clone();
            let mut scan = self.scan(out);
            for &at in &given {
                let (column, row) = (&self.carried[at].0, scan.body.params[at]);
                let stack = out.graph.add(Tensor::new(out.element(row), [vec![self.trips], out.shape(row)].concat()));
                column
                    .iter()
                    .enumerate()
                    .for_each(|(row, &value)| stacked.entry(value).or_default().push((stack, row)));
                scan.body.results.push(row);
                scan.outputs.push(stack);
            }
            if self.is_map() {
                self.at_once(&scan, out)
            } else {
                scan.build(out)
            };
            arguments
                .extend(self.inputs.iter().zip(scan.inputs).filter(|(input, _)| matches!(input.1, Source::Arguments)));
            for (column, &stack) in self.outputs.iter().zip(&scan.outputs) {
                let Graph { results, body, .. } = &mut out.graph;
                let is_port = |value: &Value| {
                    let port = sole_port(results, &body.results, *value);
                    port.is_some_and(|(port, _)| results[port].port.part == Part::Whole)
                };
                if column.iter().all(is_port) {
                    stack_ports(results, &mut body.results, column, stack);
                }
                unstack(out, column, stack, stacked);
            }
        });
        Scan::splice(graph, 0..0, |out| {
            out.location = self.ops[0].0.location.clone();
            arguments.into_iter().for_each(|((column, _), stack)| unstack(out, column, stack, stacked));
        });
    }

    /// Whether it only maps the rows of an earlier loop's stacks element by element, as an optimiser does.
    fn is_map(&self) -> bool {
        let is_elementwise = |op: &Op| matches!(&op.kind, OpKind::Kernel(kernel) if kernel.reduction.is_none());
        let sources = || self.inputs.iter().map(|input| &input.1);
        self.carried.is_empty()
            && self.lasts.is_empty()
            && self.ops.iter().all(|(op, _)| is_elementwise(op))
            && sources().any(|source| matches!(source, Source::Stack(_) | Source::Rows(..)))
            && sources().all(|source| !matches!(source, Source::Rows(_, rows) if progression(rows).is_none()))
    }

    /// Writes a map with no loop: each op takes whole stacks.
    fn at_once(&self, scan: &Scan, out: &mut Builder) {
        let (mut given, mut made) = (HashMap::new(), HashMap::new());
        for ((column, source), &input) in self.inputs.iter().zip(&scan.inputs) {
            let stack = match source {
                Source::Rows(stack, rows) => {
                    let (shape, mut read) =
                        (with_rows(&out.shape(*stack), self.trips), Affine::identity(out.shape(*stack).len()));
                    read[0] = progression(rows).expect("a map has no other rows");
                    out.view(*stack, &shape, read)
                }
                _ => input,
            };
            given.insert(column, out.reshape(stack, &[vec![self.trips], out.shape(column[0])].concat()));
        }
        for (op, columns) in &self.ops {
            out.location = op.location.clone();
            let stacks =
                Vec::from_iter(columns.iter().map(|column| given.get(column).or(made.get(&column[0])).copied()));
            let operands = Vec::from_iter(stacks.iter().zip(&op.operands).map(|(stack, &own)| stack.unwrap_or(own)));
            let is_batched = Vec::from_iter(stacks.iter().map(Option::is_some));
            made.extend(op.results.iter().copied().zip(batched(out, op, self.trips, (&operands, &is_batched))));
        }
        self.outputs.iter().zip(&scan.outputs).for_each(|(column, &stack)| out.define(stack, made[&column[0]]));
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
                Source::Rows(_, rows) => {
                    out.constant(Array::from_bits(Element::I32, vec![self.trips], rows.iter().map(|&row| row as u64)))
                }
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
        let mut body = Block { params: params.clone(), ops: self.ops.iter().map(body_op).collect(), results };
        // Where rows are listed, the loop's input is that list. Those that repeat an earlier list go unread.
        let mut indices = HashMap::new();
        for (at, (_, source)) in (starts.len()..).zip(&self.inputs) {
            if let Source::Rows(stack, rows) = source {
                let (row, location) = (params[at], out.location.clone());
                body.params[at] = out.graph.add(Tensor::new(Element::I32, []));
                let operands = vec![*stack, *indices.entry(rows).or_insert(body.params[at])];
                let kind = OpKind::Gather(
                    row_addresses(&out.shape(*stack), &out.shape(row)).expect("it is a row of its stack"),
                );
                before_use(&mut body, vec![Op { kind, operands, results: vec![row], location, scratch: None }]);
            }
        }
        Scan {
            trips: self.trips,
            is_reversed: false,
            body,
            starts,
            ends,
            inputs,
            outputs: Vec::from_iter(self.outputs.iter().map(|column| out.graph.add(stack_of(out, column[0])))),
            location: out.location.clone(),
        }
    }
}
