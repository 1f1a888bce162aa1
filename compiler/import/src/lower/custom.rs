//! The targets of `custom_call` whose meaning is public.

use waferc_ir::ScalarOp;

use super::table::{ANY, BOOL, Entry, FLOAT, INEXACT, INTEGER, identity, scalar, with};
use super::{Lowered, Lowering, Site, linear, reduction};

pub const OPERATIONS: &[Entry] = &[with("stablehlo.custom_call", ANY, custom_call).note("Only the targets below")];

const HINT: &str = "Has no effect";

pub const TARGETS: &[Entry] = &[
    with("ApproxTopK", ANY, reduction::approximate_top_k).note("Exact"),
    with("LayoutConstraint", ANY, identity).note(HINT),
    with("Sharding", ANY, identity).note(HINT),
    with("annotate_device_placement", ANY, identity).note(HINT),
    scalar("mhlo.erf", FLOAT, ScalarOp::Erf),
    scalar("mhlo.tan", INEXACT, ScalarOp::Tan),
    with("mhlo.topk", BOOL | INTEGER | FLOAT, |this, site| reduction::top_k(this, &site.within("mhlo.attributes"))),
];

pub fn find(target: &str) -> Option<&'static Entry> {
    // The types say whether a routine's precision is double, and so whether it is refused or demoted.
    let single = target.replace("lapack_d", "lapack_s").replace("lapack_z", "lapack_c");
    TARGETS.iter().chain(linear::TARGETS).find(|entry| entry.name == single)
}

/// What to do about a target that is not supported.
pub fn remedy(target: &str) -> &'static str {
    if target.contains("callback") {
        "the fabric cannot call the host: remove `jax.debug.print` and other callbacks"
    } else if target.starts_with("SPMD") {
        "export `shard_map` with Shardy (in JAX, leave `jax_use_shardy_partitioner` on)"
    } else {
        "its code is not in the module: write it with the operations that docs/operations.md lists"
    }
}

fn custom_call<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    find(site.text("call_target_name")?).ok_or_else(|| site.invalid("call_target_name"))?.lower(this, site)
}
