//! Replicas that share out a batch, and stages that overlap within a call.

use serde_json::Value;
use waferc::{Arrays, Mapping, Model, Plan, RunOptions, Session};

use crate::support::{Folder, bits};
use crate::whole::{as_jax, number};

/// Four layers, each of which adds its product to a donated cache. All but the weights have a batch of 8.
fn cached_layers() -> String {
    let (x, w) = ("tensor<8x24xf32>", "tensor<24x24xf32>");
    let each = |text: &dyn Fn(usize) -> String| String::from_iter((0..4).map(text));
    let layer = |at: usize| {
        format!(
            "%p{at} = stablehlo.dot_general %x{at}, %w{at}, contracting_dims = [1] x [0] : ({x}, {w}) -> {x}
             %n{at} = stablehlo.add %c{at}, %p{at} : {x}
             %x{} = stablehlo.tanh %n{at} : {x}\n",
            at + 1
        )
    };
    let weights = each(&|at| format!("%w{at}: {w}, "));
    let caches = each(&|at| format!("%c{at}: {x} {{tf.aliasing_output = {} : i32}}, ", at + 1));
    let (body, kept, types) = (each(&layer), each(&|at| format!(", %n{at}")), each(&|_| format!(", {x}")));
    format!("func.func @main({weights}{caches}%x0: {x}) -> ({x}{types}) {{\n{body}return %x4{kept} : {x}{types}\n}}")
}

fn places(count: usize, size: &str) -> String {
    (0..count).map(|number| format!("[[region]]\nnumber = {number}\nsize = [{size}]\n")).collect()
}

fn error(summary: &Value) -> f64 {
    (number(summary, "predicted_cycles") as f64 / number(summary, "cycles") as f64 - 1.0).abs()
}

#[test]
fn replicas_share_out_a_batch_and_each_has_the_weights() {
    let folder = Folder::new();
    folder.write("m.mlir", cached_layers());
    folder.write("plan.toml", "version = 1\nreplicas = 4\n");
    let whole = folder.json("run m.mlir --region 2x2 --outputs whole.npz");
    let mapping = "--region 2x2 --weights arg0-arg3 --plan plan.toml --defects defect-maps/sample.json";
    folder.resume_each(&folder.dump("m.mlir", mapping), mapping);
    let shared = folder.json("run whole.wafer --expect whole.npz");
    assert_eq!([number(&shared, "regions"), number(&shared, "pes")], [4, 16]);
    assert!(2 * number(&shared, "cycles") < number(&whole, "cycles") && error(&shared) < 0.1, "{shared}");

    folder.write("plan.toml", "version = 1\nreplicas = 2\n");
    assert_eq!(as_jax(&folder, "resnet50", "--region 8x8 --weights arg0-arg266 --plan plan.toml")["regions"], 2);
}

#[test]
fn replicas_that_cannot_be_are_refused() {
    let folder = Folder::new();
    folder.write("m.mlir", cached_layers());
    folder.write("three.toml", "version = 1\nreplicas = 3\n");
    folder.refuse("run m.mlir --weights arg0-arg3 --plan three.toml", 1, &["three.toml:2", "the batch of 8"]);
    // The host would have to copy these weights for each call.
    folder.write("two.toml", "version = 1\nreplicas = 2\n");
    folder.refuse("run m.mlir --plan two.toml", 1, &["two.toml:2", "--weights"]);
    folder.refuse("run m.mlir --plan two.toml --regions 2", 2, &["replicas"]);
}

#[test]
fn weights_and_caches_stay_in_replicas_and_in_pipelines() {
    let folder = Folder::new();
    folder.write("m.mlir", cached_layers());
    let calls = |plan: &str, region| {
        let mut mapping = Mapping::default();
        (mapping.plan, mapping.region) = (Plan::from_toml(&format!("version = 1\n{plan}"), "plan").unwrap(), region);
        mapping.weights = vec!["arg0-arg3".into()];
        let artifact = Model::new(cached_layers(), "m.mlir").compile(&mapping).unwrap();
        let (inputs, mut next) = (artifact.random_inputs(1).unwrap(), Arrays::default());
        next.insert("arg8", inputs.get("arg8").unwrap().clone());
        let mut session = Session::new(artifact);
        let first = session.call(&inputs, &RunOptions::default()).unwrap();
        let second = session.call(&next, &RunOptions::default()).unwrap();
        assert!(bits(&first) != bits(&second));
        [second.outputs.get("out0").unwrap().to_f32(), session.read("out4").unwrap().unwrap().to_f32()]
            .map(Option::unwrap)
    };
    let expected = calls("", Some([1, 1])).concat();
    for found in [
        calls("replicas = 2", Some([1, 1])),
        calls(&format!("regions = 2\nmicro_batches = 4\n{}", places(2, "2, 3")), None),
    ] {
        assert!(found.concat().iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-3));
    }
}

