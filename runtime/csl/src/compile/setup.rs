//! What a program's top-level `comptime` blocks set up: tasks, queues, routes and symbols.

use waferc_fabric::isa::Flow;

use super::builtins::any_queue;
use super::fields::{exactly, fields, required};
use super::places::Place;
use super::types::{Id, Type};
use super::value::Value;
use super::{Compiler, Outcome, Stage};
use crate::architecture::Architecture;
use crate::program::Symbol;
use crate::syntax::Name;

fn known_queue(queue: &Value) -> Result<(Flow, usize), String> {
    let (flow, _) = any_queue(queue)?;
    Ok((flow, queue.known_id(Id::queue(flow))?.into()))
}

impl Compiler<'_> {
    fn require_setup(&self, name: &str) -> Outcome<()> {
        if self.stage != Stage::Comptime || self.is_layout {
            return Err(format!(
                "`@{name}` is out of place; put it into a top-level `comptime` block of a PE's program"
            ))?;
        }
        Ok(())
    }

    pub fn set_up(&mut self, name: &str, arguments: &[Value]) -> Outcome<()> {
        self.require_setup(name)?;
        match (name, arguments) {
            ("initialize_queue", [queue]) => self.initialize_queue(queue, &Value::Struct([].into())),
            _ => match (name, exactly(name, arguments)?) {
                ("initialize_queue", [queue, config]) => self.initialize_queue(queue, config),
                ("bind_local_task", [task, id]) => self.bind_task(task, id.known_id(Id::LocalTask)?, false),
                ("bind_data_task", [task, id]) => self.bind_task(task, id.known_id(Id::DataTask)?, true),
                ("set_empty_queue_handler", [handler, queue]) => self.set_handler(handler, queue),
                (_, [color, config]) => {
                    let color = color.known_id(Id::Color)?;
                    let config = self.color_config(color, config)?;
                    let twice = |_| Err(format!("colour {color} is configured twice; remove one").into());
                    self.program.colors.insert(color, config).map_or(Ok(()), twice)
                }
            },
        }
    }

    fn initialize_queue(&mut self, queue: &Value, config: &Value) -> Outcome<()> {
        let (flow, queue) = known_queue(queue)?;
        let has_color = (self.architecture, flow) != (Architecture::Wse2, Flow::Output);
        let [color] = fields(
            config,
            &format!("an {flow} queue on {}", self.architecture),
            [if has_color { "color" } else { "" }],
        )?;
        let color = has_color.then(|| required(color, "color")?.known_id(Id::Color)).transpose()?;
        let queues = &mut self.program.queues[flow as usize];
        if let (Flow::Input, Some(number), Some(other)) = (flow, color, queues.iter().position(|&it| it == Some(color)))
        {
            return Err(format!("input queue {other} already has colour {number}; give each a colour of its own"))?;
        } else if queues[queue].replace(color).is_some() {
            return Err(format!("{flow} queue {queue} is initialised twice; remove one"))?;
        }
        Ok(())
    }

    fn bind_task(&mut self, task: &Value, id: u8, is_data: bool) -> Outcome<()> {
        if !self.is_task(task) {
            return Err("only a task can be bound to an id; declare it with `task`".into());
        }
        let routine = self.routine(task)?;
        let (signature, numbers) =
            (&self.signatures[routine as usize], &self.program.routines[routine as usize].numbers);
        if [signature.parameters.len(), numbers.len()] != [usize::from(is_data); 2] || signature.result.0 != Type::VOID
        {
            return Err("this task has the wrong type; a data task takes one number, a local task nothing, and both give `void`".into());
        } else if self.program.tasks[usize::from(id)].replace((routine, self.site)).is_some() {
            return Err(format!("task id {id} is bound twice; give each task an id of its own"))?;
        }
        self.program.data_tasks |= u32::from(is_data) << id;
        Ok(())
    }

    fn set_handler(&mut self, handler: &Value, queue: &Value) -> Outcome<()> {
        self.architecture.require(Architecture::Wse3, "`@set_empty_queue_handler`")?;
        let ((flow, queue), routine) = (known_queue(queue)?, self.routine(handler)?);
        if self.is_task(handler)
            || self.signatures[routine as usize].ty() != Type::Function([].into(), Type::VOID.into())
        {
            return Err("this handler has the wrong type; make it a `fn() void`".into());
        } else if self.program.handlers[flow as usize][queue].replace(routine).is_some() {
            return Err(format!("{flow} queue {queue} has two handlers; remove one"))?;
        }
        Ok(())
    }

    pub fn export_symbol(&mut self, own: &Name, name: &str) -> Outcome<()> {
        self.require_setup("export_symbol")?;
        let place =
            self.global(self.frame.module, own)?.ok_or_else(|| format!("`{own}` is no global; export one that is"))?;
        let (symbol, ty, is_mutable) = match place {
            Place::Registers(ty @ Type::Pointer { .. }, registers) => (Symbol::Pointer(registers[0]), ty, Some(true)),
            Place::Constant(_, Value::Scalar(ty @ Type::Pointer { .. }, word)) => {
                (Symbol::Pointer(self.register(word)), ty, Some(false))
            }
            Place::Temporary(function @ Value::Function(..)) if !self.is_task(&function) => {
                let routine = self.routine(&function)?;
                (Symbol::Function(routine), self.signatures[routine as usize].ty(), None)
            }
            other => Err(format!("the host cannot reach a `{}`; export a pointer to it, or a function", other.ty()))?,
        };
        let declared = self.plan.names.iter().find(|it| it.name == name);
        let declared =
            declared.ok_or_else(|| format!("the layout does not declare \"{name}\"; add an `@export_name` for it"))?;
        if declared.ty != ty {
            return Err(format!(
                "\"{name}\" is a `{ty}` here, but a `{}` in the layout; make them agree",
                declared.ty
            ))?;
        } else if declared.is_mutable != is_mutable {
            return Err(format!(
                "the layout has the wrong mutability for \"{name}\"; give true for a `var`, and false for a `const`"
            ))?;
        } else if self.program.symbols.insert(name.into(), symbol).is_some() {
            return Err(format!("\"{name}\" is exported twice; remove one"))?;
        }
        Ok(())
    }
}
