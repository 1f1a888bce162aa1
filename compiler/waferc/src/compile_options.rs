//! How a compile is watched and cancelled.

use std::path::Path;
use std::sync::atomic::AtomicBool;

/// How to compile, beside what for. None of it changes the artifact.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct CompileOptions<'a> {
    /// Gets the module after each pass as `NN-pass.mlir`, and is made if need be.
    pub dumps: Option<&'a Path>,
    /// Is told the name of each pass as it starts, and then `emit` and `check`.
    pub progress: Option<&'a (dyn Fn(&str) + Sync)>,
    /// Set this from another thread to end the compile with [`Error::Cancelled`](crate::Error::Cancelled).
    pub cancel: Option<&'a AtomicBool>,
}
