//! Fourier transforms of any length, as a few small real matrix products.
//!
//! A signal is an f32 tensor whose first dimension holds the real part and, unless it is zero, the imaginary part.
//! A length is split into small radices (Cooley and Tukey), and a large prime becomes a convolution (Bluestein).
//! Tables depend on the length alone, and are computed in f64. The stages of a real transform leave out the terms that are zero, and the
//! points and the parts that are not wanted.

use std::f64::consts::TAU;

use num_complex::Complex64;
use waferc_ir::{Affine, Array, Element, ScalarOp, Value, spliced};

use super::known::indices;
use super::{Emitter, Scalars, along, with};

/// A transform up to this length is never split.
const LARGEST_RADIX: usize = 16;
/// With fewer signals than this, each is likely to be spread over PEs, and a stage costs a relayout too.
const MANY_SIGNALS: usize = 512;
const RELAYOUT_CYCLES: usize = 70;
/// What a further stage costs a point, in twiddles and shorter vectors, beside four multiply-adds for each of its radix.
const STAGE_CYCLES: usize = 18;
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
    let stage = STAGE_CYCLES + if signals < MANY_SIGNALS { RELAYOUT_CYCLES } else { 0 };
    let (mut primes, mut rest, mut divisor) = (Vec::new(), length, 2);
    while rest > 1 && length > LARGEST_RADIX {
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
    let cycles = |radices: &Vec<usize>| radices.iter().map(|radix| 4 * radix + stage).sum::<usize>();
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
        let parts = if self.element(operand) == Element::C64 { 2 } else { 1 };
        let mut signal =
            self.compute(&[&[parts], &shape[..]].concat(), &[(operand, along(1..=shape.len()))], |body, x| {
                if parts == 1 {
                    return x[0];
                }
                let (real, imaginary, part) =
                    (body.apply(ScalarOp::Real, x), body.apply(ScalarOp::Imag, x), body.index(0));
                let first = body.with(ScalarOp::Eq, part, 0.0);
                body.select(first, real, imaginary)
            });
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
        self.map(&[signal], |body, params| {
            let frequency = body.index(dim);
            let (varies, lower) = (
                body.with(ScalarOp::Ne, frequency, 0.0),
                body.with(ScalarOp::Lt, frequency, length.div_ceil(2) as f64),
            );
            let (mirrored, doubled) =
                (body.of(ScalarOp::And, varies, lower), body.of(ScalarOp::Add, params[0], params[0]));
            body.select(mirrored, doubled, params[0])
        })
    }

    /// The transform along one dimension, which zeros extend to its length.
    fn transform(&mut self, signal: Value, dim: usize, pass @ Pass { turn, length, count, parts }: Pass) -> Value {
        let (rank, given) = (self.rank(signal), self.shape(signal)[dim]);
        let radices = radices(length, self.shape(signal)[1..].iter().product::<usize>() / given);
        if radices.len() == 1 && length <= LONGEST_MATRIX {
            let table = self.table(signal, parts, &[count, given], |at| root(turn, at[0] * at[1], length));
            return self.weighted_sums(signal, dim, count, table, along([dim, rank + 1]));
        }
        if radices.len() == 1 {
            return self.chirp(signal, dim, pass);
        }
        // The first stage takes the highest digit of a place, and the last gives the highest of a frequency.
        let (last, mut digits) = (radices.len() - 1, radices.clone());
        digits[0] = given.div_ceil(length / radices[0]);
        let signal = self.pad_dim(signal, dim, digits.iter().product(), 0);
        let mut signal = self.reshape(signal, &spliced(&self.shape(signal), dim, &digits));
        for (stage, &radix) in radices[..last].iter().enumerate() {
            let rest = &radices[stage..];
            let later = |at: &[usize]| at.iter().zip(rest).skip(1).fold(0, |outer, (at, radix)| outer * radix + at);
            signal = self.transform(signal, dim + stage, Pass::whole(turn, radix));
            signal = self.scaled(signal, dim + stage, rest, |at| root(turn, at[0] * later(at), rest.iter().product()));
        }
        let highest = count.div_ceil(length / radices[last]);
        let signal = self.transform(signal, dim + last, Pass { length: radices[last], count: highest, ..pass });
        let (mut order, mut shape) = (Vec::from_iter(0..self.rank(signal)), self.shape(signal));
        order[dim..=dim + last].reverse();
        shape.splice(dim..=dim + last, [highest * length / radices[last]]);
        let signal = self.transpose(signal, &order);
        let signal = self.reshape(signal, &shape);
        self.slice_dim(signal, dim, 0, count)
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
