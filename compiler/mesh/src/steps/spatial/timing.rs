//! Predicts a hand-written kernel's cycles, by following its code on each PE with the data unknown.
//!
//! PEs wait for words and for room as they do on the wafer, so the filling of a pipeline counts. A large region is followed
//! with its middle cut out, at three sizes, and each further row and column adds what the followed ones did. A long run is
//! followed for a while, and goes on at that pace.

mod core;
mod draft;
mod network;
mod run;

use std::sync::{Mutex, PoisonError};

use waferc_fabric::target::Target;
use waferc_ir::spatial::Spatial;

use self::draft::Draft;
use self::network::Sample;
use self::run::{Outcome, follow};
use super::functions::Routine;

/// A sample has about so many columns and rows.
const SIDE: usize = 8;
/// The instructions and words that are followed in one run. They take about a tenth of a second.
const WORK: u64 = 12_000_000;
/// The most PEs of a region that is followed whole.
const MOST_PES: usize = 4096;
const REMEMBERED: usize = 16;

#[derive(Clone, Copy, Default)]
pub struct Estimate {
    pub cycles: f64,
    /// Of all the PEs together.
    pub flops: f64,
    /// Whether it counts one trip of a loop that may make any number.
    pub is_guess: bool,
}

/// The latest estimates. The search and each later pass ask for the same ones.
static KNOWN: Mutex<Vec<(Spatial, Target, Estimate)>> = Mutex::new(Vec::new());

pub fn estimate(kernel: &Spatial, target: &Target) -> Estimate {
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&(.., found)) = known.iter().find(|it| it.0 == *kernel && it.1 == *target) {
        return found;
    }
    // `codegen` refuses a kernel whose routines do not fit.
    let found = Routine::all(kernel, target).map(|_| extrapolate(&Draft::new(kernel, target))).unwrap_or_default();
    known.truncate(REMEMBERED - 1);
    known.insert(0, (kernel.clone(), target.clone(), found));
    found
}

fn extrapolate(draft: &Draft) -> Estimate {
    let size = draft.kernel.size;
    let (small, pes) = (Sample::new(draft.kernel, [SIDE; 2]), size[0] * size[1]);
    let base = follow(draft, &small, WORK);
    let estimate = |outcome: &Outcome, sample: &Sample, cycles: f64| Estimate {
        cycles,
        flops: outcome.flops * pes as f64 / sample.pes() as f64,
        is_guess: outcome.is_guess,
    };
    if small.pes() == pes || base.work >= WORK {
        return estimate(&base, &small, base.cycles);
    } else if pes <= MOST_PES && base.work * pes as u64 <= WORK * small.pes() as u64 {
        let whole = Sample::new(draft.kernel, size);
        let outcome = follow(draft, &whole, 3 * WORK);
        return estimate(&outcome, &whole, outcome.cycles);
    }
    let growth = |axis: usize| {
        let larger = Sample::new(draft.kernel, [0, 1].map(|along| if along == axis { 2 * SIDE } else { SIDE }));
        let [few, more] = [&small, &larger].map(|sample| sample.coordinates[axis].len());
        if more == few {
            return 0.0;
        }
        let added = follow(draft, &larger, 3 * WORK).cycles - base.cycles;
        added.max(0.0) * (size[axis] - few) as f64 / (more - few) as f64
    };
    estimate(&base, &small, base.cycles + growth(0) + growth(1))
}
