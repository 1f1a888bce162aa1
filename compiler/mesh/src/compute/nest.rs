//! Plans a loop nest over a PE's memory: which dimensions vector instructions cover, and which are loops.
//!
//! Every kernel, copy and update goes through here. A plan is chosen by its predicted cycles alone, so a dot
//! product, an axpy and a strip-mined chain of elementwise operations are all just outcomes of the same search.

use waferc_fabric::isa::{Lane, LaneOp};
use waferc_fabric::target::{Form, Target};

use super::expand::expanded;

use super::lanes::{LaneCode, Source};
use super::strip::{Strip, StripStep};

/// A descriptor has this many dimensions.
const MOST_DIMS: usize = 4;
/// Scratch for the slots of one strip. More would save little where the issue of an instruction is two cycles; where it is
/// `SLOW_ISSUE` or more, a strip gets twice as much.
const STRIP_BYTES: usize = 2048;
const SLOW_ISSUE: u32 = 6;
const SHORTEST_STRIP: usize = 8;
/// From so many chunks on, the cycles of opening their descriptors outweigh the code that spares it.
const MANY_CHUNKS: usize = 8;
/// A loop round an instruction or two is unrolled so far, if the nest makes at least so many trips. Each doubling
/// halves what the loop costs a trip, and doubles its code; so it is taken only while it saves `UNROLLING_GAIN`
/// of the cycles.
const UNROLLING: [(usize, usize); 4] = [(2, 16), (4, 16), (8, 64), (16, 128)];
const UNROLLING_GAIN: f64 = 0.005;

#[derive(Clone, Debug)]
pub struct Dim {
    /// The factor whose position and count this is.
    pub factor: usize,
    pub extent: usize,
    /// If the count is known only on the PE, how many elements each unit of it stands for.
    pub ragged: Option<usize>,
    pub reduced: bool,
    /// For each access, in elements.
    pub strides: Vec<i64>,
}

#[derive(Clone, Debug)]
pub struct Nest {
    /// Outermost first.
    pub dims: Vec<Dim>,
    /// For each access.
    pub lanes: Vec<Lane>,
    /// Equivalent codes to choose from. The first suits any strip.
    pub codes: Vec<LaneCode>,
    /// Whether reduced dimensions may lie inside a strip: the code ends in one step that accumulates.
    pub accumulates: bool,
}

#[derive(Clone, Debug)]
pub struct NestPlan {
    pub lanes: Vec<Lane>,
    /// Outermost first, both.
    pub loops: Vec<Dim>,
    pub vector: Vec<Dim>,
    /// If the strip covers only part of `vector[0]`, how much. The loop over these parts is the outermost.
    pub chunk: Option<usize>,
    pub strip: Strip,
    /// How many strips each trip of the innermost loop has. Streams then step by themselves, and scalars by offsets.
    pub unroll: usize,
    pub cycles: f64,
}

/// A code, with the target for which its scalar loops are to be [`expanded`], if they are.
type Code<'a> = (&'a LaneCode, Option<&'a Target>);

impl Nest {
    pub fn plan(mut self, target: &Target) -> NestPlan {
        self.simplify();
        let plans =
            self.strips().into_iter().flat_map(|strip| self.codes.iter().map(move |code| (strip.clone(), code)));
        // A sum may widen an operand once for all the trips of a loop along which that stays, if the loop is the innermost.
        let is_shared = |at: &usize| self.accumulates && !self.dims[*at].reduced && self.dims[*at].strides.contains(&0);
        let innermost = Vec::from_iter([None].into_iter().chain((0..self.dims.len()).filter(is_shared).map(Some)));
        let plans = plans.flat_map(|(strip, code)| {
            let loops = innermost.iter().filter(|at| at.is_none_or(|at| code.steps.len() > 1 && !strip.contains(&at)));
            let ways = [None].into_iter().chain(target.has_scalar_loops().then_some(Some(target)));
            let plan = |at, expands| self.try_plan(strip.clone(), (code, expands), at, target);
            Vec::from_iter(loops.flat_map(|&at| ways.clone().filter_map(move |expands| plan(at, expands))))
        });
        plans.min_by(|a, b| a.cycles.total_cmp(&b.cycles)).expect("the first code suits any strip")
    }

