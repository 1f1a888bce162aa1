//! Gives variables registers, the busiest first. Those left over live in memory.

use waferc_fabric::isa::{Inst, Lane, LaneOp, Place, Reg};

use super::{Asm, LINK, Var};

use super::simplify::{Simplified, simplify};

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
    let Simplified { asm, places } = &simplify(asm);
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
    let (joins, mut held) = (asm.joins(), [None; SPARE.len()]);
    for (at, inst) in asm.code.iter().enumerate() {
        starts.push(code.len() as u32);
        if joins.contains(&at) {
            held = [None; SPARE.len()];
        }
        rewrite(inst, &homes, &mut held, &mut code);
    }
    starts.push(code.len() as u32);
    for target in code.iter_mut().filter_map(Inst::target_mut) {
        if let Some(&at) = asm.labels.get(*target as usize) {
            *target = starts[at];
        }
    }
    let own = code.iter().filter_map(written).fold(0, |mask, (reg, _)| mask | 1 << reg.0);
    let starts = places.iter().map(|&at| starts[at]).collect();
    Allocated { code, starts, overwrites: asm.calls.iter().fold(own, |mask, call| mask | call.1) }
}

/// The register that an instruction writes, and whether it also reads it as part of that.
pub(super) fn written<R: Copy>(inst: &Inst<R>) -> Option<(R, bool)> {
    match *inst {
        Inst::Set { dst, .. } | Inst::Coordinate { dst, .. } | Inst::Load { dst, .. } => Some((dst, false)),
        Inst::Receive { dst, .. } | Inst::Call { link: dst, .. } => Some((dst, false)),
        Inst::Scalar { op, dst, .. } => Some((dst, op.op == LaneOp::MulAdd)),
        Inst::Vector { dst: Place::Reg(dst), .. } => Some((dst, true)),
        _ => None,
    }
}

pub(super) fn read(inst: &Inst<Var>) -> Vec<Var> {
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
    // A copy between two variables that have one register is no instruction.
    let (mut registers, mut partners) = (asm.pins.clone(), vec![Vec::new(); lives.len()]);
    for [a, b] in asm.code.iter().filter_map(as_copy) {
        partners[a.0 as usize].push(b);
        partners[b.0 as usize].push(a);
    }
    for (var, life) in order {
        let free = |reg: &Reg| {
            !reserved.contains(reg)
                && taken[reg.0 as usize].iter().all(|&(start, end)| end < life.start || life.end < start)
        };
        let liked = partners[var].iter().filter_map(|it| registers[it.0 as usize]).filter(|reg| reg.0 <= LINK.0);
        registers[var] = registers[var].or_else(|| liked.chain((0..=LINK.0).map(Reg)).find(free));
        if let Some(reg) = registers[var] {
            taken[reg.0 as usize].push((life.start, life.end));
        }
    }
    registers
}

/// The variable that an instruction writes and the one that it reads, if it only copies.
fn as_copy<R: Copy>(inst: &Inst<R>) -> Option<[R; 2]> {
    match *inst {
        Inst::Scalar { op, dst, a, .. } if op == super::integer(LaneOp::Move) => Some([dst, a]),
        _ => None,
    }
}

/// Writes an instruction with its spills. `held` has the address whose word each spare register is known to hold.
fn rewrite(inst: &Inst<Var>, homes: &[Home], held: &mut [Option<u32>; SPARE.len()], code: &mut Vec<Inst>) {
    let load = |dst: Reg, address: u32| Inst::Load { lane: Lane::I32, dst, base: None, offset: address as i32 };
    let store = |src: Reg, address: u32| Inst::Store { lane: Lane::I32, src, base: None, offset: address as i32 };
    let forget =
        |held: &mut [Option<u32>], address: u32| held.iter_mut().for_each(|it| _ = it.take_if(|it| *it == address));
    match as_copy(inst).map(|ends| ends.map(|var| homes[var.0 as usize])) {
        Some([Home::Register(dst), Home::Register(src)]) if dst == src => return,
        Some([Home::Register(dst), Home::Memory(address)]) => return code.push(load(dst, address)),
        Some([Home::Memory(address), Home::Register(src)]) => {
            forget(held, address);
            return code.push(store(src, address));
        }
        _ => {}
    }
    let mut spilled = Vec::new();
    inst.map_registers(|var| match homes[var.0 as usize] {
        Home::Memory(address) if !spilled.contains(&(var, address)) => spilled.push((var, address)),
        _ => {}
    });
    // A word stays in the spare register that has it, and a copy from memory to memory needs only one.
    let (sources, mut spares) = (read(inst), vec![None; spilled.len()]);
    for (spare, &(_, address)) in spares.iter_mut().zip(&spilled) {
        *spare = held.iter().position(|&it| it == Some(address));
    }
    for at in (0..spilled.len()).rev() {
        let free = || (0..SPARE.len()).filter(|it| !spares.contains(&Some(*it))).min_by_key(|&it| held[it].is_some());
        spares[at] = as_copy(inst).and(spares.get(at + 1).copied().flatten()).or(spares[at]).or_else(free);
    }
    let spares =
        Vec::from_iter(spares.into_iter().map(|spare| spare.expect("an instruction has three registers at most")));
    for (&(var, address), &spare) in spilled.iter().zip(&spares) {
        if sources.contains(&var) && held[spare].replace(address) != Some(address) {
            code.push(load(SPARE[spare], address));
        }
    }
    let place = |var: Var| spilled.iter().position(|it| it.0 == var);
    let renamed = inst.map_registers(|var| match homes[var.0 as usize] {
        Home::Register(reg) => reg,
        Home::Memory(_) => SPARE[spares[place(var).expect("it is listed")]],
    });
    code.extend(as_copy(&renamed).is_none_or(|[dst, src]| dst != src).then_some(renamed));
    if let Some(at) = written(inst).and_then(|(var, _)| place(var)) {
        forget(held, spilled[at].1);
        held[spares[at]] = Some(spilled[at].1);
        code.push(store(SPARE[spares[at]], spilled[at].1));
    }
    if matches!(inst, Inst::Call { .. }) {
        *held = [None; SPARE.len()];
    }
}
