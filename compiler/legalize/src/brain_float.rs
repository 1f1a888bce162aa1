//! Computes on bf16 through f32 and integers, for a program whose one 16-bit float format is f16.

use std::convert::Infallible;

use waferc_ir::Element::{BF16, F16, F32, U16, U32};
use waferc_ir::{Body, Graph, ScalarOp};

use crate::code::{Code, Fact, Val};
use crate::routines::rebuild;

pub fn has_both_formats(graph: &Graph) -> bool {
    [F16, BF16].into_iter().all(|element| graph.tensors.iter().any(|tensor| tensor.element == element))
}

/// The same body, in which bf16 is only selected and cast. `sizes` are of the factors whose positions it may read.
pub fn avoid(body: &Body, sizes: &[usize]) -> Body {
    let (code, facts) = (Code::default(), Vec::from_iter(body.params().map(|_| Fact::UNKNOWN)));
    let Ok(body) = rebuild::<Infallible>(&code, body, (&facts, sizes), |op, args, to| {
        if matches!(op, ScalarOp::Select | ScalarOp::Bitcast) {
            return Ok(code.apply(op, args, to));
        }
        let args = Vec::from_iter(args.iter().map(|&arg| if arg.element() == BF16 { widened(arg) } else { arg }));
        Ok(if to == BF16 { narrowed(code.apply(op, &args, F32)) } else { code.apply(op, &args, to) })
    });
    body
}

fn widened(x: Val<'_>) -> Val<'_> {
    (x.bitcast(U16).convert(U32) << 16).bitcast(F32)
}

fn narrowed(x: Val<'_>) -> Val<'_> {
    // The sum leaves every number as it is, and makes any NaN the one whose low half is zero.
    let bits = (x + -0.0).bitcast(U32);
    ((bits + 0x7fff + ((bits >> 16) & 1)) >> 16).convert(U16).bitcast(BF16)
}
