//! Gathers, scatters and dynamic slices.

use waferc_ir::{Body, Value};

use super::shapes::constant_sizes;
use super::table::{ANY, Entry, with};
use super::{Lowered, Lowering, Site};
use crate::Result;
use crate::dims::{distinct, others, sizes_at};
use crate::emit::{Access, Start};

pub const OPERATIONS: &[Entry] = &[
    with("stablehlo.dynamic_gather", ANY, gather).note("Its sizes must follow from constants"),
    with("stablehlo.dynamic_slice", ANY, dynamic_slice),
    with("stablehlo.dynamic_update_slice", ANY, dynamic_update_slice),
    with("stablehlo.gather", ANY, gather),
    with("stablehlo.scatter", ANY, scatter).note("A window that reaches outside is skipped whole, as in XLA"),
];

/// What gather and scatter call the same dimension numbers: window dimensions of the result or updates, table
/// dimensions that are dropped, batch dimensions of table and indices, and the table dimension of each index.
type Names = [&'static str; 5];
const GATHER: Names =
    ["offset_dims", "collapsed_slice_dims", "operand_batching_dims", "start_indices_batching_dims", "start_index_map"];
const SCATTER: Names = [
    "update_window_dims",
    "inserted_window_dims",
    "input_batching_dims",
    "scatter_indices_batching_dims",
    "scatter_dims_to_operand_dims",
];

/// How each dimension of the table is addressed from `factors`, the shape of the result or of the updates.
fn accesses(
    this: &mut Lowering,
    numbers: &Site,
    names: Names,
    table: &[usize],
    indices: Value,
    factors: &[usize],
) -> Result<Vec<Access>> {
    let index_shape = this.emit.shape(indices);
    numbers.require(this.emit.element(indices).is_integer(), "needs indices that are integers")?;
    let vector_dim = numbers.size("index_vector_dim", 0, Some(0))?;
    let window = numbers.dims(names[0], factors.len())?;
    let [dropped, table_batch, index_batch, indexed] =
        [numbers.sizes(names[1])?, numbers.sizes(names[2])?, numbers.sizes(names[3])?, numbers.sizes(names[4])?];
    let not_windowed = [&dropped[..], &table_batch].concat();
    let (windowed, index_dims) = (others(table.len(), &not_windowed), others(index_shape.len(), &[vector_dim]));
    let batch = others(factors.len(), &window);
    let valid = distinct(&not_windowed, table.len())
        && distinct(&[&indexed[..], &table_batch].concat(), table.len())
        && distinct(&index_batch, index_shape.len())
        && !index_batch.contains(&vector_dim)
        && vector_dim <= index_shape.len()
        && indexed.len() == index_shape.get(vector_dim).copied().unwrap_or(1)
        && window.is_sorted()
        && windowed.len() == window.len();
    numbers.require(valid, "has invalid dimension numbers")?;
    let fits = sizes_at(&index_shape, &index_dims) == sizes_at(factors, &batch)
        && sizes_at(table, &table_batch) == sizes_at(&index_shape, &index_batch)
        && windowed.iter().zip(&window).all(|(&dim, &factor)| factors[factor] <= table[dim]);
    numbers.require(fits, "has shapes that do not match its dimension numbers")?;

    let mut accesses = vec![Access::default(); table.len()];
    windowed.iter().zip(&window).for_each(|(&dim, &factor)| accesses[dim].factor = Some(factor));
    for (&dim, &index_dim) in table_batch.iter().zip(&index_batch) {
        accesses[dim].factor = Some(batch[index_dim - usize::from(index_dim > vector_dim)]);
    }
    for (position, &dim) in indexed.iter().enumerate() {
        let indices =
            if vector_dim < index_shape.len() { this.emit.component(indices, vector_dim, position) } else { indices };
        accesses[dim].start = Some(Start { indices, factors: batch.clone() });
    }
    Ok(accesses)
}

fn gather(this: &mut Lowering, site: &Site) -> Lowered {
    let dynamic = site.location.op.contains("dynamic");
    site.require(site.operands.len() == 2 + usize::from(dynamic), "has the wrong number of operands")?;
    let (table, factors) = (&site.inputs[0].shape, &site.result()?.shape);
    let sizes = if dynamic {
        constant_sizes(this, site, 2, table.len())?
    } else {
        site.each("slice_sizes", table.len(), 0, None)?
    };
    let numbers = site.within("dimension_numbers");
    let accesses = accesses(this, &numbers, GATHER, table, site.operands[1], factors)?;
    let window = numbers.sizes(GATHER[0])?;
    let sized = |(access, &size): (&Access, &i64)| match access.factor.filter(|factor| window.contains(factor)) {
        Some(factor) => factors[factor] as i64 == size,
        None => size <= 1,
    };
    site.require(accesses.iter().zip(&sizes).all(sized), "has `slice_sizes` that do not match its result")?;
    Ok(vec![this.emit.gather(site.operands[0], factors, accesses)])
}

fn scatter<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    let count = site.operands.len() / 2;
    site.require(site.operands.len() % 2 == 1, "needs indices, and an update for each input")?;
    let (table, factors) = (site.common_shape(0..count)?, site.common_shape(count + 1..2 * count + 1)?);
    let accesses =
        accesses(this, &site.within("scatter_dimension_numbers"), SCATTER, table, site.operands[count], factors)?;
    let combine = this.operator(site, 0, count)?;
    let tables = this.emit.convert_each(&site.operands[..count], &combine.result_elements());
    let updates = this.emit.convert_each(&site.operands[count + 1..], &combine.result_elements());
    Ok(this.emit.scatter(&tables, &updates, accesses, &combine))
}

