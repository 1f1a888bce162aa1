//! A compiled program, for a wafer or for GPUs, and its runs.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use waferc::{
    Arrays, Artifact, CompileOptions, CudaOptions, CudaProject, Devices, Error, Mapping, Model, Port, Study,
    StudyOptions,
};

use crate::options::Options;
use crate::report::Report;
use crate::session::Session;
use crate::watch::{Watch, watched};
use crate::{Named, Raw, arrays, raised, raw};

enum Built {
    Wafer(Box<Artifact>, Box<Mapping>),
    Gpus(Box<CudaProject>, Box<CudaOptions>, Devices),
}

#[pyclass(frozen, module = "waferc._native")]
pub struct Program {
    built: Built,
    /// A program for a wafer keeps its model, to try other options when it first gives a report.
    model: Option<Model>,
    study: OnceLock<Study>,
    /// The arguments whose values the model stores.
    stored: Arrays,
    /// What the compile has assumed, or doubts.
    #[pyo3(get)]
    warnings: Vec<String>,
}

/// The results, and on a wafer the cycles and perhaps a report.
type Run<'py> = (Vec<Raw<Bound<'py, PyBytes>>>, Option<u64>, Option<Report>);

/// An artifact keeps the weights of a module if they take no more than this, as it does those of an ONNX model.
const KEPT_BYTES: usize = 4 << 20;

/// The cache only saves time, so a file that cannot be read or written is as good as none.
fn compiled_or_cached(
    model: &Model,
    (mapping, how): (&Mapping, &CompileOptions),
    cached: Option<&Path>,
    watch: &Watch,
) -> Result<Artifact, Error> {
    if let Some(artifact) = cached.and_then(|path| Artifact::open(path).ok()) {
        ["import", "cached"].into_iter().for_each(|stage| watch.tell(stage, None));
        return Ok(artifact);
    }
    let artifact = model.compile_with(mapping, how)?;
    // The file would not keep the checker's doubts.
    if let Some(path) = cached.filter(|_| artifact.proof().is_none_or(|proof| proof.doubts.is_empty())) {
        _ = artifact.save(path);
    }
    Ok(artifact)
}

impl Program {
    /// `stored` are the weights of a module.
    fn of_model(
        mut model: Model,
        examples: &Arrays,
        mut stored: Arrays,
        options: &Options,
        watch: &Watch,
    ) -> Result<Self, Error> {
        options.dims.iter().for_each(|(name, &size)| model.set_dim(name, size));
        model.infer_dims(examples);
        let (mut how, tell) = (CompileOptions::default(), |pass: &str| watch.tell(pass, None));
        how.progress = Some(&tell);
        how.cancel = Some(watch.cancel);
        if options.is_for_gpus() {
            let (cuda, devices) = options.cuda()?;
            let mut project = model.compile_cuda(&cuda, &how)?;
            model.add_weights(&mut stored, &[])?;
            project.set_defaults(&std::mem::take(&mut stored))?;
            let warnings = cuda.topology.as_ref().map(|topology| topology.facts().notes).unwrap_or_default();
            let built = Built::Gpus(project.into(), cuda.into(), devices);
            return Ok(Self { built, model: None, study: OnceLock::new(), stored, warnings });
        }
        let mapping = options.mapping()?;
        let mut artifact = compiled_or_cached(&model, (&mapping, &how), options.cached.as_deref(), watch)?;
        if stored.iter().map(|(_, array)| array.bytes().len()).sum::<usize>() <= KEPT_BYTES {
            artifact.set_defaults(&std::mem::take(&mut stored))?;
        }
        model.add_weights(&mut stored, &options.weights)?;
        Ok(Self { model: Some(model), ..Self::of_artifact(artifact, mapping, stored, options)? })
    }

    fn study(&self, artifact: &Artifact, mapping: &Mapping, watch: &Watch) -> Result<&Study, Error> {
        let mut options = StudyOptions::default();
        options.cancel = Some(watch.cancel);
        let model = self.model.as_ref().filter(|_| self.study.get().is_none());
        let study = model.map(|model| model.study(artifact, mapping, &options)).transpose()?;
        Ok(self.study.get_or_init(|| study.unwrap_or_default()))
    }

