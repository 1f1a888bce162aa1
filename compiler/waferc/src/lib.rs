//! A place-and-route compiler for wafer-scale meshes.
