//! `waferc route`.

use std::io::{self, Write};
use std::path::PathBuf;

use waferc::{DefectMap, Netlist, Routes};

use crate::summary::counted;
use crate::{Failure, mapping, output};

#[derive(clap::Args)]
pub struct Args {
    /// The mesh and its nets, as JSON
    netlist: PathBuf,
    /// The table of routes to write [default: standard output]
    #[arg(short, long, value_name = "ROUTES.csv")]
    output: Option<PathBuf>,
    /// The kind of wafer, for latencies and seams: wse3 (the default), wse2, or a TOML file
    #[arg(long)]
    target: Option<PathBuf>,
    /// A defect map to route round, as JSON or CSV; the mesh lies in its north-west corner
    #[arg(long, value_name = "MAP")]
    defects: Option<PathBuf>,
    /// Do this many times the usual work before giving up
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1000))]
    effort: u32,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args) -> Result<(), Failure> {
    let inputs = [Some(args.netlist.as_path()), args.target.as_deref(), args.defects.as_deref()];
    output::check_paths(&[args.output.as_deref()], &inputs)?;
    let target = mapping::target(args.target.as_ref())?;
    let mut netlist = Netlist::open(&args.netlist, &target)?;
    if let Some(path) = &args.defects {
        netlist.avoid(&DefectMap::open(path, &target)?)?;
    }
    let routes = netlist.route(args.effort)?;
    args.output.iter().try_for_each(|path| waferc::write_atomically(path, routes.csv().as_bytes()))?;
    if routes.peak_load > 1.0 {
        let load = routes.peak_load;
        output::tell(
            "note",
            format!("a link is asked for {load:.2} words a cycle and carries 1, so its nets will wait"),
        );
    }
    match (&args.output, args.json) {
        (_, true) => output::print_json(&routes),
        (Some(_), false) => output::print(|out| write(out, &routes)),
        (None, false) => output::print(|out| out.write_all(routes.csv().as_bytes())),
    }
}

fn write(out: &mut dyn Write, routes: &Routes) -> io::Result<()> {
    writeln!(out, "{} on {}", counted(routes.nets as u64, "net"), counted(routes.colors as u64, "colour"))?;
    let detours = routes.hops - routes.unhindered_hops;
    writeln!(out, "  length        {}, {detours} of them to get round other nets", counted(routes.hops, "hop"))?;
    writeln!(out, "  longest path  {} (predicted)", counted(routes.longest_cycles.into(), "cycle"))?;
    if routes.peak_load > 0.0 {
        writeln!(out, "  busiest link  {:.2} words a cycle", routes.peak_load)?;
    }
    Ok(())
}
