//! The options that say what to compile for, which every subcommand that compiles shares.

use std::path::{Path, PathBuf};

use clap::{ArgMatches, Args, Command};
use waferc::{Artifact, CudaOptions, DefectMap, Mapping, Model, Objective, Plan, Target};

use crate::cluster::ClusterArgs;
use crate::{Failure, output};

#[derive(clap::Args)]
#[command(next_help_heading = "Mapping")]
pub struct MappingArgs {
    /// The kind of wafer: wse3 (the default), wse2, cs3 and cs2 which keep to CSL, or a TOML file; or cuda, for GPUs
    #[arg(long)]
    pub target: Option<PathBuf>,
    /// The defect map of the wafer at hand, as JSON or CSV; once for all wafers, or once for each
    #[arg(long, value_name = "MAP")]
    pub defects: Vec<PathBuf>,
    /// The wafers that a program may use, if one does not hold it
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256), overrides_with = "wafers")]
    pub wafers: Option<u16>,
    /// One region of this logical size, such as 16x16; without it the compiler chooses
    #[arg(long, value_name = "WxH", value_parser = size, overrides_with = "region")]
    pub region: Option<[usize; 2]>,
    /// Cut the program into so many stages, each in a region of its own
    #[arg(long, value_name = "N", conflicts_with = "region", value_parser = clap::value_parser!(u8).range(1..), overrides_with = "regions")]
    pub regions: Option<u8>,
    /// What the search makes best: latency (the default), throughput in a stream, or pes
    #[arg(long, value_parser = objective, overrides_with = "objective")]
    pub objective: Option<Objective>,
    /// A TOML file that pins layouts, regions or algorithms, and reserves areas
    #[arg(long, value_name = "FILE")]
    pub plan: Option<PathBuf>,
    /// Pin one layout along x and y, over any in the plan, such as "arg0: split 1, replicated"; may be repeated
    #[arg(long = "pin", value_name = "TENSOR: X, Y")]
    pub pins: Vec<String>,
    /// Arguments that stay resident between calls, such as arg1,arg4-arg9; the host streams those that do not fit
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub weights: Vec<String>,
    /// The size of a symbolic dimension of an ONNX model, which `run` also takes from --inputs; or of a kernel's parameter
    #[arg(long = "dim", value_name = "NAME=N", value_parser = dim)]
    pub dims: Vec<(String, usize)>,
    /// Allow 16-bit accumulators and cheaper transcendentals; NaN and infinity are kept
    #[arg(long)]
    pub fast_math: bool,
    /// Compute f64 in f32, and complex128 in complex64
    #[arg(long)]
    pub demote_f64: bool,
    /// Do not prove the artifact legal after compiling it
    #[arg(long)]
    pub no_check: bool,
    #[command(flatten)]
    cluster: ClusterArgs,
}

impl MappingArgs {
    /// Reads the files that the options name.
    pub fn open(&self) -> Result<Mapping, Failure> {
        let mut mapping = Mapping::default();
        mapping.target = target(self.target.as_ref())?;
        mapping.defects = defects(&self.defects, &mapping.target)?;
        mapping.wafers = self.wafers.map(usize::from);
        (mapping.region, mapping.regions) = (self.region, self.regions.map(usize::from));
        mapping.plan = self.plan.as_ref().map(Plan::open).transpose()?.unwrap_or_default();
        self.pins.iter().try_for_each(|pin| mapping.plan.pin(pin))?;
        mapping.weights = self.weights().map(str::to_owned).collect();
        mapping.objective = self.objective.unwrap_or_default();
        mapping.fast_math = self.fast_math;
        mapping.demote_f64 = self.demote_f64;
        mapping.skip_check = self.no_check;
        Ok(mapping)
    }

