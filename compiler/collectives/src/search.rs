//! Tries each generator that suits a job, with ever more chunks, and keeps the schedule that is fastest in simulation.

use waferc_cuda_runtime::skew::Routes;

use crate::synthesis::{self, Flood, paths};
use crate::{Job, Kind, Network, Run, Schedule, Wishes, msccl, simulate};

/// The most transfers in all the schedules that one generator tries.
const SEARCHED_TRANSFERS: usize = 1 << 21;
const MOST_CHUNKS: usize = 64;
/// The greedy generator is tried beside that for rails on clusters of up to so many GPUs.
const SMALL_CLUSTER: usize = 64;
/// Packing is tried where chunks may be smaller than this.
const SMALL_BYTES: u64 = 1 << 20;
/// Fewer chunks stay unless more save this share of the time.
const CHUNK_MARGIN: f64 = 0.002;

/// A way to run a job.
#[derive(Clone, Debug)]
pub struct Way {
    pub name: String,
    /// NCCL's collectives have none.
    pub schedule: Option<Schedule>,
    pub run: Run,
}

impl Way {
    /// `None` if the schedule cannot be exported as is wished.
    fn of(
        network: &Network<'_>,
        job: &Job,
        wishes: &Wishes,
        name: impl Into<String>,
        schedule: Schedule,
    ) -> Option<Self> {
        let is_usable = !wishes.for_msccl || msccl::fits(job, &schedule, network.topology.is_amd());
        is_usable.then(|| Self { name: name.into(), run: simulate(network, &schedule), schedule: Some(schedule) })
    }
}

pub fn fastest(ways: impl IntoIterator<Item = Way>) -> Option<Way> {
    ways.into_iter().min_by(|a, b| a.run.time_us.total_cmp(&b.run.time_us))
}

/// For messages, it also gives the planner's table.
pub fn synthesise(network: &Network<'_>, job: &Job, wishes: &Wishes, routes: &mut Option<Routes>) -> Option<Way> {
    if job.kind == Kind::AllToAll {
        let mut is_sent = vec![job.teams.is_empty() && job.ranks <= paths::MOST_RANKS; job.ranks.pow(2)];
        job.messages.iter().for_each(|it| is_sent[it.from * job.ranks + it.to] = true);
        let whole_bytes = wishes.whole_bytes.unwrap_or(paths::WHOLE_BYTES);
        // The planner's own choice of chunks goes first, and then ever fewer; at last, no message is cut at all.
        let fewer = [16, 8, 4, 2, 1].map(Some).into_iter().filter(|_| wishes.chunks.is_none());
        let counts = [wishes.chunks].into_iter().chain(fewer);
        let mut tries = [whole_bytes, u32::MAX].into_iter().flat_map(|whole| counts.clone().map(move |it| (it, whole)));
        return tries.find_map(|(chunks, whole_bytes)| {
            let table = paths::routes(network, chunks, whole_bytes, |from, to| is_sent[from * job.ranks + to]);
            Way::of(network, job, wishes, "planned paths", paths::planned(routes.insert(table), job))
        });
    }
    let search = |name: &str, generate: &dyn Fn(usize) -> Option<Flood>| search(network, job, wishes, name, generate);
    let domains = network.domains.iter().enumerate().filter(|(rank, first)| rank == *first).count();
    let arities = match job.kind {
        Kind::Broadcast | Kind::Reduce if domains > 2 => {
            &[("a tree along the rails", 2), ("a chain along the rails", 1)][..]
        }
        _ => &[],
    };
    let name = if domains > 1 { "multicast along the rails" } else { "multicast" };
    let along =
        |&(name, arity): &(&str, usize)| search(name, &|chunks| synthesis::along_rails(network, job, chunks, arity));
    let mut ways = Vec::from_iter([(name, usize::MAX)].iter().chain(arities).filter_map(along));
    if ways.is_empty() || network.ranks() <= SMALL_CLUSTER {
        ways.extend(search("greedy matching", &|chunks| synthesis::greedy(network, job, chunks)));
    }
    if ways.is_empty() {
        ways.extend(search("multicast on shortest walks", &|chunks| synthesis::shortest(network, job, chunks)));
    }
    // A small parcel is better off with no relay.
    if job.parcels.iter().all(|parcel| parcel.bytes < SMALL_BYTES)
        && job.deliveries() <= SEARCHED_TRANSFERS / 8
        && wishes.chunks.unwrap_or(1) == 1
    {
        ways.extend(search("direct sends", &|chunks| synthesis::direct(network, job).filter(|_| chunks == 1)));
    }
    fastest(ways)
}

/// Doubles the chunks for as long as that pays.
fn search(
    network: &Network<'_>,
    job: &Job,
    wishes: &Wishes,
    name: &str,
    generate: &dyn Fn(usize) -> Option<Flood>,
) -> Option<Way> {
    let (mut best, largest) = (None::<Way>, job.parcels.iter().map(|parcel| parcel.bytes).max().unwrap_or(0));
    let fixed = wishes.chunks;
    let is_tried = |&chunks: &usize| {
        fixed.is_none() && chunks <= MOST_CHUNKS && 2 * chunks * job.deliveries() <= SEARCHED_TRANSFERS
    };
    let mut has_missed = false;
    for chunks in std::iter::successors(Some(fixed.unwrap_or(1)), |chunks| Some(2 * chunks).filter(is_tried)) {
        let Some(flood) = generate(chunks) else { break };
        let packings = [false, true]
            .into_iter()
            .filter(|&packs| !packs || largest / (chunks as u64) < SMALL_BYTES && flood.most_chunks() > 1);
        let name = |packs| {
            format!(
                "{name}, in {chunks} {}{}",
                if chunks == 1 { "chunk" } else { "chunks" },
                if packs { ", packed" } else { "" }
            )
        };
        let way = |packs| Way::of(network, job, wishes, name(packs), synthesis::lower(job, &flood, packs));
        let Some(way) = fastest(packings.filter_map(way)) else { break };
        // The gain is not always steady, so one miss is let pass.
        if best.as_ref().is_none_or(|best| way.run.time_us < (1.0 - CHUNK_MARGIN) * best.run.time_us) {
            best = Some(way);
        } else if std::mem::replace(&mut has_missed, true) {
            break;
        }
    }
    best
}