    fn of_artifact(artifact: Artifact, mapping: Mapping, stored: Arrays, options: &Options) -> Result<Self, Error> {
        artifact.hold_to(&options.budget())?;
        let doubts = artifact.proof().into_iter().flat_map(|proof| &proof.doubts);
        let warnings = doubts.map(|doubt| format!("on some data it may fail: {doubt}")).collect();
        let built = Built::Wafer(artifact.into(), mapping.into());
        Ok(Self { built, model: None, study: OnceLock::new(), stored, warnings })
    }
}

#[pymethods]
impl Program {
    #[new]
    fn new(
        py: Python,
        file: PathBuf,
        text: Option<String>,
        examples: Named,
        stored: Named,
        options: &Bound<PyAny>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let options: Options = options.extract().map_err(|fault: PyErr| {
            let cause =
                format!("{}: {}", fault.value(py), fault.cause(py).map(|it| it.to_string()).unwrap_or_default());
            raised(py, &Error::Option { cause, remedy: "help(waferc.compile) gives each option's type".into() })
        })?;
        watched(py, progress, |watch| {
            let program = match text {
                Some(text) => waferc::Program::Model(Model::new(text, file.display().to_string())),
                None => waferc::Program::open(&file)?,
            };
            match program {
                waferc::Program::Model(model) => {
                    let [examples, stored] = [examples, stored].map(|named| arrays(&named, Arrays::default()));
                    Self::of_model(model, &examples?, stored?, &options, watch)
                }
                waferc::Program::Artifact(artifact) => {
                    options.refuse_for_artifacts()?;
                    let mut mapping = Mapping::default();
                    (mapping.defects, mapping.target) = (options.defects(&artifact.target())?, artifact.target());
                    mapping.defects.iter().try_for_each(|defects| artifact.check(defects))?;
                    Self::of_artifact(*artifact, mapping, Arrays::default(), &options)
                }
            }
        })
    }

    /// As JSON.
    fn summary(&self) -> String {
        let json = match &self.built {
            Built::Wafer(artifact, _) => serde_json::to_string(&artifact.summary()),
            Built::Gpus(project, ..) => serde_json::to_string(&project.summary()),
        };
        json.expect("it is plain data")
    }

    /// Each one's name, whether it is a weight, and the position of the result that it is donated to.
    fn arguments(&self) -> Vec<(String, bool, Option<usize>)> {
        let (ports, results) = match &self.built {
            Built::Wafer(artifact, _) => (artifact.arguments(), artifact.results()),
            Built::Gpus(project, ..) => (project.arguments(), project.results()),
        };
        let heir = |name: String| results.iter().position(|result| result.name == name);
        ports.into_iter().map(|Port { name, weight, donated, .. }| (name, weight, donated.and_then(heir))).collect()
    }

    /// GPUs have none: each run there is a process of its own.
    fn session(&self, py: Python) -> Option<Session> {
        let Built::Wafer(artifact, _) = &self.built else { return None };
        Some(py.detach(|| Session::new(artifact, &self.stored)))
    }

    fn report(&self, py: Python) -> PyResult<Report> {
        watched(py, None, |watch| match &self.built {
            Built::Wafer(artifact, mapping) => {
                artifact.report_with(mapping, self.study(artifact, mapping, watch)?).map(Report)
            }
            Built::Gpus(project, options, _) => project.report(options).map(Report),
        })
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        watched(py, None, |_| match &self.built {
            Built::Wafer(artifact, _) => artifact.save(path),
            Built::Gpus(project, ..) => project.save(path),
        })
    }

    fn run<'py>(
        &self,
        py: Python<'py>,
        inputs: Named,
        profile: bool,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Run<'py>> {
        let (outputs, cycles, report) = watched(py, progress, |watch| {
            let inputs = arrays(&inputs, self.stored.clone())?;
            let (run, report) = match &self.built {
                Built::Gpus(project, _, devices) => return Ok((project.run(&inputs, *devices)?, None, None)),
                Built::Wafer(artifact, mapping) if profile => {
                    let study = self.study(artifact, mapping, watch)?;
                    let (run, report) =
                        watch.running(true, |options| artifact.profile_with(&[&inputs], options, mapping, study))?;
                    (run, Some(Report(report)))
                }
                Built::Wafer(artifact, _) => {
                    return Ok((watch.running(false, |options| artifact.run(&inputs, options))?.outputs, None, None));
                }
            };
            Ok((run.outputs, Some(run.cycles), report))
        })?;
        Ok((outputs.iter().map(|(_, array)| raw(py, array)).collect(), cycles, report))
    }
}
