//! Reads and writes at indices that are data. Where the indices are constants that form a box, or a few, a move serves.

use waferc_ir::{Address, Affine, Body, Element, OpKind, Piece, Range, ScalarOp, Tensor, Value, spliced};

use super::{Emitter, Scalars, along, in_place, with};

/// Constant indices that fall into up to so many runs of consecutive rows are a move.
const MOST_RUNS: usize = 9;

/// The index along one dimension of a table: a start, plus the position along a factor.
#[derive(Clone, Default)]
pub struct Access {
    pub start: Option<Start>,
    pub factor: Option<usize>,
}

/// A tensor of integers, whose dimensions are these factors.
#[derive(Clone)]
pub struct Start {
    pub indices: Value,
    pub factors: Vec<usize>,
}

impl Access {
    fn span(&self, factors: &[usize]) -> usize {
        self.factor.map_or(1, |factor| factors[factor])
    }
}

/// The part of a table that constant indices reach, and the factor that runs along each of its dimensions.
struct Reach {
    piece: Piece,
    factors: Vec<Option<usize>>,
}

impl Reach {
    fn shape(&self) -> Vec<usize> {
        self.piece.iter().map(|range| range.count).collect()
    }

    fn read(&self) -> Vec<Affine> {
        self.factors.iter().map(|factor| factor.map_or(Affine::constant(0), Affine::factor)).collect()
    }
}

fn addresses(accesses: &[Access]) -> (Vec<Address>, Vec<Value>) {
    let address = |access: &Access| Address {
        start: access.start.as_ref().map(|start| waferc_ir::Start { factors: start.factors.clone() }),
        factor: access.factor,
    };
    let starts = accesses.iter().filter_map(|access| Some(access.start.as_ref()?.indices));
    (accesses.iter().map(address).collect(), starts.collect())
}

impl Emitter {
    /// Integers of any type as `I32`, brought into a range that holds 0.
    pub fn clamp_indices(&mut self, indices: Value, least: i64, most: usize) -> Value {
        self.map(&[indices], |body, params| {
            let narrow = body.element(params[0]).bytes() < 4;
            let index = if narrow { body.convert(params[0], Element::I32) } else { params[0] };
            let signed = body.element(params[0]).is_signed();
            let raised = if signed { body.with(ScalarOp::Max, index, least as f64) } else { index };
            let lowered = body.with(ScalarOp::Min, raised, most as f64);
            body.convert(lowered, Element::I32)
        })
    }

    /// Moves each start so that its window lies inside the table.
    pub fn clamp_starts(&mut self, table: &[usize], factors: &[usize], accesses: &mut [Access]) {
        for (access, &size) in accesses.iter_mut().zip(table) {
            let last = size.saturating_sub(access.span(factors));
            access.start = access.start.take().filter(|_| last > 0).and_then(|start| {
                let indices = self.clamp_indices(start.indices, 0, last);
                (self.uniform(indices) != Some(0)).then_some(Start { indices, ..start })
            });
        }
    }

    fn reach(&self, table: &[usize], factors: &[usize], accesses: &[Access]) -> Option<Reach> {
        let mut reach = Reach { piece: Vec::new(), factors: Vec::new() };
        for (access, &size) in accesses.iter().zip(table) {
            let walk = |start: &Start| {
                let (dim, [first, step]) = self.progression(start.indices)?;
                Some((first, dim.map(|dim| (start.factors[dim], step))))
            };
            let (first, stepping) = access.start.as_ref().map_or(Some((0, None)), walk)?;
            let (factor, step) = match stepping {
                Some(_) if access.span(factors) > 1 => return None,
                Some((factor, step)) => (Some(factor), step),
                None => (access.factor, 1),
            };
            let count = factor.map_or(1, |factor| factors[factor]);
            let inside = |index: i128| (0..size as i128).contains(&index);
            let repeated = factor.is_some() && reach.factors.contains(&factor);
            if repeated || !inside(first) || !inside(first + step * (count as i128 - 1)) {
                return None;
            }
            reach.piece.push(Range { from_step: step as i64, ..Range::new(count, first as usize, 0) });
            reach.factors.push(factor);
        }
        Some(reach)
    }

    /// The factor along which a constant start varies, and its runs of rows, if those are few and one has most of a dimension of this size.
    fn runs(&self, start: &Start, size: usize) -> Option<(usize, Vec<Range>)> {
        let (line, mut runs) = (self.known.line(start.indices, &self.shape(start.indices))?, Vec::<Range>::new());
        for (to, &row) in line.bits.iter().enumerate() {
            match runs.last_mut().filter(|last| last.from + last.count == row as usize) {
                Some(last) => last.count += 1,
                None => runs.push(Range::new(1, row as usize, to)),
            }
        }
        let is_worth =
            (2..=MOST_RUNS).contains(&runs.len()) && runs.iter().any(|run| 2 * run.count >= size.max(MOST_RUNS));
        is_worth.then_some((start.factors[line.dim?], runs))
    }

