//! Idioms of scientific programs give the right results, at a cost that the region does not set.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use waferc::{Array, Arrays, Element, Model, Run};

use crate::support::{on_region, run};

fn floats(shape: &[usize], seed: u64) -> Vec<f32> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..shape.iter().product()).map(|_: usize| rng.random_range(-1.0..1.0)).collect()
}

fn integers(values: &[usize]) -> Array {
    Array::new(Element::I32, &[values.len()], values.iter().flat_map(|&it| (it as i32).to_le_bytes()).collect())
        .unwrap()
}

fn simulate(text: &str, region: [usize; 2], arguments: Vec<Array>) -> Run {
    let mut inputs = Arrays::default();
    arguments.into_iter().enumerate().for_each(|(at, array)| inputs.insert(format!("arg{at}"), array));
    run(&Model::new(text, "science.mlir").compile(&on_region(region)).unwrap(), &inputs)
}

fn result(run: &Run, at: usize) -> Vec<f32> {
    run.outputs.get(&format!("out{at}")).unwrap().to_f32().unwrap()
}

fn assert_near(found: &[f32], wanted: &[f32], tolerance: f32) {
    let worst = found.iter().zip(wanted).map(|(found, wanted)| (found - wanted).abs()).max_by(f32::total_cmp).unwrap();
    assert!(found.len() == wanted.len() && worst <= tolerance, "off by {worst}");
}

/// The last row from the one before it, and one point doubled, as JAX spells them.
fn edges(side: usize) -> String {
    let (grid, row, last, point) =
        (format!("tensor<{side}x{side}xf32>"), format!("tensor<1x{side}xf32>"), side - 1, side / 2 + 1);
    format!(
        "func.func @main(%u: {grid}) -> {grid} {{
           %zero = stablehlo.constant dense<0> : tensor<i32>
           %last = stablehlo.constant dense<{last}> : tensor<i32>
           %point = stablehlo.constant dense<{point}> : tensor<i32>
           %row = stablehlo.slice %u [{}:{last}, 0:{side}] : ({grid}) -> {row}
           %v = stablehlo.dynamic_update_slice %u, %row, %last, %zero : ({grid}, {row}, tensor<i32>, tensor<i32>) -> {grid}
           %old = stablehlo.dynamic_slice %v, %point, %point, sizes = [1, 1] : ({grid}, tensor<i32>, tensor<i32>) -> tensor<1x1xf32>
           %new = stablehlo.add %old, %old : tensor<1x1xf32>
           %w = stablehlo.dynamic_update_slice %v, %new, %point, %point : ({grid}, tensor<1x1xf32>, tensor<i32>, tensor<i32>) -> {grid}
           return %w : {grid}
         }}",
        side - 2
    )
}

#[test]
fn edges_and_points_cost_the_same_on_any_region() {
    let [small, large] = [4, 40].map(|pes| {
        let (side, mut grid) = (8 * pes, floats(&[8 * pes; 2], 1));
        let run = simulate(&edges(side), [pes; 2], vec![Array::from_f32(&[side; 2], &grid).unwrap()]);
        grid.copy_within((side - 2) * side..(side - 1) * side, (side - 1) * side);
        grid[(side / 2 + 1) * (side + 1)] *= 2.0;
        assert_eq!(result(&run, 0), grid);
        run.cycles
    });
    assert!(large <= small + small / 10 && large < 120, "{small} and {large} cycles");
}

