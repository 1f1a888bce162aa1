//! Rewrites prim into the types and operations that a PE has.
