//! Searches for the region, and the price of memory, at which a program fits and is predicted to run fastest.
//!
//! Whether layouts fit is known only once code exists, so each trial runs the later passes too, on a copy.

use waferc_fabric::target::Target;
use waferc_ir::{Diagnostic, Graph, Mesh, Value};

use crate::costs::MeshCosts;
use crate::{allocate, codegen, emit, route, schedule};

/// Cycles that a byte on each PE is worth, from a program with room to spare to one that barely fits.
const BYTE_PRICES: [f64; 6] = [0.02, 0.15, 0.6, 3.0, 20.0, 1000.0];
/// A larger region must be this much faster to be worth its PEs.
const WORTHWHILE: f64 = 1.2;
/// After this many larger regions that are not, the search ends.
const PATIENCE: usize = 2;

struct Trial {
    graph: Graph,
    size: [usize; 2],
    /// On each PE, code included once the data fits.
    bytes: usize,
    code_bytes: usize,
    cycles: u64,
}

impl Trial {
    fn run(source: &Graph, target: &Target, size: [usize; 2], byte_price: f64) -> Result<Self, Diagnostic> {
        let graph = waferc_plan::partition(source, &MeshCosts::new(target, size), byte_price);
        let (mut finished, mut mesh) = (graph.clone(), unrouted(size));
        route::route(&mut finished, &mut mesh, target)?;
        schedule::schedule(&mut finished);
        let mut trial =
            Self { graph, size, bytes: allocate::assign(&mut finished, size, target), code_bytes: 0, cycles: u64::MAX };
        if trial.fits(target) {
            let program = codegen::write(&finished, &mesh, target)?;
            trial.code_bytes = 4 * emit::encode(&program)?.len();
            (trial.bytes, trial.cycles) = (program.data_bytes as usize + trial.code_bytes, program.prediction.cycles);
        }
        Ok(trial)
    }

    /// The fastest on this region that fits or, if none does, the leanest.
    fn best(source: &Graph, target: &Target, size: [usize; 2]) -> Result<Self, Diagnostic> {
        let mut trials: Vec<Self> = Vec::new();
        for price in BYTE_PRICES {
            // The partitioner is greedy, so a higher price is sometimes faster too: it gets one more chance.
            if trials.iter().filter(|trial| trial.fits(target)).count() < 2 {
                trials.push(Self::run(source, target, size, price)?);
            }
        }
        let rank = |trial: &Self| {
            if trial.fits(target) {
                (0, trial.cycles)
            } else {
                (1 + u8::from(trial.code_bytes == 0), trial.bytes as u64)
            }
        };
        Ok(trials.into_iter().min_by_key(rank).expect("there is a first price"))
    }

    fn fits(&self, target: &Target) -> bool {
        self.bytes <= target.sram_bytes as usize
    }

    fn refusal(mut self, target: &Target, remedy: String) -> Diagnostic {
        schedule::schedule(&mut self.graph);
        let refusal = allocate::check_fit(&self.graph, self.size, self.bytes, self.code_bytes, target);
        Diagnostic { remedy, ..refusal.expect_err("it does not fit") }
    }
}

fn unrouted(size: [usize; 2]) -> Mesh {
    Mesh { size, binding: None, channels: Vec::new() }
}

/// Lays a graph out on `region` or, with none, on the best that `placeable` admits.
pub fn partition(
    graph: &Graph,
    target: &Target,
    region: Option<[usize; 2]>,
    placeable: &dyn Fn([usize; 2]) -> bool,
) -> Result<(Graph, Mesh), Diagnostic> {
    let trial = match region {
        Some(size) => Trial::best(graph, target, size)?,
        None => climb(graph, target, [1, 1], placeable, PATIENCE)?,
    };
    if trial.fits(target) {
        return Ok((trial.graph, unrouted(trial.size)));
    }
    let larger = region.map(|size| climb(graph, target, size, placeable, 0)).transpose()?;
    let remedy = match larger.filter(|larger| larger.fits(target)) {
        Some(Trial { size: [width, height], .. }) => format!("it fits with --region {width}x{height}"),
        None => "no region of this wafer is enough: use smaller tensors or narrower types, or roll repeated layers into a loop".into(),
    };
    Err(trial.refusal(target, remedy))
}

/// Tries ever larger regions from `least` on, until `patience` in a row bring nothing. Returns the best that fits
/// or, if none does, the leanest.
fn climb(
    graph: &Graph,
    target: &Target,
    least: [usize; 2],
    placeable: &dyn Fn([usize; 2]) -> bool,
    patience: usize,
) -> Result<Trial, Diagnostic> {
    let resident = |values: &[Value]| {
        values.iter().map(|&v| graph[v].elements() as f64 * graph[v].element.bytes() as f64).sum::<f64>()
    };
    let fewest = resident(&graph.body.params).max(resident(&graph.body.results)) / f64::from(target.sram_bytes);
    let mut sizes = ladder(least, target, placeable);
    sizes.drain(..sizes.partition_point(|size| ((size[0] * size[1]) as f64) < fewest).min(sizes.len() - 1));

    let (mut best, mut misses) = (Trial::best(graph, target, sizes[0])?, 0);
    for &size in &sizes[1..] {
        // More PEs do not shrink the code.
        let hopeless = best.code_bytes > 3 * target.sram_bytes as usize / 2;
        if hopeless || best.fits(target) && misses == patience {
            break;
        }
        let trial = Trial::best(graph, target, size)?;
        let better = match (best.fits(target), trial.fits(target)) {
            (true, true) => trial.cycles as f64 * WORTHWHILE < best.cycles as f64,
            (false, false) => trial.code_bytes > 0 && best.code_bytes == 0 || trial.bytes < best.bytes,
            (_, fits) => fits,
        };
        (best, misses) = if better { (trial, 0) } else { (best, misses + 1) };
    }
    Ok(best)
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
    sizes.dedup();
    // Where nothing can be placed, it is for `place` to say why.
    if sizes.is_empty() { vec![least] } else { sizes }
}
