//! The times that nccl-tests prints, as people save them, or the same in a table with named columns.
//!
//! Launchers put tags before lines, and NCCL's own log breaks into them. So a row is found by the name of its type, and
//! its time by the bandwidth that follows, which must be its size over that time.

use std::collections::BTreeMap;

use crate::job::MOST_BYTES;
use crate::topology::MOST_GPUS;
use crate::{Fault, Kind, Result, decode, tables};

const REMEDY: &str = "give all that a test such as `all_reduce_perf -b 8 -e 8G -f 2` prints, from `# Using devices` on";
const COLUMNS: [&str; 5] = ["collective", "nodes", "ranks", "size_bytes", "time_us"];
const TYPES: [&str; 12] =
    ["int8", "uint8", "int32", "uint32", "int64", "uint64", "half", "float", "double", "bfloat16", "f8e4m3", "f8e5m2"];

/// One of nccl-tests' programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Collective(Kind),
    /// Each rank sends to the next.
    SendReceive,
}

/// Longer names come before those that they contain. The programs with no test here are not modelled.
const PROGRAMS: [(&str, Option<Test>); 11] = [
    ("alltoallv", None),
    ("allreduce", Some(Test::Collective(Kind::AllReduce))),
    ("allgather", Some(Test::Collective(Kind::AllGather))),
    ("reducescatter", Some(Test::Collective(Kind::ReduceScatter))),
    ("alltoall", Some(Test::Collective(Kind::AllToAll))),
    ("broadcast", Some(Test::Collective(Kind::Broadcast))),
    ("reduce", Some(Test::Collective(Kind::Reduce))),
    ("sendrecv", Some(Test::SendReceive)),
    ("gather", None),
    ("scatter", None),
    ("hypercube", None),
];

impl std::fmt::Display for Test {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Collective(kind) => kind.fmt(f),
            Self::SendReceive => f.write_str("send-receive"),
        }
    }
}

