//! A product with a constant matrix that is mostly zeros. Each PE has a list of the other entries of its tile, and adds only their terms.
//!
//! Zero times an infinity or a NaN is NaN. So a PE first sums its tile of the other operand, and computes the whole product unless
//! that is finite.

use std::collections::HashMap;

use waferc_fabric::isa::{Condition, Desc, Field, Lane, LaneOp, Operation, Place};
use waferc_ir::dist::{self, Placed};
use waferc_ir::{Affine, Array, Element, Graph, Kernel, Layout, Op, OpKind, Spread, Value};

use super::local::Compute;
use super::{KERNEL_SETUP, Step, Tiles};
use crate::asm::{Asm, imm};
use crate::tile::{self, Reach};
use crate::writer::Writer;

/// The scalar instructions of one entry.
const ENTRY: f64 = 9.0;
/// The entries of a PE may take so many bytes.
const MOST_BYTES: usize = 4096;
/// At most one in so many of a matrix's elements is not zero.
const SPARSITY: usize = 4;
const EXPONENT: u32 = 0x7f80_0000;

/// The position and the bits of each element that is not zero.
fn others(matrix: &Array) -> impl Iterator<Item = (usize, u64)> {
    matrix.bits().enumerate().filter(|&(_, bits)| f32::from_bits(bits as u32) != 0.0)
}

/// Each plain product with a sparse constant, with the side that has that.
fn products(graph: &Graph) -> Vec<(&Op, usize, &Array)> {
    let (mut constants, mut found) = (HashMap::new(), Vec::new());
    let is_sparse = |matrix: &Array| others(matrix).nth(matrix.bits().len() / SPARSITY).is_none();
    graph.body.walk(&mut |op| match &op.kind {
        OpKind::Constant(array) if (array.element, array.shape.len()) == (Element::F32, 2) => {
            constants.extend([(op.results[0], array)]);
        }
        OpKind::Kernel(kernel) | OpKind::Summa(kernel, _) if op.operands.len() == 2 && !constants.is_empty() => {
            let is_plain = kernel.is_sum_of_products()
                && kernel.body.operations() == 1
                && kernel.factors.len() == kernel.rank() + 1;
            let of_side = |side: usize| {
                Some((op, side, *constants.get(&op.operands[side]).filter(|it| is_plain && is_sparse(it))?))
            };
            found.extend((0..2).find_map(of_side));
        }
        _ => {}
    });
    found
}

/// By the result of each such product, the share of its matrix that is not zero.
pub fn densities(graph: &Graph) -> HashMap<Value, f64> {
    let density = |matrix: &Array| others(matrix).count() as f64 / matrix.bits().len() as f64;
    products(graph).into_iter().map(|(op, _, matrix)| (op.results[0], density(matrix))).collect()
}

/// The entries that are not zero, for each tile of a matrix.
pub struct Entries {
    /// Which operand the matrix is, and the factors along its dimensions.
    side: usize,
    factors: [usize; 2],
    /// How many tiles lie along each of those.
    grid: [usize; 2],
    /// The positions in its tile, and the bits, of each.
    lists: Vec<Vec<([usize; 2], u64)>>,
}

impl Entries {
    /// By the result of each product that may be worth it.
    pub fn find(graph: &Graph) -> HashMap<Value, Self> {
        let entries = |(op, side, matrix): (&Op, _, _)| match &op.kind {
            OpKind::Kernel(kernel) => Some((op.results[0], Self::of(graph, op, kernel, side, matrix)?)),
            _ => None,
        };
        products(graph).into_iter().filter_map(entries).collect()
    }

    fn of(graph: &Graph, op: &Op, kernel: &Kernel, side: usize, matrix: &Array) -> Option<Self> {
        let (space, whole) = (dist::kernel_space(graph[op.results[0]].spread()), &kernel.factors);
        let factors = [kernel.reads[side][0].as_factor()?, kernel.reads[side][1].as_factor()?];
        let column = factors[1 - factors.iter().position(|&factor| factor == kernel.rank())?];
        let is_even = |factor: usize| factor == column || !tile::is_ragged(space, factor, whole[factor]);
        let extents = space.tile(whole);
        let is_suitable = column < kernel.rank()
            && matrix.shape == factors.map(|factor| whole[factor])
            && dist::is_evenly_nested(space, column)
            && (0..whole.len()).all(is_even)
            && kernel.reads[1 - side]
                .iter()
                .all(|index| index.terms.is_empty() || index.as_factor().is_some_and(|it| it != column))
            && (0..whole.len()).filter(|factor| extents[*factor] > 1 && !factors.contains(factor)).count() <= 4
            && !dist::is_windowed(graph[op.operands[1 - side]].spread());
        is_suitable.then_some(())?;
        let tile = factors.map(|factor| extents[factor]);
        let grid = [0, 1].map(|dim| matrix.shape[dim].div_ceil(tile[dim]));
        let mut lists = vec![Vec::new(); grid[0] * grid[1]];
        for (at, bits) in others(matrix) {
            let [row, column] = [at / matrix.shape[1], at % matrix.shape[1]];
            lists[row / tile[0] * grid[1] + column / tile[1]].push(([row % tile[0], column % tile[1]], bits));
        }
        Some(Self { side, factors, grid, lists }).filter(|entries| entries.bytes() <= MOST_BYTES)
    }

    fn longest(&self) -> usize {
        self.lists.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// A count, and then for each entry two offsets of 16 bits and its value.
    fn bytes(&self) -> usize {
        4 + 8 * self.longest()
    }
}

pub struct SparseProduct<'a> {
    pub dense: Compute<'a>,
    pub entries: &'a Entries,
}

