//! Irregular channels go through the negotiated router, all at once, on the colours that regular ones have left.
//!
//! They are routed on the region's logical mesh, every link of which the binding provides. So no defect changes them.

use waferc_fabric::routing::{Direction, Directions, Route};
use waferc_ir::spatial::{self, Reach, Rule};
use waferc_ir::{Axis, Channel, Diagnostic, Location};
use waferc_router::{Colors, Error, Mesh, Net, Stop};

use super::connect::channel;
use crate::collectives::line::Strand;
use crate::collectives::wiring::{Allowed, Wiring};
use crate::machine::Machine;
use crate::steps::spatial::channels::Declared;

/// Each has routes of its own in the artifact.
const MOST_NETS: usize = 1 << 14;

pub fn connect(
    all: &[&Declared],
    wiring: &mut Wiring,
    free: Allowed,
    machine: &Machine<'_>,
) -> Result<Vec<Channel>, Diagnostic> {
    let Some(first) = all.first() else { return Ok(Vec::new()) };
    // Each net, and the channel and the line that it comes from.
    let (mut nets, mut origins) = (Vec::new(), Vec::<(usize, Location)>::new());
    for (at, declared) in all.iter().enumerate() {
        for own in nets_of(declared).take(MOST_NETS + 1) {
            let mut net =
                Net::new(format!("{} from {:?}", declared.named.name, own.source), own.source, own.sinks.clone());
            net.name += &"'".repeat(all[..at].iter().filter(|other| other.named.name == declared.named.name).count());
            net.colors = Colors(declared.allowed(free).0[0]);
            net.pinned = own.path.as_ref().map(|path| stops(&own, path)).transpose()?;
            net.waypoints = own.waypoints;
            nets.push(net);
            origins.push((at, own.location));
        }
        if nets.len() > MOST_NETS {
            let cause = format!("with `{}` there are more than {MOST_NETS} irregular nets", declared.named.name);
            return Err(Diagnostic::new(declared.location, cause, "use links along one axis, or a smaller region"));
        }
    }
    let refuse = |fault: Error| {
        let (name, remedy) = match &fault {
            Error::Net { net, .. } | Error::Clash { nets: [_, net], .. } => (Some(net), fault.remedy()),
            Error::Congested(jam) => (jam.unrouted.first(), "use fewer or shorter nets, or pin less".into()),
            _ => (None, fault.remedy()),
        };
        let origin = nets.iter().position(|net| Some(&net.name) == name).map_or(first.location, |at| &origins[at].1);
        Diagnostic::new(origin, fault.to_string(), remedy)
    };
    let (target, size) = (machine.target, machine.size.map(|side| side as u32));
    let mut mesh = Mesh::new(size, target.usable_colors, target).map_err(refuse)?;
    for (color, [x, y]) in wiring.taken() {
        mesh.reserve([x.start, y.start, x.len(), y.len()].map(|it| it as u32), Colors::from_iter([color]));
    }
    let routing = waferc_router::route(&mesh, &nets, &Default::default()).map_err(refuse)?;

    let mut channels = Vec::new();
    for (at, declared) in all.iter().enumerate() {
        let trees = routing.trees.iter().zip(&origins).filter(|(_, origin)| origin.0 == at).map(|(tree, _)| tree);
        let part = |stop: &Stop| {
            (stop.at.map(|at| at as usize..at as usize + 1), Route::fixed(stop.input, stop.outputs.iter()))
        };
        let strands = Vec::from_iter(trees.map(|tree| (Strand::from_iter(tree.stops.iter().map(part)), tree.color)));
        strands.iter().for_each(|(strand, color)| wiring.adopt(strand, *color));
        wiring.allowed = declared.allowed(free);
        let ends = wiring.ends(&Vec::from_iter(strands.iter().map(|(strand, color)| (strand, *color))));
        channels.push(channel(wiring, declared.patterns[0], ends.map_err(|lack| declared.lacks(lack))?, Axis::X));
    }
    Ok(channels)
}

fn nets_of<'a>(declared: &'a Declared) -> Box<dyn Iterator<Item = spatial::Net> + 'a> {
    let size = declared.kernel.size.map(|side| side as i64);
    let (rule, offset) = match &declared.named.reach {
        Reach::Nets(nets) => return Box::new(nets.iter().cloned()),
        &Reach::Link(rule, offset) => (rule, offset),
        Reach::Multicast(_) | Reach::Reduction(..) => unreachable!("these are regular"),
    };
    let net = move |source: [i64; 2]| {
        let sink = [0, 1].map(|axis| match rule {
            Rule::By => source[axis] + offset[axis],
            Rule::Around => (source[axis] + offset[axis]).rem_euclid(size[axis]),
            Rule::Xor => source[axis] ^ offset[axis],
        });
        let is_inside = (0..2).all(|axis| (0..size[axis]).contains(&sink[axis]));
        let [source, sink] = [source, sink].map(|pe| pe.map(|at| at as u32));
        is_inside.then(|| spatial::Net {
            source,
            sinks: vec![sink],
            path: None,
            waypoints: Vec::new(),
            location: declared.location.clone(),
        })
    };
    Box::new((0..size[1]).flat_map(move |y| (0..size[0]).map(move |x| [x, y])).filter_map(net))
}

/// The tree that a pinned route describes.
fn stops(net: &spatial::Net, path: &[[u32; 2]]) -> Result<Vec<Stop>, Diagnostic> {
    let stop = |at, input| Stop {
        at,
        input,
        outputs: Directions::from_iter(net.sinks.contains(&at).then_some(Direction::Ramp)),
    };
    let mut stops = vec![stop(net.source, Direction::Ramp)];
    for &at in path {
        let toward = |from: [u32; 2]| match [0, 1].map(|axis| i64::from(at[axis]) - i64::from(from[axis])) {
            [1, 0] => Some(Direction::East),
            [-1, 0] => Some(Direction::West),
            [0, 1] => Some(Direction::South),
            [0, -1] => Some(Direction::North),
            _ => None,
        };
        let Some((way, feeder)) = stops.iter_mut().rev().find_map(|stop| Some((toward(stop.at)?, stop))) else {
            let cause = format!("the route jumps to {at:?}, which is beside none of the routers before it");
            return Err(Diagnostic::new(&net.location, cause, "list every router on the way, from the source on"));
        };
        feeder.outputs = feeder.outputs.iter().chain([way]).collect();
        stops.push(stop(at, way.opposite()));
    }
    Ok(stops)
}
