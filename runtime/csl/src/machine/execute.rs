//! Executes a task's instructions.

use waferc_sim::{Row, Run};

use super::core::{Core, State, Turn};
use super::elements::Polls;
use super::stream::{Pattern, Walk, check_extent};
use super::tasks::TASK_END;
use super::transfer::check_sharing;
use crate::program::{Inst, Operand, RESULT, Request, Vector, load, offset, store};

/// How far a task gets ahead of the routers, so that an endless one can be stopped.
const STRIDE: u64 = 1 << 16;
/// The most elements of an operation in four dimensions.
const MAX_ELEMENTS: u64 = 1 << 26;

/// An operation's operands in memory, which have been checked, and its other particulars.
pub(super) struct Operands {
    pub walks: [Option<Walk>; 4],
    pub elements: u32,
    pub value: u32,
}

/// Counts on the indices of an `Inst::Step`, and returns the dimension that moves.
fn count(state: &mut [u32]) -> usize {
    let moves = |&dim: &usize| {
        state[9 + dim] = if state[9 + dim] + 1 < state[1 + dim] { state[9 + dim] + 1 } else { 0 };
        state[9 + dim] > 0
    };
    (0..4).find(moves).unwrap_or(0)
}

impl Turn<'_, '_> {
    /// Runs until the task ends or blocks, or must wait for the routers. A problem is at the core's instruction.
    pub fn execute(&mut self) -> Result<(), String> {
        let (program, now) = (self.program, self.routers.now());
        while let Some((inst, cycles)) = self.scalars(now + STRIDE)? {
            let is_local = match inst {
                Inst::Vector(number) => !program.vectors[number as usize].uses_fabric,
                Inst::Exchange { index, .. } => self.core.registers[index as usize] > 0,
                _ => false,
            };
            if !is_local && self.core.time > now {
                break;
            } else if !matches!(inst, Inst::Request(Request::Poll(_))) && self.core.polls.is_counting() {
                self.core.polls = Polls::default();
            }
            match inst {
                Inst::Vector(number) if is_local => self.on_memory(&program.vectors[number as usize])?,
                Inst::Vector(number) => self.start_transfer(&program.vectors[number as usize])?,
                Inst::Exchange { flow, lane, state, index, value } => {
                    self.exchange(flow, lane, state as usize, self.core.registers[index as usize], value as usize)?;
                }
                Inst::Request(request) => self.request(request)?,
                _ => return self.end_task(),
            }
            if let State::Stalled(..) = self.core.state {
                break;
            }
            (self.core.pc, self.core.time) = (self.core.pc + 1, self.core.time + u64::from(cycles));
            if !is_local {
                break;
            }
        }
        Ok(())
    }

    /// Moves on the DSRs of an operation that save their addresses.
    pub fn save_addresses(&mut self, vector: &Vector) {
        for &(registers, width) in &vector.dsrs {
            let [pointer, extent, stride, saves] = registers.map(|reg| self.core.registers[reg as usize]);
            self.core.registers[registers[0] as usize] = offset(pointer, stride.wrapping_mul(extent * saves), width);
        }
    }

    fn end_task(&mut self) -> Result<(), String> {
        if let (Inst::Return { link }, _) = self.program.code[self.core.pc as usize] {
            (self.core.registers[link as usize], self.core.state) = (0, State::Idle);
        }
        self.core.flushed.map_or(Ok(()), |(flow, queue)| {
            Err(format!("the handler of {flow} queue {queue} leaves it flushed; call `queue_flush.exit` in it"))
        })
    }

