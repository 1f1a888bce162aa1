//! The types and bounds of each operation, given that its operands and results have sound shapes.

use super::graph::control;
use super::{Check, collective, fetches, scalar, spatial, tensor};
use crate::{
    Address, Affine, Body, Collective, CollectiveKind, Element, Graph, Kernel, Move, Op, OpKind, Port, Range, Sharding,
    Spread, Tensor, Transfer,
};

pub fn check(graph: &Graph, op: &Op) -> Check {
    let (operands, results) = (&graph.tensors_of(&op.operands)[..], &graph.tensors_of(&op.results)[..]);
    match &op.kind {
        OpKind::Constant(array) => {
            tensor::array(array)?;
            tensor::all_alike("operands", operands, &[])?;
            tensor::all_alike("results", results, &[&Tensor::new(array.element, array.shape.clone())])
        }
        OpKind::Kernel(body) => kernel(body, operands, results),
        OpKind::Reshape | OpKind::Exchange(None) => reshape(only("operand", operands)?, only("result", results)?),
        OpKind::Move(pieces) | OpKind::Shift { moved: pieces, .. } | OpKind::Exchange(Some(pieces)) => {
            moves(pieces, operands, only("result", results)?)
        }
        OpKind::Shard(how, shards) => {
            let ends = [only("operand", operands)?, only("result", results)?];
            let [whole, parts] = if *how == Sharding::Join { [ends[1], ends[0]] } else { ends };
            let (name, shape, shards) = ("the tensor", whole.shape.clone(), Some(shards.clone()));
            let port = Port { shards, ..Port::new(name, whole.element, shape) };
            tensor::port(&port)?;
            let shape = if *how == Sharding::Advise { port.shape } else { port.resident_shape() };
            tensor::all_alike("shards", &[parts], &[&Tensor::new(whole.element, shape)])
        }
        OpKind::Spatial(kernel) => spatial::call(kernel, operands, results),
        OpKind::Call(_) => Err("only the back end for GPUs may call a routine".into()),
        OpKind::Summa(swept, panels) => kernel(swept, operands, results).and_then(|()| sweep(swept, *panels)),
        OpKind::AllGather(_) | OpKind::AllToAll(_) | OpKind::Reblock(_) | OpKind::Transpose | OpKind::Rotate(..) => {
            tensor::all_alike("results", &[only("result", results)?], operands)
        }
        OpKind::Gather(addresses) => gather(addresses, operands, only("result", results)?),
        OpKind::Take { dim, rows } => take(*dim, rows, only("operand", operands)?, results),
        OpKind::Scatter { addresses, combine } => scatter(addresses, combine, operands, results),
        OpKind::While { .. } | OpKind::Case(_) => control(graph, op),
        OpKind::Collective(ragged @ Collective { kind: CollectiveKind::Ragged, .. }) => {
            collective::ragged(ragged, operands, only("result", results)?)
        }
        OpKind::Collective(kind) => collective::check(kind, only("operand", operands)?, only("result", results)?),
        OpKind::Multicast(_) | OpKind::Collect(_) | OpKind::Narrow | OpKind::Copy | OpKind::Await => {
            tensor::all_alike("results", &[only("result", results)?], operands)
        }
        OpKind::Reduce { combine, tree, .. } => reduce(combine, tree, operands, results),
        OpKind::Fetch(fetch) => fetches::fetch(graph, *fetch, operands, only("result", results)?),
        OpKind::Send(transfer) => crossing(transfer, only("operand", operands)?, results),
        OpKind::Receive(transfer) => crossing(transfer, only("result", results)?, operands),
    }
}

fn crossing(transfer: &Transfer, tensor: &Tensor, others: &[&Tensor]) -> Check {
    ensure!(others.is_empty(), "a transfer has one end in each region");
    let plain = |spread| matches!(spread, Spread::Split { .. } | Spread::Owner(0));
    let Transfer { layout, pitch, .. } = *transfer;
    let suits = layout.is_plain()
        && !layout.has(|spread| !plain(spread))
        && layout.suits(&tensor.shape, [tensor::MAX_DIMENSION; 2]);
    ensure!(suits, "{tensor} cannot cross between regions in this layout");
    ensure!((1..=tensor::MAX_DIMENSION).contains(&pitch), "a transfer cannot have the pitch {pitch}");
    Ok(())
}

fn only<'a>(what: &str, tensors: &[&'a Tensor]) -> Result<&'a Tensor, String> {
    ensure!(tensors.len() == 1, "expected one {what}, but found {}", tensors.len());
    Ok(tensors[0])
}

fn elements(tensors: &[&Tensor]) -> Vec<Element> {
    tensors.iter().map(|tensor| tensor.element).collect()
}

