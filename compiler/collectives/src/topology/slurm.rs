//! Slurm's `topology.conf`: a tree of switches, or blocks. It names hosts, and says nothing of what is in them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cluster::Tree;
use super::names;
use crate::{Fault, Result};

const REMEDY: &str =
    "write a line such as `SwitchName=s0 Nodes=node[1-8]` or `SwitchName=top Switches=s[0-3]` for each switch";
const MOST_DEPTH: usize = 16;
pub const MOST_NAMES: usize = 1 << 22;

#[derive(Default)]
pub struct Entry {
    pub line: usize,
    pub name: String,
    pub is_block: bool,
    pub has_link_speed: bool,
    pub switches: Vec<String>,
    pub hosts: Vec<String>,
}

fn content(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim()
}

pub fn suits(text: &str) -> bool {
    text.lines()
        .map(|line| content(line).to_lowercase())
        .any(|line| line.starts_with("switchname") || line.starts_with("blockname"))
}

/// A backslash joins a line to the next. Lines before the first entry may be anything, such as a prompt.
fn entries(text: &str) -> Result<Vec<Entry>> {
    let (mut entries, mut joined, mut names) = (Vec::new(), String::new(), 0);
    for (number, line) in (1..).zip(text.lines().chain([""])) {
        joined.push_str(content(line).trim_end_matches('\\'));
        if content(line).ends_with('\\') {
            joined.push_str(if joined.ends_with([',', ' ']) { "" } else { " " });
            continue;
        }
        let line = Vec::from_iter(std::mem::take(&mut joined).split('=').map(str::trim)).join("=");
        let found = entry(&line, number)
            .or_else(|fault| if entries.is_empty() && !suits(&line) { Ok(None) } else { Err(fault) });
        entries.extend(
            found
                .map_err(|cause| Fault::new(cause, REMEDY).at(number))?
                .inspect(|it| names += it.hosts.len() + it.switches.len()),
        );
        if names > MOST_NAMES {
            return Err(Fault::new(format!("this lists more than {MOST_NAMES} names"), "keep the switches of one job")
                .at(number));
        }
    }
    Ok(entries)
}

fn entry(text: &str, line: usize) -> Result<Option<Entry>, String> {
    let mut entry = Entry { line, ..Entry::default() };
    for word in text.split_whitespace() {
        let (key, value) = word.split_once('=').ok_or_else(|| format!("`{word:.40}` is no `Key=value`"))?;
        match (&key.to_lowercase()[..], value.trim_matches('"')) {
            ("switchname", name) => entry.name = name.into(),
            ("blockname", name) => (entry.name, entry.is_block) = (name.into(), true),
            ("switches", list) => entry.switches.extend(names::expand(list)?),
            ("nodes", "(null)") => {}
            ("nodes", list) => entry.hosts.extend(names::expand(list)?),
            ("linkspeed", _) => entry.has_link_speed = true,
            // `scontrol show topology` adds some of these.
            ("blocksizes" | "blocksize" | "blockindex" | "level", _) => {}
            _ => return Err(format!("`{key:.40}` is no key of topology.conf")),
        }
    }
    match entry.name.is_empty() {
        true if entry.hosts.len() + entry.switches.len() > 0 => Err("this line names no switch or block".into()),
        is_empty => Ok((!is_empty).then_some(entry)),
    }
}

pub fn read(text: &str) -> Result<Tree> {
    tree(&entries(text)?, REMEDY)
}

/// Joins switches or blocks into a tree. If several switches are above one host or switch, only the first is kept.
pub fn tree(entries: &[Entry], remedy: &str) -> Result<Tree> {
    let mut numbers = FxHashMap::default();
    let fault = |entry: &Entry, cause: String| Fault::new(cause, remedy).at(entry.line);
    for (number, entry) in entries.iter().enumerate() {
        if numbers.insert(&entry.name, number).is_some() {
            return Err(fault(entry, format!("`{:.40}` is defined twice", entry.name)));
        }
    }
    let (mut parents, mut hosts, mut seen) = (vec![None; entries.len()], Vec::new(), FxHashSet::default());
    for (number, entry) in entries.iter().enumerate() {
        for name in &entry.switches {
            let child =
                numbers.get(name).ok_or_else(|| fault(entry, format!("no line defines the switch `{name:.40}`")))?;
            parents[*child].get_or_insert(number);
        }
    }
    // A switch above others may repeat their hosts, so those with none below them go first.
    for is_leaf in [true, false] {
        for (number, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.switches.is_empty() == is_leaf) {
            hosts.extend(entry.hosts.iter().filter(|&host| seen.insert(host)).map(|_| number));
        }
    }
    let is_endless = |&number: &usize| std::iter::successors(Some(number), |&it| parents[it]).nth(MOST_DEPTH).is_some();
    if let Some(entry) = (0..entries.len()).find(is_endless).map(|number| &entries[number]) {
        return Err(fault(
            entry,
            format!("the switches above `{:.40}` form a circle, or more than {MOST_DEPTH} tiers", entry.name),
        ));
    }
    if hosts.is_empty() {
        return Err(Fault::new("no switch or block has any `Nodes`", remedy));
    }
    let name =
        |entry: &Entry| format!("{} {}", if entry.is_block { "block" } else { "switch" }, entry.name.escape_debug());
    let named = entries.iter().zip(parents).map(|(entry, parent)| (name(entry), parent.or(Some(entries.len()))));
    Ok(Tree {
        switches: named.chain([("top".into(), None)]).collect(),
        hosts,
        has_blocks: entries.iter().any(|entry| entry.is_block),
        has_link_speeds: entries.iter().any(|entry| entry.has_link_speed),
    })
}
