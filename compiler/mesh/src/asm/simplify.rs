//! Drops the index arithmetic that generators leave behind, since each writes its part without knowing the others.

use waferc_fabric::isa::{Inst, LaneOp, Operand};

use super::registers::{read, written};
use super::{Asm, Var, integer};

pub struct Simplified {
    pub asm: Asm,
    /// Where each instruction that was written now lies, or else the next one; and then the end.
    pub places: Vec<usize>,
}

/// Joins two sums or two products with numbers into one, and drops what nothing reads.
pub fn simplify(asm: &Asm) -> Simplified {
    let (mut code, joins) = (Vec::from_iter(asm.code.iter().copied().map(Some)), asm.joins());
    let [mut reads, mut writes] = [(); 2].map(|()| vec![0_usize; asm.pins.len()]);
    for inst in &asm.code {
        read(inst).into_iter().for_each(|var| reads[var.0 as usize] += 1);
        written(inst).into_iter().for_each(|(var, _)| writes[var.0 as usize] += 1);
    }
    let is_free = |var: Var| asm.pins[var.0 as usize].is_none();
    for at in (1..code.len()).filter(|at| !joins.contains(at)) {
        if let Some((inner, joined)) = code[at - 1].zip(code[at]).and_then(|(first, second)| join(first, second))
            && is_free(inner)
            && [reads[inner.0 as usize], writes[inner.0 as usize]] == [1, 1]
        {
            (code[at - 1], code[at]) = (None, Some(joined));
        }
    }
    for slot in code.iter_mut().rev() {
        let is_unread = |inst: &mut Inst<Var>| match *inst {
            Inst::Set { dst, .. } | Inst::Scalar { dst, .. } => is_free(dst) && reads[dst.0 as usize] == 0,
            _ => false,
        };
        slot.take_if(is_unread).iter().flat_map(read).for_each(|var| reads[var.0 as usize] -= 1);
    }
    let mut places = vec![0];
    code.iter().for_each(|inst| places.push(places[places.len() - 1] + usize::from(inst.is_some())));
    let asm = Asm {
        code: code.into_iter().flatten().collect(),
        labels: asm.labels.iter().map(|&at| places.get(at).copied().unwrap_or(at)).collect(),
        pins: asm.pins.clone(),
        calls: asm.calls.iter().map(|&(at, overwritten)| (places[at], overwritten)).collect(),
        marks: Vec::new(),
    };
    Simplified { asm, places }
}

/// The one instruction that does what two do, and the variable between them.
fn join(first: Inst<Var>, second: Inst<Var>) -> Option<(Var, Inst<Var>)> {
    let (
        Inst::Scalar { op, dst: inner, a, b: Operand::Imm(x) },
        Inst::Scalar { op: next, dst, a: operand, b: Operand::Imm(y) },
    ) = (first, second)
    else {
        return None;
    };
    let number = match op.op {
        LaneOp::Add => x.wrapping_add(y),
        LaneOp::Mul => x.wrapping_mul(y),
        _ => return None,
    };
    (op == next && op == integer(op.op) && inner == operand)
        .then_some((inner, Inst::Scalar { op, dst, a, b: Operand::Imm(number) }))
}
