//! Routes on a topology. A hop goes from GPU to GPU through switches, as one send does; a walk has GPUs relay it.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::hash::BuildHasher;

use petgraph::algo::dijkstra;
use petgraph::graph::{EdgeReference, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::{EdgeFiltered, EdgeRef};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::software::Software;
use crate::topology::{Link, Tier, Topology};
use crate::{Fault, Result};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rules {
    /// There is no spine, so no send may join two rails.
    pub rail_only: bool,
    /// Links run at their nominal rate, and software takes no time.
    pub line_rate: bool,
}

pub struct Network<'t> {
    pub topology: &'t Topology,
    pub rules: Rules,
    pub software: Software,
    /// For each GPU, the lowest rank of its domain, and the lowest rank of its rail.
    pub domains: Vec<usize>,
    pub rails: Vec<usize>,
    /// The GPUs of each domain, indexed by its lowest rank.
    members: Vec<Vec<usize>>,
    /// The GPUs that are both in a domain and on a rail.
    crossings: FxHashMap<[usize; 2], Vec<usize>>,
    /// For each source, the link by which the fastest route reaches each node.
    arrivals: Vec<OnceCell<Vec<u32>>>,
    neighbours: OnceCell<Vec<Vec<usize>>>,
    /// For each source, the GPU before each other on the shortest walk.
    relays: Vec<OnceCell<Vec<u32>>>,
}

impl<'t> Network<'t> {
    pub fn new(topology: &'t Topology, rules: Rules) -> Result<Self> {
        let [domains, rails] = [Tier::Local, Tier::Rail].map(|wanted| topology.components(|tier| tier == wanted));
        if let Some(alone) = topology.cut_off(rules.rail_only) {
            return Err(Fault::new(
                format!("no links that may be used lead from GPU 0 to GPU {alone}"),
                "join them, or leave out --rail-only",
            ));
        }
        let (mut members, mut crossings) = (vec![Vec::new(); topology.gpus], FxHashMap::<_, Vec<_>>::default());
        for rank in 0..topology.gpus {
            members[domains[rank]].push(rank);
            crossings.entry([domains[rank], rails[rank]]).or_default().push(rank);
        }
        let software = topology.gpu.filter(|_| !rules.line_rate).map_or(Software::FREE, |gpu| gpu.software);
        let (arrivals, neighbours) = (vec![OnceCell::new(); topology.gpus], OnceCell::new());
        Ok(Self {
            topology,
            rules,
            software,
            domains,
            rails,
            members,
            crossings,
            relays: arrivals.clone(),
            arrivals,
            neighbours,
        })
    }

    pub fn ranks(&self) -> usize {
        self.topology.gpus
    }

    /// The GPUs of a GPU's domain.
    pub fn domain(&self, rank: usize) -> &[usize] {
        &self.members[self.domains[rank]]
    }

    pub fn crosses_rails(&self, from: usize, to: usize) -> bool {
        self.domains[from] != self.domains[to] && self.rails[from] != self.rails[to]
    }

    /// The GPU in the domain of `beside` that is on the rail of `rank`. If there are several, it is the one whose
    /// position among them matches that of `rank`.
    pub fn across(&self, rank: usize, beside: usize) -> Option<usize> {
        let [own, there] = [rank, beside].map(|it| self.crossings.get(&[self.domains[it], self.rails[rank]]));
        there.map(|there| there[own.map_or(0, |own| own.partition_point(|&it| it < rank)) % there.len()])
    }

    /// The bytes a microsecond that sends and receives get of a link.
    pub fn rate(&self, link: u32) -> f64 {
        let Link { gbs, tier, .. } = *self.topology.link(link);
        1e3 * gbs * self.software.send_shares()[usize::from(tier != Tier::Local)]
    }

    pub fn latency_us(&self, links: &[u32]) -> f64 {
        links.iter().map(|&link| self.topology.link(link).us).sum()
    }

    /// The links of one send. To another rail it goes as NCCL's PXN takes it, by the GPU beside the sender that is on the
    /// receiver's rail, or else over the spine.
    pub fn hop(&self, from: usize, to: usize) -> Option<Vec<u32>> {
        if !self.crosses_rails(from, to) {
            return self.route(from, to);
        }
        let beside = || {
            self.across(to, from).and_then(|beside| Some([self.route(from, beside)?, self.route(beside, to)?].concat()))
        };
        (!self.rules.rail_only).then(|| self.route(from, to))?.map(|spine| beside().unwrap_or(spine))
    }

    fn route(&self, from: usize, to: usize) -> Option<Vec<u32>> {
        let (arrivals, edges) =
            (self.arrivals[from].get_or_init(|| self.explore(from)), self.topology.graph.raw_edges());
        let before = |&link: &u32| Some(arrivals[edges[link as usize].source().index()]).filter(|&link| link != NONE);
        let mut links = Vec::from_iter(std::iter::successors(Some(arrivals[to]).filter(|&link| link != NONE), before));
        links.reverse();
        Some(links).filter(|links| !links.is_empty())
    }

