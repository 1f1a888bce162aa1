//! The predicted time of each kernel of a program for GPUs, beside the program's roofline.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::document::{Cell, Document, Headline, Section, Table, bytes, counted, duration, percent};
use crate::facts::Basis::{Exact, Predicted};
pub use crate::facts::Place;

/// Every time is predicted for an H100 SXM.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Kernels {
    pub gpus: usize,
    /// All that a GPU holds, arguments included.
    pub gpu_bytes: u64,
    /// Of a run: all the steps, one after another, and the host's launch and wait.
    pub time_us: f64,
    /// The time of one ideal launch that stores no temporary, and runs at the peak rates.
    pub roofline_us: f64,
    /// In the order of the program.
    pub steps: Vec<Step>,
}

/// A kernel, a copy or a library's call, with the figures of one of its runs.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// A kernel's name in `model.cu`, or a library's.
    pub name: String,
    #[serde(flatten)]
    pub place: Place,
    /// How often it is expected to run.
    pub runs: f64,
    pub launches: u64,
    /// Those that it reads and writes or, for a collective, that a rank sends.
    pub bytes: u64,
    pub flops: u64,
    /// Its share, up to 1, of the threads that would keep the GPU busy.
    pub occupancy: f64,
    pub time_us: f64,
}

impl Step {
    pub(crate) fn total_us(&self) -> f64 {
        self.runs * self.time_us
    }
}

impl Kernels {
    pub(crate) fn document(&self, name: &str) -> Document {
        let longest = self.steps.iter().rev().max_by(|a, b| a.total_us().total_cmp(&b.total_us())).map(|it| {
            let detail = format!(
                "{} of the time, for {} at {}",
                percent(it.total_us() / self.time_us),
                it.place.short_op(),
                it.place
            );
            Headline::new("Longest step", it.name.clone(), detail, Predicted, "kernels")
        });
        let memory = Headline::new("Memory", bytes(self.gpu_bytes as f64), "on each GPU".into(), Exact, "kernels");
        Document {
            title: format!("{name} on cuda"),
            subtitle: format!("{} on {}", counted(self.steps.len(), "step"), counted(self.gpus, "GPU")),
            headlines: self.headlines().into_iter().chain(longest).chain([memory]).collect(),
            sections: vec![self.section()],
            ..Document::default()
        }
    }

    pub(crate) fn headlines(&self) -> [Headline; 2] {
        let ratio = format!("for one ideal launch; a run takes {:.2} times that", self.time_us / self.roofline_us);
        [
            Headline::new("Time of a run", duration(self.time_us), "on an H100 SXM".into(), Predicted, "kernels"),
            Headline::new("Roofline", duration(self.roofline_us), ratio, Predicted, "kernels"),
        ]
    }

    pub(crate) fn section(&self) -> Section {
        let mut steps = Vec::from_iter(&self.steps);
        steps.sort_by(|a, b| b.total_us().total_cmp(&a.total_us()));
        let row = |it: &Step| {
            vec![
                Cell::place(&it.place),
                Cell::code(&it.name),
                Cell::number(it.total_us(), duration(it.total_us())),
                Cell::share(it.total_us() / self.time_us),
                Cell::number(it.runs, it.runs.to_string()),
                Cell::number(it.time_us, duration(it.time_us)),
                Cell::number(it.bytes as f64, bytes(it.bytes as f64)),
                Cell::count(it.flops),
                Cell::number(it.occupancy, percent(it.occupancy)),
                Cell::code(it.place.short_op()),
            ]
        };
        let figures =
            ["In all", "Share", "Runs", "Time", "Bytes", "Flops", "Occupancy"].map(|it| (it, Some(Predicted)));
        let columns = [&[("Source", None), ("Step", None)][..], &figures, &[("Op", None)]].concat();
        let text = "Time, bytes and flops are those of one of a step's runs. Collectives are taken to be rings on NVLink. The \
                    host's launch and wait take the rest of the time.";
        Section {
            id: "kernels",
            title: "Kernels",
            text: text.into(),
            tables: vec![Table::new(&columns, steps.into_iter().map(row))],
        }
    }
}