/// The one shape of several tensors.
fn common_shape<'a>(what: &str, tensors: &[&'a Tensor]) -> Result<&'a [usize], String> {
    ensure!(!tensors.is_empty(), "the operation has no {what}");
    ensure!(tensors.iter().all(|tensor| tensor.shape == tensors[0].shape), "the {what} differ in shape");
    Ok(&tensors[0].shape)
}

fn kernel(kernel: &Kernel, operands: &[&Tensor], results: &[&Tensor]) -> Check {
    let factors = &kernel.factors;
    tensor::factors(factors)?;
    if let Some(reduction) = &kernel.reduction {
        let reduced = reduction.factors;
        ensure!((1..=factors.len()).contains(&reduced), "a kernel cannot reduce {reduced} of the factors {factors:?}");
        scalar::reduction(reduction, &elements(results))?;
    }
    let (shape, kept) = (common_shape("results", results)?, &factors[..kernel.rank()]);
    ensure!(shape == kept, "the result is {}, but the factors that are not reduced are {kept:?}", results[0]);
    ensure!(kernel.reads.len() == operands.len(), "{} reads for {} operands", kernel.reads.len(), operands.len());
    for (at, (read, operand)) in kernel.reads.iter().zip(operands).enumerate() {
        ensure!(read.len() == operand.shape.len(), "operand {at} is {operand}, but has {} indices", read.len());
        for (dim, (index, &size)) in read.iter().zip(&operand.shape).enumerate() {
            let (least, most) = reach(index, factors)?;
            let inside = least >= 0 && most < size as i128;
            ensure!(inside, "operand {at} is {operand}, but dimension {dim} is read from {least} to {most}");
        }
    }
    scalar::body(&kernel.body, &elements(operands), &elements(results), factors.len())
}

/// The least and the greatest value of an index.
fn reach(index: &Affine, factors: &[usize]) -> Result<(i128, i128), String> {
    ensure!(index.terms.is_sorted_by(|a, b| a.0 < b.0), "the terms of an index are not in order of factor");
    let (mut least, mut most) = (i128::from(index.offset), i128::from(index.offset));
    for &(factor, coefficient) in &index.terms {
        ensure!(factor < factors.len(), "an index uses d{factor}, but the kernel has {} factors", factors.len());
        ensure!(is_step(coefficient), "an index has the coefficient {coefficient}");
        let span = i128::from(coefficient) * (factors[factor] as i128 - 1);
        least += span.min(0);
        most += span.max(0);
    }
    Ok((least, most))
}

/// A step that is never taken escapes the bounds on indices, and so needs one of its own.
fn is_step(step: i64) -> bool {
    (1..=tensor::MAX_DIMENSION as u64).contains(&step.unsigned_abs())
}

fn reshape(operand: &Tensor, result: &Tensor) -> Check {
    let same = operand.element == result.element && operand.elements() == result.elements();
    ensure!(same, "{operand} cannot be reshaped to {result}");
    Ok(())
}

fn moves(Move { fill, pieces }: &Move, operands: &[&Tensor], result: &Tensor) -> Check {
    ensure!(!pieces.is_empty(), "a move needs a piece");
    ensure!(pieces.len() == operands.len(), "{} pieces for {} operands", pieces.len(), operands.len());
    let rank = result.shape.len();
    let mut written = 0_usize;
    for (at, (piece, operand)) in pieces.iter().zip(operands).enumerate() {
        let fits = operand.element == result.element && operand.shape.len() == rank;
        ensure!(fits, "{operand} cannot be moved into {result}");
        ensure!(piece.len() == rank, "piece {at} has {} ranges, but {result} has rank {rank}", piece.len());
        for (dim, &Range { count, from, from_step, to, to_step }) in piece.iter().enumerate() {
            let to_step = i64::try_from(to_step).unwrap_or(0);
            let read = inside(count, from, from_step, operand.shape[dim]);
            ensure!(read, "along dimension {dim}, piece {at} is no range of its operand, {operand}");
            let placed = inside(count, to, to_step, result.shape[dim]);
            ensure!(placed, "along dimension {dim}, piece {at} is no range of the result, {result}");
        }
        written = written.saturating_add(piece.iter().map(|range| range.count).product());
    }
    ensure!(fill.is_some() || written >= result.elements(), "the pieces do not cover {result}, and there is no fill");
    fill.map_or(Ok(()), |bits| tensor::bits(bits, result.element))
}

fn inside(count: usize, first: usize, step: i64, size: usize) -> bool {
    let last = || first as i64 + (count as i64 - 1) * step;
    (1..=size).contains(&count) && first < size && is_step(step) && (0..size as i64).contains(&last())
}

