//! Reports on a cluster's collectives, and on the kernels of a program for GPUs.

use waferc_collectives::Rules;
use waferc_ir::Location;
use waferc_report::{cluster, gpus};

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
            None,
        ))
    }
}

impl CudaProject {
    /// A report on its kernels, given the options that it was compiled with. If those name a topology, it is on its collectives too.
    pub fn report(&self, options: &CudaOptions) -> Result<Report, Error> {
        let statistics = self.project.statistics;
        let kernels = self.project.prediction.as_ref().map(|it| gpus::Kernels {
            gpus: statistics.ranks,
            gpu_bytes: statistics.bytes as u64,
            time_us: it.predicted_us,
            roofline_us: it.roofline_us,
            steps: it.steps.iter().map(step).collect(),
        });
        let Some((planned, topology)) = self.project.planned.as_ref().zip(options.topology.as_ref()) else {
            let (cause, remedy) = ("a report on a collective needs its cluster", "use `Collective::report`");
            let kernels = kernels.ok_or_else(|| Error::Option { cause: cause.into(), remedy: remedy.into() })?;
            return Ok(Report(waferc_report::Report::of_gpus(&self.name, kernels)));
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
            kernels,
        )))
    }
}

fn step(waferc_cuda::Step { name, location, times, cost, .. }: &waferc_cuda::Step) -> gpus::Step {
    gpus::Step {
        name: name.clone(),
        place: gpus::Place::new(&location.file, location.line, &location.source, &location.op),
        runs: *times,
        launches: cost.launches as u64,
        bytes: cost.bytes as u64,
        flops: cost.flops as u64,
        occupancy: cost.occupancy,
        time_us: cost.predicted_us,
    }
}
