//! Which operations of a core have a vector form, and what each instruction costs.
//!
//! Every instruction exists on every target. One with no vector form is a scalar loop, and is priced as one.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{Display, IntoEnumIterator};

use super::Target;
use crate::isa::{Lane, LaneOp, Operation, Place};

/// On wse3 only so many of the colours that the SDK leaves can switch.
pub const SWITCHING_COLORS: usize = 14;

/// The machine whose CSL a target keeps to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Csl {
    /// The target has waferc's whole instruction set.
    #[default]
    None,
    Wse2,
    Wse3,
}

/// A target's operations and their costs. By default each has a vector form, and control takes a cycle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Core {
    pub csl: Csl,
    /// Unless it is empty, the only operations with a vector form, and their elements a cycle at unit stride.
    pub vector_rates: OperationTable,
    /// The cycles of the scalar operations that do not take the usual time.
    pub scalar_costs: OperationTable,
    /// What a scalar loop pays for each element beside its operation: for the trip, and for each stream.
    pub loop_cycles: [u32; 2],
    /// Unless it is 0, the cycles of each element that a vector instruction accumulates into a register.
    pub accumulate_cycles: u32,
    /// Unless it is 0, what every vector instruction but a multiply-add takes to issue.
    pub slow_issue_cycles: u32,
    /// For a branch that is not taken, and for one that is. A jump, a call and a return are taken.
    pub branch_cycles: [u32; 2],
    /// For a wait on a microthread that has been started.
    pub wait_cycles: u32,
}

impl Default for Core {
    fn default() -> Self {
        Self {
            csl: Csl::None,
            vector_rates: OperationTable::default(),
            scalar_costs: OperationTable::default(),
            loop_cycles: [2, 1],
            accumulate_cycles: 0,
            slow_issue_cycles: 0,
            branch_cycles: [1, 1],
            wait_cycles: 1,
        }
    }
}

/// A number for each of some operations.
///
/// A key is an op, as in `div`; an op on all lanes of a width, as in `and.16`; or one operation, as in `convert.f16.f32`. The
/// most specific key counts.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "BTreeMap<String, u32>", into = "BTreeMap<String, u32>")]
pub struct OperationTable {
    entries: BTreeMap<String, u32>,
    /// By [`index`], with 0 for those that it lacks.
    numbers: Arc<[u32]>,
}

const LANES: usize = Lane::U8 as usize + 1;

fn index(Operation { op, lane, to }: Operation) -> usize {
    (op as usize * LANES + lane as usize) * LANES + to as usize
}

/// In the order of [`index`].
fn operations() -> impl Iterator<Item = Operation> {
    LaneOp::iter()
        .flat_map(|op| Lane::iter().flat_map(move |lane| Lane::iter().map(move |to| Operation { op, lane, to })))
}

/// The keys that name an operation, the most specific first.
fn keys(operation @ Operation { op, lane, to }: Operation) -> impl Iterator<Item = String> {
    let by_width = (lane == to).then(|| format!("{op}.{}", 8 * lane.bytes()));
    [Some(operation.to_string()), by_width, Some(op.to_string())].into_iter().flatten()
}

impl From<BTreeMap<String, u32>> for OperationTable {
    fn from(entries: BTreeMap<String, u32>) -> Self {
        let number = |operation| keys(operation).find_map(|key| entries.get(&key).copied()).unwrap_or(0);
        let numbers = if entries.is_empty() { Arc::default() } else { operations().map(number).collect() };
        Self { entries, numbers }
    }
}

impl From<OperationTable> for BTreeMap<String, u32> {
    fn from(table: OperationTable) -> Self {
        table.entries
    }
}

impl PartialEq for OperationTable {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

impl std::fmt::Debug for OperationTable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.entries.fmt(f)
    }
}

impl OperationTable {
    #[inline]
    pub fn get(&self, operation: Operation) -> Option<u32> {
        self.numbers.get(index(operation)).copied().filter(|&number| number > 0)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// What is wrong with its first faulty entry.
    pub(super) fn problem(&self, most: u32) -> Option<String> {
        let exists = |key: &str| {
            let op = key.split('.').next().and_then(|op| op.parse::<LaneOp>().ok());
            operations().filter(|it| Some(it.op) == op && it.exists()).flat_map(keys).any(|known| known == key)
        };
        self.entries.iter().find_map(|(key, number)| match (exists(key), (1..=most).contains(number)) {
            (false, _) => Some(format!("has `{key}`, which is no operation: write one like div, and.16 or add.f32")),
            (_, false) => Some(format!("gives `{key}` {number}, which must be from 1 to {most}")),
            _ => None,
        })
    }
}

/// Where a vector instruction has a register in place of a stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Form {
    /// The position of that source.
    pub register: Option<usize>,
    /// Whether its result is a register.
    pub accumulates: bool,
}

