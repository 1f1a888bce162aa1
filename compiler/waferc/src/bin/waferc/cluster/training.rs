//! `waferc cluster plan`.

use std::io::{self, Write};
use std::path::PathBuf;

use indicatif::HumanCount;
use waferc::cluster::{
    self, Algorithm, Choices, Design, Dispatch, Machines, Precision, Recompute, Sharding, Transformer,
};

use super::network::price;
use super::{NetworkArgs, one_of, scaled};
use crate::summary::counted;
use crate::{Failure, output};

/// Megatron's flags are wrapped to lines of this width.
const WIDTH: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// The sequences of an iteration
    #[arg(long, value_name = "N")]
    batch: usize,
    /// The tokens of a sequence [default: 2048]
    #[arg(long, value_name = "N")]
    sequence: Option<usize>,
    /// The type of the layers' products: bf16 or fp8
    #[arg(long, value_name = "TYPE", default_value = "bf16", value_parser = one_of::<Precision>("bf16 or fp8"))]
    precision: Precision,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    machines: MachineArgs,
    #[command(flatten)]
    split: SplitArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
struct ModelArgs {
    /// A Hugging Face config.json, or its folder; without one, the options below describe a GPT
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["layers", "hidden", "heads", "vocabulary", "experts", "active_experts"])]
    config: Option<PathBuf>,
    /// The blocks of the transformer
    #[arg(long, value_name = "N", required_unless_present = "config")]
    layers: Option<usize>,
    /// The width of the model
    #[arg(long, value_name = "N", required_unless_present = "config")]
    hidden: Option<usize>,
    /// The heads of attention in each
    #[arg(long, value_name = "N", required_unless_present = "config")]
    heads: Option<usize>,
    /// The tokens that it knows [default: 51200]
    #[arg(long, value_name = "N")]
    vocabulary: Option<usize>,
    /// The experts in each layer [default: 1]
    #[arg(long, value_name = "N")]
    experts: Option<usize>,
    /// How many of them a token visits [default: 1]
    #[arg(long, value_name = "N")]
    active_experts: Option<usize>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
struct MachineArgs {
    /// The GPUs of the cluster
    #[arg(long, value_name = "N")]
    gpus: usize,
    /// The model of GPU
    #[arg(long, value_name = "NAME", default_value = "h100")]
    gpu: String,
    /// The GPUs of an NVLink domain, if not as in the GPU's usual server
    #[arg(long, value_name = "D")]
    domain: Option<usize>,
    /// The ports of a switch [default: 64]
    #[arg(long, value_name = "K")]
    radix: Option<usize>,
    /// The share of the GPU's peak that all arithmetic reaches; without it, each kernel is predicted
    #[arg(long, value_name = "SHARE")]
    efficiency: Option<f64>,
    #[command(flatten)]
    network: NetworkArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Split, searched for where it is not given")]
struct SplitArgs {
    /// The ways of tensor parallelism
    #[arg(long, value_name = "N")]
    tensor: Option<usize>,
    /// The ways of context parallelism
    #[arg(long, value_name = "N")]
    context: Option<usize>,
    /// The ways of pipeline parallelism
    #[arg(long, value_name = "N")]
    pipeline: Option<usize>,
    /// The ways of data parallelism
    #[arg(long, value_name = "N")]
    data: Option<usize>,
    /// The ways of expert parallelism
    #[arg(long, value_name = "N")]
    expert: Option<usize>,
    /// The ways of tensor parallelism within an expert
    #[arg(long, value_name = "N")]
    expert_tensor: Option<usize>,
    /// The sequences of a micro-batch
    #[arg(long, value_name = "N")]
    micro_batch: Option<usize>,
    /// The stages of the pipeline on each GPU
    #[arg(long, value_name = "N")]
    interleave: Option<usize>,
    /// What is computed again: none, selective, block or full
    #[arg(long, value_name = "WHAT", value_parser = one_of::<Recompute>("none, selective, block or full"))]
    recompute: Option<Recompute>,
    /// What the data-parallel GPUs divide: none, optimizer or weights
    #[arg(long, value_name = "WHAT", value_parser = one_of::<Sharding>("none, optimizer or weights"))]
    sharding: Option<Sharding>,
    /// How tokens reach their experts: nccl, planned or multicast [default: multicast between domains]
    #[arg(long, value_name = "HOW", value_parser = one_of::<Dispatch>("nccl, planned or multicast"))]
    dispatch: Option<Dispatch>,
    /// Whose gathers and sums: nccl, waferc's own, or auto for the faster
    #[arg(long, value_name = "NAME", default_value = "nccl", value_parser = one_of::<Algorithm>("auto, nccl or own"))]
    algorithm: Algorithm,
    /// The tokens of the busiest GPU's experts, over the mean
    #[arg(long, value_name = "RATIO", default_value_t = 1.0)]
    imbalance: f64,
}

impl Args {
    fn model(&self) -> Result<Transformer, Failure> {
        let (args, given) = (&self.model, |size: Option<usize>| size.expect("it is required without --config"));
        let mut model = match &args.config {
            Some(path) => cluster::read_config(path, self.batch)?,
            None => Transformer::new(given(args.layers), given(args.hidden), given(args.heads), self.batch),
        };
        model.sequence = self.sequence.unwrap_or(model.sequence);
        model.vocabulary = args.vocabulary.unwrap_or(model.vocabulary);
        model.experts = args.experts.unwrap_or(model.experts);
        model.active_experts = args.active_experts.unwrap_or(model.active_experts);
        Ok(model)
    }

