//! Tries each generator that suits a job, with ever more chunks, and keeps the schedule that is fastest in simulation.

use waferc_cuda_runtime::skew::Routes;

use crate::synthesis::{self, Multicast, paths};
use crate::{Job, Kind, Network, PlanOptions, Run, Schedule, msccl, simulate};

/// The most transfers in all the schedules that one generator tries. It trades planning time for deeper pipelines on
/// large clusters. It was set by judgement, and not tuned.
const SEARCHED_TRANSFERS: usize = 1 << 21;
/// The deepest pipeline that is tried. More chunks hide more latency, but add rounds and planning time. It was set by
/// judgement, and not tuned.
const MOST_CHUNKS: usize = 64;
/// The greedy generator is tried beside the generator for rails on clusters of up to this many GPUs. It wins on
/// irregular wiring, but is slow on large clusters. It was set by judgement, and not tuned.
const SMALL_CLUSTER: usize = 64;
/// Packing is tried where chunks may be smaller than this. It saves messages and costs a copy, so a higher limit mostly
/// adds planning time. It was set by judgement, and not tuned.
const SMALL_BYTES: u64 = 1 << 20;
/// Doubling the chunks must save this share of the time, which trades a slight gain for a smaller schedule. It was set
/// by judgement, and not tuned.
const CHUNK_MARGIN: f64 = 0.002;

/// One algorithm for a job, with its simulated run.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub name: String,
    /// NCCL's own collectives have no schedule.
    pub schedule: Option<Schedule>,
    pub run: Run,
}

impl Candidate {
    /// Simulates a schedule. Returns `None` if it is meant for MSCCL and exceeds its limits.
    fn of(
        network: &Network<'_>,
        job: &Job,
        options: &PlanOptions,
        name: impl Into<String>,
        schedule: Schedule,
    ) -> Option<Self> {
        let is_usable = !options.for_msccl || msccl::fits(job, &schedule, network.topology.is_amd());
        is_usable.then(|| Self { name: name.into(), run: simulate(network, &schedule), schedule: Some(schedule) })
    }
}

pub fn fastest(candidates: impl IntoIterator<Item = Candidate>) -> Option<Candidate> {
    candidates.into_iter().min_by(|a, b| a.run.time_us.total_cmp(&b.run.time_us))
}

/// Returns the fastest synthesised schedule. For an all-to-all, it also stores the table of the run-time planner in
/// `routes`.
pub fn synthesise(
    network: &Network<'_>,
    job: &Job,
    options: &PlanOptions,
    routes: &mut Option<Routes>,
) -> Option<Candidate> {
    if job.kind == Kind::AllToAll {
        let mut is_sent = vec![job.groups.is_empty() && job.ranks <= paths::MOST_RANKS; job.ranks.pow(2)];
        job.messages.iter().for_each(|it| is_sent[it.from * job.ranks + it.to] = true);
        let whole_bytes = options.whole_bytes.unwrap_or(paths::WHOLE_BYTES);
        // The planner's own choice of chunks goes first, and then ever fewer; at last, no message is cut at all.
        let fewer = [16, 8, 4, 2, 1].map(Some).into_iter().filter(|_| options.chunks.is_none());
        let counts = [options.chunks].into_iter().chain(fewer);
        let mut tries = [whole_bytes, u32::MAX].into_iter().flat_map(|whole| counts.clone().map(move |it| (it, whole)));
        return tries.find_map(|(chunks, whole_bytes)| {
            let table = paths::routes(network, chunks, whole_bytes, |from, to| is_sent[from * job.ranks + to]);
            Candidate::of(network, job, options, "planned paths", paths::planned(routes.insert(table), job))
        });
    }
    let search =
        |name: &str, generate: &dyn Fn(usize) -> Option<Multicast>| search(network, job, options, name, generate);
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
    let mut candidates = Vec::from_iter([(name, usize::MAX)].iter().chain(arities).filter_map(along));
    if candidates.is_empty() || network.ranks() <= SMALL_CLUSTER {
        candidates.extend(search("greedy matching", &|chunks| synthesis::greedy(network, job, chunks)));
    }
    if candidates.is_empty() {
        candidates.extend(search("multicast on shortest walks", &|chunks| synthesis::shortest(network, job, chunks)));
    }
    // A small segment is better off with no relay.
    if job.segments.iter().all(|segment| segment.bytes < SMALL_BYTES)
        && job.deliveries() <= SEARCHED_TRANSFERS / 8
        && options.chunks.unwrap_or(1) == 1
    {
        candidates.extend(search("direct sends", &|chunks| synthesis::direct(network, job).filter(|_| chunks == 1)));
    }
    fastest(candidates)
}

/// Doubles the chunks for as long as that pays.
fn search(
    network: &Network<'_>,
    job: &Job,
    options: &PlanOptions,
    name: &str,
    generate: &dyn Fn(usize) -> Option<Multicast>,
) -> Option<Candidate> {
    let (mut best, largest) = (None::<Candidate>, job.segments.iter().map(|segment| segment.bytes).max().unwrap_or(0));
    let fixed = options.chunks;
    let is_tried = |&chunks: &usize| {
        fixed.is_none() && chunks <= MOST_CHUNKS && 2 * chunks * job.deliveries() <= SEARCHED_TRANSFERS
    };
    let mut has_missed = false;
    for chunks in std::iter::successors(Some(fixed.unwrap_or(1)), |chunks| Some(2 * chunks).filter(is_tried)) {
        let Some(multicast) = generate(chunks) else { break };
        let packings = [false, true]
            .into_iter()
            .filter(|&packs| !packs || largest / (chunks as u64) < SMALL_BYTES && multicast.most_chunks() > 1);
        let name = |packs| {
            format!(
                "{name}, in {chunks} {}{}",
                if chunks == 1 { "chunk" } else { "chunks" },
                if packs { ", packed" } else { "" }
            )
        };
        let candidate =
            |packs| Candidate::of(network, job, options, name(packs), synthesis::lower(job, &multicast, packs));
        let Some(candidate) = fastest(packings.filter_map(candidate)) else { break };
        // The time does not always fall steadily, so the search stops only at the second count that brings no gain.
        if best.as_ref().is_none_or(|best| candidate.run.time_us < (1.0 - CHUNK_MARGIN) * best.run.time_us) {
            best = Some(candidate);
        } else if std::mem::replace(&mut has_missed, true) {
            break;
        }
    }
    best
}