impl Form {
    pub fn of<R>(dst: &Place<R>, sources: &[Option<Place<R>>]) -> Self {
        let register = sources.iter().position(|source| matches!(source, Some(Place::Reg(_))));
        Self { register, accumulates: matches!(dst, Place::Reg(_)) }
    }
}

/// The time of a vector instruction: its issue, and then steps of so many `cycles`, each of `rate` elements at unit stride.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    pub issue: u32,
    pub rate: u32,
    pub cycles: u32,
}

impl Timing {
    pub fn per_element(self, has_unit_stride: bool) -> f64 {
        f64::from(self.cycles) / f64::from(if has_unit_stride { self.rate } else { 1 })
    }
}

impl Operation {
    /// The 16-bit float formats whose meaning it needs. Moves and operations on bits need none.
    pub fn half_formats(self) -> impl Iterator<Item = Lane> {
        use LaneOp::{And, Clz, Move, Or, Popcount, Shl, Shr, Xor};
        let is_on_bits = matches!(self.op, Move | And | Or | Xor | Shl | Shr | Popcount | Clz);
        [self.lane, self.to].into_iter().filter(move |lane| !is_on_bits && matches!(lane, Lane::F16 | Lane::BF16))
    }
}

impl Target {
    /// Whether it has only what CSL has.
    pub fn keeps_to_csl(&self) -> bool {
        self.core.csl != Csl::None
    }

    /// Whether some vector instructions are scalar loops.
    pub fn has_scalar_loops(&self) -> bool {
        self.keeps_to_csl() || !self.core.vector_rates.is_empty()
    }

    pub fn has_vector_form(&self, operation: Operation, Form { register, accumulates }: Form) -> bool {
        use LaneOp::{Add, Max, Move, Mul, MulAdd, Sub};
        let is_float = operation.lane.is_float();
        let is_in_csl = || match operation.op {
            Move if accumulates => register.is_none(),
            Add | Mul | Max if accumulates => is_float && register.is_some(),
            Sub if accumulates => is_float && register == Some(0),
            _ if accumulates => false,
            MulAdd => matches!(register, Some(0 | 1)),
            Sub => is_float || register != Some(0),
            _ => true,
        };
        let rates = &self.core.vector_rates;
        (rates.is_empty() || rates.get(operation).is_some()) && (!self.keeps_to_csl() || is_in_csl())
    }

    /// Whether a microthread can run it. A scalar loop needs the main thread, but for one that only packs or unpacks bytes.
    pub fn suits_microthread(&self, operation: Operation, form: Form) -> bool {
        self.has_vector_form(operation, form) || (operation.op, operation.lane.bytes()) == (LaneOp::Move, 1)
    }

    pub fn vector_timing(&self, operation: Operation, form: Form) -> Timing {
        let Core { loop_cycles: [trip, access], accumulate_cycles, slow_issue_cycles, .. } = self.core;
        let is_slow = slow_issue_cycles > 0 && operation.op != LaneOp::MulAdd;
        let issue = if is_slow { slow_issue_cycles } else { self.issue_cycles };
        if !self.has_vector_form(operation, form) {
            let streams = operation.op.arity() - form.register.iter().count() + usize::from(!form.accumulates);
            let work = if operation.op == LaneOp::Move { 0 } else { self.operation_cycles(operation) };
            Timing { issue, rate: 1, cycles: trip + access * streams as u32 + work }
        } else if form.accumulates && accumulate_cycles > 0 {
            Timing { issue, rate: 1, cycles: accumulate_cycles }
        } else {
            Timing { issue, rate: self.rate(operation), cycles: self.step_cycles(operation.op) }
        }
    }

    /// The cycles to issue a vector instruction that is no multiply-add.
    pub fn usual_issue_cycles(&self) -> u32 {
        self.vector_timing(Operation::new(LaneOp::Move, Lane::U32), Form::default()).issue
    }

    /// The cycles of an operation on registers.
    pub fn operation_cycles(&self, operation: Operation) -> u32 {
        self.core.scalar_costs.get(operation).unwrap_or(self.step_cycles(operation.op))
    }

    fn rate(&self, operation: Operation) -> u32 {
        use LaneOp::{Add, Div, Move, Mul, MulAdd, Sqrt};
        self.core.vector_rates.get(operation).unwrap_or(match (operation.op, operation.lane.bytes(), operation.to) {
            (Div | Sqrt, ..) => 1,
            (MulAdd, 2, Lane::F32) | (Add | Move, 4, _) => self.wide_rate,
            (Add | Mul | MulAdd | Move, 2, _) => self.narrow_rate,
            _ => self.other_rate,
        })
    }

    fn step_cycles(&self, op: LaneOp) -> u32 {
        if matches!(op, LaneOp::Div | LaneOp::Sqrt) { self.divide_cycles } else { 1 }
    }
}
