//! `waferc defects`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use indicatif::HumanCount;
use waferc::{Census, DefectMap, DefectModel};

use crate::summary::counted;
use crate::{Failure, mapping, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Draw a synthetic map; the kinds of defect add up
    Generate(Generate),
    /// Count and draw what a map lists, and find the largest region that it leaves
    Show(Show),
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("kinds").required(true).multiple(true))]
pub struct Generate {
    /// Dead PEs anywhere, as a share of all: 0.001 or 0.1%
    #[arg(long, value_name = "SHARE", value_parser = share, group = "kinds")]
    uniform: Option<f64>,
    /// Dead PEs in clusters, with negative binomial counts
    #[arg(long, value_name = "SHARE", value_parser = share, group = "kinds")]
    clustered: Option<f64>,
    /// The clustering parameter: the lower, the more clustered [default: 0.3]
    #[arg(long, requires = "clustered")]
    alpha: Option<f64>,
    /// Dead PEs that crowd toward the rim
    #[arg(long, value_name = "SHARE", value_parser = share, group = "kinds")]
    edge: Option<f64>,
    /// Curved lines of dead PEs
    #[arg(long, value_name = "N", group = "kinds")]
    scratches: Option<u32>,
    /// Reticles that are dead as a whole
    #[arg(long, value_name = "N", group = "kinds")]
    reticles: Option<u32>,
    /// Dead links anywhere
    #[arg(long, value_name = "SHARE", value_parser = share, group = "kinds")]
    links: Option<f64>,
    /// The wafer's physical size [default: the target's]
    #[arg(long, value_name = "WxH", value_parser = mapping::size)]
    size: Option<[usize; 2]>,
    /// The kind of wafer: wse3 (the default), wse2, or a TOML file
    #[arg(long)]
    target: Option<PathBuf>,
    /// The same seed gives the same map
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The map to write, as CSV if it is named so and otherwise as JSON [default: standard output]
    #[arg(short, long, value_name = "MAP")]
    output: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Show {
    /// A defect map, as JSON or CSV
    map: PathBuf,
    /// The kind of wafer: wse3 (the default), wse2, or a TOML file
    #[arg(long)]
    target: Option<PathBuf>,
    /// Also draw every defect to this file
    #[arg(long, value_name = "FILE.svg")]
    picture: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn main(command: &Command) -> Result<(), Failure> {
    match command {
        Command::Generate(args) => generate(args),
        Command::Show(args) => show(args),
    }
}

fn generate(args: &Generate) -> Result<(), Failure> {
    output::check_paths(&[args.output.as_deref()], &[args.target.as_deref()])?;
    let target = mapping::target(args.target.as_ref())?;
    let mut model = DefectModel::default();
    let shares = [args.uniform, args.clustered, args.edge, args.links].map(Option::unwrap_or_default);
    [model.uniform, model.clustered, model.edge, model.links] = shares;
    [model.scratches, model.reticles] = [args.scratches, args.reticles].map(Option::unwrap_or_default);
    (model.alpha, model.seed) = (args.alpha.unwrap_or(model.alpha), args.seed);
    let map = model.draw(args.size.map_or(target.physical_size(), |size| size.map(|side| side as u32)), &target)?;

    let given = [
        ("uniform", args.uniform),
        ("clustered", args.clustered),
        ("alpha", args.alpha),
        ("edge", args.edge),
        ("scratches", args.scratches.map(f64::from)),
        ("reticles", args.reticles.map(f64::from)),
        ("links", args.links),
    ];
    let mut options: String = given.iter().filter_map(|&(name, value)| Some(format!(" --{name} {}", value?))).collect();
    options.extend(args.size.map(|[width, height]| format!(" --size {width}x{height}")));
    options.extend(args.target.as_ref().map(|target| format!(" --target {}", target.display())));
    let note = format!("Synthetic and not measured: waferc defects generate{options} --seed {}", args.seed);
    let Some(path) = &args.output else { return output::print(|out| out.write_all(map.to_json(&note).as_bytes())) };
    let text = if has_extension(path, "csv") { map.to_csv(&note, &target) } else { Some(map.to_json(&note)) };
    let cause = "a CSV map can hold neither dead links nor a size other than the target's\n  help: name it .json";
    let text = text.ok_or_else(|| Failure::Usage(format!("{}: {cause}", path.display())))?;
    Ok(waferc::write_atomically(path, text.as_bytes())?)
}

fn show(args: &Show) -> Result<(), Failure> {
    output::check_paths(&[args.picture.as_deref()], &[Some(&args.map), args.target.as_deref()])?;
    if let Some(path) = args.picture.as_ref().filter(|path| path.extension().is_some() && !has_extension(path, "svg")) {
        return Err(Failure::Usage(format!("{}: the picture is SVG\n  help: name it .svg", path.display())));
    }
    let target = mapping::target(args.target.as_ref())?;
    let map = DefectMap::open(&args.map, &target)?;
    let survey = map.survey(&target);
    args.picture.iter().try_for_each(|path| waferc::write_atomically(path, survey.to_svg().as_bytes()))?;
    if args.json {
        return output::print_json(&survey.census());
    }
    output::print(|out| write(out, &survey.census()).and_then(|()| out.write_all(survey.to_text().as_bytes())))
}

fn write(out: &mut dyn Write, census: &Census) -> io::Result<()> {
    let Census { width, height, limit: [columns, rows], .. } = *census;
    let count = |count: usize, noun| counted(count as u64, noun);
    writeln!(out, "a wafer of {width}x{height} PEs")?;
    let lists = [count(census.dead_pes, "PE"), count(census.dead_links, "link"), count(census.dead_rects, "rectangle")];
    writeln!(out, "  dead            {}: {:.3}% of all PEs", lists.join(", "), 100.0 * census.dead_share)?;
    writeln!(out, "  live            {}", counted(census.live_pes, "PE"))?;
    writeln!(out, "  worst row       {}", count(census.worst_row, "dead PE"))?;
    writeln!(out, "  holes           {}, of {}", HumanCount(census.holes as u64), counted(census.hole_pes, "PE"))?;
    let Some([width, height]) = census.largest_region else { return writeln!(out, "  largest region  none") };
    let share = 100.0 * f64::from(width * height) / f64::from(columns * rows);
    writeln!(out, "  largest region  {width}x{height}: {share:.1}% of the {columns}x{rows} that may be in use")?;
    match census.relays {
        0 => Ok(()),
        relays => {
            writeln!(out, "  its relays      {}, with {}", counted(relays, "PE"), count(census.relay_rows, "whole row"))
        }
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn share(text: &str) -> Result<f64, &'static str> {
    // Read with an exponent, 0.7% is exactly the number that 0.007 is.
    let number =
        text.trim().strip_suffix('%').map_or(text.trim().to_owned(), |percent| format!("{}e-2", percent.trim()));
    number.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("write a share such as 0.001 or 0.1%")
}
