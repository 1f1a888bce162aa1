//! What a model is compiled for: the kind of wafer, the wafer at hand, and the user's choices.

use crate::{DefectMap, Objective, Plan, Target};

/// How to map a model onto a wafer. The default is a flawless wse3, with a region of the compiler's choice.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mapping {
    pub target: Target,
    pub defects: Option<DefectMap>,
    /// The wafers that it may use: by default one, or as many as `defects` has maps.
    pub wafers: Option<usize>,
    /// The region's logical width and height.
    pub region: Option<[usize; 2]>,
    /// Cuts the program into so many stages, each in a region of its own.
    pub regions: Option<usize>,
    pub objective: Objective,
    pub plan: Plan,
    /// The names of arguments that stay resident between calls, or runs of them such as `arg2-arg9`. If they do not
    /// fit, the host streams them.
    pub weights: Vec<String>,
    /// Allows 16-bit accumulators and cheaper transcendentals.
    pub fast_math: bool,
    /// Computes f64 in f32, and complex128 in complex64.
    pub demote_f64: bool,
    /// Leaves out the proof that a model's artifact is legal.
    pub skip_check: bool,
}
