//! A model's source, and places in the code of a front end that builds one from Rust.

use std::panic::Location;
use std::sync::Arc;

use waferc_import::Onnx;

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Text(String),
    Onnx(Arc<Onnx>),
}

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
