//! Slurm's `topology.yaml`: a list of named topologies, of which one is read. Trees and blocks mean what they do in
//! `topology.conf`.

use saphyr_parser::{Event, Parser};

use super::cluster::Tree;
use super::names;
use super::slurm::{self, Entry};
use crate::{Fault, Result};

const REMEDY: &str =
    "write `- topology: NAME`, and under it `tree:` with its `switches`, or `block:` with its `blocks`";
const KINDS: [&str; 5] = ["tree", "block", "flat", "ring", "torus3d"];
const MOST_DEPTH: usize = 16;

struct Node {
    line: usize,
    value: Value,
}

enum Value {
    Text(String),
    List(Vec<Node>),
    /// Keys and values alternate.
    Map(Vec<Node>),
}

fn fault(line: usize, cause: impl std::fmt::Display) -> Fault {
    Fault::new(cause, REMEDY).at(line)
}

/// Whether the line opens a topology, or holds the key that every topology has.
fn names_topology(line: &str) -> bool {
    let key = line.trim_start_matches([' ', '\t', '-', '[', '{']).split_once(':').map(|(key, _)| key);
    key.is_some_and(|key| key.trim_matches([' ', '"', '\'']).eq_ignore_ascii_case("topology"))
}

pub fn suits(text: &str) -> bool {
    let has_kind = || {
        KINDS.iter().any(|kind| [":", "\":"].iter().any(|end| text.to_lowercase().contains(&format!("{kind}{end}"))))
    };
    text.lines().any(names_topology) && has_kind()
}

/// The items of each document. Lines before the list may be anything, such as a prompt.
fn parse(text: &str) -> Result<Vec<Node>> {
    let starts = |line: &str| line.trim_start().starts_with(['-', '{']) || line.trim() == "[" || names_topology(line);
    let first = text.lines().position(starts).unwrap_or(0);
    let text = Vec::from_iter(text.lines().enumerate().map(|(at, line)| if at < first { "" } else { line })).join("\n");
    let (mut open, mut items) = (Vec::<Node>::new(), Vec::new());
    for event in Parser::new_from_str(&text) {
        let (event, span) = event.map_err(|it| fault(it.marker().line(), format!("this is no YAML: {}", it.info())))?;
        let line = span.start.line();
        let node = match event {
            Event::Scalar(text, ..) => Node { line, value: Value::Text(text.into()) },
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() == MOST_DEPTH => {
                return Err(fault(line, format!("this is nested more than {MOST_DEPTH} deep")));
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                let value = if matches!(event, Event::SequenceStart(..)) { Value::List } else { Value::Map };
                open.push(Node { line, value: value(Vec::new()) });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => open.pop().expect("the parser pairs them"),
            Event::Alias(_) => return Err(Fault::new("this is an alias", "write out what it stands for").at(line)),
            _ => continue,
        };
        match (open.last_mut().map(|parent| &mut parent.value), node) {
            (Some(Value::List(nodes) | Value::Map(nodes)), node) => nodes.push(node),
            (_, Node { value: Value::List(nodes), .. }) => items.extend(nodes),
            (_, node) => items.extend((!node.is_null()).then_some(node)),
        }
    }
    Ok(items)
}

impl Node {
    fn is_null(&self) -> bool {
        matches!(&self.value, Value::Text(text) if ["", "~", "null"].contains(&&text[..]))
    }

    fn text(&self) -> Result<&str> {
        if let Value::Text(text) = &self.value { Ok(text) } else { Err(fault(self.line, "a name is expected here")) }
    }

    /// The items of a list. Any other value is a list of one.
    fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { std::slice::from_ref(self) }
    }

    /// The value of each key, unless it is null. Any other key is an error, unless it is among `passed`.
    fn fields<const N: usize>(&self, keys: [&str; N], passed: &[&str]) -> Result<[Option<&Self>; N]> {
        let Value::Map(nodes) = &self.value else {
            return Err(fault(self.line, format!("keys such as `{}` are expected here", keys[0])));
        };
        let mut found = [None; N];
        for pair in nodes.chunks_exact(2) {
            let key = pair[0].text()?.to_lowercase();
            match keys.iter().position(|known| *known == key) {
                Some(at) if found[at].is_some() => return Err(fault(pair[0].line, format!("`{key}` is given twice"))),
                Some(at) => found[at] = Some(&pair[1]).filter(|value| !value.is_null()),
                None if passed.contains(&&key[..]) => {}
                None => return Err(fault(pair[0].line, format!("`{key:.40}` is no key of topology.yaml here"))),
            }
        }
        Ok(found)
    }

    fn is_true(&self) -> Result<bool> {
        match &self.text()?.to_lowercase()[..] {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" => Ok(false),
            other => Err(fault(self.line, format!("`{other:.40}` is neither true nor false"))),
        }
    }
}

