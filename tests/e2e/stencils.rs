//! A stencil costs the same however it is spelled, also where the region does not divide its grid.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use waferc::Model;

use crate::support::{bits, on_region, run};

/// No spelling may take more than so many times the cycles of the best.
const MOST: f64 = 1.5;

/// A tensor of f32, by its name in the text.
#[derive(Clone)]
struct Grid(String, [usize; 2]);

impl Grid {
    fn of(&self) -> String {
        format!("tensor<{}x{}xf32>", self.1[0], self.1[1])
    }
}

#[derive(Default)]
struct Text(Vec<String>);

impl Text {
    fn line(&mut self, op: String) -> String {
        self.0.push(format!("%v{} = stablehlo.{op}", self.0.len()));
        format!("%v{}", self.0.len() - 1)
    }

    fn op(&mut self, op: String, operands: &[String], shape: [usize; 2]) -> Grid {
        let result = Grid(String::new(), shape).of();
        Grid(self.line(format!("{op} : ({}) -> {result}", operands.join(", "))), shape)
    }

    fn splat(&mut self, value: f64, shape: [usize; 2]) -> Grid {
        Grid(self.line(format!("constant dense<{value:.3}> : {}", Grid(String::new(), shape).of())), shape)
    }

    fn slice(&mut self, grid: &Grid, first: [usize; 2], shape: [usize; 2]) -> Grid {
        let [rows, columns] = [0, 1].map(|dim| format!("{}:{}", first[dim], first[dim] + shape[dim]));
        self.op(format!("slice {} [{rows}, {columns}]", grid.0), &[grid.of()], shape)
    }

    fn rows(&mut self, grid: &Grid, dim: usize, range: std::ops::Range<usize>) -> Grid {
        let (mut first, mut shape) = ([0; 2], grid.1);
        (first[dim], shape[dim]) = (range.start, range.len());
        self.slice(grid, first, shape)
    }

    fn concatenate(&mut self, parts: &[Grid], dim: usize) -> Grid {
        let (names, mut shape) = (Vec::from_iter(parts.iter().map(|part| &part.0[..])).join(", "), parts[0].1);
        shape[dim] = parts.iter().map(|part| part.1[dim]).sum();
        self.op(format!("concatenate {names}, dim = {dim}"), &Vec::from_iter(parts.iter().map(Grid::of)), shape)
    }

    fn pad(&mut self, grid: &Grid, low: [i64; 2], high: [i64; 2]) -> Grid {
        let zero = self.line("constant dense<0.0> : tensor<f32>".into());
        let shape = [0, 1].map(|dim| (grid.1[dim] as i64 + low[dim] + high[dim]) as usize);
        let op = format!("pad {}, {zero}, low = {low:?}, high = {high:?}, interior = [0, 0]", grid.0);
        self.op(op, &[grid.of(), "tensor<f32>".into()], shape)
    }

