//! Fourier transforms, random numbers and batch normalisation.

use std::f64::consts::SQRT_2;

use waferc_ir::{Array, Body, Element, Scalar, ScalarOp::*, Tensor, Value};

use super::table::{Entry, FLOAT, INEXACT, INTEGER, with};
use super::{Lowered, Lowering, Site};
use crate::classes::working;
use crate::dims::{others, sizes_at};
use crate::emit::{Read, Scalars, Transform, along};
use crate::{Result, limits};

pub const OPERATIONS: &[Entry] = &[
    with("stablehlo.batch_norm_grad", FLOAT, normalisation_gradient),
    with("stablehlo.batch_norm_inference", FLOAT, normalise),
    with("stablehlo.batch_norm_training", FLOAT, train_normalisation),
    with("stablehlo.fft", INEXACT, fft).note("Any length up to 2^22, primes too"),
    with("stablehlo.rng", INTEGER | FLOAT, rng)
        .note("Draws the same numbers on every run and every trip of a loop; `jax.random` does not use it"),
    with("stablehlo.rng_bit_generator", INTEGER, random_bits).note("XLA's bits on a CPU: `DEFAULT` is Philox"),
];

fn fft(this: &mut Lowering, site: &Site) -> Lowered {
    let ([operand], result) = (site.operands()?, site.result()?);
    site.no_f64()?;
    let (inverse, real) = match site.text("fft_type")? {
        "FFT" => (false, false),
        "IFFT" => (true, false),
        "RFFT" => (false, true),
        "IRFFT" => (true, true),
        _ => return Err(site.invalid("fft_type")),
    };
    let (signal, spectrum) = if inverse { (result, &site.inputs[0]) } else { (&site.inputs[0], result) };
    let lengths = site.sizes("fft_length")?;
    site.require(
        (1..=3).contains(&lengths.len()) && signal.shape.ends_with(&lengths),
        "has an `fft_length` that its signal lacks",
    )?;
    let mut expected = Tensor::new(Element::C64, signal.shape.clone());
    if let Some(last) = expected.shape.last_mut().filter(|last| real && **last > 0) {
        *last = *last / 2 + 1;
    }
    let fits = *spectrum == expected && signal.element == if real { Element::F32 } else { Element::C64 };
    site.require(fits, &format!("cannot make {result} from {}", site.inputs[0]))?;
    if lengths.iter().any(|&length| length > limits::TRANSFORM) {
        return Err(site.refused(
            format!("is longer than {} points", limits::TRANSFORM),
            "transform it as a matrix, in two steps",
        ));
    }
    if this.emit.is_empty(operand) {
        return Ok(vec![this.emit.zeros(result)]);
    }
    // Bluestein's convolution has under four times the points, and each takes 16 bytes.
    this.spend_constants(site, 64 * lengths.iter().sum::<usize>())?;
    Ok(vec![this.emit.fourier(operand, &lengths, Transform { inverse, real })])
}

fn random_bits(this: &mut Lowering, site: &Site) -> Lowered {
    let ([state], algorithm) = (site.operands()?, site.text("rng_algorithm")?);
    let [_, result] = &site.results[..] else { return Err(site.malformed("must have two results")) };
    site.require(result.element.is_integer() || result.element.is_float(), "gives only integers and floats")?;
    site.admit(&[result.elements() + 3])?;
    match (algorithm, site.inputs[0].element, &site.inputs[0].shape[..]) {
        ("THREE_FRY", Element::U64, [2]) => Ok(this.emit.threefry(state, result).to_vec()),
        ("DEFAULT" | "PHILOX", Element::U64, [2 | 3]) => Ok(this.emit.philox(state, result).to_vec()),
        _ => Err(site.malformed(format!("has no algorithm `{algorithm}` with a state of {}", site.inputs[0]))),
    }
}

fn rng(this: &mut Lowering, site: &Site) -> Lowered {
    let ([first, second, _], result) = (site.operands()?, site.result()?);
    let element = result.element;
    site.no_f64()?;
    site.require(
        site.inputs[..2].iter().all(|input| *input == Tensor::new(element, [])),
        "needs two numbers of its result's type",
    )?;
    let normal = match site.text("rng_distribution")? {
        "UNIFORM" => false,
        "NORMAL" if element.is_float() => true,
        _ => return Err(site.invalid("rng_distribution")),
    };
    // The count of operations so far tells this one from the others.
    let state = this.emit.constant(Array::from_bits(Element::U64, vec![2], [this.operations as u64, 0]));
    let source = if element.is_float() { Element::U32 } else { crate::emit::unsigned(element) };
    let [_, bits] = this.emit.threefry(state, &Tensor::new(source, result.shape.clone()));
    Ok(vec![this.emit.map(&[bits, first, second], |body, params| {
        let [bits, first, second] = [0, 1, 2].map(|at| params[at]);
        if element.is_integer() {
            let span = body.of(Sub, second, first);
            let span = body.convert(span, source);
            let offset = body.high_product(bits, span);
            let offset = body.convert(offset, element);
            return body.of(Add, first, offset);
        }
        // An odd multiple of 2^-24, so neither end of the unit interval is drawn.
        let [low, high] = [first, second].map(|bound| body.convert(bound, Element::F32));
        let steps = body.with_bits(ShiftRightLogical, bits, 8);
        let steps = body.with_bits(Or, steps, 1);
        let steps = body.convert(steps, Element::F32);
        let unit = body.with(Mul, steps, 0.5f64.powi(24));
        let (standard, spread) =
            if normal { (standard_normal(body, unit), high) } else { (unit, body.of(Sub, high, low)) };
        let offset = body.of(Mul, standard, spread);
        let value = body.of(Add, low, offset);
        let value = body.convert(value, element);
        if normal { value } else { body.choose(Lt, [value, second], value, first) }
    })])
}

