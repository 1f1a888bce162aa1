//! Passes over the trips of a loop that differ only in its counters.
//!
//! One trip is followed while all that is computed from the counters is recorded, with every decision that depends on
//! it. If the trip leaves all else as it found it, then each further trip whose decisions come out the same does the
//! same. So only the record is evaluated again, until a decision changes.

use std::ops::Range;

use waferc_fabric::isa::{Condition, Inst, Lane, Operand, Operation, Reg};

use super::field::Field;
use super::group::Group;
use super::lockstep::Front;
use crate::core::{registers, scalar};
use crate::ledger::Ledger;
use crate::program::Slots;
use crate::word::Word;

/// A longer record saves little.
const MAX_NODES: usize = 1024;

/// A register, or an aligned word of memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Register(Reg),
    Cell(u32),
}

/// What a group holds that comes from the counters: where, its node, and its word in the trip that is followed.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Counted(Vec<(Home, usize, Word)>);

/// A word in terms of earlier nodes. The first nodes are the counters.
enum Node {
    Given(Word),
    Scalar(Operation, [usize; 3]),
    Element(usize, u32, Lane),
    With([usize; 2], u32, u32),
}

enum Guard {
    Is(usize, Word),
    Branch(Condition, [usize; 2], bool),
}

/// A trip that is being followed.
pub(super) struct Trip {
    start: Front,
    counters: Vec<Home>,
    nodes: Vec<Node>,
    guards: Vec<Guard>,
}

fn read(group: &Group, home: Home) -> Option<Field> {
    match home {
        Home::Register(reg) => Some(group.registers[usize::from(reg.0)]),
        Home::Cell(address) => group.memory.cells.iter().find(|cell| cell.0 == address).map(|cell| cell.1),
    }
}

fn write(group: &mut Group, home: Home, word: Field) {
    match home {
        Home::Register(reg) => group.registers[usize::from(reg.0)] = word,
        Home::Cell(address) => group.memory.set_word(address, word),
    }
}

/// Where two fronts at one instruction differ, if that is only in words that all PEs share.
fn differences(before: &Front, after: &Front, needs: Slots) -> Option<Vec<Home>> {
    let (old, new) = (before.group.as_ref()?, after.group.as_ref()?);
    let addresses = |group: &Group| Vec::from_iter(group.memory.cells.iter().map(|cell| cell.0));
    let is_alike = (&before.board, &before.trips) == (&after.board, &after.trips)
        && (&old.memory.spoiled, addresses(old)) == (&new.memory.spoiled, addresses(new))
        && crate::core::descriptors(needs)
            .map(|desc| usize::from(desc.0))
            .all(|at| old.streams.get(at) == new.streams.get(at));
    let homes = registers(needs).map(Home::Register).chain(addresses(new).into_iter().map(Home::Cell));
    let homes = Vec::from_iter(homes.filter(|&home| read(old, home) != read(new, home)));
    let is_shared = |&home: &Home| [old, new].iter().all(|group| read(group, home).and_then(Field::word).is_some());
    Some(homes).filter(|homes| is_alike && homes.iter().all(is_shared))
}

impl Trip {
    /// Starts to record, if a front differs only in some counters from what it was a trip ago.
    pub fn start(before: &Front, front: &mut Front, needs: Slots) -> Option<Self> {
        let (counters, start) = (differences(before, front, needs)?, front.clone());
        let group = front.group.as_mut()?;
        let words = counters.iter().map(|&home| read(group, home)?.word()).collect::<Option<Vec<_>>>()?;
        group.counted = Counted((0..).zip(&counters).map(|(node, &home)| (home, node, words[node])).collect());
        Some(Self { start, counters, nodes: words.into_iter().map(Node::Given).collect(), guards: Vec::new() })
    }

    pub fn first(&self) -> Option<u32> {
        self.start.group.as_ref().map(|group| group.pc)
    }

    pub fn is_too_long(&self) -> bool {
        self.nodes.len() + self.guards.len() > MAX_NODES
    }

    /// Lets what a group holds in some homes stand only for as long as it stays as it is.
    fn fix(&mut self, group: &mut Group, is_fixed: impl Fn(Home) -> bool) {
        let fixed = group.counted.0.extract_if(.., |held| is_fixed(held.0));
        self.guards.extend(fixed.map(|(_, node, word)| Guard::Is(node, word)));
    }

    /// The same, for some registers and the words at some addresses.
    pub fn fix_where(&mut self, group: &mut Group, slots: Slots, is_cell_fixed: impl Fn(Range<u32>) -> bool) {
        self.fix(group, |home| match home {
            Home::Register(reg) => slots >> reg.0 & 1 == 1,
            Home::Cell(address) => is_cell_fixed(address..address + 4),
        });
    }

    /// Before two groups join.
    pub fn join(&mut self, a: &mut Group, b: &mut Group) {
        let common = Vec::from_iter(a.counted.0.iter().filter(|held| b.counted.0.contains(held)).map(|held| held.0));
        [a, b].into_iter().for_each(|group| self.fix(group, |home| !common.contains(&home)));
    }

    /// Forgets the homes that have been overwritten, and fixes those that have changed in part.
    fn tidy(&mut self, group: &mut Group) {
        let mut counted = std::mem::take(&mut group.counted.0);
        counted.retain(|&(home, node, word)| {
            let now = read(group, home).filter(|now| now.word().is_none_or(Word::has_value));
            self.guards.extend(now.filter(|&now| now != Field::of(word)).map(|_| Guard::Is(node, word)));
            now == Some(Field::of(word))
        });
        group.counted.0 = counted;
    }

