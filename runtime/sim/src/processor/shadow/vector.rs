//! Issues vector instructions: their time follows from their descriptors alone.

use waferc_fabric::isa::{LaneOp, Operation, Place};
use waferc_fabric::routing::Flow;

use super::transfer::{End, RESULT, Transfer};
use super::{Code, Detail, Processor, Shadow, Stop};
use crate::processor::program::Decoded;
use crate::processor::stream::Kind;
use crate::processor::vector::{Places, steps, width};
use crate::processor::{Program, Violation};

/// A longer fill mostly starts a sum, and seldom steers.
const LONGEST_FILL: u32 = 4;

impl Shadow {
    /// A queue may be used if it is bound, and no microthread has it.
    #[inline(always)]
    pub(super) fn check_queue(&self, transfers: &[Transfer], flow: Flow, queue: u8) -> Result<(), Violation> {
        self.state.color(flow, queue).ok_or(Violation::Unbound(flow, queue))?;
        self.check_queue_is_free(transfers, flow, queue)
    }

    #[inline(always)]
    pub(super) fn check_queue_is_free(&self, transfers: &[Transfer], flow: Flow, queue: u8) -> Result<(), Violation> {
        if self.busy[flow as usize] >> queue & 1 == 0 {
            return Ok(());
        }
        let has_it = |(thread, it): &(u8, &Transfer)| {
            self.state.in_flight >> thread & it.queues()[flow as usize] >> queue & 1 == 1
        };
        let (thread, other) = (0..).zip(&transfers[1..]).find(has_it).map_or((0, 0), |(thread, it)| (thread, it.index));
        Err(Violation::QueueBusy { flow, queue, thread, other })
    }
}

/// The steps of some elements in streams whose dimension 0 has these lengths, each of which divides the elements.
#[inline(always)]
fn count_steps(elements: u32, runs: [u32; 4], rate: u32) -> u32 {
    let shortest = runs.into_iter().min().unwrap_or(elements);
    if shortest == elements || rate == 1 {
        return steps(elements, rate);
    } else if runs.iter().all(|run| run % shortest == 0) {
        return elements / shortest * steps(shortest, rate);
    }
    let (mut done, mut all) = (0, 0);
    while done < elements {
        let stretch = runs.into_iter().map(|run| run - done % run).min().unwrap_or(1);
        (done, all) = (done + stretch, all + steps(stretch, rate));
    }
    all
}

