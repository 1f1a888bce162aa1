//! Code for gathers and scatters: a scalar loop over the windows, and a vector nest inside each.
//!
//! Every PE that owns part of a table sees all the starts that could address it, and acts on those that do.

use waferc_fabric::isa::{Condition, Lane};
use waferc_fabric::target::Target;
use waferc_ir::dist::Lookup;
use waferc_ir::{Address, Affine, Axis, Body, Layout, Spread, Tensor, row_major_strides};

use super::kernel::body_code;
use super::lanes::lane_of;
use super::loops::{self, Site};
use super::nest::{Dim, Nest, Plan};
use crate::asm::{Asm, Label, Val, imm};
use crate::codegen::Machine;
use crate::codegen::tile::{self, Reach, Tile};

pub struct LookupCode<'a> {
    lookup: Lookup<'a>,
    /// A scatter's; a gather has none.
    combine: Option<&'a Body>,
    space: Layout,
    table: Layout,
    /// The tables, then the gathered results or the updates, then the starts.
    reaches: Vec<Reach>,
    /// The factors that scalar loops walk, outermost first.
    walked: Vec<usize>,
    pub window: Plan,
}

/// Whether a PE must test each position along a table's dimension for being its own.
fn is_tested(lookup: Lookup<'_>, table: Layout, dim: usize) -> bool {
    table.splits_of(dim).next().is_some() && lookup.factor_along(dim).is_none()
}

/// Whether a factor needs a scalar loop, and cannot be part of a window's vector instructions.
pub fn is_walked(lookup: Lookup<'_>, table: Layout, factor: usize) -> bool {
    let dim = lookup.addresses.iter().position(|address| address.factor == Some(factor));
    lookup.selects(factor) || dim.is_none_or(|dim| is_tested(lookup, table, dim))
}

