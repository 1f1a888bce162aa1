//! Issues vector instructions. One on memory alone is done at once: no other instruction in flight may touch what it
//! writes, so nobody can tell.

use bytemuck::Zeroable;
use waferc_fabric::isa::{Operation, Place};
use waferc_fabric::routing::Flow;

use super::kernels::{Row, Run};
use super::program::Decoded;
use super::stream::{Kind, Pattern, Walk, check_access};
use super::transfer::{End, Transfer};
use super::{Descriptor, Processor, Violation};

/// The three sources, then the result.
pub(super) type Places = [Option<Place>; 4];
const RESULT: usize = 3;

#[inline(always)]
pub(super) fn width(op: Operation, position: usize) -> usize {
    if position < 2 { op.lane.bytes() } else { op.to.bytes() }
}

impl Processor<'_> {
    /// Does an instruction whose streams are plain runs of memory, and returns its cycles beyond the issue. Whatever
    /// is unusual is left undone, for [`Self::issue`].
    #[inline(always)]
    pub(super) fn compute_flat(&mut self, decoded: &Decoded, op: Operation, places: &Places) -> Option<u64> {
        let mut row = Row { runs: [Run::REGISTER; 4], count: 0, register: 0 };
        let mut rate = decoded.rate;
        for (position, place) in places.iter().enumerate() {
            match *place {
                None => {}
                Some(Place::Reg(reg)) => row.register = self.state.get(reg),
                Some(Place::Stream(desc)) => {
                    let (stream, width) = (&self.descriptors[usize::from(desc.0)], width(op, position));
                    let (count, stride) = (stream.lengths[0], stream.strides[0]);
                    let usual = stream.kind == Kind::Memory && !stream.nested && (1..1 << 24).contains(&count);
                    if !usual || row.count != 0 && row.count != count {
                        return None;
                    }
                    let (base, bytes) = (i64::from(stream.base), i64::from(stride) * width as i64);
                    check_access(base, width, self.memory.len()).ok()?;
                    check_access(base + bytes * i64::from(count - 1), width, self.memory.len()).ok()?;
                    (row.count, row.runs[position]) = (count, Run { address: base as u32, stride: bytes as i32 });
                    rate = if stride == 1 { rate } else { 1 };
                }
            }
        }
        let register = (decoded.kernel.row)(op, self.memory, &row);
        self.finish_vector(places, Some(register));
        Some(u64::from(steps(row.count, rate)) * u64::from(decoded.step_cycles))
    }

    /// Does an instruction on memory alone and returns its cycles beyond the issue, or readies a transfer.
    pub(super) fn issue(
        &mut self,
        decoded: &Decoded,
        op: Operation,
        places: &Places,
        thread: Option<u8>,
    ) -> Result<Option<u64>, Violation> {
        if let Some(thread) = thread.filter(|thread| self.state.in_flight >> thread & 1 == 1) {
            return Err(Violation::ThreadBusy(thread));
        }
        let (mut ends, mut elements, mut register) = ([End::zeroed(); 4], None, 0);
        for (position, place) in places.iter().enumerate() {
            match *place {
                None => {}
                Some(Place::Reg(reg)) => register = self.state.get(reg),
                Some(Place::Stream(desc)) => {
                    let count = self.open_end(desc.0, width(op, position), position == RESULT, &mut ends[position])?;
                    if let Some(other) = elements.replace(count).filter(|&other| other != count) {
                        return Err(Violation::Mismatched(other, count));
                    }
                }
            }
        }
        let elements = elements.expect("decoding requires a stream");
        if ends.iter().any(|end| matches!(end.kind, Kind::Input | Kind::Output)) {
            self.ready_transfer(decoded, op, places, &ends, (elements, register), thread)?;
            self.finish_vector(places, None);
            return Ok(None);
        }
        if thread.is_some() {
            return Err(Violation::NoQueue);
        }
        let rate = if unit_stride(&ends) { decoded.rate } else { 1 };
        let (mut row, mut left, mut cycles) = (Row { runs: [Run::REGISTER; 4], count: 0, register }, elements, 0);
        while left > 0 {
            row.count = ends.iter().filter(|end| end.kind == Kind::Memory).fold(left, |run, end| run.min(end.walk.run));
            for (run, end) in row.runs.iter_mut().zip(&mut ends).filter(|(_, end)| end.kind == Kind::Memory) {
                *run = Run { address: end.walk.take(row.count), stride: end.walk.pattern.strides[0] };
            }
            row.register = (decoded.kernel.row)(op, self.memory, &row);
            (left, cycles) = (left - row.count, cycles + steps(row.count, rate));
        }
        self.finish_vector(places, Some(row.register));
        Ok(Some(u64::from(cycles) * u64::from(decoded.step_cycles)))
    }

    /// Checks one stream, and returns its length.
    #[inline(always)]
    fn open_end(&self, desc: u8, width: usize, written: bool, end: &mut End) -> Result<u32, Violation> {
        let stream = &self.descriptors[usize::from(desc)];
        let elements = stream.elements()?;
        (end.kind, end.queue, end.packed) = (stream.kind, stream.queue, stream.packed);
        match stream.kind {
            Kind::Closed => return Err(Violation::Closed(desc)),
            Kind::Memory if elements == 0 => {}
            Kind::Memory => {
                end.walk = Walk::new(stream.pattern(width, self.memory.len())?);
                if self.state.in_flight != 0 {
                    self.check_hazards(&end.walk.pattern, written)?;
                }
            }
            kind if (kind == Kind::Output) != written => return Err(Violation::WrongWay(desc)),
            _ if stream.packed && width != 2 => return Err(Violation::NotPackable(desc)),
            _ if elements == 0 => {}
            _ => self.check_queue(if written { Flow::Output } else { Flow::Input }, stream.queue)?,
        }
        Ok(elements)
    }

    fn ready_transfer(
        &mut self,
        decoded: &Decoded,
        op: Operation,
        places: &Places,
        ends: &[End; 4],
        (elements, register): (u32, u32),
        thread: Option<u8>,
    ) -> Result<(), Violation> {
        let transfer = &mut self.transfers[thread.map_or(0, |thread| usize::from(thread) + 1)];
        *transfer = Transfer { left: elements, register, index: self.state.pc, ..Transfer::new(op, decoded.kernel) };
        let mut sources = 0;
        for (position, end) in ends[..RESULT].iter().enumerate().filter(|(_, end)| end.kind != Kind::Closed) {
            let first = &transfer.sources[0];
            if end.kind != Kind::Input || first.kind != Kind::Input || first.queue != end.queue {
                transfer.sources[sources] = *end;
                sources += 1;
            } else if !places[..position].contains(&places[position]) {
                return Err(Violation::QueueTwice(end.queue));
            }
            transfer.operands[position] = sources as u8;
        }
        transfer.result = ends[RESULT];
        if let Some(Place::Reg(reg)) = places[RESULT] {
            transfer.accumulator = Some(reg.0);
        }
        let pairs = |end: &End| match end.kind {
            Kind::Closed => true,
            Kind::Memory => end.walk.run.is_multiple_of(2) || end.walk.run == elements,
            Kind::Input | Kind::Output => end.packed,
        };
        transfer.paired = decoded.rate >= 2 && ends.iter().all(pairs) && unit_stride(ends);
        transfer.step_cycles = decoded.step_cycles;
        if transfer.result.kind == Kind::Output && elements > 0 {
            self.state.senders[usize::from(transfer.result.queue)] = self.state.pc;
        }
        self.state.in_flight |= thread.map_or(0, |thread| 1 << thread);
        Ok(())
    }

    /// Writes the accumulator, and steps each descriptor once.
    #[inline(always)]
    fn finish_vector(&mut self, places: &Places, register: Option<u32>) {
        if let (Some(Place::Reg(reg)), Some(value)) = (places[RESULT], register) {
            self.state.set(reg, value);
        }
        step_descriptors(self.descriptors, places);
    }

    fn in_flight(&self) -> impl Iterator<Item = (u8, &Transfer)> {
        (0..).zip(&self.transfers[1..]).filter(|(thread, _)| self.state.in_flight >> thread & 1 == 1)
    }

    pub(super) fn check_hazards(&self, pattern: &Pattern, written: bool) -> Result<(), Violation> {
        for (thread, transfer) in self.in_flight() {
            let sources = if written { &transfer.sources[..] } else { &[] };
            for end in sources.iter().chain([&transfer.result]).filter(|end| pattern.may_meet(&end.walk.pattern)) {
                if let Some(address) = pattern.meets(&end.walk.pattern) {
                    return Err(Violation::Hazard { address, thread, other: transfer.index });
                }
            }
        }
        Ok(())
    }

    /// A queue may be used if it is bound, and no microthread has it.
    #[inline(always)]
    pub(super) fn check_queue(&self, flow: Flow, queue: u8) -> Result<(), Violation> {
        self.state.color(flow, queue).ok_or(Violation::Unbound(flow, queue))?;
        if self.state.in_flight == 0 { Ok(()) } else { self.check_queue_is_free(flow, queue) }
    }

    pub(super) fn check_queue_is_free(&self, flow: Flow, queue: u8) -> Result<(), Violation> {
        let kind = if flow == Flow::Input { Kind::Input } else { Kind::Output };
        let uses = |end: &End| end.kind == kind && end.queue == queue;
        match self.in_flight().find(|(_, transfer)| transfer.sources.iter().any(uses) || uses(&transfer.result)) {
            Some((thread, transfer)) => Err(Violation::QueueBusy { flow, queue, thread, other: transfer.index }),
            None => Ok(()),
        }
    }
}

/// Steps each descriptor of an instruction once.
#[inline(always)]
pub(super) fn step_descriptors(descriptors: &mut [Descriptor], places: &Places) {
    let mut stepped = 0_u64;
    for place in places {
        if let Some(Place::Stream(desc)) = *place {
            let stream = &mut descriptors[usize::from(desc.0)];
            stream.base = stream.base.wrapping_add(if stepped >> desc.0 & 1 == 0 { stream.step } else { 0 });
            stepped |= 1 << desc.0;
        }
    }
}

fn unit_stride(ends: &[End; 4]) -> bool {
    ends.iter().all(|end| end.kind != Kind::Memory || end.walk.pattern.is_unit_stride())
}

#[inline(always)]
pub(super) fn steps(elements: u32, rate: u32) -> u32 {
    if rate.is_power_of_two() { (elements + rate - 1) >> rate.trailing_zeros() } else { elements.div_ceil(rate) }
}