    /// The files that the options name. A target or a topology may be built in.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let either = [&self.target, &self.cluster.topology].into_iter().flatten().filter(|name| name.is_file());
        either.chain(&self.defects).chain(&self.plan).map(PathBuf::as_path)
    }

    /// Whether any option but the target is given.
    pub fn maps(&self) -> bool {
        let Self { defects, wafers, region, regions, objective, plan, pins, weights, dims, .. } = self;
        [wafers.is_some(), region.is_some(), regions.is_some(), objective.is_some(), plan.is_some()].contains(&true)
            || [defects.len(), pins.len(), weights.len(), dims.len()] != [0; 4]
            || self.fast_math
            || self.demote_f64
    }

    /// The model with the sizes that --dim gives.
    pub fn sized(&self, mut model: Model) -> Model {
        self.dims.iter().for_each(|(name, size)| model.set_dim(name, *size));
        model
    }

    /// The options for GPUs, if those are the target.
    pub fn cuda(&self) -> Result<Option<CudaOptions>, Failure> {
        if !self.target.as_deref().is_some_and(is_cuda) {
            return self.cluster.refuse_for_wafers().map(|()| None);
        }
        refuse_for_cuda(&[
            ("--defects", !self.defects.is_empty()),
            ("--wafers", self.wafers.is_some()),
            ("--region", self.region.is_some()),
            ("--regions", self.regions.is_some()),
            ("--objective", self.objective.is_some()),
            ("--plan", self.plan.is_some()),
            ("--pin", !self.pins.is_empty()),
        ])?;
        let mut options = CudaOptions::default();
        (options.fast_math, options.demote_f64) = (self.fast_math, self.demote_f64);
        (options.topology, options.rail_only) = (self.cluster.open()?, self.cluster.rail_only);
        Ok(Some(options))
    }

    /// An artifact is mapped already, so the options can only agree with it or contradict it.
    pub fn hold(&self, artifact: &Artifact) -> Result<(), Failure> {
        let contradicted = |what: String| {
            let remedy = "leave the option out, or compile the model again with it";
            Err(Failure::Usage(format!("the artifact was not compiled for {what}\n  help: {remedy}")))
        };
        if let Some(name) = &self.target
            && Target::open(name)? != artifact.target()
        {
            return contradicted(format!("--target {}, but for {}", name.display(), artifact.target().name()));
        }
        if let Some([width, height]) = self.region.filter(|&size| artifact.summary().region_sizes != [size]) {
            return contradicted(format!("--region {width}x{height}"));
        }
        if let Some(count) = self.regions.filter(|&count| artifact.summary().regions != usize::from(count)) {
            return contradicted(format!("--regions {count}"));
        }
        if let Some(count) = self.wafers.filter(|&count| u32::from(count) < artifact.summary().wafers) {
            return contradicted(format!("--wafers {count}, but for {}", artifact.summary().wafers));
        }
        if let Some(name) = self.weights().find(|name| !artifact.has_weights(name)) {
            return contradicted(format!("--weights {name}"));
        }
        if !self.pins.is_empty() {
            output::tell("note", "--pin does not change an artifact that is already compiled");
        }
        if self.fast_math || self.demote_f64 || self.plan.is_some() || self.objective.is_some() || !self.dims.is_empty()
        {
            output::tell(
                "note",
                "--plan, --objective, --dim, --fast-math and --demote-f64 do not change an artifact that is already compiled",
            );
        }
        Ok(defects(&self.defects, &artifact.target())?.map_or(Ok(()), |defects| artifact.check(&defects))?)
    }

    fn weights(&self) -> impl Iterator<Item = &str> {
        self.weights.iter().map(|name| name.trim()).filter(|name| !name.is_empty())
    }
}

/// The ids of the options that do not apply to this command line, such as those for wafers if the target is `cuda`. They take
/// no default from a project file.
pub fn ignored_options(given: &ArgMatches, is_cuda_by_default: bool) -> Vec<String> {
    const LAYOUT: [&str; 8] = ["wafers", "region", "regions", "objective", "plan", "pins", "trials", "keep_trials"];
    let path = |id| given.try_get_one::<PathBuf>(id).ok().flatten();
    let names = |more: &[&str]| Vec::from_iter(LAYOUT.iter().chain(more).map(|&id| id.to_owned()));
    let for_gpus = ClusterArgs::augment_args(Command::new(""));
    let for_gpus =
        Vec::from_iter(for_gpus.get_arguments().map(|arg| arg.get_id().to_string()).chain(["emulate".into()]));
    let compiled = [names(&["target", "weights", "dims", "fast_math", "demote_f64"]), for_gpus.clone()].concat();
    match path("program") {
        Some(path) if is_csl(path) => {
            return [compiled, names(&["defects", "max_sram", "stream", "counters"])].concat();
        }
        Some(path) if path.is_file() && Artifact::open(path).is_ok() => return compiled,
        _ => {}
    }
    match path("target").map(|target| is_cuda(target)).or(is_cuda_by_default.then_some(true)) {
        Some(true) => names(&["defects", "max_cycles", "max_sram", "timings", "stream", "counters"]),
        Some(false) => for_gpus,
        None => Vec::new(),
    }
}

pub fn is_csl(program: &Path) -> bool {
    program.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csl"))
}

fn is_cuda(target: &Path) -> bool {
    target.as_os_str().eq_ignore_ascii_case("cuda")
}

/// The target that `--target` names, or the default.
pub fn target(name: Option<&PathBuf>) -> Result<Target, Failure> {
    Ok(name.map(Target::open).transpose()?.unwrap_or_default())
}

/// The maps that each `--defects` names, one wafer after another.
pub fn defects(paths: &[PathBuf], target: &Target) -> Result<Option<DefectMap>, waferc::Error> {
    let maps: Vec<_> = paths.iter().map(|path| DefectMap::open(path, target)).collect::<Result<_, _>>()?;
    Ok(maps.into_iter().reduce(DefectMap::then))
}

/// Reads `WxH`.
pub fn size(text: &str) -> Result<[usize; 2], &'static str> {
    let side = |text: &str| text.trim().parse::<u32>().ok().filter(|&side| side > 0).map(|side| side as usize);
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("write a width and a height from 1 up, such as 16x16")
}

fn objective(text: &str) -> Result<Objective, &'static str> {
    text.trim().parse().map_err(|_| "write latency, throughput or pes")
}

fn dim(text: &str) -> Result<(String, usize), &'static str> {
    let dim = text.rsplit_once('=').and_then(|(name, size)| Some((name.trim().to_owned(), size.trim().parse().ok()?)));
    dim.ok_or("write a dimension's name and its size, such as batch=8")
}

/// Each option comes with whether it was given.
pub fn refuse_for_cuda(options: &[(&str, bool)]) -> Result<(), Failure> {
    let refuse = |(name, _): &(&str, bool)| {
        Err(Failure::Usage(format!("{name} is for wafers\n  help: leave it out, or leave out --target cuda")))
    };
    options.iter().find(|option| option.1).map_or(Ok(()), refuse)
}
