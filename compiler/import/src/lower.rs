//! Checks StableHLO operations against the specification, and says what each means in `prim`.
//!
//! Calls are inlined and tuples flattened; a token is a tuple of nothing. A lowering checks whatever it relies on
//! before it emits, and its results are then held against the types that the text declares.

mod collectives;
mod contraction;
mod control;
mod custom;
mod devices;
mod elementwise;
mod entry;
mod indexing;
mod linear;
mod narrow;
mod numerical;
mod reduction;
mod shapes;
mod site;
mod survey;
mod table;

pub use entry::{entry, program};
pub use survey::survey;
pub use table::knows;

use waferc_ir::{Body, Diagnostic, Element, Location, Tensor, Value};

use crate::emit::Emitter;
use crate::syntax::{Function, Module, Operation, Region, Type, ValueId};
use crate::{Kernels, Result, limits};
use devices::Devices;
use site::Site;

/// The results of a lowering: the tensors of all the operation's results, in order.
type Lowered = Result<Vec<Value>>;

struct Lowering<'m> {
    module: &'m Module<'m>,
    kernels: Kernels<'m>,
    emit: Emitter,
    demote_f64: bool,
    function: &'m Function<'m>,
    /// The tensors of each of the function's values.
    frame: Vec<Vec<Value>>,
    /// Set inside a computation that each device runs for itself.
    devices: Option<Devices>,
    depth: usize,
    operations: usize,
    constant_bytes: usize,
}

/// How many tensors hold a value of this type.
fn tensor_count(ty: &Type) -> usize {
    ty.leaves().into_iter().filter(|leaf| matches!(leaf, Type::Tensor(_))).count()
}

fn list(tensors: &[Tensor]) -> String {
    format!("({})", tensors.iter().map(Tensor::to_string).collect::<Vec<_>>().join(", "))
}

impl<'m> Lowering<'m> {
    /// The tensors that hold a value of this type. The survey has refused complex128 unless it is to be demoted.
    fn tensors_of(&self, ty: &Type) -> Vec<Tensor> {
        let held = |element| if element == Element::F64 && self.demote_f64 { Element::F32 } else { element };
        let tensor = |leaf: &Type| match leaf {
            Type::Tensor(ty) => Some(Tensor::new(held(ty.element), ty.shape.clone())),
            _ => None,
        };
        ty.leaves().into_iter().filter_map(tensor).collect()
    }

    fn declared(&self, values: &[ValueId]) -> Vec<Tensor> {
        values.iter().flat_map(|&value| self.tensors_of(&self.function.values[value])).collect()
    }

    fn read(&self, values: &[ValueId]) -> Vec<Value> {
        values.iter().flat_map(|&value| &self.frame[value]).copied().collect()
    }

    /// Gives `names` these tensors, which must be of their types. `what` opens the complaint if they are not.
    fn bind(&mut self, names: &[ValueId], tensors: &[Value], site: &Site, what: &str) -> Result<()> {
        let (declared, actual) = (self.declared(names), self.emit.tensors(tensors));
        if declared != actual {
            return Err(site.malformed(format!("{what} {}, but {} is declared", list(&actual), list(&declared))));
        }
        let mut tensors = tensors.iter().copied();
        for &name in names {
            self.frame[name] = tensors.by_ref().take(tensor_count(&self.function.values[name])).collect();
        }
        Ok(())
    }

    /// Lowers a region of `site` into the open block.
    fn region(&mut self, site: &Site, region: &'m Region<'m>, arguments: &[Value]) -> Lowered {
        let returned = region.returned().ok_or_else(|| site.malformed("has a body that does not end in a return"))?;
        self.depth += 1;
        if self.depth > limits::INLINED_DEPTH {
            let cause = format!("lies more than {} calls and regions deep", limits::INLINED_DEPTH);
            return Err(site.refused(cause, "recursion cannot be compiled: write it as a loop"));
        }
        self.bind(&region.params, arguments, site, "passes its body")?;
        for operation in &region.operations[..region.operations.len() - 1] {
            self.operation(operation)?;
        }
        self.depth -= 1;
        let source = self.emit.builder.location.source.clone();
        self.emit.builder.location = Location { source, ..site.location.clone() };
        Ok(self.read(returned))
    }

