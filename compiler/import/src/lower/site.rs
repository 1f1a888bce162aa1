//! One operation as a lowering sees it. Every integer that it hands out is under 2^31 in size.

use std::collections::BTreeMap;
use std::fmt::Display;

use waferc_ir::{Diagnostic, Element, Location, Tensor, Value};

use crate::dims::distinct;
use crate::emit::integer_of;
use crate::syntax::{Attribute, Attributes, Operation, Region, Type};
use crate::{DEMOTE, Result, limits};

#[derive(Clone)]
pub struct Site<'m> {
    pub operation: &'m Operation<'m>,
    pub location: &'m Location,
    pub attributes: &'m Attributes<'m>,
    pub resources: &'m BTreeMap<String, &'m str>,
    pub operands: Vec<Value>,
    /// The types of the operands.
    pub inputs: Vec<Tensor>,
    /// The types that the text declares.
    pub results: Vec<Tensor>,
}

static NO_ATTRIBUTES: Attributes<'static> = Attributes::new();

impl<'m> Site<'m> {
    /// The operation breaks a rule of StableHLO. `fault` continues a sentence that opens with its name.
    pub fn malformed(&self, fault: impl Display) -> Diagnostic {
        self.refused(fault, "correct the text, or export the program again")
    }

    pub fn refused(&self, fault: impl Display, remedy: &str) -> Diagnostic {
        Diagnostic::new(self.location, format!("`{}` {fault}", self.location.op), remedy)
    }

