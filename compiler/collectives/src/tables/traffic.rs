//! The bytes from each rank to each: a matrix, whose named rows and columns may be in any order, or a list of pairs.

use super::{DESTINATION, Row, SOURCE, Table, cells, count, lines, named_columns, number, table, words};
use crate::job::MOST_BYTES;
use crate::{Fault, Result, decode};

const TRAFFIC: &str = "write a row for each source, with the bytes that it sends to each rank";
const PAIRS: &str = "write a row for each pair, under the names `source`, `destination` and `bytes`";

fn has_digit(name: &str) -> bool {
    name.contains(|c: char| c.is_ascii_digit())
}

fn numbers(name: &str) -> Vec<u64> {
    name.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// For each rank, the position of its name. Names such as `gpu2` or `host1-gpu0` sort by their numbers. Returns `None`
/// if those do not tell them apart.
fn by_number(names: &[String]) -> Option<Vec<usize>> {
    let mut keyed = Vec::from_iter(names.iter().map(|name| numbers(name)).zip(0..));
    keyed.sort_unstable();
    let is_clear = keyed.is_sorted_by(|a, b| a.0 < b.0 && a.0.len() == b.0.len());
    is_clear.then(|| keyed.into_iter().map(|(_, at)| at).collect())
}

/// For each rank, the position of its row and of its column. Columns that have the rows' names follow the rows.
fn order(labels: &[String], header: &[String], ranks: usize) -> Result<[Vec<usize>; 2]> {
    let header = if header.len() == ranks { header } else { &[] };
    let is_plain = |names: &[String]| names.iter().all(|name| numbers(name).len() == 1);
    // Names such as `gpu0` may recur for each host, and then say nothing of the order.
    for names in [labels, header].into_iter().filter(|names| is_plain(names) && by_number(names).is_none()) {
        let period = names.iter().skip(1).position(|name| *name == names[0]).map_or(ranks, |at| at + 1);
        let is_periodic = period > 1 && (period..ranks).all(|at| names[at] == names[at - period]) && period < ranks;
        if let Some(at) = (0..ranks).find(|&at| !is_periodic && names[..at].contains(&names[at])) {
            return Err(Fault::new(
                format!("the name `{:.40}` is given twice", names[at]),
                "give each rank a name of its own",
            ));
        }
    }
    let rows = by_number(labels).unwrap_or_else(|| (0..ranks).collect());
    let is_unique = |at: usize| !labels[..at].contains(&labels[at]);
    let column = |&row: &usize| header.iter().position(|name| *name == labels[row] && is_unique(row));
    let matched: Option<Vec<_>> = rows.iter().map(column).collect();
    let stray = header.iter().find(|name| !labels.iter().any(|label| numbers(label) == numbers(name)));
    if let Some(name) = stray.filter(|_| is_plain(labels) && is_plain(header)) {
        return Err(Fault::new(format!("the column `{name:.40}` has no row"), "number the rows and the columns alike"));
    }
    let columns = matched.or(by_number(header)).filter(|columns| columns.len() == ranks);
    Ok([rows, columns.unwrap_or_else(|| (0..ranks).collect())])
}

/// A matrix with a header and a column of names, which may be anywhere. That column's own name is the only one that is
/// no rank's.
fn framed(text: &str, ranks: usize) -> Result<Option<Table>> {
    let (lines, separator) = lines(text);
    let Some(((_, header), lines)) = lines.get(lines.len().wrapping_sub(ranks + 1)..).and_then(<[_]>::split_first)
    else {
        return Ok(None);
    };
    let mut header = cells(&header.to_lowercase(), separator);
    let mut rows = Vec::from_iter(lines.iter().map(|&(line, text)| (line, cells(text, separator))));
    let is_padding = |rest: &[String]| rest.iter().all(String::is_empty);
    let is_framed = |cells: &[String]| cells.get(ranks + 1..).is_some_and(is_padding);
    if !is_framed(&header) || !rows.iter().all(|(_, cells)| is_framed(cells)) {
        return Ok(None);
    }
    header.truncate(ranks + 1);
    let is_name = |cell: &String| cell.contains(char::is_alphabetic) && number(cell, separator).is_none();
    let named = (0..=ranks).find(|&at| rows.iter().all(|(_, cells)| is_name(&cells[at])));
    let corners =
        Vec::from_iter((0..=ranks).filter(|&at| !has_digit(&header[at]) || header[at].starts_with("unnamed")));
    let Some(at) = named.or((corners.len() == 1).then(|| corners[0])) else { return Ok(None) };
    header.remove(at);
    // Were there one row too many, the first would be taken for the header.
    let mut numbered = Vec::from_iter(header.iter().filter_map(|cell| number(cell, separator)));
    numbered.sort_unstable();
    let is_counted = [0, 1].iter().any(|&first| numbered.iter().copied().eq(first..first + ranks as i64));
    if !is_counted && !header.iter().all(is_name) {
        return Ok(None);
    }
    let row = |(line, cells): &mut (usize, Vec<String>)| {
        let label = cells.remove(at);
        match cells.iter().find(|cell| !cell.is_empty() && number(cell, separator).is_none()) {
            Some(cell) => Err(Fault::new(format!("`{cell:.40}` is no plain whole number"), TRAFFIC).at(*line)),
            None => {
                Ok(Row { line: *line, label, cells: cells[..ranks].iter().map(|it| number(it, separator)).collect() })
            }
        }
    };
    Ok(Some(Table { header, rows: rows.iter_mut().map(row).collect::<Result<_>>()? }))
}

/// Pairs that are not listed send nothing, and those that are listed twice send the sum.
fn from_pairs(rows: Vec<(usize, [String; 3])>, ranks: usize) -> Result<Vec<u64>> {
    if rows.is_empty() {
        return Err(Fault::new("this has no rows of numbers", PAIRS));
    }
    let mut matrix = vec![0; ranks * ranks];
    for (line, [from, to, bytes]) in rows {
        let rank = |cell: &str| {
            let rank =
                count(cell.trim_start_matches(|c: char| c.is_alphabetic() || c == ' ')).filter(|&it| it < ranks as u64);
            rank.ok_or_else(|| Fault::new(format!("there is no rank `{cell:.40}` among {ranks} GPUs"), PAIRS).at(line))
        };
        let sent = &mut matrix[rank(&from)? as usize * ranks + rank(&to)? as usize];
        // A point before three digits may set off thousands, or a fraction.
        let is_in_doubt = bytes.split_once('.').is_some_and(|(_, rest)| rest == "000");
        let sum = count(&bytes).map(|bytes| *sent + bytes).filter(|&sum| sum <= MOST_BYTES && !is_in_doubt);
        *sent = sum.ok_or_else(|| {
            Fault::new(format!("`{bytes:.40}` is no plain number of bytes up to {MOST_BYTES}"), PAIRS).at(line)
        })?;
    }
    Ok(matrix)
}

/// The bytes from each rank to each, by rows. In a matrix, only the diagonal may be empty.
pub fn traffic(bytes: &[u8], ranks: usize) -> Result<Vec<u64>> {
    let text = decode(bytes, TRAFFIC)?;
    let names = [&SOURCE[..], &DESTINATION, &["bytes", "size"]];
    let is_named =
        |known: &'static [&str]| move |name: &str| !has_digit(name) && words(name).any(|word| known.contains(&word));
    if let Some(rows) = named_columns(&text, names.map(is_named)) {
        return from_pairs(rows, ranks);
    }
    let Table { mut header, mut rows } =
        framed(&text, ranks)?.map_or_else(|| table(&text, TRAFFIC, |_, _| false), Ok)?;
    let mut first = rows[0].cells.clone();
    first.sort_unstable();
    if rows.len() == ranks + 1 && first.into_iter().eq((0..ranks as i64).map(Some)) {
        header = rows.remove(0).cells.into_iter().flatten().map(|rank| rank.to_string()).collect();
    }
    if rows.len() != ranks {
        return Err(Fault::new(format!("this has {} rows, and the topology {ranks} GPUs", rows.len()), TRAFFIC));
    }
    let [sources, columns] = order(&Vec::from_iter(rows.iter().map(|row| row.label.to_lowercase())), &header, ranks)?;
    let mut matrix = Vec::new();
    for (source, Row { line, cells, .. }) in sources.into_iter().map(|at| &rows[at]).enumerate() {
        let fault = |cause: String| Fault::new(cause, TRAFFIC).at(*line);
        if cells.len() > ranks {
            return Err(fault(format!("this row has {} cells, and the topology {ranks} GPUs", cells.len())));
        }
        for (to, &column) in columns.iter().enumerate() {
            let cell = cells.get(column).copied().flatten().or((to == source).then_some(0));
            let bytes = cell.and_then(|bytes| u64::try_from(bytes).ok()).filter(|&bytes| bytes <= MOST_BYTES);
            matrix.push(bytes.ok_or_else(|| {
                fault(format!("the cell for rank {to} is missing, or is not from 0 to {MOST_BYTES}"))
            })?);
        }
    }
    Ok(matrix)
}
