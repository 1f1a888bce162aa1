//! Programs of our own: what they compute, and each limit that they can break.

mod fabric;
mod host;
mod language;
mod limits;
mod support;
mod vectors;
