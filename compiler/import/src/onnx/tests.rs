use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use waferc_ir::OpKind;

use super::proto::{self, Attribute, Declaration, Kind, Node};
use super::*;

fn sample(name: &str) -> (Vec<u8>, PathBuf) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../models/onnx").join(name);
    (std::fs::read(&path).unwrap(), path)
}

fn node(op: &str, inputs: &[&str], output: &str) -> Node {
    let inputs = inputs.iter().map(|&input| input.into()).collect();
    Node { op: op.into(), inputs, outputs: vec![output.into()], ..Node::default() }
}

/// A stored tensor of f32 that claims this shape, and has so many elements.
fn stored(name: &str, shape: &[i64], elements: usize) -> proto::Tensor {
    let floats = (0..elements).map(|at| at as f32).collect();
    proto::Tensor { name: name.into(), shape: shape.to_vec(), element: 1, floats, ..proto::Tensor::default() }
}

/// A model from `x`, an f32[4,6], to `y`.
fn model(nodes: Vec<Node>, initializers: Vec<proto::Tensor>) -> proto::Model {
    let dims = [4, 6].map(|size| proto::Dimension { size: Some(size), symbol: String::new() }).to_vec();
    let tensor = Some(proto::TensorType { element: 1, shape: Some(proto::Shape { dims }) });
    let inputs = vec![Declaration { name: "x".into(), ty: Some(proto::Type { tensor }) }];
    let outputs = vec![Declaration { name: "y".into(), ty: None }];
    let graph = Some(proto::Graph { nodes, initializers, inputs, outputs, ..proto::Graph::default() });
    proto::Model { graph, opsets: vec![proto::Opset { domain: String::new(), version: 21 }], functions: Vec::new() }
}

fn decoded(model: &proto::Model) -> Onnx {
    Onnx::decode(model.encode_to_vec(), "test.onnx", None).unwrap()
}

fn import(model: &proto::Model) -> Result<Graph, Vec<Diagnostic>> {
    decoded(model).import(&Dims::new(), &[], &Options::default())
}

#[track_caller]
fn refuses(model: &proto::Model, naming: &str) {
    let faults = import(model).unwrap_err();
    assert!(faults[0].to_string().contains(naming), "{faults:?}");
}

/// The same model, with f64 for its input.
fn in_f64(mut model: proto::Model) -> proto::Model {
    let input = &mut model.graph.as_mut().unwrap().inputs[0];
    input.ty.as_mut().unwrap().tensor.as_mut().unwrap().element = 11;
    model
}

#[test]
fn f64_is_never_computed_in_f32_unasked() {
    let unary =
        "Gelu Softplus Softmax LogSoftmax ReduceL2 ReduceMean ReduceLogSumExp LpNormalization GlobalAveragePool";
    let binary = "Pow LayerNormalization RMSNormalization Add PRelu";
    let nodes =
        unary.split(' ').map(|op| node(op, &["x"], "y")).chain(binary.split(' ').map(|op| node(op, &["x", "x"], "y")));
    for node in nodes {
        let op = node.op.clone();
        import(&in_f64(model(vec![node], Vec::new()))).unwrap().body.walk(&mut |step| {
            let OpKind::Kernel(kernel) = &step.kind else { return };
            assert!(kernel.body.nodes.iter().all(|(_, element)| *element != waferc_ir::Element::F32), "{op}");
        });
    }
    refuses(&in_f64(model(vec![node("Attention", &["x", "x", "x"], "y")], Vec::new())), "--demote-f64");
}

#[test]
fn arithmetic_on_shapes_leaves_no_ops() {
    let nodes = vec![
        node("Shape", &["x"], "shape"),
        node("ReduceProd", &["shape"], "count"),
        node("CastLike", &["count", "x"], "real"),
        node("Sqrt", &["real"], "root"),
        node("Floor", &["root"], "floor"),
        node("CastLike", &["floor", "count"], "columns"),
        node("Div", &["count", "columns"], "rows"),
        Node {
            attributes: vec![Attribute { name: "axis".into(), kind: Kind::Integer as i32, ..Attribute::default() }],
            ..node("Concat", &["rows", "columns"], "wanted")
        },
        node("Reshape", &["x", "wanted"], "y"),
    ];
    let graph = import(&model(nodes, Vec::new())).unwrap();
    assert_eq!(Vec::from_iter(graph.body.ops.iter().map(|op| &op.kind)), [&OpKind::Reshape]);
    assert_eq!(graph.results[0].port.shape, [6, 4]);
}

