//! Chooses how to run a job: by NCCL's own algorithm, or by the synthesised schedule that is fastest in simulation.

use std::fmt::Write;

use waferc_cuda_runtime::skew::Routes;

use crate::search::{Candidate, fastest, synthesise};
use crate::synthesis::{self, paths};
use crate::{
    Algorithm, Fault, Job, Kind, Network, PlanOptions, Result, Run, Schedule, Traffic, bound, nccl, prove, simulate,
};

/// The most transfers in one schedule. The limit bounds the memory and the time of planning, and larger jobs are left
/// to NCCL or refused. It was set by judgement, and not tuned.
const MOST_TRANSFERS: usize = 1 << 23;
/// NCCL's own call is kept unless a schedule saves this share of its time. A larger margin gives up small predicted
/// gains for NCCL's tested code. It was set by judgement, and not tuned.
const MARGIN: f64 = 0.02;

#[derive(Clone, Debug)]
pub struct Outcome {
    pub name: String,
    /// Whether this is what NCCL does by itself.
    pub is_nccl: bool,
    /// The schedule, which has been proved right. NCCL's own collectives have none, but its sends and receives do.
    pub schedule: Option<Schedule>,
    /// The table from which the run-time planner makes that schedule, if it does.
    pub routes: Option<Routes>,
    pub run: Run,
    /// What NCCL would do by itself, and how that runs.
    pub nccl: Option<(String, Run)>,
    pub bound_us: f64,
    /// The cut that sets the bound, and what held up the run.
    pub bound: String,
    pub bottleneck: String,
}

pub fn plan(network: &Network<'_>, job: &Job, options: &PlanOptions) -> Result<Outcome> {
    // A sample of the messages estimates how many hops each takes. Their planner limits its own chunks.
    let sample = Vec::from_iter(job.messages.iter().filter(|it| it.from != it.to).step_by(1 + job.messages.len() / 64));
    let hops = sample.iter().map(|it| network.walk(it.from, it.to).len()).sum::<usize>().div_ceil(sample.len().max(1));
    let is_small =
        job.deliveries() * if hops > 0 { hops } else { options.chunks.unwrap_or(1).min(1 << 20) } <= MOST_TRANSFERS;
    let too_large = || {
        Fault::new(
            format!("this {} takes more than {MOST_TRANSFERS} transfers", job.kind),
            "use fewer GPUs, tokens or chunks",
        )
    };
    if options.chunks.is_some_and(|chunks| !(1..=1024).contains(&chunks)) {
        return Err(Fault::new("a part is cut into 1 to 1024 chunks", "give --chunks in that range"));
    }
    let nccl = baseline(network, job, is_small);
    let (usual, mut routes) = (nccl.as_ref().map(|candidate| (candidate.name.clone(), candidate.run.clone())), None);
    let mut search = |options: &PlanOptions| synthesise(network, job, options, &mut routes);
    // If no schedule is within MSCCL's limits, the simplest is kept, so that its export names the limit that it
    // exceeds.
    let simplest = PlanOptions { for_msccl: false, chunks: options.chunks.or(Some(1)), ..*options };
    let own = (options.algorithm != Algorithm::Nccl && is_small)
        .then(|| search(options).or_else(|| options.for_msccl.then(|| search(&simplest))?))
        .flatten();
    let (candidate, is_nccl) = match (options.algorithm, nccl, own) {
        (Algorithm::Auto, Some(nccl), Some(own)) if own.run.time_us < (1.0 - MARGIN) * nccl.run.time_us => (own, false),
        (Algorithm::Auto | Algorithm::Nccl, Some(nccl), _) => (nccl, true),
        (_, _, Some(own)) => (own, false),
        _ if !is_small => return Err(too_large()),
        _ if network.rules.rail_only => {
            return Err(Fault::new("NCCL cannot promise to stay on a rail", "leave out --rail-only, or --algorithm"));
        }
        _ => {
            return Err(Fault::new(
                "NCCL does not relay, and some of these GPUs have no route between them",
                "leave out --algorithm",
            ));
        }
    };
    let broken = |fault| {
        Fault::new(
            format!("the schedule `{}` is wrong: {fault}", candidate.name),
            "this is a fault in waferc: please report it",
        )
    };
    candidate.schedule.iter().try_for_each(|schedule| prove(network, job, schedule)).map_err(broken)?;
    let ((bound_us, bound), Candidate { name, schedule, run }) = (bound::bound(network, job), candidate);
    let bottleneck = bottleneck(network, &run.traffic, run.time_us);
    Ok(Outcome {
        name,
        is_nccl,
        schedule,
        routes: routes.filter(|_| !is_nccl),
        run,
        nccl: usual,
        bound_us,
        bound,
        bottleneck,
    })
}

