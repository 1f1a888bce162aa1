//! The entry function and its ports.
//!
//! An argument that only one `shard_map` reads, and a result that comes straight from one, are held shard by shard.

use std::collections::HashSet;

use waferc_ir::{Builder, Diagnostic, Graph, Location, Port, Tensor};

use super::{Lowering, Site, list};
use crate::emit::{Emitter, Narrow};
use crate::syntax::{Attribute, Module, Operation, TensorType, Type};
use crate::{Kernels, Options, Result};

/// The name of the function to compile: `main`, or else the only one that is public.
pub fn entry<'m>(module: &'m Module, file: &str) -> Result<&'m str> {
    let defined = || module.functions.iter().filter(|(_, function)| function.body.is_some());
    let public: Vec<_> = defined().filter(|(_, function)| function.public).map(|(name, _)| name.as_str()).collect();
    let (cause, remedy) = match public[..] {
        _ if defined().any(|(name, _)| name == "main") => return Ok("main"),
        [only] => return Ok(only),
        [] => ("there is no public function in this file".into(), "give the text of a StableHLO module with a `@main`"),
        _ => (format!("there are {} public functions, and none is `@main`", public.len()), "name one of them `@main`"),
    };
    Err(Diagnostic::new(&Location { file: file.into(), ..Location::default() }, cause, remedy))
}

/// A port for each tensor among these types, numbered in order.
fn ports<'t>(site: &Site, prefix: &str, types: impl Iterator<Item = &'t Type>) -> Result<Vec<Port>> {
    let mut ports = Vec::new();
    for leaf in types.flat_map(Type::leaves) {
        let Type::Tensor(ty) = leaf else { continue };
        let name = format!("{prefix}{}", ports.len());
        if ty.double_complex {
            return Err(site.refused(format!("has {name} of type {leaf}"), "pass and return complex64 instead"));
        }
        ports.push(Port::new(name, ty.element, ty.shape.clone()));
    }
    Ok(ports)
}

/// Applies waferc's own attributes of an argument to its port. Returns its type if the port holds several to a byte.
fn annotate(site: &Site, ty: &Type, port: &mut Port) -> Result<Option<Narrow>> {
    if let Some(Attribute::Text(name)) = site.attributes.get("waferc.name") {
        port.name.clone_from(name);
    }
    port.weight = site.flag("waferc.weight") && port.donated.is_none();
    if !site.flag("waferc.packed") {
        return Ok(None);
    }
    match (ty, port.shape.last_mut()) {
        (&Type::Tensor(TensorType { narrow: Some(ty), .. }), Some(last)) if *last % ty.per_byte() == 0 => {
            *last /= ty.per_byte();
            Ok(Some(ty))
        }
        _ => Err(site.refused(format!("cannot pack the rows of {ty} into bytes"), "remove `waferc.packed`")),
    }
}

pub fn program(module: &Module, entry: &str, options: &Options, kernels: Kernels) -> Result<Graph> {
    let function = &module.functions[entry];
    let name = module.name.clone().unwrap_or_else(|| entry.into());
    let graph = Graph { name, location: function.location.clone(), ..Graph::default() };
    let mut lowering = Lowering {
        module,
        kernels,
        emit: Emitter::new(Builder::new(graph), options),
        demote_f64: options.demote_f64,
        function,
        frame: Vec::new(),
        devices: None,
        depth: 0,
        operations: 0,
        constant_bytes: 0,
    };
    let declaration = Operation { location: function.location.clone(), ..Operation::default() };
    let site = lowering.site(&declaration);
    let params = function.body.iter().flat_map(|body| &body.params).map(|&param| &function.values[param]);
    let (mut arguments, results) = (ports(&site, "arg", params)?, ports(&site, "out", function.results.iter())?);
    if function.donations.len() == arguments.len() {
        for (argument, result) in arguments.iter_mut().zip(&function.donations) {
            argument.donated = result.and_then(|at| results.get(at)).map(|result| result.name.clone());
        }
    }

    let mut packings = vec![None; arguments.len()];
    if let Some(body) = function.body.as_ref().filter(|body| body.params.len() == arguments.len()) {
        for (at, (&param, attributes)) in body.params.iter().zip(&function.annotations[0]).enumerate() {
            packings[at] = annotate(&Site { attributes, ..site.clone() }, &function.values[param], &mut arguments[at])?;
        }
    }
    let mut names = HashSet::new();
    if let Some(port) = arguments.iter().find(|port| !names.insert(&port.name)) {
        return Err(site.malformed(format!("has two arguments called `{}`", port.name)));
    }

    let emit = &mut lowering.emit;
    let params: Vec<_> =
        arguments.iter().map(|port| emit.undefined(Tensor::new(port.element, port.shape.clone()))).collect();
    let input = |(&param, packing)| match packing {
        Some(ty) => emit.unpack(param, ty),
        None if options.demote_f64 => emit.demote(param),
        None => param,
    };
    let inputs: Vec<_> = params.iter().zip(packings).map(input).collect();
    let returned = lowering.call(&site, entry, &inputs)?;

    let declared = Vec::from_iter(function.results.iter().flat_map(|ty| lowering.tensors_of(ty)));
    let mut emit = lowering.emit;
    let actual = emit.tensors(&returned);
    site.require(actual == declared, &format!("returns {}, but {} is declared", list(&actual), list(&declared)))?;
    let outputs = emit.convert_each(&returned, &results.iter().map(|port| port.element).collect::<Vec<_>>());
    emit.into_program(arguments.into_iter().zip(params).collect(), results.into_iter().zip(outputs).collect())
}
