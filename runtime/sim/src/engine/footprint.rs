//! Estimates the engine's memory from the sizes of its own structures.

use waferc_fabric::routing::Area;

use super::routers::{Channel, Queues, Setting};
use super::{core, fifo, wheel};
use crate::processor::{Descriptor, Program, State, Transfer};

/// About how many bytes of the host's memory the engine takes for a region, beside SRAM.
pub(crate) fn footprint(program: &Program, counters: bool) -> u64 {
    let (region, target) = (&*program.region, program.target);
    let pes = region.size().iter().product::<usize>();
    let members = |Area { x, y }: Area| {
        (0..region.width).filter(|&at| x.contains(at)).count() * (0..region.height).filter(|&at| y.contains(at)).count()
    };
    let fifo = |slots: u32| size_of::<fifo::Fifo>() + slots as usize * size_of::<fifo::Slot>();
    let deepest = target.input_queues.iter().chain(&target.output_queues).max().copied().unwrap_or(0);
    let counted = |bytes: usize| if counters { 2 * bytes } else { 0 };
    let core = size_of::<(core::Core, Queues, State, [u32; wheel::SPAN as usize])>()
        + program.descriptors * size_of::<Descriptor>()
        + program.threads * size_of::<Transfer>()
        + counted(size_of::<crate::Cycles>());
    let route = fifo(target.router_buffer + target.hop_cycles) + counted(size_of::<crate::counters::Usage>());
    let routed: usize = region.routes.iter().map(|span| members(span.area)).sum();
    let bound: usize = region.queues.iter().map(|span| members(span.area)).sum();
    let colors = region.colors().len() * size_of::<(Channel, Setting)>();
    (pes * (core + colors) + routed * route + bound * fifo(deepest + target.ramp_cycles)) as u64
}
