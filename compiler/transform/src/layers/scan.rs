//! A loop of a known number of trips, each of which reads one row of some stacks and writes one row of others.

use std::collections::HashMap;

use waferc_ir::{
    Address, Block, Body, Builder, Element, Graph, Kernel, Location, Node, Op, OpKind, ScalarOp, Start, Tensor, Value,
};

use crate::renaming::Renaming;
use crate::trips::{Counter, Trips};

/// Each trip's index is worked out, so a loop with more is left as it is.
const MOST_TRIPS: usize = 1 << 16;

#[derive(Clone)]
pub struct Scan {
    pub trips: usize,
    /// Whether it takes the rows from the last to the first.
    pub is_reversed: bool,
    /// From the carried values, then a row of each input, to the carried values, then a row of each output.
    pub body: Block,
    /// The carried values before the first trip, and after the last.
    pub starts: Vec<Value>,
    pub ends: Vec<Value>,
    pub inputs: Vec<Value>,
    pub outputs: Vec<Value>,
    pub location: Location,
}

/// The addresses of a whole row of a stack, if a tensor of the shape `row` is one.
pub(super) fn row_addresses(stack: &[usize], row: &[usize]) -> Option<Vec<Address>> {
    let skipped = (row.len() + 1).checked_sub(stack.len()).filter(|&ones| row[..ones].iter().all(|&size| size == 1))?;
    let first = Address { start: Some(Start { factors: Vec::new() }), factor: None };
    let rest = (skipped..row.len()).map(|factor| Address { start: None, factor: Some(factor) });
    (stack.get(1..)? == &row[skipped..]).then(|| [first].into_iter().chain(rest).collect())
}

/// Whether addresses name a whole row, by one start for them all.
pub fn is_row(addresses: &[Address], stack: &[usize], row: &[usize]) -> bool {
    let alike = |(dim, (given, plain)): (usize, (&Address, Address))| {
        given.start == plain.start && (dim == 0 || stack[dim] == 1 || given.factor == plain.factor)
    };
    row_addresses(stack, row).is_some_and(|plain| addresses.iter().zip(plain).enumerate().all(alike))
}

/// Puts some ops just before the first that needs the last of them, so that what they give takes memory no sooner.
pub fn before_use(block: &mut Block, ops: Vec<Op>) {
    let wanted = &ops[ops.len() - 1].results;
    let at = block.ops.iter().position(|op| op.uses().iter().any(|value| wanted.contains(value)));
    let at = at.unwrap_or(block.ops.len());
    block.ops.splice(at..at, ops);
}

/// Appends a loop of so many trips, from some states to the values that they end as. `trip` gets them, and the trips done so far.
pub fn counted_loop(
    out: &mut Builder,
    trips: usize,
    (mut operands, mut results): (Vec<Value>, Vec<Value>),
    trip: impl FnOnce(&mut Builder, &[Value], Value) -> Vec<Value>,
) {
    let (location, counter) = (out.location.clone(), operands.len());
    operands.push(out.splat(Element::I32, &[], 0));
    let state: Vec<_> = out.graph.tensors_of(&operands).into_iter().cloned().collect();
    let with = |out: &mut Builder, op: ScalarOp, index: Value, number: usize| {
        out.location = location.clone();
        out.map(&[], &[index], |body, params| {
            let number = body.number(number as f64, Element::I32);
            vec![body.apply(op, &[params[0], number])]
        })
    };
    let condition = out.block(state.clone(), |out, params| with(out, ScalarOp::Lt, params[counter], trips));
    let body = out.block(state, |out, params| {
        [trip(out, &params[..counter], params[counter]), with(out, ScalarOp::Add, params[counter], 1)].concat()
    });
    results.push(out.graph.add(Tensor::new(Element::I32, [])));
    out.graph.body.ops.push(Op { kind: OpKind::While { condition, body }, operands, results, location, scratch: None });
}

fn replaces(combine: &Body) -> bool {
    matches!(combine.results[..], [result] if *combine.node(result) == Node::Param(1))
}

/// The results of a kernel of rank 0, as far as it is plain arithmetic on indices.
fn evaluate(kernel: &Kernel, operands: &[Option<i32>]) -> Vec<Option<i32>> {
    let mut values: Vec<Option<i32>> = Vec::new();
    for (node, element) in &kernel.body.nodes {
        let value = match node {
            _ if !matches!(element, Element::I32 | Element::Bool) => None,
            &Node::Param(at) => operands[at],
            &Node::Const(bits) => Some(bits as i32),
            Node::Apply(op, args) => {
                let args: Option<Vec<_>> = args.iter().map(|arg| values[arg.0 as usize]).collect();
                match (op, args.as_deref()) {
                    (ScalarOp::Add, Some(&[a, b])) if *element == Element::I32 => a.checked_add(b),
                    (ScalarOp::Sub, Some(&[a, b])) if *element == Element::I32 => a.checked_sub(b),
                    (ScalarOp::Min, Some(&[a, b])) => Some(a.min(b)),
                    (ScalarOp::Max, Some(&[a, b])) => Some(a.max(b)),
                    (ScalarOp::Lt, Some(&[a, b])) => Some((a < b).into()),
                    (ScalarOp::Select, Some(&[when, a, b])) => Some(if when != 0 { a } else { b }),
                    _ => None,
                }
            }
            Node::Index(_) => None,
        };
        values.push(value);
    }
    kernel.body.results.iter().map(|result| values[result.0 as usize]).collect()
}

