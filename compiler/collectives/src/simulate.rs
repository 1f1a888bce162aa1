//! Runs a schedule on a network, as flows that share its links fairly.
//!
//! What one rank sends another in a round is a flow. It starts once both have posted that round's group, and a group ends
//! when all its flows have arrived. There is no barrier: each rank goes on as soon as it can.

mod shares;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use self::shares::Shares;
use crate::{Network, Schedule};

/// Rates are recomputed whenever a flow starts or ends. With more flows than this, events within `BATCH` of the longest
/// flow's time are handled together. That trades accuracy for speed, and can only make a result later. Both were set by
/// judgement, to keep the error well below that of the model.
const EXACT_FLOWS: usize = 64;
const BATCH: f64 = 0.004;
/// Times whose relative difference is below this count as equal.
const ROUNDING: f64 = 1e-11;

/// The bytes that a run sends, by where they travel.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Traffic {
    pub local: f64,
    /// The bytes between domains, and the part of them that is sent to another rail.
    pub network: f64,
    pub cross_rail: f64,
    /// The bytes on each link.
    pub loads: Vec<f64>,
}

impl Traffic {
    pub(crate) fn new(network: &Network<'_>) -> Self {
        Self { loads: vec![0.0; network.topology.graph.edge_count()], ..Self::default() }
    }

    pub(crate) fn add(&mut self, network: &Network<'_>, [from, to]: [usize; 2], links: &[u32], bytes: f64) {
        *(if network.domains[from] == network.domains[to] { &mut self.local } else { &mut self.network }) += bytes;
        self.cross_rail += if network.crosses_rails(from, to) { bytes } else { 0.0 };
        links.iter().for_each(|&link| self.loads[link as usize] += bytes);
    }
}

#[derive(Clone, Debug, Default)]
pub struct Run {
    pub time_us: f64,
    pub traffic: Traffic,
    /// When the first byte leaves and the last arrives, for each pair of ranks in each round.
    pub spans: Vec<[f64; 2]>,
}

struct Flow {
    ends: [u32; 2],
    links: Range<u32>,
    latency_us: f64,
    left: f64,
    /// This counts the ends of the flow, both of which must post it before it starts.
    unposted: u8,
}

/// What a rank does in a round.
#[derive(Clone, Default)]
struct Step {
    /// The time of the rank's kernel and of the launch of its group.
    before_us: f64,
    flows: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Arrival { flow: u32 },
    Post { rank: u32 },
}

struct Simulation {
    flows: Vec<Flow>,
    links: Vec<u32>,
    /// For each rank: its steps, the last first, and how many flows its group waits for.
    steps: Vec<Vec<Step>>,
    awaited: Vec<usize>,
    /// Times are positive, so their bits sort as they do.
    events: BinaryHeap<Reverse<(u64, Event)>>,
    active: Vec<u32>,
    run: Run,
}

/// The schedule must send only where the network has a hop, as [`prove`](crate::prove) shows.
pub fn simulate(network: &Network<'_>, schedule: &Schedule) -> Run {
    let mut simulation = Simulation::new(network, schedule);
    (0..network.ranks() as u32).for_each(|rank| simulation.go_on(rank, 0.0));
    let mut shares =
        Shares::new((0..simulation.run.traffic.loads.len() as u32).map(|link| network.rate(link)).collect());
    let (mut now, mut rates, mut has_changed) = (0.0, Vec::new(), false);
    loop {
        has_changed |= simulation.happen(now);
        let Simulation { flows, links, active, .. } = &simulation;
        if std::mem::take(&mut has_changed) {
            let route = |&flow: &u32| {
                &links[flows[flow as usize].links.start as usize..flows[flow as usize].links.end as usize]
            };
            shares.divide(&Vec::from_iter(active.iter().map(route)), &mut rates);
        }
        let Some(next) = simulation.next_change(now, &rates) else { return simulation.run };
        has_changed = simulation.advance([now, next], &rates);
        now = next;
    }
}

