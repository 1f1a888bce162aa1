//! Joins equal hosts into a cluster: each port of a host is on a rail of its own, and a spine joins the rails.

use std::collections::{BTreeMap, BTreeSet};

use super::host::{Host, Port, Wiring};
use super::pci::{PciTree, Switches};
use super::{Link, Tier, Topology};
use crate::gpu::Gpu;

/// The assumed latency of a link within a host, and of one between hosts.
pub const LOCAL_US: f64 = 0.35;
pub const NETWORK_US: f64 = 1.0;

/// Switches above hosts. Each rail has a copy.
#[derive(Clone, Debug)]
pub struct Tree {
    /// Each switch's name and parent. The last is the root, and has none.
    pub switches: Vec<(String, Option<usize>)>,
    /// Each host's switch.
    pub hosts: Vec<usize>,
    /// Whether the hosts of a switch are one NVLink domain, if their GPUs can be.
    pub has_blocks: bool,
    /// Whether the file has Slurm's `LinkSpeed`.
    pub has_link_speeds: bool,
}

impl Tree {
    pub fn flat(hosts: usize) -> Self {
        Self {
            switches: vec![("switch".into(), None)],
            hosts: vec![0; hosts],
            has_blocks: false,
            has_link_speeds: false,
        }
    }

    /// The switches just below the root that have hosts below them.
    pub fn tops(&self) -> Vec<&str> {
        let (root, mut tops) = (self.switches.len() - 1, BTreeSet::new());
        for &leaf in &self.hosts {
            let above = std::iter::successors(Some(leaf), |&switch| self.switches[switch].1);
            tops.extend(above.take_while(|&switch| switch != root).last());
        }
        tops.into_iter().map(|top| &self.switches[top].0[..]).collect()
    }
}

pub struct Cluster<'a> {
    pub gpu: Gpu,
    /// The number of GPUs in each host.
    pub gpus: usize,
    pub wiring: &'a Wiring,
    pub pci: &'a PciTree,
    pub ports: &'a [Port],
    pub tree: &'a Tree,
    /// A switch's links down, over its links up.
    pub oversubscription: f64,
}

impl Cluster<'_> {
    pub fn build(&self) -> Topology {
        let mut topology = Topology::new(self.gpus * self.tree.hosts.len(), Some(self.gpu));
        self.wire_hosts(&mut topology);
        if self.tree.hosts.len() > 1 {
            let spine = topology.switch("the spine");
            self.ports.iter().enumerate().for_each(|(rail, port)| self.wire_rail(&mut topology, rail, port, spine));
        }
        topology
    }

    fn wire_hosts(&self, topology: &mut Topology) {
        let Self { gpu, gpus, wiring, tree, .. } = *self;
        let local = |gbs| Link { gbs, us: LOCAL_US, tier: Tier::Local };
        let (mut blocks, pcie) = (vec![None; tree.switches.len()], self.pci.switches(gpu.pcie_gbs));
        for (host, &leaf) in tree.hosts.iter().enumerate() {
            let first = host * gpus;
            for &[a, b, count] in &wiring.direct {
                topology.join(first + a, first + b, local(count as f64 * gpu.link_gbs));
            }
            if wiring.switch_links > 0 {
                let switch = blocks[leaf].filter(|_| tree.has_blocks && gpu.domain > gpu.per_host);
                let switch = switch.unwrap_or_else(|| topology.switch(format!("the NVSwitch of host {host}")));
                blocks[leaf] = Some(switch);
                let link = local(f64::from(wiring.switch_links) * gpu.link_gbs);
                (first..first + gpus).for_each(|rank| topology.join(rank, switch, link));
            } else if wiring.direct.len() < gpus * (gpus - 1) / 2 {
                wire_pcie(topology, host, first, &pcie);
            }
        }
    }

    fn wire_rail(&self, topology: &mut Topology, rail: usize, port: &Port, spine: usize) {
        let (switches, link) = (&self.tree.switches, |gbs, tier| Link { gbs, us: NETWORK_US, tier });
        let mut below = BTreeMap::new();
        let above = |&leaf: &usize| std::iter::successors(Some(leaf), |&switch| switches[switch].1);
        self.tree.hosts.iter().flat_map(above).for_each(|switch| *below.entry(switch).or_insert(0.0) += port.gbs);
        let node = |&switch: &usize| (switch, topology.switch(format!("the {} of rail {rail}", switches[switch].0)));
        let nodes = BTreeMap::from_iter(below.keys().map(node));
        for (host, &leaf) in self.tree.hosts.iter().enumerate() {
            let mut end = host * self.gpus + port.gpus[0].0;
            if port.gpus.len() > 1 {
                end = topology.switch(format!("NIC {rail} of host {host}"));
                for &(gpu, gbs) in &port.gpus {
                    topology.join(host * self.gpus + gpu, end, Link { gbs, us: 0.0, tier: Tier::Rail });
                }
            }
            topology.join(end, nodes[&leaf], link(port.gbs, Tier::Rail));
        }
        for (switch, gbs) in below {
            let (above, tier) = switches[switch].1.map_or((spine, Tier::Spine), |parent| (nodes[&parent], Tier::Rail));
            topology.join(nodes[&switch], above, link(gbs / self.oversubscription, tier));
        }
    }
}

/// Joins the GPUs of a host, which start at rank `first`, through its PCIe switches.
fn wire_pcie(topology: &mut Topology, host: usize, first: usize, pcie: &Switches) {
    let mut nodes = Vec::new();
    for (number, uplink) in pcie.uplinks.iter().enumerate() {
        let name = if uplink.is_some() { format!("PCIe switch {number}") } else { "the PCIe".into() };
        nodes.push(topology.switch(format!("{name} of host {host}")));
        if let &Some((above, gbs)) = uplink {
            topology.join(nodes[number], nodes[above], Link { gbs, us: 0.0, tier: Tier::Local });
        }
    }
    for (rank, &(switch, gbs)) in (first..).zip(&pcie.gpus) {
        topology.join(rank, nodes[switch], Link { gbs, us: LOCAL_US, tier: Tier::Local });
    }
}

/// A cluster of `domains` domains of `gpus` GPUs each, which are wired as the model's usual server, or else through a
/// switch.
pub fn uniform(gpu: Gpu, domains: usize, gpus: usize) -> Topology {
    let host = Host::usual(&gpu, gpus);
    let (ports, wiring) =
        (host.ports(&gpu, None), host.wiring.unwrap_or(Wiring { switch_links: gpu.links, direct: Vec::new() }));
    let (pci, tree) = (&host.pci, &Tree::flat(domains));
    Cluster { gpu, gpus, wiring: &wiring, pci, ports: &ports, tree, oversubscription: 1.0 }.build()
}
