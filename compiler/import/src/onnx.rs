//! Reads ONNX into `prim`.
//!
//! Every shape is static once the symbolic dimensions have sizes. So what a graph computes from shapes is known as it is
//! emitted, and an operator whose shape would depend on data is refused.

mod defaults;
mod dimensions;
mod entry;
mod lowering;
mod ops;
mod proto;
mod site;
mod sparse;
mod survey;
mod table;
mod tensors;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};

use prost::Message;
use prost::bytes::Bytes;
use waferc_ir::{Array, Diagnostic, Graph, Location, Tensor};

use crate::{Options, Result, limits};
use tensors::Stored;

const EXPORT_AGAIN: &str = "export the model again, and check it with `onnx.checker.check_model`";

/// The size of each symbolic dimension, by name.
pub type Dims = BTreeMap<String, usize>;

/// An ONNX model, decoded.
#[derive(Clone)]
pub struct Onnx {
    graph: proto::Graph,
    opset: Option<i64>,
    /// By domain, name and overload.
    functions: HashMap<[String; 3], proto::Function>,
    /// The file as a whole.
    location: Location,
    path: Option<PathBuf>,
}

impl fmt::Debug for Onnx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Onnx").field("file", &self.location.file).finish_non_exhaustive()
    }
}

impl Onnx {
    /// A model opens with the field for its version or for its producer, and no text does.
    pub fn sniff(bytes: &[u8]) -> bool {
        matches!(bytes, [0x08 | 0x12, ..])
    }

    /// `file` names the model in messages. External data is looked for beside `path`.
    pub fn decode(bytes: Vec<u8>, file: &str, path: Option<&Path>) -> Result<Self> {
        let location = Location { file: file.into(), ..Location::default() };
        let length = bytes.len();
        let damaged = |fault: &dyn fmt::Display| {
            let cause = format!("this ONNX model of {length} bytes is cut short or damaged: {fault}");
            Diagnostic::new(&location, cause, "copy or export it again")
        };
        let model = proto::Model::decode(Bytes::from(bytes)).map_err(|fault| damaged(&fault))?;
        let mut graph = model.graph.ok_or_else(|| damaged(&"it has no graph"))?;
        sparse::densify(&mut graph, path, &location, &mut { limits::CONSTANT_BYTES })?;
        if model.opsets.is_empty() {
            return Err(damaged(&"it names no opset"));
        }
        let keyed = |it: proto::Function| ([it.domain.clone(), it.name.clone(), it.overload.clone()], it);
        let functions = model.functions.into_iter().map(keyed).collect();
        Ok(Self { graph, opset: proto::standard_opset(&model.opsets), functions, location, path: path.map(Into::into) })
    }

    /// The graph in `prim`. Its arguments are the model's [inputs](Self::input_names), and then the stored tensors that it
    /// takes as weights: those that `weights` names and, in a large model, all but the smallest.
    ///
    /// All the operators that are not supported are reported together.
    pub fn import(&self, dims: &Dims, weights: &[String], options: &Options) -> Result<Graph, Vec<Diagnostic>> {
        let unsupported = survey::survey(self);
        if !unsupported.is_empty() {
            return Err(unsupported);
        }
        self.lowered(dims, weights, options).map(|(graph, _)| graph).map_err(|fault| vec![fault])
    }

    /// The values of the weights that [`import`](Self::import) takes as arguments, read one at a time.
    pub fn weights(&self, named: &[String]) -> Result<impl Iterator<Item = Result<(&str, Array)>>> {
        let weights = entry::classified(self, named)?.into_iter().filter(|&(_, is_weight)| is_weight);
        Ok(weights.map(|(stored, _)| Ok((stored.name, stored.read()?))))
    }

    pub fn file(&self) -> &str {
        &self.location.file
    }

    /// The names of all the tensors that it stores.
    pub fn stored_names(&self) -> Vec<String> {
        self.stored().map(|stored| stored.name.to_owned()).collect()
    }