    /// `jnp.take` along a dimension.
    fn take(&mut self, grid: &Grid, dim: usize, indices: Vec<usize>) -> Grid {
        let (listed, mut sizes) = (format!("tensor<{}xi32>", indices.len()), grid.1);
        let indices = self.line(format!("constant dense<{indices:?}> : {listed}"));
        sizes[dim] = 1;
        let numbers = format!(
            "offset_dims = [{}], collapsed_slice_dims = [{dim}], start_index_map = [{dim}], index_vector_dim = 1",
            1 - dim
        );
        let attributes = format!(
            "dimension_numbers = #stablehlo.gather<{numbers}>, slice_sizes = array<i64: {}, {}>",
            sizes[0], sizes[1]
        );
        let (name, of) = (format!("%v{}", self.0.len()), grid.of());
        self.0.push(format!(
            "{name} = \"stablehlo.gather\"({}, {indices}) <{{{attributes}}}> : ({of}, {listed}) -> {of}",
            grid.0
        ));
        Grid(name, grid.1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Boundary {
    Zero,
    Periodic,
    Nearest,
}

/// The grid as its neighbour at an offset sees it. Spelling 0 pads the whole grid and slices that; the others move it for each offset.
fn shifted(
    text: &mut Text,
    grid: &Grid,
    offset: [i64; 2],
    (boundary, spelling, reach): (Boundary, usize, usize),
) -> Grid {
    // The rows that lie so far beyond each end.
    let margins = |text: &mut Text, grid: &Grid, dim: usize, width: usize| {
        let (size, mut shape) = (grid.1[dim], grid.1);
        shape[dim] = width;
        match boundary {
            Boundary::Zero => [(); 2].map(|()| vec![text.splat(0.0, shape)]),
            Boundary::Periodic => [size - width..size, 0..width].map(|rows| vec![text.rows(grid, dim, rows)]),
            Boundary::Nearest => [0..1, size - 1..size].map(|row| vec![text.rows(grid, dim, row); width]),
        }
    };
    let along = |text: &mut Text, grid: Grid, dim: usize| {
        let (size, by) = (grid.1[dim], offset[dim].unsigned_abs() as usize);
        match (spelling, boundary) {
            (0, _) => {
                let [before, after] = margins(text, &grid, dim, reach);
                text.concatenate(&[before, vec![grid], after].concat(), dim)
            }
            _ if by == 0 => grid,
            (1, _) => {
                let [before, after] = margins(text, &grid, dim, by);
                let rest = vec![text.rows(&grid, dim, if offset[dim] > 0 { by..size } else { 0..size - by })];
                text.concatenate(&if offset[dim] > 0 { [rest, after] } else { [before, rest] }.concat(), dim)
            }
            (_, Boundary::Zero) => {
                let high = [0, 1].map(|own| if own == dim { offset[dim] } else { 0 });
                text.pad(&grid, high.map(|it| -it), high)
            }
            _ => {
                let inside = |at: i64| {
                    if boundary == Boundary::Periodic {
                        at.rem_euclid(size as i64)
                    } else {
                        at.clamp(0, size as i64 - 1)
                    }
                };
                text.take(&grid, dim, (0..size as i64).map(|at| inside(at + offset[dim]) as usize).collect())
            }
        }
    };
    let moved = (0..2).fold(grid.clone(), |grid, dim| along(text, grid, dim));
    if spelling == 0 { text.slice(&moved, offset.map(|by| (reach as i64 + by) as usize), grid.1) } else { moved }
}

fn program(shape: [usize; 2], taps: &[([i64; 2], f64)], boundary: Boundary, spelling: usize) -> String {
    let (mut text, grid) = (Text::default(), Grid("%u".into(), shape));
    let reach = taps.iter().flat_map(|tap| tap.0).map(i64::unsigned_abs).max().unwrap() as usize;
    let mut sum = None::<String>;
    for &(offset, weight) in taps {
        let (term, weight) =
            (shifted(&mut text, &grid, offset, (boundary, spelling, reach)), text.splat(weight, shape));
        let term = text.line(format!("multiply {}, {} : {}", term.0, weight.0, grid.of()));
        sum = Some(sum.map_or(term.clone(), |sum| text.line(format!("add {sum}, {term} : {}", grid.of()))));
    }
    let (of, body) = (grid.of(), text.0.join("\n"));
    format!("func.func @main(%u: {of}) -> {of} {{\n{body}\nreturn {} : {of}\n}}", sum.unwrap())
}

#[test]
fn no_spelling_of_a_stencil_is_much_slower_than_the_best() {
    waferc_oracle::seeds("0..18").into_par_iter().for_each(|seed| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let region = [(); 2].map(|()| rng.random_range(5..10));
        let shape = region.map(|pes| pes * rng.random_range(12..20) + rng.random_range(1..pes));
        let (boundary, reach) =
            ([Boundary::Zero, Boundary::Periodic, Boundary::Nearest][seed as usize % 3], rng.random_range(1..=2));
        let mut tap = |_| ([(); 2].map(|()| rng.random_range(-reach..=reach)), rng.random_range(0.1..0.9));
        let taps = Vec::from_iter((0..3 + seed % 5).map(&mut tap).chain([([0, 1], 0.5)]));
        let runs = [0, 1, 2].map(|spelling| {
            let model = Model::new(program(shape, &taps, boundary, spelling), "stencil.mlir");
            let artifact = model.compile(&on_region(region)).unwrap();
            run(&artifact, &artifact.random_inputs(seed).unwrap())
        });
        let (cycles, about) = (
            runs.each_ref().map(|run| run.cycles),
            format!("seed {seed}: {boundary:?} {shape:?} on {region:?}, {taps:?}"),
        );
        assert!(runs.iter().all(|run| bits(run) == bits(&runs[0])), "the results differ; {about}");
        assert!(
            *cycles.iter().max().unwrap() as f64 <= MOST * *cycles.iter().min().unwrap() as f64,
            "{cycles:?}; {about}"
        );
    });
}
