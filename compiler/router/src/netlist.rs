//! Reads a netlist: a mesh, and the nets to route on it.
//!
//! No constraint is dropped unseen. An unknown key is taken for a note only if it neither resembles a known key nor
//! holds a list or a table.

mod values;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use waferc_fabric::routing::{Color, Direction};
use waferc_fabric::target::Target;
use waferc_formats::document::{Fault, Format, Whole};

use self::values::{Name, Number, Palette, Place, Ports, Rect};
use crate::{Colors, MAX_PES, Mesh, Net, Stop};

const FORMAT: Format = Format { name: "netlist", version: 1, remedy: EXAMPLE };
/// Holes and reserved areas may cover this many PEs together, however they overlap.
const MAX_COVERED: u64 = 16 * MAX_PES;

const EXAMPLE: &str = concat!(
    r#"a netlist looks like {"version": 1, "width": 8, "height": 8, "colors": 21, "holes": [[3, 3, 2, 2]], "#,
    r#""nets": [{"name": "a", "source": [0, 0], "sinks": [[7, 7], [2, 5]]}]}"#
);
const KEYS: [&str; 8] = ["version", "width", "height", "colors", "holes", "dead_links", "reserved", "nets"];
const NET_KEYS: [&str; 8] = ["name", "source", "sinks", "color", "route", "waypoints", "rate", "max_cycles"];

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Netlist {
    pub mesh: Mesh,
    pub nets: Vec<Net>,
}

#[derive(Deserialize)]
struct Body {
    width: Whole,
    height: Whole,
    #[serde(alias = "colours")]
    colors: Option<Whole>,
    holes: Option<Vec<Rect>>,
    dead_links: Option<Vec<(Whole, Whole, Ports)>>,
    reserved: Option<Vec<Reservation>>,
    nets: Vec<Entry>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `area` and `colors`")]
struct Reservation {
    area: Rect,
    #[serde(alias = "colours")]
    colors: Palette,
}

#[derive(Deserialize)]
#[serde(expecting = "a net, which is an object with `name`, `source` and `sinks`")]
struct Entry {
    name: Name,
    source: Place,
    sinks: Vec<Place>,
    #[serde(alias = "colour", alias = "colors", alias = "colours")]
    color: Option<Palette>,
    route: Option<Vec<(Whole, Whole, Ports, Ports)>>,
    waypoints: Option<Vec<Place>>,
    rate: Option<Number>,
    max_cycles: Option<Whole>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

impl Netlist {
    /// Reads JSON. The mesh takes its latencies and seams from `target`, and its colours too unless it states them.
    pub fn parse(text: &str, target: &Target) -> Result<Self, Fault> {
        let mut body: Body = FORMAT.json(text)?;
        body.others.remove("version");
        check_notes("the netlist", &body.others, &KEYS)?;
        let mesh = body.mesh(target)?;
        let nets = body.nets.into_iter().map(|entry| entry.into_net(&mesh)).collect::<Result<_, _>>()?;
        Ok(Self { mesh, nets })
    }
}

impl Body {
    fn mesh(&self, target: &Target) -> Result<Mesh, Fault> {
        let (size @ [width, height], colors) = ([self.width.0, self.height.0], self.colors.map(|colors| colors.0));
        let mut mesh = Mesh::new(size, colors.unwrap_or(target.usable_colors), target)
            .map_err(|error| Fault::new(&error, error.remedy()))?;
        let off_mesh = |what: String| {
            let remedy = "coordinates count from 0: correct the entry, or the mesh's size";
            Fault::new(format!("{what} does not lie on the {width}x{height} mesh"), remedy)
        };
        let mut links = Vec::new();
        for (Whole(x), Whole(y), ports) in self.dead_links.iter().flatten() {
            let port = ports.single().filter(|&port| mesh.partner([*x, *y], port).is_some());
            links.push(([*x, *y], port.ok_or_else(|| off_mesh(format!("the dead link at ({x}, {y})")))?));
        }
        links.into_iter().for_each(|(at, port)| mesh.cut(at, port));
        let holes = self.holes.iter().flatten().map(|hole| (hole.0, None));
        let reserved = self.reserved.iter().flatten().map(|entry| (entry.area.0, Some(&entry.colors)));
        let mut covered = 0;
        for (rect @ [x, y, across, down], colors) in holes.chain(reserved) {
            let what = format!("the {} {rect:?}", if colors.is_some() { "reserved area" } else { "hole" });
            if x.saturating_add(across) > width || y.saturating_add(down) > height {
                return Err(off_mesh(format!("{what} (x, y, width, height)")));
            }
            covered += u64::from(across) * u64::from(down);
            if covered > MAX_COVERED {
                let cause = format!("holes and reserved areas cover more than {MAX_COVERED} PEs together");
                return Err(Fault::new(cause, "merge those that overlap"));
            }
            match colors {
                Some(colors) => mesh.reserve(rect, on_mesh(colors, &what, &mesh)?),
                None => mesh.add_hole(rect),
            }
        }
        Ok(mesh)
    }
}

impl Entry {
    fn into_net(self, mesh: &Mesh) -> Result<Net, Fault> {
        let what = format!("net `{}`", self.name.0);
        check_notes(&what, &self.others, &NET_KEYS)?;
        let stop = |(Whole(x), Whole(y), input, outputs): (Whole, Whole, Ports, Ports)| {
            let cause =
                || Fault::new(format!("{what} has a pinned route without a single input at ({x}, {y})"), "give one");
            let input: Direction = input.single().ok_or_else(cause)?;
            Ok(Stop { at: [x, y], input, outputs: outputs.0 })
        };
        let route = self.route.filter(|stops| !stops.is_empty());
        Ok(Net {
            colors: self.color.map_or(Ok(Colors::ALL), |colors| on_mesh(&colors, &what, mesh))?,
            pinned: route.map(|stops| stops.into_iter().map(stop).collect()).transpose()?,
            waypoints: self.waypoints.iter().flatten().map(|place| place.0).collect(),
            rate: self.rate.map(|rate| rate.0),
            max_cycles: self.max_cycles.map(|cycles| cycles.0),
            ..Net::new(self.name.0, self.source.0, self.sinks.iter().map(|sink| sink.0))
        })
    }
}

fn on_mesh(colors: &Palette, what: &str, mesh: &Mesh) -> Result<Colors, Fault> {
    match colors.0.iter().find(|&&color| color >= mesh.colors()) {
        None => Ok(colors.0.iter().map(|&color| Color(color as u8)).collect()),
        Some(color) => {
            let remedy = format!("its colours are 0 to {}: take one of those, or raise `colors`", mesh.colors() - 1);
            Err(Fault::new(format!("{what} names colour {color}, which the mesh does not have"), remedy))
        }
    }
}

fn check_notes(what: &str, others: &BTreeMap<String, Value>, known: &[&str]) -> Result<(), Fault> {
    for (key, value) in others {
        let plain = key.replace("colour", "color");
        let resembles = |known: &&str| {
            let is_part = plain.split(['_', '-', ' ']).any(|word| known.split('_').any(|part| part == word));
            // Text under a key like `source_file` or `date` is a note all the same.
            plain == *known
                || !value.is_string() && plain.len() < 64 && (is_part || strsim::osa_distance(&plain, known) < 2)
        };
        if value.is_array() || value.is_object() || known.iter().any(resembles) {
            let cause = format!("{what} has the unknown key `{:.60}`", key.escape_debug().to_string());
            return Err(Fault::new(
                cause,
                format!("its keys are `{}`; a note under another key is text or a number", known.join("`, `")),
            ));
        }
    }
    Ok(())
}
