//! The hand-written models give what plain loops do, on flawless wafers and on a defective one.

mod calls;
mod channels;
mod halves;
mod language;
mod math;
mod scalars;
mod sweep;

use std::collections::VecDeque;
use std::f64::consts::TAU;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use waferc::{Array, Arrays, Artifact, DefectMap, Element, Mapping, Model, Target};

use crate::support::{Folder, root, run};

fn mappings() -> [Mapping; 3] {
    let [flawless, mut older, mut defective] = std::array::from_fn(|_| Mapping::default());
    older.target = Target::open("wse2").unwrap();
    defective.defects = Some(DefectMap::open(root().join("defect-maps/sample.json"), &defective.target).unwrap());
    [flawless, older, defective]
}

/// A model under each mapping. The checker has no doubt of any.
fn compiled(name: &str) -> [Artifact; 3] {
    let model = Model::open(root().join(format!("models/spatial/{name}.mlir"))).unwrap();
    let artifacts = mappings().map(|mapping| model.compile(&mapping).unwrap());
    assert!(artifacts.iter().all(|artifact| artifact.proof().unwrap().doubts.is_empty()));
    artifacts
}

fn integers(shape: &[usize], values: impl IntoIterator<Item = i32>) -> Array {
    Array::new(Element::I32, shape, values.into_iter().flat_map(i32::to_le_bytes).collect()).unwrap()
}

fn words(array: &Array) -> Vec<i32> {
    array.bytes().as_chunks().0.iter().copied().map(i32::from_le_bytes).collect()
}

fn floats(array: &Array) -> Vec<f64> {
    array.to_f32().unwrap().into_iter().map(f64::from).collect()
}

fn assert_close(name: &str, expected: &[f64], found: &[f64]) {
    assert_eq!(expected.len(), found.len());
    for (at, (expected, found)) in expected.iter().zip(found).enumerate() {
        assert!((expected - found).abs() < 1e-4 * (1.0 + expected.abs()), "{name}[{at}] is {found}, not {expected}");
    }
}

/// `reference` takes the arguments in order, and gives the one result.
fn agrees(name: &str, reference: impl Fn(&[Vec<f64>]) -> Vec<f64>) {
    for artifact in compiled(name) {
        let inputs = artifact.random_inputs(7).unwrap();
        let arguments = Vec::from_iter((0..).map_while(|at| inputs.get(&format!("arg{at}"))).map(floats));
        assert_close(name, &reference(&arguments), &floats(run(&artifact, &inputs).outputs.iter().next().unwrap().1));
    }
}

const SIDE: usize = 128;

fn square(cell: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    (0..SIDE * SIDE).map(|at| cell(at / SIDE, at % SIDE)).collect()
}

fn smoothed(start: &[f64]) -> Vec<f64> {
    (0..8).fold(start.to_vec(), |grid, _| {
        let cell = |row: usize, column: usize| if row.max(column) < SIDE { grid[row * SIDE + column] } else { 0.0 };
        square(|i, j| (cell(i.wrapping_sub(1), j) + cell(i + 1, j) + cell(i, j.wrapping_sub(1)) + cell(i, j + 1)) / 4.0)
    })
}

fn product(arguments: &[Vec<f64>]) -> Vec<f64> {
    let depth = arguments[0].len() / SIDE;
    square(|i, j| (0..depth).map(|k| arguments[0][i * depth + k] * arguments[1][k * SIDE + j]).sum())
}

#[test]
fn the_stencil_smooths() {
    agrees("stencil", |arguments| smoothed(&arguments[0]));
}

#[test]
fn the_systolic_array_multiplies() {
    agrees("gemm", product);
}

#[test]
fn the_fft_is_the_fourier_transform() {
    agrees("fft", |arguments| {
        let (real, imaginary) = arguments[0].split_at(256);
        let term = |part: usize, frequency: usize, at: usize| {
            let (sin, cos) = (-TAU * (frequency * at) as f64 / 256.0).sin_cos();
            [real[at] * cos - imaginary[at] * sin, real[at] * sin + imaginary[at] * cos][part]
        };
        (0..512).map(|out| (0..256).map(|at| term(out / 256, out % 256, at)).sum()).collect()
    });
}