    fn machines(&self) -> Machines {
        let (args, network) = (&self.machines, &self.machines.network);
        let mut machines = Machines::new(&args.gpu, args.gpus);
        (machines.domain, machines.efficiency) = (args.domain, args.efficiency);
        (machines.network, machines.nic_gbs) = (network.network, network.nic_gbs);
        (machines.radix, machines.nccl_tests) = (args.radix.unwrap_or(machines.radix), network.nccl_tests.clone());
        machines
    }

    fn choices(&self) -> Choices {
        let (args, mut choices) = (&self.split, Choices::default());
        (choices.tensor, choices.context, choices.pipeline) = (args.tensor, args.context, args.pipeline);
        (choices.data, choices.expert, choices.expert_tensor) = (args.data, args.expert, args.expert_tensor);
        (choices.micro_batch, choices.interleave) = (args.micro_batch, args.interleave);
        (choices.precision, choices.recompute, choices.sharding) = (self.precision, args.recompute, args.sharding);
        (choices.dispatch, choices.algorithm, choices.imbalance) = (args.dispatch, args.algorithm, args.imbalance);
        choices
    }
}

pub fn main(args: &Args) -> Result<(), Failure> {
    let model = args.model()?;
    let designs = args.machines().train_with(&model, &args.choices())?;
    designs.notes.iter().for_each(|note| output::tell("note", note));
    if args.json {
        return output::print_json(&designs);
    }
    output::print(|out| {
        write!(out, "{:.1} billion parameters", designs.parameters / 1e9)?;
        if model.experts > 1 {
            write!(out, ", {:.1} of them active,", designs.active_parameters / 1e9)?;
        }
        let gpus = counted(args.machines.gpus as u64, &format!("{} GPU", args.machines.gpu.to_uppercase()));
        let (batch, tokens) = (counted(model.batch as u64, "sequence"), counted(model.sequence as u64, "token"));
        writeln!(out, " on {gpus}; {batch} of {tokens}; memory allows {}", counted(designs.splits as u64, "split"))?;
        let (spine, rails) = (&designs.rail_optimized, &designs.rail_only);
        writeln!(out, "with a spine")?;
        write_split(out, spine)?;
        write_run(out, spine, args.precision)?;
        writeln!(out, "rail-only")?;
        match rails.megatron_flags == spine.megatron_flags {
            true => writeln!(out, "  split     the same")?,
            false => write_split(out, rails)?,
        }
        write_run(out, rails, args.precision)
    })
}

fn write_split(out: &mut dyn Write, design: &Design) -> io::Result<()> {
    let Design { tensor, context, pipeline, data, expert, expert_tensor, micro_batch, interleave, memory_gb, .. } =
        *design;
    let degrees =
        [("tensor", tensor), ("context", context), ("pipeline", pipeline), ("data", data), ("expert", expert)];
    let degrees =
        Vec::from_iter(degrees.into_iter().chain((expert_tensor.ways > 1).then_some(("expert-tensor", expert_tensor))));
    let [ways, placed] = [0, 1].map(|at| {
        Vec::from_iter(degrees.iter().map(|(name, it)| format!("{name} {}", [it.ways, it.in_domain][at]))).join(", ")
    });
    let dispatch = String::from_iter(design.dispatch.map(|dispatch| format!("; dispatch {dispatch}")));
    writeln!(out, "  split     {ways}{dispatch}\n  a domain  {placed}")?;
    writeln!(
        out,
        "  a GPU     micro-batches of {micro_batch}; {interleave} of the pipeline's stages; \
         recompute {}; sharding {}; {memory_gb:.0} GB",
        design.recompute, design.sharding
    )?;
    writeln!(out, "  Megatron  {}", wrapped(&design.megatron_flags).join(" \\\n            "))
}

/// The flags as lines for a shell, with each beside its values.
fn wrapped(words: &[String]) -> Vec<String> {
    let quoted = |word: &String| if word.contains(['*', '|', '[', '(']) { format!("'{word}'") } else { word.clone() };
    let mut lines = Vec::<String>::new();
    for flag in words.chunk_by(|_, next| !next.starts_with("--")) {
        let flag = Vec::from_iter(flag.iter().map(quoted)).join(" ");
        match lines.last_mut().filter(|line| line.len() + flag.len() < WIDTH) {
            Some(line) => line.extend([" ", &flag]),
            None => lines.push(flag),
        }
    }
    lines
}

fn write_run(out: &mut dyn Write, design: &Design, precision: Precision) -> io::Result<()> {
    let Design { iteration_s, compute_s, communication_s, bubble_s, teraflops_per_gpu, bytes, .. } = design;
    let tokens = match design.tokens_per_second_per_gpu {
        tokens if tokens < 100.0 => format!("{tokens:.2}"),
        tokens => HumanCount(tokens.round() as u64).to_string(),
    };
    writeln!(
        out,
        "  rate      {tokens} tokens a second for each GPU predicted; \
         {teraflops_per_gpu:.0} TFLOP/s, {:.1}% of the {precision} peak",
        100.0 * design.mfu
    )?;
    writeln!(
        out,
        "  iteration {iteration_s:.3} s: {compute_s:.3} of arithmetic predicted, \
         {communication_s:.3} of exposed communication simulated, {bubble_s:.3} of bubble"
    )?;
    let [domain, rail, cross] = [bytes.domain, bytes.rail, bytes.cross_rail].map(|bytes| scaled(bytes, "B"));
    writeln!(out, "  traffic   {domain} in domains, {rail} along rails, {cross} to other rails")?;
    writeln!(out, "  network   {}; the GPUs draw {}", price(&design.network), scaled(design.gpu_watts, "W"))
}
