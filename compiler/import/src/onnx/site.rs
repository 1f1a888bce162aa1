//! One node as its lowering sees it: its inputs and attributes, each checked as it is read.

use std::fmt::Display;

use waferc_ir::{Diagnostic, Element, Location, Tensor, Value};

use super::EXPORT_AGAIN;
use super::proto::{Attribute, Graph, Kind, Node};
use super::tensors::{self, TYPES};
use crate::classes::working;
use crate::dims::distinct;
use crate::emit::{float_of, integer_of};
use crate::{DEMOTE, Result, limits};

pub enum Input {
    Absent,
    /// `known` has the bits of each element, if they follow from constants and shapes.
    Tensor {
        value: Value,
        ty: Tensor,
        known: Option<Vec<u64>>,
    },
    Sequence(Vec<Value>),
}

impl Input {
    /// How many tensors it stands for.
    pub fn count(&self) -> usize {
        if let Self::Sequence(values) = self { values.len() } else { 1 }
    }
}

pub struct Site<'m> {
    pub node: &'m Node,
    pub location: Location,
    pub opset: i64,
    pub demote_f64: bool,
    pub attributes: Vec<(&'m str, &'m Attribute)>,
    pub inputs: Vec<Input>,
}

/// Faults.
impl Site<'_> {
    /// `fault` continues a sentence that opens with the node.
    pub fn refused(&self, fault: impl Display, remedy: &str) -> Diagnostic {
        let Node { op, name, .. } = self.node;
        let node = if name.is_empty() { format!("`{op}`") } else { format!("`{op}` (node `{name}`)") };
        Diagnostic::new(&self.location, format!("{node} {fault}"), remedy)
    }

    /// The node breaks a rule of ONNX.
    pub fn malformed(&self, fault: impl Display) -> Diagnostic {
        self.refused(fault, EXPORT_AGAIN)
    }

    pub fn unsupported(&self, what: impl Display) -> Diagnostic {
        self.refused(format!("is not supported with {what}"), "give the model as it was before it was optimised")
    }

    pub fn invalid(&self, attribute: &str) -> Diagnostic {
        self.malformed(format!("lacks a valid `{attribute}`"))
    }

    pub fn require(&self, holds: bool, fault: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.malformed(fault)) }
    }

    /// Requires something of the inputs' types and shapes, which the message then lists.
    pub fn fits(&self, holds: bool) -> Result<()> {
        if holds { Ok(()) } else { Err(self.misfit()) }
    }

    pub fn misfit(&self) -> Diagnostic {
        let types: Vec<_> = self.types().map(Tensor::to_string).collect();
        let remedy = "check the sizes of the model's inputs, or export it again";
        self.refused(format!("cannot take ({})", types.join(", ")), remedy)
    }

    /// Refuses an operator as it was before this opset.
    pub fn since(&self, opset: i64) -> Result<()> {
        let old =
            || self.refused(format!("of opset {} is not supported", self.opset), "export for an opset from 11 on");
        if self.opset < opset { Err(old()) } else { Ok(()) }
    }

    pub fn admit(&self, shape: &[usize]) -> Result<()> {
        if limits::admits(shape) { Ok(()) } else { Err(self.refused(format!("needs {shape:?}"), limits::TENSORS)) }
    }
}