    /// Runs up to the first instruction that needs more than registers and one element of memory, and returns that;
    /// or until a time.
    fn scalars(&mut self, until: u64) -> Result<Option<(Inst, u32)>, String> {
        let (mut pc, mut time) = (self.core.pc as usize, self.core.time);
        let (layout, program, Core { registers, memory, transfers, .. }) = (self.layout, self.program, &mut *self.core);
        let (registers, memory, [not_taken, taken]) =
            (&mut registers[..], &mut memory[..], layout.target.core.branch_cycles);
        let access = |pointer: u32, width: usize, writes: bool| {
            let pattern = Pattern::line(pointer, 1, 0, width);
            pattern.check(program, writes).map_err(|problem| format!("this access {problem}"))?;
            if !transfers.is_empty() {
                check_sharing(layout, program, transfers, &pattern, writes)?;
            }
            Ok(pattern.start())
        };
        let outcome = loop {
            let (ref inst, cycles) = program.code[pc];
            let mut next = pc + 1;
            match *inst {
                Inst::Move { to, from } => registers[to as usize] = registers[from as usize],
                Inst::Apply { function, to, a, b } => {
                    registers[to as usize] = function.apply(registers[a as usize], registers[b as usize])
                }
                Inst::Bound { index, length } if registers[index as usize] >= length => {
                    let index = registers[index as usize] as i32;
                    break Err(format!("index {index} is out of bounds; keep it below {length}, and not negative"));
                }
                Inst::Assert(condition, problem) if registers[condition as usize] == 0 => break Err(problem.into()),
                Inst::Bound { .. } | Inst::Assert(..) => {}
                Inst::Step { pointer, stride, width } => {
                    let stride = stride.map_or_else(
                        || pointer as usize + 5 + count(&mut registers[pointer as usize..]),
                        |it| it as usize,
                    );
                    registers[pointer as usize] = offset(registers[pointer as usize], registers[stride], width);
                }
                Inst::Load { lane, to, pointer } => match access(registers[pointer as usize], lane.bytes(), false) {
                    Ok(address) => registers[to as usize] = lane.extend(load(memory, address, lane.bytes())),
                    Err(problem) => break Err(problem),
                },
                Inst::Store { lane, pointer, from } => match access(registers[pointer as usize], lane.bytes(), true) {
                    Ok(address) => store(memory, address, lane.bytes(), registers[from as usize]),
                    Err(problem) => break Err(problem),
                },
                Inst::Jump { .. } | Inst::Call(_) if time >= until => break Ok(None),
                Inst::Jump { target } => next = target as usize,
                Inst::JumpUnless { relation, lane, a, b, target } => {
                    if !relation.holds(lane, registers[a as usize], registers[b as usize]) {
                        (next, time) = (target as usize, time + u64::from(taken.saturating_sub(not_taken)));
                    }
                }
                Inst::Switch { value, cases } => {
                    let cases = &program.cases[cases as usize];
                    if let Ok(at) = cases.binary_search_by_key(&registers[value as usize], |case| case.0) {
                        next = cases[at].1 as usize;
                    }
                }
                Inst::Call(routine) => {
                    let routine = &program.routines[routine as usize];
                    if std::mem::replace(&mut registers[routine.link as usize], next as u32) != 0 {
                        break Err(format!(
                            "`{}` calls itself, and the interpreter has no recursion; write a loop",
                            routine.name
                        ));
                    }
                    next = routine.entry as usize;
                }
                Inst::Return { link } if registers[link as usize] != TASK_END => {
                    next = std::mem::take(&mut registers[link as usize]) as usize;
                }
                Inst::Return { .. } | Inst::Vector(_) | Inst::Exchange { .. } | Inst::Request(_) => {
                    break Ok(Some((*inst, cycles)));
                }
            }
            (pc, time) = (next, time + u64::from(cycles));
        };
        (self.core.pc, self.core.time) = (pc as u32, time);
        outcome
    }

    /// Reads an operation's DSDs, and checks their lengths and their memory.
    #[inline(always)]
    pub fn operands(&self, vector: &Vector) -> Result<Operands, String> {
        let Core { registers, memory, transfers, .. } = &*self.core;
        let (extent, mut value) = (|reg: u32| check_extent(registers[reg as usize]), 0);
        let mut elements = None;
        for (at, operand) in vector.operands.iter().enumerate() {
            let own = match *operand {
                Operand::Line([_, length, _]) | Operand::Queue([length, ..]) => extent(length)?,
                Operand::Grid(fields) => {
                    let all = fields[1..5].iter().try_fold(1, |all, &reg| extent(reg).map(|it| all * u64::from(it)))?;
                    if all > MAX_ELEMENTS {
                        return Err(format!("a DSD has {all} elements; keep it to {MAX_ELEMENTS}"));
                    }
                    all as u32
                }
                Operand::Value(reg) => {
                    value = registers[reg as usize];
                    continue;
                }
                Operand::Unused | Operand::Pointer(_) => continue,
            };
            // The sources decide the length. The vendor's examples receive into longer memory, and send through a shorter DSD.
            let is_shown =
                |sources| at == RESULT && vector.uses_fabric && matches!(operand, Operand::Queue(_)) == (own < sources);
            match *elements.get_or_insert(own) {
                sources if sources == own || is_shown(sources) => {}
                sources => {
                    return Err(format!(
                        "this operation's DSDs have {sources} and {own} elements; give them one length"
                    ));
                }
            }
        }
        let mut operands = Operands { walks: [None; 4], elements: elements.unwrap_or(1), value };
        for (at, operand) in vector.operands.iter().enumerate() {
            let Some(pattern) = Pattern::of(operand, registers, vector.lane(at).bytes(), operands.elements) else {
                continue;
            };
            pattern.check(self.program, at == RESULT).map_err(|problem| format!("an operand {problem}"))?;
            if !transfers.is_empty() {
                check_sharing(self.layout, self.program, transfers, &pattern, at == RESULT)?;
            }
            operands.walks[at] = Some(pattern.walk());
        }
        if let (Some(seed), Some(Walk { pattern, .. })) = (vector.seed, &operands.walks[RESULT])
            && registers[seed as usize] != load(memory, pattern.start(), pattern.width)
        {
            return Err(
                "this accumulates from another value than its destination's; write it like `@fadds(&sum, sum, dsd)`"
                    .into(),
            );
        }
        Ok(operands)
    }

    fn on_memory(&mut self, vector: &Vector) -> Result<(), String> {
        let Operands { mut walks, elements: mut left, value } = self.operands(vector)?;
        let rate = if walks.iter().flatten().all(|walk| walk.pattern.is_dense()) { vector.timing.rate } else { 1 };
        self.save_addresses(vector);
        loop {
            let mut row = Row { runs: [Run::REGISTER; 4], count: left, register: value };
            for (run, walk) in row.runs.iter_mut().zip(&walks) {
                if let Some((own, count)) = walk.as_ref().map(Walk::run) {
                    (*run, row.count) = (own, row.count.min(count));
                }
            }
            (vector.kernel.row)(vector.operation, &mut self.core.memory, &row);
            self.core.time += u64::from(row.count.div_ceil(rate) * vector.timing.cycles);
            left -= row.count;
            if left == 0 {
                return Ok(());
            }
            walks.iter_mut().flatten().for_each(|walk| walk.skip(row.count));
        }
    }
}
