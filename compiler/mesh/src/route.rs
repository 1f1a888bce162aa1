//! Chooses each reduction's tree, and gives every pattern of communication its colours, routes and queues.
//!
//! Patterns span the region and never change while it runs, so a word that arrives early simply waits in its own
//! queue. Two patterns share a colour or a queue only if no PE has a part in both.

use std::collections::BTreeMap;

use waferc_fabric::isa::Queue;
use waferc_fabric::routing::{Area, Color, Direction, Flow, QueueSpan, Route, RouteSpan, Span};
use waferc_fabric::target::Target;
use waferc_ir::{Axis, Channel, Diagnostic, Graph, Location, Mesh, Op, OpKind, Pattern, Spread};

use crate::codegen::exchange::Footprint;
use crate::codegen::transfer;
use crate::costs::MeshCosts;

/// The direction in which coordinates grow.
pub fn forward(axis: Axis) -> Direction {
    if axis == Axis::X { Direction::East } else { Direction::South }
}

pub fn backward(axis: Axis) -> Direction {
    forward(axis).opposite()
}

fn axis_of(direction: Direction) -> Axis {
    if matches!(direction, Direction::East | Direction::West) { Axis::X } else { Axis::Y }
}

pub fn route(graph: &mut Graph, mesh: &mut Mesh, target: &Target) -> Result<(), Diagnostic> {
    let costs = MeshCosts::new(target, mesh.size);
    let Graph { tensors, body, .. } = graph;
    body.walk_mut(&mut |op| {
        if let OpKind::Reduce { axis, combine, tree } = &mut op.kind
            && tree.is_empty()
        {
            *tree = costs.best_tree((&tensors[op.operands[0].0 as usize]).into(), *axis, combine).1;
        }
    });
    let mut wanted: Vec<_> = patterns(graph, mesh.size).into_iter().collect();
    // Leaps are a luxury: they come last, and a reduction that cannot have them runs as one chain.
    let is_leap = |pattern: &Pattern| matches!(pattern, Pattern::Hop { stride: 2.., .. });
    wanted.sort_by_key(|(pattern, _)| is_leap(pattern));
    mesh.channels.clear();
    for (pattern, location) in wanted {
        match (connect(pattern, mesh, target), pattern) {
            (Ok(channel), _) => mesh.channels.push(channel),
            (Err(_), Pattern::Hop { toward, stride }) if is_leap(&pattern) => graph.body.walk_mut(&mut |op| {
                if let OpKind::Reduce { axis, tree, .. } = &mut op.kind
                    && *axis == axis_of(toward)
                {
                    tree.retain(|&level| level != stride);
                }
            }),
            (Err(lack), _) => {
                let cause = format!("{} needs more {lack} than target {} has", location.op, target.name);
                return Err(Diagnostic::new(
                    &location,
                    cause,
                    "use a target with at least 10 colours, 6 input queues and 4 output queues",
                ));
            }
        }
    }
    Ok(())
}

/// Refuses an edited dump whose steps lack their trees or channels.
pub fn check_channels(graph: &Graph, mesh: &Mesh) -> Result<(), Diagnostic> {
    let lacking =
        patterns(graph, mesh.size).into_iter().find(|(pattern, _)| mesh.channels.iter().all(|c| c.pattern != *pattern));
    lacking.map_or(Ok(()), |(pattern, location)| {
        let cause = format!("this step needs a channel for {pattern:?}, and the region has none");
        Err(Diagnostic::new(&location, cause, "edit the dump from before `route` instead"))
    })
}

/// The patterns that a graph uses, each with its first user.
fn patterns(graph: &Graph, size: [usize; 2]) -> BTreeMap<Pattern, Location> {
    let mut patterns = BTreeMap::new();
    graph.body.walk(&mut |op| {
        for pattern in patterns_of(graph, op, size) {
            patterns.entry(pattern).or_insert_with(|| op.location.clone());
        }
    });
    patterns
}

fn patterns_of(graph: &Graph, op: &Op, size: [usize; 2]) -> Vec<Pattern> {
    let hop = |toward, stride| Pattern::Hop { toward, stride };
    let operands: Vec<_> = op.operands.iter().map(|&operand| &graph[operand]).collect();
    let several = |axis: Axis| operands[0].spread().holders(axis, &operands[0].shape, size[axis as usize]).len() > 1;
    match op.kind {
        OpKind::Multicast(axis) if size[axis as usize] > 1 => vec![Pattern::Multicast { toward: forward(axis) }],
        OpKind::Collect(axis) if several(axis) => vec![hop(backward(axis), 1)],
        OpKind::Reduce { axis, ref tree, .. }
            if matches!(operands[0].spread().along(axis), Spread::Partial { count: 2.., .. }) =>
        {
            tree.iter().map(|&stride| hop(backward(axis), stride)).collect()
        }
        OpKind::Exchange(ref moved) => {
            let travels = Footprint::of(moved.as_ref(), &operands, &graph[op.results[0]], size).travels;
            let axes = Axis::BOTH.into_iter().filter(|&axis| travels[axis as usize]);
            axes.flat_map(|axis| [hop(forward(axis), 1), hop(backward(axis), 1)]).collect()
        }
        OpKind::Send(ref crossing) => transfer::patterns(crossing, &operands[0].shape, true),
        OpKind::Receive(ref crossing) => transfer::patterns(crossing, &graph[op.results[0]].shape, false),
        _ => Vec::new(),
    }
}

