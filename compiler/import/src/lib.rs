//! Reads StableHLO and ONNX into `prim`.
//!
//! `syntax` makes a tree of the text, `lower` checks each operation against the specification, and `emit` builds
//! what it means. `onnx` does the first two jobs for ONNX, and shares `emit`. Whatever the input, the answer
//! is a verified graph or diagnostics.

mod classes;
mod dims;
mod emit;
mod limits;
mod lower;
#[cfg(test)]
mod manual;
mod onnx;
mod syntax;

pub use onnx::{Dims, Onnx};
use waferc_ir::spatial::Spatial;
use waferc_ir::{Diagnostic, Graph};

use self::syntax::{Attribute, Function, Module, Type};

type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// What to do about something that is computed only in f32.
const DEMOTE: &str = "convert its operands to f32, or pass --demote-f64 to compute all f64 in f32";

/// Reads the text of a hand-written kernel, given the name of its file.
pub type Kernels<'a> = &'a dyn Fn(&str, &str) -> Result<Spatial>;

/// Choices that change a program's arithmetic.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Computes f64 as f32, and complex128 as complex64. Arguments and results stay f64.
    pub demote_f64: bool,
    /// Lets f16 and bf16 accumulate in their own type.
    pub fast_math: bool,
    /// Keeps what the program says of shardings, as ops, where a wafer's partitioner would choose for itself.
    pub for_cluster: bool,
}

/// Reads a module in the pretty or the generic form, and lowers its entry function.
///
/// All the operations and types that are not supported are reported together.
pub fn stablehlo(text: &str, file: &str, options: &Options, kernels: Kernels) -> Result<Graph, Vec<Diagnostic>> {
    stablehlo_with_names(text, file, options, kernels).map(|(graph, _)| graph)
}

/// The same, with the names that an export with debug information gives its arguments, in order. One that has none is empty.
pub fn stablehlo_with_names(
    text: &str,
    file: &str,
    options: &Options,
    kernels: Kernels,
) -> Result<(Graph, Vec<String>), Vec<Diagnostic>> {
    let module = syntax::parse(text, file, lower::knows).map_err(|fault| vec![fault])?;
    let entry = lower::entry(&module, file).map_err(|fault| vec![fault])?;
    let unsupported = lower::survey(&module, entry, options);
    if !unsupported.is_empty() {
        return Err(unsupported);
    }
    let graph = lower::program(&module, entry, options, kernels).map_err(|fault| vec![fault])?;
    Ok((graph, argument_names(&module, &module.functions[entry])))
}

/// The pretty form has an argument's location in the function's signature, and the generic form in its block's label.
fn argument_names(module: &Module, function: &Function) -> Vec<String> {
    let Some(body) = &function.body else { return Vec::new() };
    let name = |at: usize| {
        let fields = match body.annotations.get(at) {
            Some(Attribute::Fields(fields)) => fields,
            _ => function.annotations[0].get(at)?,
        };
        let Attribute::Text(location) = fields.get("loc")? else { return None };
        module.sources.name(location)
    };
    let names = body.params.iter().enumerate().flat_map(|(at, &param)| {
        let tensors = function.values[param].leaves().into_iter().filter(|leaf| matches!(leaf, Type::Tensor(_)));
        vec![name(at).unwrap_or_default(); tensors.count()]
    });
    names.collect()
}
