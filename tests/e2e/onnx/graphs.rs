//! Small ONNX models, written as protocol buffers.

use waferc::{Array, Arrays, Element};

use crate::support::Folder;

fn varint(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 128 {
        bytes.push(value as u8 | 128);
        value >>= 7;
    }
    [bytes, vec![value as u8]].concat()
}

fn number(tag: u64, value: u64) -> Vec<u8> {
    [varint(tag << 3), varint(value)].concat()
}

fn field(tag: u64, parts: &[&[u8]]) -> Vec<u8> {
    let payload = parts.concat();
    [varint(tag << 3 | 2), varint(payload.len() as u64), payload].concat()
}

fn text(tag: u64, text: &str) -> Vec<u8> {
    field(tag, &[text.as_bytes()])
}

fn type_code(array: &Array) -> u64 {
    if array.element() == Element::I64 { 7 } else { 1 }
}

pub fn floats(values: &[f32]) -> Array {
    Array::from_f32(&[values.len()], values).unwrap()
}

pub fn integers(values: &[i64]) -> Array {
    Array::new(Element::I64, &[values.len()], values.iter().flat_map(|value| value.to_le_bytes()).collect()).unwrap()
}

pub fn arrays(named: &[(&str, Array)]) -> Arrays {
    let mut arrays = Arrays::default();
    named.iter().for_each(|(name, array)| arrays.insert(*name, array.clone()));
    arrays
}

/// The fields of a graph whose tensors are f32 or i64.
#[derive(Clone, Default)]
pub struct Graph(Vec<u8>);

impl Graph {
    fn with(self, field: Vec<u8>) -> Self {
        Self([self.0, field].concat())
    }

    /// A node written as `Op a,b -> c name=1 list=1,2, word=floor`. A list has a comma.
    pub fn node(self, line: &str) -> Self {
        let words = Vec::from_iter(line.split(' '));
        let names = |tag, names: &str| Vec::from_iter(names.split(',').flat_map(|name| text(tag, name)));
        let attribute = |word: &&str| {
            let (name, value) = word.split_once('=').unwrap();
            let (kind, value) = match value.parse() {
                Ok(value) => (2, number(3, value)),
                _ if value.contains(',') => {
                    (7, value.split(',').flat_map(str::parse).flat_map(|it| number(8, it)).collect())
                }
                _ => (3, text(4, value)),
            };
            field(5, &[&text(1, name), &value, &number(20, kind)])
        };
        let attributes = Vec::from_iter(words[4..].iter().flat_map(attribute));
        self.with(field(1, &[&names(1, words[1]), &names(2, words[3]), &text(4, words[0]), &attributes]))
    }

    /// A `Loop` from these inputs to `output`. Its body takes `number`, `condition` and `state`.
    pub fn repeat(self, inputs: [&str; 3], output: &str, body: Self) -> Self {
        let params = ["number", "condition", "state"].map(|name| field(11, &[&text(1, name)])).concat();
        let body = field(5, &[&text(1, "body"), &field(6, &[&params, &body.0]), &number(20, 5)]);
        self.with(field(1, &[&inputs.map(|name| text(1, name)).concat(), &text(2, output), &text(4, "Loop"), &body]))
    }

    pub fn stored(self, name: &str, array: Array) -> Self {
        let shape = Vec::from_iter(array.shape().iter().flat_map(|&size| number(1, size as u64)));
        self.with(field(5, &[&shape, &number(2, type_code(&array)), &text(8, name), &field(9, &[array.bytes()])]))
    }

    /// `dims` are sizes or symbols, between commas.
    fn declared(self, side: u64, name: &str, code: u64, dims: &str) -> Self {
        let dim = |dim: &str| field(1, &[&dim.parse().map_or_else(|_| text(2, dim), |size| number(1, size))]);
        let shape = field(2, &[&Vec::from_iter(dims.split(',').flat_map(dim))]);
        self.with(field(side, &[&text(1, name), &field(2, &[&field(1, &[&number(1, code), &shape])])]))
    }

    /// An input of f32.
    pub fn input(self, name: &str, dims: &str) -> Self {
        self.declared(11, name, 1, dims)
    }

    pub fn input_like(self, name: &str, array: &Array) -> Self {
        let dims = Vec::from_iter(array.shape().iter().map(usize::to_string));
        self.declared(11, name, type_code(array), &dims.join(","))
    }

    pub fn input_with_default(self, name: &str, array: Array) -> Self {
        self.input_like(name, &array).stored(name, array)
    }

    /// An output of no declared type.
    pub fn output(self, name: &str) -> Self {
        self.with(field(12, &[&text(1, name)]))
    }

    pub fn output_of_shape(self, name: &str, dims: &str) -> Self {
        self.declared(12, name, 1, dims)
    }

    pub fn model(&self) -> Vec<u8> {
        [number(1, 10), field(7, &[&self.0]), field(8, &[&number(2, 21)])].concat()
    }

    /// A folder that holds it as `m.onnx`.
    pub fn folder(&self) -> Folder {
        let folder = Folder::new();
        folder.write("m.onnx", self.model());
        folder
    }
}

/// The results of a `run` command on these inputs.
#[track_caller]
pub fn results(folder: &Folder, command: &str, inputs: &[(&str, Array)]) -> Arrays {
    arrays(inputs).save(folder.path("in.npz")).unwrap();
    folder.succeed(&format!("run {command} --inputs in.npz --outputs out.npz"));
    Arrays::open(folder.path("out.npz")).unwrap()
}

#[track_caller]
pub fn first_result(folder: &Folder, command: &str, inputs: &[(&str, Array)]) -> Vec<f32> {
    results(folder, command, inputs).get("out0").unwrap().to_f32().unwrap()
}
