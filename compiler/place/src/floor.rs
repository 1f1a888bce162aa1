//! Places several regions at once, with the floorplanner.
//!
//! A block is a region with margins: columns to its west and rows to its south for wires, and columns to its east for repair.
//! They start narrow, and widen until every region binds and the caller accepts the whole.

mod fill;
mod wafer;

use std::sync::Mutex;

use waferc_fabric::binding::Binding;
use waferc_fabric::defects::DefectMap;
use waferc_fabric::target::Target;
use waferc_floorplan::{Block, Connection, Ground, Placement, Problem, Shape, Sheet, Site, Taken, floorplan};

use self::wafer::{Fit, Slot, Wafer};
use crate::band::in_row;
use crate::{area, place_in};

/// The columns beside a region.
#[derive(Clone, Copy)]
struct Margins {
    /// The fewest for wires.
    wires: u32,
    /// Those for repair: so many, and a share of the width.
    spares: u32,
    spare_share: f64,
}

const MARGINS: [Margins; 6] = [
    Margins { wires: 1, spares: 0, spare_share: 0.0 },
    Margins { wires: 2, spares: 0, spare_share: 0.0 },
    Margins { wires: 2, spares: 1, spare_share: 0.0 },
    Margins { wires: 2, spares: 1, spare_share: 0.03 },
    Margins { wires: 3, spares: 2, spare_share: 0.1 },
    Margins { wires: 4, spares: 3, spare_share: 0.3 },
];
/// The moves of annealing for each region. Its tables grow with the cube of their number, so more regions than this stay in rows.
const EFFORT_A_BLOCK: usize = 4000;
const MOST_ANNEALED: usize = 16;
/// So many words on a link count as much as its latency does.
const WORDS_A_TRIP: f64 = 256.0;
/// The rectangles between holes whose sizes stages offer.
const CLEARINGS: usize = 6;

impl Margins {
    /// The columns to the west of a region, and the rows to its south. A taller region has more wires.
    fn gutters(self, height: u32) -> [u32; 2] {
        if self.wires == 0 { [0; 2] } else { [(height / 8).clamp(self.wires, 4), (height / 16).clamp(1, 4)] }
    }

    fn block(self, [width, height]: [u32; 2]) -> [u32; 2] {
        let [west, south] = self.gutters(height);
        [west + width + self.spares + (f64::from(width) * self.spare_share) as u32, height + south]
    }

    /// Regions that no wire joins need no gutters.
    fn wired(self, is_wired: bool) -> Self {
        Self { wires: if is_wired { self.wires } else { 0 }, ..self }
    }
}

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

/// Each region that has been tried in a row, by the number that its placement has.
type Fits = Mutex<Vec<Fit>>;

/// The wafers that regions may lie on.
pub struct Floor<'a> {
    wafers: Vec<Wafer<'a>>,
    target: &'a Target,
    /// What `fill` has learned so far.
    layouts: fill::Layouts,
}

