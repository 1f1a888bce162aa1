//! Programs for GPUs: a project of CUDA and NCCL, and running it on GPUs or under emulation.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Serialize;
use waferc_fabric::array::Port;

use crate::arrays::{Side, Signature};
use crate::files::unwritable;
use crate::folder;
use crate::{Arrays, Comparison, Diagnostic, Error, Tolerance, files};

/// All of an emulated build but the program itself.
const SHARED_OBJECTS: &str = "build/emulated/libfixed.a";
/// Where the driver finds the default values of arguments.
const DEFAULTS: &str = "defaults.npz";
/// It was set by judgement, and not tuned.
pub(crate) const LARGEST_TEMPORARY: usize = 1 << 30;

/// How to compile a model for GPUs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CudaOptions {
    /// Leaves out the rewrites that change rounding.
    pub exact: bool,
    /// Allows TF32, cheaper division and roots, and fused multiply-adds.
    pub fast_math: bool,
    /// Computes f64 in f32, and complex128 in complex64.
    pub demote_f64: bool,
    /// The cluster, whose first GPUs the program takes. A collective gets a schedule of its own where that is predicted to win.
    pub topology: Option<crate::topology::Topology>,
    /// The cluster has no spine, so no collective may leave a rail.
    pub rail_only: bool,
    /// A temporary with more bytes than this is computed in strips, where the program allows. By default that is 1 GiB.
    pub largest_temporary: Option<usize>,
}

/// What runs a [`CudaProject`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Devices {
    /// Those of this host. It takes nvcc and NCCL.
    Gpus,
    /// Threads on the CPU. It takes a C++ compiler.
    Emulated,
}

/// The sources of a library and its driver, with their Makefile.
#[derive(Clone, Debug)]
pub struct CudaProject {
    pub(crate) project: waferc_cuda::Project,
    pub(crate) name: String,
    pub(crate) ports: [Vec<Port>; 2],
    pub(crate) file: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CudaSummary {
    pub name: String,
    pub gpus: usize,
    /// Of the compiler's own, each counted once.
    pub kernels: usize,
    pub cublas_calls: usize,
    pub collectives: usize,
    /// Those of them that follow a schedule made for the topology.
    pub planned_collectives: usize,
    /// Loops and branches that run as one kernel.
    pub device_loops: usize,
    /// All that a GPU holds, arguments included.
    pub gpu_bytes: usize,
    /// The predicted time of a run on an H100 SXM. It is 0 for a project that is one collective, as is the roofline.
    pub predicted_ns: u64,
    /// The time of one ideal launch that stores no temporary, and runs at that GPU's peak rates.
    pub roofline_ns: u64,
    pub steps: Vec<CudaStep>,
}

/// A kernel, a copy or a library's call, with the figures of one of its runs on an H100 SXM.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CudaStep {
    /// A kernel's name in `model.cu`; or `cuBLAS`, `cuBLASLt`, `CUB`, `NCCL`, `copy` or `swap`.
    pub name: String,
    /// Its line of the model.
    pub place: String,
    /// How often it is expected to run, rounded up.
    pub runs: u64,
    pub launches: u64,
    /// Those that it reads and writes or, for a collective, that a rank sends.
    pub bytes: u64,
    pub flops: u64,
    /// Of the threads that would keep the GPU busy.
    pub occupancy_percent: u8,
    pub predicted_ns: u64,
}

fn nanoseconds(microseconds: f64) -> u64 {
    (1e3 * microseconds).round() as u64
}

impl CudaStep {
    fn of(waferc_cuda::Step { name, place, times, cost, .. }: &waferc_cuda::Step) -> Self {
        Self {
            name: name.clone(),
            place: place.clone(),
            runs: times.ceil() as u64,
            launches: cost.launches as u64,
            bytes: cost.bytes as u64,
            flops: cost.flops as u64,
            occupancy_percent: (100.0 * cost.occupancy).round() as u8,
            predicted_ns: nanoseconds(cost.predicted_us),
        }
    }
}

impl CudaProject {
    pub fn summary(&self) -> CudaSummary {
        let waferc_cuda::Statistics { ranks, kernels, products, communications, planned, device_loops, bytes } =
            self.project.statistics;
        let (name, prediction) = (self.name.clone(), self.project.prediction.as_ref());
        CudaSummary {
            name,
            gpus: ranks,
            kernels,
            cublas_calls: products,
            collectives: communications,
            planned_collectives: planned,
            device_loops,
            gpu_bytes: bytes,
            predicted_ns: prediction.map_or(0, |it| nanoseconds(it.predicted_us)),
            roofline_ns: prediction.map_or(0, |it| nanoseconds(it.roofline_us)),
            steps: prediction.iter().flat_map(|it| &it.steps).map(CudaStep::of).collect(),
        }
    }

