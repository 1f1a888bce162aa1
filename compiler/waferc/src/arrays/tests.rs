use strum::IntoEnumIterator;
use waferc_fabric::array::Port;

use super::*;

fn npy_file(description: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {description}, 'fortran_order': {fortran}, 'shape': ({shape}), }}\n");
    [npy::MAGIC, &[1, 0], &(header.len() as u16).to_le_bytes(), header.as_bytes(), data].concat()
}

fn read_one(file: &[u8]) -> Result<Array, String> {
    read_all(file).map(|mut entries| entries.shift_remove_index(0).unwrap().1)
}

fn port(element: Element, shape: &[usize]) -> Port {
    Port::new("x", element, shape.to_vec())
}

#[test]
fn every_type_and_degenerate_shape_survives_an_archive() {
    let shapes: [&[usize]; 4] = [&[], &[3], &[2, 0, 5], &[2, 3]];
    let ports: Vec<_> = Element::iter().flat_map(|element| shapes.map(|shape| port(element, shape))).collect();
    let arrays = Arrays::random(&ports, (&Weights::default(), |_| true), 1, "test").unwrap();
    assert_eq!(read_all(&npz::write(&arrays.entries).unwrap()).unwrap(), arrays.entries);
}

#[test]
fn any_byte_order_and_memory_order_is_read() {
    let by_columns = npy_file("'>i2'", "True", "2, 3", &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 0, 6]);
    assert_eq!(read_one(&by_columns).unwrap().0, dense::Array::from_bits(Element::I16, vec![2, 3], 1..=6));
    let complex = [1.5_f32.to_le_bytes(), (-2.0_f32).to_le_bytes()].concat();
    let big = npy_file("'>c8'", "False", "", &[1.5_f32.to_be_bytes(), (-2.0_f32).to_be_bytes()].concat());
    let double = npy_file("'<c16'", "False", "", &[1.5_f64.to_le_bytes(), (-2.0_f64).to_le_bytes()].concat());
    assert_eq!((read_one(&big).unwrap().bytes(), read_one(&double).unwrap().bytes()), (&*complex, &*complex));
    assert_eq!(read_one(&npy_file("'|V2'", "False", "1,", &[0, 0])).unwrap().element(), Element::BF16);
}

#[test]
fn broken_files_are_refused_with_their_cause() {
    let mut flipped = npz::write(&[("a".to_owned(), Array::from_f32(&[64], &[1.0; 64]).unwrap())].into()).unwrap();
    let cut = flipped[..300].to_vec();
    flipped[250] ^= 1;
    for (file, expected) in [
        (flipped, "`a` is damaged"),
        (cut, "cut short"),
        (b"x,y\n".to_vec(), "not an .npz"),
        (npy_file("'<U3'", "False", "", &[0; 12]), "type `<U3`"),
        (npy_file("[('a', '<f4')]", "False", "", &[0; 4]), "structured"),
        (npy_file("'<f4'", "False", "2,", &[0; 4]), "does not hold the 8 bytes"),
        (npy_file("'<f4'", "False", "4000000000, 4000000000, 4000000000", &[]), "limit"),
    ] {
        let cause = read_all(&file).unwrap_err();
        assert!(cause.contains(expected), "{cause}");
    }
}

#[test]
fn wide_defaults_are_narrowed_unless_an_integer_would_change() {
    let given = |element, bits: u64, port: Port| {
        let arrays = Arrays::in_order([dense::Array::from_bits(element, vec![], [bits])]);
        arrays.for_ports(Side::Arguments, &[port]).map(|arrays| arrays[0].bits().next().unwrap())
    };
    assert_eq!(given(Element::F64, 0.1_f64.to_bits(), port(Element::F32, &[])).unwrap(), u64::from(0.1_f32.to_bits()));
    assert_eq!(given(Element::I64, u64::MAX, port(Element::I32, &[])).unwrap(), u64::from(u32::MAX));
    let message = given(Element::I64, 1 << 40, port(Element::I32, &[])).unwrap_err().to_string();
    assert!(message.contains("arg0 or `x` is i64[], not i32[]"), "{message}");
}

