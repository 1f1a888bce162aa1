//! The timeline, and the critical path through it.
//!
//! Within a region the path follows the oldest step that some PE has not finished. It is traced back from the region that
//! ends last, and crosses to the sender wherever a region was waiting to receive, and to the receiver wherever a send was
//! blocked until that one came to take its words. So it covers each cycle once.

use std::collections::HashMap;

use super::steps::Steps;
use super::{Build, Slice};

/// Beyond this, nearby stretches of one step are merged.
const MOST_SLICES: usize = 4000;

#[derive(Clone, Copy)]
pub struct Stretch {
    pub region: usize,
    pub step: usize,
    pub start: u64,
    pub end: u64,
    /// The last PE to leave, counted row by row.
    pe: Option<u32>,
}

pub struct Times {
    pub path: Vec<Stretch>,
    /// From each step's first PE to its last.
    spans: Vec<Stretch>,
}

pub fn follow(build: &Build, steps: &Steps) -> Times {
    let (fronts, spans) = if build.run.is_some() { simulated(build) } else { predicted(build, steps) };
    let end = |region: usize| fronts[region].last().map_or(0, |last| last.end);
    let kind = |it: &Stretch| steps.regions[it.region][it.step].kind();
    let (mut path, mut next) = (Vec::new(), (0..fronts.len()).max_by_key(|&at| end(at)).map(|at| (at, end(at))));
    let unhindered = Vec::from_iter(fronts.iter().map(|own| unhindered_sends(build, steps, own)));
    let neighbours = Vec::from_iter((0..fronts.len()).map(|at| (build.feeders(at), build.consumers(at))));
    while let Some((region, until)) = next.take() {
        let (feeders, consumers) = &neighbours[region];
        for front in fronts[region][..fronts[region].partition_point(|it| it.end <= until)].iter().rev() {
            let last_send = |&feeder: &usize| {
                let sent = &fronts[feeder][..fronts[feeder].partition_point(|it| it.end <= front.end)];
                sent.iter().rev().take_while(|it| it.end > front.start).find(|it| kind(it) == "send")
            };
            let awaited = feeders.iter().filter(|_| kind(front) == "receive").filter_map(last_send);
            let last_receive = |&consumer: &usize| {
                let begun = &fronts[consumer][..fronts[consumer].partition_point(|it| it.start < front.end)];
                begun.iter().rev().take_while(|it| it.start > front.start).find(|it| kind(it) == "receive")
            };
            let is_blocked = unhindered[region].get(&front.step).is_some_and(|&most| front.end - front.start > most);
            let takers = consumers.iter().filter(|_| is_blocked).filter_map(last_receive);
            let causes = awaited.map(|send| (send.region, send.end)).chain(takers.map(|it| (it.region, it.start)));
            next = causes.max_by_key(|&(_, cycle)| cycle);
            path.push(Stretch { start: next.map_or(front.start, |(_, sent)| sent), ..*front });
            if next.is_some() {
                break;
            }
        }
        // A prediction starts a region when its feeders have ended.
        let start = path.last().map_or(0, |first| first.start);
        next = next.or_else(|| feeders.iter().copied().find(|&it| start > 0 && end(it) == start).map(|it| (it, start)));
    }
    path.retain(|it| it.end > it.start);
    path.reverse();
    Times { path, spans }
}

/// For each send of a region in a run, the cycles beyond which a visit counts as blocked: a little more than its shortest
/// visit, or than a predicted one.
fn unhindered_sends(build: &Build, steps: &Steps, fronts: &[Stretch]) -> HashMap<usize, u64> {
    let mut visits = HashMap::<usize, (u64, u64, Option<u64>)>::new();
    for it in fronts.iter().filter(|_| build.run.is_some()) {
        let step = &steps.regions[it.region][it.step];
        if step.kind() == "send" {
            let predicted = step.note().map(|note| note.cycles.saturating_mul(build.items()));
            let (count, shortest, _) = visits.entry(it.step).or_insert((0, u64::MAX, predicted));
            (*count, *shortest) = (*count + 1, (it.end - it.start).min(*shortest));
        }
    }
    let most = |(count, shortest, predicted): (u64, u64, Option<u64>)| {
        let least = predicted.map_or(shortest, |cycles| shortest.min(cycles / count));
        least + least / 16
    };
    visits.into_iter().map(|(step, figures)| (step, most(figures))).collect()
}

/// For each region, the stretches for which each step is its oldest; and all the spans.
type Lists = (Vec<Vec<Stretch>>, Vec<Stretch>);

