//! Between whole tensors and their shards, which lie along a leading device dimension.
//!
//! Dividing and joining are ordinary moves. Where they meet an argument or a result of the program, the port holds the
//! shards instead, so that each device's data starts and ends on that device. For a cluster they are ops of their own.

use std::collections::{HashMap, HashSet};

use waferc_ir::{
    Affine, Collective, CollectiveKind, Element, Graph, Op, OpKind, Sharding, Shards, Tensor, Value, row_major_strides,
};

use super::known::indices;
use super::{Emitter, along, seats};

/// A tensor, and the same elements as shards.
pub struct Division {
    whole: Value,
    shards: Shards,
    spread: Value,
    /// The results of the ops that make one from the other.
    steps: Vec<Value>,
}

pub fn shard_shape(shape: &[usize], shards: &Shards) -> Vec<usize> {
    let pieces = |axes: &Vec<usize>| axes.iter().map(|&axis| shards.mesh[axis]).product::<usize>();
    shape.iter().zip(&shards.dims).map(|(size, axes)| size / pieces(axes)).collect()
}

/// The groups of devices that differ only along these axes, each in the row-major order of those axes.
pub fn groups_along(mesh: &[usize], axes: &[usize]) -> Vec<Vec<usize>> {
    let strides = row_major_strides(mesh);
    let offsets = |axes: &[usize]| -> Vec<usize> {
        let sizes: Vec<_> = axes.iter().map(|&axis| mesh[axis]).collect();
        indices(&sizes).map(|index| index.iter().zip(axes).map(|(at, &axis)| at * strides[axis]).sum()).collect()
    };
    let (members, rest) = (offsets(axes), Vec::from_iter((0..mesh.len()).filter(|axis| !axes.contains(axis))));
    offsets(&rest).into_iter().map(|first| members.iter().map(|member| first + member).collect()).collect()
}

/// The dimensions of a whole tensor once each is split by its axes, as factors of the mesh's axes and a shard's.
fn split_dims(shards: &Shards) -> Vec<usize> {
    let dim = |(dim, axes): (usize, &Vec<usize>)| [&axes[..], &[shards.mesh.len() + dim]].concat();
    shards.dims.iter().enumerate().flat_map(dim).collect()
}

impl Emitter {
    /// The results of the ops of the open block from the `first` on.
    fn steps_since(&self, first: usize) -> Vec<Value> {
        self.builder.graph.body.ops[first..].iter().map(|op| op.results[0]).collect()
    }

    /// Whether the target follows annotations of sharding. A wafer's partitioner chooses its own layouts.
    pub fn follows_shardings(&self) -> bool {
        self.for_cluster
    }

    /// The same tensor, which devices should hold in these shards.
    pub fn advise(&mut self, whole: Value, shards: Shards) -> Value {
        if !self.for_cluster {
            return whole;
        }
        self.op(OpKind::Shard(Sharding::Advise, shards), &[whole], vec![self.tensor(whole)])[0]
    }

    /// Each device's row-major position in a mesh, an `I32`.
    pub fn positions(&mut self, mesh: Vec<usize>) -> Value {
        let (positions, axes) = (self.iota(Element::I32, &[mesh.iter().product()], 0), (0..mesh.len()).collect());
        self.positions.push(positions);
        self.advise(positions, Shards::new(mesh, vec![axes]))
    }

    /// Each device's shard, or `None` if every device has the whole.
    pub fn divide(&mut self, whole: Value, shards: &Shards) -> Option<Value> {
        let (shape, first) = (self.shape(whole), self.builder.graph.body.ops.len());
        let (shard, split) = (shard_shape(&shape, shards), split_dims(shards));
        if shard == shape {
            return None;
        }
        if self.for_cluster {
            let spread = Tensor::new(self.element(whole), [vec![shards.mesh.iter().product()], shard].concat());
            return Some(self.op(OpKind::Shard(Sharding::Divide, shards.clone()), &[whole], vec![spread])[0]);
        }
        let factors = [&shards.mesh[..], &shard].concat();
        let parts = self.reshape(whole, &split.iter().map(|&factor| factors[factor]).collect::<Vec<_>>());
        let copies = self.view(parts, &factors, along(split));
        let spread = self.reshape(copies, &[vec![shards.mesh.iter().product()], shard].concat());
        self.divisions.push(Division { whole, shards: shards.clone(), spread, steps: self.steps_since(first) });
        Some(spread)
    }

