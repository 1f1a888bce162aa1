//! Finds everything in a program that cannot be compiled, so that one pass reports it all.

use std::collections::BTreeSet;

use waferc_ir::{Diagnostic, Location};

use super::{Site, custom, table};
use crate::Options;
use crate::syntax::{Attribute, Function, Module, Operation, Region, Type, ValueId};

struct Survey<'m> {
    options: &'m Options,
    /// The functions that the entry reaches, and those of them that are still to be read.
    reached: BTreeSet<&'m str>,
    pending: Vec<&'m str>,
    module: &'m Module<'m>,
    /// Each type is reported where it first appears.
    types: BTreeSet<String>,
    faults: Vec<Diagnostic>,
}

pub fn survey(module: &Module, entry: &str, options: &Options) -> Vec<Diagnostic> {
    let mut survey = Survey {
        module,
        options,
        reached: [entry].into(),
        pending: vec![entry],
        types: BTreeSet::new(),
        faults: Vec::new(),
    };
    while let Some(name) = survey.pending.pop() {
        let Some(function) = module.functions.get(name) else { continue };
        function.body.iter().for_each(|body| survey.region(function, body, &function.location));
    }
    survey.faults.sort_by_key(|fault| (fault.location.line, fault.location.column));
    survey.faults
}

/// What to do about an operation that is not supported.
fn remedy(name: &str) -> &'static str {
    match name.split_once('.').unwrap_or(("", name)) {
        ("stablehlo", "infeed" | "outfeed" | "send" | "recv") => {
            "the host only loads arguments and reads results: pass the data that way"
        }
        ("stablehlo", "uniform_quantize" | "uniform_dequantize") => "quantise with integer tensors and explicit scales",
        ("vhlo", _) => "deserialise the portable artifact first: `stablehlo-translate --deserialize`",
        ("mhlo", _) => "convert the module first: `mlir-hlo-opt --hlo-legalize-to-stablehlo`",
        ("shape" | "tensor", _) => "export the program with every size fixed",
        _ => "write it with the operations that docs/programs.md lists",
    }
}

impl<'m> Survey<'m> {
    fn region(&mut self, function: &'m Function, region: &'m Region, location: &Location) {
        self.values(function, &region.params, location);
        for operation in region.operations.iter().filter(|operation| !operation.is_return()) {
            let known = self.faults.len();
            self.operation(operation);
            self.values(function, &operation.results, &operation.location);
            for fault in &mut self.faults[known..] {
                fault.location.source = self.module.sources.resolve(operation.source).unwrap_or_default().into();
            }
            operation.regions.iter().for_each(|inner| self.region(function, inner, &operation.location));
        }
    }

    fn operation(&mut self, operation: &'m Operation) {
        let name = operation.name();
        let text = |key: &str| match operation.attributes.get(key) {
            Some(Attribute::Text(text) | Attribute::Symbol(text)) => Some(text.as_str()),
            _ => None,
        };
        let callee = match name {
            "func.call" => text("callee"),
            "stablehlo.custom_call" => Site::called(&operation.attributes),
            "stablehlo.composite" if text("name").and_then(table::composite).is_none() => text("decomposition"),
            _ => None,
        };
        self.pending.extend(callee.filter(|callee| self.reached.insert(callee)));

        let (cause, remedy) = match text("call_target_name").filter(|_| name == "stablehlo.custom_call") {
            Some(target) if custom::find(target).is_none() => {
                (format!("`{name}` to `@{}` is not supported", target.escape_debug()), custom::remedy(target))
            }
            _ if !table::knows(name) => (format!("`{}` is not supported", name.escape_debug()), remedy(name)),
            _ => return,
        };
        self.faults.push(Diagnostic::new(&operation.location, cause, remedy));
    }

    fn values(&mut self, function: &Function, values: &[ValueId], location: &Location) {
        for ty in values.iter().flat_map(|&value| function.values[value].leaves()) {
            let (kind, cause, remedy) = match ty {
                Type::Tensor(tensor) if tensor.double_complex && !self.options.demote_f64 => (
                    "complex128",
                    format!("{ty}, but complex128 is not supported"),
                    "use complex64, or pass --demote-f64 to compute all f64 in f32",
                ),
                Type::Dynamic(_) => {
                    ("dynamic", format!("{ty}, whose shape is dynamic"), "export the program with every size fixed")
                }
                Type::Foreign(name) => (
                    name.as_str(),
                    format!("the type {ty}, which is not supported"),
                    "use i1, 2- to 64-bit integers, fp8, f16, bf16, f32, f64 or complex<f32>",
                ),
                _ => continue,
            };
            if self.types.insert(kind.into()) {
                self.faults.push(Diagnostic::new(location, format!("`{}` uses {cause}", location.op), remedy));
            }
        }
    }
}
