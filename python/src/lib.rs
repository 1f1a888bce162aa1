//! The native part of the Python package: the public library, on plain values. `waferc/_native.pyi` gives its types.

mod options;
mod planner;
mod program;
mod report;
mod session;
mod watch;

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use waferc::{Array, Arrays, Error};

/// A type's name, a shape and the bytes.
type Raw<Bytes> = (String, Vec<usize>, Bytes);
type Named = Vec<(String, Raw<pyo3::pybacked::PyBackedBytes>)>;

fn arrays(named: &Named, mut arrays: Arrays) -> Result<Arrays, Error> {
    for (name, (element, shape, bytes)) in named {
        let array = element.parse().ok().and_then(|element| Array::new(element, shape, bytes.to_vec()));
        let fault = || Error::Arrays(waferc::Diagnostic::new(name, "this is no array", "give a NumPy array"));
        arrays.insert(name, array.ok_or_else(fault)?);
    }
    Ok(arrays)
}

fn raw<'py>(py: Python<'py>, array: &Array) -> Raw<Bound<'py, PyBytes>> {
    (array.element().to_string(), array.shape().to_vec(), PyBytes::new(py, array.bytes()))
}

/// The files that hold the external data of a model, if it is ONNX and can be read.
#[pyfunction]
fn data_files(py: Python, file: PathBuf) -> Vec<PathBuf> {
    py.detach(|| waferc::Model::open(file).map(|model| model.data_files()).unwrap_or_default())
}

/// The exception of `waferc.errors` that stands for an error.
fn raised(py: Python, error: &Error) -> PyErr {
    let faults = error.diagnostics().into_iter().map(|it| {
        let (source, module) = it.source.map(|place| ((place.0, place.1), place.2)).unzip();
        (it.file, it.line, it.column, it.cause, it.remedy, source, module.flatten())
    });
    let arguments = (error.kind(), error.to_string(), Vec::from_iter(faults));
    let made = py.import("waferc.errors").and_then(|module| module.call_method1("_from_native", arguments));
    made.map_or_else(|fault| fault, PyErr::from_value)
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<planner::Planner>()?;
    module.add_class::<program::Program>()?;
    module.add_class::<session::Session>()?;
    module.add_function(wrap_pyfunction!(data_files, module)?)?;
    module.add_class::<report::Report>()
}
