//! What each architecture, and the SDK's own host I/O, leave to a program.

use strum::{Display, EnumString};
use waferc_fabric::isa::{Flow, Lane};
use waferc_fabric::target::Target;

/// The bytes of SRAM that the SDK leaves for a program's code and data.
const SRAM_BYTES: u32 = 44_976;
/// The colours from this one on belong to `memcpy`.
const COLORS: u32 = 21;
/// A DSD of this extent, or more, may be taken as endless.
pub(crate) const ENDLESS: u32 = 32_767;
/// Where the rectangle lies in the fabric, beside the PEs that do the host's I/O.
pub(crate) const OFFSET: [u32; 2] = [4, 1];
/// The task that calls the handlers of flushed queues.
pub(crate) const TEARDOWN_TASK: u32 = 29;
/// The payloads of control wavelets that are hidden from cores: one that does nothing, and one that advances switches.
pub(crate) const PAYLOADS: [u32; 2] = [1 << 24, 1 << 24 | 1 << 22];

/// As `cslc --arch` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Architecture {
    Wse2,
    Wse3,
}

/// What `cslc` is told on its command line.
#[derive(Clone, Debug)]
pub struct Options {
    pub architecture: Architecture,
    /// The one 16-bit float format that exists at run time: `F16` or `BF16`.
    pub fp16: Lane,
    /// The values of the layout's `param`s.
    pub params: Vec<(String, i64)>,
}

impl Architecture {
    /// A target with the architecture's own queues and colours, by the numbers that CSL gives them.
    pub(crate) fn fit(self, target: &Target) -> Target {
        let (input_queues, output_queues) = match self {
            Self::Wse2 => (vec![6, 6, 4, 4, 2, 2, 2, 2], vec![2, 2, 6, 6, 2, 2]),
            Self::Wse3 => (vec![8, 8, 4, 4, 4, 4, 4, 4], vec![8; 8]),
        };
        let sram_bytes = target.sram_bytes.min(SRAM_BYTES);
        Target { input_queues, output_queues, usable_colors: COLORS, sram_bytes, ..target.clone() }
    }

    pub(crate) fn require(self, wanted: Self, what: &str) -> Result<(), String> {
        if self == wanted {
            return Ok(());
        }
        Err(format!("{what} exists only on {wanted}; put it under `if (@is_arch(\"{wanted}\"))`"))
    }

    pub(crate) fn color(self, number: i128) -> Result<u8, String> {
        match number {
            _ if (0..COLORS.into()).contains(&number) => Ok(number as u8),
            21..24 => Err(format!("colour {number} is reserved for memcpy; use 0 to 20")),
            _ => Err(format!("there is no colour {number}; use 0 to 20")),
        }
    }

    pub(crate) fn switch(self, color: u8) -> Result<(), String> {
        if self == Self::Wse2 || matches!(color, 0..=9 | 12 | 13 | 16 | 17 | 20) {
            return Ok(());
        }
        Err(format!("colour {color} cannot switch on wse3; use one of 0 to 9, 12, 13, 16, 17 and 20"))
    }

    pub(crate) fn queue(self, flow: Flow, number: i128) -> Result<u8, String> {
        let last = if (self, flow) == (Self::Wse2, Flow::Output) { 5 } else { 7 };
        match number {
            0 | 1 => Err(format!("{flow} queue {number} is reserved for memcpy; use 2 to {last}")),
            _ if (2..=last).contains(&number) => Ok(number as u8),
            _ => Err(format!("{self} has no {flow} queue {number}; use 2 to {last}")),
        }
    }

    pub(crate) fn microthread(self, number: i128) -> Result<u8, String> {
        self.require(Self::Wse3, "a microthread's own number")?;
        match number {
            1..8 => Ok(number as u8),
            0 => Err("microthread 0 is reserved for memcpy; use 1 to 7".into()),
            _ => Err(format!("there is no microthread {number}; use 1 to 7")),
        }
    }

    pub(crate) fn local_task(self, number: i128) -> Result<u8, String> {
        match (self, number) {
            (Self::Wse2, 0..=20 | 24..=26) | (Self::Wse3, 8..=20 | 22..=26) => Ok(number as u8),
            (Self::Wse2, _) => {
                Err(format!("local task {number} is reserved or missing on wse2; use 0 to 20 or 24 to 26"))
            }
            (Self::Wse3, _) => {
                Err(format!("local task {number} is reserved or missing on wse3; use 8 to 20 or 22 to 26"))
            }
        }
    }
}
