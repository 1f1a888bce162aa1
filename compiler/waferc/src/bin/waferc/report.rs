//! `--report` and `--trace`, for every subcommand that has them.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use waferc::{Artifact, Error, Mapping, Model, Report, Study, StudyOptions};

#[derive(Clone, Copy)]
pub enum Format {
    Html,
    Json,
    Markdown,
}

/// A file, with the format that its extension asks for.
#[derive(Clone)]
pub struct Destination {
    pub path: PathBuf,
    pub format: Format,
}

pub fn destination() -> impl TypedValueParser<Value = Destination> {
    PathBufValueParser::new().try_map(|path| {
        let format = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("html" | "htm") => Format::Html,
            Some("json") => Format::Json,
            Some("md" | "markdown") => Format::Markdown,
            _ => return Err("its extension chooses the format, so end it in .html, .json or .md"),
        };
        Ok(Destination { path, format })
    })
}

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Write a report of where the time goes and what to change, as .html, .json or .md; may be repeated
    #[arg(long, value_name = "FILE", value_parser = destination())]
    report: Vec<Destination>,
    /// Write the timeline in Chrome's trace format, for Perfetto
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

/// For the subcommands that compile a model.
#[derive(clap::Args)]
pub struct TrialArgs {
    /// Compile at most so many other builds for the report's advice [default: a few seconds' work, or two of a large program]
    #[arg(long, value_name = "N")]
    pub trials: Option<usize>,
}

impl TrialArgs {
    /// Nothing is compiled unless the advice `is_wanted`.
    pub fn study(
        &self,
        is_wanted: bool,
        (model, artifact): (&Model, &Artifact),
        mapping: &Mapping,
        is_stream: bool,
    ) -> Result<Study, Error> {
        let mut options = StudyOptions::default();
        (options.trials, options.is_stream) = (self.trials, is_stream);
        if is_wanted { model.study(artifact, mapping, &options) } else { Ok(Study::default()) }
    }
}

impl ReportArgs {
    pub fn paths(&self) -> impl Iterator<Item = Option<&Path>> {
        self.report.iter().map(|it| &it.path).chain(&self.trace).map(|path| Some(path.as_path()))
    }

    /// A trace holds none.
    pub fn has_advice(&self) -> bool {
        !self.report.is_empty()
    }

    pub fn is_wanted(&self) -> bool {
        self.paths().next().is_some()
    }

    /// The report is made only if a file is asked for.
    pub fn write(&self, report: impl FnOnce() -> Result<Report, Error>) -> Result<(), Error> {
        let Some(report) = self.is_wanted().then(report).transpose()? else { return Ok(()) };
        for Destination { path, format } in &self.report {
            let text = match format {
                Format::Html => report.html(),
                Format::Json => report.json(),
                Format::Markdown => report.markdown(),
            };
            waferc::write_atomically(path, text.as_bytes())?;
        }
        self.trace.iter().try_for_each(|path| waferc::write_atomically(path, report.trace().as_bytes()))
    }
}
