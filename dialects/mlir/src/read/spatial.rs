//! A hand-written kernel. Locals are numbered as they are defined.

mod calls;
mod literals;

use std::borrow::Cow;

use melior::ir::attribute::TypeAttribute;
use melior::ir::operation::OperationLike;
use melior::ir::{self as mlir, BlockLike, BlockRef, RegionLike, ValueLike};
use rustc_hash::FxHashMap;
use waferc_fabric::isa::LaneOp;
use waferc_ir::spatial::{Action, Function, Index, Local, Memory, Named, Net, Reach, Role, Scope, Spatial, Statement};
use waferc_ir::{Diagnostic, Element, Tensor};

use self::literals::Literal;
use super::item::{Item, items};
use super::scalar::identity;
use super::{Read, Reader};
use crate::expand::LITERAL_OP;
use crate::{HANDLE, LANGUAGE};

struct KernelReader<'c, 'a, 'r> {
    reader: &'r mut Reader<'c>,
    handle: Option<mlir::Type<'c>>,
    locals: Vec<Option<Element>>,
    names: FxHashMap<usize, Local>,
    /// The type of the elements of each buffer, view and splat.
    elements: FxHashMap<Local, Element>,
    /// The handles that are literals.
    literals: FxHashMap<Local, Literal>,
    functions: FxHashMap<Cow<'c, str>, Item<'c, 'a>>,
    /// The functions whose bodies are being read, and the ops that have been read in such bodies.
    calls: Vec<Cow<'c, str>>,
    copied: usize,
    /// The scopes that are being read.
    depth: usize,
}

/// Reads the one kernel that a module or a call holds.
pub fn read<'c>(reader: &mut Reader<'c>, holder: Item<'c, '_>) -> Read<Spatial> {
    let (functions, others): (Vec<_>, Vec<_>) = holder.items()?.partition(|item| item.name() == "func.func");
    let item = match others[..] {
        [only] if only.name() == "fabric.kernel" => only,
        _ => {
            let odd = others.iter().find(|item| item.name() != "fabric.kernel").or(others.last()).unwrap_or(&holder);
            let cause = "expected one `fabric.kernel`, and nothing else but functions";
            return Err(Diagnostic::new(&odd.location(), cause, LANGUAGE));
        }
    };
    let functions = functions.into_iter().map(|it| Ok((it.text("sym_name")?, it))).collect::<Read<_>>()?;
    let (locals, names, elements, literals, calls, copied, depth) = Default::default();
    let handle = mlir::Type::parse(reader.mlir, HANDLE);
    let mut this = KernelReader { reader, handle, locals, names, elements, literals, functions, calls, copied, depth };
    let body = this.scope(item, item.only(&[])?.block()?)?;
    let (name, size, corner) =
        (item.text("label")?.into_owned(), item.tuple("size")?, item.maybe("corner", Item::tuple)?);
    Ok(Spatial { name, location: item.location(), size, corner, body, locals: this.locals })
}

