//! MLIR's context with the dialects loaded. Its diagnostics are kept for the caller, and never printed.

use std::cell::RefCell;
use std::rc::Rc;

use melior::ir::Type;
use melior::ir::r#type::IntegerType;
use strum::IntoEnumIterator;
use waferc_ir::{Diagnostic, Element, Location};

use crate::location::location;
use crate::sys;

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
            let found = || Diagnostic::invalid_ir(&location(fault.location(), ""), fault.to_string());
            kept.borrow_mut().get_or_insert_with(found);
            true
        });
        Self { mlir, first_fault }
    }
}

impl Context {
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
