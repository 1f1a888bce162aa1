//! Proves a schedule right, by running it on symbols.
//!
//! Each run of bytes holds a term: part of one rank's input, or a sum of terms. Every output must end as the sum of just
//! the inputs that the job names, each once. Rounds may be taken in step, because the two ends of each transfer post it in
//! the same round, and nothing in one kernel or group touches what another part of it writes. That also rules out a hang.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::job::Expected;
use crate::{Buffer, Job, Move, Network, Place, Round, Schedule, Transfer};

/// The byte at offset `n` of a run is that of the term at `at + n`. The first terms are the ranks' inputs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Symbol {
    term: usize,
    at: u64,
}

impl Symbol {
    fn plus(self, bytes: u64) -> Self {
        Self { at: self.at + bytes, ..self }
    }
}

type Runs = Vec<(u64, Symbol)>;
type Proof<T = ()> = Result<T, String>;

struct Prover {
    /// For each rank, the runs that have been written, by their starts.
    memories: Vec<BTreeMap<Place, (u64, Symbol)>>,
    /// For each rank, the bytes of each buffer.
    sizes: Vec<[u64; 3]>,
    sums: Vec<Vec<Symbol>>,
}

/// Proves a schedule right, or describes its first fault.
pub fn prove(network: &Network<'_>, job: &Job, schedule: &Schedule) -> Proof {
    let sizes = job.buffers().into_iter().map(|[input, output]| [input, output, schedule.scratch_bytes]).collect();
    let mut prover = Prover { memories: vec![BTreeMap::new(); job.ranks], sizes, sums: vec![Vec::new(); job.ranks] };
    for (number, round) in schedule.rounds.iter().enumerate() {
        is_routed(network, round)
            .and_then(|()| prover.round(round, job.grain))
            .map_err(|fault| format!("in round {number}, {fault}"))?;
    }
    job.expected().try_for_each(|expected| prover.holds(&expected))
}

fn is_routed(network: &Network<'_>, round: &Round) -> Proof {
    round.pairs().map(|pair| [pair[0].from, pair[0].to].map(|it| it as usize)).try_for_each(|[from, to]| match network
        .hop(from, to)
    {
        _ if network.rules.rail_only && network.crosses_rails(from, to) => {
            Err(format!("rank {from} sends to rank {to}, on another rail"))
        }
        None => Err(format!("rank {from} sends to rank {to}, and no route joins them")),
        Some(_) => Ok(()),
    })
}

/// Each access is a rank, a place, its bytes and whether it writes.
fn are_apart(mut accesses: Vec<(u32, Place, u64, bool)>) -> Proof {
    accesses.sort_unstable();
    // How far reads and writes have reached.
    let mut reached = [None; 2];
    for (rank, place, bytes, writes) in accesses {
        if reached[usize::from(!writes)..].iter().any(|&end| end > Some((rank, place))) {
            return Err(format!("rank {rank} uses {place:?} while it is written"));
        }
        reached[usize::from(writes)] = reached[usize::from(writes)].max(Some((rank, place.plus(bytes))));
    }
    Ok(())
}

impl Prover {
    fn round(&mut self, Round { moves, transfers, .. }: &Round, grain: u64) -> Proof {
        let of_move = |it: &Move| {
            let (rank, bytes) = (it.rank, it.bytes);
            Vec::from_iter(
                it.sources.iter().map(|&source| (rank, source, bytes, false)).chain([(rank, it.target, bytes, true)]),
            )
        };
        are_apart(moves.iter().flat_map(of_move).collect())?;
        for Move { rank, target, sources, bytes } in moves {
            if sources.len() > 1 && sources.iter().chain([target]).any(|place| (place.offset | bytes) % grain != 0) {
                return Err(format!("rank {rank} adds parts of elements into {target:?}"));
            }
            let terms =
                sources.iter().map(|&source| self.read(*rank as usize, source, *bytes)).collect::<Proof<_>>()?;
            let sum = self.add(terms);
            self.write(*rank as usize, *target, sum)?;
        }
        let of_transfer = |it: &Transfer| [(it.from, it.source, it.bytes, false), (it.to, it.target, it.bytes, true)];
        are_apart(transfers.iter().flat_map(of_transfer).collect())?;
        transfers
            .iter()
            .try_for_each(|it| self.write(it.to as usize, it.target, self.read(it.from as usize, it.source, it.bytes)?))
    }