    /// The tensor at a place among [`stored_names`](Self::stored_names).
    pub fn stored_array(&self, place: usize) -> Result<Array> {
        self.stored().nth(place).expect("the place is that of a name").read()
    }

    /// The name and the type of each stored tensor that is no weight unless it is named as one.
    pub fn constants(&self) -> Result<Vec<(&str, Tensor)>> {
        let constants = entry::classified(self, &[])?.into_iter().filter(|&(_, is_weight)| !is_weight);
        constants.map(|(stored, _)| Ok((stored.name, stored.ty()?))).collect()
    }

    /// Replaces the value of a stored tensor by an array of its type.
    pub fn set_stored(&mut self, name: &str, array: Array) {
        let initializer = self.graph.initializers.iter_mut().find(|tensor| tensor.name == name);
        let constant = self.graph.nodes.iter_mut().find(|node| stored_by(node).is_some_and(|stored| stored.0 == name));
        if let Some(tensor) = initializer.or(constant.and_then(|node| node.attributes[0].tensor.as_deref_mut())) {
            let (shape, raw) = (std::mem::take(&mut tensor.shape), array.bytes.into());
            *tensor = proto::Tensor { name: name.into(), element: tensor.element, shape, raw, ..Default::default() };
        }
    }

    /// The files beside the model that hold its stored tensors.
    pub fn data_files(&self) -> Vec<PathBuf> {
        let external = self.stored().filter(|stored| stored.tensor.is_external);
        external.filter_map(|stored| stored.data_file().ok()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The main graph's initializers, and the tensors of its `Constant` nodes, where some exporters put weights.
    fn stored(&self) -> impl Iterator<Item = Stored<'_>> {
        let initializers = self.graph.initializers.iter().map(|tensor| (tensor.name.as_str(), tensor));
        let constants = self.graph.nodes.iter().filter_map(stored_by);
        let (path, location) = (self.path.as_deref(), &self.location);
        initializers.chain(constants).map(move |(name, tensor)| Stored { name, tensor, path, location })
    }

    /// The names of its inputs, in the order of the arguments: those that have a default value come last.
    pub fn input_names(&self) -> impl Iterator<Item = &str> {
        self.inputs().into_iter().map(|(input, _)| input.name.as_str())
    }

    /// Each input with its default value, which is the initializer of the same name.
    fn inputs(&self) -> Vec<(&proto::Declaration, Option<Stored<'_>>)> {
        let initializers = self.stored().take(self.graph.initializers.len());
        let defaults: HashMap<_, _> = initializers.map(|stored| (stored.name, stored)).collect();
        let mut inputs = Vec::from_iter(self.graph.inputs.iter().map(|it| (it, defaults.get(&*it.name).copied())));
        inputs.sort_by_key(|(_, default)| default.is_some());
        inputs
    }

    fn function(&self, node: &proto::Node) -> Option<&proto::Function> {
        self.functions.get(&[node.domain.clone(), node.op.clone(), node.overload.clone()])
    }

    /// Nodes of the main graph are numbered from 1, as lines are.
    fn locate(&self, number: usize, node: &proto::Node) -> Location {
        Location { line: number as u32 + 1, op: node.op.as_str().into(), ..self.location.clone() }
    }

    fn fault(&self, cause: impl Into<String>, remedy: impl Into<String>) -> Diagnostic {
        Diagnostic::new(&self.location, cause, remedy)
    }
}

/// The name and the tensor of a `Constant` node that holds one.
fn stored_by(node: &proto::Node) -> Option<(&str, &proto::Tensor)> {
    let ([value], [name]) = (&node.attributes[..], &node.outputs[..]) else { return None };
    let is_constant = node.op == "Constant" && proto::is_standard(&node.domain);
    Some((name, value.tensor.as_deref().filter(|_| is_constant)?))
}
