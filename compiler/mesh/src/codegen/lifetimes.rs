//! Lists a program's buffers, each with the steps during which it is live, for the checker to hold the code against.
//!
//! Addresses are the graph's own, so an edit to them shows. Lifetimes are found afresh, in the time that `allocate` counts.

use std::collections::BTreeSet;

use waferc_fabric::artifact::Buffer;
use waferc_fabric::target::Target;
use waferc_ir::spatial::Role;
use waferc_ir::{Extent, Graph, Location, OpKind, Value};
use waferc_transform::memory::Times;

use crate::allocate;
use crate::steps::spatial::memory;

/// `moments` holds the time of each step that is no routine. The data ends at `data_bytes`.
pub fn list(graph: &Graph, size: [usize; 2], target: &Target, moments: &[usize], data_bytes: u32) -> Vec<Buffer> {
    let (found, mut all, mut listed) = (allocate::buffers(graph, size, target), Vec::new(), BTreeSet::new());
    // Time runs forwards, but for the branches of a case.
    let runs = Vec::from_iter(moments.chunk_by(|a, b| a <= b));
    let mut add = |name: String, Extent { address, bytes }, [born, dies]: [usize; 2]| {
        let (mut live, mut first) = (Vec::<[u32; 2]>::new(), 0);
        for run in &runs {
            let ends = [run.partition_point(|&at| at < born), run.partition_point(|&at| at <= dies)];
            let [start, end] = ends.map(|at| (first + at) as u32);
            match live.last_mut() {
                Some(last) if last[1] == start => last[1] = end,
                _ => live.extend((start < end).then_some([start, end])),
            }
            first += run.len();
        }
        all.extend((bytes > 0 && !live.is_empty()).then_some(Buffer { name, address, bytes, live }));
    };
    let from = |what: &str, Location { file, line, .. }: &Location| format!("{what} ({file}:{line})");
    let mut tensor = |value: Value, name: &dyn Fn() -> String| {
        let (at, tensor) = (found.of_value[value.0 as usize]?, &graph[value]);
        let (buffer, address) = (&found.all[at], tensor.address?);
        let extent = Extent { address: address.saturating_sub(buffer.offset(tensor)), bytes: buffer.bytes as u32 };
        listed.insert((at, extent.address)).then(|| (name(), extent, [buffer.born, buffer.dies]))
    };
    let mut entries = Vec::new();
    for (value, port) in graph.argument_planes() {
        entries.extend(tensor(value, &|| format!("argument `{}`", port.name)));
    }
    let times = Times::find(graph);
    graph.body.walk(&mut |op| {
        let (location, params) = (&op.location, op.blocks().into_iter().flat_map(|block| &block.params));
        if let OpKind::Spatial(kernel) = &op.kind {
            let outputs = kernel.memories().filter(|(_, memory)| memory.role == Role::Output);
            for (&value, (statement, memory)) in op.results.iter().zip(outputs) {
                entries.extend(tensor(value, &|| from(&format!("output `{}`", memory.name), &statement.location)));
            }
        }
        for &value in op.results.iter().chain(params) {
            entries.extend(tensor(value, &|| from(&format!("{} of {}", graph[value], location.op), location)));
        }
        let (scratch, life) = (op.scratch.unwrap_or(Extent { address: 0, bytes: 0 }), [times.start(op); 2]);
        let OpKind::Spatial(kernel) = &op.kind else {
            return entries.push((from(&format!("scratch of {}", location.op), location), scratch, life));
        };
        for (statement, memory, extent) in memory::buffers(kernel, scratch.address) {
            entries.push((from(&format!("buffer `{}`", memory.name), &statement.location), extent, life));
        }
        let slots = memory::slots(kernel, target, scratch.address);
        entries.push((from("scratch of a kernel's functions", location), slots, life));
    });
    entries.into_iter().for_each(|(name, extent, life)| add(name, extent, life));
    let address = allocate::data_bytes(graph);
    add("tables and spills".into(), Extent { address, bytes: data_bytes - address }, [0, usize::MAX]);
    all
}
