//! Reads StableHLO into prim.
