//! A schedule as the XML that MSCCL and RCCL run.
//!
//! Each GPU has a thread block for each peer that it sends to, one for each that it receives from, and one for its moves.
//! There are no rounds: a step waits for the steps that last wrote or read its chunks. Those lie in earlier rounds, so the
//! waits form no circle.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::{Buffer, Fault, Job, Kind, Place, Result, Schedule};

/// The runtimes' limits. The steps of a thread block are MSCCL's, and then RCCL's.
const MOST_STEPS: [usize; 2] = [256, 64];
const MOST_COUNT: u64 = 71;
const MOST_BLOCKS: usize = 216;
const CHANNEL_BLOCKS: usize = 32;
/// Of each buffer: offsets are held in 16 bits.
const MOST_CHUNKS: u64 = 1 << 15;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Send(u32),
    Receive(u32),
    Local,
}

/// A thread block, and a step of it.
type StepId = (Role, usize);

#[derive(Clone)]
struct Step {
    kind: &'static str,
    /// In chunks.
    places: [Place; 2],
    count: u64,
    after: Option<StepId>,
    is_awaited: bool,
}

#[derive(Clone, Default)]
struct Gpu {
    blocks: BTreeMap<Role, Vec<Step>>,
    /// For each chunk, the step that last wrote it and those that have read it since.
    uses: BTreeMap<Place, (Option<StepId>, Vec<StepId>)>,
}

impl Gpu {
    /// A step that waits for several others has a `nop` before it for each but the last.
    fn add(&mut self, role: Role, kind: &'static str, places: [Place; 2], count: u64) {
        let touches = [(places[0], false), (places[1], true)];
        let touches = &touches[usize::from(kind == "r")..2 - usize::from(kind == "s")];
        let chunks = || touches.iter().flat_map(|&(place, writes)| (0..count).map(move |at| (place.plus(at), writes)));
        let mut waits = BTreeMap::new();
        for ((writer, readers), writes) in chunks().filter_map(|(chunk, writes)| Some((self.uses.get(&chunk)?, writes)))
        {
            for &(block, step) in writer.iter().chain(readers.iter().filter(|_| writes)).filter(|it| it.0 != role) {
                waits.entry(block).and_modify(|known| *known = step.max(*known)).or_insert(step);
            }
        }
        waits
            .iter()
            .for_each(|(block, &step)| self.blocks.get_mut(block).expect("it has that step")[step].is_awaited = true);
        let (steps, last) = (self.blocks.entry(role).or_default(), waits.pop_last());
        let step = |kind, count, after| Step { kind, places, count, after, is_awaited: false };
        steps.extend(waits.into_iter().map(|wait| step("nop", 0, Some(wait))).chain([step(kind, count, last)]));
        for (chunk, writes) in chunks() {
            let (uses, own) = (self.uses.entry(chunk).or_default(), (role, steps.len() - 1));
            if writes { *uses = (Some(own), Vec::new()) } else { uses.1.push(own) }
        }
    }
}

fn divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { divisor(b, a % b) }
}

/// A schedule in equal chunks and thread blocks.
struct Layout {
    gpus: Vec<Gpu>,
    channels: usize,
    /// Of the input, the output and the scratch.
    chunks: [u64; 3],
}

/// The two ends of a connection must be on one channel.
fn channel(rank: usize, role: Role, channels: usize) -> usize {
    if let Role::Send(peer) | Role::Receive(peer) = role { (rank + peer as usize) % channels } else { 0 }
}

/// Whether [`xml`] can write this schedule.
pub fn fits(job: &Job, schedule: &Schedule, is_amd: bool) -> bool {
    lay_out(job, schedule, is_amd).is_ok()
}

fn lay_out(job: &Job, schedule: &Schedule, is_amd: bool) -> Result<Layout> {
    if job.teams.len() != 1 {
        return Err(Fault::new("MSCCL runs only the six collectives with equal parts", "leave out --msccl"));
    }
    let buffers = job.buffers();
    let sizes = [0, 1].map(|side| buffers.iter().map(|it| it[side]).max().unwrap_or(0));
    let moves = || schedule.rounds.iter().flat_map(|round| &round.moves);
    let transfers = schedule
        .rounds
        .iter()
        .flat_map(|round| &round.transfers)
        .flat_map(|it| [it.source.offset, it.target.offset, it.bytes]);
    let cuts = moves().flat_map(|it| it.sources.iter().chain([&it.target]).map(|place| place.offset).chain([it.bytes]));
    let chunk = transfers.chain(cuts).chain(sizes).fold(0, divisor);
    if sizes.into_iter().chain([schedule.scratch_bytes]).any(|bytes| bytes / chunk > MOST_CHUNKS) {
        let cause = format!(
            "MSCCL needs equal chunks, and this schedule's would be {chunk} bytes: more than {MOST_CHUNKS} to a buffer"
        );
        return Err(Fault::new(cause, "make --bytes a power of two times the GPUs, and any --chunks a power of two"));
    }
    let gpus = steps(job.ranks, schedule, chunk);
    let most = |count: &dyn Fn(&Gpu) -> usize| gpus.iter().map(count).max().unwrap_or(0);
    let (blocks, steps) =
        (most(&|gpu| gpu.blocks.len()), most(&|gpu| gpu.blocks.values().map(Vec::len).max().unwrap_or(0)));
    let (runtime, most_steps) = (if is_amd { "RCCL" } else { "MSCCL" }, MOST_STEPS[usize::from(is_amd)]);
    let fits = |&channels: &usize| {
        let on = |rank: usize, number| {
            gpus[rank].blocks.keys().filter(|&&role| channel(rank, role, channels) == number).count()
        };
        (0..gpus.len()).all(|rank| (0..channels).all(|number| on(rank, number) <= CHANNEL_BLOCKS))
    };
    let Some(channels) = (1..=CHANNEL_BLOCKS).filter(|_| blocks <= MOST_BLOCKS && steps <= most_steps).find(fits)
    else {
        let cause = format!(
            "this schedule is too large for {runtime}: a GPU needs {blocks} thread blocks, where the limit is {MOST_BLOCKS}, \
             and one of them {steps} steps, where it is {most_steps}"
        );
        return Err(Fault::new(
            cause,
            "without --chunks the search keeps within these limits if it can; else use fewer GPUs",
        ));
    };
    Ok(Layout {
        gpus,
        channels,
        chunks: [sizes[0], sizes[1], schedule.scratch_bytes].map(|bytes| bytes.div_ceil(chunk)),
    })
}

