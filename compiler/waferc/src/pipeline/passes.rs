//! What each pass does to the typed view of a module. Each takes a verified module of the stage before its own.

use waferc_fabric::artifact::Artifact;
use waferc_ir::{Diagnostic, Graph, Module, Stage};

use super::Options;

const VERIFIED: &str = "a verified module has the parts of its stage";

pub fn import(text: &str, file: &str, options: &Options) -> Result<Module, Vec<Diagnostic>> {
    let Options { demote_f64, fast_math, .. } = *options;
    let mut graph = waferc_import::stablehlo(text, file, &waferc_import::Options { demote_f64, fast_math })?;
    mark_weights(&mut graph, options.weights).map_err(|fault| vec![fault])?;
    Ok(Module { stage: Stage::Import, graph: Some(graph), mesh: None, program: None })
}

fn mark_weights(graph: &mut Graph, weights: &[String]) -> Result<(), Diagnostic> {
    for name in weights {
        let count = graph.arguments.len();
        let named = graph.arguments.iter().position(|argument| argument.port.name == *name);
        let Some(at) = named.or_else(|| (0..count).find(|at| format!("arg{at}") == *name)) else {
            let remedy = match count {
                0 => "leave --weights out: the program has no arguments".to_owned(),
                _ => format!("name arguments from arg0 to arg{}", count - 1),
            };
            return Err(Diagnostic::new(
                &graph.location,
                format!("--weights names `{name}`, which is no argument"),
                remedy,
            ));
        };
        graph.arguments[at].port.weight = true;
    }
    Ok(())
}

pub fn run(stage: Stage, module: Module, options: &Options) -> Result<Module, Diagnostic> {
    let Options { target, defects, region, fast_math, .. } = *options;
    let (mut graph, mut mesh) = (module.graph.expect(VERIFIED), module.mesh);
    match stage {
        // `import` reads text, and `simplify` is upstream's.
        Stage::Import | Stage::Simplify => {}
        Stage::Legalize => graph = waferc_legalize::legalize(graph, &waferc_legalize::Options { fast_math })?,
        Stage::Fuse => waferc_plan::fuse(&mut graph),
        Stage::Partition => {
            let placeable = |size| waferc_place::fits(size, defects, target);
            if let Some(size) = region.filter(|&size| !placeable(size)) {
                place(size, &graph, options)?;
            }
            let (spread, chosen) = waferc_mesh::partition(&graph, target, region, &placeable)?;
            (graph, mesh) = (spread, Some(chosen));
        }
        Stage::Place => {
            let mesh = mesh.as_mut().expect(VERIFIED);
            mesh.binding = Some(place(mesh.size, &graph, options)?);
        }
        Stage::Route => waferc_mesh::route(&mut graph, mesh.as_mut().expect(VERIFIED), target)?,
        Stage::Schedule => waferc_mesh::schedule(&mut graph),
        Stage::Allocate => waferc_mesh::allocate(&mut graph, mesh.as_ref().expect(VERIFIED), target)?,
        Stage::Codegen => {
            let program = waferc_mesh::codegen(&graph, mesh.as_ref().expect(VERIFIED), target)?;
            return Ok(Module { stage, graph: None, mesh, program: Some(program) });
        }
    }
    Ok(Module { stage, graph: Some(graph), mesh, program: None })
}

fn place(size: [usize; 2], graph: &Graph, options: &Options) -> Result<waferc_fabric::binding::Binding, Diagnostic> {
    waferc_place::place(size, options.defects, options.target)
        .map_err(|no_room| Diagnostic::new(&graph.location, no_room.to_string(), no_room.remedy()))
}

pub fn emit(module: &Module, options: &Options) -> Result<Artifact, Diagnostic> {
    waferc_mesh::emit(module.mesh.as_ref().expect(VERIFIED), module.program.as_ref().expect(VERIFIED), options.target)
}
