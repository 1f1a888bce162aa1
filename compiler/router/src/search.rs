//! A* from a growing tree to one more sink, in one colour.
//!
//! A path never enters the tree that it starts from, and a router is settled once, so the tree stays a tree. Labels
//! carry the number of their search, so they need not be cleared between searches.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use waferc_fabric::routing::Direction;

use crate::Pe;
use crate::mesh::COMPASS;
use crate::occupancy::{HOP, Occupancy};
use crate::route_tree::Node;

/// The penalty for each step that can no longer pass the preferred Steiner point. It only breaks ties between equal paths.
const STEINER_PENALTY: u32 = HOP / 4;

/// The penalty for a step beside what a path keeps clear of. It is more than the detour by one router round it.
const CROWDING: u32 = 3 * HOP;

/// The colours that a search may use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Any router where one of these colours is not barred, whoever holds it.
    Any(u32),
    /// This colour, at its holders' prices.
    Evicting(u8),
    /// This colour, where it is free.
    Free(u8),
}

/// What a search minimises.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Objective {
    /// The cost of the new branch.
    Cost,
    /// That cost, plus the delay of the node at which the branch leaves the tree.
    CostAndDelay,
    /// Only the delay. This search finds the exact minimum.
    Delay,
}

pub struct Branch<'a> {
    /// The first so many nodes lead to a waypoint. A path neither leaves from them nor crosses them.
    pub trunk: usize,
    /// Routers that it keeps off, but for its own sink.
    pub avoided: Option<&'a BTreeSet<Pe>>,
    /// Whether it pays for passing next to those or to the trunk, which may wall a later stretch in.
    pub keeps_clear: bool,
    pub access: Access,
    pub objective: Objective,
    pub load: u16,
    pub max_cycles: u32,
    pub sink: Pe,
    /// A preferred Steiner point, from which later sinks are cheap to reach.
    pub steiner_point: Option<Pe>,
    /// The search abandons any path that costs more than this.
    pub budget: u64,
}

#[derive(Clone, Copy)]
struct Label {
    search: u32,
    cost: u32,
    delay: u32,
    /// The direction in which the best path arrived. It is `Ramp` where a path starts.
    heading: Direction,
    is_settled: bool,
}

pub struct Search {
    labels: Vec<Label>,
    search: u32,
    /// For each router, its index among the nodes of the last tree that had it.
    places: Vec<u32>,
    /// Each entry is an estimate, then y, then x.
    open: BinaryHeap<Reverse<u64>>,
    pub work: u64,
    pub work_limit: u64,
}

impl Search {
    pub fn new(routers: usize, work_limit: u64) -> Self {
        let label = Label { search: 0, cost: 0, delay: 0, heading: Direction::Ramp, is_settled: false };
        let (labels, places) = (vec![label; routers], vec![0; routers]);
        Self { labels, search: 0, places, open: BinaryHeap::new(), work: 0, work_limit }
    }

    pub fn is_out_of_work(&self) -> bool {
        self.work >= self.work_limit
    }

    pub fn append(&mut self, occupancy: &Occupancy, nodes: &mut Vec<Node>, node: Node) {
        self.places[occupancy.mesh.index(node.at)] = nodes.len() as u32;
        nodes.push(node);
    }

    /// Where a router is among the nodes, all of which were appended here.
    #[inline(always)]
    pub fn place(&self, occupancy: &Occupancy, nodes: &[Node], at: Pe) -> Option<usize> {
        let place = self.places[occupancy.mesh.index(at)] as usize;
        (place < nodes.len() && nodes[place].at[0] == at[0] && nodes[place].at[1] == at[1]).then_some(place)
    }

    /// Adds a branch that leaves from one of `starts` or from a node that it meets, and returns its cost.
    ///
    /// The price of the sink's own router is left out: every path pays it, and it would only widen the search.
    pub fn extend(
        &mut self,
        occupancy: &Occupancy,
        nodes: &mut Vec<Node>,
        starts: &[usize],
        branch: &Branch,
    ) -> Option<u32> {
        self.begin();
        starts.iter().for_each(|&start| self.start(occupancy, nodes[start], branch));
        let (mesh, sink) = (occupancy.mesh, occupancy.mesh.index(branch.sink));
        let (usable, color) = match branch.access {
            Access::Any(colors) => (colors, None),
            Access::Evicting(color) | Access::Free(color) => (1 << color, Some(color)),
        };
        let closed_if_held = if matches!(branch.access, Access::Free(_)) { usable } else { 0 };
        while let Some(Reverse(entry)) = self.open.pop() {
            let at = [entry as u32 & 0xffff, entry as u32 >> 16];
            let index = mesh.index(at);
            let label = self.labels[index];
            if label.is_settled {
                continue;
            }
            if index == sink {
                self.trace(occupancy, nodes, at);
                return Some(label.cost);
            }
            if self.is_out_of_work() {
                break;
            }
            self.work += 1;
            self.labels[index].is_settled = true;
            for heading in COMPASS {
                let Some((next, cycles)) = mesh.wire(at, heading) else { continue };
                let ahead = mesh.index(next);
                let (router, known) = (&occupancy.routers[ahead], self.labels[ahead]);
                let is_known = known.search == self.search;
                if is_known && (known.is_settled || known.heading as u8 == Direction::Ramp as u8)
                    || usable & !router.barred & !(router.held & closed_if_held) == 0
                {
                    continue;
                }
                if let Some(place) = self.place(occupancy, nodes, next) {
                    if place >= branch.trunk {
                        self.start(occupancy, nodes[place], branch);
                    }
                    continue;
                } else if ahead != sink && branch.avoided.is_some_and(|avoided| avoided.contains(&next)) {
                    continue;
                }
                let mut step = cycles * occupancy.cycle;
                if !matches!(branch.objective, Objective::Delay) {
                    step = occupancy.link_cost(&occupancy.routers[index], heading, cycles, branch.load);
                    step += router.history + branch.steiner_penalty(next);
                    if branch.keeps_clear {
                        step += CROWDING * self.crowding(occupancy, nodes, next, branch);
                    }
                    if let Some(color) = color
                        && ahead != sink
                        && let Some(holder) = occupancy.holder(next, color)
                        // A holder is evicted once, however far the path runs along it.
                        && occupancy.holder(at, color) != Some(holder)
                    {
                        step += occupancy.prices[holder];
                    }
                }
                let cost = label.cost.saturating_add(step);
                if !is_known || cost < known.cost {
                    self.offer(occupancy, next, heading, cost, label.delay + cycles, branch);
                }
            }
        }
        None
    }

