//! Tables of whole numbers, as a script or a spreadsheet saves them: a matrix of traffic, and the routing of tokens.
//!
//! Titles and a header may stand above the first row. Below it every line is a row, empty or a comment, so none is
//! skipped unseen.

use crate::job::MOST_BYTES;
use crate::{Fault, Result, Token, decode};

const TRAFFIC: &str = "write a row for each source, with the bytes that it sends to each rank";
const ROUTING: &str = "write a row for each token: its source rank, then its destination ranks";
const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];

/// The words by which a header names the column of a token's source, one that only numbers the tokens, and others that hold
/// no rank.
const SOURCE: [&str; 4] = ["source", "src", "from", "origin"];
const SERIAL: [&str; 5] = ["token", "id", "idx", "index", "number"];
const ASIDE: [&str; 9] = ["layer", "step", "batch", "sequence", "position", "time", "weight", "score", "prob"];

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

/// Rows have labels if the last two start with names, or if the header's first cell is empty, as pandas leaves it. A cell
/// need not be a number if it `is_skipped`, which is given the name of its column and its text.
fn table(bytes: &[u8], remedy: &str, is_skipped: fn(&str, &str) -> bool) -> Result<Table> {
    let text = decode(bytes, remedy)?;
    let has_content = |line: &str| line.contains(char::is_alphanumeric) && !line.starts_with("# ");
    let lines = Vec::from_iter(
        (1..).zip(text.lines().map(|line| line.trim_matches(['|', ' ']))).filter(|(_, line)| has_content(line)),
    );
    // A row of one cell does not show it.
    let last = lines.iter().rfind(|(_, line)| !line.bytes().all(|byte| byte.is_ascii_digit()));
    let separator = last.and_then(|(_, last)| SEPARATORS.into_iter().find(|it| last.as_bytes().contains(it)));
    let is_named =
        |line: &str| cells(line, separator).first().is_some_and(|cell| cell.starts_with(char::is_alphabetic));
    let (mut table, mut has_labels) = (Table::default(), lines.iter().rev().take(2).all(|(_, line)| is_named(line)));
    for (line, text) in lines {
        let mut cells = cells(text, separator);
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        let is_wrong = |cell: &&String| !cell.is_empty() && number(cell, separator).is_none();
        if table.rows.is_empty() && is_heading(&cells, has_labels, separator) {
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

/// Whether names that all end in numbers, such as `gpu0`, are out of order.
fn are_shuffled<'a>(names: impl Iterator<Item = &'a String>) -> bool {
    let number = |name: &String| name.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse::<u64>().ok();
    let numbers = names.map(number).collect::<Option<Vec<_>>>().unwrap_or_default();
    let mut sorted = numbers.clone();
    sorted.sort_unstable();
    // Names such as `host2-gpu0` repeat their last numbers, and say nothing by them.
    sorted != numbers && sorted.is_sorted_by(|a, b| a < b)
}

/// The bytes from each rank to each, by rows. Only the diagonal may be empty.
pub fn traffic(bytes: &[u8], ranks: usize) -> Result<Vec<u64>> {
    let Table { header, mut rows } = table(bytes, TRAFFIC, |_, _| false)?;
    if are_shuffled(header.iter()) || are_shuffled(rows.iter().map(|row| &row.label)) {
        return Err(Fault::new("the rows or the columns are not in order of rank", "sort them"));
    }
    if rows.len() == ranks + 1 && rows[0].cells.iter().copied().eq((0..ranks as i64).map(Some)) {
        rows.remove(0);
    }
    if rows.len() != ranks {
        return Err(Fault::new(format!("this has {} rows, and the topology {ranks} GPUs", rows.len()), TRAFFIC));
    }
    let mut matrix = Vec::new();
    for (source, Row { line, cells, .. }) in rows.iter().enumerate() {
        let fault = |cause: String| Fault::new(cause, TRAFFIC).at(*line);
        if cells.len() > ranks {
            return Err(fault(format!("this row has {} cells, and the topology {ranks} GPUs", cells.len())));
        }
        for to in 0..ranks {
            let cell = cells.get(to).copied().flatten().or((to == source).then_some(0));
            let bytes = cell.and_then(|bytes| u64::try_from(bytes).ok()).filter(|&bytes| bytes <= MOST_BYTES);
            matrix.push(bytes.ok_or_else(|| {
                fault(format!("the cell for rank {to} is missing, or is not from 0 to {MOST_BYTES}"))
            })?);
        }
    }
    Ok(matrix)
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

/// Whether a column of this name holds no rank.
fn is_aside(name: &str) -> bool {
    let is_serial = words(name).count() > 0 && words(name).all(|word| SERIAL.contains(&word));
    is_serial || words(name).any(|word| ASIDE.contains(&word)) && !words(name).any(|word| word == "rank")
}

/// Whether a cell of a routing table is passed over. A list or a table is passed over only if every word of its column's
/// name is known, because a column such as `next_layer_experts` may hold ranks.
fn is_skipped(name: &str, cell: &str) -> bool {
    let is_known = words(name).all(|word| SERIAL.contains(&word) || ASIDE.contains(&word));
    is_aside(name) && (is_known || !cell.starts_with(['[', '{', '(']))
}

/// The column of the source, and those that hold no rank. What a header leaves in doubt is refused.
fn columns(header: &[String], rows: &[Row]) -> Result<(usize, Vec<usize>)> {
    let (aside, ranks): (Vec<_>, Vec<_>) = (0..header.len()).partition(|&at| is_aside(&header[at]));
    let sources = Vec::from_iter(ranks.iter().filter(|&&at| words(&header[at]).any(|word| SOURCE.contains(&word))));
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let (is_narrow, is_prose) =
        (header.len() < width, header.iter().any(|name| !(1..=3).contains(&words(name).count())));
    let is_title = if sources.is_empty() { header.len() != width || is_prose } else { is_narrow && is_prose };
    let Some(&first) = sources.first().copied().or(ranks.first()).filter(|_| !is_title) else {
        return Ok((0, Vec::new()));
    };
    let (alike, others) = (|a: usize, b: usize| words(&header[a]).eq(words(&header[b])), ranks.iter().copied());
    let others = Vec::from_iter(others.filter(|&at| at != first));
    let numbered = others.iter().copied().find(|&at| header[at].contains(|c: char| c.is_ascii_digit()));
    let odd = numbered.and_then(|numbered| Some([*others.iter().find(|&&at| !alike(at, numbered))?, numbered]));
    let cause = match (&sources[..], odd) {
        ([a, b, ..], _) => format!("`{:.40}` and `{:.40}` cannot both be the source", header[**a], header[**b]),
        ([_], Some([a, b])) => format!("`{:.40}` and `{:.40}` cannot both be destinations", header[a], header[b]),
        ([], _) if !aside.is_empty() && numbered.is_some_and(|at| alike(at, first)) => {
            "no column holds the source".into()
        }
        _ if others.is_empty() && !is_narrow => "no column holds a destination".into(),
        _ => return Ok((first, aside)),
    };
    Err(Fault::new(cause, "name the columns `source`, `to0`, `to1`..., and remove any others"))
}

/// A destination of -1, or an empty one, is a choice that was dropped. One that recurs counts once.
pub fn routing(bytes: &[u8], ranks: usize) -> Result<Vec<Token>> {
    let Table { header, rows } = table(bytes, ROUTING, is_skipped)?;
    let (first, aside) = columns(&header, &rows)?;
    let token = |Row { line, cells, .. }: Row| {
        let fault = |cause: String| Fault::new(cause, ROUTING).at(line);
        let rank = |rank: i64| {
            usize::try_from(rank)
                .ok()
                .filter(|&rank| rank < ranks)
                .ok_or_else(|| fault(format!("there is no rank {rank} among {ranks} GPUs")))
        };
        let source = rank(cells.get(first).copied().flatten().ok_or_else(|| fault("this row has no source".into()))?)?;
        let chosen = cells.iter().enumerate().filter(|&(at, _)| at != first && !aside.contains(&at));
        let mut destinations: Vec<_> =
            chosen.filter_map(|(_, &cell)| cell).filter(|&it| it != -1).map(rank).collect::<Result<_>>()?;
        destinations.sort_unstable();
        destinations.dedup();
        Ok(Token { source, destinations })
    };
    rows.into_iter().map(token).collect()
}
