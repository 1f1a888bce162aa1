//! Chooses a layout for every tensor, and makes the communication between them explicit.
//!
//! Ops are taken in order, and each gets the layout with the lowest price: cycles to bring its operands there and
//! to run it, plus a charge for the memory that this takes. A tensor that can be had in any layout (an argument, a
//! constant, a splat, the result of a move) waits for its first reader, who then chooses.

mod compute;
mod control;
mod options;
mod relayout;
mod supply;

use waferc_ir::{Block, Builder, Graph, Layout, Op, OpKind, Port, Spread, Tensor, Value, dist};

use crate::Costs;
use supply::Need;

/// Lays out a graph of core ops on the region of `costs`. `byte_price` is the cycles that a byte on each PE is worth.
pub fn partition(graph: &Graph, costs: &dyn Costs, byte_price: f64) -> Graph {
    let shell = Graph { tensors: Vec::new(), body: Block::default(), ..graph.clone() };
    let mut partitioner = Partitioner {
        source: graph,
        prices: Prices { costs, byte: byte_price },
        out: Builder::new(shell),
        holdings: vec![Holding::default(); graph.tensors.len()],
        depth: 0,
    };
    for (value, port) in graph.argument_planes() {
        partitioner.holdings[value.0 as usize].maker = Some(Maker::Argument(port));
    }
    partitioner.ops(&graph.body);
    let results = graph.result_planes().map(|(value, port)| partitioner.result(value, port)).collect();
    let params = graph.body.params.iter().map(|&value| partitioner.settle(value)).collect();
    let mut graph = partitioner.out.graph;
    (graph.body.params, graph.body.results) = (params, results);
    graph
}

/// The layout with each element on one PE that has the smallest tiles, on a region of `size`.
pub fn leanest_layout(shape: &[usize], size: [usize; 2]) -> Layout {
    let layouts = options::layouts(shape, &Vec::from_iter(0..shape.len()), shape.len(), size, &[]);
    let elements = |layout: Layout| layout.tile(shape).iter().map(|&extent| extent as f64).product();
    lowest(layouts.into_iter().map(|layout| (elements(layout), dist::single(layout)))).expect("one owner will do").1
}

#[derive(Clone, Copy)]
struct Prices<'a> {
    costs: &'a dyn Costs,
    byte: f64,
}

impl Prices<'_> {
    /// The charge for holding `bytes` on each PE. What cannot fit is dear at any byte price.
    fn memory(&self, bytes: f64) -> f64 {
        bytes * self.byte + self.overflow(bytes)
    }

    fn overflow(&self, bytes: f64) -> f64 {
        (bytes - self.costs.room() as f64).max(0.0) * 1e4 * (1.0 + self.byte)
    }
}

/// What yields a tensor in whichever layout is asked for.
#[derive(Clone, Copy)]
enum Maker<'a> {
    /// Once only: it is loaded in one layout.
    Argument(&'a Port),
    Op(&'a Op),
}

/// Where a value of the source graph is to be had.
#[derive(Clone, Default)]
struct Holding<'a> {
    /// Its copies in the new graph, the original first, each with the depth of the block that defines it.
    versions: Vec<(Value, usize)>,
    maker: Option<Maker<'a>>,
}

#[derive(Clone)]
struct Partitioner<'a> {
    source: &'a Graph,
    prices: Prices<'a>,
    out: Builder,
    holdings: Vec<Holding<'a>>,
    depth: usize,
}

impl<'a> Partitioner<'a> {
    fn ops(&mut self, block: &'a Block) {
        for op in &block.ops {
            self.out.location = op.location.clone();
            match &op.kind {
                OpKind::Kernel(_) if op.operands.is_empty() && op.results.len() == 1 && crate::fuse::is_view(op) => {
                    self.defer(op);
                }
                OpKind::Constant(_) | OpKind::Reshape | OpKind::Move(_) => self.defer(op),
                OpKind::Kernel(kernel) => self.kernel(op, kernel),
                OpKind::Gather(addresses) => self.gather(op, addresses),
                OpKind::Scatter { addresses, combine } => self.scatter(op, addresses, combine),
                OpKind::While { condition, body } => self.while_loop(op, condition, body),
                OpKind::Case(blocks) => self.case(op, blocks),
                OpKind::Send(transfer) => {
                    let sent = self.supply(op.operands[0], Need::tiles(transfer.layout));
                    self.out.op(op.kind.clone(), &[sent], Vec::new());
                }
                OpKind::Receive(transfer) => {
                    let received = self.out.op(op.kind.clone(), &[], vec![self.tensor(op.results[0], transfer.layout)]);
                    self.record(&op.results, &received);
                }
                other => unreachable!("the verifier admits no {other:?} between legalize and partition"),
            }
        }
    }

    /// Leaves an op to its first reader. Only one move waits in a row, which keeps pricing linear.
    fn defer(&mut self, op: &'a Op) {
        self.settle_moves(&op.operands);
        self.holdings[op.results[0].0 as usize].maker = Some(Maker::Op(op));
    }

    fn settle_moves(&mut self, values: &[Value]) {
        for &value in values {
            if matches!(self.holding(value).maker, Some(Maker::Op(op)) if !op.operands.is_empty()) {
                self.settle(value);
            }
        }
    }

    /// A result ends in a plain layout; a sharded one, on its devices' PEs.
    fn result(&mut self, value: Value, port: &Port) -> Value {
        let layouts = self.plain_layouts(value, port);
        let cheapest = self.cheapest(value, layouts);
        self.supply(value, Need::exactly(dist::single(cheapest)))
    }

    /// The layouts in which the host may load or read a port.
    fn plain_layouts(&self, value: Value, port: &Port) -> Vec<Layout> {
        let mut layouts = self.layouts_for(value);
        if port.shards.is_some() {
            layouts = options::on_devices(&self.source[value].shape, self.size(), &layouts);
        }
        layouts.retain(|layout| ![layout.x, layout.y].contains(&Spread::Replicated));
        layouts
    }

    fn holding(&self, value: Value) -> &Holding<'a> {
        &self.holdings[value.0 as usize]
    }

    fn size(&self) -> [usize; 2] {
        self.prices.costs.size()
    }

    fn tensor(&self, value: Value, layout: Layout) -> Tensor {
        Tensor { layout: Some(layout), ..self.source[value].clone() }
    }

    fn record(&mut self, values: &[Value], versions: &[Value]) {
        for (value, &version) in values.iter().zip(versions) {
            self.holdings[value.0 as usize].versions.push((version, self.depth));
        }
    }
}

/// The first item with the lowest price.
fn lowest<T>(priced: impl IntoIterator<Item = (f64, T)>) -> Option<(f64, T)> {
    priced.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))
}
