//! A table of dead PEs, as a prober or a spreadsheet saves it.
//!
//! From its first PE on, every line is a PE, empty, a comment or the header again: anything else is refused, so no
//! dead PE is skipped unseen.

use waferc_fabric::defects::{DefectMap, Defects};
use waferc_fabric::target::Target;

use super::columns::{Details, Role};
use super::{off_wafer, with_remedy};
use crate::document::{Fault, whole_number};

const SEPARATORS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];
/// How far down the header may be.
const TITLE_LINES: usize = 100;
const REMEDY: &str = "write a header `x,y`, then a line of two whole numbers for each dead PE, with no thousands marks";

/// How a table's lines are laid out.
struct Columns {
    separator: u8,
    names: Vec<String>,
    /// Which hold x and y.
    axes: [usize; 2],
}

impl Columns {
    fn means_the_same(&self, other: &Self) -> bool {
        let roles = |columns: &Self| Vec::from_iter(columns.names.iter().map(|name| Role::of(name)));
        self.axes == other.axes && roles(self) == roles(other)
    }
}

pub(super) fn read(text: &str, target: &Target) -> Result<DefectMap, Fault> {
    let has_content = |line: &str| line.contains(char::is_alphanumeric);
    let lines: Vec<_> = (1..).zip(text.lines()).filter(|(_, line)| has_content(line)).collect();
    let (columns, body) = find_columns(&lines)?;
    let mut defects = Defects::default();
    let (mut splitter, mut details) = (Splitter::new(columns.separator), Details::new(&columns.names, columns.axes));
    for (index, &(number, line)) in body.iter().enumerate() {
        if is_comment(line) {
            continue;
        }
        let cells = splitter.cells(line);
        let coordinates = columns.axes.map(|axis| cells.get(axis).map_or("", String::as_str));
        let fault = |cause: String| Err(Fault::new(cause, REMEDY).at(number));
        match coordinates.map(whole_number) {
            [Some(_), Some(_)] if cells.len() > columns.names.len() => {
                return fault(format!(
                    "the line has {} cells, and the table {} columns",
                    cells.len(),
                    columns.names.len()
                ));
            }
            [Some(x), Some(y)] => {
                let size = details.read(&cells).map_err(|(cause, remedy)| Fault::new(cause, remedy).at(number))?;
                size.map_or(Ok(()), |size| add(&mut defects, [x, y], size, target))
                    .map_err(|fault| fault.at(number))?;
            }
            _ if index == 0 && !coordinates.concat().contains(|c: char| c.is_numeric() || c == '#') => {} // A row of units.
            _ if header(&cells, columns.separator).is_some_and(|again| again.means_the_same(&columns)) => {}
            [None, _] => return fault(format!("x is `{:.40}`, not a plain whole number from 0 up", coordinates[0])),
            [_, None] => return fault(format!("y is `{:.40}`, not a plain whole number from 0 up", coordinates[1])),
        }
    }
    DefectMap::new(target.physical, defects).map_err(with_remedy)
}

fn add(
    defects: &mut Defects,
    [x, y]: [u32; 2],
    size @ [width, height]: [u32; 2],
    target: &Target,
) -> Result<(), Fault> {
    if x.saturating_add(width) > target.physical[0] || y.saturating_add(height) > target.physical[1] {
        let what = if size == [1, 1] { "PE".into() } else { format!("rectangle of {width}x{height} PEs at") };
        return Err(off_wafer(&format!("the dead {what} ({x}, {y})"), target.physical));
    }
    _ = if size == [1, 1] { defects.pes.insert([x, y]) } else { defects.rects.insert([x, y, width, height]) };
    Ok(())
}

/// A line that starts with `#`, unless that is a spreadsheet's error in the first of its cells: `#N/A`, `#DIV/0!`, `###`.
fn is_comment(line: &str) -> bool {
    let Some(rest) = line.trim_start().strip_prefix('#') else { return false };
    let is_error = |cell: &str| {
        let is_code = cell.starts_with(|c: char| c.is_uppercase() || c == '¡' || c == '#');
        is_code && cell.len() > 1 && !cell.contains(|c: char| c.is_lowercase() || c == ' ')
    };
    !rest.split_once([',', ';', '\t', '|']).is_some_and(|(cell, _)| is_error(cell.trim_end()))
}

