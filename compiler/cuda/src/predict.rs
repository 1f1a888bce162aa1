//! Predicts each launch's time on an H100 SXM, from its bytes, flops and occupancy, and the program's roofline.
//!
//! The peaks are NVIDIA's published ones. The latencies and the shares of peak are assumed: none was timed on a GPU.
//! Steps are taken to run one after another, and the caches to hold nothing from one step to the next.

use std::collections::HashMap;

use waferc_ir::dist::Lookup;
use waferc_ir::{Affine, Collective, CollectiveKind, Element, Graph, Location, Op, OpKind, Value};
use waferc_transform::Trips;

use crate::lanes::{ENOUGH_THREADS, Lanes, THREADS, lookup_threads};
use crate::product::Product;
use crate::routines::loops::Chain;
use crate::routines::{Routine, attention};

const MULTIPROCESSORS: f64 = 132.0;
/// Bytes a microsecond, of memory and of NVLink in one direction.
const MEMORY: f64 = 3.35e6;
const NVLINK: f64 = 4.5e5;
/// Instructions a microsecond: one for each f32 lane in each cycle.
const INSTRUCTIONS: f64 = 33.5e6;
/// Bytes a microsecond of one multiprocessor's shared memory: 128 in each cycle.
const SHARED_MEMORY: f64 = 2.2e5;
/// Flops a microsecond of the tensor cores on 16-bit floats. Only `wgmma`, which cuBLAS has, reaches that. The runtime's own
/// kernels use `mma.sync`, which is taken to reach two thirds.
const TENSOR_CORES: f64 = 989e6;
const OWN_TENSOR_CORES: f64 = TENSOR_CORES * 2.0 / 3.0;
/// The instructions for each score beside its own formula: a maximum, a difference, a power in two, a sum, a rounding, and two
/// to fetch tiles. With those, a causal head of 128 has 16, and its machine code for `sm_90` has 15.5.
const SOFTMAX: f64 = 8.0;
/// The shares of their peaks that memory and arithmetic sustain.
const SUSTAINED_MEMORY: f64 = 0.85;
const SUSTAINED_ARITHMETIC: f64 = 0.7;
/// Microseconds: of the host's launch and wait, of a node of a graph, of a step within one block through global memory
/// and through shared memory, and of a collective.
const RUN_US: f64 = 5.0;
const LAUNCH_US: f64 = 2.0;
const BARRIER_US: f64 = 0.5;
const SHARED_BARRIER_US: f64 = 0.1;
const COLLECTIVE_US: f64 = 10.0;
/// The results that one block of cuBLAS makes, and the terms that it takes if a product is split along them.
const PRODUCT_TILE: usize = 64;
const PRODUCT_DEPTH: usize = 256;

/// What one run of a step does.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// Those that it reads and writes, each counted once; for a collective, those that a rank sends.
    pub bytes: f64,
    pub flops: f64,
    /// The share, up to 1, of the threads that would keep the GPU busy.
    pub occupancy: f64,
    /// Its kernels, copies and groups of NCCL calls.
    pub launches: f64,
    pub predicted_us: f64,
    /// The time of its flops at their peak rate.
    arithmetic_us: f64,
}

/// A kernel, a copy or a library's call.
#[derive(Clone, Debug)]
pub struct Step {
    pub name: String,
    /// Its line of the model.
    pub place: String,
    pub location: Location,
    /// How often it is expected to run.
    pub times: f64,
    pub cost: Cost,
}

impl Cost {
    fn new(bytes: f64, (flops, peak): (f64, f64), threads: f64, launches: f64) -> Self {
        let (occupancy, arithmetic_us) = ((threads / ENOUGH_THREADS as f64).min(1.0), flops / peak);
        let busy_us = (bytes / MEMORY / SUSTAINED_MEMORY).max(arithmetic_us / SUSTAINED_ARITHMETIC);
        let predicted_us = launches * LAUNCH_US + busy_us / occupancy;
        Self { bytes, flops, occupancy, launches, predicted_us, arithmetic_us }
    }