/// `is_amd` names the collectives as RCCL does, and keeps to its limits.
pub fn xml(job: &Job, schedule: &Schedule, is_amd: bool) -> Result<String> {
    let Layout { gpus, channels, chunks: [input, output, scratch] } = lay_out(job, schedule, is_amd)?;
    let collective = match job.kind {
        Kind::ReduceScatter if !is_amd => "reduce_scatter".into(),
        kind => kind.to_string().replace('-', ""),
    };
    let mut text = format!(
        "<algo name=\"waferc_{collective}\" proto=\"Simple\" nchannels=\"{channels}\" nchunksperloop=\"{}\" ngpus=\"{}\" coll=\"{collective}\" \
         inplace=\"0\" outofplace=\"1\" minBytes=\"0\" maxBytes=\"{}\">\n",
        input.max(output),
        job.ranks,
        crate::job::MOST_BYTES
    );
    for (rank, Gpu { blocks, .. }) in gpus.iter().enumerate() {
        _ = writeln!(text, "  <gpu id=\"{rank}\" i_chunks=\"{input}\" o_chunks=\"{output}\" s_chunks=\"{scratch}\">");
        for (id, (&role, steps)) in blocks.iter().enumerate() {
            let [send, receive] = match role {
                Role::Send(peer) => [peer.into(), -1],
                Role::Receive(peer) => [-1, peer.into()],
                Role::Local => [-1_i64; 2],
            };
            _ = writeln!(
                text,
                "    <tb id=\"{id}\" send=\"{send}\" recv=\"{receive}\" chan=\"{}\">",
                channel(rank, role, channels)
            );
            steps.iter().enumerate().for_each(|(number, step)| write_step(&mut text, number, step, blocks));
            text.push_str("    </tb>\n");
        }
        text.push_str("  </gpu>\n");
    }
    Ok(text + "</algo>\n")
}

fn steps(ranks: usize, schedule: &Schedule, chunk: u64) -> Vec<Gpu> {
    let mut gpus = vec![Gpu::default(); ranks];
    let mut add = |rank: u32, role, kind, places: [Place; 2], bytes: u64| {
        for first in (0..bytes / chunk).step_by(MOST_COUNT as usize) {
            let places = places.map(|place| Place { offset: place.offset / chunk + first, ..place });
            gpus[rank as usize].add(role, kind, places, MOST_COUNT.min(bytes / chunk - first));
        }
    };
    for round in &schedule.rounds {
        for (moved, (at, &source)) in
            round.moves.iter().flat_map(|it| it.sources.iter().enumerate().map(move |source| (it, source)))
        {
            add(moved.rank, Role::Local, if at == 0 { "cpy" } else { "re" }, [source, moved.target], moved.bytes);
        }
        for it in &round.transfers {
            add(it.from, Role::Send(it.to), "s", [it.source, it.target], it.bytes);
            add(it.to, Role::Receive(it.from), "r", [it.source, it.target], it.bytes);
        }
    }
    gpus
}

fn write_step(text: &mut String, number: usize, step: &Step, blocks: &BTreeMap<Role, Vec<Step>>) {
    let Step { kind, places: [source, target], count, after, is_awaited } = *step;
    let letter = |buffer: Buffer| ["i", "o", "s"][buffer as usize];
    let [block, before] = after.map_or([-1; 2], |(role, step)| [blocks.range(..role).count() as i64, step as i64]);
    _ = writeln!(
        text,
        "      <step s=\"{number}\" type=\"{kind}\" srcbuf=\"{}\" srcoff=\"{}\" dstbuf=\"{}\" dstoff=\"{}\" cnt=\"{count}\" depid=\"{block}\" \
         deps=\"{before}\" hasdep=\"{}\"/>",
        letter(source.buffer),
        source.offset,
        letter(target.buffer),
        target.offset,
        u8::from(is_awaited)
    );
}
