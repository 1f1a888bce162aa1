//! From a model to the first module: StableHLO, ONNX or a hand-written kernel is imported, and a dump is parsed and held
//! against the options.

use std::cell::RefCell;
use std::collections::BTreeSet;

use waferc_fabric::artifact::ModelFacts;
use waferc_import::Dims;
use waferc_ir::{Diagnostic, Graph, Location, Stage, System};
use waferc_mlir::{Context, Ir, Sizes, parameters};

use super::{Options, weights};
use crate::source::Form;

/// A model, with the sizes of its symbolic dimensions, or of its kernels' parameters.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub form: &'a Form,
    pub dims: &'a Dims,
}

/// Gives `work` the module that a model holds.
///
/// The ops of a dump are located in the model that it came from, which is what the artifact should say. A fault,
/// though, is the dump's. So `work` that fails is done once more, with each op located where the dump has it.
pub fn with_module<T>(
    source: Source,
    file: &str,
    options: &Options,
    mut work: impl FnMut(Ir) -> Result<T, Diagnostic>,
) -> Result<T, Vec<Diagnostic>> {
    let context = Context::default();
    let text = match source.form {
        Form::Text(text) if waferc_mlir::is_dump(text) && !waferc_mlir::is_kernel(text) => text,
        _ => {
            let (graph, names) = import(&context, source, file, options)?;
            let facts = ModelFacts { names, work: None };
            let work = |ir: Ir| work(ir.noting(&facts)).map_err(|fault| with_names(fault, &facts));
            return imported(&context, graph, options).and_then(work).map_err(|fault| vec![fault]);
        }
    };
    let mut resume = |text: &str| {
        let ir = resumed(&context, text, file, options)?;
        let facts = ir.facts()?;
        work(ir).map_err(|fault| with_names(fault, &facts))
    };
    resume(text).map_err(|fault| {
        let is_placed = *fault.location.file == *file && fault.location.line > 0;
        vec![if is_placed { fault } else { resume(&waferc_mlir::without_locations(text)).err().unwrap_or(fault) }]
    })
}

/// The passes know an argument by its port. Wherever a fault speaks of one, this adds the model's name for it.
fn with_names(fault: Diagnostic, facts: &ModelFacts) -> Diagnostic {
    const LEAD: &str = "argument ";
    let name = |(at, text): (usize, &str)| {
        let end = text.find(|letter: char| !letter.is_alphanumeric()).filter(|_| at > 0);
        let (port, rest) = text.split_at(end.unwrap_or(if at > 0 { text.len() } else { 0 }));
        format!("{}{rest}", facts.argument(port))
    };
    Diagnostic { cause: Vec::from_iter(fault.cause.split(LEAD).enumerate().map(name)).join(LEAD), ..fault }
}

/// The graph, and the names that the model gives its arguments if they are not those of its ports.
fn import(
    context: &Context,
    source: Source,
    file: &str,
    options: &Options,
) -> Result<(Graph, Vec<String>), Vec<Diagnostic>> {
    // A GPU sums in f32 at no cost.
    let (Options { demote_f64, for_cluster, .. }, fast_math) =
        (*options, options.mapper.fast_math && !options.for_cluster);
    let choices = waferc_import::Options { demote_f64, fast_math, for_cluster };
    let text = match source.form {
        Form::Onnx(onnx) => return Ok((onnx.import(source.dims, options.weights, &choices)?, Vec::new())),
        Form::Text(text) => text,
    };
    let region = options.mapper.region.or(options.mapper.constraints.place(0).size);
    let declared = RefCell::new(BTreeSet::new());
    let kernel = |text: &str, file: &str| {
        declared.borrow_mut().extend(parameters(text).map(str::to_owned));
        context.kernel(text, file, Sizes { named: source.dims, region })
    };
    let named = match waferc_mlir::is_kernel(text) {
        true => (Graph::of_kernel(kernel(text, file).map_err(|fault| vec![fault])?), Vec::new()),
        false => waferc_import::stablehlo_with_names(text, file, &choices, &kernel)?,
    };
    refuse_unknown_sizes(source.dims, &declared.borrow()).map_err(|fault| vec![fault])?;
    Ok(named)
}

