//! The ways to make verified IR: from a view, or from text.

use std::ffi::CString;

use melior::ir::{Module, Operation};
use waferc_fabric::target::Target;
use waferc_ir::spatial::Spatial;
use waferc_ir::{Diagnostic, Location, System};

use crate::screen::screen;
use crate::{Context, Ir, LANGUAGE, read, sys, write};

impl Context {
    /// Verifies a view, and makes it a module.
    pub fn build(&self, system: &System) -> Result<Ir<'_>, Diagnostic> {
        waferc_ir::verify_system(system, &|_, _| None)?;
        let module = Module::from_operation(write::system(self, system)).expect("a module is written");
        Ir::checked(self, module)
    }

    /// Parses and verifies a module. An op without a location gets its place in `file`.
    pub fn parse(&self, text: &str, file: &str, target: &Target) -> Result<Ir<'_>, Diagnostic> {
        let whole = || {
            Diagnostic::invalid_ir(
                &Location { file: file.into(), line: 1, column: 1, ..Location::default() },
                "expected one `module`",
            )
        };
        Ir::parsed(self, Module::from_operation(self.operation(text, file)?).ok_or_else(whole)?, target)
    }

    /// Parses and verifies a hand-written kernel.
    pub fn kernel(&self, text: &str, file: &str) -> Result<Spatial, Diagnostic> {
        let read = self.operation(text, file).and_then(|op| read::kernel(self, &op));
        // The usual remedy speaks of dumps.
        let kernel =
            read.map_err(
                |fault| if fault.is_invalid_ir() { Diagnostic { remedy: LANGUAGE.into(), ..fault } } else { fault },
            )?;
        waferc_ir::verify_kernel(&kernel)?;
        waferc_ir::verify_reads(&kernel).map(|()| kernel)
    }

    fn operation(&self, text: &str, file: &str) -> Result<Operation<'_>, Diagnostic> {
        let refuse = |offset: usize, cause: String| {
            let [line, column] = waferc_formats::text::place(text, offset).map(|at| at as u32);
            Diagnostic::invalid_ir(&Location { file: file.into(), line, column, ..Location::default() }, cause)
        };
        screen(text).map_err(|(offset, cause)| refuse(offset, cause))?;
        let source = CString::new(text).map_err(|nul| refuse(nul.nul_position(), "the text holds a NUL".into()))?;
        sys::parse(&self.mlir, &source, file).ok_or_else(|| self.take_fault())
    }
}
