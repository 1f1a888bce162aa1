//! What a program is mapped onto, and the choices that its user has taken out of the mapper's hands.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use waferc_fabric::defects::DefectMap;
use waferc_fabric::target::Target;
use waferc_ir::{Diagnostic, Location};
use waferc_partition::{Pin, Solver};
use waferc_transform::Rounding;

use crate::objective::Objective;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub target: &'a Target,
    /// There is at least one.
    pub wafers: &'a [&'a DefectMap],
    pub region: Option<[usize; 2]>,
    pub regions: Option<usize>,
    pub constraints: &'a Constraints,
    pub objective: Objective,
    pub fast_math: bool,
    /// Once this is set, every trial fails at once.
    pub cancel: Option<&'a AtomicBool>,
}

/// What a plan file pins. The default pins nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Constraints {
    pub solver: Solver,
    pub rewrites: Rewrites,
    /// Whether every reduction must be a chain.
    pub chains: bool,
    /// How many regions share out the batch, and in how many micro-batches the stages take it.
    pub replicas: Option<Count>,
    pub micro_batches: Option<Count>,
    pub pins: Vec<Pin>,
    /// By region.
    pub places: BTreeMap<usize, RegionPin>,
}

/// A number that a plan file gives, with its place there.
pub type Count = (usize, Location);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RegionPin {
    pub size: Option<[usize; 2]>,
    pub at: Option<[u32; 2]>,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rewrites {
    /// Those that keep finite results finite or, with `--fast-math`, all.
    #[default]
    Safe,
    All,
    Exact,
    None,
}

impl Constraints {
    pub fn place(&self, region: usize) -> RegionPin {
        self.places.get(&region).cloned().unwrap_or_default()
    }
}

impl<'a> Options<'a> {
    /// The first wafer, which is all that most programs use.
    pub(crate) fn defects(&self) -> &'a DefectMap {
        self.wafers[0]
    }

    /// The PEs that may be in use on the first so many wafers.
    pub(crate) fn pes(&self, wafers: usize) -> usize {
        let usable = |map: &&DefectMap| {
            (map.live_pes() as usize).min(map.limit(self.target).iter().map(|&side| side as usize).product())
        };
        self.wafers[..wafers].iter().map(usable).sum()
    }

    pub fn rounding(&self) -> Rounding {
        match self.constraints.rewrites {
            Rewrites::Exact | Rewrites::None => Rounding::Exact,
            Rewrites::Safe if !self.fast_math => Rounding::Contracted,
            Rewrites::Safe | Rewrites::All => Rounding::Regrouped,
        }
    }

    pub fn check_cancelled(&self) -> Result<(), Diagnostic> {
        match self.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            true => Err(Diagnostic::new(&Default::default(), "the compile was cancelled", "start it again")),
            false => Ok(()),
        }
    }
}