fn simulated(build: &Build) -> Lists {
    let (mut fronts, mut spans) = (Vec::new(), Vec::new());
    for (region, counters) in build.run.iter().flat_map(|run| &run.counters.regions).enumerate() {
        let (mut own, mut now) = (Vec::new(), 0);
        for visit in &counters.visits {
            let step = visit.origin.map_or(counters.steps.len(), |origin| origin as usize);
            let span = Stretch { region, step, start: visit.start, end: visit.end, pe: Some(visit.last) };
            own.push(Stretch { start: now, end: now + visit.critical, ..span });
            spans.push(span);
            now += visit.critical;
        }
        fronts.push(own);
    }
    (fronts, spans)
}

/// Each step once, with all its trips. What the whole prediction has beyond the notes is the time on the wires, which
/// goes to each stage's first receive, and rounding, which goes to all.
fn predicted(build: &Build, steps: &Steps) -> Lists {
    let end = |(_, spans): &Lists| spans.iter().map(|span| span.end).max().unwrap_or(0);
    let [direct, delayed] = [0, 1].map(|wire| end(&in_order(build, steps, wire)));
    let wire = build.cycles().saturating_sub(direct).checked_div(delayed - direct).unwrap_or(0);
    let mut lists = in_order(build, steps, wire);
    let whole = u128::from(end(&lists).max(1));
    let scale = |cycle: u64| (u128::from(cycle) * u128::from(build.cycles()) / whole) as u64;
    for it in lists.0.iter_mut().flatten().chain(&mut lists.1) {
        (it.start, it.end) = (scale(it.start), scale(it.end));
    }
    lists
}

fn in_order(build: &Build, steps: &Steps, wire_cycles: u64) -> Lists {
    let (mut fronts, mut spans) = (Vec::<Vec<Stretch>>::new(), Vec::new());
    let is_noted = steps.all().any(|step| step.note().is_some_and(|note| note.critical > 0));
    for (region, own) in steps.regions.iter().enumerate() {
        let begin = build.feeders(region).iter().filter_map(|&it| Some(fronts[it].last()?.end)).max().unwrap_or(0);
        let (mut list, mut now, mut wire) = (Vec::new(), begin, Some(wire_cycles));
        for (step, it) in own.iter().enumerate().filter(|(_, step)| step.op.is_some()) {
            let (critical, cycles) = it.note().map_or((0, 0), |note| (note.critical, note.cycles));
            let wait = wire.take_if(|_| it.kind() == "receive").unwrap_or(0);
            let end = now.saturating_add(if is_noted { critical } else { 1 }).saturating_add(wait);
            list.push(Stretch { region, step, start: now, end, pe: None });
            spans.push(Stretch { region, step, start: end.saturating_sub(cycles).clamp(begin, now), end, pe: None });
            now = end;
        }
        fronts.push(list);
    }
    (fronts, spans)
}

impl Times {
    /// The critical path, the timeline, and whether either has been merged.
    pub fn slices(mut self, build: &Build, steps: &Steps) -> (Vec<Slice>, Vec<Slice>, bool) {
        self.spans.retain(|span| span.end > span.start);
        self.spans.sort_by_key(|span| span.start);
        let (mut path, spans) = (merge(&self.path, build.cycles()), merge(&self.spans, build.cycles()));
        let (merged, mut now) = (path.len() < self.path.len() || spans.len() < self.spans.len(), 0);
        for (it, cycles) in &mut path {
            (it.start, it.end, now) = (now, now + *cycles, now + *cycles);
        }
        let slice = |(Stretch { region, step, start, end, pe }, _): (Stretch, u64)| {
            let (own, width) = (&steps.regions[region][step], build.artifact.regions[region].width);
            let pe = pe.map(|pe| [pe % width, pe / width]);
            Some(Slice { op: own.op?, region, step: own.kind().into(), start, end, pe })
        };
        (path.into_iter().filter_map(slice).collect(), spans.into_iter().filter_map(slice).collect(), merged)
    }
}

/// Joins the stretches of each step within windows of time, which double until few enough are left. Each comes with the
/// sum of its parts' cycles.
fn merge(stretches: &[Stretch], cycles: u64) -> Vec<(Stretch, u64)> {
    let mut merged = Vec::from_iter(stretches.iter().map(|&it| (it, it.end - it.start)));
    let mut window = (cycles / MOST_SLICES as u64).max(1);
    while merged.len() > MOST_SLICES && window / 2 <= cycles {
        let mut places = HashMap::new();
        for (it, cycles) in std::mem::take(&mut merged) {
            let place = *places.entry((it.start / window, it.region, it.step)).or_insert(merged.len());
            match merged.get_mut(place) {
                Some((first, sum)) => (first.end, *sum) = (first.end.max(it.end), sum.saturating_add(cycles)),
                None => merged.push((it, cycles)),
            }
        }
        let Some(wider) = window.checked_mul(2) else { break };
        window = wider;
    }
    merged
}
