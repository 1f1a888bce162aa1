//! Fourier transforms of any length, as stages of butterflies and of small real matrix products.
//!
//! A signal is an f32 tensor whose first dimension holds the real part and, unless it is zero, the imaginary part.
//! A length is split into small radices (Cooley and Tukey), and a large prime becomes a convolution (Bluestein).
//! Tables depend on the length alone, and are computed in f64. The stages of a real transform leave out the terms that are zero, and the
//! points and the parts that are not wanted.

mod butterfly;

use std::f64::consts::TAU;

use num_complex::Complex64;
use waferc_ir::{Affine, Array, Element, ScalarOp, Value, spliced};

use self::butterfly::{BUTTERFLIES, Twiddles};
use super::known::indices;
use super::{Emitter, Scalars, along, with};

/// No stage of several has a larger radix, unless that is prime.
const LARGEST_RADIX: usize = 16;
/// With fewer signals than this, each is likely to be spread over PEs, and a stage costs a relayout too.
const MANY_SIGNALS: usize = 512;
/// That is dearer for each of fewer points, which are better shared out among more PEs as matrices.
const MANY_POINTS: usize = 1 << 14;
const RELAYOUT_CYCLES: [usize; 2] = [40, 90];
/// What a further stage costs a point, in twiddles and shorter vectors, beside four multiply-adds for each of its radix.
const STAGE_CYCLES: usize = 18;
/// What a stage of butterflies costs a point, with its twiddles.
const BUTTERFLY_CYCLES: usize = 10;
/// The longest transform that may be one matrix, which takes 16 bytes for each pair of points.
const LONGEST_MATRIX: usize = 32;
/// The longest convolution that is summed term by term; each PE holds its whole filter.
const LONGEST_DIRECT_CHIRP: usize = 256;

#[derive(Clone, Copy)]
pub struct Transform {
    pub inverse: bool,
    /// The signal is real, and the spectrum holds only the first half along its last dimension.
    pub real: bool,
}

/// A transform along one dimension: its sense, 1 or -1, and its length; and the points and the parts of it that are wanted.
#[derive(Clone, Copy)]
struct Pass {
    turn: f64,
    length: usize,
    count: usize,
    parts: usize,
}

impl Pass {
    fn whole(turn: f64, length: usize) -> Self {
        Self { turn, length, count: length, parts: 2 }
    }
}

/// The radices of similar size that take the fewest cycles.
fn radices(length: usize, signals: usize) -> Vec<usize> {
    let relayout =
        if signals < MANY_SIGNALS { RELAYOUT_CYCLES[usize::from(signals * length < MANY_POINTS)] } else { 0 };
    let stage = |radix: &usize| {
        relayout + if BUTTERFLIES.contains(radix) { BUTTERFLY_CYCLES } else { 4 * radix + STAGE_CYCLES }
    };
    let (mut primes, mut rest, mut divisor) = (Vec::new(), length, 2);
    while rest > 1 {
        if rest.is_multiple_of(divisor) {
            primes.push(divisor);
            rest /= divisor;
        } else {
            divisor += 1;
        }
    }
    let packed = |count: usize| {
        let mut radices = vec![1; count];
        for &prime in primes.iter().rev() {
            *radices.iter_mut().min()? *= prime;
        }
        let is_matrix = |radix: &usize| *radix <= if count == 1 { LONGEST_MATRIX } else { LARGEST_RADIX };
        radices.iter().all(|radix| is_matrix(radix) || primes.contains(radix)).then_some(radices)
    };
    let cycles = |radices: &Vec<usize>| radices.iter().map(stage).sum::<usize>();
    (1..=primes.len()).filter_map(packed).min_by_key(cycles).unwrap_or_else(|| vec![length])
}

/// The root of unity of this order, to a power; `turn` is its sense, 1 or -1.
fn root(turn: f64, power: usize, order: usize) -> Complex64 {
    let exact = |part: f64| if part.abs() < 1e-15 { 0.0 } else { part };
    let root = Complex64::cis(turn * TAU * (power % order) as f64 / order as f64);
    Complex64::new(exact(root.re), exact(root.im))
}

/// The forward transform of a table whose length is a power of two.
fn spectrum(table: &[Complex64]) -> Vec<Complex64> {
    let half = table.len() / 2;
    if half == 0 {
        return table.to_vec();
    }
    let [even, odd] = [0, 1].map(|first| spectrum(&table[first..].iter().copied().step_by(2).collect::<Vec<_>>()));
    (0..table.len()).map(|at| even[at % half] + odd[at % half] * root(-1.0, at, table.len())).collect()
}

