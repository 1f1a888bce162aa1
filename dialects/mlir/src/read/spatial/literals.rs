//! Reads the placeholders of literals. One in place of a number is a constant. One in place of a handle is a splat, whose
//! type each op that uses it decides.

use waferc_fabric::isa::LaneOp;
use waferc_ir::spatial::{Action, Function, Local, Scope, Statement};
use waferc_ir::{Diagnostic, Element, Location};

use super::KernelReader;
use crate::expand::{LITERAL_OP, literal_bits};
use crate::read::Read;
use crate::read::item::Item;

#[derive(Clone)]
pub struct Literal {
    text: String,
    location: Location,
}

impl Literal {
    fn constant(&self, result: Local, element: Element) -> Read<Statement> {
        let Self { text, location } = self.clone();
        let bits = literal_bits(&text, element).map_err(|(cause, remedy)| Diagnostic::new(&location, cause, remedy))?;
        let (operands, scopes) = Default::default();
        Ok(Statement { action: Action::Number(bits), operands, results: vec![result], scopes, location })
    }
}

impl KernelReader<'_, '_, '_> {
    pub(super) fn literal(&mut self, item: Item, results: &[Local], scope: &mut Scope) -> Read<()> {
        let &[result] = results else { return Err(item.misplaced("a kernel")) };
        let location = Location { op: "arith.constant".into(), ..item.location() };
        let literal = Literal { text: item.text(LITERAL_OP.1)?.into_owned(), location };
        match self.locals[result.0] {
            Some(element) => scope.statements.push(literal.constant(result, element)?),
            None => _ = self.literals.insert(result, literal),
        }
        Ok(())
    }

    /// Replaces each operand that is a literal with a splat, which it adds to `scope`.
    pub(super) fn splat_literals(&mut self, action: &Action, operands: &mut [Local], scope: &mut Scope) -> Read<()> {
        for at in 0..operands.len() {
            let Some(literal) = self.literals.get(&operands[at]).cloned() else { continue };
            // These ops take one type for their first two sources, and another for the rest.
            let peers = match action {
                Action::Map { op: LaneOp::Eq | LaneOp::Ne | LaneOp::Lt | LaneOp::Le | LaneOp::MulAdd, .. } => {
                    operands.chunks(2).nth(at / 2).unwrap_or_default()
                }
                Action::Apply(Function::Select) if at > 0 => &operands[1..],
                _ => operands,
            };
            let element = peers.iter().chain(&*operands).find_map(|peer| self.elements.get(peer));
            let element = match element.copied().unwrap_or(Element::F32) {
                Element::U8 => Element::I8,
                Element::U16 => Element::I16,
                Element::U32 => Element::I32,
                // The verifier refuses memory of a wider type, where it is declared.
                other if other.bytes() > 4 => Element::F32,
                other => other,
            };
            let [number, splat] = [Some(element), None].map(|kind| self.fresh(kind));
            let constant = literal.constant(number, element)?;
            let location = Location { op: "fabric.splat".into(), ..literal.location };
            let (action, results) = (Action::Splat, vec![splat]);
            let spread = Statement { action, operands: vec![number], results, scopes: Vec::new(), location };
            scope.statements.extend([constant, spread]);
            operands[at] = splat;
        }
        Ok(())
    }
}
