//! Random programs pass the checker, and give the interpreter's results on the simulated mesh.
//!
//! `WAFERC_SEEDS=0..5000` runs more than the usual share. `WAFERC_SEEDS=17` prints that program too, cut to the fewest
//! steps that fail, before and after it is laid out. `WAFERC_REGIONS=5x3,2x2` chooses the regions. Add `small`
//! or `large` to the command line for one kind of program, `csl` for those on `cs2` and `cs3`, and `--nocapture` to see the reports.
//!
//! They go through the mapper's own passes, as MLIR modules. The seed also picks the target, the solver, the defects and the
//! number of stages, so that odd layouts, segments, overlaps, spilled channels and wires get their share.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::prelude::*;
use strum::IntoEnumIterator;
use waferc_fabric::artifact::Artifact;
use waferc_fabric::defects::{DefectMap, Defects};
use waferc_formats::target::built_in;
use waferc_ir::{Array, Diagnostic, Graph, Module, Stage, System};
use waferc_mapper::{Constraints, Options, Rewrites};
use waferc_oracle::random::{MOST_STEPS, Program, SMALL, program};
use waferc_oracle::{difference, interpret, listing};
use waferc_partition::Solver;
use waferc_sim::{Fault, Mode, Stepper};

/// Far more than any of these programs needs.
const MOST_CYCLES: u64 = 50_000_000;
/// A shorter run on a small region is repeated by the naive stepper.
const NAIVE_CYCLES: u64 = 3000;

/// The passes from `legalize` on. The listings of two stages are left in `log`.
fn compile(graph: &Graph, options: &Options, log: &mut String) -> Result<Artifact, Diagnostic> {
    let module = Module { stage: Stage::Import, graph: Some(graph.clone()), mesh: None, program: None };
    let context = waferc_mlir::Context::default();
    let mut ir = context.build(&System::single(module))?;
    for stage in Stage::iter().skip(1) {
        ir = waferc_mapper::advance(ir, stage, options)?;
        if matches!(stage, Stage::Fuse | Stage::Partition) {
            ir = context.parse(&ir.print(true), "dump.mlir", options.target)?;
            let graphs = ir.view()?.regions.into_iter().filter_map(|region| region.graph);
            log.extend(graphs.map(|graph| format!("after {stage}:\n{}", listing(&graph))));
        }
    }
    waferc_mesh::emit::emit(&ir.view()?, options.target)
}

/// The results of an artifact's export, in the interpreter of CSL.
fn through_csl(artifact: &Artifact, inputs: &[Array]) -> Result<Vec<Vec<u8>>, waferc::Error> {
    let (folder, mut arrays) = (tempfile::tempdir().expect("a scratch folder"), waferc::Arrays::default());
    for (at, Array { element, shape, bytes }) in inputs.iter().enumerate() {
        arrays.insert(format!("arg{at}"), waferc::Array::new(*element, shape, bytes.clone()).expect("it is whole"));
    }
    waferc::Artifact::from_bytes(&artifact.to_bytes(), "random.wafer")?.export_csl(folder.path())?;
    let run = waferc::CslProgram::open(folder.path().join("layout.csl"), None)?.run(&arrays, &Default::default())?;
    Ok(run.outputs.iter().map(|(_, array)| array.bytes().to_vec()).collect())
}

fn hold(program: &Program, options: &Options, log: &mut String) -> Result<(), String> {
    let expected = interpret(&program.graph, &program.inputs).map_err(|fault| format!("oracle: {fault}"))?;
    // Not every program can be cut into stages.
    let single = Options { regions: None, ..*options };
    let staged = options.regions.and_then(|_| compile(&program.graph, &Options { region: None, ..*options }, log).ok());
    let artifact = staged
        .map_or_else(|| compile(&program.graph, &single, log), Ok)
        .map_err(|fault| format!("compile: {}", fault.cause))?;
    for only_classes in [false, true] {
        let mut options = waferc_check::Options::default();
        options.only_classes = only_classes;
        let report = waferc_check::check(&artifact, &options).map_err(|fault| format!("check: {fault}"))?;
        report
            .doubts
            .first()
            .map_or(Ok(()), |doubt| Err(format!("check doubts, by classes {only_classes}: {doubt}")))?;
    }
    let options = waferc_sim::Options { max_cycles: Some(MOST_CYCLES), ..Default::default() };
    let outcome = waferc_sim::run(&artifact, &program.inputs, &options).map_err(|fault| format!("run: {fault}"))?;
    if artifact.regions[0].size().iter().product::<usize>() <= 15 && outcome.cycles < NAIVE_CYCLES {
        let naive =
            waferc_sim::run(&artifact, &program.inputs, &waferc_sim::Options { stepper: Stepper::Naive, ..options });
        (naive.as_ref() == Ok(&outcome)).then_some(()).ok_or("the naive stepper disagrees")?;
    }
    let in_mode =
        |mode| waferc_sim::run(&artifact, &program.inputs, &waferc_sim::Options { mode, ..Default::default() });
    match in_mode(Mode::TimingOnly).map(|timed| (timed.cycles, timed.wavelet_hops)) {
        Err(Fault::Steered { .. }) => {}
        timed if timed == Ok((outcome.cycles, outcome.wavelet_hops)) => {}
        timed => return Err(format!("timing only gives {timed:?}, not {} cycles", outcome.cycles)),
    }
    let untimed = in_mode(Mode::Untimed).map_err(|fault| format!("untimed: {fault}"))?;
    (untimed.outputs == outcome.outputs).then_some(()).ok_or("the untimed results differ")?;
    if artifact.target.keeps_to_csl() {
        let exported = through_csl(&artifact, &program.inputs).map_err(|fault| format!("CSL: {fault}"))?;
        exported
            .iter()
            .eq(outcome.outputs.iter().map(|it| &it.bytes))
            .then_some(())
            .ok_or("the CSL's results differ")?;
    }
    difference(&outcome.outputs, &expected, &program.approximate).map_or(Ok(()), Err)
}

