//! One plan for each kind of step. A plan says which channels its op needs, how much scratch, how many cycles it takes,
//! and writes its code. The partitioner, `route`, `allocate`, the predictor and `codegen` all ask the same plan, and so agree.
//!
//! A step consumes all that it sends and completes with any amount of buffering, so a program needs no barrier and cannot
//! deadlock. Constants in the cycles count the instructions of the code beside them, unless they say otherwise.

pub mod all_gather;
pub mod all_to_all;
pub mod context;
pub mod exchange;
pub mod inset;
pub mod local;
pub mod lookup;
pub mod multicast;
pub mod overlap;
pub mod reblock;
pub mod reduce;
pub mod rotate;
pub mod shift;
pub mod spatial;
pub mod summa;
pub mod traffic;
pub mod transfer;
pub mod transpose;

use waferc_ir::dist::Placed;
use waferc_ir::{Axis, Move, Pattern, Range};
use waferc_partition::Reshard;

use self::all_gather::{AllGather, Collect};
use self::all_to_all::AllToAll;
use self::exchange::Exchange;
use self::local::Narrow;
use self::multicast::Multicast;
use self::reblock::Reblock;
use self::shift::{HaloOptions, Shift};
use self::traffic::Traffic;
use self::transpose::Transpose;
use crate::asm::{Asm, Val};
use crate::machine::Machine;
use crate::tile::Tile;
use crate::writer::Writer;

/// The instructions that call a line collective and open its streams.
pub const CALL: f64 = 12.0;
/// The instructions that open a kernel's streams.
pub const KERNEL_SETUP: f64 = 10.0;
/// The instructions that open the two streams of one transfer and wait for it, averaged over senders and receivers.
pub const TRANSFER: f64 = 8.5;

pub trait Step {
    /// What the artifact calls it.
    fn name(&self) -> &'static str;

    /// Its algorithm in words, for reports. It is empty where the name says it all.
    fn algorithm(&self) -> String {
        String::new()
    }

    /// The channels that it uses, of those that the machine has. It can always do with the hops alone.
    fn channels(&self) -> Vec<Pattern> {
        Vec::new()
    }

    fn scratch_bytes(&self) -> usize {
        0
    }

    /// The cycles from the start of its first PE to the end of its last. They are infinite if the target cannot run it.
    fn cycles(&self) -> f64;

    fn timing(&self) -> Timing {
        Timing::Local
    }

    /// The words that one run of it moves. Where data decides, none are counted.
    fn traffic(&self) -> Traffic {
        Traffic::default()
    }

    fn write(&self, writer: &mut Writer<'_>, asm: &mut Asm, tiles: Tiles<'_>);
}

/// Where a step's operands, results and scratch lie.
#[derive(Clone, Copy)]
pub struct Tiles<'a> {
    pub operands: &'a [Tile<'a>],
    pub results: &'a [Tile<'a>],
    pub scratch: Val,
}

/// How the PEs of a step wait for each other.
pub enum Timing {
    /// Each PE that holds a result works by itself.
    Local,
    /// The PEs of each line along these axes start together.
    Together(Vec<Axis>),
    /// Words run along each line, from a root or to it. A PE is `busy` only while they pass.
    Wave { axis: Axis, root: usize, inward: bool, busy: f64 },
}

/// The two tensors of a step that has one operand and one result, and the machine that it runs on.
#[derive(Clone, Copy)]
pub struct Unary<'a> {
    pub machine: &'a Machine<'a>,
    pub from: Placed<'a>,
    pub to: Placed<'a>,
}

/// Plans a step that only changes a tensor's layout, and hands it to `ask`.
pub fn reshard<T>(kind: Reshard, on: Unary<'_>, ask: impl FnOnce(&dyn Step) -> T) -> T {
    let Unary { machine, from, to } = on;
    let whole = || Move { fill: None, pieces: vec![from.shape.iter().map(|&size| Range::new(size, 0, 0)).collect()] };
    match kind {
        Reshard::Multicast(axis) => ask(&Multicast { on, axis, is_rooted: false }),
        Reshard::Collect(axis) => ask(&Collect { on, axis, group: None }),
        Reshard::Reblock(axis) => ask(&Reblock::new(on, axis)),
        Reshard::AllGather(axis) => ask(&AllGather::new(on, axis)),
        Reshard::AllToAll(axis) => ask(&AllToAll::new(on, axis)),
        Reshard::Transpose => ask(&Transpose(on)),
        Reshard::Narrow => ask(&Narrow(on)),
        Reshard::Halo => {
            ask(&Shift { machine, moved: &whole(), operands: &[from], result: to, options: HaloOptions::default() })
        }
        Reshard::Exchange => ask(&Exchange { machine, moved: None, operands: &[from], result: to }),
    }
}
