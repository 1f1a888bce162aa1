//! What a program with streamed weights keeps for the host's channels, and what it asks the host to send.
//!
//! The feed has the highest colour, input queue and microthread, and one filter.

use waferc_fabric::feed::{Delivery, Feed};
use waferc_fabric::isa::Queue;
use waferc_fabric::routing::Color;
use waferc_fabric::target::Target;
use waferc_ir::{Diagnostic, Fetch, Graph, Op, OpKind};
use waferc_transform::Trips;

use crate::collectives::all_to_all;

/// The rows that share a host channel.
pub fn pitch(size: [usize; 2], target: &Target) -> usize {
    size[1].div_ceil(target.host_channels as usize)
}

pub fn queue(target: &Target) -> Queue {
    Queue(target.input_queues.len() as u8 - 1)
}

/// With too few to spare one, a fetch holds the main thread.
pub fn thread(target: &Target) -> Option<u8> {
    (target.microthreads > all_to_all::THREADS).then(|| target.microthreads as u8 - 1)
}

/// Takes the feed's share out of a target.
pub fn reserve(left: &mut Target) {
    left.input_queues.pop();
    (left.usable_colors, left.filters) = (left.usable_colors - 1, left.filters.saturating_sub(1));
}

pub fn feed(graph: &Graph, size: [usize; 2], target: &Target) -> Result<Option<Feed>, Diagnostic> {
    let delivery = |op: &Op, trip: usize| {
        let OpKind::Fetch(Fetch { argument, row }) = op.kind else { return None };
        let row = row.map(|row| (row + trip).min(graph.arguments[argument].port.shape[0] - 1) as u32);
        Some(Delivery { argument: argument as u32, row, layout: graph[op.results[0]].spread() })
    };
    let (trips, mut deliveries) = (Trips::new(graph), Vec::new());
    for op in graph.body.ops.iter().filter(|_| graph.is_fed()) {
        deliveries.extend(delivery(op, 0));
        let mut inside = 0;
        op.blocks().into_iter().for_each(|block| block.walk(&mut |op| inside += delivery(op, 0).iter().count()));
        match (&op.kind, trips.exactly(op)) {
            _ if inside == 0 => {}
            (OpKind::While { body, .. }, Some(count))
                if body.ops.iter().filter_map(|op| delivery(op, 0)).count() == inside =>
            {
                deliveries.extend(
                    (0..count as usize).flat_map(|trip| body.ops.iter().filter_map(move |op| delivery(op, trip))),
                );
            }
            _ => {
                let cause = "the host cannot know how often this fetches a weight";
                return Err(Diagnostic::new(
                    &op.location,
                    cause,
                    "fetch in the body of a counted loop, or outside all loops",
                ));
            }
        }
    }
    let (color, pitch) = (Color(target.usable_colors as u8 - 1), pitch(size, target) as u32);
    Ok(graph.is_fed().then(|| Feed { color, queue: queue(target), pitch, deliveries }))
}