impl<'a> Floor<'a> {
    pub fn new(maps: &[&'a DefectMap], target: &'a Target) -> Self {
        Self { wafers: maps.iter().map(|map| Wafer::new(map, target)).collect(), target, layouts: Default::default() }
    }

    pub fn wafers(&self) -> usize {
        self.wafers.len()
    }

    /// The first arrangement that keeps to each wafer's logical PEs and that `accepts` takes.
    /// `links` join two regions each, with so many words.
    pub fn arrange(
        &self,
        requests: &[Request],
        links: &[([usize; 2], f64)],
        accepts: &dyn Fn(&[Pick]) -> bool,
    ) -> Option<Vec<Pick>> {
        let least = |request: &Request| request.offers.iter().map(|offer| area(offer.0)).min().unwrap_or(0);
        let (pes, capacity) = (requests.iter().map(least).sum::<u64>(), area(self.wafers[0].limit));
        let full = EFFORT_A_BLOCK * requests.len();
        // Annealing has little to choose on a crowded wafer, and keeps to one.
        let efforts = match requests.len() > MOST_ANNEALED || pes > capacity {
            true => &[0][..],
            false if 2 * pes > capacity => &[0, full],
            false => &[full, 0],
        };
        efforts.iter().find_map(|&effort| {
            let mut tried = Vec::new();
            MARGINS.into_iter().map(|margins| margins.wired(!links.is_empty())).find_map(|margins| {
                let blocks = Vec::from_iter(requests.iter().flat_map(|it| &it.offers).map(|it| margins.block(it.0)));
                (std::mem::replace(&mut tried, blocks) != tried).then_some(())?;
                let fits = Fits::default();
                let placements = floorplan(&self.problem(requests, links, (margins, effort), &fits))?.placements;
                let fits = fits.into_inner().ok()?;
                let bind = |(request, it): (&Request, Placement)| match it.fit {
                    Some(number) => Some((it.shape.tag as usize, fits[number].binding.clone())),
                    None => self.bind(request, it, margins),
                };
                let picks: Vec<_> = requests.iter().zip(placements).map(bind).collect::<Option<_>>()?;
                let first = requests.iter().zip(&picks).filter(|(_, pick)| pick.1.number == 0);
                let pes: u64 = first.map(|(request, pick)| area(request.offers[pick.0].0)).sum();
                (pes <= capacity && accepts(&picks)).then_some(picks)
            })
        })
    }

    /// A pinned region may lie nearer to the west edge than its gutter is wide.
    fn gutters(request: &Request, height: u32, margins: Margins) -> [u32; 2] {
        let [west, south] = margins.gutters(height);
        [request.pin.map_or(west, |_| west.min(margins.wires)), south]
    }

    /// Binds a region in the cell that annealing, or its pin, has given it.
    fn bind(&self, request: &Request, placement: Placement, margins: Margins) -> Option<Pick> {
        let (offer, [x, y, width, height]) = (placement.shape.tag as usize, placement.rect());
        let size = request.offers[offer].0;
        let [west, south] = Self::gutters(request, size[1], margins);
        Some((offer, place_in(size, [x + west, y, width - west, height - south], self.wafers[0].map)?))
    }

    /// Binds a region at a site in a row, below a rim of so many rows. Its margins lie between it and each neighbour.
    fn take(&self, size: [u32; 2], site: Site, (margins, rim): (Margins, u32), fits: &Fits) -> Option<Taken> {
        let (Placement { sheet, at: [x, top], shape, .. }, is_westward) = (site.even, site.is_westward);
        let (wafer, [west, south], mut fits) = (&self.wafers[sheet], margins.gutters(size[1]), fits.lock().ok()?);
        let start = if is_westward { wafer.map.size()[0] - x - shape.size[0] } else { x };
        let (near, far) =
            if is_westward { (shape.size[0] - size[0] - west, west) } else { (west, shape.size[0] - size[0] - west) };
        let (before, gap) =
            site.after.and_then(|it| it.fit).map_or((&[][..], near), |number| (&fits[number].edge, near + far));
        let slot = Slot { is_westward, corner: [start + near, top + rim], kept: far, before, gap };
        let mut fit = wafer.fit(size, slot).filter(|fit| west == 0 || wafer.has_gutter(&fit.binding, size[0], west))?;
        let height = fit.edge.len();
        fit.edge = (0..height.max(before.len())).map(|row| in_row(before, row).max(in_row(&fit.edge, row))).collect();
        let [advance, width] = [fit.edge.iter().min()?, fit.edge.iter().max()?].map(|column| column + far - start);
        let at = [if is_westward { x + shape.size[0] - width } else { x }, top];
        let taken = Shape { size: [width, height as u32 + south], ..shape };
        fit.binding.number = sheet as u32;
        fits.push(fit);
        Some(Taken {
            placement: Placement { sheet, at, shape: taken, fit: Some(fits.len() - 1) },
            advance,
            load: area(size),
        })
    }

    /// Rows stretch each region round the holes that it meets. Annealing keeps regions off them.
    fn problem<'p>(
        &'p self,
        requests: &'p [Request],
        links: &[([usize; 2], f64)],
        (margins, effort): (Margins, usize),
        fits: &'p Fits,
    ) -> Problem<'p> {
        let (target, hop) = (self.target, f64::from(self.target.hop_cycles));
        let weight = |words: f64| hop * (words.min(1.0) + words / WORDS_A_TRIP);
        let block = |request: &Request| {
            let shape = |(tag, &(size, time)): (u64, &([u32; 2], f64))| {
                let [width, height] = margins.block(size);
                let narrowed = margins.gutters(size[1])[0] - Self::gutters(request, size[1], margins)[0];
                Shape { size: [width - narrowed, height], time: time.max(1.0), tag }
            };
            let shapes: Vec<_> = (0..).zip(&request.offers).map(shape).collect();
            Block {
                pin: request.pin.map(|[x, y]| [x.checked_sub(margins.wires).unwrap_or(u32::MAX), y]),
                io: weight(request.host_words) / 8.0,
                heat: hop * request.crossings,
                ..Block::new(move |_| shapes.clone())
            }
        };
        let south = requests.iter().flat_map(|it| &it.offers).map(|it| margins.gutters(it.0[1])[1]).min().unwrap_or(0);
        // Wires that must all go one way round a region share colours, and two of one colour cannot pass each other in a ragged
        // gutter. So on a flawed wafer the first row has a gutter to its north, and the last to its south. Low regions have too few
        // wires to need that.
        let has_pins = requests.iter().any(|request| request.pin.is_some());
        let rim = move |wafer: &Wafer| if wafer.map.is_flawless() || has_pins || south < 2 { 0 } else { south };
        let room = move |site @ Site { block, even, .. }: Site| {
            let size = requests[block].offers[even.shape.tag as usize].0;
            self.take(size, site, (margins, rim(&self.wafers[even.sheet])), fits)
        };
        let sheet = |it: &Wafer| {
            let [columns, rows] = it.map.size();
            Sheet { size: [columns, (rows + south).saturating_sub(2 * rim(it))], capacity: area(it.limit) }
        };
        let (sheets, first) = (Vec::from_iter(self.wafers.iter().map(sheet)), &self.wafers[0]);
        let flaws = if effort > 0 { first.map.dead_pes().collect() } else { Vec::new() };
        Problem {
            size: [first.map.size()[0], first.map.size()[1] + south],
            blocks: requests.iter().map(block).collect(),
            connections: links.iter().map(|&(ends, words)| Connection { ends, weight: weight(words) }).collect(),
            time_weight: 1.0,
            holes: if effort > 0 { first.holes.clone() } else { Vec::new() },
            seams: Some((target.reticle, f64::from(target.seam_cycles) / hop)).filter(|seams| seams.1 > 0.0),
            flaws: (flaws, f64::from(target.spare_pitch_cycles) / hop),
            effort,
            ground: Some(Ground { sheets, room: Box::new(room) }),
        }
    }
}

/// The sizes of region that the largest rectangles between holes would hold, whole and in halves.
pub fn snug_sizes(map: &DefectMap) -> Vec<[u32; 2]> {
    let parts = crate::holes::clearings(map, CLEARINGS, area)
        .into_iter()
        .flat_map(|[_, _, across, down]| [[across, down], [across / 2, down], [across, down / 2]]);
    let inside = |outer: [u32; 2]| {
        [MARGINS[0], MARGINS[2]]
            .map(|margins| [0, 1].map(|axis| (2 * outer[axis]).saturating_sub(margins.block(outer)[axis])))
    };
    parts.flat_map(inside).filter(|size| !size.contains(&0)).collect()
}
