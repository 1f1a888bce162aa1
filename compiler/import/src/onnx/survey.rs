//! Finds every operator and attribute that is not supported, before anything is lowered.

use std::collections::HashSet;

use waferc_ir::Diagnostic;

use super::proto::{Node, is_standard};
use super::{Onnx, table};

const UNSUPPORTED: &str = "docs/programs.md lists the operators that are: export the model without this one";
/// ONNX's operators whose results have a size that only the data tells.
const DYNAMIC: [&str; 4] = ["Compress", "NonMaxSuppression", "NonZero", "Unique"];

/// What is wrong with a node that calls no function, if anything, and the remedy.
fn unsupported(node: &Node) -> Option<(String, &'static str)> {
    let (op, entry) = (&node.op, table::find(&node.qualified()));
    if entry.is_none() && !is_standard(&node.domain) {
        let remedy = "export the model with ONNX's own operators; from onnxruntime's optimiser, save it at the extended level or below";
        return Some((format!("`{op}` of the domain `{}` is not supported", node.domain), remedy));
    } else if DYNAMIC.contains(&op.as_str()) {
        let remedy = "shapes are static: keep the full size, and mask with `Where`";
        return Some((format!("`{op}` is not supported, for the shape of its result depends on data"), remedy));
    }
    let Some(entry) = entry else { return Some((format!("`{op}` is not supported"), UNSUPPORTED)) };
    let unknown = node.attributes.iter().find(|it| !entry.attributes.split(' ').any(|name| name == it.name))?;
    let remedy = "export the model without it, for an opset from 11 on";
    Some((format!("`{op}` with the attribute `{}` is not supported", unknown.name), remedy))
}

/// One diagnostic for each kind of fault, at the first node that has it.
pub fn survey(model: &Onnx) -> Vec<Diagnostic> {
    let (mut faults, mut causes, mut called) = (Vec::new(), HashSet::new(), HashSet::new());
    if let Some(opset) = model.opset.filter(|opset| !(1..=table::NEWEST_OPSET).contains(opset)) {
        let remedy = format!("export it for an opset from 11 to {}", table::NEWEST_OPSET);
        faults.push(model.fault(format!("the model is for opset {opset}, which is not supported"), remedy));
    }
    for (number, outermost) in model.graph.nodes.iter().enumerate() {
        let mut pending = vec![outermost];
        while let Some(node) = pending.pop() {
            let mut attributes: Vec<_> = node.attributes.iter().collect();
            if let Some(function) = model.function(node) {
                if called.insert(std::ptr::from_ref(function)) {
                    pending.extend(function.nodes.iter().rev());
                    attributes.extend(&function.defaults);
                }
            } else if let Some((cause, remedy)) = unsupported(node).filter(|fault| causes.insert(fault.0.clone())) {
                faults.push(Diagnostic::new(&model.locate(number, node), cause, remedy));
            }
            pending.extend(attributes.into_iter().flat_map(|it| &it.graph).flat_map(|graph| graph.nodes.iter().rev()));
        }
    }
    faults
}
