//! Gives each device the data of some other: by a move where the pattern is regular, else by a gather.

use waferc_ir::{Address, Array, Builder, Element, OpKind, Range, Start, Tensor, Value};

/// Each piece of a move has code of its own, so beyond this many a table is shorter.
const MOST_PIECES: usize = 16;
/// How many later devices are tried as the second of a run.
const LOOKAHEAD: usize = 64;

/// Device `d` of the result holds what `sources[d]` does, or zeros.
pub fn select_devices(builder: &mut Builder, operand: Value, sources: &[Option<usize>]) -> Value {
    let (element, shape) = (builder.element(operand), builder.shape(operand));
    let piece = |devices: Range| {
        let local = shape[1..].iter().map(|&size| Range::new(size, 0, 0));
        (operand, [devices].into_iter().chain(local).collect())
    };
    let fill = sources.contains(&None).then_some(0);
    // Runs that only slide go from neighbour to neighbour, so they win a tie.
    match [true, false].into_iter().filter_map(|slides| runs(sources, slides)).min_by_key(Vec::len) {
        Some(runs) if runs.is_empty() => builder.splat(element, &shape, 0),
        Some(runs) => builder.assemble(&shape, fill, runs.into_iter().map(piece).collect()),
        None => {
            let devices = shape[0];
            let padded = [&[devices + 1], &shape[1..]].concat();
            let table =
                fill.map_or(operand, |_| builder.assemble(&padded, fill, vec![piece(Range::new(devices, 0, 0))]));
            let starts = sources.iter().map(|source| source.unwrap_or(devices) as u64);
            let starts = builder.constant(Array::from_bits(Element::I32, vec![devices], starts));
            let mut addresses: Vec<_> = (0..shape.len()).map(|f| Address { start: None, factor: Some(f) }).collect();
            addresses[0] = Address { start: Some(Start { factors: vec![0] }), factor: None };
            builder.op(OpKind::Gather(addresses), &[table, starts], vec![Tensor::new(element, shape.clone())])[0]
        }
    }
}

/// Covers the transfers with arithmetic runs, greedily, if a few are enough.
fn runs(sources: &[Option<usize>], slides: bool) -> Option<Vec<Range>> {
    let (mut left, mut runs) = (sources.to_vec(), Vec::new());
    while let Some((to, from)) = left.iter().enumerate().find_map(|(to, from)| Some((to, (*from)?))) {
        if runs.len() == MOST_PIECES {
            return None;
        }
        let run = |to_step: usize| {
            let from_step = left.get(to + to_step).copied()?? as i64 - from as i64;
            let follows = |&(at, source): &(usize, &Option<usize>)| {
                source.is_some_and(|source| source as i64 == from as i64 + at as i64 * from_step)
            };
            let count = left[to..].iter().step_by(to_step).enumerate().take_while(follows).count();
            (if slides { (from_step, to_step) == (1, 1) } else { from_step != 0 }).then_some(Range {
                count,
                from,
                from_step,
                to,
                to_step,
            })
        };
        let longest = (1..=LOOKAHEAD).rev().filter_map(run).max_by_key(|run| run.count);
        let run = longest.unwrap_or(Range::new(1, from, to));
        (0..run.count).for_each(|at| left[to + at * run.to_step] = None);
        runs.push(run);
    }
    Some(runs)
}
