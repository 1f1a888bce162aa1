//! A target: every number that describes a kind of wafer.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub name: String,
    /// The most PEs in use: width, height.
    pub logical: [u32; 2],
    pub physical: [u32; 2],
    pub sram_bytes: u32,
    /// Colours left beside host I/O.
    pub usable_colors: u32,
    pub hop_cycles: u32,
    pub ramp_cycles: u32,
    /// The depth of each queue.
    pub input_queues: Vec<u32>,
    pub output_queues: Vec<u32>,
    pub descriptors: u32,
    /// Elements a cycle, at unit stride: 16-bit add, multiply, multiply-add and move.
    pub narrow_rate: u32,
    /// The same for 32-bit add and move, and 16x16+32 multiply-add.
    pub wide_rate: u32,
    pub divide_cycles: u32,
    /// Cycles to issue a vector instruction.
    pub issue_cycles: u32,
}
