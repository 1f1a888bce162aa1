//! Lowers nodes in order, and keeps what each name stands for. Functions are inlined.

use std::collections::HashMap;

use waferc_ir::{Array, Diagnostic, Location, Value};

use super::proto::{self, Attribute, Function, Graph, Node};
use super::site::{Input, Site};
use super::tensors::{self, Stored};
use super::{Onnx, table};
use crate::emit::{Emitter, Narrow, SMALL, demoted};
use crate::{Result, limits};

/// The tensors of a node's outputs, in order. Those that it does not name may be left out at the end.
pub type Lowered = Result<Vec<Value>>;

#[derive(Clone)]
enum Item {
    Tensor(Value),
    /// Its length is static, so it is only ever a list in the importer.
    Sequence(Vec<Value>),
    /// An input of a function that its caller leaves out.
    Absent,
}

/// What the main graph, or one call of a function, can see.
struct Frame<'m> {
    /// The names of each graph that is open, innermost last.
    scopes: Vec<HashMap<&'m str, Item>>,
    attributes: Vec<(&'m str, &'m Attribute)>,
    opset: Option<i64>,
}

pub struct Lowering<'m> {
    pub model: &'m Onnx,
    pub emit: Emitter,
    pub demote_f64: bool,
    frame: Frame<'m>,
    /// A tensor of a narrow type is held as its wide values. This has the type that the model gives it.
    narrow: HashMap<Value, Narrow>,
    depth: usize,
    operations: usize,
    constant_bytes: usize,
}

impl<'m> Lowering<'m> {
    pub fn new(model: &'m Onnx, emit: Emitter, demote_f64: bool) -> Self {
        let frame = Frame { scopes: vec![HashMap::new()], attributes: Vec::new(), opset: model.opset };
        Self { model, emit, demote_f64, frame, narrow: HashMap::new(), depth: 0, operations: 0, constant_bytes: 0 }
    }

    fn bind(&mut self, name: &'m str, item: Item) {
        self.frame.scopes.last_mut().expect("a frame has a scope").insert(name, item);
    }

    pub fn define(&mut self, name: &'m str, value: Value) {
        self.bind(name, Item::Tensor(value));
    }

