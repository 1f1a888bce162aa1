//! Loops that count down.
//!
//! To MLIR a step is positive, and its canonicaliser relies on that. So a loop whose step may be negative has its bounds
//! and its step multiplied by the step's sign, and its counter multiplied back. Constant steps fold.

use waferc_ir::spatial::{Action, Arith, Local, Scope, Spatial, Statement};
use waferc_ir::{Element, Location};

pub fn count_upwards(kernel: &mut Spatial) {
    let known = kernel.definitions();
    let may_descend = |(at, &element)| element == Some(Element::I32) && known.number(Local(at)).is_none_or(|it| it < 0);
    let may_descend = Vec::from_iter(kernel.locals.iter().enumerate().map(may_descend));
    rewrite(&mut kernel.body, &mut kernel.locals, &may_descend);
}

/// `may_descend` says of each local whether it is an i32 that may be negative.
fn rewrite(scope: &mut Scope, locals: &mut Vec<Option<Element>>, may_descend: &[bool]) {
    for mut statement in std::mem::take(&mut scope.statements) {
        statement.scopes.iter_mut().for_each(|inner| rewrite(inner, locals, may_descend));
        if statement.action == Action::For && may_descend[statement.operands[2].0] {
            let location = &statement.location;
            let mut fresh = || {
                locals.push(Some(Element::I32));
                Local(locals.len() - 1)
            };
            let rising = fresh();
            let mut define = |action, operands: &[Local]| {
                let result = fresh();
                scope.statements.push(scalar(action, operands, result, location));
                result
            };
            let [top_bit, one] = [31, 1].map(|number| define(Action::Number(number), &[]));
            let negative = define(Action::Arith(Arith::ShRSI), &[statement.operands[2], top_bit]);
            let sign = define(Action::Arith(Arith::OrI), &[negative, one]);
            for bound in &mut statement.operands[..3] {
                *bound = define(Action::Arith(Arith::MulI), &[*bound, sign]);
            }
            let body = &mut statement.scopes[0];
            let counter = std::mem::replace(&mut body.params[0], rising);
            body.statements.insert(0, scalar(Action::Arith(Arith::MulI), &[rising, sign], counter, location));
        }
        scope.statements.push(statement);
    }
}

fn scalar(action: Action, operands: &[Local], result: Local, location: &Location) -> Statement {
    Statement {
        action,
        operands: operands.into(),
        results: vec![result],
        scopes: Vec::new(),
        location: location.clone(),
    }
}
