//! Binds a region to the live PEs of a wafer.
