//! What two runs of one region must agree on, if every core is to have read the same words in both.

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
