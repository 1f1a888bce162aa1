//! How a tree lies on the fabric, and the table from which each PE reads its part in it.
//!
//! A node's first child is its neighbour, and sends over one hop. Its other children share a bus.

use waferc_fabric::artifact::{Constant, Storage};
use waferc_fabric::isa::{Condition, Desc, Inst, Lane, Operand, Place};
use waferc_ir::{Array, Element, Layout, Spread};

use super::line::{Line, Strand};
use super::tree::Tree;
use super::wiring::{Ends, Lack, Wiring};
use crate::asm::{Asm, Linker, Val, Var, imm};

/// The fields of a role, each of 16 bits.
#[derive(Clone, Copy)]
pub enum Part {
    /// -1 for a PE that has no terms.
    Children,
    Exit,
    /// The nodes whose terms come over the hop, and over the bus.
    Near,
    Far,
}

/// Where a node's words go, and what it sends after them.
#[derive(Clone, Copy)]
pub enum Exit {
    Nowhere,
    Hop,
    /// It has the bus to itself.
    Bus,
    /// It gives way to the next sender.
    Advance,
    /// It is the last sender, and turns the others' switches back.
    Control,
}

/// The channels of a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Links {
    pub hop: Ends,
    /// A chain has none.
    pub bus: Option<Ends>,
}

/// The buses of a tree, in order along the line.
pub fn buses(tree: &Tree, line: &Line) -> Vec<Strand> {
    let children = tree.children(tree.nodes()).into_iter().enumerate();
    children.filter(|(_, children)| children.len() > 1).map(|(node, children)| line.bus(node, &children[1..])).collect()
}

impl Links {
    /// Channels for this tree alone.
    pub fn connect(wiring: &mut Wiring, tree: &Tree, line: &Line) -> Result<Self, Lack> {
        let firsts = (1..tree.nodes()).filter(|&node| tree.parents()[node] == node - 1);
        let hop = wiring.connect(&Vec::from_iter(firsts.map(|node| line.bus(node - 1, &[node]))))?;
        let buses = buses(tree, line);
        Ok(Self { hop, bus: (!buses.is_empty()).then(|| wiring.connect(&buses)).transpose()? })
    }

    /// Opens the stream by which a node that is no root sends.
    pub fn open_exit(self, asm: &mut Asm, exit: Var, length: Val, packed: bool) -> Place<Var> {
        let opened = asm.label();
        if let Some(bus) = self.bus {
            asm.unless(Condition::Eq, exit, imm(Exit::Hop as u8), |asm| {
                asm.open(Desc(2), bus.leaving(packed), length);
                asm.jump(opened);
            });
        }
        let stream = asm.open(Desc(2), self.hop.leaving(packed), length);
        asm.place(opened);
        stream
    }

    /// Ends a node's turn on its parent's bus.
    pub fn close(self, asm: &mut Asm, exit: Var) {
        let Some(Ends { output: queue, .. }) = self.bus else { return };
        asm.unless(Condition::Lt, exit, imm(Exit::Advance as u8), |asm| {
            asm.unless(Condition::Ne, exit, imm(Exit::Advance as u8), |asm| asm.push(Inst::Advance { queue }));
            asm.unless(Condition::Ne, exit, imm(Exit::Control as u8), |asm| asm.push(Inst::Control { queue }));
        });
    }
}

impl Part {
    pub fn load(self, asm: &mut Asm, role: Val) -> Var {
        asm.load(Lane::I16, role, 2 * self as i32)
    }
}

/// Each node's role, when only the first `count` have terms. The others still take their turns on a bus in use.
fn roles(tree: &Tree, count: usize) -> Vec<[i16; 4]> {
    let (all, active) = (tree.children(tree.nodes()), tree.children(count));
    let mut sizes = vec![1; count];
    for node in (0..count).rev() {
        sizes[node] += active[node].iter().map(|&child| sizes[child]).sum::<i16>();
    }
    let role = |(node, &parent): (usize, &usize)| {
        let exit = match all[parent][..] {
            _ if parent == node => Exit::Nowhere,
            [first, ..] if first == node && node < count => Exit::Hop,
            [first, second, ..] if first == node || second >= count => Exit::Nowhere,
            [] | [_] => Exit::Nowhere,
            [_, _] => Exit::Bus,
            [.., last] if last == node => Exit::Control,
            _ => Exit::Advance,
        };
        let Some(children) = active.get(node) else { return [-1, exit as i16, 0, 0] };
        let near = children.first().map_or(0, |&child| sizes[child]);
        [children.len() as i16, exit as i16, near, sizes[node] - 1 - near]
    };
    tree.parents().iter().enumerate().map(role).collect()
}

/// The tables of roles in a program.
#[derive(Clone, Default)]
pub struct Tables {
    pub constants: Vec<Constant>,
}

impl Tables {
    /// The address of each PE's role in a tree on `line`, which repeats every `period` of `length` PEs.
    pub fn add(
        &mut self,
        linker: &mut Linker,
        (tree, count): (&Tree, usize),
        line: &Line,
        [period, length]: [usize; 2],
    ) -> Val {
        let mut rows = vec![[-1, Exit::Nowhere as i16, 0, 0]; period];
        roles(tree, count).into_iter().enumerate().for_each(|(node, role)| rows[line.position(node)] = role);
        let bits = rows.iter().cycle().take(length).flatten().map(|&part| part as u64);
        let array = Array::from_bits(Element::I16, vec![length, 4], bits);
        let layout = Layout::REPLICATED.with(line.axis, Spread::Split { dim: 0, block: 1 });
        if let Some(known) = self.constants.iter().find(|known| known.array == array && known.storage.layout == layout)
        {
            return imm(known.storage.address);
        }
        let Operand::Imm(address) = linker.words(2) else { unreachable!("new words have a known address") };
        self.constants.push(Constant { array, storage: Storage { layout, address: address as u32 } });
        imm(address)
    }
}
