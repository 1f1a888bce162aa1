//! Code for a kernel on one PE's part of its space.

use std::ops::Range;

use waferc_fabric::isa::{Lane, LaneOp, Operation};
use waferc_fabric::target::Target;
use waferc_ir::dist::{self, Placed};
use waferc_ir::{Affine, Body, Element, Kernel, Layout, Node, Panels, Scalar, ScalarOp};

use super::lanes::{LaneCode, Source, lane_of, single_operation};
use super::loops::{self, Site};
use super::nest::{Dim, Nest, NestPlan};
use crate::asm::{Asm, Label, Val, imm};
use crate::machine::Machine;
use crate::tile;
use crate::tile::{Reach, Tile};

pub struct KernelCode<'a> {
    kernel: &'a Kernel,
    space: Layout,
    /// The operands, then the results.
    reaches: Vec<Reach>,
    ragged: Vec<bool>,
    panels: Option<Panels>,
    /// For each factor, the first position of the PE's own that is computed.
    firsts: Vec<usize>,
    pub plan: NestPlan,
}

impl<'a> KernelCode<'a> {
    /// The code for all of a PE's part of the space or, with `panels`, for one panel of it.
    pub fn new(
        kernel: &'a Kernel,
        panels: Option<Panels>,
        operands: &[Placed<'_>],
        results: &[Placed<'_>],
        target: &Target,
    ) -> Self {
        Self::within(kernel, panels, &Self::whole_part(kernel, results[0]), operands, results, target)
    }

    /// All of a PE's positions along each factor.
    pub fn whole_part(kernel: &Kernel, result: Placed<'_>) -> Vec<Range<usize>> {
        dist::kernel_space(result.layout).tile(&kernel.factors).into_iter().map(|extent| 0..extent).collect()
    }

    /// The code for some of a PE's positions along each factor, and all of them along one that is ragged.
    pub fn within(
        kernel: &'a Kernel,
        panels: Option<Panels>,
        part: &[Range<usize>],
        operands: &[Placed<'_>],
        results: &[Placed<'_>],
        target: &Target,
    ) -> Self {
        let (factors, rank) = (&kernel.factors, kernel.rank());
        let space = dist::kernel_space(results[0].layout);
        let own = Affine::identity(rank);
        let reads = operands.iter().zip(&kernel.reads).chain(results.iter().zip(std::iter::repeat(&own)));
        let reaches: Vec<_> = reads.map(|(tensor, read)| Reach::new(*tensor, read, space, factors.len())).collect();
        // Elsewhere it is simplest to compute on the padding too: no lane operation can fault.
        let exact = |factor| factor >= rank || reaches.iter().any(|reach| reach.drifts_with(space, factor));
        let mut ragged: Vec<_> =
            (0..factors.len()).map(|f| exact(f) && tile::is_ragged(space, f, factors[f])).collect();
        let (firsts, mut extents): (_, Vec<_>) = part.iter().map(|range| (range.start, range.len())).unzip();
        if let Some(Panels { factor, size, .. }) = panels {
            (extents[factor], ragged[factor]) = (size, factors[factor] % size != 0);
        }
        let dim = |(factor, extent): (usize, usize)| Dim {
            factor,
            extent,
            ragged: ragged[factor].then_some(1),
            reduced: factor >= rank,
            strides: reaches.iter().map(|reach| reach.strides[factor]).collect(),
        };
        let accumulation = kernel
            .reduction
            .as_ref()
            .filter(|r| r.combine.as_monoid().is_some())
            .and_then(|r| single_operation(&r.combine));
        let nest = Nest {
            dims: extents.into_iter().enumerate().map(dim).collect(),
            lanes: operands.iter().chain(results).map(|tensor| lane_of(tensor.element)).collect(),
            codes: [Some(plain_code(kernel, accumulation)), accumulation.and_then(|op| fused_code(kernel, op))]
                .into_iter()
                .flatten()
                .collect(),
            accumulates: accumulation.is_some(),
        };
        Self { kernel, space, reaches, ragged, panels, firsts, plan: nest.plan(target) }
    }

    /// Whether only the PE knows how many positions of a factor it has.
    pub fn is_ragged(&self, factor: usize) -> bool {
        self.ragged[factor]
    }

    pub fn write(
        &self,
        asm: &mut Asm,
        machine: &Machine<'_>,
        operands: &[Tile<'_>],
        results: &[Tile<'_>],
        scratch: Val,
    ) {
        let done = asm.label();
        tile::keep_to_holders(asm, results[0].tensor, machine.size, done);
        self.prepare(asm, results);
        let addresses = operands.iter().chain(results).map(|tile| tile.address);
        self.write_nest(asm, machine, &Vec::from_iter(addresses), scratch, None, done);
        asm.place(done);
    }

    /// Whether each result's terms are all taken by one instruction, so that its sum can start in a register.
    pub fn starts_in_register(&self) -> bool {
        // A PE may be left with no terms only where several digits split a factor. It still owes its identity.
        self.kernel.reduction.as_ref().is_some_and(|reduction| reduction.combine.as_monoid().is_some())
            && self.plan.reduces_at_once()
            && (self.kernel.rank()..self.ragged.len())
                .all(|factor| !self.ragged[factor] || self.space.splits_of(factor).count() < 2)
            && self.panels.is_none_or(|panels| panels.factor < self.kernel.rank())
    }

    /// Gives a reduction's results their identities, unless its sums start in a register.
    pub fn prepare(&self, asm: &mut Asm, results: &[Tile<'_>]) {
        if let Some(reduction) = self.kernel.reduction.as_ref().filter(|_| !self.starts_in_register()) {
            results.iter().zip(&reduction.identities).for_each(|(result, &bits)| result.fill(asm, bits));
        }
    }

    /// The cycles of [`prepare`](Self::prepare).
    pub fn prepare_cycles(&self, machine: &Machine<'_>, results: &[Placed<'_>]) -> f64 {
        let is_filled = self.kernel.reduction.is_some() && !self.starts_in_register();
        results.iter().filter(|_| is_filled).map(|&result| machine.copy(result)).sum()
    }

    /// What a register starts from, if one does.
    fn identity(&self) -> Option<u32> {
        self.kernel.reduction.as_ref().filter(|_| self.starts_in_register()).map(|it| it.identities[0] as u32)
    }

    /// How far an operand or a result moves with each step of a factor.
    pub fn stride_bytes(&self, access: usize, factor: usize) -> i64 {
        self.reaches[access].strides[factor] * self.reaches[access].bytes
    }

    /// Runs the panel from one position to another, on the PEs that hold `result`.
    pub fn write_part(
        &self,
        asm: &mut Asm,
        machine: &Machine<'_>,
        result: Placed<'_>,
        addresses: &[Val],
        scratch: Val,
        panel: Option<[Val; 2]>,
    ) {
        let done = asm.label();
        tile::keep_to_holders(asm, result, machine.size, done);
        self.write_nest(asm, machine, addresses, scratch, panel, done);
        asm.place(done);
    }

    fn write_nest(
        &self,
        asm: &mut Asm,
        machine: &Machine<'_>,
        addresses: &[Val],
        scratch: Val,
        panel: Option<[Val; 2]>,
        done: Label,
    ) {
        let factors = &self.kernel.factors;
        let panel = |factor| panel.filter(|_| self.panels.is_some_and(|panels| panels.factor == factor));
        let count = |f: usize| match panel(f) {
            _ if !self.ragged[f] => imm(1),
            Some([start, end]) => asm.sub(end, start),
            None => tile::real_count(asm, self.space, f, factors[f], done),
        };
        let counts: Vec<_> = (0..factors.len()).map(count).collect();
        let origin = |f| match panel(f) {
            _ if self.plan.uses(Source::Origin(f)) == 0 => imm(0),
            Some([start, _]) => start,
            None => {
                let origin = tile::origin(asm, self.space, f);
                asm.add(origin, imm(self.firsts[f]))
            }
        };
        let origins: Vec<_> = (0..factors.len()).map(origin).collect();
        let bases: Vec<_> = self
            .reaches
            .iter()
            .zip(addresses)
            .map(|(reach, &address)| reach.base(asm, address, &self.firsts))
            .collect();
        let site = Site { bases: &bases, counts: &counts, origins: &origins, scratch, identity: self.identity() };
        loops::write(asm, &self.plan, &site, machine.target);
    }
}

/// Lane code for `nodes` of the body, whose parameters are the first accesses.
fn evaluate(body: &Body, nodes: &[Scalar]) -> (LaneCode, Vec<Source>) {
    let mut code = LaneCode::default();
    let params: Vec<_> = body.params().enumerate().map(|(access, element)| code.load(access, element)).collect();
    let values = code.lower(body, &params, nodes);
    (code, values)
}

/// Lane code that writes the results of `body` to the accesses from `first` on.
pub fn body_code(body: &Body, first: usize) -> LaneCode {
    let (mut code, values) = evaluate(body, &body.results);
    let store = |(at, (value, element))| (first + at, code.stored(value, element), element);
    let stores: Vec<_> = values.into_iter().zip(body.result_elements()).enumerate().map(store).collect();
    code.finish(&stores)
}

fn plain_code(kernel: &Kernel, accumulation: Option<Operation>) -> LaneCode {
    let (body, first) = (&kernel.body, kernel.reads.len());
    match (&kernel.reduction, accumulation) {
        (None, _) => body_code(body, first),
        (Some(_), Some(op)) => {
            let (mut code, terms) = evaluate(body, &body.results);
            let element = body.element(body.results[0]);
            let term = code.stored(terms[0], element);
            let sum = code.push(op, &[term, Source::Access(first)]);
            code.finish(&[(first, sum, element)])
        }
        (Some(reduction), None) => {
            let params: Vec<_> = body.params().chain(body.result_elements()).collect();
            let update = Body::build(&params, |update, params| {
                let terms = update.inline(body, &params[..first]);
                update.inline(&reduction.combine, &[&params[first..], &terms].concat())
            });
            body_code(&update, first)
        }
    }
}

/// For a sum of products, code that ends in one multiply-add; on 16-bit floats, without widening them first.
fn fused_code(kernel: &Kernel, accumulation: Operation) -> Option<LaneCode> {
    let (body, first) = (&kernel.body, kernel.reads.len());
    let (Node::Apply(ScalarOp::Mul, args), LaneOp::Add) = (body.node(body.results[0]), accumulation.op) else {
        return None;
    };
    let narrow = |arg: Scalar| match body.node(arg) {
        Node::Apply(ScalarOp::Convert, from) if matches!(body.element(from[0]), Element::F16 | Element::BF16) => {
            Some(from[0])
        }
        _ => None,
    };
    let factors = match (narrow(args[0]), narrow(args[1])) {
        (Some(a), Some(b)) if body.element(a) == body.element(b) && accumulation.lane == Lane::F32 => [a, b],
        _ => [args[0], args[1]],
    };
    let (mut code, values) = evaluate(body, &factors);
    let op = Operation { op: LaneOp::MulAdd, lane: lane_of(body.element(factors[0])), to: accumulation.lane };
    let sum = code.push(op, &[values[0], values[1], Source::Access(first)]);
    Some(code.finish(&[(first, sum, body.element(body.results[0]))]))
}
