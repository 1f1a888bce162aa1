//! Replaces each operation of a body by a routine of core operations. Types stay as they are, however wide.

use waferc_ir::{Body, Element, Node, ScalarOp};

use crate::code::{Code, Fact, Val};
use crate::real::Precision;
use crate::{Options, complex, integer, real};

/// An operation, and a type that it does not take.
pub type Undefined = (ScalarOp, Element);

/// `facts` are of the parameters, and `sizes` of the factors whose positions the body may read.
pub fn expand(body: &Body, facts: &[Fact], sizes: &[usize], options: &Options) -> Result<Body, Undefined> {
    let code = Code::new(options.lacks_division);
    rebuild(&code, body, (facts, sizes), |op, args, to| routine(op, args, to, options).ok_or((op, args[0].element())))
}

/// A body with each operation replaced by what `apply` makes of it.
pub fn rebuild<'a, E>(
    code: &'a Code,
    body: &Body,
    (facts, sizes): (&[Fact], &[usize]),
    apply: impl Fn(ScalarOp, &[Val<'a>], Element) -> Result<Val<'a>, E>,
) -> Result<Body, E> {
    let mut values = code.params(body.params().zip(facts.iter().copied()));
    for &(ref node, element) in &body.nodes[values.len()..] {
        values.push(match node {
            Node::Param(at) => values[*at],
            Node::Index(factor) => code.index(*factor, sizes[*factor]),
            Node::Const(bits) => code.constant(*bits, element),
            Node::Apply(op, args) => {
                let args: Vec<_> = args.iter().map(|arg| values[arg.0 as usize]).collect();
                apply(*op, &args, element)?
            }
        });
    }
    Ok(code.finish(&Vec::from_iter(body.results.iter().map(|result| values[result.0 as usize]))))
}

fn routine<'a>(op: ScalarOp, args: &[Val<'a>], to: Element, options: &Options) -> Option<Val<'a>> {
    use ScalarOp::*;
    let (a, b) = (args[0], args[args.len() - 1]);
    let precision = if options.fast_math { Precision::Reduced } else { Precision::Full };
    match (op, a.element()) {
        (Select | Convert | Bitcast | Complex | MulAdd, _) => Some(a.code.apply(op, args, to)),
        (_, Element::Bool) => logical(op, a, b),
        (_, Element::C64) => complex::routine(op, a, b, precision),
        // Its routines are written on its two words, so they wait until it is split.
        (_, Element::F64) => Some(a.code.apply(op, args, to)),
        (_, element) if element.is_integer() => integer::routine(op, a, b),
        _ => real::routine(op, a, b, precision),
    }
    .or_else(|| (op.is_core() && a.element() != Element::C64).then(|| a.code.apply(op, args, to)))
}

fn logical<'a>(op: ScalarOp, a: Val<'a>, b: Val<'a>) -> Option<Val<'a>> {
    use ScalarOp::*;
    Some(match op {
        Add | Max => a | b,
        Mul | Min => a & b,
        Eq => !(a ^ b),
        Ne => a ^ b,
        Lt => !a & b,
        Le => !a | b,
        _ => return None,
    })
}
