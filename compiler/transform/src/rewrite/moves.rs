//! Rules of index arithmetic: moves, reshapes and transposes merge, and those that change nothing vanish.

use waferc_ir::{Affine, Body, Kernel, Move, Piece, Range, dist};

use super::window::{Form, Tree, View, Window};

/// Each piece is code of its own.
const MOST_PIECES: usize = 8;

pub fn rules(window: &Window, term: View) -> Vec<Tree> {
    let sources = |at: usize| window.terms(term.operands[at]);
    let over =
        |form, operands: &[_]| Tree::Op(form, term.result.clone(), operands.iter().copied().map(Tree::Class).collect());
    let is_alike = term.operands.len() == 1 && window.tensor(term.operands[0]) == term.result;
    let shape = &term.result.shape;
    match term.form {
        Form::Reshape if is_alike => vec![Tree::Class(term.operands[0])],
        Form::Reshape => sources(0)
            .filter(|inner| *inner.form == Form::Reshape)
            .map(|inner| over(Form::Reshape, inner.operands))
            .collect(),
        Form::Move(moved)
            if is_alike && (0..shape.len()).all(|dim| dist::keeps(&moved.pieces[0], shape, shape, dim)) =>
        {
            vec![Tree::Class(term.operands[0])]
        }
        Form::Move(outer) => {
            let merged = |at: usize, inner: View| {
                let Form::Move(source) = inner.form else { return None };
                let (moved, kept) = merge(outer, at, source)?;
                let operands = [
                    &term.operands[..at],
                    &Vec::from_iter(kept.iter().map(|&it| inner.operands[it])),
                    &term.operands[at + 1..],
                ];
                Some(over(Form::Move(moved), &operands.concat()))
            };
            (0..term.operands.len()).flat_map(|at| sources(at).filter_map(move |inner| merged(at, inner))).collect()
        }
        Form::Kernel(view) => {
            let folded = |inner: View| {
                let Form::Kernel(kernel) = inner.form else { return None };
                Some(over(Form::Kernel(transposed(kernel, view)?), inner.operands))
            };
            (0..term.operands.len().min(1)).flat_map(sources).filter_map(folded).collect()
        }
    }
}

/// `outer`, with its piece `at` read straight from the operands of the move that made it; and which of those it reads.
fn merge(outer: &Move, at: usize, inner: &Move) -> Option<(Move, Vec<usize>)> {
    // The inner fill would have to cover earlier pieces, or differ from the outer.
    let fills_agree = inner.fill.is_none() || at == 0 && outer.fill.is_none_or(|fill| Some(fill) == inner.fill);
    let is_dense =
        outer.pieces[at].iter().all(|it| it.from_step == 1) && inner.pieces.iter().flatten().all(|it| it.to_step == 1);
    let through = |(read, written): (&Range, &Range)| {
        let (first, end) = (read.from.max(written.to), (read.from + read.count).min(written.to + written.count));
        (first < end).then(|| Range {
            count: end - first,
            from: (written.from as i64 + (first - written.to) as i64 * written.from_step) as usize,
            from_step: written.from_step,
            to: read.to + (first - read.from) * read.to_step,
            to_step: read.to_step,
        })
    };
    // One far piece would drag all the others through the general exchange.
    (fills_agree && is_dense && (outer.pieces.len() == 1 || inner.pieces.len() == 1)).then_some(())?;
    let met = |(number, piece): (usize, &Piece)| {
        Some((number, outer.pieces[at].iter().zip(piece).map(through).collect::<Option<Piece>>()?))
    };
    let (kept, pieces): (Vec<_>, Vec<_>) = inner.pieces.iter().enumerate().filter_map(met).unzip();
    let pieces = [&outer.pieces[..at], &pieces, &outer.pieces[at + 1..]].concat();
    // A fill that nothing shows is dropped, so that a slice stays a slice.
    let elements = |piece: &Piece| piece.iter().map(|range| range.count).product::<usize>();
    let is_covered =
        pieces.iter().skip(at).take(kept.len()).any(|piece| elements(piece) == elements(&outer.pieces[at]));
    let fill = outer.fill.or(inner.fill.filter(|_| !is_covered));
    (1..=MOST_PIECES).contains(&pieces.len()).then_some((Move { fill, pieces }, kept))
}

/// The kernel that gives its results in the order in which `view` would put them.
fn transposed(kernel: &Kernel, view: &Kernel) -> Option<Kernel> {
    let (rank, [read]) = (kernel.rank(), &view.reads[..]) else { return None };
    let order: Vec<_> = read.iter().map(Affine::as_factor).collect::<Option<_>>()?;
    let is_copy = view.reduction.is_none() && view.body.nodes.len() == 1 && view.factors.len() == rank;
    let is_whole = |dim: usize| view.factors[order[dim]] == kernel.factors[dim] && !order[..dim].contains(&order[dim]);
    (is_copy && (0..rank).all(is_whole)).then_some(())?;
    let renamed: Vec<_> = order.into_iter().chain(rank..kernel.factors.len()).collect();
    let indices: Vec<_> = renamed.iter().copied().map(Affine::factor).collect();
    let body = Body::build(&Vec::from_iter(kernel.body.params()), |body, params| {
        body.inline_with(&kernel.body, params, |body, factor| body.index(renamed[factor]))
    });
    Some(Kernel {
        factors: [&view.factors, &kernel.factors[rank..]].concat(),
        reads: kernel.reads.iter().map(|read| read.iter().map(|index| index.substitute(&indices)).collect()).collect(),
        body,
        reduction: kernel.reduction.clone(),
    })
}
