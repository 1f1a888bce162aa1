//! Checks every invariant that this crate states.
//!
//! Users edit dumps, so a module may hold anything. The checks therefore index nothing that they have not bounded and
//! use no arithmetic that can overflow; in return, a pass may rely on whatever they accept.

/// Fails the enclosing check, with a formatted cause, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($cause:tt)+) => {
        if !$condition {
            return Err(format!($($cause)+));
        }
    };
}

mod collective;
mod fabric;
mod fetches;
mod graph;
mod ops;
mod scalar;
mod spatial;
mod stage;
mod system;
mod target;
mod tensor;

use waferc_fabric::target::Target;

pub use self::spatial::{verify_kernel, verify_reads};
use crate::{Diagnostic, Graph, Location, Module, Port, Stage, System};

/// How deep loops and branches may lie inside one another.
pub const MAX_NESTING: usize = 100;

/// The cause of a fault. Whoever knows its place makes it a [`Diagnostic`].
type Check = Result<(), String>;

/// Checks what holds of a graph at every stage.
pub fn verify_graph(graph: &Graph) -> Result<(), Diagnostic> {
    graph::check(graph)
}

/// Checks a module, and that it has just what the passes up to its stage leave behind.
pub fn verify(module: &Module) -> Result<(), Diagnostic> {
    check(module, Places { region: 0, locate: &|_, _| None })
}

/// Checks each region, and what joins them. `locate` says where a part of a region is, if anywhere.
pub fn verify_system(system: &System, locate: &dyn Fn(usize, Part) -> Option<Location>) -> Result<(), Diagnostic> {
    for (region, module) in system.regions.iter().enumerate() {
        check(module, Places { region, locate })?;
    }
    system::check(system, Places { region: 0, locate })
}

/// Checks that a verified program asks for no colour, queue, register or link that the target lacks.
pub fn verify_target(
    system: &System,
    target: &Target,
    locate: &dyn Fn(usize, Part) -> Option<Location>,
) -> Result<(), Diagnostic> {
    let mut regions = system.regions.iter().enumerate();
    regions.try_for_each(|(region, module)| target::check(module, target, Places { region, locate }))
}

/// How many tensors hold a port after a stage.
pub fn planes_at(port: &Port, stage: Stage) -> usize {
    tensor::planes(port, stage >= Stage::Legalize)
}

/// Something that has a line in a dump, but no location in a view. The system and its wires count as region 0's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part {
    System,
    Wire(usize),
    Module,
    Region,
    Binding,
    Channel(usize),
    Program,
    Argument(usize),
    Result(usize),
    Constant(usize),
    Buffer(usize),
    Reroute(usize),
    /// Counted from the start of the first step.
    Instruction(usize),
}

#[derive(Clone, Copy)]
struct Places<'a> {
    region: usize,
    locate: &'a dyn Fn(usize, Part) -> Option<Location>,
}

impl Places<'_> {
    fn at(self, part: Part, check: Check) -> Result<(), Diagnostic> {
        check.map_err(|cause| Diagnostic::invalid_ir(&(self.locate)(self.region, part).unwrap_or_default(), cause))
    }
}

fn check(module: &Module, places: Places) -> Result<(), Diagnostic> {
    places.at(Part::Module, parts(module))?;
    if let Some(mesh) = &module.mesh {
        fabric::mesh(mesh, module.stage, places)?;
    }
    if let Some(graph) = &module.graph {
        verify_graph(graph)?;
        stage::check(graph, module.stage, module.mesh.as_ref())?;
    }
    if let (Some(program), Some(mesh)) = (&module.program, &module.mesh) {
        fabric::program(program, mesh, places)?;
    }
    Ok(())
}

fn parts(module: &Module) -> Check {
    let stage = module.stage;
    let coded = stage >= Stage::Codegen;
    presence("a function", module.graph.is_some(), !coded, stage)?;
    presence("a region", module.mesh.is_some(), stage >= Stage::Partition, stage)?;
    presence("a program", module.program.is_some(), coded, stage)
}

fn presence(part: &str, present: bool, wanted: bool, stage: Stage) -> Check {
    ensure!(present || !wanted, "{part} is needed after `{stage}`");
    ensure!(wanted || !present, "{part} has no place after `{stage}`");
    Ok(())
}

fn at(location: &Location, check: Check) -> Result<(), Diagnostic> {
    check.map_err(|cause| Diagnostic::invalid_ir(location, cause))
}

const INVALID_IR: &str = "in a dump that you edited, correct the edit (docs/compiler.md gives the rules); \
                          otherwise this is a fault in waferc, so please report it";

impl Diagnostic {
    /// A module breaks a rule of its dialects.
    pub fn invalid_ir(location: &Location, cause: impl Into<String>) -> Self {
        Self::new(location, cause, INVALID_IR)
    }

    pub fn is_invalid_ir(&self) -> bool {
        self.remedy == INVALID_IR
    }
}
