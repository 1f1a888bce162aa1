//! The rules of CSL that span a program: one 16-bit float format, routes that can be rewritten, and colours that can switch.

use std::collections::BTreeSet;

use super::Checked;
use crate::artifact::Region;
use crate::encoding::decode;
use crate::isa::Inst;
use crate::target::{Csl, SWITCHING_COLORS, Target};

/// The regions are sound in all else.
pub fn check(regions: &[Region], target: &Target) -> Checked {
    if !target.keeps_to_csl() {
        return Ok(());
    }
    let code = regions.iter().flat_map(|region| decode(&region.code).unwrap_or_default());
    let operations = code.filter_map(|inst| match inst {
        Inst::Scalar { op, .. } | Inst::Vector { op, .. } => Some(op),
        _ => None,
    });
    let formats = BTreeSet::from_iter(operations.flat_map(|op| op.half_formats()).map(|lane| lane as u8));
    require!(formats.len() < 2, "it computes in both f16 and bf16, and a program in CSL has only one of them");
    let mut reroutes = regions.iter().flat_map(|region| &region.reroutes);
    require!(
        reroutes.all(|route| route.positions.len() == 1 && route.filter.is_none()),
        "a reroute has a switch or a filter, which CSL cannot attach as it runs"
    );
    let spans = regions.iter().flat_map(|region| &region.routes).filter(|span| span.route.positions.len() > 1);
    let switching = BTreeSet::from_iter(spans.map(|span| span.color)).len();
    require!(
        target.core.csl != Csl::Wse3 || switching <= SWITCHING_COLORS,
        "{switching} of its colours switch, and only {SWITCHING_COLORS} can"
    );
    Ok(())
}
