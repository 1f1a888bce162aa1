//! `waferc cluster collective`.

use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;
use waferc::cluster::{Algorithm, Kind, Load, Request, Summary};

use super::{ClusterArgs, one_of, scaled};
use crate::report::ReportArgs;
use crate::summary::counted;
use crate::{Failure, output};

#[derive(clap::Args)]
#[command(mut_arg("topology", |it| it.required(true)))]
pub struct Args {
    /// broadcast or reduce, rooted at rank 0; all-reduce, all-gather, reduce-scatter, all-to-all, dispatch or combine
    #[arg(value_parser = kind)]
    kind: Kind,
    /// The whole buffer of one rank, as in nccl-tests, such as 1048576 or 1M; with --routing, a token's size
    #[arg(long, value_name = "N", value_parser = bytes, required_unless_present = "traffic")]
    bytes: Option<u64>,
    /// For all-to-all: a row for each source, with the bytes that it sends to each rank
    #[arg(long, value_name = "CSV", conflicts_with_all = ["bytes", "routing"])]
    traffic: Option<PathBuf>,
    /// For dispatch and combine: a row for each token, with its source rank and then its destination ranks
    #[arg(long, value_name = "CSV")]
    routing: Option<PathBuf>,
    /// nccl, waferc's own, or auto for the faster
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = one_of::<Algorithm>("auto, nccl or own"))]
    algorithm: Algorithm,
    /// Cut each rank's part into so many chunks; without it the best number is searched for
    #[arg(long, value_name = "C", value_parser = clap::value_parser!(u16).range(1..=1024))]
    chunks: Option<u16>,
    /// A message of up to so many bytes takes one path [default: 1000000]
    #[arg(long, value_name = "N")]
    one_path_bytes: Option<u32>,
    /// Take links at their nominal rate, and software as free, to compare with bounds
    #[arg(long)]
    line_rate: bool,
    /// Write a row for each hop of each chunk
    #[arg(long, value_name = "CSV")]
    schedule: Option<PathBuf>,
    /// Write the schedule as MSCCL's XML
    #[arg(long, value_name = "XML")]
    msccl: Option<PathBuf>,
    /// Write a CUDA project that runs it
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Run that project on the CPU, and check every rank's result
    #[arg(long)]
    emulate: bool,
    #[command(flatten)]
    reports: ReportArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    cluster: ClusterArgs,
}

fn kind(text: &str) -> Result<Kind, &'static str> {
    let known = text.replace('_', "-").parse().ok().or(text.eq_ignore_ascii_case("alltoall").then_some(Kind::AllToAll));
    known.ok_or("use broadcast, reduce, all-reduce, all-gather, reduce-scatter, all-to-all, dispatch or combine")
}

/// As in nccl-tests, K, M and G are powers of 1,024.
fn bytes(text: &str) -> Result<u64, &'static str> {
    let (number, unit) =
        text.trim().split_at(text.trim().find(|c: char| !c.is_ascii_digit()).unwrap_or(text.trim().len()));
    let power = ["", "k", "m", "g"].iter().position(|it| unit.trim().to_lowercase().trim_end_matches("ib") == *it);
    let bytes = number.parse::<u64>().ok().zip(power).and_then(|(number, power)| number.checked_mul(1 << (10 * power)));
    bytes.ok_or("write a whole number of bytes, perhaps with K, M or G for powers of 1024")
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    summary: &'a Summary,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    emulated: bool,
}

pub fn main(args: &Args) -> Result<(), Failure> {
    let tables = [&args.traffic, &args.routing].map(Option::as_deref);
    let read = Vec::from_iter(args.cluster.paths().map(Some).chain(tables));
    let written = [args.schedule.as_deref(), args.msccl.as_deref()].into_iter().chain(args.reports.paths());
    output::check_paths(&Vec::from_iter(written), &read)?;
    let topology = args.cluster.open()?.expect("it is required");
    let mut request = Request::new(args.kind, args.bytes.unwrap_or(0));
    let routing = args.routing.clone().map(|path| Load::Routing(path, args.bytes.unwrap_or(0)));
    request.load = args.traffic.clone().map(Load::Traffic).or(routing).unwrap_or(request.load);
    if args.algorithm == Algorithm::Nccl && args.chunks.is_some() {
        output::tell("note", "--chunks does not change what NCCL does");
    }
    // Only a schedule of ours has chunks, or can be written out.
    let needs_own = args.chunks.is_some() || args.schedule.is_some() || args.msccl.is_some();
    request.algorithm = if args.algorithm == Algorithm::Auto && needs_own { Algorithm::Own } else { args.algorithm };
    (request.chunks, request.one_path_bytes) = (args.chunks.map(usize::from), args.one_path_bytes);
    (request.rail_only, request.line_rate) = (args.cluster.rail_only, args.line_rate);
    request.for_msccl = args.msccl.is_some();

    let collective = topology.plan(&request)?;
    let schedule = args.schedule.as_ref().map(|path| collective.schedule().map(|text| (path, text))).transpose()?;
    let msccl = args.msccl.as_ref().map(|path| collective.msccl().map(|text| (path, text))).transpose()?;
    args.emulate.then(|| crate::watch::interruptible(|_| collective.emulate(0))).transpose()?;
    args.output.iter().try_for_each(|folder| collective.project()?.save(folder))?;
    schedule.into_iter().chain(msccl).try_for_each(|(path, text)| waferc::write_atomically(path, text.as_bytes()))?;
    args.reports.write(|| Ok(collective.report()))?;
    let report = Report { summary: &collective.summary(), emulated: args.emulate };
    if args.json { output::print_json(&report) } else { output::print(|out| write(out, &report)) }
}

fn write(out: &mut dyn Write, &Report { summary, emulated }: &Report<'_>) -> io::Result<()> {
    let Summary { kind, gpus, algorithm, time_us, bound_us, bound, bottleneck, .. } = summary;
    let [bytes, network, cross] =
        [summary.bytes, summary.network_bytes, summary.cross_rail_bytes].map(|bytes| scaled(bytes as f64, "B"));
    let gpus = counted(*gpus as u64, "GPU");
    writeln!(out, "{kind} of {bytes} among {gpus}\n  time      {time_us:.1} us simulated, by {algorithm}")?;
    match summary.nccl_us {
        Some(nccl_us) if *time_us > 0.0 => {
            writeln!(out, "  NCCL      {nccl_us:.1} us simulated, {:.2} times as long", nccl_us / time_us)?
        }
        Some(_) => {}
        None => writeln!(out, "  NCCL      cannot do this here")?,
    }
    writeln!(out, "  bound     {bound_us:.1} us, set by {bound}\n  held by   {bottleneck}")?;
    writeln!(out, "  network   {network} between domains, of which {cross} to another rail")?;
    if let (Some(rounds), Some(transfers), Some(scratch)) = (summary.rounds, summary.transfers, summary.scratch_bytes) {
        writeln!(
            out,
            "  schedule  {} in {}, with {} of scratch; proved right",
            counted(transfers as u64, "transfer"),
            counted(rounds as u64, "round"),
            scaled(scratch as f64, "B")
        )?;
    }
    if emulated { writeln!(out, "  results   exact on every rank, emulated on the CPU") } else { Ok(()) }
}
