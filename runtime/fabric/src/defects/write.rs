//! Writes a map in either form. [`DefectMap::parse`] reads back the same dead PEs and links.

use serde_json::{Value, json};

use super::{DefectMap, Defects, VERSION};

impl DefectMap {
    /// The JSON form, a key to a line.
    pub fn to_json(&self, note: &str) -> String {
        let Defects { pes, links, rects } = &self.listed;
        let links: Vec<_> = links.iter().map(|([x, y], toward)| json!([x, y, toward.to_string()])).collect();
        let entries: [(&str, Value); 7] = [
            ("version", json!(VERSION)),
            ("note", json!(note)),
            ("width", json!(self.size[0])),
            ("height", json!(self.size[1])),
            ("dead_pes", json!(pes)),
            ("dead_links", json!(links)),
            ("dead_rects", json!(rects)),
        ];
        format!("{{\n{}\n}}\n", entries.map(|(key, value)| format!("  \"{key}\": {value}")).join(",\n"))
    }

    /// A table of every dead PE, unless a link is dead: a table can say neither that nor the wafer's size.
    pub fn to_table(&self, note: &str) -> Option<String> {
        let comments = note.lines().map(|line| format!("# {line}\n"));
        let rows = self.dead_pes().map(|[x, y]| format!("{x},{y}\n"));
        self.listed.links.is_empty().then(|| comments.chain(["x,y\n".to_owned()]).chain(rows).collect())
    }

    /// Every dead PE, listed alone or in a rectangle, row by row.
    pub fn dead_pes(&self) -> impl Iterator<Item = [u32; 2]> {
        let width = self.size[0];
        (0..self.cells.len() as u32).map(move |index| [index % width, index / width]).filter(|&at| self.is_dead(at))
    }
}
