//! Places several regions at once, with the floorplanner.
//!
//! A block is a region with margins: columns to its west for wires, columns to its east for repair, and a row to its south.
//! They start narrow, and widen until every region binds and the caller accepts the whole.

use waferc_fabric::binding::Binding;
use waferc_fabric::defects::DefectMap;
use waferc_fabric::target::Target;
use waferc_floorplan::{Block, Connection, Problem, Shape, floorplan};

use crate::{holes, place_in};

/// The columns for wires, and for repair as a number and a share of the width.
const MARGINS: [(u32, u32, f64); 5] = [(1, 0, 0.0), (2, 1, 0.0), (2, 1, 0.03), (3, 2, 0.1), (4, 3, 0.3)];
const EFFORT_A_BLOCK: usize = 4000;
/// So many words on a link count as much as its latency does.
const WORDS_A_TRIP: f64 = 256.0;

/// What one region asks for.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The sizes that it could have, each with its cycles.
    pub offers: Vec<([u32; 2], f64)>,
    /// Where its first PE must be, or just east of that if it is dead.
    pub pin: Option<[u32; 2]>,
    /// The words that it takes from the host and gives to it.
    pub host_words: f64,
    /// How often it waits for a word to cross it.
    pub crossings: f64,
}

/// A region's offer, and its binding.
type Pick = (usize, Binding);

/// The first arrangement that keeps to the wafer's logical PEs and that `accepts` takes.
/// `links` join two regions each, with so many words.
pub fn arrange(
    requests: &[Request],
    links: &[([usize; 2], f64)],
    map: &DefectMap,
    target: &Target,
    accepts: &dyn Fn(&[Pick]) -> bool,
) -> Option<Vec<Pick>> {
    let ([columns, rows], hop) = (map.size(), f64::from(target.hop_cycles));
    let weight = |words: f64| hop * (words.min(1.0) + words / WORDS_A_TRIP);
    let positions = (0..if map.is_flawless() { 0 } else { rows }).flat_map(|y| (0..columns).map(move |x| [x, y]));
    let mut problem = Problem {
        size: [columns, rows + 1],
        blocks: Vec::new(),
        connections: links.iter().map(|&(ends, words)| Connection { ends, weight: weight(words) }).collect(),
        time_weight: 1.0,
        holes: holes(map),
        seams: Some((target.reticle, f64::from(target.seam_cycles) / hop)).filter(|seams| seams.1 > 0.0),
        flaws: (positions.filter(|&at| map.is_dead(at)).collect(), f64::from(target.spare_pitch_cycles) / hop),
        effort: EFFORT_A_BLOCK * requests.len(),
    };
    MARGINS.into_iter().find_map(|(gutter, spare, share)| {
        let block = |request: &Request| {
            let shape = |(tag, &([width, height], time)): (u64, &([u32; 2], f64))| Shape {
                size: [gutter + width + spare + (f64::from(width) * share) as u32, height + 1],
                time: time.max(1.0),
                tag,
            };
            let shapes: Vec<_> = (0..).zip(&request.offers).map(shape).collect();
            let pin = request.pin.map(|[x, y]| [x.checked_sub(gutter).unwrap_or(columns), y]);
            Block {
                pin,
                io: weight(request.host_words) / 8.0,
                heat: hop * request.crossings,
                ..Block::new(move |_| shapes.clone())
            }
        };
        problem.blocks = requests.iter().map(block).collect();
        let bind = |(request, placement): (&Request, waferc_floorplan::Placement)| {
            let (offer, [x, y, width, height]) = (placement.shape.tag as usize, placement.rect());
            Some((offer, place_in(request.offers[offer].0, [x + gutter, y, width - gutter, height - 1], map)?))
        };
        let bound: Vec<_> = requests.iter().zip(floorplan(&problem)?.placements).map(bind).collect::<Option<_>>()?;
        let area = |[width, height]: [u32; 2]| u64::from(width) * u64::from(height);
        let pes: u64 = requests.iter().zip(&bound).map(|(request, pick)| area(request.offers[pick.0].0)).sum();
        (pes <= area(map.limit(target)) && accepts(&bound)).then_some(bound)
    })
}

/// The sizes of region that the largest rectangles between holes would hold, whole and in halves.
pub fn snug_sizes(map: &DefectMap) -> Vec<[u32; 2]> {
    let clearings =
        crate::holes::clearings(map, crate::CLEARINGS, |[width, height]| u64::from(width) * u64::from(height));
    let parts =
        clearings.into_iter().flat_map(|[_, _, across, down]| [[across, down], [across / 2, down], [across, down / 2]]);
    let inside = |[across, down]: [u32; 2]| {
        MARGINS[..2]
            .iter()
            .map(move |(gutter, spare, _)| [across.saturating_sub(gutter + spare), down.saturating_sub(1)])
    };
    parts.flat_map(inside).filter(|size| !size.contains(&0)).collect()
}
