//! Writes the code of a planned loop nest.

use std::collections::HashMap;

use waferc_fabric::isa::{Condition, Desc, Field, Inst, Lane, LaneOp, Operand, Operation, Place, Stream};
use waferc_fabric::target::{Form, Target};

use super::lanes::Source;
use super::nest::{Dim, NestPlan};
use super::strip::{StripStep, View};
use crate::asm::{Asm, Val, Var, imm};

/// Where streams outnumber descriptors, this many are opened anew for each instruction.
const BORROWED: usize = 3;

/// What a nest learns only on the PE.
pub struct Site<'a> {
    /// For each access, the address of its first element.
    pub bases: &'a [Val],
    /// By factor: the count of a ragged one, which is at least 1, and the position of the first element.
    pub counts: &'a [Val],
    pub origins: &'a [Val],
    pub scratch: Val,
    /// With [`NestPlan::reduces_at_once`], the bits that an accumulator starts from, in place of what memory holds.
    pub identity: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Flow {
    Of(Source),
    Slot(View),
}

struct Writer<'a> {
    plan: &'a NestPlan,
    site: &'a Site<'a>,
    /// Those that have a descriptor to themselves: the one of their place here.
    resident: Vec<Flow>,
    /// The strip's length along each vector dimension.
    lengths: Vec<Val>,
}

pub fn write(asm: &mut Asm, plan: &NestPlan, site: &Site<'_>, target: &Target) {
    let descriptors = target.descriptors as usize;
    let sources =
        (0..plan.lanes.len()).map(Source::Access).chain(plan.vector.iter().map(|dim| Source::Iota(dim.factor)));
    let streamed = sources.filter(|&source| plan.streams(source) && plan.uses(source) > 0).map(Flow::Of);
    let mut resident: Vec<_> = streamed.chain(plan.strip.views().into_iter().map(Flow::Slot)).collect();
    if resident.len() > descriptors {
        resident.truncate(descriptors - BORROWED);
    }
    let mut writer = Writer { plan, site, resident, lengths: Vec::new() };
    writer.lengths = plan.vector.iter().map(|dim| writer.count(asm, dim)).collect();
    plan.iotas().for_each(|at| writer.fill_iota(asm, at, target));

    // Cursors: an address for each access, then a position for each factor.
    let start = [site.bases, site.origins].concat();
    let Some(chunk) = plan.chunk else {
        writer.open_all(asm, &start);
        return writer.level(asm, 0, &start);
    };
    let (dim, total) = (&plan.vector[0], writer.lengths[0]);
    let mut cursors: Vec<_> =
        writer.cursors(&start, dim).into_iter().map(|(at, step)| (at, step * chunk as i64)).collect();
    let even = dim.ragged.is_none() && dim.extent % chunk == 0;
    cursors.push((total, if even { 0 } else { -(chunk as i64) }));
    let rounded_up = asm.add(total, imm(chunk - 1));
    let chunks = asm.quotient(rounded_up, chunk, dim.extent + chunk);
    let opened = plan.keeps_descriptors().then(|| asm.var(imm(0)));
    asm.repeat(chunks, &cursors, |asm, cursors| {
        let (left, cursors) = cursors.split_last().expect("pushed above");
        writer.lengths[0] = asm.op(LaneOp::Min, *left, imm(chunk));
        match opened {
            Some(opened) => writer.reopen(asm, cursors, opened),
            None => writer.open_all(asm, cursors),
        }
        writer.level(asm, 0, cursors);
    });
}

