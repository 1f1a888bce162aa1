//! Chooses each reduction's tree, and gives every pattern of communication its colours, routes and queues.
//!
//! A channel keeps its input queue for the whole program, so a word that arrives early simply waits there. The one-hop
//! channels, which take eight colours at most, come first, and then those that hand-written kernels declare. The others
//! follow in order of what they save, and one that finds no colour or queue is spilled: its steps then go from neighbour
//! to neighbour. On long lines that is dear, so there the multicasts first share one output queue with the trees' buses.
//! A target whose hops may take all its output queues lends those of one axis to the multicasts and buses of the other.

mod connect;
mod named;
mod nets;
mod trees;

use std::collections::{BTreeMap, BTreeSet};

use waferc_fabric::routing::Flow;
use waferc_fabric::target::Target;
use waferc_ir::{Axis, ChannelKind, Diagnostic, Graph, Location, Mesh, OpKind, Panels, Pattern};
use waferc_partition::LONG_LINE;
use waferc_transform::Trips;

use self::connect::connect_all;
use crate::collectives::sides::chain;
use crate::collectives::wiring::Wiring;
use crate::machine::{Channels, Machine};
use crate::patterns::{axis_of, forward, hop, rerootable};
use crate::steps::context::Context;
use crate::steps::spatial::channels::declared;

const HOPS: usize = 4;

pub fn route(graph: &mut Graph, mesh: &mut Mesh, target: &Target) -> Result<(), Diagnostic> {
    let target = &crate::links::remainder(graph, target);
    trees::choose(graph, &Machine::new(target, mesh.size, Channels::Expected));
    let (buses, mut spilled, mut shares_output) = (trees::buses(graph, mesh.size)?, BTreeSet::new(), false);
    let is_short = target.output_queues.len() <= HOPS;
    loop {
        trees::unbus(graph, mesh.size, &spilled);
        let machine = Machine::new(target, mesh.size, Channels::AllBut(&spilled));
        let (needs, declared, mut wiring) = (needs(graph, &machine), declared(graph), Wiring::new(mesh.size, target));
        wiring.allowed = named::unpinned(&declared);
        crate::links::keep_queues(graph, &mut wiring, mesh.size);
        let (hops, mut wishes): (Vec<_>, Vec<_>) = needs.keys().partition(|need| need.kind == ChannelKind::Hop);
        let mut channels = connect_all(&hops, &mut wiring, &buses, mesh.size).map_err(|(needed, lack)| {
            let user = declared.iter().find(|declared| declared.patterns.contains(&needed));
            let location = needs[&needed].location;
            let cause = format!("{} needs more {lack} than target {} has", location.op, target.name);
            let remedy = "use a target with at least 8 colours, and 4 queues each way, that nothing is pinned to";
            user.map_or(Diagnostic::new(location, cause, remedy), |declared| declared.lacks(lack))
        })?;
        channels.extend(named::connect(&declared, &mut wiring, &machine)?);
        if shares_output && is_short {
            let lender = |axis: Axis| channels.iter().find(|it| it.pattern == hop(forward(axis.other())));
            let shared =
                |axis| lender(axis).and_then(|it| wiring.lend(it)).or_else(|| wiring.loose_queue(Flow::Output).ok());
            wiring.shared_outputs = Axis::BOTH.map(shared);
        } else if shares_output && !overlaps_multicasts(graph) {
            // Without that last queue, each multicast looks for one of its own.
            wiring.shared_outputs = [wiring.loose_queue(Flow::Output).ok(); 2];
        }
        // A rerootable channel serves the fixed roots of its lines nearly as well, and so has their worth too.
        let server = |wish: &Pattern| {
            if wish.kind == ChannelKind::Multicast && needs.contains_key(&any_root(wish)) {
                any_root(wish)
            } else {
                *wish
            }
        };
        let worth =
            |wish: &Pattern| needs.iter().filter(|need| server(need.0) == *wish).map(|need| need.1.saved).sum::<f64>();
        wishes.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        match connect_all(&wishes, &mut wiring, &buses, mesh.size) {
            Ok(wished) => {
                let all = [channels, wished].concat();
                let machine = Machine::new(target, mesh.size, Channels::Laid(&all));
                match borrower_beside_lender(graph, &machine) {
                    Some(pattern) => assert!(spilled.insert(pattern), "only a wish borrows, and none is spilled twice"),
                    None => break mesh.channels = all,
                }
            }
            Err(_) if !shares_output && (is_short || mesh.size.iter().any(|&side| side >= LONG_LINE)) => {
                shares_output = true
            }
            Err((pattern, _)) => {
                // Two fixed roots take a queue each, and one rerootable channel can serve both.
                let fixed = || {
                    wishes
                        .iter()
                        .copied()
                        .filter(|wish| wish.kind == ChannelKind::Multicast && !spilled.contains(&any_root(wish)))
                };
                let twins = Vec::from_iter(
                    fixed().filter(|wish| fixed().any(|other| other != *wish && any_root(&other) == any_root(wish))),
                );
                spilled.extend(if twins.is_empty() { vec![pattern] } else { twins });
            }
        }
    }
    Ok(())
}

