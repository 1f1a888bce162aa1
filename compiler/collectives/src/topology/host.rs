//! One server, as far as a file describes it.

use super::pci::PciTree;
use crate::gpu::{GPUS, Gpu};
use crate::software::NIC_EFFICIENCY;

/// The links among a host's GPUs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wiring {
    /// The links from each GPU to the NVSwitch.
    pub switch_links: u32,
    /// Two GPUs, the lower first, and the links between them. They are sorted.
    pub direct: Vec<[usize; 3]>,
}

impl Wiring {
    /// The wiring of the model's usual server, or `None` if it cannot be extended to this many GPUs.
    pub fn usual(gpu: &Gpu, gpus: usize) -> Option<Self> {
        if gpu.is_switched || gpu.links == 0 {
            return Some(Self { switch_links: gpu.links, direct: Vec::new() });
        }
        let pairs = (0..gpus).flat_map(|a| (a + 1..gpus).map(move |b| [a, b, 1]));
        (gpus <= gpu.links as usize + 1).then(|| Self { switch_links: 0, direct: pairs.collect() })
    }

    /// The most links that one GPU has.
    fn most_links(&self, gpus: usize) -> usize {
        let direct = |gpu| self.direct.iter().filter(|it| it[..2].contains(&gpu)).map(|it| it[2]).sum::<usize>();
        self.switch_links as usize + (0..gpus).map(direct).max().unwrap_or(0)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Nic {
    pub gbs: Option<f64>,
    /// The distance to each GPU. Only the order of the distances matters.
    pub distances: Vec<usize>,
    /// Its node in the host's PCI tree.
    pub node: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Host {
    pub gpus: usize,
    pub wiring: Option<Wiring>,
    pub nics: Vec<Nic>,
    pub pci: PciTree,
    /// The model, if the file names it.
    pub gpu: Option<&'static str>,
    /// The architecture and the vendor of the GPUs, if the file gives them.
    pub architecture: Option<String>,
    pub is_amd: Option<bool>,
    /// What the file leaves in doubt.
    pub notes: Vec<String>,
}

/// A host's connection to one rail.
#[derive(Clone, Debug, PartialEq)]
pub struct Port {
    /// The GPUs that use it, each with the rate of its own path to the NICs.
    pub gpus: Vec<(usize, f64)>,
    pub gbs: f64,
    /// Whether the PCIe links, and not the NICs, set that rate.
    pub is_limited_by_pcie: bool,
}

impl Host {
    /// The model's usual server, which has a NIC beside each GPU.
    pub fn usual(gpu: &Gpu, gpus: usize) -> Self {
        let (wiring, pci) = (Wiring::usual(gpu, gpus), PciTree::flat(gpus));
        let host = Self { gpus, wiring, pci, gpu: Some(gpu.name), ..Self::default() };
        Self { nics: host.nic_beside_each_gpu(gpu), ..host }
    }

    fn nic_beside_each_gpu(&self, gpu: &Gpu) -> Vec<Nic> {
        let nic = |(own, &node): (usize, &usize)| Nic {
            gbs: Some(gpu.nic_gbs),
            distances: (0..self.gpus).map(|other| usize::from(other != own)).collect(),
            node: self.pci.uplinks[node].parent,
        };
        self.pci.gpus.iter().enumerate().map(nic).collect()
    }

    /// The model that the file names, or that stands for its architecture.
    pub fn model(&self) -> Option<&'static str> {
        let architecture = self.architecture.as_deref();
        self.gpu
            .or(GPUS.iter().find(|gpu| architecture.is_some() && gpu.architecture == architecture).map(|it| it.name))
    }

    /// What the file says that cannot be true of this model.
    pub fn contradiction(&self, gpu: &Gpu) -> Option<String> {
        let architecture = gpu.architecture?;
        let links = self.wiring.as_ref().map_or(0, |wiring| wiring.most_links(self.gpus));
        match (&self.architecture, self.is_amd) {
            (Some(own), _) if own != architecture => Some(format!(
                "these GPUs are {:.40}, and the {} is {architecture}",
                own.escape_debug().to_string(),
                gpu.name
            )),
            (_, Some(is_amd)) if is_amd != gpu.is_amd() => {
                Some(format!("these GPUs are {}'s", if is_amd { "AMD" } else { "NVIDIA" }))
            }
            _ => (links > gpu.links as usize)
                .then(|| format!("a GPU has {links} links here, and the {} has {}", gpu.name, gpu.links)),
        }
    }

    /// The host's ports. If it lists no NIC, each GPU is given one. `nic_gbs` replaces the rate of every NIC.
    ///
    /// Collectives use all rails at once, so the ports that share a NIC or a PCIe link each get an equal part of it.
    pub fn ports(&self, gpu: &Gpu, nic_gbs: Option<f64>) -> Vec<Port> {
        let nics = if self.nics.is_empty() { &self.nic_beside_each_gpu(gpu) } else { &self.nics };
        let groups = group_by_port(self.gpus, nics);
        let nodes = |gpus: &[usize]| Vec::from_iter(gpus.iter().map(|&rank| self.pci.gpus[rank]));
        let (mut link_users, mut nic_users) = (vec![0.0; self.pci.uplinks.len()], vec![0.0; nics.len()]);
        for [gpus, own] in &groups {
            let ends = Vec::from_iter(own.iter().map(|&nic| nics[nic].node));
            self.pci.links_between(&nodes(gpus), &ends).into_iter().for_each(|link| link_users[link] += 1.0);
            own.iter().for_each(|&nic| nic_users[nic] += 1.0);
        }
        // PCIe rates are already of payload, while the simulator takes a NIC's overhead off the rate of a port.
        let share = |(gbs, users): (f64, f64)| gbs / NIC_EFFICIENCY / users.max(1.0);
        let rates = Vec::from_iter(self.pci.rates(gpu.pcie_gbs).into_iter().zip(link_users).map(share));
        let port = |[gpus, own]: &[Vec<usize>; 2]| {
            let end = |&at: &usize| (nics[at].node, nic_gbs.or(nics[at].gbs).unwrap_or(gpu.nic_gbs) / nic_users[at]);
            let ends = Vec::from_iter(own.iter().map(end));
            let flow = |gpus: &[usize]| self.pci.max_flow(&rates, &nodes(gpus), &ends);
            let (gbs, nominal) = (flow(gpus), ends.iter().map(|end| end.1).sum::<f64>());
            let gpus = gpus.iter().map(|&rank| (rank, flow(&[rank]))).collect();
            Port { gpus, gbs, is_limited_by_pcie: gbs < nominal * (1.0 - 1e-9) }
        };
        groups.iter().map(port).collect()
    }
}

/// The GPUs and the NICs of each port. Only a NIC that is some GPU's nearest is on a rail. GPUs with the same nearest NICs
/// divide them up if they divide evenly, and otherwise all use all of them.
fn group_by_port(gpus: usize, nics: &[Nic]) -> Vec<[Vec<usize>; 2]> {
    let nearest = |gpu: usize| {
        let least = nics.iter().map(|nic| nic.distances[gpu]).min();
        Vec::from_iter((0..nics.len()).filter(|&nic| Some(nics[nic].distances[gpu]) == least))
    };
    let (nearest, mut groups) = (Vec::from_iter((0..gpus).map(nearest)), Vec::new());
    for (first, nics) in nearest.iter().enumerate().filter(|&(gpu, nics)| !nearest[..gpu].contains(nics)) {
        let sharers = Vec::from_iter((first..gpus).filter(|&gpu| nearest[gpu] == *nics));
        let count = nics.len().min(sharers.len());
        let part = |all: &[usize], at: usize| all[at * all.len() / count..(at + 1) * all.len() / count].to_vec();
        let own = |at| if nics.len().is_multiple_of(count) { part(nics, at) } else { nics.clone() };
        groups.extend((0..count).map(|at| [part(&sharers, at), own(at)]));
    }
    groups
}
