//! Regions and programs, as far as they can be judged without a target.

use waferc_fabric::artifact::validate::check_buffer;
use waferc_fabric::artifact::{Constant, Resident, Storage};
use waferc_fabric::binding::Binding;
use waferc_fabric::routing::{Area, Direction, Route};

use super::{Check, Part, Places, at, presence, tensor};
use crate::{Channel, ChannelKind, Diagnostic, Element, Mesh, Pattern, Program, Stage, Step, Tensor};

const MAX_SIDE: usize = 1 << 16;

pub fn mesh(mesh: &Mesh, stage: Stage, places: Places) -> Result<(), Diagnostic> {
    places.at(Part::Region, region(mesh, stage))?;
    places.at(Part::Binding, mesh.binding.as_ref().map_or(Ok(()), |found| binding(found, mesh.size)))?;
    let mut channels = mesh.channels.iter().enumerate();
    channels.try_for_each(|(number, found)| {
        places.at(Part::Channel(number), channel(found, &mesh.channels[..number], mesh.size))
    })
}

fn region(mesh: &Mesh, stage: Stage) -> Check {
    let [width, height] = mesh.size;
    let sound = mesh.size.iter().all(|side| (1..=MAX_SIDE).contains(side));
    ensure!(sound, "a region cannot be {width}x{height}: each side is 1 to {MAX_SIDE}");
    presence("a binding", mesh.binding.is_some(), stage >= Stage::Place, stage)?;
    ensure!(stage >= Stage::Route || mesh.channels.is_empty(), "a channel has no place after `{stage}`");
    Ok(())
}

fn binding(binding: &Binding, [width, height]: [usize; 2]) -> Check {
    let [wafer_width, wafer_height] = binding.wafer.map(|side| side as usize);
    ensure!(binding.height() as usize == height, "the binding has {} rows, but the region {height}", binding.height());
    let bottom = binding.top as usize + binding.rows.len();
    ensure!(bottom <= wafer_height, "the binding reaches past the wafer's {wafer_height} rows");
    for (y, runs) in binding.rows.iter().enumerate() {
        ensure!(runs.first().is_some_and(|run| run.x == 0), "row {y} of the binding does not start at column 0");
        let ends = runs.iter().skip(1).map(|run| run.x as usize).chain([width]);
        let mut free = 0;
        for (run, end) in runs.iter().zip(ends) {
            let (x, physical) = (run.x as usize, run.physical_x as usize);
            ensure!(x < end && physical >= free, "the runs of row {y} of the binding are out of order");
            free = physical + end - x;
        }
        ensure!(free <= wafer_width, "row {y} of the binding reaches past the wafer's {wafer_width} columns");
    }
    Ok(())
}

fn channel(channel: &Channel, earlier: &[Channel], size: [usize; 2]) -> Check {
    ensure!(earlier.iter().all(|other| other.pattern != channel.pattern), "an earlier channel has the same pattern");
    let Pattern { kind, toward, root, period } = channel.pattern;
    let length = size[usize::from(matches!(toward, Direction::North | Direction::South))];
    ensure!(
        period.is_none_or(|period| period > 1 && length.is_multiple_of(period)),
        "its segments do not tile the line"
    );
    ensure!(toward != Direction::Ramp, "a channel cannot run toward the ramp");
    let is_numbered = matches!(kind, ChannelKind::Named | ChannelKind::NamedBus | ChannelKind::Broadcast);
    ensure!(is_numbered || root < size[0].max(size[1]), "the root {root} lies outside the region");
    for span in &channel.routes {
        area(span.area, size)?;
        route(&span.route)?;
    }
    channel.queues.iter().try_for_each(|span| area(span.area, size))
}

fn area(area: Area, size: [usize; 2]) -> Check {
    for (span, side) in [area.x, area.y].into_iter().zip(size) {
        ensure!(span.end as usize <= side, "a span ends at {}, but the region at {side}", span.end);
        ensure!((1..=span.period).contains(&span.run), "a span cannot take {} of each {}", span.run, span.period);
    }
    Ok(())
}

fn route(route: &Route) -> Check {
    ensure!(!route.positions.is_empty(), "a route needs a position");
    let known = route.positions.iter().all(|position| position.outputs.0 >> Direction::ALL.len() == 0);
    ensure!(known, "a route has an output that is no port");
    if let Some(filter) = route.filter {
        let fits = filter.period > 0 && u64::from(filter.start) + u64::from(filter.length) <= filter.period.into();
        ensure!(fits, "a filter cannot take {} from {} of each {}", filter.length, filter.start, filter.period);
    }
    Ok(())
}

pub fn program(program: &Program, mesh: &Mesh, places: Places) -> Result<(), Diagnostic> {
    let memory = Memory { size: mesh.size, data_bytes: program.data_bytes };
    for (number, argument) in program.arguments.iter().enumerate() {
        places.at(Part::Argument(number), memory.resident(argument))?;
    }
    for (number, result) in program.results.iter().enumerate() {
        places.at(Part::Result(number), memory.resident(result))?;
    }
    for (number, constant) in program.constants.iter().enumerate() {
        places.at(Part::Constant(number), memory.constant(constant))?;
    }
    for (number, buffer) in program.buffers.iter().enumerate() {
        places.at(Part::Buffer(number), check_buffer(buffer, program.data_bytes, program.steps.len()))?;
    }
    for (number, reroute) in program.reroutes.iter().enumerate() {
        places.at(Part::Reroute(number), route(reroute))?;
    }
    let length = program.steps.iter().map(|step| step.code.len()).sum();
    places.at(Part::Program, if length > 0 { Ok(()) } else { Err("a program needs an instruction".into()) })?;
    program.steps.iter().try_for_each(|step| at(&step.location, targets(step, length)))
}

struct Memory {
    size: [usize; 2],
    data_bytes: u32,
}

impl Memory {
    fn stored(&self, value: Tensor, storage: &Storage) -> Check {
        tensor::layout(&value, storage.layout, self.size)?;
        tensor::address(&Tensor { layout: Some(storage.layout), ..value }, storage.address, self.data_bytes)
    }

    fn resident(&self, Resident { port, region, planes }: &Resident) -> Check {
        tensor::port(port)?;
        ensure!(*region == 0, "`{}` names region {region}, but within a module the region is 0", port.name);
        let expected = tensor::planes(port, true);
        ensure!(planes.len() == expected, "`{}` must lie in {expected} planes, not {}", port.name, planes.len());
        let element = if expected == 2 { Element::U32 } else { port.element };
        planes.iter().try_for_each(|plane| self.stored(Tensor::new(element, port.resident_shape()), plane))
    }

    fn constant(&self, Constant { array, storage }: &Constant) -> Check {
        tensor::array(array)?;
        self.stored(Tensor::new(array.element, array.shape.clone()), storage)
    }
}

fn targets(step: &Step, length: usize) -> Check {
    for mut inst in step.code.iter().copied() {
        if let Some(&mut target) = inst.target_mut() {
            ensure!((target as usize) < length, "a branch goes to instruction {target}, but there are {length}");
        }
    }
    Ok(())
}
