//! A stage of radix 2 or 4, which needs no multiplication but its twiddles.
//!
//! One kernel reads every part of every point of a butterfly, and has a result for each that it gives. So each of its operations is
//! one instruction over all the butterflies of a PE. A move then puts the results together.

use num_complex::Complex64;
use waferc_ir::{Affine, Array, Body, Element, Range, Scalar, ScalarOp, Value};

use super::Pass;
use crate::emit::known::indices;
use crate::emit::{Emitter, Scalars, with};

pub const BUTTERFLIES: [usize; 2] = [2, 4];

/// A number, and whether it stands for its negative; or none, for zero.
type Term = Option<(Scalar, bool)>;

/// The weight of each point that a stage gives, by its index and by those of the later digits, which have these sizes.
pub struct Twiddles<'a> {
    pub later: &'a [usize],
    pub weight: &'a dyn Fn(&[usize]) -> Complex64,
}

fn negated(term: Term) -> Term {
    term.map(|(value, is_negated)| (value, !is_negated))
}

fn sum(body: &mut Body, a: Term, b: Term) -> Term {
    let (Some((x, is_negated)), Some((y, other))) = (a, b) else { return a.or(b) };
    Some(match (is_negated, other) {
        (false, true) => (body.of(ScalarOp::Sub, x, y), false),
        (true, false) => (body.of(ScalarOp::Sub, y, x), false),
        _ => (body.of(ScalarOp::Add, x, y), is_negated),
    })
}

/// The sum and the difference of two complex numbers.
fn pair(body: &mut Body, a: [Term; 2], b: [Term; 2]) -> [[Term; 2]; 2] {
    [b, b.map(negated)].map(|b| [0, 1].map(|part| sum(body, a[part], b[part])))
}

/// The transform of two or four points.
fn butterfly(body: &mut Body, points: &[[Term; 2]], turn: f64) -> Vec<[Term; 2]> {
    let &[a, b, c, d] = points else { return pair(body, points[0], points[1]).to_vec() };
    let ([evens, first], [odds, [real, imaginary]]) = (pair(body, a, c), pair(body, b, d));
    let turned = if turn > 0.0 { [negated(imaginary), real] } else { [imaginary, negated(real)] };
    let ([zero, two], [one, three]) = (pair(body, evens, odds), pair(body, first, turned));
    vec![zero, one, two, three]
}

fn product(body: &mut Body, [real, imaginary]: [Term; 2], weight: &[Scalar]) -> [Term; 2] {
    let mut times = |term: Term, by: Scalar| term.map(|(value, sign)| (body.of(ScalarOp::Mul, value, by), sign));
    let terms = [
        [times(real, weight[0]), negated(times(imaginary, weight[1]))],
        [times(real, weight[1]), times(imaginary, weight[0])],
    ];
    terms.map(|[a, b]| sum(body, a, b))
}

impl Emitter {
    /// The transform along `dim`, times any twiddles. The result has the signal's dimensions in this `order`, the parts first.
    pub(super) fn butterflies(
        &mut self,
        signal: Value,
        (dim, Pass { turn, length, count, parts }): (usize, Pass),
        twiddles: Option<Twiddles<'_>>,
        order: &[usize],
    ) -> Value {
        let given = self.shape(signal);
        let place = |dim: usize| order.iter().position(|&own| own == dim).expect("it is a permutation");
        let whole = Vec::from_iter((0..given.len()).map(|dim| Affine::factor(place(dim))));
        let fixed = |read: &[Affine], dim: usize, [part, point]: [usize; 2]| {
            with(&with(read, 0, Affine::constant(part as i64)), dim, Affine::constant(point as i64))
        };
        let each =
            |points: std::ops::Range<usize>, parts| points.flat_map(move |it| (0..parts).map(move |part| [part, it]));
        let mut reads = Vec::from_iter(each(0..given[dim], given[0]).map(|at| (signal, fixed(&whole, dim, at))));
        if let Some(Twiddles { later, weight }) = twiddles {
            let shape = [&[count], later].concat();
            let weights = Vec::from_iter(indices(&shape).map(|at| weight(&at)));
            let numbers = weights.iter().map(|it| it.re).chain(weights.iter().map(|it| it.im));
            let bits = numbers.map(|number| (number as f32).to_bits().into());
            let table = self.constant(Array::from_bits(Element::F32, [&[2], &shape[..]].concat(), bits));
            // The first point's weight is 1.
            let read = [&whole[..1], &whole[dim..=dim + later.len()]].concat();
            reads.extend(each(1..count, 2).map(|at| (table, fixed(&read, 1, at))));
        }
        let sizes = with(&with(&given, 0, parts), dim, count);
        let shape = Vec::from_iter(order.iter().map(|&dim| sizes[dim]));
        let plane = with(&with(&shape, 0, 1), place(dim), 1);
        let planes = self.kernel(&plane, &reads, None, |body, params| {
            let (numbers, weights) = params.split_at(given[dim] * given[0]);
            let point = |at: usize| {
                [0, 1].map(|part| (at < given[dim] && part < given[0]).then(|| (numbers[at * given[0] + part], false)))
            };
            let mut points = butterfly(body, &Vec::from_iter((0..length).map(point)), turn);
            points[1..].iter_mut().zip(weights.chunks(2)).for_each(|(point, by)| *point = product(body, *point, by));
            let number = |[part, point]: [usize; 2]| match points[point][part] {
                Some((value, false)) => value,
                Some((value, true)) => body.apply(ScalarOp::Neg, &[value]),
                None => body.number(0.0, Element::F32),
            };
            each(0..count, parts).map(number).collect()
        });
        let piece = |[part, point]: [usize; 2]| {
            let starts = with(&with(&vec![0; plane.len()], 0, part), place(dim), point);
            Vec::from_iter(plane.iter().zip(starts).map(|(&size, to)| Range::new(size, 0, to)))
        };
        self.assemble(&shape, None, planes.into_iter().zip(each(0..count, parts).map(piece)).collect())
    }
}
