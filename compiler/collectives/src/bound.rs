//! A lower bound on a job's time: what must cross a cut, over the cut's nominal rate.
//!
//! The cuts are those round each GPU, round each domain, and between the two halves of the ranks. Relays may copy and add,
//! so a segment need cross a cut only once. Links are as fast both ways, so only the busier way counts.

use petgraph::visit::EdgeRef;
use rustc_hash::FxHashSet;

use crate::topology::Tier;
use crate::{Job, Network};

/// Returns the bound in microseconds, and the name of the cut that sets it.
pub fn bound(network: &Network<'_>, job: &Job) -> (f64, String) {
    let ranks = network.ranks();
    let halves = (0..ranks).map(|rank| usize::from(2 * rank >= ranks)).collect();
    let cuts = [
        ((0..ranks).collect(), Some("the links of")),
        (network.domains.clone(), Some("the NICs of the domain of")),
        (halves, None),
    ];
    let mut worst = (0.0, "nothing, as no byte travels".to_owned());
    for (sides, name) in cuts {
        for (side, (bytes, rate)) in crossing(job, &sides).into_iter().zip(rates(network, &sides)).enumerate() {
            if bytes > 0.0 && bytes / rate > worst.0 * (1.0 + 1e-9) {
                worst = (bytes / rate, name.map_or("the bisection".into(), |name| format!("{name} GPU {side}")));
            }
        }
    }
    worst
}

/// For each side, the bytes that must enter it or leave it, whichever is more.
fn crossing(job: &Job, sides: &[usize]) -> Vec<f64> {
    let (mut ways, mut reached) = (vec![[0.0; 2]; sides.len()], FxHashSet::default());
    for it in job.messages.iter().filter(|it| sides[it.from] != sides[it.to]) {
        ways[sides[it.from]][0] += it.bytes as f64;
        ways[sides[it.to]][1] += it.bytes as f64;
    }
    for segment in &job.segments {
        reached.clear();
        reached
            .extend(job.replicas(segment).map(|(rank, _)| sides[rank]).filter(|&side| side != sides[segment.origin]));
        ways[sides[segment.origin]][0] += if reached.is_empty() { 0.0 } else { segment.bytes as f64 };
        reached.iter().for_each(|&side| ways[side][1] += segment.bytes as f64);
    }
    // Each element of an all-reduce depends on both sides, so the whole buffer crosses each way.
    let is_both = job.kind.reduces() && job.kind.spreads();
    ways.into_iter().map(|[out, back]| if is_both { out + back } else { out.max(back) }).collect()
}

/// For each side of the cut, the bytes a microsecond that can leave it. The cut is drawn both round its GPUs and round
/// those GPUs with their own switches, and the tighter counts.
fn rates(network: &Network<'_>, sides: &[usize]) -> Vec<f64> {
    let graph = &network.topology.graph;
    let owner = |node| {
        let mut owners = graph.neighbors(node).filter_map(|it| sides.get(it.index()).copied());
        sides.get(node.index()).copied().or_else(|| owners.next().filter(|&first| owners.all(|it| it == first)))
    };
    let [bare, whole] = [sides.iter().copied().map(Some).collect(), Vec::from_iter(graph.node_indices().map(owner))]
        .map(|owners| {
            let (mut rates, side) = (vec![0.0; sides.len()], |node: petgraph::graph::NodeIndex| {
                owners.get(node.index()).copied().flatten()
            });
            for edge in
                graph.edge_references().filter(|edge| !network.rules.rail_only || edge.weight().tier != Tier::Spine)
            {
                if let Some(own) = side(edge.source()).filter(|&own| Some(own) != side(edge.target())) {
                    rates[own] += 1e3 * edge.weight().gbs;
                }
            }
            rates
        });
    bare.into_iter().zip(whole).map(|(bare, whole): (f64, f64)| bare.min(whole)).collect()
}
