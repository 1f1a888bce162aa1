//! Moves bytes on a microthread, which cannot address them. Each thread that does has a buffer with a 16-bit word for each byte.
//!
//! A send fills the buffer as it starts, and a receive empties it when the program waits. Nothing else may touch those bytes in between.

use std::collections::{BTreeMap, BTreeSet};

use waferc_fabric::isa::{Field, Lane, Place};

use super::Program;
use super::vectors::Case;
use crate::Refusal;
use crate::analysis::streams::{DIMS, Port, Value};
use crate::text::joined;

#[derive(Default)]
pub struct Staging {
    /// By thread: the most bytes that it is known to move, whether it may move more, and an instruction that does.
    needs: BTreeMap<u8, (usize, bool, usize)>,
    receivers: BTreeSet<usize>,
}

impl Staging {
    /// What a thread's task does once it has ended.
    pub fn finish(&self, thread: usize) -> Option<String> {
        self.receivers.contains(&thread).then(|| format!("unstage(&staged{thread}, &parked{thread});"))
    }
}

impl Program<'_> {
    pub(super) fn stage(&mut self, case @ &Case { at, dst, .. }: &Case, thread: u8) {
        let (Place::Stream(sink), source, total) = (dst, case.sources[0], self.total(case)) else { return };
        let is_memory = |place| matches!(place, Place::Stream(desc) if case.port(desc) == Port::Memory);
        let mut place = |place| match place {
            _ if is_memory(place) => format!("staged_row(&staged{thread}, {total})"),
            Place::Stream(desc) => self.descriptor(case, desc, Lane::U16),
            Place::Reg(reg) => format!("@as(u16, {} & 0xff)", self.register(reg)),
        };
        let arguments = vec![place(dst), place(source)];
        if is_memory(dst) || is_memory(source) {
            let length = |length: &(Field, Value)| {
                if let Value::Known(length) = length.1 { Some(length as usize) } else { None }
            };
            let known: Option<usize> = self.lengths(case).1.iter().map(length).product();
            let need = self.staging.needs.entry(thread).or_insert((0, false, at));
            *need = (need.0.max(known.unwrap_or(0)), need.1 || known.is_none(), need.2);
            known.is_none().then(|| self.out.line(format!("@assert({total} <= staged{thread}_length);")));
        }
        match source {
            Place::Stream(desc) if is_memory(source) => {
                let line =
                    format!("staged{thread}[@as(u16, index)] = @as(u16, load_u8({}));", self.address(at, desc, 1));
                self.each_element(&total, &[], &[line]);
            }
            _ if is_memory(dst) => {
                let rank = self.stream(at, sink).rank();
                let mut field = |dim: u8, field| if dim < rank { self.field(at, sink, field) } else { "1".into() };
                let shape = Vec::from_iter(
                    (0..DIMS).flat_map(|dim| [field(dim, Field::Length(dim)), field(dim, Field::Stride(dim))]),
                );
                let line = format!("park(&parked{thread}, {}, {});", self.field(at, sink, Field::Base), joined(shape));
                self.out.line(line);
                self.staging.receivers.insert(thread.into());
            }
            _ => {}
        }
        self.start("mov16", arguments, Some(thread));
    }

    /// A buffer for lengths that only the PE knows is as long as the region's largest, or takes its share of what SRAM is left.
    pub(super) fn declare_staging(&mut self) -> Result<(), Refusal> {
        let (needs, room) =
            (&self.staging.needs, (u64::from(self.target.sram_bytes) - self.region.sram_bytes()) as usize / 2);
        let Some(spare) = room.checked_sub(needs.values().map(|need| need.0).sum()) else {
            let at = needs.values().max().map_or(0, |need| need.2);
            let cause = "sends bytes on a microthread, and the buffer that CSL needs for that does not fit in SRAM";
            return Err(self.refusal(at, cause, "use a larger --region, or 16-bit elements"));
        };
        let largest = self.region.buffers.iter().map(|buffer| buffer.bytes as usize).max().unwrap_or(0);
        for (thread, &(known, may_be_more, _)) in needs {
            let length = if may_be_more { largest.clamp(known, known + spare / needs.len()) } else { known }.max(1);
            self.library.declare(format!("const staged{thread}_length = {length};"));
            self.library.declare(format!("var staged{thread} = @zeros([staged{thread}_length]u16);"));
            self.library.declare(format!("var parked{thread} = @zeros([9]i32);"));
        }
        Ok(())
    }
}
