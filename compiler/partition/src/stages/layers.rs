//! Cuts a loop over layers into stages of some trips each. A stage holds just its own rows of the stacks.

use std::collections::HashMap;

use waferc_ir::parts::Part;
use waferc_ir::{Array, Boundary, Builder, Graph, OpKind, Port, Range, Tensor, Value};
use waferc_transform::stacks::{parts_name, row_piece, sole_port, with_rows};
use waferc_transform::{Scan, Trips};

use super::Cut;
use crate::stages;

/// What comes before the loop, or after it, gets a stage of its own if it holds this share of what the others do.
const OWN_STAGE: f64 = 0.25;

/// The loop of a graph whose stacks are the largest.
pub struct Layers<'a> {
    graph: &'a Graph,
    at: usize,
    scan: Scan,
    /// Of all its inputs.
    pub bytes: f64,
}

impl<'a> Layers<'a> {
    pub fn find(graph: &'a Graph) -> Option<Self> {
        let trips = Trips::new(graph);
        let scans = graph.body.ops.iter().enumerate().filter_map(|(at, op)| Some((at, Scan::of(graph, &trips, op)?)));
        let weigh = |(at, scan): (usize, Scan)| Self {
            graph,
            at,
            bytes: scan.inputs.iter().map(|&stack| graph[stack].bytes()).sum(),
            scan,
        };
        scans
            .map(weigh)
            .filter(|layers| layers.trips() > 1 && layers.bytes > 0.0)
            .max_by(|a, b| a.bytes.total_cmp(&b.bytes))
    }

    pub fn trips(&self) -> usize {
        self.scan.trips
    }

    /// Stages of `each` trips, and fewer in the last. With `own_ends`, heavy ops before or after the loop get stages too.
    pub fn cut(&self, each: usize, own_ends: bool) -> Cut {
        let trips = self.trips();
        self.in_runs((0..trips).step_by(each).map(|first| first..trips.min(first + each)).collect(), own_ends)
    }

    /// So many stages, as even as can be, if there are trips enough.
    pub fn cut_into(&self, count: usize) -> Option<Cut> {
        let start = |stage: usize| (stage * self.trips()).div_ceil(count);
        (count <= self.trips()).then(|| self.in_runs((0..count).map(|at| start(at)..start(at + 1)).collect(), false))
    }

    fn in_runs(&self, runs: Vec<std::ops::Range<usize>>, own_ends: bool) -> Cut {
        let (scan, ops, each) = (&self.scan, &self.graph.body.ops, runs[0].len());
        let mut graph = self.graph.clone();
        let later = graph.body.ops.split_off(self.at + 1);
        graph.body.ops.pop();
        let other_reads =
            Vec::from_iter(graph.body.ops.iter().chain(&later).chain(&scan.body.ops).flat_map(|op| op.uses()));
        let is_alone = |stack: Value| !other_reads.contains(&stack) && !scan.starts.contains(&stack);
        let mut out = Builder::new(graph);
        out.location = scan.location.clone();
        let mut inputs: Vec<Vec<Value>> = Vec::new();
        for (at, &stack) in scan.inputs.iter().enumerate() {
            let earlier = scan.inputs[..at].iter().position(|&other| other == stack).map(|other| inputs[other].clone());
            let is_alone = is_alone(stack) && !out.graph.body.results.contains(&stack);
            inputs.push(earlier.unwrap_or_else(|| divide(&mut out, stack, &runs, is_alone)));
        }
        let resident = |ops: &[waferc_ir::Op]| stages::resident_bytes(self.graph, ops);
        let is_heavy = |bytes: f64| own_ends && bytes > OWN_STAGE * self.bytes * each as f64 / scan.trips as f64;
        let mut stage = usize::from(is_heavy(resident(&ops[..self.at])));
        let (mut stage_of, mut starts) = (vec![0; out.graph.body.ops.len()], scan.starts.clone());
        let outputs = Vec::from_iter(scan.outputs.iter().map(|&stack| parts_of(&mut out.graph, stack, &runs)));
        for turn in 0..runs.len() {
            let (number, is_last) =
                (if scan.is_reversed { runs.len() - 1 - turn } else { turn }, turn + 1 == runs.len());
            let run = &runs[number];
            let fresh = |&end: &Value| if is_last { end } else { out.graph.add(out.graph[end].clone()) };
            let (ends, own) = (Vec::from_iter(scan.ends.iter().map(fresh)), |all: &[Vec<Value>]| {
                all.iter().map(|parts| parts[number]).collect()
            });
            let starts = std::mem::replace(&mut starts, ends.clone());
            Scan { trips: run.len(), starts, ends, inputs: own(&inputs), outputs: own(&outputs), ..scan.clone() }
                .build(&mut out);
            stage_of.resize(out.graph.body.ops.len(), stage);
            stage += usize::from(!is_last);
        }
        for (&stack, parts) in scan.outputs.iter().zip(outputs) {
            let Graph { results, body, .. } = &mut out.graph;
            if !(is_alone(stack) && divide_port(results, &mut body.results, stack, &parts, &runs)) {
                let shape = out.shape(stack);
                let piece = |run: &std::ops::Range<usize>| {
                    [&[Range::new(run.len(), 0, run.start)], &row_piece(&shape, 0, 1)[1..]].concat()
                };
                let joined = out.assemble(&shape, None, parts.into_iter().zip(runs.iter().map(piece)).collect());
                out.define(stack, joined);
            }
        }
        stage += usize::from(is_heavy(resident(&later)));
        out.graph.body.ops.extend(later);
        stage_of.resize(out.graph.body.ops.len(), stage);
        // The loop's own counter would pass from stage to stage, and keep the first and the last from being twins of the others.
        let ops = out.graph.body.ops.iter().zip(stage_of);
        let stages =
            HashMap::<_, _>::from_iter(ops.flat_map(|(op, stage)| op.results.iter().map(move |&it| (it, stage))));
        waferc_transform::remove_dead(&mut out.graph.body);
        let stage_of = Vec::from_iter(out.graph.body.ops.iter().map(|op| stages[&op.results[0]]));
        Cut { graph: out.graph, stage_of }
    }
}

