//! The schedules that a program follows, as the tables that `runtime/schedule.cu` reads.
//!
//! A table is words of 64 bits. It starts with the place in it of each rank's part, which is the count of its rounds and then
//! each: the counts of its moves and of its calls, the bytes of its longest move, the moves, their sources, and the calls.
//! A move is a target, its bytes, and the place and count of its sources. A call is twice the peer, plus one to receive,
//! then a place and its bytes. A place has its buffer in the top two bits.

use std::sync::Arc;

use waferc_collectives::synthesis::paths;
use waferc_collectives::{Fault, Job, Kind, Move, Network, Outcome, Place, PlanOptions, Schedule};
use waferc_cuda_runtime::skew::Routes;
use waferc_ir::{CollectiveKind, Graph, OpKind};
use waferc_transform::Trips;

use super::calls;
use super::tables::array;
use super::text::Code;
use crate::memory::ALIGNMENT;
use crate::{Call, Planned};

/// All that tells a program's jobs apart: the kind, bytes and grain, and the groups or pairs.
type Key = (Kind, u64, u64, Vec<Vec<usize>>);

fn key(job: &Job) -> Key {
    (job.kind, job.bytes, job.grain, job.participants())
}

pub struct Plans<'n> {
    network: Option<&'n Network<'n>>,
    words: Vec<u64>,
    scratch_bytes: u64,
    /// Each job that has been planned, with its table and a comment if it has one.
    chosen: Vec<(Key, Option<(usize, String)>)>,
    outcomes: Vec<Arc<(Job, Outcome)>>,
    descriptors: Vec<String>,
    /// The table from which the runtime plans an all-to-allv.
    pub routes: Option<Routes>,
}

impl<'n> Plans<'n> {
    pub fn new(network: Option<&'n Network<'n>>) -> Self {
        let planned = network.filter(|network| (2..=paths::MOST_RANKS).contains(&network.ranks()));
        let routes = planned.map(|network| paths::routes(network, None, paths::WHOLE_BYTES, |_, _| true));
        Self {
            network,
            words: Vec::new(),
            scratch_bytes: 0,
            chosen: Vec::new(),
            outcomes: Vec::new(),
            descriptors: Vec::new(),
            routes,
        }
    }

    /// Plans a job. Returns the address of its table and a comment on the predicted gain, or `None` if NCCL's own call
    /// is better.
    pub fn choose(&mut self, job: impl FnOnce() -> Result<Job, Fault>) -> Result<Option<(usize, String)>, Fault> {
        let Some(network) = self.network else { return Ok(None) };
        let job = job()?;
        let key = key(&job);
        if let Some((_, known)) = self.chosen.iter().find(|known| known.0 == key) {
            return Ok(known.clone());
        }
        let outcome = match waferc_collectives::plan(network, &job, &PlanOptions::default()) {
            Err(fault) if network.rules.rail_only => return Err(fault),
            outcome => outcome.ok(),
        };
        let choice = outcome.as_ref().filter(|it| !it.is_nccl).and_then(|it| {
            let other =
                it.nccl_us().map_or("which NCCL cannot do here".into(), |us| format!("against {us:.1} for NCCL"));
            let comment = format!("By {}: {:.1} us simulated, {other}.", it.name, it.run.time_us);
            Some((self.add(&job, it.schedule.as_ref()?), comment))
        });
        self.outcomes.extend(outcome.map(|outcome| Arc::new((job, outcome))));
        self.chosen.push((key, choice.clone()));
        Ok(choice)
    }

    /// Each collective of the graph that has been written, with its plan.
    pub fn planned(&self, graph: &Graph) -> Option<Planned> {
        let (network, mut all) = (self.network?, Vec::new());
        Trips::new(graph).walk(&graph.body, 1.0, &mut |op, times| {
            let OpKind::Collective(collective) = &op.kind else { return };
            let operand = &graph[op.operands[0]];
            let job = calls::job(collective, network.ranks(), operand.elements() * operand.element.bytes());
            let wanted =
                (collective.kind != CollectiveKind::Ragged).then(job).and_then(Result::ok).map(|job| key(&job));
            let plan = self.outcomes.iter().find(|it| Some(key(&it.0)) == wanted).cloned();
            all.push(Call { location: op.location.clone(), times, plan });
        });
        Some(Planned { topology: network.topology.clone(), calls: all })
    }