#[test]
fn a_sparse_matrix_may_be_constant_or_an_argument() {
    let (size, mut rng, mut firsts, mut columns) = (1500_usize, ChaCha8Rng::seed_from_u64(2), vec![0], Vec::new());
    for row in 0..size {
        // Some rows are empty, and one is far longer than the others.
        let count = if row == 700 { 300 } else { rng.random_range(0..8) };
        columns.extend((0..count).map(|_| (row + rng.random_range(0..40)) % size));
        firsts.push(columns.len());
    }
    let (count, entries, x) = (columns.len(), floats(&[columns.len()], 3), floats(&[size], 4));
    let wanted = Vec::from_iter(
        firsts.windows(2).map(|row| (row[0]..row[1]).map(|at| entries[at] * x[columns[at]]).sum::<f32>()),
    );
    let types = [format!("tensor<{count}xf32>"), format!("tensor<{}xi32>", size + 1), format!("tensor<{count}xi32>")];
    let program = |parameters: String, constants: String| {
        format!(
            "func.func @main({parameters}%x: tensor<{size}xf32>) -> tensor<{size}xf32> {{\n{constants}
               %y = stablehlo.custom_call @cpu_csr_sparse_dense_ffi(%m0, %m1, %m2, %x) : ({}, tensor<{size}xf32>) -> tensor<{size}xf32>
               return %y : tensor<{size}xf32>
             }}",
            types.join(", ")
        )
    };
    let listed = [
        Vec::from_iter(entries.iter().map(|it| format!("{it:.9}"))).join(", "),
        format!("{firsts:?}"),
        format!("{columns:?}"),
    ];
    let constant = |at: usize| {
        format!("%m{at} = stablehlo.constant dense<[{}]> : {}\n", listed[at].trim_matches(['[', ']']), types[at])
    };
    let vector = || Array::from_f32(&[size], &x).unwrap();
    let known = simulate(&program(String::new(), (0..3).map(constant).collect()), [9, 7], vec![vector()]);
    let matrix = vec![Array::from_f32(&[count], &entries).unwrap(), integers(&firsts), integers(&columns), vector()];
    let given = simulate(
        &program((0..3).map(|at| format!("%m{at}: {}, ", types[at])).collect(), String::new()),
        [9, 7],
        matrix,
    );
    [&known, &given].into_iter().for_each(|run| assert_near(&result(run, 0), &wanted, 1e-4));
    assert!(2 * known.cycles < given.cycles, "{} and {} cycles", known.cycles, given.cycles);
}

/// The first table passes by in panels. The second is too large for a line of PEs, and its starts for one PE.
#[test]
fn tables_of_any_size_are_read_and_written() {
    for (rows, count, region) in [(12_000, 13_000, [4, 4]), (100_000, 14_001, [5, 4])] {
        let (table, picked, starts) =
            (format!("tensor<{rows}xf32>"), format!("tensor<{count}xf32>"), format!("tensor<{count}xi32>"));
        let text = format!(
            r#"func.func @main(%t: {table}, %i: {starts}) -> ({picked}, {table}) {{
              %g = "stablehlo.gather"(%t, %i) <{{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0],
                  index_vector_dim = 1>, slice_sizes = array<i64: 1>}}> : ({table}, {starts}) -> {picked}
              %s = "stablehlo.scatter"(%t, %i, %g) <{{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0],
                  scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}}> ({{
                ^bb0(%a: tensor<f32>, %b: tensor<f32>):
                  %c = stablehlo.add %a, %b : tensor<f32>
                  stablehlo.return %c : tensor<f32>
              }}) : ({table}, {starts}, {picked}) -> {table}
              return %g, %s : {picked}, {table}
            }}"#
        );
        let (mut rng, mut values) = (ChaCha8Rng::seed_from_u64(5), floats(&[rows], 6));
        let places = Vec::from_iter((0..count).map(|_| rng.random_range(0..rows)));
        let run = simulate(&text, region, vec![Array::from_f32(&[rows], &values).unwrap(), integers(&places)]);
        let gathered = Vec::from_iter(places.iter().map(|&place| values[place]));
        places.iter().zip(&gathered).for_each(|(&place, term)| values[place] += term);
        assert_eq!(result(&run, 0), gathered);
        assert_near(&result(&run, 1), &values, 1e-5);
    }
}

