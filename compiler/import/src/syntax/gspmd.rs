//! XLA's sharding annotations, which are the text of the attribute `mhlo.sharding`, read as Shardy's.
//!
//! `{devices=[2,1,2]<=[2,2]T(1,0) last_tile_dim_replicate}` cuts a tensor into 2 by 1 tiles, each with two copies. It lists
//! the tiles' devices in row-major order: here, by transposing the numbers 0 to 3 laid out as 2 by 2.

use super::tree::{Mesh, MeshName, Sharding};
use crate::limits;

/// One digit of a device's number, in a mixed radix.
#[derive(Clone, Copy)]
struct Axis {
    size: usize,
    stride: usize,
}

/// The sharding of a tensor, or of each tensor of a tuple, in a program for so many devices. An error is a cause.
///
/// There is none for a tensor that the annotation leaves to the compiler.
pub fn gspmd_shardings(text: &str, devices: usize) -> Result<Vec<Option<Sharding>>, &'static str> {
    let text = text.trim();
    let inner = text.strip_prefix('{').and_then(|text| text.strip_suffix('}')).unwrap_or(text).trim();
    if !inner.starts_with('{') {
        return Ok(vec![sharding(inner, devices)?]);
    }
    let (mut items, mut depth, mut start) = (Vec::new(), 0_isize, 0);
    for (at, brace) in inner.match_indices(['{', '}']) {
        depth += if brace == "{" { 1 } else { -1 };
        match (brace, depth) {
            ("{", 1) => start = at + 1,
            ("}", 0) => items.push(sharding(inner[start..at].trim(), devices)?),
            _ => {}
        }
    }
    Ok(items)
}

const MALFORMED: &str = "is not a sharding that waferc can read";

fn sharding(text: &str, devices: usize) -> Result<Option<Sharding>, &'static str> {
    let text = text.split("metadata=").next().unwrap_or(text);
    let (axes, dims) = match text.split([' ', '=']).next() {
        _ if text.contains("manual") => {
            return Err("marks a manual computation, which waferc reads only in Shardy's form");
        }
        _ if text.contains("unreduced") => return Err("has unreduced axes"),
        Some("" | "unknown") => return Ok(None),
        // What all devices hold is on the one device that `maximal` names too.
        Some("replicated" | "maximal") => (vec![Axis { size: devices, stride: 1 }], Vec::new()),
        Some("devices") => tiled(text)?,
        _ => return Err(MALFORMED),
    };
    let count: usize = axes.iter().map(|axis| axis.size).product();
    if devices > 1 && count != devices {
        return Err("does not name as many devices as `mhlo.num_partitions`");
    }
    let mut axes = Vec::from_iter(axes.into_iter().filter(|axis| axis.size > 1));
    axes.sort_by_key(|axis| std::cmp::Reverse(axis.stride));
    let name = |axis: &Axis| axis.stride.to_string();
    let mesh = Mesh { axes: axes.iter().map(|axis| (name(axis), axis.size)).collect(), device_ids: Vec::new() };
    let dims = dims.iter().map(|axes: &Vec<Axis>| axes.iter().map(name).collect()).collect();
    Ok(Some(Sharding { mesh: MeshName::Inline(mesh), dims, unreduced: Vec::new() }).filter(|_| count > 1))
}

/// All the axes, and those that divide each dimension, major first.
fn tiled(text: &str) -> Result<(Vec<Axis>, Vec<Vec<Axis>>), &'static str> {
    let (tiles, rest) = bracketed(text, "devices=[", ']').ok_or(MALFORMED)?;
    let count = tiles.iter().fold(1, |count: usize, &size| count.saturating_mul(size));
    let devices = Some(rest).filter(|_| (1..=limits::DEVICES).contains(&count)).and_then(|rest| listed(rest, count));
    let devices = devices.ok_or(MALFORMED)?;
    let irregular = "puts its devices in an order that is not a transpose of a mesh";

    // From the minor end, an axis runs for as long as the devices' numbers rise evenly, within one dimension.
    let (mut dims, mut step) = (vec![Vec::new(); tiles.len()], 1);
    for (axes, &(mut left)) in dims.iter_mut().zip(&tiles).rev() {
        while left > 1 {
            let stride = devices[step];
            let run = (1..left).find(|at| devices[at * step] != at * stride).unwrap_or(left);
            let size = (2..=run).rev().find(|size| left % size == 0 && run % size == 0).ok_or(irregular)?;
            axes.insert(0, Axis { size, stride });
            (left, step) = (left / size, step * size);
        }
    }
    let axes = dims.concat();
    if numbered(&axes) != devices {
        return Err(irregular);
    }
    let copies = match text.split_once("last_tile_dims={") {
        Some((_, kinds)) => kinds.matches("replicated").count(),
        None => usize::from(text.contains("last_tile_dim_replicate")),
    };
    dims.truncate(tiles.len().checked_sub(copies).ok_or(MALFORMED)?);
    Ok((axes, dims))
}

