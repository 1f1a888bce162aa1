//! The oracle for time: every router and every core is visited in every cycle, and nothing runs ahead.
//!
//! It shares with the engine only what instructions do. Routers form one plain graph, the wires' relays included.

mod core;
mod router;

use std::collections::BTreeMap;

use waferc_fabric::artifact::Artifact;
use waferc_fabric::routing::{Direction, Route};
use waferc_fabric::wire::heading;

use self::core::Core;
use self::router::Router;
use crate::host::{Host, Memory};
use crate::processor::{Mark, Program};
use crate::{Fault, Options};

struct Cores<'a>(&'a mut [Core]);

impl Memory for Cores<'_> {
    fn bytes(&mut self, pe: usize, range: std::ops::Range<usize>) -> Option<&mut [u8]> {
        Some(&mut self.0[pe].memory[range])
    }
}

/// Runs until the host has all its results, and returns the wavelets' hops.
pub(crate) fn simulate(
    artifact: &Artifact,
    programs: &[Program],
    host: &mut Host,
    options: &Options,
) -> Result<u64, Fault> {
    let (mut routers, mut regions) = build(artifact, programs);
    regions.iter_mut().enumerate().try_for_each(|(index, cores)| host.start(index, &mut Cores(cores)))?;
    let feeds = programs[0].gates.iter().filter(|gate| gate.other.is_none());
    let feeds =
        Vec::from_iter(feeds.map(|it| (regions[0][(it.row * programs[0].region.width) as usize].router, it.color)));
    let (mut hops, mut last_event) = (0, 0);
    for now in 0..options.max_cycles.unwrap_or(u64::MAX) {
        // All propose, and only then do all commit: nothing is seen in the cycle that did it.
        let moves: Vec<_> = (0..routers.len()).flat_map(|at| router::propose(&routers, at, now)).collect();
        for (channel, &(router, color)) in feeds.iter().enumerate() {
            let link = routers[router].input(color, Direction::West);
            if link.is_ready(now)
                && let Some(word) = host.feed(channel)?
            {
                link.push(word, Mark::Data, now, &mut last_event);
            }
        }
        for granted in moves {
            hops += router::commit(&mut routers, granted, now, &mut last_event);
        }
        for (index, (program, cores)) in programs.iter().zip(&mut regions).enumerate() {
            for core in cores.iter_mut() {
                core.cycle(program, &mut routers[core.router], now, &mut last_event)?;
            }
            let halted = !host.is_done_with(index) && cores.iter().all(Core::has_halted);
            if halted && host.finish(index, now + 1, &mut Cores(cores))? {
                cores.iter_mut().for_each(Core::restart);
            }
        }
        let blocked = regions.iter().flatten().filter(|core| !core.has_halted()).count();
        if blocked == 0 && routers.iter().all(Router::is_empty) {
            return Ok(hops);
        } else if now > last_event {
            return Err(Fault::Deadlock { cycle: now, blocked, waits: Vec::new(), circular: false });
        }
    }
    Err(Fault::TooLong { limit: options.max_cycles.unwrap_or(u64::MAX) })
}