    pub fn require(&self, holds: bool, fault: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.malformed(fault)) }
    }

    /// Refuses f64, for an operation that is computed in f32.
    pub fn no_f64(&self) -> Result<()> {
        if self.inputs.iter().chain(&self.results).all(|tensor| tensor.element != Element::F64) {
            return Ok(());
        }
        let target = self.text("call_target_name").map_or(String::new(), |target| format!("to `@{target}` "));
        Err(self.refused(format!("{target}is not supported in f64"), DEMOTE))
    }

    /// Refuses a tensor on the way to the results that is over the limits.
    pub fn admit(&self, shape: &[usize]) -> Result<()> {
        let fault = || format!("needs a tensor of shape {shape:?}, but {}", limits::TENSORS);
        if limits::admits(shape) { Ok(()) } else { Err(self.refused(fault(), "divide the tensor into parts")) }
    }

    pub fn operands<const N: usize>(&self) -> Result<[Value; N]> {
        let fault = |_| self.malformed(format!("takes {N} operands, not {}", self.operands.len()));
        self.operands[..].try_into().map_err(fault)
    }

    pub fn result(&self) -> Result<&Tensor> {
        self.require(self.results.len() == 1, "must have one result")?;
        Ok(&self.results[0])
    }

    pub fn region(&self, number: usize) -> Result<&'m Region<'m>> {
        self.operation.regions.get(number).ok_or_else(|| self.malformed("lacks a body"))
    }

    /// The shape that these operands share; there is at least one.
    pub fn common_shape(&self, operands: std::ops::Range<usize>) -> Result<&[usize]> {
        let inputs = self.inputs.get(operands).filter(|inputs| !inputs.is_empty());
        let inputs = inputs.ok_or_else(|| self.malformed("has too few operands"))?;
        self.require(inputs.iter().all(|input| input.shape == inputs[0].shape), "has operands of different shapes")?;
        Ok(&inputs[0].shape)
    }

    /// This site with the fields of one attribute, if it is there, for its attributes.
    pub fn within(&self, name: &str) -> Self {
        let fields =
            if let Some(Attribute::Fields(fields)) = self.attributes.get(name) { fields } else { &NO_ATTRIBUTES };
        Self { attributes: fields, ..self.clone() }
    }

    pub fn invalid(&self, name: &str) -> Diagnostic {
        let fault = if self.attributes.contains_key(name) { "has an invalid" } else { "lacks the attribute" };
        self.malformed(format!("{fault} `{name}`"))
    }

    pub fn text(&self, name: &str) -> Result<&'m str> {
        match self.attributes.get(name) {
            Some(Attribute::Text(text) | Attribute::Symbol(text)) => Ok(text),
            _ => Err(self.invalid(name)),
        }
    }

    /// The one function that a custom call names.
    pub fn called(attributes: &'m Attributes) -> Option<&'m str> {
        match attributes.get("called_computations") {
            Some(Attribute::List(names)) => {
                if let [Attribute::Symbol(name)] = &names[..] {
                    Some(name)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    pub fn flag(&self, name: &str) -> bool {
        matches!(self.attributes.get(name), Some(Attribute::Bool(true) | Attribute::Integer(1)))
    }

    pub fn float(&self, name: &str) -> Result<f64> {
        match self.attributes.get(name) {
            Some(&Attribute::Float(value)) => Ok(value),
            _ => Err(self.invalid(name)),
        }
    }

    /// A number, or a list or a tensor of them, flattened. An attribute that is absent is an empty list.
    pub fn integers(&self, name: &str) -> Result<Vec<i64>> {
        let Some(attribute) = self.attributes.get(name) else { return Ok(Vec::new()) };
        let small = |values: &Vec<i64>| values.iter().all(|value| value.unsigned_abs() < limits::DIMENSION as u64);
        self.flattened(attribute).filter(small).ok_or_else(|| self.invalid(name))
    }

    fn flattened(&self, attribute: &Attribute) -> Option<Vec<i64>> {
        match attribute {
            Attribute::Integer(value) => Some(vec![*value]),
            Attribute::Bool(value) => Some(vec![i64::from(*value)]),
            Attribute::List(items) => {
                Some(items.iter().map(|item| self.flattened(item)).collect::<Option<Vec<_>>>()?.concat())
            }
            Attribute::Dense(dense) => {
                let Type::Tensor(ty) = &dense.ty else { return None };
                let count = Some(ty.shape.iter().product()).filter(|&count| count <= 2 * limits::DEVICES)?;
                let array =
                    dense.decode(self.resources, self.location).ok().filter(|array| !array.element.is_float())?;
                let values: Vec<_> = array.bits().map(|bits| integer_of(bits, array.element) as i64).collect();
                Some(values.into_iter().cycle().take(count).collect())
            }
            _ => None,
        }
    }

    /// As [`integers`](Self::integers), none of them negative.
    pub fn sizes(&self, name: &str) -> Result<Vec<usize>> {
        self.integers(name)?.into_iter().map(|value| usize::try_from(value).map_err(|_| self.invalid(name))).collect()
    }

    /// Exactly `count` integers, none under `least`. If the attribute is absent, they are all `default`.
    pub fn each(&self, name: &str, count: usize, least: i64, default: Option<i64>) -> Result<Vec<i64>> {
        let values = match (self.integers(name)?, default) {
            (values, Some(default)) if values.is_empty() => vec![default; count],
            (values, _) => values,
        };
        let valid = values.len() == count && values.iter().all(|&value| value >= least);
        if valid { Ok(values) } else { Err(self.invalid(name)) }
    }

    /// As [`each`](Self::each), for sizes.
    pub fn each_size(&self, name: &str, count: usize, least: u32, default: Option<i64>) -> Result<Vec<usize>> {
        Ok(self.each(name, count, least.into(), default)?.into_iter().map(|value| value as usize).collect())
    }

    pub fn size(&self, name: &str, least: u32, default: Option<i64>) -> Result<usize> {
        Ok(self.each_size(name, 1, least, default)?[0])
    }

    /// Distinct dimensions of a tensor of this rank.
    pub fn dims(&self, name: &str, rank: usize) -> Result<Vec<usize>> {
        Some(self.sizes(name)?).filter(|dims| distinct(dims, rank)).ok_or_else(|| self.invalid(name))
    }

    pub fn dim(&self, name: &str, rank: usize) -> Result<usize> {
        Some(self.size(name, 0, None)?).filter(|&dim| dim < rank).ok_or_else(|| self.invalid(name))
    }
}
