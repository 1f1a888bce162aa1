//! One server, as far as a file describes it.

use crate::gpu::{GPUS, Gpu};

/// The links among a host's GPUs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wiring {
    /// Of each GPU.
    pub switch_links: u32,
    /// Two GPUs, the lower first, and the links between them. They are sorted.
    pub direct: Vec<[usize; 3]>,
}

impl Wiring {
    /// That of the model's usual server, if it is the same for any number of GPUs.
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
    /// How far each GPU is, in any measure.
    pub distances: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Host {
    pub gpus: usize,
    pub wiring: Option<Wiring>,
    pub nics: Vec<Nic>,
    /// The model, if the file names it.
    pub gpu: Option<&'static str>,
    /// What else it says of the GPUs.
    pub architecture: Option<String>,
    pub is_amd: Option<bool>,
    /// What the file leaves in doubt.
    pub notes: Vec<String>,
}

/// A host's way onto one rail.
#[derive(Clone, Debug, PartialEq)]
pub struct Port {
    pub gpus: Vec<usize>,
    pub gbs: f64,
}

impl Host {
    /// With a NIC beside each GPU.
    pub fn usual(gpu: &Gpu, gpus: usize) -> Self {
        let nic = |own| Nic { gbs: Some(gpu.nic_gbs), distances: (0..gpus).map(|at| usize::from(at != own)).collect() };
        let nics = (0..gpus).map(nic).collect();
        Self { gpus, wiring: Wiring::usual(gpu, gpus), nics, gpu: Some(gpu.name), ..Self::default() }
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

    /// Only a NIC that is some GPU's nearest is on a rail. GPUs with the same nearest NICs share them out.
    pub fn ports(&self, gbs: impl Fn(&Nic) -> f64) -> Vec<Port> {
        let nearest = |gpu: usize| {
            let least = self.nics.iter().map(|nic| nic.distances[gpu]).min();
            Vec::from_iter((0..self.nics.len()).filter(|&nic| Some(self.nics[nic].distances[gpu]) == least))
        };
        let (nearest, mut ports) = (Vec::from_iter((0..self.gpus).map(nearest)), Vec::new());
        for (first, nics) in nearest.iter().enumerate().filter(|&(gpu, nics)| !nearest[..gpu].contains(nics)) {
            let sharers = Vec::from_iter((first..self.gpus).filter(|&gpu| nearest[gpu] == *nics));
            let (count, all) =
                (nics.len().min(sharers.len()), nics.iter().map(|&nic| gbs(&self.nics[nic])).sum::<f64>());
            let part = |at: usize| sharers[at * sharers.len() / count..(at + 1) * sharers.len() / count].to_vec();
            ports.extend((0..count).map(|at| Port { gpus: part(at), gbs: all / count as f64 }));
        }
        ports
    }
}
