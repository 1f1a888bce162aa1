//! Writes `layout.csl`: which program each PE runs, and every router's routes.

use waferc_fabric::artifact::Artifact;
use waferc_fabric::routing::{Directions, Filter, Position, Route, RouteSpan, Span};

use crate::floor::{Floor, Plot};
use crate::numbering::Numbering;
use crate::text::{Text, joined};
use crate::{ENTRY, MEMORY};

pub const IDLE: &str = "idle.csl";

pub fn program_file(region: usize) -> String {
    format!("region{region}.csl")
}

pub fn write(artifact: &Artifact, floor: &Floor, numbering: &Numbering) -> String {
    let (mut out, [width, height]) = (Text::default(), floor.size);
    out.comment(&format!(
        "{} on {width}x{height} PEs of {}, as waferc exported it.",
        artifact.name, artifact.target.name
    ));
    out.line(format!(
        "const memcpy = @import_module(\"<memcpy/get_params>\", .{{ .width = {width}, .height = {height} }});"
    ));
    for (index, queues) in numbering.regions.iter().enumerate() {
        out.line("");
        out.comment(&format!(
            "The PEs of region {index} differ only in their queues' colours. A column and a row give the kind."
        ));
        out.table(&format!("columns{index}"), &queues.classes[0], 32);
        out.table(&format!("rows{index}"), &queues.classes[1], 32);
        out.table(&format!("kinds{index}"), &queues.table, class_count(&queues.classes[0]));
    }
    out.line("");
    out.line("layout {");
    out.line(format!("@set_rectangle({width}, {height});"));
    out.line(format!("for (@range(i16, {width})) |x| {{"));
    out.line(format!("for (@range(i16, {height})) |y| {{"));
    for (index, (Plot { corner: [x, y], size, .. }, queues)) in floor.regions.iter().zip(&numbering.regions).enumerate()
    {
        let inside = format!("x >= {x} and x < {} and y >= {y} and y < {}", x + size[0], y + size[1]);
        out.line(format!("{}if ({inside}) {{", if index > 0 { "} else " } else { "" }));
        let pitch = class_count(&queues.classes[0]);
        out.line(format!("const kind = kinds{index}[rows{index}[y - {y}] * {pitch} + columns{index}[x - {x}]];"));
        let file = program_file(index);
        out.line(format!(
            "@set_tile_code(x, y, \"{file}\", .{{ .memcpy_params = memcpy.get_params(x), .kind = kind }});"
        ));
    }
    if floor.has_idle_pes() {
        out.line("} else {");
        out.line(format!("@set_tile_code(x, y, \"{IDLE}\", .{{ .memcpy_params = memcpy.get_params(x) }});"));
    }
    (0..3).for_each(|_| out.line("}"));
    let groups =
        floor.regions.iter().enumerate().map(|(index, it)| (format!("of region {index}"), it.corner, &it.routes));
    for (name, corner, routes) in
        groups.chain([("between regions".into(), [0; 2], &floor.relays)]).filter(|it| !it.2.is_empty())
    {
        out.line("");
        out.comment(&format!("The routes {name}."));
        routes.iter().for_each(|span| route_span(&mut out, span, corner, numbering));
    }
    out.line("");
    out.line(format!("@export_name(\"{MEMORY}\", [*]u32, true);"));
    out.line(format!("@export_name(\"{ENTRY}\", fn() void);"));
    out.line("}");
    out.all
}

fn class_count(classes: &[usize]) -> usize {
    classes.iter().max().map_or(0, |last| last + 1)
}

fn route_span(out: &mut Text, RouteSpan { area, color, route }: &RouteSpan, corner: [u32; 2], numbering: &Numbering) {
    let mut opened = Vec::new();
    let [x, y] =
        [("x", area.x, corner[0]), ("y", area.y, corner[1])].map(|(name, span @ Span { period, run, .. }, by)| {
            let (start, end) = (span.start + by, span.end + by);
            if let [only] = Vec::from_iter(span.iter().take(2))[..] {
                return (only + by).to_string();
            }
            opened
                .push(format!("for (@range(i16, {start}, {end}, {})) |{name}| {{", if run == 1 { period } else { 1 }));
            opened.extend((run > 1 && run < period).then(|| format!("if (({name} - {start}) % {period} < {run}) {{")));
            name.to_owned()
        });
    opened.iter().for_each(|line| out.line(line));
    out.line(format!(
        "@set_color_config({x}, {y}, @get_color({}), .{{ {} }});",
        numbering.color(*color),
        configuration(route)
    ));
    opened.iter().for_each(|_| out.line("}"));
}

pub fn directions(all: Directions) -> String {
    joined(all.iter().map(|direction| direction.to_string().to_uppercase()))
}

fn configuration(Route { positions, ring, filter }: &Route) -> String {
    let input = |position: &Position| position.input.to_string().to_uppercase();
    let outputs = |position: &Position| format!(".{{ {} }}", directions(position.outputs));
    let mut fields =
        vec![format!(".routes = .{{ .rx = .{{ {} }}, .tx = {} }}", input(&positions[0]), outputs(&positions[0]))];
    if positions.len() > 1 {
        let change = |(at, [old, new]): (usize, &[Position; 2])| {
            let rx = (old.input != new.input || old == new).then(|| format!(".rx = {}", input(new)));
            let tx = (old.outputs != new.outputs).then(|| format!(".tx = {}", outputs(new)));
            format!(".pos{} = .{{ {} }}", at + 1, joined(rx.into_iter().chain(tx)))
        };
        let changes = joined(positions.array_windows().enumerate().map(change));
        fields.push(format!(".switches = .{{ {changes}, .ring_mode = {ring}, .pop_mode = .{{ .no_pop = true }} }}"));
    }
    fields.extend(filter.map(|Filter { period, start, length }| {
        let (first, most, limit) = ((period - start % period) % period, length.saturating_sub(1), period - 1);
        let counter = format!(".init_counter = {first}, .max_counter = {most}, .limit1 = {limit}");
        format!(
            ".filter = .{{ .kind = .{{ .counter = true }}, .count_data = true, .count_control = false, {counter} }}"
        )
    }));
    joined(fields)
}