/// Inputs and outputs.
impl Site<'_> {
    pub fn optional(&self, at: usize) -> Option<Value> {
        if let Input::Tensor { value, .. } = self.inputs.get(at)? { Some(*value) } else { None }
    }

    fn lacks(&self, at: usize) -> Diagnostic {
        self.malformed(format!("lacks a tensor as its input {at}"))
    }

    pub fn input(&self, at: usize) -> Result<Value> {
        self.optional(at).ok_or_else(|| self.lacks(at))
    }

    /// The first N inputs.
    pub fn first<const N: usize>(&self) -> Result<[Value; N]> {
        let values: Vec<_> = (0..N).map(|at| self.input(at)).collect::<Result<_>>()?;
        Ok(std::array::from_fn(|at| values[at]))
    }

    /// Every input from `first` on.
    pub fn rest(&self, first: usize) -> Result<Vec<Value>> {
        (first..self.inputs.len()).map(|at| self.input(at)).collect()
    }

    pub fn sequence(&self, at: usize) -> Result<&[Value]> {
        let Some(Input::Sequence(values)) = self.inputs.get(at) else { return Err(self.malformed("needs a sequence")) };
        Ok(values)
    }

    pub fn ty(&self, at: usize) -> Result<&Tensor> {
        if let Some(Input::Tensor { ty, .. }) = self.inputs.get(at) { Ok(ty) } else { Err(self.lacks(at)) }
    }

    pub fn shape(&self, at: usize) -> Result<&[usize]> {
        Ok(&self.ty(at)?.shape)
    }

    pub fn types(&self) -> impl Iterator<Item = &Tensor> {
        self.inputs.iter().filter_map(|input| if let Input::Tensor { ty, .. } = input { Some(ty) } else { None })
    }

    /// Requires those of these inputs that are present to share an element type.
    pub fn one_type(&self, inputs: impl IntoIterator<Item = usize>) -> Result<()> {
        let present = inputs.into_iter().filter(|&at| self.optional(at).is_some());
        let elements: Vec<_> = present.map(|at| Ok(self.ty(at)?.element)).collect::<Result<_>>()?;
        self.fits(elements.windows(2).all(|pair| pair[0] == pair[1]))
    }

    /// Refuses the inputs from one on, which the operator has and waferc does not.
    pub fn no_inputs_from(&self, first: usize) -> Result<()> {
        let given = (first..self.inputs.len()).find(|&at| self.optional(at).is_some());
        given.map_or(Ok(()), |at| Err(self.unsupported(format!("the input `{}`", self.node.inputs[at]))))
    }

    pub fn wants(&self, output: usize) -> bool {
        self.node.outputs.get(output).is_some_and(|name| !name.is_empty())
    }

    pub fn known(&self, at: usize) -> Option<&[u64]> {
        if let Input::Tensor { known, .. } = self.inputs.get(at)? { known.as_deref() } else { None }
    }

    /// The elements of an input that decides a shape.
    fn constant(&self, at: usize) -> Result<(&[u64], Element)> {
        let element = self.ty(at)?.element;
        let dynamic = || {
            let remedy = "shapes are static: export the model with that value fixed, or make it an initializer";
            self.refused(format!("needs `{}` to follow from constants and shapes", self.node.inputs[at]), remedy)
        };
        Ok((self.known(at).ok_or_else(dynamic)?, element))
    }

    pub fn constant_integers(&self, at: usize) -> Result<Vec<i64>> {
        let (bits, element) = self.constant(at)?;
        self.fits(!element.is_float() && element != Element::C64)?;
        Ok(bits.iter().map(|&bits| integer_of(bits, element).try_into().unwrap_or(i64::MAX)).collect())
    }

    pub fn constant_numbers(&self, at: usize) -> Result<Vec<f64>> {
        let (bits, element) = self.constant(at)?;
        Ok(bits.iter().map(|&bits| float_of(bits, element).unwrap_or(integer_of(bits, element) as f64)).collect())
    }

    /// The one item of a list that came from an input.
    pub fn single<T: Copy>(&self, items: Vec<T>) -> Result<T> {
        if let [only] = items[..] { Ok(only) } else { Err(self.misfit()) }
    }

    /// Integers that were an attribute in earlier opsets, and are an input in later ones.
    pub fn listed(&self, name: &str, input: usize) -> Result<Option<Vec<i64>>> {
        match self.optional(input) {
            Some(_) => self.constant_integers(input).map(Some),
            None => Ok(self.integers(name)?.map(<[i64]>::to_vec)),
        }
    }

    pub fn sizes(&self, values: &[i64]) -> Result<Vec<usize>> {
        let size = |&value: &i64| usize::try_from(value).ok().filter(|&size| size < limits::DIMENSION);
        let sizes: Option<_> = values.iter().map(size).collect();
        sizes.ok_or_else(|| self.refused(format!("has the sizes {values:?}"), limits::TENSORS))
    }

    /// A dimension, which counts from the end if it is negative.
    pub fn dim(&self, axis: i64, rank: usize) -> Result<usize> {
        let inside = (-(rank as i64)..rank as i64).contains(&axis);
        self.require(inside, &format!("names the axis {axis} of a tensor that has {rank}"))?;
        Ok(axis.rem_euclid(rank as i64) as usize)
    }

    pub fn dims(&self, axes: &[i64], rank: usize) -> Result<Vec<usize>> {
        let dims: Vec<_> = axes.iter().map(|&axis| self.dim(axis, rank)).collect::<Result<_>>()?;
        self.require(distinct(&dims, rank), "names an axis twice")?;
        Ok(dims)
    }
}

