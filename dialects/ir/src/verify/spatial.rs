//! The rules of a hand-written kernel that MLIR's types do not hold: what each handle is, and what it may be used for.
//!
//! A kernel comes only from ops that MLIR has verified, so each statement has the operands and scopes of its op.

/// Fails the enclosing check, with a formatted cause and a remedy, unless the condition holds.
macro_rules! require {
    ($condition:expr, $remedy:expr, $($cause:tt)+) => {
        if !$condition {
            return Err((format!($($cause)+), $remedy));
        }
    };
}

mod declarations;
mod statements;
mod uninitialized;

use std::collections::BTreeSet;

pub use self::uninitialized::verify_reads;
use super::{Check, tensor};
use crate::spatial::{Action, Memory, Named, Role, Spatial};
use crate::{Diagnostic, Element, Location, Tensor};

/// A cause and a remedy.
type Rule = Result<(), (String, &'static str)>;

const MAX_SIDE: usize = 1 << 14;

fn at(location: &Location, rule: Rule) -> Result<(), Diagnostic> {
    rule.map_err(|(cause, remedy)| Diagnostic::new(location, cause, remedy))
}

/// Checks a kernel on its own.
pub fn verify_kernel(kernel: &Spatial) -> Result<(), Diagnostic> {
    at(&kernel.location, head(kernel))?;
    let mut names = BTreeSet::new();
    for statement in &kernel.body.statements {
        let name = match &statement.action {
            Action::Memory(memory @ Memory { name, .. }) => {
                at(&statement.location, declarations::memory(memory, kernel.size)).map(|()| name)?
            }
            Action::Channel(named @ Named { name, .. }) => {
                declarations::channel(named, &statement.location, kernel.size).map(|()| name)?
            }
            _ => continue,
        };
        if !names.insert(name) {
            return Err(Diagnostic::new(&statement.location, format!("the name `{name}` is taken"), "choose another"));
        }
    }
    let (definitions, mut verdict) = (kernel.definitions(), Ok(()));
    kernel.body.walk(0, &mut |statement, _| {
        if verdict.is_ok() {
            verdict = at(&statement.location, statements::check(kernel, &definitions, statement));
        }
    });
    verdict
}

fn head(kernel: &Spatial) -> Rule {
    let [width, height] = kernel.size;
    let is_sound = kernel.size.iter().all(|side| (1..=MAX_SIDE).contains(side));
    require!(is_sound, "give a width and a height from 1 to 16384", "a region cannot be {width}x{height}");
    let types = kernel.body.params.iter().map(|param| kernel.locals[param.0]);
    require!(types.eq([Some(Element::I32); 2]), "write `(%x, %y)`", "a kernel takes the PE's two coordinates");
    require!(kernel.ports(Role::Output).count() > 0, "declare a `fabric.output`", "the kernel has no result");
    Ok(())
}

/// Checks that a call has the tensors that its kernel declares.
pub fn call(kernel: &Spatial, operands: &[&Tensor], results: &[&Tensor]) -> Check {
    let declared = |role| Vec::from_iter(kernel.ports(role).map(|port| &port.tensor));
    tensor::all_alike("operands", operands, &declared(Role::Input))?;
    tensor::all_alike("results", results, &declared(Role::Output))
}