/// The values of a loop's body that count its trips from 0 or, if `is_reversed`, down to 0. `state` is what is known of that before the first, since
/// `fori_loop` has an index beside its counter.
fn indices(body: &Block, counter: Counter, mut state: Vec<Option<i32>>, is_reversed: bool) -> Vec<Value> {
    let scalars = Vec::from_iter(body.ops.iter().filter_map(|op| match &op.kind {
        OpKind::Kernel(kernel) if kernel.factors.is_empty() => Some((op, kernel)),
        _ => None,
    }));
    let mut found = Vec::from_iter(scalars.iter().flat_map(|(op, _)| op.results.clone()).chain(body.params.clone()));
    for trip in 0..counter.trips as i32 {
        state[counter.slot] = Some(counter.start + trip * counter.step);
        let mut known: HashMap<_, _> = body.params.iter().zip(state).filter_map(|(&at, it)| Some((at, it?))).collect();
        for (op, kernel) in &scalars {
            let results = evaluate(kernel, &Vec::from_iter(op.operands.iter().map(|value| known.get(value).copied())));
            known.extend(op.results.iter().zip(results).filter_map(|(&value, result)| Some((value, result?))));
        }
        found.retain(|value| {
            known.get(value) == Some(&if is_reversed { counter.trips as i32 - 1 - trip } else { trip })
        });
        state = body.results.iter().map(|result| known.get(result).copied()).collect();
    }
    found
}

impl Scan {
    /// A loop of the graph whose invariants have been hoisted, seen as a scan.
    pub fn of(graph: &Graph, trips: &Trips<'_>, op: &Op) -> Option<Self> {
        let ways = [true, false].into_iter().filter_map(|is_reversed| Self::one_way(graph, trips, op, is_reversed));
        ways.max_by_key(|scan| scan.inputs.len() + scan.outputs.len())
    }

    fn one_way(graph: &Graph, trips: &Trips<'_>, op: &Op, is_reversed: bool) -> Option<Self> {
        let (OpKind::While { body, .. }, Some(counter)) = (&op.kind, trips.counter(op)) else { return None };
        let state = op.operands.iter().map(|&start| trips.constant(start)).collect();
        let indices = (1..=MOST_TRIPS).contains(&counter.trips).then(|| indices(body, counter, state, is_reversed))?;
        let takes_row = |addresses: &[Address], stack: Value, row: Value, index: Value| {
            let is_whole = graph[stack].shape.first() == Some(&counter.trips) && indices.contains(&index);
            is_whole && is_row(addresses, &graph[stack].shape, &graph[row].shape)
        };
        let read = |inner: &Op| match (&inner.kind, &inner.operands[..]) {
            (OpKind::Gather(addresses), &[stack, index]) if takes_row(addresses, stack, inner.results[0], index) => {
                Some(stack)
            }
            _ => None,
        };
        let (uses, OpKind::While { condition, .. }) = (body.uses(), &op.kind) else { return None };
        let (tested, count) = (condition.uses(), |value: Value| uses.iter().filter(|&&used| used == value).count());
        // A state is an output if each trip replaces its own row, and reads no other.
        let written = |slot: usize| {
            let writer = body.ops.iter().find(|inner| inner.results == [body.results[slot]])?;
            let (OpKind::Scatter { addresses, combine }, &[stack, row, index]) = (&writer.kind, &writer.operands[..])
            else {
                return None;
            };
            let reads = body.ops.iter().filter(|inner| read(inner) == Some(stack)).count();
            let is_alone =
                count(stack) == 1 + reads && count(writer.results[0]) == 1 && !tested.contains(&condition.params[slot]);
            (stack == body.params[slot] && is_alone && replaces(combine) && takes_row(addresses, stack, row, index))
                .then_some(row)
        };
        let rows: Vec<_> = (0..op.results.len()).map(written).collect();
        let of = |values: &[Value], outputs: bool| {
            Vec::from_iter(
                values.iter().zip(&rows).filter(|(_, row)| row.is_some() == outputs).map(|(&value, _)| value),
            )
        };
        let (mut scan, written) = (
            Self {
                trips: counter.trips,
                is_reversed,
                body: Block { params: of(&body.params, false), ops: Vec::new(), results: of(&body.results, false) },
                starts: of(&op.operands, false),
                ends: of(&op.results, false),
                inputs: Vec::new(),
                outputs: of(&op.results, true),
                location: op.location.clone(),
            },
            of(&body.results, true),
        );
        let outside = |stack: Value| match body.params.iter().position(|&param| param == stack) {
            Some(slot) => rows[slot].map(|_| op.operands[slot]),
            None => Some(stack).filter(|_| body.ops.iter().all(|inner| !inner.results.contains(&stack))),
        };
        for inner in body.ops.iter().filter(|inner| !written.iter().any(|value| inner.results.contains(value))) {
            match read(inner).and_then(outside) {
                Some(stack) => {
                    scan.inputs.push(stack);
                    scan.body.params.push(inner.results[0]);
                }
                None => scan.body.ops.push(inner.clone()),
            }
        }
        scan.body.results.extend(rows.into_iter().flatten());
        Some(scan)
    }