/// On isolated rails, NCCL can be trusted only with groups that lie in one domain or on one rail.
fn baseline(network: &Network<'_>, job: &Job, is_small: bool) -> Option<Candidate> {
    if job.groups.is_empty() || job.kind == Kind::AllToAll {
        let direct = || synthesis::direct(network, job).map(|multicast| synthesis::lower(job, &multicast, true));
        let mut schedule =
            is_small.then(|| if job.kind == Kind::AllToAll { paths::at_once(network, job) } else { direct() })??;
        // A rank's own block is one more send in the group, and takes no kernel.
        let own = (job.kind == Kind::AllToAll).then(|| std::mem::take(&mut schedule.rounds[0].moves));
        let run = simulate(network, &schedule);
        own.into_iter().for_each(|own| schedule.rounds[0].moves = own);
        return Some(Candidate { name: "NCCL's sends and receives, with PXN".into(), schedule: Some(schedule), run });
    }
    let is_safe = |group: &Vec<usize>| {
        [&network.domains, &network.rails].iter().any(|of| group.iter().all(|&rank| of[rank] == of[group[0]]))
    };
    (!network.rules.rail_only || job.groups.iter().all(is_safe)).then_some(())?;
    fastest(nccl::patterns(network, job).into_iter().map(|pattern| {
        let (time_us, name) = pattern.time(&network.software);
        Candidate { name, schedule: None, run: Run { time_us, traffic: pattern.traffic, spans: Vec::new() } }
    }))
}

fn bottleneck(network: &Network<'_>, traffic: &Traffic, time_us: f64) -> String {
    let busy = (0..).zip(&traffic.loads).map(|(link, load)| (load / (1e3 * network.topology.link(link).gbs), link));
    let Some((busy_us, link)) =
        busy.filter(|it| it.0 > 0.0).reduce(|most, it| if it.0 > most.0 * (1.0 + 1e-9) { it } else { most })
    else {
        return "nothing, as no byte travels".into();
    };
    let (link, share) = (network.topology.link_name(link), 100.0 * busy_us / time_us);
    let lead =
        if share < 33.0 { "latency, or waits at relays; the busiest link is that from" } else { "the link from" };
    format!("{lead} {link}, at {share:.0}% of its nominal rate")
}

impl Outcome {
    pub fn nccl_us(&self) -> Option<f64> {
        self.nccl.as_ref().map(|(_, run)| run.time_us)
    }

    /// The schedule as CSV, with a row for each hop of each chunk.
    pub fn csv(&self) -> Option<String> {
        let (mut text, mut spans) = ("chunk,source,destination,start_us,end_us\n".to_owned(), self.run.spans.iter());
        for pair in
            self.schedule.as_ref()?.rounds.iter().flat_map(|round| round.chunks.chunk_by(|a, b| a[..2] == b[..2]))
        {
            let [start, end] = spans.next()?;
            let rest = format!("{},{},{start:.4},{end:.4}", pair[0][0], pair[0][1]);
            pair.iter().try_for_each(|[.., chunk]| writeln!(text, "{chunk},{rest}")).ok()?;
        }
        Some(text)
    }
}
