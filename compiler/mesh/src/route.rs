//! Chooses each reduction's tree, and gives every pattern of communication its colours, routes and queues.
//!
//! A channel keeps its input queue for the whole program, so a word that arrives early simply waits there. The one-hop
//! channels, which take eight colours at most, come first, and then those that hand-written kernels declare. The others
//! follow in order of what they save, and one that finds no colour or queue is spilled: its steps then go from neighbour
//! to neighbour. On long lines that is dear, so there the multicasts first close ranks: they share one channel for each
//! axis, and one output queue with the trees' buses.

pub mod named;
mod nets;
mod patterns;
mod trees;

use std::collections::{BTreeMap, BTreeSet};

use waferc_fabric::routing::Flow;
use waferc_fabric::target::Target;
use waferc_ir::{Channel, ChannelKind, Diagnostic, Graph, Location, Mesh, OpKind, Panels, Pattern};
use waferc_plan::LONG_LINE;

pub use self::patterns::{CUT_COLORS, both_ways, buses, cuts, hop, pattern, ring};
pub use self::trees::{Side, chain, sides};
use crate::collective::wiring::{Lack, Wiring};
use crate::costs::MeshCosts;

pub fn route(graph: &mut Graph, mesh: &mut Mesh, target: &Target) -> Result<(), Diagnostic> {
    let target = &crate::links::remainder(graph, target);
    let costs = MeshCosts::new(target, mesh.size);
    trees::choose(graph, &costs);
    let buses = trees::buses(graph, mesh.size)?;
    let (mut wishes, mut frugal) = (patterns::wishes(graph, &costs, false), false);
    loop {
        let granted: BTreeSet<_> = wishes.iter().copied().collect();
        trees::keep_to(graph, mesh.size, &granted);
        let needs = needs(graph, &costs, &granted);
        let (mut wiring, declared) = (Wiring::new(mesh.size, mesh.size, target), named::declared(graph));
        wiring.allowed = named::unpinned(&declared);
        crate::links::keep_queues(graph, &mut wiring, mesh.size);
        let hops = needs.keys().copied().filter(|need| need.kind == ChannelKind::Hop);
        let mut channels = connect(hops, &mut wiring, &buses, mesh.size).map_err(|(needed, lack)| {
            let user = declared.iter().find(|declared| declared.patterns.contains(&needed));
            let location = &needs[&needed];
            let cause = format!("{} needs more {lack} than target {} has", location.op, target.name);
            let remedy = "use a target with at least 8 colours, and 4 queues each way, that nothing is pinned to";
            user.map_or(Diagnostic::new(location, cause, remedy), |declared| declared.lacks(lack))
        })?;
        channels.extend(named::connect(&declared, &mut wiring, &costs)?);
        // Without that last queue, each multicast looks for one of its own.
        wiring.shared_output =
            (frugal && !overlaps_multicasts(graph)).then(|| wiring.loose_queue(Flow::Output).ok()).flatten();
        match connect(wishes.iter().copied().filter(|wish| needs.contains_key(wish)), &mut wiring, &buses, mesh.size) {
            Ok(wished) => break mesh.channels = [channels, wished].concat(),
            Err(_) if !frugal && mesh.size.iter().any(|&side| side >= LONG_LINE) => {
                (wishes, frugal) = (patterns::wishes(graph, &costs, true), true)
            }
            Err((spilled, _)) => wishes.retain(|&wish| wish != spilled),
        }
    }
    Ok(())
}

/// Whether two multicasts may be on their way from one core at once.
fn overlaps_multicasts(graph: &Graph) -> bool {
    let mut found = false;
    graph.body.walk(&mut |op| found |= matches!(op.kind, OpKind::Sweep(_, Panels { ahead: true, .. })));
    found
}

fn connect(
    wanted: impl Iterator<Item = Pattern>,
    wiring: &mut Wiring,
    buses: &BTreeMap<Pattern, Side>,
    size: [usize; 2],
) -> Result<Vec<Channel>, (Pattern, Lack)> {
    let mut channels = Vec::new();
    for pattern in wanted {
        channels.extend(patterns::connect(pattern, wiring, buses, size).map_err(|lack| (pattern, lack))?);
    }
    Ok(channels)
}

/// The patterns that a graph uses if it has these beside the hops, each with its first user.
fn needs(graph: &Graph, costs: &MeshCosts, granted: &BTreeSet<Pattern>) -> BTreeMap<Pattern, Location> {
    let mut needs = BTreeMap::new();
    graph.body.walk(&mut |op| {
        for pattern in patterns::of(graph, op, costs, &|pattern| granted.contains(&pattern)) {
            needs.entry(pattern).or_insert_with(|| op.location.clone());
        }
    });
    needs
}

/// Refuses an edited dump whose steps lack their channels.
pub fn check_channels(graph: &Graph, mesh: &Mesh, target: &Target) -> Result<(), Diagnostic> {
    trees::buses(graph, mesh.size)?;
    let granted: BTreeSet<_> = mesh.channels.iter().map(|channel| channel.pattern).collect();
    let declared = named::declared(graph);
    let lacking = needs(graph, &MeshCosts::new(target, mesh.size), &granted)
        .into_iter()
        .chain(declared.iter().flat_map(|it| it.patterns.iter().map(|&pattern| (pattern, it.location.clone()))))
        .find(|(pattern, _)| !granted.contains(pattern));
    lacking.map_or(Ok(()), |(Pattern { kind, toward, .. }, location)| {
        let cause = format!("this step needs a {kind} channel to the {toward}, and the region has none");
        Err(Diagnostic::new(&location, cause, "edit the dump from before `route` instead"))
    })
}

/// Makes every reduction a chain, whatever would be faster.
pub fn force_chains(graph: &mut Graph) {
    let Graph { tensors, body, .. } = graph;
    body.walk_mut(&mut |op| {
        if let OpKind::Reduce { axis, tree, .. } = &mut op.kind {
            let [terms, sums] = [op.operands[0], op.results[0]].map(|value| tensors[value.0 as usize].spread());
            *tree = trees::ends(terms, sums, *axis).map_or(Vec::new(), |(count, root)| trees::chain(count, root));
        }
    });
}
