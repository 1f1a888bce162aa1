//! What a preset or a file says of a cluster, and what options must add before it can be planned for.

use petgraph::visit::EdgeRef;
use serde::Serialize;

use super::cluster::{Cluster, Tree};
use super::grid::grid;
use super::host::{Host, Wiring};
use super::options::{MOST_HOSTS, Options};
use super::{Link, MOST_GPUS, Tier, Topology, own, slurm, smi, xml, yaml};
use crate::gpu::{self, Gpu};
use crate::software::Software;
use crate::{Fault, Result, decode};

const FORMATS: &str = "give NCCL's XML, the output of `nvidia-smi topo -m`, Slurm's topology.conf or topology.yaml, \
                       or a topology in TOML";
/// Each preset's name, and its GPU. A host of `nvl72` is a rack.
const PRESETS: [(&str, &str); 5] =
    [("dgx-a100", "a100"), ("dgx-h100", "h100"), ("dgx-b200", "b200"), ("nvl72", "gb200"), ("mi300x", "mi300x")];

/// What is known. Counts are of the whole cluster, and links those of one host.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Facts {
    pub gpu: Option<&'static str>,
    pub hosts: Option<usize>,
    pub gpus: Option<usize>,
    pub nics: Option<usize>,
    pub switch_links_per_gpu: Option<u32>,
    /// Two GPUs, and the links between them.
    pub direct_links: Option<Vec<[usize; 3]>>,
    /// What is missing or in doubt, and the flag that settles it.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
enum Form {
    Hosts { host: Option<Host>, tree: Tree },
    Graph(Topology),
    Grid(Topology),
}

impl Form {
    /// The first option that is given but would change nothing.
    fn ignored(&self, options: &Options) -> Option<&'static str> {
        let (has_hosts, has_host) =
            (matches!(self, Self::Hosts { .. }), matches!(self, Self::Hosts { host: Some(_), .. }));
        let ignored = [
            ("--hosts", options.hosts.is_some() && !has_host),
            ("--gpus-per-host", options.gpus_per_host.is_some() && (has_host || !has_hosts)),
            ("--no-nvlink", options.no_nvlink && !has_hosts),
            ("--nic-gbs", options.nic_gbs.is_some() && !has_hosts),
            ("--oversubscription", options.oversubscription.is_some() && !has_hosts),
            ("--network", options.network.is_some() && matches!(self, Self::Grid(_))),
            ("--link-gbs", options.link_gbs.is_some() && matches!(self, Self::Graph(_))),
            ("--link-us", options.link_us.is_some() && !matches!(self, Self::Grid(_))),
        ];
        ignored.into_iter().find(|it| it.1).map(|it| it.0)
    }

    fn host(&self) -> Option<&Host> {
        if let Self::Hosts { host, .. } = self { host.as_ref() } else { None }
    }

    /// The model of GPU: that of the options if what is described allows it, or else that which is described.
    fn gpu(&self, options: &Options) -> Result<Option<Gpu>> {
        let (named, implied) = match self {
            Self::Hosts { host, .. } => (host.as_ref().and_then(|it| it.gpu), host.as_ref().and_then(Host::model)),
            Self::Graph(topology) | Self::Grid(topology) => (topology.gpu.map(|gpu| gpu.name), None),
        };
        let Some(given) = options.gpu.as_deref().map(gpu::named).transpose()? else {
            return named.or(implied).map(gpu::named).transpose();
        };
        let differs = |own: &Gpu| (own.architecture, own.domain) != (given.architecture, given.domain);
        let other =
            named.map(gpu::named).transpose()?.filter(differs).map(|own| format!("its GPU is the {}", own.name));
        let Some(cause) = other.or_else(|| self.host()?.contradiction(&given)) else { return Ok(Some(given)) };
        let remedy = match named.or(implied) {
            Some(_) => "leave --gpu out",
            None => "name the model that the hosts have or, if it is not among those known, pass --gpu generic",
        };
        Err(Fault::new(format!("--gpu {} contradicts this topology: {cause}", given.name), remedy))
    }
}

#[derive(Clone, Debug)]
pub struct Description {
    form: Form,
    gpu: Option<Gpu>,
    options: Options,
    notes: Vec<String>,
}

impl Description {
    /// Describes a preset. Returns `None` if no preset has this name, which may then be a file's.
    pub fn preset(name: &str, options: &Options) -> Option<Result<Self>> {
        Some(Self::of_preset(name, options)?.and_then(|it| refuse_slurm_topology(options).and(Ok(it))))
    }

