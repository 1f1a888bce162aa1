//! Gives each tile, and each step's scratch, an address in SRAM. All PEs use the same ones.

use std::ops::Range;

use waferc_fabric::target::Target;
use waferc_ir::dist::Placed;
use waferc_ir::spatial::{Memory, Role};
use waferc_ir::{Diagnostic, Extent, Graph, Location, Mesh, Op, OpKind, Tensor, Value};
use waferc_partition::Usage;
use waferc_transform::memory::{Buffers, Storage, Times, pack_around};

use crate::machine::{Channels, Machine};
use crate::steps::context::Context;
use crate::steps::inset::{inset, overwrites};

struct Sram<'a> {
    graph: &'a Graph,
    machine: Machine<'a>,
    context: Context,
}

pub(crate) fn buffers(graph: &Graph, size: [usize; 2], target: &Target) -> Buffers {
    let (machine, context) = (Machine::new(target, size, Channels::Expected), Context::of(graph, size, target));
    Buffers::find(graph, &Sram { graph, machine, context })
}

impl Storage for Sram<'_> {
    fn is_alias(&self, op: &Op) -> bool {
        is_alias(&self.graph.tensors, op) || self.context.rows.are_taken_by(op)
    }

    fn scratch(&self, op: &Op) -> usize {
        self.context.scratch_bytes(self.graph, op, &self.machine)
    }

    fn inset(&self, op: &Op) -> Option<usize> {
        inset(self.graph, op, self.machine.size)
    }

    fn overwrites(&self, op: &Op) -> Option<usize> {
        overwrites(self.graph, op)
    }
}

/// Whether an op's result is its operand's memory under another description. A multicast writes only on PEs where
/// the operand is nothing.
pub fn is_alias(tensors: &[Tensor], op: &Op) -> bool {
    let placed = |value: Value| Placed::from(&tensors[value.0 as usize]);
    match op.kind {
        OpKind::Reshape | OpKind::Multicast(_) | OpKind::Await => true,
        OpKind::Narrow => placed(op.operands[0]).covers(placed(op.results[0]).layout),
        _ => false,
    }
}

pub fn allocate(graph: &mut Graph, mesh: &Mesh, target: &Target) -> Result<(), Diagnostic> {
    let (bytes, _) = assign(graph, mesh.size, target);
    check_fit(graph, mesh.size, bytes, 0, target)
}

/// As [`allocate`], whether or not it fits. Returns the bytes taken, and the usage at the step that makes each tensor.
pub fn assign(graph: &mut Graph, size: [usize; 2], target: &Target) -> (usize, Vec<Option<Usage>>) {
    let buffers = buffers(graph, size, target);
    let pinned = pinned(graph);
    let addresses = pack_around(&buffers.all, &pinned);
    let address = |buffer: usize| u32::try_from(addresses[buffer]).unwrap_or(u32::MAX);
    for (tensor, buffer) in graph.tensors.iter_mut().zip(&buffers.of_value) {
        tensor.address = buffer.map(|at| address(at).saturating_add(buffers.all[at].offset(tensor)));
    }
    let mut scratches = buffers.of_op.iter();
    graph.body.walk_mut(&mut |op| {
        let buffer = scratches.next().copied().flatten();
        op.scratch = buffer.map(|buffer| Extent { address: address(buffer), bytes: buffers.all[buffer].bytes as u32 });
    });
    let ends = buffers.all.iter().zip(&addresses).map(|(buffer, address)| address + buffer.bytes);
    (ends.chain(pinned.iter().map(|bytes| bytes.end)).max().unwrap_or(0), usages(graph, &buffers))
}

fn usages(graph: &Graph, buffers: &Buffers) -> Vec<Option<Usage>> {
    let (times, mut usages) = (Times::find(graph), vec![None; graph.tensors.len()]);
    let end = times.end(&graph.body);
    let mut held = vec![0_i64; end + 2];
    for buffer in &buffers.all {
        held[buffer.born] += buffer.bytes as i64;
        held[buffer.dies.min(end) + 1] -= buffer.bytes as i64;
    }
    (1..held.len()).for_each(|time| held[time] += held[time - 1]);
    graph.body.walk(&mut |op| {
        let (time, runs) = (times.start(op), !matches!(op.kind, OpKind::Constant(_)));
        let usage = runs.then(|| Usage { time, bytes: held[time] as usize });
        op.results.iter().for_each(|result| usages[result.0 as usize] = usage);
    });
    usages
}

