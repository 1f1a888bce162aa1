//! Buffers and channels lie inside their region, and have sizes that no later arithmetic overflows.

use std::collections::BTreeSet;

use super::{Rule, at};
use crate::spatial::{self, Memory, Named, Net, Reach, Role};
use crate::verify::tensor;
use crate::{Diagnostic, Element, Location, Spread};

/// No target's PE has more.
const MAX_BYTES: usize = 1 << 24;

pub fn memory(Memory { name, tensor: whole, role }: &Memory, size: [usize; 2]) -> Rule {
    tensor::shape(&whole.shape).map_err(|cause| (cause, "correct its shape"))?;
    let is_narrow = whole.element.bytes() <= 4 && whole.element != Element::Bool;
    require!(is_narrow, "use integers or floats of 8 to 32 bits", "a core has no lane for `{name}`, which is {whole}");
    match (role, whole.layout) {
        (Role::Input | Role::Output, None) => {
            let remedy = "add one to its type, such as `#dist.layout<x = split 0 by 8, y = owner 0>`";
            return Err((format!("`{name}` has no layout"), remedy));
        }
        (Role::Buffer(_), Some(_)) => return Err((format!("every PE has all of `{name}`"), "leave its layout out")),
        _ => {}
    }
    let (layout, [width, height]) = (whole.spread(), size);
    let is_plain = |spread| matches!(spread, Spread::Split { .. } | Spread::Replicated | Spread::Owner(_));
    let remedy = "use `split`, `replicated` or `owner`";
    require!(!layout.has(|spread| !is_plain(spread)), remedy, "`{name}` cannot lie in windows or partial sums");
    require!(layout.order == crate::Order::ROW_MAJOR, "leave `order` out", "the tiles of `{name}` must be row-major");
    require!(
        tensor::layout(whole, layout, size).is_ok(),
        "split dimensions that it has, in blocks that cover them, and keep owners inside the region",
        "the layout of `{name}` cannot hold {whole} on {width}x{height} PEs"
    );
    let bytes = whole.tile_bytes();
    require!(bytes <= MAX_BYTES, "make it smaller, or split it further", "`{name}` needs {bytes} bytes on each PE");
    if let Role::Buffer(Some(address)) = *role {
        let is_usable = address.is_multiple_of(4) && address as usize <= MAX_BYTES;
        require!(is_usable, "give a multiple of 4 within the SRAM", "`{name}` cannot lie at address {address}");
    }
    Ok(())
}

pub fn channel(named: &Named, location: &Location, size: [usize; 2]) -> Result<(), Diagnostic> {
    at(location, reach(named, size))?;
    let Reach::Nets(nets) = &named.reach else { return Ok(()) };
    let mut ends = Default::default();
    nets.iter().try_for_each(|found| at(&found.location, net(found, &mut ends, size)))
}

fn reach(Named { name, reach, .. }: &Named, size: [usize; 2]) -> Rule {
    let [width, height] = size;
    let roots = match *reach {
        Reach::Link(rule, offset) => {
            let is_near = (0..2).all(|axis| offset[axis].unsigned_abs() <= size[axis] as u64);
            let is_sound =
                is_near && offset != [0; 2] && (rule != spatial::Rule::Xor || offset.iter().all(|&by| by >= 0));
            let remedy = "give numbers within the region's size, not both 0, and for `xor` not negative";
            require!(is_sound, remedy, "`{name}` cannot go {rule} {offset:?} on {width}x{height} PEs");
            [None; 2]
        }
        Reach::Multicast(roots) => roots,
        Reach::Reduction(axis, root) => [0, 1].map(|along| (along == axis as usize).then_some(root)),
        Reach::Nets(_) => [None; 2],
    };
    let is_inside = (0..2).all(|axis| roots[axis].is_none_or(|root| root < size[axis]));
    require!(is_inside, "count PEs from 0", "the root of `{name}` lies outside the {width}x{height} PEs");
    Ok(())
}

/// `ends` holds the sources and the sinks of the channel's earlier nets.
fn net(net: &Net, ends: &mut [BTreeSet<[u32; 2]>; 2], [width, height]: [usize; 2]) -> Rule {
    const APART: &str = "a PE has one queue each way for a channel: give this net a channel of its own";
    for &[x, y] in net.sinks.iter().chain(net.path.iter().flatten()).chain(&net.waypoints).chain([&net.source]) {
        let is_inside = (x as usize) < width && (y as usize) < height;
        require!(is_inside, "count PEs from 0", "[{x}, {y}] lies outside the {width}x{height} PEs");
    }
    require!(!net.sinks.is_empty(), "list the PEs that receive it", "this net has no end");
    require!(ends[0].insert(net.source), APART, "two nets of one channel start at {:?}", net.source);
    for sink in &net.sinks {
        require!(ends[1].insert(*sink), APART, "the channel ends twice at {sink:?}");
    }
    Ok(())
}
