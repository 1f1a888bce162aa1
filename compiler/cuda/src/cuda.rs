//! Writes `model.cu`: the kernels, the host code that launches them, and the tables that the runtime reads.

mod calls;
mod device;
mod host;
mod index;
mod kernels;
mod lookup;
mod plans;
mod scalar;
mod standalone;
mod tables;
mod tensors;
mod text;

use std::collections::HashMap;

use waferc_collectives::Network;
use waferc_ir::{Boundary, Diagnostic, Graph, Op, Value};
use waferc_transform::Trips;

use self::plans::Plans;
pub use self::standalone::collective_project;
use self::tables::Tables;
use self::text::{Code, comment};
use crate::memory::Arena;
use crate::network::Communication;
use crate::predict::{self, Step};
use crate::routines::Routines;
use crate::{Options, Prediction, Project, Statistics, overlap};

/// Indices have 32 bits if every count of elements is below this, and otherwise 64.
const NARROW_INDICES: f64 = (1u64 << 31) as f64;

struct Writer<'g> {
    graph: &'g Graph,
    routines: &'g Routines,
    options: &'g Options,
    arena: &'g Arena,
    trips: Trips<'g>,
    wait_distances: HashMap<*const Op, usize>,
    /// The declarations that precede the host code, and the name of each function among them, keyed by its text.
    declarations: Code,
    functions: HashMap<String, String>,
    communications: Vec<Communication>,
    /// The groups of each communicator that is split off.
    splits: Vec<Vec<Vec<usize>>>,
    graphs: usize,
    plans: Plans<'g>,
    statistics: Statistics,
    steps: Vec<Step>,
    /// How often the open block is expected to run.
    times: f64,
}

pub fn write<'g>(
    (graph, routines): (&'g Graph, &'g Routines),
    ranks: usize,
    options: &'g Options,
    network: Option<&'g Network<'g>>,
    roofline_us: f64,
) -> Result<Project, Diagnostic> {
    let wait_distances = overlap::wait_distances(&graph.body);
    let (arena, trips) = (Arena::plan(graph, &wait_distances, &|op| routines.scratch_bytes(op)), Trips::new(graph));
    let statistics = Statistics { ranks, bytes: arena.bytes, ..Statistics::default() };
    let (declarations, functions, communications, splits, graphs) = Default::default();
    let mut writer = Writer {
        graph,
        routines,
        options,
        arena: &arena,
        trips,
        wait_distances,
        declarations,
        functions,
        communications,
        splits,
        graphs,
        plans: Plans::new(network),
        statistics,
        steps: Vec::new(),
        times: 1.0,
    };
    let mut code = writer.run()?;
    let mut statistics = Statistics { communications: writer.communications.len(), ..writer.statistics };
    let constants = writer.tables().write(&mut code, &mut statistics);

    let text = format!("{}{code}", writer.declarations);
    let mut head = Code::default();
    head.line(comment(format_args!("{}, compiled by waferc for {ranks} GPUs. model.h is its interface.", graph.name)));
    head.line("");
    let is_special = ["gamma(", "zeta(", "bessel_i1e("].iter().any(|name| text.contains(name));
    let headers = [
        ("attention.cuh", text.contains("attend<")),
        ("complex.cuh", text.contains("c64")),
        ("cooperate.cuh", true),
        ("rank.h", true),
        ("schedule.h", text.contains("follow(")),
        ("slices.h", text.contains("trade_slices(")),
        ("sort.cuh", text.contains("sort_pairs(")),
        ("special.cuh", is_special),
        ("tiles.cuh", text.contains("multiply_tiles<")),
    ];
    headers
        .iter()
        .filter(|header| header.1)
        .for_each(|(name, _)| head.line(format_args!("#include \"runtime/{name}\"")));
    let index = if writer.largest_count() < NARROW_INDICES { "uint32_t" } else { "uint64_t" };
    // A value that two kernels compute must round the same way in both.
    let flags = if options.fast_math { "--prec-div=false --prec-sqrt=false" } else { "--fmad=false" };
    let steps = std::mem::take(&mut writer.steps);
    let predicted_us = predict::total_us(&steps);
    // A result that is only another name for an argument takes no launch at all.
    let roofline_us = roofline_us.min(predicted_us);
    let files = vec![
        (
            "model.cu",
            format!("{head}\nnamespace waferc {{\nnamespace {{\n\nusing Index = {index};\n\n{text}").into_bytes(),
        ),
        ("options.mk", format!("MATH_FLAGS := {flags}\n").into_bytes()),
        ("constants.bin", constants),
    ];
    let prediction = Some(Prediction { steps, predicted_us, roofline_us });
    Ok(Project { files, statistics, prediction, planned: writer.plans.planned(graph) })
}

impl Writer<'_> {
    fn largest_count(&self) -> f64 {
        let size = |shape: &[usize]| shape.iter().map(|&size| size as f64).product::<f64>();
        let mut largest = 0.0;
        self.graph.body.walk(&mut |op| {
            let tensors = op.operands.iter().chain(&op.results).map(|&value| size(&self.graph[value].shape));
            let terms = if let waferc_ir::OpKind::Kernel(kernel) = &op.kind {
                size(&kernel.factors[kernel.rank()..])
            } else {
                0.0
            };
            largest = tensors.chain([terms]).fold(largest, f64::max);
        });
        largest
    }

    fn tables(&self) -> Tables<'_> {
        let ports = |boundaries: &'_ [Boundary], values: &[Value]| {
            let mut values = values.iter();
            let address =
                |it: &Boundary| values.by_ref().take(it.planes).last().map_or(0, |&it| self.arena.address(it));
            Vec::from_iter(boundaries.iter().map(|it| it.port.clone()).zip(boundaries.iter().map(address)))
        };
        let Graph { arguments, results, body, .. } = self.graph;
        Tables {
            ports: [ports(arguments, &body.params), ports(results, &body.results)],
            splits: &self.splits,
            communications: self.communications.iter().map(|it| it.name.clone()).collect(),
            graphs: self.graphs,
            constants: &self.arena.constants,
            plans: &self.plans,
        }
    }
}
