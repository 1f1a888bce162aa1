//! Searches for the region, and the price of memory, at which a program fits and is predicted to run fastest.
//!
//! Whether layouts fit is known only once code exists, so each trial runs the later passes too, on a copy.

use rayon::prelude::*;
use waferc_fabric::target::Target;
use waferc_ir::{Diagnostic, Graph, Mesh, Module, Stage, Value};
use waferc_mesh::{MeshCosts, allocate, codegen, emit, route, schedule};
use waferc_partition::{Load, Partitioner, Solver};

use crate::options::{Options, Rewrites};

/// Cycles that a byte on each PE is worth, from a program with room to spare to one that barely fits.
const BYTE_PRICES: [f64; 7] = [0.01, 0.1, 0.5, 2.0, 8.0, 50.0, 2000.0];
/// With more work for each PE than this, all prices but the first grow with it.
const SHORT_PROGRAM: f64 = 1e6;
/// The dearest price saves data and may cost code, so a program may fit at a lower one if it is within this factor there.
const NEAR: f64 = 1.2;
/// A region's cycles are weighed by this power of its PEs: four times as many must be 15% faster.
const PRICE_OF_PES: f64 = 0.1;
/// After this many larger regions that are not, the search turns to the shape.
const PATIENCE: usize = 2;
/// A region of twice the side that leaves this share of the bytes has brought nothing.
const STUCK: f64 = 0.97;
/// The search for a shape ends when its trials have planned so many ops in all, or after so many trials. That holds it to
/// about a second. An op counts once more for each `LONG_SIDES` PEs of width and height, as long lines are slower to plan.
const SHAPING_WORK: usize = 1500;
const MOST_SHAPES: usize = 24;
const LONG_SIDES: usize = 400;

/// The share of the cycles that another schedule must get below, to be worth the memory that it takes.
const WORTHWHILE: f64 = 0.995;

/// Orders the steps for the least memory, and then takes each alternative that fits and is predicted to be faster.
pub fn schedule(graph: &mut Graph, mesh: &Mesh, options: &Options) {
    let (target, is_shaken) = (options.target, matches!(options.constraints.solver, Solver::Shaken(_)));
    let cycles = |mut graph: Graph| {
        allocate::allocate(&mut graph, mesh, target).ok()?;
        Some(codegen::codegen(&graph, mesh, target).ok()?.prediction.cycles as f64)
    };
    schedule::lean(graph);
    for alternative in schedule::alternatives(graph) {
        let other = alternative(graph, mesh, target);
        if other != *graph
            && cycles(other.clone()).zip(cycles(graph.clone())).is_some_and(|(new, old)| new < WORTHWHILE * old)
        {
            *graph = other;
        }
    }
    // Tests reach overlapped halos by this, also where those do not pay.
    if let Some(eager) = is_shaken
        .then(|| schedule::overlap_all(graph))
        .filter(|eager| !graph.is_fed() && cycles(eager.clone()).is_some())
    {
        *graph = eager;
    }
}

#[derive(Clone, Copy)]
pub struct Search<'a> {
    graph: &'a Graph,
    target: &'a Target,
    options: Options<'a>,
}

pub fn search<'a>(graph: &'a Graph, options: &Options<'a>) -> Search<'a> {
    Search { graph, target: options.target, options: *options }
}

/// A graph that is laid out on one region.
pub struct Trial {
    pub graph: Graph,
    pub size: [usize; 2],
    pub fits: bool,
    /// On each PE, code included once the data fits.
    bytes: usize,
    code_bytes: usize,
    pub cycles: u64,
}

/// Cycles, with the price of the PEs that they take.
pub fn weighed(cycles: f64, pes: usize) -> f64 {
    cycles * (pes as f64).powf(PRICE_OF_PES)
}

impl Trial {
    /// Less is better. What does not fit is the nearer to it the fewer bytes it takes.
    pub fn rank(&self) -> (u8, u64) {
        let weighed = weighed(self.cycles as f64, self.size[0] * self.size[1]);
        if self.fits { (0, (16.0 * weighed) as u64) } else { (1 + u8::from(self.code_bytes == 0), self.bytes as u64) }
    }

    /// More PEs do not shrink the code.
    pub fn is_hopeless(&self, target: &Target) -> bool {
        self.code_bytes > 3 * target.sram_bytes as usize / 2
    }

    pub fn mesh(&self) -> Mesh {
        Mesh { size: self.size, binding: None, channels: Vec::new() }
    }

    pub fn module(self) -> Module {
        Module { stage: Stage::Partition, mesh: Some(self.mesh()), graph: Some(self.graph), program: None }
    }