/// The part of a pattern that takes one colour, along one line.
struct Strand {
    routes: Vec<(Span, Route)>,
    senders: Span,
    receivers: Span,
}

fn strands(pattern: Pattern, length: u32) -> Vec<Strand> {
    match pattern {
        Pattern::Multicast { toward } => {
            let (first, behind) = (Span::range(0..1), toward.opposite());
            let routes = vec![
                (first, Route::fixed(Direction::Ramp, [toward])),
                (Span::range(1..length - 1), Route::fixed(behind, [toward, Direction::Ramp])),
                (Span::range(length - 1..length), Route::fixed(behind, [Direction::Ramp])),
            ];
            vec![Strand { routes, senders: first, receivers: Span::range(1..length) }]
        }
        // A router has one input for a colour, so a PE that both receives and sends needs two: links alternate.
        Pattern::Hop { toward, stride } => {
            let (stride, last) = (stride as u32, (length - 1) / stride as u32 * stride as u32);
            let strand = |parity: u32| {
                let every_other =
                    |start, end, run| Span { start: parity * stride + start, end, period: 2 * stride, run };
                let (low, high) = (every_other(0, last, 1), every_other(stride, last + 1, 1));
                let (senders, receivers) = if toward == forward(axis_of(toward)) { (low, high) } else { (high, low) };
                let routes = vec![
                    (senders, Route::fixed(Direction::Ramp, [toward])),
                    (every_other(1, last, stride - 1), Route::fixed(toward.opposite(), [toward])),
                    (receivers, Route::fixed(toward.opposite(), [Direction::Ramp])),
                ];
                Strand { routes, senders, receivers }
            };
            (0..2).filter(|parity| parity * stride < last).map(strand).collect()
        }
    }
}

fn meet(a: Area, b: Area) -> bool {
    a.x.iter().any(|x| b.x.contains(x)) && a.y.iter().any(|y| b.y.contains(y))
}

/// Gives a pattern the first colours and queues that are free wherever it needs them, or says what is lacking.
fn connect(pattern: Pattern, mesh: &Mesh, target: &Target) -> Result<Channel, &'static str> {
    let (Pattern::Hop { toward, .. } | Pattern::Multicast { toward }) = pattern;
    let axis = axis_of(toward);
    let across = Span::range(0..mesh.size[axis.other() as usize] as u32);
    let area = |along| if axis == Axis::X { Area { x: along, y: across } } else { Area { x: across, y: along } };
    let strands = strands(pattern, mesh.size[axis as usize] as u32);

    let free_queue = |flow: Flow, count: usize| {
        let ends =
            strands.iter().map(|strand| area(if flow == Flow::Input { strand.receivers } else { strand.senders }));
        let bound = || mesh.channels.iter().flat_map(|channel| &channel.queues).filter(|span| span.flow == flow);
        let taken =
            |queue: &Queue| bound().any(|span| span.queue == *queue && ends.clone().any(|end| meet(end, span.area)));
        (0..count as u8).map(Queue).find(|queue| !taken(queue))
    };
    let input = free_queue(Flow::Input, target.input_queues.len()).ok_or("input queues")?;
    let output = free_queue(Flow::Output, target.output_queues.len()).ok_or("output queues")?;
    let mut channel = Channel { pattern, input, output, routes: Vec::new(), queues: Vec::new() };
    for Strand { mut routes, senders, receivers } in strands {
        routes.retain(|(span, _)| span.iter().next().is_some());
        let routed = || mesh.channels.iter().chain([&channel]).flat_map(|channel| &channel.routes);
        let taken = |color: &Color| {
            routed().any(|span| span.color == *color && routes.iter().any(|own| meet(area(own.0), span.area)))
        };
        let color = (0..target.usable_colors as u8).map(Color).find(|color| !taken(color)).ok_or("colours")?;
        channel.routes.extend(routes.into_iter().map(|(span, route)| RouteSpan { area: area(span), color, route }));
        channel.queues.push(QueueSpan { area: area(senders), flow: Flow::Output, queue: output, color });
        channel.queues.push(QueueSpan { area: area(receivers), flow: Flow::Input, queue: input, color });
    }
    Ok(channel)
}