impl<'c, 'a> KernelReader<'c, 'a, '_> {
    fn fresh(&mut self, element: Option<Element>) -> Local {
        self.locals.push(element);
        Local(self.locals.len() - 1)
    }

    fn define(&mut self, item: Item, value: mlir::Value<'c, '_>) -> Read<Local> {
        let typed = value.r#type();
        let element = self.reader.element(item, typed).ok();
        let element = element.filter(|element| element.bytes() <= 4);
        if element.is_none() && Some(typed) != self.handle {
            let remedy = "use i1, i8, i16, i32, f16, bf16 or f32; indices are i32, so a loop needs `: i32`";
            return Err(Diagnostic::new(&item.location(), format!("a register cannot hold `{typed}`"), remedy));
        }
        let local = self.fresh(element);
        self.names.insert(identity(value), local);
        Ok(local)
    }

    fn scope(&mut self, owner: Item, block: BlockRef<'c, 'a>) -> Read<Scope> {
        let params = (0..block.argument_count()).flat_map(|at| block.argument(at));
        let params = params.map(|param| self.define(owner, param.into())).collect::<Read<_>>()?;
        let mut scope = Scope { params, ..Scope::default() };
        self.depth += 1;
        scope.results = self.statements(block, &mut scope)?;
        self.depth -= 1;
        Ok(scope)
    }

    /// Adds the statements of a block to `scope`, and returns what the block ends with.
    fn statements(&mut self, block: BlockRef<'c, 'a>, scope: &mut Scope) -> Read<Vec<Local>> {
        for item in items(block) {
            let is_literal = item.name() == LITERAL_OP.0 && item.has(LITERAL_OP.1);
            item.only(if is_literal { &[LITERAL_OP.1] } else { &[] })?;
            self.copied += usize::from(!self.calls.is_empty());
            let operands = item.0.operands().map(|operand| self.names.get(&identity(operand)).copied());
            let mut operands =
                operands.collect::<Option<Vec<_>>>().ok_or_else(|| item.fault("an operand is not defined"))?;
            if matches!(item.name(), "scf.yield" | "scf.condition" | "func.return") {
                return Ok(operands);
            } else if item.name() == "func.call" {
                self.call(item, &operands, scope)?;
                continue;
            }
            let results: Vec<_> =
                item.0.results().map(|result| self.define(item, result.into())).collect::<Read<_>>()?;
            if is_literal {
                self.literal(item, &results, scope)?;
                continue;
            }
            let action = self.action(item, &results)?;
            operands.rotate_left(matches!(action, Action::Fold(_)).into());
            self.splat_literals(&action, &mut operands, scope)?;
            let element = match &action {
                Action::Memory(memory) => Some(memory.tensor.element),
                Action::View(_) => self.elements.get(&operands[0]).copied(),
                Action::Splat => self.locals[operands[0].0],
                _ => None,
            };
            self.elements.extend(results.first().copied().zip(element));
            // An `scf.if` without an `else` has a region with no block.
            let regions = (0..item.0.region_count()).flat_map(|at| item.0.region(at));
            let blocks = regions.filter(|_| !matches!(action, Action::Channel(_))).map(|region| region.first_block());
            let scopes = blocks.map(|block| block.map_or(Ok(Scope::default()), |block| self.scope(item, block)));
            let scopes = scopes.collect::<Read<_>>()?;
            scope.statements.push(Statement {
                action,
                operands,
                results,
                scopes,
                location: self.reader.location(item),
            });
        }
        Ok(Vec::new())
    }

    fn action(&mut self, item: Item<'c, '_>, results: &[Local]) -> Read<Action> {
        let lane = || {
            let word = item.text("lane")?;
            let unknown =
                |_| Diagnostic::new(&item.location(), format!("there is no lane operation `{word}`"), LANGUAGE);
            word.parse::<LaneOp>().map_err(unknown)
        };
        Ok(match item.name() {
            "fabric.input" => self.memory(item, Role::Input)?,
            "fabric.output" => self.memory(item, Role::Output)?,
            "fabric.buffer" => self.memory(item, Role::Buffer(item.maybe("address", Item::count)?))?,
            "fabric.table" => {
                let (array, layout) = (self.reader.array(item)?, item.maybe("layout", Item::layout)?);
                let tensor = Tensor { layout, ..Tensor::new(array.element, array.shape.clone()) };
                Action::Memory(Memory { name: item.text("label")?.into_owned(), tensor, role: Role::Table(array) })
            }
            "fabric.link" => channel(item, Reach::Link(item.word("rule")?, item.tuple("offset")?))?,
            "fabric.multicast" => match (&*item.text("axis")?, &item.counts("root")?[..]) {
                ("x", &[x]) => channel(item, Reach::Multicast([Some(x), None]))?,
                ("y", &[y]) => channel(item, Reach::Multicast([None, Some(y)]))?,
                ("xy", &[x, y]) => channel(item, Reach::Multicast([Some(x), Some(y)]))?,
                _ => return Err(item.fault("the root needs a coordinate for each axis of the multicast")),
            },
            "fabric.reduction" => channel(item, Reach::Reduction(item.word("axis")?, item.tuple::<_, 1>("root")?[0]))?,
            "fabric.nets" => channel(item, Reach::Nets(item.items()?.map(net).collect::<Read<_>>()?))?,
            "fabric.view" => Action::View(ranges(item)?),
            "fabric.load" => Action::Load(ranges(item)?),
            "fabric.store" => Action::Store(ranges(item)?),
            "fabric.splat" => Action::Splat,
            "fabric.copy" => Action::Map { op: LaneOp::Move, is_async: item.has("async") },
            "fabric.map" => match (lane(), item.text("lane")?.parse()) {
                (Err(_), Ok(function)) if item.has("async") => {
                    let cause = format!("`{function}` takes several steps, and so cannot be `async`");
                    return Err(Diagnostic::new(&item.location(), cause, "leave `async` out"));
                }
                (Err(_), Ok(function)) => Action::Apply(function),
                (op, _) => Action::Map { op: op?, is_async: item.has("async") },
            },
            "fabric.fold" => Action::Fold(lane()?),
            "fabric.send" => Action::Send,
            "fabric.receive" => Action::Receive,
            "fabric.wait" => Action::Wait,
            "fabric.share" => Action::Share,
            "fabric.reduce" => Action::Reduce(lane()?),
            "scf.for" if item.has("unsignedCmp") => return Err(item.fault("a loop's bounds are signed")),
            "scf.for" => Action::For,
            "scf.if" => Action::If,
            "scf.while" => Action::While,
            "arith.cmpi" | "arith.cmpf" => Action::Compare(item.count("predicate")?),
            "arith.constant" => {
                let element = self.locals[results[0].0].ok_or_else(|| item.fault("a constant is a number"))?;
                Action::Number(self.reader.literal(item, item.get("value", "a number", Some)?, element)?)
            }
            _ if item.has("roundingmode") => return Err(item.fault("a core only rounds to nearest even")),
            other if let Some(name) = other.strip_prefix("math.") => {
                Action::Math(name.parse::<Function>().map_err(|_| item.misplaced("a kernel"))?)
            }
            other => {
                let known = other.strip_prefix("arith.").and_then(|name| name.parse().ok());
                Action::Arith(known.ok_or_else(|| item.misplaced("a kernel"))?)
            }
        })
    }

    fn memory(&mut self, item: Item<'c, '_>, role: Role) -> Read<Action> {
        let typed = item.get("array", "a type", |array| TypeAttribute::try_from(array).ok())?.value();
        let (name, tensor) = (item.text("label")?.into_owned(), self.reader.tensor(item, typed)?);
        Ok(Action::Memory(Memory { name, tensor, role }))
    }
}

fn channel(item: Item, reach: Reach) -> Read<Action> {
    let queues = [item.maybe("input", Item::count)?, item.maybe("output", Item::count)?];
    let (name, colors) = (item.text("label")?.into_owned(), item.maybe("colors", Item::counts)?);
    Ok(Action::Channel(Named { name, reach, colors, queues }))
}

fn net(item: Item) -> Read<Net> {
    if item.only(&[])?.name() != "fabric.net" {
        return Err(item.misplaced("a list of nets"));
    }
    let (source, sinks, path) = (item.tuple("source")?, item.pairs("sinks")?, item.maybe("path", Item::pairs)?);
    let waypoints = item.maybe("waypoints", Item::pairs)?.unwrap_or_default();
    Ok(Net { source, sinks, path, waypoints, location: item.location() })
}

fn ranges(item: Item) -> Read<Vec<[Index; 3]>> {
    let index = |number| if number == i64::MIN { Index::Operand } else { Index::Fixed(number) };
    let numbers = Vec::from_iter(item.counts("ranges")?.into_iter().map(index));
    let (ranges, []) = numbers.as_chunks() else { return Err(item.fault("each range is three numbers")) };
    Ok(ranges.to_vec())
}
