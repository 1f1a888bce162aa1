//! What each pass does to the typed view. Each takes a verified program of the stage before its own.

use rayon::prelude::*;
use waferc_ir::{Collective, CollectiveKind, Diagnostic, Graph, Mesh, Module, OpKind, Stage, System};
use waferc_mlir::{Ir, Upstream};

use crate::bind::{bind, wires};
use crate::options::Rewrites;
use crate::{Options, refusal, replicas, schedule, search};

const VERIFIED: &str = "a verified module has the parts of its stage";

/// Runs one pass on a module, which is verified afterwards.
pub fn advance<'c>(mut ir: Ir<'c>, stage: Stage, options: &Options) -> Result<Ir<'c>, Diagnostic> {
    if stage == Stage::Simplify {
        ir = ir.run_upstream(&[Upstream::Canonicalize, Upstream::Cse])?;
    }
    ir.run(&stage.to_string(), |mut system| {
        system = run(stage, system, options)?;
        system.regions.iter_mut().for_each(|region| region.stage = stage);
        Ok(system)
    })
}

fn partition(graph: &Graph, options: &Options) -> Result<System, Diagnostic> {
    if let Some((count @ 2.., location)) = &options.constraints.replicas {
        let plan = replicas::pinned(graph, *count, options);
        return plan.map(|plan| plan.system).ok_or_else(|| refusal::of_replicas(graph, (*count, location), options));
    } else if let Some(count @ 2..) = options.regions {
        return search::in_stages(graph, count, options)
            .map(|plan| plan.system)
            .ok_or_else(|| refusal::of_stages(graph, count, options));
    }
    search::best(graph, options)?
        .map(|plan| plan.system)
        .map_err(|leanest| refusal::of(graph, leanest.map(|it| *it), options))
}

fn run(stage: Stage, mut system: System, options: &Options) -> Result<System, Diagnostic> {
    let Options { target, fast_math, constraints: plan, .. } = *options;
    match stage {
        // `import` reads text, and `simplify` is MLIR's.
        Stage::Import | Stage::Simplify => {}
        Stage::Legalize => {
            let (graph, mut sharding) = (graph(&mut system), None);
            graph.body.walk(&mut |op| sharding = sharding.or(is_for_gpus(&op.kind).then_some(&op.location)));
            if let Some(location) = sharding {
                return Err(Diagnostic::new(
                    location,
                    "this dump was imported for GPUs",
                    "add --target cuda, or give the model",
                ));
            }
            *graph =
                waferc_legalize::legalize(std::mem::take(graph), &waferc_mesh::legalize_options(target, fast_math))?;
        }
        // A pin names an argument or a line, which a loop over layers would not keep apart from its fellows.
        Stage::Reroll if plan.rewrites == Rewrites::None || !plan.pins.is_empty() => {}
        Stage::Reroll => {
            waferc_transform::reroll(graph(&mut system));
            system = System::single(system.regions.remove(0));
        }
        Stage::Rewrite if plan.rewrites == Rewrites::None => {}
        Stage::Rewrite => {
            waferc_transform::widen_late(graph(&mut system), options.rounding());
            waferc_transform::rewrite(graph(&mut system), options.rounding());
        }
        Stage::Fuse => waferc_transform::fuse(graph(&mut system)),
        Stage::Partition => {
            let graph = waferc_partition::with_far_moves_apart(std::mem::take(graph(&mut system)));
            let graph = search::batched(&graph, options).unwrap_or(graph);
            let pes = search::chosen_region(&graph, options).map_or(options.pes(1), |[width, height]| width * height);
            let graph = crate::capacity::recomputed(&graph, pes, options).unwrap_or(graph);
            system = partition(&waferc_partition::with_shared_reads(graph), options)?
        }
        Stage::Place => {
            let bindings = bind(&system, options)?;
            system
                .regions
                .iter_mut()
                .flat_map(|region| &mut region.mesh)
                .zip(bindings)
                .for_each(|(mesh, it)| mesh.binding = Some(it));
        }
        Stage::Route => {
            each(&mut system, |graph, mesh| waferc_mesh::route::route(graph, mesh, target))?;
            let bindings = system.regions.iter().filter_map(|region| region.mesh.as_ref()?.binding.clone()).collect();
            system.wires = wires(&system, bindings, options)?;
        }
        Stage::Schedule => {
            let schedule = |graph: &mut Graph, mesh: &mut Mesh| {
                schedule::schedule(graph, mesh, options);
                Ok(())
            };
            each(&mut system, schedule)?;
        }
        Stage::Allocate => each(&mut system, |graph, mesh| waferc_mesh::allocate::allocate(graph, mesh, target))?,
        Stage::Codegen => all(&mut system.regions, |Module { graph, mesh, program, .. }| {
            *program = Some(waferc_mesh::codegen::codegen(
                &graph.take().expect(VERIFIED),
                mesh.as_ref().expect(VERIFIED),
                target,
            )?);
            Ok(())
        })?,
    }
    Ok(system)
}

/// Before `partition` there is one.
fn graph(system: &mut System) -> &mut Graph {
    system.regions[0].graph.as_mut().expect(VERIFIED)
}

/// Runs a pass on each region's graph. Regions that are twins take the outcome of the first.
fn each(
    system: &mut System,
    pass: impl Fn(&mut Graph, &mut Mesh) -> Result<(), Diagnostic> + Sync,
) -> Result<(), Diagnostic> {
    let run = |region: &mut Module| pass(region.graph.as_mut().expect(VERIFIED), region.mesh.as_mut().expect(VERIFIED));
    if let [only] = &mut system.regions[..] {
        return run(only);
    }
    let (mut distinct, mut kinds) = (Vec::<Module>::new(), Vec::new());
    for region in &system.regions {
        let (graph, links) = waferc_partition::anonymous(region.graph.as_ref().expect(VERIFIED));
        let mesh = region.mesh.as_ref().map(|mesh| Mesh { channels: mesh.channels.clone(), ..Mesh::new(mesh.size) });
        let own = Module { stage: region.stage, graph: Some(graph), mesh, program: None };
        kinds.push((distinct.iter().position(|other| *other == own).unwrap_or(distinct.len()), links));
        distinct.extend((kinds[kinds.len() - 1].0 == distinct.len()).then_some(own));
    }
    all(&mut distinct, run)?;
    for (Module { graph, mesh, .. }, (kind, links)) in system.regions.iter_mut().zip(kinds) {
        let (made, own) = (distinct[kind].clone(), graph.as_mut().expect(VERIFIED));
        *own = waferc_partition::named_after(made.graph.expect(VERIFIED), own, &links);
        mesh.as_mut().expect(VERIFIED).channels = made.mesh.expect(VERIFIED).channels;
    }
    Ok(())
}

/// Runs a pass on the regions side by side. The fault is the first region's that has one.
fn all(regions: &mut [Module], pass: impl Fn(&mut Module) -> Result<(), Diagnostic> + Sync) -> Result<(), Diagnostic> {
    match regions {
        [only] => pass(only),
        regions => regions.par_iter_mut().map(&pass).collect::<Vec<_>>().into_iter().collect(),
    }
}

fn is_for_gpus(kind: &OpKind) -> bool {
    matches!(kind, OpKind::Shard(..) | OpKind::Collective(Collective { kind: CollectiveKind::Ragged, .. }))
}
