//! Changes to the model's source that might help, each with an optimistic estimate of what it could save: from the machine's
//! rates where they tell, and otherwise half of the cycles in question. None names an option, since options are tried.
//!
//! A rule looks at a step's kind, its note and its critical cycles, never at an op's name. It adds up its saving over all
//! the steps that it fits, and points at the op that gains most.

use std::collections::BTreeMap;

use waferc_fabric::artifact::Note;

use super::roles::{Roles, bytes};
use super::steps::{Step, Steps, only_moves};
use super::trials::listed;
use super::{Build, Mesh, Op};
use crate::document::{count, counted, percent};
use crate::facts::{Advice, Place, Total};

/// So many scalar operations for one element are a transcendental function, or as good as one.
const LONG_ROUTINE: u64 = 16;
/// The least share of the cycles that a change must promise.
const WORTHWHILE: f64 = 0.005;
/// The least share of a whole call, with its I/O, that a donation must promise.
const MUCH_IO: f64 = 0.05;

struct Adviser<'a> {
    build: &'a Build<'a>,
    steps: &'a Steps<'a>,
    mesh: &'a Mesh,
    advice: Vec<Advice>,
}

/// A step's cycles on the critical path; of those, the least that its flops take on its PEs, and its words on a ramp.
struct Cost {
    critical: f64,
    flops: f64,
    words: f64,
}

/// What has been `tried` comes first, and estimates fill the places that are left.
pub fn advise(build: &Build, steps: &Steps, mesh: &Mesh, tried: Vec<Advice>) -> Vec<Advice> {
    let mut adviser = Adviser { build, steps, mesh, advice: Vec::new() };
    adviser.arithmetic();
    adviser.communication();
    // No rule fits the statements of a hand-written kernel, which belong to no op of a graph.
    adviser.longest(Advice::MOST, |op| op.place.op.is_empty());
    adviser.advice = Advice::best(adviser.advice, WORTHWHILE * mesh.cycles as f64);
    adviser.longest(Advice::MOST - adviser.advice.len(), |op| !op.place.op.is_empty());
    // These two save none of the cycles by which the others are ranked, so each keeps a place.
    let (donation, unrolled) = (adviser.donation(), adviser.unrolled());
    let mut all = tried;
    all.truncate(Advice::MOST - donation.iter().chain(&unrolled).count());
    all.extend(donation.into_iter().chain(adviser.advice));
    all.truncate(Advice::MOST - unrolled.iter().count());
    all.extend(unrolled);
    all
}

