//! Activation functions. Each is a formula in f32 or f64, rounded once.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI};

use waferc_ir::{Body, Scalar, ScalarOp::*};

use super::broadcast::{formula, zip};
use super::table::{Entry, with};
use super::{Lowered, Site};
use crate::Result;
use crate::classes::{FLOAT, REAL};
use crate::emit::{Emitter, Scalars};

pub const OPERATORS: &[Entry] = &[
    with("Celu", FLOAT, activation).taking("alpha"),
    with("Elu", FLOAT, activation).taking("alpha"),
    with("GeGLU", FLOAT, |emit, site| gated(emit, site, "Gelu")).taking("approximate"),
    with("Gelu", FLOAT, activation).taking("approximate"),
    with("HardSigmoid", FLOAT, activation).taking("alpha beta"),
    with("HardSwish", FLOAT, activation),
    with("LeakyRelu", FLOAT, activation).taking("alpha"),
    with("Mish", FLOAT, activation),
    with("PRelu", REAL, parametric),
    with("Relu", REAL, |emit, site| Ok(vec![emit.map(&[site.input(0)?], |body, x| body.with(Max, x[0], 0.0))])),
    with("Selu", FLOAT, activation).taking("alpha gamma"),
    with("Shrink", FLOAT, activation).taking("lambd bias"),
    with("Softplus", FLOAT, activation),
    with("Softsign", FLOAT, activation),
    with("SwiGLU", FLOAT, |emit, site| gated(emit, site, "Swish")).taking("alpha"),
    with("Swish", FLOAT, activation).taking("alpha"),
    with("ThresholdedRelu", FLOAT, activation).taking("alpha"),
];

/// A function of one number.
fn function(site: &Site, name: &str) -> Result<Body> {
    let mut body = Body::build(&[site.working()], |_, params| params.to_vec());
    body.results[0] = apply(&mut body, site, name, Scalar(0))?;
    Ok(body)
}

pub fn apply(body: &mut Body, site: &Site, name: &str, x: Scalar) -> Result<Scalar> {
    let alpha = |default| site.float("alpha", default);
    Ok(match name {
        "Celu" => {
            let scaled = body.with(Div, x, alpha(1.0)?);
            exponential_below_zero(body, x, scaled, alpha(1.0)?)
        }
        "Elu" => exponential_below_zero(body, x, x, alpha(1.0)?),
        "Selu" => {
            let unit = exponential_below_zero(body, x, x, alpha(1.673_263_192_176_818_8)?);
            body.with(Mul, unit, site.float("gamma", 1.050_701_022_148_132_3)?)
        }
        "Gelu" => gelu(body, x, site.choice("approximate", &["none", "tanh"])? == "tanh"),
        "HardSigmoid" => hard_sigmoid(body, x, alpha(0.2)?, site.float("beta", 0.5)?),
        "HardSwish" => {
            let gate = hard_sigmoid(body, x, 1.0 / 6.0, 0.5);
            body.of(Mul, x, gate)
        }
        "LeakyRelu" => {
            let (negative, leaked) = (body.with(Lt, x, 0.0), body.with(Mul, x, alpha(0.01)?));
            body.select(negative, leaked, x)
        }
        "Mish" => {
            let soft = softplus(body, x);
            let gate = body.apply(Tanh, &[soft]);
            body.of(Mul, x, gate)
        }
        "Shrink" => {
            let (magnitude, sign) = (body.apply(Abs, &[x]), body.apply(Sign, &[x]));
            let bias = body.with(Mul, sign, site.float("bias", 0.0)?);
            let shrunk = body.of(Sub, x, bias);
            above(body, magnitude, site.float("lambd", 0.5)?, shrunk)
        }
        "Softplus" => softplus(body, x),
        "Softsign" => {
            let magnitude = body.apply(Abs, &[x]);
            let divisor = body.with(Add, magnitude, 1.0);
            body.of(Div, x, divisor)
        }
        "Swish" => {
            let scaled = if alpha(1.0)? == 1.0 { x } else { body.with(Mul, x, alpha(1.0)?) };
            let gate = body.apply(Logistic, &[scaled]);
            body.of(Mul, x, gate)
        }
        "ThresholdedRelu" => above(body, x, alpha(1.0)?, x),
        _ => unreachable!("the table names only these"),
    })
}

/// `value` where `x` is above a threshold, and zero elsewhere.
fn above(body: &mut Body, x: Scalar, threshold: f64, value: Scalar) -> Scalar {
    let threshold = body.number(threshold, body.element(x));
    let passes = body.of(Lt, threshold, x);
    body.mask(passes, value, 0)
}

fn exponential_below_zero(body: &mut Body, x: Scalar, exponent: Scalar, alpha: f64) -> Scalar {
    let (negative, grown) = (body.with(Lt, x, 0.0), body.apply(Expm1, &[exponent]));
    let scaled = body.with(Mul, grown, alpha);
    body.select(negative, scaled, x)
}

pub fn hard_sigmoid(body: &mut Body, x: Scalar, slope: f64, offset: f64) -> Scalar {
    [(Mul, slope), (Add, offset), (Min, 1.0), (Max, 0.0)].into_iter().fold(x, |x, (op, by)| body.with(op, x, by))
}

/// In the form that cannot overflow.
fn softplus(body: &mut Body, x: Scalar) -> Scalar {
    let tail = [Abs, Neg, Exp, Log1p].into_iter().fold(x, |x, op| body.apply(op, &[x]));
    let positive = body.with(Max, x, 0.0);
    body.of(Add, positive, tail)
}

/// In the forms that keep their digits far below zero, where `1 + erf` and `1 + tanh` cancel.
pub fn gelu(body: &mut Body, x: Scalar, by_tanh: bool) -> Scalar {
    let gate = if by_tanh {
        let square = body.of(Mul, x, x);
        let steps = [(Mul, 2.0 * 0.044_715 * FRAC_2_PI.sqrt()), (Add, 2.0 * FRAC_2_PI.sqrt())];
        let slope = steps.into_iter().fold(square, |x, (op, by)| body.with(op, x, by));
        let inner = body.of(Mul, x, slope);
        body.apply(Logistic, &[inner])
    } else {
        let scaled = body.with(Mul, x, -FRAC_1_SQRT_2);
        let tail = body.apply(Erfc, &[scaled]);
        body.with(Mul, tail, 0.5)
    };
    body.of(Mul, x, gate)
}

fn activation(emit: &mut Emitter, site: &Site) -> Lowered {
    let function = function(site, &site.node.op)?;
    Ok(vec![formula(emit, site, (site.first()?, site.ty(0)?.element), |body, [x]| body.inline(&function, &[x])[0])?])
}

fn gated(emit: &mut Emitter, site: &Site, name: &str) -> Lowered {
    let function = function(site, name)?;
    site.fits(site.ty(0)? == site.ty(1)?)?;
    Ok(vec![formula(emit, site, (site.first()?, site.ty(0)?.element), |body, [gate, value]| {
        let gate = body.inline(&function, &[gate])[0];
        body.of(Mul, gate, value)
    })?])
}

fn parametric(emit: &mut Emitter, site: &Site) -> Lowered {
    site.one_type(0..2)?;
    Ok(vec![zip(emit, site, site.first()?, |body, [x, slope]| {
        let (negative, leaked) = (body.with(Lt, x, 0.0), body.of(Mul, x, slope));
        body.select(negative, leaked, x)
    })?])
}
