//! Holds the simulator to the rules of the machine: by hand on small programs, and by the naive stepper on random ones.

mod bench;
mod cores;
mod faults;
mod modes;
mod peers;
mod random;
mod routers;
mod timeline;
mod wires;