/// The times of one test on one set of GPUs.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    /// The line of its first row.
    pub line: usize,
    pub test: Test,
    pub hosts: usize,
    pub ranks: usize,
    /// The GPU as the driver names it.
    pub device: Option<String>,
    /// Each size in bytes, and its time out of place in microseconds.
    pub points: Vec<(u64, f64)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sweeps {
    pub sweeps: Vec<Sweep>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

struct Device {
    group: usize,
    host: String,
    name: String,
}

struct Row {
    line: usize,
    bytes: u64,
    is_reduction: bool,
    is_rooted: bool,
    /// The time, the algorithm's bandwidth and the bus's.
    figures: Option<[f64; 3]>,
}

/// What one run of one program has printed.
#[derive(Default)]
struct Run {
    program: Option<(&'static str, Option<Test>)>,
    devices: BTreeMap<usize, Device>,
    rows: Vec<Row>,
}

fn program(text: &str) -> Option<(&'static str, Option<Test>)> {
    let letters = text.to_lowercase().replace(['_', '-', ' '], "");
    PROGRAMS.into_iter().find(|(name, _)| letters.contains(name))
}

/// `Rank 3 Group 0 Pid 17 on HOST device 3 [0x5d] NAME`. Older versions have no group.
fn device(words: &[&str]) -> Option<(usize, Device)> {
    let after = |key: &str| Some(&words[words.iter().position(|word| word.eq_ignore_ascii_case(key))? + 1..]);
    after("pid")?;
    let group = after("group").and_then(|rest| rest.first()?.parse().ok()).unwrap_or(0);
    let (host, name) = ((*after("on")?.first()?).to_owned(), after("device")?.get(2..).unwrap_or_default().join(" "));
    Some((after("rank")?.first()?.parse().ok()?, Device { group, host, name }))
}

fn figures(words: &[&str], bytes: u64) -> Option<[f64; 3]> {
    words.windows(3).find_map(|three| {
        let [time, algorithm, bus]: [f64; 3] = [three[0].parse().ok()?, three[1].parse().ok()?, three[2].parse().ok()?];
        let is_rate = (bytes as f64 / time / 1e3 - algorithm).abs() <= 0.011 + 0.01 * algorithm;
        (time > 0.0 && (time + algorithm).is_finite() && is_rate).then_some([time, algorithm, bus])
    })
}

fn row(line: usize, words: &[&str]) -> Option<Row> {
    let at = words.iter().position(|word| TYPES.iter().any(|name| word.eq_ignore_ascii_case(name)))?;
    let [.., size, count] = words[..at] else { return None };
    let bytes = count.parse::<u64>().and(size.parse()).ok()?;
    let rest = &words[at + 1..];
    let operation = rest.first().filter(|word| word.starts_with(char::is_alphabetic));
    let root = rest.get(usize::from(operation.is_some())).and_then(|word| word.parse::<u32>().ok());
    Some(Row {
        line,
        bytes,
        is_reduction: operation.is_some_and(|word| !word.eq_ignore_ascii_case("none")),
        // A long time is printed without a point, but is then followed by its bandwidth.
        is_rooted: root.is_some_and(|root| figures(rest, bytes).is_none_or(|[time, ..]| time != f64::from(root))),
        figures: figures(rest, bytes),
    })
}

fn runs(text: &str) -> Vec<Run> {
    let mut runs = vec![Run::default()];
    for (line, text) in (1..).zip(text.lines()) {
        let words =
            Vec::from_iter(text.split(|c: char| c.is_whitespace() || "#|:".contains(c)).filter(|it| !it.is_empty()));
        let is_aside = ["concluded", "NCCL INFO", "NCCL WARN"].iter().any(|mark| text.contains(mark));
        let named = words.iter().filter_map(|word| word.rsplit('/').next()?.split_once("_perf"));
        let named = named.filter(|_| !is_aside).find_map(|(name, _)| program(name));
        let device = device(&Vec::from_iter(text.split([' ', '\t', '#']).filter(|it| !it.is_empty())));
        if (named.is_some() || device.is_some()) && runs.last().is_some_and(|run| !run.rows.is_empty()) {
            runs.push(Run::default());
        }
        let run = runs.last_mut().expect("there is one");
        run.program = named.or(run.program);
        run.devices.extend(device);
        match (row(line, &words), run.rows.last_mut()) {
            (Some(row), _) => run.rows.push(row),
            (None, Some(last)) if last.figures.is_none() && !is_aside => last.figures = figures(&words, last.bytes),
            _ => {}
        }
    }
    runs.retain(|run| !run.rows.is_empty());
    runs
}

impl Run {
    /// The hosts and the ranks of the first group. A paste may leave out ranks, if it shows where each host starts.
    fn size(&self) -> Result<[usize; 2], &'static str> {
        let group = self.devices.values().next().ok_or("no `Rank` lines say which GPUs ran this test")?.group;
        let own = Vec::from_iter(self.devices.iter().filter(|(_, it)| it.group == group));
        let mut hosts = BTreeMap::<&str, Vec<usize>>::new();
        own.iter().for_each(|&(&rank, it)| hosts.entry(&it.host).or_default().push(rank));
        let listed = self.devices.keys().last().map_or(0, |last| last.saturating_add(1));
        let ranks = if own.len() < self.devices.len() { own.len() } else { listed };
        let each = ranks / hosts.len();
        let is_whole = |ranks: &Vec<usize>| ranks.len() == each || own.len() < listed && ranks[0].is_multiple_of(each);
        let is_even = each * hosts.len() == ranks && hosts.values().all(is_whole);
        is_even.then_some([hosts.len(), ranks]).ok_or("the `Rank` lines do not show hosts with equal numbers of GPUs")
    }

    /// The program, from the columns that differ among them. An all-gather prints just what an all-to-all does.
    fn infer(&self, ranks: usize) -> Option<Test> {
        let (row, [_, algorithm, bus]) =
            self.rows.iter().filter_map(|row| Some((row, row.figures?))).max_by_key(|it| it.0.bytes)?;
        let is_near = |factor: f64| algorithm >= 0.5 && (bus - factor * algorithm).abs() <= 0.02 + 0.002 * bus;
        let part = (ranks - 1) as f64 / ranks as f64;
        let kind = match (row.is_reduction, row.is_rooted) {
            (true, false) if is_near(2.0 * part) => Kind::AllReduce,
            (true, false) if is_near(part) => Kind::ReduceScatter,
            (true, true) if is_near(1.0) => Kind::Reduce,
            (false, true) if is_near(1.0) => Kind::Broadcast,
            _ => return None,
        };
        Some(Test::Collective(kind))
    }

    fn sweep(&self, file_name: &str, notes: &mut Vec<String>) -> Result<Option<Sweep>> {
        let line = self.rows[0].line;
        let [hosts, ranks] = self.size().map_err(|cause| Fault::new(cause, REMEDY).at(line))?;
        let inferred = || self.infer(ranks).map(|test| ("", Some(test)));
        let Some((name, test)) = self.program.or_else(inferred).or_else(|| program(file_name)) else {
            let remedy =
                "put the program's name on a line above the table, as in `# all_gather_perf`, or in the file's name";
            return Err(Fault::new("nothing says which collective this table times", remedy).at(line));
        };
        let Some(test) = test else {
            notes.push(format!("line {line}: {name}_perf is not modelled, so its table is left out"));
            return Ok(None);
        };
        // A size too small to divide among the ranks is printed as 0, and moves nothing.
        let rows = self.rows.iter().filter(|row| row.bytes > 0);
        let cut = rows.clone().filter(|row| row.figures.is_none());
        notes.extend(
            cut.map(|row| format!("line {}: no time and bandwidth fit this size, so it is left out", row.line)),
        );
        let points = Vec::from_iter(rows.filter_map(|row| Some((row.bytes, row.figures?[0]))));
        let device = self.devices.values().next().map(|it| it.name.clone()).filter(|name| !name.is_empty());
        Ok((!points.is_empty()).then_some(Sweep { line, test, hosts, ranks, device, points }))
    }
}

fn from_table(rows: Vec<(usize, [String; 5])>) -> Result<Vec<Sweep>> {
    let mut sweeps = Vec::<Sweep>::new();
    for (line, [name, hosts, ranks, bytes, time]) in rows {
        let fault = |cell: &str, what: &str| {
            Fault::new(format!("`{cell:.40}` is no {what}"), format!("fill the columns {}", COLUMNS.join(", ")))
                .at(line)
        };
        let test = program(&name).and_then(|it| it.1).ok_or_else(|| fault(&name, "collective that is modelled"))?;
        let count = |cell: &str| tables::count(cell).filter(|&it| it > 0).ok_or_else(|| fault(cell, "count"));
        let (hosts, ranks) = (count(&hosts)? as usize, count(&ranks)? as usize);
        let time_us = time.replace(',', ".").parse().ok().filter(|time: &f64| *time > 0.0 && time.is_finite());
        let point = (count(&bytes)?, time_us.ok_or_else(|| fault(&time, "time"))?);
        match sweeps.iter_mut().find(|it| (it.test, it.hosts, it.ranks) == (test, hosts, ranks)) {
            Some(sweep) => sweep.points.push(point),
            None => sweeps.push(Sweep { line, test, hosts, ranks, device: None, points: vec![point] }),
        }
    }
    Ok(sweeps)
}

/// Reads every table of a file. Its name says which collective was timed, if nothing in it does.
pub fn read(bytes: &[u8], file_name: &str) -> Result<Sweeps> {
    let (text, mut found) = (decode(bytes, REMEDY)?, Sweeps::default());
    match tables::named_columns(&text, COLUMNS.map(|name| move |cell: &str| cell == name)) {
        Some(rows) => found.sweeps = from_table(rows)?,
        None => runs(&text)
            .iter()
            .try_for_each(|run| run.sweep(file_name, &mut found.notes).map(|it| found.sweeps.extend(it)))?,
    }
    for sweep in &mut found.sweeps {
        let Sweep { line, hosts, ranks, .. } = *sweep;
        if !(2..=MOST_GPUS).contains(&ranks) || !ranks.is_multiple_of(hosts) {
            let remedy = format!(
                "run it on 2 to {MOST_GPUS} GPUs, with as many on each host; between hosts it must be built with MPI=1"
            );
            return Err(Fault::new(format!("this test has {ranks} ranks on {hosts} hosts"), remedy).at(line));
        }
        if sweep.points.iter().any(|point| point.0 > MOST_BYTES) {
            return Err(Fault::new(format!("this table has a size of over {MOST_BYTES} bytes"), REMEDY).at(line));
        }
        sweep.points.sort_by_key(|point| point.0);
    }
    if found.sweeps.is_empty() {
        let notes = String::from_iter(found.notes.first().map(|note| format!("; {note}")));
        return Err(Fault::new(format!("this has no times from nccl-tests that can be used{notes}"), REMEDY));
    }
    Ok(found)
}
