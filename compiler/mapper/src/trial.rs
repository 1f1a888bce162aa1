//! Lays a graph out on one region, at the rents of memory at which it fits and is predicted to run fastest.
//!
//! Whether layouts fit is known only once code exists, so each trial runs the later passes too, on a copy.

use waferc_fabric::binding::Binding;
use waferc_fabric::target::Target;
use waferc_ir::{Diagnostic, Graph, Mesh, Module, Pace, Stage, Value};
use waferc_mesh::{MeshCosts, allocate, codegen, emit, route, schedule};
use waferc_partition::{Load, Partitioner, Rents, Solution, Usage};

use crate::objective::Objective;
use crate::options::Options;

/// The [effort](Partitioner::effort) that a search may spend on digits: about ten seconds. Attempts side by side count once.
pub const BUDGET: usize = 8_000_000;
/// The cycles that a byte on each PE is worth to a program with room to spare, and to one that barely fits.
pub const CHEAP: f64 = 0.01;
const DEAR: f64 = 2000.0;
/// With more work for each PE than this, the dear rent grows with it.
const SHORT_PROGRAM: f64 = 1e6;
/// The dear rent saves data and may cost code, so a program may fit at a lower one if it is within this factor there.
const NEAR: f64 = 1.2;
/// The first pressure makes all of a PE's memory worth this share of the program's cycles. Each further one is so many times the last.
/// Smaller steps find transformers and ResNets on 64x64 PEs no better layouts, and take more rounds.
const FIRST_PRESSURE: f64 = 0.03;
const GROWTH: f64 = 2.5;
/// The rounds in all, and those that follow the first which fits.
const MOST_ROUNDS: usize = 12;
const SPARE_ROUNDS: usize = 4;
/// Where so many rounds have not made room, the peak only moves from step to step. Then every temporary pays this share of each raise too.
const POINTED_ROUNDS: usize = 4;
const FLAT_SHARE: f64 = 0.1;
/// What memory slows down by this factor takes many rounds to fit. On a large region, digits then take longer than a compile may.
const CRAMPED: f64 = 1.25;

/// With more bytes of code and tables, a unit of effort takes about four times as long as usual.
const LONG_CODE: usize = 32_000;
/// The share of SRAM that code and tables may take of a large region.
const CROWDED: f64 = 0.7;
/// A region on less than one part in so many of a wafer finds a place whose links cost at most a few per cent more.
const SMALL: usize = 16;

/// A graph that is laid out on one region.
#[derive(Clone)]
pub struct Trial {
    pub size: [usize; 2],
    pub fits: bool,
    /// On each PE, code included once the data is near to fitting.
    pub bytes: usize,
    code_bytes: usize,
    pub cycles: u64,
    pub pace: Option<Pace>,
    objective: Objective,
    /// The price of its layouts if memory were no object.
    pub unhindered: f64,
    /// The [effort](Partitioner::effort) that it took.
    pub effort: usize,
    /// The sizes of segment that have improved it, in turn.
    pub segments: Vec<[usize; 2]>,
    pub solution: Solution,
    pub rents: Rents,
    /// By node.
    usages: Vec<Option<Usage>>,
    /// The bytes of its code and tables or, if it has no code, those of an earlier trial.
    pub fixed: usize,
}

impl Trial {
    /// Less is better. What does not fit is the nearer to it the fewer bytes it takes.
    pub fn rank(&self) -> (u8, u64) {
        let weighed = self.weighed(self.cycles as f64);
        if self.fits { (0, (4096.0 * weighed) as u64) } else { (1 + u8::from(self.code_bytes == 0), self.bytes as u64) }
    }

    /// The rank of a plan that took so many cycles on this region.
    pub fn weighed(&self, cycles: f64) -> f64 {
        self.objective.rank(cycles, cycles, self.pes())
    }

    /// Whether memory keeps it from fitting, or slows it down.
    pub fn is_hindered(&self) -> bool {
        !self.fits || self.solution.cycles > 1.05 * self.unhindered
    }

