//! The router, through its public interface.

mod cases;
mod netlist;
mod properties;
mod support;
