//! Reports for performance engineers: where the cycles go, and what to change.

use std::path::Path;

use waferc_fabric::artifact;
use waferc_report::mesh;

use crate::files::{self, MIB};
use crate::{Arrays, Artifact, Diagnostic, Error, Mapping, Run, RunOptions, Study};

const MAX_BUILD_BYTES: u64 = 2048 * MIB;

/// A report on a mesh or a cluster. Its forms all carry the same facts.
#[derive(Clone, Debug)]
pub struct Report(pub(crate) waferc_report::Report);

/// What changed from one build to another.
#[derive(Clone, Debug)]
pub struct Difference(waferc_report::Difference);

/// By how much one figure may rise from a build to the next. It is read from `[FIGURE=]N[%]`, and the figure is `cycles`
/// unless one is named.
#[derive(Clone, Debug)]
pub struct Threshold {
    figure: String,
    most: f64,
    is_percent: bool,
}

impl std::str::FromStr for Threshold {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (figure, amount) = text.split_once('=').unwrap_or(("cycles", text));
        let (number, is_percent) = amount.trim().strip_suffix('%').map_or((amount, false), |number| (number, true));
        let most = number.trim().parse().ok().filter(|most| (0.0..f64::INFINITY).contains(most));
        let most = most.ok_or("write a share or a count from 0 up, such as 5%, 1000 or peak_sram_bytes=0")?;
        Ok(Self { figure: figure.trim().into(), most, is_percent })
    }
}

impl Artifact {
    /// The predicted report. An artifact does not keep its wafers' defects, so those are taken from `mapping`.
    pub fn report(&self, mapping: &Mapping) -> Result<Report, Error> {
        self.report_with(mapping, &Study::default())
    }

    /// The same, with the options that won in a [study](crate::Model::study) of its model.
    pub fn report_with(&self, mapping: &Mapping, study: &Study) -> Result<Report, Error> {
        self.report_on(None, mapping, study)
    }

    /// Runs as [`stream`](Self::stream) does, and gives the simulated report too. Where there are spare wires, a second run
    /// finds what they cost.
    pub fn profile(&self, items: &[&Arrays], options: &RunOptions, mapping: &Mapping) -> Result<(Run, Report), Error> {
        self.profile_with(items, options, mapping, &Study::default())
    }

    /// The same, with the options that won in a [study](crate::Model::study) of its model.
    pub fn profile_with(
        &self,
        items: &[&Arrays],
        options: &RunOptions,
        mapping: &Mapping,
        study: &Study,
    ) -> Result<(Run, Report), Error> {
        let mut run = self.stream(items, &RunOptions { profiles: true, ..*options })?;
        let mut flawless_cycles = run.cycles;
        let summary = self.summary();
        if summary.spare_links > 0 || summary.relays > 0 {
            let mut flawless = self.clone();
            if let ([only], 1..) = (&mut flawless.compiled.regions[..], summary.relays) {
                only.binding = waferc_fabric::binding::Binding::unbroken(only.binding.wafer, only.height);
            }
            flawless.compiled.target.spare_pitch_cycles = 0;
            flawless_cycles =
                flawless.stream(items, &RunOptions { counters: false, max_cycles: None, ..*options })?.cycles;
        }
        let (counters, Run { cycles, wavelet_hops, .. }) = (&run.profile.take().expect("it was asked for"), &run);
        let (items, cycles, wavelet_hops) = (items.len() as u64, *cycles, *wavelet_hops);
        let report =
            self.report_on(Some(mesh::Run { counters, items, cycles, wavelet_hops, flawless_cycles }), mapping, study)?;
        Ok((run, report))
    }

    fn report_on(&self, run: Option<mesh::Run>, mapping: &Mapping, study: &Study) -> Result<Report, Error> {
        let of_wafers = |defects| self.check(defects).and_then(|()| defects.of_wafers(self.compiled.wafers() as usize));
        let wafers = mapping.defects.as_ref().map(of_wafers).transpose()?;
        let summary = self.summary();
        Ok(Report(waferc_report::Report::of_mesh(&mesh::Build {
            artifact: &self.compiled,
            share_of_peak: summary.share_of_peak(run.map_or(summary.predicted_cycles, |run| run.cycles / run.items)),
            depends_on_data: summary.depends_on_data,
            defects: &Vec::from_iter(wafers.into_iter().flatten().map(|wafer| &wafer.map)),
            peak_flops_per_cycle: summary.peak_flops_per_cycle,
            trials: study.trials.as_ref().or(self.compiled.trials.as_ref()),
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

    /// Names every figure that has risen by more than its threshold.
    pub fn hold_to(&self, thresholds: &[Threshold]) -> Result<(), Error> {
        let (mut faults, [old, new]) = (Vec::new(), self.0.builds());
        for Threshold { figure, most, is_percent } in thresholds {
            let Some((_, [before, after])) = self.0.figures().find(|it| it.0 == figure) else {
                let names = Vec::from_iter(self.0.figures().map(|it| it.0)).join(", ");
                let cause = format!("--max-increase names `{figure}`, which is no figure of these builds");
                return Err(Error::Option { cause, remedy: format!("name one of {names}") });
            };
            let (allowed, unit) = if *is_percent { (most * before as f64 / 100.0, "%") } else { (*most, "") };
            if after.saturating_sub(before) as f64 > allowed {
                let cause =
                    format!("`{figure}` rose from {before} in {old} to {after}, which is by more than {most}{unit}");
                faults.push(Diagnostic::new(new, cause, "look at the ops that differ; or raise --max-increase"));
            }
        }
        if faults.is_empty() { Ok(()) } else { Err(Error::Budget(faults)) }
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
