//! Sets a document as one page. Its text and tables need no script; scripts sort them and draw the figures.
//!
//! `maud` escapes all text. The figures' data is compressed and in base 64, and the scripts only ever set it as text.

use std::io::Write;

use base64::Engine;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;

use crate::document::{Cell, Document, Style, Subject, Table};
use crate::facts::Basis;

const STYLE: &str = include_str!("../page/style.css");
const SCRIPTS: [&str; 10] = [
    include_str!("../page/common.js"),
    include_str!("../page/selection.js"),
    include_str!("../page/tables.js"),
    include_str!("../page/viewport.js"),
    include_str!("../page/wafer.js"),
    include_str!("../page/inspector.js"),
    include_str!("../page/map.js"),
    include_str!("../page/timeline.js"),
    include_str!("../page/topology.js"),
    include_str!("../page/main.js"),
];
/// The browser is told to refuse the network, whatever the page holds.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";
/// A table's other rows are shown on request.
const FIRST_ROWS: usize = 15;

/// The data that the script of this name draws, in the section of the same.
pub struct Figure {
    name: &'static str,
    packed: String,
}

impl Figure {
    pub fn new(name: &'static str, data: &impl Serialize) -> Self {
        Self { name, packed: pack(data) }
    }
}

/// As `unpack` in the page reads it.
pub fn pack(data: &impl Serialize) -> String {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    let json = serde_json::to_vec(data).expect("figures are plain data");
    let bytes = encoder.write_all(&json).and_then(|()| encoder.finish()).expect("a vector takes any bytes");
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

pub fn page(document: &Document, figures: &[Figure]) -> String {
    let figure = |id| figures.iter().find(|figure| figure.name == id);
    let sections = || document.sections.iter().filter(|it| figure(it.id).is_some() || !it.tables.is_empty());
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (document.title) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    div { h1 { (document.title) } p { (document.subtitle) } }
                    nav { @for section in sections() { a href={ "#" (section.id) } { (section.title) } } }
                }
                main {
                    (first_screen(document))
                    @for section in sections() {
                        section id=(section.id) {
                            h2 { (section.title) }
                            p.remark { (section.text) }
                            @if let Some(figure) = figure(section.id) {
                                figure data-figure=(figure.name) {
                                    script type="application/octet-stream" { (figure.packed) }
                                    noscript { "This figure needs JavaScript." }
                                }
                            }
                            @for each in &section.tables { (table(each)) }
                        }
                    }
                }
                footer {
                    (mark(Basis::Simulated)) " by executing the program on a model of the machine. "
                    (mark(Basis::Predicted)) " by the compiler, without a run. "
                    (mark(Basis::Exact)) " as counted in the artifact, the defect map or the topology. "
                    "No figure is from hardware."
                }
                script type="module" { @for script in SCRIPTS { (PreEscaped(script)) } }
            }
        }
    };
    page.into_string()
}

fn first_screen(document: &Document) -> Markup {
    html! {
        @if !document.headlines.is_empty() {
            dl #headlines {
                @for headline in &document.headlines {
                    div {
                        dt { (headline.label) (mark(headline.basis)) }
                        dd.value {
                            a href={ "#" (headline.section) } data-op=[op(headline.subject)]
                                data-region=[region(headline.subject)] { (headline.value) }
                        }
                        dd { (headline.detail) }
                    }
                }
            }
        }
        @if !document.changes.is_empty() {
            section #changes {
                h2 { "What to change" }
                ol {
                    @for change in &document.changes {
                        li data-op=[op(change.subject)] {
                            h3 { (change.change) }
                            @if change.subject.is_some() {
                                button.subject type="button" { code { (change.place) } }
                            } @else {
                                code { (change.place) }
                            }
                            p { (change.reason) }
                            @if !change.options.is_empty() { pre.options { (change.options) } }
                            p.saving { (change.saving) (mark(Basis::Predicted)) }
                        }
                    }
                }
                @if !document.trials.is_empty() { p #trials.remark { (document.trials) } }
            }
        }
    }
}

fn op(subject: Option<Subject>) -> Option<usize> {
    if let Subject::Op(number) = subject? { Some(number) } else { None }
}

fn region(subject: Option<Subject>) -> Option<usize> {
    if let Subject::Region(number) = subject? { Some(number) } else { None }
}

fn mark(basis: Basis) -> Markup {
    html! { span class={ "mark " (basis) } { (basis) } }
}

fn table(table: &Table) -> Markup {
    html! {
        div.table {
            table {
                thead {
                    tr {
                        @for (at, column) in table.columns.iter().enumerate() {
                            th.n[table.is_numeric(at)] scope="col" {
                                button type="button" { (column.name) }
                                @if let Some(basis) = column.basis { (mark(basis)) }
                            }
                        }
                    }
                }
                tbody {
                    @for (at, row) in table.rows.iter().enumerate() {
                        @let subject = row.iter().find_map(|cell| cell.subject);
                        tr hidden[at >= FIRST_ROWS] data-op=[op(subject)] data-region=[region(subject)] {
                            @for each in row { (cell(each)) }
                        }
                    }
                }
            }
        }
    }
}

fn cell(Cell { text, key, style, subject }: &Cell) -> Markup {
    // The script reads a plain count from its text.
    let key = key.filter(|key| text.replace(',', "").parse() != Ok(*key)).map(|key| key as f32);
    let text = html! { @if subject.is_some() { button.subject type="button" { (text) } } @else { (text) } };
    html! {
        @match *style {
            Style::Prose => td { (text) },
            Style::Code => td.c data-key=[key] { (text) },
            Style::Number => td.n data-key=[key] { (text) },
            Style::Bar(share) => td.n.bar data-key=[key] style={ "--bar:" ((100.0 * share).round()) "%" } { (text) },
            Style::Mark(basis) => td { (mark(basis)) },
        }
    }
}
