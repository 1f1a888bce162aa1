//! Programs as users bring them. A file's content says what it is, never its name.

mod onnx;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use waferc_fabric::artifact::validate::MAX_WAFERS;
use waferc_fabric::{artifact, defects};
use waferc_import::{Dims, Onnx};

use crate::arrays::Side;
use crate::compile_options::CompileOptions;
use crate::files::{self, MAX_PROGRAM_BYTES};
use crate::plan::Plan;
use crate::source::{Form, Place};
use crate::{Artifact, CudaOptions, CudaProject, DefectMap, Diagnostic, Error, Mapping, Pass, check, pipeline};

/// Passes recurse as deep as a program nests. Only the part that is used takes memory.
const STACK_BYTES: usize = 1 << 30;
const EXPORT: &str = "give ONNX, or StableHLO as text, as `jax.jit(f).lower(*args).as_text()` prints it";

const JAX_EXPORT: &str =
    "give it to `waferc.compile` in Python, or save `jax.export.deserialize(data).mlir_module()` as text";

/// A flatbuffer, which opens with a small offset, that holds a portable artifact of StableHLO.
fn is_jax_export(bytes: &[u8]) -> bool {
    let is_module = |window: &[u8]| window.starts_with(b"ML\xefR") && window[5..].starts_with(b"StableHLO");
    matches!(bytes, [_, 0, 0, 0, ..]) && bytes.windows(14).any(is_module)
}

impl CompileOptions<'_> {
    fn govern<T: Send>(
        &self,
        compile: impl FnOnce(Option<pipeline::Dump>) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let outcome = match self.dumps {
            Some(folder) => with_dumps(folder, |dump| compile(Some(dump))),
            None => on_large_stack(|| compile(None)),
        };
        if self.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) { Err(Error::Cancelled) } else { outcome }
    }
}

/// A model or an artifact. There will be no third kind, so it may be matched in full.
#[derive(Debug)]
pub enum Program {
    Model(Model),
    Artifact(Box<Artifact>),
}

impl Program {
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = files::read(path, MAX_PROGRAM_BYTES)?;
        if artifact::Artifact::sniff(&bytes) {
            return Ok(Self::Artifact(Box::new(Artifact::decode(path, &bytes)?)));
        } else if Onnx::sniff(&bytes) && !is_jax_export(&bytes) {
            return Model::decode(bytes, path.display().to_string(), Some(path)).map(Self::Model);
        }
        let foreign = match bytes[..] {
            [b'M', b'L', 0xef, b'R', ..] => "this is MLIR bytecode, which waferc does not read",
            [b'P', b'K', 3, 4, ..] => "this is a zip archive, such as an .npz file, and not a program",
            _ if is_jax_export(&bytes) => {
                let (cause, remedy) = ("this is a serialised `jax.export`, which only JAX can read", JAX_EXPORT);
                return Err(Error::Format(Diagnostic::new(path, cause, remedy)));
            }
            [0x1f, 0x8b, ..] => "this is a compressed file, and not a program",
            _ => return Ok(Self::Model(Model::new(files::text(path, &bytes, EXPORT)?, path.display().to_string()))),
        };
        Err(Error::Format(Diagnostic::new(path, foreign, EXPORT)))
    }
}

/// StableHLO in its pretty or generic form, ONNX, a hand-written kernel, or a dump of one of the compiler's passes.
#[derive(Clone, Debug)]
pub struct Model {
    form: Form,
    file: String,
    dims: Dims,
    /// For a model that was built: where each of its lines was asked for.
    places: Vec<Place>,
}

impl Model {
    /// `file` names the text in messages and in the artifact.
    pub fn new(text: impl Into<String>, file: impl Into<String>) -> Self {
        Self { form: Form::Text(text.into()), file: file.into(), dims: Dims::new(), places: Vec::new() }
    }

    /// An ONNX model with no external data. `file` names it in messages and in the artifact.
    pub fn from_onnx(bytes: Vec<u8>, file: impl Into<String>) -> Result<Self, Error> {
        Self::decode(bytes, file.into(), None)
    }

    fn decode(bytes: Vec<u8>, file: String, path: Option<&Path>) -> Result<Self, Error> {
        let onnx = Onnx::decode(bytes, &file, path).map_err(|fault| malformed(fault, &file))?;
        Ok(Self { form: Form::Onnx(onnx.into()), ..Self::new("", file) })
    }

