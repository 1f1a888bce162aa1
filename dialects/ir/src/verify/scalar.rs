//! The typing of scalar bodies.

use super::{Check, tensor};
use crate::{Body, Element, Node, Reduction, ScalarOp};

/// Checks a body that takes `params`, gives `results`, and may read its position along so many `factors`.
pub fn body(body: &Body, params: &[Element], results: &[Element], factors: usize) -> Check {
    let found: Vec<_> = body.params().collect();
    ensure!(found == params, "a body takes ({}), but should take ({})", list(&found), list(params));
    let mut operands = Vec::new();
    for (at, &(ref node, element)) in body.nodes.iter().enumerate() {
        match node {
            Node::Param(number) => ensure!(*number == at && at < params.len(), "parameter {number} is out of order"),
            Node::Index(factor) => {
                ensure!(*factor < factors, "a body reads index {factor}, but has {factors} factors");
                ensure!(element == Element::I32, "an index is i32, not {element}");
            }
            Node::Const(bits) => tensor::bits(*bits, element)?,
            Node::Apply(op, args) => {
                ensure!(args.len() == op.arity(), "`{op}` takes {} operands, not {}", op.arity(), args.len());
                ensure!(args.iter().all(|arg| (arg.0 as usize) < at), "`{op}` uses a value before its definition");
                operands.clear();
                operands.extend(args.iter().map(|&arg| body.element(arg)));
                ensure!(types(*op, &operands, element), "`{op}` cannot give {element} from ({})", list(&operands));
                let constant = args.iter().any(|&arg| matches!(body.node(arg), Node::Const(_)));
                ensure!(*op != ScalarOp::MulAdd || constant, "one operand of `{op}` must be a constant");
            }
        }
    }
    ensure!(body.results.iter().all(|result| (result.0 as usize) < body.nodes.len()), "a body yields no known value");
    let found = body.result_elements();
    ensure!(found == results, "a body yields ({}), but should yield ({})", list(&found), list(results));
    Ok(())
}

/// Checks a body that takes two sets of `elements` to one.
pub fn combiner(combine: &Body, elements: &[Element]) -> Check {
    body(combine, &elements.repeat(2), elements, 0)
}

pub fn reduction(reduction: &Reduction, elements: &[Element]) -> Check {
    let found = reduction.identities.len();
    ensure!(found == elements.len(), "a reduction has {found} identities for {} results", elements.len());
    reduction.identities.iter().zip(elements).try_for_each(|(&bits, &element)| tensor::bits(bits, element))?;
    combiner(&reduction.combine, elements)
}

/// Checks that a sound body holds only what `legalize` leaves.
pub fn core(body: &Body) -> Check {
    use ScalarOp::*;
    for (node, element) in &body.nodes {
        ensure!(element.bytes() <= 4, "{element} is too wide to be left after `legalize`");
        let Node::Apply(op, args) = node else { continue };
        ensure!(op.is_core(), "`{op}` is not a core operation, so it cannot be left after `legalize`");
        let logical = matches!(op, And | Or | Xor | Not | Select | Convert);
        ensure!(logical || body.element(args[0]) != Element::Bool, "`{op}` on bool cannot be left after `legalize`");
    }
    Ok(())
}

/// Whether `op` gives `result` from the right number of `operands`.
fn types(op: ScalarOp, operands: &[Element], result: Element) -> bool {
    use Element::{Bool, C64, F32};
    use ScalarOp::*;
    let first = operands[0];
    let gives = match op {
        Convert => return true,
        Bitcast => return first.bytes() == result.bytes() && (first == Bool) == (result == Bool),
        Select => return operands == [Bool, result, result],
        Eq | Ne | Lt | Le => Bool,
        Complex => C64,
        Abs | Real | Imag if first == C64 => F32,
        _ => first,
    };
    let defined = match op {
        Add | Mul | Min | Max | Eq | Ne | Lt | Le => true,
        Sub | Div | Abs | Neg | Rem | Sign | Pow => first != Bool,
        And | Or | Xor | Not => first == Bool || first.is_integer(),
        ShiftLeft | ShiftRightLogical | ShiftRightArithmetic | Popcount | Clz => first.is_integer(),
        MulAdd | Complex => first == F32,
        Real | Imag => first == C64,
        Floor | Ceil | RoundEven | RoundAway | NextAfter => first.is_float(),
        Erf | Erfc | ErfInv | Lgamma | Digamma | Polygamma | Zeta | BesselI1e => first.is_float(),
        _ => first.is_float() || first == C64,
    };
    defined && result == gives && operands.iter().all(|&operand| operand == first)
}

fn list(elements: &[Element]) -> String {
    elements.iter().map(Element::to_string).collect::<Vec<_>>().join(", ")
}