#[test]
fn long_sorts_are_stable() {
    for (length, region) in [(4096, [4, 4]), (5000, [8, 5])] {
        let (keys, riders) = (format!("tensor<2x{length}xi16>"), format!("tensor<2x{length}xf32>"));
        let text = format!(
            r#"func.func @main(%k: {keys}, %r: {riders}) -> {riders} {{
              %s:2 = "stablehlo.sort"(%k, %r) <{{dimension = 1 : i64, is_stable = true}}> ({{
                ^bb0(%a: tensor<i16>, %b: tensor<i16>, %c: tensor<f32>, %d: tensor<f32>):
                  %more = stablehlo.compare GT, %a, %b : (tensor<i16>, tensor<i16>) -> tensor<i1>
                  stablehlo.return %more : tensor<i1>
              }}) : ({keys}, {riders}) -> ({keys}, {riders})
              return %s#1 : {riders}
            }}"#
        );
        let (keys, riders) =
            (floats(&[2, length], 7).into_iter().map(|it| (100.0 * it) as i16), floats(&[2, length], 8));
        let mut pairs = Vec::from_iter(keys.clone().zip(riders.iter().copied()));
        pairs.chunks_mut(length).for_each(|run| run.sort_by_key(|pair| std::cmp::Reverse(pair.0)));
        let keys = Array::new(Element::I16, &[2, length], keys.flat_map(i16::to_le_bytes).collect()).unwrap();
        let run = simulate(&text, region, vec![keys, Array::from_f32(&[2, length], &riders).unwrap()]);
        assert_eq!(result(&run, 0), Vec::from_iter(pairs.iter().map(|pair| pair.1)));
    }
}

/// The factor and both substitutions, on a size that is no multiple of their blocks.
#[test]
fn a_factorisation_solves_its_system() {
    const SIZE: usize = 70;
    let (matrix, sides) = (format!("tensor<{SIZE}x{SIZE}xf32>"), format!("tensor<{SIZE}x3xf32>"));
    let solve = |known: &str, transpose: &str| {
        let options = format!(
            "left_side = true, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose {transpose}>"
        );
        format!(r#""stablehlo.triangular_solve"(%l, {known}) <{{{options}}}> : ({matrix}, {sides}) -> {sides}"#)
    };
    let (forward, back) = (solve("%b", "NO_TRANSPOSE"), solve("%y", "TRANSPOSE"));
    let text = format!(
        "func.func @main(%a: {matrix}, %b: {sides}) -> {sides} {{
           %l = stablehlo.cholesky %a, lower = true : {matrix}\n%y = {forward}\n%x = {back}\nreturn %x : {sides}
         }}"
    );
    let (noise, x) = (floats(&[SIZE; 2], 9), floats(&[SIZE, 3], 10));
    let entry = |i: usize, j: usize| if i == j { 20.0 } else { noise[SIZE * i.max(j) + i.min(j)] };
    let b =
        Vec::from_iter((0..3 * SIZE).map(|at| (0..SIZE).map(|j| entry(at / 3, j) * x[3 * j + at % 3]).sum::<f32>()));
    // Only the lower triangle may be read.
    let a = Vec::from_iter(
        (0..SIZE * SIZE).map(|at| if at % SIZE > at / SIZE { f32::NAN } else { entry(at / SIZE, at % SIZE) }),
    );
    let arguments = vec![Array::from_f32(&[SIZE; 2], &a).unwrap(), Array::from_f32(&[SIZE, 3], &b).unwrap()];
    assert_near(&result(&simulate(&text, [7, 6], arguments), 0), &x, 1e-5);
}

/// The transform of each row, by its definition.
fn dft(signals: &[[f32; 2]], length: usize) -> Vec<f32> {
    let point = |row: &[[f32; 2]], frequency: usize| {
        row.iter().enumerate().fold([0.0, 0.0], |[real, imaginary], (at, &[x, y])| {
            let (sin, cos) = (-std::f32::consts::TAU * (at * frequency % length) as f32 / length as f32).sin_cos();
            [real + x * cos - y * sin, imaginary + x * sin + y * cos]
        })
    };
    signals.chunks(length).flat_map(|row| (0..length).flat_map(move |frequency| point(row, frequency))).collect()
}

