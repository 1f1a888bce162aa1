//! Batcher's bitonic network, on a run that is folded into several short dimensions.
//!
//! The steps that compare along one dimension follow each other, and are one loop: each pairs the dimension's halves and
//! interleaves them, which rotates the bits of a position (Stone). So on a mesh that dimension lies whole on each PE, every
//! comparison is local, and all-to-alls turn from one dimension to the next. All that is sorted travels as one stack of words.

use waferc_ir::{Affine, Body, Element, Range, Scalar, ScalarOp::*, Value, spliced};

use super::Order;
use crate::emit::{Emitter, Read, Scalars, along, in_place, unsigned, with};

/// A dimension stands for so many bits of a position at most. There are at least three, so that two can be split.
const MOST_BITS: usize = 6;
const FEWEST_DIMS: usize = 3;

/// The words of a number.
fn words(body: &mut Body, value: Scalar) -> Vec<Scalar> {
    match body.element(value) {
        Element::C64 => {
            [Real, Imag].map(|part| body.apply(part, &[value])).into_iter().flat_map(|it| words(body, it)).collect()
        }
        Element::Bool => vec![body.convert(value, Element::U32)],
        element => {
            let bits = body.bitcast(value, unsigned(element));
            let high = (element.bytes() == 8).then(|| body.with_bits(ShiftRightLogical, bits, 32));
            [bits].into_iter().chain(high).map(|bits| body.convert(bits, Element::U32)).collect()
        }
    }
}

/// The number that the next words make.
fn number(body: &mut Body, words: &mut dyn Iterator<Item = Scalar>, element: Element) -> Scalar {
    if element == Element::C64 {
        let parts = [(); 2].map(|()| number(body, words, Element::F32));
        return body.apply(Complex, &parts);
    }
    let mut next = |body: &mut Body, to| body.convert(words.next().expect("it has its words"), to);
    if element == Element::Bool {
        return next(body, element);
    }
    let mut bits = next(body, unsigned(element));
    if element.bytes() == 8 {
        let high = next(body, Element::U64);
        let high = body.with_bits(ShiftLeft, high, 32);
        bits = body.of(Or, bits, high);
    }
    body.bitcast(bits, element)
}

struct Network<'a> {
    order: &'a Order,
    /// That of the stack. Its first dimension has the words: of the position, of the keys, and of the rest.
    shape: Vec<usize>,
    /// Those that the run is folded into, the highest first.
    dims: std::ops::Range<usize>,
    /// That of the run, if it has been padded.
    length: Option<usize>,
}

impl Emitter {
    pub(super) fn bitonic(&mut self, operands: &[Value], dim: usize, order: &Order) -> Vec<Value> {
        let shape = self.shape(operands[0]);
        let (size, elements) = (shape[dim].next_power_of_two(), self.elements(operands));
        let (bits, padded) = (size.ilog2() as usize, with(&shape, dim, size));
        let count = bits.div_ceil(MOST_BITS).max(FEWEST_DIMS);
        let folded = spliced(&shape, dim, &Vec::from_iter((0..count).map(|at| 1 << ((bits + at) / count))));

        // An operand that is its own key, or counts the positions, needs no words of its own.
        let is_position = Vec::from_iter(operands.iter().map(|&it| self.progression(it) == Some((Some(dim), [0, 1]))));
        let key_of = |at: usize| order.keys.results.iter().position(|key| key.0 as usize == at);
        let carried = Vec::from_iter((0..operands.len()).filter(|&at| !is_position[at] && key_of(at).is_none()));
        let inputs = Vec::from_iter(operands.iter().map(|&operand| self.pad_dim(operand, dim, size, 0)));
        let planes = self.map_many(&inputs, |body, params| {
            let own = [
                vec![body.index(dim)],
                body.inline(&order.keys, params),
                carried.iter().map(|&at| params[at]).collect(),
            ];
            own.concat().into_iter().flat_map(|value| words(body, value)).collect()
        });
        let planes = Vec::from_iter(planes.into_iter().map(|plane| self.reshape(plane, &[&[1], &folded[..]].concat())));
        let mut stack = self.concatenate(&planes, 0);

        let (dims, length) = (dim + 1..dim + 1 + count, Some(shape[dim]).filter(|&length| length < size));
        let network = Network { order, shape: self.shape(stack), dims, length };
        for top in network.dims.clone().rev() {
            stack = self.repeat(0..network.bits(top), &[stack], |this, stage, state| {
                vec![(top..network.dims.end).fold(state[0], |stack, dim| network.merge(this, stack, dim, (top, stage)))]
            })[0];
        }
        let reads =
            Vec::from_iter((0..planes.len()).map(|at| {
                (stack, spliced(&along(0..folded.len()), 0, &[Affine::constant(at as i64), Affine::factor(0)]))
            }));
        let sorted = self.kernel(&folded, &reads, None, |body, params| {
            let mut words = params.iter().copied();
            let (position, keys) = network.keys(body, &mut words);
            let mut own = |at: usize| match key_of(at) {
                _ if is_position[at] => body.convert(position, elements[at]),
                Some(key) => keys[key],
                None => number(body, &mut words, elements[at]),
            };
            (0..elements.len()).map(&mut own).collect()
        });
        sorted.into_iter().map(|value| self.reshape(value, &padded)).collect()
    }
}

