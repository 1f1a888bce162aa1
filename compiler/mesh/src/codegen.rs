//! Writes the one program that every PE of a region runs.
//!
//! Each op becomes a step, and every PE runs its share of the steps in the same order.
mod control;
mod lifetimes;
mod outline;

use waferc_fabric::artifact::{Constant, Resident, Storage};
use waferc_fabric::target::Target;
use waferc_ir::{Block, Boundary, Diagnostic, Graph, Mesh, OpKind, Program, Value};
use waferc_transform::Renaming;
use waferc_transform::memory::Times;

use self::outline::Repeats;
use crate::allocate::{self, is_alias};
use crate::asm::imm;
use crate::machine::Machine;
use crate::steps::context::Context;
use crate::steps::spatial;
use crate::tile::Tile;
use crate::writer::Writer;
use crate::{predict, route};

struct Codegen<'a> {
    graph: &'a Graph,
    writer: Writer<'a>,
    context: &'a Context,
    repeats: Repeats<'a>,
    times: Times,
}

/// Writes the program of a graph that has its channels and addresses.
pub fn codegen(graph: &Graph, mesh: &Mesh, target: &Target) -> Result<Program, Diagnostic> {
    let (mut program, moments) = write_timed(graph, mesh, target)?;
    let code_bytes = crate::emit::code_bytes(&program)?;
    allocate::check_fit(graph, mesh.size, program.data_bytes as usize + code_bytes, code_bytes, target)?;
    program.buffers = lifetimes::list(graph, mesh.size, target, &moments, program.data_bytes);
    crate::notes::annotate(graph, mesh, target, &moments, &mut program.steps);
    Ok(program)
}

/// As [`codegen`], whether or not it fits, and without the list of buffers.
pub fn write(graph: &Graph, mesh: &Mesh, target: &Target) -> Result<Program, Diagnostic> {
    Ok(write_timed(graph, mesh, target)?.0)
}

/// With the time of each step that is no routine.
fn write_timed(graph: &Graph, mesh: &Mesh, target: &Target) -> Result<(Program, Vec<usize>), Diagnostic> {
    route::check_channels(graph, mesh, target)?;
    let (machine, context) = (Machine::of(mesh, target), Context::of(graph, mesh.size, target));
    check_steps(graph, &machine, &context)?;
    let (writer, repeats) =
        (Writer::new(&machine, allocate::data_bytes(graph), &graph.location), Repeats::find(graph, &context.rows));
    let mut codegen = Codegen { graph, writer, context: &context, repeats, times: Times::find(graph) };
    codegen.block(&graph.body);
    let (olds, news): (Vec<_>, Vec<_>) = graph.updates_in_place().into_iter().unzip();
    codegen.control(&graph.location, |this, asm| this.assign(asm, &olds, &news));
    let mut writer = codegen.writer;
    writer.restore_routes(&graph.location);
    let ends = Renaming::new(news.into_iter().zip(olds)).values(&graph.body.results);
    let moments = writer.linker.moments();
    let (steps, data_bytes) = writer.linker.finish(&graph.location);
    let storage = |value: Value| Storage { layout: graph[value].spread(), address: graph[value].address.unwrap_or(0) };
    let residents = |boundaries: &[Boundary], values: &[Value]| {
        let mut planes = values.iter().copied().map(storage);
        let resident = |b: &Boundary| Resident {
            port: b.port.clone(),
            region: 0,
            planes: planes.by_ref().take(b.planes).collect(),
        };
        boundaries.iter().map(resident).collect()
    };
    let mut constants = writer.tables.constants;
    graph.body.walk(&mut |op| {
        if let OpKind::Constant(array) = &op.kind {
            constants.push(Constant { array: array.clone(), storage: storage(op.results[0]) });
        }
    });
    let program = Program {
        name: graph.name.clone(),
        data_bytes,
        arguments: residents(&graph.arguments, &graph.body.params),
        results: residents(&graph.results, &with_copies(graph, &ends)),
        constants,
        buffers: Vec::new(),
        reroutes: writer.reroutes,
        feed: crate::feed::feed(graph, mesh.size, target)?,
        steps,
        prediction: predict::predict(graph, mesh, target),
    };
    Ok((program, moments))
}

/// Refuses steps that cannot be written: indices past a register's range, or too little scratch in an edited dump.
fn check_steps(graph: &Graph, machine: &Machine<'_>, context: &Context) -> Result<(), Diagnostic> {
    let mut verdict =
        graph.kernels().into_iter().try_for_each(|(_, kernel)| spatial::check(kernel, machine.target.microthreads));
    graph.body.walk(&mut |op| {
        let needed = context.scratch_bytes(graph, op, machine);
        let huge = |values: &[Value]| values.iter().any(|&value| graph[value].elements() > i32::MAX as usize / 2);
        if matches!(op.kind, OpKind::Exchange(_)) && (huge(&op.operands) || huge(&op.results)) {
            let cause = format!("{} moves a tensor of more than 2^30 elements between PEs", op.location.op);
            verdict = Err(Diagnostic::new(&op.location, cause, "split the tensor into parts"));
        } else if needed > op.scratch.map_or(0, |scratch| scratch.bytes as usize) {
            let cause = format!("this step needs {needed} bytes of scratch, and has fewer");
            verdict = Err(Diagnostic::new(&op.location, cause, "edit the dump from before `allocate` instead"));
        }
    });
    verdict
}

/// The results, with a kernel's replicated output in place of one copy of it, so that the host can compare them all.
fn with_copies(graph: &Graph, results: &[Value]) -> Vec<Value> {
    let maker = |value: Value| graph.body.ops.iter().find(|op| op.results.contains(&value));
    let wider = |&value: &Value| {
        maker(value).filter(|op| op.kind == OpKind::Narrow && is_alias(&graph.tensors, op)).map(|op| op.operands[0])
    };
    let output = |&value: &Value| {
        let whole = std::iter::successors(Some(value), wider).last()?;
        matches!(maker(whole)?.kind, OpKind::Spatial(_)).then_some(whole)
    };
    if graph.kernels().is_empty() {
        return results.to_vec();
    }
    // Two results may not share memory.
    let outputs = Vec::from_iter(results.iter().map(output));
    let alone = |output: &Value| outputs.iter().flatten().filter(|other| *other == output).count() == 1;
    results.iter().zip(&outputs).map(|(&result, output)| output.filter(alone).unwrap_or(result)).collect()
}

impl<'a> Codegen<'a> {
    fn block(&mut self, block: &'a Block) {
        for op in &block.ops {
            self.writer.linker.now = self.times.start(op);
            match &op.kind {
                OpKind::While { condition, body } => self.while_loop(op, condition, body),
                OpKind::Case(branches) => self.case(op, branches),
                _ => _ = self.context.step(self.graph, op, self.writer.machine, |step| self.step(op, step)),
            }
        }
        self.writer.linker.now = self.times.end(block);
    }

    fn tile(&self, value: Value) -> Tile<'a> {
        let tensor = &self.graph[value];
        Tile { tensor: tensor.into(), address: imm(tensor.address.unwrap_or(0)) }
    }
}
