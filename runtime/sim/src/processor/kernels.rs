//! Lane operations on the host's SIMD unit.
//!
//! Every kernel is [`Operation::apply`] in a loop. The common operations are compiled with the operation constant, so
//! they vectorise and still give that function's bits.

use multiversion::multiversion;
use waferc_fabric::isa::{Lane, LaneOp, Operation};

use super::stream::{load, store};

/// The elements that are read before any of them is written.
const BLOCK: usize = 8;

/// Evenly spaced elements, or the instruction's register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Run {
    pub address: u32,
    /// In bytes.
    pub stride: i32,
}

impl Run {
    pub const REGISTER: Self = Self { address: u32::MAX, stride: 0 };

    #[inline(always)]
    fn is_register(self) -> bool {
        self.address == u32::MAX
    }

    #[inline(always)]
    fn at(self, index: usize) -> usize {
        self.address.wrapping_add((index as u32).wrapping_mul(self.stride as u32)) as usize
    }

    /// Whether writing this run may change an element of `source` that is read later.
    #[inline(always)]
    fn feeds(self, width: usize, source: Self, source_width: usize, count: usize) -> bool {
        let bounds = |run: Self, width| {
            let (first, last) = (run.at(0), run.at(count - 1));
            (first.min(last), first.max(last) + width)
        };
        let ((low, end), (other_low, other_end)) = (bounds(self, width), bounds(source, source_width));
        low < other_end && other_low < end && (self != source || self.stride == 0 || width != source_width)
    }

    #[inline(always)]
    fn read(self, memory: &[u8], index: usize, width: usize, register: u32) -> u32 {
        if self.is_register() { register } else { load(memory, self.at(index), width) }
    }

    #[inline(always)]
    fn read_block(self, memory: &[u8], first: usize, width: usize, register: u32) -> [u32; BLOCK] {
        let mut block = [0; BLOCK];
        if self.stride == width as i32 {
            let bytes = &memory[self.at(first)..][..BLOCK * width];
            for (index, value) in block.iter_mut().enumerate() {
                *value = load(bytes, index * width, width);
            }
        } else if self.stride == 0 {
            block = [self.read(memory, 0, width, register); BLOCK];
        } else {
            block = self.gather(memory, first, width);
        }
        block
    }

    #[inline(never)]
    fn gather(self, memory: &[u8], first: usize, width: usize) -> [u32; BLOCK] {
        std::array::from_fn(|index| load(memory, self.at(first + index), width))
    }

    #[inline(always)]
    fn write_block(self, memory: &mut [u8], first: usize, width: usize, block: [u32; BLOCK]) {
        if self.stride == width as i32 {
            let bytes = &mut memory[self.at(first)..][..BLOCK * width];
            for (index, value) in block.into_iter().enumerate() {
                store(bytes, index * width, width, value);
            }
        } else {
            self.scatter(memory, first, width, block);
        }
    }

    #[inline(never)]
    fn scatter(self, memory: &mut [u8], first: usize, width: usize, block: [u32; BLOCK]) {
        (first..).zip(block).for_each(|(index, value)| store(memory, self.at(index), width, value));
    }
}

/// One or more elements of a vector instruction. `runs` holds the three sources, then the result.
pub struct Row {
    pub runs: [Run; 4],
    pub count: u32,
    pub register: u32,
}

/// The code for one operation.
#[derive(Clone, Copy)]
pub struct Kernel {
    pub one: fn(Operation, u32, u32, u32) -> u32,
    /// Returns the register's new value.
    pub row: fn(Operation, &mut [u8], &Row) -> u32,
}

#[inline(always)]
fn compute_row(operation: Operation, memory: &mut [u8], row: &Row) -> u32 {
    let Row { runs: [a, b, c, result], count, mut register } = *row;
    let (count, from, to) = (count as usize, operation.lane.bytes(), operation.to.bytes());
    let (has_b, has_c) = (!is_unary(operation.op), operation.op == LaneOp::MulAdd);
    let mut done = 0;
    let is_dense = |run: Run| run.stride == from as i32;
    if has_c && operation.to == Lane::F32 && c.is_register() && result.is_register() && is_dense(a) && is_dense(b) {
        return dot(operation.lane, [a, b].map(|run| &memory[run.at(0)..][..count * from]), register);
    } else if count >= BLOCK
        && !(result.is_register()
            || result.feeds(to, a, from, count)
            || has_b && result.feeds(to, b, from, count)
            || has_c && result.feeds(to, c, to, count))
    {
        while done + BLOCK <= count {
            let mut block = a.read_block(memory, done, from, register);
            let b = if has_b { b.read_block(memory, done, from, register) } else { [0; BLOCK] };
            let c = if has_c { c.read_block(memory, done, to, register) } else { [0; BLOCK] };
            for index in 0..BLOCK {
                block[index] = operation.apply(block[index], b[index], c[index]);
            }
            result.write_block(memory, done, to, block);
            done += BLOCK;
        }
    }
    for index in done..count {
        let b = if has_b { b.read(memory, index, from, register) } else { 0 };
        let c = if has_c { c.read(memory, index, to, register) } else { 0 };
        let value = operation.apply(a.read(memory, index, from, register), b, c);
        if result.is_register() { register = value } else { store(memory, result.at(index), to, value) }
    }
    register
}