/// The most elements of a tensor, and the targets of the even and the odd seeds.
type Kind = (usize, [&'static str; 2]);

/// What goes wrong with a program cut to so many steps, and its listings.
fn fault(seed: u64, (room, targets): Kind, steps: usize, size: [usize; 2]) -> (Option<String>, String) {
    let program = program(seed, room, steps);
    let mut target = built_in(targets[seed as usize % 2]).expect("it is built in");
    if seed.is_multiple_of(5) {
        target.usable_colors = 8;
    }
    let solver = match seed % 7 {
        0 => Solver::Greedy,
        1 | 2 => Solver::Ilp,
        _ => Solver::Shaken(seed),
    };
    // Every third wafer is flawed, if programs see its flaws. On the smallest regions every fourth program is cut in two.
    let dead = (0..8 * u32::from(seed.is_multiple_of(3) && !target.keeps_to_csl()))
        .map(|at| [(seed as u32 + 5 * at) % 23, 3 * at]);
    let wafer =
        DefectMap::new([64, 40], Defects { pes: dead.collect(), ..Defects::default() }).expect("they lie on it");
    let regions = (seed % 4 == 1 && size[0] * size[1] < 8).then_some(2);
    let constraints = &Constraints { solver, rewrites: Rewrites::Exact, ..Constraints::default() };
    let options = Options {
        target: &target,
        wafers: &[&wafer],
        region: Some(size),
        regions,
        constraints,
        objective: Default::default(),
        fast_math: false,
        cancel: None,
    };
    let mut log = format!("on {}:\n{}", target.name, listing(&program.graph));
    let outcome = catch_unwind(AssertUnwindSafe(|| hold(&program, &options, &mut log))).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("panic: {}", message.unwrap_or_default()))
    });
    (outcome.err(), log)
}

/// Reports a program that fails, with the fewest steps at which it does. One that passes says whether an axis had several digits.
fn passes(seed: u64, kind: Kind, size @ [width, height]: [usize; 2], verbose: bool) -> Option<bool> {
    let (whole, mut log) = fault(seed, kind, MOST_STEPS, size);
    if whole.is_some() {
        for steps in 1..=MOST_STEPS {
            if let (Some(fault), shorter) = fault(seed, kind, steps, size) {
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
    whole.is_none().then(|| log.contains(" then "))
}

fn hold_all(kind: Kind, seeds: &str, regions: &str) {
    let seeds = waferc_oracle::seeds(seeds);
    let side = |text: &str| text.parse::<usize>().expect("a whole number");
    let region = |text: &str| <[_; 2]>::from(text.split_once('x').expect("WIDTHxHEIGHT")).map(side);
    let regions = std::env::var("WAFERC_REGIONS").unwrap_or_else(|_| regions.into());
    let regions: Vec<_> = regions.split(',').map(region).collect();

    let (count, alone) = (seeds.end - seeds.start, seeds.end == seeds.start + 1);
    let has_digits =
        |seed| regions.iter().try_fold(false, |so_far, &size| Some(passes(seed, kind, size, alone)? || so_far));
    let passed: Vec<bool> = seeds.into_par_iter().filter_map(has_digits).collect();
    let with_digits = passed.iter().filter(|&&it| it).count() as u64;
    println!("{} of {count} programs pass on {regions:?}, {with_digits} of them with digits", passed.len());
    assert_eq!(passed.len() as u64, count, "programs failed; WAFERC_SEEDS=N prints one");
    assert!(with_digits >= count / 4 || std::env::var_os("WAFERC_REGIONS").is_some(), "too few have digits");
}

#[test]
fn small_programs_give_the_interpreters_results() {
    hold_all((SMALL, ["wse3", "wse2"]), "0..100", "1x1,1x7,5x3,16x16");
}

/// These are worth spreading, so they take the layouts and the fast paths that small ones seldom do.
#[test]
fn large_programs_give_the_interpreters_results() {
    hold_all((3000, ["wse3", "wse2"]), "0..100", "7x5,8x8,49x2");
}

#[test]
fn programs_on_real_targets_give_the_same_through_their_csl() {
    hold_all((600, ["cs3", "cs2"]), "0..60", "1x7,6x4");
}
