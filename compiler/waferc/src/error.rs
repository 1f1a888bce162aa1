//! Everything that can go wrong. Each message names the file, the place, the cause and a remedy.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use waferc_formats::document::Fault;

/// Why a call failed.
#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Error {
    #[error("{}", lines(&self.diagnostics()))]
    #[non_exhaustive]
    Read { path: PathBuf, source: io::Error },
    #[error("{}", lines(&self.diagnostics()))]
    /// A front end may make one, as it may an `Option`, so their fields are final.
    Write { path: PathBuf, source: io::Error },
    /// A file is not of the expected kind, is malformed, or is over a limit.
    #[error("{0}")]
    Format(Diagnostic),
    /// The model cannot be compiled: all the reasons found, in the order of its lines.
    #[error("{}", lines(.0))]
    Compile(Vec<Diagnostic>),
    /// The artifact is over these limits of a [`crate::Budget`], or a run over its limit on cycles.
    #[error("{}", lines(.0))]
    Budget(Vec<Diagnostic>),
    /// The artifact uses something that the wafer at hand lacks.
    #[error("{0}")]
    Wafer(Diagnostic),
    /// The checker has found a fault in an artifact.
    #[error("{file}: {finding}")]
    #[non_exhaustive]
    Illegal { file: String, finding: Box<waferc_check::Finding> },
    /// An option's value is out of range.
    #[error("{cause}\n  help: {remedy}")]
    Option { cause: String, remedy: String },
    /// The arrays are not those that the program takes or gives.
    #[error("{0}")]
    Arrays(Diagnostic),
    /// A run stopped early: a deadlock, a fault in a core, or the failure of a CUDA project. Or the host ran out of memory.
    #[error("{0}")]
    Fault(Diagnostic),
    /// The caller stopped the compile or the run.
    #[error("the work was cancelled")]
    Cancelled,
}

impl Error {
    /// The variant's name in lower case, such as `compile`.
    pub fn kind(&self) -> &'static str {
        self.into()
    }

    /// What the message says, in parts. There is at least one, and its `file` is empty if no file is at fault.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        vec![match self {
            Self::Compile(faults) | Self::Budget(faults) => return faults.clone(),
            Self::Format(fault) | Self::Wafer(fault) | Self::Arrays(fault) | Self::Fault(fault) => fault.clone(),
            Self::Read { path, source } => {
                let remedy = "check the path, and that it is a file that you may read";
                Diagnostic::new(path, format!("cannot be read: {source}"), remedy)
            }
            Self::Write { path, source } => {
                let remedy = "check that its folder exists, is writable and has room";
                Diagnostic::new(path, format!("cannot be written: {source}"), remedy)
            }
            Self::Illegal { file, finding } => {
                let origin = finding.sites.iter().find_map(|site| site.origin.as_ref().filter(|it| it.line > 0));
                let fault = Diagnostic::new(origin.map_or(file, |it| &it.file), &finding.cause, &finding.remedy);
                Diagnostic { line: origin.map(|it| it.line as usize), ..fault }
            }
            Self::Option { cause, remedy } => Diagnostic::new("", cause, remedy),
            Self::Cancelled => Diagnostic::new("", self, ""),
        }]
    }
}

/// What a reader has found in a file, or in what stands for one.
pub(crate) fn in_file(file: impl AsRef<Path>) -> impl FnOnce(Fault) -> Error {
    move |Fault { line, column, cause, remedy }| {
        Error::Format(Diagnostic { line, column, ..Diagnostic::new(file, cause, remedy) })
    }
}

/// What a planner has found wrong with the options.
pub(crate) fn in_options(Fault { cause, remedy, .. }: Fault) -> Error {
    Error::Option { cause, remedy }
}

fn lines(faults: &[Diagnostic]) -> String {
    Vec::from_iter(faults.iter().map(Diagnostic::to_string)).join("\n")
}

/// One fault in the user's input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    pub file: String,
    /// Line and column count from 1.
    pub line: Option<usize>,
    pub column: Option<usize>,
    /// The file and line of the program that the model was exported from, if it says, and the path of the PyTorch
    /// module that the op lies in, such as `layers.0.mlp`.
    pub source: Option<Box<(String, usize, Option<String>)>>,
    pub cause: String,
    pub remedy: String,
}

impl Diagnostic {
    pub fn new(file: impl AsRef<Path>, cause: impl fmt::Display, remedy: impl Into<String>) -> Self {
        let file = file.as_ref().display().to_string();
        Self { file, line: None, column: None, source: None, cause: cause.to_string(), remedy: remedy.into() }
    }

    /// A fault that the compiler found, in `file` unless it says where.
    pub(crate) fn of_compiler(found: waferc_ir::Diagnostic, file: &str) -> Self {
        let known = |number: u32| (number > 0).then_some(number as usize);
        let location = found.location;
        let file = if location.file.is_empty() { file } else { &location.file };
        Self {
            line: known(location.line),
            column: known(location.column),
            ..Self::new(file, found.cause, found.remedy)
        }
        .with_source(&location.source)
    }

    /// Sets `source` from `FILE:LINE`, or from `FILE:LINE in MODULE`.
    pub fn with_source(self, place: &str) -> Self {
        let (file, rest) = place.rsplit_once(':').unwrap_or_default();
        let (line, module) = rest.split_once(" in ").map_or((rest, None), |(line, module)| (line, Some(module)));
        let source = line.parse().ok().map(|line| Box::new((file.into(), line, module.map(String::from))));
        Self { source, ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        for number in self.line.iter().chain(&self.column) {
            write!(f, ":{number}")?;
        }
        let source = match self.source.as_deref() {
            Some((file, line, Some(module))) => format!("\n  from: {file}:{line} in {module}"),
            Some((file, line, None)) => format!("\n  from: {file}:{line}"),
            None => String::new(),
        };
        let colon = if self.file.is_empty() && self.line.is_none() { "" } else { ": " };
        write!(f, "{colon}{}{source}\n  help: {}", self.cause, self.remedy)
    }
}