impl Processor<'_> {
    /// Does an instruction on memory alone and returns its cycles beyond the issue, or readies a transfer.
    #[inline(always)]
    pub(super) fn issue(
        &mut self,
        (program, code): (&Program, &Code),
        decoded: &Decoded,
        op: Operation,
        places: &Places,
        thread: Option<u8>,
    ) -> Result<Option<u64>, Stop> {
        let shadow = &*self.shadow;
        if let Some(thread) = thread.filter(|thread| shadow.state.in_flight >> thread & 1 == 1) {
            return Err(Violation::ThreadBusy(thread).into());
        }
        let (mut elements, mut runs, mut register, mut written) = (None, [u32::MAX; 4], None, None);
        let (mut inputs, mut output, mut is_unit, mut is_paired) =
            ([None::<(u8, bool)>; 2], None, true, decoded.rate >= 2);
        let (mut is_clear, mut reads_memory) =
            (code.detail == Detail::All || op.op == LaneOp::Move || !op.lane.is_float() && !op.to.is_float(), false);
        for (at, place) in places.iter().enumerate() {
            let desc = match *place {
                None => continue,
                Some(Place::Reg(reg)) => {
                    register = shadow.get(reg);
                    is_clear &= register.is_some() || at == RESULT;
                    continue;
                }
                Some(Place::Stream(desc)) if shadow.vague[1] >> desc.0 & 1 == 1 => {
                    return Err(Stop::Steered("the length or the stride of a stream"));
                }
                Some(Place::Stream(desc)) => desc.0,
            };
            let (stream, width) = (&self.descriptors[usize::from(desc)], width(op, at));
            let count = stream.elements()?;
            match stream.kind {
                Kind::Closed => return Err(Violation::Closed(desc).into()),
                Kind::Memory if count == 0 => {}
                Kind::Memory => {
                    (runs[at], is_unit) = (stream.lengths[0], is_unit && stream.strides[0] == 1);
                    is_paired &= runs[at].is_multiple_of(2) || runs[at] == count;
                    let is_placed = shadow.vague[0] >> desc & 1 == 0;
                    let hull = is_placed.then(|| stream.hull(width, program.region.data_bytes as usize)).transpose()?;
                    hull.iter().for_each(|hull| self.loops.touch(&shadow.memory, hull.clone()));
                    if at == RESULT {
                        written = Some((hull, desc));
                    } else {
                        (is_clear, reads_memory) =
                            (is_clear && hull.is_some_and(|hull| shadow.memory.has_any(hull)), true);
                    }
                }
                kind if (kind == Kind::Output) != (at == RESULT) => return Err(Violation::WrongWay(desc).into()),
                _ if stream.packed && width != 2 => return Err(Violation::NotPackable(desc).into()),
                kind => {
                    let (own, flow) = (
                        Some((stream.queue, stream.packed)),
                        if kind == Kind::Input { Flow::Input } else { Flow::Output },
                    );
                    if count > 0 {
                        shadow.check_queue(self.transfers, flow, stream.queue)?;
                    }
                    match inputs[0] {
                        _ if at == RESULT => output = own,
                        Some((first, _)) if first != stream.queue => inputs[1] = own,
                        Some(_) if !places[..at].contains(place) => {
                            return Err(Violation::QueueTwice(stream.queue).into());
                        }
                        _ => inputs[0] = own,
                    }
                    is_paired &= stream.packed;
                }
            }
            if let Some(other) = elements.replace(count).filter(|&other| other != count) {
                return Err(Violation::Mismatched(other, count).into());
            }
        }
        let (elements, uses_fabric) = (elements.unwrap_or(0), inputs[0].or(output).is_some());
        if thread.is_some() && !uses_fabric {
            return Err(Violation::NoQueue.into());
        }
        is_clear &= reads_memory
            || inputs[0].is_some()
            || code.keeps_fill[shadow.state.pc as usize]
            || elements <= LONGEST_FILL;
        let is_followed = is_clear && (reads_memory || inputs[0].is_none());
        match written {
            Some((None, _)) => self.write_anywhere(code),
            Some((Some(hull), desc)) if !is_followed && self.shadow.memory.has_any(hull.clone()) => {
                self.forget(desc, width(op, RESULT))
            }
            _ => {}
        }
        let accumulator = if let Some(Place::Reg(reg)) = places[RESULT] { Some(reg) } else { None };
        if uses_fabric || is_clear {
            self.loops.abandon();
            let ends = is_clear.then(|| self.ends(op, places, inputs, elements));
            let transfer = &mut self.transfers[thread.map_or(0, |thread| usize::from(thread) + 1)];
            (transfer.left, transfer.elements, transfer.cursor, transfer.step_cycles) =
                (elements, elements, 0, decoded.step_cycles);
            (transfer.inputs, transfer.output, transfer.paired) = (inputs, output, is_paired && is_unit);
            (transfer.is_clear, transfer.is_followed, transfer.accumulator) = (is_clear, is_followed, accumulator);
            (transfer.index, transfer.op, transfer.register, transfer.halves) =
                (self.shadow.state.pc, op, register, Default::default());
            ends.into_iter().for_each(|ends| transfer.ends = ends);
            if let Some(thread) = thread {
                self.shadow.state.in_flight |= 1 << thread;
                self.shadow.busy = [0, 1].map(|flow| self.shadow.busy[flow] | transfer.queues()[flow]);
            } else if !uses_fabric {
                (0..elements).for_each(|_| _ = transfer.element(&mut self.shadow.memory, Default::default()));
                register = transfer.register;
            }
        }
        crate::processor::vector::step_descriptors(self.descriptors, places);
        if uses_fabric {
            return Ok(None);
        }
        accumulator.into_iter().for_each(|reg| self.shadow.set(reg, register.filter(|_| is_clear || elements == 0)));
        let (runs, rate) = (runs.map(|run| run.min(elements)), if is_unit { decoded.rate } else { 1 });
        Ok(Some(u64::from(count_steps(elements, runs, rate)) * u64::from(decoded.step_cycles)))
    }

    /// The streams of an instruction that has been checked.
    fn ends(&self, op: Operation, places: &Places, inputs: [Option<(u8, bool)>; 2], elements: u32) -> [End; 4] {
        std::array::from_fn(|at| match places[at] {
            Some(Place::Reg(_)) => End::Register,
            Some(Place::Stream(desc)) => match &self.descriptors[usize::from(desc.0)] {
                stream if stream.kind != Kind::Memory => {
                    End::Queue(usize::from(inputs[0].is_some_and(|it| it.0 != stream.queue)))
                }
                _ if elements == 0 || self.shadow.vague[0] >> desc.0 & 1 == 1 => End::Nothing,
                stream => stream.pattern(width(op, at), usize::MAX / 2).map_or(End::Nothing, End::Memory),
            },
            None => End::Nothing,
        })
    }

    /// Forgets the elements of a stream, and not what lies between them.
    #[inline(never)]
    fn forget(&mut self, desc: u8, width: usize) {
        let stream = &self.descriptors[usize::from(desc)];
        let (Ok(pattern), Ok(elements)) = (stream.pattern(width, usize::MAX / 2), stream.elements()) else { return };
        let run = if pattern.is_unit_stride() { pattern.lengths[0] } else { 1 };
        for address in (0..elements).step_by(run as usize).map(|first| pattern.address(first)) {
            self.shadow.memory.forget(address..address + run * pattern.width);
        }
    }
}