    pub fn is_cramped(&self) -> bool {
        !self.fits || self.solution.cycles > CRAMPED * self.unhindered
    }

    pub fn pes(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// More PEs do not shrink the code.
    pub fn is_hopeless(&self, target: &Target) -> bool {
        self.code_bytes > 3 * target.sram_bytes as usize / 2
    }

    /// Whether its program is so long that each trial takes seconds.
    pub fn is_long(&self) -> bool {
        self.effort > BUDGET / 16 && self.fixed > LONG_CODE
    }

    /// Whether it is a long program whose code and tables leave too little room for its tensors, and for the search to find that.
    pub fn is_crowded(&self, target: &Target) -> bool {
        !self.fits && self.effort > BUDGET / 8 && self.fixed as f64 > CROWDED * f64::from(target.sram_bytes)
    }

    pub fn module(self) -> Module {
        Module {
            stage: Stage::Partition,
            mesh: Some(Mesh::new(self.size)),
            graph: Some(self.solution.graph),
            program: None,
        }
    }

    /// Why it does not fit.
    pub fn refusal(mut self, target: &Target) -> Diagnostic {
        schedule::lean(&mut self.solution.graph);
        let refusal = allocate::check_fit(&self.solution.graph, self.size, self.bytes, self.code_bytes, target);
        refusal.expect_err("it does not fit")
    }

    /// What its tensors may take at once. The rest goes to code, to tables, and to gaps between buffers.
    fn capacity(&self, sram: usize) -> usize {
        let peak = self.usages.iter().flatten().map(|usage| usage.bytes).max().unwrap_or(0);
        let excess = (self.bytes + if self.code_bytes == 0 { self.fixed } else { 0 }).saturating_sub(sram);
        // Steps that come near to it would be the next to overflow.
        peak.saturating_sub(excess + sram / 50).max(peak / 2)
    }
}

/// A graph, and what it is mapped onto.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub graph: &'a Graph,
    pub target: &'a Target,
    pub options: Options<'a>,
    /// Whether the graph has the first wafer to itself, so that trials can price the links that it would get there.
    is_alone: bool,
}

pub fn search<'a>(graph: &'a Graph, options: &Options<'a>) -> Search<'a> {
    Search { graph, target: options.target, options: *options, is_alone: false }
}

