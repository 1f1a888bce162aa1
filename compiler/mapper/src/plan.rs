//! What the search ranks: a whole program on its regions.

use waferc_ir::System;

use crate::options::Options;
use crate::trial::Trial;

/// A program that fits, with its predicted cycles.
pub struct Plan {
    pub system: System,
    pub cycles: f64,
    /// Those of its slowest region, which set the pace of a stream.
    pub interval: f64,
    pub pes: usize,
}

impl Plan {
    pub fn of(trial: Trial) -> Option<Self> {
        trial.fits.then(|| Self {
            cycles: trial.cycles as f64,
            interval: trial.cycles as f64,
            pes: trial.pes(),
            system: System::single(trial.module()),
        })
    }

    pub fn rank(&self, options: &Options) -> f64 {
        options.objective.rank(self.cycles, self.interval, self.pes)
    }

    pub fn figures(&self) -> [u64; 2] {
        [self.pes as u64, self.cycles as u64]
    }

    /// Records its own PEs and cycles, and those of the others that were `seen` and that nothing beats in both.
    pub fn among(mut self, mut seen: Vec<[u64; 2]>) -> Self {
        let (own, mut least) = (self.figures(), u64::MAX);
        seen.retain(|other| other[0] != own[0]);
        seen.push(own);
        seen.sort_unstable();
        seen.retain(|&figures| {
            let is_kept = figures[1] < least || figures == own;
            least = least.min(figures[1]);
            is_kept
        });
        self.system.regions[0].mesh.iter_mut().filter(|_| seen.len() > 1).for_each(|mesh| mesh.trade = seen.clone());
        self
    }
}
