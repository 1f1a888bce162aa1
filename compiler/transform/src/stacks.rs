//! A stack holds like tensors of several layers, one in each row along its first dimension.

use waferc_ir::parts::Member;
use waferc_ir::{Boundary, Range, Value};

pub fn with_rows(shape: &[usize], rows: usize) -> Vec<usize> {
    [&[rows], &shape[1..]].concat()
}

/// The piece of a move that takes so many rows of a stack.
pub fn row_piece(shape: &[usize], first: usize, rows: usize) -> Vec<Range> {
    [Range::new(rows, first, 0)].into_iter().chain(shape[1..].iter().map(|&size| Range::new(size, 0, 0))).collect()
}

/// The port that is just this one value, among the ports of one side, and the value's place among their values.
pub fn sole_port(boundaries: &[Boundary], values: &[Value], value: Value) -> Option<(usize, usize)> {
    let at = values.iter().position(|&other| other == value).filter(|&at| !values[at + 1..].contains(&value))?;
    let port = (0..boundaries.len()).flat_map(|port| std::iter::repeat_n(port, boundaries[port].planes)).nth(at)?;
    (boundaries[port].planes == 1 && boundaries[port].port.shards.is_none()).then_some((port, at))
}

/// The name of the port that stacks these arrays.
pub fn parts_name(members: &[Member]) -> String {
    match members {
        [first, .., last] => format!("{}..{}", first.name, last.name),
        _ => members.iter().map(|member| member.name.as_str()).collect(),
    }
}