    /// The tensor whose shards these are; unless it `varies`, every device has the same.
    pub fn join(&mut self, (shard, varies): (Value, bool), shards: &Shards, whole: &Tensor) -> Value {
        if self.for_cluster && varies {
            return self.op(OpKind::Shard(Sharding::Join, shards.clone()), &[shard], vec![whole.clone()])[0];
        }
        let (split, first) = (split_dims(shards), self.builder.graph.body.ops.len());
        let factors = [shards.mesh.clone(), shard_shape(&whole.shape, shards)].concat();
        let index =
            |factor| split.iter().position(|&other| other == factor).map_or(Affine::constant(0), Affine::factor);
        let skipped = if varies { 0 } else { shards.mesh.len() };
        let copies = self.reshape(shard, &factors[skipped..]);
        let sizes: Vec<_> = split.iter().map(|&factor| factors[factor]).collect();
        let parts = self.view(copies, &sizes, (skipped..factors.len()).map(index).collect());
        let whole = self.reshape(parts, &whole.shape);
        if varies {
            self.divisions.push(Division {
                whole,
                shards: shards.clone(),
                spread: shard,
                steps: self.steps_since(first),
            });
        }
        whole
    }

    /// The finished graph, whose ports hold shards wherever the whole tensor has no other use.
    pub fn into_graph(self) -> Graph {
        let mut graph = self.builder.graph;
        let mut uses = HashMap::new();
        graph.body.uses().into_iter().for_each(|value| *uses.entry(value).or_insert(0) += 1);
        let outermost: HashSet<_> = graph.body.ops.iter().flat_map(|op| op.results.first().copied()).collect();
        let (mut dropped, mut copies) = (HashSet::new(), Vec::new());
        for division in self.divisions.iter().filter(|division| uses.get(&division.whole) == Some(&1)) {
            let Some(last) = division.steps.last().filter(|last| outermost.contains(last)) else { continue };
            let held = match *last == division.spread {
                true => hold_argument(&mut graph, division, &mut copies),
                false => hold_result(&mut graph, division),
            };
            dropped.extend(division.steps.iter().copied().filter(|_| held));
        }
        graph.body.ops.retain(|op| op.results.first().is_none_or(|result| !dropped.contains(result)));
        graph.body.ops.splice(0..0, copies);
        if !self.for_cluster && self.divisions.iter().flat_map(|it| &it.steps).all(|step| dropped.contains(step)) {
            seats::interleave(&mut graph, &self.positions);
        }
        graph
    }
}

fn hold_result(graph: &mut Graph, division: &Division) -> bool {
    let Some(at) = graph.body.results.iter().position(|&result| result == division.whole) else { return false };
    let Some(boundary) = graph.results.iter_mut().filter(|boundary| boundary.planes > 0).nth(at) else { return false };
    (graph.body.results[at], boundary.port.shards) = (division.spread, Some(division.shards.clone()));
    true
}

/// The host loads one copy of each shard, and an op added to `copies` sends it to the other devices that need it.
fn hold_argument(graph: &mut Graph, division: &Division, copies: &mut Vec<Op>) -> bool {
    let Division { whole, shards, spread, .. } = division;
    let Some(at) = graph.body.params.iter().position(|param| param == whole) else { return false };
    let Some(boundary) = graph.arguments.iter_mut().filter(|boundary| boundary.planes > 0).nth(at) else {
        return false;
    };
    boundary.port.shards = Some(shards.clone());
    let unnamed: Vec<_> = (0..shards.mesh.len()).filter(|axis| !shards.dims.concat().contains(axis)).collect();
    let groups = groups_along(&shards.mesh, &unnamed);
    if groups[0].len() == 1 {
        graph.body.params[at] = *spread;
        return true;
    }
    graph[*whole] = graph[*spread].clone();
    let location =
        graph.body.ops.iter().find(|op| op.results.contains(spread)).map_or(&graph.location, |op| &op.location);
    let kind = OpKind::Collective(Collective { kind: CollectiveKind::Broadcast, groups });
    copies.push(Op { kind, operands: vec![*whole], results: vec![*spread], location: location.clone(), scratch: None });
    true
}
