//! Executes an artifact, cycle by cycle.
