//! Binds the regions of a program to live PEs, such that their wires can be routed.

use waferc_fabric::binding::Binding;
use waferc_fabric::defects::EAST_REACH;
use waferc_fabric::routing::Color;
use waferc_fabric::wire::Wire;
use waferc_ir::{Boundary, Diagnostic, Graph, OpKind, System};
use waferc_mesh::links;
use waferc_place::{Floor, Request, Tenant};
use waferc_transform::Trips;

use crate::Options;

pub fn is_placeable(size: [usize; 2], graph: &Graph, options: &Options) -> bool {
    match options.constraints.place(0).at {
        Some(_) => bind_alone(size, graph, options).is_ok(),
        None => waferc_place::fits(size, options.defects(), options.target),
    }
}

/// A region at the west edge, where each of its host channels reaches it.
pub fn bind_to_edge(size: [usize; 2], options: &Options) -> Option<Binding> {
    let (map, [width, height]) = (options.defects(), size.map(|side| side as u32));
    let is_allowed = waferc_place::fits(size, map, options.target);
    let binding =
        waferc_place::place_in([width, height], [0, 0, map.size()[0], map.size()[1]], map).filter(|_| is_allowed)?;
    let mut gates = (0..height).step_by(waferc_mesh::feed::pitch(size, options.target));
    gates.all(|row| binding.physical(0, row)[0] < EAST_REACH).then_some(binding)
}

pub fn bind_alone(size: [usize; 2], graph: &Graph, options: &Options) -> Result<Binding, Diagnostic> {
    let (map, location, planned) = (options.defects(), &graph.location, options.constraints.place(0));
    let written = graph.kernels().into_iter().find_map(|(_, kernel)| Some((kernel.corner?, &kernel.location)));
    if graph.is_fed() {
        return bind_to_edge(size, options).ok_or_else(|| {
            let cause = "the host's channels cannot reach a region of this size at the west edge of this wafer";
            Diagnostic::new(location, cause, "resume from a dump from before `partition`")
        });
    }
    let anywhere = || {
        waferc_place::place(size, map, options.target)
            .map_err(|no| Diagnostic::new(location, no.to_string(), no.remedy()))
    };
    let Some(([x, y], pin)) = written.or(planned.at.map(|at| (at, &planned.location))) else { return anywhere() };
    let [width, height] = anywhere().map(|_| size.map(|side| side as u32))?;
    // It may slide east, and stretch south, as far as its repair takes and no further.
    let rect = [x, y, width + width / 2 + 2, height + height / 2 + 2];
    let bound = [height, rect[3]]
        .into_iter()
        .find_map(|down| waferc_place::place_in([width, height], [x, y, rect[2], down], map));
    let bound = bound.filter(|binding| binding.top == y);
    bound.ok_or_else(|| {
        Diagnostic::new(
            pin,
            format!("{width}x{height} PEs do not fit at ({x}, {y})"),
            "move the region, or make it smaller",
        )
    })
}

pub fn request(stage: usize, graph: &Graph, options: &Options) -> Request {
    let words = |Boundary { port, .. }: &Boundary| {
        port.shape.iter().product::<usize>() as f64 * port.element.bytes() as f64 / 4.0
    };
    let host_words = graph.arguments.iter().chain(&graph.results).filter(|it| !it.port.weight).map(words).sum();
    let mut crossings = 0.0;
    Trips::new(graph).walk(&graph.body, 1.0, &mut |op, times| {
        let travels = !matches!(
            op.kind,
            OpKind::Kernel(_) | OpKind::Constant(_) | OpKind::Reshape | OpKind::Narrow | OpKind::Move(_)
        );
        crossings += if travels { times } else { 0.0 };
    });
    Request { offers: Vec::new(), pin: options.constraints.place(stage).at, host_words, crossings }
}

fn parts(system: &System) -> impl Iterator<Item = (&Graph, [u32; 2])> {
    system
        .regions
        .iter()
        .filter_map(|region| Some((region.graph.as_ref()?, region.mesh.as_ref()?.size.map(|side| side as u32))))
}

/// A binding for each region of a partitioned program, such that its wires can be routed.
pub fn bind(system: &System, options: &Options) -> Result<Vec<Binding>, Diagnostic> {
    let parts: Vec<_> = parts(system).collect();
    let location = &parts[0].0.location;
    if let Some(extra) = options.constraints.places.range(parts.len()..).next() {
        let cause = format!("the plan places region {}, and the program has {}", extra.0, parts.len());
        return Err(Diagnostic::new(
            &extra.1.location,
            cause,
            "count regions from 0, and set `regions` to fix their number",
        ));
    } else if let [(_, size)] = parts[..] {
        return Ok(vec![bind_alone(size.map(|side| side as usize), parts[0].0, options)?]);
    }
    let ask = |(stage, &(graph, size))| Request { offers: vec![(size, 1.0)], ..request(stage, graph, options) };
    let (requests, traffic) = (
        Vec::from_iter(parts.iter().enumerate().map(ask)),
        links::traffic(&Vec::from_iter(parts.iter().map(|it| it.0))),
    );
    let bindings = |picks: &[(usize, Binding)]| Vec::from_iter(picks.iter().map(|pick| pick.1.clone()));
    let picks = Floor::new(options.wafers, options.target)
        .arrange(&requests, &traffic, &|picks| wires(system, bindings(picks), options).is_ok());
    let refusal = || {
        Diagnostic::new(
            location,
            "the regions and their wires do not fit this wafer together",
            "resume from a dump from before `partition`",
        )
    };
    picks.map(|picks| bindings(&picks)).ok_or_else(refusal)
}

/// Wires take only the colours that `route` leaves them.
pub fn wires(system: &System, bindings: Vec<Binding>, options: &Options) -> Result<Vec<Wire>, Diagnostic> {
    let graphs: Vec<_> = parts(system).map(|part| part.0).collect();
    let tenant = |((graph, size), binding): ((&Graph, [u32; 2]), _)| Tenant {
        binding,
        width: size[0],
        colors: (0..links::remainder(graph, options.target).usable_colors as u8).map(Color).collect(),
    };
    let tenants: Vec<_> = parts(system).zip(bindings).map(tenant).collect();
    let wires = waferc_place::connect(&tenants, &links::gates(&graphs), options.wafers, options.target);
    wires.map_err(|fault| {
        Diagnostic::new(&graphs[0].location, fault.to_string(), "resume from a dump from before `place`")
    })
}
