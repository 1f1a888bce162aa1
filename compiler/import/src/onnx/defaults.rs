//! Inputs that have a default value.
//!
//! Each is an argument. But shapes are static, so one that decides a shape, an axis or a count is *fixed*: the program is
//! compiled for the default value, and a call may pass no other. Only lowering tells which inputs those are.

use waferc_ir::{Array, Graph};

use super::{Dims, Onnx, entry};
use crate::emit::is_followed;
use crate::{Options, Result};

impl Onnx {
    /// The graph with as few inputs fixed as it needs, and the names of those.
    pub(super) fn lowered(&self, dims: &Dims, weights: &[String], options: &Options) -> Result<(Graph, Vec<&str>)> {
        let lower = |fixed: &[&str]| entry::program(self, dims, weights, fixed, options);
        let fault = match lower(&[]) {
            Ok(graph) => return Ok((graph, Vec::new())),
            Err(fault) => fault,
        };
        let defaults = self.inputs().into_iter().filter_map(|(_, default)| default);
        let small = defaults.filter(|default| default.ty().is_ok_and(|ty| is_followed(&ty)));
        let mut fixed = Vec::from_iter(small.map(|it| it.name).filter(|name| !weights.iter().any(|it| it == name)));
        if fixed.is_empty() {
            return Err(fault);
        }
        // A group of inputs is freed if the model can still be lowered, and otherwise each half of it is tried.
        let (mut graph, mut groups) = (lower(&fixed)?, vec![fixed.clone()]);
        while let Some(group) = groups.pop() {
            let rest = Vec::from_iter(fixed.iter().copied().filter(|name| !group.contains(name)));
            match lower(&rest) {
                Ok(freer) => (graph, fixed) = (freer, rest),
                Err(_) if group.len() > 1 => groups.extend(group.chunks(group.len().div_ceil(2)).map(<[_]>::to_vec)),
                Err(_) => {}
            }
        }
        Ok((graph, fixed))
    }

    /// The name and the default value of each input that has one and is no weight, and whether it is fixed.
    ///
    /// It takes what [`import`](Self::import) was given.
    pub fn defaults(&self, dims: &Dims, weights: &[String], options: &Options) -> Result<Vec<(&str, Array, bool)>> {
        let inputs = self.inputs();
        if inputs.iter().all(|(_, default)| default.is_none()) {
            return Ok(Vec::new());
        }
        let ((graph, fixed), mut defaults) = (self.lowered(dims, weights, options)?, Vec::new());
        for ((_, default), argument) in inputs.into_iter().zip(&graph.arguments) {
            let Some(default) = default.filter(|_| !argument.port.weight) else { continue };
            // `dims` may have given the input another shape, and then it has no default.
            if default.ty()?.shape == argument.port.shape {
                defaults.push((default.name, default.read()?, fixed.contains(&default.name)));
            }
        }
        Ok(defaults)
    }
}
