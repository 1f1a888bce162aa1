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

/// A digest of how a region's run has gone, which does not depend on the order of its events.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Course {
    reroutes: u64,
    /// The cycles that its cores have computed for. They tell if a wild access has changed a word that steers.
    pub busy: u64,
}

impl Course {
    /// A PE reroutes a colour, after so many of its wavelets have passed since the start.
    pub fn reroute(&mut self, [x, y]: [u16; 2], color: u8, passed: u32) {
        let round = |it: u64| (it ^ it >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mix = |it: u64| round(round(round(it)));
        let place = mix(1 << 40 | u64::from(color) << 32 | u64::from(y) << 16 | u64::from(x));
        self.reroutes = self.reroutes.wrapping_add(mix(place.wrapping_add(passed.into())));
    }

    pub fn and(self, other: Self) -> Self {
        Self { reroutes: self.reroutes.wrapping_add(other.reroutes), busy: self.busy + other.busy }
    }
}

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
