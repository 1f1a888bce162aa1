//! The matrix of `nvidia-smi topo -m`, as people paste it.
//!
//! Tabs get lost, so that cells run together. Nothing here counts on the space between them: a row is read as a series of
//! known words.

use std::collections::BTreeMap;

use super::host::{Host, Nic, Wiring};
use super::pci::PciTree;
use crate::gpu::Gpu;
use crate::{Fault, Result};

const REMEDY: &str = "paste the whole output of `nvidia-smi topo -m`";
/// The ways over PCIe, the nearest first. `SOC` is an older word for `SYS`.
const PATHS: [&str; 6] = ["PIX", "PXB", "PHB", "NODE", "SYS", "SOC"];
/// No GPU has more NVLinks.
const MOST_LINKS: usize = 18;
const MOST_GPUS: usize = 576;

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Own,
    Links(usize),
    Pcie(usize),
}

struct Row {
    line: usize,
    gpu: usize,
    cells: Vec<Cell>,
}

fn number(text: &str) -> Option<(usize, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}

fn cell(text: &str) -> Option<(Cell, &str)> {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || "|,;\"".contains(c));
    let pcie = || PATHS.iter().enumerate().find_map(|(far, path)| Some((Cell::Pcie(far), text.strip_prefix(path)?)));
    let links = || {
        // A lost tab may have joined a processor's number to the count.
        let digits = text.strip_prefix("NV")?;
        let count = |length| {
            Some((Cell::Links(digits.get(..length)?.parse().ok().filter(|&it| it <= MOST_LINKS)?), &digits[length..]))
        };
        count(2).or_else(|| count(1))
    };
    text.strip_prefix('X').map(|rest| (Cell::Own, rest)).or_else(links).or_else(pcie)
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || "|,;\"".contains(c)).filter(|word| !word.is_empty())
}

fn gpu_named(word: &str) -> Option<usize> {
    word.strip_prefix("GPU")?.parse().ok()
}

fn whole_cell(word: &str) -> Option<Cell> {
    cell(word).filter(|(_, rest)| rest.is_empty()).map(|(cell, _)| cell)
}

/// If the line is a header whose names stand apart: the column of each GPU in order, and then of each NIC. Columns of
/// affinities are not counted.
fn header(line: &str) -> Option<Vec<usize>> {
    let is_device = |word: &&str| word.starts_with(char::is_alphabetic) && word.ends_with(|c: char| c.is_ascii_digit());
    let devices = Vec::from_iter(words(line).filter(is_device));
    let is_header =
        devices.iter().any(|word| gpu_named(word).is_some()) && !words(line).any(|word| whole_cell(word).is_some());
    let mut order = Vec::from_iter(0..devices.len());
    order.sort_by_key(|&at| (gpu_named(devices[at]).unwrap_or(usize::MAX), devices[at].len(), devices[at]));
    is_header.then_some(order)
}

/// A row whose cells stand apart, among which its name and its affinities may be anywhere.
fn spaced_row(text: &str) -> Option<(usize, Vec<Cell>)> {
    Some((words(text).find_map(gpu_named)?, words(text).filter_map(whole_cell).collect()))
}

/// A row that starts with its name, perhaps after the marks of a quotation or a table.
fn glued_row(text: &str) -> Option<(usize, Vec<Cell>)> {
    let (gpu, mut rest) = number(text.trim_start_matches(|c: char| !c.is_alphanumeric()).strip_prefix("GPU")?)?;
    Some((gpu, std::iter::from_fn(|| cell(rest).map(|(cell, after)| (cell, rest = after).0)).collect()))
}

/// The GPUs' rows, each with its cells in order of device if the header above it names them all.
fn rows(text: &str) -> impl Iterator<Item = Row> {
    let mut order = Vec::new();
    (1..).zip(text.lines()).filter_map(move |(line, text)| {
        let text = text.to_uppercase();
        let readings = [glued_row(&text), spaced_row(&text)].map(|row| row.filter(|(_, cells)| !cells.is_empty()));
        if let Some((gpu, cells)) = readings.iter().flatten().find(|(_, cells)| cells.len() == order.len()) {
            return Some(Row { line, gpu: *gpu, cells: order.iter().map(|&at: &usize| cells[at]).collect() });
        }
        let [glued, _] = readings;
        if let Some(columns) = header(&text).filter(|_| glued.is_none()) {
            order = columns;
        }
        glued.map(|(gpu, cells)| Row { line, gpu, cells })
    })
}

pub fn suits(text: &str) -> bool {
    rows(text).next().is_some()
}

/// The GPUs that the header names, if it is there.
fn headed(text: &str) -> usize {
    let count = |line: &str| {
        line.to_uppercase().split("GPU").skip(1).filter_map(|rest| Some(number(rest)?.0.saturating_add(1))).max()
    };
    text.lines().filter(|line| line.to_uppercase().matches("GPU").count() > 1).find_map(count).unwrap_or(0)
}

