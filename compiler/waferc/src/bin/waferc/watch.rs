//! A run that the user can watch and interrupt. Nothing is drawn unless standard error is a terminal.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::SIGINT;
use signal_hook::flag;
use waferc::{Arrays, Artifact, Error, Run, RunOptions};

/// A run shorter than this shows no bar.
const QUIET: Duration = Duration::from_secs(1);
const BAR: &str = "simulating [{bar:30}] cycle {human_pos} of about {human_len} predicted, {elapsed}";

pub fn run(artifact: &Artifact, items: &[&Arrays], options: RunOptions) -> Result<Run, Error> {
    over(artifact, items.len(), options, |options| artifact.stream(items, options))
}

/// Watches whatever `simulate` makes of so many items.
pub fn over<T>(
    artifact: &Artifact,
    items: usize,
    options: RunOptions,
    simulate: impl FnOnce(&RunOptions) -> Result<T, Error>,
) -> Result<T, Error> {
    let style = ProgressStyle::with_template(BAR).expect("the template is well formed").progress_chars("=> ");
    let bar = ProgressBar::new(artifact.summary().predicted_cycles * items as u64).with_style(style);
    let started = Instant::now();
    let progress = |cycle| {
        if started.elapsed() > QUIET {
            bar.set_position(cycle);
        }
    };
    let outcome = interruptible(|stop| {
        let mut options = options;
        options.progress = Some(&progress);
        options.cancel = Some(stop);
        simulate(&options)
    });
    bar.finish_and_clear();
    outcome
}

/// The first Ctrl-C sets the flag, and lets `work` end and remove its temporary files. The terminal interrupts its child
/// processes too. A second Ctrl-C, or one after `work`, ends the process as usual.
pub fn interruptible<T, E: From<Error>>(work: impl FnOnce(&AtomicBool) -> Result<T, E>) -> Result<T, E> {
    let stop = Arc::new(AtomicBool::new(false));
    flag::register_conditional_default(SIGINT, Arc::clone(&stop))
        .and_then(|_| flag::register(SIGINT, Arc::clone(&stop)))
        .expect("SIGINT can be handled");
    let outcome = work(&stop);
    if stop.swap(true, Ordering::Relaxed) { Err(Error::Cancelled.into()) } else { outcome }
}
