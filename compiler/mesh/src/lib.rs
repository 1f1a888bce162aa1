//! Routes, schedule, memory and code for the PEs.