pub fn read(text: &str, gpu: Option<&Gpu>) -> Result<Host> {
    let mut rows = Vec::from_iter(rows(text));
    let mut notes = Vec::from_iter(keep_first_matrix(&mut rows));
    let gpus = rows.iter().map(|row| row.gpu.saturating_add(1)).fold(headed(text), usize::max);
    if gpus > MOST_GPUS {
        return Err(Fault::new(format!("this has {gpus} GPUs, and a host has up to {MOST_GPUS}"), REMEDY));
    }
    let columns = rows.iter().map(|row| row.cells.len()).fold(gpus, usize::max);
    for row in &rows {
        let owns = Vec::from_iter((0..row.cells.len()).filter(|&at| row.cells[at] == Cell::Own));
        if row.cells.len() < columns || owns != [row.gpu] {
            let cause = format!(
                "the row of GPU{} should have {columns} cells, with X as cell {}, but {} can be read",
                row.gpu,
                row.gpu + 1,
                row.cells.len()
            );
            return Err(Fault::new(cause, REMEDY).at(row.line));
        }
    }
    let row = |gpu: usize| rows.iter().find(|row| row.gpu == gpu);
    let mut pairs = Vec::new();
    for (a, b) in (0..gpus).flat_map(|a| (a + 1..gpus).map(move |b| (a, b))) {
        match [row(a).map(|row| row.cells[b]), row(b).map(|row| row.cells[a])] {
            [Some(one), Some(other)] if one != other && [one, other].iter().any(|it| matches!(it, Cell::Links(_))) => {
                return Err(Fault::new(format!("the rows of GPU{a} and GPU{b} disagree on their links"), REMEDY)
                    .at(row(b).map_or(1, |row| row.line)));
            }
            [one, other] => pairs.push(([a, b], one.or(other))),
        }
    }
    let wiring = (gpus > 1).then(|| wiring(gpus, &pairs, gpu, &mut notes)).transpose()?;
    let far = |gpu: usize, column: usize| match row(gpu).map(|row| row.cells[column]) {
        Some(Cell::Pcie(far)) => far,
        _ => 0,
    };
    let mut nics = Vec::from_iter(
        (gpus..columns)
            .map(|column| Nic { distances: (0..gpus).map(|gpu| far(gpu, column)).collect(), ..Nic::default() }),
    );
    if rows.len() < gpus {
        // Such a GPU is taken to be beside the NICs that are beside no other.
        for nic in &mut nics {
            let nearest = rows.iter().map(|row| nic.distances[row.gpu]).min().unwrap_or(0);
            (0..gpus).filter(|&gpu| row(gpu).is_none()).for_each(|gpu| nic.distances[gpu] = PATHS.len() - nearest);
        }
        notes.push(format!(
            "{} of the {gpus} GPUs have no row, so their links are read from the others'",
            gpus - rows.len()
        ));
    }
    let (wiring, pci) = (Some(wiring.unwrap_or_default()), PciTree::flat(gpus));
    Ok(Host { gpus, wiring, nics, pci, is_amd: Some(false), notes, ..Host::default() })
}

/// A second matrix is another host's, or the same one's again. Says so if there is one.
fn keep_first_matrix(rows: &mut Vec<Row>) -> Option<String> {
    let mut matrices = Vec::<BTreeMap<usize, Row>>::new();
    for row in rows.drain(..) {
        match matrices.last_mut().filter(|matrix| !matrix.contains_key(&row.gpu)) {
            Some(matrix) => _ = matrix.insert(row.gpu, row),
            None => matrices.push(BTreeMap::from([(row.gpu, row)])),
        }
    }
    let (count, first) = (matrices.len(), matrices.first()?);
    let differs =
        |other: &&BTreeMap<_, Row>| !other.values().map(|row| &row.cells).eq(first.values().map(|row| &row.cells));
    let unlike = matrices.iter().find(differs).and_then(|other| other.values().map(|row| row.line).min());
    let doubt = unlike.map(|line| format!(", though that on line {line} differs")).unwrap_or_default();
    rows.extend(matrices.swap_remove(0).into_values());
    (count > 1).then(|| {
        format!(
            "this has {count} matrices, and only the first is read{doubt}: --hosts {count} puts so many of it on rails"
        )
    })
}

/// `NV12` is the links of a pair that is wired directly, but of a whole GPU behind a switch. They cannot be a pair's if a
/// GPU would then have more than any has.
fn wiring(
    gpus: usize,
    pairs: &[([usize; 2], Option<Cell>)],
    gpu: Option<&Gpu>,
    notes: &mut Vec<String>,
) -> Result<Wiring> {
    let gpu = gpu.filter(|gpu| gpu.architecture.is_some());
    let mut known = pairs.iter().filter_map(|pair| pair.1);
    let common = known.next().filter(|&first| known.all(|cell| cell == first));
    if let Some(Cell::Links(count)) = common {
        if count * (gpus - 1) > gpu.map_or(MOST_LINKS, |gpu| gpu.links as usize) {
            return Ok(Wiring { switch_links: count as u32, direct: Vec::new() });
        }
        let is_in_doubt = gpu.is_none() && gpus > 2 && count >= 6;
        notes.extend(is_in_doubt.then(|| {
            format!("NV{count} is taken to be each pair's links, and not each GPU's to a switch: --gpu decides")
        }));
    }
    let link = |&([a, b], cell): &([usize; 2], Option<Cell>)| match cell.or(common) {
        Some(Cell::Links(count)) => Some(Ok([a, b, count])).filter(|_| count > 0),
        Some(_) => None,
        None => {
            Some(Err(Fault::new(format!("neither GPU{a} nor GPU{b} has a row, so their links are unknown"), REMEDY)))
        }
    };
    Ok(Wiring { switch_links: 0, direct: pairs.iter().filter_map(link).collect::<Result<_>>()? })
}
