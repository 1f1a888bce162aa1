//! Builds a program on tensors from Rust, for the front ends of frameworks.
//!
//! The builder writes StableHLO and works out only the types of results, so no call fails. [`Model::compile`] applies the
//! same rules as to any other model, and each error points at the call that made the op, or at the place that
//! [`Graph::locate`] gave.
//!
//! ```
//! use waferc::graph::Graph;
//! use waferc::{Array, Arrays, Element, Mapping, RunOptions};
//!
//! let mut graph = Graph::new("norms");
//! let rows = graph.argument(Element::F32, &[2, 2]);
//! let squares = graph.map("multiply", &[&rows, &rows]);
//! let zero = graph.fill(0.0, Element::F32, &[]);
//! let sums = graph.reduce("add", &squares, &zero, &[1]);
//! let norms = graph.map("sqrt", &[&sums]);
//! let artifact = graph.model(&[&norms]).compile(&Mapping::default())?;
//!
//! let mut inputs = Arrays::default();
//! inputs.insert("arg0", Array::from_f32(&[2, 2], &[3.0, 4.0, 0.0, 2.0]).unwrap());
//! let run = artifact.run(&inputs, &RunOptions::default())?;
//! assert_eq!(run.outputs.get("out0").and_then(Array::to_f32).unwrap(), [5.0, 2.0]);
//! # Ok::<(), waferc::Error>(())
//! ```

mod devices;
mod tensors;

use std::fmt::Display;

pub use self::devices::Part;
use crate::source::Place;
use crate::syntax::{listed, quoted, type_name};
use crate::{Element, Model};

/// A program in the making.
#[derive(Clone, Debug)]
pub struct Graph {
    name: String,
    start: Place,
    located: Option<Place>,
    arguments: Vec<Value>,
    lines: Vec<(String, Place)>,
    names: usize,
    /// The sizes of the meshes in use, and that of the one whose code is being written.
    meshes: Vec<usize>,
    devices: usize,
}

/// A tensor of the graph that made it.
#[derive(Clone, Debug)]
pub struct Value {
    name: String,
    element: Element,
    shape: Vec<usize>,
}

impl Value {
    pub fn element(&self) -> Element {
        self.element
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// A dimension that it lacks counts as 1, and the op that names it is refused later.
    fn size(&self, dim: usize) -> usize {
        self.shape.get(dim).copied().unwrap_or(1)
    }

    fn resized(&self, dim: usize, change: impl Fn(usize) -> usize) -> Vec<usize> {
        self.shape.iter().enumerate().map(|(at, &size)| if at == dim { change(size) } else { size }).collect()
    }

    fn declared(&self) -> String {
        format!("{}: {}", self.name, tensor(self.element, &self.shape))
    }
}

impl Graph {
    #[track_caller]
    pub fn new(name: &str) -> Self {
        let (arguments, lines, meshes) = Default::default();
        Self {
            name: name.into(),
            start: Place::caller(),
            located: None,
            arguments,
            lines,
            names: 0,
            meshes,
            devices: 1,
        }
    }

    /// Errors and reports give this place for the ops that follow. Lines and columns count from 1.
    pub fn locate(&mut self, file: &str, line: usize, column: usize) {
        self.located = Some(Place { file: file.into(), line, column });
    }

    /// The next argument: `arg0`, `arg1`...
    pub fn argument(&mut self, element: Element, shape: &[usize]) -> Value {
        let value = self.fresh(element, shape);
        self.arguments.push(value.clone());
        value
    }

    /// Any op of `docs/programs.md` that has no region, by its full name. Its attributes are MLIR's text, as in
    /// `dimensions = array<i64: 0>`.
    #[track_caller]
    pub fn op(
        &mut self,
        name: &str,
        operands: &[&Value],
        attributes: &str,
        results: &[(Element, &[usize])],
    ) -> Vec<Value> {
        let results = self.results(results);
        let attributes = attributes.replace('\n', " ");
        self.line(
            format_args!(
                "{}{}({}) <{{{attributes}}}> : {}",
                defined(&results),
                quoted(name),
                names(operands),
                signature(operands, &results)
            ),
            true,
        );
        results
    }

