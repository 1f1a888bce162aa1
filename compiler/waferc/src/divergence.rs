//! Finds the first op that diverges, once a run's results are not those expected.
//!
//! Expected results say nothing of the values on the way, so the reference interpreter computes those. Parts of the program
//! are then compiled and run as the whole was, and held against it.

mod parts;
mod search;

use std::borrow::Cow;
use std::fmt;

use waferc_ir::{Graph, Location, Module, Stage, System};
use waferc_mlir::Context;

use self::search::{Found, Runner, Search, Twins};
use crate::arrays::Side;
use crate::model::on_large_stack;
use crate::{Arrays, Artifact, Comparison, CudaOptions, Devices, Mapping, Model, Plan, RunOptions, Tolerance};

/// A run whose results are not those expected.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Mismatch<'a> {
    pub inputs: &'a Arrays,
    pub outputs: &'a Arrays,
    /// The first of its comparisons that fails.
    pub comparison: &'a Comparison,
    pub tolerance: Tolerance,
}

/// The op at which a run went wrong.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Divergence {
    pub file: String,
    pub line: u32,
    /// `FILE:LINE` in Python, if the export carries it.
    pub source: Option<String>,
    pub op: String,
    /// If not, this is only the op that makes the result.
    pub is_at_fault: bool,
    /// Its result, against the reference interpreter's or, if that finds no fault, against what was expected.
    pub comparison: Comparison,
    /// How far the ops before it have been cleared.
    pub remark: String,
}

