//! The targets of `custom_call` whose meaning is public.

use waferc_ir::spatial::Role;
use waferc_ir::{OpKind, ScalarOp, Tensor};

use super::table::{ANY, BOOL, Entry, FLOAT, INEXACT, INTEGER, identity, scalar, with};
use super::{Lowered, Lowering, Site, collectives, devices, indexing, linear, list, reduction};

pub const OPERATIONS: &[Entry] =
    &[with("stablehlo.custom_call", ANY, custom_call).note("Only the targets that are listed here")];

const HINT: &str = "Has no effect";

pub const TARGETS: &[Entry] = &[
    with("ApproxTopK", ANY, reduction::approximate_top_k).note("Exact"),
    with("LayoutConstraint", ANY, identity).note(HINT),
    with("Sharding", ANY, identity).note(devices::CONSTRAINT),
    with("annotate_device_placement", ANY, identity).note(HINT),
    with("cpu_csr_sparse_dense_ffi", INTEGER | INEXACT, indexing::sparse_product)
        .note("The product of a BCSR matrix and a vector or a matrix"),
    scalar("mhlo.erf", FLOAT, ScalarOp::Erf),
    scalar("mhlo.tan", INEXACT, ScalarOp::Tan),
    with("mhlo.topk", BOOL | INTEGER | FLOAT, |this, site| reduction::top_k(this, &site.within("mhlo.attributes"))),
    with("ragged_all_to_all", ANY, collectives::ragged_all_to_all).note("On GPUs, only its slices travel"),
    with("waferc.kernel", ANY, kernel).note("[A hand-written kernel](spatial.md#from-jax); not for GPUs"),
];

pub fn find(target: &str) -> Option<&'static Entry> {
    // The types say whether a routine's precision is double, and so whether it can be compiled.
    let single = target.replace("lapack_d", "lapack_s").replace("lapack_z", "lapack_c");
    TARGETS.iter().chain(linear::TARGETS).chain(linear::CUDA_TARGETS).find(|entry| entry.name == single)
}

/// What to do about a target that is not supported.
pub fn remedy(target: &str) -> &'static str {
    if target.contains("callback") {
        "the fabric cannot call the host: remove `jax.debug.print` and other callbacks"
    } else if target.starts_with("SPMD") {
        "export `shard_map` with Shardy (in JAX, leave `jax_use_shardy_partitioner` on)"
    } else {
        "its code is not in the module: write it with the operations that docs/programs.md lists, or as a kernel (docs/spatial.md)"
    }
}

fn custom_call<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    find(site.text("call_target_name")?).ok_or_else(|| site.invalid("call_target_name"))?.lower(this, site)
}

/// The call holds the kernel's text, so a model stays one file.
fn kernel<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    let places = ["mhlo.backend_config", "backend_config"].map(|name| site.within(name));
    let Some((source, config)) = places.iter().find_map(|config| Some((config.text("source").ok()?, config))) else {
        return Err(site.refused("has no kernel to call", "pass the kernel's text as the attribute `source`"));
    };
    if this.devices.is_some() {
        return Err(
            site.refused("calls a kernel inside `shard_map`", "call it outside: a kernel spans the whole region")
        );
    }
    let unnamed = format!("{}, in the source at line {}", site.location.file, site.location.line);
    let kernel = (this.kernels)(source.trim_start_matches('\u{feff}'), config.text("file").unwrap_or(&unnamed))?;
    for (role, found, verb) in [(Role::Input, &site.inputs, "takes"), (Role::Output, &site.results, "gives")] {
        let declared =
            Vec::from_iter(kernel.ports(role).map(|it| Tensor::new(it.tensor.element, it.tensor.shape.clone())));
        if declared != *found {
            let fault = format!("has {}, but the kernel `{}` {verb} {}", list(found), kernel.name, list(&declared));
            return Err(site.refused(fault, "give the call the shapes and types of the kernel's inputs and outputs"));
        }
    }
    Ok(this.emit.op(OpKind::Spatial(kernel.into()), &site.operands, site.results.clone()))
}
