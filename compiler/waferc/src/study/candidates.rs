//! The options that are worth a trial, the likeliest first. Each comes as a mapping, and as the arguments that give it.

use waferc_fabric::artifact::{Note, Origin, Trial};
use waferc_fabric::layout::Axis;
use waferc_partition::Subject;
use waferc_report::mesh::Roles;

use crate::{Artifact, Mapping, Objective};

/// The share of the predicted cycles that steps must have for an option that only helps those to be tried.
const MUCH: f64 = 0.1;
/// So many scalar operations for one element are a transcendental function, or as good as one.
const LONG_ROUTINE: u64 = 16;

pub struct Candidate {
    pub mapping: Mapping,
    pub trial: Trial,
}

impl Candidate {
    fn new(change: &'static str, options: &[&str], mapping: Mapping) -> Self {
        let options = options.iter().map(|&word| word.into()).collect();
        Self { mapping, trial: Trial { change: change.into(), options, ..Trial::default() } }
    }

    fn with_caveat(mut self, caveat: &'static str) -> Self {
        self.trial.caveat = caveat.into();
        self
    }

    fn pinned(change: &'static str, pins: &[String], mapping: &Mapping) -> Option<Self> {
        let mut mapping = mapping.clone();
        pins.iter().try_for_each(|pin| mapping.plan.pin(pin)).ok()?;
        let options = Vec::from_iter(pins.iter().flat_map(|pin| ["--pin", pin]));
        (!pins.is_empty()).then(|| Self::new(change, &options, mapping))
    }
}

pub fn list(artifact: &Artifact, mapping: &Mapping, is_stream: bool) -> Vec<Candidate> {
    let (built, same) = (&artifact.compiled, || mapping.clone());
    let has_much = |is_meant: &dyn Fn(&Origin, &Note) -> bool| {
        let origins = built.regions.iter().flat_map(|region| &region.origins);
        let cycles =
            origins.filter_map(|it| it.note.as_ref().filter(|note| is_meant(it, note))).map(|it| it.critical as f64);
        cycles.sum::<f64>() > MUCH * built.prediction.cycles as f64
    };
    // Where no size is given, the search has weighed the others already.
    let given = mapping.region.or(mapping.plan.constraints.place(0).size);
    let stages = mapping.regions.or(mapping.plan.regions).unwrap_or(1);
    let resized = |change, side: fn(usize) -> usize| {
        let old = given.filter(|_| stages == 1 && mapping.regions.is_none())?;
        let size @ [width, height] = [0, 1].map(|axis| side(old[axis]).min(built.target.logical[axis] as usize));
        let options = ["--region", &format!("{width}x{height}")];
        (size != old).then(|| Candidate::new(change, &options, Mapping { region: Some(size), ..same() }))
    };

    let mut all = Vec::from_iter(unpinned(mapping));
    all.extend(resized("Use a larger region", |side| 2 * side));
    if built.arguments.iter().any(|it| it.port.streamed) {
        let count = 2 * mapping.wafers.unwrap_or(built.wafers() as usize);
        let options = ["--wafers", &count.to_string()];
        all.push(Candidate::new("Use more wafers", &options, Mapping { wafers: Some(count), ..same() }));
    }
    if stages > 1 {
        let count = if is_stream { (stages + 1).min(u8::MAX.into()) } else { stages / 2 };
        let change = if is_stream { "Use more stages" } else { "Use fewer stages" };
        all.push(Candidate::new(
            change,
            &["--regions", &count.to_string()],
            Mapping { regions: Some(count), ..same() },
        ));
    } else if is_stream && given.is_none() && mapping.objective == Objective::Latency {
        let mapping = Mapping { objective: Objective::Throughput, ..same() };
        all.push(Candidate::new("Plan for throughput", &["--objective", "throughput"], mapping));
    }
    all.extend(resident(artifact, mapping));
    let wide = u64::from(built.target.wide_rate);
    if !mapping.fast_math && has_much(&|_, note| note.rate == wide || note.operations >= LONG_ROUTINE) {
        let fast = Candidate::new("Allow faster arithmetic", &["--fast-math"], Mapping { fast_math: true, ..same() });
        all.push(fast.with_caveat("It costs accuracy."));
    }
    all.extend(resized("Use a smaller region", |side| side.div_ceil(2)));
    all.extend(
        resized("Use a larger region", |side| 4 * side)
            .filter(|new| all.iter().all(|it| it.trial.options != new.trial.options)),
    );
    let relayouts = ["all-to-all", "transpose", "collect", "reblock", "all-gather", "exchange"];
    if has_much(&|origin, _| relayouts.contains(&&*origin.step)) {
        all.extend(pinned(artifact, mapping));
    }
    all
}

