//! Every router's routes and every core's queues, spread out from the artifact's spans, and the nets that they form.
//!
//! PEs are numbered through all regions, row by row. A wire's relays never switch, so a wire is one link between gates.

mod slots;
mod survey;
mod walk;

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use waferc_fabric::artifact::Artifact;
use waferc_fabric::routing::{Area, Direction, Flow, Position, Route, Span};
use waferc_fabric::target::{MAX_COLORS, MAX_QUEUES};

pub(crate) use self::slots::{SLOTS, Slot};
pub(crate) use self::walk::{Block, Reach};
use crate::ledger::Ledger;
use crate::report::{Finding, Property, pe_name};

/// A setting holds its switch position in the low bits, and above them 1 more than the number of its route.
const POSITION_BITS: u32 = 4;
/// Spreading a span is so much cheaper than a unit of work.
const PES_A_UNIT: usize = 8;

fn setting_of(route: u32) -> u32 {
    (route + 1) << POSITION_BITS
}

#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub region: u32,
    x: u16,
    y: u16,
}

impl Place {
    pub fn position(self) -> [u32; 2] {
        [self.x.into(), self.y.into()]
    }
}

/// A region, and some of its columns and rows.
pub(crate) type Window = (u32, [Range<u32>; 2]);

/// What all nets of an artifact share.
#[derive(Default)]
struct Tables {
    /// Each route once.
    routes: Vec<Route>,
    /// For each region, the numbers of its reroutes.
    reroutes: Vec<Vec<u32>>,
    /// By region, row and colour: the other gate of a wire.
    wires: FxHashMap<(u32, u32, u8), (u32, u32)>,
}

#[derive(Clone)]
pub(crate) struct Nets {
    pub places: Vec<Place>,
    /// By region: its first PE, and its columns and rows that are here. Beyond those lies nothing.
    windows: Vec<(u32, [Range<u32>; 2])>,
    tables: Rc<Tables>,
    /// By colour, then PE; empty for a colour that no router has.
    settings: [Vec<u32>; MAX_COLORS],
    /// By PE, flow and queue.
    colors: Vec<[[Option<u8>; MAX_QUEUES]; 2]>,
    /// By PE and colour: the words that a filter has counted.
    counts: FxHashMap<(u32, u8), u32>,
}

impl Nets {
    /// The artifact is valid. The tables are incomplete if the work is spent.
    pub fn new(artifact: &Artifact, ledger: &mut Ledger) -> Result<Self, Finding> {
        let ends =
            artifact.wires.iter().map(|it| ((it.from.region, it.from.row), (it.to.region, it.to.row), it.color.0));
        // The host that streams weights is the next region, with a PE for each channel.
        let first = &artifact.regions[0];
        let fed = first.feed.iter().flat_map(|feed| (0..).zip(feed.gates(first.height)).map(|it| (it, feed.color.0)));
        let ends = ends.chain(fed.map(|((channel, row), color)| ((1, channel), (0, row), color)));
        let wires = ends.flat_map(|(a, b, color)| [((a.0, a.1, color), b), ((b.0, b.1, color), a)]).collect();
        let (mut tables, mut numbers) = (Tables { wires, ..Tables::default() }, FxHashMap::default());
        let gates = Vec::from_iter(
            (0..artifact.regions.len()).map(|at| artifact.gate_settings(at).unzip::<_, _, Vec<_>, Vec<_>>()),
        );
        for (region, (gate_routes, _)) in artifact.regions.iter().zip(&gates) {
            for route in region.routes.iter().chain(gate_routes).map(|span| &span.route).chain(&region.reroutes) {
                numbers.entry(route).or_insert_with(|| {
                    tables.routes.push(route.clone());
                    tables.routes.len() as u32 - 1
                });
            }
            tables.reroutes.push(region.reroutes.iter().map(|route| numbers[route]).collect());
        }
        let windows = Vec::from_iter((0..).zip(artifact.regions.iter().map(|it| [0..it.width, 0..it.height])));
        let mut nets = Self::bare(Rc::new(tables), &windows);

        for (number, region) in artifact.regions.iter().enumerate() {
            let ((gate_routes, gate_queues), first) = (&gates[number], nets.windows[number].0);
            let members = |area: Area, ledger: &mut Ledger| {
                let [width, height] = if ledger.is_spent() { [0; 2] } else { [region.width, region.height] };
                let within =
                    |span: Span, length: u32| Vec::from_iter(Span { end: span.end.min(length), ..span }.iter());
                let (columns, rows) = (within(area.x, width), within(area.y, height));
                ledger.spend(1 + (columns.len() * rows.len() + (width + height) as usize) / PES_A_UNIT);
                (columns, rows.into_iter().map(move |y| first + y * width))
            };
            for span in region.routes.iter().chain(gate_routes) {
                let (columns, rows) = members(span.area, ledger);
                let route = numbers[&span.route];
                for pe in rows.flat_map(|row| columns.iter().map(move |x| row + x)) {
                    nets.start_route(pe, span.color.0, route, artifact.target.filters)?;
                }
            }
            for span in region.queues.iter().chain(gate_queues) {
                let (columns, rows) = members(span.area, ledger);
                for pe in rows.flat_map(|row| columns.iter().map(move |x| row + x)) {
                    nets.start_queue(pe, span.flow, span.queue.0, span.color.0)?;
                }
            }
        }
        Ok(nets)
    }

