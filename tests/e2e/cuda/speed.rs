//! Large programs are predicted to keep an H100 busy, and the same paths give the right results on small ones.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use waferc::{Array, Arrays, CudaOptions, CudaProject, CudaSummary, Devices, Element, Model};

use super::programs::{argmax, argsort, attention, cache_update, column_sum, convolution, product};
use crate::support::root;

fn compile(text: &str) -> CudaProject {
    Model::new(text, "model.mlir").compile_cuda(&Default::default(), &Default::default()).unwrap()
}

fn summary(text: &str) -> CudaSummary {
    compile(text).summary()
}

fn calls(summary: &CudaSummary, name: &str) -> usize {
    summary.steps.iter().filter(|step| step.name == name).count()
}

/// Few enough values that many are equal.
fn draw(count: usize) -> Vec<i32> {
    let mut rng = ChaCha8Rng::seed_from_u64(count as u64);
    (0..count).map(|_| rng.random_range(-128..128)).collect()
}

/// Runs a program on whole numbers, which are cast to its arguments' types, and returns its results as whole numbers.
fn run(project: &CudaProject, arguments: &[&[i32]]) -> Vec<Vec<i32>> {
    let mut inputs = Arrays::default();
    for ((name, like), values) in project.random_inputs(0).unwrap().iter().zip(arguments) {
        let encode = |&value: &i32| match like.element() {
            Element::BF16 => (value as f32).to_le_bytes()[2..].to_vec(),
            element => value.to_le_bytes()[..element.bytes()].to_vec(),
        };
        let bytes = Vec::from_iter(values.iter().flat_map(encode));
        inputs.insert(name, Array::new(like.element(), like.shape(), bytes).unwrap());
    }
    let decode = |array: &Array| {
        let is_float = array.element() == Element::F32;
        let words = array.bytes().as_chunks().0.iter();
        words.map(|&it| if is_float { f32::from_le_bytes(it) as i32 } else { i32::from_le_bytes(it) }).collect()
    };
    project.run(&inputs, Devices::Emulated).unwrap().iter().map(|(_, array)| decode(array)).collect()
}

#[test]
fn no_kernel_leaves_most_of_an_h100_idle_on_a_large_tensor() {
    const LARGE_BYTES: u64 = 4 << 20;
    let samples = std::fs::read_dir(root().join("models")).unwrap();
    let samples = samples.filter_map(|entry| std::fs::read_to_string(entry.unwrap().path().join("model.mlir")).ok());
    let sums = [[802_816, 128], [10_000_019, 4], [1009, 40_000], [70_001, 1000]].map(|[m, n]| column_sum(m, n));
    let others = [argmax(1 << 26), argmax(10_000_019), argsort(1 << 20, 3), attention(64, 4096)];
    let others = others.into_iter().chain(["bf16", "f32"].map(|element| convolution([256, 56, 64], element)));
    let mut large = 0;
    for summary in samples.chain(sums).chain(others).map(|text| summary(&text)) {
        assert!(summary.roofline_ns <= summary.predicted_ns, "{summary:#?}");
        for step in summary.steps.iter().filter(|it| it.bytes >= LARGE_BYTES && !it.name.starts_with("control")) {
            assert!(step.occupancy_percent >= 50, "{step:?} of {summary:#?}");
            large += 1;
        }
    }
    assert!(large >= 20, "{large}");
}

#[test]
fn long_reductions_are_near_their_roofline_and_keep_their_order() {
    for summary in [column_sum(802_816, 128), argmax(1 << 26), argmax(100_000_007)].map(|text| summary(&text)) {
        assert!(summary.predicted_ns <= 2 * summary.roofline_ns, "{summary:#?}");
    }
    // Both lengths are prime, so some terms are left over.
    let (matrix, project) = (draw(4099 * 24), compile(&column_sum(4099, 24)));
    let sums = Vec::from_iter((0..24).map(|column| matrix[column..].iter().step_by(24).sum::<i32>()));
    assert!(project.summary().kernels > 2);
    assert_eq!(run(&project, &[&matrix]), [sums]);

    let (mut values, project) = (draw(50_021), compile(&argmax(50_021)));
    [30_000, 30_001, 41_000, 50_020].into_iter().for_each(|at| values[at] = 500);
    assert!(project.summary().kernels > 2);
    assert_eq!(run(&project, &[&values]), [[30_000]]);
}

