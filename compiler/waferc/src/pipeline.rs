//! The passes, in order, from a program's text to its artifact.
//!
//! Nothing passes from one to the next but a verified MLIR module and the options, so a dump resumes exactly.

mod opt;
mod source;
pub mod weights;

use strum::IntoEnumIterator;
use waferc_fabric::artifact::{Artifact, ModelFacts};

use waferc_ir::{Diagnostic, Part, Stage};
use waferc_mlir::Upstream;

pub use self::opt::{Pass, opt};
pub use self::source::Source;
use crate::CudaProject;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub mapper: waferc_mapper::Options<'a>,
    pub weights: &'a [String],
    pub demote_f64: bool,
    pub for_cluster: bool,
    pub progress: Option<&'a (dyn Fn(&str) + Sync)>,
}

impl Options<'_> {
    /// Says that a pass starts, unless the compile has been cancelled.
    fn begin(&self, pass: &str) -> Result<(), Diagnostic> {
        self.mapper.check_cancelled()?;
        self.progress.iter().for_each(|tell| tell(pass));
        Ok(())
    }
}

/// Takes the name and the text of the dump after each pass.
pub type Dump<'a> = &'a mut dyn FnMut(&str, &str);

/// Compiles a model, or a dump from where it left off.
pub fn compile(
    source: Source,
    file: &str,
    options: &Options,
    mut dump: Option<Dump>,
) -> Result<Artifact, Vec<Diagnostic>> {
    options.begin("import").map_err(|fault| vec![fault])?;
    source::with_module(source, file, options, |mut ir| {
        // A second call is only to find the line of a fault.
        let mut dump = dump.take();
        let first = ir.stage()?;
        for stage in Stage::iter().filter(|&stage| stage >= first) {
            if stage > first {
                options.begin(&stage.to_string())?;
                ir = waferc_mapper::advance(ir, stage, &options.mapper)?;
            }
            // No pass so far has known the PEs, or a layout.
            if stage == Stage::Fuse {
                let work = ir.view()?.regions[0].graph.as_ref().map(|it| waferc_mesh::work(it, options.mapper.target));
                ir = ir.noting(&ModelFacts { work, ..ModelFacts::default() });
            }
            if let Some(dump) = &mut dump {
                dump(&format!("{:02}-{stage}.mlir", stage as usize), &ir.print(true));
            }
        }
        options.begin("emit")?;
        let artifact = waferc_mesh::emit::emit(&ir.view()?, options.mapper.target)
            .map_err(|fault| Diagnostic { location: ir.locate(0, Part::Program).unwrap_or(fault.location), ..fault })?;
        Ok(Artifact { model: ir.facts()?, ..artifact })
    })
}

/// Compiles for GPUs. MLIR simplifies the program as it was imported, and the back end takes it from there.
pub fn for_cluster(
    source: Source,
    file: &str,
    options: &Options,
    (cluster, largest_temporary): (Option<waferc_cuda::Cluster<'_>>, usize),
    mut dump: Option<Dump>,
) -> Result<CudaProject, Vec<Diagnostic>> {
    source::with_module(source, file, options, |ir| {
        if ir.stage()? > Stage::Import {
            let cause = "this dump has been lowered for a wafer";
            return Err(Diagnostic::new(
                &Default::default(),
                cause,
                "for GPUs, give the model or its dump from `import`",
            ));
        }
        let ir = ir.run_upstream(&[Upstream::Canonicalize, Upstream::Cse])?;
        dump.take().into_iter().for_each(|dump| dump(&format!("00-{}.mlir", Stage::Import), &ir.print(true)));
        let graph = ir.view()?.regions.remove(0).graph.expect("an imported module has a graph");
        let ports = [&graph.arguments, &graph.results].map(|side| side.iter().map(|it| it.port.clone()).collect());
        let (name, fast_math, rounding) = (graph.name.clone(), options.mapper.fast_math, options.mapper.rounding());
        let options = waferc_cuda::Options { fast_math, rounding, largest_temporary };
        Ok(CudaProject { project: waferc_cuda::compile(graph, &options, cluster)?, name, ports, file: file.into() })
    })
}