impl SparseProduct<'_> {
    pub fn is_faster(&self) -> bool {
        let is_addressable = self.tensors().iter().all(|tensor| tensor.tile_bytes() <= u16::MAX.into());
        is_addressable && self.dense.overlap.is_none() && self.cycles() < self.dense.cycles()
    }

    /// The other operand, and the result.
    fn tensors(&self) -> [Placed<'_>; 2] {
        [self.dense.operands[1 - self.entries.side], self.dense.results[0]]
    }

    fn space(&self) -> Layout {
        dist::kernel_space(self.dense.results[0].layout)
    }

    /// The factors that the matrix lacks, from the innermost, with their extents.
    fn rows(&self) -> Vec<(usize, usize)> {
        let extents = self.space().tile(&self.dense.kernel.factors).into_iter().enumerate().rev();
        extents.filter(|&(factor, extent)| extent > 1 && !self.entries.factors.contains(&factor)).collect()
    }

    fn table(&self, reaches: &[Reach; 2]) -> (Array, Layout) {
        let Entries { factors, grid, lists, .. } = self.entries;
        let offset = |reach: &Reach, at: [usize; 2]| {
            4 * (0..2).map(|dim| at[dim] as i64 * reach.strides[factors[dim]]).sum::<i64>() as u64
        };
        let words = self.entries.bytes() / 4;
        let fields = lists.iter().flat_map(|list| {
            let entries =
                list.iter().flat_map(|&(at, bits)| [offset(&reaches[0], at) | offset(&reaches[1], at) << 16, bits]);
            [list.len() as u64].into_iter().chain(entries).chain(std::iter::repeat(0)).take(words)
        });
        let extents = self.space().tile(&self.dense.kernel.factors);
        let layout = self.space().map(|spread| match spread {
            Spread::Split { dim: factor, block } => match factors.iter().position(|&own| own == factor) {
                Some(dim) => Spread::Split { dim, block: block / extents[factor] },
                None => Spread::Replicated,
            },
            other => other,
        });
        (Array::from_bits(Element::U32, vec![grid[0], grid[1], words], fields), layout)
    }
}

impl Step for SparseProduct<'_> {
    fn name(&self) -> &'static str {
        "kernel"
    }

    fn algorithm(&self) -> String {
        "product that skips zeros".into()
    }

    fn scratch_bytes(&self) -> usize {
        self.dense.scratch_bytes()
    }

    fn table_bytes(&self) -> usize {
        self.entries.bytes()
    }

    fn cycles(&self) -> f64 {
        let (machine, rows) = (self.dense.machine, self.rows().iter().map(|row| row.1 as f64).product::<f64>());
        let each = ENTRY + machine.issues(1.0) + rows / f64::from(machine.target.other_rate);
        2.0 * KERNEL_SETUP
            + self.tensors().map(|tensor| machine.copy(tensor)).iter().sum::<f64>()
            + self.entries.longest() as f64 * each
    }

    fn write(&self, writer: &mut Writer<'_>, asm: &mut Asm, tiles: Tiles<'_>) {
        let (Compute { machine, kernel, .. }, side) = (&self.dense, 1 - self.entries.side);
        let (ends, [whole, done]) = ([tiles.operands[side], tiles.results[0]], [asm.label(), asm.label()]);
        tile::keep_to_holders(asm, ends[1].tensor, machine.size, done);
        let (sum, all) = (asm.var(imm(0)), ends[0].open(asm, 0));
        asm.vector(Operation::new(LaneOp::Add, Lane::F32), Place::Reg(sum), &[all, Place::Reg(sum)]);
        let exponent = asm.op(LaneOp::And, sum, imm(EXPONENT));
        asm.branch(Condition::Eq, exponent, imm(EXPONENT), whole);

        ends[1].fill(asm, 0);
        let reads = [&kernel.reads[side], &Affine::identity(kernel.rank())];
        let reaches = [0, 1].map(|end| Reach::new(ends[end].tensor, reads[end], self.space(), kernel.factors.len()));
        let bases = [0, 1].map(|end| reaches[end].base(asm, ends[end].address, &[]));
        let (table, layout) = self.table(&reaches);
        let table = imm(writer.tables.constant(&mut writer.linker, table, layout));
        let count = asm.load(Lane::I32, table, 0);
        asm.branch(Condition::Eq, count, imm(0), done);
        let [source, target] = [0, 1].map(|end| {
            let dim = |&(factor, extent): &(usize, usize)| (imm(extent), imm(reaches[end].strides[factor]));
            let dims =
                Vec::from_iter(self.rows().iter().map(dim).chain(self.rows().is_empty().then(|| (imm(1), imm(1)))));
            asm.open_merged(Desc(end as u8), bases[end], &dims)
        });
        asm.repeat(count.into(), &[(table, 8)], |asm, entry| {
            for (end, base) in bases.into_iter().enumerate() {
                let offset = asm.load(Lane::U16, entry[0], 4 + 2 * end as i32);
                let address = asm.add(offset, base);
                asm.describe(Desc(end as u8), Field::Base, address);
            }
            let value = asm.load(Lane::F32, entry[0], 8);
            asm.vector(Operation::new(LaneOp::MulAdd, Lane::F32), target, &[source, Place::Reg(value), target]);
        });
        asm.jump(done);
        asm.place(whole);
        self.dense.write(writer, asm, tiles);
        asm.place(done);
    }
}
