//! The losses of classifiers.

use waferc_ir::{ScalarOp::*, Value, spliced};

use super::broadcast::onto;
use super::indexing::{from_start, take};
use super::normalization::log_softmax;
use super::reduction::combined;
use super::shapes::reshaped;
use super::table::{Entry, with};
use super::{Lowered, Site};
use crate::Result;
use crate::classes::FLOAT;
use crate::emit::{self, Emitter, Scalars, along_dim};

pub const OPERATORS: &[Entry] = &[
    with("NegativeLogLikelihoodLoss", FLOAT, |emit, site| Ok(vec![loss(emit, site, site.input(0)?)?]))
        .taking("ignore_index reduction"),
    with("SoftmaxCrossEntropyLoss", FLOAT, cross_entropy).taking("ignore_index reduction"),
];

fn cross_entropy(emit: &mut Emitter, site: &Site) -> Lowered {
    let (scores, classes) = (emit.convert(site.input(0)?, site.working()), site.axis(1)?);
    let logarithms = log_softmax(emit, site, scores, &[classes])?;
    Ok(vec![loss(emit, site, logarithms)?, emit.convert(logarithms, site.ty(0)?.element)])
}

/// The weighted loss of each target, from the logarithm of each class's probability.
fn loss(emit: &mut Emitter, site: &Site, logarithms: Value) -> Result<Value> {
    let (ty, targets, shape) = (site.ty(0)?, site.input(1)?, site.shape(1)?);
    site.fits(
        shape == spliced(&ty.shape, site.axis(1)?, &[]) && site.shape(2).ok().is_none_or(|it| it == &ty.shape[1..2]),
    )?;
    let (classes, column) = (from_start(emit, site, targets, ty.shape[1])?, emit::with(&ty.shape, 1, 1));
    let indices = reshaped(emit, classes, &column);
    let chosen = emit.gather(logarithms, &column, along_dim(column.len(), 1, indices));
    let chosen = reshaped(emit, chosen, shape);
    let weights = match site.optional(2) {
        Some(weights) => take(emit, site, weights, 0, classes)?,
        None => emit.compute(&[], &[], |body, _| body.number(1.0, site.working())),
    };
    let ignored = site.has("ignore_index").then(|| site.integer("ignore_index", None)).transpose()?;
    let mut terms = emit.map_many(&[chosen, weights, targets], |body, params| {
        let [chosen, weight] = [params[0], params[1]].map(|value| body.convert(value, site.working()));
        let surprise = body.apply(Neg, &[chosen]);
        let terms = [body.of(Mul, surprise, weight), weight];
        let counts = ignored.map(|ignored| body.with(Ne, params[2], ignored as f64));
        terms.map(|term| counts.map_or(term, |counts| body.mask(counts, term, 0))).to_vec()
    });
    let reduction = site.choice("reduction", &["mean", "sum", "none"])?;
    for term in terms.iter_mut().filter(|_| reduction != "none") {
        let sum = combined(emit, Add, *term, &Vec::from_iter(0..shape.len()));
        *term = reshaped(emit, sum, &[]);
    }
    let loss = if reduction == "mean" { onto(emit, site, Div, terms[0], terms[1])? } else { terms[0] };
    Ok(emit.convert(loss, ty.element))
}