#[test]
fn comparison_keeps_nan_infinity_and_integers_exact() {
    let differing = |actual: &[f32], expected: &[f32]| {
        let [actual, expected] = [actual, expected].map(|values| Array::from_f32(&[values.len()], values).unwrap().0);
        Comparison::new("out0", &actual, &expected, Tolerance::default()).differing
    };
    assert_eq!(differing(&[f32::NAN, f32::INFINITY, -0.0, 1000.05], &[-f32::NAN, f32::INFINITY, 0.0, 1000.0]), 0);
    assert_eq!(
        differing(&[f32::NAN, 1.0, 1.0, f32::INFINITY, 1.001], &[1.0, f32::NAN, f32::INFINITY, -f32::INFINITY, 1.0]),
        5
    );
    let [actual, expected] =
        [u64::MAX, u64::MAX - 1].map(|bits| dense::Array::from_bits(Element::I64, vec![1], [bits]));
    let comparison = Comparison::new("out0", &actual, &expected, Tolerance::default());
    assert!(comparison.to_string().ends_with("out0[0] is -1, not -2"), "{comparison}");
}

#[test]
fn the_default_tolerance_follows_the_size_of_the_expected_array() {
    let differing = |element, actual: &[f32], expected: &[f32]| {
        let shift = if element == Element::BF16 { 16 } else { 0 };
        let [actual, expected] = [actual, expected].map(|values| {
            dense::Array::from_bits(element, vec![values.len()], values.iter().map(|it| (it.to_bits() >> shift).into()))
        });
        Comparison::new("out0", &actual, &expected, Tolerance::default()).differing
    };
    // A softmax over 1,024 classes.
    assert_eq!(differing(Element::BF16, &[0.0; 1024], &[1e-3; 1024]), 1024);
    assert_eq!(differing(Element::BF16, &[1.01e-3; 1024], &[1e-3; 1024]), 0);
    assert_eq!(differing(Element::F32, &[2e-5; 4], &[0.0; 4]), 4);
    // Rounding is relative to the neighbours of an element that cancels, but a mask hides nothing.
    assert_eq!(differing(Element::F32, &[1e-6, 1e-13], &[1e-6, 0.0]), 0);
    assert_eq!(differing(Element::F32, &[-1e30, f32::INFINITY, 0.5], &[-1e30, f32::INFINITY, 0.6]), 1);
}

#[test]
fn an_own_name_may_be_another_ports_position() {
    let paired = |own: &[&str], given: &[&str]| {
        let ports = Vec::from_iter(
            own.iter().map(|&name| Port { weight: name == "w", ..Port::new(name, Element::F32, Vec::new()) }),
        );
        let names = Side::Arguments.pair(&ports, false, |name| given.contains(&name));
        Vec::from_iter(names.into_iter().map(Option::unwrap_or_default)).join(",")
    };
    assert_eq!(paired(&["arg1", "arg2"], &["arg1", "arg2"]), "arg1,arg2");
    assert_eq!(paired(&["arg1", "arg2"], &["arg0", "arg1"]), "arg0,arg1");
    assert_eq!(paired(&["arg1", "arg2"], &["arg1"]), "arg1,");
    assert_eq!(paired(&["arg1", "arg0"], &["arg0", "arg1"]), "arg1,arg0");
    assert_eq!(paired(&["arg1", "arg0"], &["arr_0", "arr_1"]), "arr_0,arr_1");
    assert_eq!(paired(&["x", "w"], &["arr_0", "w"]), "arr_0,w");
    assert_eq!(paired(&["y", "y"], &["y"]), "y,y");
    assert_eq!(paired(&["arg1", "w"], &["arg1"]), "arg1,");
    assert_eq!(paired(&["x", "arg2", "arg1"], &["x", "arg1", "arg2"]), "x,arg2,arg1");
}