/// Every router, and the cores of each region.
fn build(artifact: &Artifact, programs: &[Program]) -> (Vec<Router>, Vec<Vec<Core>>) {
    let (target, mut routers, mut places) = (&artifact.target, Vec::new(), BTreeMap::new());
    let mut router_at = |routers: &mut Vec<Router>, at: (u32, [u32; 2])| {
        *places.entry(at).or_insert_with(|| {
            routers.push(Router::new(target));
            routers.len() - 1
        })
    };
    let (mut links, mut relayed, mut regions) = (Vec::new(), Vec::new(), Vec::new());
    for program in programs {
        let (region, mut cores) = (&program.region, Vec::new());
        for (x, y) in (0..region.height).flat_map(|y| (0..region.width).map(move |x| (x, y))) {
            let (wafer, at) = (region.binding.number, region.binding.physical(x, y));
            for (_, port) in [(x, Direction::West), (y, Direction::North)].into_iter().filter(|it| it.0 > 0) {
                let path = region.binding.path([x, y], port);
                if let [_, from] = path[..] {
                    links.push((wafer, from, at, None));
                } else {
                    relayed.push((wafer, [path.iter().rev().copied().collect(), path]));
                }
            }
            let index = router_at(&mut routers, (wafer, at));
            for gate in program.gates.iter().filter(|gate| gate.other.is_none() && [0, gate.row] == [x, y]) {
                routers[index].admit(gate.color, Direction::West, [gate.latency, target.host_word_cycles]);
            }
            let mut core = Core::new(program, [x, y], index);
            for span in region.routes.iter().filter(|span| span.area.x.contains(x) && span.area.y.contains(y)) {
                routers[index].install(span.color.0, Some(span.route.clone()));
                core.state.filtered |= u32::from(span.route.filter.is_some()) << span.color.0;
            }
            for span in region.queues.iter().filter(|span| span.area.x.contains(x) && span.area.y.contains(y)) {
                core.bind(&mut routers[index], span.flow, span.queue.0, Some(span.color.0));
            }
            cores.push(core);
        }
        regions.push(cores);
    }
    for wire in &artifact.wires {
        let (stretches, color) = (wire.stretches(&artifact.regions), wire.color.0);
        // A host channel lies beyond the port that faces the edge.
        let (outward, mut edges) =
            (|[x, _]: [u32; 2]| if x == 0 { Direction::West } else { Direction::East }, Vec::new());
        for (side, (wafer, path)) in stretches.iter().enumerate() {
            links.extend(path.array_windows().map(|&[from, to]| (*wafer, from, to, Some(color))));
            for (step, &at) in path.iter().enumerate() {
                let ports = [path.get(step.wrapping_sub(1)), path.get(step + 1)]
                    .map(|next| next.map(|&next| heading(at, next)));
                let is_edge = stretches.len() > 1 && ports[1 - side].is_none();
                if is_edge || !ports.contains(&None) {
                    let (index, [input, output]) =
                        (router_at(&mut routers, (*wafer, at)), ports.map(|port| port.unwrap_or(outward(at))));
                    routers[index].install(color, Some(Route::fixed(input, [output])));
                    edges.extend(is_edge.then_some((index, outward(at))));
                }
            }
        }
        for (&(index, port), &other) in edges.iter().zip(edges.iter().rev()) {
            routers[index].link(color, port, other, [target.wafer_latency.max(1), target.host_word_cycles]);
        }
    }
    // The two ways through a relay share no port and no buffer, so each is a router of its own.
    for (wafer, path) in relayed.iter().flat_map(|(wafer, ways)| ways.iter().map(move |path| (*wafer, path))) {
        let (last, port) = (path.len() - 1, heading(path[0], path[1]));
        let [mut behind, end] = [0, last].map(|step| router_at(&mut routers, (wafer, path[step])));
        for step in 1..=last {
            routers.extend((step < last).then(|| Router::new(target)));
            let ahead = if step < last { routers.len() - 1 } else { end };
            for color in 0..target.usable_colors as u8 {
                routers[behind].lead(color, port, (ahead, port.opposite()));
                routers[ahead].admit(color, port.opposite(), [target.link_cycles(path[step - 1], path[step]), 0]);
                if step < last {
                    routers[ahead].install(color, Some(Route::fixed(port.opposite(), [port])));
                }
            }
            behind = ahead;
        }
    }
    for (wafer, from, to, only) in links {
        let (ends, latency) = ([from, to].map(|at| router_at(&mut routers, (wafer, at))), target.link_cycles(from, to));
        let port: Direction = heading(from, to);
        for color in only.map_or(0..target.usable_colors as u8, |color| color..color + 1) {
            routers[ends[0]].link(color, port, (ends[1], port.opposite()), [latency, 0]);
            routers[ends[1]].link(color, port.opposite(), (ends[0], port), [latency, 0]);
        }
    }
    (routers, regions)
}