    /// Some PEs with no routes, and no queue bound.
    fn bare(tables: Rc<Tables>, wanted: &[Window]) -> Self {
        let (mut places, mut windows) = (Vec::new(), vec![(0, [0..0, 0..0]); tables.reroutes.len()]);
        for &(region, ref window @ [ref columns, ref rows]) in wanted {
            windows[region as usize] = (places.len() as u32, window.clone());
            for y in rows.clone() {
                places.extend(columns.clone().map(|x| Place { region, x: x as u16, y: y as u16 }));
            }
        }
        let (colors, settings, counts) =
            (vec![Default::default(); places.len()], Default::default(), Default::default());
        Self { places, windows, tables, settings, colors, counts }
    }

    /// Bare nets of some of the same artifact's PEs.
    pub fn window(&self, windows: &[Window]) -> Self {
        Self::bare(self.tables.clone(), windows)
    }

    pub fn pes_of(&self, region: u32) -> Range<u32> {
        let (first, [columns, rows]) = &self.windows[region as usize];
        *first..first + (columns.len() * rows.len()) as u32
    }

    pub fn pe(&self, region: u32, [x, y]: [u32; 2]) -> Option<u32> {
        let (first, [columns, rows]) = &self.windows[region as usize];
        (columns.contains(&x) && rows.contains(&y))
            .then(|| first + (y - rows.start) * columns.len() as u32 + x - columns.start)
    }

    fn start_route(&mut self, pe: u32, color: u8, route: u32, filters: u32) -> Result<(), Finding> {
        if ![0, setting_of(route)].contains(&self.get(Slot::Route(color), pe)) {
            let cause = format!("{} has two routes for colour {color}", self.name(pe));
            return Err(Finding::new(Property::Routes, cause, "give one of the two nets another colour"));
        }
        self.put(Slot::Route(color), pe, setting_of(route));
        if self.tables.routes[route as usize].filter.is_some() && self.filters(pe) > filters {
            let cause = format!("{} has more than {filters} filters, with that of colour {color}", self.name(pe));
            return Err(Finding::new(Property::Routes, cause, "let the core take one of those streams whole"));
        }
        Ok(())
    }

