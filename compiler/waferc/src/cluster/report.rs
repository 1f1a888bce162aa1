//! Reports on a cluster's collectives.

use waferc_collectives::Rules;
use waferc_ir::Location;
use waferc_report::cluster;

use super::Collective;
use crate::{CudaOptions, CudaProject, Error, Report};

impl Collective {
    pub fn report(&self) -> Report {
        let alone = cluster::Collective { calls: 1.0, planned: Some((&self.job, &self.outcome)), ..Default::default() };
        Report(waferc_report::Report::of_cluster(
            &self.job.kind.to_string(),
            &self.name,
            &self.topology,
            self.rules,
            &[alone],
        ))
    }
}

impl CudaProject {
    /// A report on its collectives, given the options that it was compiled with. They must name a topology.
    pub fn report(&self, options: &CudaOptions) -> Result<Report, Error> {
        let Some((planned, topology)) = self.project.planned.as_ref().zip(options.topology.as_ref()) else {
            let (cause, remedy) =
                ("a report for GPUs needs their cluster", "add --topology, such as --topology dgx-h100:1");
            return Err(Error::Option { cause: cause.into(), remedy: remedy.into() });
        };
        let calls = planned.calls.iter().map(|call| {
            let Location { file, line, source, op, .. } = &call.location;
            let planned = call.plan.as_deref().map(|(job, outcome)| (job, outcome));
            cluster::Collective { place: (file, *line, source, op), calls: call.times, planned }
        });
        Ok(Report(waferc_report::Report::of_cluster(
            &self.name,
            &topology.name,
            &planned.topology,
            Rules { rail_only: options.rail_only, line_rate: false },
            &Vec::from_iter(calls),
        )))
    }
}
