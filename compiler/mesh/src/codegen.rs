//! Writes the one program that every PE of a region runs.
//!
//! Each op becomes a step, and every PE runs its share of the steps in the same order.
mod control;
mod lifetimes;
mod step;

use waferc_fabric::artifact::{Constant, Resident, Storage};
use waferc_fabric::encoding;
use waferc_fabric::isa::Lane;
use waferc_fabric::target::Target;
use waferc_ir::{Array, Block, Boundary, Diagnostic, Element, Graph, Layout, Mesh, OpKind, Program, Value};
use waferc_transform::memory::Times;
use waferc_transform::{Renaming, Trips};

use crate::allocate::{self, is_alias};
use crate::asm::{Linked, Linker, imm};
use crate::machine::Machine;
use crate::steps::context::Context;
use crate::steps::spatial;
use crate::tile::Tile;
use crate::writer::Writer;
use crate::{predict, route};

/// The share of its cycles that a program which fits anyway may spend on calls, to have less code.
const SPENT_ON_CALLS: f64 = 0.002;

struct Codegen<'a> {
    graph: &'a Graph,
    writer: Writer<'a>,
    context: &'a Context,
    times: Times,
    trips: Trips<'a>,
    /// How often the open block runs.
    runs: f64,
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
    let writer = Writer::new(machine, allocate::data_bytes(graph), &graph.location);
    let (times, trips) = (Times::find(graph), Trips::new(graph));
    let mut codegen = Codegen { graph, writer, context: &context, times, trips, runs: 1.0 };
    codegen.block(&graph.body);
    let (olds, news): (Vec<_>, Vec<_>) = graph.updates_in_place().into_iter().unzip();
    codegen.control(&graph.location, |this, asm| this.assign(asm, &olds, &news));
    let mut writer = codegen.writer;
    writer.restore_routes(&graph.location);
    let ends = Renaming::new(news.into_iter().zip(olds)).values(&graph.body.results);
    let ((mut prediction, pace), room) = (predict::predict(graph, mesh, target), target.sram_bytes as usize);
    let linked = |cycles: f64| link(writer.linker.clone(), graph, target, cycles);
    let fits = |(Linked { steps, data_bytes, .. }, ..): &(Linked, _, _)| {
        let code = encoding::encode(&Vec::from_iter(steps.iter().flat_map(|step| step.code.iter().copied())));
        code.is_ok_and(|code| *data_bytes as usize + 4 * (code.len() + writer.reroutes.len()) <= room)
    };
    let roomy = (writer.linker.least_bytes() <= 2 * room).then(|| linked(SPENT_ON_CALLS * prediction.cycles as f64));
    let (Linked { steps, moments, data_bytes }, table, calls) =
        roomy.filter(fits).unwrap_or_else(|| linked(f64::INFINITY));
    prediction.cycles = prediction.cycles.saturating_add(calls as u64);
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
    constants.extend(table);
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
        prediction,
        pace,
    };
    Ok((program, moments))
}

/// Links a program whose outlined steps add up to so many `cycles`. Returns their table too, and the cycles that they do add.
fn link(mut linker: Linker, graph: &Graph, target: &Target, cycles: f64) -> (Linked, Option<Constant>, f64) {
    let is_narrow = target.sram_bytes <= 1 << 16;
    let (field, element) = if is_narrow { (Lane::U16, Element::U16) } else { (Lane::I32, Element::I32) };
    let outlined = linker.outline(field, cycles);
    let table = (!outlined.table.is_empty()).then(|| Constant {
        array: Array::from_bits(element, vec![outlined.table.len()], outlined.table),
        storage: Storage { layout: Layout::REPLICATED, address: outlined.address },
    });
    (linker.finish(&graph.location), table, outlined.cycles)
}

/// Refuses steps that cannot be written: indices past a register's range, or too little scratch in an edited dump.
fn check_steps(graph: &Graph, machine: &Machine<'_>, context: &Context) -> Result<(), Diagnostic> {
    let mut verdict = graph.kernels().into_iter().try_for_each(|(_, kernel)| spatial::check(kernel, machine.target));
    graph.body.walk(&mut |op| {
        let needed = context.scratch_bytes(graph, op, machine);
        let huge = |values: &[Value]| values.iter().any(|&value| graph[value].elements() > i32::MAX as usize / 2);
        if matches!(op.kind, OpKind::Exchange(_)) && (huge(&op.operands) || huge(&op.results)) {
            let cause = format!("{} moves a tensor of more than 2^30 elements between PEs", op.location.op);
            verdict = Err(Diagnostic::new(&op.location, cause, "split the tensor into parts"));
        } else if matches!(op.kind, OpKind::Reblock(_) | OpKind::Exchange(_) | OpKind::Reduce { .. })
            && context.step(graph, op, machine, |step| step.cycles()) == Some(f64::INFINITY)
        {
            let cause = "this step moves too many blocks, or blocks of too many dimensions, for its table";
            verdict = Err(Diagnostic::new(&op.location, cause, "change its layouts in several steps"));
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
            let runs = self.runs;
            self.runs *= self.trips.of(op);
            match &op.kind {
                OpKind::While { condition, body } => self.while_loop(op, condition, body),
                OpKind::Case(branches) => self.case(op, branches),
                _ => _ = self.context.step(self.graph, op, &{ self.writer.machine }, |step| self.step(op, step, runs)),
            }
            self.runs = runs;
        }
        self.writer.linker.now = self.times.end(block);
    }

    fn tile(&self, value: Value) -> Tile<'a> {
        let tensor = &self.graph[value];
        Tile { tensor: tensor.into(), address: imm(tensor.address.unwrap_or(0)) }
    }
}
