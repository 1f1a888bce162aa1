//! Counter-based random bits (Salmon and others, 2011), laid out as XLA lays them, so that JAX's keys give JAX's bits.

use waferc_ir::{Affine, Body, Element, Element::U32, Element::U64, Scalar, ScalarOp::*, Tensor, Value, spliced};

use super::bits::unsigned;
use super::{Emitter, Scalars, along, with};

const THREEFRY_PARITY: u64 = 0x1bd1_1bda;
const THREEFRY_ROTATIONS: [[u64; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];
const PHILOX_MULTIPLIERS: [f64; 2] = [0xd251_1f53_u32 as f64, 0xcd9e_8d57_u32 as f64];
const PHILOX_KEY_STEPS: [u64; 2] = [0x9e37_79b9, 0xbb67_ae85];
const PHILOX_ROUNDS: usize = 10;

fn halves(body: &mut Body, wide: Scalar) -> [Scalar; 2] {
    let high = body.with_bits(ShiftRightLogical, wide, 32);
    [body.convert(wide, U32), body.convert(high, U32)]
}

/// Words as elements of a type: a pair for 64 bits, else the low bits of one each.
fn as_elements(body: &mut Body, words: &[Scalar], element: Element) -> Vec<Scalar> {
    let mut one = |words: &[Scalar]| {
        let mut bits = body.convert(words[0], unsigned(element));
        if let Some(&high) = words.get(1) {
            let high = body.convert(high, U64);
            let high = body.with_bits(ShiftLeft, high, 32);
            bits = body.of(Or, bits, high);
        }
        body.bitcast(bits, element)
    };
    words.chunks(element.bytes().div_ceil(4)).map(&mut one).collect()
}

/// Threefry-2x32 with 20 rounds, on a key and a counter of 64 bits.
fn threefry(body: &mut Body, key: Scalar, counter: Scalar) -> [Scalar; 2] {
    let ([low, high], [a, b]) = (halves(body, key), halves(body, counter));
    let both = body.of(Xor, low, high);
    let keys = [low, high, body.with_bits(Xor, both, THREEFRY_PARITY)];
    let (mut a, mut b) = (body.of(Add, a, low), body.of(Add, b, high));
    for group in 1..=5 {
        for rotation in THREEFRY_ROTATIONS[(group - 1) % 2] {
            a = body.of(Add, a, b);
            let (up, down) =
                (body.with_bits(ShiftLeft, b, rotation), body.with_bits(ShiftRightLogical, b, 32 - rotation));
            let rotated = body.of(Or, up, down);
            b = body.of(Xor, a, rotated);
        }
        let key = body.with_bits(Add, keys[(group + 1) % 3], group as u64);
        (a, b) = (body.of(Add, a, keys[group % 3]), body.of(Add, b, key));
    }
    [a, b]
}

/// Adds to the low half of a number of 128 bits, and carries.
fn advanced(body: &mut Body, [low, high]: [Scalar; 2], by: Scalar) -> [Scalar; 2] {
    let sum = body.of(Add, low, by);
    let wrapped = body.of(Lt, sum, low);
    let carry = body.convert(wrapped, U64);
    [sum, body.of(Add, high, carry)]
}

impl Emitter {
    /// Merges tensors of one shape, so that along `dim` they take turns; and keeps the first `count` along it.
    fn interleave(&mut self, parts: &[Value], dim: usize, count: usize) -> Value {
        let shape = self.shape(parts[0]);
        let read = along((0..=shape.len()).filter(|&factor| factor != dim + 1));
        let reads: Vec<_> = parts.iter().map(|&part| (part, read.clone())).collect();
        let merged = self.compute(&spliced(&shape, dim, &[shape[dim], parts.len()]), &reads, |body, parts| {
            let turn = body.index(dim + 1);
            (1..parts.len()).fold(parts[0], |other, number| {
                let chosen = body.with(Eq, turn, number as f64);
                body.select(chosen, parts[number], other)
            })
        });
        let merged = self.reshape(merged, &with(&shape, dim, shape[dim] * parts.len()));
        self.slice_dim(merged, dim, 0, count)
    }

    /// The state, a key and then a counter, once `count` has been added to the counter.
    fn next_state(&mut self, state: Value, count: usize) -> Value {
        let reads = [self.whole(state), (state, vec![Affine::constant(1)])];
        self.compute(&self.shape(state), &reads, |body, params| {
            let (by, word) = (body.number(count as f64, U64), body.index(0));
            let [low, high] = advanced(body, [params[1], params[0]], by);
            let (is_key, is_low) = (body.with(Eq, word, 0.0), body.with(Eq, word, 1.0));
            let counter = body.select(is_low, low, high);
            body.select(is_key, params[0], counter)
        })
    }

    /// The next state, and bits. Elements of up to 32 bits pair up along the first even dimension, or the longest.
    pub fn threefry(&mut self, state: Value, result: &Tensor) -> [Value; 2] {
        let shape = if result.shape.is_empty() { vec![1] } else { result.shape.clone() };
        let longest = (0..shape.len()).rev().max_by_key(|&dim| shape[dim]);
        let dim = shape.iter().position(|size| size % 2 == 0).or(longest).unwrap_or(0);
        let blocks = with(&shape, dim, shape[dim].div_ceil(if result.element.bytes() == 8 { 1 } else { 2 }));
        let reads = [0, 1].map(|word| (state, vec![Affine::constant(word)]));
        let parts = self.kernel(&blocks, &reads, None, |body, state| {
            let block = body.flat_index(&blocks.iter().copied().enumerate().collect::<Vec<_>>(), U64);
            let counter = body.of(Add, state[1], block);
            let words = threefry(body, state[0], counter);
            as_elements(body, &words, result.element)
        });
        let bits = self.interleave(&parts, dim, shape[dim]);
        [self.next_state(state, blocks.iter().product()), self.reshape(bits, &result.shape)]
    }

    /// The next state, and bits from Philox-4x32. In a state of two words the key is also the counter's high half.
    pub fn philox(&mut self, state: Value, result: &Tensor) -> [Value; 2] {
        let blocks = result.elements().div_ceil(if result.element.bytes() == 8 { 2 } else { 4 });
        let reads = [1, 2 % self.shape(state)[0]].map(|word| (state, vec![Affine::constant(word as i64)]));
        let mut start = self.kernel(&[blocks], &reads, None, |body, counter| {
            let block = body.flat_index(&[(0, blocks)], U64);
            advanced(body, [counter[0], counter[1]], block).map(|half| halves(body, half)).concat()
        });
        start.extend(
            self.kernel(&[], &[(state, vec![Affine::constant(0)])], None, |body, key| halves(body, key[0]).to_vec()),
        );
        let mixed = self.repeat(0..PHILOX_ROUNDS, &start, |this, _, state| {
            let words = this.map_many(state, |body, params| {
                let mut mix = |word: usize, other: usize, key: usize| {
                    let multiplier = body.number(PHILOX_MULTIPLIERS[word / 2], U32);
                    let high = body.high_product(params[word], multiplier);
                    let high = body.of(Xor, high, params[other]);
                    [body.of(Xor, high, params[key]), body.of(Mul, params[word], multiplier)]
                };
                [mix(2, 1, 4), mix(0, 3, 5)].concat()
            });
            let step = |body: &mut Body, keys: &[Scalar]| {
                [0, 1].map(|at| body.with_bits(Add, keys[at], PHILOX_KEY_STEPS[at])).to_vec()
            };
            [words, this.map_many(&state[4..], step)].concat()
        });
        let parts = self.map_many(&mixed[..4], |body, words| as_elements(body, words, result.element));
        let bits = self.interleave(&parts, 0, result.elements());
        [self.next_state(state, blocks), self.reshape(bits, &result.shape)]
    }
}
