//! Gives the transfers between regions their layouts, queues and gates.
//!
//! A link keeps a queue to itself on the first column, so a word that arrives early waits there and nothing is rebound.
//! That costs the region little: no hop arrives there from the west, or leaves for it.

use std::collections::BTreeMap;

use waferc_fabric::isa::Queue;
use waferc_fabric::routing::Flow;
use waferc_fabric::target::Target;
use waferc_fabric::wire::Gate;
use waferc_ir::dist::Placed;
use waferc_ir::{Axis, Graph, Layout, OpKind, Tensor, Transfer};
use waferc_partition::LONG_LINE;
use waferc_transform::Trips;

use crate::collectives::wiring::Wiring;
use crate::steps::transfer;

/// The most wires that a link has. Each takes a colour in the one column of routers that is sure to lie beside a region.
const MOST_WIRES: usize = 4;
/// It has one for each so many colours of the target, as several links may pass one column.
const COLORS_A_WIRE: usize = 5;
/// A link with so few words for each row of a tall region has only two, and leaves the colours to the region's trees.
const FEW_WIRES: usize = 2;
const FEW_WORDS: usize = 16;
const SMALL_TILE: f64 = 256.0;
/// A layout is weighed by the words on its busiest wire, times this power of those in a tile.
const WORTH_OF_A_TILE: f64 = 0.5;

/// Each with its tensor, whether it sends, and how often it runs.
fn transfers(graph: &Graph) -> impl Iterator<Item = (&Transfer, &Tensor, bool, usize)> {
    let mut found = Vec::new();
    Trips::new(graph).walk(&graph.body, 1.0, &mut |op, times| match &op.kind {
        OpKind::Send(transfer) => found.push((transfer, &graph[op.operands[0]], true, times as usize)),
        OpKind::Receive(transfer) => found.push((transfer, &graph[op.results[0]], false, times as usize)),
        _ => {}
    });
    found.into_iter()
}

/// The links on which a graph sends, or else receives, in order.
fn links(graph: &Graph, sends: bool) -> Vec<usize> {
    let mut links: Vec<_> = transfers(graph).filter(|end| end.2 == sends).map(|end| end.0.link).collect();
    links.sort_unstable();
    links.dedup();
    links
}

/// Spreads each tensor that crosses a link over the PEs that `shared` says both its regions have.
pub fn shape(graph: &mut Graph, target: &Target, shared: impl Fn(usize) -> [usize; 2]) {
    let (incoming, outgoing) = (links(graph, false), links(graph, true));
    let mut words = BTreeMap::<usize, usize>::new();
    for (transfer, tensor, _, times) in transfers(graph) {
        *words.entry(transfer.link).or_default() += times * (tensor.elements() * tensor.element.bytes()).div_ceil(4);
    }
    graph.body.walk_mut(&mut |op| {
        let (transfer, value, links) = match &mut op.kind {
            OpKind::Send(transfer) => (transfer, op.operands[0], &outgoing),
            OpKind::Receive(transfer) => (transfer, op.results[0], &incoming),
            _ => return,
        };
        let size = shared(transfer.link);
        let is_light = size[1] >= LONG_LINE && words[&transfer.link] <= FEW_WORDS * size[1];
        let affordable = (target.usable_colors as usize / COLORS_A_WIRE).max(1);
        transfer.pitch = size[1].div_ceil(affordable.min(if is_light { FEW_WIRES } else { MOST_WIRES }));
        // A small tensor crosses soonest from where the gates are, and a large one if all the wires share it.
        let tensor = &graph.tensors[value.0 as usize];
        let on = |size| Placed::new(tensor, waferc_partition::leanest_layout(&tensor.shape, size));
        let near = [[1, 1], [1, size[1]]].map(on).into_iter().find(|placed| placed.bytes() <= SMALL_TILE);
        let price = |layout: Layout| {
            let [columns, rows] = Axis::BOTH.map(|axis| layout.holders(axis, &tensor.shape, 1).end);
            let words = (Placed::new(tensor, layout).bytes() / 4.0).ceil();
            words * (columns * rows.min(transfer.pitch)) as f64 * words.powf(WORTH_OF_A_TILE)
        };
        transfer.layout =
            near.map_or_else(|| waferc_partition::cheapest_layout(&tensor.shape, size, price), |it| it.layout);
        transfer.queue = Queue(links.partition_point(|&link| link < transfer.link) as u8);
    });
}

/// Keeps the queues of a region's links on its first column.
pub(crate) fn keep_queues(graph: &Graph, wiring: &mut Wiring, size: [usize; 2]) {
    for (transfer, _, sends, _) in transfers(graph) {
        wiring.keep(if sends { Flow::Output } else { Flow::Input }, transfer.queue, [0..1, 0..size[1]]);
    }
}

/// What is left of a target for a region's own channels. Its wires get a third of the colours at most.
pub fn remainder(graph: &Graph, target: &Target) -> Target {
    let (mut left, mut wires) = (target.clone(), BTreeMap::new());
    for (Transfer { link, layout, pitch, .. }, tensor, ..) in transfers(graph) {
        let is_light =
            *pitch >= LONG_LINE / FEW_WIRES && layout.holders(Axis::Y, &tensor.shape, 1).end <= FEW_WIRES * pitch;
        let most = wires.entry(link).or_insert(FEW_WIRES);
        *most = if is_light { *most } else { MOST_WIRES };
    }
    left.usable_colors -= (wires.values().sum::<usize>() as u32).min(target.usable_colors / 3);
    if graph.is_fed() {
        crate::feed::reserve(&mut left);
    }
    left
}

/// The two regions of each link, and the words that it carries.
pub fn traffic(graphs: &[&Graph]) -> Vec<([usize; 2], f64)> {
    let mut links = BTreeMap::<usize, ([usize; 2], f64)>::new();
    for (region, graph) in graphs.iter().enumerate() {
        for (transfer, tensor, sends, times) in transfers(graph) {
            let (ends, words) = links.entry(transfer.link).or_default();
            ends[usize::from(!sends)] = region;
            *words += if sends { (times * tensor.elements()) as f64 } else { 0.0 };
        }
    }
    links.into_values().collect()
}

/// The two gates of every wire that some regions need, and the words that it carries, link by link.
pub fn gates(graphs: &[&Graph]) -> Vec<([Gate; 2], u64)> {
    let ends = |sends: bool| {
        let mut gates = std::collections::BTreeMap::new();
        for (region, graph) in (0..).zip(graphs) {
            for (transfer, tensor, _, times) in transfers(graph).filter(|end| end.2 == sends) {
                let [columns, rows] = transfer::extent(transfer, &tensor.shape);
                let words = times * columns * (Placed::new(tensor, transfer.layout).bytes() as usize).div_ceil(4);
                for row in (0..rows).step_by(transfer.pitch) {
                    let gate = Gate { region, row: row as u32, queue: transfer.queue };
                    gates.entry((transfer.link, row)).or_insert((gate, 0)).1 +=
                        (words * transfer.pitch.min(rows - row)) as u64;
                }
            }
        }
        gates
    };
    let sinks = ends(false);
    ends(true).into_iter().filter_map(|(wire, (source, words))| Some(([source, sinks.get(&wire)?.0], words))).collect()
}
