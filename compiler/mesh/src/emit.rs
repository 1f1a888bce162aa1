//! Packs a finished program as an artifact.

use std::collections::HashMap;

use waferc_fabric::artifact::{Artifact, Buffer, Origin, Prediction, Region, Resident};
use waferc_fabric::encoding;
use waferc_fabric::target::Target;
use waferc_fabric::wire::Wire;
use waferc_ir::{Diagnostic, Location, Mesh, Program, System};

use crate::predict::Progress;

fn whole_file(program: &Program) -> Location {
    let file = program.steps.first().map(|step| step.location.file.clone());
    Location { file: file.unwrap_or_default(), ..Location::default() }
}

fn unusable(program: &Program, cause: impl ToString) -> Diagnostic {
    Diagnostic::new(
        &whole_file(program),
        cause.to_string(),
        "if this is an edited dump, undo the edit; otherwise check the target",
    )
}

/// Those of its instructions, and a word for each reroute.
pub fn code_bytes(program: &Program) -> Result<usize, Diagnostic> {
    Ok(4 * (encode(program)?.len() + program.reroutes.len()))
}

fn encode(program: &Program) -> Result<Vec<u32>, Diagnostic> {
    let code: Vec<_> = program.steps.iter().flat_map(|step| step.code.iter().copied()).collect();
    encoding::encode(&code).map_err(|fault| unusable(program, fault))
}

/// Of a program that has been through `codegen`.
pub fn emit(system: &System, target: &Target) -> Result<Artifact, Diagnostic> {
    let parts = system.regions.iter().filter_map(|module| module.mesh.as_ref().zip(module.program.as_ref()));
    let (regions, programs): (Vec<_>, Vec<_>) = parts.map(|(mesh, program)| (region(mesh, program), program)).unzip();
    let residents = |homes: &[usize], of: fn(&Program) -> &[Resident]| {
        let mut own: Vec<_> = programs.iter().map(|program| of(program).iter()).collect();
        Vec::from_iter(
            homes.iter().filter_map(|&home| Some(Resident { region: home as u32, ..own[home].next()?.clone() })),
        )
    };
    let regions: Vec<_> = regions.into_iter().collect::<Result<_, _>>()?;
    let mut artifact = Artifact {
        name: programs[0].name.clone(),
        target: target.clone(),
        regions,
        wires: system.wires.clone(),
        arguments: residents(&system.arguments, |program| &program.arguments),
        results: residents(&system.results, |program| &program.results),
        prediction: Prediction::default(),
        trade: system.regions[0].mesh.iter().flat_map(|mesh| mesh.trade.clone()).collect(),
        model: Default::default(),
        trials: None,
    };
    artifact.validate().map_err(|fault| unusable(programs[0], fault))?;
    artifact.prediction = prediction(&artifact, &programs);
    Ok(artifact)
}

/// The cycles that a wire adds to those of its ends, which reckon with a word a cycle and no way to go: its latency, and its stalls.
fn delay(wire: &Wire, Artifact { regions, wires, target, .. }: &Artifact) -> [u64; 2] {
    let steps = |wire: &Wire| {
        let of = |(wafer, path): (u32, Vec<_>)| Vec::from_iter(path.array_windows::<2>().map(|&step| (wafer, step)));
        wire.stretches(regions).into_iter().flat_map(of)
    };
    let mut loads: HashMap<_, _> = steps(wire).map(|step| (step, 0)).collect();
    for other in wires.iter().filter(|other| other.from.region == wire.from.region) {
        steps(other).for_each(|step| _ = loads.entry(step).and_modify(|words| *words += other.words));
    }
    let latency: u64 = steps(wire).map(|(_, [from, to])| u64::from(target.link_cycles(from, to))).sum();
    let (far, pace) = wire.crossing().map_or((0, 1), |_| (target.wafer_latency, target.host_word_cycles));
    let busiest = loads.into_values().fold(wire.words.saturating_mul(pace.into()), u64::max);
    [latency + u64::from(far), busiest - wire.words]
}

/// A region starts when the words of those that feed it have come.
fn prediction(artifact: &Artifact, programs: &[&Program]) -> Prediction {
    let (mut whole, mut ends) = (Prediction::default(), Vec::<Progress>::new());
    for (index, Program { prediction: own, pace, .. }) in (0..).zip(programs) {
        let after = |wire: &Wire| ends[wire.from.region as usize].then(delay(wire, artifact), own.cycles, *pace);
        let feeds = artifact.wires.iter().filter(|wire| wire.to.region == index).map(after);
        ends.push(feeds.max_by_key(Progress::end).unwrap_or(Progress::default().then([0; 2], own.cycles, *pace)));
        whole = Prediction {
            cycles: whole.cycles.max(ends[index as usize].end()),
            flops: whole.flops.saturating_add(own.flops),
            exchanges: whole.exchanges.saturating_add(own.exchanges),
            exchange_cycles: whole.exchange_cycles.saturating_add(own.exchange_cycles),
        };
    }
    whole
}

fn region(mesh: &Mesh, program: &Program) -> Result<Region, Diagnostic> {
    let mut starts = vec![0];
    program.steps.iter().for_each(|step| starts.push(starts[starts.len() - 1] + step.code.len() as u32));
    let buffers = program.buffers.iter().map(|buffer| {
        let live = buffer.live.iter().map(|steps| steps.map(|step| starts[step as usize])).collect();
        Buffer { live, ..buffer.clone() }
    });
    let origins = program.steps.iter().zip(&starts).map(|(step, &first)| {
        let Location { file, line, op, source, .. } = &step.location;
        Origin {
            first,
            step: step.name.clone(),
            op: op.to_string(),
            file: file.to_string(),
            line: *line,
            within: step.within.clone(),
            source: source.to_string(),
            note: step.note.clone(),
        }
    });
    Ok(Region {
        width: mesh.size[0] as u32,
        height: mesh.size[1] as u32,
        binding: mesh.binding.clone().ok_or_else(|| unusable(program, "the region is not placed"))?,
        routes: mesh.channels.iter().flat_map(|channel| channel.routes.clone()).collect(),
        queues: mesh.channels.iter().flat_map(|channel| channel.queues.clone()).collect(),
        feed: program.feed.clone(),
        reroutes: program.reroutes.clone(),
        data_bytes: program.data_bytes,
        code: encode(program)?,
        constants: program.constants.clone(),
        buffers: buffers.collect(),
        origins: origins.collect(),
    })
}