    /// Of a copy that reads and writes so many bytes in all.
    pub fn of_copy(bytes: f64) -> Self {
        Self::new(bytes, (0.0, INSTRUCTIONS), ENOUGH_THREADS as f64, 1.0)
    }

    /// Of an op that is no loop or branch.
    pub fn of(graph: &Graph, op: &Op, fast_math: bool) -> Self {
        let bytes = traffic(graph, op).iter().map(|it| it.1).sum::<f64>();
        let elements = graph[op.results[0]].elements() as f64;
        match &op.kind {
            OpKind::Collective(collective) => Self::of_collective(collective, graph[op.operands[0]].bytes()),
            _ if let Some(product) = Product::of(op).filter(|it| it.matrices(graph).is_some()) => {
                Self::of_library(bytes, &product, graph[op.operands[0]].element, fast_math)
            }
            OpKind::Kernel(kernel) => {
                let combine = kernel.reduction.as_ref().map_or(0, |it| it.combine.operations());
                let flops = points(&kernel.factors) * (kernel.body.operations() + combine) as f64;
                let is_wide = kernel.body.nodes.iter().any(|(_, element)| *element == Element::F64);
                let threads = Lanes::of(graph, kernel, &op.operands).map_or(elements, |it| it.threads() as f64);
                Self::new(bytes, (flops, INSTRUCTIONS / if is_wide { 2.0 } else { 1.0 }), whole_blocks(threads), 1.0)
            }
            _ => {
                let lookup = Lookup::of(graph, op);
                let threads = lookup.map_or(elements, |it| lookup_threads(it) as f64);
                Self::new(bytes, (0.0, INSTRUCTIONS), whole_blocks(threads), 1.0)
            }
        }
    }

    fn of_library(bytes: f64, product: &Product<'_>, element: Element, fast_math: bool) -> Self {
        let [batches, m, n, k] = product.sizes();
        let blocks = batches * m.div_ceil(PRODUCT_TILE) * n.div_ceil(PRODUCT_TILE) * k.div_ceil(PRODUCT_DEPTH);
        Self::new(bytes, product_flops(product, element, fast_math), busy_threads(blocks as f64), 1.0)
    }

    pub fn of_routine(graph: &Graph, op: &Op, routine: &Routine, fast_math: bool) -> Self {
        let bytes = traffic(graph, op).iter().map(|it| it.1).sum::<f64>();
        let finishing_us =
            |body: &waferc_ir::Body| graph[op.results[0]].elements() as f64 * body.operations() as f64 / INSTRUCTIONS;
        match routine {
            Routine::Sort(sort) => {
                // A histogram reads the keys, and then each byte of a key is a pass over the keys and the values.
                let (count, key, passes) = (sort.count as f64, sort.key_bytes() as f64, sort.bits.div_ceil(8) as f64);
                Self::new(
                    count * (key + passes * 2.0 * (key + 4.0)),
                    (count * passes, INSTRUCTIONS),
                    count,
                    passes + 2.0,
                )
            }
            Routine::Library(library) => {
                let product = Product::of(&library.op).expect("it was one");
                Self::of_library(bytes, &product, graph[op.operands[0]].element, fast_math)
            }
            Routine::Tiles(tiles) => {
                // One block's epilogue runs beside another's products.
                let flops = 2.0 * tiles.multiply_adds();
                let us = (flops / OWN_TENSOR_CORES).max(finishing_us(&tiles.epilogue.formula.body));
                Self::new(bytes, (flops, flops / us), busy_threads(tiles.blocks() as f64), 1.0)
            }
            Routine::Attention(it) => {
                // A warp's softmax lies between its products, so their times add up.
                let [.., depth, width] = it.sizes().map(|size| size.next_multiple_of(16) as f64);
                let each = SOFTMAX + it.score.body.operations() as f64 + width / attention::TILE[1] as f64;
                let flops = 2.0 * it.scores().max(1.0) * (depth + width);
                let us = flops / OWN_TENSOR_CORES
                    + it.scores() * each / INSTRUCTIONS
                    + finishing_us(&it.epilogue.formula.body);
                Self::new(bytes, (flops, flops / us), busy_threads(it.blocks() as f64), 1.0)
            }
            Routine::Loops(chains) => {
                let each = Vec::from_iter(chains.iter().map(Self::of_chain));
                let longest = each.iter().map(|it| it.predicted_us).fold(0.0, f64::max);
                let shared = each.iter().map(|it| it.predicted_us).sum::<f64>() / MULTIPROCESSORS;
                let all = Self::new(0.0, (0.0, INSTRUCTIONS), (chains.len() * THREADS) as f64, 1.0);
                let flops = each.iter().map(|it| it.flops).sum();
                Self { bytes, flops, predicted_us: all.predicted_us + longest.max(shared), ..all }
            }
        }
    }