#[test]
fn only_a_large_model_takes_weights() {
    let with_columns = |columns: usize| {
        let tensors = [("w", vec![6, columns as i64]), ("unused", vec![8, 8]), ("scale", vec![])];
        let tensors = tensors.map(|(name, shape)| stored(name, &shape, shape.iter().product::<i64>() as usize));
        model(vec![node("MatMul", &["x", "w"], "sums"), node("Add", &["sums", "scale"], "y")], tensors.to_vec())
    };
    let arguments =
        |model| Vec::from_iter(import(model).unwrap().arguments.into_iter().map(|it| (it.port.name, it.port.weight)));
    let (small, large) = (with_columns(100), with_columns(200_000));
    assert_eq!(arguments(&small), [("x".into(), false)]);
    assert_eq!(arguments(&large), [("x".into(), false), ("w".into(), true)]);
    let large = decoded(&large);
    let (name, array) = large.weights(&[]).unwrap().next().unwrap().unwrap();
    assert_eq!((name, array.bits().last()), ("w", Some(1_199_999_f32.to_bits().into())));
}

#[test]
fn absurd_sizes_take_no_memory() {
    let adding = |tensor| model(vec![node("Add", &["x", "w"], "y")], vec![tensor]);
    refuses(
        &adding(stored("w", &[1 << 20, 1 << 20], 1)),
        "`w` is f32[1048576,1048576], which takes 4398046511104 bytes",
    );
    refuses(&adding(stored("w", &[1 << 30, 1 << 30, 1 << 30], 1)), "`w` has the shape");
    refuses(&adding(stored("w", &[-1], 1)), "`w` has the shape [-1]");
    refuses(&adding(stored("w", &[5], 5)), "`Add` cannot take (f32[4,6], f32[5])");
}

#[test]
fn a_shape_that_is_data_is_refused() {
    let nodes = vec![node("ArgMax", &["x"], "found"), node("Reshape", &["x", "found"], "y")];
    refuses(&model(nodes, Vec::new()), "`Reshape` needs `found` to follow from constants");
}

#[test]
fn recursion_is_refused() {
    let mut model = model(vec![node("Again", &["x"], "y")], Vec::new());
    let (inputs, outputs, nodes) = (vec!["x".into()], vec!["y".into()], vec![node("Again", &["x"], "y")]);
    model.functions.push(proto::Function { name: "Again".into(), inputs, outputs, nodes, ..Default::default() });
    refuses(&model, "recursion cannot be compiled");
}

#[test]
fn a_model_that_is_cut_short_is_refused() {
    let (bytes, path) = sample("classifier.onnx");
    for length in 1..bytes.len() {
        let fault = Onnx::decode(bytes[..length].to_vec(), "cut.onnx", Some(&path)).unwrap_err();
        assert!(fault.cause.contains("cut short"), "{fault}");
    }
}

