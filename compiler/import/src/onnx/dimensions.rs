//! The shapes of a model's inputs, whose symbolic dimensions take their sizes from the user or from arrays.

use std::collections::BTreeSet;

use super::proto::{Declaration, Dimension};
use super::{Dims, EXPORT_AGAIN, Onnx};
use crate::{Result, limits};

/// Each dimension's size, or else its name. One that the model does not name goes by its input and position.
fn declared(input: &Declaration) -> Option<Vec<Result<usize, String>>> {
    let dimension = |(at, dim): (usize, &Dimension)| {
        let name = || if dim.symbol.is_empty() { format!("{}.{at}", input.name) } else { dim.symbol.clone() };
        dim.size.and_then(|size| usize::try_from(size).ok()).ok_or_else(name)
    };
    Some(input.tensor()?.shape.as_ref()?.dims.iter().enumerate().map(dimension).collect())
}

/// An input has the sizes of its default value, except along the symbolic dimensions that `dims` names.
fn defaulted(input: &Declaration, default: Vec<usize>, dims: &Dims) -> Vec<Result<usize, String>> {
    let mut declared = declared(input).into_iter().flatten();
    let dimension = |size| {
        declared.next().filter(|dim| dim.as_ref().is_err_and(|name| dims.contains_key(name))).unwrap_or(Ok(size))
    };
    default.into_iter().map(dimension).collect()
}

fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

impl Onnx {
    /// Sizes the dimensions that `dims` lacks, given the shape of the array for each of the [inputs](Self::input_names).
    ///
    /// An array that disagrees is left for whoever holds arrays against arguments.
    pub fn infer_dims<'a>(&self, dims: &mut Dims, shapes: impl Iterator<Item = Option<&'a [usize]>>) {
        for ((input, _), shape) in self.inputs().into_iter().zip(shapes) {
            let (Some(declared), Some(shape)) = (declared(input), shape) else { continue };
            for (dim, &size) in declared.into_iter().zip(shape) {
                dim.unwrap_or_else(|name| *dims.entry(name).or_insert(size));
            }
        }
    }

    pub(super) fn input_shapes(&self, dims: &Dims) -> Result<Vec<Vec<usize>>> {
        let shapeless = |name| self.fault(format!("the input `{name}` has no shape"), EXPORT_AGAIN);
        let mut inputs = Vec::new();
        for (input, default) in self.inputs() {
            let shape = match default {
                Some(default) => defaulted(input, default.ty()?.shape, dims),
                None => declared(input).ok_or_else(|| shapeless(&input.name))?,
            };
            inputs.push((&input.name, shape));
        }
        let symbols: BTreeSet<_> =
            inputs.iter().flat_map(|input| &input.1).filter_map(|dim| dim.as_ref().err()).collect();
        if let Some(name) = dims.keys().find(|name| !symbols.contains(name)) {
            let remedy = match symbols.len() {
                0 => "leave --dim out: every size is fixed".into(),
                _ => format!("the symbolic dimensions are {}", listed(symbols)),
            };
            return Err(self.fault(format!("--dim names `{name}`, which is no dimension of an input"), remedy));
        }
        let unsized_: Vec<_> = symbols.into_iter().filter(|&name| !dims.contains_key(name)).collect();
        if !unsized_.is_empty() {
            let option = |name: &&String| match name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c)) {
                true => format!("--dim {name}=N"),
                false => format!("--dim '{}=N'", name.replace('\'', r"'\''")),
            };
            let options: Vec<_> = unsized_.iter().map(option).collect();
            let remedy = format!("give {}; `run` also takes sizes from --inputs", options.join(" "));
            return Err(self.fault(format!("no size is given for the symbolic {}", listed(unsized_)), remedy));
        }
        let sized = |(name, declared): (&String, Vec<Result<usize, String>>)| {
            let shape: Vec<_> = declared.into_iter().map(|dim| dim.unwrap_or_else(|name| dims[&name])).collect();
            let absurd = self.fault(format!("the input `{name}` has the shape {shape:?}"), limits::TENSORS);
            if limits::admits(&shape) { Ok(shape) } else { Err(absurd) }
        };
        inputs.into_iter().map(sized).collect()
    }

    /// Refuses a result whose shape contradicts the declared one. A symbol that no input has stands for any size.
    pub(super) fn check_output_shape(&self, output: &Declaration, shape: &[usize], dims: &Dims) -> Result<()> {
        let Some(declared) = declared(output) else { return Ok(()) };
        let sizes =
            Vec::from_iter(declared.into_iter().map(|dim| dim.or_else(|name| dims.get(&name).copied().ok_or(name))));
        let agrees =
            |(declared, size): (&Result<usize, String>, &usize)| declared.as_ref().ok().is_none_or(|it| it == size);
        if sizes.len() == shape.len() && sizes.iter().zip(shape).all(agrees) {
            return Ok(());
        }
        let sizes = Vec::from_iter(sizes.iter().map(|dim| dim.as_ref().map_or("?".into(), usize::to_string)));
        let cause =
            format!("the output `{}` has the shape {shape:?}, but is declared [{}]", output.name, sizes.join(", "));
        Err(self
            .fault(cause, "give the inputs the sizes that the model was exported for, or correct the declared shape"))
    }
}
