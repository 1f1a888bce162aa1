//! Whatever seeded fault makes a good artifact hang or fault in the runtime, the checker refuses first.
//!
//! `WAFERC_SEEDS=0..500` tries more of each kind, and `--nocapture` prints the counts.

mod faults;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use waferc::collective::{Algorithm, Collective, Kind};
use waferc::{Arrays, Mapping, Model, Plan};
use waferc_check::{Property, Reason};
use waferc_fabric::array::Array;
use waferc_fabric::artifact::Artifact;

use self::faults::{FAULTS, Fault, MEMORY_FAULTS, flip_a_bit};
use crate::support::{Folder, SMALL, on_region, root};

/// Of each kind, at least so many mutants must fail in the runtime.
const FEWEST: usize = 10;

/// With these layouts, only the general exchange serves.
const RESHAPE: &str = "func.func @main(%a: tensor<150x140xf32>) -> tensor<175x120xf32> {
  %0 = stablehlo.reshape %a : (tensor<150x140xf32>) -> tensor<175x120xf32>
  return %0 : tensor<175x120xf32>
}";
const CROSSWISE: &str = r#"version = 1
layout = [{ tensor = "arg0", x = "split 1", y = "split 0" }, { tensor = "out0", x = "split 0", y = "split 1" }]"#;

struct Subject {
    artifact: Artifact,
    arguments: Vec<Array>,
    cycles: u64,
}

impl Subject {
    fn new(good: &waferc::Artifact, inputs: Option<Arrays>) -> Self {
        let (folder, inputs) = (Folder::new(), inputs.unwrap_or_else(|| good.random_inputs(1).unwrap()));
        good.save(folder.path("good.wafer")).unwrap();
        let artifact = Artifact::from_bytes(&folder.read("good.wafer")).unwrap();
        let argument = |(at, port): (usize, &waferc::Port)| {
            let bytes = inputs.get(&format!("arg{at}")).unwrap().bytes().to_vec();
            Array { element: port.element, shape: port.shape.clone(), bytes }
        };
        let arguments: Vec<_> = good.arguments().iter().enumerate().map(argument).collect();
        let cycles = waferc_sim::run(&artifact, &arguments, &Default::default()).unwrap().cycles;
        assert!(waferc_check::check(&artifact, &Default::default()).unwrap().doubts.is_empty(), "{}", artifact.name);
        assert!(by_classes(&artifact).unwrap().doubts.is_empty(), "{}", artifact.name);
        Self { artifact, arguments, cycles }
    }

    fn fault(&self, mutant: &Artifact) -> Option<waferc_sim::Fault> {
        self.fault_on(mutant, &self.arguments)
    }

    fn fault_on(&self, mutant: &Artifact, arguments: &[Array]) -> Option<waferc_sim::Fault> {
        let options = waferc_sim::Options { max_cycles: Some(50 * self.cycles), ..Default::default() };
        waferc_sim::run(mutant, arguments, &options).err()
    }

    /// Whether a mutant that fails on the subject's arguments runs to its end on zeros, so that the values decide.
    fn fails_by_data(&self, mutant: &Artifact) -> bool {
        let zeros = |array: &Array| Array { bytes: vec![0; array.bytes.len()], ..array.clone() };
        self.fault_on(mutant, &Vec::from_iter(self.arguments.iter().map(zeros))).is_none()
    }
}

fn by_classes(artifact: &Artifact) -> Result<waferc_check::Report, waferc_check::Finding> {
    let mut options = waferc_check::Options::default();
    (options.only_classes, options.work) = (true, Some(30_000_000));
    waferc_check::check(artifact, &options)
}

/// Between them they have every protocol: trees, buses, barriers, the general exchange, wires, and loops on data.
fn subjects() -> Vec<Subject> {
    let collective = |(kind, size, words, algorithm)| {
        let mut collective = Collective::new(kind, words);
        collective.algorithm = algorithm;
        Subject::new(&collective.compile(&on_region(size)).unwrap().artifact, None)
    };
    let collectives = [
        (Kind::AllReduce, [9, 4], 20, Algorithm::Star),
        (Kind::Reduce, [13, 3], 3, Algorithm::Auto),
        (Kind::AllGather, [24, 2], 5, Algorithm::Auto),
        (Kind::ReduceScatter, [5, 3], 6, Algorithm::Auto),
        (Kind::AllToAll, [4, 3], 9, Algorithm::Auto),
        (Kind::AllToAll, [6, 1], 60, Algorithm::Auto),
        (Kind::AllToAll, [23, 1], 16, Algorithm::Auto),
        (Kind::AllGather, [40, 1], 24, Algorithm::Auto),
        (Kind::Shift, [7, 2], 40, Algorithm::Auto),
    ];
    let mut staged = Mapping::default();
    staged.regions = Some(2);
    let small = |mapping| Subject::new(&Model::new(SMALL, "small.mlir").compile(&mapping).unwrap(), None);
    let stored = |(name, size): (&str, _)| {
        let folder = root().join("models").join(name);
        let good = Model::open(folder.join("model.mlir")).unwrap().compile(&on_region(size)).unwrap();
        Subject::new(&good, Some(Arrays::open(folder.join("inputs.npz")).unwrap()))
    };
    let stored = [("llama_block", [5, 4]), ("k_means", [4, 3])].map(stored);
    let mut pinned = on_region([4, 3]);
    pinned.plan = Plan::from_toml(CROSSWISE, "plan.toml").unwrap();
    let exchange = Model::new(RESHAPE, "reshape.mlir").compile(&pinned).unwrap();
    assert!(exchange.summary().exchanges > 0);
    let compiled = [on_region([4, 3]), staged].map(small).into_iter().chain(stored);
    let written = Model::open(root().join("models/spatial/fft.mlir")).unwrap().compile(&Mapping::default()).unwrap();
    compiled
        .chain([&exchange, &written].map(|good| Subject::new(good, None)))
        .chain(collectives.map(collective))
        .collect()
}