fn standard_normal(body: &mut Body, unit: Scalar) -> Scalar {
    let doubled = body.of(Add, unit, unit);
    let centred = body.with(Sub, doubled, 1.0);
    let scaled = body.apply(ErfInv, &[centred]);
    body.with(Mul, scaled, SQRT_2)
}

/// Tensors of one shape, and vectors with an element for each feature, all as f32 or all as f64.
struct Features {
    shape: Vec<usize>,
    dim: usize,
    epsilon: f64,
    element: Element,
}

impl Features {
    /// Checks that the first operand, and any from the fifth on in a gradient, are whole, and the others vectors.
    fn of<const N: usize>(this: &mut Lowering, site: &Site, whole: &[usize]) -> Result<(Self, [Value; N])> {
        let wide = working(site.inputs.iter().map(|input| input.element));
        let operands = site.operands::<N>()?.map(|operand| this.emit.convert(operand, wide));
        let Tensor { shape, element, .. } = site.inputs[0].clone();
        let dim = site.dim("feature_index", shape.len())?;
        let fits =
            |at: usize| site.inputs[at].shape == if whole.contains(&at) { &shape[..] } else { &shape[dim..=dim] };
        site.require((0..N).all(fits), "needs one element for each feature")?;
        Ok((Self { shape, dim, epsilon: site.float("epsilon")?, element }, operands))
    }

    fn map(
        &self,
        this: &mut Lowering,
        whole: &[Value],
        vectors: &[Value],
        compute: impl FnOnce(&mut Body, &[Scalar]) -> Scalar,
    ) -> Value {
        let vectors = vectors.iter().map(|&vector| (vector, along([self.dim])));
        let reads: Vec<Read> = whole.iter().map(|&value| this.emit.whole(value)).chain(vectors).collect();
        this.emit.compute(&self.shape, &reads, compute)
    }

    fn sum(&self, this: &mut Lowering, whole: Value) -> Value {
        let order = [vec![self.dim], others(self.shape.len(), &[self.dim])].concat();
        let terms = this.emit.transpose(whole, &order);
        let (reads, element) = ([this.emit.whole(terms)], this.emit.element(terms));
        this.emit.fold((Add, element), (&sizes_at(&self.shape, &order), order.len() - 1), &reads, |_, term| term[0])
    }

    fn mean(&self, this: &mut Lowering, sum: Value) -> Value {
        let count: usize = sizes_at(&self.shape, &others(self.shape.len(), &[self.dim])).iter().product();
        this.emit.map(&[sum], |body, sum| body.with(Div, sum[0], count as f64))
    }

    /// The operand with the mean taken away, in standard deviations; and the standard deviation.
    fn standardised(&self, this: &mut Lowering, [operand, mean, variance]: [Value; 3]) -> [Value; 2] {
        let deviation = this.emit.map(&[variance], |body, variance| {
            let raised = body.with(Add, variance[0], self.epsilon);
            body.apply(Sqrt, &[raised])
        });
        let standard = self.map(this, &[operand], &[mean, deviation], |body, params| {
            let centred = body.of(Sub, params[0], params[1]);
            body.of(Div, centred, params[2])
        });
        [standard, deviation]
    }

    fn normalised(&self, this: &mut Lowering, [operand, scale, offset, mean, variance]: [Value; 5]) -> Value {
        let [standard, _] = self.standardised(this, [operand, mean, variance]);
        self.map(this, &[standard], &[scale, offset], |body, params| {
            let scaled = body.of(Mul, params[0], params[1]);
            body.of(Add, scaled, params[2])
        })
    }

    fn narrowed(&self, this: &mut Lowering, results: &[Value]) -> Lowered {
        Ok(this.emit.convert_each(results, &[self.element; 3]))
    }
}

fn normalise(this: &mut Lowering, site: &Site) -> Lowered {
    let (features, operands) = Features::of(this, site, &[0])?;
    let result = features.normalised(this, operands);
    features.narrowed(this, &[result])
}

fn train_normalisation(this: &mut Lowering, site: &Site) -> Lowered {
    let (features, [operand, scale, offset]) = Features::of(this, site, &[0])?;
    let sum = features.sum(this, operand);
    let mean = features.mean(this, sum);
    let squares = features.map(this, &[operand], &[mean], |body, params| {
        let centred = body.apply(Sub, params);
        body.of(Mul, centred, centred)
    });
    let sum = features.sum(this, squares);
    let variance = features.mean(this, sum);
    let result = features.normalised(this, [operand, scale, offset, mean, variance]);
    features.narrowed(this, &[result, mean, variance])
}

fn normalisation_gradient(this: &mut Lowering, site: &Site) -> Lowered {
    let (features, [operand, scale, mean, variance, gradient]) = Features::of(this, site, &[0, 4])?;
    let [standard, deviation] = features.standardised(this, [operand, mean, variance]);
    let products = this.emit.map(&[gradient, standard], |body, params| body.apply(Mul, params));
    let [of_scale, of_offset] = [products, gradient].map(|terms| features.sum(this, terms));
    let [slope, level] = [of_scale, of_offset].map(|sum| features.mean(this, sum));
    let gain = this.emit.map(&[scale, deviation], |body, params| body.apply(Div, params));
    let of_operand = features.map(this, &[gradient, standard], &[slope, level, gain], |body, params| {
        let (trend, centred) = (body.of(Mul, params[1], params[2]), body.of(Sub, params[0], params[3]));
        let residual = body.of(Sub, centred, trend);
        body.of(Mul, residual, params[4])
    });
    features.narrowed(this, &[of_operand, of_scale, of_offset])
}