    /// Orders the dimensions, drops those of one element, and merges neighbours that every access walks as one.
    fn simplify(&mut self) {
        let args = self.codes[0].steps.iter().flat_map(|step| &step.args);
        let indexed: Vec<_> =
            args.filter_map(|arg| if let Source::Iota(factor) = arg { Some(*factor) } else { None }).collect();
        // Results are walked in their order in memory, and so are the operands of a sum that may take its terms in any order.
        let outermost_first = |dim: &Dim| match dim.reduced {
            false => (false, -dim.strides.last().map_or(0, |stride| stride.abs())),
            true => {
                (true, if self.accumulates { -dim.strides.iter().map(|stride| stride.abs()).sum::<i64>() } else { 0 })
            }
        };
        self.dims.sort_by_key(outermost_first);
        let mut dims: Vec<Dim> = Vec::new();
        for inner in std::mem::take(&mut self.dims).into_iter().filter(|dim| dim.extent > 1) {
            match dims.last_mut() {
                Some(outer)
                    if follows(outer, &inner, 0..self.lanes.len())
                        && inner.ragged.is_none()
                        && outer.reduced == inner.reduced
                        && !indexed.contains(&outer.factor)
                        && !indexed.contains(&inner.factor) =>
                {
                    outer.extent *= inner.extent;
                    outer.ragged = outer.ragged.map(|scale| scale * inner.extent);
                    outer.strides = inner.strides;
                }
                _ => dims.push(inner),
            }
        }
        self.dims = dims;
    }

    /// The sets of dimensions, outermost first, that a strip might cover.
    fn strips(&self) -> Vec<Vec<usize>> {
        let (reduced, parallel): (Vec<_>, Vec<_>) = (0..self.dims.len()).partition(|&at| self.dims[at].reduced);
        let mut strips = vec![parallel.clone()];
        if self.accumulates && !reduced.is_empty() {
            let fixed =
                |access: usize| parallel.iter().copied().filter(|&at| self.dims[at].strides[access] == 0).collect();
            strips.extend((0..self.lanes.len()).map(fixed));
            strips.extend((0..self.dims.len()).map(|at| vec![at]));
            strips.extend([[&parallel[..], &reduced].concat(), [&reduced[..], &parallel].concat(), reduced]);
        }
        strips.sort();
        strips.dedup();
        strips
    }

    fn try_plan(
        &self,
        mut covered: Vec<usize>,
        code: Code<'_>,
        innermost: Option<usize>,
        target: &Target,
    ) -> Option<NestPlan> {
        covered.drain(..covered.len().saturating_sub(MOST_DIMS));
        let mut plan = self.plan_for(&covered, code, innermost)?;
        let buffers = plan.strip.slots + plan.iotas().count();
        let bytes = STRIP_BYTES << usize::from(target.usual_issue_cycles() >= SLOW_ISSUE);
        if let Some(room) = (bytes / 4).checked_div(buffers).map(|room| room.max(SHORTEST_STRIP)) {
            let (mut inner, mut chunk) = (1, None);
            for at in (0..covered.len()).rev() {
                let (extent, most) = (self.dims[covered[at]].extent, room / inner);
                if extent > most {
                    chunk = (most > 1).then(|| extent.div_ceil(extent.div_ceil(most)));
                    covered.drain(..at + usize::from(chunk.is_none()));
                    break;
                }
                inner *= extent;
            }
            plan = NestPlan { chunk, ..self.plan_for(&covered, code, innermost)? };
        }
        let [hoisted, strip] = plan.strip.halves().map(|steps| plan.strip_cycles(steps, target));
        plan.unroll = plan.unrolling(strip, target);
        plan.cycles = plan.predict(strip, hoisted, target);
        Some(plan)
    }

    /// With an `innermost` loop, there is none unless steps can be hoisted out of that.
    fn plan_for(&self, covered: &[usize], (code, expands): Code<'_>, innermost: Option<usize>) -> Option<NestPlan> {
        let vector: Vec<_> = covered.iter().map(|&at| self.dims[at].clone()).collect();
        let outer = (0..self.dims.len()).filter(|at| !covered.contains(at) && innermost != Some(*at));
        let loops = outer.chain(innermost).map(|at| self.dims[at].clone()).collect();
        let (streams, reduces) = (&|source| streams(&vector, source), vector.iter().any(|dim| dim.reduced));
        let mut strip = match expands {
            // Once a strip has been cut short, there may be no loop left in it.
            Some(target) => Strip::new(&expanded(code, streams, reduces, target)?, streams, true)?,
            None => Strip::new(code, streams, !vector.is_empty())?,
        };
        if let Some(dim) = innermost.map(|at| &self.dims[at]) {
            strip = strip.hoisted(&|source| match source {
                Source::Access(access) => dim.strides[access] != 0,
                _ => source == Source::Origin(dim.factor),
            })?;
        }
        Some(NestPlan { lanes: self.lanes.clone(), loops, vector, chunk: None, strip, unroll: 1, cycles: 0.0 })
    }
}