    fn call(&mut self, site: &Site, name: &str, arguments: &[Value]) -> Lowered {
        let function = self.module.functions.get(name);
        let Some((function, body)) = function.and_then(|function| Some((function, function.body.as_ref()?))) else {
            return Err(site.refused(format!("calls `@{name}`, which has no body here"), "export the whole module"));
        };
        let caller = std::mem::replace(&mut self.function, function);
        let frame = std::mem::replace(&mut self.frame, vec![Vec::new(); function.values.len()]);
        let params = body.params.iter().map(|&param| &function.values[param]);
        let arguments = devices::annotated_each(self, site, arguments, params, &function.annotations[0])?;
        let results = self.region(site, body, &arguments)?;
        let results = devices::annotated_each(self, site, &results, function.results.iter(), &function.annotations[1])?;
        (self.function, self.frame) = (caller, frame);
        Ok(results)
    }

    fn site(&self, operation: &'m Operation<'m>) -> Site<'m> {
        let operands = self.read(&operation.operands);
        Site {
            operation,
            location: &operation.location,
            attributes: &operation.attributes,
            resources: &self.module.resources,
            inputs: self.emit.tensors(&operands),
            operands,
            results: self.declared(&operation.results),
        }
    }

    fn operation(&mut self, operation: &'m Operation<'m>) -> Result<()> {
        let site = self.site(operation);
        self.operations += 1 + site.operands.len() / 8 + site.results.len() / 8;
        if self.operations > limits::OPERATIONS {
            let cause = format!("the program has more than {} operations once calls are inlined", limits::OPERATIONS);
            return Err(Diagnostic::new(site.location, cause, "write repeated work as a loop, such as `lax.scan`"));
        }
        // One that names no source has that of the call, or of the operation, that it lies in.
        let outer = self.emit.builder.location.source.clone();
        let source = self.module.sources.resolve(operation.source).map_or_else(|| outer.clone(), Into::into);
        self.emit.builder.location = Location { source, ..operation.location.clone() };
        let entry = table::find(operation.name()).ok_or_else(|| site.malformed("must come last in its body"))?;
        let results = narrow::lower(self, entry, &site)?;
        let results = devices::annotated(self, &site, results, &operation.attributes)?;
        self.emit.builder.location.source = outer;
        self.bind(&operation.results, &results, &site, "gives")
    }

    fn spend_constants(&mut self, site: &Site, bytes: usize) -> Result<()> {
        self.constant_bytes += bytes;
        if self.constant_bytes > limits::CONSTANT_BYTES {
            let cause = format!("the program has more than {} bytes of constants", limits::CONSTANT_BYTES);
            return Err(Diagnostic::new(site.location, cause, "pass large tensors as arguments"));
        }
        Ok(())
    }

    /// A region on tensors of rank 0, as scalar code.
    fn scalar_region(&mut self, site: &Site<'m>, number: usize) -> Result<Body> {
        let region = site.region(number)?;
        self.scalar_code(site, &self.declared(&region.params), |this, arguments| this.region(site, region, arguments))
    }

    fn scalar_code(
        &mut self,
        site: &Site,
        params: &[Tensor],
        lower: impl FnOnce(&mut Self, &[Value]) -> Lowered,
    ) -> Result<Body> {
        let (outer, arguments) = self.emit.open(params);
        let results = lower(self, &arguments)?;
        let scalars = arguments.iter().chain(&results).all(|&value| self.emit.rank(value) == 0);
        let block = self.emit.close(outer, &results);
        site.require(scalars, "has a body that does not take and give tensors of rank 0")?;
        self.emit.flatten(&block).map_err(|inner| {
            let cause = format!("has a body that is more than arithmetic on its own parameters (line {})", inner.line);
            site.refused(cause, "use only elementwise operations and constants in it")
        })
    }

    /// A scalar region that takes two sets of `count` values to one.
    fn operator(&mut self, site: &Site<'m>, number: usize, count: usize) -> Result<Body> {
        let operator = self.scalar_region(site, number)?;
        let closed = operator.results.len() == count && operator.params().eq(operator.result_elements().repeat(2));
        site.require(closed, &format!("needs a body that takes two sets of {count} values and gives one"))?;
        Ok(operator)
    }
}
