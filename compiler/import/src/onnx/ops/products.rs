//! Products of matrices. Each is a sum over labelled dimensions, as Einstein wrote them.

use std::collections::BTreeMap;

use waferc_ir::{Affine, Element, ScalarOp::*, Value};

use super::broadcast::onto;
use super::table::{Entry, with};
use super::{Lowered, Site};
use crate::Result;
use crate::classes::REAL;
use crate::emit::{Emitter, Scalars};

pub const OPERATORS: &[Entry] = &[
    with("Einsum", REAL, einsum).taking("equation"),
    with("Gemm", REAL, gemm).taking("alpha beta transA transB"),
    with("MatMul", REAL, |emit, site| {
        site.one_type(0..2)?;
        Ok(vec![matmul(emit, site, site.first()?, site.ty(0)?.element)?])
    }),
];

/// A tensor, with a label for each dimension.
pub type Term<'a> = (Value, &'a [u8]);

/// The sum of the product of one or two terms over the labels that are not kept. A dimension of 1 stretches.
pub fn product(emit: &mut Emitter, site: &Site, terms: &[Term], kept: &[u8], result: Element) -> Result<Value> {
    let (mut sizes, mut order) = (BTreeMap::new(), kept.to_vec());
    for &(value, labels) in terms {
        site.fits(labels.len() == emit.rank(value))?;
        for (&label, size) in labels.iter().zip(emit.shape(value)) {
            let common = sizes.entry(label).or_insert(1);
            site.fits(*common == 1 || size == 1 || *common == size)?;
            *common = if size == 1 { *common } else { size };
            if !order.contains(&label) {
                order.push(label);
            }
        }
    }
    let factors: Vec<_> =
        order.iter().map(|label| sizes.get(label).copied()).collect::<Option<_>>().ok_or_else(|| site.misfit())?;
    site.admit(&factors[..kept.len()]).and(site.admit(&factors[kept.len()..]))?;
    let read = |&(value, labels): &Term| {
        let index = |(label, size): (&u8, usize)| {
            let factor = order.iter().position(|other| other == label).filter(|&factor| factors[factor] == size);
            factor.map_or(Affine::constant(0), Affine::factor)
        };
        (value, labels.iter().zip(emit.shape(value)).map(index).collect())
    };
    let (reads, summed): (Vec<_>, _) = (terms.iter().map(read).collect(), factors.len() - kept.len());
    if let [left, right] = &reads[..] {
        return Ok(emit.contract(&factors, summed, [left.clone(), right.clone()], result));
    }
    let wide = emit.accumulator(result);
    let sum = emit.fold((Add, wide), (&factors, summed), &reads, |body, term| body.convert(term[0], wide));
    Ok(emit.convert(sum, result))
}

/// Labels for so many dimensions that stretch, aligned at their ends. None is a letter.
fn unnamed(count: usize) -> impl Iterator<Item = u8> {
    (0..count as u8).rev()
}

/// As `numpy.matmul`.
pub fn matmul(emit: &mut Emitter, site: &Site, [left, right]: [Value; 2], result: Element) -> Result<Value> {
    let shapes = [emit.shape(left), emit.shape(right)];
    let ranks = shapes.each_ref().map(Vec::len);
    site.fits(!ranks.contains(&0) && shapes[0][ranks[0] - 1] == shapes[1][ranks[1].saturating_sub(2)])?;
    let (rows, columns) = ((ranks[0] > 1).then_some(b'm'), (ranks[1] > 1).then_some(b'n'));
    let batch = |rank: usize| unnamed(rank.saturating_sub(2));
    let of_left: Vec<_> = batch(ranks[0]).chain(rows).chain([b'k']).collect();
    let of_right: Vec<_> = batch(ranks[1]).chain([b'k']).chain(columns).collect();
    let kept: Vec<_> = batch(ranks[0].max(ranks[1])).chain(rows).chain(columns).collect();
    product(emit, site, &[(left, &of_left), (right, &of_right)], &kept, result)
}

