//! A host's PCI tree, and the rates that its links leave to GPUs and NICs.
//!
//! Rates are of payload, as NCCL counts them: 16 lanes at 16 GT/s carry 24 GB/s. The links between CPUs are not modelled,
//! because no file gives their rate.

/// The link from a device or a bridge up to its parent. A file may leave out its speed, its width or both.
#[derive(Clone, Copy, Debug, Default)]
pub struct Uplink {
    pub parent: usize,
    pub lane_gbs: Option<f64>,
    pub lanes: Option<f64>,
}

/// The width of a link whose width is not given.
const USUAL_LANES: f64 = 16.0;

impl Uplink {
    /// Returns infinity if the file says nothing of this link. `usual_gbs` is the rate of the GPU's usual slot.
    fn gbs(&self, usual_gbs: f64) -> f64 {
        if self.lane_gbs.is_none() && self.lanes.is_none() {
            return f64::INFINITY;
        }
        self.lane_gbs.unwrap_or(usual_gbs / USUAL_LANES) * self.lanes.unwrap_or(USUAL_LANES)
    }
}

/// Node 0 stands for all the CPUs, and every other node comes after its parent.
#[derive(Clone, Debug, Default)]
pub struct PciTree {
    pub uplinks: Vec<Uplink>,
    /// The node of each GPU, in order of rank.
    pub gpus: Vec<usize>,
}

/// The part of a tree that joins the GPUs to each other. Each link is the switch above it and its rate.
pub struct Switches {
    /// The uplink of each switch. Only the first switch has none.
    pub uplinks: Vec<Option<(usize, f64)>>,
    /// The link of each GPU, in order of rank.
    pub gpus: Vec<(usize, f64)>,
}

impl PciTree {
    /// The tree of a host whose file has none: each GPU is attached to the CPUs by a link of unknown rate.
    pub fn flat(gpus: usize) -> Self {
        Self { uplinks: vec![Uplink::default(); 1 + gpus], gpus: (1..=gpus).collect() }
    }

    /// The rate of each node's uplink.
    pub fn rates(&self, usual_gbs: f64) -> Vec<f64> {
        self.uplinks.iter().map(|uplink| uplink.gbs(usual_gbs)).collect()
    }

    /// For each node, how many of `devices` are at it or below it.
    fn count_below(&self, devices: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut counts = vec![0; self.uplinks.len()];
        devices.into_iter().for_each(|node| counts[node] += 1);
        (1..counts.len()).rev().for_each(|node| counts[self.uplinks[node].parent] += counts[node]);
        counts
    }

    /// The nodes whose uplinks lie between one of `gpus` and one of `nics`.
    pub fn links_between(&self, gpus: &[usize], nics: &[usize]) -> Vec<usize> {
        let [gpus, nics] = [gpus, nics].map(|nodes| self.count_below(nodes.iter().copied()));
        let separates =
            |&node: &usize| gpus[node] > 0 && nics[node] < nics[0] || nics[node] > 0 && gpus[node] < gpus[0];
        (1..self.uplinks.len()).filter(separates).collect()
    }

    /// The maximum flow from `gpus` to `nics`, each of which is a node and its own rate, over uplinks of these `rates`.
    ///
    /// In a tree it is best to match supply with demand as low as possible, and to pass only the rest upward.
    pub fn max_flow(&self, rates: &[f64], gpus: &[usize], nics: &[(usize, f64)]) -> f64 {
        let (mut supply, mut demand, mut flow) = (vec![0.0; rates.len()], vec![0.0; rates.len()], 0.0);
        gpus.iter().for_each(|&node| supply[node] = f64::INFINITY);
        nics.iter().for_each(|&(node, gbs)| demand[node] += gbs);
        for (node, uplink) in self.uplinks.iter().enumerate().rev() {
            let matched = f64::min(supply[node], demand[node]);
            flow += matched;
            supply[uplink.parent] += rates[node].min(supply[node] - matched);
            demand[uplink.parent] += rates[node].min(demand[node] - matched);
        }
        flow
    }

    /// Keeps the nodes at which paths between GPUs branch. A chain of bridges becomes one link, at the rate of its
    /// slowest, and a switch whose uplink has no known rate is merged into the switch above it.
    pub fn switches(&self, usual_gbs: f64) -> Switches {
        let (rates, below) = (self.rates(usual_gbs), self.count_below(self.gpus.iter().copied()));
        let mut branches = Vec::from_iter(below.iter().map(|&count| count > 1));
        for (node, uplink) in self.uplinks.iter().enumerate().skip(1) {
            branches[uplink.parent] &= below[node] < below[uplink.parent];
        }
        // For each node, this holds the nearest switch at or above it, and the slowest link on the way there.
        let (mut nearest, mut uplinks) = (vec![None::<(usize, f64)>; rates.len()], Vec::new());
        for (node, uplink) in self.uplinks.iter().enumerate() {
            nearest[node] = nearest[uplink.parent].map(|(switch, gbs)| (switch, gbs.min(rates[node])));
            if branches[node] && nearest[node].is_none_or(|(_, gbs)| gbs.is_finite()) {
                uplinks.push(nearest[node].replace((uplinks.len(), f64::INFINITY)));
            }
        }
        let link = |&node: &usize| {
            let own_gbs = if rates[node].is_finite() { rates[node] } else { usual_gbs };
            nearest[node].map(|(switch, gbs)| (switch, gbs.min(own_gbs)))
        };
        Switches { uplinks, gpus: self.gpus.iter().filter_map(link).collect() }
    }
}
