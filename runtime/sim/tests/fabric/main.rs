//! Holds the simulator to the rules of the machine, with programs small enough to work out by hand.

mod bench;
mod routers;
