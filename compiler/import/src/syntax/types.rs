//! Types. Every tensor that is read is within the limits on size, so products of its dimensions cannot overflow.

use waferc_ir::{Diagnostic, Element};

use super::cursor::Cursor;
use super::tree::{TensorType, Type};
use crate::emit::Narrow;
use crate::{Result, limits};

fn element(name: &str) -> Option<Element> {
    Some(match name {
        "i1" => Element::Bool,
        "i8" | "si8" => Element::I8,
        "i16" | "si16" => Element::I16,
        "i32" | "si32" => Element::I32,
        "i64" | "si64" | "index" => Element::I64,
        "ui8" => Element::U8,
        "ui16" => Element::U16,
        "ui32" => Element::U32,
        "ui64" => Element::U64,
        "f16" => Element::F16,
        "bf16" => Element::BF16,
        "f32" => Element::F32,
        "f64" => Element::F64,
        "complex<f32>" | "complex<f64>" => Element::C64,
        _ => return None,
    })
}

impl<'a> Cursor<'a> {
    pub fn ty(&mut self) -> Result<Type> {
        if self.eat("tensor<") {
            return self.tensor();
        }
        if self.eat("tuple<") {
            self.enter()?;
            let parts = self.list(">", Self::ty)?;
            self.leave();
            return Ok(Type::Tuple(parts));
        }
        Ok(match self.type_name()? {
            "!stablehlo.token" => Type::Token,
            name => Type::Foreign(name.into()),
        })
    }

    fn type_name(&mut self) -> Result<&'a str> {
        let start = self.position();
        if !self.eat("!") && !self.sees_word() {
            return Err(self.expected("a type"));
        }
        self.word()?;
        if self.eat_adjacent("<") {
            self.skip_past(">")?;
        }
        Ok(self.since(start))
    }

    fn tensor(&mut self) -> Result<Type> {
        let (location, start) = (self.location(), self.position());
        let (mut shape, mut dynamic) = (Vec::new(), false);
        while !self.sees_word() && !self.sees("!") {
            if self.eat("?") || self.eat("*") {
                dynamic = true;
            } else {
                shape.push(self.unsigned()?);
            }
            self.expect("x")?;
        }
        let name = self.type_name()?;
        if self.eat(",") {
            self.skip_until(&[])?;
        }
        self.expect(">")?;
        if dynamic {
            return Ok(Type::Dynamic(format!("tensor<{}", self.since(start))));
        }
        if !limits::admits(&shape) {
            let written: String = self.since(start).chars().take(120).collect();
            let cause = format!("`tensor<{written}` is too large: {}", limits::TENSORS);
            return Err(Diagnostic::new(&location, cause, "divide the tensor into parts"));
        }
        let (narrow, double_complex) = (Narrow::named(name), name == "complex<f64>");
        Ok(match element(name).or(narrow.map(|_| Element::U8)) {
            Some(element) => Type::Tensor(TensorType { element, double_complex, narrow, shape }),
            None => Type::Foreign(name.into()),
        })
    }

    /// Types with commas between them: in parentheses, or else at least one.
    pub fn types(&mut self) -> Result<Vec<Type>> {
        if self.eat("(") {
            return self.list(")", Self::ty);
        }
        let mut types = vec![self.ty()?];
        while self.eat(",") {
            types.push(self.ty()?);
        }
        Ok(types)
    }

    /// What follows `->`.
    pub fn result_types(&mut self) -> Result<Vec<Type>> {
        if self.sees("(") { self.types() } else { Ok(vec![self.ty()?]) }
    }
}
