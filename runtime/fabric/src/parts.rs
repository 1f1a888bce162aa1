//! How the ports that regions hold make up the arrays that a caller passes and gets back.
//!
//! Most are one and the same. A loop over layers holds the like arrays of all its layers as one stack, and a loop that is
//! cut into stages divides an array's rows among them. Replicas divide the rows of their data, and each has a copy of the weights. And a port may have several dimensions for one of its array's.

use std::ops::Range;

use crate::array::Port;
pub use crate::array::{Member, Part};
use crate::layout::Layout;

/// One of the caller's arrays.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Whole {
    pub port: Port,
    /// Together they are its bytes, in order. Those of a weight may come several times.
    pub pieces: Vec<Piece>,
}

/// Some of an array's bytes: all of a port's tensor, or one row of a stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// The number of the port.
    pub holder: usize,
    pub row: Option<usize>,
    /// Where it starts in the caller's array, in bytes.
    pub offset: usize,
}

impl Port {
    /// Whether a call may leave `result` where this argument lay, for the next call to find.
    pub fn becomes(&self, result: &Self) -> bool {
        let follows = match (&self.part, &result.part) {
            (Part::Stack(old), Part::Stack(new)) => {
                old.iter().map(|member| member.donated.as_ref()).eq(new.iter().map(|member| Some(&member.name)))
            }
            (old, new) => old == new && self.donated.as_ref() == Some(&result.name),
        };
        follows
            && !self.weight
            && (self.element, &self.shape, &self.shards) == (result.element, &result.shape, &result.shards)
            && self.joined == result.joined
    }

    /// The bytes of one index of dimension 0.
    pub fn row_bytes(&self) -> usize {
        self.shape.iter().skip(1).product::<usize>() * self.element.bytes()
    }

    /// Whether it agrees with itself about what it is part of.
    pub fn is_sound_part(&self) -> bool {
        let rows = self.shape.first().copied().filter(|_| self.shards.is_none() && !self.shape.contains(&0));
        let joinable = 1 + usize::from(self.part != Part::Whole)..rows.map_or(0, |_| self.shape.len());
        if !self.joined.is_sorted_by(|a, b| a < b) || !self.joined.iter().all(|dim| joinable.contains(dim)) {
            return false;
        }
        match &self.part {
            Part::Whole => true,
            Part::Rows { first, total } => {
                rows.is_some_and(|rows| first.saturating_add(rows) <= *total && *total < 1 << 31)
            }
            Part::Stack(members) => rows == Some(members.len()),
        }
    }

    /// Whether the host can load or read a sound port in this layout.
    ///
    /// It takes the rows of a stack one by one. And unless it is a weight, each of the caller's dimensions must lie in blocks,
    /// as when the outermost of its parts is split; or cyclically, as when the innermost is split into single elements.
    pub fn admits(&self, layout: Layout) -> bool {
        let is_plain = |dims: &Range<usize>| {
            let dims = Vec::from_iter(dims.clone().filter(|&dim| self.shape[dim] > 1));
            match Vec::from_iter(dims.iter().copied().filter(|&dim| layout.is_split(dim)))[..] {
                [] => true,
                [dim] => dim == dims[0] || dim == dims[dims.len() - 1] && layout.extent(dim, self.shape[dim]) == 1,
                _ => false,
            }
        };
        let keeps_rows = !layout.is_split(0) && layout.order.listed().is_none_or(|dims| dims[0] == 0);
        (keeps_rows || !matches!(self.part, Part::Stack(_)))
            && (self.weight || self.joined.is_empty() || self.callers_dims().iter().all(is_plain))
    }

    /// Its own dimensions for each of the caller's.
    fn callers_dims(&self) -> Vec<Range<usize>> {
        let edges = Vec::from_iter((0..=self.shape.len()).filter(|dim| !self.joined.contains(dim)));
        edges.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    fn with_callers_shape(&self) -> Self {
        let shape = self.callers_dims().into_iter().map(|dims| self.shape[dims].iter().product()).collect();
        Self { shape, joined: Vec::new(), ..self.clone() }
    }
}

/// The caller's arrays, from the sound ports of one side of a program; unless some are missing, or there twice.
pub fn wholes<'a>(ports: impl IntoIterator<Item = &'a Port>) -> Result<Vec<Whole>, String> {
    let (mut plain, mut stacked) = (Vec::<Whole>::new(), Vec::<(usize, Whole)>::new());
    // The row that comes next, while an array lacks some.
    let (mut next, mut last) = (None, None);
    for (holder, port) in ports.into_iter().map(Port::with_callers_shape).enumerate() {
        // A weight's port that repeats the one before it is a further copy.
        if last.replace(port.clone()).is_some_and(|last| port.weight && !port.streamed && last == port) {
            let holders: Vec<&mut Whole> = match &port.part {
                Part::Stack(members) => stacked.iter_mut().rev().take(members.len()).map(|it| &mut it.1).collect(),
                _ => plain.last_mut().into_iter().collect(),
            };
            holders.into_iter().for_each(|it| it.pieces.extend(it.pieces.last().map(|&last| Piece { holder, ..last })));
            continue;
        }
        let whole = |shape: Vec<usize>| Port { shape, part: Part::Whole, ..port.clone() };
        let piece = Piece { holder, row: None, offset: 0 };
        match (&port.part, next) {
            (Part::Whole, None) => plain.push(Whole { port: port.clone(), pieces: vec![piece] }),
            (&Part::Rows { first, total }, _) if first == next.unwrap_or(0) => {
                let port_of_all = whole([&[total], &port.shape[1..]].concat());
                if first == 0 {
                    plain.push(Whole { port: port_of_all.clone(), pieces: Vec::new() });
                }
                let array = plain.last_mut().filter(|array| array.port == port_of_all);
                let array = array.ok_or_else(|| format!("the rows of `{}` do not agree", port.name))?;
                array.pieces.push(Piece { offset: first * port.row_bytes(), ..piece });
                next = Some(first + port.shape[0]).filter(|&end| end < total);
            }
            (Part::Stack(members), None) => {
                let each = whole(port.shape[1..].to_vec());
                for (row, Member { position, name, donated }) in members.iter().cloned().enumerate() {
                    let (port, pieces) =
                        (Port { name, donated, ..each.clone() }, vec![Piece { row: Some(row), ..piece }]);
                    stacked.push((position, Whole { port, pieces }));
                }
            }
            _ => return Err(format!("rows are missing before `{}`", port.name)),
        }
    }
    if let (Some(row), Some(last)) = (next, plain.last()) {
        return Err(format!("the rows of `{}` are missing from {row} on", last.port.name));
    }
    stacked.sort_by_key(|member| member.0);
    let (mut all, mut plain) = (Vec::new(), plain.into_iter());
    for (position, member) in stacked {
        all.extend(plain.by_ref().take(position.saturating_sub(all.len())));
        if all.len() != position {
            return Err(format!("`{}` cannot have the position {position}", member.port.name));
        }
        all.push(member);
    }
    Ok(all.into_iter().chain(plain).collect())
}