    fn of_preset(name: &str, options: &Options) -> Option<Result<Self>> {
        let lower = name.trim().to_lowercase();
        let (family, size) = lower.split_once(':').unwrap_or((&lower, "1"));
        let count = |text: &str| text.trim().parse().ok().filter(|count| (1..=MOST_HOSTS).contains(count));
        if let "mesh" | "torus" = family {
            let sides = size.split_once('x').and_then(|(width, height)| Some([count(width)?, count(height)?]));
            let sides = sides.filter(|[width, height]| width * height <= MOST_GPUS);
            let fault = || {
                Fault::new(
                    format!("this is no {family} of up to {MOST_GPUS} GPUs"),
                    format!("write its size, as in {family}:8x4"),
                )
            };
            return Some(
                sides
                    .ok_or_else(fault)
                    .and_then(|sides| Self::new(Form::Grid(grid(sides, family == "torus", options)), options)),
            );
        }
        let gpu = gpu::named(PRESETS.iter().find(|preset| preset.0 == family)?.1).ok()?;
        let fault = || {
            Fault::new(format!("this is no count of 1 to {MOST_HOSTS} hosts"), format!("write one, as in {family}:4"))
        };
        let form = |hosts| Form::Hosts {
            host: Some(Host::usual(&gpu, gpu.domain)),
            tree: Tree::flat(options.hosts.unwrap_or(hosts).min(MOST_HOSTS)),
        };
        Some(count(size).ok_or_else(fault).and_then(|hosts| Self::new(form(hosts), options)))
    }

    /// One of the usual servers of the GPU that the options name, with at least `gpus` GPUs.
    pub fn usual(gpus: usize, options: &Options) -> Result<Self> {
        let remedy = format!("pass --gpu with one of {}", gpu::names());
        let name =
            options.gpu.as_deref().ok_or_else(|| Fault::new("nothing says which GPU the hosts have", &remedy))?;
        let gpu = gpu::named(name).map_err(|fault| Fault { remedy, ..fault })?;
        let gpus = gpus.max(gpu.domain);
        refuse_slurm_topology(options)?;
        Self::new(Form::Hosts { host: Some(Host::usual(&gpu, gpus)), tree: Tree::flat(1) }, options)
    }

    pub fn presets() -> String {
        format!("{}:N, mesh:WxH or torus:WxH", PRESETS.map(|preset| preset.0).join(":N, "))
    }

    /// Reads a file, whose format is recognised by its content.
    pub fn read(bytes: &[u8], options: &Options) -> Result<Self> {
        let (text, gpu) = (decode(bytes, FORMATS)?, options.gpu.as_deref().map(gpu::named).transpose()?);
        let alone =
            |host| Form::Hosts { host: Some(host), tree: Tree::flat(options.hosts.unwrap_or(1).min(MOST_HOSTS)) };
        if yaml::suits(&text) {
            let (tree, note) = yaml::read(&text, options.slurm_topology.as_deref())?;
            let mut description = Self::new(Form::Hosts { host: None, tree }, options)?;
            description.notes.extend(note);
            return Ok(description);
        }
        refuse_slurm_topology(options)?;
        let form = if xml::suits(&text) {
            alone(xml::read(&text)?)
        } else if slurm::suits(&text) {
            Form::Hosts { host: None, tree: slurm::read(&text)? }
        } else if own::suits(&text) {
            Form::Graph(own::read(&text)?)
        } else if smi::suits(&text) {
            alone(smi::read(&text, gpu.as_ref())?)
        } else {
            return Err(Fault::new("this is no topology that waferc knows", FORMATS));
        };
        Self::new(form, options)
    }