/// Compiles a model as the run's was compiled.
type Backend<'a> = &'a (dyn Fn(&Model) -> Option<Runner<'a>> + Sync);

impl<'a> Mismatch<'a> {
    /// Unless all the comparisons hold.
    pub fn new(inputs: &'a Arrays, outputs: &'a Arrays, all: &'a [Comparison], tolerance: Tolerance) -> Option<Self> {
        all.iter().find(|it| it.differing > 0).map(|comparison| Self { inputs, outputs, comparison, tolerance })
    }

    /// `options` are those of the run. There is none for a dump from `partition` on.
    pub fn on_wafer(
        &self,
        artifact: &Artifact,
        model: &Model,
        mapping: &Mapping,
        options: &RunOptions,
    ) -> Option<Divergence> {
        // A part of the program may lack what a plan pins, and may not divide into as many stages.
        let mut plan = Plan { regions: None, ..mapping.plan.clone() };
        (plan.constraints.pins, plan.constraints.places) = Default::default();
        let size = if let [size] = artifact.summary().region_sizes[..] { Some(size) } else { None };
        // The dump that a part is made of says which arguments are weights.
        let part =
            Mapping { plan, weights: Vec::new(), region: size, regions: None, skip_check: true, ..mapping.clone() };
        let ([ports, _], mut inputs) = (artifact.signature().ports, Arrays::default());
        let stored = options.weights.map(|weights| (weights, weights.names(&ports)));
        for (at, given) in self.inputs.paired(Side::Arguments, &ports).into_iter().enumerate() {
            let read = || {
                let (weights, names) = stored.as_ref()?;
                Some(crate::Array(weights.read(names[at].as_ref()?).ok()?.0))
            };
            let default = || Some(crate::Array(ports[at].default_value()?.array.clone()));
            inputs.insert(Side::unnamed(at), given.cloned().or_else(read).or_else(default)?);
        }
        let plain = RunOptions { cancel: options.cancel, ..RunOptions::default() };
        Mismatch { inputs: &inputs, ..*self }.search(model, mapping, &|model| {
            let artifact = model.compile(&part).ok()?;
            Some(Box::new(move |inputs| Some(artifact.run(inputs, &plain).ok()?.outputs)))
        })
    }

    pub fn on_gpus(&self, model: &Model, options: &CudaOptions, devices: Devices) -> Option<Divergence> {
        let mapping = Mapping { demote_f64: options.demote_f64, ..Mapping::default() };
        self.search(model, &mapping, &|model| {
            let project = model.compile_cuda(options, &Default::default()).ok()?;
            Some(Box::new(move |inputs| project.run(inputs, devices).ok()))
        })
    }

    fn result(&self) -> Option<usize> {
        self.outputs.iter().position(|(name, _)| name == self.comparison.name)
    }

    fn search(&self, model: &Model, mapping: &Mapping, backend: Backend) -> Option<Divergence> {
        let exact = Mapping { fast_math: false, ..mapping.clone() };
        let [own, exact] = [mapping, &exact].map(|mapping| model.transform(&[], mapping, true).ok());
        let (own, exact) = (own?, exact?);
        let find = || {
            let context = Context::default();
            let read = |text: &str| {
                let ir = context.parse(text, "model", &mapping.target.0).ok()?;
                ir.view()
                    .ok()
                    .filter(|_| ir.stage().is_ok_and(|stage| stage < Stage::Partition))
                    .map(|mut it| it.regions.remove(0))
            };
            let (module, exact) = (read(&own)?, read(&exact)?.graph?);
            let compile = |graph: Graph| {
                let system = System::single(Module { graph: Some(graph), mesh: None, program: None, ..module });
                backend(&Model::new(context.build(&system).ok()?.print(true), "part"))
            };
            self.explain([module.graph.as_ref()?, &exact], &Search { compile: &compile, tolerance: self.tolerance })
        };
        on_large_stack(|| Ok(find())).ok()?
    }

    fn explain(&self, graphs @ [_, exact]: [&Graph; 2], search: &Search) -> Option<Divergence> {
        let result = self.result()?;
        let maker = parts::maker(exact, parts::result(exact, result)?).map_or(&exact.location, |op| &op.location);
        let last =
            |remark: &str| Some(Divergence { is_at_fault: false, ..Divergence::new(maker, self.comparison, remark) });
        let ports = Vec::from_iter(exact.arguments.iter().map(|it| it.port.clone()));
        let inputs = self.inputs.for_ports(Side::Arguments, &ports).ok()?;
        let reference = match search::reference(exact, &Vec::from_iter(inputs.into_iter().map(Cow::into_owned))) {
            Ok(reference) => reference,
            Err(waferc_interpreter::Error::NotPrim(_)) => {
                return last("no earlier op was searched: a hand-written kernel has no reference");
            }
            Err(fault) => return last(&format!("no earlier op was searched: {fault}")),
        };
        let (twins, found) =
            (Twins { graphs, inputs: self.inputs, reference: &reference }, self.outputs.iter().nth(result)?.1);
        let Some(Found { location, comparison, trips, is_sure }) = search.first(&twins, result, &found.0) else {
            return last(
                "no earlier op is at fault: the reference interpreter gives the same result from these inputs",
            );
        };
        let trips: String =
            trips.iter().map(|(line, trip)| format!(" in trip {trip} of the loop at line {line},")).collect();
        let cleared =
            if is_sure { "with which all that the op reads agrees" } else { "but some earlier ops could not be run" };
        Some(Divergence::new(
            &location,
            &comparison,
            &format!("that is{trips} against the reference interpreter, {cleared}"),
        ))
    }
}

impl Divergence {
    fn new(location: &Location, comparison: &Comparison, remark: &str) -> Self {
        let Location { file, line, op, source, .. } = location;
        let (source, comparison) = (Some(source.to_string()).filter(|it| !it.is_empty()), comparison.clone());
        Self {
            file: file.to_string(),
            line: *line,
            source,
            op: op.to_string(),
            is_at_fault: true,
            comparison,
            remark: remark.into(),
        }
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, source, op, is_at_fault, comparison, remark } = self;
        let source = source.as_ref().map(|source| format!(" ({source})")).unwrap_or_default();
        let role = if *is_at_fault { "the first op that diverges" } else { "the op that makes it" };
        write!(f, "{role} is `{op}` at {file}:{line}{source}\n    {comparison}\n    {remark}")
    }
}