impl Emitter {
    /// Transforms the last dimensions, which have these lengths in the signal. No tensor is empty.
    pub fn fourier(&mut self, operand: Value, lengths: &[usize], Transform { inverse, real }: Transform) -> Value {
        let (shape, turn) = (self.shape(operand), if inverse { 1.0 } else { -1.0 });
        let is_complex = self.element(operand) == Element::C64;
        let reads = [(operand, along(1..=shape.len()))];
        let parts = self.kernel(&[&[1], &shape[..]].concat(), &reads, None, |body, x| match is_complex {
            true => vec![body.apply(ScalarOp::Real, x), body.apply(ScalarOp::Imag, x)],
            false => x.to_vec(),
        });
        let mut signal = self.concatenate(&parts, 0);
        let mut dims: Vec<_> = (shape.len() + 1 - lengths.len()..).zip(lengths.iter().copied()).collect();
        if !inverse {
            dims.reverse();
        }
        for (dim, length) in dims {
            let halved = real && dim == shape.len();
            if halved && inverse {
                signal = self.count_mirror_images(signal, dim, length);
            }
            let (count, parts) =
                (if halved && !inverse { length / 2 + 1 } else { length }, if halved && inverse { 1 } else { 2 });
            signal = self.transform(signal, dim, Pass { turn, length, count, parts });
        }

        let shape = self.shape(signal).split_off(1);
        let part = |part| (signal, [vec![Affine::constant(part)], along(0..shape.len())].concat());
        let reads: Vec<_> = (0..if real && inverse { 1 } else { 2 }).map(part).collect();
        let scale = 1.0 / lengths.iter().product::<usize>() as f64;
        self.compute(&shape, &reads, |body, parts| {
            let scaled = |&part: &_| if inverse { body.with(ScalarOp::Mul, part, scale) } else { part };
            let parts: Vec<_> = parts.iter().map(scaled).collect();
            if parts.len() == 1 { parts[0] } else { body.apply(ScalarOp::Complex, &parts) }
        })
    }

    /// Doubles each frequency whose conjugate is left out, so that the real part of the inverse is the signal.
    fn count_mirror_images(&mut self, signal: Value, dim: usize, length: usize) -> Value {
        let shape = self.shape(signal);
        let weight = |at: usize| if at == 0 || at >= length.div_ceil(2) { 1.0_f32 } else { 2.0 };
        let bits = (0..shape[dim]).map(|at| weight(at).to_bits().into());
        let weights = self.constant(Array::from_bits(Element::F32, vec![shape[dim]], bits));
        let reads = [(signal, along(0..shape.len())), (weights, along([dim]))];
        self.compute(&shape, &reads, |body, params| body.apply(ScalarOp::Mul, params))
    }

    /// The transform along one dimension, which zeros extend to its length.
    fn transform(&mut self, signal: Value, dim: usize, pass @ Pass { turn, length, count, .. }: Pass) -> Value {
        let given = self.shape(signal)[dim];
        let radices = radices(length, self.shape(signal)[1..].iter().product::<usize>() / given);
        if radices.len() == 1 {
            return self.single_stage(signal, dim, pass);
        }
        // The first stage takes the highest digit of a place, and the last gives the highest of a frequency.
        let (last, mut digits) = (radices.len() - 1, radices.clone());
        digits[0] = given.div_ceil(length / radices[0]);
        let signal = self.pad_dim(signal, dim, digits.iter().product(), 0);
        let mut signal = self.reshape(signal, &spliced(&self.shape(signal), dim, &digits));
        let mut order = Vec::from_iter(0..self.rank(signal));
        for (stage, &radix) in radices[..last].iter().enumerate() {
            let rest = &radices[stage..];
            let later = |at: &[usize]| at.iter().zip(rest).skip(1).fold(0, |outer, (at, radix)| outer * radix + at);
            let weight = &|at: &[usize]| root(turn, at[0] * later(at), rest.iter().product());
            let (dim, pass) = (dim + stage, Pass::whole(turn, radix));
            signal = if BUTTERFLIES.contains(&radix) {
                self.butterflies(signal, (dim, pass), Some(Twiddles { later: &rest[1..], weight }), &order)
            } else {
                let signal = self.single_stage(signal, dim, pass);
                self.scaled(signal, dim, rest, weight)
            };
        }
        let highest = count.div_ceil(length / radices[last]);
        let pass = Pass { length: radices[last], count: highest, ..pass };
        order[dim..=dim + last].reverse();
        let signal = if BUTTERFLIES.contains(&pass.length) {
            self.butterflies(signal, (dim + last, pass), None, &order)
        } else {
            let signal = self.single_stage(signal, dim + last, pass);
            self.transpose(signal, &order)
        };
        let mut shape = self.shape(signal);
        shape.splice(dim..=dim + last, [highest * length / radices[last]]);
        let signal = self.reshape(signal, &shape);
        self.slice_dim(signal, dim, 0, count)
    }

