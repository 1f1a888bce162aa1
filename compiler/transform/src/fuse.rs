//! Merges kernels into the kernels that read them, so that fewer tensors exist at all.
//!
//! Fusion never adds arithmetic: a kernel that computes nothing goes into all its readers, and any other only into
//! a sole reader that visits each of its elements once.

use std::collections::{BTreeSet, HashMap};

use waferc_ir::{Affine, Block, Body, Element, Graph, Kernel, Node, Op, OpKind, Reduction, Tensor, Value};

use crate::tidy;

/// A PE has a descriptor for each stream of a kernel, and needs some for temporaries.
const MOST_OPERANDS: usize = 12;
/// Longer bodies keep more temporaries alive, and gain next to nothing.
const MOST_NODES: usize = 400;
/// The shortest routine that is worth sharing.
const LEAST_ROUTINE: usize = 64;

pub fn fuse(graph: &mut Graph) {
    graph.body.walk_mut(&mut |op| {
        if let OpKind::Kernel(kernel) = &mut op.kind {
            skip_lone_term(kernel);
        }
    });
    read_through_views(graph);
    fuse_block(&graph.tensors, &mut graph.body);
    tidy::remove_dead(&mut graph.body);
    halve_reshapes(&mut graph.tensors, &mut graph.body);
}

/// Makes a reduction of one term elementwise, so that it can merge with its readers. A product keeps its faster instruction.
fn skip_lone_term(kernel: &mut Kernel) {
    let rank = kernel.rank();
    let is_lone = kernel.factors[rank..].iter().all(|&size| size == 1) && !kernel.is_sum_of_products();
    let Some(Reduction { combine, identities, .. }) = kernel.reduction.take_if(|_| is_lone) else { return };
    let positions = [Affine::identity(rank), vec![Affine::default(); kernel.factors.len() - rank]].concat();
    kernel.reads.iter_mut().flatten().for_each(|index| *index = index.substitute(&positions));
    kernel.factors.truncate(rank);
    kernel.body = Body::build(&Vec::from_iter(kernel.body.params()), |body, params| {
        let terms = body.inline_with(&kernel.body, params, |body, factor| body.position(&positions[factor]));
        let starts =
            identities.iter().zip(combine.params()).map(|(&bits, element)| body.push(Node::Const(bits), element));
        let both = [Vec::from_iter(starts), terms].concat();
        body.inline(&combine, &both)
    });
}

/// Has each kernel compute for itself what it reads of another, wherever `is_worth(reader, source)` holds. The source stays
/// if anything else needs it.
pub fn recompute(graph: &mut Graph, is_worth: &dyn Fn(&Op, &Op) -> bool) {
    fn visit(tensors: &[Tensor], block: &mut Block, is_worth: &dyn Fn(&Op, &Op) -> bool) {
        let mut makers = HashMap::new();
        for at in 0..block.ops.len() {
            let (earlier, [op, ..]) = block.ops.split_at_mut(at) else { continue };
            op.blocks_mut().into_iter().for_each(|inner| visit(tensors, inner, is_worth));
            let source = |op: &Op| {
                let mut sources = op.operands.iter().filter_map(|operand| Some(&earlier[*makers.get(operand)?]));
                sources.find(|source| can_absorb(op, source) && is_worth(op, source))
            };
            while let Some(source) = source(op) {
                absorb(tensors, op, source);
            }
            makers.extend(op.results.iter().map(|&result| (result, at)));
        }
    }
    visit(&graph.tensors, &mut graph.body, is_worth);
    tidy::remove_dead(&mut graph.body);
}

pub(crate) fn can_absorb(reader: &Op, source: &Op) -> bool {
    let (OpKind::Kernel(outer), OpKind::Kernel(inner)) = (&reader.kind, &source.kind) else { return false };
    inner.reduction.is_none()
        && reader.operands.len() + source.operands.len() <= MOST_OPERANDS + 1
        && outer.body.nodes.len() + inner.body.nodes.len() <= MOST_NODES
}

/// Makes two of a reshape that joins some dimensions and divides others. Only between them can a layout move from the
/// one to the other.
fn halve_reshapes(tensors: &mut Vec<Tensor>, block: &mut Block) {
    for mut op in std::mem::take(&mut block.ops) {
        op.blocks_mut().into_iter().for_each(|inner| halve_reshapes(tensors, inner));
        if op.kind == OpKind::Reshape {
            let cuts = |value: Value| -> BTreeSet<usize> {
                let shape = &tensors[value.0 as usize].shape;
                (0..=shape.len()).map(|dim| shape[..dim].iter().product()).collect()
            };
            let (from, to) = (cuts(op.operands[0]), cuts(op.results[0]));
            let common: Vec<_> = from.intersection(&to).collect();
            if (3..from.len().min(to.len())).contains(&common.len()) {
                let shape: Vec<_> = common.windows(2).map(|pair| pair[1] / pair[0]).collect();
                tensors.push(Tensor::new(tensors[op.results[0].0 as usize].element, shape));
                let joined = vec![Value(tensors.len() as u32 - 1)];
                block.ops.push(Op { results: joined.clone(), ..op.clone() });
                op.operands = joined;
            }
        }
        block.ops.push(op);
    }
}