    /// A loop: `body` gives the next state for as long as `condition` gives a true scalar. Both may use outer values.
    #[track_caller]
    pub fn repeat_while(
        &mut self,
        state: &[&Value],
        condition: impl FnOnce(&mut Self, &[Value]) -> Value,
        body: impl FnOnce(&mut Self, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let kinds = Vec::from_iter(state.iter().map(|value| (value.element, value.shape())));
        let results = self.results(&kinds);
        self.line(format_args!("{}\"stablehlo.while\"({}) ({{", defined(&results), names(state)), false);
        self.block(&kinds, |graph, state| vec![condition(graph, state)]);
        self.line("}, {", false);
        self.block(&kinds, body);
        self.line(format_args!("}}) : {}", signature(state, &results)), true);
        results
    }

    /// The program that gives these results: `out0`, `out1`...
    #[track_caller]
    pub fn model(&self, results: &[&Value]) -> Model {
        let partitions = self.meshes.iter().max().unwrap_or(&1);
        let meshes = self.meshes.iter().map(|size| format!("sdy.mesh @mesh{size} = <[\"device\"={size}]>"));
        let head =
            [format!("module @{} attributes {{mhlo.num_partitions = {partitions} : i32}} {{", quoted(&self.name))];
        let (arguments, given) = (listed(self.arguments.iter().map(Value::declared)), types(results.iter().copied()));
        let head =
            head.into_iter().chain(meshes).chain([format!("func.func public @main({arguments}) -> ({given}) {{")]);
        let tail = [format!("\"func.return\"({}) : ({given}) -> ()", names(results)), "}".into(), "}".into()];
        let (start, end) = (&self.start, &self.place());
        let lines = head.map(|text| (text, start.clone())).chain(self.lines.iter().cloned());
        let (lines, places): (Vec<_>, _) = lines.chain(tail.map(|text| (text, end.clone()))).unzip();
        Model::new(lines.join("\n") + "\n", format!("{}.mlir", self.name)).with_places(places)
    }

    #[track_caller]
    fn place(&self) -> Place {
        self.located.clone().unwrap_or(Place::caller())
    }

    /// The line that ends an op carries its place.
    #[track_caller]
    fn line(&mut self, text: impl Display, ends_op: bool) {
        let place @ Place { file, line, column } = &self.place();
        let location = if ends_op { format!(" loc({}:{line}:{column})", quoted(file)) } else { String::new() };
        self.lines.push((format!("  {text}{location}"), place.clone()));
    }

    fn fresh(&mut self, element: Element, shape: &[usize]) -> Value {
        self.names += 1;
        Value { name: format!("%v{}", self.names), element, shape: shape.to_vec() }
    }

    fn results(&mut self, kinds: &[(Element, &[usize])]) -> Vec<Value> {
        kinds.iter().map(|&(element, shape)| self.fresh(element, shape)).collect()
    }

    /// An op of StableHLO with one result.
    #[track_caller]
    fn one(&mut self, name: &str, operands: &[&Value], attributes: &str, element: Element, shape: &[usize]) -> Value {
        self.op(&format!("stablehlo.{name}"), operands, attributes, &[(element, shape)]).remove(0)
    }

    /// The same, with a region that applies `op` to two scalars.
    #[track_caller]
    fn combining(&mut self, name: &str, op: &str, operands: &[&Value], attributes: &str, shape: &[usize]) -> Value {
        let (element, place) = (operands[0].element, self.place());
        let result = [self.fresh(element, shape)];
        self.line(
            format_args!("{}\"stablehlo.{name}\"({}) <{{{attributes}}}> ({{", defined(&result), names(operands)),
            false,
        );
        let outer = self.located.replace(place);
        self.block(&[(element, &[][..]); 2], |graph, pair| vec![graph.map(op, &[&pair[0], &pair[1]])]);
        self.located = outer;
        self.line(format_args!("}}) : {}", signature(operands, &result)), true);
        let [result] = result;
        result
    }

    #[track_caller]
    fn block(&mut self, kinds: &[(Element, &[usize])], body: impl FnOnce(&mut Self, &[Value]) -> Vec<Value>) {
        let params = self.results(kinds);
        self.line(format_args!("^bb0({}):", listed(params.iter().map(Value::declared))), false);
        let given = body(self, &params);
        self.op("stablehlo.return", &Vec::from_iter(&given), "", &[]);
    }
}

fn tensor(element: Element, shape: &[usize]) -> String {
    format!("tensor<{}{}>", String::from_iter(shape.iter().map(|size| format!("{size}x"))), type_name(element))
}

fn names(values: &[&Value]) -> String {
    listed(values.iter().map(|value| &value.name))
}

fn types<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    listed(values.into_iter().map(|value| tensor(value.element, &value.shape)))
}

fn defined(results: &[Value]) -> String {
    if results.is_empty() { String::new() } else { format!("{} = ", names(&Vec::from_iter(results))) }
}

fn signature(operands: &[&Value], results: &[Value]) -> String {
    format!("({}) -> ({})", types(operands.iter().copied()), types(results))
}
