//! Reports that say where a program's time goes, and what to change.
//!
//! This crate knows results only: an artifact with the counters of its run, collectives that have been planned, or kernels' predicted times.
//! From
//! them come the facts, which are the JSON. One document is made of those, and set as HTML, Markdown or plain text, so
//! the forms cannot disagree. Users' text is escaped where a document is set, and nowhere else.

pub mod cluster;
mod diff;
mod document;
mod facts;
pub mod gpus;
mod html;
pub mod mesh;
mod plain;
mod report;
mod trace;

pub use self::diff::Difference;
pub use self::report::{Report, schema};

/// The version of the JSON.
pub const VERSION: u32 = 1;
