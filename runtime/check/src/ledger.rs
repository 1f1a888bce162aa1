//! The books of a check: the work that is left, and all that has been taken on trust.
//!
//! Whatever is not certain passes through [`Ledger::assume`], so a fault found while `certain` holds is a real one.

use std::collections::{BTreeMap, BTreeSet};

use waferc_fabric::isa::Condition;

use crate::report::Reason;

pub(crate) struct Ledger {
    /// A unit is about one instruction, one element or one router passed.
    pub left: i64,
    pub certain: bool,
    /// For each reason, region and instruction, the first PE.
    pub assumed: BTreeMap<(Reason, u32, u32), [u32; 2]>,
    /// The ways that guessed branches have gone: region, instruction, and whether taken.
    pub guessed: BTreeSet<(u32, u32, bool)>,
    /// Whether such a branch has held a guess against a bound.
    pub has_guessed_index: bool,
}

impl Ledger {
    pub fn new(work: u64) -> Self {
        let left = work.min(1 << 62) as i64;
        Self { left, certain: true, assumed: BTreeMap::new(), guessed: BTreeSet::new(), has_guessed_index: false }
    }

    #[inline]
    pub fn spend(&mut self, units: usize) {
        self.left -= units as i64;
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.left <= 0
    }

    pub fn assume(&mut self, reason: Reason, region: u32, index: u32, pe: [u32; 2]) {
        self.certain &= !matches!(reason, Reason::DataAccess | Reason::DataProtocol | Reason::LargeStep);
        self.assumed.entry((reason, region, index)).or_insert(pe);
    }

    /// Takes over what other books have assumed and guessed, as of a region.
    pub fn adopt(&mut self, other: &Self, region: u32) {
        other.assumed.iter().for_each(|(&(reason, _, index), &pe)| self.assume(reason, region, index, pe));
        self.guessed.extend(other.guessed.iter().map(|&(_, index, taken)| (region, index, taken)));
        self.has_guessed_index |= other.has_guessed_index;
    }

    /// What has been assumed and guessed of one region.
    pub fn of_region(&self, region: u32) -> Self {
        let assumed = self.assumed.iter().filter(|it| it.0.1 == region).map(|(&key, &pe)| (key, pe)).collect();
        Self { assumed, guessed: self.guessed.iter().filter(|it| it.0 == region).copied().collect(), ..Self::new(0) }
    }

    /// A guess has decided a branch of a region.
    pub fn note_guess(&mut self, (region, index): (u32, u32), when: Condition, taken: bool) {
        self.guessed.insert((region, index, taken));
        self.has_guessed_index |= !matches!(when, Condition::Eq | Condition::Ne);
    }

    /// Whether some guessed branch has gone only one way.
    pub fn has_one_way_branch(&self) -> bool {
        self.guessed.iter().any(|&(region, index, taken)| !self.guessed.contains(&(region, index, !taken)))
    }

    pub fn has_assumed(&self, wanted: Reason) -> bool {
        self.assumed.keys().any(|&(reason, ..)| reason == wanted)
    }
}