    fn refusal(mut self, target: &Target) -> Diagnostic {
        schedule::lean(&mut self.graph);
        let refusal = allocate::check_fit(&self.graph, self.size, self.bytes, self.code_bytes, target);
        refusal.expect_err("it does not fit")
    }
}

impl Search<'_> {
    /// Lays the graph out on `region` or, with none, on the best that `placeable` admits. It may not fit.
    pub fn partition(
        self,
        region: Option<[usize; 2]>,
        placeable: &(dyn Fn([usize; 2]) -> bool + Sync),
    ) -> Result<Trial, Diagnostic> {
        region.map_or_else(|| self.anywhere(placeable), |size| self.on(size))
    }

    /// Why a trial does not fit. The remedy is a larger region, if one is enough, and else `otherwise`.
    pub fn refuse(
        self,
        trial: Trial,
        placeable: &dyn Fn([usize; 2]) -> bool,
        is_chosen: bool,
        otherwise: String,
    ) -> Diagnostic {
        if !self.graph.kernels().is_empty() {
            return trial.refusal(self.target);
        }
        let larger = is_chosen.then(|| self.grow(trial.size, placeable, 0).ok()).flatten();
        let remedy = match larger.filter(|larger| larger.fits) {
            Some(Trial { size: [width, height], .. }) => format!("it fits with --region {width}x{height}"),
            None => format!("no region of this wafer is enough: {otherwise}"),
        };
        Diagnostic { remedy, ..trial.refusal(self.target) }
    }

    /// The fastest on this region that fits or, if none does, the leanest.
    pub fn on(self, size: [usize; 2]) -> Result<Trial, Diagnostic> {
        self.options.check_cancelled()?;
        let costs = MeshCosts::new(self.graph, self.target, size);
        let partitioner = Partitioner::new(self.graph, &costs, &self.options.constraints.pins)?;
        let priced = |price: f64| self.finish(partitioner.solve(self.options.constraints.solver, price), size);
        let length = (Load::of(self.graph).work / (size[0] * size[1]) as f64 / SHORT_PROGRAM).max(1.0);
        let (cheapest, [_, between @ .., dearest]) = (BYTE_PRICES[0], BYTE_PRICES.map(|price| price * length));
        let mut trials = vec![priced(cheapest)?];
        if !trials[0].fits {
            // Where the leanest layouts are far from fitting, no others will.
            let leanest = priced(dearest)?;
            let is_near = leanest.bytes as f64 <= NEAR * f64::from(self.target.sram_bytes);
            for price in between.into_iter().filter(|_| is_near) {
                trials.push(priced(price)?);
                if trials[trials.len() - 1].fits {
                    break;
                }
            }
            trials.push(leanest);
        }
        Ok(trials.into_iter().min_by_key(Trial::rank).expect("there is a first price"))
    }

    fn finish(self, mut graph: Graph, size: [usize; 2]) -> Result<Trial, Diagnostic> {
        if self.options.constraints.chains {
            route::force_chains(&mut graph);
        }
        let mut trial = Trial { graph, size, fits: false, bytes: 0, code_bytes: 0, cycles: u64::MAX };
        let (mut finished, mut mesh, sram) = (trial.graph.clone(), trial.mesh(), self.target.sram_bytes as usize);
        route::route(&mut finished, &mut mesh, self.target)?;
        schedule::lean(&mut finished);
        trial.bytes = allocate::assign(&mut finished, size, self.target);
        if trial.bytes <= sram {
            let program = codegen::write(&finished, &mesh, self.target)?;
            trial.code_bytes = emit::code_bytes(&program)?;
            (trial.bytes, trial.cycles) = (program.data_bytes as usize + trial.code_bytes, program.prediction.cycles);
        }
        Ok(Trial { fits: trial.bytes <= sram, ..trial })
    }

    /// The best region that `placeable` admits: first its size, and then its shape.
    pub fn anywhere(self, placeable: &(dyn Fn([usize; 2]) -> bool + Sync)) -> Result<Trial, Diagnostic> {
        let (mut best, mut ops) = (self.grow([1, 1], placeable, PATIENCE)?, 0);
        self.graph.body.walk(&mut |_| ops += 1);
        // An op takes longer to plan on long lines.
        let work = ops.max(1) * (1 + (best.size[0] + best.size[1]) / LONG_SIDES);
        let (mut tried, budget) = (vec![best.size], (SHAPING_WORK / work).min(MOST_SHAPES));
        for [more, less] in [[2, 1], [2, 1], [3, 2], [4, 3], [4, 3]] {
            let scaled = |axis: usize, [by, over]: [usize; 2]| {
                let mut size = best.size;
                size[axis] = (size[axis] * by).div_ceil(over).min(self.target.logical[axis] as usize);
                size
            };
            let near = [0, 1].into_iter().flat_map(|axis| [scaled(axis, [less, more]), scaled(axis, [more, less])]);
            let near: Vec<_> = near.filter(|size| !tried.contains(size) && placeable(*size)).collect();
            if !best.fits || tried.len() + near.len() > budget {
                break;
            }
            tried.extend(&near);
            let trials: Vec<_> = near.into_par_iter().filter_map(|size| self.on(size).ok()).collect();
            best = [best].into_iter().chain(trials).min_by_key(Trial::rank).expect("there is one");
        }
        Ok(best)
    }

    /// The graph with finer dimensions, which is tried on the regions that are best for the graph itself.
    pub fn refined(self) -> Option<Graph> {
        let is_allowed =
            self.options.constraints.rewrites != Rewrites::None && self.options.constraints.pins.is_empty();
        (is_allowed && waferc_transform::is_worth_refining(self.graph)).then(|| waferc_transform::refine(self.graph))
    }

    /// The PEs that the arguments, or the results, fill.
    pub fn fewest_pes(self) -> f64 {
        let graph = self.graph;
        let bytes = |values: &[Value]| {
            values.iter().map(|&v| graph[v].elements() as f64 * graph[v].element.bytes() as f64).sum::<f64>()
        };
        bytes(&graph.body.params).max(bytes(&graph.body.results)) / f64::from(self.target.sram_bytes)
    }

    /// Tries ever larger regions from `least` on, until `patience` in a row bring nothing. Returns the best that fits
    /// or, if none does, the leanest.
    fn grow(
        self,
        least: [usize; 2],
        placeable: &dyn Fn([usize; 2]) -> bool,
        patience: usize,
    ) -> Result<Trial, Diagnostic> {
        let mut sizes = ladder(least, self.target, placeable);
        sizes.drain(
            ..sizes.partition_point(|size| ((size[0] * size[1]) as f64) < self.fewest_pes()).min(sizes.len() - 1),
        );
        // Two are tried at once, and the second may be for nothing.
        let mut trials =
            sizes.chunks(2).flat_map(|pair| pair.par_iter().map(|&size| self.on(size)).collect::<Vec<_>>());
        let (mut best, mut misses, mut stalls) = (trials.next().expect("a ladder has a rung"), 0, 0);
        while !best
            .as_ref()
            .is_ok_and(|best| best.is_hopeless(self.target) || best.fits && misses >= patience || stalls == PATIENCE)
            && let Some(trial) = trials.next()
        {
            // Tiles stop shrinking once the region is larger than the tensors' dimensions.
            if let (Ok(trial), Ok(known)) = (&trial, &best) {
                let is_stuck = !known.fits && !trial.fits && trial.bytes as f64 > STUCK * known.bytes as f64;
                stalls = if is_stuck { stalls + 1 } else { 0 };
            }
            // A pin may rule a region out.
            match (trial, &best) {
                (Ok(trial), Ok(known)) if trial.rank() >= known.rank() => misses += 1,
                (Err(_), Ok(_)) => misses += 1,
                (trial, _) => (best, misses) = (trial, 0),
            }
        }
        best
    }
}

