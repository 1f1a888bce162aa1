//! `waferc diff`.

use std::path::PathBuf;

use waferc::{Difference, Report, Threshold};

use crate::report::{Destination, Format, destination};
use crate::{Failure, output};

#[derive(clap::Args)]
pub struct Args {
    /// An artifact, or the JSON report of a compile or a run
    before: PathBuf,
    /// The same, of the other build
    after: PathBuf,
    /// Also write the differences as .html, .json or .md; may be repeated
    #[arg(long, value_name = "FILE", value_parser = destination())]
    report: Vec<Destination>,
    /// Fail if a figure rises by more than this, such as 5%, 1000 or peak_sram_bytes=0; the default figure is cycles
    #[arg(long, value_name = "[FIGURE=]N[%]")]
    max_increase: Vec<Threshold>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args) -> Result<(), Failure> {
    let written = Vec::from_iter(args.report.iter().map(|it| Some(it.path.as_path())));
    output::check_paths(&written, &[Some(&args.before), Some(&args.after)])?;
    let [before, after] = [&args.before, &args.after].map(|path| path.display().to_string());
    let difference = Difference::new([(&before, &Report::open(&args.before)?), (&after, &Report::open(&args.after)?)])?;
    let verdict = match difference.hold_to(&args.max_increase) {
        Err(fault @ waferc::Error::Option { .. }) => return Err(fault.into()),
        verdict => verdict,
    };
    for Destination { path, format } in &args.report {
        let text = match format {
            Format::Html => difference.html(),
            Format::Json => difference.json(),
            Format::Markdown => difference.markdown(),
        };
        waferc::write_atomically(path, text.as_bytes())?;
    }
    output::print(|out| out.write_all(if args.json { difference.json() } else { difference.to_string() }.as_bytes()))?;
    Ok(verdict?)
}