/// Changes one number, input or operator of a node, or one size or rank of the inputs.
fn mutate(graph: &mut proto::Graph, rng: &mut ChaCha8Rng) {
    const NUMBERS: [i64; 12] = [0, 0, 1, 2, 3, 7, -1, -3, (1 << 31) - 1, 1 << 40, i64::MAX, i64::MIN];
    let (number, at) = (NUMBERS[rng.random_range(0..NUMBERS.len())], rng.random_range(0..graph.nodes.len()));
    let earlier = graph.nodes[..at].iter().flat_map(|node| &node.outputs);
    let names: Vec<_> =
        earlier.chain(graph.inputs.iter().map(|input| &input.name)).cloned().chain([String::new()]).collect();
    let (operators, node) = (ops::FAMILIES.concat(), &mut graph.nodes[at]);
    let (how, mut pick) = (rng.random_range(0..6), |count: usize| rng.random_range(0..count.max(1)));
    match how {
        0 => {
            let numbers = node.attributes.iter_mut().flat_map(|it| it.integers.iter_mut().chain([&mut it.integer]));
            let mut numbers: Vec<_> = numbers.collect();
            let at = pick(numbers.len());
            numbers.get_mut(at).into_iter().for_each(|old| **old = number);
        }
        1 => {
            let at = pick(node.inputs.len());
            node.inputs.get_mut(at).into_iter().for_each(|input| input.clone_from(&names[pick(names.len())]));
        }
        2 => {
            let entry = operators[pick(operators.len())];
            node.op = entry.name.into();
            node.attributes.retain(|attribute| entry.attributes.split(' ').any(|name| name == attribute.name));
            node.inputs.resize_with(1 + pick(4), || names[pick(names.len())].clone());
        }
        3 => {
            let lists = graph.initializers.iter_mut().filter(|tensor| tensor.element == 7);
            let mut numbers: Vec<_> = lists.flat_map(|tensor| &mut tensor.signed).collect();
            let at = pick(numbers.len());
            numbers.get_mut(at).into_iter().for_each(|old| **old = number);
        }
        _ => {
            let shapes = graph.inputs.iter_mut().filter_map(|it| it.ty.as_mut()?.tensor.as_mut()?.shape.as_mut());
            let mut shapes: Vec<_> = shapes.map(|shape| &mut shape.dims).filter(|dims| !dims.is_empty()).collect();
            let at = pick(shapes.len());
            let Some(dims) = shapes.get(at) else { return };
            let dim = pick(dims.len());
            let old = dims[dim].size;
            match pick(4) {
                0 => _ = shapes[at].remove(dim),
                1 => shapes[at][dim].size = Some(number),
                _ => shapes.into_iter().flatten().filter(|dim| dim.size == old).for_each(|dim| dim.size = Some(number)),
            }
        }
    }
}

/// No lowering may leave a fault for the verifier, or panic. `WAFERC_MODELS` names a folder of other models to change.
#[test]
fn a_changed_model_is_imported_or_refused() {
    let files = match std::env::var_os("WAFERC_MODELS") {
        Some(folder) => std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect(),
        None => vec![sample("operators.onnx").1; 5],
    };
    let (mut rng, mut imported) = (ChaCha8Rng::seed_from_u64(0), 0);
    for file in files {
        let whole = proto::Model::decode(&std::fs::read(&file).unwrap()[..]).unwrap();
        for _ in 0..300 {
            let mut model = whole.clone();
            (0..rng.random_range(1..4)).for_each(|_| mutate(model.graph.as_mut().unwrap(), &mut rng));
            match import(&model) {
                Ok(_) => imported += 1,
                Err(faults) => assert!(!faults[0].cause.contains("cannot be lowered"), "{file:?}: {faults:?}"),
            }
        }
    }
    assert!(imported > 50, "only {imported} of the changed models are valid");
}

#[test]
fn a_sparse_initializer_is_its_dense_tensor() {
    let with = |shape: &[i64], signed: &[i64]| {
        let indices =
            proto::Tensor { shape: shape.to_vec(), element: 7, signed: signed.to_vec(), ..Default::default() };
        let sparse =
            proto::SparseTensor { values: Some(stored("w", &[3], 3)), indices: Some(indices), shape: vec![4, 6] };
        let mut model = model(vec![node("Add", &["x", "w"], "y")], Vec::new());
        model.graph.as_mut().unwrap().sparse_initializers.push(sparse);
        Onnx::decode(model.encode_to_vec(), "test.onnx", None)
    };
    for model in [with(&[3], &[1, 8, 23]), with(&[3, 2], &[0, 1, 1, 2, 3, 5])] {
        let array = model.unwrap().stored_array(0).unwrap();
        let others =
            Vec::from_iter(array.bits().map(|bits| f32::from_bits(bits as u32)).enumerate().filter(|it| it.1 != 0.0));
        assert_eq!((array.shape, others), (vec![4, 6], vec![(8, 1.0), (23, 2.0)]));
    }
    for (shape, indices, naming) in
        [(&[3][..], &[1, 8, 24][..], "outside it"), (&[2], &[1, 8], "an int64 index for each value")]
    {
        assert!(with(shape, indices).unwrap_err().cause.contains(naming));
    }
}
