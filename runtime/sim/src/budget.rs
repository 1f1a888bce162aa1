//! Whether a run fits in the host's memory, decided before anything is allocated.

use std::ops::Range;

use waferc_fabric::artifact::Artifact;

use crate::processor::Program;
use crate::sram::Sram;
use crate::{Fault, Options, engine, host};

/// A run this small is not worth asking the system about.
const SMALL: u64 = 64 << 20;

/// About how many bytes a stream of so many `items` takes with its data, for these rows of each region.
pub(crate) fn with_data(
    artifact: &Artifact,
    programs: &[Program],
    rows: &[Range<u32>],
    items: usize,
    options: &Options,
) -> u64 {
    let region = |(program, rows): (&Program, &Range<u32>)| {
        let pes = program.region.size().iter().product::<usize>();
        let whole = (pes * Sram::stride(&program.region)) as u64 + engine::footprint(program, options.counters);
        whole / u64::from(program.region.height) * rows.len() as u64
    };
    let results: u64 = artifact.results.iter().map(|result| host::bytes_of(&result.port) as u64).sum();
    programs.iter().zip(rows).map(region).sum::<u64>() + results * items as u64
}

pub(crate) fn check(needed: u64, options: &Options) -> Result<(), Fault> {
    match options.memory_limit.or_else(|| (needed > SMALL).then(available).flatten()) {
        Some(available) if needed > available => Err(Fault::HostMemory { needed, available }),
        _ => Ok(()),
    }
}

/// What Linux says is free, within the limit of this process's control group.
fn available() -> Option<u64> {
    let read = |path| std::fs::read_to_string(path).ok();
    let free = read("/proc/meminfo").and_then(|text| {
        let line = text.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
        line.split_whitespace().next()?.parse::<u64>().ok().map(|kibibytes| kibibytes << 10)
    });
    let limits = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
    limits.into_iter().filter_map(|path| read(path)?.trim().parse().ok()).chain(free).min()
}
