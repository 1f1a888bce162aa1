//! Places in the source of a front end that builds a model from Rust.

use std::panic::Location;

/// Where in the user's source an op was asked for.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

impl Place {
    #[track_caller]
    pub fn caller() -> Self {
        let caller = Location::caller();
        Self { file: caller.file().into(), line: caller.line() as usize, column: caller.column() as usize }
    }
}
