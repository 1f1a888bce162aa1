//! Reductions. A kernel may apply its identity any number of times, so a start value never serves as one unless
//! that is harmless: it is combined once, afterwards.

use waferc_ir::{Body, Element, Node, Reduction, Scalar, ScalarOp, Value};

use super::{Emitter, Read, Scalars, bits_of, float_of};

/// A way of combining terms, in the form that a kernel needs: [`lift`](Emitter::lift) makes terms from inputs, and
/// [`finish`](Emitter::finish) makes results from combined terms.
pub struct Reducer {
    /// From N earlier and N later values to N, in the types that they accumulate in.
    operator: Body,
    /// The types of the results.
    results: Vec<Element>,
    /// What is still to be combined with the terms, if anything.
    starts: Vec<Value>,
    /// The operator has no known identity, so a last term says whether the others hold anything.
    flagged: bool,
    /// One for each term.
    pub identities: Vec<u64>,
}

impl Reducer {
    /// Over a kernel's last `factors`, if there are any.
    pub fn over(&self, factors: usize) -> Option<Reduction> {
        (factors > 0).then(|| Reduction { factors, identities: self.identities.clone(), combine: self.combine() })
    }

    pub fn has_starts(&self) -> bool {
        !self.starts.is_empty()
    }

    /// Whether the start is an identity, as far as can be told.
    pub fn may_start_anywhere(&self) -> bool {
        self.starts.is_empty() || self.flagged
    }

    /// From two sets of terms to one.
    pub fn combine(&self) -> Body {
        if !self.flagged {
            return self.operator.clone();
        }
        let count = self.results.len();
        let terms = [self.operator.result_elements(), vec![Element::Bool]].concat();
        Body::build(&terms.repeat(2), |body, params| {
            let (earlier, later) = params.split_at(count + 1);
            let both = body.inline(&self.operator, &[&earlier[..count], &later[..count]].concat());
            let mut terms = Vec::new();
            for at in 0..count {
                let with_later = body.select(earlier[count], both[at], later[at]);
                terms.push(body.select(later[count], with_later, earlier[at]));
            }
            terms.push(body.of(ScalarOp::Or, earlier[count], later[count]));
            terms
        })
    }

    /// The terms where the condition holds, and identities elsewhere.
    pub fn mask(&self, body: &mut Body, condition: Scalar, terms: &[Scalar]) -> Vec<Scalar> {
        terms.iter().zip(&self.identities).map(|(&term, &bits)| body.mask(condition, term, bits)).collect()
    }
}

/// `op` over a kernel's last `factors`, if there are any. It is one of those that may take terms in any order.
pub fn monoid(op: ScalarOp, element: Element, factors: usize) -> Option<Reduction> {
    let combine = Body::binary(op, element);
    let identity = if op == ScalarOp::Add { 0 } else { identity(&combine)? };
    (factors > 0).then(|| Reduction { factors, identities: vec![identity], combine })
}

/// The identity of an operator with one result, if it is a well-known one.
pub fn identity(operator: &Body) -> Option<u64> {
    let (op, identity) = operator.as_monoid()?;
    let both_parts = |value: f64| bits_of(value, Element::F32) * (1 << 32 | 1);
    Some(match (op, operator.element(operator.results[0])) {
        (ScalarOp::Min, Element::C64) => both_parts(f64::INFINITY),
        (ScalarOp::Max, Element::C64) => both_parts(f64::NEG_INFINITY),
        _ => identity,
    })
}

/// Whether each result is one of its own two operands, or their minimum, maximum, and, or or. Then nothing is
/// rounded, and a value combined with itself is unchanged.
fn only_chooses(operator: &Body) -> bool {
    let count = operator.results.len();
    let mut lanes: Vec<Option<usize>> = Vec::new();
    for (node, _) in &operator.nodes {
        let shared =
            |args: &[Scalar]| lanes[args[0].0 as usize].filter(|&lane| lanes[args[1].0 as usize] == Some(lane));
        lanes.push(match node {
            Node::Param(at) => Some(at % count),
            Node::Apply(ScalarOp::Select, args) => shared(&args[1..]),
            Node::Apply(ScalarOp::Min | ScalarOp::Max | ScalarOp::And | ScalarOp::Or, args) => shared(args),
            _ => None,
        });
    }
    operator.results.iter().enumerate().all(|(lane, result)| lanes[result.0 as usize] == Some(lane))
}

impl Emitter {
    /// The operator with narrow floats computed in the type that they accumulate in, if that can matter.
    pub fn widened(&self, operator: &Body) -> Body {
        let sees_bits =
            |(node, _): &(Node, Element)| matches!(node, Node::Apply(ScalarOp::Bitcast | ScalarOp::NextAfter, _));
        let mut wide = operator.clone();
        if only_chooses(operator) || operator.nodes.iter().any(sees_bits) {
            return wide;
        }
        for (node, element) in wide.nodes.iter_mut().filter(|(_, element)| self.accumulator(*element) != *element) {
            if let Node::Const(bits) = node {
                *bits = float_of(*bits, *element).map_or(0, |value| bits_of(value, Element::F32));
            }
            *element = self.accumulator(*element);
        }
        wide
    }