/// Adds the products of two runs of floats to an f32, one by one. A NaN stays one, so only the last is made the usual one.
#[inline(always)]
fn dot(lane: Lane, [a, b]: [&[u8]; 2], register: u32) -> u32 {
    let (width, mut sum) = (lane.bytes(), f32::from_bits(register));
    let (mut a, mut b) = (a.chunks_exact(BLOCK * width), b.chunks_exact(BLOCK * width));
    for (a, b) in a.by_ref().zip(b.by_ref()) {
        let (mut products, mut are_exact) = ([0.0; BLOCK], width == 2);
        for (at, product) in products.iter_mut().enumerate() {
            let (a, b) = (lane.float(load(a, at * width, width)), lane.float(load(b, at * width, width)));
            *product = a * b;
            are_exact &=
                (product.abs() < f32::INFINITY) & ((product.abs() > f32::MIN_POSITIVE) | (a == 0.0) | (b == 0.0));
        }
        // The product of 16-bit floats fits an f32 unless it leaves its range, and the host adds sooner than it fuses.
        if are_exact {
            for product in products {
                sum += product;
            }
        } else {
            sum = fused(lane, [a, b], sum);
        }
    }
    Lane::F32.round(fused(lane, [a.remainder(), b.remainder()], sum))
}

#[inline(always)]
fn fused(lane: Lane, [a, b]: [&[u8]; 2], mut sum: f32) -> f32 {
    let width = lane.bytes();
    for at in 0..a.len() / width {
        sum = lane.float(load(a, at * width, width)).mul_add(lane.float(load(b, at * width, width)), sum);
    }
    sum
}

#[inline(always)]
fn is_unary(op: LaneOp) -> bool {
    op.arity() == 1
}

const fn operation(op: usize, lane: usize, to: usize) -> Operation {
    match (LaneOp::from_repr(op), Lane::from_repr(lane), Lane::from_repr(to)) {
        (Some(op), Some(lane), Some(to)) => Operation { op, lane, to },
        _ => panic!("the numbers come from these enums"),
    }
}

fn fixed_one<const OP: usize, const LANE: usize, const TO: usize>(_: Operation, a: u32, b: u32, c: u32) -> u32 {
    const { operation(OP, LANE, TO) }.apply(a, b, c)
}

#[multiversion(targets("x86_64+avx2+fma+f16c"))]
fn fixed_row<const OP: usize, const LANE: usize, const TO: usize>(_: Operation, memory: &mut [u8], row: &Row) -> u32 {
    compute_row(const { operation(OP, LANE, TO) }, memory, row)
}

impl Kernel {
    pub fn of(operation: Operation) -> Self {
        use Lane::*;
        use LaneOp::*;
        macro_rules! fixed {
            ($($lane:ident -> $to:ident: $($op:ident)+;)+) => {
                match (canonical(operation)) {
                    $($(Operation { op: $op, lane: $lane, to: $to } => Self {
                        one: fixed_one::<{ $op as usize }, { $lane as usize }, { $to as usize }>,
                        row: fixed_row::<{ $op as usize }, { $lane as usize }, { $to as usize }>,
                    },)+)+
                    _ => Self { one: Operation::apply, row: compute_row },
                }
            };
        }
        fixed! {
            F32 -> F32: Add Sub Mul MulAdd Div Sqrt Min Max Abs Floor Round;
            F32 -> I32: Eq Ne Lt Le Convert;
            F32 -> U8: Eq Ne Lt Le;
            F32 -> BF16: Convert;
            F32 -> F16: Convert;
            BF16 -> BF16: Add Mul;
            BF16 -> F32: MulAdd Convert;
            F16 -> F32: MulAdd Convert;
            I32 -> I32: Move Add Sub Mul MulAdd Min Max And Or Xor Shl Shr Eq Ne Lt Le;
            I32 -> F32: Convert;
            U32 -> U32: Shr Lt;
            U16 -> U16: Move;
            U8 -> U8: Move And Or Xor;
            U8 -> I32: Convert;
            I8 -> I32: Convert;
        }
    }
}

/// An operation with the same results, so that fewer kernels serve.
fn canonical(Operation { op, lane, to }: Operation) -> Operation {
    use Lane::*;
    use LaneOp::*;
    let (lane, to) = match (op, lane, to) {
        (Move | And | Or | Xor, F32 | U32, _) | (Add | Sub | Mul | MulAdd | Shl, U32, _) => (I32, I32),
        (Move, F16 | BF16, _) => (U16, U16),
        (Eq | Ne, U32, F32 | I32 | U32) => (I32, I32),
        (Eq | Ne | Lt | Le, F32 | I32, F32 | U32) | (Convert, U8 | I8, U32) => (lane, I32),
        _ => (lane, to),
    };
    Operation { op, lane, to }
}
