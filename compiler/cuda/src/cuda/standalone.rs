//! A project whose program is one collective, made by a call of `collectives.h` as a user would make it.

use waferc_collectives::{Job, Kind, Network, Outcome};
use waferc_ir::{Element, Port, Shards};

use super::plans::Plans;
use super::tables::{Tables, array, numbers};
use super::text::{Code, comment};
use crate::memory::ALIGNMENT;
use crate::{Project, Statistics};

/// The project, with its argument and its result. Each has a row for each rank: of f32 if the job sums, and else of bytes.
pub fn collective_project(network: &Network<'_>, job: &Job, outcome: &Outcome) -> (Project, [Port; 2]) {
    let (ranks, is_ragged) = (job.ranks, job.kind == Kind::AllToAll && job.groups.is_empty());
    let (element, name) = if job.kind.reduces() { (Element::F32, "ncclFloat32") } else { (Element::U8, "ncclUint8") };
    let buffers = job.buffers();
    let sizes = [0, 1].map(|side| buffers.iter().map(|it| it[side] as usize).max().unwrap_or(0).max(element.bytes()));
    let ports = [("arg0", sizes[0]), ("out0", sizes[1])].map(|(name, bytes)| {
        let shards = Some(Shards::new(vec![ranks], vec![vec![0], Vec::new()]));
        Port { shards, ..Port::new(name, element, vec![ranks, bytes / element.bytes()]) }
    });
    let mut plans = Plans::new(Some(network));
    match &outcome.schedule {
        _ if is_ragged => plans.routes = outcome.routes.clone(),
        _ if outcome.is_nccl && !job.groups.is_empty() => {}
        schedule => schedule.iter().for_each(|schedule| _ = plans.add(job, schedule)),
    }

    let (result, mut code) = (sizes[0].next_multiple_of(ALIGNMENT), Code::default());
    code.line(comment(format_args!(
        "One {} among {ranks} GPUs, by {}: {:.1} us simulated.",
        job.kind, outcome.name, outcome.run.time_us
    )));
    code.line("\n#include \"collectives.h\"\n#include \"runtime/guard.h\"\n\nnamespace waferc {\nnamespace {\n");
    is_ragged.then(|| array(&mut code, ("size_t", "kBytes"), numbers(job.matrix()), ""));
    code.scope("void run(Rank& rank)", |code| {
        code.line(format_args!("char *const from = rank.at<char>(0), *const to = rank.at<char>({result});"));
        let (all, each) = (job.bytes / element.bytes() as u64, job.bytes / (ranks * element.bytes()) as u64);
        let call = match job.kind {
            _ if is_ragged => {
                code.line(format_args!("size_t sent[{ranks}], received[{ranks}], sources[{ranks} + 1] = {{}}, targets[{ranks} + 1] = {{}};"));
                code.scope(format!("for (int peer = 0; peer < {ranks}; ++peer)"), |code| {
                    code.line(format_args!("sent[peer] = kBytes[rank.rank() * {ranks} + peer], received[peer] = kBytes[peer * {ranks} + rank.rank()];"));
                    code.line("sources[peer + 1] = sources[peer] + sent[peer], targets[peer + 1] = targets[peer] + received[peer];");
                });
                format!("AlltoAllv(from, sent, sources, to, received, targets, {name}")
            }
            Kind::Broadcast => format!("Broadcast(from, to, {all}, {name}, 0"),
            Kind::Reduce => format!("Reduce(from, to, {all}, {name}, ncclSum, 0"),
            Kind::AllReduce | Kind::Combine => format!("{:?}(from, to, {all}, {name}, ncclSum", job.kind),
            Kind::ReduceScatter => format!("ReduceScatter(from, to, {each}, {name}, ncclSum"),
            Kind::AllGather => format!("AllGather(from, to, {each}, {name}"),
            Kind::AllToAll => format!("AlltoAll(from, to, {each}, {name}"),
            _ => format!("Dispatch(from, to, {all}, {name}"),
        };
        code.line(format_args!("if (waferc{call}, static_cast<model*>(&rank), rank.stream())) fail(\"%s\", model_error());"));
    });
    let planned = usize::from(!outcome.is_nccl);
    let mut statistics =
        Statistics { ranks, communications: 1, planned, bytes: result + sizes[1], ..Statistics::default() };
    let placed = [vec![(ports[0].clone(), 0)], vec![(ports[1].clone(), result)]];
    let tables =
        Tables { ports: placed, splits: &[], communications: Vec::new(), graphs: 0, constants: &[], plans: &plans };
    let constants = tables.write(&mut code, &mut statistics);
    let files = vec![
        ("model.cu", code.to_string().into_bytes()),
        ("options.mk", b"MATH_FLAGS :=\n".to_vec()),
        ("constants.bin", constants),
    ];
    (Project { files, statistics, prediction: None, planned: None }, ports)
}
