//! The prim, dist and fabric dialects in MLIR.
