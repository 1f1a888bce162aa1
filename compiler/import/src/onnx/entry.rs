//! The main graph and its ports.
//!
//! A small model's stored tensors are constants, so its artifact is all that a run needs. A large model's are weights:
//! arguments after its inputs, which no pass has to carry.

use std::collections::HashSet;

use waferc_ir::{Builder, Diagnostic, Element, Graph, Port, Tensor, Value};

use super::lowering::Lowering;
use super::proto::Declaration;
use super::tensors::{self, Stored, TYPES};
use super::{Dims, EXPORT_AGAIN, Onnx, stored_by};
use crate::emit::{Emitter, Narrow, is_followed};
use crate::{Options, Result};

/// A model that stores more than this has weights.
const EMBEDDED_BYTES: usize = 4 << 20;

/// Each stored tensor, and whether it is a weight: one of those `named` or, in a large model, any but the smallest.
pub fn classified<'m>(model: &'m Onnx, named: &[String]) -> Result<Vec<(Stored<'m>, bool)>> {
    let stored: Vec<_> = model.stored().map(|it| Ok((it, it.ty()?))).collect::<Result<_>>()?;
    let is_large = stored.iter().map(|(_, ty)| tensors::bytes(ty)).fold(0, usize::saturating_add) > EMBEDDED_BYTES;
    let classify = |(stored, ty): (Stored<'m>, _)| {
        (stored, is_large && !is_followed(&ty) || named.iter().any(|name| name == stored.name))
    };
    Ok(stored.into_iter().map(classify).collect())
}

fn port(name: &str, Tensor { element, shape, .. }: Tensor, weight: bool) -> Port {
    Port { weight, ..Port::new(name, element, shape) }
}

fn declared_element(model: &Onnx, side: &str, declared: &Declaration) -> Result<Element> {
    let name = &declared.name;
    let cause = format!("the {side} `{name}` is a sequence, a map or an optional, which is not supported");
    let ty = declared.tensor().ok_or_else(|| model.fault(cause, "take and return each tensor on its own"))?;
    tensors::element(ty.element.into())
        .map_err(|ty| model.fault(format!("the {side} `{name}` has the type {ty}, which is not supported"), TYPES))
}

/// The port of an input or an output of a narrow type has a byte for each element.
fn declared_narrow(declared: &Declaration) -> Option<Narrow> {
    tensors::narrow(declared.tensor()?.element.into())
}

/// Makes a port a parameter of the graph. Returns that, and the value that ops compute with.
fn argument(this: &mut Lowering, port: &Port) -> [Value; 2] {
    let param = this.emit.undefined(Tensor::new(port.element, port.shape.clone()));
    [param, if this.demote_f64 { this.emit.demote(param) } else { param }]
}

fn result(this: &mut Lowering, output: &Declaration, dims: &Dims) -> Result<(Port, Value)> {
    let (model, name) = (this.model, &output.name);
    let typed = output.ty.as_ref().is_some_and(|ty| ty.tensor.as_ref().is_none_or(|tensor| tensor.element != 0));
    let declared = typed.then(|| declared_element(model, "output", output)).transpose()?;
    let missing = || model.fault(format!("no node gives the output `{name}` as a tensor"), EXPORT_AGAIN);
    let mut value = this.tensor(name).ok_or_else(missing)?;
    if let Some(ty) = declared_narrow(output) {
        value = this.emit.narrow(value, ty, false);
    }
    match (declared, this.emit.element(value)) {
        (Some(Element::F64), Element::F32) if this.demote_f64 => value = this.emit.convert(value, Element::F64),
        (Some(declared), actual) if declared != actual => {
            return Err(
                model.fault(format!("the output `{name}` is {actual}, but is declared {declared}"), EXPORT_AGAIN)
            );
        }
        _ => {}
    }
    model.check_output_shape(output, &this.emit.shape(value), dims)?;
    Ok((port(name, this.emit.tensor(value), false), value))
}