    fn new(mut form: Form, options: &Options) -> Result<Self> {
        super::check_ranges(options)?;
        if let Some(flag) = form.ignored(options) {
            return Err(Fault::new(format!("{flag} has no meaning for this kind of topology"), "leave it out"));
        }
        let wiring = form.host().and_then(|host| host.wiring.as_ref());
        if options.no_nvlink && wiring.is_some_and(|wiring| *wiring != Wiring::default()) {
            return Err(Fault::new(
                "--no-nvlink contradicts this topology, which has links between GPUs",
                "leave it out",
            ));
        }
        let transport = options.network.unwrap_or_default().transport();
        let gpu = form.gpu(options)?.map(|gpu| Gpu {
            link_gbs: options.link_gbs.unwrap_or(gpu.link_gbs),
            software: Software { transport, ..gpu.software },
            ..gpu
        });
        if gpu.is_none() && options.network.is_some() && matches!(form, Form::Graph(_)) {
            return Err(Fault::new(
                "--network gives the costs of software, which this topology leaves out",
                "pass --gpu too",
            ));
        }
        let mut notes = match &mut form {
            Form::Hosts { host, tree } => complete(host, tree, gpu.as_ref(), options),
            Form::Graph(_) | Form::Grid(_) => Vec::from_iter(
                gpu.is_none().then(|| "no GPU is named, so software takes no time: --gpu names one".into()),
            ),
        };
        notes.extend(gpu.filter(|gpu| gpu.architecture.is_none()).map(|Gpu { pcie_gbs, link_gbs, .. }| {
            format!("a generic GPU is taken to have an A100's software, PCIe of {pcie_gbs} GB/s, and {link_gbs} GB/s on each link that is listed: see --link-gbs")
        }));
        Ok(Self { form, gpu, options: options.clone(), notes })
    }

    pub fn gpu(&self) -> Option<Gpu> {
        self.gpu
    }

    /// Replaces the costs of software by those of a fit.
    pub fn set_software(&mut self, software: Software) {
        self.gpu = self.gpu.map(|gpu| Gpu { software, ..gpu });
    }

    pub(crate) fn gpus_per_host(&self) -> Option<usize> {
        self.form.host().map(|host| host.gpus)
    }

    /// The first hosts or, if there are too few, that many under one switch.
    pub(crate) fn with_hosts(&self, hosts: usize) -> Self {
        let mut other = self.clone();
        match &mut other.form {
            Form::Hosts { tree, .. } if tree.hosts.len() >= hosts => tree.hosts.truncate(hosts),
            Form::Hosts { tree, .. } => *tree = Tree::flat(hosts),
            _ => {}
        }
        other
    }

    pub fn facts(&self) -> Facts {
        let facts = Facts { gpu: self.gpu.map(|gpu| gpu.name), notes: self.notes.clone(), ..Facts::default() };
        match &self.form {
            Form::Hosts { host, tree } => {
                let (hosts, wiring) = (tree.hosts.len(), host.as_ref().and_then(|host| host.wiring.as_ref()));
                Facts {
                    hosts: Some(hosts),
                    gpus: host.as_ref().map(|host| hosts * host.gpus),
                    nics: host.as_ref().map(|host| hosts * host.nics.len()),
                    switch_links_per_gpu: wiring.map(|wiring| wiring.switch_links),
                    direct_links: wiring.map(|wiring| wiring.direct.clone()),
                    ..facts
                }
            }
            Form::Graph(topology) | Form::Grid(topology) => graph_facts(topology, facts),
        }
    }

    pub fn topology(&self) -> Result<Topology> {
        let (host, tree) = match &self.form {
            Form::Graph(topology) | Form::Grid(topology) => return Ok(Topology { gpu: self.gpu, ..topology.clone() }),
            Form::Hosts { host, tree } => (host, tree),
        };
        let (Some(host), Some(gpu)) = (host, self.gpu) else {
            let cause = "this does not say which GPUs the hosts have, so the rates of their links are unknown";
            return Err(Fault::new(cause, format!("pass --gpu with one of {}", gpu::names())));
        };
        let Some(wiring) = &host.wiring else {
            let cause = format!("this does not say how {} GPUs of model {} are wired", host.gpus, gpu.name);
            return Err(Fault::new(cause, "give the output of `nvidia-smi topo -m` on one host, and pass --hosts"));
        };
        if host.gpus * tree.hosts.len() > MOST_GPUS {
            let cause = format!(
                "this has {} GPUs, and collectives are planned for up to {MOST_GPUS}",
                host.gpus * tree.hosts.len()
            );
            return Err(Fault::new(cause, "describe the hosts of one job; `cluster plan` takes larger clusters"));
        }
        // Only an NVSwitch can reduce in the switch.
        let in_switch = if wiring.switch_links > 0 { gpu.software.in_switch } else { 0.0 };
        let gpu = Gpu { software: Software { in_switch, ..gpu.software }, ..gpu };
        let (ports, oversubscription) =
            (&host.ports(&gpu, self.options.nic_gbs), self.options.oversubscription.unwrap_or(1.0));
        Ok(Cluster { gpu, gpus: host.gpus, wiring, pci: &host.pci, ports, tree, oversubscription }.build())
    }
}

fn refuse_slurm_topology(options: &Options) -> Result<()> {
    let refusal = || Fault::new("--slurm-topology has no meaning but for Slurm's topology.yaml", "leave it out");
    options.slurm_topology.is_none().then_some(()).ok_or_else(refusal)
}