    /// The table's elements at each access, with starts clamped. The result's dimensions are the factors.
    pub fn gather(&mut self, mut table: Value, factors: &[usize], mut accesses: Vec<Access>) -> Value {
        let (shape, result) = (self.shape(table), Tensor::new(self.element(table), factors));
        if self.is_empty(table) || super::is_empty(factors) {
            return self.zeros(&result);
        }
        self.clamp_starts(&shape, factors, &mut accesses);
        for dim in 0..shape.len() {
            let runs = accesses[dim].start.as_ref().and_then(|start| self.runs(start, shape[dim]));
            let is_free =
                |factor: usize| accesses[dim].span(factors) == 1 && accesses.iter().all(|it| it.factor != Some(factor));
            if let Some((factor, runs)) = runs.filter(|runs| is_free(runs.0)) {
                let (own, piece) = (self.shape(table), |run| (table, with(&in_place(&self.shape(table)), dim, run)));
                table = self.assemble(&with(&own, dim, factors[factor]), None, runs.into_iter().map(piece).collect());
                accesses[dim] = Access { start: None, factor: Some(factor) };
            }
        }
        if let Some(reach) = self.reach(&self.shape(table), factors, &accesses) {
            let part = self.slice(table, reach.piece.clone());
            return self.view(part, factors, reach.read());
        }
        let (addresses, starts) = addresses(&accesses);
        self.op(OpKind::Gather(addresses), &[vec![table], starts].concat(), vec![result])[0]
    }

    /// The part of a table at one index along a dimension, which is dropped. The index has rank 0.
    pub fn pick(&mut self, table: Value, dim: usize, index: Value) -> Value {
        let shape = spliced(&self.shape(table), dim, &[]);
        let mut accesses: Vec<_> =
            (0..shape.len()).map(|factor| Access { start: None, factor: Some(factor) }).collect();
        accesses.insert(dim, Access { start: Some(Start { indices: index, factors: Vec::new() }), factor: None });
        self.gather(table, &shape, accesses)
    }

    /// Combines each update with the tables' element at its access. Windows that reach outside are skipped whole.
    pub fn scatter(
        &mut self,
        tables: &[Value],
        updates: &[Value],
        mut accesses: Vec<Access>,
        combine: &Body,
    ) -> Vec<Value> {
        if self.is_empty(tables[0]) || self.is_empty(updates[0]) {
            return tables.to_vec();
        }
        let (shape, factors) = (self.shape(tables[0]), self.shape(updates[0]));
        let reach = self.reach(&shape, &factors, &accesses);
        if let Some(reach) =
            reach.filter(|reach| reach.shape().iter().product::<usize>() == factors.iter().product::<usize>())
        {
            return self.update_box(tables, updates, &reach, combine);
        }
        for (access, &size) in accesses.iter_mut().zip(&shape) {
            let Some(start) = &mut access.start else { continue };
            let element = self.element(start.indices);
            // Indices that are out of range must stay so as they narrow.
            start.indices = if element.bytes() < 4 || element == Element::I32 {
                self.convert(start.indices, Element::I32)
            } else {
                self.clamp_indices(start.indices, -1, size)
            };
        }
        let (addresses, starts) = addresses(&accesses);
        let kind = OpKind::Scatter { addresses, combine: combine.clone() };
        self.op(kind, &[tables, updates, &starts].concat(), self.tensors(tables))
    }

    fn update_box(&mut self, tables: &[Value], updates: &[Value], reach: &Reach, combine: &Body) -> Vec<Value> {
        let (shape, part) = (self.shape(tables[0]), reach.shape());
        let dim_of = |factor| reach.factors.iter().position(|&other| other == Some(factor));
        let read = (0..self.rank(updates[0])).map(|factor| dim_of(factor).map_or(Affine::constant(0), Affine::factor));
        let read: Vec<_> = read.collect();
        let mut parts: Vec<_> = updates.iter().map(|&update| self.view(update, &part, read.clone())).collect();
        let replaces = combine.results.iter().enumerate().all(|(at, result)| result.0 as usize == tables.len() + at);
        if !replaces {
            let before: Vec<_> = tables.iter().map(|&table| self.slice(table, reach.piece.clone())).collect();
            let reads: Vec<_> = before.into_iter().chain(parts).map(|value| (value, along(0..part.len()))).collect();
            parts = self.kernel(&part, &reads, None, |body, params| body.inline(combine, params));
        }
        let back = |range: &Range| {
            let (last, to_step) = (range.count - 1, range.from_step.unsigned_abs() as usize);
            if range.from_step > 0 {
                Range { to_step, ..Range::new(range.count, 0, range.from) }
            } else {
                Range { count: range.count, from: last, from_step: -1, to: range.from - last * to_step, to_step }
            }
        };
        let piece: Piece = reach.piece.iter().map(back).collect();
        let mut write =
            |(&table, part)| self.assemble(&shape, None, vec![(table, in_place(&shape)), (part, piece.clone())]);
        tables.iter().zip(parts).map(&mut write).collect()
    }
}
