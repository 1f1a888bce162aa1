//! Sends words from one PE to all the others of a line or a rectangle. Routers copy them, so it takes one colour.

use std::ops::Range;

use waferc_fabric::isa::{Condition, Desc, Lane, Stream};
use waferc_fabric::routing::{Direction, Route};
use waferc_ir::Axis;

use super::line::{Cells, Strand, backward, forward};
use super::wiring::Ends;
use crate::asm::{Asm, Val};

/// A stretch of an axis on which routes are alike: where words come from, and where they go on to.
type Stretch = (Range<usize>, Option<Direction>, Vec<Direction>);

/// The stretches of an axis, for words that start on `source`.
fn stretches(axis: Axis, source: Range<usize>, length: usize) -> Vec<Stretch> {
    let (ahead, back) = (forward(axis), backward(axis));
    let both = [(back, source.start > 0), (ahead, source.end < length)];
    let mut stretches = vec![(source.clone(), None, both.iter().filter(|way| way.1).map(|way| way.0).collect())];
    if source.start > 0 {
        stretches.extend([(0..1, Some(ahead), vec![]), (1..source.start, Some(ahead), vec![back])]);
    }
    if source.end < length {
        stretches.extend([(source.end..length - 1, Some(back), vec![ahead]), (length - 1..length, Some(back), vec![])]);
    }
    stretches.retain(|(positions, ..)| !positions.is_empty());
    stretches
}

/// Routes from `sources` along their rows, and from those along the columns, to the edges of a rectangle of `size`.
/// Along each axis the sources are one PE or, for lines that are each on their own, all.
pub fn strand(sources: Cells, size: [usize; 2]) -> Strand {
    let [columns, rows] = Axis::BOTH.map(|axis| stretches(axis, sources[axis as usize].clone(), size[axis as usize]));
    let mut strand = Vec::new();
    for (xs, along_row, row_outputs) in &columns {
        for (ys, along_column, column_outputs) in &rows {
            let input = along_column.or(*along_row);
            let sideways = row_outputs.iter().filter(|_| along_column.is_none());
            let outputs = column_outputs.iter().chain(sideways).copied().chain(input.map(|_| Direction::Ramp));
            strand.push(([xs.clone(), ys.clone()], Route::fixed(input.unwrap_or(Direction::Ramp), outputs)));
        }
    }
    strand
}

/// PEs whose positions are all as `source` pairs them send the words at `address`, and the others store them there.
pub fn write(asm: &mut Asm, ends: Ends, source: &[(Val, Val)], address: Val, words: Val) {
    let (memory, others, done) = (asm.open(Desc(0), Stream::Memory(address), words), asm.label(), asm.label());
    source.iter().for_each(|&(position, wanted)| asm.branch(Condition::Ne, position, wanted, others));
    let output = asm.open(Desc(2), ends.leaving(false), words);
    asm.copy(Lane::U32, output, memory);
    asm.jump(done);
    asm.place(others);
    let input = asm.open(Desc(1), ends.arriving(false), words);
    asm.copy(Lane::U32, memory, input);
    asm.place(done);
}
