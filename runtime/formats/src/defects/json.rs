//! The JSON form of a defect map.
//!
//! No defect is ever dropped unseen: a list or a table under an unknown key is refused, while other unknown keys are notes.

use std::collections::BTreeMap;

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use waferc_fabric::defects::{DefectMap, Defects};
use waferc_fabric::routing::Direction;

use super::{VERSION, off_wafer, with_remedy};
use crate::document::{Fault, Format, Whole};

const EXAMPLE: &str = concat!(
    r#"a map looks like {"version": 1, "width": 40, "height": 40, "dead_pes": [[3, 4]], "#,
    r#""dead_links": [[5, 5, "east"]], "dead_rects": [[20, 8, 6, 6]]}"#
);

const FORMAT: Format = Format { name: "defect map", version: VERSION, remedy: EXAMPLE };

#[derive(Deserialize)]
struct Body {
    width: Whole,
    height: Whole,
    dead_pes: Option<Vec<Entry<[Whole; 2]>>>,
    dead_links: Option<Vec<Entry<(Whole, Whole, String)>>>,
    dead_rects: Option<Vec<Entry<[Whole; 4]>>>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

/// An item of a list, which is quoted whole if it has the wrong form.
struct Entry<T>(T);

impl<'de, T: DeserializeOwned> Deserialize<'de> for Entry<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let fault = |error| D::Error::custom(format!("the entry {:.60} is malformed: {error}", value.to_string()));
        T::deserialize(&value).map(Self).map_err(fault)
    }
}

pub(super) fn read(text: &str) -> Result<DefectMap, Fault> {
    let body: Body = FORMAT.json(text)?;
    let may_list_defects = |key: &str, value: &Value| key.starts_with("dead") || value.is_array() || value.is_object();
    if let Some((key, _)) = body.others.iter().find(|(key, value)| may_list_defects(key, value)) {
        let remedy =
            "list defects under `dead_pes`, `dead_links` and `dead_rects` at the top level, and write a note as text";
        return Err(Fault::new(
            format!("the defect map has the unknown key `{:.60}`", key.escape_debug().to_string()),
            remedy,
        ));
    }
    let size = [body.width.0, body.height.0];
    let links = body.dead_links.into_iter().flatten().map(|Entry((x, y, toward))| link([x.0, y.0], &toward, size));
    let defects = Defects {
        pes: body.dead_pes.into_iter().flatten().map(|Entry(pe)| pe.map(|Whole(value)| value)).collect(),
        links: links.collect::<Result<_, _>>()?,
        rects: body.dead_rects.into_iter().flatten().map(|Entry(rect)| rect.map(|Whole(value)| value)).collect(),
    };
    DefectMap::new(size, defects).map_err(with_remedy)
}

/// Names a link by its western or northern end.
fn link([x, y]: [u32; 2], toward: &str, size: [u32; 2]) -> Result<([u32; 2], Direction), Fault> {
    let link = match toward.trim().to_lowercase().as_str() {
        "east" | "e" => Some(([x, y], Direction::East)),
        "south" | "s" => Some(([x, y], Direction::South)),
        "west" | "w" => x.checked_sub(1).map(|x| ([x, y], Direction::East)),
        "north" | "n" => y.checked_sub(1).map(|y| ([x, y], Direction::South)),
        _ => {
            let cause = format!("the dead link at ({x}, {y}) has the unknown direction \"{toward:.40}\"");
            return Err(Fault::new(cause, r#"write "east" or "south""#));
        }
    };
    link.ok_or_else(|| off_wafer(&format!("the dead link {toward} of ({x}, {y})"), size))
}