pub fn gemm(emit: &mut Emitter, site: &Site) -> Lowered {
    site.one_type(0..3)?;
    let (element, flipped) = (site.ty(0)?.element, [site.flag("transA", false)?, site.flag("transB", false)?]);
    let (mut left, mut right) = (site.input(0)?, site.input(1)?);
    site.fits(emit.rank(right) == 2)?;
    for (operand, flipped) in [&mut left, &mut right].into_iter().zip(flipped) {
        let mut order: Vec<_> = (0..emit.rank(*operand)).collect();
        order.rchunks_mut(2).take(flipped.into()).for_each(<[usize]>::reverse);
        *operand = emit.transpose(*operand, &order);
    }
    let (alpha, beta) = (site.float("alpha", 1.0)?, site.float("beta", 1.0)?);
    let scaled = |emit: &mut Emitter, value, by| {
        let value =
            if alpha.fract() == 0.0 && beta.fract() == 0.0 { value } else { emit.convert(value, site.working()) };
        if by == 1.0 { value } else { emit.map(&[value], |body, x| body.with(Mul, x[0], by)) }
    };
    let sums = matmul(emit, site, [left, right], emit.accumulator(element))?;
    let mut result = scaled(emit, sums, alpha);
    if let Some(bias) = site.optional(2).filter(|_| beta != 0.0) {
        let bias = scaled(emit, bias, beta);
        result = onto(emit, site, Add, result, bias)?;
    }
    Ok(vec![emit.convert(result, element)])
}

/// The labels of one term of an equation, given how many dimensions an ellipsis stands for beside so many letters.
fn labels(term: &str, hidden: impl FnOnce(usize) -> Option<usize>) -> Option<Vec<u8>> {
    let (before, after) = term.split_once("...").unwrap_or((term, ""));
    let count = if term.contains("...") { hidden(before.len() + after.len())? } else { 0 };
    let valid = before.bytes().chain(after.bytes()).all(|byte| byte.is_ascii_alphabetic());
    valid.then(|| before.bytes().chain(unnamed(count)).chain(after.bytes()).collect())
}

/// The labels of each input and of the result.
fn equation(text: &str, ranks: &[usize]) -> Option<(Vec<Vec<u8>>, Vec<u8>)> {
    let text = text.replace(' ', "");
    let (inputs, result) = text.split_once("->").map_or((&text[..], None), |(inputs, result)| (inputs, Some(result)));
    let terms = inputs.split(',').zip(ranks).map(|(term, rank)| labels(term, |letters| rank.checked_sub(letters)));
    let terms: Vec<_> = terms.collect::<Option<_>>().filter(|_| inputs.split(',').count() == ranks.len())?;
    let all = terms.concat();
    let hidden = all.iter().filter(|label| !label.is_ascii_alphabetic()).max().map_or(0, |&last| usize::from(last) + 1);
    let once = |labels: &[u8], label: u8| labels.iter().filter(|&&other| other == label).count() == 1;
    let kept = match result {
        Some(result) => labels(result, |_| Some(hidden))?,
        None => unnamed(hidden).chain((b'A'..=b'z').filter(|&label| once(&all, label))).collect(),
    };
    kept.iter().all(|&label| once(&kept, label)).then_some((terms, kept))
}

/// Multiplies from left to right, and sums over a label as soon as nothing later has it.
fn einsum(emit: &mut Emitter, site: &Site) -> Lowered {
    site.one_type(0..site.inputs.len())?;
    let (inputs, element) = (site.rest(0)?, site.ty(0)?.element);
    let ranks: Vec<_> = inputs.iter().map(|&input| emit.rank(input)).collect();
    let parsed = site.text("equation")?.and_then(|text| equation(text, &ranks));
    let (terms, result) = parsed.ok_or_else(|| site.invalid("equation"))?;
    let (mut value, mut labels) = (inputs[0], terms[0].clone());
    if inputs.len() == 1 {
        value = product(emit, site, &[(value, &labels)], &result, element)?;
    }
    for next in 1..inputs.len() {
        let mut kept = result.clone();
        if next + 1 < inputs.len() {
            let is_needed =
                |label: &u8| result.contains(label) || terms[next + 1..].iter().any(|it| it.contains(label));
            kept = (0..=b'z')
                .filter(|label| labels.contains(label) || terms[next].contains(label))
                .filter(is_needed)
                .collect();
        }
        value = product(emit, site, &[(value, &labels), (inputs[next], &terms[next])], &kept, element)?;
        labels = kept;
    }
    Ok(vec![value])
}