/// Fills in what follows from the GPU's model, and says what is missing or assumed.
fn complete(host: &mut Option<Host>, tree: &Tree, gpu: Option<&Gpu>, options: &Options) -> Vec<String> {
    let mut notes = host.as_ref().map_or(Vec::new(), |host| host.notes.clone());
    let mut note = |holds: bool, text: &str| notes.extend(holds.then(|| text.to_owned()));
    note(gpu.is_none(), "the model of GPU is not given, and planning needs it: pass --gpu");
    if let [first, second, ..] = tree.tops()[..] {
        let cure = "a switch that has them as its children, such as `SwitchName=top Switches=...`, says what does";
        let cure = if tree.has_blocks { "--oversubscription gives its bandwidth" } else { cure };
        note(
            true,
            &format!("nothing here joins {first:.50} and {second:.50}, so one switch above all is assumed: {cure}"),
        );
    }
    let unlisted = |gpus| if options.no_nvlink { Some(Wiring::default()) } else { Wiring::usual(gpu?, gpus) };
    let is_silent = host.as_ref().is_none_or(|host| host.wiring.is_none());
    note(
        is_silent && !options.no_nvlink && gpu.is_none_or(|gpu| gpu.links > 0),
        "no NVLink is listed, so the GPU's usual links are assumed: --no-nvlink says that PCIe alone joins the GPUs",
    );
    match host {
        Some(host) => {
            host.wiring = host.wiring.take().or_else(|| unlisted(host.gpus));
            let is_slow = host.nics.is_empty() || host.nics.iter().any(|nic| nic.gbs.is_none());
            note(
                tree.hosts.len() == 1 && options.hosts.is_none() && !host.nics.is_empty() && is_slow,
                "this is one host: --hosts puts several on rails",
            );
            note(tree.hosts.len() > 1 && host.nics.is_empty(), "no NIC is listed, so each GPU is taken to have one");
            note(
                tree.hosts.len() > 1 && is_slow && options.nic_gbs.is_none(),
                "the NICs' rate is taken to be the usual for the GPU: --nic-gbs gives another",
            );
            let ports = gpu.filter(|_| tree.hosts.len() > 1).map_or(Vec::new(), |gpu| host.ports(gpu, options.nic_gbs));
            note(
                ports.iter().any(|port| port.is_limited_by_pcie),
                "the PCIe links that the file lists are slower than some NICs, and so set the rate of their rails",
            );
        }
        None => {
            *host = gpu.map(|gpu| {
                let gpus = options.gpus_per_host.unwrap_or(gpu.per_host);
                Host { wiring: unlisted(gpus), ..Host::usual(gpu, gpus) }
            });
            note(
                options.gpus_per_host.is_none(),
                "hosts are taken to be the GPU's usual server, with a NIC for each GPU: see --gpus-per-host and --nic-gbs",
            );
            note(
                tree.has_link_speeds,
                "Slurm gives LinkSpeed no unit, so it is not used: see --nic-gbs and --oversubscription",
            );
            note(
                options.oversubscription.is_none(),
                "each rail is taken to have these switches, with full bandwidth: see --oversubscription",
            );
        }
    }
    notes
}

/// A domain stands for a host, and a GPU's link onto a rail for a NIC.
fn graph_facts(topology: &Topology, facts: Facts) -> Facts {
    let domains = topology.components(|tier| tier == Tier::Local);
    let ends = |edge: petgraph::graph::EdgeReference<'_, Link>| {
        (edge.source().index(), edge.target().index(), edge.weight().tier)
    };
    let edges = Vec::from_iter(topology.graph.edge_references().map(ends).filter(|edge| edge.0 < topology.gpus));
    let mut direct =
        Vec::from_iter(edges.iter().filter(|&&(a, b, _)| a < b && b < topology.gpus).map(|&(a, b, _)| [a, b, 1]));
    direct.sort_unstable();
    let switched = edges.iter().filter(|&&(a, b, tier)| a == 0 && b >= topology.gpus && tier == Tier::Local).count();
    Facts {
        hosts: Some(domains.iter().enumerate().filter(|(rank, first)| rank == *first).count()),
        gpus: Some(topology.gpus),
        nics: Some(edges.iter().filter(|edge| edge.2 != Tier::Local).count()),
        switch_links_per_gpu: Some(switched as u32),
        direct_links: Some(direct),
        ..facts
    }
}
