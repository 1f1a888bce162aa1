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
pub mod reduce;
pub mod relay;
pub mod rotate;
pub mod segments;
pub mod shift;
pub mod slice;
pub mod sparse;
pub mod spatial;
pub mod summa;
pub mod take;
pub mod traffic;
pub mod transfer;
pub mod transpose;

use waferc_ir::dist::Placed;
use waferc_ir::{Axis, Body, Move, Pattern, Range, Ring, Spread};
use waferc_partition::Reshard;

use self::all_gather::{AllGather, Collect};
use self::all_to_all::AllToAll;
use self::exchange::Exchange;
use self::local::Narrow;
use self::multicast::Multicast;
use self::reduce::Reduce;
use self::relay::Relay;
use self::rotate::Rotate;
use self::segments::Scope;
use self::shift::{HaloOptions, Shift};
use self::traffic::Traffic;
use self::transpose::Transpose;
use crate::asm::{Asm, Val};
use crate::compute::lanes::single_operation;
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

    /// About the bytes of code that it adds to a network, in which like steps share their routines. The figures are the means of ResNet-50.
    fn code_bytes(&self) -> usize {
        60
    }

    /// The bytes that its tables take for the whole program.
    fn table_bytes(&self) -> usize {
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
    /// Along each of these axes in turn, some PEs wait for words from others, which are so many cycles away. The step's cycles
    /// include the longest flight of each turn.
    Edges(Vec<(Axis, Journeys)>),
}

/// The two ends of each journey along a line, and the cycles of its flight.
pub type Journeys = Vec<([usize; 2], f64)>;

/// The two tensors of a step that has one operand and one result, and the machine that it runs on.
#[derive(Clone, Copy)]
pub struct Unary<'a> {
    pub machine: &'a Machine<'a>,
    pub from: Placed<'a>,
    pub to: Placed<'a>,
}

/// Stands for a step whose blocks are too many for a table. `codegen` refuses it.
pub struct Impossible;

impl Step for Impossible {
    fn name(&self) -> &'static str {
        "impossible"
    }

    fn cycles(&self) -> f64 {
        f64::INFINITY
    }

    fn write(&self, _: &mut Writer<'_>, _: &mut Asm, _: Tiles<'_>) {
        unreachable!("`codegen` has checked the steps");
    }
}

/// Plans a step that only changes a tensor's layout, and hands it to `ask`.
pub fn reshard<T>(kind: Reshard, on: Unary<'_>, ask: impl FnOnce(&dyn Step) -> T) -> T {
    let (Unary { machine, from, to }, ends) = (on, [on.from, on.to]);
    let scope = match kind {
        Reshard::Narrow => return ask(&Narrow(on)),
        Reshard::Exchange => return ask(&Exchange::new(machine, None, &[from], to)),
        Reshard::Reblock(axis) => {
            return ask(Relay::new(on, None, axis, None).as_ref().map_or(&Impossible, |relay| relay));
        }
        _ => Scope::new(machine, &ends),
    };
    let on @ Unary { machine, from, to } = scope.unary();
    match kind {
        Reshard::Multicast(axis) => scope.ask(&Multicast { on, axis, is_rooted: false }, ask),
        Reshard::Collect(axis) => scope.ask(&Collect { on, axis, group: None }, ask),
        Reshard::AllGather(axis) => scope.ask(&AllGather::new(on, axis), ask),
        Reshard::AllToAll(axis) => scope.ask(&AllToAll::new(on, axis), ask),
        Reshard::Transpose => scope.ask(&Transpose(on), ask),
        _ => {
            let moved =
                &Move { fill: None, pieces: vec![from.shape.iter().map(|&size| Range::new(size, 0, 0)).collect()] };
            scope.ask(&Shift::new(machine, (moved, true), &[from, to], HaloOptions::default()), ask)
        }
    }
}

/// Plans a reduction of the terms that `tensors` start with, into the sums that they end with.
pub fn reduce<T>(
    machine: &Machine<'_>,
    tensors: &[Placed<'_>],
    (axis, combine, tree): (Axis, &Body, &[usize]),
    ask: impl FnOnce(&dyn Step) -> T,
) -> T {
    if !matches!(tensors[0].layout.along(axis), Spread::Partial { .. }) {
        let on = Unary { machine, from: tensors[0], to: tensors[1] };
        let relay = single_operation(combine).and_then(|op| Relay::new(on, None, axis, Some(op)));
        return ask(relay.as_ref().map_or(&Impossible, |relay| relay));
    }
    let scope = Scope::new(machine, tensors);
    let (parts, count) = (scope.tensors(), tensors.len() / 2);
    let on = Unary { to: parts[count], ..scope.unary() };
    scope.ask(&Reduce { on, axis, combine, tree, results: &parts[count..] }, ask)
}

/// Plans a shift from the first `tensors`, which may be one, to the last.
pub fn shift<T>(
    machine: &Machine<'_>,
    tensors: &[Placed<'_>],
    (moved, is_one_source): (&Move, bool),
    options: HaloOptions,
    ask: impl FnOnce(&dyn Step) -> T,
) -> T {
    let scope = Scope::new(machine, tensors);
    scope.ask(&Shift::new(&scope.machine, (&scope.moved(moved), is_one_source), &scope.tensors(), options), ask)
}

pub fn rotate<T>(
    machine: &Machine<'_>,
    tensor: Placed<'_>,
    axis: Axis,
    ring: Ring,
    ask: impl FnOnce(&dyn Step) -> T,
) -> T {
    let ends = [tensor; 2];
    let scope = Scope::new(machine, &ends);
    scope.ask(&Rotate { machine: &scope.machine, tensor: scope.tensor(0), axis, ring }, ask)
}
