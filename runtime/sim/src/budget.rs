//! Whether a run fits in the host's memory, decided before anything is allocated.

use waferc_fabric::artifact::Artifact;

use crate::processor::Program;
use crate::sram::Sram;
use crate::{Fault, Options, engine, host};

/// A run this small is not worth asking the system about.
const SMALL: u64 = 64 << 20;

/// Returns the estimate, for a stream of so many `items`.
pub(crate) fn check(artifact: &Artifact, programs: &[Program], items: usize, options: &Options) -> Result<u64, Fault> {
    let region = |program: &Program| {
        let pes = program.region.size().iter().product::<usize>();
        (pes * Sram::stride(&program.region)) as u64 + engine::footprint(program, options.counters)
    };
    let results: u64 = artifact.results.iter().map(|result| host::bytes_of(&result.port) as u64).sum();
    let needed = programs.iter().map(region).sum::<u64>() + results * items as u64;
    match options.memory_limit.or_else(|| (needed > SMALL).then(available).flatten()) {
        Some(available) if needed > available => Err(Fault::HostMemory { needed, available }),
        _ => Ok(needed),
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
