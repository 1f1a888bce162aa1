//! The wavefront sweep gives what plain loops do at every size, and its prediction counts the waiting.

use std::f64::consts::FRAC_PI_2;

use waferc::{Mapping, Model};

use super::agrees;
use crate::support::{Folder, on_region, root, run};

/// The width, the height, the tile, the groups and the angles.
type Sizes = [usize; 5];

fn swept([width, height, tile, groups, angles]: Sizes, opacity: &[f64], source: &[f64]) -> Vec<f64> {
    let (columns, rows, mut flux) = (width * tile, height * tile, vec![0.0; source.len()]);
    for (is_back, angle) in [false, true].into_iter().flat_map(|way| (1..=angles).map(move |angle| (way, angle))) {
        let share = (angle as f64 / (angles + 1) as f64 * FRAC_PI_2).cos().powi(2);
        let order = |count: usize| (0..count).map(move |at| if is_back { count - 1 - at } else { at });
        for group in 0..groups {
            let mut top = vec![1.0; columns];
            for i in order(rows) {
                let mut side = 1.0;
                for j in order(columns) {
                    let at = (i * columns + j) * groups + group;
                    side = ((share * side + (1.0 - share) * top[j]) * (-opacity[at].abs()).exp() + source[at]).max(0.0);
                    (top[j], flux[at]) = (side, flux[at] + side);
                }
            }
        }
    }
    flux
}

#[test]
fn the_sweep_is_that_of_plain_loops() {
    agrees("sweep", |arguments| swept([8, 8, 4, 8, 3], &arguments[0], &arguments[1]));
}

#[test]
fn one_sweep_serves_any_region_and_tile() {
    for (sizes, by_region) in [([1, 1, 5, 3, 1], true), ([5, 2, 3, 70, 2], true), ([2, 3, 1, 1, 4], false)] {
        let mut model = Model::open(root().join("models/spatial/sweep.mlir")).unwrap();
        let named = ["width", "height", "tile", "groups", "angles"].into_iter().zip(sizes);
        named.skip(if by_region { 2 } else { 0 }).for_each(|(name, size)| model.set_dim(name, size));
        let mapping = if by_region { on_region([sizes[0], sizes[1]]) } else { Mapping::default() };
        let artifact = model.compile(&mapping).unwrap();
        let inputs = artifact.random_inputs(1).unwrap();
        let [opacity, source] = ["arg0", "arg1"].map(|name| super::floats(inputs.get(name).unwrap()));
        let found = super::floats(run(&artifact, &inputs).outputs.get("out0").unwrap());
        assert_eq!(found.len(), sizes[0] * sizes[1] * sizes[2] * sizes[2] * sizes[3]);
        super::assert_close("sweep", &swept(sizes, &opacity, &source), &found);
    }
}

#[test]
fn a_graph_sets_the_parameters_of_the_kernel_that_it_calls() {
    let folder = Folder::new();
    let source = String::from_utf8(folder.read("models/spatial/sweep.mlir")).unwrap();
    let (source, cells) = (source.replace('"', "\\22").replace('\n', "\\0A"), "tensor<4x6x8xf32>");
    let graph = format!(
        "func.func @main(%a: {cells}, %b: {cells}) -> {cells} {{
          %0 = stablehlo.custom_call @waferc.kernel(%a, %b) {{backend_config = {{source = \"{source}\"}}}} : ({cells}, {cells}) -> {cells}
          return %0 : {cells}
        }}"
    );
    folder.write("graph.mlir", graph);
    folder.succeed("run models/spatial/sweep.mlir --region 3x2 --dim tile=2 --outputs out.npz");
    assert_eq!(folder.json("run graph.mlir --region 3x2 --dim tile=2 --expect out.npz")["matches"], true);
    folder.refuse("run graph.mlir --region 3x2", 1, &["graph.mlir:2:", "the kernel `sweep` takes"]);
}

/// The predicted cycles over the simulated ones.
fn ratio(folder: &Folder, arguments: &str) -> f64 {
    let summary = folder.json(&format!("run {arguments}"));
    summary["predicted_cycles"].as_f64().unwrap() / summary["cycles"].as_f64().unwrap()
}

#[test]
fn predictions_count_waiting() {
    let folder = Folder::new();
    for arguments in [
        "sweep.mlir",
        "sweep.mlir --target wse2 --dim groups=100 --dim tile=2",
        // The first is followed with its middle cut out, and the second for part of its run.
        "sweep.mlir --region 91x70 --dim tile=1 --dim angles=1 --no-check",
        "sweep.mlir --region 3x3 --dim angles=700 --no-check",
        "stencil.mlir",
        "gemm.mlir",
        "fft.mlir",
        "from_jax.mlir",
    ] {
        let ratio = ratio(&folder, &format!("models/spatial/{arguments}"));
        assert!((ratio - 1.0).abs() < 0.015, "{arguments}: {ratio}");
    }
}

/// A loop whose trips follow from the coordinates, with a reduction and a multicast in each round.
const ROUNDS: &str = r#"fabric.param side = 6
fabric.kernel "rounds" on [$side, 3] (%x, %y) {
  %sums = fabric.output "sums" : tensor<40xf32, #dist.layout<x = owner 2, y = owner 0>>
  %row = fabric.reduction "row" along x to [2]
  %all = fabric.multicast "all" along xy from [2, 0]
  fabric.copy 1 to %sums
  scf.for %round = 0 to 4 step 1 {
    scf.for %trip = %x to 0 step -1 {
      fabric.map mul(%sums, 0.5) to %sums
    }
    fabric.reduce add %sums over %row
    fabric.share %sums over %all
  }
}"#;

#[test]
fn a_root_waits_for_its_slowest_pe_and_that_is_no_guess() {
    let folder = Folder::new();
    folder.write("rounds.mlir", ROUNDS);
    for side in [6, 40] {
        let ratio = ratio(&folder, &format!("rounds.mlir --dim side={side}"));
        assert!((ratio - 1.0).abs() < 0.15, "{side}: {ratio}");
    }
    folder.succeed("compile rounds.mlir -o rounds.wafer --max-cycles 100000");
}

#[test]
fn a_loop_on_data_is_a_guess_even_on_the_shorter_way_of_a_branch() {
    let folder = Folder::new();
    let branch = "%first = fabric.load %sums[0] : f32
      %trips = arith.fptosi %first : f32 to i32
      %is_many = arith.cmpi sgt, %trips, 5 : i32
      scf.if %is_many {
        scf.for %trip = 0 to %trips step 1 { fabric.store 0 to %sums[1] : f32 }
      } else {
        fabric.copy 0 to %sums
      }
      fabric.reduce";
    folder.write("data.mlir", ROUNDS.replace("fabric.reduce", branch));
    folder.refuse("compile data.mlir -o data.wafer --max-cycles 100000", 1, &["on a guess"]);
}
