//! What each pass does to the typed view. Each takes a verified program of the stage before its own.

use waferc_fabric::artifact::Artifact;
use waferc_fabric::binding::Binding;
use waferc_ir::{Diagnostic, Graph, Location, Mesh, Module, Stage, System};

use super::Options;

const VERIFIED: &str = "a verified module has the parts of its stage";

pub fn run(stage: Stage, mut system: System, options: &Options) -> Result<System, Diagnostic> {
    let Options { target, fast_math, .. } = *options;
    match stage {
        // `import` reads text, and `simplify` is MLIR's.
        Stage::Import | Stage::Simplify => {}
        Stage::Legalize => {
            let graph = graph(&mut system);
            *graph = waferc_legalize::legalize(std::mem::take(graph), &waferc_legalize::Options { fast_math })?;
        }
        Stage::Rewrite => waferc_plan::rewrite(graph(&mut system), false),
        Stage::Fuse => waferc_plan::fuse(graph(&mut system)),
        Stage::Partition => system = partition(graph(&mut system), options)?,
        Stage::Place => each(&mut system, |graph, mesh| {
            mesh.binding = Some(place(mesh.size, &graph.location, options)?);
            Ok(())
        })?,
        Stage::Route => each(&mut system, |graph, mesh| waferc_mesh::route(graph, mesh, target))?,
        Stage::Schedule => {
            system.regions.iter_mut().flat_map(|region| &mut region.graph).for_each(waferc_mesh::schedule)
        }
        Stage::Allocate => each(&mut system, |graph, mesh| waferc_mesh::allocate(graph, mesh, target))?,
        Stage::Codegen => {
            for Module { graph, mesh, program, .. } in &mut system.regions {
                *program =
                    Some(waferc_mesh::codegen(&graph.take().expect(VERIFIED), mesh.as_ref().expect(VERIFIED), target)?);
            }
        }
    }
    Ok(system)
}

/// Before `partition` there is one.
fn graph(system: &mut System) -> &mut Graph {
    system.regions[0].graph.as_mut().expect(VERIFIED)
}

fn each(system: &mut System, pass: impl Fn(&mut Graph, &mut Mesh) -> Result<(), Diagnostic>) -> Result<(), Diagnostic> {
    let mut regions = system.regions.iter_mut();
    regions.try_for_each(|region| pass(region.graph.as_mut().expect(VERIFIED), region.mesh.as_mut().expect(VERIFIED)))
}

fn partition(graph: &Graph, options: &Options) -> Result<System, Diagnostic> {
    let placeable = |size| waferc_place::fits(size, options.defects, options.target);
    if let Some(size) = options.region.filter(|&size| !placeable(size)) {
        place(size, &graph.location, options)?;
    }
    let (graph, mesh) = waferc_mesh::Search { graph, target: options.target, choices: Default::default() }
        .partition(options.region, &placeable)?;
    Ok(System::single(Module { stage: Stage::Partition, graph: Some(graph), mesh: Some(mesh), program: None }))
}

fn place(size: [usize; 2], location: &Location, options: &Options) -> Result<Binding, Diagnostic> {
    waferc_place::place(size, options.defects, options.target)
        .map_err(|no_room| Diagnostic::new(location, no_room.to_string(), no_room.remedy()))
}

pub fn emit(system: &System, options: &Options) -> Result<Artifact, Diagnostic> {
    let [Module { mesh, program, .. }] = &system.regions[..] else {
        return Err(Diagnostic::new(&Location::default(), "this program has several regions", "compile it for one"));
    };
    waferc_mesh::emit(mesh.as_ref().expect(VERIFIED), program.as_ref().expect(VERIFIED), options.target)
}
