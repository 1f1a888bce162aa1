//! An op that computes, seen as factors to spread and tensors that they index. Nothing here knows an op by name.

use waferc_ir::dist::{self, Lookup};
use waferc_ir::{Affine, Graph, Layout, Op, OpKind, Order, Spread, Value};

use crate::layouts;

pub struct Space {
    pub factors: Vec<usize>,
    /// The first factors are the results' dimensions. A split of any other leaves partial results.
    pub rank: usize,
    splittable: Vec<usize>,
    /// Whether the others also come in larger blocks.
    coarse: bool,
    /// The operands and results.
    pub views: Vec<(Value, Vec<Affine>)>,
}

impl Space {
    pub fn of(graph: &Graph, op: &Op) -> Option<Self> {
        let shape = |value: Value| &graph[value].shape[..];
        let rank = shape(*op.results.first()?).len();
        let (factors, splittable, reads): (_, Vec<_>, Vec<_>) = match &op.kind {
            OpKind::Kernel(kernel) => {
                // PEs combine their terms in order, which is row-major order only if they split the leading factor.
                let commutes =
                    kernel.reduction.as_ref().is_none_or(|reduction| reduction.combine.as_monoid().is_some());
                let leading = (rank..kernel.factors.len()).find(|&factor| kernel.factors[factor] > 1);
                let free =
                    (0..kernel.factors.len()).filter(|&factor| commutes || factor < rank || Some(factor) == leading);
                (kernel.factors.clone(), free.collect(), kernel.reads.clone())
            }
            // The table's dimensions count as further factors, and those that starts address can be reduced over.
            OpKind::Gather(addresses) => {
                let lookup = Lookup::of(graph, op)?;
                let addressed =
                    (0..addresses.len()).filter(|&dim| addresses[dim].start.is_some()).map(|dim| rank + dim);
                let table =
                    (0..addresses.len()).map(|dim| Affine::factor(lookup.factor_along(dim).unwrap_or(rank + dim)));
                let reads = [table.collect()].into_iter().chain(lookup.start_reads());
                ([lookup.factors, lookup.table].concat(), (0..rank).chain(addressed).collect(), reads.collect())
            }
            // The factors count as further dimensions, and those that only pick windows can be reduced over.
            OpKind::Scatter { addresses, combine } => {
                let tables = op.results.len();
                let lookup = Lookup::of(graph, op)?;
                let all = 0..lookup.factors.len();
                let is_free = |&factor: &usize| {
                    combine.as_monoid().is_some() && addresses.iter().all(|a| a.factor != Some(factor))
                };
                let joint =
                    |factor| (0..rank).find(|&dim| lookup.factor_along(dim) == Some(factor)).unwrap_or(rank + factor);
                let update: Vec<_> = all.clone().map(joint).map(Affine::factor).collect();
                let starts =
                    lookup.start_reads().map(|read| read.iter().map(|index| index.substitute(&update)).collect());
                let reads =
                    [vec![Affine::identity(rank); tables], vec![update.clone(); tables], starts.collect()].concat();
                let free = all.filter(is_free).map(|factor| rank + factor);
                ([lookup.table, lookup.factors].concat(), (0..rank).chain(free).collect(), reads)
            }
            _ => return None,
        };
        let results = op.results.iter().map(|&result| (result, Affine::identity(rank)));
        let views = op.operands.iter().copied().zip(reads).chain(results).collect();
        Some(Self { factors, rank, splittable, coarse: matches!(op.kind, OpKind::Kernel(_)), views })
    }

    /// The spaces in which some operand or result could have one of its shardings.
    pub fn shardings<'g>(&self, of: impl Fn(Value) -> &'g [Layout]) -> Vec<Layout> {
        layouts::distinct(
            self.views
                .iter()
                .flat_map(|(value, read)| of(*value).iter().map(|&sharding| self.inducing(sharding, read))),
        )
    }

    /// The space in which each PE reads its own blocks of a tensor that has this layout.
    pub fn inducing(&self, layout: Layout, read: &[Affine]) -> Layout {
        let walker = |dim: usize, block: usize| {
            let &(factor, by) = read[dim].terms.iter().max_by_key(|term| self.factors[term.0])?;
            (by > 0 && block.is_multiple_of(by as usize))
                .then(|| Spread::Split { dim: factor, block: block / by as usize })
        };
        let space = layouts::without_halos(layout).map(|spread| match spread {
            Spread::Split { dim, block } => walker(dim, block).unwrap_or(Spread::Replicated),
            other => other,
        });
        space.merged().in_order(Order::ROW_MAJOR)
    }

    /// Whether it reads several whole rows of one tensor, as a butterfly does. Their dimension must then not be split.
    pub fn mixes_rows(&self) -> bool {
        let is_other_row = |(a, b): (&Affine, &Affine)| a != b && a.terms.is_empty() && b.terms.is_empty();
        let rows = |(value, read): &(Value, Vec<Affine>)| {
            self.views.iter().filter(|other| other.0 == *value && read.iter().zip(&other.1).any(is_other_row)).count()
        };
        self.views.iter().any(|view| rows(view) > 1)
    }

    /// Whether an element of a result depends on a whole dimension of an operand.
    pub fn combines(&self) -> bool {
        self.factors.len() > self.rank || self.mixes_rows()
    }

    pub fn splittable(&self) -> &[usize] {
        &self.splittable
    }

    /// Whether a layout splits only the factors that may be split, and each into several blocks.
    pub fn admits(&self, layout: Layout) -> bool {
        !layout.has(|spread| {
            spread
                .split()
                .is_some_and(|(factor, block)| !self.splittable.contains(&factor) || block >= self.factors[factor])
        })
    }

    pub fn layouts(&self, shardings: &[Layout], size: [usize; 2], with_coarse: bool) -> Vec<Layout> {
        let coarse_from = if self.coarse && with_coarse { self.rank } else { self.factors.len() };
        layouts::layouts(&self.factors, &self.splittable, coarse_from, size, shardings)
    }

    /// The layout of the results. A gather or scatter counts what they are partial over from 0.
    pub fn results(&self, space: Layout, size: [usize; 2]) -> Layout {
        space.map_digits(|digit, spread| match spread.split() {
            Some((over, block)) if over >= self.rank => {
                let count = space.values((digit, spread), &self.factors, size[digit.axis as usize]).end;
                Spread::Partial { over: if self.coarse { over } else { over - self.rank }, block, count }
            }
            _ => spread,
        })
    }

    pub fn read(&self, graph: &Graph, space: Layout, (value, read): &(Value, Vec<Affine>)) -> Layout {
        dist::read_layout(space, &self.factors, read, &graph[*value].shape)
    }
}
