//! Turns a program on whole tensors into the program of one rank.
//!
//! Splits spread forward from the annotations, through the factors of each op. A reader that needs another split gets it
//! by a collective, or by slicing; an op whose result would be sliced computes only that slice, and so splits spread
//! backward too, as far as the arguments. `shard_map` is the case
//! in which dimension 0 is split among all ranks.
//!
//! Predicates are never split, so all ranks take the same branches, and so issue their collectives in one order.
//! The last parameter of the new graph is the rank, and its ports' `shards` say which box a rank holds.

mod collectives;
mod control;
mod grid;
mod halos;
mod rules;

use std::collections::HashMap;

use waferc_ir::{Address, Block, Boundary, Builder, Element, Graph, Op, OpKind, Shards, Start, Tensor, Value};
use waferc_transform::Rounding;

pub use self::grid::Grid;
use self::grid::Split;

/// One rank's shard of a tensor.
#[derive(Clone)]
struct Shard {
    split: Split,
    value: Value,
}

struct Partitioner<'g> {
    whole: &'g Graph,
    grid: &'g Grid,
    builder: Builder,
    /// The blocks round the open one, outermost first.
    outer: Vec<Block>,
    /// For each unsharded value, the depth of its block and its shards, which are all defined in that block. The first
    /// shard is the one that its op produced.
    parts: HashMap<Value, (usize, Vec<Shard>)>,
    /// The op that produced each value, if it needed no sum across ranks.
    producers: HashMap<Value, &'g Op>,
    stencils: halos::Stencils<'g>,
    /// The sums that are only read as 16-bit floats, and so may travel as those. None if rounding may not change.
    narrowed: Option<&'g HashMap<Value, Element>>,
    rank: Value,
}

fn unsplit(tensor: &Tensor) -> Split {
    vec![Vec::new(); tensor.shape.len()]
}

/// Whether a rank that has one split has all that it needs of the other.
fn includes(have: &Split, need: &Split) -> bool {
    have.iter().zip(need).all(|(have, need)| need.starts_with(have))
}

/// The first pass takes whole arguments, and shows which parts of them the program reads. The second takes only those.
pub fn partition(whole: &Graph, grid: &Grid, rounding: Rounding) -> Graph {
    let narrowed = if rounding == Rounding::Exact { None } else { Some(collectives::narrowed(whole)) };
    let (graph, wanted) = partition_with(whole, grid, narrowed.as_ref(), &HashMap::new());
    if wanted.is_empty() { graph } else { partition_with(whole, grid, narrowed.as_ref(), &wanted).0 }
}

/// Also returns the split of each argument of which a rank turns out to read only a part.
fn partition_with(
    whole: &Graph,
    grid: &Grid,
    narrowed: Option<&HashMap<Value, Element>>,
    splits: &HashMap<Value, Split>,
) -> (Graph, HashMap<Value, Split>) {
    let (name, location) = (whole.name.clone(), whole.location.clone());
    let mut builder = Builder::new(Graph { name, location, ..Graph::default() });
    let rank = builder.graph.add(Tensor::new(Element::I32, []));
    let (outer, parts, producers, stencils) = Default::default();
    let mut this = Partitioner { whole, grid, builder, outer, parts, producers, stencils, narrowed, rank };

    let resident = |value: Value| grid.by_device(whole[value].shape.len());
    let mut params = Vec::new();
    for (param, port) in whole.argument_planes() {
        let wish = splits.get(&param).cloned().unwrap_or_else(|| unsplit(&whole[param]));
        params.push(this.parameter(param, if port.shards.is_some() { resident(param) } else { wish }));
    }
    whole.body.ops.iter().for_each(|op| this.op(op));
    let mut result = |(value, port): (Value, &waferc_ir::Port)| {
        let split = if port.shards.is_some() { resident(value) } else { this.split_of(value) };
        Shard { value: this.obtain(value, &split), split }
    };
    let results: Vec<_> = whole.result_planes().map(&mut result).collect();

    let mut graph = this.builder.graph;
    graph.body.params = params.iter().map(|part| part.value).chain([rank]).collect();
    graph.body.results = results.iter().map(|part| part.value).collect();
    (graph.arguments, graph.results) = (boxes(&whole.arguments, params, grid), boxes(&whole.results, results, grid));
    crate::donation::protect_arguments(&mut graph);
    waferc_transform::remove_dead(&mut graph.body);

    let mut uses = HashMap::new();
    graph.body.uses().into_iter().for_each(|value| *uses.entry(value).or_default() += 1);
    let free = whole.argument_planes().filter(|(_, port)| port.shards.is_none());
    let wanted = free.filter_map(|(param, _)| Some((param, part_read(&this.parts[&param].1, &uses)?))).collect();
    (graph, wanted)
}