    /// The same as one product with a matrix or, if that would be too large, as a convolution.
    fn single_stage(&mut self, signal: Value, dim: usize, pass @ Pass { turn, length, count, parts }: Pass) -> Value {
        if length > LONGEST_MATRIX {
            return self.chirp(signal, dim, pass);
        }
        let (rank, given) = (self.rank(signal), self.shape(signal)[dim]);
        let table = self.table(signal, parts, &[count, given], |at| root(turn, at[0] * at[1], length));
        self.weighted_sums(signal, dim, count, table, along([dim, rank + 1]))
    }

    /// Since 2jk = j² + k² - (k - j)², a transform is a convolution between two multiplications by a chirp.
    fn chirp(&mut self, signal: Value, dim: usize, Pass { turn, length, count, .. }: Pass) -> Value {
        let chirp = |at: usize| root(turn, at * at, 2 * length);
        let (rank, given) = (self.rank(signal), self.shape(signal)[dim]);
        let signal = self.scaled(signal, dim, &[given], |at| chirp(at[0]));
        let convolved = if length <= LONGEST_DIRECT_CHIRP {
            let filter = self.table(signal, 2, &[count + given - 1], |at| chirp(at[0].abs_diff(given - 1)).conj());
            self.weighted_sums(
                signal,
                dim,
                count,
                filter,
                vec![Affine::sum([(dim, 1), (rank + 1, -1)], given as i64 - 1)],
            )
        } else {
            let size = (2 * length - 1).next_power_of_two();
            let filter =
                spectrum(&(0..size).map(|at| chirp(at.min(size - at)).conj() / size as f64).collect::<Vec<_>>());
            let signal = self.transform(signal, dim, Pass::whole(-1.0, size));
            let signal = self.scaled(signal, dim, &[size], |at| filter[at[0]]);
            self.transform(signal, dim, Pass { count, ..Pass::whole(1.0, size) })
        };
        self.scaled(convolved, dim, &[count], |at| chirp(at[0]))
    }

    /// Complex weights as real ones: by each of the `wanted` parts of the product, part of the signal, and then `shape`.
    fn table(
        &mut self,
        signal: Value,
        wanted: usize,
        shape: &[usize],
        weight: impl Fn(&[usize]) -> Complex64,
    ) -> Value {
        let (parts, weights) = (self.shape(signal)[0], indices(shape).map(|at| weight(&at)).collect::<Vec<_>>());
        let planes = (0..wanted).flat_map(|to| (0..parts).map(move |from| (to, from)));
        let bits = planes.flat_map(|(to, from)| {
            weights.iter().map(move |weight| {
                u64::from(([[weight.re, -weight.im], [weight.im, weight.re]][to][from] as f32).to_bits())
            })
        });
        self.constant(Array::from_bits(Element::F32, [&[wanted, parts], shape].concat(), bits))
    }

    /// `count` weighted sums along a dimension. In `read`, the factor after the signal's part counts the terms.
    fn weighted_sums(&mut self, signal: Value, dim: usize, count: usize, table: Value, read: Vec<Affine>) -> Value {
        let shape = self.shape(signal);
        let rank = shape.len();
        let factors = [with(&with(&shape, 0, self.shape(table)[0]), dim, count), vec![shape[0], shape[dim]]].concat();
        let terms = along(with(&with(&Vec::from_iter(0..rank), 0, rank), dim, rank + 1));
        self.contract(&factors, 2, [(table, [along([0, rank]), read].concat()), (signal, terms)], Element::F32)
    }

    /// Multiplies by weights that depend on the position along the dimensions from `first` on, of these sizes.
    fn scaled(
        &mut self,
        signal: Value,
        first: usize,
        sizes: &[usize],
        weight: impl Fn(&[usize]) -> Complex64,
    ) -> Value {
        let (shape, table) = (self.shape(signal), self.table(signal, 2, sizes, weight));
        let rank = shape.len();
        let reads = [
            (table, along([0, rank].into_iter().chain(first..first + sizes.len()))),
            (signal, along([rank].into_iter().chain(1..rank))),
        ];
        self.contract(&[with(&shape, 0, 2), vec![shape[0]]].concat(), 1, reads, Element::F32)
    }
}
