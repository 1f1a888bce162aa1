//! What `compile` and `run` print for `--target cuda`.

use indicatif::HumanCount;
use serde::Serialize;
use waferc::{Comparison, CudaProject, CudaSummary};

use crate::{Failure, output, summary};

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    summary: CudaSummary,
    target: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    emulated: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    matches: Option<bool>,
}

/// After a run, `emulated` says how it ran.
pub fn print(
    project: &CudaProject,
    emulated: Option<bool>,
    comparisons: Option<&[Comparison]>,
    json: bool,
) -> Result<(), Failure> {
    let summary = project.summary();
    if json {
        let matches = comparisons.map(|all| all.iter().all(|comparison| comparison.differing == 0));
        return output::print_json(&Report { summary, target: "cuda", emulated, matches });
    }
    let CudaSummary {
        name,
        gpus,
        kernels,
        cublas_calls,
        collectives,
        planned_collectives,
        device_loops,
        gpu_bytes,
        predicted_ns,
        roofline_ns,
        ..
    } = summary;
    output::print(|out| {
        writeln!(out, "{name} on cuda")?;
        let how = if emulated == Some(true) { ", emulated on the CPU" } else { "" };
        writeln!(out, "  GPUs      {gpus}{how}, with {} bytes on each", HumanCount(gpu_bytes as u64))?;
        writeln!(out, "  kernels   {kernels}, of which {device_loops} run a loop or a branch")?;
        writeln!(out, "  calls     {cublas_calls} to cuBLAS, {collectives} to NCCL")?;
        let [predicted, roofline] = [predicted_ns, roofline_ns].map(|ns| ns as f64 / 1e3);
        writeln!(out, "  time      {predicted:.1} us predicted on an H100, against a roofline of {roofline:.1}")?;
        if planned_collectives > 0 {
            writeln!(
                out,
                "  planned   {planned_collectives} of those, for the topology; model.cu gives their predicted times"
            )?;
        }
        comparisons.map_or(Ok(()), |comparisons| writeln!(out, "  results   {}", summary::verdict(comparisons)))
    })
}
