//! How a tree lies on the fabric, and the table from which each PE reads its part in it.
//!
//! A node's first child is its neighbour, and sends over one hop. Its other children share a bus, on which they take
//! turns. The PEs that a bus passes take empty turns on it, once they have sent their own words: so a stream that is
//! early waits behind those that are due, and never competes with them for a link.

use std::hash::Hash;

use waferc_fabric::artifact::{Constant, Storage};
use waferc_fabric::isa::{Condition, Desc, Inst, Lane, Place};
use waferc_ir::{Array, Element, Layout, Tensor};

use super::line::{Line, Strand};
use super::sides::Side;
use super::tree::Tree;
use super::wiring::Ends;
use crate::asm::{Asm, Linker, Val, Var, imm};

/// The counts in a role, each of 16 bits. A byte for its [`Exit`] and one for its [`Closing`] follow.
#[derive(Clone, Copy)]
pub enum Count {
    /// -1 for a PE that has no terms.
    Children,
    /// The nodes whose terms come over the hop, and over the bus.
    Near,
    Far,
}

const EXIT_OFFSET: i32 = 6;
const CLOSING_OFFSET: i32 = 7;

/// Where a node's words go.
#[derive(Clone, Copy)]
pub enum Exit {
    Nowhere,
    Hop,
    Bus,
}

/// How a node ends its turn on a bus; 0 if it has none.
#[derive(Clone, Copy)]
enum Closing {
    /// It gives way to those behind it.
    Advance = 1,
    /// It is the last, and turns the others' switches back.
    Control,
}

/// The channels of a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Links {
    pub hop: Ends,
    /// A chain has none.
    pub bus: Option<Ends>,
}

/// For each node, those that take turns on the bus into it: its children but the first, and every PE between that
/// is on no other bus.
fn turns(tree: &Tree) -> Vec<Vec<usize>> {
    let (children, mut turns) = (tree.children(tree.nodes()), vec![Vec::new(); tree.nodes()]);
    // The buses that pass this node, the innermost last.
    let mut passing: Vec<usize> = Vec::new();
    for (node, own) in children.iter().enumerate() {
        passing.last().into_iter().for_each(|&sink| turns[sink].push(node));
        passing.pop_if(|sink| children[*sink].last() == Some(&node));
        passing.extend((own.len() > 1).then_some(node));
    }
    turns
}

/// The buses of a tree, in order along the line.
pub fn buses(tree: &Tree, line: &Line) -> Vec<Strand> {
    let used = turns(tree).into_iter().enumerate().filter(|(_, turns)| !turns.is_empty());
    used.map(|(sink, turns)| line.bus(sink, &turns)).collect()
}

impl Links {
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

    /// Ends a node's turn on its bus.
    pub fn close(self, asm: &mut Asm, role: Val) {
        let Some(Ends { output: queue, .. }) = self.bus else { return };
        let closing = asm.load(Lane::U8, role, CLOSING_OFFSET);
        for (kind, inst) in [(Closing::Advance, Inst::Advance { queue }), (Closing::Control, Inst::Control { queue })] {
            asm.unless(Condition::Ne, closing, imm(kind as u8), |asm| asm.push(inst));
        }
    }
}

impl Count {
    pub fn load(self, asm: &mut Asm, role: Val) -> Var {
        asm.load(Lane::I16, role, 2 * self as i32)
    }
}

impl Exit {
    pub fn load(asm: &mut Asm, role: Val) -> Var {
        asm.load(Lane::U8, role, EXIT_OFFSET)
    }
}

/// The role of a PE that has no part.
const ABSENT: [i16; 4] = [-1, 0, 0, 0];

/// Each node's role, when only the first `count` have terms. The others still take their turns on a bus in use.
fn roles(tree: &Tree, count: usize) -> Vec<[i16; 4]> {
    let (children, mut sizes, mut roles) = (tree.children(count), vec![1; count], vec![ABSENT; tree.nodes()]);
    for node in (0..count).rev() {
        sizes[node] += children[node].iter().map(|&child| sizes[child]).sum::<i16>();
        let near = children[node].first().map_or(0, |&child| sizes[child]);
        let exit = match node - tree.parents()[node] {
            0 => Exit::Nowhere,
            1 => Exit::Hop,
            _ => Exit::Bus,
        };
        roles[node] = [children[node].len() as i16, near, sizes[node] - 1 - near, exit as i16];
    }
    for (turns, _) in turns(tree).iter().zip(&children).filter(|(_, children)| children.len() > 1) {
        for &node in turns {
            let closing = if turns.last() == Some(&node) { Closing::Control } else { Closing::Advance };
            roles[node][3] |= (closing as i16) << 8;
        }
    }
    roles
}

/// Each PE's role in one side of a tree, on a line of `length` PEs.
pub fn table(Side { tree, count, line }: &Side, length: usize) -> Array {
    let mut rows = vec![ABSENT; length];
    roles(tree, *count).into_iter().enumerate().for_each(|(node, role)| rows[line.position(node)] = role);
    Array::from_bits(Element::I16, vec![length, 4], rows.iter().flatten().map(|&part| part as u64))
}

/// The constants that a program's code adds to those of its graph.
#[derive(Clone, Default)]
pub struct Tables {
    pub constants: Vec<Constant>,
}

impl Tables {
    /// The address of a constant, which is stored once however often it is asked for.
    pub fn constant(&mut self, linker: &mut Linker, array: Array, layout: Layout) -> u32 {
        if let Some(known) = self.constants.iter().find(|known| known.array == array && known.storage.layout == layout)
        {
            return known.storage.address;
        }
        let bytes = Tensor { layout: Some(layout), ..Tensor::new(array.element, array.shape.clone()) }.tile_bytes();
        let address = linker.reserve(bytes as u32 / 4);
        self.constants.push(Constant { array, storage: Storage { layout, address } });
        address
    }
}
