//! Lays each pattern's routes, on the first colours and queues that are free wherever it needs them.

use std::collections::BTreeMap;

use waferc_fabric::routing::{Direction, Flow, Route};
use waferc_ir::ChannelKind::{self, Bus, Hop, Interleaved, Multicast, Named, NamedBus, Pair, Rerootable};
use waferc_ir::{Axis, Channel, Pattern, Ring};

use crate::collectives::all_to_all::{Cuts, FEWEST_COLORS};
use crate::collectives::barrier::{self, Barrier};
use crate::collectives::line::{Line, Strand};
use crate::collectives::multicast;
use crate::collectives::ring::strands;
use crate::collectives::roles;
use crate::collectives::sides::Side;
use crate::collectives::wiring::{Ends, Lack, Wiring};
use crate::patterns::{axis_of, backward, forward};

/// What has been laid since the last channel, as a channel.
pub fn channel(wiring: &mut Wiring, pattern: Pattern, Ends { input, output }: Ends, axis: Axis) -> Channel {
    let (routes, queues) = wiring.take_spans(axis);
    Channel { pattern, input, output, routes, queues }
}

/// Lays the patterns in order. The error names the one to spill.
pub fn connect_all(
    wanted: &[Pattern],
    wiring: &mut Wiring,
    buses: &BTreeMap<Pattern, Side>,
    size: [usize; 2],
) -> Result<Vec<Channel>, (Pattern, Lack)> {
    let mut channels = Vec::new();
    for &pattern in wanted {
        channels.extend(connect(pattern, wiring, buses, size).map_err(|lack| (pattern, lack))?);
    }
    // The buses of all-to-alls share whatever colours are left, and the first has their routes.
    if let Some(first) = channels.iter_mut().find(|channel| channel.pattern.kind == ChannelKind::Cuts) {
        let (axis, colors) = (axis_of(first.pattern.toward), wiring.unused_colors());
        (colors.len() >= FEWEST_COLORS).then_some(()).ok_or((wanted[wanted.len() - 1], Lack::Colors))?;
        let line = Line { nodes: first.pattern.root + 1, ..Line::whole(axis, size) };
        wiring.period = first.pattern.period.map(|period| (axis, period));
        Cuts { line, ways: [Ends { input: first.input, output: first.output }; 2], colors }.lay(wiring);
        first.routes.extend(wiring.take_spans(axis).0);
    }
    wiring.period = None;
    Ok(channels)
}

fn connect(
    pattern: Pattern,
    wiring: &mut Wiring,
    buses: &BTreeMap<Pattern, Side>,
    mut size: [usize; 2],
) -> Result<Vec<Channel>, Lack> {
    let Pattern { kind, toward, root, period } = pattern;
    let axis = axis_of(toward);
    (size[axis as usize], wiring.period) = (period.unwrap_or(size[axis as usize]), period.map(|period| (axis, period)));
    let line = Line::whole(axis, size);
    let mut twin = None;
    let ends = match kind {
        Hop => wiring.connect(&if toward == line.inward() { line.hops() } else { line.flipped().hops() })?,
        Multicast => {
            let strand = multicast::strand(line.cells(root..root + 1), size);
            let color = wiring.color(&strand)?;
            wiring.ends_sharing_output(axis, &[(&strand, color)])?
        }
        ChannelKind::Broadcast => {
            wiring.connect(&[multicast::strand([root % size[0], root / size[0]].map(|at| at..at + 1), size)])?
        }
        Bus => {
            let strands = roles::buses(&buses[&pattern].tree, &buses[&pattern].line);
            let strands = wiring.colors(&strands)?;
            wiring.ends_sharing_output(axis, &strands)?
        }
        Rerootable => {
            let color = wiring.color(&multicast::strand(line.cells(0..1), size))?;
            let everyone = vec![(line.cells(0..line.nodes), Route::fixed(Direction::Ramp, [Direction::Ramp]))];
            wiring.ends_sharing_output(axis, &[(&everyone, color)])?
        }
        Named | NamedBus => unreachable!("a kernel's own channels are no wishes"),
        // Its twin has brought it.
        Pair | ChannelKind::Cuts if toward == backward(axis) => return Ok(Vec::new()),
        Pair => {
            let [ahead, back] = pair(wiring, &line)?;
            twin = Some((Pattern { toward: toward.opposite(), ..pattern }, back));
            ahead
        }
        ChannelKind::Cuts => {
            let (ways, colors) = (wiring.loose_ways()?, wiring.reserve(barrier::COLORS)?);
            Barrier { first_color: colors.start, ways, nodes: root + 1 }.lay(wiring, &Line { nodes: root + 1, ..line });
            twin = Some((Pattern { toward: toward.opposite(), ..pattern }, ways[0]));
            ways[1]
        }
        ChannelKind::Wrap => {
            let line = Line { nodes: root + 1, ..line };
            wiring.connect(&[if toward == line.inward() { line } else { line.flipped() }.bus(0, &[root])])?
        }
        ChannelKind::Ring | Interleaved => {
            let ring = Ring { by: if toward == forward(axis) { 1 } else { -1 }, interleaved: kind == Interleaved };
            wiring.connect(&strands(&Line { nodes: root + 1, ..line }, ring))?
        }
    };
    let both = [(pattern, ends)].into_iter().chain(twin);
    Ok(both.map(|(pattern, ends)| channel(wiring, pattern, ends, axis)).collect())
}

/// The ends for words that travel forward, and backward. Strands overlap in threes, and so take three colours.
fn pair(wiring: &mut Wiring, line: &Line) -> Result<[Ends; 2], Lack> {
    let (ahead, back) = (forward(line.axis), backward(line.axis));
    let parts = |node: usize| {
        let ways = [(ahead, Some(node + 1).filter(|&next| next < line.nodes)), (back, node.checked_sub(1))];
        let receiver = |(way, at): (Direction, Option<usize>)| {
            Strand::from_iter(at.map(|at| (line.cells(at..at + 1), Route::fixed(way.opposite(), [Direction::Ramp]))))
        };
        let outputs = ways.iter().filter(|way| way.1.is_some()).map(|way| way.0);
        [
            vec![(line.cells(node..node + 1), Route::fixed(Direction::Ramp, outputs))],
            receiver(ways[0]),
            receiver(ways[1]),
        ]
    };
    let strands: Vec<_> = (0..line.nodes).map(parts).collect();
    let colors = strands.iter().map(|parts| wiring.color(&parts.concat())).collect::<Result<Vec<_>, _>>()?;
    let mut bind = |flow, part: usize| {
        wiring.bind(flow, &Vec::from_iter(strands.iter().map(|parts| &parts[part]).zip(colors.iter().copied())))
    };
    let output = bind(Flow::Output, 0)?;
    Ok([Ends { input: bind(Flow::Input, 1)?, output }, Ends { input: bind(Flow::Input, 2)?, output }])
}
