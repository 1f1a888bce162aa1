//! Makes schedules.
//!
//! For segments, a generator says which rank sends which chunk to which in each round. That is a [`Multicast`], in
//! which a chunk reaches each rank once, and so crosses each link once. Run backward, with each relay adding what it
//! receives, a multicast is a reduction. So one generator serves a broadcast and a reduce, an all-gather and a
//! reduce-scatter, a dispatch and a combine, and with both halves an all-reduce. Messages take the paths that the
//! run-time planner gives them.

mod greedy;
mod lower;
pub mod paths;
mod rails;

use crate::job::Replicas;
use crate::{Job, Network};

pub use self::greedy::greedy;
pub use self::lower::lower;
pub use self::rails::{along_rails, direct, shortest};

/// Chunks start at multiples of this, where they can, for the sake of wide loads.
const ALIGNMENT: u64 = 16;

#[derive(Clone, Copy, Debug)]
struct Chunk {
    segment: usize,
    /// The offset in its segment.
    offset: u64,
    bytes: u64,
    /// The round in which the chunk should be sent first, and its index among the chunks of that segment and round.
    phase: usize,
    lane: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Send {
    from: u32,
    to: u32,
    chunk: u32,
}

#[derive(Clone, Debug)]
pub struct Multicast {
    chunks: Vec<Chunk>,
    rounds: Vec<Vec<Send>>,
}

impl Multicast {
    /// Cuts each segment of a group into `lanes` chunks for each of `phases`. Tokens stay whole, and each source's
    /// tokens are divided among the phases. The last phase gets a third as many, because nothing overlaps its fan-out.
    fn new(job: &Job, phases: usize, lanes: usize) -> Self {
        let (mut chunks, mut first) = (Vec::new(), 0);
        for own in job.segments.chunk_by(|a, b| a.origin == b.origin) {
            for (at, segment) in own.iter().enumerate() {
                let (is_token, unit) = (matches!(segment.replicas, Replicas::Each(_)), ALIGNMENT.max(job.grain));
                let count = if is_token { 1 } else { (phases * lanes).min(segment.bytes.div_ceil(unit) as usize) };
                let start =
                    |part: usize| (segment.bytes.div_ceil(unit) * part as u64 / count as u64 * unit).min(segment.bytes);
                let phase = |part: usize| if is_token { at * (3 * phases - 2) / own.len() / 3 } else { part / lanes };
                let chunk = |part| Chunk {
                    segment: first + at,
                    offset: start(part),
                    bytes: start(part + 1) - start(part),
                    phase: phase(part),
                    lane: part % lanes,
                };
                chunks.extend((0..count).map(chunk));
            }
            first += own.len();
        }
        Self { chunks, rounds: Vec::new() }
    }

    fn send(&mut self, round: usize, [from, to]: [usize; 2], chunk: usize) {
        self.rounds.resize_with(self.rounds.len().max(round + 1), Vec::new);
        self.rounds[round].push(Send { from: from as u32, to: to as u32, chunk: chunk as u32 });
    }

    /// Sorts each round. Returns `None` if some pair of ranks has no hop.
    fn finish(mut self, network: &Network<'_>) -> Option<Self> {
        self.rounds.iter_mut().for_each(|round| round.sort_unstable());
        let mut known = vec![false; network.ranks().pow(2)];
        let mut has_hop = |&Send { from, to, .. }: &Send| {
            let [from, to] = [from as usize, to as usize];
            std::mem::replace(&mut known[from * network.ranks() + to], true) || network.hop(from, to).is_some()
        };
        self.rounds.iter().flatten().all(&mut has_hop).then_some(self)
    }

    /// The most chunks that one rank sends another in a round.
    pub fn most_chunks(&self) -> usize {
        self.rounds.iter().flat_map(|round| pairs(round)).map(<[Send]>::len).max().unwrap_or(0)
    }
}

fn pairs(round: &[Send]) -> impl Iterator<Item = &[Send]> {
    round.chunk_by(|a, b| (a.from, a.to) == (b.from, b.to))
}
