//! The project's own file, for any graph. docs/clusters.md describes it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::Deserialize;
use toml::{Spanned, Value};
use waferc_formats::document::Format;

use super::cluster::{LOCAL_US, NETWORK_US};
use super::{Link, MOST_GPUS, Tier, Topology, names};
use crate::{Fault, Result, gpu};

const MOST_LINKS: usize = 1 << 16;
const MOST_SWITCHES: usize = 1 << 13;
const FORMAT: Format =
    Format { name: "topology", version: 1, remedy: "a topology is a TOML file, as docs/clusters.md describes it" };

#[derive(Deserialize)]
struct File {
    gpu: Option<Spanned<String>>,
    gpus: Spanned<usize>,
    #[serde(default)]
    link: Vec<Spanned<Entry>>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
struct Entry {
    from: String,
    to: String,
    gbs: Option<f64>,
    us: Option<f64>,
    tier: Option<String>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

pub fn suits(text: &str) -> bool {
    let key = |line: &str| line.split_once('=').map(|(key, _)| key.trim().to_lowercase());
    text.to_lowercase().contains("[[link]]")
        || text.lines().filter_map(key).any(|key| key == "version" || key == "gpus")
}

pub fn read(text: &str) -> Result<Topology> {
    let fault = |offset: usize, cause: String| FORMAT.fault(text, offset, cause);
    let File { gpu, gpus, link, others } = FORMAT.toml(text)?;
    check_notes(text, 0, &others, "`version`, `gpu`, `gpus` and `link`")?;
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
        check_notes(text, entry.span().start, &entry.get_ref().others, "`from`, `to`, `gbs`, `us` and `tier`")?;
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

/// Refuses the unknown keys of the table at offset `start`, unless they hold notes. A note is a date, or text that could
/// not be the value of a misspelt key.
fn check_notes(text: &str, start: usize, others: &BTreeMap<String, Value>, known: &str) -> Result<()> {
    let is_note = |value: &Value| match value {
        Value::String(note) => note.trim().parse::<Tier>().is_err() && note.trim().parse::<f64>().is_err(),
        other => other.is_datetime(),
    };
    let Some((key, _)) = others.iter().find(|(_, value)| !is_note(value)) else { return Ok(()) };
    let folded = text[start..].to_ascii_lowercase().replace('-', "_");
    let is_key = |&at: &usize| {
        folded[..at].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| "\n[{,.".contains(c))
            && folded[at + key.len()..].trim_start().starts_with(['=', ']', '.'])
    };
    let offset = start + folded.match_indices(key).map(|(at, _)| at).find(is_key).unwrap_or(0);
    let cause = format!("`{:.40}` is no key here, so its value would be ignored", key.escape_debug().to_string());
    Err(Fault {
        remedy: format!("the keys are {known}; any other may only hold a note in words"),
        ..FORMAT.fault(text, offset, cause)
    })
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
    let gbs = entry.gbs.ok_or("this link has no `gbs`")?;
    let link = Link { gbs, us: entry.us.unwrap_or(if tier == Tier::Local { LOCAL_US } else { NETWORK_US }), tier };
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
    BTreeSet::from_iter(pairs.filter(|(a, b)| a != b)).into_iter().for_each(|(a, b)| topology.join(a, b, link));
    Ok(())
}