    /// Writes it into a folder that is new, empty, or holds an earlier project. A file that has not changed keeps its date.
    /// A file that the user has edited is never replaced: it is kept if it has no newer version, and is otherwise an error.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        let project = folder::Project {
            kind: "a CUDA project",
            mark: "runtime/program.h",
            files: self.project.all_files().collect(),
            may_be_edited: &|path| self.project.files.iter().all(|(own, _)| *own != path),
            remedy: "move or delete it, or name a new folder; settings for make can go in local.mk",
        };
        let (stale, is_project) = (folder.as_ref().join(DEFAULTS), folder.as_ref().join(project.mark).exists());
        let is_stale = is_project && stale.exists() && project.files.iter().all(|(path, _)| *path != DEFAULTS);
        folder::save(project, folder.as_ref())?;
        if is_stale { std::fs::remove_file(&stale).map_err(unwritable(&stale)) } else { Ok(()) }
    }

    /// Adds the file of its arguments' default values, if any has one.
    pub(crate) fn add_defaults_file(&mut self) -> Result<(), Error> {
        let mut arrays = Arrays::default();
        for (at, port) in self.ports[Side::Arguments as usize].iter().enumerate() {
            if let Some(default) = port.default_value() {
                let name = if default.is_fixed { format!("fixed_{at}") } else { Side::unnamed(at) };
                arrays.insert(name, crate::Array(default.array.clone()));
            }
        }
        self.project.files.retain(|file| file.0 != DEFAULTS);
        if arrays.iter().next().is_some() {
            self.project.files.push((DEFAULTS, arrays.to_npz().map_err(unwritable(Path::new(DEFAULTS)))?));
        }
        Ok(())
    }

    pub fn arguments(&self) -> Vec<crate::Port> {
        self.ports[Side::Arguments as usize].iter().map(crate::Port::of).collect()
    }

    pub fn results(&self) -> Vec<crate::Port> {
        self.ports[Side::Results as usize].iter().map(crate::Port::of).collect()
    }

    pub(crate) fn signature(&self) -> Signature<'_> {
        Signature { ports: self.ports.clone(), file: &self.file }
    }

    /// Arguments drawn from a seed: floats from -1 to 1, and integers from 0 to 7.
    pub fn random_inputs(&self, seed: u64) -> Result<Arrays, Error> {
        self.random_inputs_beside(&crate::Weights::default(), seed)
    }

    /// The same, for the arguments that are not among some weights.
    pub fn random_inputs_beside(&self, weights: &crate::Weights, seed: u64) -> Result<Arrays, Error> {
        self.signature().random_inputs(weights, seed)
    }

    /// Holds each result against its expected value.
    pub fn compare(&self, outputs: &Arrays, expected: &Arrays, tolerance: Tolerance) -> Result<Vec<Comparison>, Error> {
        self.signature().compare(outputs, expected, tolerance)
    }

    /// Builds it in a temporary folder, and runs it once.
    pub fn run(&self, inputs: &Arrays, devices: Devices) -> Result<Arrays, Error> {
        let inputs = self.signature().select(Side::Arguments, inputs)?;
        let inputs = Arrays::in_order(inputs.into_iter().map(|array| array.into_owned()));
        let scratch = tempfile::tempdir().map_err(unwritable(&std::env::temp_dir()))?;
        let folder = scratch.path();
        self.save(folder)?;
        inputs.save(folder.join("inputs.npz"))?;
        let driver =
            if devices == Devices::Gpus { self.make(folder, &[]).map(|()| "build/run") } else { self.emulate(folder) }?;
        let mut command = Command::new(folder.join(driver));
        command.current_dir(folder).args(["--inputs", "inputs.npz", "--outputs", "outputs.npz"]);
        if devices == Devices::Emulated {
            command.env("WAFERC_EMULATED_GPUS", self.project.statistics.ranks.to_string());
        }
        self.execute(&mut command, "the run", "`compile --target cuda` writes the project, to build and run by hand")?;
        Arrays::open(folder.join("outputs.npz"))
    }

    /// What all programs share is built once, and kept in the user's cache if there is one.
    fn emulate(&self, folder: &Path) -> Result<&'static str, Error> {
        let cached = cached_objects();
        if cached.as_ref().is_some_and(|cached| fs::copy(cached, folder.join("shared.a")).is_ok())
            && self.make(folder, &["emulated", "PREBUILT=shared.a"]).is_ok()
        {
            return Ok("build/emulated/run");
        }
        self.make(folder, &["emulated"])?;
        if let (Some(cached), Ok(objects)) = (cached, fs::read(folder.join(SHARED_OBJECTS))) {
            // Without a cache, the next run is only slower.
            _ = cached.parent().map(fs::create_dir_all).map(|_| files::write_atomically(&cached, &objects));
        }
        Ok("build/emulated/run")
    }

    fn make(&self, folder: &Path, goals: &[&str]) -> Result<(), Error> {
        let mut command = Command::new("make");
        // The compilers' own temporary files then go with the folder, even if they are interrupted.
        command.env("TMPDIR", folder);
        command.current_dir(folder).arg(format!("-sj{}", rayon::current_num_threads())).args(goals);
        self.execute(&mut command, "the build", "GPUs need make, nvcc and NCCL; --emulate needs only make and g++")
    }

    fn execute(&self, command: &mut Command, what: &str, remedy: &str) -> Result<(), Error> {
        let cause = match command.stdin(Stdio::null()).output() {
            Ok(output) if output.status.success() => return Ok(()),
            Ok(output) => {
                format!("{what} failed ({}):\n{}", output.status, String::from_utf8_lossy(&output.stderr).trim_end())
            }
            Err(fault) => format!("{what} cannot start {}: {fault}", command.get_program().display()),
        };
        Err(Error::Fault(Diagnostic::new(&self.file, cause, remedy)))
    }
}

fn cached_objects() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let home = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")))?;
    let mut hasher = DefaultHasher::new();
    (waferc_cuda_runtime::FILES, std::env::var_os("CXX")).hash(&mut hasher);
    Some(home.join(format!("waferc/emulation-{:016x}.a", hasher.finish())))
}