    fn start_queue(&mut self, pe: u32, flow: Flow, queue: u8, color: u8) -> Result<(), Finding> {
        let clash = match (self.color(pe, flow, queue), self.queue(pe, flow, color)) {
            (Some(other), _) if other != color => format!("{flow} queue {queue} to colours {other} and {color}"),
            (_, Some(other)) if other != queue => format!("{flow} queues {other} and {queue} both to colour {color}"),
            _ => {
                self.bind(pe, flow, queue, color);
                return Ok(());
            }
        };
        let cause = format!("{} binds {clash}", self.name(pe));
        Err(Finding::new(Property::Routes, cause, "give each colour one queue each way, and each queue one colour"))
    }

    pub fn pes(&self) -> Range<u32> {
        0..self.places.len() as u32
    }

    pub fn name(&self, pe: u32) -> String {
        let place = self.places[pe as usize];
        pe_name(place.region, place.position())
    }

    #[inline]
    pub fn color(&self, pe: u32, flow: Flow, queue: u8) -> Option<u8> {
        self.colors[pe as usize][flow as usize][usize::from(queue)]
    }

    #[inline]
    pub fn queue(&self, pe: u32, flow: Flow, color: u8) -> Option<u8> {
        self.colors[pe as usize][flow as usize].iter().position(|&bound| bound == Some(color)).map(|queue| queue as u8)
    }

    pub fn bind(&mut self, pe: u32, flow: Flow, queue: u8, color: u8) {
        self.colors[pe as usize][flow as usize][usize::from(queue)] = Some(color);
    }

    #[inline]
    fn setting(&self, pe: u32, color: u8) -> Option<(&Route, usize)> {
        let setting = *self.settings[usize::from(color)].get(pe as usize)?;
        Some((self.route_in(setting)?, (setting % (1 << POSITION_BITS)) as usize))
    }

    #[inline]
    pub fn route_in(&self, setting: u32) -> Option<&Route> {
        Some(&self.tables.routes[(setting >> POSITION_BITS).checked_sub(1)? as usize])
    }

    #[inline]
    pub fn route(&self, pe: u32, color: u8) -> Option<&Route> {
        self.setting(pe, color).map(|(route, _)| route)
    }

    /// A position with no outputs takes nothing.
    #[inline]
    pub fn selected(&self, pe: u32, color: u8) -> Option<Position> {
        self.setting(pe, color).map(|(route, at)| route.positions[at]).filter(|position| position.outputs.0 != 0)
    }

    pub fn filters(&self, pe: u32) -> u32 {
        (0..MAX_COLORS as u8).filter_map(|color| self.route(pe, color)?.filter).count() as u32
    }

    /// What an entry of a region's table of reroutes sets a router to.
    pub fn reroute_setting(&self, region: u32, index: u32) -> Option<u32> {
        self.tables.reroutes[region as usize].get(index as usize).copied().map(setting_of)
    }

    pub fn reroute(&mut self, pe: u32, color: u8, index: u32) {
        let setting = self.reroute_setting(self.places[pe as usize].region, index).expect("the core has looked");
        self.put(Slot::Route(color), pe, setting);
        self.counts.remove(&(pe, color));
    }

    /// The router beyond a port, and its port that faces back.
    #[inline]
    fn beyond(&self, pe: u32, color: u8, port: Direction) -> Option<(u32, Direction)> {
        let place = self.places[pe as usize];
        let ([x, y], (_, [columns, rows])) = (place.position(), &self.windows[place.region as usize]);
        let next = match port {
            Direction::North if y > rows.start => pe - (columns.end - columns.start),
            Direction::South if y + 1 < rows.end => pe + (columns.end - columns.start),
            Direction::East if x + 1 < columns.end => pe + 1,
            Direction::West if x > columns.start => pe - 1,
            Direction::West if x == 0 => {
                let &(region, row) = self.tables.wires.get(&(place.region, y, color))?;
                return Some((self.pe(region, [0, row])?, Direction::West));
            }
            _ => return None,
        };
        Some((next, port.opposite()))
    }
}