    /// For each output, the input whose rows it is an update of, if there is one. It takes that input's place.
    pub fn heirs(&self, graph: &Graph) -> Vec<Option<usize>> {
        let (carried, mut heirs) = (self.starts.len(), Vec::new());
        for (&output, &(mut row)) in self.outputs.iter().zip(&self.body.results[carried..]) {
            for op in self.body.ops.iter().rev() {
                let updates = matches!(op.kind, OpKind::Scatter { .. } | OpKind::Reshape) || crate::fuse::is_view(op);
                if updates && op.results == [row] {
                    row = op.operands.first().copied().unwrap_or(row);
                }
            }
            let input = self.body.params[carried..].iter().position(|&param| param == row);
            let is_spare = |&input: &usize| {
                let (stack, old, new) = (self.inputs[input], &graph[self.inputs[input]], &graph[output]);
                let is_weight = graph.argument_planes().any(|(value, port)| value == stack && port.weight);
                old == new && !is_weight && !heirs.contains(&Some(input))
            };
            heirs.push(input.filter(is_spare));
        }
        heirs
    }

    /// Appends it to what is being built: a loop or, for one trip, the ops themselves. Its body's values are made anew.
    pub fn build(&self, out: &mut Builder) {
        out.location = self.location.clone();
        let (carried, heirs) = (self.starts.len(), self.heirs(&out.graph));
        let rows: Vec<_> = self.body.params[carried..].iter().map(|&row| out.graph[row].clone()).collect();
        let trip = |out: &mut Builder, params: Vec<Value>| {
            let mut renaming = Renaming::new(self.body.params.iter().copied().zip(params));
            let ops = Vec::from_iter(self.body.ops.iter().map(|op| renaming.op(op, &mut out.graph.tensors)));
            out.graph.body.ops.extend(ops);
            renaming.values(&self.body.results)
        };
        let results = [&self.ends[..], &self.outputs].concat();
        if self.trips == 1 {
            let rows = self.inputs.iter().zip(rows).map(|(&stack, row)| out.reshape(stack, &row.shape)).collect();
            for (value, result) in trip(out, [self.starts.clone(), rows].concat()).into_iter().zip(results) {
                out.define(result, value);
            }
            return;
        }
        let mut operands = self.starts.clone();
        for (&output, heir) in self.outputs.iter().zip(&heirs) {
            let (element, shape) = (out.element(output), out.shape(output));
            operands.push(heir.map_or_else(|| out.splat(element, &shape, 0), |input| self.inputs[input]));
        }
        counted_loop(out, self.trips, (operands, results), |out, params, trips_done| {
            let mut values = params[..carried].to_vec();
            let from_the_end = |out: &mut Builder| {
                out.map(&[], &[trips_done], |body, params| {
                    let last = body.number((self.trips - 1) as f64, Element::I32);
                    vec![body.apply(ScalarOp::Sub, &[last, params[0]])]
                })
            };
            let index = if self.is_reversed { from_the_end(out)[0] } else { trips_done };
            let counting = out.graph.body.ops.len();
            let addresses = |out: &Builder, stack: Value, row: &Tensor| {
                row_addresses(&out.shape(stack), &row.shape).expect("it is a row of its stack")
            };
            for (input, row) in rows.into_iter().enumerate() {
                let heir = heirs.iter().position(|&heir| heir == Some(input));
                let stack = heir.map_or(self.inputs[input], |output| params[carried + output]);
                values.extend(out.op(OpKind::Gather(addresses(out, stack, &row)), &[stack, index], vec![row]));
            }
            let gathers = out.graph.body.ops.split_off(counting);
            let mut results = trip(out, values);
            gathers.into_iter().for_each(|gather| before_use(&mut out.graph.body, vec![gather]));
            for (result, &stack) in results.iter_mut().zip(params).skip(carried) {
                let combine = Body::build(&[out.element(stack); 2], |_, params| vec![params[1]]);
                let kind = OpKind::Scatter { addresses: addresses(out, stack, &out.graph[*result]), combine };
                *result = out.op(kind, &[stack, *result, index], vec![out.graph[stack].clone()])[0];
            }
            results
        });
    }

    /// Replaces the op at this place of a graph's body with what `build` appends.
    pub fn splice(graph: &mut Graph, at: std::ops::Range<usize>, build: impl FnOnce(&mut Builder)) {
        let later = graph.body.ops.split_off(at.end);
        graph.body.ops.truncate(at.start);
        let mut out = Builder::new(std::mem::take(graph));
        build(&mut out);
        *graph = out.graph;
        graph.body.ops.extend(later);
    }
}
