//! Takes the kernels round a very large temporary a strip at a time, as attention's scores by batch and by head.

use waferc_ir::{Graph, OpKind};
use waferc_transform::Tiling;

/// The bytes of each kernel's first result that has more than `most`.
fn oversized(graph: &Graph, most: f64) -> Vec<f64> {
    let mut sizes = Vec::new();
    graph.body.walk(&mut |op| {
        sizes.extend(matches!(op.kind, OpKind::Kernel(_)).then(|| graph[op.results[0]].bytes()).filter(|&it| it > most))
    });
    sizes
}

/// Strips have half of `most` bytes where the factor allows, since a kernel's operand is often as large as its result.
pub fn bound_temporaries(mut graph: Graph, most: f64) -> Graph {
    loop {
        let sizes = oversized(&graph, most);
        let Some(peak) = sizes.iter().copied().reduce(f64::max) else { return graph };
        let Some((tiling, _)) = Tiling::of_peak(&graph) else { return graph };
        let enough = tiling.counts().find(|&count| 2.0 * peak <= most * count as f64);
        let Some(count) = enough.or(tiling.counts().next_back()) else { return graph };
        let tiled = tiling.in_strips(&graph, count);
        if oversized(&tiled, most).iter().sum::<f64>() >= sizes.iter().sum() {
            return graph;
        }
        graph = tiled;
    }
}
