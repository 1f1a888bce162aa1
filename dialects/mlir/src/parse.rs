//! The ways to make verified IR: from a view, or from text.

use std::ffi::CString;

use melior::ir::{Module, Operation};
use waferc_fabric::target::Target;
use waferc_ir::spatial::Spatial;
use waferc_ir::{Diagnostic, Location, System};

use crate::expand::{Expanded, Sizes, UNNAMED, count_upwards};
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

    /// Parses and verifies a hand-written kernel, with the functions beside it.
    pub fn kernel(&self, text: &str, file: &str, sizes: Sizes) -> Result<Spatial, Diagnostic> {
        let expanded = Expanded::new(text, file, sizes)?;
        let read = screened(&expanded.text, UNNAMED).and_then(|_| {
            let module = Module::parse(&self.mlir, &expanded.text).ok_or_else(|| self.take_fault())?;
            read::kernel(self, &module)
        });
        let mut kernel = read.map_err(|mut fault| {
            expanded.relocate(&mut fault.location);
            // The usual remedy speaks of dumps.
            if fault.is_invalid_ir() { Diagnostic { remedy: LANGUAGE.into(), ..fault } } else { fault }
        })?;
        expanded.relocate(&mut kernel.location);
        expanded.relocate_all(&mut kernel.body);
        count_upwards(&mut kernel);
        waferc_ir::verify_kernel(&kernel)?;
        waferc_ir::verify_reads(&kernel).map(|()| kernel)
    }

    fn operation(&self, text: &str, file: &str) -> Result<Operation<'_>, Diagnostic> {
        sys::parse(&self.mlir, &screened(text, file)?, file).ok_or_else(|| self.take_fault())
    }
}

/// The text for MLIR's parser, unless it would harm that.
fn screened(text: &str, file: &str) -> Result<CString, Diagnostic> {
    let refuse = |offset: usize, cause: String| {
        let [line, column] = waferc_formats::text::place(text, offset).map(|at| at as u32);
        Diagnostic::invalid_ir(&Location { file: file.into(), line, column, ..Location::default() }, cause)
    };
    screen(text).map_err(|(offset, cause)| refuse(offset, cause))?;
    CString::new(text).map_err(|nul| refuse(nul.nul_position(), "the text holds a NUL".into()))
}
