//! The reference interpreter of prim, and random programs to hold against it.
