//! Gives variables registers, the busiest first. Those left over live in memory.

use waferc_fabric::isa::{Inst, Lane, LaneOp, Place, Reg};

use super::{Asm, LINK, Var};

/// With anything spilled, these are kept free to hold the operands of one instruction.
const SPARE: [Reg; 3] = [Reg(10), Reg(11), Reg(12)];

/// From a variable's first setting to its last use. Instruction `i` reads at `2i + 1` and writes at `2i + 2`.
#[derive(Clone, Copy)]
struct Life {
    start: usize,
    end: usize,
    weight: u64,
}

#[derive(Clone, Copy)]
enum Home {
    Register(Reg),
    Memory(u32),
}

pub struct Allocated {
    /// Targets of jumps inside it count from its start.
    pub code: Vec<Inst>,
    /// Where each instruction that was written now starts, and then the end.
    pub starts: Vec<u32>,
    /// A bit for each register that it or its callees write.
    pub overwrites: u16,
}

/// `slot` gives the address of the n-th word that is spilled.
pub fn allocate(asm: &Asm, slot: &mut dyn FnMut(usize) -> u32) -> Allocated {
    let lives = lives(asm);
    let mut registers = assign(asm, &lives, &[]);
    if registers.iter().zip(&lives).any(|(register, life)| register.is_none() && life.is_some()) {
        registers = assign(asm, &lives, &SPARE);
    }
    let mut spilled = 0..;
    let home = |(register, life): (&Option<Reg>, &Option<Life>)| match (register, life) {
        (None, Some(_)) => Home::Memory(slot(spilled.next().expect("an endless range"))),
        _ => Home::Register(register.unwrap_or(Reg(0))),
    };
    let homes: Vec<_> = registers.iter().zip(&lives).map(home).collect();

    let mut code = Vec::with_capacity(asm.code.len());
    let mut starts = Vec::with_capacity(asm.code.len() + 1);
    for inst in &asm.code {
        starts.push(code.len() as u32);
        rewrite(inst, &homes, &mut code);
    }
    starts.push(code.len() as u32);
    for target in code.iter_mut().filter_map(Inst::target_mut) {
        if let Some(&at) = asm.labels.get(*target as usize) {
            *target = starts[at];
        }
    }
    let own = code.iter().filter_map(written).fold(0, |mask, (reg, _)| mask | 1 << reg.0);
    Allocated { code, starts, overwrites: asm.calls.iter().fold(own, |mask, call| mask | call.1) }
}

/// The register that an instruction writes, and whether it also reads it as part of that.
fn written<R: Copy>(inst: &Inst<R>) -> Option<(R, bool)> {
    match *inst {
        Inst::Set { dst, .. } | Inst::Coordinate { dst, .. } | Inst::Load { dst, .. } => Some((dst, false)),
        Inst::Receive { dst, .. } | Inst::Call { link: dst, .. } => Some((dst, false)),
        Inst::Scalar { op, dst, .. } => Some((dst, op.op == LaneOp::MulAdd)),
        Inst::Vector { dst: Place::Reg(dst), .. } => Some((dst, true)),
        _ => None,
    }
}

fn read(inst: &Inst<Var>) -> Vec<Var> {
    let mut vars = Vec::new();
    inst.map_registers(|var| vars.push(var));
    if let Some((_, false)) = written(inst) {
        vars.remove(0);
    }
    vars
}

fn lives(asm: &Asm) -> Vec<Option<Life>> {
    let loops = asm.loops();
    let mut lives: Vec<Option<Life>> = vec![None; asm.pins.len()];
    for (at, inst) in asm.code.iter().enumerate() {
        let depth = loops.iter().filter(|&&(top, bottom)| (top..=bottom).contains(&at)).count();
        let weight = 1 << (3 * depth).min(40);
        // A variable that is read before it is set is a routine's parameter.
        let reads = read(inst).into_iter().map(|var| (var, 0, 2 * at + 1));
        for (var, start, end) in reads.chain(written(inst).map(|(var, _)| (var, 2 * at + 2, 2 * at + 2))) {
            let life = lives[var.0 as usize].get_or_insert(Life { start, end, weight: 0 });
            (life.end, life.weight) = (end, life.weight + weight);
        }
    }
    for (top, bottom) in loops {
        for life in lives.iter_mut().flatten().filter(|life| life.start <= 2 * top && life.end > 2 * top) {
            life.end = life.end.max(2 * bottom + 2);
        }
    }
    lives
}

fn assign(asm: &Asm, lives: &[Option<Life>], reserved: &[Reg]) -> Vec<Option<Reg>> {
    let mut taken: [Vec<(usize, usize)>; 16] = Default::default();
    for &(at, overwritten) in &asm.calls {
        (0..16).filter(|reg| overwritten >> reg & 1 == 1).for_each(|reg| taken[reg].push((2 * at + 2, 2 * at + 2)));
    }
    let mut order: Vec<_> = lives.iter().enumerate().filter_map(|(var, life)| Some((var, (*life)?))).collect();
    order.sort_by_key(|&(var, life)| (asm.pins[var].is_none(), std::cmp::Reverse(life.weight)));
    let mut registers = asm.pins.clone();
    for (var, life) in order {
        let free = |reg: &Reg| {
            !reserved.contains(reg)
                && taken[reg.0 as usize].iter().all(|&(start, end)| end < life.start || life.end < start)
        };
        registers[var] = registers[var].or_else(|| (0..=LINK.0).map(Reg).find(free));
        if let Some(reg) = registers[var] {
            taken[reg.0 as usize].push((life.start, life.end));
        }
    }
    registers
}

fn rewrite(inst: &Inst<Var>, homes: &[Home], code: &mut Vec<Inst>) {
    let mut borrowed: Vec<(Var, u32)> = Vec::new();
    let renamed = inst.map_registers(|var| match homes[var.0 as usize] {
        Home::Register(reg) => reg,
        Home::Memory(address) => {
            if !borrowed.contains(&(var, address)) {
                borrowed.push((var, address));
            }
            SPARE[borrowed.iter().position(|&(other, _)| other == var).expect("just added")]
        }
    });
    let spills = || borrowed.iter().zip(SPARE).map(|(&(var, address), reg)| (var, address as i32, reg));
    let loaded = spills().filter(|(var, ..)| read(inst).contains(var));
    code.extend(loaded.map(|(_, offset, dst)| Inst::Load { lane: Lane::I32, dst, base: None, offset }));
    if !matches!(renamed, Inst::Scalar { op, dst, a, .. } if op == super::integer(LaneOp::Move) && dst == a) {
        code.push(renamed);
    }
    let stored = spills().filter(|(var, ..)| written(inst).is_some_and(|(dst, _)| dst == *var));
    code.extend(stored.map(|(_, offset, src)| Inst::Store { lane: Lane::I32, src, base: None, offset }));
}