/// The finest split that covers all the slices of a whole argument, if it is read only through those.
fn part_read(parts: &[Shard], uses: &HashMap<Value, usize>) -> Option<Split> {
    let (whole, slices) = parts.split_first()?;
    let live = Vec::from_iter(slices.iter().filter(|slice| uses.contains_key(&slice.value)));
    (uses.get(&whole.value).copied().unwrap_or(0) == live.len()).then_some(())?;
    // An argument that nothing reads still follows its annotation.
    let mut split = live.first().copied().or(slices.first())?.split.clone();
    for slice in live {
        for (axes, other) in split.iter_mut().zip(&slice.split) {
            axes.truncate(axes.iter().zip(other).take_while(|(own, other)| own == other).count());
        }
    }
    split.iter().any(|axes| !axes.is_empty()).then_some(split)
}

fn boxes(boundaries: &[Boundary], parts: Vec<Shard>, grid: &Grid) -> Vec<Boundary> {
    let (mut boundaries, mut parts) = (boundaries.to_vec(), parts.into_iter());
    for Boundary { port, planes } in &mut boundaries {
        let split = parts.by_ref().take(*planes).last().map_or(vec![Vec::new(); port.shape.len()], |part| part.split);
        let dims = port.shards.as_ref().map_or(split, |shards| grid.split(shards));
        port.shards = Some(Shards::new(grid.sizes.clone(), dims));
    }
    boundaries
}

impl Partitioner<'_> {
    fn tensor(&self, value: Value, split: &[Vec<usize>]) -> Tensor {
        Tensor::new(self.whole[value].element, self.grid.part(&self.whole[value].shape, split))
    }

    fn define(&mut self, whole: Value, split: Split, value: Value) {
        self.parts.insert(whole, (self.outer.len(), vec![Shard { split, value }]));
    }

    fn parameter(&mut self, whole: Value, split: Split) -> Shard {
        let value = self.builder.graph.add(self.tensor(whole, &split));
        self.define(whole, split.clone(), value);
        Shard { split, value }
    }

    fn split_of(&self, value: Value) -> Split {
        self.parts[&value].1[0].split.clone()
    }

    /// A rank's part under a split. It is made in the value's own block, and so once for all the trips of a loop.
    fn obtain(&mut self, value: Value, need: &Split) -> Value {
        let (depth, parts) = &self.parts[&value];
        if let Some(part) = parts.iter().find(|part| part.split == *need) {
            return part.value;
        }
        let source = parts.iter().find(|part| includes(&part.split, need)).unwrap_or(&parts[0]).clone();
        let producer = self.producers.get(&value).copied().filter(|_| includes(&parts[0].split, need));
        let mut inner = self.outer.split_off(*depth);
        inner.first_mut().into_iter().for_each(|home| std::mem::swap(home, &mut self.builder.graph.body));
        let made =
            producer.and_then(|op| self.recomputed(op, value, need)).unwrap_or_else(|| self.reshard(source, need));
        inner.first_mut().into_iter().for_each(|home| std::mem::swap(home, &mut self.builder.graph.body));
        self.outer.extend(inner);
        self.parts
            .get_mut(&value)
            .into_iter()
            .for_each(|(_, parts)| parts.push(Shard { split: need.clone(), value: made }));
        made
    }

    fn reshard(&mut self, Shard { mut split, mut value }: Shard, need: &Split) -> Value {
        for dim in 0..split.len() {
            let kept = split[dim].iter().zip(&need[dim]).take_while(|(have, need)| have == need).count();
            let axes = split[dim].split_off(kept);
            if axes.is_empty() {
                continue;
            }
            // Axes that pass to another dimension are an all-to-all.
            let taker = (0..split.len())
                .find(|&other| other != dim && need[other].starts_with(&[&split[other][..], &axes].concat()));
            let groups = self.grid.groups(&axes);
            value = match taker {
                Some(taker) => self.all_to_all(value, [taker, dim], &groups),
                None => self.all_gather(value, dim, &groups),
            };
            taker.into_iter().for_each(|taker| split[taker].extend(&axes));
        }
        if split == *need {
            return value;
        }
        let rest: Split = need.iter().zip(&split).map(|(need, have)| need[have.len()..].to_vec()).collect();
        let (shape, mut operands) = (self.grid.part(&self.builder.shape(value), &rest), vec![value]);
        let mut addresses = Vec::new();
        for (dim, axes) in rest.iter().enumerate() {
            let start = (!axes.is_empty()).then(|| {
                operands.extend(
                    self.builder
                        .map(&[], &[self.rank], |body, rank| vec![self.grid.origin(body, rank[0], axes, shape[dim])]),
                );
                Start { factors: Vec::new() }
            });
            addresses.push(Address { start, factor: Some(dim) });
        }
        let slice = Tensor::new(self.builder.element(value), shape);
        self.builder.op(OpKind::Gather(addresses), &operands, vec![slice])[0]
    }
}