    /// Of one block, with no launch. It copies its operands to shared memory, and its results back.
    fn of_chain(chain: &Chain) -> Self {
        let (graph, trips) = (&chain.graph, Trips::new(&chain.graph));
        let alone = |bytes: f64, us: f64| Self::new(bytes, (us, 1.0), THREADS as f64, 0.0);
        let mut all = alone(0.0, 0.0);
        for &value in graph.body.params.iter().chain(&graph.body.results) {
            all.predicted_us += BARRIER_US + alone(graph[value].bytes(), 0.0).predicted_us;
        }
        let mut add = |op: &Op, times: f64| {
            let Some(step) = is_step(op).then(|| Self::of(graph, op, false)) else { return };
            let busy_us = alone(0.0, step.arithmetic_us).predicted_us.max(step.bytes / SHARED_MEMORY);
            all.flops += times * step.flops;
            all.predicted_us += times * (SHARED_BARRIER_US + busy_us);
        };
        for op in &graph.body.ops {
            add(op, 1.0);
            let (times, untested) = (chain.trips.unwrap_or_else(|| trips.of(op)), usize::from(chain.trips.is_some()));
            op.blocks().into_iter().skip(untested).for_each(|block| trips.walk(block, times, &mut add));
        }
        all
    }

    /// Of a loop or a branch that one block runs in global memory.
    pub fn of_block<'g>(graph: &'g Graph, trips: &Trips<'g>, op: &'g Op) -> Self {
        let mut all = Self::new(0.0, (0.0, INSTRUCTIONS), THREADS as f64, 1.0);
        for block in op.blocks() {
            trips.walk(block, trips.of(op), &mut |op, times| {
                let Some(step) = is_step(op).then(|| Self::of(graph, op, false)) else { return };
                let alone = Self::new(step.bytes, (step.arithmetic_us, 1.0), THREADS as f64, 0.0);
                all.bytes += times * step.bytes;
                all.flops += times * step.flops;
                all.predicted_us += times * (BARRIER_US + alone.predicted_us);
            });
        }
        all
    }

    /// As a ring within one NVLink domain.
    fn of_collective(Collective { kind, groups }: &Collective, operand: f64) -> Self {
        let members = groups.first().map_or(1, Vec::len) as f64;
        let bytes = match kind {
            CollectiveKind::AllReduce(_) => 2.0 * operand * (members - 1.0) / members,
            CollectiveKind::AllGather { .. } => operand * (members - 1.0),
            CollectiveKind::Permute | CollectiveKind::Broadcast => operand,
            _ => operand * (members - 1.0) / members,
        };
        let predicted_us = COLLECTIVE_US + bytes / NVLINK / SUSTAINED_MEMORY;
        Self { bytes, flops: 0.0, occupancy: 1.0, launches: 1.0, predicted_us, arithmetic_us: 0.0 }
    }
}

/// The flops of a product whose operands have this type, and their peak rate a microsecond.
fn product_flops(product: &Product<'_>, element: Element, fast_math: bool) -> (f64, f64) {
    let peak = match element {
        Element::I8 => 1979e6,
        Element::F16 | Element::BF16 => TENSOR_CORES,
        Element::F32 if fast_math => 494e6,
        _ => 67e6,
    };
    (points(&product.sizes()) * if element == Element::C64 { 8.0 } else { 2.0 }, peak)
}

fn points(factors: &[usize]) -> f64 {
    factors.iter().map(|&size| size as f64).product()
}

/// One block of a product keeps a multiprocessor busy.
fn busy_threads(blocks: f64) -> f64 {
    blocks / MULTIPROCESSORS * ENOUGH_THREADS as f64
}

