//! The routing of tokens: a row for each, with its source and its destinations in the columns that a header names.

use super::{DESTINATION, Row, SOURCE, Table, table, words};
use crate::{Fault, Result, Token, decode};

const ROUTING: &str = "write a row for each token: its source rank, then its destination ranks";
/// The words by which a header names a column that only numbers the tokens, and others that hold no rank.
const SERIAL: [&str; 6] = ["token", "id", "idx", "index", "number", "unnamed"];
const ASIDE: [&str; 9] = ["layer", "step", "batch", "sequence", "position", "time", "weight", "score", "prob"];

/// Whether a column of this name holds no rank.
fn is_aside(name: &str) -> bool {
    let is_serial = words(name).count() > 0 && words(name).all(|word| SERIAL.contains(&word));
    is_serial || words(name).any(|word| ASIDE.contains(&word)) && !words(name).any(|word| word == "rank")
}

/// Whether a cell of a routing table is passed over. A list or a table is passed over only if every word of its
/// column's name is known, because a column such as `next_layer_experts` may hold ranks.
fn is_skipped(name: &str, cell: &str) -> bool {
    let is_known = words(name).all(|word| SERIAL.contains(&word) || ASIDE.contains(&word));
    is_aside(name) && (is_known || !cell.starts_with(['[', '{', '(']))
}

/// The column of the source, and those that hold no rank. What a header leaves in doubt is refused.
fn columns(header: &[String], rows: &[Row]) -> Result<(usize, Vec<usize>)> {
    // A column with no name that counts the rows is an index, as pandas writes one. In the last place, it must follow a
    // header that names each destination, since a header may also have one name for all.
    let counts = |at: usize| {
        rows.len() > 1 && rows.iter().zip(0..).all(|(row, number)| row.cells.get(at) == Some(&Some(number)))
    };
    let ends_in_index = header.iter().filter(|name| !is_aside(name)).count() > 2 && counts(header.len());
    let header = &[header, &[String::new()][..usize::from(ends_in_index)]].concat();
    let (aside, ranks): (Vec<_>, Vec<_>) =
        (0..header.len()).partition(|&at| is_aside(&header[at]) || header[at].is_empty() && counts(at));
    let has = |at: usize, known: &[&str]| words(&header[at]).any(|word| known.contains(&word));
    let sources = Vec::from_iter(ranks.iter().filter(|&&at| has(at, &SOURCE)));
    // Where no name says so, the source is the one column that is neither called a destination nor numbered as they
    // are.
    let is_plain = |at: &&usize| !has(**at, &DESTINATION) && !header[**at].contains(|c: char| c.is_ascii_digit());
    let plain =
        Some(Vec::from_iter(ranks.iter().filter(is_plain))).filter(|plain| plain.len() == 1).map(|plain| plain[0]);
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let (is_narrow, is_prose) =
        (header.len() < width, header.iter().any(|name| !name.is_empty() && !(1..=3).contains(&words(name).count())));
    let is_title = if sources.is_empty() { header.len() != width || is_prose } else { is_narrow && is_prose };
    let Some(&first) = sources.first().copied().or(plain).or(ranks.first()).filter(|_| !is_title) else {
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
        _ if is_narrow && others.iter().any(|&at| at < first) && others.iter().all(|&at| at + 1 < header.len()) => {
            "the rows have more cells than the header, so the place of the source is in doubt".into()
        }
        _ if others.is_empty() && !is_narrow => "no column holds a destination".into(),
        _ => return Ok((first, aside)),
    };
    Err(Fault::new(cause, "name the columns `source`, `to0`, `to1`..., and remove any others"))
}

/// A destination of -1, or an empty one, is a choice that was dropped. One that recurs counts once.
pub fn routing(bytes: &[u8], ranks: usize) -> Result<Vec<Token>> {
    let Table { header, rows } = table(&decode(bytes, ROUTING)?, ROUTING, is_skipped)?;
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
