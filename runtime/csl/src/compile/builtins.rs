//! Sorts the builtins, and evaluates those that compute a value or signal a task.

use std::rc::Rc;

use waferc_fabric::isa::Flow;

use super::fields::exactly;
use super::places::Purpose;
use super::types::{Abstract, Id, Type};
use super::value::{Value, Word};
use super::{Compiler, Outcome, Stage, registers, vectors};
use crate::architecture::Architecture;
use crate::program::{Inst, Request, Signal};
use crate::syntax::{Expr, Kind};

/// A queue of either flow.
pub(super) fn any_queue(queue: &Value) -> Result<(Flow, Word), String> {
    match queue {
        Value::Scalar(Type::Id(Id::InputQueue), word) => Ok((Flow::Input, *word)),
        Value::Scalar(Type::Id(Id::OutputQueue), word) => Ok((Flow::Output, *word)),
        _ => Err(format!(
            "this must be a queue, and not `{}`; use `@get_input_queue` or `@get_output_queue`",
            queue.ty()
        )),
    }
}

impl Compiler<'_> {
    /// Evaluates a builtin, of which a few look at their arguments before those have values.
    pub fn builtin(&mut self, name: &str, arguments: &[Expr]) -> Outcome {
        match (name, arguments) {
            ("type_of", [operand]) => {
                let here = self.here();
                let ty = self.place(operand, Purpose::Access)?.ty();
                if self.here() != here {
                    return Err("the interpreter takes `@type_of` only of a name or a constant; give it one".into());
                }
                Ok(Value::Type(ty))
            }
            ("export_symbol", [symbol, rest @ ..]) => {
                let (Kind::Name(own), given) = (&symbol.kind, self.evaluate_all(rest)?) else {
                    return Err(
                        "`@export_symbol` needs the name of a global; export a pointer variable or a function".into()
                    );
                };
                let exported =
                    if given.is_empty() { own.clone() } else { exactly::<_, 1>(name, &given)?[0].string()? };
                self.export_symbol(own, &exported).map(|()| Value::Void)
            }
            ("set_dsd_base_addr", [dsd, base]) => {
                let (dsd, base) = (self.evaluate(dsd)?, self.place(base, Purpose::Access)?);
                let base = if let Type::Array(..) = base.ty() { self.pointer_to(base)? } else { self.read(base)? };
                self.descriptor(name, &[dsd, base])
            }
            _ => self.evaluate_all(arguments).and_then(|arguments| self.dispatch_builtin(name, &arguments)),
        }
    }

    fn dispatch_builtin(&mut self, name: &str, arguments: &[Value]) -> Outcome {
        let architecture = self.architecture;
        let one = || exactly(name, arguments).map(|[only]| only);
        let two = || exactly::<_, 2>(name, arguments);
        match name {
            "as" => self.convert(&two()?[0].as_type()?, two()?[1].clone()),
            "bitcast" => self.bitcast(&two()?[0].as_type()?, &two()?[1]),
            "ptrcast" => match two()? {
                [Value::Type(ty @ Type::Pointer { .. }), Value::Scalar(Type::Pointer { .. }, pointer)] => {
                    self.require_run_time()?;
                    Ok(Value::Scalar(ty.clone(), Word::Held(self.register(*pointer))))
                }
                _ => Err("`@ptrcast` needs a pointer type and a pointer; take an address with `&`".into()),
            },
            "zeros" | "constants" => {
                let (ty, element) =
                    if name == "zeros" { (one()?, None) } else { (&two()?[0], Some(two()?[1].clone())) };
                let Value::Type(ty @ Type::Array(_, own)) = ty else { return Err(ty.is_no("an array's type"))? };
                let element = element.map_or_else(|| Value::zero(own), |element| element.coerce(own))?;
                Ok(Value::Array(ty.clone(), Rc::new(vec![element; ty.elements()])))
            }
            "range" => range(arguments),
            "fp16" => exactly::<_, 0>(name, arguments).map(|_| Ok(Value::Type(Type::Number(self.fp16))))?,
            "is_same_type" => Ok(Value::bool(two()?[0].as_type()? == two()?[1].as_type()?)),
            "is_arch" => match &*one()?.string()? {
                known @ ("wse2" | "wse3") => Ok(Value::bool(known == architecture.to_string())),
                other => Err(format!("there is no architecture \"{other}\"; use \"wse2\" or \"wse3\""))?,
            },
            "assert" if !self.frame.is_comptime => {
                let condition = self.register(one()?.word(&Type::Bool)?);
                self.emit(Inst::Assert(condition, "this assertion fails")).map(|_| Value::Void)
            }
            "assert" | "comptime_assert" => match arguments {
                [condition] | [condition, Value::String(_)] if condition.flag()? => Ok(Value::Void),
                [_, Value::String(message)] => Err(format!("this assertion fails: {message}"))?,
                _ => one().and(Err("this assertion fails; check the params".into()))?,
            },
            "import_module" => self.import(arguments),
            "get_int" => match one()? {
                Value::Scalar(Type::Id(kind), word) if *kind != Id::Direction => Ok(Value::Scalar(Type::U16, *word)),
                other if other.ty().integer().is_some() => Ok(other.clone()),
                other => Ok(Value::Int(other.integer()?)),
            },
            "get_color" | "get_local_task_id" if let number @ Value::Scalar(_, Word::Held(_)) = one()? => {
                let kind = if name == "get_color" { Id::Color } else { Id::LocalTask };
                Ok(Value::Scalar(Type::Id(kind), number.word(&Type::U16)?))
            }
            "get_color" => Ok(Value::id(Id::Color, architecture.color(one()?.integer()?)?)),
            "get_local_task_id" => Ok(Value::id(Id::LocalTask, architecture.local_task(one()?.integer()?)?)),
            "get_input_queue" => Ok(Value::id(Id::InputQueue, architecture.queue(Flow::Input, one()?.integer()?)?)),
            "get_output_queue" => Ok(Value::id(Id::OutputQueue, architecture.queue(Flow::Output, one()?.integer()?)?)),
            "get_ut_id" => Ok(Value::id(Id::Microthread, architecture.microthread(one()?.integer()?)?)),
            "get_data_task_id" => {
                Ok(Value::Scalar(Type::Id(Id::DataTask), one()?.word(&Type::Id(self.data_source()))?))
            }
            "activate" => self.signal(Signal::Activate, one()?),
            "block" => self.signal(Signal::Block, one()?),
            "unblock" => self.signal(Signal::Unblock, one()?),
            "queue_flush" => {
                architecture.require(Architecture::Wse3, "`@queue_flush`")?;
                let (flow, queue) = any_queue(one()?)?;
                let queue = self.register(queue);
                self.request(Request::Flush(flow, queue))
            }
            "map" => self.map(arguments),
            "get_dsr" => Ok(registers::get_dsr(arguments)?),
            "load_to_dsr" => self.load_to_dsr(arguments),
            "set_dsr_base_addr" => self.set_dsr_base_addr(arguments),
            "get_dsd" | "set_dsd_base_addr" | "set_dsd_length" | "set_dsd_stride" | "increment_dsd_offset" => {
                self.descriptor(name, arguments)
            }
            "set_rectangle" | "set_tile_code" | "set_color_config" | "export_name" => {
                self.lay_out(name, arguments).map(|()| Value::Void)
            }
            "bind_local_task"
            | "bind_data_task"
            | "initialize_queue"
            | "set_empty_queue_handler"
            | "set_local_color_config" => self.set_up(name, arguments).map(|()| Value::Void),
            "concat_structs" => Err("SDK 2.10 has no `@concat_structs`; write the fields out".into()),
            _ if let Some(builtin) = vectors::named(name, self.fp16) => self.vector(name, builtin, arguments),
            _ => Err(format!(
                "the interpreter has no builtin `@{name}` of these arguments; check it against the SDK's manual"
            ))?,
        }
    }

    /// What a data task belongs to.
    fn data_source(&self) -> Id {
        if self.architecture == Architecture::Wse2 { Id::Color } else { Id::InputQueue }
    }

    /// The id of the task that a signal is for.
    pub fn task_id(&mut self, signal: Signal, task: &Value) -> Outcome<Word> {
        match task {
            Value::Scalar(Type::Id(Id::LocalTask), word) => Ok(*word),
            Value::Scalar(Type::Id(kind), word)
                if signal != Signal::Activate && [Id::DataTask, self.data_source()].contains(kind) =>
            {
                Ok(*word)
            }
            _ => Err(format!("a `{}` names no task here; use a `local_task_id`", task.ty()))?,
        }
    }

    fn signal(&mut self, signal: Signal, task: &Value) -> Outcome {
        match self.task_id(signal, task)? {
            Word::Known(id) if self.frame.is_comptime && self.stage == Stage::Comptime => {
                match signal {
                    Signal::Activate => self.program.activated |= 1 << id,
                    Signal::Block => self.program.blocked |= 1 << id,
                    Signal::Unblock => self.program.blocked &= !(1 << id),
                }
                Ok(Value::Void)
            }
            id => {
                let id = self.register(id);
                self.request(Request::Signal(signal, id))
            }
        }
    }

    fn import(&mut self, arguments: &[Value]) -> Outcome {
        let none = Value::Struct(Rc::new([]));
        let (name, params) = match arguments {
            [name] => (name.string()?, &none),
            _ => exactly("import_module", arguments).and_then(|[name, params]| Ok((name.string()?, params)))?,
        };
        if !params.is_known() {
            return Err(params.is_no("a struct"))?;
        } else if let Some(library) = name.strip_prefix('<').and_then(|name| name.strip_suffix('>')) {
            return self.import_library(library, params);
        }
        let file = self.sources.read_beside(self.site.file, &name)?;
        self.instantiate(file, params).map(Value::Module)
    }
}

fn range(arguments: &[Value]) -> Outcome {
    let (ty, start, stop, step) = match arguments {
        [ty, stop] => (ty.as_type()?, Value::Int(0), stop, 1),
        [ty, start, stop, step] => (ty.as_type()?, start.clone(), stop, step.integer()?),
        _ => Err("`@range` has two forms; give it a type and a stop, or a type, a start, a stop and a step")?,
    };
    if step == 0 || ty.integer().is_none() && ty != Type::Abstract(Abstract::ComptimeInt) {
        return Err("this `@range` cannot count; give it an integer type, and a step that is not 0".into());
    }
    Value::Int(step).coerce(&ty)?;
    Ok(Value::Range(Rc::new((start.coerce(&ty)?, stop.clone().coerce(&ty)?, step))))
}
