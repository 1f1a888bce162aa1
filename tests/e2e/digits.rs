//! Layouts of several digits an axis: pinned, chosen, and with more room.

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use crate::support::Folder;
use crate::whole::number;

const BATCHED: &str = "func.func @main(%a: tensor<4x6x16xf32>, %b: tensor<4x16x10xf32>) -> tensor<4x6x10xf32> {
  %0 = stablehlo.dot_general %a, %b, batching_dims = [0] x [0], contracting_dims = [2] x [1]
    : (tensor<4x6x16xf32>, tensor<4x16x10xf32>) -> tensor<4x6x10xf32>
  return %0 : tensor<4x6x10xf32>
}";

fn plan(pins: [[&str; 2]; 2]) -> String {
    let pin = |(tensor, [x, y]): (&str, [&str; 2])| format!("[[layout]]\ntensor = {tensor:?}\nx = {x:?}\ny = {y:?}\n");
    format!("version = 1\n{}", String::from_iter(["arg0", "out0"].into_iter().zip(pins).map(pin)))
}

#[test]
fn pinned_digits_are_kept_and_change_no_result() {
    let pins = [
        ["split 0 then 4 split 1", "split 2"],
        ["split 2 then 2 split 0", "split 1"],
        ["split 1", "split 0 then 2 split 2"],
        ["split 0 then 2 split 1 then 2 split 2", "owner"],
        ["owner then 4 split 2", "split 1 then 2 split 0"],
    ];
    let (folder, mut rng) = (Folder::new(), ChaCha8Rng::seed_from_u64(1));
    folder.write("m.mlir", BATCHED);
    folder.succeed("run m.mlir --region 1x1 --outputs plain.npz");
    for pin in pins {
        folder.write("plan.toml", plan([pin, *pins.choose(&mut rng).unwrap()]));
        let mapping = "--region 8x4 --plan plan.toml";
        let dumps = folder.dump("m.mlir", mapping);
        assert!(String::from_utf8(folder.read("dumps/06-partition.mlir")).unwrap().contains(" then "), "{pin:?}");
        folder.resume_each(&dumps, mapping);
        folder.succeed("run whole.wafer --expect plain.npz");
    }
}

#[test]
fn a_digit_without_its_radix_is_refused() {
    let folder = Folder::new();
    folder.write("m.mlir", BATCHED);
    folder.write("plan.toml", plan([["split 0 then split 1", "any"], ["any", "any"]]));
    folder.refuse("run m.mlir --plan plan.toml", 1, &["plan.toml:4", "split 0 then 8 replicated"]);
}

#[test]
fn more_room_gives_no_slower_plan() {
    let folder = Folder::new();
    for (model, region) in [("transformer_block", "16x16"), ("llama_block", "4x4"), ("k_means", "4x3")] {
        let cycles = [32, 48, 64].map(|kibibytes| {
            let bytes = 1024 * kibibytes;
            folder.write("t.toml", format!("version = 1\nname = \"t\"\nextends = \"wse3\"\nsram_bytes = {bytes}\n"));
            let command = format!("compile models/{model}/model.mlir --target t.toml --region {region} -o a.wafer");
            number(&folder.json(&command), "predicted_cycles") as f64
        });
        // The search is bounded, and takes another path under other rents.
        assert!(cycles.is_sorted_by(|less, more| *more <= 1.01 * less), "{model}: {cycles:?}");
    }
}
