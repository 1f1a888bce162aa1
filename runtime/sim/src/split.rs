//! A full run as two quicker ones: one that keeps time without data, and one that computes without time.
//!
//! Reads block, so time decides only one thing about the results: how many wavelets pass a router before its core
//! reroutes their colour. Both runs note that. If they agree, every core has read the same words in both.

use waferc_fabric::array::Array;
use waferc_fabric::artifact::Artifact;

use crate::processor::Program;
use crate::processor::shadow::Detail;
use crate::{Ended, Fault, Mode, Options, Progress, Residence, Stepper, Supply, timing};

/// On fewer PEs, a tile of bits is no quicker than events are.
const FEWEST_PES: u32 = 256;

impl Residence {
    /// Gives nothing where events are to decide: they are quicker on small regions, explain a fault, and settle a race.
    pub(crate) fn split(
        &mut self,
        artifact: &Artifact,
        programs: &[Program],
        supply: &dyn Supply,
        options: &Options,
    ) -> Option<Result<(Vec<Array>, Ended), Fault>> {
        let is_large = || artifact.regions.iter().any(|region| region.width * region.height >= FEWEST_PES);
        match options.stepper {
            // What an earlier call has left in SRAM could not be put back for a second try.
            _ if options.mode != Mode::Full || self.is_warm() => None,
            Stepper::Split => Some(self.in_two_runs(artifact, programs, supply, options)),
            Stepper::Fast if is_large() => Some(self.in_two_runs(artifact, programs, supply, options))
                .filter(|outcome| matches!(outcome, Ok(_) | Err(Fault::Cancelled))),
            _ => None,
        }
    }

    fn in_two_runs(
        &mut self,
        artifact: &Artifact,
        programs: &[Program],
        supply: &dyn Supply,
        options: &Options,
    ) -> Result<(Vec<Array>, Ended), Fault> {
        // The cycle goes up in the first run, and the count of cores that have halted in the second.
        let tell = |progress| options.progress.iter().for_each(|tell| tell(progress));
        let first = |progress| tell(Progress { halted: 0, ..progress });
        let timing = Options { progress: Some(&first), ..*options };
        let timed = timing::simulate(artifact, programs, supply, &timing, &[Detail::Fills])?;
        let second = |progress| tell(Progress { cycle: timed.finishes[supply.items() - 1], ..progress });
        let untimed = Options { progress: Some(&second), mode: Mode::Untimed, counters: false, ..*options };
        let (outputs, Ended { courses, .. }) = self.with_data(artifact, programs, supply, &untimed, None)?;
        if courses != timed.courses {
            self.srams.clear();
            return Err(Fault::Unsupported("the results depend on timing, so they cannot be computed apart from it"));
        }
        Ok((outputs, timed))
    }
}
