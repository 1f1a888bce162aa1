//! A schedule as the XML that MSCCL and RCCL run.
//!
//! Each GPU has a thread block for each peer that it sends to, one for each that it receives from, and one for its moves.
//! There are no rounds: a step waits for the steps that last wrote or read its chunks. Those lie in earlier rounds, so the
//! waits form no circle.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::{Buffer, Fault, Job, Kind, Place, Result, Schedule};

/// The limits in which the two runtimes differ.
struct Runtime {
    name: &'static str,
    /// The thread blocks of one GPU.
    most_blocks: usize,
    /// The steps of one thread block.
    most_steps: usize,
}

/// MSCCL's parser accepts 216 blocks, but a step names the block that it waits for in an `int8_t`.
const MSCCL: Runtime = Runtime { name: "MSCCL", most_blocks: 128, most_steps: 256 };
const RCCL: Runtime = Runtime { name: "RCCL", most_blocks: 64, most_steps: 64 };
/// The most chunks that one step moves.
const MOST_COUNT: u64 = 71;
/// The most thread blocks on one channel, which is also the most channels.
const CHANNEL_BLOCKS: usize = 32;
/// The most chunks in a buffer, whose offsets are held in 16 bits.
const MOST_CHUNKS: u64 = 1 << 15;
/// The parsers hold this many elements: the root, one for each GPU, and the blocks and steps of their own rank.
const MOST_ELEMENTS: usize = 4095;
/// The parsers let an element have this many children.
const MOST_GPUS: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Send(u32),
    Receive(u32),
    Local,
}

/// A step is identified by its thread block and its index there.
type StepId = (Role, usize);

#[derive(Clone)]
struct Step {
    kind: &'static str,
    /// The source and the target, with their offsets in chunks.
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
    /// The number of chunks in the input, the output and the scratch.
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
    if job.groups.len() != 1 {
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
    let elements = 1 + job.ranks + most(&|gpu| gpu.blocks.values().map(|steps| 1 + steps.len()).sum());
    let runtime = if is_amd { RCCL } else { MSCCL };
    let too_large = |excess: String| {
        let remedy = "without --chunks the search keeps within this limit if it can; else use fewer GPUs";
        Fault::new(format!("this schedule is too large for {}: it needs {excess}", runtime.name), remedy)
    };
    let limits = [
        (job.ranks, MOST_GPUS, "GPUs"),
        (blocks, runtime.most_blocks, "thread blocks on one GPU"),
        (steps, runtime.most_steps, "steps in one thread block"),
        (elements, MOST_ELEMENTS, "XML elements for one GPU"),
    ];
    if let Some((count, limit, what)) = limits.into_iter().find(|(count, limit, _)| count > limit) {
        return Err(too_large(format!("{count} {what}, and the limit is {limit}")));
    }
    let fits = |&channels: &usize| {
        let on = |rank: usize, number| {
            gpus[rank].blocks.keys().filter(|&&role| channel(rank, role, channels) == number).count()
        };
        (0..gpus.len()).all(|rank| (0..channels).all(|number| on(rank, number) <= CHANNEL_BLOCKS))
    };
    let channels = (1..=CHANNEL_BLOCKS).find(fits);
    let channels =
        channels.ok_or_else(|| too_large(format!("more than {CHANNEL_BLOCKS} thread blocks on one channel")))?;
    Ok(Layout {
        gpus,
        channels,
        chunks: [sizes[0], sizes[1], schedule.scratch_bytes].map(|bytes| bytes.div_ceil(chunk)),
    })
}

/// `is_amd` names the collectives as RCCL does, and keeps to its limits.
///
/// The file is for sizes above half the job's and up to the job's, so that files for successive powers of two do not overlap.
/// MSCCL excludes `maxBytes` itself from the range, and allocates the scratch for that size when it starts.
pub fn xml(job: &Job, schedule: &Schedule, is_amd: bool) -> Result<String> {
    let Layout { gpus, channels, chunks: [input, output, scratch] } = lay_out(job, schedule, is_amd)?;
    let collective = match job.kind {
        Kind::ReduceScatter if !is_amd => "reduce_scatter".into(),
        kind => kind.to_string().replace('-', ""),
    };
    let mut text = format!(
        "<algo name=\"waferc_{collective}\" proto=\"Simple\" nchannels=\"{channels}\" nchunksperloop=\"{}\" ngpus=\"{}\" coll=\"{collective}\" \
         inplace=\"0\" outofplace=\"1\" minBytes=\"{}\" maxBytes=\"{}\">\n",
        input.max(output),
        job.ranks,
        job.bytes / 2 + 1,
        job.bytes + 1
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
