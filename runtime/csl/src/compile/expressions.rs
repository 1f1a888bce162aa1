//! Evaluates an expression of any kind.

use std::rc::Rc;

use super::places::{Place, Purpose};
use super::types::Type;
use super::value::Value;
use super::{Compiler, Outcome};
use crate::syntax::{Expr, Kind, MAX_DEPTH, Name, Operator};

/// The most elements of an array, which no PE could hold.
const MAX_ELEMENTS: i128 = 1 << 22;

impl Compiler<'_> {
    pub fn evaluate(&mut self, expr: &Expr) -> Outcome {
        self.evaluate_for(expr, None)
    }

    pub fn evaluate_all(&mut self, exprs: &[Expr]) -> Outcome<Vec<Value>> {
        exprs.iter().map(|expr| self.evaluate(expr)).collect()
    }

    pub fn evaluate_type(&mut self, expr: &Expr) -> Outcome<Type> {
        self.at(expr.line, |this| Ok(this.at_comptime(expr)?.as_type()?))
    }

    pub fn evaluate_as(&mut self, expr: &Expr, ty: &Type) -> Outcome {
        self.at(expr.line, |this| Ok(this.evaluate_for(expr, Some(ty))?.coerce(ty)?))
    }

    fn at_comptime(&mut self, expr: &Expr) -> Outcome {
        let was = std::mem::replace(&mut self.frame.is_comptime, true);
        let value = self.evaluate(expr);
        self.frame.is_comptime = was;
        value
    }

    /// `wanted` is the type that the value will be coerced to, which the arms of a branch then get.
    pub fn evaluate_for(&mut self, expr: &Expr, wanted: Option<&Type>) -> Outcome {
        self.depth += 1;
        let value = self.at(expr.line, |this| {
            if this.depth > MAX_DEPTH {
                return Err("calls at compile time are nested too deeply; end the recursion".into());
            }
            this.dispatch(expr, wanted)
        });
        self.depth -= 1;
        value
    }

    fn dispatch(&mut self, expr: &Expr, wanted: Option<&Type>) -> Outcome {
        match &expr.kind {
            Kind::Int(value) => Ok(Value::Int(*value)),
            Kind::Float(value) => Ok(Value::Float(value.to_bits())),
            Kind::String(text) => Ok(Value::String(text.clone())),
            Kind::Name(_) | Kind::Field(..) | Kind::Index(..) | Kind::Dereference(_) => {
                self.place(expr, Purpose::Access).and_then(|place| self.read(place))
            }
            Kind::AddressOf(inner) => self.place(inner, Purpose::Address).and_then(|place| self.pointer_to(place)),
            Kind::Unary(symbol, operand) => self.evaluate(operand).and_then(|operand| self.unary(symbol, operand)),
            Kind::Binary(operator @ (Operator::And | Operator::Or), operands) => {
                self.short_circuit(*operator, operands)
            }
            Kind::Binary(operator, operands) => {
                let (left, right) = (self.evaluate(&operands[0])?, self.evaluate(&operands[1])?);
                self.binary(*operator, left, right)
            }
            Kind::Assign(operator, sides) => self.assign(*operator, sides),
            Kind::Declare(variable) => self.declare(variable).map(|()| Value::Void),
            Kind::Call(function, arguments) => self.evaluate(function).and_then(|it| self.call_with(&it, arguments)),
            Kind::Builtin(name, arguments) => self.builtin(name, arguments),
            Kind::Struct(fields) => self.structure(fields),
            Kind::Array(ty, elements) => self.array(ty, elements),
            Kind::ArrayType(lengths, element) => self.array_type(lengths, element).map(Value::Type),
            &Kind::PointerType { is_many, is_const, ref to } => {
                Ok(Value::Type(Type::Pointer { is_many, is_const, to: Rc::new(self.evaluate_type(to)?) }))
            }
            Kind::FunctionType(parameters, result) => {
                let parameters = parameters.iter().map(|ty| self.evaluate_type(ty)).collect::<Outcome<_>>()?;
                Ok(Value::Type(Type::Function(parameters, Rc::new(self.evaluate_type(result)?))))
            }
            Kind::TensorAccess { variables, extents, array, indices } => {
                self.tensor_access(variables, extents, array, indices)
            }
            Kind::If(condition, then, otherwise) => self.conditional(condition, then, otherwise.as_deref(), wanted),
            Kind::Switch(subject, arms) => self.switch(subject, arms, wanted),
            Kind::Loop(whole) => self.repeat(whole),
            Kind::Block(label, statements) => self.block(label.as_ref(), statements, wanted),
            Kind::Break(..) | Kind::Continue | Kind::Return(_) => self.leave(&expr.kind),
            Kind::Comptime(inner) => self.at_comptime(inner),
        }
    }

    pub fn pointer_to(&mut self, place: Place) -> Outcome {
        let ty = place.ty();
        let (pointer, is_const) = self.address(place)?;
        Ok(Value::Scalar(Type::pointer(ty, is_const), pointer))
    }

    fn assign(&mut self, operator: Option<Operator>, [left, right]: &[Expr; 2]) -> Outcome {
        let place = self.place(left, Purpose::Access)?;
        let wanted = Some(place.ty()).filter(|_| !matches!(operator, Some(Operator::Shl | Operator::Shr)));
        let mut value = self.evaluate_for(right, wanted.as_ref())?;
        if let Some(operator) = operator {
            let old = self.read(place.clone())?;
            value = self.binary(operator, old, value)?;
        }
        self.write(&place, value).map(|()| Value::Void)
    }

    fn structure(&mut self, fields: &[(Option<Name>, Expr)]) -> Outcome {
        let mut values: Vec<(Option<Name>, Value)> = Vec::new();
        for (name, value) in fields {
            if let Some(name) = name.as_ref().filter(|_| values.iter().any(|field| field.0 == *name)) {
                return Err(format!("the field `.{name}` is given twice; remove one"))?;
            }
            values.push((name.clone(), self.evaluate(value)?));
        }
        Ok(Value::Struct(values.into()))
    }

    fn array(&mut self, ty: &Expr, elements: &[Expr]) -> Outcome {
        let ty = self.evaluate_type(ty)?;
        if ty.elements() != elements.len() {
            return Err(format!("a `{ty}` is given {} elements; give it {}", elements.len(), ty.elements()))?;
        }
        let elements =
            elements.iter().map(|element| self.evaluate_as(element, ty.element())).collect::<Outcome<_>>()?;
        Ok(Value::Array(ty, Rc::new(elements)))
    }

    fn array_type(&mut self, lengths: &[Expr], element: &Expr) -> Outcome<Type> {
        let (mut total, mut known) = (1_i128, Vec::new());
        for length in lengths {
            let length = self.at_comptime(length)?.integer()?;
            total = total.saturating_mul(length.max(1));
            if length < 0 || total > MAX_ELEMENTS {
                return Err(format!("an array cannot have the length {length}; keep it within a PE's SRAM"))?;
            }
            known.push(length as u32);
        }
        match self.evaluate_type(element)? {
            _ if known.is_empty() => Err("an array's type needs a length; write it like `[8]f32`".into()),
            Type::Array(..) => Err("an array cannot hold arrays; write the type like `[2, 3]f32`".into()),
            element => Ok(Type::Array(known.into(), Rc::new(element))),
        }
    }
}