#[test]
fn large_temporaries_are_taken_in_strips_and_products_stay_with_cublas() {
    // Whole, these scores would have 17 GB, and this im2col matrix 7 GB.
    for (text, products) in [(attention(256, 4096), 2), (convolution([1024, 56, 64], "f32"), 1)] {
        let summary = summary(&text);
        assert!(summary.cublas_calls == products && summary.gpu_bytes < 5 << 30, "{summary:#?}");
    }
}

#[test]
fn strips_give_the_results_of_the_whole() {
    // These have scores of 2.5 MB, and an im2col matrix of 2.6 MB.
    for text in [attention(6, 320), convolution([12, 20, 15], "f32")] {
        let (whole, mut options) = (compile(&text), CudaOptions::default());
        let inputs = whole.random_inputs(0).unwrap();
        let expected = whole.run(&inputs, Devices::Emulated).unwrap();
        for (most, fewest_runs) in [(2_000_000, 3), (500_000, 6)] {
            options.largest_temporary = Some(most);
            let project = Model::new(&text, "model.mlir").compile_cuda(&options, &Default::default()).unwrap();
            let (summary, outputs) = (project.summary(), project.run(&inputs, Devices::Emulated).unwrap());
            assert!(summary.steps.iter().any(|it| it.runs >= fewest_runs), "{summary:#?}");
            let comparisons = project.compare(&outputs, &expected, Default::default()).unwrap();
            assert!(comparisons.len() == 1 && comparisons[0].differing == 0, "{comparisons:?}");
        }
    }
}

#[test]
fn bytes_and_thin_bf16_are_multiplied_by_cublas() {
    for ([m, n, k], operands, result) in [([65, 68, 72], "i8", "i32"), ([1, 1100, 250], "bf16", "f32")] {
        let (a, b, project) = (draw(m * k), draw(k * n), compile(&product([m, n, k], operands, result)));
        let sum = |at: usize| (0..k).map(|term| a[at / n * k + term] * b[term * n + at % n]).sum::<i32>();
        assert_eq!(project.summary().cublas_calls, 1);
        assert_eq!(run(&project, &[&a, &b]), [Vec::from_iter((0..m * n).map(sum))]);
    }
    assert_eq!(summary(&product([4096, 3, 4096], "bf16", "bf16")).cublas_calls, 1);
    // cuBLAS needs each row of bytes to start on a word.
    assert_eq!(summary(&product([128, 128, 127], "i8", "i32")).cublas_calls, 0);
}

#[test]
fn a_long_sort_is_one_call_to_cub_and_is_stable() {
    let long = summary(&argsort(1 << 20, 1));
    assert!(
        calls(&long, "CUB") == 1 && long.steps.iter().map(|it| it.runs * it.launches).sum::<u64>() < 12,
        "{long:#?}"
    );

    let (keys, project) = (draw(2100 * 3), compile(&argsort(2100, 3)));
    let order = |column: usize| {
        let mut rows = Vec::from_iter(0..2100);
        rows.sort_by_key(|&row| -keys[row as usize * 3 + column]);
        rows
    };
    let orders = [0, 1, 2].map(order);
    assert_eq!(calls(&project.summary(), "CUB"), 1);
    assert_eq!(run(&project, &[&keys]), [Vec::from_iter((0..2100 * 3).map(|at| orders[at % 3][at / 3]))]);
}

#[test]
fn a_donated_cache_is_updated_in_place() {
    let (cache, row) = (draw(4 * 256), draw(256));
    let updated = [&cache[..512], &row, &cache[768..]].concat();
    for at in ["%at", "%two"] {
        let large = summary(&cache_update(1 << 19, at, false));
        assert!(large.gpu_bytes < 513 << 20 && large.predicted_ns <= 2 * large.roofline_ns, "{large:#?}");
        let results = run(&compile(&cache_update(4, at, true)), &[&cache, &row, &[2]]);
        assert_eq!(results, [&updated[..], &cache]);
    }
    assert_eq!(run(&compile(&cache_update(4, "%two", false)), &[&cache, &row, &[0]]), [updated]);
}
