//! Which channels carry 16-bit elements two to a word.
//!
//! A transfer of an odd length ends in half a word of padding, which the other end drops only if its own transfer ends
//! there too. So elements are paired only where that is certain, and otherwise take a word each. Either way a channel is a
//! plain sequence of elements, however its ends cut it.

use std::collections::{HashMap, HashSet};

use waferc_ir::spatial::{Action, Definitions, Local, Spatial, Statement};

use super::streams::operation;

/// The channels on which a 16-bit element takes a word of its own.
pub fn unpaired(kernel: &Spatial, known: &Definitions) -> HashSet<Local> {
    let mut channels = HashMap::<Local, Vec<Length>>::new();
    kernel.body.walk(0, &mut |statement, _| {
        for (channel, length) in narrow_transfers(kernel, known, statement) {
            channels.entry(channel).or_default().push(length);
        }
    });
    let is_paired = |lengths: &[Length]| {
        lengths.iter().all(|it| it.is_even)
            || lengths.iter().all(|it| it.fixed.is_some() && it.fixed == lengths[0].fixed)
    };
    channels.into_iter().filter(|(_, lengths)| !is_paired(lengths)).map(|(channel, _)| channel).collect()
}

/// What is certain of a transfer's count of elements.
#[derive(Clone, Copy)]
struct Length {
    fixed: Option<i64>,
    is_even: bool,
}

fn narrow_transfers(kernel: &Spatial, known: &Definitions, statement: &Statement) -> Vec<(Local, Length)> {
    let Statement { action, operands, results, .. } = statement;
    let bytes = |at: usize| match action {
        Action::Send => kernel.locals[operands[0].0].map(|number| number.bytes()),
        Action::Receive => kernel.locals[results[0].0].map(|number| number.bytes()),
        Action::Share => known.memory(operands[0]).map(|memory| memory.tensor.element.bytes()),
        Action::Map { .. } | Action::Fold(_) => operation(kernel, known, statement)
            .map(|op| if at + 1 == operands.len() { op.to } else { op.source_lane(at) }.bytes()),
        _ => None,
    };
    let mut counts = operands.iter().filter_map(|&operand| known.extent(operand)).flatten().map(|range| range[1]);
    let length = match action {
        Action::Send | Action::Receive => Length { fixed: Some(1), is_even: false },
        _ => Length {
            fixed: operands.iter().find_map(|&operand| known.elements(operand)),
            is_even: counts.any(|count| count.is_some_and(|count| count % 2 == 0)),
        },
    };
    let is_narrow = |&(at, &operand): &(usize, &Local)| known.channel(operand).is_some() && bytes(at) == Some(2);
    operands.iter().enumerate().filter(is_narrow).map(|(_, &channel)| (channel, length)).collect()
}
