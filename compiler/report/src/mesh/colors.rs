//! What each colour carries, as read from the code.
//!
//! An input queue serves one channel, so a step uses the colours that its input queues start with, and those that it binds.

use std::collections::{BTreeMap, BTreeSet};

use waferc_fabric::artifact::Region;
use waferc_fabric::encoding;
use waferc_fabric::isa::{Flow, Inst, Operand, Stream};

use super::Build;
use super::steps::Steps;

/// For each region and colour, the kinds of step that use it.
pub struct Colors<'a>(Vec<BTreeMap<u8, BTreeSet<&'a str>>>);

impl Colors<'_> {
    /// In one region, or in all.
    pub fn carries(&self, region: Option<usize>, color: u8) -> String {
        let regions = region.map_or(&self.0[..], |at| &self.0[at..=at]);
        let kinds = BTreeSet::from_iter(regions.iter().filter_map(|own| own.get(&color)).flatten().copied());
        Vec::from_iter(kinds).join(", ")
    }

    pub fn all(&self, region: Option<usize>) -> BTreeMap<u8, String> {
        let colors = BTreeSet::from_iter(self.0.iter().flat_map(BTreeMap::keys));
        colors.into_iter().map(|&it| (it, self.carries(region, it))).filter(|it| !it.1.is_empty()).collect()
    }
}

pub fn survey<'a>(build: &Build, steps: &Steps<'a>) -> Colors<'a> {
    let mut all = Vec::new();
    for (number, region) in build.artifact.regions.iter().enumerate() {
        let mut kinds = BTreeMap::<u8, BTreeSet<&str>>::new();
        let code = encoding::decode(&region.code).unwrap_or_default();
        for (origin, step) in steps.regions[number][..region.origins.len()].iter().enumerate() {
            for color in step.op.iter().flat_map(|_| used(region, &code, origin)) {
                kinds.entry(color).or_default().insert(step.kind());
            }
        }
        for (_, gate) in build.artifact.gate_settings(number) {
            kinds.entry(gate.color.0).or_default().insert("wires between regions");
        }
        region.feed.iter().for_each(|feed| _ = kinds.entry(feed.color.0).or_default().insert("weights from the host"));
        all.push(kinds);
    }
    Colors(all)
}

/// The colours of one origin's code, and of the routines that it calls.
fn used(region: &Region, code: &[Inst], origin: usize) -> BTreeSet<u8> {
    let (mut colors, mut seen, mut open) = (BTreeSet::new(), BTreeSet::from([origin]), vec![origin]);
    while let Some(at) = open.pop() {
        let end = region.origins.get(at + 1).map_or(code.len(), |next| next.first as usize);
        for inst in code.get(region.origins[at].first as usize..end).unwrap_or_default() {
            match *inst {
                Inst::Open { stream: Stream::Input { queue, .. }, .. } | Inst::Receive { queue, .. } => {
                    let bound = region.queues.iter().filter(|it| it.flow == Flow::Input && it.queue == queue);
                    colors.extend(bound.map(|it| it.color.0));
                }
                Inst::BindInput { color: Operand::Imm(color), .. }
                | Inst::BindOutput { color: Operand::Imm(color), .. } => {
                    colors.extend(u8::try_from(color));
                }
                Inst::Call { target, .. } => {
                    let callee = region.origins.partition_point(|it| it.first <= target).checked_sub(1);
                    open.extend(callee.filter(|&callee| seen.insert(callee)));
                }
                _ => {}
            }
        }
    }
    colors
}