    fn read(&self, rank: usize, mut place: Place, bytes: u64) -> Proof<Runs> {
        let (end, mut runs) = (place.offset + bytes, Vec::new());
        if place.buffer == Buffer::Input && end <= self.sizes[rank][0] {
            return Ok(vec![(bytes, Symbol { term: rank, at: place.offset })]);
        }
        while place.offset < end {
            let found =
                self.memories[rank].range(..=place).next_back().filter(|(start, run)| start.plus(run.0) > place);
            let (start, &(length, symbol)) = found.ok_or_else(|| format!("rank {rank} has nothing at {place:?}"))?;
            let taken = end.min(start.offset + length) - place.offset;
            runs.push((taken, symbol.plus(place.offset - start.offset)));
            place = place.plus(taken);
        }
        Ok(runs)
    }

    fn write(&mut self, rank: usize, mut place: Place, runs: Runs) -> Proof {
        let (end, memory) = (place.plus(runs.iter().map(|run| run.0).sum()), &mut self.memories[rank]);
        if place.buffer == Buffer::Input || end.offset > self.sizes[rank][place.buffer as usize] {
            return Err(format!("rank {rank} may not write from {place:?} to {}", end.offset));
        }
        while let Some((&start, &(length, symbol))) =
            memory.range(..end).next_back().filter(|(start, run)| start.plus(run.0) > place)
        {
            memory.remove(&start);
            memory.extend((start < place).then(|| (start, (place.offset - start.offset, symbol))));
            let passed = end.offset - start.offset;
            memory.extend((length > passed).then(|| (end, (length - passed, symbol.plus(passed)))));
        }
        for run in runs {
            memory.insert(place, run);
            place = place.plus(run.0);
        }
        Ok(())
    }

    /// The terms are equally long, and are cut wherever any of them is.
    fn add(&mut self, mut terms: Vec<Runs>) -> Runs {
        if terms.len() == 1 {
            return terms.swap_remove(0);
        }
        let mut sum = Vec::new();
        terms.iter_mut().for_each(|runs| runs.reverse());
        while let Some(bytes) = terms.iter().filter_map(|runs| Some(runs.last()?.0)).min() {
            let take = |runs: &mut Runs| {
                let (length, symbol) = runs.pop()?;
                runs.extend((length > bytes).then(|| (length - bytes, symbol.plus(bytes))));
                Some(symbol)
            };
            sum.push((bytes, Symbol { term: self.sums.len(), at: 0 }));
            self.sums.push(terms.iter_mut().filter_map(take).collect());
        }
        sum
    }

    fn holds(&self, Expected { places, bytes, terms }: &Expected) -> Proof {
        let (mut wanted, mut known) = (terms.clone(), FxHashSet::default());
        wanted.sort_unstable();
        for &(rank, offset) in places {
            let mut skipped = 0;
            for (length, symbol) in self.read(rank, Place { buffer: Buffer::Output, offset }, *bytes)? {
                let is_right = || {
                    self.inputs(symbol, wanted.len())
                        .into_iter()
                        .eq(wanted.iter().map(|&(rank, at)| (rank, at + skipped)))
                };
                if known.insert((symbol, skipped)) && !is_right() {
                    let found = self.inputs(symbol, 8);
                    return Err(format!(
                        "byte {} of the output of rank {rank} comes from the ranks and offsets {found:?}",
                        offset + skipped
                    ));
                }
                skipped += length;
            }
        }
        Ok(())
    }

    /// The ranks and offsets that a symbol sums, in order. It stops once there are more than `most`.
    fn inputs(&self, symbol: Symbol, most: usize) -> Vec<(usize, u64)> {
        let (mut open, mut inputs) = (vec![symbol], Vec::new());
        while let Some(Symbol { term, at }) = open.pop().filter(|_| inputs.len() <= most) {
            inputs.extend((term < self.memories.len()).then_some((term, at)));
            open.extend(self.sums[term].iter().map(|part| part.plus(at)));
        }
        inputs.sort_unstable();
        inputs
    }
}
