//! The definitions of the `prim`, `dist` and `fabric` dialects: `td/` and `cpp/`, as a static library.
//!
//! `waferc_mlir` declares and calls its functions. This crate depends on no other, so that its C++, which takes
//! minutes to compile, is built again only when it changes.
