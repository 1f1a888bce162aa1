//! Which regions are alike in their code, their links and their integers.

use waferc_fabric::artifact::Artifact;
use waferc_fabric::routing::Flow;

use super::load::Loader;
use super::plan::Plan;
use super::region::Post;
use crate::Fault;

/// A stage whose wires carry more words keeps no list of them, and so is like no other.
const MOST_WORDS: u64 = 1 << 19;

/// How a stage stands to the first of its kind. They differ only in the colours of their wires.
pub(super) struct Kin {
    pub model: usize,
    /// For each gate: its row, its own colour and that of the model.
    gates: Vec<(u32, [u8; 2])>,
    /// The lowest of those colours. All that the program uses lie below, so that ties for a port end alike.
    pub lowest: u8,
}

impl Kin {
    pub fn own_color(&self, post: &Post) -> u8 {
        self.translate(post, 1)
    }

    pub fn model_color(&self, post: &Post) -> u8 {
        self.translate(post, 0)
    }

    fn translate(&self, post: &Post, from: usize) -> u8 {
        let gate = self.gates.iter().find(|(row, colors)| (*row, colors[from]) == (post.pe[1], post.color));
        gate.map_or(post.color, |(_, colors)| colors[1 - from])
    }
}

/// The gates of a region, in an order that only the colours of rivals for a port affect: row, flow, colour, queue and latency.
fn gates(artifact: &Artifact, plan: &Plan) -> Vec<(u32, bool, u8, [u32; 2])> {
    let both = plan.program.gates.iter().zip(artifact.gate_settings(plan.program.number as usize));
    let mut gates = Vec::from_iter(both.map(|(gate, (_, span))| {
        (gate.row, span.flow == Flow::Input, gate.color, [span.queue.0.into(), gate.latency])
    }));
    gates.sort_unstable();
    gates
}

/// For each region, the first that is alike.
pub(super) fn models(artifact: &Artifact, plans: &[Plan], loader: &Loader) -> Result<Vec<usize>, Fault> {
    let mut traits = Vec::new();
    for (region, plan) in artifact.regions.iter().zip(plans) {
        let mut bare = region.clone();
        bare.binding.clone_from(&artifact.regions[0].binding);
        bare.buffers.clear();
        bare.origins.retain(|_| plan.is_counted);
        bare.origins.iter_mut().for_each(|origin| origin.note = None);
        let gates = Vec::from_iter(gates(artifact, plan).into_iter().map(|(row, flow, _, rest)| (row, flow, rest)));
        let own = (gates, &plan.links, &plan.code.private, loader.given(plan.program.number)?, bare);
        traits.push(region.binding.relays.is_empty().then_some(own));
    }
    let model = |own: usize| (0..own).find(|&other| traits[own].is_some() && traits[other] == traits[own]);
    Ok(Vec::from_iter((0..plans.len()).map(|own| model(own).unwrap_or(own))))
}

/// For each stage that may share a simulation with others, how.
pub(super) fn kins(artifact: &Artifact, plans: &[Plan], models: &[usize], items: usize) -> Vec<Option<Kin>> {
    let kin = |own: usize| {
        let (model, region) = (models[own], &artifact.regions[own]);
        let family = || (0..plans.len()).filter(move |&other| models[other] == model);
        let lowest = family().flat_map(|other| &plans[other].program.gates).map(|gate| gate.color).min()?;
        let wires = artifact.wires.iter().filter(|it| [it.from.region, it.to.region].contains(&(model as u32)));
        let words = wires.fold(0, |all: u64, wire| all.saturating_add(wire.words)).saturating_mul(items as u64);
        let both = gates(artifact, &plans[own]).into_iter().zip(gates(artifact, &plans[model]));
        let is_below = region
            .routes
            .iter()
            .map(|it| it.color)
            .chain(region.queues.iter().map(|it| it.color))
            .all(|it| it.0 < lowest);
        (family().count() > 1 && words <= MOST_WORDS && region.feed.is_none() && is_below).then(|| Kin {
            model,
            gates: both.map(|(own, model)| (own.0, [own.2, model.2])).collect(),
            lowest,
        })
    };
    (0..plans.len()).map(kin).collect()
}