impl Simulation {
    fn new(network: &Network<'_>, schedule: &Schedule) -> Self {
        let (software, ranks) = (&network.software, network.ranks());
        let memory_rate =
            network.topology.gpu.filter(|_| software.is_real).map_or(f64::INFINITY, |gpu| 1e3 * gpu.memory_gbs);
        let (mut flows, mut links, mut steps, mut traffic) =
            (Vec::new(), Vec::new(), vec![Vec::new(); ranks], Traffic::new(network));
        // For each rank, the bytes that its kernel reads and writes, and its calls.
        let mut work = vec![(0, 0, Step::default()); ranks];
        for round in &schedule.rounds {
            round.moves.iter().for_each(|it| work[it.rank as usize].0 += it.bytes * (it.sources.len() as u64 + 1));
            for pair in round.pairs() {
                let ([from, to], bytes) =
                    ([pair[0].from, pair[0].to].map(|it| it as usize), pair.iter().map(|it| it.bytes as f64).sum());
                let route = network.hop(from, to).expect("a schedule sends only over hops");
                let latency_us = network.latency_us(&route)
                    + software.message_us(bytes, network.domains[from] != network.domains[to]);
                for rank in [from, to] {
                    work[rank].1 += pair.len();
                    work[rank].2.flows.push(flows.len() as u32);
                }
                traffic.add(network, [from, to], &route, bytes);
                let range = links.len() as u32..(links.len() + route.len()) as u32;
                flows.push(Flow {
                    ends: [pair[0].from, pair[0].to],
                    links: range,
                    latency_us,
                    left: bytes,
                    unposted: 2,
                });
                links.extend(route);
            }
            for (steps, work) in steps.iter_mut().zip(&mut work).filter(|(_, work)| work.0 > 0 || work.1 > 0) {
                let (bytes, calls, step) = std::mem::take(work);
                let kernel_us = if bytes > 0 { software.kernel_us() + bytes as f64 / memory_rate } else { 0.0 };
                steps.push(Step {
                    before_us: kernel_us + if calls > 0 { software.calls_us(calls) } else { 0.0 },
                    ..step
                });
            }
        }
        steps.iter_mut().for_each(|steps| steps.reverse());
        let run = Run { time_us: 0.0, traffic, spans: vec![[0.0; 2]; flows.len()] };
        Self { flows, links, steps, awaited: vec![0; ranks], events: BinaryHeap::new(), active: Vec::new(), run }
    }

    /// Starts the next step of a rank that has just finished one.
    fn go_on(&mut self, rank: u32, time: f64) {
        self.run.time_us = self.run.time_us.max(time);
        let post = |step: &Step| Reverse(((time + step.before_us).to_bits(), Event::Post { rank }));
        self.events.extend(self.steps[rank as usize].last().map(post));
    }

    /// Handles the events that are due, and says whether a flow has started.
    fn happen(&mut self, now: f64) -> bool {
        let before = self.active.len();
        while let Some(&Reverse((time, event))) =
            self.events.peek().filter(|it| f64::from_bits(it.0.0) <= now * (1.0 + ROUNDING))
        {
            self.events.pop();
            match event {
                Event::Arrival { flow } => {
                    for rank in self.flows[flow as usize].ends {
                        self.awaited[rank as usize] -= 1;
                        (self.awaited[rank as usize] == 0).then(|| self.go_on(rank, f64::from_bits(time)));
                    }
                }
                Event::Post { rank } => {
                    let Step { flows, .. } = self.steps[rank as usize].pop().expect("it was booked");
                    self.awaited[rank as usize] = flows.len();
                    flows.is_empty().then(|| self.go_on(rank, f64::from_bits(time)));
                    for flow in flows {
                        self.flows[flow as usize].unposted -= 1;
                        self.run.spans[flow as usize][0] = now;
                        self.active.extend((self.flows[flow as usize].unposted == 0).then_some(flow));
                    }
                }
            }
        }
        self.active.len() > before
    }

    fn next_change(&self, now: f64, rates: &[f64]) -> Option<f64> {
        let (mut first, mut longest) = (self.events.peek().map_or(f64::INFINITY, |it| f64::from_bits(it.0.0)), 0.0_f64);
        for (&flow, rate) in self.active.iter().zip(rates) {
            let end = now + self.flows[flow as usize].left / rate;
            (first, longest) = (first.min(end), longest.max(end - self.run.spans[flow as usize][0]));
        }
        first
            .is_finite()
            .then(|| if self.active.len() > EXACT_FLOWS { first.max(now + BATCH * longest) } else { first })
    }

    /// Moves the bytes, and says whether a flow has ended.
    fn advance(&mut self, [now, next]: [f64; 2], rates: &[f64]) -> bool {
        let (before, mut rates) = (self.active.len(), rates.iter());
        self.active.retain(|&number| {
            let (flow, rate) = (&mut self.flows[number as usize], rates.next().expect("each flow has one"));
            let end = now + flow.left / rate;
            if end > next * (1.0 + ROUNDING) {
                flow.left -= rate * (next - now);
                return true;
            }
            self.run.spans[number as usize][1] = end + flow.latency_us;
            self.events.push(Reverse(((end + flow.latency_us).to_bits(), Event::Arrival { flow: number })));
            false
        });
        self.active.len() < before
    }
}