    pub(crate) fn with_places(self, places: Vec<Place>) -> Self {
        Self { places, ..self }
    }

    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        match Program::open(&path)? {
            Program::Model(model) => Ok(model),
            Program::Artifact(_) => {
                let remedy = "run or inspect it, or give the model that it was compiled from";
                Err(Error::Format(Diagnostic::new(path, "this is an artifact, which is already compiled", remedy)))
            }
        }
    }

    /// Gives a size to a symbolic dimension of an ONNX model, or to a parameter of hand-written kernels.
    pub fn set_dim(&mut self, name: impl Into<String>, size: usize) {
        self.dims.insert(name.into(), size);
    }

    pub(crate) fn onnx(&self) -> Option<Arc<Onnx>> {
        if let Form::Onnx(onnx) = &self.form { Some(onnx.clone()) } else { None }
    }

    fn source(&self) -> pipeline::Source<'_> {
        pipeline::Source { form: &self.form, dims: &self.dims }
    }

    pub fn compile(&self, mapping: &Mapping) -> Result<Artifact, Error> {
        self.compile_with(mapping, &CompileOptions::default())
    }

    pub fn compile_with(&self, mapping: &Mapping, options: &CompileOptions) -> Result<Artifact, Error> {
        options.govern(|dump| self.run_passes(mapping, options, dump))
    }

    /// Compiles for GPUs. It is one pass, `cuda`, whose dump is the module that the back end is given.
    pub fn compile_cuda(&self, options: &CudaOptions, how: &CompileOptions) -> Result<CudaProject, Error> {
        let CudaOptions { exact, fast_math, demote_f64, rail_only, .. } = *options;
        let largest_temporary = options.largest_temporary.unwrap_or(crate::cuda::LARGEST_TEMPORARY);
        let topology = options.topology.as_ref().map(|topology| topology.graph()).transpose()?;
        let mut plan = Plan::default();
        plan.constraints.rewrites = if exact { waferc_mapper::Rewrites::Exact } else { waferc_mapper::Rewrites::Safe };
        let mapping = Mapping { fast_math, demote_f64, plan, ..Mapping::default() };
        how.govern(|dump| {
            how.progress.iter().for_each(|tell| tell("cuda"));
            let mut project = self.with_options(&mapping, |options| {
                pipeline::for_cluster(
                    self.source(),
                    &self.file,
                    &pipeline::Options { for_cluster: true, ..*options },
                    (topology.as_ref().map(|topology| waferc_cuda::Cluster { topology, rail_only }), largest_temporary),
                    dump,
                )
            })?;
            self.set_defaults(project.ports[Side::Arguments as usize].iter_mut(), &mapping)?;
            project.add_defaults_file()?;
            Ok(project)
        })
    }

    /// The module after these passes, as text. With `locations`, each op says where in the model it came from.
    pub fn transform(&self, passes: &[Pass], mapping: &Mapping, locations: bool) -> Result<String, Error> {
        on_large_stack(|| {
            self.with_options(mapping, |options| pipeline::opt(self.source(), &self.file, passes, options, locations))
        })
    }

    fn run_passes(
        &self,
        mapping: &Mapping,
        watch: &CompileOptions,
        dump: Option<pipeline::Dump>,
    ) -> Result<Artifact, Error> {
        let mut compiled = self.with_options(mapping, |options| {
            pipeline::compile(
                self.source(),
                &self.file,
                &pipeline::Options {
                    mapper: waferc_mapper::Options { cancel: watch.cancel, ..options.mapper },
                    progress: watch.progress,
                    ..*options
                },
                dump,
            )
        })?;
        self.set_defaults(compiled.arguments.iter_mut().map(|argument| &mut argument.port), mapping)?;
        let mut artifact = Artifact { compiled, file: self.file.clone(), proof: None };
        if mapping.skip_check {
            // A dump from after `place` brings its own binding, which may have been made for another wafer.
            mapping.defects.iter().try_for_each(|defects| artifact.check(defects))?;
        } else {
            watch.progress.iter().for_each(|tell| tell("check"));
            artifact.proof = Some(artifact.prove(&check::Options { defects: mapping.defects.as_ref(), work: None })?);
        }
        Ok(artifact)
    }

    fn with_options<T>(
        &self,
        mapping: &Mapping,
        work: impl FnOnce(&pipeline::Options) -> Result<T, Vec<waferc_ir::Diagnostic>>,
    ) -> Result<T, Error> {
        let target = &mapping.target.0;
        let flawless = defects::DefectMap::flawless(target);
        let count = mapping.wafers.or(mapping.defects.as_ref().map(DefectMap::count)).unwrap_or(1);
        if !(1..=MAX_WAFERS as usize).contains(&count) {
            let remedy = format!("give from 1 to {MAX_WAFERS}");
            return Err(Error::Option { cause: format!("a program cannot have {count} wafers"), remedy });
        }
        let maps = match &mapping.defects {
            Some(defects) => defects.of_wafers(count)?.into_iter().map(|wafer| &wafer.map).collect(),
            None => vec![&flawless; count],
        };
        let first = without_reserved(maps[0], &mapping.plan.reserved);
        let regions = mapping.regions.or(mapping.plan.regions);
        if mapping.region.is_some() && regions.is_some_and(|count| count > 1) {
            let (cause, remedy) =
                ("--region asks for one region, and --regions or the plan for several", "give their sizes in a plan");
            return Err(Error::Option { cause: cause.into(), remedy: remedy.into() });
        }
        let (wafers, constraints) = (&[&[&first], &maps[1..]].concat(), &mapping.plan.constraints);
        let is_many = |count: &Option<(usize, _)>| count.as_ref().is_some_and(|count| count.0 > 1);
        let (has_stages, refuse) = (regions.is_some_and(|count| count > 1), |cause: &str, remedy: &str| {
            Err(Error::Option { cause: cause.into(), remedy: remedy.into() })
        });
        if is_many(&constraints.replicas) && (has_stages || !constraints.places.is_empty()) {
            return refuse(
                "the plan asks for replicas, and each is one region that the compiler places",
                "give only their size, with --region",
            );
        } else if is_many(&constraints.micro_batches) && !has_stages {
            return refuse("the plan asks for micro-batches, which need several stages", "set `regions` too");
        }
        let Mapping { region, objective, fast_math, demote_f64, .. } = *mapping;
        let mapper =
            waferc_mapper::Options { target, wafers, region, regions, constraints, objective, fast_math, cancel: None };
        let options =
            pipeline::Options { mapper, weights: &mapping.weights, demote_f64, for_cluster: false, progress: None };
        work(&options).map_err(|faults| Error::Compile(faults.into_iter().map(|fault| self.placed(fault)).collect()))
    }

    fn placed(&self, fault: waferc_ir::Diagnostic) -> Diagnostic {
        let fault = Diagnostic::of_compiler(fault, &self.file);
        match fault.line.filter(|_| fault.file == self.file).and_then(|line| self.places.get(line - 1)).cloned() {
            Some(Place { file, line, column }) => {
                Diagnostic { file, line: Some(line), column: Some(column), source: None, ..fault }
            }
            None => fault,
        }
    }
}

