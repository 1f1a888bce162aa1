//! Finds the runs of multiply-adds whose descriptors can stay in their registers, where each starts in about three cycles.

use std::collections::{BTreeMap, BTreeSet};

use waferc_fabric::isa::{Desc, Field, Inst, LaneOp, Place};

use super::flow::Flow;
use super::parts::Parts;
use super::streams::{Port, Streams, Value};

/// The descriptor registers of each file that an export takes, from number 1. The rest are left to `cslc`.
const REGISTERS: usize = 4;

#[derive(Default)]
pub struct Held {
    /// The register of each multiply-add in a run.
    pub registers: BTreeMap<usize, usize>,
    /// By instruction, the first multiply-adds of the runs that are loaded just before it; and those that are loaded before the
    /// loop that it is the head of.
    pub loads: BTreeMap<usize, Vec<usize>>,
    pub loop_loads: BTreeMap<usize, Vec<usize>>,
}

/// A multiply-add's result, addend and factor, with the bytes of their elements, and its number.
pub fn operands(inst: Inst) -> Option<([(Desc, usize); 3], Place)> {
    let Inst::Vector { op, dst: Place::Stream(sum), sources: [Some(a), Some(b), Some(Place::Stream(addend))], .. } =
        inst
    else {
        return None;
    };
    let ((Place::Stream(factor), number @ Place::Reg(_)) | (number @ Place::Reg(_), Place::Stream(factor))) = (a, b)
    else {
        return None;
    };
    let streams = [(sum, op.to.bytes()), (addend, op.to.bytes()), (factor, op.lane.bytes())];
    (op.op == LaneOp::MulAdd && op.lane.is_float()).then_some((streams, number))
}

impl Held {
    pub fn of(flow: &Flow, streams: &Streams, parts: &Parts) -> Self {
        let (mut held, mut sources) = (Self::default(), BTreeMap::<usize, usize>::new());
        (0..flow.code.len()).filter_map(|at| flow.target(at)).for_each(|to| *sources.entry(to).or_default() += 1);
        let ends =
            (0..flow.code.len()).filter(|&at| flow.target(at).is_some() || flow.called(at).is_some()).map(|at| at + 1);
        let starts =
            BTreeSet::from_iter(ends.chain(sources.keys().chain(&parts.starts).copied()).chain([flow.code.len()]));
        for &[start, end] in Vec::from_iter(starts).array_windows().filter(|block| flow.is_reached[block[0]]) {
            // Only the instruction before it enters such a loop.
            let repeats = flow.target(end - 1) == Some(start) && sources[&start] == 1 && !parts.starts.contains(&start);
            let mut free = 1..=REGISTERS;
            for first in start..end {
                let Some(own) = suited(flow, streams, first).filter(|_| !held.registers.contains_key(&first)) else {
                    continue;
                };
                let is_member = |&at: &usize| suited(flow, streams, at) == Some(own);
                let disturbs =
                    |at: &usize| !is_member(at) && flow.code[*at].descriptors().any(|desc| own.contains(&desc));
                let run = Vec::from_iter((first..end).take_while(|at| !disturbs(at)).filter(is_member));
                let stays = repeats && !(start..end).any(|at| disturbs(&at));
                let Some(register) = (stays || run.len() > 1).then(|| free.next()).flatten() else { continue };
                held.registers.extend(run.into_iter().map(|at| (at, register)));
                if stays { held.loop_loads.entry(start) } else { held.loads.entry(first) }.or_default().push(first);
            }
        }
        held
    }
}

/// How a held stream moves from one multiply-add to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    Stays,
    /// It goes on from where it ends, which its register does by itself.
    Continues,
    Jumps,
}

pub fn motion(streams: &Streams, at: usize, desc: Desc, inst: Inst) -> Motion {
    let (stream, mut all) = (streams.get(at, desc), operands(inst).into_iter().flat_map(|it| it.0));
    let bytes = all.find(|own| own.0 == desc).map_or(0, |own| own.1 as i32);
    match [Field::Length(0), Field::Stride(0), Field::Step].map(|field| stream.get(field)) {
        _ if !stream.steps() => Motion::Stays,
        [Value::Known(length), Value::Known(stride), Value::Known(step)]
            if step == length.wrapping_mul(stride * bytes) =>
        {
            Motion::Continues
        }
        _ => Motion::Jumps,
    }
}

/// The descriptors of a multiply-add whose streams are rows in memory.
fn suited(flow: &Flow, streams: &Streams, at: usize) -> Option<[Desc; 3]> {
    let all = operands(flow.code[at])?.0.map(|stream| stream.0);
    let is_row = |&desc: &Desc| {
        let stream = streams.get(at, desc);
        stream.ports() == [Port::Memory]
            && (stream.rank(), stream.get(Field::Length(0)) == Value::Known(0)) == (1, false)
            && matches!(stream.get(Field::Stride(0)), Value::Known(-128..=127))
    };
    all.iter().all(is_row).then_some(all)
}
