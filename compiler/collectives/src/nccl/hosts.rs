//! Finds the GPUs of a described cluster on which a sweep of nccl-tests ran.

use super::fit::Curve;
use super::sweep::Sweep;
use crate::{Description, Fault, Result, Topology, gpu};

impl Description {
    /// The model of a sweep that ran on some of these hosts, or on more of the same.
    pub fn curve(&self, sweep: Sweep) -> Result<Curve> {
        let topology = self.sample(&sweep).map_err(|fault| fault.at(sweep.line))?;
        Curve::new(sweep, &topology)
    }

    fn sample(&self, &Sweep { hosts, ranks, ref device, .. }: &Sweep) -> Result<Topology> {
        let unknown = || Fault::new("the topology does not say which GPUs ran this test", "pass --gpu");
        let own = self.gpu().ok_or_else(unknown)?;
        let other = device.as_deref().and_then(|name| gpu::named(name).ok());
        if let Some(other) = other.filter(|it| own.architecture.is_some() && it.architecture != own.architecture) {
            let cause = format!("this test ran on the {}, and the cluster has the {}", other.name, own.name);
            return Err(Fault::new(cause, "give a test from the cluster that is planned for"));
        }
        // A graph has no hosts, and a rack's NVLink domain is one host here and many to nccl-tests.
        let (topology, stride) = match self.gpus_per_host() {
            None => (self.topology()?, ranks / hosts),
            Some(gpus) if gpus > own.per_host && own.domain > own.per_host => {
                (self.with_hosts(ranks.div_ceil(gpus)).topology()?, ranks / hosts)
            }
            Some(gpus) => (self.with_hosts(hosts).topology()?, gpus),
        };
        let each = ranks / hosts;
        if each > stride || hosts * stride > topology.gpus {
            let cause = format!("this test has {hosts} hosts of {each} GPUs, which the topology does not hold");
            return Err(Fault::new(cause, "give the topology of the hosts that ran it"));
        }
        Ok(topology.among(&Vec::from_iter((0..ranks).map(|rank| rank / each * stride + rank % each))))
    }
}