impl<'a> LookupCode<'a> {
    pub fn new(
        addresses: &'a [Address],
        combine: Option<&'a Body>,
        operands: &[&'a Tensor],
        results: &[&'a Tensor],
        target: &Target,
    ) -> Self {
        let count = results.len();
        let tensors = in_order(combine, operands, results);
        let lookup = Lookup { addresses, factors: &tensors[count].shape, table: &tensors[0].shape };
        let (layout, rank) = (results[0].spread(), lookup.factors.len());
        let (space, table) =
            if combine.is_some() { lookup.scatter_layouts(layout) } else { lookup.gather_layouts(layout) };
        let index = |dim: usize| addresses[dim].factor.filter(|_| !is_tested(lookup, table, dim)).map(Affine::factor);
        let table_read = (0..addresses.len()).map(|dim| index(dim).unwrap_or_default()).collect();
        let reads =
            [vec![table_read; count], vec![Affine::identity(rank); count], lookup.start_reads().collect()].concat();
        let reaches: Vec<_> =
            tensors.iter().zip(&reads).map(|(tensor, read)| Reach::new(tensor, read, space, rank)).collect();

        let (mut walked, inside): (Vec<_>, Vec<_>) = (0..rank).partition(|&factor| is_walked(lookup, table, factor));
        walked.sort_by_key(|&factor| !lookup.selects(factor));
        let extents = space.tile(lookup.factors);
        let dim = |&factor: &usize| Dim {
            factor,
            extent: extents[factor],
            ragged: tile::is_ragged(space, factor, lookup.factors[factor]).then_some(1),
            reduced: false,
            strides: reaches[..2 * count].iter().map(|reach| reach.strides[factor]).collect(),
        };
        let code = match combine {
            Some(combine) => body_code(combine, 0),
            None => body_code(&Body::build(&[results[0].element], |_, params| params.to_vec()), 1),
        };
        let lanes = tensors[..2 * count].iter().map(|tensor| lane_of(tensor.element)).collect();
        let window =
            Nest { dims: inside.iter().map(dim).collect(), lanes, codes: vec![code], accumulates: false }.plan(target);
        Self { lookup, combine, space, table, reaches, walked, window }
    }

    pub fn write(
        &self,
        asm: &mut Asm,
        machine: &Machine<'_>,
        operands: &[Tile<'_>],
        results: &[Tile<'_>],
        scratch: Val,
    ) {
        let (lookup, done) = (self.lookup, asm.label());
        tile::keep_to_holders(asm, results[0].tensor, machine.size, done);
        self.prepare(asm, operands, results);
        let extents = self.space.tile(lookup.factors);
        let count = |(factor, &size): (usize, &usize)| match tile::is_ragged(self.space, factor, size) {
            true => tile::real_count(asm, self.space, factor, size, done),
            false => imm(extents[factor]),
        };
        let counts: Vec<_> = lookup.factors.iter().enumerate().map(count).collect();

        // Cursors: an address for each tile, then for each tested dimension the position in the table's tile.
        let tiles = in_order(self.combine, operands, results);
        let mut cursors: Vec<_> =
            self.reaches.iter().zip(&tiles).map(|(reach, tile)| reach.base(asm, tile.address)).collect();
        for (dim, address) in lookup.addresses.iter().enumerate() {
            let tested = is_tested(lookup, self.table, dim);
            let first =
                address.factor.filter(|_| tested).map_or(imm(0), |factor| tile::origin(asm, self.space, factor));
            let own = if tested { tile::origin(asm, self.table, dim) } else { imm(0) };
            cursors.push(asm.sub(first, own));
        }
        self.walk(asm, &self.walked, &tiles, &counts, &cursors, &mut |asm, cursors| {
            let next = asm.label();
            let bases = self.locate(asm, &tiles, results.len(), cursors, next);
            let site = Site { bases: &bases, counts: &counts, origins: &[], scratch, identity: None };
            loops::write(asm, &self.window, &site, machine.descriptors());
            asm.place(next);
        });
        asm.place(done);
    }

    /// Gives the results what they hold before any window is handled.
    fn prepare(&self, asm: &mut Asm, operands: &[Tile<'_>], results: &[Tile<'_>]) {
        let layout = results[0].tensor.spread();
        let partial: Vec<_> =
            Axis::BOTH.into_iter().filter(|&axis| matches!(layout.along(axis), Spread::Partial { .. })).collect();
        let Some(combine) = self.combine else {
            if !partial.is_empty() {
                results[0].fill(asm, 0);
            }
            return;
        };
        results.iter().zip(operands).for_each(|(result, table)| result.copy_from(asm, *table));
        if let Some((_, identity)) = combine.as_monoid().filter(|_| !partial.is_empty()) {
            let distance = partial.iter().fold(imm(0), |sum, &axis| asm.add(sum, asm.coordinate(axis)));
            asm.unless(Condition::Eq, distance, imm(0), |asm| results[0].fill(asm, identity));
        }
    }

    fn walk(
        &self,
        asm: &mut Asm,
        factors: &[usize],
        tiles: &[Tile<'_>],
        counts: &[Val],
        at: &[Val],
        visit: &mut dyn FnMut(&mut Asm, &[Val]),
    ) {
        let [factor, ref inner @ ..] = *factors else { return visit(asm, at) };
        let addresses = self
            .reaches
            .iter()
            .zip(tiles)
            .map(|(reach, tile)| reach.strides[factor] * tile.tensor.element.bytes() as i64);
        let position = |(dim, address): (usize, &Address)| {
            i64::from(address.factor == Some(factor) && is_tested(self.lookup, self.table, dim))
        };
        let steps = addresses.chain(self.lookup.addresses.iter().enumerate().map(position));
        let cursors: Vec<_> = at.iter().copied().zip(steps).collect();
        asm.repeat(counts[factor], &cursors, |asm, at| self.walk(asm, inner, tiles, counts, at, visit));
    }

    /// The addresses of a window in the tables and in their partners. Goes to `skip` if it is not this PE's.
    fn locate(&self, asm: &mut Asm, tiles: &[Tile<'_>], count: usize, cursors: &[Val], skip: Label) -> Vec<Val> {
        let extents = tiles[0].tensor.tile();
        let steps = row_major_strides(&extents);
        let mut starts = cursors[2 * count..tiles.len()].iter();
        let mut offset = imm(0);
        for (dim, address) in self.lookup.addresses.iter().enumerate() {
            let mut position = cursors[tiles.len() + dim];
            if let Some(&at) = address.start.as_ref().and_then(|_| starts.next()) {
                let start = asm.load(Lane::I32, at, 0);
                if self.combine.is_some() {
                    let window = address.factor.map_or(1, |factor| self.lookup.factors[factor]);
                    asm.branch(
                        Condition::NotBelow,
                        start,
                        imm((self.lookup.table[dim] + 1).saturating_sub(window)),
                        skip,
                    );
                }
                position = asm.add(position, start);
            }
            if is_tested(self.lookup, self.table, dim) {
                asm.branch(Condition::NotBelow, position, imm(extents[dim]), skip);
            }
            offset = asm.offset(offset, position, steps[dim] as i64);
        }
        let bytes = |at: usize| if at < count { tiles[at].tensor.element.bytes() as i64 } else { 0 };
        (0..2 * count).map(|at| asm.offset(cursors[at], offset, bytes(at))).collect()
    }
}

/// The tables as the op leaves them, then the gathered results or the updates, then the starts.
fn in_order<T: Copy>(combine: Option<&Body>, operands: &[T], results: &[T]) -> Vec<T> {
    match combine {
        Some(_) => [results, &operands[results.len()..]].concat(),
        None => [&operands[..1], results, &operands[1..]].concat(),
    }
}