    fn push(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// The nodes and the words of some operands, if any comes from the counters. Each is a home or else a field. If not
    /// all PEs share them all, those that come from the counters are fixed instead.
    fn operands<const N: usize>(
        &mut self,
        group: &mut Group,
        all: [(Option<Home>, Field); N],
    ) -> Option<([usize; N], [Word; N])> {
        let nodes = all.map(|(home, _)| group.counted.0.iter().find(|held| Some(held.0) == home).map(|held| held.1));
        nodes.iter().flatten().next()?;
        if all.iter().any(|(_, field)| field.word().is_none()) {
            self.fix(group, |home| all.iter().any(|it| it.0 == Some(home)));
            return None;
        }
        let words = all.map(|(_, field)| field.word().unwrap_or_default());
        Some((std::array::from_fn(|at| nodes[at].unwrap_or_else(|| self.push(Node::Given(words[at])))), words))
    }

    /// Records what an instruction is about to make of the counters. `cell` is the word at its address, if it names one.
    pub fn note(&mut self, group: &mut Group, inst: Inst, cell: Field, guess: u32) {
        self.tidy(group);
        let operand = |group: &Group, operand| match operand {
            Operand::Reg(reg) => (Some(Home::Register(reg)), group.registers[usize::from(reg.0)]),
            Operand::Imm(value) => (None, Field::known(value as u32)),
        };
        let (home, made) = match inst {
            Inst::Scalar { op, dst, a, b } => {
                let all = [Operand::Reg(a), b, Operand::Reg(dst)];
                let all =
                    [0, 1, 2].map(|at| operand(group, if at < op.op.arity() { all[at] } else { Operand::Imm(0) }));
                let made = self.operands(group, all);
                (
                    Home::Register(dst),
                    made.map(|(nodes, words)| (Node::Scalar(op, nodes), scalar(op, words).or_guess(guess))),
                )
            }
            Inst::Load { lane, dst, base: None, offset } => {
                let (byte, made) =
                    (offset as u32 % 4, self.operands(group, [(Some(Home::Cell(offset as u32 & !3)), cell)]));
                let element = |([node], [word]): ([usize; 1], [Word; 1])| {
                    (Node::Element(node, byte, lane), word.element(byte, lane).or_guess(guess))
                };
                (Home::Register(dst), made.map(element))
            }
            Inst::Store { lane, src, base: None, offset } => {
                let (home, byte, width) = (Home::Cell(offset as u32 & !3), offset as u32 % 4, lane.bytes() as u32);
                let old = if width == 4 { (None, Field::NONE) } else { (Some(home), cell) };
                let made = self.operands(group, [old, operand(group, Operand::Reg(src))]);
                (home, made.map(|(nodes, [old, new])| (Node::With(nodes, byte, width), old.with(byte, width, new))))
            }
            Inst::Branch { when, a, b, .. } => {
                let made = self.operands(group, [Operand::Reg(a), b].map(|it| operand(group, it)));
                match made {
                    Some((nodes, [a, b])) if a.is_known() && b.is_known() => {
                        self.guards.push(Guard::Branch(when, nodes, when.holds(a.bits, b.bits)))
                    }
                    _ => self.fix_where(group, inst.slots().0, |_| false),
                }
                return;
            }
            _ => {
                let (reads, writes) = inst.slots();
                self.fix_where(group, reads, |_| false);
                group.counted.0.retain(|held| !matches!(held.0, Home::Register(reg) if writes >> reg.0 & 1 == 1));
                return;
            }
        };
        group.counted.0.retain(|held| held.0 != home);
        group.counted.0.extend(made.map(|(node, word)| (home, self.push(node), word)));
    }

    /// Ends the trip at a front that stands where it began, and passes over all that follow and are like it. Says
    /// whether there were any.
    pub fn finish(mut self, front: &mut Front, needs: Slots, guess: u32, ledger: &mut Ledger) -> bool {
        let is_steady =
            differences(&self.start, front, needs).is_some_and(|all| all.iter().all(|it| self.counters.contains(it)));
        let Some(group) = front.group.as_mut() else { return false };
        self.tidy(group);
        let counters = self.counters.clone();
        group.counted.0.retain(|held| !matches!(held.0, Home::Register(reg) if needs >> reg.0 & 1 == 0));
        self.fix(group, |home| !counters.contains(&home));
        let (ends, words) =
            (std::mem::take(&mut group.counted.0), counters.iter().map(|&home| read(group, home)?.word()));
        let Some(mut words) = words.collect::<Option<Vec<_>>>().filter(|_| is_steady) else { return false };
        // With no counter that moves, every trip is the same and the loop never ends. The work then runs out.
        let (mut values, mut has_passed) = (Vec::new(), false);
        while !ledger.is_spent() {
            ledger.spend(1 + self.nodes.len() / 2);
            values.clone_from(&words);
            for node in &self.nodes[words.len()..] {
                values.push(match *node {
                    Node::Given(word) => word,
                    Node::Scalar(op, operands) => scalar(op, operands.map(|at| values[at])).or_guess(guess),
                    Node::Element(at, byte, lane) => values[at].element(byte, lane).or_guess(guess),
                    Node::With([old, new], byte, width) => values[old].with(byte, width, values[new]),
                });
            }
            let holds = |guard: &Guard| match *guard {
                Guard::Is(node, word) => values[node] == word,
                Guard::Branch(when, [a, b], taken) => {
                    values[a].is_known() && values[b].is_known() && when.holds(values[a].bits, values[b].bits) == taken
                }
            };
            if !self.guards.iter().all(holds) {
                break;
            }
            has_passed = true;
            for (word, home) in words.iter_mut().zip(&counters) {
                *word = ends.iter().find(|held| held.0 == *home).map_or(*word, |held| values[held.1]);
            }
        }
        counters.into_iter().zip(words).for_each(|(home, word)| write(group, home, Field::of(word)));
        has_passed
    }
}
