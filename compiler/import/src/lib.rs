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
    let module = syntax::parse(text, file, lower::knows).map_err(|fault| vec![fault])?;
    let entry = lower::entry(&module, file).map_err(|fault| vec![fault])?;
    let unsupported = lower::survey(&module, entry, options);
    if !unsupported.is_empty() {
        return Err(unsupported);
    }
    lower::program(&module, entry, options, kernels).map_err(|fault| vec![fault])
}

/// The names that an export with debug information gives its arguments, in order. One that has none is empty.
pub fn argument_names(text: &str) -> Vec<String> {
    let Ok(module) = syntax::parse(text, "", lower::knows) else { return Vec::new() };
    let Ok(entry) = lower::entry(&module, "") else { return Vec::new() };
    let function = &module.functions[entry];
    let params = function.body.iter().flat_map(|body| &body.params).map(|&param| &function.values[param]);
    let names = params.zip(&function.annotations[0]).flat_map(|(ty, fields)| {
        let name = if let Some(syntax::Attribute::Text(location)) = fields.get("loc") {
            module.sources.name(location)
        } else {
            None
        };
        let tensors = ty.leaves().into_iter().filter(|leaf| matches!(leaf, syntax::Type::Tensor(_)));
        tensors.map(move |_| name.clone().unwrap_or_default())
    });
    names.collect()
}