    /// The reducer for an operator that starts from these tensors of rank 0.
    pub fn reducer(&mut self, operator: &Body, starts: &[Value]) -> Reducer {
        let (results, operator) = (operator.result_elements(), self.widened(operator));
        let elements = operator.result_elements();
        let starts = self.convert_each(starts, &elements);
        let constants: Option<Vec<u64>> = starts.iter().map(|&start| Some(self.known(start)?[0])).collect();
        let (identities, starts, flagged) = match (identity(&operator), constants) {
            (_, Some(constants)) if only_chooses(&operator) => (constants, Vec::new(), false),
            (Some(identity), Some(constants))
                if constants == [identity] || constants == [0] && operator.as_binary() == Some(ScalarOp::Add) =>
            {
                (constants, Vec::new(), false)
            }
            (Some(identity), _) => (vec![identity], starts, false),
            (None, _) => (vec![0; elements.len() + 1], starts, true),
        };
        Reducer { operator, results, starts, flagged, identities }
    }

    /// The reducer for an operator with no identity, and at least one term.
    pub fn unstarted(&self, operator: &Body) -> Reducer {
        let results = operator.result_elements();
        let identities = vec![0; results.len() + 1];
        Reducer { operator: operator.clone(), results, starts: Vec::new(), flagged: true, identities }
    }

    /// The terms that the inputs' elements stand for.
    pub fn lift(&mut self, reducer: &Reducer, inputs: &[Value]) -> Vec<Value> {
        let mut terms = self.convert_each(inputs, &reducer.operator.result_elements());
        if reducer.flagged {
            terms.push(self.splat(Element::Bool, &self.shape(inputs[0]), 1));
        }
        terms
    }

    /// The results that combined terms stand for.
    pub fn finish(&mut self, reducer: &Reducer, terms: &[Value]) -> Vec<Value> {
        if reducer.starts.is_empty() {
            return self.convert_each(terms, &reducer.results);
        }
        let results = self.map_many(&[&reducer.starts, terms].concat(), |body, params| {
            let count = reducer.results.len();
            let combined = body.inline(&reducer.operator, &params[..2 * count]);
            let Some(&present) = params.get(2 * count) else { return combined };
            combined.iter().zip(params).map(|(&combined, &start)| body.select(present, combined, start)).collect()
        });
        self.convert_each(&results, &reducer.results)
    }

    /// Combines terms over some dimensions, which are dropped.
    pub fn combine_dims(&mut self, reducer: &Reducer, terms: &[Value], dims: &[usize]) -> Vec<Value> {
        let shape = self.shape(terms[0]);
        let mut order: Vec<_> = (0..shape.len()).collect();
        order.sort_by_key(|dim| dims.contains(dim));
        let factors: Vec<_> = order.iter().map(|&dim| shape[dim]).collect();
        let read = super::along((0..shape.len()).filter_map(|dim| order.iter().position(|&other| other == dim)));
        let reads: Vec<_> = terms.iter().map(|&term| (term, read.clone())).collect();
        self.kernel(&factors, &reads, reducer.over(dims.len()), |_, terms| terms.to_vec())
    }

    pub fn reduce(&mut self, inputs: &[Value], starts: &[Value], operator: &Body, dims: &[usize]) -> Vec<Value> {
        let reducer = self.reducer(operator, starts);
        let terms = self.lift(&reducer, inputs);
        let combined = self.combine_dims(&reducer, &terms, dims);
        self.finish(&reducer, &combined)
    }

    /// Reduces one term over the last `reduced` factors, by an `op` that may take terms in any order.
    pub fn fold(
        &mut self,
        (op, element): (ScalarOp, Element),
        (factors, reduced): (&[usize], usize),
        reads: &[Read],
        term: impl FnOnce(&mut Body, &[Scalar]) -> Scalar,
    ) -> Value {
        self.kernel(factors, reads, monoid(op, element, reduced), |body, params| vec![term(body, params)])[0]
    }

    /// Sums the products of two operands' elements over the last `reduced` factors.
    pub fn contract(&mut self, factors: &[usize], reduced: usize, reads: [Read; 2], result: Element) -> Value {
        let operands = reads.each_ref().map(|(operand, _)| self.element(*operand));
        let loses = |&operand: &Element| operand.is_float() && operand != result && result != Element::C64;
        let element = match operands {
            _ if result == Element::F64 || operands.contains(&Element::F64) && result != Element::C64 => Element::F64,
            _ if operands.iter().any(loses) => Element::F32,
            _ => self.accumulator(result),
        };
        let (add, multiply) =
            if element == Element::Bool { (ScalarOp::Or, ScalarOp::And) } else { (ScalarOp::Add, ScalarOp::Mul) };
        let sum = self.fold((add, element), (factors, reduced), &reads, |body, params| {
            let params = [body.convert(params[0], element), body.convert(params[1], element)];
            body.apply(multiply, &params)
        });
        self.convert(sum, result)
    }
}