/// The transforms of the rows of so many complex arrays, each as its two parts.
fn transforms(count: usize, [rows, length]: [usize; 2]) -> String {
    let (real, complex) = (format!("tensor<{rows}x{length}xf32>"), format!("tensor<{rows}x{length}xcomplex<f32>>"));
    let list = |text: &dyn Fn(usize) -> String| Vec::from_iter((0..count).map(text)).join(", ");
    let transform = |at: usize| {
        format!(
            "%z{at} = stablehlo.complex %x{at}, %y{at} : {complex}
             %f{at} = stablehlo.fft %z{at}, type = FFT, length = [{length}] : ({complex}) -> {complex}
             %r{at} = stablehlo.real %f{at} : ({complex}) -> {real}
             %i{at} = stablehlo.imag %f{at} : ({complex}) -> {real}\n"
        )
    };
    let (params, types) = (list(&|at| format!("%x{at}: {real}, %y{at}: {real}")), list(&|_| format!("{real}, {real}")));
    let (body, results) = (String::from_iter((0..count).map(transform)), list(&|at| format!("%r{at}, %i{at}")));
    format!("func.func @main({params}) -> ({types}) {{\n{body}return {results} : {types}\n}}")
}

/// Simulates those, and holds each to its definition.
fn transformed(count: usize, shape: [usize; 2], region: [usize; 2]) -> u64 {
    let parts = Vec::from_iter((0..2 * count).map(|seed| floats(&shape, seed as u64)));
    let arguments = parts.iter().map(|part| Array::from_f32(&shape, part).unwrap()).collect();
    let run = simulate(&transforms(count, shape), region, arguments);
    for at in (0..2 * count).step_by(2) {
        let paired =
            |real: &[f32], imaginary: &[f32]| Vec::from_iter(real.iter().zip(imaginary).map(|(&x, &y)| [x, y]));
        let wanted = dft(&paired(&parts[at], &parts[at + 1]), shape[1]);
        assert_near(paired(&result(&run, at), &result(&run, at + 1)).as_flattened(), &wanted, 1e-3);
    }
    run.cycles
}

#[test]
fn butterflies_take_fewer_cycles_than_a_matrix_has_terms() {
    for length in [8, 32, 48] {
        let cycles = transformed(1, [512, length], [4, 4]) as usize;
        assert!(cycles < 32 * length * 40, "{length}: {cycles}");
    }
}

#[test]
fn like_transforms_run_side_by_side() {
    let [one, four] = [1, 4].map(|count| transformed(count, [16, 1024], [8, 8]));
    assert!(5 * four < 19 * one, "{one} {four}");
}

#[test]
fn a_scatter_of_doubles_is_predicted_with_its_sums() {
    let text = r#"func.func @main(%table: tensor<4xf64>, %at: tensor<64x1xi32>, %terms: tensor<64xf64>) -> tensor<4xf64> {
      %0 = "stablehlo.scatter"(%table, %at, %terms) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0],
        scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
      ^bb0(%a: tensor<f64>, %b: tensor<f64>):
        %sum = stablehlo.add %a, %b : tensor<f64>
        stablehlo.return %sum : tensor<f64>
      }) : (tensor<4xf64>, tensor<64x1xi32>, tensor<64xf64>) -> tensor<4xf64>
      return %0 : tensor<4xf64>
    }"#;
    let doubles = |count: usize| Array::new(Element::F64, &[count], 1.5_f64.to_le_bytes().repeat(count)).unwrap();
    let places =
        Array::new(Element::I32, &[64, 1], (0..64_i32).flat_map(|at| (at % 4).to_le_bytes()).collect()).unwrap();
    let mut inputs = Arrays::default();
    [doubles(4), places, doubles(64)]
        .into_iter()
        .enumerate()
        .for_each(|(at, it)| inputs.insert(format!("arg{at}"), it));
    let artifact = Model::new(text, "science.mlir").compile(&on_region([1, 1])).unwrap();
    let ratio = artifact.summary().predicted_cycles as f64 / run(&artifact, &inputs).cycles as f64;
    assert!((0.8..1.25).contains(&ratio), "{ratio}");
}
