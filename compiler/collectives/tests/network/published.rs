//! The published runs of `examples/training/published.csv`, which `examples/fit_training.rs` reads too.

use std::path::Path;

use waferc_collectives::gpu;
use waferc_collectives::software::NetworkKind;
use waferc_collectives::training::{Choices, Machines, Transformer, read_config};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/training");

#[derive(serde::Deserialize)]
struct Row {
    source: String,
    model: String,
    gpu: String,
    network: Option<String>,
    precision: String,
    gpus: usize,
    batch: usize,
    sequence: usize,
    tensor: usize,
    context: usize,
    pipeline: usize,
    expert: usize,
    micro_batch: Option<usize>,
    interleave: Option<usize>,
    sharding: String,
    rate: f64,
    unit: String,
}

pub struct Run {
    pub name: String,
    pub is_fitted: bool,
    pub model: Transformer,
    pub machines: Machines,
    pub choices: Choices,
    /// Tokens a second for each GPU.
    pub published: f64,
}

pub fn model(name: &str, batch: usize, sequence: usize) -> Transformer {
    let mut model = match name.strip_prefix("gpt:") {
        Some(sizes) => {
            let sizes = Vec::from_iter(sizes.split('x').map(|size| size.parse().unwrap()));
            let mut model = Transformer::new(sizes[0], sizes[1], sizes[2], batch);
            model.vocabulary = sizes[3];
            model
        }
        None => read_config(&std::fs::read(Path::new(FOLDER).join(format!("{name}.json"))).unwrap(), batch).unwrap(),
    };
    model.sequence = sequence;
    model
}

fn run(row: &Row, is_fitted: bool) -> Run {
    let (model, mut gpu) = (model(&row.model, row.batch, row.sequence), gpu::named(&row.gpu).unwrap());
    gpu.software.transport = row.network.as_ref().map_or(NetworkKind::default(), |it| it.parse().unwrap()).transport();
    let mut choices = Choices::default();
    [choices.tensor, choices.context, choices.pipeline, choices.expert] =
        [row.tensor, row.context, row.pipeline, row.expert].map(Some);
    (choices.micro_batch, choices.interleave) = (row.micro_batch, row.interleave);
    (choices.precision, choices.sharding) = (row.precision.parse().unwrap(), Some(row.sharding.parse().unwrap()));
    let unmasked = model.flops() + 6.0 * (model.layers * model.sequence * model.hidden) as f64;
    let published = match &row.unit[..] {
        "tokens" => row.rate,
        "teraflops" => 1e12 * row.rate / unmasked,
        "mfu" => 1e10 * row.rate * gpu.teraflops / unmasked,
        "hours" => 1e12 / (3600.0 * row.rate),
        unit => panic!("`{unit}` is no unit"),
    };
    let name = format!("{} | {} | {} {} | {}", row.source, row.model, row.gpus, row.gpu, row.sequence);
    Run { name, is_fitted, model, machines: Machines::new(gpu, row.gpus), choices, published }
}

pub fn runs() -> Vec<Run> {
    let mut reader =
        csv::ReaderBuilder::new().comment(Some(b'#')).from_path(Path::new(FOLDER).join("published.csv")).unwrap();
    reader.deserialize().enumerate().map(|(at, row)| run(&row.unwrap(), at % 2 == 1)).collect()
}

impl Run {
    /// The predicted rate over the published one, from the seconds of an iteration.
    pub fn ratio(&self, iteration_s: f64) -> f64 {
        (self.model.batch * self.model.sequence) as f64 / self.machines.gpus as f64 / iteration_s / self.published
    }
}
