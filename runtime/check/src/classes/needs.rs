//! Which registers and descriptors may yet steer a branch, an address or the fabric.
//!
//! The others are not computed, and count as data. That is always sound, so this only has to be right to be precise.

use waferc_fabric::isa::Inst;

use crate::program::{Program, Slots};

/// What is needed before each instruction, and at the end of the code.
pub(super) fn needs(program: &Program) -> Vec<Slots> {
    let (code, end) = (&program.code, program.code.len());
    let mut returns = vec![Vec::new(); end];
    let mut routines = std::collections::BTreeMap::<u32, Vec<usize>>::new();
    for (index, inst) in code.iter().enumerate() {
        if let Inst::Call { target, .. } = *inst {
            routines.entry(target).or_default().push(index + 1);
        }
    }
    let mut read_by = vec![0; end];
    for (first, places) in routines {
        read_by[first as usize] =
            program.between(first, None, true).into_iter().fold(0, |all, at| all | code[at].slots().0);
        let exits = program.between(first, None, false).into_iter();
        exits.filter(|&at| matches!(code[at], Inst::Return { .. })).for_each(|at| returns[at].extend(&places));
    }
    let (mut needs, mut has_grown) = (vec![0; end + 1], true);
    while std::mem::take(&mut has_grown) {
        for (index, &inst) in code.iter().enumerate().rev() {
            let after = match inst {
                // What only other callers need after the routine is not needed here.
                Inst::Call { target, .. } => needs[target as usize] & (read_by[target as usize] | needs[index + 1]),
                Inst::Return { .. } => returns[index].iter().fold(0, |all, &at: &usize| all | needs[at]),
                _ => program.successors(index as u32).fold(0, |all, at| all | needs[at as usize]),
            };
            let (reads, writes) = inst.slots();
            let used = match inst {
                Inst::Scalar { .. } | Inst::Open { .. } | Inst::Describe { .. } if after & writes == 0 => 0,
                Inst::Store { base: Some(base), .. } => 1 << base.0,
                Inst::Store { lane, .. } if lane.is_float() => 0,
                Inst::Vector { .. } => reads >> u16::BITS << u16::BITS,
                _ => reads,
            };
            let before = after & !writes | used;
            has_grown |= std::mem::replace(&mut needs[index], before) != before;
        }
    }
    needs
}