/// The devices of `0,2,1,3` or `<=[2,2]T(1,0)`, if they are the first `count` in some order.
fn listed(text: &str, count: usize) -> Option<Vec<usize>> {
    let devices = if let Some((shape, rest)) = bracketed(text, "<=[", ']') {
        shape.iter().try_fold(1, |product: usize, &size| product.checked_mul(size)).filter(|&all| all == count)?;
        let order = bracketed(rest, "T(", ')').map_or_else(|| (0..shape.len()).collect(), |(order, _)| order);
        crate::dims::distinct(&order, shape.len()).then_some(())?;
        let strides = waferc_ir::row_major_strides(&shape);
        numbered(&Vec::from_iter(order.iter().map(|&dim| Axis { size: shape[dim], stride: strides[dim] })))
    } else {
        numbers(text.split(|c: char| c.is_alphabetic()).next()?)?
    };
    let mut sorted = devices.clone();
    sorted.sort_unstable();
    sorted.into_iter().eq(0..count).then_some(devices)
}

/// The device at each position along these axes, in row-major order.
fn numbered(axes: &[Axis]) -> Vec<usize> {
    axes.iter().fold(vec![0], |firsts, &Axis { size, stride }| {
        firsts.into_iter().flat_map(|first| (0..size).map(move |at| first + at * stride)).collect()
    })
}

/// The numbers between `open`, with which the text starts, and `close`; and the text that follows.
fn bracketed<'t>(text: &'t str, open: &str, close: char) -> Option<(Vec<usize>, &'t str)> {
    let (list, rest) = text.trim_start().strip_prefix(open)?.split_once(close)?;
    Some((numbers(list)?, rest))
}

fn numbers(list: &str) -> Option<Vec<usize>> {
    list.split(',').map(|number| number.trim().parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sizes of the mesh's axes, and the numbers of those that divide each dimension.
    fn read(text: &str, devices: usize) -> Result<String, &'static str> {
        let show = |sharding: Option<Sharding>| {
            let Some(Sharding { mesh: MeshName::Inline(mesh), dims, .. }) = sharding else { return "none".to_owned() };
            let place = |name: &String| mesh.axes.iter().position(|axis| axis.0 == *name).unwrap();
            let dims = Vec::from_iter(dims.iter().map(|names| Vec::from_iter(names.iter().map(place))));
            format!("{:?} {dims:?}", Vec::from_iter(mesh.axes.iter().map(|axis| axis.1)))
        };
        Ok(Vec::from_iter(gspmd_shardings(text, devices)?.into_iter().map(show)).join("; "))
    }

    #[test]
    fn tiles_become_the_axes_of_a_mesh() {
        for (text, devices, wanted) in [
            ("{devices=[4,1]<=[4]}", 4, "[4] [[0], []]"),
            ("{devices=[2,4]<=[8]}", 8, "[2, 4] [[0], [1]]"),
            ("{devices=[4,2]<=[2,4]T(1,0)}", 8, "[2, 4] [[1], [0]]"),
            ("{devices=[8]<=[2,4]T(1,0)}", 8, "[2, 4] [[1, 0]]"),
            ("{devices=[1,2,2]0,2,1,3 last_tile_dim_replicate}", 4, "[2, 2] [[], [1]]"),
            ("{devices=[2,3]<=[6] last_tile_dims={replicated} metadata={op_name=\"manual\"}}", 1, "[2, 3] [[0]]"),
            ("{{replicated}, {devices=[2]<=[2]}, {unknown}}", 2, "[2] []; [2] [[0]]; none"),
            ("{replicated}", 1, "none"),
        ] {
            assert_eq!(read(text, devices).as_deref(), Ok(wanted), "{text}");
        }
    }

    #[test]
    fn what_cannot_be_followed_is_refused() {
        for (text, cause) in [
            ("{manual}", "manual"),
            ("{devices=[4]0,1,3,2}", "order"),
            ("{devices=[4]1,0,2,3}", "order"),
            ("{devices=[2]<=[2]}", "num_partitions"),
            ("{devices=[4]<=[2,2]T(1,1)}", "can read"),
            ("{devices=[4]0,1,2,2}", "can read"),
            ("{devices=[0]<=[0]}", "can read"),
            ("{tiled}", "can read"),
        ] {
            assert!(read(text, 4).is_err_and(|fault| fault.contains(cause)), "{text}");
        }
    }
}