    fn item(&self, name: &str) -> Option<&Item> {
        self.frame.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    pub fn tensor(&self, name: &str) -> Option<Value> {
        if let Item::Tensor(value) = self.item(name)? { Some(*value) } else { None }
    }

    pub fn constant(&mut self, stored: Stored) -> Result<Value> {
        let ty = stored.ty()?;
        stored.check()?;
        self.spend_constants(stored.location, tensors::bytes(&ty))?;
        let array = stored.read()?;
        let value = self.emit.constant(if self.demote_f64 { demoted(array) } else { array });
        self.values_of(stored, value)
    }

    /// The values of a stored tensor, given what it stores.
    pub fn values_of(&mut self, stored: Stored, bytes: Value) -> Result<Value> {
        let Some(ty) = tensors::narrow(stored.tensor.element.into()) else { return Ok(bytes) };
        let (whole, mut bits) = (stored.unpacked()?, self.emit.unpack(bytes, ty));
        if self.emit.shape(bits) != whole.shape {
            bits = self.emit.slice_dim(bits, 0, 0, whole.elements());
            bits = self.emit.reshape(bits, &whole.shape);
        }
        Ok(self.widened(bits, ty))
    }

    pub fn widened(&mut self, bits: Value, ty: Narrow) -> Value {
        let values = self.emit.widen(bits, ty);
        self.narrow.insert(values, ty);
        values
    }

    /// The nearest values of a narrow type.
    pub fn rounded(&mut self, values: Value, ty: Narrow, saturates: bool) -> Value {
        let bits = self.emit.narrow(values, ty, saturates);
        self.widened(bits, ty)
    }

    pub fn narrow_input(&self, site: &Site, input: usize) -> Option<Narrow> {
        self.narrow.get(&site.optional(input)?).copied()
    }

    /// The narrow type that an attribute names or, without that, an input has.
    pub fn narrow_result(&self, site: &Site, attribute: &str, input: usize) -> Result<Option<Narrow>> {
        Ok(match site.integer(attribute, 0)? {
            0 => self.narrow_input(site, input),
            code => tensors::narrow(code),
        })
    }

    fn spend_constants(&mut self, location: &Location, bytes: usize) -> Result<()> {
        self.constant_bytes += bytes;
        if self.constant_bytes > limits::CONSTANT_BYTES {
            let cause = format!("the model has more than {} bytes of constants", limits::CONSTANT_BYTES);
            return Err(Diagnostic::new(location, cause, "make large tensors initializers of the main graph"));
        }
        Ok(())
    }

    /// A tensor that a node, or a graph inside it, holds.
    pub fn constant_of(&mut self, site: &Site, name: &str, tensor: &proto::Tensor) -> Result<Value> {
        self.constant(Stored { name, tensor, path: self.model.path.as_deref(), location: &site.location })
    }

    fn site(&self, node: &'m Node) -> Result<Site<'m>> {
        let resolve = |attribute: &'m Attribute| {
            let of_caller = self.frame.attributes.iter().find(|(name, _)| *name == attribute.reference);
            Some((attribute.name.as_str(), if attribute.reference.is_empty() { attribute } else { of_caller?.1 }))
        };
        let mut site = Site {
            node,
            location: Location { op: node.op.as_str().into(), ..self.emit.builder.location.clone() },
            opset: self.frame.opset.unwrap_or(table::NEWEST_OPSET),
            demote_f64: self.demote_f64,
            attributes: node.attributes.iter().filter_map(resolve).collect(),
            inputs: Vec::new(),
        };
        for name in &node.inputs {
            site.inputs.push(match self.item(name).filter(|_| !name.is_empty()) {
                Some(&Item::Tensor(value)) => {
                    let known = if self.emit.is_empty(value) { Some(&[][..]) } else { self.emit.known(value) };
                    Input::Tensor { value, ty: self.emit.tensor(value), known: known.map(<[u64]>::to_vec) }
                }
                Some(Item::Sequence(values)) => Input::Sequence(values.clone()),
                Some(Item::Absent) => Input::Absent,
                None if name.is_empty() => Input::Absent,
                None => return Err(site.malformed(format!("reads `{name}`, which nothing before it gives"))),
            });
        }
        Ok(site)
    }

    pub fn node(&mut self, node: &'m Node) -> Result<()> {
        let site = self.site(node)?;
        self.operations += 1 + site.inputs.iter().map(Input::count).sum::<usize>() / 8 + node.outputs.len() / 8;
        if self.operations.max(self.emit.builder.graph.tensors.len() / 8) > limits::OPERATIONS {
            let cause = format!("takes the model past {} operations, with functions inlined", limits::OPERATIONS);
            return Err(site.refused(cause, "write repeated work as a `Loop` or a `Scan`"));
        }
        self.emit.builder.location = site.location.clone();
        let items = match (self.model.function(node), table::find(&node.qualified())) {
            (Some(function), _) => self.nested(&site, |this| this.call(&site, function))?,
            (None, Some(entry)) => {
                let results = entry.lower(self, &site)?;
                results.iter().try_for_each(|&result| site.admit(&self.emit.shape(result)))?;
                let results = results.into_iter().map(|result| self.folded(result));
                if entry.gives_sequence {
                    vec![Item::Sequence(results.collect())]
                } else {
                    results.map(Item::Tensor).collect()
                }
            }
            (None, None) => return Err(site.malformed("is not supported")),
        };
        if let Some(name) = node.outputs.iter().skip(items.len()).find(|name| !name.is_empty()) {
            return Err(site.malformed(format!("has no output for `{name}`")));
        }
        node.outputs.iter().zip(items).for_each(|(name, item)| self.bind(name, item));
        Ok(())
    }

    /// A constant in place of a small result that is known, so that arithmetic on shapes never reaches the fabric.
    fn folded(&mut self, value: Value) -> Value {
        let Some(bits) = self.emit.known(value).filter(|bits| bits.len() <= SMALL) else { return value };
        let array = Array::from_bits(self.emit.element(value), self.emit.shape(value), bits.iter().copied());
        let constant = self.emit.constant(array);
        self.narrow.extend(self.narrow.get(&value).map(|&ty| (constant, ty)));
        constant
    }

    fn nested<T>(&mut self, site: &Site, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        if self.depth > limits::INLINED_DEPTH {
            let cause = format!("lies more than {} functions and graphs deep", limits::INLINED_DEPTH);
            return Err(site.refused(cause, "recursion cannot be compiled: write it as a `Loop`"));
        }
        let lowered = lower(self)?;
        self.depth -= 1;
        self.emit.builder.location = site.location.clone();
        Ok(lowered)
    }

    fn call(&mut self, site: &Site<'m>, function: &'m Function) -> Result<Vec<Item>> {
        site.require(site.inputs.len() <= function.inputs.len(), "has more inputs than its function")?;
        let given = |(name, input): (&'m String, &String)| Some((name.as_str(), self.item(input)?.clone()));
        let present = function.inputs.iter().zip(&site.node.inputs).filter(|(_, input)| !input.is_empty());
        let scope: HashMap<_, _> = present.filter_map(given).collect();
        let absent: Vec<_> = function.inputs.iter().filter(|name| !scope.contains_key(name.as_str())).collect();
        let defaults = function.defaults.iter().map(|default| (default.name.as_str(), default));
        let frame = Frame {
            scopes: vec![scope],
            attributes: site.attributes.iter().copied().chain(defaults).collect(),
            opset: proto::standard_opset(&function.opsets).or(self.frame.opset),
        };
        let caller = std::mem::replace(&mut self.frame, frame);
        absent.into_iter().for_each(|name| self.bind(name, Item::Absent));
        function.nodes.iter().try_for_each(|node| self.node(node))?;
        let output = |name: &String| {
            self.item(name).cloned().ok_or_else(|| site.malformed(format!("has a body that does not give `{name}`")))
        };
        let items = function.outputs.iter().map(output).collect();
        self.frame = caller;
        items
    }

    /// Lowers a graph that is an attribute of `site` into the open block.
    pub fn graph(&mut self, site: &Site, graph: &'m Graph, arguments: &[Value]) -> Lowered {
        let (takes, given) = (graph.inputs.len(), arguments.len());
        site.require(takes == given, &format!("gives {given} values to a graph that takes {takes}"))?;
        self.nested(site, |this| {
            this.frame.scopes.push(HashMap::new());
            graph.inputs.iter().zip(arguments).for_each(|(input, &value)| this.define(&input.name, value));
            for tensor in &graph.initializers {
                let value = this.constant_of(site, &tensor.name, tensor)?;
                this.define(&tensor.name, value);
            }
            graph.nodes.iter().try_for_each(|node| this.node(node))?;
            let output = |output: &proto::Declaration| {
                let cause = format!("has a graph that does not give `{}` as a tensor", output.name);
                this.tensor(&output.name)
                    .ok_or_else(|| site.refused(cause, "pass tensors, and no sequences, out of it"))
            };
            let results = graph.outputs.iter().map(output).collect();
            this.frame.scopes.pop();
            results
        })
    }
}