/// A mutant that is well formed, so that only the checker proper stands between it and a run.
fn mutant(subjects: &[Subject], plant: Fault, seed: u64) -> (&Subject, Artifact) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut attempts = subjects.iter().cycle().skip(seed as usize % subjects.len()).take(100 * subjects.len());
    let planted = attempts.find_map(|subject| {
        let mut artifact = subject.artifact.clone();
        plant(&mut artifact, &mut rng)?;
        (artifact != subject.artifact && artifact.validate().is_ok()).then_some((subject, artifact))
    });
    planted.expect("some subject takes each kind of fault")
}

#[test]
fn the_checker_refuses_every_mutant_that_fails_in_the_runtime() {
    let (subjects, mut missed, mut scarce) = (subjects(), Vec::new(), Vec::new());
    for &(kind, plant) in FAULTS {
        let outcomes = waferc_oracle::seeds("0..33").into_par_iter().map(|seed| {
            let (subject, mutant) = mutant(&subjects, plant, seed);
            let verdict = waferc_check::check(&mutant, &Default::default());
            let fault = subject.fault(&mutant);
            // Wrong values may keep a loop on data going, or end it on some PEs only. The checker has then said that
            // it assumes otherwise.
            let is_assumed = |fault: &waferc_sim::Fault, report: &waferc_check::Report| {
                report.assumptions.iter().any(|it| it.reason == Reason::DataProtocol)
                    && (matches!(fault, waferc_sim::Fault::TooLong { .. }) || subject.fails_by_data(&mutant))
            };
            let passed = fault.as_ref().zip(verdict.as_ref().ok()).filter(|(fault, report)| !is_assumed(fault, report));
            // Classes alone, as a large program gets, try no orders and no samples: they may only doubt, or assume timing.
            let large = by_classes(&mutant).ok().filter(|it| it.doubts.is_empty());
            let is_steady = |it: &&waferc_check::Report| it.assumptions.iter().all(|it| it.reason != Reason::Timing);
            let overlooked = fault.as_ref().zip(large.as_ref().filter(is_steady)).filter(|it| !is_assumed(it.0, it.1));
            let miss = passed.or(overlooked).map(|(fault, report)| {
                format!("{kind}, seed {seed}, in {}: {fault}\n{:?}", mutant.name, (&report.assumptions, &report.doubts))
            });
            (fault.is_some(), verdict.is_err(), miss)
        });
        let outcomes: Vec<_> = outcomes.collect();
        let failing = outcomes.iter().filter(|outcome| outcome.0).count();
        let refused = outcomes.iter().filter(|outcome| outcome.1).count();
        println!("{kind}: {} mutants, {failing} fail in the runtime, {refused} are refused", outcomes.len());
        scarce.extend((failing < FEWEST).then_some(kind));
        missed.extend(outcomes.into_iter().filter_map(|outcome| outcome.2));
    }
    assert!(missed.is_empty(), "{} missed:\n{}", missed.len(), missed.join("\n"));
    assert!(scarce.is_empty() && FAULTS.len() * FEWEST >= 200, "too few fail of {scarce:?}");
}

/// The runtime knows nothing of buffers, and runs these to the end, with whatever results.
#[test]
fn the_checker_refuses_buffers_that_overlap_and_accesses_outside_them() {
    let subjects = subjects();
    for &(kind, plant, words) in MEMORY_FAULTS {
        let refusals = waferc_oracle::seeds("0..33").into_par_iter().map(|seed| {
            let verdict = waferc_check::check(&mutant(&subjects, plant, seed).1, &Default::default());
            verdict.err().filter(|finding| finding.property == Property::Buffers && finding.cause.contains(words))
        });
        let refusals: Vec<_> = refusals.collect();
        let refused = refusals.iter().flatten().count();
        println!("{kind}: {} mutants, {refused} are refused", refusals.len());
        // A shorter buffer may still hold all that is used of it, and an index from data is beyond the checker.
        assert!(refused >= if words == "share address" { refusals.len() } else { FEWEST }, "{kind}: {refused}");
    }
}

/// Damage of no kind in particular may steer by data or loop for ever, so here the checker need not be complete. But
/// whatever it proves must run, and a rule that it finds broken for all arguments must stop the run.
#[test]
fn flipped_bits_of_code_never_make_the_checker_wrong() {
    let subjects = subjects();
    let verdicts = waferc_oracle::seeds("0..300").into_par_iter().map(|seed| {
        let (subject, mutant) = mutant(&subjects, flip_a_bit, seed);
        let mut options = waferc_check::Options::default();
        options.work = Some(10_000_000);
        match (waferc_check::check(&mutant, &options), subject.fault(&mutant)) {
            (Ok(report), fault) if report.proved.contains(&Property::Progress) => {
                assert!(fault.is_none(), "seed {seed}: {fault:?}");
                Some(true)
            }
            (Err(finding), fault) if finding.property == Property::Instructions && finding.cause.starts_with("PE") => {
                assert!(fault.is_some(), "seed {seed}: {finding}");
                Some(false)
            }
            _ => None,
        }
    });
    let verdicts: Vec<_> = verdicts.flatten().collect();
    assert!([true, false].iter().all(|side| verdicts.iter().filter(|&verdict| verdict == side).count() >= FEWEST));
}
