//! Packs a finished program as an artifact.

use waferc_fabric::artifact::{Artifact, Origin, Region};
use waferc_fabric::encoding;
use waferc_fabric::target::Target;
use waferc_ir::{Diagnostic, Location, Mesh, Program};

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

pub fn emit(mesh: &Mesh, program: &Program, target: &Target) -> Result<Artifact, Diagnostic> {
    let mut next = 0;
    let origins = program.steps.iter().map(|step| {
        let Location { file, line, op, .. } = &step.location;
        let first = next;
        next += step.code.len() as u32;
        Origin { first, step: step.name.clone(), op: op.to_string(), file: file.to_string(), line: *line }
    });
    let region = Region {
        width: mesh.size[0] as u32,
        height: mesh.size[1] as u32,
        binding: mesh.binding.clone().ok_or_else(|| unusable(program, "the region is not placed"))?,
        routes: mesh.channels.iter().flat_map(|channel| channel.routes.clone()).collect(),
        queues: mesh.channels.iter().flat_map(|channel| channel.queues.clone()).collect(),
        reroutes: program.reroutes.clone(),
        data_bytes: program.data_bytes,
        code: encode(program)?,
        constants: program.constants.clone(),
        origins: origins.collect(),
    };
    let artifact = Artifact {
        name: program.name.clone(),
        target: target.clone(),
        regions: vec![region],
        wires: Vec::new(),
        arguments: program.arguments.clone(),
        results: program.results.clone(),
        prediction: program.prediction,
    };
    artifact.validate().map_err(|fault| unusable(program, fault))?;
    Ok(artifact)
}
