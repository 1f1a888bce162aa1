//! What a caller may ask of the planner.

/// Whose algorithm runs a collective.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Algorithm {
    /// Whichever of the other two is faster.
    #[default]
    Auto,
    Nccl,
    /// The best that waferc synthesises.
    Own,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct PlanOptions {
    pub algorithm: Algorithm,
    /// The number of chunks into which each rank's part is cut. Without it, the best number is searched for.
    pub chunks: Option<usize>,
    /// A message of up to this many bytes takes one path.
    pub whole_bytes: Option<u32>,
    /// Whether to keep within the limits of MSCCL, or of RCCL for AMD's GPUs, if any schedule does.
    pub for_msccl: bool,
}
