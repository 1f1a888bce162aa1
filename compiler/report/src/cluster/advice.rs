//! The changes that might shorten a cluster's collectives, each with an optimistic estimate of what it could save.

use super::{Call, Cluster, Plan};
use crate::document::percent;
use crate::facts::{Advice, Total};

pub fn advise(cluster: &Cluster) -> Vec<Advice> {
    // `saving` is for one call, and is given the time that its busiest link needs.
    let rule = |change: &str, reason: &str, saving: &dyn Fn(&Call, &Plan, f64) -> Option<f64>| {
        let fits = cluster.ops.iter().filter_map(|op| {
            let plan = op.plan.as_ref()?;
            let saved = saving(op, plan, plan.busiest_load * plan.time_us).filter(|&saved| saved > 0.0)?;
            Some((op, op.calls * saved, op.calls * plan.time_us))
        });
        let fits = Vec::from_iter(fits);
        let (worst, ..) = fits.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let share = percent(fits.iter().map(|it| it.2).sum::<f64>() / cluster.time_us);
        let reason = format!("{share} of the simulated time goes to {reason}");
        let saves_up_to = fits.iter().map(|it| it.1).sum();
        Some(Advice::estimate(change, reason, worst.place.clone(), saves_up_to, Total::TimeUs))
    };
    // Merged calls still have one call's latency. A call on its own is taken to share that with one more.
    let calls = cluster.ops.iter().filter(|op| op.plan.as_ref().is_some_and(|plan| plan.busiest_load < 0.5));
    let merged = 1.0 - 1.0 / calls.map(|op| op.calls).sum::<f64>().max(2.0);
    let rules = [
        rule(
            "Use fewer, larger messages",
            "collectives whose busiest link idles more than it works, for launches and latency. Put several tensors \
             in one call.",
            &|_, plan, busy| (plan.busiest_load < 0.5).then_some(merged * (plan.time_us - busy)),
        ),
        rule(
            "Send half the bytes",
            "collectives that keep a link busy. A type of half the width halves that link's time.",
            &|_, plan, busy| (plan.busiest_load >= 0.1).then_some(busy / 2.0),
        ),
        rule(
            "Keep the group inside an NVLink domain",
            "collectives that wait for the network between domains. Lay the mesh axis that communicates most along \
             the ranks of one host.",
            &|_, plan, busy| (plan.network_bytes > 0).then_some(busy * (1.0 - network_over_local(cluster)?)),
        ),
        rule(
            "Reduce and scatter, and leave the result sharded",
            "all-reduces. If each GPU needs only its own part, a reduce-scatter sends half as much.",
            &|op, plan, _| (op.collective == "all-reduce").then_some(plan.time_us / 2.0),
        ),
        rule(
            "Let waferc choose the algorithm",
            "schedules that were asked for, and that NCCL's own call beats. Leave --algorithm and --chunks out.",
            &|op, plan, _| Some(plan.time_us - op.nccl.as_ref()?.time_us),
        ),
    ];
    let overlap = rule(
        "Overlap it with arithmetic",
        "collectives, which run beside whatever kernels do not need their results. Split the batch in two, so that \
         there are such kernels.",
        &|_, plan, _| Some(plan.time_us / 2.0),
    );
    // That fits any collective, so it only fills a place that the others leave.
    let mut advice = Advice::best(rules.into_iter().flatten().collect(), 0.0);
    advice.extend(overlap.filter(|_| advice.len() < Advice::MOST));
    advice
}

/// How fast the first GPU's network links are, against its others.
fn network_over_local(cluster: &Cluster) -> Option<f64> {
    let rate = |is_local: bool| {
        let own = cluster.links.iter().filter(|link| link.from == 0 && (link.tier == super::Tier::Local) == is_local);
        own.map(|link| link.gbs).reduce(|a, b| a + b)
    };
    Some(rate(false)? / rate(true)?)
}
