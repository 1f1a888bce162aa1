//! Reports for performance engineers: where the cycles go, and what to change.

use std::path::Path;

use waferc_fabric::artifact;
use waferc_report::mesh;

use crate::files::{self, MIB};
use crate::{Arrays, Artifact, Diagnostic, Error, Mapping, Run, RunOptions};

const MAX_BUILD_BYTES: u64 = 2048 * MIB;

/// A report on a mesh or a cluster. Its forms all carry the same facts.
#[derive(Clone, Debug)]
pub struct Report(pub(crate) waferc_report::Report);

/// What changed from one build to another.
#[derive(Clone, Debug)]
pub struct Difference(waferc_report::Difference);

impl Artifact {
    /// The predicted report. An artifact keeps neither its wafers' defects nor whether it has fast math, so those are taken
    /// from `mapping`.
    pub fn report(&self, mapping: &Mapping) -> Result<Report, Error> {
        self.report_on(None, mapping)
    }

    /// Runs as [`stream`](Self::stream) does, and gives the simulated report too. Where there are spare wires, a second run
    /// finds what they cost.
    pub fn profile(&self, items: &[&Arrays], options: &RunOptions, mapping: &Mapping) -> Result<(Run, Report), Error> {
        let mut run = self.stream(items, &RunOptions { profiles: true, ..*options })?;
        let mut flawless_cycles = run.cycles;
        if self.summary().spare_links > 0 {
            let mut flawless = self.clone();
            flawless.compiled.target.spare_pitch_cycles = 0;
            flawless_cycles =
                flawless.stream(items, &RunOptions { counters: false, max_cycles: None, ..*options })?.cycles;
        }
        let (counters, Run { cycles, wavelet_hops, .. }) = (&run.profile.take().expect("it was asked for"), &run);
        let (items, cycles, wavelet_hops) = (items.len() as u64, *cycles, *wavelet_hops);
        let report =
            self.report_on(Some(mesh::Run { counters, items, cycles, wavelet_hops, flawless_cycles }), mapping)?;
        Ok((run, report))
    }

    fn report_on(&self, run: Option<mesh::Run>, mapping: &Mapping) -> Result<Report, Error> {
        let of_wafers = |defects| self.check(defects).and_then(|()| defects.of_wafers(self.compiled.wafers() as usize));
        let wafers = mapping.defects.as_ref().map(of_wafers).transpose()?;
        let summary = self.summary();
        Ok(Report(waferc_report::Report::of_mesh(&mesh::Build {
            artifact: &self.compiled,
            share_of_peak: summary.share_of_peak(run.map_or(summary.predicted_cycles, |run| run.cycles / run.items)),
            depends_on_data: summary.depends_on_data,
            defects: &Vec::from_iter(wafers.into_iter().flatten().map(|wafer| &wafer.map)),
            fast_math: mapping.fast_math,
            run,
        })))
    }
}

impl Report {
    /// The predicted report of an artifact, or a report that was saved as JSON, whose page then has no map.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, remedy) = (path.as_ref(), "give an artifact from `waferc compile`, or the JSON that --report wrote");
        let bytes = files::read(path, MAX_BUILD_BYTES)?;
        if artifact::Artifact::sniff(&bytes) {
            return Artifact::decode(path, &bytes)?.report(&Mapping::default());
        }
        let report = waferc_report::Report::from_json(files::text(path, &bytes, remedy)?.as_bytes());
        report.map(Self).map_err(|cause| Error::Format(Diagnostic::new(path, cause, remedy)))
    }

    /// One page, which loads nothing else.
    pub fn html(&self) -> String {
        self.0.html()
    }

    /// Short enough for a pull request.
    pub fn markdown(&self) -> String {
        self.0.markdown()
    }

    pub fn json(&self) -> String {
        self.0.json()
    }

    /// Its timeline in Chrome's trace format, which Perfetto opens.
    pub fn trace(&self) -> String {
        self.0.trace()
    }

    /// The JSON Schema of [`json`](Self::json).
    pub fn schema() -> String {
        waferc_report::schema()
    }
}

impl Difference {
    /// From the first report to the second, each with the name of its build.
    pub fn new(builds: [(&str, &Report); 2]) -> Result<Self, Error> {
        waferc_report::Difference::new(builds.map(|(name, report)| (name, &report.0))).map(Self).map_err(|cause| {
            let remedy = "give two artifacts, or the JSON reports of two runs";
            Error::Format(Diagnostic::new(
                builds[1].0,
                format!("cannot be compared with {}: {cause}", builds[0].0),
                remedy,
            ))
        })
    }

    pub fn html(&self) -> String {
        self.0.html()
    }

    pub fn markdown(&self) -> String {
        self.0.markdown()
    }

    pub fn json(&self) -> String {
        self.0.json()
    }
}

/// In columns, for a terminal.
impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.text())
    }
}
