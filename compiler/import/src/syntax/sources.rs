//! The line of Python that an operation came from, if the export carries locations.

use std::collections::{BTreeMap, HashSet};

use super::cursor::Cursor;

/// A file in such a folder is a library's, and the user wants the line that called it.
const LIBRARIES: [&str; 2] = ["site-packages", "dist-packages"];
/// Opens a name that is the path of a PyTorch module.
const MODULE: &str = "module ";
/// The most aliases that are followed for one operation.
const MOST_ALIASES: usize = 1024;

/// What each `#name = loc(...)` has between its brackets.
#[derive(Debug, Default)]
pub struct Sources<'a>(pub BTreeMap<&'a str, &'a str>);

impl<'a> Sources<'a> {
    /// The name that a location gives, if it starts with one and not with a file.
    pub fn name(&self, location: &str) -> Option<String> {
        let location = location.trim().strip_prefix('#').map_or(Some(location), |alias| self.0.get(alias).copied())?;
        let mut cursor = Cursor::new(location, "");
        cursor.string().ok().filter(|_| !cursor.eat_adjacent(":"))
    }

    /// `FILE:LINE`, and then ` in MODULE` if the location names one.
    pub fn resolve(&self, location: &'a str) -> Option<String> {
        let (frame, name) = (self.frame(location)?, self.name(location));
        let module = name.as_ref().and_then(|name| name.strip_prefix(MODULE));
        Some(
            module.map_or_else(
                || frame.clone(),
                |module| format!("{frame} in {}", module.replace([':', '/', '\\'], "_")),
            ),
        )
    }

    /// `FILE:LINE` of the innermost frame that is the user's own, or else of the innermost. Callees are written first.
    fn frame(&self, location: &'a str) -> Option<String> {
        let (mut open, mut seen, mut innermost) = (vec![Cursor::new(location, "")], HashSet::new(), None);
        while let Some(cursor) = open.last_mut() {
            let Some(next) = cursor.rest().chars().next() else {
                open.pop();
                continue;
            };
            if next == '"' {
                let file = cursor.string().ok()?;
                let Some(line) = cursor.eat_adjacent(":").then(|| cursor.unsigned().ok()).flatten() else { continue };
                if !LIBRARIES.iter().any(|folder| file.contains(folder)) {
                    return Some(format!("{file}:{line}"));
                }
                innermost.get_or_insert(format!("{file}:{line}"));
            } else if cursor.eat(next.encode_utf8(&mut [0; 4])) && next == '#' {
                let name = cursor.word().ok().filter(|&name| seen.len() < MOST_ALIASES && seen.insert(name));
                open.extend(name.and_then(|name| self.0.get(name)).map(|text| Cursor::new(text, "")));
            }
        }
        innermost
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_frame_outside_libraries_is_found() {
        let sources = Sources(BTreeMap::from([
            ("loc1", r#""/env/site-packages/flax/linear.py":287:8 to :40"#),
            ("loc2", r#""/home/a (b)/model.py":12:11 to 13:2"#),
            ("loc3", r#""Dense.__call__"(#loc1)"#),
            ("loc4", r#"callsite(#loc3 at callsite("f"(#loc2) at "main.py":3:1))"#),
            ("ring", "fused[#ring, #nowhere, unknown]"),
        ]));
        assert_eq!(sources.resolve(r#""jit(f)/dot_general"(#loc4)"#).unwrap(), "/home/a (b)/model.py:12");
        assert_eq!(sources.resolve("#loc3").unwrap(), "/env/site-packages/flax/linear.py:287");
        assert_eq!(sources.resolve("#ring"), None);
        assert_eq!(sources.resolve(r#""module layers.0"("net.py":7:0)"#).unwrap(), "net.py:7 in layers.0");
    }
}
