//! The summary of a compile or a run. Every count of cycles says whether it is simulated or predicted.

use std::io::{self, Write};

use indicatif::HumanCount;
use serde::Serialize;
use waferc::{Artifact, Comparison, Run, Summary};

use crate::{Failure, output};

const SHOWN_GUESSES: usize = 3;

/// What a run adds to the summary.
#[derive(Clone, Copy)]
pub struct Simulated<'a> {
    pub run: &'a Run,
    pub is_timed: bool,
    /// Present if results were expected.
    pub comparisons: Option<&'a [Comparison]>,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    summary: Summary,
    #[serde(flatten)]
    run: Option<RunReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    matches: Option<bool>,
}

#[derive(Serialize)]
struct RunReport {
    cycles: u64,
    io_cycles: u64,
    wavelet_hops: u64,
    share_of_peak: f64,
    #[serde(flatten)]
    stream: Option<Stream>,
}

#[derive(Clone, Copy, Serialize)]
struct Stream {
    items: usize,
    latency_cycles: u64,
    /// From one item's end to the next's, on average, with its host I/O.
    interval_cycles: f64,
}

impl Stream {
    fn of(run: &Run) -> Option<Self> {
        let interval_cycles = run.interval_cycles()?;
        Some(Self { items: run.finishes.len(), latency_cycles: run.finishes[0], interval_cycles })
    }
}

pub fn print(artifact: &Artifact, simulated: Option<Simulated>, json: bool) -> Result<(), Failure> {
    let summary = artifact.summary();
    if !json {
        return output::print(|out| write(out, &summary, simulated));
    }
    let run = simulated.filter(|it| it.is_timed).map(|Simulated { run, .. }| RunReport {
        cycles: run.cycles,
        io_cycles: run.io_cycles,
        wavelet_hops: run.wavelet_hops,
        share_of_peak: summary.share_of_peak(run.cycles / run.finishes.len().max(1) as u64),
        stream: Stream::of(run),
    });
    let matches = simulated.and_then(|it| it.comparisons).map(|all| all.iter().all(|it| it.differing == 0));
    output::print_json(&Report { summary, run, matches })
}

pub fn write(out: &mut dyn Write, summary: &Summary, simulated: Option<Simulated>) -> io::Result<()> {
    let (comparisons, simulated) = (simulated.and_then(|it| it.comparisons), simulated.filter(|it| it.is_timed));
    writeln!(out, "{} on {}", summary.name, summary.target)?;
    let mut row = |label: &str, text: String| writeln!(out, "  {label:<10}{text}");
    let (cycles, label) = simulated.map_or((summary.predicted_cycles, "predicted"), |it| (it.run.cycles, "simulated"));
    let micros = cycles as f64 / f64::from(summary.clock_mhz);
    let stream = simulated.and_then(|it| Stream::of(it.run));
    let predicted =
        format!("; {} predicted{}", HumanCount(summary.predicted_cycles), stream.map_or("", |_| " for one item"));
    let beside = simulated.map_or("", |_| &predicted);
    row("cycles", format!("{} {label} ({micros:.2} us at {} MHz){beside}", HumanCount(cycles), summary.clock_mhz))?;
    if let Some(Stream { items, latency_cycles, interval_cycles }) = stream {
        let rate = HumanCount((1e6 * f64::from(summary.clock_mhz) / interval_cycles) as u64);
        let [latency, interval] = [latency_cycles, interval_cycles.round() as u64].map(HumanCount);
        row(
            "stream",
            format!(
                "{items} items: the first in {latency} cycles, then one in {interval} with its I/O ({rate} a second), simulated"
            ),
        )?;
    }
    for guess in summary.guesses.iter().take(SHOWN_GUESSES) {
        row("guessed", guess.clone())?;
    }
    if let Some(more @ 1..) = summary.guesses.len().checked_sub(SHOWN_GUESSES) {
        row("guessed", format!("{more} more, which --json lists"))?;
    }
    if let Some(worst) = summary.worst_case_cycles.filter(|_| summary.depends_on_data) {
        row("at worst", format!("{} predicted", counted(worst, "cycle")))?;
    }

    let alike = |run: &[[usize; 2]]| {
        let count = if run.len() > 1 { format!("{} of ", run.len()) } else { String::new() };
        format!("{count}{}x{}", run[0][0], run[0][1])
    };
    let sizes: Vec<_> = summary.region_sizes.chunk_by(PartialEq::eq).map(alike).collect();
    let wafers = if summary.wafers > 1 { format!(", on {} wafers", summary.wafers) } else { String::new() };
    let repaired = match (counted(summary.spare_links as u64, "link"), summary.relays) {
        (_, 0) if summary.spare_links == 0 => String::new(),
        (links, 0) => format!(", with {links} on spare wires"),
        (links, relays) => format!(", with {links} on spare wires and {}", counted(relays, "relay")),
    };
    row("PEs", format!("{} in {}{wafers}{repaired}", HumanCount(summary.pes), sizes.join(", ")))?;
    let (share, flops) = (
        100.0 * summary.share_of_peak(cycles / stream.map_or(1, |it| it.items as u64)),
        counted(summary.flops, "flop"),
    );
    let label = if summary.depends_on_data { "predicted" } else { label };
    row(
        "peak",
        format!("{share:.1}% {label}, for {flops} at up to {} a cycle", HumanCount(summary.peak_flops_per_cycle)),
    )?;
    let [used, whole, code] = [summary.peak_sram_bytes, summary.sram_bytes.into(), summary.code_bytes].map(HumanCount);
    row("SRAM", format!("{used} of {whole} bytes a PE, with {code} of code"))?;
    if summary.streamed_bytes > 0 {
        row("streamed", format!("{} of weights, from the host in each call", counted(summary.streamed_bytes, "byte")))?;
    }
    row("colours", format!("{} of {}", summary.colors, summary.usable_colors))?;
    let (uses, cost) = (counted(summary.exchanges, "use"), HumanCount(summary.predicted_exchange_cycles));
    let exchange = format!("{uses} of the general exchange, {cost} cycles predicted");
    row("exchange", if summary.exchanges == 0 { "the general exchange is not used".to_owned() } else { exchange })?;

    if let Some(Simulated { run, .. }) = simulated {
        row("traffic", format!("{} simulated", counted(run.wavelet_hops, "wavelet hop")))?;
        row("host I/O", format!("{} more, to load and read back", counted(run.io_cycles, "cycle")))?;
    }
    comparisons.map_or(Ok(()), |comparisons| row("results", verdict(comparisons)))
}

pub fn verdict(comparisons: &[Comparison]) -> String {
    let matching = comparisons.iter().filter(|comparison| comparison.differing == 0).count();
    let largest = comparisons.iter().map(|comparison| comparison.largest_error).fold(0.0, f64::max);
    format!("{matching} of {} as expected (largest error {largest:.1e})", comparisons.len())
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}
