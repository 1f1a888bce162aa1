//! Plans collectives for GPU clusters.
//!
//! A [`Description`] of a cluster gives a [`Topology`], on which a [`Network`] finds routes. For a [`Job`], [`plan`]
//! synthesises schedules, simulates each beside a model of NCCL, and proves the best. What is simulated, proved and
//! emitted is one [`Schedule`].

pub mod anneal;
mod bound;
pub mod gpu;
mod job;
pub mod msccl;
pub mod nccl;
mod network;
mod options;
mod planner;
pub mod price;
mod prove;
pub mod rank;
mod schedule;
mod search;
mod simulate;
pub mod software;
pub mod synthesis;
pub mod tables;
pub mod topology;
pub mod training;

pub use job::{Job, Kind, Token};
pub use network::{Network, Rules};
pub use options::{Algorithm, PlanOptions};
pub use planner::{Outcome, plan};
pub use prove::prove;
pub use schedule::{Buffer, Move, Place, Round, Schedule, Transfer};
pub use simulate::{Run, Traffic, simulate};
pub use topology::{Description, Topology};
pub use waferc_formats::document::Fault;

type Result<T, E = Fault> = std::result::Result<T, E>;

/// The text of a file, however it was saved. A terminal's colour codes are dropped, with or without their escapes.
fn decode(bytes: &[u8], remedy: &str) -> Result<String> {
    const STAND_IN: u8 = 0x7f;
    let bytes = Vec::from_iter(bytes.iter().map(|&byte| if byte == 0x1b { STAND_IN } else { byte }));
    let text = waferc_formats::text::decode(&bytes).map_err(|it| Fault::new(it.to_string(), remedy).at(it.line))?;
    let mut parts = text.split('[');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m') {
            Some(rest) if part.starts_with(|c: char| c.is_ascii_digit()) => plain.push_str(rest),
            _ => plain.extend(["[", part]),
        }
    }
    Ok(plain.replace(char::from(STAND_IN), ""))
}