fn gather(addresses: &[Address], operands: &[&Tensor], result: &Tensor) -> Check {
    let Some((table, starts)) = operands.split_first() else { return Err("a gather needs a table".into()) };
    ensure!(table.element == result.element, "{result} cannot be gathered from {table}");
    addressing(addresses, &table.shape, &result.shape, starts)
}

fn take(dim: usize, rows: &crate::Array, table: &Tensor, results: &[&Tensor]) -> Check {
    tensor::array(rows)?;
    ensure!(dim < table.shape.len(), "{table} has no dimension {dim}");
    let is_listed = rows.element == Element::I32 && !rows.shape.is_empty();
    ensure!(
        is_listed && rows.bits().all(|row| row < table.shape[dim] as u64),
        "the rows must be an i32 list of those of {table}"
    );
    let shape = [&table.shape[..dim], &rows.shape, &table.shape[dim + 1..]].concat();
    tensor::all_alike("results", results, &[&Tensor::new(table.element, shape)])
}

fn scatter(addresses: &[Address], combine: &Body, operands: &[&Tensor], results: &[&Tensor]) -> Check {
    let count = results.len();
    let shape = common_shape("results", results)?;
    ensure!(operands.len() >= 2 * count, "a scatter needs a table and an update for each result");
    let (tables, updates, starts) = (&operands[..count], &operands[count..2 * count], &operands[2 * count..]);
    tensor::all_alike("tables", tables, results)?;
    ensure!(elements(updates) == elements(tables), "the updates differ in type from the tables");
    addressing(addresses, shape, common_shape("updates", updates)?, starts)?;
    scalar::combiner(combine, &elements(tables))
}

fn addressing(addresses: &[Address], table: &[usize], factors: &[usize], starts: &[&Tensor]) -> Check {
    ensure!(addresses.len() == table.len(), "{} addresses for a table of rank {}", addresses.len(), table.len());
    let named = addresses.iter().filter_map(|address| address.factor);
    ensure!(tensor::distinct_below(named, factors.len()), "addresses must name distinct factors of {factors:?}");
    let declared: Vec<_> = addresses.iter().filter_map(|address| address.start.as_ref()).collect();
    ensure!(declared.len() == starts.len(), "the addresses need {} starts, not {}", declared.len(), starts.len());
    for (start, operand) in declared.iter().zip(starts) {
        let distinct = tensor::distinct_below(start.factors.iter().copied(), factors.len());
        ensure!(distinct, "a start must be read by distinct factors of {factors:?}");
        let shape: Vec<_> = start.factors.iter().map(|&factor| factors[factor]).collect();
        let expected = Tensor::new(Element::I32, shape);
        ensure!(tensor::alike(operand, &expected), "a start is {operand}, but should be {expected}");
    }
    for (address, &size) in addresses.iter().zip(table) {
        let Some(factor) = address.factor else { continue };
        ensure!(factors[factor] <= size, "d{factor} spans {}, but the table spans {size}", factors[factor]);
        let read = declared.iter().any(|start| start.factors.contains(&factor));
        ensure!(address.start.is_none() || !read, "d{factor} is added to a start, so no start may be read by it");
    }
    Ok(())
}

fn sweep(kernel: &Kernel, crate::Panels { factor, size, .. }: crate::Panels) -> Check {
    let fits = kernel.factors.get(factor).is_some_and(|&whole| (1..=whole).contains(&size));
    ensure!(fits, "the factors {:?} have no panels of {size} along number {factor}", kernel.factors);
    let commutes = kernel.reduction.as_ref().is_none_or(|reduction| reduction.combine.as_monoid().is_some());
    ensure!(commutes || factor < kernel.rank(), "this reduction must take its terms in order, and not in panels");
    Ok(())
}

/// Whether each node's parent is the node before it, or an ancestor of that.
fn is_preorder(parents: &[usize], root: usize, mut nodes: impl Iterator<Item = usize>) -> bool {
    let mut path = vec![root];
    nodes.all(|node| {
        while path.pop_if(|last| *last != parents[node]).is_some() {}
        path.push(node);
        path.len() > 1
    })
}

fn reduce(combine: &Body, tree: &[usize], operands: &[&Tensor], results: &[&Tensor]) -> Check {
    common_shape("results", results)?;
    tensor::all_alike("operands", operands, results)?;
    if !tree.is_empty() {
        let root = (0..tree.len()).find(|&node| tree[node] == node).ok_or("the tree has no root")?;
        let ordered = is_preorder(tree, root, root + 1..tree.len()) && is_preorder(tree, root, (0..root).rev());
        ensure!(ordered, "in the tree {tree:?}, each subtree must be a run of PEs that leads away from the root");
    }
    scalar::combiner(combine, &elements(results))
}
