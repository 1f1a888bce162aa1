//! Reads and interprets CSL, the language of Cerebras's SDK 2.10, on the simulator's routers.
//!
//! [`Layout::compile`] evaluates all that is known at compile time, once for each distinct program, and leaves a
//! compact form of the rest. A [`Machine`] runs that. Both refuse whatever the SDK's public sources do not allow, so
//! a program that passes here keeps to their limits; whether `cslc` accepts it is not shown.

mod architecture;
mod compile;
mod error;
mod layout;
mod machine;
mod program;
mod syntax;

pub use self::architecture::{Architecture, Options};
pub use self::error::Error;
pub use self::layout::Layout;
pub use self::machine::{Limits, Machine, Rectangle, Width};