    /// Equal routes are shared out by a hash of their source, as switches do it.
    fn explore(&self, from: usize) -> Vec<u32> {
        let graph = &self.topology.graph;
        let is_open = |edge: EdgeReference<'_, Link>| {
            let (source, target) = (edge.source().index(), edge.target().index());
            let is_barred = self.rules.rail_only && edge.weight().tier == Tier::Spine;
            (source == from || source >= self.ranks()) && target != from && !is_barred
        };
        // A link between hosts counts for more than any within one, and the spine for more still.
        let cost = |link: &Link| (1e9 / link.gbs) as u64 + ((link.tier as u64) << 44);
        let reached = dijkstra(&EdgeFiltered(graph, is_open), NodeIndex::new(from), None, |edge| cost(edge.weight()));
        let (mut arrivals, draw) =
            (vec![NONE; graph.node_count()], |link: u32| (FxBuildHasher.hash_one((from, link)), link));
        for (&node, &so_far) in &reached {
            for edge in graph
                .edges(node)
                .filter(|&edge| is_open(edge) && so_far + cost(edge.weight()) == reached[&edge.target()])
            {
                let (known, link) = (&mut arrivals[edge.target().index()], edge.id().index() as u32);
                if *known == NONE || draw(link) < draw(*known) {
                    *known = link;
                }
            }
        }
        arrivals
    }

    /// Whether a link joins two GPUs with no switch between.
    pub fn is_wired(&self, from: usize, to: usize) -> bool {
        self.topology.graph.contains_edge(NodeIndex::new(from), NodeIndex::new(to))
    }

    /// A sparse graph of hops among some GPUs, by their places in `ranks`. It has every direct link, the peers behind a
    /// switch at distances that double, and whatever else joins those that can be joined.
    pub fn sparse(&self, ranks: &[usize]) -> Vec<Vec<usize>> {
        let (mut neighbours, mut sets) = (vec![Vec::new(); ranks.len()], UnionFind::new(ranks.len()));
        for is_sparse in [true, false] {
            for (at, &rank) in ranks.iter().enumerate() {
                let mut seen = [0usize; 2];
                for other in (at + 1..ranks.len()).chain(0..at) {
                    let peer = ranks[other];
                    let is_wanted = if !is_sparse {
                        !sets.equiv(at, other)
                    } else if self.crosses_rails(rank, peer) {
                        false
                    } else {
                        let count = &mut seen[usize::from(self.domains[rank] == self.domains[peer])];
                        *count += 1;
                        count.is_power_of_two() || self.is_wired(rank, peer)
                    };
                    if is_wanted && !neighbours[at].contains(&other) && self.hop(rank, peer).is_some() {
                        neighbours[at].push(other);
                        neighbours[other].push(at);
                        sets.union(at, other);
                    }
                }
            }
        }
        neighbours
    }

    pub fn neighbours(&self, rank: usize) -> &[usize] {
        &self.neighbours.get_or_init(|| self.sparse(&Vec::from_iter(0..self.ranks())))[rank]
    }

    /// The GPU before `to` on the shortest walk from `from` among neighbours. Those from one GPU form a tree.
    pub fn before(&self, from: usize, to: usize) -> usize {
        let explore = || {
            let (mut before, mut queue) = (vec![NONE; self.ranks()], VecDeque::from([from]));
            before[from] = from as u32;
            while let Some(rank) = queue.pop_front() {
                for &next in self.neighbours(rank) {
                    if before[next] == NONE {
                        before[next] = rank as u32;
                        queue.push_back(next);
                    }
                }
            }
            before
        };
        self.relays[from].get_or_init(explore)[to] as usize
    }

    /// The GPUs after `from` on its default path to `to`. That is one hop if possible, or else a hop within the domain
    /// and one along a rail, or else the shortest walk.
    pub fn walk(&self, from: usize, to: usize) -> Vec<usize> {
        if self.hop(from, to).is_some() {
            return vec![to];
        }
        if let Some(stops) = self.by_rail(from, to) {
            return stops;
        }
        let mut stops = Vec::from_iter(
            std::iter::successors(Some(to), |&it| Some(self.before(from, it))).take_while(|&it| it != from),
        );
        stops.reverse();
        stops
    }

    /// Like `walk`, but it never sends to another rail if a GPU beside the sender can forward along that rail.
    pub fn forwarded(&self, from: usize, to: usize) -> Vec<usize> {
        self.by_rail(from, to).unwrap_or_else(|| self.walk(from, to))
    }

    fn by_rail(&self, from: usize, to: usize) -> Option<Vec<usize>> {
        let beside = self.across(to, from).filter(|_| self.crosses_rails(from, to))?;
        self.hop(from, beside).and(self.hop(beside, to)).map(|_| vec![beside, to])
    }

    /// The links of each hop from `from` through `stops`.
    pub fn links(&self, from: usize, stops: &[usize]) -> Vec<u32> {
        let starts = std::iter::once(&from).chain(stops);
        starts.zip(stops).flat_map(|(&from, &to)| self.hop(from, to).expect("a walk is made of hops")).collect()
    }
}