impl Writer<'_> {
    fn count(&self, asm: &mut Asm, dim: &Dim) -> Val {
        dim.ragged.map_or(imm(dim.extent), |scale| asm.mul(self.site.counts[dim.factor], imm(scale)))
    }

    /// Each cursor with its step along `dim`.
    fn cursors(&self, at: &[Val], dim: &Dim) -> Vec<(Val, i64)> {
        let plan = self.plan;
        let address = |access: usize| {
            let used = plan.uses(Source::Access(access)) > 0;
            if used { dim.strides[access] * plan.lanes[access].bytes() as i64 } else { 0 }
        };
        let position = |factor| i64::from(factor == dim.factor && plan.uses(Source::Origin(factor)) > 0);
        let steps = (0..plan.lanes.len()).map(address).chain((0..self.site.origins.len()).map(position));
        at.iter().copied().zip(steps).collect()
    }

    fn iota_table(&self, asm: &mut Asm, at: usize) -> Val {
        let earlier: usize = self.plan.iotas().take_while(|&other| other < at).map(|other| self.plan.span(other)).sum();
        asm.add(self.site.scratch, imm(4 * (self.plan.strip.slots * self.plan.strip_length() + earlier)))
    }

    /// Writes 0, 1, 2... by doubling what is there, so that no instruction reads what it has itself just written.
    fn fill_iota(&self, asm: &mut Asm, at: usize, target: &Target) {
        let (table, span) = (self.iota_table(asm, at), imm(self.plan.span(at)));
        let mut add = Operation::new(LaneOp::Add, Lane::I32);
        if target.has_vector_form(add, Form::default()) {
            asm.store(Lane::I32, imm(0), table, 0);
        } else {
            // Only the low halves are then added.
            let (zero, all) = (asm.var(imm(0)), asm.open(Desc(0), Stream::Memory(table), span));
            asm.copy(Lane::I32, all, Place::Reg(zero));
            add = Operation::new(LaneOp::Add, Lane::I16);
        }
        let done = asm.var(imm(1));
        let top = asm.here();
        let left = asm.sub(span, done);
        let (length, rest) = (asm.op(LaneOp::Min, left, done), asm.offset(table, done, 4));
        let dims = [(length, imm(4 / add.lane.bytes()))];
        let (from, to) = (asm.open_strided(Desc(0), table, &dims), asm.open_strided(Desc(1), rest, &dims));
        asm.vector(add, to, &[from, Place::Reg(done)]);
        asm.update(done, LaneOp::Add, done);
        asm.branch(Condition::Lt, done, span, top);
    }

    /// Moves the descriptors on to a chunk. They are opened only if its length is not that for which they were `opened`.
    fn reopen(&self, asm: &mut Asm, cursors: &[Val], opened: Var) {
        asm.unless(Condition::Eq, opened, self.lengths[0], |asm| {
            asm.assign(opened, self.lengths[0]);
            self.open_all(asm, cursors);
        });
        for (at, &flow) in self.resident.iter().enumerate() {
            if let Flow::Of(Source::Access(access)) = flow
                && self.plan.vector[0].strides[access] != 0
            {
                asm.describe(Desc(at as u8), Field::Base, cursors[access]);
            }
        }
    }

    fn open_all(&self, asm: &mut Asm, cursors: &[Val]) {
        let mut products = HashMap::new();
        for (at, &flow) in self.resident.iter().enumerate() {
            self.open(asm, Desc(at as u8), flow, cursors, &mut products);
            if let (Flow::Of(Source::Access(access)), Some(inner)) = (flow, self.plan.loops.last())
                && self.advances_itself(access)
            {
                asm.describe(Desc(at as u8), Field::Step, imm(self.cursors(cursors, inner)[access].1));
            }
        }
    }

    /// `products` remembers the lengths of runs of dimensions, which many descriptors share.
    fn open(
        &self,
        asm: &mut Asm,
        desc: Desc,
        flow: Flow,
        cursors: &[Val],
        products: &mut HashMap<(usize, usize), Val>,
    ) -> Place<Var> {
        let vector = &self.plan.vector;
        let (base, strides): (_, Vec<i64>) = match flow {
            Flow::Of(Source::Access(access)) => {
                (cursors[access], vector.iter().map(|dim| dim.strides[access]).collect())
            }
            Flow::Of(source) => {
                let along = |at: usize| Source::Iota(vector[at].factor) == source;
                let at = (0..vector.len()).find(|&at| along(at)).expect("only accesses and iotas stream");
                (self.iota_table(asm, at), (0..vector.len()).map(|at| along(at).into()).collect())
            }
            Flow::Slot(view) => {
                let (first, stride) = view.place(self.plan.strip_length());
                (asm.add(self.site.scratch, imm(first)), vec![stride; vector.len()])
            }
        };
        let continues = |outer: usize| {
            let inner = &vector[outer + 1];
            matches!(flow, Flow::Slot(_))
                || strides[outer] == strides[outer + 1] * inner.extent as i64
                    && (inner.ragged.is_none() || strides[outer] == 0)
        };
        let (mut dims, mut end) = (Vec::new(), vector.len());
        while end > 0 {
            let start = (1..end).rev().find(|&at| !continues(at - 1)).unwrap_or(0);
            let product = || self.lengths[start..end].iter().fold(imm(1), |product, &length| asm.mul(product, length));
            dims.push((*products.entry((start, end)).or_insert_with(product), imm(strides[end - 1])));
            end = start;
        }
        asm.open_strided(desc, base, &dims)
    }

    fn descriptor(&self, flow: Flow) -> Option<Desc> {
        self.resident.iter().position(|&other| other == flow).map(|at| Desc(at as u8))
    }

    /// Whether an access's descriptor steps through the innermost loop by itself.
    fn advances_itself(&self, access: usize) -> bool {
        let source = Source::Access(access);
        let moves = self.plan.loops.last().is_some_and(|inner| inner.strides[access] != 0);
        moves && self.descriptor(Flow::Of(source)).is_some() && self.plan.uses(source) == 1
    }

    fn level(&self, asm: &mut Asm, depth: usize, at: &[Val]) {
        let loops = &self.plan.loops;
        let ([hoisted, inner], still) = (self.plan.strip.halves(), vec![0; at.len()]);
        let Some(dim) = loops.get(depth) else { return drop(self.strip(asm, inner, &[], at, &still)) };
        let mut cursors = self.cursors(at, dim);
        let mut pointed = Vec::new();
        for (access, (start, step)) in cursors.iter_mut().enumerate().take(self.plan.lanes.len()) {
            let Some(desc) = self.descriptor(Flow::Of(Source::Access(access))) else { continue };
            if self.advances_itself(access) && depth + 1 == loops.len() {
                *step = 0;
                if depth > 0 {
                    asm.describe(desc, Field::Base, *start);
                }
            } else if *step != 0 && loops[depth + 1..].iter().all(|inner| inner.strides[access] == 0) {
                pointed.push((desc, access));
            }
        }
        let known = if depth + 1 == loops.len() { self.strip(asm, hoisted, &[], at, &still) } else { Vec::new() };
        if let (true, unroll @ 2..) = (depth + 1 == loops.len(), self.plan.unroll) {
            let strips = |asm: &mut Asm, at: &[Val], trips: std::ops::Range<usize>| {
                let offsets =
                    |trip: usize| Vec::from_iter(cursors.iter().map(|cursor| (cursor.1 * trip as i64) as i32));
                trips.for_each(|trip| _ = self.strip(asm, inner, &known, at, &offsets(trip)));
            };
            let leaps: Vec<_> = cursors.iter().map(|&(start, step)| (start, step * unroll as i64)).collect();
            asm.repeat(imm(dim.extent / unroll), &leaps, |asm, at| strips(asm, at, 0..unroll));
            return strips(asm, at, dim.extent - dim.extent % unroll..dim.extent);
        }
        let count = self.count(asm, dim);
        asm.repeat(count, &cursors, |asm, at| {
            pointed.into_iter().for_each(|(desc, access)| asm.describe(desc, Field::Base, at[access]));
            match depth + 1 == loops.len() {
                true => _ = self.strip(asm, inner, &known, at, &still),
                false => self.level(asm, depth + 1, at),
            }
        });
    }

    /// Writes some steps, after those whose results are `known`, and returns all the results. Scalars lie so many bytes beyond their
    /// cursors.
    fn strip(&self, asm: &mut Asm, own: &[StripStep], known: &[Val], cursors: &[Val], offsets: &[i32]) -> Vec<Val> {
        let mut results = known.to_vec();
        let mut loaded = HashMap::new();
        for placed @ StripStep { step, vector, .. } in own {
            let mut scalar = |asm: &mut Asm, source| match (source, self.site.identity) {
                (Source::Access(access), Some(bits)) if step.store == Some(access) => {
                    asm.var(Operand::Imm(bits as i32)).into()
                }
                (Source::Access(access), _) => *loaded
                    .entry(access)
                    .or_insert_with(|| asm.load(self.plan.lanes[access], cursors[access], offsets[access]).into()),
                (Source::Const(bits), _) => Operand::Imm(bits as i32),
                (Source::Step(at), _) => results[at],
                (Source::Half(..), _) => unreachable!("only a vector is read by halves"),
                (Source::Iota(_), _) => imm(0),
                (Source::Origin(factor), _) => cursors[self.plan.lanes.len() + factor],
            };
            let flow = |source| {
                self.plan.strip.view(source).map(Flow::Slot).or(self.plan.streams(source).then_some(Flow::Of(source)))
            };
            let result = if *vector {
                let mut borrowed = (self.resident.len()..).map(|at| Desc(at as u8));
                let mut place = |asm: &mut Asm, flow: Flow| match self.descriptor(flow) {
                    Some(desc) => Place::Stream(desc),
                    None => {
                        self.open(asm, borrowed.next().expect("an endless range"), flow, cursors, &mut HashMap::new())
                    }
                };
                let mut register = None;
                let mut operand = |&source: &Source| match flow(source) {
                    Some(flow) => place(asm, flow),
                    None => {
                        let value = scalar(asm, source);
                        Place::Reg(*register.insert(asm.reg(value)))
                    }
                };
                let sources: Vec<_> = step.args.iter().map(&mut operand).collect();
                let dst = match placed.view().map(Flow::Slot).or(step.store.map(Source::Access).and_then(flow)) {
                    Some(flow) => place(asm, flow),
                    None => Place::Reg(register.expect("an accumulator is the step's one register")),
                };
                asm.vector(step.op, dst, &sources);
                if let Place::Reg(sum) = dst { sum.into() } else { imm(0) }
            } else {
                let args: Vec<_> = step.args.iter().map(|&source| scalar(asm, source)).collect();
                scalar_step(asm, step.op, &args)
            };
            if let Some(access) = step.store.filter(|&access| !self.plan.streams(Source::Access(access))) {
                asm.store(self.plan.lanes[access], result, cursors[access], offsets[access]);
            }
            results.push(result);
        }
        results
    }
}

fn scalar_step(asm: &mut Asm, op: Operation, args: &[Val]) -> Val {
    match (op.op, op.lane) {
        (LaneOp::Move, _) => args[0],
        (LaneOp::Add, Lane::I32) => asm.add(args[0], args[1]),
        _ => {
            let a = asm.reg(args[0]);
            let dst = if let Some(&sum) = args.get(2) { asm.var(sum) } else { asm.fresh() };
            asm.push(Inst::Scalar { op, dst, a, b: args.get(1).copied().unwrap_or(imm(0)) });
            dst.into()
        }
    }
}