/// Makes kernels read the sources of views, and loops what they never change, where those lie.
pub(crate) fn read_through_views(graph: &mut Graph) {
    tidy::hoist_loop_invariants(&mut graph.body);
    inline_views(&graph.tensors, &mut graph.body, &mut HashMap::new());
    skip_copies(&graph.tensors, &mut graph.body, &mut HashMap::new());
    tidy::remove_dead(&mut graph.body);
}

/// Replaces each read of a transpose, broadcast, splat or iota by what it stands for. `makers` holds those ops, and
/// reshapes, by result.
fn inline_views(tensors: &[Tensor], block: &mut Block, makers: &mut HashMap<Value, Op>) {
    for op in &mut block.ops {
        op.blocks_mut().into_iter().for_each(|inner| inline_views(tensors, inner, makers));
        if op.kind == OpKind::Reshape {
            simplify_reshape(tensors, op, makers);
        }
        if matches!(op.kind, OpKind::Kernel(_)) {
            let is_kernel = |maker: &&Op| matches!(maker.kind, OpKind::Kernel(_));
            while let Some(view) = op.operands.iter().find_map(|operand| makers.get(operand).filter(is_kernel)) {
                absorb(tensors, op, view);
            }
        }
        if op.kind == OpKind::Reshape || is_view(op) {
            makers.extend(op.results.iter().map(|&result| (result, op.clone())));
        }
    }
}

/// Has moves read the source of a view that changes nothing, such as one that drops a dimension of size 1 and adds it again.
fn skip_copies(tensors: &[Tensor], block: &mut Block, sources: &mut HashMap<Value, Value>) {
    for op in &mut block.ops {
        op.blocks_mut().into_iter().for_each(|inner| skip_copies(tensors, inner, sources));
        match (&op.kind, &op.operands[..], &op.results[..]) {
            (OpKind::Move(_), ..) => op.operands.iter_mut().for_each(|it| *it = *sources.get(it).unwrap_or(it)),
            (OpKind::Kernel(view), &[source], &[result]) if is_view(op) && view.body.nodes.len() == 1 => {
                let stays = |(dim, index): (usize, &Affine)| view.factors[dim] == 1 || index.as_factor() == Some(dim);
                let is_alike = tensors[source.0 as usize] == tensors[result.0 as usize];
                sources.extend((is_alike && view.reads[0].iter().enumerate().all(stays)).then_some((result, source)));
            }
            _ => {}
        }
    }
}

/// Whether an op is a kernel that computes nothing: a transpose, a broadcast, a splat or an iota.
pub fn is_view(op: &Op) -> bool {
    matches!(&op.kind, OpKind::Kernel(kernel) if kernel.reduction.is_none() && kernel.body.operations() == 0)
}

/// Skips an earlier reshape, and turns one that only adds or drops dimensions of size 1, or reads a splat, into a
/// kernel.
fn simplify_reshape(tensors: &[Tensor], op: &mut Op, makers: &HashMap<Value, Op>) {
    if let Some(earlier) = makers.get(&op.operands[0]).filter(|maker| maker.kind == OpKind::Reshape) {
        op.operands[0] = earlier.operands[0];
    }
    let (from, to) = (&tensors[op.operands[0].0 as usize], &tensors[op.results[0].0 as usize].shape);
    let uniform = makers.get(&op.operands[0]).is_some_and(|maker| match &maker.kind {
        OpKind::Kernel(kernel) => {
            kernel.reads.iter().flatten().all(|index| index.terms.is_empty())
                && !kernel.body.nodes.iter().any(|(node, _)| matches!(node, Node::Index(_)))
        }
        _ => false,
    });
    if !uniform && !from.shape.iter().filter(|&&size| size > 1).eq(to.iter().filter(|&&size| size > 1)) {
        return;
    }
    let mut factors = (0..to.len()).filter(|&factor| to[factor] > 1).map(Affine::factor);
    let index = |&size: &usize| if size == 1 || uniform { None } else { factors.next() }.unwrap_or_default();
    let reads = vec![from.shape.iter().map(index).collect()];
    let body = Body::build(&[from.element], |_, params| params.to_vec());
    op.kind = OpKind::Kernel(Kernel { factors: to.clone(), reads, body, reduction: None });
}

