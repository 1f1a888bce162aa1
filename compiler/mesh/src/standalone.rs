//! Makes a program of one collective on f32 vectors, out of the steps that `compile` emits.
//!
//! The region is tiled with equal segments, each of which runs the collective on its own. PEs are ranked row by row
//! within their segment. The argument and the result have the shape `[height, width, words]`; along an axis on which
//! only one PE of the region holds them, the extent is 1.

mod bounds;
mod graph;
mod request;

use waferc_fabric::artifact::{Artifact, Resident, Storage};
use waferc_fabric::binding::Binding;
use waferc_fabric::isa::{Inst, Lane, LaneOp, Operand, Operation, Reg};
use waferc_fabric::routing::{Area, QueueSpan, RouteSpan, Span};
use waferc_fabric::target::Target;
use waferc_ir::{
    Axis, Channel, Diagnostic, Element, Graph, Layout, Mesh, Module, Port, Program, Spread, Stage, System, Tensor,
};

pub use self::bounds::{Bound, Limit, bound};
use self::graph::Meeting;
pub use self::request::{Algorithm, Kind, Operator, Refusal, Request};
use crate::asm::COORDINATES;
use crate::collectives::spans::compress;
use crate::collectives::tree::MOST_LEVELS;
use crate::{allocate, codegen, emit, route};

/// The program, on the PEs of `binding`, that is predicted to be fastest of those that the target has the means for.
pub fn build(request: &Request, target: &Target, binding: &Binding) -> Result<Artifact, Refusal> {
    request.check(target)?;
    let mut meetings = vec![Meeting::At(request.root)];
    if (request.kind, request.algorithm) == (Kind::AllReduce, Algorithm::Auto) {
        // The middle halves the distance, and an end the words that the root takes.
        let [x, y] = request.segment.map(|side| side / 2);
        meetings.splice(..0, [[x, y], [x, 0], [0, y]].map(Meeting::At));
        let suits = |&axis: &Axis| (2..=request.words).contains(&request.segment[axis as usize]);
        meetings.extend(Axis::BOTH.into_iter().filter(suits).map(Meeting::Scattered));
    }
    let attempt = |meeting| {
        let with = |levels| compile(graph::build(request, target, binding, meeting, levels), request, target, binding);
        (0..MOST_LEVELS).rev().fold(with(MOST_LEVELS), |outcome, levels| match outcome {
            Err(Refusal::Lack { .. }) => with(levels),
            settled => settled,
        })
    };
    let cycles = |outcome: &Result<Artifact, _>| outcome.as_ref().map_or(u64::MAX, |found| found.prediction.cycles);
    meetings.into_iter().map(attempt).min_by_key(cycles).expect("there is a first meeting")
}

fn compile(mut graph: Graph, request: &Request, target: &Target, binding: &Binding) -> Result<Artifact, Refusal> {
    let lack = |fault: Diagnostic| Refusal::Lack { cause: fault.cause };
    let (mut mesh, wanted) = (Mesh { binding: Some(binding.clone()), ..Mesh::new(request.segment) }, graph.clone());
    route::route(&mut graph, &mut mesh, target).map_err(lack)?;
    if graph != wanted {
        return Err(Refusal::Lack {
            cause: format!("its tree needs more colours or queues than target {} has", target.name),
        });
    }
    allocate::assign(&mut graph, mesh.size, target);
    let mut program = codegen::write(&graph, &mesh, target).map_err(lack)?;
    let needed = program.data_bytes as usize + emit::code_bytes(&program).map_err(lack)?;
    if needed > target.sram_bytes as usize {
        return Err(Refusal::Memory { needed: needed as u128 });
    }
    let (pes, members) = (request.size[0] * request.size[1], request.segment[0] * request.segment[1]);
    let [argument, result] = [graph.body.params[0], graph.body.results[0]].map(|value| &graph[value]);
    let combines = matches!(request.kind, Kind::Reduce | Kind::AllReduce | Kind::ReduceScatter);
    program.prediction.flops = if combines { (pes - pes / members) * argument.elements() } else { 0 } as u64;
    program.arguments = vec![resident("arg0", argument, request)];
    program.results = vec![resident("out0", result, request)];
    repeat(&mut program, &mut mesh, request);
    let regions = vec![Module { stage: Stage::Codegen, graph: None, mesh: Some(mesh), program: Some(program) }];
    emit::emit(&System { regions, arguments: vec![0], results: vec![0], wires: Vec::new() }, target).map_err(lack)
}

/// Makes the program of one segment that of the whole region.
fn repeat(program: &mut Program, mesh: &mut Mesh, &Request { size, segment, .. }: &Request) {
    let spans = |span: Span, axis: usize| {
        let starts = (0..size[axis] as u32).step_by(segment[axis]);
        compress(starts.flat_map(|start| span.iter().map(move |at| start + at)))
    };
    let areas =
        |Area { x, y }| spans(x, 0).into_iter().flat_map(move |x| spans(y, 1).into_iter().map(move |y| Area { x, y }));
    for Channel { routes, queues, .. } in &mut mesh.channels {
        *routes =
            routes.iter().flat_map(|span| areas(span.area).map(|area| RouteSpan { area, ..span.clone() })).collect();
        *queues =
            queues.iter().flat_map(|&span| areas(span.area).map(move |area| QueueSpan { area, ..span })).collect();
    }
    for constant in &mut program.constants {
        let axis = usize::from(constant.storage.layout.split(Axis::X).is_none());
        (constant.array.shape[0], constant.array.bytes) =
            (size[axis], constant.array.bytes.repeat(size[axis] / segment[axis]));
    }
    // The registers of the coordinates are made to hold the position in the segment.
    let scalar = |op, dst, a, b| Inst::Scalar { op: Operation::new(op, Lane::I32), dst, a, b };
    let modulo = |axis: usize| {
        let (at, whole, side) = (COORDINATES[axis], Reg(0), Operand::Imm(segment[axis] as i32));
        [
            scalar(LaneOp::Div, whole, at, side),
            scalar(LaneOp::Mul, whole, whole, side),
            scalar(LaneOp::Sub, at, at, Operand::Reg(whole)),
        ]
    };
    let code = Vec::from_iter((0..2).filter(|&axis| segment[axis] < size[axis]).flat_map(modulo));
    let targets = program.steps.iter_mut().flat_map(|step| &mut step.code).filter_map(Inst::target_mut);
    targets.for_each(|target| *target += code.len() as u32);
    program.steps[0].code.extend(code);
    mesh.size = size;
}

/// The port that gives each PE that holds one the tile of `tensor`, as a vector.
fn resident(name: &str, tensor: &Tensor, request: &Request) -> Resident {
    let [(x, width), (y, height)] = Axis::BOTH.map(|axis| match tensor.spread().along(axis) {
        owner @ Spread::Owner(_) if request.segment[axis as usize] == request.size[axis as usize] => (owner, 1),
        _ => (Spread::Split { dim: 1 - axis as usize, block: 1 }, request.size[axis as usize]),
    });
    let planes = vec![Storage { layout: Layout::new(x, y), address: tensor.address.unwrap_or(0) }];
    Resident { port: Port::new(name, Element::F32, vec![height, width, tensor.tile_bytes() / 4]), region: 0, planes }
}
