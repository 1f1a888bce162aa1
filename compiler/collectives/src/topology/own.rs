//! The project's own file, for any graph. docs/clusters.md describes it.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use toml::Spanned;
use waferc_formats::document::Format;

use super::cluster::{LOCAL_US, NETWORK_US};
use super::{Link, MOST_GPUS, Tier, Topology, names};
use crate::{Fault, Result, gpu};

const MOST_LINKS: usize = 1 << 16;
const MOST_SWITCHES: usize = 1 << 13;
const FORMAT: Format =
    Format { name: "topology", version: 1, remedy: "a topology is a TOML file, as docs/clusters.md describes it" };

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    gpu: Option<Spanned<String>>,
    gpus: Spanned<usize>,
    #[serde(default)]
    link: Vec<Spanned<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    from: String,
    to: String,
    gbs: f64,
    us: Option<f64>,
    tier: Option<String>,
}

pub fn suits(text: &str) -> bool {
    let key = |line: &str| line.split_once('=').map(|(key, _)| key.trim().to_lowercase());
    text.to_lowercase().contains("[[link]]")
        || text.lines().filter_map(key).any(|key| key == "version" || key == "gpus")
}

pub fn read(text: &str) -> Result<Topology> {
    let fault = |offset: usize, cause: String| FORMAT.fault(text, offset, cause);
    let File { gpu, gpus, link } = FORMAT.toml(text)?;
    if !(1..=MOST_GPUS).contains(gpus.get_ref()) {
        return Err(fault(gpus.span().start, format!("a topology has 1 to {MOST_GPUS} GPUs, not {gpus}")));
    }
    let gpu = gpu
        .map(|name| {
            gpu::named(name.get_ref()).map_err(|it| Fault { remedy: it.remedy, ..fault(name.span().start, it.cause) })
        })
        .transpose()?;
    let (mut topology, mut switches, mut room) =
        (Topology::new(gpus.into_inner(), gpu), FxHashMap::default(), MOST_LINKS);
    for entry in &link {
        join(&mut topology, &mut switches, &mut room, entry.get_ref())
            .map_err(|cause| fault(entry.span().start, cause))?;
    }
    match topology.components(|_| true).iter().position(|&first| first != 0) {
        Some(alone) => Err(Fault::new(
            format!("no links lead from gpu0 to gpu{alone}"),
            "add the links that join them, or look for a misspelt switch",
        )),
        None => Ok(topology),
    }
}

/// Joins each node of `from` to each of `to`.
fn join(
    topology: &mut Topology,
    switches: &mut FxHashMap<String, usize>,
    room: &mut usize,
    entry: &Entry,
) -> Result<(), String> {
    let tier = entry.tier.as_deref().map_or(Ok(Tier::Local), |word| {
        word.trim().parse().map_err(|_| format!("the tier is local, rail or spine, not `{word:.40}`"))
    })?;
    let link =
        Link { gbs: entry.gbs, us: entry.us.unwrap_or(if tier == Tier::Local { LOCAL_US } else { NETWORK_US }), tier };
    if !(1e-3..=1e6).contains(&link.gbs) || !(0.0..=1e6).contains(&link.us) {
        return Err("`gbs` is from 0.001 to a million, and `us` from 0 to a million".into());
    }
    let [from, to] = [names::expand(&entry.from.to_lowercase())?, names::expand(&entry.to.to_lowercase())?];
    *room = room.checked_sub(from.len() * to.len()).ok_or(format!("a topology has up to {MOST_LINKS} links"))?;
    if from.is_empty() || to.is_empty() {
        return Err("`from` and `to` each need a name".into());
    }
    let mut node = |name: String| match name.strip_prefix("gpu").and_then(|rank| rank.parse().ok()) {
        Some(rank) if rank < topology.gpus => Ok(rank),
        Some(_) => Err(format!("there is no {name} among {} GPUs, which count from 0", topology.gpus)),
        None if switches.len() == MOST_SWITCHES => Err(format!("a topology has fewer than {MOST_SWITCHES} switches")),
        None => Ok(*switches.entry(name).or_insert_with_key(|name| topology.switch(name.escape_debug().to_string()))),
    };
    let [from, to] = [from, to].map(|names| names.into_iter().map(&mut node).collect::<Result<Vec<usize>, _>>());
    let (from, to) = (from?, to?);
    let pairs = from.iter().flat_map(|&a| to.iter().map(move |&b| (a.min(b), a.max(b))));
    std::collections::BTreeSet::from_iter(pairs.filter(|(a, b)| a != b))
        .into_iter()
        .for_each(|(a, b)| topology.join(a, b, link));
    Ok(())
}
