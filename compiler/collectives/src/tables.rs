//! Tables of whole numbers, as a script or a spreadsheet saves them: a matrix of traffic, and the routing of tokens.
//!
//! Titles and a header may stand above the first row. Below it every line is a row, empty or a comment, so none is
//! skipped unseen.

mod routing;
mod traffic;

pub use self::routing::routing;
pub use self::traffic::traffic;
use crate::{Fault, Result};

const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];
/// The words by which a header names the column of a source, and that of a destination.
const SOURCE: [&str; 5] = ["source", "src", "from", "origin", "sender"];
const DESTINATION: [&str; 12] = [
    "destination",
    "destinations",
    "dst",
    "dest",
    "to",
    "target",
    "receiver",
    "expert",
    "experts",
    "choice",
    "first",
    "second",
];

#[derive(Default)]
struct Table {
    /// The last line above the rows that has several cells, in lower case.
    header: Vec<String>,
    rows: Vec<Row>,
}

struct Row {
    line: usize,
    /// Its first cell, if the table has a column of names or numbers for its rows.
    label: String,
    /// Empty cells are `None`.
    cells: Vec<Option<i64>>,
}

/// `1048576`, `1048576.0`, `1.048576e6`, or with its thousands set off by commas or spaces. Where a semicolon is the
/// separator, a point or a comma before three digits may mean either, and is refused.
fn number(cell: &str, separator: Option<u8>) -> Option<i64> {
    let is_grouped = |marks: &[char]| cell.split(marks).skip(1).all(|group| group.len() == 3);
    let marks = [',', ' ', '\u{a0}', '\u{202f}'];
    if separator == Some(b';') && cell.matches([',', '.']).count() == 1 && cell.len() < 8 && is_grouped(&[',', '.']) {
        return None;
    }
    // Where commas separate the cells, a quoted `1,0` is a list and no decimal fraction.
    if separator == Some(b',') && cell.contains(',') && !is_grouped(&marks) {
        return None;
    }
    let value: f64 = if is_grouped(&marks) { cell.replace(marks, "") } else { cell.replace(',', ".") }.parse().ok()?;
    (value.fract() == 0.0 && value.abs() < 2f64.powi(53)).then_some(value as i64)
}

fn cells(line: &str, separator: Option<u8>) -> Vec<String> {
    match separator {
        None => line.split_whitespace().map(str::to_owned).collect(),
        Some(separator) if !line.contains('"') => {
            line.split(char::from(separator)).map(|cell| cell.trim().into()).collect()
        }
        Some(separator) => {
            let mut reader =
                csv::ReaderBuilder::new().has_headers(false).delimiter(separator).from_reader(line.as_bytes());
            reader
                .records()
                .flatten()
                .next()
                .map_or(Vec::new(), |cells| cells.iter().map(|cell| cell.trim().into()).collect())
        }
    }
}

/// The lines that have content, each with its number, and the separator of their cells.
fn lines(text: &str) -> (Vec<(usize, &str)>, Option<u8>) {
    let has_content = |line: &str| line.contains(char::is_alphanumeric) && !line.starts_with("# ");
    let lines = Vec::from_iter(
        (1..).zip(text.lines().map(|line| line.trim_matches(['|', ' ']))).filter(|(_, line)| has_content(line)),
    );
    // A row of one cell does not show it.
    let last = lines.iter().rfind(|(_, line)| !line.bytes().all(|byte| byte.is_ascii_digit()));
    let separator = last.and_then(|(_, last)| SEPARATORS.into_iter().find(|it| last.as_bytes().contains(it)));
    (lines, separator)
}

/// Rows have labels if the last two start with names, or if the header's first cell is empty, as pandas leaves it. A
/// cell need not be a number if it `is_skipped`, which is given the name of its column and its text.
fn table(text: &str, remedy: &str, is_skipped: fn(&str, &str) -> bool) -> Result<Table> {
    let (lines, separator) = lines(text);
    let is_named =
        |line: &str| cells(line, separator).first().is_some_and(|cell| cell.starts_with(char::is_alphabetic));
    let (mut table, mut has_labels) = (Table::default(), lines.iter().rev().take(2).all(|(_, line)| is_named(line)));
    for (line, text) in lines {
        let mut cells = cells(text, separator);
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        let is_wrong = |cell: &&String| !cell.is_empty() && number(cell, separator).is_none();
        // Under a header of its own width, a line of numbers is a row, even if they happen to count the columns.
        let unlabelled = cells.get(usize::from(has_labels)..).unwrap_or_default();
        let is_row = !unlabelled.is_empty()
            && table.header.len() == unlabelled.len()
            && !unlabelled.iter().any(|cell| is_wrong(&cell));
        if table.rows.is_empty() && !is_row && is_heading(&cells, has_labels, separator) {
            has_labels |= cells.len() > 1 && cells[0].is_empty();
            table.header = if cells.len() > 1 {
                cells[usize::from(has_labels)..].iter().map(|it| it.to_lowercase()).collect()
            } else {
                table.header
            };
            continue;
        }
        let label = String::from_iter(cells.drain(..usize::from(has_labels).min(cells.len())));
        let counts = |&(at, cell): &(usize, &String)| !table.header.get(at).is_some_and(|name| is_skipped(name, cell));
        if let Some(cell) = cells.iter().enumerate().filter(counts).map(|(_, cell)| cell).find(is_wrong) {
            return Err(Fault::new(format!("`{cell:.40}` is no plain whole number"), remedy).at(line));
        }
        table.rows.push(Row { line, label, cells: cells.iter().map(|cell| number(cell, separator)).collect() });
    }
    if table.rows.is_empty() { Err(Fault::new("this has no rows of numbers", remedy)) } else { Ok(table) }
}

/// A title or a header has words in most of its cells, or counts its columns after a first cell that is no row's.
fn is_heading(cells: &[String], has_labels: bool, separator: Option<u8>) -> bool {
    let counts = cells.iter().skip(1).zip(0..).all(|(cell, at)| *cell == at.to_string());
    let is_corner = cells.first().is_some_and(|first| first.is_empty() || has_labels && !first.ends_with('0'));
    let words = cells
        .iter()
        .skip(has_labels.into())
        .filter(|cell| cell.contains(char::is_alphabetic) && number(cell, separator).is_none());
    counts && is_corner || words.count() > if separator.is_none() { 0 } else { (cells.len() - 1) / 2 }
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

/// A cell that holds a whole number, and no negative one.
pub(crate) fn count(cell: &str) -> Option<u64> {
    number(cell, None)?.try_into().ok()
}

/// The cells under `N` columns, in any order, with their lines. Each test is given a header's cell in lower case.
/// Returns `None` if no line is such a header.
pub(crate) fn named_columns<const N: usize>(
    text: &str,
    tests: [impl Fn(&str) -> bool; N],
) -> Option<Vec<(usize, [String; N])>> {
    let (lines, separator) = lines(text);
    let columns = |line: &str| {
        let names = cells(&line.to_lowercase(), separator);
        let columns: Vec<_> =
            tests.iter().map(|test| names.iter().position(|name| test(name))).collect::<Option<_>>()?;
        (0..N).all(|at| !columns[..at].contains(&columns[at])).then_some(columns)
    };
    let (at, columns) = lines.iter().enumerate().find_map(|(at, (_, line))| Some((at, columns(line)?)))?;
    let row = |&(line, text): &(usize, &str)| {
        let cells = cells(text, separator);
        (line, std::array::from_fn(|at| cells.get(columns[at]).cloned().unwrap_or_default()))
    };
    Some(lines[at + 1..].iter().map(row).collect())
}
