//! A verified module, and the running of passes on it by MLIR's pass manager.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use melior::ir::attribute::{ArrayAttribute, IntegerAttribute, StringAttribute};
use melior::ir::operation::{OperationLike, OperationMutLike, OperationPrintingFlags};
use melior::ir::r#type::{IntegerType, TypeId};
use melior::ir::{Module, OperationRef};
use melior::pass::{self, ExternalPass, Pass, PassManager};
use strum::{Display, EnumIter, EnumString};
use waferc_fabric::artifact::ModelFacts;
use waferc_fabric::target::Target;
use waferc_ir::{Diagnostic, Location, Part, Stage, System};

use crate::location::location;
use crate::{Context, read, sys, text, write};

/// A program between two passes. A pass that fails consumes it.
pub struct Ir<'c> {
    context: &'c Context,
    module: Module<'c>,
}

/// MLIR's own passes. They keep the rules of every stage before `partition`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, EnumIter)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Upstream {
    Canonicalize,
    Cse,
    SymbolDce,
}

impl<'c> Ir<'c> {
    /// A module that was written from a verified view.
    pub(crate) fn checked(context: &'c Context, module: Module<'c>) -> Result<Self, Diagnostic> {
        if module.as_operation().verify() { Ok(Self { context, module }) } else { Err(context.take_fault()) }
    }

    /// A module that MLIR has verified.
    pub(crate) fn parsed(context: &'c Context, module: Module<'c>, target: &Target) -> Result<Self, Diagnostic> {
        let (system, places) = read::system(context, module.as_operation())?;
        let locate = |region, part| locate(&places, region, part);
        waferc_ir::verify_system(&system, &locate)?;
        waferc_ir::verify_target(&system, target, &locate)?;
        Ok(Self { context, module })
    }

    /// The last pass that it has been through.
    pub fn stage(&self) -> Result<Stage, Diagnostic> {
        read::stage(self.module.as_operation())
    }

    pub fn view(&self) -> Result<System, Diagnostic> {
        Ok(read::system(self.context, self.module.as_operation())?.0)
    }

    pub fn facts(&self) -> Result<ModelFacts, Diagnostic> {
        read::facts(self.module.as_operation())
    }

    /// Notes those of the facts that are known. Every pass keeps them, and so does a dump.
    #[must_use]
    pub fn noting(mut self, ModelFacts { names, work }: &ModelFacts) -> Self {
        let (mlir, mut module) = (&self.context.mlir, self.module.as_operation_mut());
        if names.iter().any(|name| !name.is_empty()) {
            let names = Vec::from_iter(names.iter().map(|name| StringAttribute::new(mlir, name).into()));
            module.set_attribute(read::FACTS[0], ArrayAttribute::new(mlir, &names).into());
        }
        if let Some(work) = work.map(|work| i64::try_from(work).unwrap_or(i64::MAX)) {
            module.set_attribute(read::FACTS[1], IntegerAttribute::new(IntegerType::new(mlir, 64).into(), work).into());
        }
        self
    }

    /// Where a part of a region was parsed from, unless a pass has written it since.
    pub fn locate(&self, region: usize, part: Part) -> Option<Location> {
        locate(&read::system(self.context, self.module.as_operation()).ok()?.1, region, part)
    }

    /// The text that [`Context::parse`] reads, with or without the source location of each op.
    pub fn print(&self, locations: bool) -> String {
        let flags = OperationPrintingFlags::new().enable_debug_info(locations, false);
        let printed = self.module.as_operation().to_string_with_flags(flags).expect("MLIR escapes all but ASCII");
        if locations { text::without_unknown_locations(&printed) } else { printed }
    }

    /// Runs a pass that reads the module's view, and replaces the module with the view that `compute` gives.
    pub fn run(
        self,
        name: &str,
        compute: impl FnOnce(System) -> Result<System, Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        // MLIR tells kinds of pass apart by an address that is aligned to 8.
        static KIND: u64 = 0;
        let facts = self.facts()?;
        let (context, compute, fault) = (self.context, Cell::new(Some(compute)), Cell::new(None));
        let rewrite = |module: OperationRef<'c, '_>| {
            let compute = compute.take().expect("a module is visited once");
            let system = compute(read::system(context, module)?.0)?;
            // Folding a kernel's constants may bring its author's mistake to light, which has a remedy of its own.
            waferc_ir::verify_system(&system, &|_, _| None).map_err(|fault| match fault.is_invalid_ir() {
                true => Diagnostic { cause: format!("`{name}` left a fault: {}", fault.cause), ..fault },
                false => fault,
            })?;
            sys::replace_module(module, write::system(context, &system));
            Ok(())
        };
        let visit = |module: OperationRef<'c, '_>, pass: ExternalPass<'_>| {
            // Unwinding into MLIR would abort the process.
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| rewrite(module)));
            let broke = |_| Err(Diagnostic::invalid_ir(&Location::default(), format!("the pass `{name}` broke down")));
            if let Err(found) = outcome.unwrap_or_else(broke) {
                fault.set(Some(found));
                pass.signal_failure();
            }
        };
        let pass = pass::create_external(visit, TypeId::create(&KIND), name, name, "", "builtin.module", &[]);
        self.manage([pass]).map(|ir| ir.noting(&facts)).map_err(|reported| fault.take().unwrap_or(reported))
    }

    pub fn run_upstream(self, passes: &[Upstream]) -> Result<Self, Diagnostic> {
        self.manage(passes.iter().map(|upstream| match upstream {
            Upstream::Canonicalize => pass::transform::create_canonicalizer(),
            Upstream::Cse => pass::transform::create_cse(),
            Upstream::SymbolDce => pass::transform::create_symbol_dce(),
        }))
    }

    /// The manager verifies the module after each pass.
    fn manage(mut self, passes: impl IntoIterator<Item = Pass>) -> Result<Self, Diagnostic> {
        let manager = PassManager::new(&self.context.mlir);
        manager.enable_verifier(true);
        passes.into_iter().for_each(|pass| manager.add_pass(pass));
        manager.run(&mut self.module).map_err(|_| self.context.take_fault())?;
        Ok(self)
    }
}

fn locate(places: &read::Places, region: usize, part: Part) -> Option<Location> {
    places.get(&(region, part)).map(|&place| location(place, "")).filter(|location| location.line > 0)
}
