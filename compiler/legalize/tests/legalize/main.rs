//! Holds what `legalize` makes against the oracle's meaning of what it was given.

mod accuracy;
mod double;
mod exact;
mod graphs;
mod programs;
mod routine;