#[test]
fn the_search_finds_every_level() {
    let (mut rng, mut deepest) = (ChaCha8Rng::seed_from_u64(0), 0);
    for (artifact, most) in compiled("bfs").iter().zip([3, 4, 8]) {
        let list = |_| Vec::from_iter((0..rng.random_range(0..=most)).map(|_| rng.random_range(0..256_usize)));
        let graph = Vec::from_iter((0..256).map(list));
        let start = (100..256).find(|&vertex| graph[vertex].len() == most).unwrap();
        let (mut levels, mut pending) = (vec![-1; 256], VecDeque::from([(start, 0)]));
        while let Some((vertex, level)) = pending.pop_front() {
            if levels[vertex] < 0 {
                (levels[vertex], deepest) = (level, level.max(deepest));
                pending.extend(graph[vertex].iter().map(|&next| (next, level + 1)));
            }
        }
        let rows = graph.iter().flat_map(|list| (0..8).map(|at| list.get(at).map_or(-1, |&next| next as i32)));
        let mut inputs = Arrays::default();
        inputs.insert("edges", integers(&[256, 8], rows));
        inputs.insert("root", integers(&[], [start as i32]));
        assert_eq!(words(run(artifact, &inputs).outputs.get("out0").unwrap()), levels);
    }
    assert!(deepest > 8, "{deepest}");
}

#[test]
fn jax_calls_a_kernel_between_its_own_ops() {
    agrees("from_jax", |arguments| {
        let once = smoothed(&product(arguments));
        let twice = smoothed(&square(|i, j| once[j * SIDE + i]));
        (0..SIDE).map(|j| (0..SIDE).map(|i| twice[i * SIDE + j]).sum()).collect()
    });
}

#[test]
fn the_graphs_that_the_manual_compares_compute_the_same() {
    let folder = Folder::new();
    for (name, region) in [("stencil", "8x8"), ("gemm", "4x4")] {
        folder.succeed(&format!("run models/spatial/{name}_graph.mlir --region {region} --outputs out.npz"));
        let summary =
            folder.json(&format!("run models/spatial/{name}.mlir --defects defect-maps/sample.json --expect out.npz"));
        assert_eq!(summary["matches"], true);
    }
}

#[test]
fn the_deadlock_is_found_at_its_line_with_or_without_running_and_the_cure_works() {
    let folder = Folder::new();
    let naming = ["deadlock", "fabric.copy on `ring`, models/spatial/deadlock.mlir:11", "closes the cycle"];
    folder.refuse("compile models/spatial/deadlock.mlir -o out.wafer", 1, &naming);
    folder.refuse("run models/spatial/deadlock.mlir --no-check", 1, &naming);
    let text = String::from_utf8(folder.read("models/spatial/deadlock.mlir")).unwrap();
    folder.write("cured.mlir", text.replace("to %ring", "to %ring async"));
    folder.succeed("run cured.mlir");
}

#[test]
fn every_dump_of_a_kernel_resumes_to_the_same_artifact() {
    for name in ["fft", "bfs", "from_jax", "sweep"] {
        let (folder, mapping) = (Folder::new(), "--defects defect-maps/sample.json");
        folder.resume_each(&folder.dump(&format!("models/spatial/{name}.mlir"), mapping), mapping);
    }
}

#[test]
fn a_kernel_reads_the_same_however_it_was_saved() {
    let folder = Folder::new();
    let text = String::from_utf8(folder.read("models/spatial/fft.mlir")).unwrap();
    let artifact = |text: String| {
        folder.write("saved.mlir", text);
        folder.succeed("compile saved.mlir -o saved.wafer");
        folder.read("saved.wafer")
    };
    assert!(artifact(format!("\u{feff}{}", text.replace('\n', "\r\n"))) == artifact(text));
}

/// With any one line left out, or any one number made extreme, a kernel compiles or is refused in so many words.
#[test]
fn no_damage_to_a_kernel_breaks_the_compiler() {
    let (mut rng, mut mapping, mut refused) = (ChaCha8Rng::seed_from_u64(1), Mapping::default(), 0);
    mapping.skip_check = true;
    for name in ["stencil", "fft", "bfs", "sweep"].repeat(60) {
        let mut text = std::fs::read_to_string(root().join(format!("models/spatial/{name}.mlir"))).unwrap();
        let pieces = [
            Vec::from_iter(text.match_indices('\n').zip(text.match_indices('\n').skip(1)).map(|(a, b)| a.0..b.0)),
            Vec::from_iter(
                text.match_indices(|c: char| c.is_ascii_digit())
                    .filter(|it| text[it.0 + 1..].starts_with([' ', ']', '\n']))
                    .map(|it| it.0..it.0 + 1),
            ),
        ];
        let (kind, extreme) = (rng.random_range(0..2), ["0", "-1", "3", "2147483647", "9223372036854775807"]);
        let place = pieces[kind][rng.random_range(0..pieces[kind].len())].clone();
        text.replace_range(place, if kind == 0 { "" } else { extreme[rng.random_range(0..extreme.len())] });
        if let Err(fault) = Model::new(text.clone(), "damaged.mlir").compile(&mapping) {
            let fault = fault.to_string();
            assert!(fault.starts_with("damaged.mlir:") && !fault.contains("broke down"), "{fault}\n{text}");
            refused += 1;
        }
    }
    assert!(refused > 40, "{refused}");
}
