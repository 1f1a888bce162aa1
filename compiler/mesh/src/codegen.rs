//! Writes the one program that every PE of a region runs.
//!
//! Each op becomes a step, and every PE runs its share of the steps in the same order. A step consumes all that it
//! sends and completes with any amount of buffering, so the program needs no barrier and cannot deadlock.

pub mod compute;
mod control;
pub mod exchange;
pub mod interior;
mod lifetimes;
pub mod lines;
pub mod shift;
pub mod spatial;
mod step;
pub mod sweep;
mod tile;
pub mod transfer;

use std::collections::HashMap;

use waferc_fabric::artifact::{Constant, Resident, Storage};
use waferc_fabric::isa::{Lane, Operation};
use waferc_fabric::routing::Route;
use waferc_fabric::target::Target;
use waferc_ir::{
    Axis, Block, Boundary, Channel, Diagnostic, Graph, Location, Mesh, Op, OpKind, Pattern, Program, Value,
};
use waferc_plan::memory::Times;
use waferc_plan::{Renaming, Rows};

use crate::asm::{Asm, Linker, Routine, Val, imm};
use crate::collective::multicast::Roving;
use crate::collective::roles::{Links, Tables};
use crate::collective::wiring::Ends;
use crate::costs::MeshCosts;
use crate::{allocate, predict, route};
use interior::Overlaps;
pub use step::scratch_bytes;
use tile::Tile;

/// What the code runs on.
pub struct Machine<'a> {
    pub target: &'a Target,
    pub size: [usize; 2],
    channels: &'a [Channel],
}

impl Machine<'_> {
    fn costs(&self) -> MeshCosts<'_> {
        MeshCosts::new(self.target, self.size)
    }

    fn descriptors(&self) -> usize {
        self.target.descriptors as usize
    }

    fn channel(&self, pattern: Pattern) -> Option<&Channel> {
        self.channels.iter().find(|channel| channel.pattern == pattern)
    }

    fn has(&self, pattern: Pattern) -> bool {
        self.channel(pattern).is_some()
    }

    fn ends(&self, pattern: Pattern) -> Option<Ends> {
        self.channel(pattern).map(|channel| Ends { input: channel.input, output: channel.output })
    }

    fn needed(&self, pattern: Pattern) -> Ends {
        self.ends(pattern).expect("`codegen` has checked the channels")
    }
}

/// The routines that many steps call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Shared {
    /// By axis and root.
    Multicast(Axis, usize),
    AllGather {
        axis: Axis,
        lane: Lane,
        /// On which it leaves its last transfer, if it does.
        thread: Option<u8>,
        group: usize,
    },
    Collect(Axis, Lane),
    Reblock(waferc_fabric::routing::Direction, Lane),
    Reduce {
        op: Operation,
        links: Links,
        reversed: bool,
    },
    /// The exchange's, some for each size of element.
    Begin(usize),
    Post(usize),
    Round,
    /// A step that recurs, by the number of its kind.
    Step(usize),
}

struct Writer<'a> {
    graph: &'a Graph,
    machine: &'a Machine<'a>,
    linker: Linker,
    routines: HashMap<Shared, Routine>,
    exchange_state: Option<Val>,
    tables: Tables,
    reroutes: Vec<Route>,
    /// By axis, once used.
    rovings: [Option<Roving>; 2],
    repeats: step::Repeats<'a>,
    overlaps: &'a Overlaps,
    rows: &'a Rows,
    times: Times,
    /// The step being written.
    current: (&'static str, &'a Location),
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
    let machine = Machine { target, size: mesh.size, channels: &mesh.channels };
    let (overlaps, rows) = (Overlaps::find(graph, mesh.size, target), Rows::find(graph, mesh.size));
    step::check_steps(graph, &machine, &overlaps)?;
    let mut writer = Writer {
        graph,
        machine: &machine,
        linker: Linker::new(allocate::data_bytes(graph), &graph.location),
        routines: HashMap::new(),
        exchange_state: None,
        tables: Tables::default(),
        reroutes: Vec::new(),
        rovings: [None; 2],
        repeats: step::Repeats::find(graph, &rows),
        overlaps: &overlaps,
        rows: &rows,
        times: Times::find(graph),
        current: ("start", &graph.location),
    };
    writer.block(&graph.body);
    let (olds, news): (Vec<_>, Vec<_>) = graph.updates_in_place().into_iter().unzip();
    if !olds.is_empty() {
        writer.control(&graph.location, |this, asm| this.assign(asm, &olds, &news));
    }
    writer.restore_routes();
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
        results: residents(&graph.results, &spatial::with_copies(graph, &ends)),
        constants,
        buffers: Vec::new(),
        reroutes: writer.reroutes,
        feed: crate::feed::feed(graph, mesh.size, target)?,
        steps,
        prediction: predict::predict(graph, mesh, target),
    };
    Ok((program, moments))
}

impl<'a> Writer<'a> {
    fn block(&mut self, block: &'a Block) {
        block.ops.iter().for_each(|op| self.op(op));
        self.linker.now = self.times.end(block);
    }

    fn op(&mut self, op: &'a Op) {
        self.linker.now = self.times.start(op);
        match &op.kind {
            OpKind::Constant(_) => {}
            _ if self.rows.are_taken_by(op) => {}
            OpKind::Spatial(kernel) => self.spatial(op, kernel),
            OpKind::While { condition, body } => self.while_loop(op, condition, body),
            OpKind::Case(branches) => self.case(op, branches),
            _ => self.step(op),
        }
    }

    fn tile(&self, value: Value) -> Tile<'a> {
        let tensor = &self.graph[value];
        Tile { tensor, address: imm(tensor.address.unwrap_or(0)) }
    }

    /// The routine of this name, which `write` makes from its parameters on first use.
    fn shared(&mut self, name: Shared, parameters: usize, write: impl FnOnce(&mut Self, &mut Asm, &[Val])) -> Routine {
        if let Some(&known) = self.routines.get(&name) {
            return known;
        }
        let (mut asm, parameters) = Linker::begin(parameters);
        write(self, &mut asm, &parameters);
        let (step, location) = self.current;
        let routine = self.linker.routine(step, location, &asm, name == Shared::Round);
        self.routines.insert(name, routine);
        routine
    }
}