/// Its operands are a matrix's entries, the number of each row's first entry, each entry's column, and the dense factor.
pub fn sparse_product(this: &mut Lowering, site: &Site) -> Lowered {
    let (&[entries, firsts, columns, dense], result) = (&site.operands[..], site.result()?) else {
        return Err(site.refused("needs four operands", "export it with JAX's `sparse.BCSR`"));
    };
    let [own, starts, places, factor] = [0, 1, 2, 3].map(|at| &site.inputs[at]);
    let is_sound = own.shape.len() == 1
        && own.shape == places.shape
        && result.shape.first().is_some_and(|rows| starts.shape == [rows + 1])
        && factor.shape.get(1..) == result.shape.get(1..)
        && [own.element, factor.element] == [result.element; 2];
    site.require(
        is_sound && starts.element.is_integer() && places.element.is_integer(),
        "has operands that do not match",
    )?;
    Ok(vec![this.emit.sparse_product([entries, firsts, columns], dense)])
}

/// A box of this size in the first operand, whose corner the operands from `first` on give.
fn corner(site: &Site, first: usize, sizes: &[usize]) -> Result<Vec<Access>> {
    let table = &site.inputs[0].shape;
    let is_index = |at: usize| site.inputs[at].shape.is_empty() && site.inputs[at].element.is_integer();
    let indexed = site.inputs.len() == first + table.len() && (first..site.inputs.len()).all(is_index);
    site.require(indexed, "needs one integer for each dimension")?;
    let inside = sizes.len() == table.len() && sizes.iter().zip(table).all(|(size, whole)| size <= whole);
    site.require(inside, "has a slice that is larger than its operand")?;
    let access = |(dim, &indices)| Access { start: Some(Start { indices, factors: Vec::new() }), factor: Some(dim) };
    Ok(site.operands[first..].iter().enumerate().map(access).collect())
}

fn dynamic_slice(this: &mut Lowering, site: &Site) -> Lowered {
    let sizes = site.each_size("slice_sizes", site.common_shape(0..1)?.len(), 0, None)?;
    let accesses = corner(site, 1, &sizes)?;
    Ok(vec![this.emit.gather(site.operands[0], &sizes, accesses)])
}

fn dynamic_update_slice(this: &mut Lowering, site: &Site) -> Lowered {
    let sizes = site.common_shape(1..2)?;
    let (mut accesses, element) = (corner(site, 2, sizes)?, site.inputs[0].element);
    site.require(site.inputs[1].element == element, "has operands of different types")?;
    this.emit.clamp_starts(&site.inputs[0].shape, sizes, &mut accesses);
    let replace = Body::build(&[element; 2], |_, params| vec![params[1]]);
    Ok(this.emit.scatter(&site.operands[..1], &site.operands[1..2], accesses, &replace))
}