impl Adviser<'_> {
    /// `reason` follows a count of the ops that the rule fits, with their share of the critical path.
    fn rule(&mut self, change: &str, reason: &str, saving: impl Fn(&Step, &Note, Cost) -> Option<f64>) {
        let (mut savings, mut cycles) = (BTreeMap::<usize, f64>::new(), 0.0);
        for step in self.steps.all() {
            let (Some(op), Some(note), critical) = (step.op, step.note(), step.critical as f64) else { continue };
            let part = |cycles: f64| (cycles * self.mesh.items as f64).min(critical);
            let cost =
                Cost { critical, flops: part(note.arithmetic as f64 / step.share), words: part(note.ramp as f64) };
            if let Some(saved @ 1.0..) = saving(step, note, cost) {
                *savings.entry(op).or_default() += saved;
                cycles += critical;
            }
        }
        let Some((&op, _)) = savings.iter().max_by(|a, b| a.1.total_cmp(b.1)) else { return };
        let share = percent(cycles / self.mesh.cycles as f64);
        let ops = if savings.len() == 1 {
            "this op".into()
        } else {
            format!("this and {}", counted(savings.len() - 1, "other op"))
        };
        let reason = format!("In {ops}, {share} of the {} cycles go to {reason}", self.build.basis());
        self.add(change.into(), reason, self.steps.places[op].clone(), savings.values().sum());
    }

    fn add(&mut self, change: String, reason: String, place: Place, saving: f64) {
        self.advice.push(Advice::estimate(change, reason, place, saving.round(), Total::Cycles));
    }

    fn arithmetic(&mut self) {
        let target = &self.build.artifact.target;
        let [other, wide, narrow] = [target.other_rate, target.wide_rate, target.narrow_rate].map(u64::from);
        let faster = |cycles: f64, from: u64, to: u64| cycles * (1.0 - from as f64 / to as f64);
        let products = self.steps.all().filter(|step| step.note().is_some_and(|note| note.rate == other));
        let products = Vec::from_iter(products.map(|step| step.op));
        self.rule(
            "Multiply in bf16 or f16",
            &format!(
                "f32 products. A PE does {other} of their multiply-adds a cycle, and {wide} if the operands have 16 \
                 bits."
            ),
            // The steps that bring a product its operands move half the words.
            |step, note, cost| {
                let moves = products.contains(&step.op).then_some(cost.words / 2.0);
                (note.rate == other).then(|| faster(cost.flops, other, wide)).or(moves)
            },
        );
        self.rule(
            "Compute in bf16 or f16",
            &format!(
                "elementwise f32 arithmetic. A PE multiplies {other} such element a cycle, and {narrow} of 16 bits."
            ),
            |_, note, cost| {
                let is_plain = note.rate == 0 && note.operations < LONG_ROUTINE && note.layout.starts_with("f32");
                (is_plain && cost.flops > cost.critical / 4.0).then(|| faster(cost.flops, other, narrow))
            },
        );
        self.rule(
            "Use cheaper functions",
            "long routines for each element, such as exp or tanh. Use a simpler function, or a smaller tensor.",
            |_, note, cost| (note.operations >= LONG_ROUTINE).then_some(cost.critical / 2.0),
        );
        self.rule(
            "Spread the work over more PEs",
            "arithmetic on half the region or less. Give the op a batch, or another dimension that can be split.",
            |step, _, cost| {
                (step.kind() == "kernel" && step.share <= 0.5).then_some(cost.critical * (1.0 - step.share))
            },
        );
        self.rule(
            "Give each PE longer rows",
            "kernels that spend most of their time on loops, strides and copies. Use a larger batch, or sizes that the \
             region's sides divide.",
            |step, note, Cost { critical, flops, words }| {
                let is_plain = matches!(step.kind(), "kernel" | "sweep") && note.operations < LONG_ROUTINE;
                let work = flops + words;
                (is_plain && step.share > 0.5 && work < critical / 2.0).then_some((critical - work) / 2.0)
            },
        );
        self.rule(
            "Index whole rows, not single elements",
            "gathers and scatters, which test each index on the PEs that may own it. Use fewer indices with wider \
             rows, or a static slice.",
            |step, _, cost| matches!(step.kind(), "gather" | "scatter").then_some(cost.critical / 2.0),
        );
    }

    fn communication(&mut self) {
        self.rule(
            "Avoid the general exchange",
            "the slow path for any move. Leave split dimensions whole in this reshape or slice, or use sizes \
             that the region's sides divide.",
            |step, _, cost| (step.kind() == "exchange").then_some(cost.critical - cost.words),
        );
        self.rule(
            "Keep one layout from op to op",
            "changing layouts. Order dimensions alike on both sides of the op.",
            |step, _, cost| {
                let kinds = ["all-to-all", "transpose", "collect", "reblock", "all-gather"];
                kinds.contains(&step.kind()).then_some(cost.critical)
            },
        );
        self.rule(
            "Stream fewer bytes of weights",
            "waiting for weights that the host streams in. Use a narrower type, or a larger batch to share the wait.",
            |step, _, cost| matches!(step.kind(), "fetch" | "await").then_some(cost.critical),
        );
        self.rule(
            "Pass less between regions",
            "tensors on the wires between stages. Use a narrower type where the stages meet.",
            |step, _, cost| step.joins_stages().then_some(cost.critical / 2.0),
        );
        let is_line = |step: &Step| matches!(step.kind(), "multicast" | "reduce" | "rotate");
        self.rule(
            "Use fewer, longer messages",
            "collectives that mostly wait for words in flight. Stack reductions into one, or use a larger batch.",
            |step, _, cost| {
                let busy = cost.words.max(step.communication / step.share / 2.0);
                (is_line(step) && cost.words < cost.critical / 2.0).then_some(cost.critical - busy)
            },
        );
        self.rule(
            "Give each PE a larger tile",
            "halos and shifts, whose cost grows with a tile's rim while its arithmetic grows with its area. Use a \
             larger problem.",
            |step, _, cost| (step.kind() == "shift").then_some(cost.critical / 2.0),
        );
        self.rule(
            "Send bf16 or f16",
            "f32 tensors that pass the ramps at a word a cycle. A word holds two 16-bit elements.",
            |step, note, cost| {
                let is_full = only_moves(step.kind()) && cost.words >= cost.critical / 2.0;
                (is_full && note.layout.starts_with("f32")).then_some(cost.words / 2.0)
            },
        );
    }

    /// This saves code and compile time, and no cycles.
    fn unrolled(&self) -> Option<Advice> {
        let (op, cause) =
            self.steps.all().find_map(|step| Some((step.op?, step.note()?.algorithm.split_once(Note::UNROLLED)?.1)))?;
        let reason =
            format!("The layers could not be made a loop, as {cause}. So each is planned, and called, on its own.");
        let place = self.steps.places[op].clone();
        Some(Advice::estimate("Write the layers alike, or as a scan", reason, place, 0.0, Total::Cycles))
    }

    /// State such as a KV cache passes through the host twice in each call, unless it is donated.
    fn donation(&self) -> Option<Advice> {
        let (Roles { mut state, moved_bytes, .. }, io) = (Roles::of(self.build.artifact), self.mesh.io_cycles as f64);
        let largest = bytes(&state.first()?[0]);
        state.retain(|[argument, _]| bytes(argument) >= WORTHWHILE * largest);
        let saving = io * state.iter().flatten().map(bytes).sum::<f64>() / moved_bytes.max(1.0);
        let arguments = listed(&Vec::from_iter(state.iter().map(|it| self.build.argument(&it[0].name))));
        let results = listed(&Vec::from_iter(state.iter().map(|it| it[1].name.clone())));
        let reason = format!(
            "If the next call takes {results} as {arguments}, as with a KV cache, export with donate_argnums. That \
             state then stays on the wafer, and the host neither loads it nor reads it back."
        );
        let place = self.steps.places.first().cloned().unwrap_or_default();
        (saving > MUCH_IO * (io + self.mesh.cycles as f64)).then(|| {
            Advice::estimate("Donate what the next call takes back", reason, place, saving.round(), Total::IoCycles)
        })
    }

    /// Where the rules have too little to say, the longest of some ops are named.
    fn longest(&mut self, most: usize, wanted: impl Fn(&Op) -> bool) {
        let mut ops = Vec::from_iter(self.mesh.ops.iter().filter(|op| op.critical_cycles > 0 && wanted(op)));
        ops.sort_by_key(|op| std::cmp::Reverse(op.critical_cycles));
        for op in ops.into_iter().take(most) {
            let waits = op.stall_cycles > op.arithmetic_cycles + op.communication_cycles;
            let change = if waits { "Overlap this wait with other work" } else { "Do less in this op" };
            let reason = format!(
                "It is {} of the {} cycles. The mean PE computes for {} there, communicates for {} and stalls for {}.",
                percent(op.critical_cycles as f64 / self.mesh.cycles as f64),
                self.build.basis(),
                count(op.arithmetic_cycles),
                count(op.communication_cycles),
                count(op.stall_cycles)
            );
            self.add(change.into(), reason, op.place.clone(), op.critical_cycles as f64 / 2.0);
        }
    }
}
