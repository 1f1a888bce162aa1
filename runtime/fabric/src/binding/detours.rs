//! What spare wires, relays and seams add to the links of a region.

use super::Binding;
use crate::target::Target;

/// Pairs are along x and along y. A link is that between two logical neighbours, with any relays on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Detours {
    /// The physical links that are spare wires.
    pub spare_links: u64,
    /// The PEs that its rows pass over, dead or alive.
    pub skipped_pes: u64,
    /// The cycles beyond a plain hop: of all the links of the worst line, and of the slowest link.
    pub worst_line: [u64; 2],
    pub worst_link: [u64; 2],
}

impl Binding {
    /// The binding is valid for a region of this width.
    pub fn detours(&self, width: u32, target: &Target) -> Detours {
        let mut all = Detours::default();
        if target.seam_cycles == 0 && self.relays.is_empty() && self.rows.iter().all(|row| row[..] == self.rows[0][..1])
        {
            return all;
        }
        let hop = u64::from(target.hop_cycles);
        let cycles = |from: [u32; 2], to: [u32; 2]| u64::from(target.link_cycles(from, to));
        // For each column: its position in the row above, its cycles since the last row that computes, and its extra cycles so far.
        let mut columns = vec![(0, 0, 0); width as usize];
        for (row, [_, y, across, _]) in (0..).zip(self.spans(width)) {
            let (own, computes) = (Vec::from_iter(self.columns(row, width)), !self.is_relay_row(row));
            all.skipped_pes += u64::from(across - width);
            for (&x, (north, link, line)) in own.iter().zip(&mut columns) {
                if row > 0 {
                    *link += cycles([*north, y - 1], [x, y]);
                    all.spare_links += u64::from(x != *north);
                }
                if row > 0 && computes {
                    let extra = std::mem::take(link) - hop;
                    (*line, all.worst_link[1]) = (*line + extra, all.worst_link[1].max(extra));
                }
                *north = x;
            }
            let mut line = 0;
            for &[west, east] in own.array_windows().filter(|_| computes) {
                let relays = if west + 1 < east { self.relays.between([west, east], y) } else { &[] };
                let (mut from, mut link) = ([west, y], 0);
                for &to in relays.iter().chain([&[east, y]]) {
                    all.spare_links += u64::from(from[0] + 1 < to[0]);
                    (from, link) = (to, link + cycles(from, to));
                }
                (line, all.worst_link[0]) = (line + link - hop, all.worst_link[0].max(link - hop));
            }
            all.worst_line[0] = all.worst_line[0].max(line);
        }
        all.worst_line[1] = columns.iter().map(|column| column.2).max().unwrap_or(0);
        all.skipped_pes -= self.relays.across.len() as u64;
        all
    }
}
