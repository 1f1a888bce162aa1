//! Functions: expanded where they are called, or compiled once as routines.

use std::rc::Rc;

use super::control::Construct;
use super::places::Place;
use super::types::Type;
use super::value::{Value, Word};
use super::{Compiler, Outcome, Stop};
use crate::program::{Inst, Reg, Routine};
use crate::syntax::{self, Expr};

/// How a routine is called.
#[derive(Clone)]
pub(super) struct Signature {
    /// Its module, and its number there.
    pub function: (usize, usize),
    pub parameters: Vec<(Type, Vec<Reg>)>,
    pub result: (Type, Vec<Reg>),
}

impl Signature {
    pub fn ty(&self) -> Type {
        Type::Function(self.parameters.iter().map(|it| it.0.clone()).collect(), Rc::new(self.result.0.clone()))
    }
}

/// Whether each call makes a function of its own.
fn is_generic(function: &syntax::Function) -> bool {
    function.parameters.iter().any(|parameter| parameter.is_comptime || parameter.ty.is_none())
}

fn held((ty, registers): &(Type, Vec<Reg>)) -> Value {
    Value::of_words(ty, registers.iter().map(|&reg| Word::Held(reg)))
}

impl Compiler<'_> {
    /// The number of a function's routine. Its body is compiled later.
    pub fn routine(&mut self, value: &Value) -> Outcome<u32> {
        let &Value::Function(module, number) = value else { return Err(value.is_no("a function"))? };
        if let Some(known) = self.signatures.iter().position(|it| it.function == (module, number)) {
            return Ok(known as u32);
        }
        let function = &self.syntax(module).functions[number];
        if function.is_inline || is_generic(function) {
            return Err(format!(
                "`{}` is inline or generic, so it can only be called; make it a plain `fn`",
                function.name
            ))?;
        }
        let slot = |this: &mut Self, ty: &Expr| {
            let (line, ty) = (ty.line, this.evaluate_type(ty)?);
            let registers = (0..this.at(line, |this| this.width(&ty))?).map(|_| this.permanent(0)).collect();
            Ok((ty, registers))
        };
        let signature = self.within(module, true, |this| {
            let parameters =
                function.parameters.iter().flat_map(|it| &it.ty).map(|ty| slot(this, ty)).collect::<Outcome<_>>()?;
            Ok(Signature { function: (module, number), parameters, result: slot(this, &function.result)? })
        })?;
        let number = |(ty, registers): &(Type, Vec<Reg>)| {
            if let Type::Number(lane) = ty { Some((registers[0], *lane)) } else { None }
        };
        let (numbers, link) = (signature.parameters.iter().filter_map(number).collect(), self.permanent(0));
        self.program.routines.push(Routine { name: function.name.to_string(), entry: 0, link, numbers });
        self.signatures.push(signature);
        Ok(self.signatures.len() as u32 - 1)
    }

    pub fn is_task(&self, value: &Value) -> bool {
        matches!(*value, Value::Function(module, number) if self.syntax(module).functions[number].is_task)
    }

    /// Compiles each routine, and those that they call.
    pub fn compile_routines(&mut self) -> Outcome<()> {
        let mut next = 0;
        while let Some(Signature { function: (module, number), parameters, result }) =
            self.signatures.get(next).cloned()
        {
            let function = &self.syntax(module).functions[number];
            (self.program.routines[next].entry, self.pool, self.in_use) = (self.label(), Vec::new(), 0);
            let link = self.program.routines[next].link;
            let compile = |this: &mut Self| {
                for (parameter, slot) in function.parameters.iter().zip(&parameters) {
                    this.bind(&parameter.name, Place::Constant(parameter.name.clone(), held(slot)))?;
                }
                match this.body(function, &result.0) {
                    Err(Stop::Unreachable) => Ok(()),
                    value => {
                        this.copy(&result.1, value?.words()).and_then(|()| this.emit(Inst::Return { link })).map(drop)
                    }
                }
            };
            self.within(module, false, |this| this.at(function.line, compile))?;
            next += 1;
        }
        Ok(())
    }

    fn body(&mut self, function: &syntax::Function, result: &Type) -> Outcome {
        self.enclose(Construct::Function, None, Some(result), |this, _| match this.evaluate(&function.body)? {
            _ if *result != Type::VOID => {
                Err(format!("`{}` can end without a value; return one on every way", function.name))?
            }
            value => Ok(value),
        })
    }

    /// The signature of a function that is called as a routine from here.
    pub fn signature(&mut self, callee: &Value) -> Outcome<Option<(u32, Signature)>> {
        let &Value::Function(module, number) = callee else { return Ok(None) };
        let function = &self.syntax(module).functions[number];
        if function.is_task {
            return Err(format!("the task `{}` cannot be called; use `@activate`", function.name))?;
        } else if self.frame.is_comptime || function.is_inline || is_generic(function) {
            return Ok(None);
        }
        self.routine(callee).map(|routine| Some((routine, self.signatures[routine as usize].clone())))
    }

    pub fn call_with(&mut self, callee: &Value, arguments: &[Expr]) -> Outcome {
        let parameters = self.signature(callee)?.map_or(Vec::new(), |it| it.1.parameters);
        let wanted = |at: usize| parameters.get(at).map(|it| &it.0);
        let values = arguments.iter().enumerate().map(|(at, argument)| self.evaluate_for(argument, wanted(at)));
        values.collect::<Outcome<_>>().and_then(|values| self.call(callee, values))
    }

    pub fn call(&mut self, callee: &Value, arguments: Vec<Value>) -> Outcome {
        let (module, number) = match callee {
            Value::Function(module, number) => (*module, *number),
            Value::Library(path) => return self.library_call(path, &arguments),
            _ => Err(callee.is_no("a function"))?,
        };
        let function = &self.syntax(module).functions[number];
        if arguments.len() != function.parameters.len() {
            let (name, given, wanted) = (&function.name, arguments.len(), function.parameters.len());
            return Err(format!("`{name}` is given {given} arguments; give it {wanted}"))?;
        }
        let Some((routine, signature)) = self.signature(callee)? else {
            return match self.within(module, self.frame.is_comptime, |this| this.expand(function, arguments)) {
                Err(Stop::Error(site @ Some(_), message)) if !message.contains('\n') => {
                    let call = self.site.describe(&self.sources.names);
                    Err(Stop::Error(site, format!("{message}\n  {call}: in this call of `{}`", function.name)))
                }
                outcome => outcome,
            };
        };
        for (argument, (ty, registers)) in arguments.into_iter().zip(&signature.parameters) {
            self.copy(registers, argument.coerce(ty)?.words())?;
        }
        self.emit(Inst::Call(routine))?;
        self.snapshot(held(&signature.result))
    }

    fn expand(&mut self, function: &syntax::Function, arguments: Vec<Value>) -> Outcome {
        let keeps_constants = self.frame.is_comptime || function.is_inline;
        for (parameter, mut argument) in function.parameters.iter().zip(arguments) {
            if let Some(ty) = &parameter.ty {
                argument = argument.coerce(&self.evaluate_type(ty)?)?;
            }
            if parameter.is_comptime && !argument.is_known() {
                return Err(argument.is_no(&format!("a value for `{}`", parameter.name)))?;
            }
            let argument = if keeps_constants || parameter.is_comptime {
                self.snapshot(argument)?
            } else {
                self.forget(argument)?
            };
            self.bind(&parameter.name, Place::Constant(parameter.name.clone(), argument))?;
        }
        let result = self.evaluate_type(&function.result)?;
        let value = self.at(function.line, |this| this.body(function, &result))?;
        if keeps_constants { self.snapshot(value) } else { self.forget(value) }
    }

    /// The same value, known only at run time if its type allows that.
    fn forget(&mut self, value: Value) -> Outcome {
        let ty = value.ty();
        if ty.words().is_none() {
            return self.snapshot(value);
        }
        let registers = self.temporaries(&ty)?;
        self.copy(&registers, value.words())?;
        Ok(held(&(ty, registers)))
    }
}