/// The same without the user's pins of layouts.
fn unpinned(mapping: &Mapping) -> Option<Candidate> {
    let free = |subject: &Subject| match subject {
        Subject::Port(name) => format!("{name}: any, any"),
        Subject::Line(line) => format!("line {line}: any, any"),
    };
    let pins = Vec::from_iter(mapping.plan.constraints.pins.iter().map(|pin| free(&pin.subject)));
    Candidate::pinned("Let the compiler choose the pinned layouts", &pins, mapping)
}

fn resident(artifact: &Artifact, mapping: &Mapping) -> Option<Candidate> {
    let names = Roles::of(&artifact.compiled).weights.into_iter().map(|port| port.name);
    // The option's value could not hold any other name.
    let names = names.filter(|name| !name.contains(',') && !name.starts_with('-') && name.trim() == name);
    let names = Some(Vec::from_iter(names)).filter(|names| !names.is_empty())?;
    let arguments = artifact.arguments();
    let runs = arguments.chunk_by(|a, b| names.contains(&a.name) && names.contains(&b.name));
    let is_numbered = arguments.iter().enumerate().all(|(at, it)| it.name == format!("arg{at}"));
    let written = runs.filter(|run| names.contains(&run[0].name)).flat_map(|run| match run {
        [first, _, .., last] if is_numbered => vec![format!("{}-{}", first.name, last.name)],
        _ => run.iter().map(|it| it.name.clone()).collect(),
    });
    let weights = Vec::from_iter(mapping.weights.iter().cloned().chain(written));
    let options = ["--weights", &weights.join(",")];
    let mut candidate = Candidate::new("Keep weights resident", &options, Mapping { weights, ..mapping.clone() });
    candidate.trial.resident = names;
    Some(candidate)
}

/// The argument with most elements, with its two longest dimensions split along x and y, either way round.
fn pinned(artifact: &Artifact, mapping: &Mapping) -> Vec<Candidate> {
    let whole = artifact.arguments();
    let matrices = artifact.compiled.arguments.iter().filter(|it| {
        let is_whole = whole.iter().any(|port| port.name == it.port.name && port.shape == it.port.shape);
        it.port.shape.len() > 1
            && it.port.shards.is_none()
            && !it.port.name.starts_with('-')
            && !it.planes.is_empty()
            && is_whole
    });
    let Some(largest) = matrices.max_by_key(|it| it.port.shape.iter().product::<usize>()) else { return Vec::new() };
    let mut dims = Vec::from_iter(0..largest.port.shape.len());
    dims.sort_by_key(|&dim| std::cmp::Reverse(largest.port.shape[dim]));
    let now = Axis::BOTH.map(|axis| largest.planes[0].layout.split(axis).map(|split| split.0));
    let ways = [[dims[0], dims[1]], [dims[1], dims[0]]].into_iter().filter(|way| way.map(Some) != now);
    let pins = ways.map(|[x, y]| format!("{}: split {x}, split {y}", largest.port.name));
    pins.filter_map(|pin| Candidate::pinned("Pin a layout", &[pin], mapping)).collect()
}
