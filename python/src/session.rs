//! Calls in a row of a program for a wafer, between which its weights and its state stay there.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use waferc::{Arrays, Artifact};

use crate::watch::watched;
use crate::{Named, Raw, arrays, raw};

#[pyclass(frozen, module = "waferc._native")]
pub struct Session {
    /// With the stored weights, until a call has loaded them.
    inner: Mutex<(waferc::Session, Arrays)>,
    results: usize,
}

/// Each result, unless it has stayed on the wafer, and the cycles.
type Call<'py> = (Vec<Option<Raw<Bound<'py, PyBytes>>>>, Option<u64>);

impl Session {
    pub fn new(artifact: &Artifact, stored: &Arrays) -> Self {
        let inner = Mutex::new((waferc::Session::new(artifact.clone()), stored.clone()));
        Self { inner, results: artifact.results().len() }
    }

    fn lock(&self) -> MutexGuard<'_, (waferc::Session, Arrays)> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Session {
    fn call<'py>(
        &self,
        py: Python<'py>,
        inputs: Named,
        timed: bool,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Call<'py>> {
        let run = watched(py, progress, |watch| {
            let (session, stored) = &mut *self.lock();
            let inputs = arrays(&inputs, stored.clone())?;
            let run = watch.running(timed, |options| session.call(&inputs, options))?;
            *stored = Arrays::default();
            Ok(run)
        })?;
        // A program that leaves a result on the wafer has numbered ones.
        let mut given = run.outputs.iter().peekable();
        let is_whole = run.outputs.iter().count() == self.results;
        let result = |at| given.next_if(|(name, _)| is_whole || *name == format!("out{at}")).map(|it| raw(py, it.1));
        Ok(((0..self.results).map(result).collect(), timed.then_some(run.cycles)))
    }

    fn read<'py>(&self, py: Python<'py>, position: usize) -> PyResult<Option<Raw<Bound<'py, PyBytes>>>> {
        let array = watched(py, None, |_| self.lock().0.read(&format!("arr_{position}")))?;
        Ok(array.map(|array| raw(py, &array)))
    }
}