fn whole_blocks(threads: f64) -> f64 {
    (threads / THREADS as f64).ceil() * THREADS as f64
}

fn is_step(op: &Op) -> bool {
    op.blocks().is_empty() && !matches!(op.kind, OpKind::Constant(_) | OpKind::Reshape)
}

/// The bytes of each tensor that an op reads or writes.
fn traffic(graph: &Graph, op: &Op) -> Vec<(Value, f64)> {
    let reached = |read: &[Affine], factors: &[usize]| {
        let is_read = |&factor: &usize| read.iter().any(|index| index.coefficient(factor) != 0);
        (0..factors.len()).filter(is_read).map(|factor| factors[factor] as f64).product::<f64>()
    };
    let windows = Lookup::of(graph, op).map_or(f64::INFINITY, |lookup| points(lookup.factors));
    let read = op.operands.iter().enumerate().map(|(at, &value)| match &op.kind {
        OpKind::Kernel(kernel) => (value, reached(&kernel.reads[at], &kernel.factors)),
        OpKind::Move(moved) => (value, moved.pieces[at].iter().map(|range| range.count as f64).product()),
        _ => (value, windows),
    });
    let mut all = Vec::<(Value, f64)>::new();
    for (value, elements) in read.chain(op.results.iter().map(|&value| (value, windows))) {
        let bytes = elements * graph[value].element.bytes() as f64;
        match all.iter_mut().find(|known| known.0 == value) {
            Some(known) => known.1 += bytes,
            None => all.push((value, bytes)),
        }
    }
    all.into_iter().map(|(value, bytes)| (value, bytes.min(graph[value].bytes()))).collect()
}

pub fn total_us(steps: &[Step]) -> f64 {
    RUN_US + steps.iter().map(|step| step.times * step.cost.predicted_us).sum::<f64>()
}

/// The time of one ideal launch, which stores no temporary: the longest of the time to read the arguments and write the
/// results, and the times of the products, of the other arithmetic and of the collectives, each at its peak rate.
pub fn roofline_us(graph: &Graph, fast_math: bool) -> f64 {
    let (mut products_us, mut others_us) = (0.0, 0.0);
    let (mut roots, mut touched, mut network_us) = (HashMap::new(), HashMap::<Value, f64>::new(), 0.0);
    Trips::new(graph).walk(&graph.body, 1.0, &mut |op, times| {
        let whole = op.operands.iter().chain(&op.results).map(|&value| (value, graph[value].bytes()));
        match &op.kind {
            OpKind::Reshape => _ = roots.insert(op.results[0], *roots.get(&op.operands[0]).unwrap_or(&op.operands[0])),
            _ => {
                (if is_step(op) { traffic(graph, op) } else { whole.collect() }).into_iter().for_each(|(it, bytes)| {
                    *touched.entry(*roots.get(&it).unwrap_or(&it)).or_default() += times * bytes;
                })
            }
        }
        if let OpKind::Collective(collective) = &op.kind {
            let bytes = Cost::of_collective(collective, graph[op.operands[0]].bytes()).bytes;
            network_us += times * (COLLECTIVE_US + bytes / NVLINK);
        } else if let Some(product) = Product::of(op) {
            let (flops, peak) = product_flops(&product, graph[op.operands[0]].element, fast_math);
            products_us += times * flops / peak;
        } else if is_step(op) {
            others_us += times * Cost::of(graph, op, fast_math).arithmetic_us;
        }
    });
    let part = |value: &Value| {
        touched.get(roots.get(value).unwrap_or(value)).map_or(0.0, |bytes| bytes.min(graph[*value].bytes()))
    };
    let heirs = Vec::from_iter(graph.updates_in_place().into_iter().map(|(_, new)| new));
    let written = |value: &Value| if heirs.contains(value) { part(value) } else { graph[*value].bytes() };
    let bytes = graph.body.params.iter().map(part).chain(graph.body.results.iter().map(written)).sum::<f64>();
    RUN_US + LAUNCH_US + (bytes / MEMORY).max(products_us).max(others_us).max(network_us)
}
