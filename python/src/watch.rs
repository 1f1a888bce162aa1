//! Does work on a thread of its own, so that the caller's can wait without the GIL, report progress and see Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use pyo3::prelude::*;
use waferc::{Error, RunMode, RunOptions};

const PATIENCE: Duration = Duration::from_millis(50);
/// As much as a process's first thread usually has.
const STACK_BYTES: usize = 8 << 20;

/// A stage, and in a run the cycle that has been reached.
type Event = (String, Option<u64>);

pub struct Watch<'a> {
    events: Sender<Event>,
    pub cancel: &'a AtomicBool,
}

impl Watch<'_> {
    pub fn tell(&self, stage: impl ToString, cycle: Option<u64>) {
        _ = self.events.send((stage.to_string(), cycle));
    }

    /// Does a run with options that tell of its progress and let it be cancelled.
    pub fn running<T>(&self, is_timed: bool, run: impl FnOnce(&RunOptions) -> T) -> T {
        let (mut options, tell) = (RunOptions::default(), |cycle| self.tell("run", Some(cycle)));
        options.progress = Some(&tell);
        options.cancel = Some(self.cancel);
        options.mode = if is_timed { RunMode::default() } else { RunMode::Untimed };
        run(&options)
    }
}

/// An exception from `progress` or from a signal's handler cancels the work, and is raised once that has stopped.
pub fn watched<T: Send>(
    py: Python,
    progress: Option<Py<PyAny>>,
    work: impl FnOnce(&Watch) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let outcome = py.detach(|| {
        let (cancel, (events, received)) = (&AtomicBool::new(false), mpsc::channel());
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            let (worker, mut verdict) = (thread.spawn_scoped(scope, move || work(&Watch { events, cancel }))?, Ok(()));
            while verdict.is_ok() {
                let event = match received.recv_timeout(PATIENCE) {
                    Err(RecvTimeoutError::Disconnected) => break,
                    event => event.ok(),
                };
                verdict = Python::attach(|py| {
                    progress.as_ref().zip(event).map(|(tell, event)| tell.call1(py, event)).transpose()?;
                    py.check_signals()
                });
            }
            cancel.store(verdict.is_err(), Ordering::Relaxed);
            let outcome = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            verdict.map(|()| outcome)
        })
    });
    outcome?.map_err(|error| crate::raised(py, &error))
}
