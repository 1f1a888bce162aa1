//! `waferc cluster fit`.

use std::io::{self, Write};
use std::path::PathBuf;

use waferc::cluster::{Errors, Fit, Topology, Transport};

use super::Supplements;
use crate::summary::counted;
use crate::{Failure, output};

#[derive(clap::Args)]
pub struct Args {
    /// What nccl-tests has printed; a file may hold several tests
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The cluster that ran them, if its hosts are not the GPU's usual server
    #[arg(long, value_name = "T")]
    topology: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    supplements: Supplements,
}

pub fn main(args: &Args) -> Result<(), Failure> {
    let mut options = args.supplements.options();
    options.nccl_tests.extend(args.files.iter().cloned());
    let topology =
        args.topology.as_ref().map_or_else(|| Topology::usual(&options), |it| Topology::open(it, &options))?;
    topology.facts().notes.iter().for_each(|note| output::tell("note", note));
    let fit = topology.fit().expect("each file has a test");
    if args.json { output::print_json(fit) } else { output::print(|out| write(out, fit)) }
}

fn write(out: &mut dyn Write, fit: &Fit) -> io::Result<()> {
    let shown = |it: &Errors| format!("{:.1}% median error, and {:.0}% at worst", 100.0 * it.median, 100.0 * it.worst);
    for sweep in &fit.sweeps {
        let [gpus, hosts, times] = [(sweep.ranks, "GPU"), (sweep.hosts, "host"), (sweep.fitted.points, "time")]
            .map(|(count, name)| counted(count as u64, name));
        writeln!(out, "{} among {gpus} on {hosts}, with {times}", sweep.collective)?;
        writeln!(out, "  unfitted  {}\n  fitted    {}", shown(&sweep.unfitted), shown(&sweep.fitted))?;
        if let Some(errors) = &sweep.held_out {
            writeln!(out, "  held out  {}, on every other size", shown(errors))?;
        }
    }
    if fit.sweeps.iter().any(|sweep| sweep.hosts > 1) {
        let Transport { hop_us: [small, _, large], efficiency: [.., share], .. } = fit.software.transport;
        writeln!(
            out,
            "between hosts\n  latency   {small:.1} us for a small message, and {large:.1} us for a large one"
        )?;
        writeln!(out, "  payload   {:.0}% of a NIC's rate", 100.0 * share)?;
    }
    writeln!(out, "To plan with this fit, pass each file as --nccl-tests.")
}