#[test]
fn stages_overlap_over_the_tokens_under_a_causal_mask() {
    let folder = Folder::new();
    let [in_turn, overlapped] = [1, 5].map(|count| {
        folder.write("plan.toml", format!("version = 1\nregions = 6\nmicro_batches = {count}\n{}", places(6, "2, 2")));
        as_jax(&folder, "llama_prefill", "--plan plan.toml --defects defect-maps/sample.json")
    });
    assert!(3 * number(&overlapped, "cycles") < 2 * number(&in_turn, "cycles"), "{overlapped}\n{in_turn}");
    assert!(error(&overlapped) < 0.1, "{overlapped}");
    let dumps = folder.dump("models/whole/llama_prefill/model.mlir", "--plan plan.toml");
    folder.resume_each(&dumps[5..], "--plan plan.toml");

    // Its mask is `tril` of ones.
    folder.write("plan.toml", format!("version = 1\nregions = 5\nmicro_batches = 3\n{}", places(5, "3, 1")));
    assert_eq!(as_jax(&folder, "gpt2", "--plan plan.toml")["regions"], 5);
}

/// Two layers of attention. Token t sees those up to t + `ahead`, and the scores of the others are `hidden`.
fn attention(ahead: i32, hidden: &str, is_added: bool) -> String {
    let (x, scores, sums, places) = ("tensor<8x4xf32>", "tensor<8x8xf32>", "tensor<8xf32>", "tensor<8x8xi32>");
    let layer = |at: usize| {
        let reduce = |name: &str, of: &str, from: &str, op: &str| {
            format!(
                "%r{name}{at} = stablehlo.reduce(%{of}{at} init: %{from}) applies stablehlo.{op} across dimensions = [1]
                   : ({scores}, tensor<f32>) -> {sums}
                 %{name}{at} = stablehlo.broadcast_in_dim %r{name}{at}, dims = [0] : ({sums}) -> {scores}"
            )
        };
        let masked = match is_added {
            true => format!("stablehlo.add %s{at}, %bias : {scores}"),
            false => format!("stablehlo.select %seen, %s{at}, %hidden : tensor<8x8xi1>, {scores}"),
        };
        format!(
            "%s{at} = stablehlo.dot_general %x{at}, %x{at}, contracting_dims = [1] x [1] : ({x}, {x}) -> {scores}
             %m{at} = {masked}\n{}
             %d{at} = stablehlo.subtract %m{at}, %most{at} : {scores}
             %e{at} = stablehlo.exponential %d{at} : {scores}\n{}
             %p{at} = stablehlo.divide %e{at}, %all{at} : {scores}
             %v{at} = stablehlo.dot_general %p{at}, %x{at}, contracting_dims = [1] x [0] : ({scores}, {x}) -> {x}
             %x{} = stablehlo.sine %v{at} : {x}\n",
            reduce("most", "m", "least", "maximum"),
            reduce("all", "e", "zero", "add"),
            at + 2
        )
    };
    format!(
        "func.func @main(%x0: {x}) -> {x} {{
         %zero = stablehlo.constant dense<0.0> : tensor<f32>
         %least = stablehlo.constant dense<0xFF800000> : tensor<f32>
         %zeros = stablehlo.constant dense<0.0> : {scores}
         %hidden = stablehlo.constant dense<{hidden}> : {scores}
         %ahead = stablehlo.constant dense<{ahead}> : {places}
         %query = stablehlo.iota dim = 0 : {places}
         %key = stablehlo.iota dim = 1 : {places}
         %last = stablehlo.add %query, %ahead : {places}
         %seen = stablehlo.compare GE, %last, %key : ({places}, {places}) -> tensor<8x8xi1>
         %bias = stablehlo.select %seen, %zeros, %hidden : tensor<8x8xi1>, {scores}
         %x2 = stablehlo.tanh %x0 : {x}\n{}{}return %x6 : {x}\n}}",
        layer(2),
        layer(4)
    )
}

#[test]
fn tokens_are_taken_apart_only_where_the_mask_hides_all_later_ones() {
    let folder = Folder::new();
    folder.write("plan.toml", format!("version = 1\nregions = 2\nmicro_batches = 4\n{}", places(2, "2, 2")));
    for (hidden, is_added) in [("-1.0e30", false), ("0xFF800000", false), ("0xFF800000", true), ("-1.0e9", true)] {
        folder.write("m.mlir", attention(0, hidden, is_added));
        folder.succeed("run m.mlir --region 1x1 --outputs whole.npz");
        folder.succeed("run m.mlir --plan plan.toml --expect whole.npz");
    }
    for (ahead, hidden, is_added) in
        [(1, "-1.0e30", false), (8, "-1.0e30", true), (0, "-3.0", false), (0, "-3.0", true)]
    {
        folder.write("m.mlir", attention(ahead, hidden, is_added));
        folder.refuse("run m.mlir --plan plan.toml", 1, &["plan.toml:3", "causal mask"]);
    }
}
