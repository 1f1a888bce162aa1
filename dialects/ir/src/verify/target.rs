//! What one kind of wafer asks of a sound program. The rules are the artifact's; here each fault gets its place.

use waferc_fabric::artifact::validate::{check_binding, check_color, check_instruction, check_queue, check_route};
use waferc_fabric::encoding::{self, EncodingError};
use waferc_fabric::routing::Flow;
use waferc_fabric::target::Target;

use super::{Check, Part, Places};
use crate::{Channel, Diagnostic, Mesh, Module, Program};

pub fn check(module: &Module, target: &Target, places: Places) -> Result<(), Diagnostic> {
    if let Some(mesh) = &module.mesh {
        region(mesh, target, places)?;
    }
    module.program.as_ref().map_or(Ok(()), |found| program(found, target, places))
}

fn region(mesh: &Mesh, target: &Target, places: Places) -> Result<(), Diagnostic> {
    let [width, height] = mesh.size.map(|side| side as u32);
    places.at(Part::Binding, mesh.binding.as_ref().map_or(Ok(()), |binding| check_binding(binding, width, height)))?;
    let mut channels = mesh.channels.iter().enumerate();
    channels.try_for_each(|(number, found)| places.at(Part::Channel(number), channel(found, target)))
}

fn channel(channel: &Channel, target: &Target) -> Check {
    check_queue(Flow::Input, channel.input, target)?;
    check_queue(Flow::Output, channel.output, target)?;
    for span in &channel.routes {
        check_color(span.color, target)?;
        check_route(&span.route, target).map_err(|problem| format!("colour {} has {problem}", span.color.0))?;
    }
    channel
        .queues
        .iter()
        .try_for_each(|span| check_color(span.color, target).and(check_queue(span.flow, span.queue, target)))
}

fn program(program: &Program, target: &Target, places: Places) -> Result<(), Diagnostic> {
    for (number, reroute) in program.reroutes.iter().enumerate() {
        let checked = check_route(reroute, target).map_err(|problem| format!("the route has {problem}"));
        places.at(Part::Reroute(number), checked)?;
    }
    let code: Vec<_> = program.steps.iter().flat_map(|step| step.code.iter().copied()).collect();
    for (index, &inst) in code.iter().enumerate() {
        let checked = check_instruction(inst, code.len(), program.reroutes.len(), target);
        places.at(Part::Instruction(index), checked.map_err(|problem| format!("`{inst}`: {problem}")))?;
    }
    match encoding::encode(&code) {
        Err(fault @ EncodingError::Instruction { index, .. }) => {
            places.at(Part::Instruction(index), Err(fault.to_string()))
        }
        _ => Ok(()),
    }
}
