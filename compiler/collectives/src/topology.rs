//! A cluster as a graph of GPUs and switches, and the ways to describe one.

mod cluster;
mod description;
mod grid;
mod host;
mod names;
mod options;
mod own;
mod pci;
mod slurm;
mod smi;
mod xml;
mod yaml;

use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::EdgeRef;

pub use self::cluster::uniform;
pub(crate) use self::cluster::{LOCAL_US, NETWORK_US};
pub use self::description::{Description, Facts};
pub use self::options::{Options, check_ranges};
use crate::gpu::Gpu;
use crate::{Fault, Result};

/// The most GPUs for which routes are found.
pub const MOST_GPUS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Tier {
    /// NVLink, xGMI or PCIe. These links join GPUs into a domain.
    Local,
    /// These links join domains along a rail.
    Rail,
    /// These links join rails.
    Spine,
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub gbs: f64,
    pub us: f64,
    pub tier: Tier,
}

/// Nodes have names, and the first `gpus` are the GPUs in order of rank. Every link has its twin in the other direction.
#[derive(Clone, Debug)]
pub struct Topology {
    pub graph: DiGraph<String, Link>,
    pub gpus: usize,
    /// The model of GPU. Without one, software takes no time.
    pub gpu: Option<Gpu>,
}

impl Topology {
    pub fn new(gpus: usize, gpu: Option<Gpu>) -> Self {
        let mut graph = DiGraph::new();
        (0..gpus).for_each(|rank| _ = graph.add_node(format!("GPU {rank}")));
        Self { graph, gpus, gpu }
    }

    pub fn switch(&mut self, name: impl Into<String>) -> usize {
        self.graph.add_node(name.into()).index()
    }

    /// A second link between two nodes widens the first.
    pub fn join(&mut self, a: usize, b: usize, link: Link) {
        for (from, to) in [(a, b), (b, a)].map(|(from, to)| (NodeIndex::new(from), NodeIndex::new(to))) {
            match self.graph.find_edge(from, to) {
                Some(edge) => self.graph[edge].gbs += link.gbs,
                None => _ = self.graph.add_edge(from, to, link),
            }
        }
    }

    /// The topology as a job sees it that takes only the first `gpus` GPUs.
    pub fn first(&self, gpus: usize, rail_only: bool) -> Result<Self> {
        if gpus > self.gpus {
            let cause = format!("the program needs {gpus} GPUs, and the topology has {}", self.gpus);
            return Err(Fault::new(cause, "give a larger --topology, or more --hosts"));
        }
        let taken = self.among(&Vec::from_iter(0..gpus));
        let Some(alone) = taken.cut_off(rail_only).filter(|&alone| self.cut_off(rail_only).is_none_or(|it| it > alone))
        else {
            return Ok(taken);
        };
        let cause = format!(
            "the program takes the first {gpus} GPUs, and every way from GPU 0 to GPU {alone} leads through a GPU that it \
             does not take, which cannot relay"
        );
        let spine = if taken.cut_off(false).is_none() { "leave out --rail-only, or " } else { "" };
        Err(Fault::new(cause, format!("{spine}number the GPUs so that the first {gpus} are joined among themselves")))
    }

    /// The topology with only these GPUs, ranked in this order. They must exist, and none may appear twice.
    pub fn among(&self, gpus: &[usize]) -> Self {
        let (mut graph, mut kept) = (DiGraph::new(), vec![None; self.graph.node_count()]);
        for node in gpus.iter().copied().chain(self.gpus..self.graph.node_count()) {
            kept[node] = Some(graph.add_node(self.graph[NodeIndex::new(node)].clone()));
        }
        for edge in self.graph.edge_references() {
            if let (Some(from), Some(to)) = (kept[edge.source().index()], kept[edge.target().index()]) {
                graph.add_edge(from, to, *edge.weight());
            }
        }
        Self { graph, gpus: gpus.len(), gpu: self.gpu }
    }

    /// The first GPU that nothing can reach from GPU 0.
    pub fn cut_off(&self, rail_only: bool) -> Option<usize> {
        let joins = match rail_only {
            true => Vec::from([Tier::Local, Tier::Rail].map(|wanted| self.components(|tier| tier == wanted))),
            false => vec![self.components(|_| true)],
        };
        let mut sets = UnionFind::new(self.gpus);
        joins
            .iter()
            .flat_map(|firsts| firsts.iter().enumerate())
            .for_each(|(rank, &first)| _ = sets.union(rank, first));
        (0..self.gpus).find(|&rank| !sets.equiv(0, rank))
    }

    pub fn is_amd(&self) -> bool {
        self.gpu.is_some_and(|gpu| gpu.is_amd())
    }

    pub fn link(&self, link: u32) -> &Link {
        &self.graph[EdgeIndex::new(link as usize)]
    }

    pub fn link_name(&self, link: u32) -> String {
        let edge = &self.graph.raw_edges()[link as usize];
        format!("{} to {}", self.graph[edge.source()], self.graph[edge.target()])
    }

    /// For each GPU, the lowest rank that links of the chosen tiers connect it to.
    pub fn components(&self, has: impl Fn(Tier) -> bool) -> Vec<usize> {
        let mut sets = UnionFind::new(self.graph.node_count());
        for edge in self.graph.edge_references().filter(|edge| has(edge.weight().tier)) {
            sets.union(edge.source().index(), edge.target().index());
        }
        let mut firsts = vec![None; self.graph.node_count()];
        (0..self.gpus).map(|rank| *firsts[sets.find_mut(rank)].get_or_insert(rank)).collect()
    }
}
