//! MLIR's context with the dialects loaded. Its diagnostics are kept for the caller, and never printed.

use std::cell::RefCell;
use std::ffi::CString;
use std::rc::Rc;

use melior::ir::r#type::IntegerType;
use melior::ir::{Module, Operation, Type};
use strum::IntoEnumIterator;
use waferc_fabric::target::Target;
use waferc_ir::spatial::Spatial;
use waferc_ir::{Diagnostic, Element, Location, System};

use crate::screen::screen;
use crate::{Ir, LANGUAGE, read, sys, write};

/// Owns the types and attributes of modules, constants among them, until it is dropped.
pub struct Context {
    pub(crate) mlir: melior::Context,
    first_fault: Rc<RefCell<Option<Diagnostic>>>,
}

impl Default for Context {
    fn default() -> Self {
        // With one thread MLIR takes no locks, and the first fault is always the same one.
        let mlir = melior::Context::new_with_threading(false);
        sys::load_dialects(&mlir);
        let first_fault = Rc::new(RefCell::new(None));
        let kept = Rc::clone(&first_fault);
        mlir.attach_diagnostic_handler(move |fault| {
            let found = || Diagnostic::invalid_ir(&read::location(fault.location(), ""), fault.to_string());
            kept.borrow_mut().get_or_insert_with(found);
            true
        });
        Self { mlir, first_fault }
    }
}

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
        waferc_ir::verify_kernel(&kernel).map(|()| kernel)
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

    /// Why MLIR has just failed.
    pub(crate) fn take_fault(&self) -> Diagnostic {
        let unexplained = || Diagnostic::invalid_ir(&Location::default(), "MLIR failed without saying why");
        self.first_fault.take().unwrap_or_else(unexplained)
    }

    /// The type of each [`Element`], in order.
    pub(crate) fn element_types(&self) -> Vec<Type<'_>> {
        let mlir = &self.mlir;
        let of = |element: Element| match element {
            Element::Bool => IntegerType::new(mlir, 1).into(),
            Element::F16 => Type::float16(mlir),
            Element::BF16 => Type::bfloat16(mlir),
            Element::F32 => Type::float32(mlir),
            Element::F64 => Type::float64(mlir),
            Element::C64 => sys::complex(Type::float32(mlir)),
            _ if element.is_signed() => IntegerType::new(mlir, 8 * element.bytes() as u32).into(),
            _ => IntegerType::unsigned(mlir, 8 * element.bytes() as u32).into(),
        };
        Element::iter().map(of).collect()
    }
}
