//! Where a run's cycles went. Every figure is exact, and the same on any thread count.

use serde::Serialize;
use waferc_fabric::routing::{Direction, Directions};

use crate::cycles::Cycles;
use crate::processor::Program;
use crate::timeline::{Timeline, Visit};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counters {
    /// The version of this layout.
    pub version: u32,
    pub regions: Vec<RegionCounters>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RegionCounters {
    pub width: u32,
    pub height: u32,
    /// Row by row. A PE's figures add up to the cycle at which it halted.
    pub pes: Vec<Cycles>,
    /// The links and ramps that carried anything, by row, column, port and colour.
    pub links: Vec<LinkCounters>,
    /// For each of the region's origins, the sum over all PEs. A routine's cycles are its caller's.
    pub steps: Vec<StepCounters>,
    /// Each time that a step ran, in the order of their ends.
    #[serde(skip)]
    pub visits: Vec<Visit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StepCounters {
    pub step: String,
    pub op: String,
    pub line: u32,
    #[serde(flatten)]
    pub cycles: Cycles,
}

/// One colour's use of one port out of a router.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LinkCounters {
    pub x: u32,
    pub y: u32,
    pub toward: Direction,
    pub color: u8,
    #[serde(flatten)]
    pub traffic: Traffic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Traffic {
    /// Wavelets carried, each of which kept the port busy for a cycle.
    pub words: u64,
    /// Cycles for which the colour's next wavelet waited while another colour had its turn.
    pub contended: u64,
    /// Cycles for which it waited for room ahead, or for its input to be selected.
    pub blocked: u64,
}

/// The counters of some rows of a region, while it runs.
#[derive(Clone)]
pub(crate) struct Tally {
    pes: Vec<Cycles>,
    pub timeline: Timeline,
    routers: Vec<Vec<Usage>>,
}

/// One colour in one router.
#[derive(Clone, Default)]
pub(crate) struct Usage {
    color: u8,
    /// The turns lost since it last moved.
    lost: u64,
    ports: [Traffic; 5],
}

impl Tally {
    pub fn new(program: &Program, first_pe: u32, pes: usize) -> Self {
        let timeline = Timeline::new(program, first_pe, pes);
        Self { pes: vec![Cycles::default(); pes], timeline, routers: vec![Vec::new(); pes] }
    }

    /// A PE has begun an instruction, which owes some cycles.
    #[cold]
    pub fn execute(&mut self, program: &Program, pe: usize, index: u32, time: u64, cycles: Cycles) {
        self.timeline.begin(pe, index, program.instruction(index), time);
        self.spend(pe, 0, cycles);
    }

    /// The main thread is number 0.
    #[cold]
    pub fn spend(&mut self, pe: usize, thread: usize, cycles: Cycles) {
        self.pes[pe].add(&cycles);
        self.timeline.spend(pe, thread, &cycles);
    }

    #[cold]
    pub fn lose_turn(&mut self, pe: usize, color: u8) {
        self.usage(pe, color).lost += 1;
    }

    /// A wavelet leaves, after `waited` cycles at the front of its buffer.
    #[cold]
    pub fn forward(&mut self, pe: usize, color: u8, outputs: Directions, waited: u64) {
        let usage = self.usage(pe, color);
        let lost = std::mem::take(&mut usage.lost).min(waited);
        for port in outputs.iter() {
            let traffic = &mut usage.ports[port as usize];
            traffic.words += 1;
            traffic.contended += lost;
            traffic.blocked += waited - lost;
        }
    }

    fn usage(&mut self, pe: usize, color: u8) -> &mut Usage {
        let colors = &mut self.routers[pe];
        let place = colors.iter().position(|usage| usage.color == color).unwrap_or(colors.len());
        if place == colors.len() {
            colors.reserve_exact(1);
            colors.push(Usage { color, ..Usage::default() });
        }
        &mut colors[place]
    }
}

impl RegionCounters {
    /// Joins tallies that cover the region's rows in order.
    pub(crate) fn gather<'a>(
        region: &waferc_fabric::artifact::Region,
        tallies: impl IntoIterator<Item = &'a Tally> + Clone,
    ) -> Self {
        let steps = region.origins.iter().map(|origin| StepCounters {
            step: origin.step.clone(),
            op: origin.op.clone(),
            line: origin.line,
            cycles: Cycles::default(),
        });
        let mut all = Self { width: region.width, height: region.height, steps: steps.collect(), ..Self::default() };
        for tally in tallies.clone() {
            for (pe, colors) in (all.pes.len() as u32..).zip(&tally.routers) {
                let (x, y) = (pe % region.width, pe / region.width);
                for Usage { color, ports, .. } in colors {
                    let used = Direction::ALL.into_iter().zip(*ports).filter(|(_, traffic)| traffic.words > 0);
                    all.links.extend(used.map(|(toward, traffic)| LinkCounters {
                        x,
                        y,
                        toward,
                        color: *color,
                        traffic,
                    }));
                }
            }
            all.pes.extend(&tally.pes);
        }
        all.visits = Timeline::join(tallies.into_iter().map(|tally| &tally.timeline));
        for visit in &all.visits {
            visit.origin.into_iter().for_each(|origin| all.steps[origin as usize].cycles.add(&visit.cycles));
        }
        all.links.sort_by_key(|link| (link.y, link.x, link.toward, link.color));
        all
    }
}