struct Named<'a> {
    line: usize,
    name: &'a str,
    is_default: bool,
    kind: &'static str,
    body: &'a Node,
}

fn named(node: &Node) -> Result<Named<'_>> {
    let [a, b, c, d, e] = KINDS;
    let [name, default, bodies @ ..] =
        node.fields(["topology", "cluster_default", a, b, c, d, e], &["enable_one_node_select"])?;
    let name = name.ok_or_else(|| fault(node.line, "this topology has no name"))?.text()?;
    let given = KINDS.into_iter().zip(bodies).filter_map(|(kind, body)| Some((kind, body?)));
    let [(kind, body)] = Vec::from_iter(given.filter(|(_, body)| body.is_true() != Ok(false)))[..] else {
        return Err(fault(node.line, format!("`{name:.40}` must have exactly one of {}", KINDS.join(", "))));
    };
    Ok(Named { line: node.line, name, is_default: default.map_or(Ok(false), Node::is_true)?, kind, body })
}

fn entries(body: &Node, is_block: bool) -> Result<Vec<Entry>> {
    let (list_key, key) = if is_block { ("blocks", "block") } else { ("switches", "switch") };
    let ([list], mut count) = (body.fields([list_key], &["block_sizes"])?, 0);
    let mut expand = |list: Option<&Node>| {
        let mut all = Vec::new();
        for item in list.map_or(&[][..], Node::items) {
            let names = names::expand(item.text()?).map_err(|cause| fault(item.line, cause))?;
            count += names.len();
            if count > slurm::MOST_NAMES {
                let cause = format!("this lists more than {} names", slurm::MOST_NAMES);
                return Err(Fault::new(cause, "keep the switches of one job").at(item.line));
            }
            all.extend(names);
        }
        Ok(all)
    };
    let entry = |node: &Node| {
        let [name, hosts, children] = node.fields([key, "nodes", "children"], &[])?;
        let name = name.ok_or_else(|| fault(node.line, format!("this names no {key}")))?.text()?.into();
        Ok(Entry {
            line: node.line,
            name,
            is_block,
            has_link_speed: false,
            switches: expand(children)?,
            hosts: expand(hosts)?,
        })
    };
    list.map_or(&[][..], Node::items).iter().map(entry).collect()
}

/// Reads the topology of this name, or else the cluster's default, or else the first. Says which if there are several.
pub fn read(text: &str, wanted: Option<&str>) -> Result<(Tree, Option<String>)> {
    let items = parse(text)?;
    let all: Vec<_> = items.iter().map(named).collect::<Result<_>>()?;
    let is_read = |it: &&Named<'_>| KINDS[..2].contains(&it.kind);
    let choices = Vec::from_iter(
        all.iter().filter(is_read).take(16).map(|it| format!("`{:.40}`", it.name.escape_debug().to_string())),
    );
    let remedy = match choices.is_empty() {
        true => "describe the hosts as a tree or as blocks, or give one host's topology and --hosts".into(),
        false => format!("pass --slurm-topology with one of {}", choices.join(", ")),
    };
    let chosen = match wanted {
        Some(name) => all.iter().find(|it| it.name == name),
        None => all.iter().find(|it| it.is_default).or(all.iter().find(is_read)).or(all.first()),
    };
    let chosen = chosen
        .ok_or_else(|| Fault::new(format!("no topology is named `{:.40}`", wanted.unwrap_or_default()), &remedy))?;
    let name = chosen.name.escape_debug().to_string();
    if !is_read(&chosen) {
        let lack = if chosen.kind == "flat" { "lists no hosts" } else { "has no rails" };
        return Err(
            Fault::new(format!("`{name:.40}` is a {} topology, which {lack}", chosen.kind), remedy).at(chosen.line)
        );
    }
    let note = (all.len() > 1 && wanted.is_none()).then(|| {
        format!("this has {} topologies, and `{name:.40}` is read: --slurm-topology names another", all.len())
    });
    Ok((slurm::tree(&entries(chosen.body, chosen.kind == "block")?, REMEDY)?, note))
}
