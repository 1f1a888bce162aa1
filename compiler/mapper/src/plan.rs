//! What the search ranks: a whole program on its regions.

use waferc_ir::System;

use crate::trial::{Trial, weighed};

/// A program that fits, with its predicted cycles.
pub struct Plan {
    pub system: System,
    pub cycles: f64,
    pub pes: usize,
}

impl Plan {
    pub fn of(trial: Trial) -> Option<Self> {
        trial.fits.then(|| Self {
            cycles: trial.cycles as f64,
            pes: trial.pes(),
            system: System::single(trial.module()),
        })
    }

    pub fn rank(&self) -> f64 {
        weighed(self.cycles, self.pes)
    }
}