type Runs = [std::ops::Range<usize>];

/// A new value for each run of a stack's rows.
fn parts_of(graph: &mut Graph, stack: Value, runs: &Runs) -> Vec<Value> {
    let Tensor { element, shape, .. } = graph[stack].clone();
    runs.iter().map(|run| graph.add(Tensor::new(element, with_rows(&shape, run.len())))).collect()
}

/// Each run of a stack's rows: as an argument or a constant of its own where that can be, and otherwise as a slice.
fn divide(out: &mut Builder, stack: Value, runs: &Runs, is_alone: bool) -> Vec<Value> {
    let (parts, shape) = (parts_of(&mut out.graph, stack, runs), out.shape(stack));
    let Graph { arguments, body, .. } = &mut out.graph;
    if is_alone && divide_port(arguments, &mut body.params, stack, &parts, runs) {
        return parts;
    }
    let maker = body.ops.iter().find(|op| op.results == [stack]).map(|op| op.kind.clone());
    let part = |run: &std::ops::Range<usize>| match &maker {
        Some(OpKind::Constant(Array { element, bytes, .. })) => {
            let row = bytes.len() / shape[0];
            let bytes = bytes[run.start * row..run.end * row].to_vec();
            out.constant(Array { element: *element, shape: with_rows(&shape, run.len()), bytes })
        }
        _ => out.assemble(&with_rows(&shape, run.len()), None, vec![(stack, row_piece(&shape, run.start, run.len()))]),
    };
    runs.iter().map(part).collect()
}

/// Replaces the port of a stack, on one side of a graph, with a port for each of its parts. Says whether it has one.
fn divide_port(
    boundaries: &mut Vec<Boundary>,
    values: &mut Vec<Value>,
    stack: Value,
    parts: &[Value],
    runs: &Runs,
) -> bool {
    let Some((place, at)) = sole_port(boundaries, values, stack) else { return false };
    let whole = boundaries[place].port.clone();
    let boundary = |run: &std::ops::Range<usize>| {
        let (name, part) = match &whole.part {
            Part::Whole => (whole.name.clone(), Part::Rows { first: run.start, total: whole.shape[0] }),
            &Part::Rows { first, total } => (whole.name.clone(), Part::Rows { first: first + run.start, total }),
            Part::Stack(members) => (parts_name(&members[run.clone()]), Part::Stack(members[run.clone()].to_vec())),
        };
        Boundary { port: Port { name, shape: with_rows(&whole.shape, run.len()), part, ..whole.clone() }, planes: 1 }
    };
    boundaries.splice(place..=place, runs.iter().map(boundary));
    values.splice(at..=at, parts.iter().copied());
    true
}