/// `declared` are the parameters of all the program's kernels.
fn refuse_unknown_sizes(dims: &Dims, declared: &BTreeSet<String>) -> Result<(), Diagnostic> {
    let Some(name) = dims.keys().find(|&name| !declared.contains(name)) else { return Ok(()) };
    let (problem, remedy) = match Vec::from_iter(declared.iter().map(String::as_str)).join("`, `") {
        names if names.is_empty() => (
            "only ONNX has symbolic dimensions, and only a kernel with `fabric.param` has parameters",
            "leave --dim out, and export with the size fixed".into(),
        ),
        names => ("no kernel has that parameter", format!("name one of `{names}`")),
    };
    Err(Diagnostic::new(&Location::default(), format!("--dim names `{name}`, but {problem}"), remedy))
}

fn imported<'c>(context: &'c Context, mut graph: Graph, options: &Options) -> Result<Ir<'c>, Diagnostic> {
    weights::mark(&mut graph, options.weights)?;
    suit_kernels(&graph, options)?;
    let module = waferc_ir::Module { stage: Stage::Import, graph: Some(graph), mesh: None, program: None };
    context.build(&System::single(module))
}

fn resumed<'c>(context: &'c Context, text: &str, file: &str, options: &Options) -> Result<Ir<'c>, Diagnostic> {
    let ir = context.parse(text, file, options.mapper.target)?;
    if ir.stage()? >= Stage::Partition {
        hold(&ir.view()?, options)?;
        return Ok(ir);
    }
    ir.run("weights", |mut system| {
        system
            .regions
            .iter_mut()
            .flat_map(|region| &mut region.graph)
            .try_for_each(|graph| weights::mark(graph, options.weights).and_then(|()| suit_kernels(graph, options)))?;
        Ok(system)
    })
}

/// A hand-written kernel is a program for one region of a wafer, of its own size.
fn suit_kernels(graph: &Graph, options: &Options) -> Result<(), Diagnostic> {
    let calls = graph.kernels();
    for &(call, kernel) in &calls {
        let (first, [width, height]) = (calls[0].1, kernel.size);
        let corners = calls.iter().map(|call| call.1.corner).chain([options.mapper.constraints.place(0).at]).flatten();
        let sizes = [options.mapper.region, options.mapper.constraints.place(0).size].into_iter().flatten();
        let (problem, remedy) = if options.for_cluster {
            ("a wafer, and cannot run on GPUs".into(), "leave --target cuda out, or write it with JAX's own operations")
        } else if options.mapper.regions.is_some_and(|count| count > 1) {
            ("one region, and not for several".into(), "leave --regions out")
        } else if let Some([x, y]) = sizes.chain([first.size]).find(|&size| size != kernel.size) {
            let remedy = "give the region, and every kernel of the program, one size";
            (format!("{width}x{height} PEs, but the region is {x}x{y}"), remedy)
        } else if let Some((own, other)) =
            kernel.corner.and_then(|own| Some((own, corners.into_iter().find(|&it| it != own)?)))
        {
            (format!("the position {own:?}, but the region is at {other:?}"), "pin the region once")
        } else {
            continue;
        };
        return Err(Diagnostic::new(
            &call.location,
            format!("the kernel `{}` is written for {problem}", kernel.name),
            remedy,
        ));
    }
    Ok(())
}

/// Refuses options that `partition` would have acted on, and that the dump contradicts.
fn hold(system: &System, options: &Options) -> Result<(), Diagnostic> {
    let contradicted = |option: String| {
        let remedy = "leave the option out, or resume from a dump from before `partition`";
        Err(Diagnostic::new(&Location::default(), format!("this dump was not laid out for {option}"), remedy))
    };
    let replicas = options.mapper.constraints.replicas.as_ref().map_or(1, |count| count.0);
    let sizes: Vec<_> = system.regions.iter().flat_map(|region| &region.mesh).map(|mesh| mesh.size).collect();
    if let Some([width, height]) = options.mapper.region.filter(|&size| sizes != vec![size; replicas]) {
        return contradicted(format!("--region {width}x{height}"));
    }
    if let Some(count) = options.mapper.regions.filter(|&count| count != sizes.len()) {
        return contradicted(format!("--regions {count}"));
    }
    let named = weights::named(system.ports(0), options.weights)?;
    named
        .iter()
        .find(|whole| !whole.port.weight)
        .map_or(Ok(()), |whole| contradicted(format!("--weights {}", whole.port.name)))
}