fn malformed(fault: waferc_ir::Diagnostic, file: &str) -> Error {
    Error::Format(Diagnostic::of_compiler(fault, file))
}

/// To placement, what is reserved is as good as dead.
fn without_reserved(wafer: &defects::DefectMap, reserved: &[[u32; 4]]) -> defects::DefectMap {
    let (mut listed, [columns, rows]) = (wafer.listed().clone(), wafer.size());
    let within = |&[x, y, width, height]: &[u32; 4]| {
        [x, y, width.min(columns.saturating_sub(x)), height.min(rows.saturating_sub(y))]
    };
    listed.rects.extend(reserved.iter().map(within).filter(|rect| rect[2] > 0 && rect[3] > 0));
    if reserved.is_empty() {
        wafer.clone()
    } else {
        defects::DefectMap::new(wafer.size(), listed).unwrap_or_else(|_| wafer.clone())
    }
}

fn with_dumps<T: Send>(
    folder: &Path,
    compile: impl FnOnce(pipeline::Dump) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    std::fs::create_dir_all(folder).map_err(|source| Error::Write { path: folder.to_owned(), source })?;
    on_large_stack(|| {
        let mut written = Ok(());
        let compiled = compile(&mut |name, text| {
            if written.is_ok() {
                written = files::write_atomically(folder.join(name), text.as_bytes());
            }
        });
        written.and(compiled)
    })
}

pub(crate) fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("compiler".to_owned()).stack_size(STACK_BYTES);
        let worker = thread.spawn_scoped(scope, work).map_err(|fault| {
            let cause = format!(
                "the host cannot reserve {} MiB of memory for the compiler's stack: {fault}",
                STACK_BYTES >> 20
            );
            Error::Fault(Diagnostic::new("", cause, "raise the limit on memory (`ulimit -v`) or on processes"))
        })?;
        // A caller on one of rayon's threads goes on serving its pool, for which the compiler has work.
        while let (false, Some(found)) = (worker.is_finished(), rayon::yield_now()) {
            if found == rayon::Yield::Idle {
                std::thread::sleep(std::time::Duration::from_micros(200));
            }
        }
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
