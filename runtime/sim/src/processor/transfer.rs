//! A vector instruction with a queue among its streams. It advances in steps, and a step moves at most one word of
//! each queue.

use bytemuck::Zeroable;
use waferc_fabric::isa::{Lane, LaneOp, Operation};

use super::kernels::Kernel;
use super::stream::{Kind, Walk, load, store};

/// A stream of a transfer.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct End {
    pub kind: Kind,
    pub queue: u8,
    pub packed: bool,
    /// The half of a packed word that lies between two steps.
    pub half: u16,
    pub walk: Walk,
}

#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    /// The elements still to do.
    pub left: u32,
    /// The cycles for which a step holds the datapath.
    pub step_cycles: u32,
    /// The instruction's index.
    pub index: u32,
    pub(super) operation: Operation,
    pub(super) kernel: Kernel,
    /// The register's value: as it was at issue, or as accumulated.
    pub(super) register: u32,
    pub(super) accumulator: Option<u8>,
    /// What each operand is: 0 for the register, or 1 more than its place in `sources`.
    pub(super) operands: [u8; 3],
    /// Whether a step does two elements. Then every queue is packed.
    pub(super) paired: bool,
    /// Whether an odd number of elements is done.
    pub(super) odd: bool,
    pub(super) sources: [End; 2],
    pub(super) result: End,
}

/// The queues that a step takes a word from, and gives one to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Needs {
    pub inputs: [Option<u8>; 2],
    pub output: Option<u8>,
}

impl Transfer {
    pub(super) fn new(operation: Operation, kernel: Kernel) -> Self {
        Self {
            left: 0,
            step_cycles: 1,
            index: 0,
            operation,
            kernel,
            register: 0,
            accumulator: None,
            operands: [0; 3],
            paired: false,
            odd: false,
            sources: [End::zeroed(); 2],
            result: End::zeroed(),
        }
    }

    pub fn idle() -> Self {
        let operation = Operation::new(LaneOp::Move, Lane::I32);
        Self::new(operation, Kernel::of(operation))
    }

    #[inline(always)]
    pub fn needs(&self) -> Needs {
        let input = |end: &End| (end.kind == Kind::Input && !(end.packed && self.odd)).then_some(end.queue);
        let result = &self.result;
        let gives = result.kind == Kind::Output && (!result.packed || self.paired || self.odd || self.left == 1);
        Needs { inputs: [input(&self.sources[0]), input(&self.sources[1])], output: gives.then_some(result.queue) }
    }

    /// Its queue, if it only copies words from there to consecutive memory, and has several more in a row.
    #[inline(always)]
    pub fn stores_queue(&self) -> Option<u8> {
        let (source, Walk { run, pattern, .. }) = (&self.sources[0], &self.result.walk);
        let stores =
            self.operation.op == LaneOp::Move && source.kind == Kind::Input && self.result.kind == Kind::Memory;
        (stores && pattern.width == 4 && pattern.strides[0] == 4 && *run > 1).then_some(source.queue)
    }

    /// Takes all but the last of those words as done, and returns their address and their count.
    pub fn skip_run(&mut self) -> (u32, u32) {
        let count = self.result.walk.run.min(self.left) - 1;
        self.left -= count;
        (self.result.walk.take(count), count)
    }

    /// Takes the words that [`Self::needs`] asked for, and returns the one to give, if it named an output.
    #[inline(always)]
    pub fn step(&mut self, memory: &mut [u8], words: [u32; 2]) -> u32 {
        let word = self.element(memory, words);
        if self.paired && self.left > 0 { self.second_element(memory) } else { word }
    }

    #[inline(never)]
    fn second_element(&mut self, memory: &mut [u8]) -> u32 {
        self.element(memory, [0; 2])
    }

    #[inline(always)]
    fn element(&mut self, memory: &mut [u8], words: [u32; 2]) -> u32 {
        let mut values = [self.register, 0, 0, 0];
        for (index, end) in self.sources.iter_mut().enumerate() {
            values[index + 1] = match end.kind {
                Kind::Closed => break,
                Kind::Memory => load(memory, end.walk.take(1) as usize, end.walk.pattern.width as usize),
                _ if end.packed && self.odd => end.half.into(),
                _ => {
                    end.half = (words[index] >> 16) as u16;
                    words[index]
                }
            };
        }
        let [a, b, c] = self.operands;
        let operand = |place: u8| values[usize::from(place & 3)];
        let mut value = (self.kernel.one)(self.operation, operand(a), operand(b), operand(c));
        let end = &mut self.result;
        match end.kind {
            Kind::Closed => self.register = value,
            Kind::Memory => store(memory, end.walk.take(1) as usize, end.walk.pattern.width as usize, value),
            _ if !end.packed => {}
            _ if self.odd => value = value << 16 | u32::from(end.half),
            _ => (end.half, value) = (value as u16, value & 0xffff),
        }
        self.odd = !self.odd;
        self.left -= 1;
        value
    }
}