type Line<'a> = (usize, &'a str);

/// The layout, and the lines after the header. With no header, the table must be bare pairs under at most a title.
fn find_columns<'a>(lines: &'a [Line<'a>]) -> Result<(Columns, &'a [Line<'a>]), Fault> {
    let top = &lines[..lines.len().min(TITLE_LINES)];
    let mut splitters = SEPARATORS.map(Splitter::new);
    let mut pairs = None;
    let mut named = None;
    let mut titled = true;
    for (index, (_, line)) in top.iter().enumerate() {
        for (splitter, separator) in splitters.iter_mut().zip(SEPARATORS) {
            let cells = splitter.cells(line.trim_start_matches('#'));
            let numbers = cells.iter().filter(|cell| whole_number(cell).is_some()).count();
            if let Some(columns) = header(&cells, separator) {
                named = Some((columns, &lines[index + 1..]));
                break;
            } else if numbers >= 2 && (separator != b' ' || numbers == cells.len()) && !is_comment(line) {
                if let Some(found) = named {
                    return Ok(found);
                }
                let columns = Columns { separator, names: vec!["x".into(), "y".into()], axes: [0, 1] };
                pairs = pairs.or((titled && cells.len() == 2).then_some((columns, &lines[index..])));
            }
        }
        // A line with a separator in it may be a header that we do not know, or a damaged PE.
        titled &= is_comment(line) || !line.contains([',', ';', '\t', '|']);
    }
    let cause = "this is neither a JSON defect map nor a table with columns named x and y";
    named.or(pairs).ok_or_else(|| Fault::new(cause, REMEDY).at(lines.first().map_or(1, |line| line.0)))
}

fn header(cells: &[String], separator: u8) -> Option<Columns> {
    let column = |names: &[&str]| {
        let rank = |cell: &String| {
            let cell = cell.to_lowercase();
            let name = cell.split(['(', '[']).next().unwrap_or_default();
            let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
            let preference = names.iter().position(|name| words.contains(name)).filter(|_| words.len() <= 2)?;
            // `physical_x` beats `x`, which beats `die_x`; all of them beat `column`.
            Some((preference, !words.contains(&"physical"), words.len()))
        };
        cells.iter().enumerate().filter_map(|(index, cell)| Some((rank(cell)?, index))).min().map(|(_, index)| index)
    };
    let axes = [column(&["x", "col", "column"])?, column(&["y", "row"])?];
    // Any sentence splits at its spaces, so there the header must be just the two names.
    let plausible = axes[0] != axes[1] && (separator != b' ' || cells.len() == 2);
    plausible.then(|| Columns { separator, names: cells.to_vec(), axes })
}

/// Splits single lines, so that a stray quote cannot swallow the lines after it.
struct Splitter {
    reader: csv_core::Reader,
    separator: u8,
}

impl Splitter {
    fn new(separator: u8) -> Self {
        Self { reader: csv_core::ReaderBuilder::new().delimiter(separator).build(), separator }
    }

    /// The trimmed cells of a line, without the empty ones at its end.
    fn cells(&mut self, line: &str) -> Vec<String> {
        let mut input = line.as_bytes();
        let mut buffer = vec![0; line.len() + 1];
        let (mut cells, mut filled) = (Vec::new(), 0);
        self.reader.reset();
        loop {
            let (result, read, written) = self.reader.read_field(input, &mut buffer[filled..]);
            input = &input[read..];
            filled += written;
            match result {
                csv_core::ReadFieldResult::InputEmpty => {}
                csv_core::ReadFieldResult::Field { .. } => {
                    let cell = String::from_utf8_lossy(&buffer[..std::mem::take(&mut filled)]);
                    let cell = cell.trim().trim_matches('"');
                    if self.separator != b' ' || !cell.is_empty() {
                        cells.push(cell.to_owned());
                    }
                }
                _ => break,
            }
        }
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        cells
    }
}