/// A channel that some step uses together with the hop whose output queue it borrows.
fn borrower_beside_lender(graph: &Graph, machine: &Machine<'_>) -> Option<Pattern> {
    machine.laid().iter().find_map(|channel| machine.lender(channel.pattern))?;
    let (context, mut found) = (Context::default(), None);
    graph.body.walk(&mut |op| {
        let used = context.step(graph, op, machine, |step| step.channels()).unwrap_or_default();
        let clashes = |&pattern: &Pattern| machine.lender(pattern).is_some_and(|lender| used.contains(&lender.pattern));
        found = found.or(used.iter().copied().find(clashes));
    });
    found
}

/// The rerootable channel on a pattern's lines, or segments.
fn any_root(pattern: &Pattern) -> Pattern {
    Pattern { period: pattern.period, ..rerootable(axis_of(pattern.toward)) }
}

/// Whether two multicasts may be on their way from one core at once.
fn overlaps_multicasts(graph: &Graph) -> bool {
    let mut found = false;
    graph.body.walk(&mut |op| found |= matches!(op.kind, OpKind::Summa(_, Panels { ahead: true, .. })));
    found
}

struct Need<'a> {
    /// Of the first step that uses the channel.
    location: &'a Location,
    /// About how many cycles the channel saves over the hops.
    saved: f64,
}

/// The patterns that a graph's steps use on this machine.
fn needs<'a>(graph: &'a Graph, machine: &Machine<'_>) -> BTreeMap<Pattern, Need<'a>> {
    let (mut needs, context) = (BTreeMap::new(), Context::default());
    let spilled = if let Channels::AllBut(spilled) = machine.channels { spilled } else { &BTreeSet::new() };
    Trips::new(graph).walk(&graph.body, 1.0, &mut |op, times| {
        for pattern in context.step(graph, op, machine, |step| step.channels()).unwrap_or_default() {
            let words = op.operands.first().map_or(0.0, |&operand| graph[operand].tile_bytes() as f64 / 4.0);
            let length = pattern.period.unwrap_or(machine.size[axis_of(pattern.toward) as usize]) as f64;
            let saved = match pattern.kind {
                ChannelKind::Rerootable | ChannelKind::Multicast => {
                    let cycles =
                        |machine: &Machine<'_>| context.step(graph, op, machine, |step| step.cycles()).unwrap_or(0.0);
                    let lacking = spilled | &BTreeSet::from([pattern, any_root(&pattern)]);
                    cycles(&machine.with(Channels::AllBut(&lacking))) - cycles(machine)
                }
                ChannelKind::Bus => 4.0 * length,
                ChannelKind::Cuts => pattern.root as f64 * words / 2.0,
                ChannelKind::Ring => words + 4.0 * length,
                ChannelKind::Wrap => pattern.root as f64 * machine.flight(0.0),
                _ => words,
            };
            needs.entry(pattern).or_insert(Need { location: &op.location, saved: 0.0 }).saved += times * saved;
        }
    });
    needs
}

/// Refuses an edited dump whose steps lack their channels.
pub fn check_channels(graph: &Graph, mesh: &Mesh, target: &Target) -> Result<(), Diagnostic> {
    trees::buses(graph, mesh.size)?;
    let (machine, declared) = (Machine::of(mesh, target), declared(graph));
    let own = declared.iter().flat_map(|it| it.patterns.iter().map(|&pattern| (pattern, it.location)));
    let needed = needs(graph, &machine).into_iter().map(|(pattern, need)| (pattern, need.location));
    let lacking = needed.chain(own).find(|&(pattern, _)| !machine.has(pattern));
    lacking.map_or(Ok(()), |(Pattern { kind, toward, .. }, location)| {
        let cause = format!("this step needs a {kind} channel to the {toward}, and the region has none");
        Err(Diagnostic::new(location, cause, "edit the dump from before `route` instead"))
    })
}

/// Makes every reduction a chain, whatever would be faster.
pub fn force_chains(graph: &mut Graph) {
    trees::change(graph, |reduction, tree| *tree = chain(reduction.count, reduction.root));
}
