//! Random programs pass the checker, and give the interpreter's results on the simulated mesh.
//!
//! `WAFERC_SEEDS=0..5000` runs more than the usual share. `WAFERC_SEEDS=17` prints that program too, cut to the fewest
//! steps that fail, before and after it is laid out. `WAFERC_REGIONS=5x3,2x2` chooses the regions. Add `small`
//! or `large` to the command line for one kind of program, and `--nocapture` to see the reports.
//!
//! The seed also picks the target and the solver, so that odd layouts, finer dimensions, overlaps and spilled channels get
//! their share.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::prelude::*;
use waferc_fabric::artifact::Artifact;
use waferc_fabric::defects::DefectMap;
use waferc_fabric::target::Target;
use waferc_formats::target::{wse2, wse3};
use waferc_ir::{Diagnostic, Graph, Module, Stage, System, verify};
use waferc_oracle::random::{MOST_STEPS, Program, SMALL, program};
use waferc_oracle::{difference, interpret, listing};
use waferc_plan::Solver;
use waferc_sim::Stepper;

/// Far more than any of these programs needs.
const MOST_CYCLES: u64 = 50_000_000;
/// A shorter run on a small region is repeated by the naive stepper.
const NAIVE_CYCLES: u64 = 3000;

/// The passes from `legalize` on, each verified. The listings of some stages are left in `log`.
fn compile(
    graph: &Graph,
    (target, solver): (&Target, Solver),
    size: [usize; 2],
    log: &mut String,
) -> Result<Artifact, Diagnostic> {
    let check = |stage, graph: &Graph, mesh| verify(&Module { stage, graph: Some(graph.clone()), mesh, program: None });
    let mut graph = waferc_legalize::legalize(graph.clone(), &waferc_legalize::Options::default())?;
    waferc_plan::rewrite(&mut graph, true);
    waferc_plan::fuse(&mut graph);
    if matches!(solver, Solver::Shaken(seed) if seed % 7 > 4) {
        graph = waferc_plan::refine(&graph);
    }
    *log += &format!("after fuse:\n{}", listing(&graph));
    check(Stage::Fuse, &graph, None)?;
    let choices = waferc_mesh::Choices { solver, ..Default::default() };
    let trial = waferc_mesh::Search { graph: &graph, target, choices }.partition(Some(size), &|_| true)?;
    let (mut mesh, mut graph) = (trial.mesh(), trial.graph);
    *log += &format!("after partition:\n{}", listing(&graph));
    check(Stage::Partition, &graph, Some(mesh.clone()))?;
    mesh.binding = Some(waferc_place::place(size, &DefectMap::flawless(target), target).expect("the wafer has room"));
    waferc_mesh::route(&mut graph, &mut mesh, target)?;
    waferc_mesh::schedule(&mut graph, &mesh, target);
    if matches!(solver, Solver::Shaken(_)) {
        let mut eager = waferc_mesh::overlap_all(&graph);
        if waferc_mesh::allocate(&mut eager, &mesh, target).is_ok()
            && waferc_mesh::codegen(&eager, &mesh, target).is_ok()
        {
            graph = waferc_mesh::overlap_all(&graph);
        }
    }
    waferc_mesh::allocate(&mut graph, &mesh, target)?;
    check(Stage::Allocate, &graph, Some(mesh.clone()))?;
    let program = Some(waferc_mesh::codegen(&graph, &mesh, target)?);
    waferc_mesh::emit(&System::single(Module { stage: Stage::Codegen, graph: None, mesh: Some(mesh), program }), target)
}

