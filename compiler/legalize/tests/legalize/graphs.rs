//! The forms that later passes count on.

use waferc_ir::{Affine, Array, Body, Boundary, Builder, Collective, CollectiveKind, Element, Graph, Kernel, OpKind};
use waferc_ir::{Node, Port, Range, Reduction, ScalarOp, Tensor, Value};
use waferc_legalize::{Options, legalize};
use waferc_oracle::interpret;
use waferc_oracle::number::{float, round};

/// A legal graph of one argument and one result.
fn legal(argument: Tensor, fast_math: bool, build: impl FnOnce(&mut Builder, Value) -> Value) -> Graph {
    let mut builder = Builder::default();
    let param = builder.graph.add(argument);
    let result = build(&mut builder, param);
    let mut graph = builder.graph;
    [graph.arguments, graph.results] = [param, result].map(|value| {
        let Tensor { element, shape, .. } = graph[value].clone();
        vec![Boundary { port: Port::new("x", element, shape), planes: 1 }]
    });
    (graph.body.params, graph.body.results) = (vec![param], vec![result]);
    legalize(graph, &Options { fast_math, ..Options::default() }).unwrap()
}

fn sum(element: Element, terms: usize, fast_math: bool) -> Graph {
    legal(Tensor::new(element, [terms]), fast_math, |builder, operand| {
        let reduction = Reduction { factors: 1, identities: vec![0], combine: Body::binary(ScalarOp::Add, element) };
        let body = Body::build(&[element], |_, term| term.to_vec());
        let kernel =
            Kernel { factors: vec![terms], reads: vec![Affine::identity(1)], body, reduction: Some(reduction) };
        builder.kernel(kernel, &[operand])[0]
    })
}

fn kernels(graph: &Graph) -> impl Iterator<Item = &Kernel> {
    graph.body.ops.iter().filter_map(|op| if let OpKind::Kernel(kernel) = &op.kind { Some(kernel) } else { None })
}

#[test]
fn narrow_floats_accumulate_in_f32_unless_math_is_fast() {
    let ones = [Array::from_bits(Element::BF16, vec![1024], [round(1.0, Element::BF16); 1024])];
    let total = |fast_math| interpret(&sum(Element::BF16, 1024, fast_math), &ones).unwrap()[0].bits().next().unwrap();
    assert_eq!([false, true].map(|fast_math| float(total(fast_math), Element::BF16)), [1024.0, 256.0]);
}

#[test]
fn a_complex_sum_is_two_real_ones() {
    let graph = sum(Element::C64, 5, false);
    let combiners: Vec<_> =
        kernels(&graph).map(|kernel| kernel.reduction.as_ref().unwrap().combine.as_binary()).collect();
    assert_eq!(combiners, [Some(ScalarOp::Add); 2]);
}

#[test]
fn a_wide_index_that_is_known_to_be_small_costs_no_high_half() {
    let graph = legal(Tensor::new(Element::U64, []), false, |builder, _| {
        let iota = builder.map(&[100], &[], |body, _| {
            let index = body.index(0);
            vec![body.convert(index, Element::U64)]
        });
        builder.map(&[100], &iota, |body, index| vec![body.apply(ScalarOp::Mul, &[index[0], index[0]])])[0]
    });
    assert_eq!(kernels(&graph).last().unwrap().body.operations(), 1);
}

#[test]
fn a_permutation_is_a_move_if_it_is_regular_and_else_a_gather() {
    let data = [Array::from_bits(Element::U8, vec![101, 1], 1..102)];
    let ring: Vec<_> = (0..101).map(|device| vec![device, (device + 1) % 101]).collect();
    // Cubing permutes the numbers modulo 101.
    let cubes: Vec<_> = (1..101).map(|device| vec![device, device * device * device % 101]).collect();
    for (groups, gathers) in [(ring, false), (cubes, true)] {
        let mut expected = vec![0; 101];
        groups.iter().for_each(|pair| expected[pair[1]] = pair[0] as u8 + 1);
        let tensor = Tensor::new(Element::U8, [101, 1]);
        let permute = OpKind::Collective(Collective { kind: CollectiveKind::Permute, groups });
        let graph = legal(tensor.clone(), false, |builder, operand| builder.op(permute, &[operand], vec![tensor])[0]);
        assert_eq!(graph.body.ops.iter().any(|op| matches!(op.kind, OpKind::Gather(_))), gathers);
        assert_eq!(interpret(&graph, &data).unwrap()[0].bytes, expected);
    }
}

#[test]
fn fast_math_divides_a_row_by_its_first_element_with_one_division() {
    let inf = f64::INFINITY;
    let data =
        [Array::from_bits(Element::F16, vec![2, 3], [0.0, -1.0, inf, 4.0, 1.0, inf].map(|x| round(x, Element::F16)))];
    for (fast_math, divisions) in [(false, 6), (true, 2)] {
        let graph = legal(Tensor::new(Element::F16, [2, 3]), fast_math, |builder, rows| {
            let first = builder.assemble(&[2, 1], None, vec![(rows, vec![Range::new(2, 0, 0), Range::new(1, 0, 0)])]);
            let spread = builder.view(first, &[2, 3], vec![Affine::factor(0), Affine::constant(0)]);
            builder.map(&[2, 3], &[rows, spread], |body, args| vec![body.apply(ScalarOp::Div, args)])[0]
        });
        let divides =
            |kernel: &&Kernel| kernel.body.nodes.iter().any(|node| matches!(node.0, Node::Apply(ScalarOp::Div, _)));
        assert_eq!(kernels(&graph).find(divides).unwrap().factors.iter().product::<usize>(), divisions);
        let found: Vec<_> = interpret(&graph, &data).unwrap()[0].bits().map(|bits| float(bits, Element::F16)).collect();
        assert!(found[0].is_nan());
        assert_eq!(found[1..], [-inf, inf, 1.0, 0.25, inf]);
    }
}