/// Attributes. Without a default, one is required.
impl<'m> Site<'m> {
    /// Refuses these flags, if they are set.
    pub fn no_flags(&self, names: &[&str]) -> Result<()> {
        names.iter().try_for_each(|name| {
            if self.flag(name, false)? { Err(self.unsupported(format!("`{name}`"))) } else { Ok(()) }
        })
    }

    pub fn attribute(&self, name: &str, kind: Kind) -> Result<Option<&'m Attribute>> {
        match self.attributes.iter().find(|attribute| attribute.0 == name) {
            Some((_, attribute)) if attribute.kind != kind as i32 => Err(self.invalid(name)),
            found => Ok(found.map(|found| found.1)),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.attributes.iter().any(|attribute| attribute.0 == name)
    }

    pub fn integer(&self, name: &str, default: impl Into<Option<i64>>) -> Result<i64> {
        let given = self.attribute(name, Kind::Integer)?.map(|attribute| attribute.integer);
        given.or(default.into()).ok_or_else(|| self.invalid(name))
    }

    pub fn flag(&self, name: &str, default: bool) -> Result<bool> {
        Ok(self.integer(name, i64::from(default))? != 0)
    }

    /// A count from 1 up.
    pub fn count(&self, name: &str, default: impl Into<Option<i64>>) -> Result<usize> {
        let count = usize::try_from(self.integer(name, default)?).ok();
        count.filter(|count| (1..limits::DIMENSION).contains(count)).ok_or_else(|| self.invalid(name))
    }

    /// An attribute is an f32, and so is its default.
    pub fn float(&self, name: &str, default: f64) -> Result<f64> {
        Ok(self.attribute(name, Kind::Float)?.map_or(default as f32, |attribute| attribute.float).into())
    }

    pub fn integers(&self, name: &str) -> Result<Option<&'m [i64]>> {
        Ok(self.attribute(name, Kind::Integers)?.map(|attribute| &attribute.integers[..]))
    }

    /// So many sizes, none under `least`, which is also the default.
    pub fn each(&self, name: &str, count: usize, least: usize) -> Result<Vec<usize>> {
        let sizes = self.integers(name)?.map_or(Ok(vec![least; count]), |values| self.sizes(values))?;
        if sizes.len() == count && sizes.iter().all(|&size| size >= least) {
            Ok(sizes)
        } else {
            Err(self.invalid(name))
        }
    }

    pub fn text(&self, name: &str) -> Result<Option<&'m str>> {
        let text = |attribute: &'m Attribute| str::from_utf8(&attribute.text).map_err(|_| self.invalid(name));
        self.attribute(name, Kind::Text)?.map(text).transpose()
    }

    /// One of these words, of which the first is the default.
    pub fn choice(&self, name: &str, words: &[&'static str]) -> Result<&'static str> {
        let given = self.text(name)?.unwrap_or(words[0]);
        let remedy = format!("use one of {}", words.join(", "));
        let unknown = || self.refused(format!("has the `{name}` {given}, which is not supported"), &remedy);
        words.iter().copied().find(|&word| word == given).ok_or_else(unknown)
    }

    pub fn graph(&self, name: &str) -> Result<&'m Graph> {
        self.attribute(name, Kind::Graph)?.and_then(|it| it.graph.as_deref()).ok_or_else(|| self.invalid(name))
    }

    /// The `axis` of the first input.
    pub fn axis(&self, default: impl Into<Option<i64>>) -> Result<usize> {
        self.dim(self.integer("axis", default)?, self.shape(0)?.len())
    }

    /// The type in which a formula on its inputs is computed.
    pub fn working(&self) -> Element {
        working((0..self.inputs.len()).filter_map(|at| Some(self.ty(at).ok()?.element)))
    }

    /// Refuses f64, for an operator that is computed in f32.
    pub fn no_f64(&self) -> Result<()> {
        if self.working() == Element::F64 { Err(self.refused("is not supported in f64", DEMOTE)) } else { Ok(()) }
    }

    /// The element type that an attribute names, if it is there and not zero.
    pub fn element(&self, name: &str) -> Result<Option<Element>> {
        match (self.integer(name, 0)?, tensors::element(self.integer(name, 0)?)) {
            (0, _) => Ok(None),
            (code, _) if let Some(ty) = tensors::narrow(code) => {
                Err(self.refused(format!("cannot give the type {}", ty.name), "make a wider type, and `Cast` it"))
            }
            (_, Ok(Element::F64)) if self.demote_f64 => Ok(Some(Element::F32)),
            (_, Ok(element)) => Ok(Some(element)),
            (_, Err(name)) => Err(self.refused(format!("gives the type {name}, which is not supported"), TYPES)),
        }
    }
}
