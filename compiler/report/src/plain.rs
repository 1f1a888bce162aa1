//! Sets a document as Markdown, short enough for a pull request, or as text for a terminal.

use crate::document::{Change, Document, Headline, Table, counted};

/// Tables come with their most important rows first.
const MOST_ROWS: usize = 20;

pub fn markdown(document: &Document) -> String {
    let mut blocks = vec![format!("## {}", escape(&document.title)), escape(&document.subtitle)];
    let headline = |Headline { label, value, detail, basis, .. }: &Headline| {
        format!("- **{label}: {}** ({basis}), {}", escape(value), escape(detail))
    };
    blocks.push(Vec::from_iter(document.headlines.iter().map(headline)).join("\n"));
    blocks.extend((!document.changes.is_empty()).then(|| "### What to change".into()));
    for (number, Change { change, reason, place, saving, options, .. }) in (1..).zip(&document.changes) {
        let [change, reason, place, options] = [change, reason, place, options].map(|text| escape(text));
        let place = if place.is_empty() { place } else { format!(" At {place}.") };
        let options = if options.is_empty() { options } else { format!(" Add: {options}") };
        blocks.push(format!("{number}. **{change}.**{place} {reason} {saving}, predicted.{options}"));
    }
    blocks.push(escape(&document.trials));
    for section in document.sections.iter().filter(|section| !section.tables.is_empty()) {
        blocks.extend([format!("### {}", section.title), escape(&section.text)]);
        for table in &section.tables {
            let mut rows = cells(table, escape);
            let rule = |column| if table.is_numeric(column) { "---:" } else { "---" }.to_owned();
            rows.insert(1, (0..table.columns.len()).map(rule).collect());
            blocks.push(Vec::from_iter(rows.iter().map(|row| format!("| {} |", row.join(" | ")))).join("\n"));
            blocks.extend(omitted(table));
        }
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

/// Its title and its tables, in aligned columns.
pub fn text(document: &Document) -> String {
    let mut lines = vec![printable(&document.title)];
    for table in document.sections.iter().flat_map(|section| &section.tables) {
        let rows = cells(table, printable);
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let pad = |(column, cell): (usize, &String)| match (table.is_numeric(column), width(column)) {
            (true, width) => format!("  {cell:>width$}"),
            (false, width) => format!("  {cell:<width$}"),
        };
        lines.push(String::new());
        lines.extend(rows.iter().map(|row| row.iter().enumerate().map(pad).collect::<String>().trim_end().to_owned()));
        lines.extend(omitted(table).map(|remark| format!("  {remark}")));
    }
    lines.join("\n") + "\n"
}

/// The heading, and then the first rows.
fn cells(table: &Table, set: fn(&str) -> String) -> Vec<Vec<String>> {
    let heading = table.columns.iter().map(|column| match column.basis {
        Some(basis) => format!("{} ({basis})", set(&column.name)),
        None => set(&column.name),
    });
    let rows = table.rows.iter().take(MOST_ROWS).map(|row| row.iter().map(|cell| set(&cell.text)).collect());
    std::iter::once(heading.collect()).chain(rows).collect()
}

fn omitted(table: &Table) -> Option<String> {
    let more = table.rows.len().saturating_sub(MOST_ROWS);
    (more > 0).then(|| format!("The HTML and the JSON have {}.", counted(more, "more row")))
}

fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// No text starts a line, so only what can mean something inside one is escaped. An entity keeps an address from
/// becoming a link, and a name from becoming a mention.
fn escape(text: &str) -> String {
    let set = |letter: char| match letter {
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => format!("\\{letter}"),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '@' => "@&#8203;".into(),
        _ => letter.into(),
    };
    printable(text).chars().map(set).collect::<String>().replace("://", ":&#8203;//").replace("www.", "www&#8203;.")
}
