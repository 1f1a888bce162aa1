//! Gives a multicast's chunks their places in memory, and so makes it a schedule.
//!
//! A chunk goes straight to its place in the output, and a relay that has no such place keeps it in scratch. If a
//! schedule is packed, the chunks that one rank sends another in a round are first copied end to end, and go as one
//! message.

use rustc_hash::FxHashMap;

use super::{ALIGNMENT, Multicast, Send, pairs};
use crate::{Buffer, Job, Move, Place, Round, Schedule, Transfer};

struct Lowering<'a> {
    job: &'a Job,
    multicast: &'a Multicast,
    is_packed: bool,
    /// The scratch that each rank has used.
    used: Vec<u64>,
    rounds: Vec<Round>,
}

pub fn lower(job: &Job, multicast: &Multicast, is_packed: bool) -> Schedule {
    let mut lowering = Lowering { job, multicast, is_packed, used: vec![0; job.ranks], rounds: Vec::new() };
    job.kind.reduces().then(|| lowering.reduce());
    job.kind.spreads().then(|| lowering.spread());
    lowering.rounds.retain(|round| !round.moves.is_empty() || !round.transfers.is_empty());
    Schedule { rounds: lowering.rounds, scratch_bytes: lowering.used.into_iter().max().unwrap_or(0) }
}

impl Lowering<'_> {
    fn bytes(&self, chunk: u32) -> u64 {
        self.multicast.chunks[chunk as usize].bytes
    }

    fn replica(&self, buffer: Buffer, rank: u32, chunk: u32) -> Option<Place> {
        let chunk = &self.multicast.chunks[chunk as usize];
        Some(Place {
            buffer,
            offset: self.job.replica(&self.job.segments[chunk.segment], rank as usize)? + chunk.offset,
        })
    }

    /// The origin of a chunk, and its place there.
    fn start(&self, chunk: u32) -> (u32, Place) {
        let (chunk, segments) = (&self.multicast.chunks[chunk as usize], &self.job.segments);
        (segments[chunk.segment].origin as u32, self.job.start(&segments[chunk.segment]).plus(chunk.offset))
    }

    fn scratch(&mut self, rank: u32, bytes: u64) -> Place {
        let offset = self.used[rank as usize].next_multiple_of(ALIGNMENT);
        self.used[rank as usize] = offset + bytes;
        Place { buffer: Buffer::Scratch, offset }
    }

    /// Allocates scratch in which a pair's chunks lie end to end, and returns the place of each.
    fn bundle(&mut self, rank: u32, sends: &[Send]) -> Vec<Place> {
        let mut next = self.scratch(rank, sends.iter().map(|it| self.bytes(it.chunk)).sum());
        sends.iter().map(|it| (next, next = next.plus(self.bytes(it.chunk))).0).collect()
    }

    fn spread(&mut self) {
        // `away` holds the chunks that are not at their places in the output, and `round` the copies that put them
        // there.
        let (mut away, mut round) = (FxHashMap::default(), Round::default());
        for chunk in 0..self.multicast.chunks.len() as u32 {
            let ((rank, place), bytes) = (self.start(chunk), self.bytes(chunk));
            away.insert((rank, chunk), place);
            self.replica(Buffer::Output, rank, chunk)
                .into_iter()
                .for_each(|target| round.push_move(Move { rank, target, sources: vec![place], bytes }));
        }
        for sends in &self.multicast.rounds {
            let mut next = Round::default();
            for sends in pairs(sends) {
                let (Send { from, to, .. }, packs) = (sends[0], self.is_packed && sends.len() > 1);
                let bundles = packs.then(|| [from, to].map(|rank| self.bundle(rank, sends)));
                for (at, &Send { chunk, .. }) in sends.iter().enumerate() {
                    let (bytes, replica) = (self.bytes(chunk), self.replica(Buffer::Output, to, chunk));
                    let held = away
                        .get(&(from, chunk))
                        .copied()
                        .or_else(|| self.replica(Buffer::Output, from, chunk))
                        .expect("its sender has it");
                    let [source, target] = match &bundles {
                        Some([sent, received]) => [sent[at], received[at]],
                        None => [held, replica.unwrap_or_else(|| self.scratch(to, bytes))],
                    };
                    (source != held)
                        .then(|| round.push_move(Move { rank: from, target: source, sources: vec![held], bytes }));
                    round.send(Transfer { from, to, source, target, bytes });
                    round.chunks.push([from, to, chunk]);
                    if replica != Some(target) {
                        away.insert((to, chunk), target);
                        replica.into_iter().for_each(|replica| {
                            next.push_move(Move { rank: to, target: replica, sources: vec![target], bytes })
                        });
                    }
                }
            }
            self.rounds.push(std::mem::replace(&mut round, next));
        }
        self.rounds.push(round);
    }

    /// A rank adds its own term, and then the others in the order in which they came.
    fn reduce(&mut self) {
        let mut arrived = FxHashMap::<(u32, u32), Vec<Place>>::default();
        let terms = |this: &Self, arrived: &mut FxHashMap<_, _>, rank, chunk| {
            Vec::from_iter(
                this.replica(Buffer::Input, rank, chunk)
                    .into_iter()
                    .chain(arrived.remove(&(rank, chunk)).unwrap_or_default()),
            )
        };
        for sends in self.multicast.rounds.iter().rev() {
            let (mut round, mut sends) =
                (Round::default(), Vec::from_iter(sends.iter().map(|it| Send { from: it.to, to: it.from, ..*it })));
            sends.sort_unstable();
            for sends in pairs(&sends) {
                let Send { from, to, .. } = sends[0];
                let sums: Vec<Vec<Place>> = sends.iter().map(|it| terms(self, &mut arrived, from, it.chunk)).collect();
                let packs = self.is_packed && sends.len() > 1 || sums.iter().any(|sources| sources.len() > 1);
                let (sent, received) = (packs.then(|| self.bundle(from, sends)), self.bundle(to, sends));
                for (at, (sources, &Send { chunk, .. })) in sums.into_iter().zip(sends).enumerate() {
                    let (bytes, source) = (self.bytes(chunk), sent.as_ref().map_or(sources[0], |sent| sent[at]));
                    round.push_move(Move { rank: from, target: source, sources, bytes });
                    round.send(Transfer { from, to, source, target: received[at], bytes });
                    round.chunks.push([from, to, chunk]);
                    arrived.entry((to, chunk)).or_default().push(received[at]);
                }
            }
            self.rounds.push(round);
        }
        let mut round = Round::default();
        for chunk in 0..self.multicast.chunks.len() as u32 {
            let (rank, target) = self.start(chunk);
            round.push_move(Move {
                rank,
                target,
                sources: terms(self, &mut arrived, rank, chunk),
                bytes: self.bytes(chunk),
            });
        }
        self.rounds.push(round);
    }
}
