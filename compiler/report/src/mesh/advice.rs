//! The changes that might help, each with an optimistic estimate of what it could save: from the machine's rates where
//! they tell, and otherwise half of the cycles in question.
//!
//! A rule looks at a step's kind, its note and its critical cycles, never at an op's name. It adds up its saving over all
//! the steps that it fits, and points at the op that gains most.

use std::collections::BTreeMap;

use waferc_fabric::artifact::Note;
use waferc_fabric::parts::Whole;

use super::facts::Limit;
use super::steps::{Step, Steps, only_moves};
use super::{Build, Mesh, Op};
use crate::document::{count, counted, percent};
use crate::facts::{Advice, Place, Total};

/// So many scalar operations for one element are a transcendental function, or as good as one.
const LONG_ROUTINE: u64 = 16;
/// The least share of the cycles that a change must promise.
const WORTHWHILE: f64 = 0.005;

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

pub fn advise(build: &Build, steps: &Steps, mesh: &Mesh) -> Vec<Advice> {
    let mut adviser = Adviser { build, steps, mesh, advice: Vec::new() };
    adviser.arithmetic();
    adviser.communication();
    adviser.mapping();
    adviser.host();
    // No rule fits the statements of a hand-written kernel, which belong to no op of a graph.
    adviser.longest(Advice::MOST, |op| op.place.op.is_empty());
    adviser.advice = Advice::best(adviser.advice, WORTHWHILE * mesh.cycles as f64);
    adviser.unrolled();
    adviser.longest(Advice::MOST - adviser.advice.len(), |op| !op.place.op.is_empty());
    adviser.advice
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
        self.advice.push(Advice { change, reason, place, saves_up_to: saving.round(), of: Total::Cycles });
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
        if !self.build.fast_math {
            self.rule(
                "Sum in 16 bits, with --fast-math",
                &format!(
                    "16-bit products that are summed in f32, at {wide} a cycle where a PE can do {narrow}. It costs \
                     accuracy."
                ),
                |_, note, cost| (note.rate == wide && wide > other).then(|| faster(cost.flops, wide, narrow)),
            );
        }
        let option = if self.build.fast_math { "" } else { " --fast-math shortens them." };
        self.rule(
            "Use cheaper functions",
            &format!(
                "long routines for each element, such as exp or tanh. A simpler function, or a smaller tensor, \
                 pays.{option}"
            ),
            |_, note, cost| (note.operations >= LONG_ROUTINE).then_some(cost.critical / 2.0),
        );
        self.rule(
            "Spread the work over more PEs",
            "arithmetic on half the region or less. Give the op a batch, or another dimension that can be split; or \
             free the idle PEs with a smaller --region.",
            |step, _, cost| {
                (step.kind() == "kernel" && step.share <= 0.5).then_some(cost.critical * (1.0 - step.share))
            },
        );
        self.rule(
            "Give each PE longer rows",
            "kernels that spend most of their time on loops, strides and copies. Use a larger batch, sizes that the \
             region's sides divide, or a smaller --region.",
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
            "the slow path for any move. Leave split dimensions whole in this reshape or slice, or pick a --region \
             whose sides divide them.",
            |step, _, cost| (step.kind() == "exchange").then_some(cost.critical - cost.words),
        );
        self.rule(
            "Keep one layout from op to op",
            "changing layouts. Order dimensions alike on both sides of the op, or pin them with [[layout]] in a \
             --plan.",
            |step, _, cost| {
                let kinds = ["all-to-all", "transpose", "collect", "reblock", "all-gather"];
                kinds.contains(&step.kind()).then_some(cost.critical)
            },
        );
        self.rule(
            "Keep the weights on the wafers",
            "waiting for weights that the host streams in. Give more --wafers, or a narrower type; a larger batch \
             shares the wait.",
            |step, _, cost| matches!(step.kind(), "fetch" | "await").then_some(cost.critical),
        );
        self.rule(
            "Pass less between regions",
            "tensors on the wires between stages. Use fewer --regions, or a narrower type where the stages meet.",
            |step, _, cost| matches!(step.kind(), "send" | "receive").then_some(cost.critical / 2.0),
        );
        let is_line = |step: &Step| matches!(step.kind(), "multicast" | "reduce" | "rotate");
        self.rule(
            "Use fewer, longer messages",
            "collectives that mostly wait for words in flight. Stack reductions into one, batch more, or shorten the \
             lines with a smaller --region.",
            |step, _, cost| {
                let busy = cost.words.max(step.communication / step.share / 2.0);
                (is_line(step) && cost.words < cost.critical / 2.0).then_some(cost.critical - busy)
            },
        );
        self.rule(
            "Give each PE a larger tile",
            "halos and shifts, whose cost grows with a tile's rim while its arithmetic grows with its area. Use a \
             larger problem, or a smaller --region.",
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

    /// The op with the most critical cycles among some steps.
    fn worst<'s>(&self, steps: impl Iterator<Item = &'s Step<'s>>) -> Place {
        let op = steps.filter(|step| step.op.is_some()).max_by_key(|step| step.critical).and_then(|step| step.op);
        op.map(|op| self.steps.places[op].clone()).unwrap_or_default()
    }

    fn mapping(&mut self) {
        let (Mesh { cycles, regions, defects, .. }, basis) = (self.mesh, self.build.basis());
        let arithmetic = self.mesh.bounds.iter().find(|it| it.limit == Limit::Arithmetic).map_or(0, |it| it.cycles);
        let artifact = self.build.artifact;
        let wafer = artifact.regions.first().map_or([0; 2], |region| region.binding.wafer);
        let [most_width, most_height] = [0, 1].map(|axis| wafer[axis].min(artifact.target.logical[axis]));
        if let [region] = &regions[..]
            && let [width, height] = region.size.map(|side| 2 * side)
            && width <= most_width
            && height <= most_height
            && 2 * arithmetic > *cycles
        {
            let share = percent(arithmetic as f64 / *cycles as f64);
            let reason = format!(
                "Arithmetic at the full rate is {share} of the {basis} cycles, and the wafer has room for four times \
                 the PEs."
            );
            let change = format!("Use more PEs, such as --region {width}x{height}");
            self.add(change, reason, self.worst(self.steps.all()), 0.75 * arithmetic as f64);
        }
        let slowest = (0..regions.len()).max_by_key(|&at| regions[at].critical_cycles).filter(|_| regions.len() > 1);
        if let Some(slowest) = slowest.filter(|_| self.mesh.items == 1) {
            let own = regions[slowest].critical_cycles;
            let reason = format!(
                "One item passes the {} regions in turn, and the others idle meanwhile. In a stream, items follow at \
                 the pace of the slowest, region {slowest}, with {} {basis} cycles. Latency stays the same.",
                regions.len(),
                count(own)
            );
            let place = self.worst(self.steps.regions[slowest].iter());
            self.add("Keep several items in flight, with --stream".into(), reason, place, (cycles - own) as f64);
        }
        let reason = format!(
            "{} on spare wires, which are slower. A plan's [[region]] can pin the region to a sounder place.",
            counted(defects.spare_links as usize, "link") + if defects.spare_links == 1 { " runs" } else { " run" }
        );
        let place = self.worst(self.steps.all().filter(|step| only_moves(step.kind())));
        self.add("Move away from the defects".into(), reason, place, defects.cost_cycles as f64);
    }

    /// This saves code and compile time, and no cycles.
    fn unrolled(&mut self) {
        let found =
            self.steps.all().find_map(|step| Some((step.op?, step.note()?.algorithm.split_once(Note::UNROLLED)?.1)));
        if let Some((op, cause)) = found {
            let reason =
                format!("The layers could not be made a loop, as {cause}. So each is planned, and called, on its own.");
            self.advice.truncate(Advice::MOST - 1);
            self.add("Write the layers alike, or as a scan".into(), reason, self.steps.places[op].clone(), 0.0);
        }
    }

    fn host(&mut self) {
        let artifact = self.build.artifact;
        let bytes = |it: &Whole| {
            it.port.shape.iter().map(|&size| size as f64).product::<f64>() * it.port.element.bytes() as f64
        };
        let [arguments, results] = artifact.wholes();
        let mut moved = Vec::from_iter(arguments.iter().filter(|it| !it.port.weight && it.port.donated.is_none()));
        let stays = |result: &&Whole| arguments.iter().any(|it| it.port.donated.as_ref() == Some(&result.port.name));
        let whole: f64 = moved.iter().copied().chain(results.iter().filter(|it| !stays(it))).map(bytes).sum();
        moved.sort_by(|a, b| bytes(b).total_cmp(&bytes(a)));
        // Something must change from call to call, and the smallest argument is the likeliest.
        moved.pop();
        let names = Vec::from_iter(moved.iter().take(3).map(|it| &*it.port.name)).join(", ");
        let reason = format!(
            "Each call moves its arguments and results for {} predicted cycles more. Those that do not change can \
             stay on the wafer; the largest: {names}.",
            count(self.mesh.io_cycles / self.mesh.items)
        );
        let saving = self.mesh.io_cycles as f64 * moved.into_iter().map(bytes).sum::<f64>() / whole.max(1.0);
        let place = self.steps.places.first().cloned().unwrap_or_default();
        let change = "Keep weights resident, with --weights".into();
        self.advice.push(Advice { change, reason, place, saves_up_to: saving.round(), of: Total::IoCycles });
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