/// Whether these accesses walk `outer` as a continuation of `inner`.
fn follows(outer: &Dim, inner: &Dim, mut accesses: impl Iterator<Item = usize>) -> bool {
    accesses.all(|access| outer.strides[access] == inner.strides[access] * inner.extent as i64)
}

fn streams(vector: &[Dim], source: Source) -> bool {
    match source {
        Source::Access(access) => vector.iter().any(|dim| dim.strides[access] != 0),
        Source::Iota(factor) => vector.iter().any(|dim| dim.factor == factor),
        _ => false,
    }
}

impl NestPlan {
    pub fn streams(&self, source: Source) -> bool {
        streams(&self.vector, source)
    }

    /// How often the strip's instructions name an access or iota.
    pub fn uses(&self, source: Source) -> usize {
        let names =
            |step: &&StripStep| step.step.args.contains(&source) || step.step.store.map(Source::Access) == Some(source);
        self.strip.steps.iter().filter(names).count()
    }

    /// The places in `vector` of the dimensions whose positions the code reads.
    pub fn iotas(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.vector.len()).filter(|&at| self.uses(Source::Iota(self.vector[at].factor)) > 0)
    }

    /// The most elements that a strip has along `vector[at]`.
    pub fn span(&self, at: usize) -> usize {
        self.chunk.filter(|_| at == 0).unwrap_or(self.vector[at].extent)
    }

    pub fn strip_length(&self) -> usize {
        (0..self.vector.len()).map(|at| self.span(at)).product()
    }

    /// The slots, then a table of positions for each iota.
    pub fn scratch_bytes(&self) -> usize {
        4 * (self.strip.slots * self.strip_length() + self.iotas().map(|at| self.span(at)).sum::<usize>())
    }

    /// Whether the chunks leave their descriptors open, and only move them on.
    pub fn keeps_descriptors(&self) -> bool {
        self.loops.is_empty() && self.chunk.is_some_and(|chunk| self.vector[0].extent >= MANY_CHUNKS * chunk)
    }

    /// Whether one strip does the whole reduction of one result, which can then start in a register.
    pub fn reduces_at_once(&self) -> bool {
        self.chunk.is_none() && self.vector.iter().all(|dim| dim.reduced) && self.loops.iter().all(|dim| !dim.reduced)
    }

    fn unrolling(&self, strip_cycles: f64, target: &Target) -> usize {
        let Some(inner) = self.loops.last().filter(|inner| inner.ragged.is_none()) else { return 1 };
        let steps_alone = |access: usize| {
            let source = Source::Access(access);
            inner.strides[access] == 0 || !self.streams(source) || self.uses(source) == 1
        };
        let is_plain = (0..self.lanes.len()).all(steps_alone) && self.uses(Source::Origin(inner.factor)) == 0;
        let trips: usize = self.loops.iter().fold(1, |trips, dim| dim.extent.saturating_mul(trips));
        let pays = |&(unroll, least): &(usize, usize)| {
            is_plain
                && self.strip.halves()[1].len() <= 2
                && trips >= least
                && f64::from(1 + target.core.branch_cycles[1]) / unroll as f64 >= UNROLLING_GAIN * strip_cycles
        };
        let unroll = UNROLLING.into_iter().rfind(pays).map_or(1, |(unroll, _)| unroll);
        // A loop of one trip and a rest has as much code as all its strips.
        if unroll > 1 && inner.extent < 2 * unroll { inner.extent } else { unroll }
    }

    /// The elements in which none of these streams ends its innermost dimension. A core rounds each such run up to whole cycles.
    fn run(&self, places: &[Source]) -> usize {
        let accesses =
            || places.iter().filter_map(|place| if let Source::Access(access) = *place { Some(access) } else { None });
        let continues =
            |&at: &usize| self.vector.get(at + 1).is_none_or(|inner| follows(&self.vector[at], inner, accesses()));
        (0..self.vector.len()).rev().take_while(continues).map(|at| self.span(at)).product()
    }

    fn strip_cycles(&self, steps: &[StripStep], target: &Target) -> f64 {
        let length = self.strip_length() as f64;
        let unit = |source: &Source| match (*source, self.vector.last()) {
            (Source::Access(access), Some(inner)) => !self.streams(*source) || inner.strides[access] == 1,
            (Source::Iota(factor), Some(inner)) => inner.factor == factor,
            _ => true,
        };
        let step_cycles = |step: &StripStep| {
            let places: Vec<_> = step.step.args.iter().copied().chain(step.step.store.map(Source::Access)).collect();
            let is_register = |&arg: &Source| !self.streams(arg) && self.strip.view(arg).is_none();
            // A constant is set in a register first, unless it can be a scalar instruction's second operand.
            let is_set = |&(at, arg): &(usize, &Source)| matches!(arg, Source::Const(_)) && (step.vector || at != 1);
            let sets = step.step.args.iter().enumerate().filter(is_set).count() as f64;
            let stores = step.step.store.filter(|&access| !self.streams(Source::Access(access)));
            let work = match step.step.op.op {
                _ if step.vector => {
                    let form =
                        Form { register: step.step.args.iter().position(is_register), accumulates: stores.is_some() };
                    let (timing, run) = (target.vector_timing(step.step.op, form), self.run(&places) as f64);
                    let each = timing.per_element(step.step.has_whole_slots() && places.iter().all(unit));
                    f64::from(timing.issue) + length / run * (run * each).ceil()
                }
                LaneOp::Move => 0.0,
                _ => target.operation_cycles(step.step.op).into(),
            };
            work + sets + stores.map_or(0.0, |_| 1.0)
        };
        let is_loaded =
            |&source: &Source| !self.streams(source) && steps.iter().any(|it| it.step.args.contains(&source));
        let loads = (0..self.lanes.len()).map(Source::Access).filter(is_loaded).count() as f64;
        loads + steps.iter().map(step_cycles).sum::<f64>()
    }

    /// The cycles of the nest, given those of one strip and of its hoisted steps.
    fn predict(&self, mut cycles: f64, hoisted: f64, target: &Target) -> f64 {
        let branch = f64::from(target.core.branch_cycles[1]);
        let pointers = |dim: &Dim| {
            let moves = |&access: &usize| dim.strides[access] != 0;
            let upkeep = |access| if self.streams(Source::Access(access)) { 2.0 } else { 1.0 };
            (0..self.lanes.len()).filter(moves).map(upkeep).sum::<f64>()
        };
        for (depth, dim) in self.loops.iter().rev().enumerate() {
            let upkeep = match (depth, self.unroll) {
                (0, unroll) if unroll == dim.extent => 0.0,
                (0, unroll) => (pointers(dim) / 2.0 + branch) / unroll as f64,
                _ => pointers(dim) + 1.0 + branch,
            };
            cycles = dim.extent as f64 * (cycles + upkeep) + if depth == 0 { hoisted } else { 0.0 };
        }
        let opening = |access: usize| {
            let starts_run = |&at: &usize| {
                self.vector.get(at + 1).is_none_or(|inner| !follows(&self.vector[at], inner, [access].into_iter()))
            };
            1 + (0..self.vector.len())
                .filter(starts_run)
                .map(|at| 1 + usize::from(self.vector[at].strides[access] != 1))
                .sum::<usize>()
        };
        let streamed = (0..self.lanes.len()).filter(|&access| self.streams(Source::Access(access)));
        let setup = 3 * self.strip.views().len() - self.strip.slots + streamed.map(opening).sum::<usize>();
        let doubling = 8.0 + f64::from(target.usual_issue_cycles()) + branch;
        let iotas: f64 =
            self.iotas().map(|at| doubling * (self.span(at) as f64).log2().ceil() + self.span(at) as f64 / 2.0).sum();
        match self.chunk.map(|chunk| self.vector[0].extent.div_ceil(chunk)) {
            Some(chunks) if self.keeps_descriptors() => {
                iotas + 2.0 * setup as f64 + chunks as f64 * (cycles + 2.0 * self.lanes.len() as f64 + 2.0 * branch)
            }
            Some(chunks) => iotas + chunks as f64 * (cycles + (setup + self.lanes.len()) as f64 + 1.0 + branch),
            None => iotas + cycles + setup as f64 + 1.0,
        }
    }
}