impl Search<'_> {
    pub fn alone(self) -> Self {
        Self { is_alone: true, ..self }
    }

    /// Where a region that is alone would lie, if it is too large to keep off flaws and seams.
    fn binding(self, size: [usize; 2]) -> Option<Binding> {
        let (map, pes) = (self.options.defects(), self.options.pes(1));
        let is_priced = self.is_alone && (!map.is_flawless() || self.target.seam_cycles > 0);
        (is_priced && size[0] * size[1] * SMALL > pes).then(|| waferc_place::place(size, map, self.target).ok())?
    }

    /// The PEs that the arguments, or the results, fill.
    pub fn fewest_pes(self) -> f64 {
        let graph = self.graph;
        let bytes = |values: &[Value]| {
            values.iter().map(|&v| graph[v].elements() as f64 * graph[v].element.bytes() as f64).sum::<f64>()
        };
        bytes(&graph.body.params).max(bytes(&graph.body.results)) / f64::from(self.target.sram_bytes)
    }

    /// With one digit an axis, the fastest on this region that fits or, if none does, the leanest.
    pub fn on(self, size: [usize; 2]) -> Result<Trial, Diagnostic> {
        self.options.check_cancelled()?;
        let costs = MeshCosts::new(self.graph, self.target, size, size);
        self.fit(&Partitioner::new(self.graph, &costs, &self.options.constraints.pins)?, size, None)
    }

    /// Raises the rents at the steps that overflow until the program fits, and then lowers them as far as it still does.
    /// It starts from those of an `earlier` trial, if there is one.
    pub fn fit(
        self,
        partitioner: &Partitioner<'_>,
        size: [usize; 2],
        earlier: Option<&Trial>,
    ) -> Result<Trial, Diagnostic> {
        let (sram, rents) =
            (self.target.sram_bytes as usize, earlier.map(|it| it.rents.pressures_only(0.5).over(CHEAP)));
        let mesh = &Mesh { binding: self.binding(size), ..Mesh::new(size) };
        let mut last =
            self.finish(partitioner, rents.unwrap_or(Rents::flat(CHEAP)), mesh, earlier.map_or(0, |it| it.fixed))?;
        let (unhindered, mut best) = (last.solution.cycles, last.clone());
        if !last.fits && earlier.is_none_or(|it| !it.fits) {
            let length = (Load::of(self.graph).work / last.pes() as f64 / SHORT_PROGRAM).max(1.0);
            best = self.finish(partitioner, Rents::flat(DEAR * length), mesh, 0)?;
            // Where the leanest layouts are far from fitting, no others will.
            if best.bytes as f64 > NEAR * sram as f64 {
                return Ok(Trial { unhindered, effort: partitioner.effort(), ..best });
            }
            last.fixed = last.fixed.max(best.fixed);
        }
        let (mut step, mut spare) = ((FIRST_PRESSURE * unhindered / sram as f64).max(last.rents.lasting() / 3.0), None);
        for round in 1..MOST_ROUNDS {
            spare = spare.or(last.fits.then_some(SPARE_ROUNDS));
            if spare == Some(0) || last.fits && last.solution.cycles < 1.005 * unhindered {
                break;
            }
            let rents = if last.fits {
                step = last.rents.lasting() / 5.0;
                last.rents.times(0.5).plus(CHEAP / 2.0)
            } else {
                let flat = if round > POINTED_ROUNDS && spare.is_none() { FLAT_SHARE * step } else { 0.0 };
                let raised = last.rents.raised(&last.usages, last.capacity(sram), step).plus(flat);
                step *= if spare.is_some() { GROWTH.sqrt() } else { GROWTH };
                raised
            };
            (last, spare) = (self.finish(partitioner, rents, mesh, last.fixed)?, spare.map(|spare| spare - 1));
            best = if last.rank() < best.rank() { last.clone() } else { best };
        }
        Ok(Trial { unhindered, effort: partitioner.effort(), ..best })
    }

    fn finish(
        self,
        partitioner: &Partitioner<'_>,
        rents: Rents,
        mesh: &Mesh,
        fixed: usize,
    ) -> Result<Trial, Diagnostic> {
        self.options.check_cancelled()?;
        let mut solution = partitioner.solve(self.options.constraints.solver, &rents)?;
        if self.options.constraints.chains {
            route::force_chains(&mut solution.graph);
        }
        let (mut graph, sram) = (solution.graph.clone(), self.target.sram_bytes as usize);
        let (size, mut mesh) = (mesh.size, mesh.clone());
        route::route(&mut graph, &mut mesh, self.target)?;
        schedule::lean(&mut graph);
        let (bytes, usages) = allocate::assign(&mut graph, size, self.target);
        let (usages, unhindered) = (solution.by_node(&usages), solution.cycles);
        let trial = Trial {
            size,
            fits: false,
            bytes,
            code_bytes: 0,
            cycles: u64::MAX,
            pace: None,
            objective: self.options.objective,
            unhindered,
            effort: 0,
            segments: Vec::new(),
            solution,
            rents,
            usages,
            fixed,
        };
        if bytes + fixed / 2 > sram {
            return Ok(trial);
        }
        let program = codegen::write(&graph, &mesh, self.target)?;
        let code_bytes = emit::code_bytes(&program)?;
        let all = program.data_bytes as usize + code_bytes;
        Ok(Trial {
            fits: all <= sram,
            bytes: all,
            code_bytes,
            cycles: program.prediction.cycles,
            pace: program.pace,
            fixed: all - bytes,
            ..trial
        })
    }
}