    /// How many of the eight routers round one are in the trunk or are avoided, but for the two ends of this path.
    #[cold]
    fn crowding(&self, occupancy: &Occupancy, nodes: &[Node], [x, y]: Pe, branch: &Branch) -> u32 {
        let around = (0..9).map(|at| [(x + at % 3).wrapping_sub(1), (y + at / 3).wrapping_sub(1)]);
        let is_wall = |&at: &Pe| match self.place(occupancy, nodes, at) {
            Some(place) => place < branch.trunk,
            None => at != branch.sink && branch.avoided.is_some_and(|avoided| avoided.contains(&at)),
        };
        around.filter(|&at| occupancy.mesh.contains(at)).filter(is_wall).count() as u32
    }

    fn begin(&mut self) {
        if self.search == u32::MAX {
            self.labels.iter_mut().for_each(|label| label.search = 0);
            self.search = 0;
        }
        self.search += 1;
        self.open.clear();
    }

    fn start(&mut self, occupancy: &Occupancy, node: Node, branch: &Branch) {
        let cost = if branch.objective == Objective::Cost { 0 } else { node.delay.saturating_mul(occupancy.cycle) };
        self.work += 1;
        self.offer(occupancy, node.at, Direction::Ramp, cost, node.delay, branch);
    }

    #[inline(always)]
    fn offer(&mut self, occupancy: &Occupancy, at: Pe, heading: Direction, cost: u32, delay: u32, branch: &Branch) {
        let mesh = occupancy.mesh;
        let distance = mesh.distance(at, branch.sink);
        if delay + distance > branch.max_cycles
            || u64::from(cost) + u64::from(distance * occupancy.cycle) > branch.budget
        {
            return;
        }
        // Weighted A*: overestimating the rest follows one of many equal paths, where an exact estimate would expand them all.
        let ahead = match branch.objective {
            Objective::Delay => distance * occupancy.cycle,
            _ => distance * occupancy.cycle * 9 / 8,
        };
        self.labels[mesh.index(at)] = Label { search: self.search, cost, delay, heading, is_settled: false };
        self.open.push(Reverse(u64::from(cost.saturating_add(ahead)) << 32 | u64::from(at[1] << 16 | at[0])));
    }

    fn trace(&mut self, occupancy: &Occupancy, nodes: &mut Vec<Node>, sink: Pe) {
        let (mesh, first) = (occupancy.mesh, nodes.len());
        let mut path = Vec::new();
        let mut at = sink;
        let mut label = self.labels[mesh.index(at)];
        while let Some(before) = mesh.partner(at, label.heading.opposite()) {
            path.push((at, label));
            at = before;
            label = self.labels[mesh.index(at)];
        }
        let mut parent = self.places[mesh.index(at)];
        for (step, (at, label)) in path.into_iter().rev().enumerate() {
            self.append(occupancy, nodes, Node { at, parent, heading: label.heading, delay: label.delay });
            parent = (first + step) as u32;
        }
    }
}

impl Branch<'_> {
    /// A shortest path through the junction is never past it along one axis while short of it along the other.
    #[inline(always)]
    fn steiner_penalty(&self, at: Pe) -> u32 {
        let Some(steiner_point) = self.steiner_point else { return 0 };
        let past = |axis: usize| {
            let offset = at[axis] as i32 - steiner_point[axis] as i32;
            match self.sink[axis].cmp(&steiner_point[axis]) {
                std::cmp::Ordering::Greater => offset,
                std::cmp::Ordering::Less => -offset,
                std::cmp::Ordering::Equal => -offset.abs(),
            }
        };
        if past(0) * past(1) < 0 { STEINER_PENALTY } else { 0 }
    }
}