fn hold(program: &Program, target: (&Target, Solver), size: [usize; 2], log: &mut String) -> Result<(), String> {
    let expected = interpret(&program.graph, &program.inputs).map_err(|fault| format!("oracle: {fault}"))?;
    let artifact = compile(&program.graph, target, size, log).map_err(|fault| format!("compile: {}", fault.cause))?;
    let report = waferc_check::check(&artifact, &Default::default()).map_err(|fault| format!("check: {fault}"))?;
    report.doubts.first().map_or(Ok(()), |doubt| Err(format!("check doubts: {doubt}")))?;
    let options = waferc_sim::Options { max_cycles: Some(MOST_CYCLES), ..Default::default() };
    let outcome = waferc_sim::run(&artifact, &program.inputs, &options).map_err(|fault| format!("run: {fault}"))?;
    if artifact.regions[0].size().iter().product::<usize>() <= 15 && outcome.cycles < NAIVE_CYCLES {
        let naive =
            waferc_sim::run(&artifact, &program.inputs, &waferc_sim::Options { stepper: Stepper::Naive, ..options });
        (naive.as_ref() == Ok(&outcome)).then_some(()).ok_or("the naive stepper disagrees")?;
    }
    difference(&outcome.outputs, &expected, &program.approximate).map_or(Ok(()), Err)
}

/// What goes wrong with a program cut to so many steps, and its listings.
fn fault(seed: u64, room: usize, steps: usize, size: [usize; 2]) -> (Option<String>, String) {
    let program = program(seed, room, steps);
    let mut target = if seed.is_multiple_of(2) { wse3() } else { wse2() };
    if seed.is_multiple_of(5) {
        target.usable_colors = 8;
    }
    let solver = match seed % 7 {
        0 => Solver::Greedy,
        1 | 2 => Solver::Ilp,
        _ => Solver::Shaken(seed),
    };
    let mut log = format!("on {}:\n{}", target.name, listing(&program.graph));
    let outcome =
        catch_unwind(AssertUnwindSafe(|| hold(&program, (&target, solver), size, &mut log))).unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(format!("panic: {}", message.unwrap_or_default()))
        });
    (outcome.err(), log)
}

/// Reports a program that fails, with the fewest steps at which it does.
fn passes(seed: u64, room: usize, size @ [width, height]: [usize; 2], verbose: bool) -> bool {
    let (whole, mut log) = fault(seed, room, MOST_STEPS, size);
    if whole.is_some() {
        for steps in 1..=MOST_STEPS {
            if let (Some(fault), shorter) = fault(seed, room, steps, size) {
                println!(
                    "seed {seed} on {width}x{height}, {steps} steps: {}",
                    fault.lines().next().unwrap_or_default()
                );
                log = format!("{shorter}{fault}");
                break;
            }
        }
    }
    if verbose {
        println!("seed {seed} on {width}x{height}, {log}");
    }
    whole.is_none()
}

fn hold_all(room: usize, seeds: &str, regions: &str) {
    let seeds = waferc_oracle::seeds(seeds);
    let side = |text: &str| text.parse::<usize>().expect("a whole number");
    let region = |text: &str| <[_; 2]>::from(text.split_once('x').expect("WIDTHxHEIGHT")).map(side);
    let regions = std::env::var("WAFERC_REGIONS").unwrap_or_else(|_| regions.into());
    let regions: Vec<_> = regions.split(',').map(region).collect();

    let (count, alone) = (seeds.end - seeds.start, seeds.end == seeds.start + 1);
    let failed =
        seeds.into_par_iter().filter(|&seed| !regions.iter().all(|&size| passes(seed, room, size, alone))).count();
    println!("{} of {count} programs pass on {regions:?}", count - failed as u64);
    assert_eq!(failed, 0, "programs failed; WAFERC_SEEDS=N prints one");
}

#[test]
fn small_programs_give_the_interpreters_results() {
    hold_all(SMALL, "0..100", "1x1,1x7,5x3,16x16");
}

/// These are worth spreading, so they take the layouts and the fast paths that small ones seldom do.
#[test]
fn large_programs_give_the_interpreters_results() {
    hold_all(3000, "0..100", "7x5,8x8,49x2");
}