/// Regions that can be placed, each side double the last, and then the largest between that and the next.
fn ladder(least: [usize; 2], target: &Target, placeable: &dyn Fn([usize; 2]) -> bool) -> Vec<[usize; 2]> {
    let sized = |side: usize| [0, 1].map(|axis| side.max(least[axis]).min(target.logical[axis] as usize));
    let longest = target.logical[0].max(target.logical[1]) as usize;
    let sides = (0..).map(|power| 1 << power).take_while(|&side| side < 2 * longest);
    let mut sizes: Vec<_> = sides.map(sized).take_while(|&size| placeable(size)).collect();
    if let Some(last) = sizes.last().map(|size| size[0].max(size[1])) {
        let between = Vec::from_iter(last + 1..(2 * last).min(longest + 1));
        let admitted = between.partition_point(|&side| placeable(sized(side)));
        sizes.extend(between[..admitted].last().copied().map(sized));
    }
    // Round a hole, one side may be able to go on where both cannot.
    if let Some(&last) = sizes.last() {
        let stretched = |axis: usize| {
            let longer = |side: usize| if axis == 0 { [side, last[1]] } else { [last[0], side] };
            let sides = Vec::from_iter(last[axis]..=target.logical[axis] as usize);
            sides[..sides.partition_point(|&side| placeable(longer(side)))].last().map(|&side| longer(side))
        };
        sizes.extend([0, 1].into_iter().filter_map(stretched).max_by_key(|size| size[0] * size[1]));
    }
    sizes.dedup();
    // Where nothing can be placed, it is for `place` to say why.
    if sizes.is_empty() { vec![least] } else { sizes }
}
