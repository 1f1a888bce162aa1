//! A target: every number that describes a kind of wafer.
//!
//! A target read from a file or from an artifact lies within [`Target::validate`]'s limits, on which the encoding and
//! the runtime rely.

mod costs;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

pub use self::costs::{Core, Csl, Form, OperationTable, SWITCHING_COLORS, Timing};
pub use crate::isa::MAX_REGISTERS;

/// The most that any target may have of each.
pub const MAX_DESCRIPTORS: usize = 48;
pub const MAX_QUEUES: usize = 8;
pub const MAX_MICROTHREADS: usize = 8;
pub const MAX_COLORS: usize = 32;
/// The most PEs along either side of a wafer.
pub const MAX_SIDE: u32 = 16_384;

/// How far a number can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Published,
    Fitted,
    Assumed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub name: String,
    /// The most PEs in use: width, height.
    pub logical: [u32; 2],
    pub physical: [u32; 2],
    /// The PEs between seams: width, height.
    pub reticle: [u32; 2],
    pub clock_mhz: u32,
    pub sram_bytes: u32,
    pub colors: u32,
    /// Colours left beside host I/O.
    pub usable_colors: u32,
    pub hop_cycles: u32,
    pub ramp_cycles: u32,
    /// Extra cycles for a link that crosses a seam.
    pub seam_cycles: u32,
    /// Extra cycles for each pitch that a spare link spans beyond the first.
    pub spare_pitch_cycles: u32,
    /// Wavelets that a router holds for each colour, beside those on the link.
    pub router_buffer: u32,
    /// The colours of one router that may have a filter.
    pub filters: u32,
    pub switch_positions: u32,
    /// Whether one step of a switch may change both the input and the outputs.
    pub switch_both_sides: bool,
    pub reroute_cycles: u32,
    /// The depth of each queue.
    pub input_queues: Vec<u32>,
    pub output_queues: Vec<u32>,
    pub rebind_cycles: u32,
    pub microthreads: u32,
    pub registers: u32,
    pub descriptors: u32,
    /// Elements a cycle, at unit stride: 16-bit add, multiply, multiply-add and move.
    pub narrow_rate: u32,
    /// The same for 32-bit add and move, and 16x16+32 multiply-add.
    pub wide_rate: u32,
    /// The same for every other lane operation, but divide and square root.
    pub other_rate: u32,
    pub divide_cycles: u32,
    pub scalar_cycles: u32,
    /// Cycles to issue a vector instruction.
    pub issue_cycles: u32,
    /// Channels to the host on each of the east and west edges.
    pub host_channels: u32,
    /// Cycles from one word of a host channel to the next.
    pub host_word_cycles: u32,
    pub wafer_latency: u32,
    /// An artifact's file has it after the program, and a target's file among the keys above.
    #[serde(skip)]
    pub core: Core,
    /// The standing of each number above, by its name.
    pub standings: BTreeMap<String, Standing>,
}

/// A number of a target that is out of bounds.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{key}` {problem}")]
pub struct OutOfBounds {
    pub key: &'static str,
    pub problem: String,
}

impl Target {
    /// The latency of the link between PEs at two physical positions. A diagonal counts as one extra pitch.
    pub fn link_cycles(&self, from: [u32; 2], to: [u32; 2]) -> u32 {
        let pitches = from[0].abs_diff(to[0]) + from[1].abs_diff(to[1]);
        let seams = |axis: usize| (from[axis] / self.reticle[axis]).abs_diff(to[axis] / self.reticle[axis]);
        self.hop_cycles + pitches.saturating_sub(1) * self.spare_pitch_cycles + (seams(0) + seams(1)) * self.seam_cycles
    }

    /// Checks that every number lies within what the encoding and the runtime support.
    pub fn validate(&self) -> Result<(), OutOfBounds> {
        let within = |key, value: u32, range: RangeInclusive<u32>, what: &str| {
            let problem = match range.clone().into_inner() {
                _ if range.contains(&value) => return Ok(()),
                (least, most) if least == most => format!("{what} {value}, but must be {least}"),
                (least, most) => format!("{what} {value}, but must be from {least} to {most}"),
            };
            Err(OutOfBounds { key, problem })
        };
        for (axis, what) in ["has a width of", "has a height of"].into_iter().enumerate() {
            within("physical", self.physical[axis], 1..=MAX_SIDE, what)?;
            within("logical", self.logical[axis], 1..=self.physical[axis], what)?;
            within("reticle", self.reticle[axis], 2..=MAX_SIDE, what)?;
        }
        for (key, depths) in [("input_queues", &self.input_queues), ("output_queues", &self.output_queues)] {
            within(key, depths.len() as u32, 1..=MAX_QUEUES as u32, "has a length of")?;
            depths.iter().try_for_each(|&depth| within(key, depth, 1..=64, "has a depth of"))?;
        }
        let core = &self.core;
        for (key, table, most) in
            [("vector_rates", &core.vector_rates, 1024), ("scalar_costs", &core.scalar_costs, 256)]
        {
            table.problem(most).map_or(Ok(()), |problem| Err(OutOfBounds { key, problem }))?;
        }
        for (key, pair) in [("loop_cycles", core.loop_cycles), ("branch_cycles", core.branch_cycles)] {
            pair.into_iter().try_for_each(|cycles| within(key, cycles, 1..=32, "has"))?;
        }
        [
            ("accumulate_cycles", core.accumulate_cycles, 0..=256),
            ("slow_issue_cycles", core.slow_issue_cycles, 0..=1000),
            ("wait_cycles", core.wait_cycles, 1..=10_000),
            ("clock_mhz", self.clock_mhz, 1..=100_000),
            ("sram_bytes", self.sram_bytes, 64..=1 << 24),
            ("colors", self.colors, 1..=MAX_COLORS as u32),
            ("usable_colors", self.usable_colors, 1..=self.colors),
            ("hop_cycles", self.hop_cycles, 1..=16),
            ("ramp_cycles", self.ramp_cycles, 1..=16),
            ("seam_cycles", self.seam_cycles, 0..=64),
            ("spare_pitch_cycles", self.spare_pitch_cycles, 0..=16),
            ("router_buffer", self.router_buffer, 1..=64),
            ("filters", self.filters, 0..=MAX_COLORS as u32),
            ("switch_positions", self.switch_positions, 1..=16),
            ("reroute_cycles", self.reroute_cycles, 2..=10_000),
            ("rebind_cycles", self.rebind_cycles, 2..=10_000),
            ("microthreads", self.microthreads, 0..=MAX_MICROTHREADS as u32),
            ("registers", self.registers, 1..=MAX_REGISTERS as u32),
            ("descriptors", self.descriptors, 3..=MAX_DESCRIPTORS as u32),
            ("narrow_rate", self.narrow_rate, 1..=1024),
            ("wide_rate", self.wide_rate, 1..=1024),
            ("other_rate", self.other_rate, 1..=1024),
            ("divide_cycles", self.divide_cycles, 1..=256),
            ("scalar_cycles", self.scalar_cycles, 1..=1),
            ("issue_cycles", self.issue_cycles, 1..=1000),
            ("host_channels", self.host_channels, 1..=MAX_SIDE),
            ("host_word_cycles", self.host_word_cycles, 1..=1000),
            ("wafer_latency", self.wafer_latency, 0..=10_000_000),
        ]
        .into_iter()
        .try_for_each(|(key, value, range)| within(key, value, range, "is"))
    }
}