    /// Adds a schedule's table, and returns the index of its first word. A job among all ranks in order also gets a
    /// descriptor, for the calls of `collectives.h`.
    pub fn add(&mut self, job: &Job, schedule: &Schedule) -> usize {
        let first = self.words.len();
        self.words.extend(table(job.ranks, schedule));
        self.scratch_bytes = self.scratch_bytes.max(schedule.scratch_bytes);
        if matches!(job.kind, Kind::Dispatch | Kind::Combine)
            || job.groups.first().is_some_and(|it| it.iter().copied().eq(0..job.ranks))
        {
            self.descriptors.push(format!("{{Collective::k{:?}, {}, {}, {first}}}", job.kind, job.bytes, job.grain));
        }
        first
    }

    /// Appends the tables to the file of constants, and their copy and the scratch to the arena. Gives a `Plans` in C++.
    pub fn write(&self, code: &mut Code, file: &mut Vec<u8>, arena_bytes: &mut usize) -> String {
        let Some(network) = self.network else { return "{}".into() };
        let (descriptors, bytes) =
            (array(code, ("Descriptor", "kDescriptors"), self.descriptors.clone(), "{}"), 8 * self.words.len());
        let (offset, address) = (file.len().next_multiple_of(8), arena_bytes.next_multiple_of(ALIGNMENT));
        file.resize(offset, 0);
        file.extend(self.words.iter().flat_map(|word| word.to_le_bytes()));
        file.extend(self.routes.iter().flat_map(Routes::words).flat_map(|word| word.to_le_bytes()));
        let rail_only = network.rules.rail_only && (0..network.ranks()).any(|rank| network.crosses_rails(0, rank));
        let scratch = (address + bytes).next_multiple_of(ALIGNMENT);
        *arena_bytes = scratch + self.scratch_bytes.max(1) as usize;
        format!("{{{descriptors}, {offset}, {bytes}, {address}, {scratch}, {}, {}}}", self.routes.is_some(), rail_only)
    }
}

fn word(place: Place) -> u64 {
    (place.buffer as u64) << 62 | place.offset
}

fn table(ranks: usize, schedule: &Schedule) -> Vec<u64> {
    let mut parts = vec![Vec::new(); ranks];
    for round in &schedule.rounds {
        let mut own = vec![(Vec::<&Move>::new(), Vec::new()); ranks];
        round.moves.iter().for_each(|it| own[it.rank as usize].0.push(it));
        for it in &round.transfers {
            own[it.from as usize].1.push([2 * u64::from(it.to), word(it.source), it.bytes]);
            own[it.to as usize].1.push([2 * u64::from(it.from) + 1, word(it.target), it.bytes]);
        }
        parts
            .iter_mut()
            .zip(own)
            .filter(|(_, own)| own.0.len() + own.1.len() > 0)
            .for_each(|(part, own)| part.push(own));
    }
    let mut words = vec![0; ranks];
    for (rank, rounds) in parts.into_iter().enumerate() {
        words[rank] = words.len() as u64;
        words.push(rounds.len() as u64);
        for (moves, calls) in rounds {
            words.extend([moves.len() as u64, calls.len() as u64, moves.iter().map(|it| it.bytes).max().unwrap_or(0)]);
            let mut sources = (words.len() + 4 * moves.len()) as u64;
            for it in &moves {
                words.extend([word(it.target), it.bytes, sources, it.sources.len() as u64]);
                sources += it.sources.len() as u64;
            }
            words.extend(moves.iter().flat_map(|it| &it.sources).copied().map(word));
            words.extend(calls.into_iter().flatten());
        }
    }
    words
}
