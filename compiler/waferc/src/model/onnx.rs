//! What only an ONNX model has: symbolic dimensions, stored tensors, and inputs with default values.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use waferc_fabric::array::{DefaultValue, Element, Port};
use waferc_import::Onnx;

use super::{Form, Model, malformed};
use crate::arrays::{RETYPE, Side, suited};
use crate::{Array, Arrays, Diagnostic, Error, Mapping, Weights};

/// Ports with the names of a model's inputs. Their types are not known before the dimensions are, and pairing needs none.
fn input_ports(onnx: &Onnx) -> Vec<Port> {
    onnx.input_names().map(|name| Port::new(name, Element::F32, Vec::new())).collect()
}

impl Weights {
    /// Takes whatever it lacks from the tensors that an ONNX model stores.
    pub fn fall_back_on(&mut self, model: &Model) {
        model.onnx().into_iter().for_each(|onnx| self.add_fallbacks(onnx));
    }
}

impl Model {
    /// Gives each symbolic dimension that has no size yet the one that it has in these arguments.
    pub fn infer_dims(&mut self, inputs: &Arrays) {
        let Form::Onnx(onnx) = &self.form else { return };
        let arrays = inputs.paired(Side::Arguments, &input_ports(onnx));
        onnx.infer_dims(&mut self.dims, arrays.into_iter().map(|array| array.map(Array::shape)));
    }

    /// Adds the weights that an ONNX model stores and its artifact takes as arguments. An array that is given for one of
    /// those, by name or by position, goes first.
    ///
    /// `named` is [`Mapping::weights`], which makes even a small stored tensor an argument.
    pub fn add_weights(&self, inputs: &mut Arrays, named: &[String]) -> Result<(), Error> {
        let Form::Onnx(onnx) = &self.form else { return Ok(()) };
        for weight in onnx.weights(named).map_err(|fault| malformed(fault, &self.file))? {
            let (name, array) = weight.map_err(|fault| malformed(fault, &self.file))?;
            inputs.insert_fallback(name, Array(array));
        }
        Ok(())
    }

    /// Gives the tensors that an ONNX model stores, and that a compile would make constants, the values that a run has for
    /// them: among its `inputs`, or else among its `weights`.
    pub fn set_constants(&mut self, inputs: &Arrays, weights: &mut Weights) -> Result<(), Error> {
        let Form::Onnx(onnx) = &mut self.form else { return Ok(()) };
        let ports = input_ports(onnx);
        let (paired, mut replaced) = (inputs.names(Side::Arguments, &ports), Vec::new());
        for (name, ty) in onnx.constants().map_err(|fault| malformed(fault, &self.file))? {
            let input = ports.iter().position(|port| port.name == name);
            let given = match input {
                Some(at) => paired[at].as_deref(),
                None => Some(name).filter(|name| !paired.iter().flatten().any(|taken| taken == name)),
            };
            let (array, path) = match given.and_then(|name| inputs.get(name)) {
                Some(array) => (array.0.clone(), Path::new(&inputs.source)),
                None if weights.is_given(name) => weights.read(name)?,
                None => continue,
            };
            // An input's symbolic dimensions may have other sizes than its default has. The run checks those.
            if input.is_some() && array.shape != ty.shape {
                continue;
            }
            let array = suited(&format!("`{name}`"), Cow::Owned(array), &Port::new(name, ty.element, ty.shape));
            let array = array.map_err(|cause| Error::Arrays(Diagnostic::new(path, cause, RETYPE)))?;
            replaced.push((name.to_owned(), array.into_owned()));
        }
        for (name, array) in replaced {
            Arc::make_mut(onnx).set_stored(&name, array);
        }
        weights.mark_taken(onnx.stored_names());
        Ok(())
    }

    /// The files that hold an ONNX model's external data.
    pub fn data_files(&self) -> Vec<PathBuf> {
        if let Form::Onnx(onnx) = &self.form { onnx.data_files() } else { Vec::new() }
    }

    /// Gives the arguments of a program that was compiled from this model their default values.
    pub(super) fn set_defaults<'p>(
        &self,
        arguments: impl Iterator<Item = &'p mut Port>,
        mapping: &Mapping,
    ) -> Result<(), Error> {
        let Form::Onnx(onnx) = &self.form else { return Ok(()) };
        let options = waferc_import::Options { demote_f64: mapping.demote_f64, ..Default::default() };
        let defaults =
            onnx.defaults(&self.dims, &mapping.weights, &options).map_err(|fault| malformed(fault, &self.file))?;
        let default =
            |(name, array, is_fixed): (&str, _, _)| Arc::new(DefaultValue { name: name.into(), array, is_fixed });
        let defaults = Vec::from_iter(defaults.into_iter().map(default));
        arguments.for_each(|port| port.set_defaults(&defaults));
        Ok(())
    }
}