/// Drops the ops that no result needs, such as arithmetic on shapes, and gives the values that are still used.
fn prune(graph: &mut Graph, results: impl Iterator<Item = Value>) -> HashSet<Value> {
    let mut used: HashSet<_> = results.collect();
    let mut ops = std::mem::take(&mut graph.body.ops);
    while let Some(op) = ops.pop() {
        if op.results.iter().any(|result| used.contains(result)) {
            used.extend(op.uses());
            graph.body.ops.push(op);
        }
    }
    graph.body.ops.reverse();
    used
}

/// The inputs that are `fixed` are arguments too, but the graph reads their default values.
pub fn program(model: &Onnx, dims: &Dims, weights: &[String], fixed: &[&str], options: &Options) -> Result<Graph> {
    let name = if model.graph.name.is_empty() { "main" } else { &model.graph.name };
    let graph = Graph { name: name.into(), location: model.location.clone(), ..Graph::default() };
    let mut this = Lowering::new(model, Emitter::new(Builder::new(graph), options), options.demote_f64);

    let (inputs, mut stored) = (model.inputs(), classified(model, weights)?);
    let element = |&(input, default): &(_, Option<Stored>)| match default {
        Some(default) => Ok(default.ty()?.element),
        None => declared_element(model, "input", input),
    };
    let elements: Vec<_> = inputs.iter().map(element).collect::<Result<_>>()?;
    let (mut arguments, mut stored_weights) = (Vec::new(), Vec::new());
    for (((input, default), element), shape) in inputs.into_iter().zip(elements).zip(model.input_shapes(dims)?) {
        let place = default.and_then(|default| stored.iter().position(|(it, _)| it.name == default.name));
        let is_weight = place.is_some_and(|place| stored.remove(place).1);
        default.iter().try_for_each(Stored::check)?;
        let port = port(&input.name, Tensor::new(element, &shape[..]), is_weight);
        let [param, value] = argument(&mut this, &port);
        let value = declared_narrow(input).map_or(value, |ty| this.widened(value, ty));
        this.define(&input.name, value);
        arguments.push((port, param));
        if let Some(default) = default.filter(|default| fixed.contains(&default.name)) {
            if default.ty()?.shape != shape {
                let cause = format!("the input `{}` decides a shape, so it cannot take another size", input.name);
                return Err(model.fault(cause, "export the model with the wanted value as that input's default"));
            }
            let value = this.constant(default)?;
            this.define(default.name, value);
        }
    }
    for (stored, is_weight) in stored {
        if this.tensor(stored.name).is_some() {
            return Err(model.fault(format!("two tensors have the name `{}`", stored.name), EXPORT_AGAIN));
        } else if is_weight {
            stored.check()?;
            let port = port(stored.name, stored.ty()?, true);
            let [param, bytes] = argument(&mut this, &port);
            let value = this.values_of(stored, bytes)?;
            this.define(stored.name, value);
            stored_weights.push((port, param));
        } else {
            let value = this.constant(stored)?;
            this.define(stored.name, value);
        }
    }

    for (number, node) in model.graph.nodes.iter().enumerate().filter(|(_, node)| stored_by(node).is_none()) {
        this.emit.builder.location = model.locate(number, node);
        this.node(node)?;
    }
    let results: Vec<_> = model.graph.outputs.iter().map(|it| result(&mut this, it, dims)).collect::<Result<_>>()?;
    if results.is_empty() {
        return Err(model.fault("the graph has no outputs", EXPORT_AGAIN));
    }
    let used = prune(&mut this.emit.builder.graph, results.iter().map(|result| result.1));
    stored_weights.retain(|(port, param)| used.contains(param) || weights.contains(&port.name));
    arguments.extend(stored_weights);
    this.emit.into_program(arguments, results).map_err(|fault| Diagnostic { remedy: EXPORT_AGAIN.into(), ..fault })
}