impl Network<'_> {
    fn bits(&self, dim: usize) -> usize {
        self.shape[dim].ilog2() as usize
    }

    /// The position and the keys that the next words make.
    fn keys(&self, body: &mut Body, words: &mut dyn Iterator<Item = Scalar>) -> (Scalar, Vec<Scalar>) {
        let position = number(body, words, Element::I32);
        (position, self.order.keys.result_elements().into_iter().map(|element| number(body, words, element)).collect())
    }

    /// The steps along `dim` of the stage that merges runs which end at this bit of the dimension `top`.
    fn merge(&self, emit: &mut Emitter, stack: Value, dim: usize, (top, stage): (usize, Value)) -> Value {
        let outer = (dim != top).then(|| self.descents(emit, (top, stage), None));
        emit.repeat(0..self.bits(dim), &[stack], |emit, step, state| {
            // Along `top`, the steps for the bits above the stage's only rotate.
            let bit = (dim == top).then(|| emit.counted_down(step, self.bits(dim)));
            let is_active = bit.map(|bit| (emit.map(&[bit, stage], |body, it| body.of(Le, it[0], it[1])), Vec::new()));
            let descents = outer.clone().unwrap_or_else(|| self.descents(emit, (top, stage), bit));
            vec![self.step(emit, state[0], dim, descents, is_active)]
        })[0]
    }

    /// Whether each run of a stage descends, which the next bit of its positions says. If the step for a `bit` of `top` is under way,
    /// the bits above that have been rotated to the bottom of a pair's number.
    fn descents(&self, emit: &mut Emitter, (top, stage): (usize, Value), bit: Option<Value>) -> Read {
        let (bits, is_highest) = (self.bits(top), top == self.dims.start);
        let shape = [if is_highest { 1 } else { self.shape[top - 1] }, self.shape[top] >> usize::from(bit.is_some())];
        let reads = Vec::from_iter([stage].into_iter().chain(bit).map(|scalar| (scalar, Vec::new())));
        let descents = emit.compute(&shape, &reads, |body, params| {
            let (above, own, is_last) = (body.index(0), body.index(1), body.with(Eq, params[0], bits as f64 - 1.0));
            let place = if let Some(&bit) = params.get(1) {
                body.of(Sub, params[0], bit)
            } else {
                body.with(Add, params[0], 1.0)
            };
            let own = body.of(ShiftRightLogical, own, place);
            let next = body.select(is_last, above, own);
            let next = body.with_bits(And, next, 1);
            body.with(Ne, next, 0.0)
        });
        (descents, vec![if is_highest { Affine::constant(0) } else { Affine::factor(top - 1) }, Affine::factor(top)])
    }

    fn step(&self, emit: &mut Emitter, stack: Value, dim: usize, descents: Read, is_active: Option<Read>) -> Value {
        let (planes, half) = (self.shape[0], self.shape[dim] / 2);
        let pairs = with(&with(&self.shape, 0, 1), dim, half);
        let read = |at: usize| {
            let read = with(&along(0..pairs.len()), 0, Affine::constant((at % planes) as i64));
            (stack, with(&read, dim, Affine::sum([(dim, 1)], (at / planes * half) as i64)))
        };
        let reads = Vec::from_iter((0..2 * planes).map(read).chain([descents]).chain(is_active));
        let ordered = emit.kernel(&pairs, &reads, None, |body, params| {
            let (halves, flags) = params.split_at(2 * planes);
            let [(early, low), (late, high)] =
                [0, planes].map(|first| self.keys(body, &mut halves[first..].iter().copied()));
            let stood_before = body.of(Lt, late, early);
            let mut is_inverted = self.order.precedes(body, &high, &low, stood_before);
            // Padding stood last, and stays there.
            if let Some(length) = self.length {
                let later = body.of(Max, early, late);
                let are_real = body.with(Lt, later, length as f64);
                is_inverted = body.select(are_real, is_inverted, stood_before);
            }
            let is_misplaced = body.of(Xor, is_inverted, flags[0]);
            let swaps = flags.get(1).map_or(is_misplaced, |&is_active| body.of(And, is_misplaced, is_active));
            let changes = Vec::from_iter((0..planes).map(|at| {
                let difference = body.of(Xor, halves[at], halves[planes + at]);
                body.mask(swaps, difference, 0)
            }));
            (0..2 * planes).map(|at| body.of(Xor, halves[at], changes[at % planes])).collect()
        });
        let piece = |(at, value): (usize, Value)| {
            let piece = with(&in_place(&pairs), 0, Range::new(1, 0, at % planes));
            (value, with(&piece, dim, Range { to_step: 2, ..Range::new(half, 0, at / planes) }))
        };
        emit.assemble(&self.shape, None, ordered.into_iter().enumerate().map(piece).collect())
    }
}