/// The bytes to which hand-written kernels have pinned buffers.
fn pinned(graph: &Graph) -> Vec<Range<usize>> {
    let memories = graph.kernels().into_iter().flat_map(|(_, kernel)| kernel.memories());
    let bytes = |memory: &Memory| match memory.role {
        Role::Buffer(pin) => pin.map(|address| address as usize..address as usize + memory.tensor.tile_bytes()),
        _ => None,
    };
    memories.filter_map(|(_, memory)| bytes(memory)).collect()
}

/// The end of the memory that an allocated graph uses.
pub fn data_bytes(graph: &Graph) -> u32 {
    let tiles =
        graph.tensors.iter().filter_map(|tensor| Some(tensor.address?.saturating_add(tensor.tile_bytes() as u32)));
    let mut end = tiles.chain(pinned(graph).iter().map(|bytes| bytes.end as u32)).max().unwrap_or(0);
    graph
        .body
        .walk(&mut |op| end = end.max(op.scratch.map_or(0, |scratch| scratch.address.saturating_add(scratch.bytes))));
    end
}

/// A refusal lists so many buffers.
const MOST_LISTED: usize = 6;

/// Refuses a program that takes `bytes` on each PE, `code_bytes` among them, if that is more than there is.
pub fn check_fit(
    graph: &Graph,
    size: [usize; 2],
    bytes: usize,
    code_bytes: usize,
    target: &Target,
) -> Result<(), Diagnostic> {
    let Some(over @ 1..) = bytes.checked_sub(target.sram_bytes as usize) else { return Ok(()) };
    let code = if code_bytes > 0 { format!(", {code_bytes} of them for code") } else { String::new() };
    let mut cause = format!(
        "the program does not fit a {}x{} region: each PE needs {bytes} bytes{code}, which is {over} bytes over its {}",
        size[0], size[1], target.sram_bytes
    );
    let found = buffers(graph, size, target);
    let peak = found.at_peak();
    let largest = peak.iter().find_map(|buffer| buffer.value);
    let own = graph.kernels().into_iter().flat_map(|(_, kernel)| kernel.memories());
    let own = own.max_by_key(|(_, memory)| memory.tensor.tile_bytes());
    let remedy = own.map_or("compile for a larger region", |_| "use smaller tiles and buffers, on more PEs if need be");
    if let Some((statement, Memory { name, tensor, .. })) = own
        && largest.is_none_or(|value| graph[value].tile_bytes() <= tensor.tile_bytes())
    {
        cause += &format!("; the largest that a kernel declares is `{name}`, with {} bytes", tensor.tile_bytes());
        return Err(Diagnostic::new(&statement.location, cause, remedy));
    }
    let maker = |value: Value| {
        let mut maker = None;
        graph.body.walk(&mut |op| maker = op.results.contains(&value).then_some(&op.location).or(maker));
        maker
    };
    let describe = |value: Value| {
        let argument = graph.argument_planes().find(|&(argument, _)| argument == value);
        let name = match (maker(value), argument) {
            (Some(Location { op, line, .. }), _) => format!("a result or operand of {op} at line {line}"),
            (None, Some((_, port))) => format!("argument {}", port.name),
            (None, None) => "the state of a loop".into(),
        };
        format!("{}, {name}", graph[value])
    };
    let (listed, others) = peak.split_at(peak.len().min(MOST_LISTED));
    cause.extend((!listed.is_empty()).then_some("; at the peak, each PE holds"));
    for buffer in listed {
        cause += &format!("\n  {:>8} bytes of {}", buffer.bytes, buffer.value.map_or("scratch".into(), describe));
    }
    if !others.is_empty() {
        let bytes = others.iter().map(|buffer| buffer.bytes).fold(0, usize::saturating_add);
        cause += &format!("\n  {bytes:>8} bytes in {} more", others.len());
    }
    let location = largest.and_then(maker).unwrap_or(&graph.location);
    Err(Diagnostic::new(location, cause, remedy))
}
