//! A hand-written kernel, in the ops that it was read from.

use melior::ir::attribute::TypeAttribute;
use melior::ir::operation::OperationLike;
use melior::ir::{Block, BlockLike, Location, Type, TypeLike, Value, ValueLike};
use waferc_fabric::isa::LaneOp;
use waferc_ir::spatial::{Action, Index, Local, Memory, Named, Net, Reach, Role, Scope, Spatial, Statement};

use super::Writer;
use super::draft::{Draft, numbers};
use crate::{HANDLE, sys};

struct KernelWriter<'c, 'v, 'w> {
    writer: &'w mut Writer<'c, 'v>,
    /// By [`Local`]: its type, and its value once defined.
    types: Vec<Type<'c>>,
    values: Vec<Option<Value<'c, 'c>>>,
}

/// A block that holds the kernel alone.
pub fn write<'c, 'v>(writer: &mut Writer<'c, 'v>, kernel: &'v Spatial) -> Block<'c> {
    let Spatial { name, location, size, corner, body, locals } = kernel;
    let handle = Type::parse(writer.mlir, HANDLE).expect("the dialect is loaded");
    let types = locals.iter().map(|local| local.map_or(handle, |element| writer.elements[element as usize])).collect();
    let body = KernelWriter { writer, types, values: vec![None; locals.len()] }.scope(body, None);
    let op = writer.op_at("fabric.kernel", location).text("label", name).counts("size", *size);
    let holder = Block::new(&[]);
    op.maybe(*corner, |op, corner| op.counts("corner", corner)).blocks([body]).append_to(&holder);
    holder
}

impl<'c, 'v> KernelWriter<'c, 'v, '_> {
    fn uses(&self, locals: &[Local]) -> Vec<Value<'c, 'c>> {
        locals.iter().map(|local| self.values[local.0].expect("a use follows its definition")).collect()
    }

    fn scope(&mut self, Scope { params, statements, results }: &'v Scope, terminator: Option<&str>) -> Block<'c> {
        let block = Block::new(&[]);
        for param in params {
            self.values[param.0] = Some(block.add_argument(self.types[param.0], Location::unknown(self.writer.mlir)));
        }
        statements.iter().for_each(|statement| self.statement(statement, &block));
        terminator
            .into_iter()
            .for_each(|name| _ = self.writer.op(name).operands(&self.uses(results)).append_to(&block));
        block
    }

    fn statement(
        &mut self,
        Statement { action, operands, results, scopes, location }: &'v Statement,
        block: &Block<'c>,
    ) {
        let (mut operands, types) = (self.uses(operands), Vec::from_iter(results.iter().map(|it| self.types[it.0])));
        operands.rotate_right(matches!(action, Action::Fold(_)).into());
        let name = op_name(action, operands.first().is_some_and(|first| first.r#type().is_float()));
        let end = |at| if at == 0 && *action == Action::While { "scf.condition" } else { "scf.yield" };
        let blocks = Vec::from_iter(scopes.iter().enumerate().map(|(at, scope)| self.scope(scope, Some(end(at)))));
        let op = self.writer.op_at(&name, location).operands(&operands).results(&types).blocks(blocks);
        let op = match action {
            Action::Memory(memory) => self.memory(op, memory),
            Action::Channel(named) => self.channel(op, named),
            Action::View(ranges) | Action::Load(ranges) | Action::Store(ranges) => {
                let number = |index: &Index| if let Index::Fixed(number) = *index { number } else { i64::MIN };
                op.attribute("ranges", numbers(self.writer.mlir, ranges.iter().flatten().map(number)))
            }
            Action::Map { op: LaneOp::Move, is_async } => op.flag("async", *is_async),
            Action::Map { op: lane, is_async } => op.text("lane", lane).flag("async", *is_async),
            Action::Apply(function) => op.text("lane", function),
            Action::Fold(lane) | Action::Reduce(lane) => op.text("lane", lane),
            Action::Number(bits) => op.attribute("value", sys::literal(types[0], *bits)),
            Action::Compare(predicate) => op.count("predicate", *predicate),
            Action::Splat | Action::Send | Action::Receive | Action::Wait | Action::Share => op,
            Action::Arith(_) | Action::Math(_) | Action::For | Action::If | Action::While => op,
        };
        for (result, value) in results.iter().zip(op.append_to(block).results()) {
            self.values[result.0] = Some(value.into());
        }
    }

    fn memory<'n>(&mut self, op: Draft<'c, 'n>, Memory { name, tensor, role }: &'v Memory) -> Draft<'c, 'n> {
        let (op, mlir) = (op.text("label", name), self.writer.mlir);
        let array = TypeAttribute::new(self.writer.tensor(tensor.element, &tensor.shape, tensor.layout));
        match role {
            Role::Input | Role::Output => op.attribute("array", array),
            Role::Buffer(pin) => op.attribute("array", array).maybe(*pin, |op, address| op.count("address", address)),
            Role::Table(value) => op
                .attribute("value", self.writer.array(value))
                .maybe(tensor.layout, |op, layout| op.attribute("layout", sys::layout(mlir, layout))),
        }
    }

    fn channel<'n>(&mut self, op: Draft<'c, 'n>, Named { name, reach, colors, queues }: &'v Named) -> Draft<'c, 'n> {
        let op = op
            .text("label", name)
            .maybe(colors.as_ref(), |op, colors| op.counts("colors", colors.iter().copied()))
            .maybe(queues[0], |op, queue| op.count("input", queue))
            .maybe(queues[1], |op, queue| op.count("output", queue));
        match reach {
            Reach::Link(rule, offset) => op.text("rule", rule).attribute("offset", numbers(self.writer.mlir, *offset)),
            Reach::Multicast(roots) => {
                let axes: String = "xy".chars().zip(roots).filter_map(|(axis, root)| root.and(Some(axis))).collect();
                op.text("axis", axes).counts("root", roots.iter().flatten().copied())
            }
            Reach::Reduction(axis, root) => op.text("axis", axis).counts("root", [*root]),
            Reach::Nets(nets) => {
                let block = Block::new(&[]);
                for Net { source, sinks, path, waypoints, location } in nets {
                    let net = self.writer.op_at("fabric.net", location).counts("source", *source);
                    net.lists("sinks", sinks.iter().copied())
                        .maybe(path.as_ref(), |net, path| net.lists("path", path.iter().copied()))
                        .maybe(waypoints.first(), |net, _| net.lists("waypoints", waypoints.iter().copied()))
                        .append_to(&block);
                }
                op.blocks([block])
            }
        }
    }
}

fn op_name(action: &Action, on_floats: bool) -> String {
    let name = match action {
        Action::Memory(Memory { role: Role::Input, .. }) => "fabric.input",
        Action::Memory(Memory { role: Role::Output, .. }) => "fabric.output",
        Action::Memory(Memory { role: Role::Buffer(_), .. }) => "fabric.buffer",
        Action::Memory(Memory { role: Role::Table(_), .. }) => "fabric.table",
        Action::Channel(Named { reach: Reach::Link(..), .. }) => "fabric.link",
        Action::Channel(Named { reach: Reach::Multicast(_), .. }) => "fabric.multicast",
        Action::Channel(Named { reach: Reach::Reduction(..), .. }) => "fabric.reduction",
        Action::Channel(Named { reach: Reach::Nets(_), .. }) => "fabric.nets",
        Action::View(_) => "fabric.view",
        Action::Load(_) => "fabric.load",
        Action::Store(_) => "fabric.store",
        Action::Splat => "fabric.splat",
        Action::Map { op: LaneOp::Move, .. } => "fabric.copy",
        Action::Map { .. } | Action::Apply(_) => "fabric.map",
        Action::Fold(_) => "fabric.fold",
        Action::Send => "fabric.send",
        Action::Receive => "fabric.receive",
        Action::Wait => "fabric.wait",
        Action::Share => "fabric.share",
        Action::Reduce(_) => "fabric.reduce",
        Action::Number(_) => "arith.constant",
        Action::Arith(op) => return format!("arith.{op}"),
        Action::Math(function) => return format!("math.{function}"),
        Action::Compare(_) if on_floats => "arith.cmpf",
        Action::Compare(_) => "arith.cmpi",
        Action::For => "scf.for",
        Action::If => "scf.if",
        Action::While => "scf.while",
    };
    name.into()
}