/// Whether an op is a long routine on the two words of a wide type, as f64's arithmetic is. Left alone, it has the code of others
/// of its kind, and can share theirs; merged, it would save a few cycles in a hundred.
fn is_wide_routine(op: &Op) -> bool {
    matches!(&op.kind, OpKind::Kernel(Kernel { body, .. })
        if body.operations() >= LEAST_ROUTINE && body.result_elements() == [Element::U32; 2])
}

fn fuse_block(tensors: &[Tensor], block: &mut Block) {
    let mut readers: HashMap<Value, BTreeSet<usize>> = HashMap::new();
    let mut maker = HashMap::new();
    for (at, op) in block.ops.iter_mut().enumerate() {
        op.blocks_mut().into_iter().for_each(|inner| fuse_block(tensors, inner));
        op.uses().into_iter().for_each(|value| _ = readers.entry(value).or_default().insert(at));
        maker.extend(op.results.iter().map(|&result| (result, at)));
    }
    block.results.iter().for_each(|&value| _ = readers.entry(value).or_default().insert(usize::MAX));

    let is_apart = Vec::from_iter(block.ops.iter().map(is_wide_routine));
    // From the end, so that the branches of a diamond have joined before their common source is considered.
    let mut absorbed = vec![false; block.ops.len()];
    for at in (0..block.ops.len()).rev() {
        let (earlier, [op, ..]) = block.ops.split_at_mut(at) else { continue };
        while !absorbed[at] && !is_apart[at] {
            let alone = |result| readers.get(result).is_none_or(|readers| readers.iter().all(|&other| other == at));
            let suitable = |&source: &usize| {
                !is_apart[source] && earlier[source].results.iter().all(alone) && pays(op, &earlier[source])
            };
            let Some(source) = op.operands.iter().filter_map(|v| maker.get(v).copied()).filter(suitable).max() else {
                break;
            };
            absorb(tensors, op, &earlier[source]);
            absorbed[source] = true;
            for operand in &earlier[source].operands {
                let readers = readers.entry(*operand).or_default();
                readers.remove(&source);
                readers.insert(at);
            }
        }
    }
}

/// Whether `reader` can take in `source` without computing anything twice.
pub(crate) fn pays(reader: &Op, source: &Op) -> bool {
    let (OpKind::Kernel(outer), OpKind::Kernel(inner)) = (&reader.kind, &source.kind) else { return false };
    let mut reads = reader.operands.iter().zip(&outer.reads).filter(|(value, _)| source.results.contains(value));
    let Some((_, read)) = reads.next() else { return false };
    let walked = |factor| read.iter().any(|index| index.as_factor() == Some(factor));
    let once = (0..outer.factors.len()).all(|factor| outer.factors[factor] == 1 || walked(factor));
    let whole = outer.factors.iter().product::<usize>() == inner.factors.iter().product::<usize>();
    can_absorb(reader, source) && once && whole && reads.all(|(_, other)| other == read)
}

/// Makes the kernel `reader` compute for itself what it read from the kernel `source`.
pub(crate) fn absorb(tensors: &[Tensor], reader: &mut Op, source: &Op) {
    let (OpKind::Kernel(outer), OpKind::Kernel(inner)) = (&mut reader.kind, &source.kind) else { return };
    let through = |read: &[Affine]| -> Vec<(Value, Vec<Affine>)> {
        let compose = |indices: &Vec<Affine>| indices.iter().map(|index| index.substitute(read)).collect();
        source.operands.iter().copied().zip(inner.reads.iter().map(compose)).collect()
    };
    let old: Vec<_> = reader.operands.iter().copied().zip(outer.reads.iter().cloned()).collect();
    let mut inputs = Vec::new();
    for (value, read) in &old {
        for input in if source.results.contains(value) { through(read) } else { vec![(*value, read.clone())] } {
            if !inputs.contains(&input) {
                inputs.push(input);
            }
        }
    }
    let elements: Vec<_> = inputs.iter().map(|(value, _)| tensors[value.0 as usize].element).collect();
    let fused = Body::build(&elements, |body, params| {
        let param = |input: &_| params[inputs.iter().position(|known| known == input).expect("listed above")];
        let mut supply = |input @ (value, read): &(Value, Vec<Affine>)| {
            let Some(result) = source.results.iter().position(|result| result == value) else { return param(input) };
            let args: Vec<_> = through(read).iter().map(param).collect();
            body.inline_with(&inner.body, &args, |body, factor| body.position(&read[factor]))[result]
        };
        let args: Vec<_> = old.iter().map(&mut supply).collect();
        body.inline(&outer.body, &args)
    });
    outer.body = fused.pruned();
    (reader.operands, outer.reads) = inputs.into_iter().unzip();
    if outer.reduction.is_none() && inner.body.operations() > outer.body.operations() / 2 {
        // A report should blame the line that does most of the work.
        reader.location = source.location.clone();
    }
}
