//! Writes a map in either form. [`super::parse`] reads back the same dead PEs and links.

use serde_json::{Value, json};
use waferc_fabric::defects::{DefectMap, Defects};

use super::VERSION;

/// The JSON form, a key to a line.
pub fn to_json(map: &DefectMap, note: &str) -> String {
    let Defects { pes, links, rects } = map.listed();
    let links: Vec<_> = links.iter().map(|([x, y], toward)| json!([x, y, toward.to_string()])).collect();
    let entries: [(&str, Value); 7] = [
        ("version", json!(VERSION)),
        ("note", json!(note)),
        ("width", json!(map.size()[0])),
        ("height", json!(map.size()[1])),
        ("dead_pes", json!(pes)),
        ("dead_links", json!(links)),
        ("dead_rects", json!(rects)),
    ];
    format!("{{\n{}\n}}\n", entries.map(|(key, value)| format!("  \"{key}\": {value}")).join(",\n"))
}

/// A table of every dead PE, unless a link is dead: a table can say neither that nor the wafer's size.
pub fn to_table(map: &DefectMap, note: &str) -> Option<String> {
    let comments = note.lines().map(|line| format!("# {line}\n"));
    let rows = map.dead_pes().map(|[x, y]| format!("{x},{y}\n"));
    map.listed().links.is_empty().then(|| comments.chain(["x,y\n".to_owned()]).chain(rows).collect())
}
