//! Files, their instances as modules, and the names that those declare.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use waferc_fabric::routing::Direction;
use waferc_formats::text::decode;

use super::fields::named;
use super::places::Place;
use super::types::{Id, Type};
use super::value::Value;
use super::{Compiler, Outcome, Stage, Stop};
use crate::error::Site;
use crate::syntax::{File, Name, Storage, parse};

/// More are taken for files that import each other.
const MAX_MODULES: usize = 1024;
const DIRECTIONS: [&str; 5] = ["NORTH", "SOUTH", "EAST", "WEST", "RAMP"];

/// The files that have been read. Each is parsed once.
#[derive(Default)]
pub(super) struct Sources {
    pub names: Vec<String>,
    files: Vec<(PathBuf, Rc<File>)>,
}

impl Sources {
    pub fn read(&mut self, path: &Path) -> Outcome<u32> {
        if let Some(known) = self.files.iter().position(|file| file.0 == path) {
            return Ok(known as u32);
        }
        let bytes =
            std::fs::read(path).map_err(|error| format!("cannot read {}: {error}; check the path", path.display()))?;
        let file = self.names.len() as u32;
        self.names.push(path.display().to_string());
        let text = decode(&bytes).map_err(|error| (error.line as u32, format!("{error}; save it as UTF-8")));
        let syntax = text.and_then(|text| parse(&text));
        let syntax = syntax.map_err(|(line, message)| Stop::Error(Some(Site { file, line }), message))?;
        self.files.push((path.into(), Rc::new(syntax)));
        Ok(file)
    }

    /// Reads a file that another names.
    pub fn read_beside(&mut self, file: u32, name: &str) -> Outcome<u32> {
        self.read(&self.files[file as usize].0.parent().unwrap_or(Path::new("")).join(name))
    }
}

/// A global is evaluated when it is first needed, as it may be used before its declaration.
#[derive(Clone)]
enum Global {
    /// The number of its declaration, and the value that a param was passed.
    Declared(usize, Option<Value>),
    Evaluating,
    Ready(Place),
}

pub(super) struct Module {
    pub file: u32,
    globals: FxHashMap<Name, Global>,
}

impl Compiler<'_> {
    pub fn syntax(&self, module: usize) -> Rc<File> {
        self.sources.files[self.modules[module].file as usize].1.clone()
    }

    /// Makes a module of a file, with a struct of values for its params.
    pub fn instantiate(&mut self, file: u32, params: &Value) -> Outcome<usize> {
        let (module, syntax) = (self.modules.len(), self.sources.files[file as usize].1.clone());
        if module == MAX_MODULES {
            return Err(format!("there are over {MAX_MODULES} modules; do not let files import each other"))?;
        }
        let variables =
            syntax.variables.iter().enumerate().map(|(at, it)| (&it.name, it.line, Global::Declared(at, None)));
        let function = |at| Global::Ready(Place::Temporary(Value::Function(module, at)));
        let functions = syntax.functions.iter().enumerate().map(|(at, it)| (&it.name, it.line, function(at)));
        let mut globals = FxHashMap::default();
        for (name, line, global) in variables.chain(functions) {
            if globals.insert(name.clone(), global).is_some() {
                return Err(Stop::Error(Some(Site { file, line }), format!("`{name}` is declared twice; rename one")));
            }
        }
        for (name, value) in named(params)? {
            match globals.get_mut(name) {
                Some(Global::Declared(at, given)) if syntax.variables[*at].storage == Storage::Param => {
                    *given = Some(value.clone())
                }
                _ => Err(format!(
                    "{} has no param `{name}`; declare it, or do not pass it",
                    self.sources.names[file as usize]
                ))?,
            }
        }
        self.modules.push(Module { file, globals });
        Ok(module)
    }

    pub fn global(&mut self, module: usize, name: &Name) -> Outcome<Option<Place>> {
        let Some(global) = self.modules[module].globals.get_mut(name) else { return Ok(None) };
        let (at, given) = match global.clone() {
            Global::Ready(place) => return Ok(Some(place)),
            Global::Evaluating => return Err(format!("`{name}` depends on itself; break that cycle"))?,
            Global::Declared(at, given) => (at, given),
        };
        *global = Global::Evaluating;
        let variable = &self.syntax(module).variables[at];
        let place = self.within(module, true, |this| {
            this.at(variable.line, |this| {
                this.initial(variable, given).and_then(|value| this.place_global(variable, value))
            })
        })?;
        self.modules[module].globals.insert(name.clone(), Global::Ready(place.clone()));
        Ok(Some(place))
    }

    pub fn look_up(&mut self, name: &Name) -> Outcome<Place> {
        if let Some((_, place)) = self.frame.locals.iter().rfind(|local| local.0 == *name) {
            return Ok(place.clone());
        } else if let Some(place) = self.global(self.frame.module, name)? {
            return Ok(place);
        }
        Ok(Place::Temporary(match &**name {
            "true" | "false" => Value::bool(&**name == "true"),
            name if let Some(ty) = Type::named(name) => Value::Type(ty),
            name if let Some(at) = DIRECTIONS.iter().position(|&it| it == name) => {
                Value::id(Id::Direction, Direction::ALL[at] as u8)
            }
            "comptime_struct" => Err("SDK 2.10 has no `comptime_struct`; leave the type out")?,
            "i64" | "u64" | "cb16" => Err(format!("the interpreter has no `{name}`; use another type"))?,
            _ => Err(format!("`{name}` is not declared; check its spelling"))?,
        }))
    }

    /// Evaluates the globals and the `comptime` blocks of all modules, of which there may come to be more.
    pub fn evaluate_modules(&mut self) -> Outcome<()> {
        let mut module = 0;
        while module < self.modules.len() {
            let syntax = self.syntax(module);
            for variable in syntax.variables.iter().filter(|it| it.storage != Storage::Param) {
                self.global(module, &variable.name)?;
            }
            self.stage = Stage::Comptime;
            for block in &syntax.comptime_blocks {
                self.within(module, true, |this| this.evaluate(block))?;
            }
            (self.stage, module) = (Stage::Other, module + 1);
        }
        Ok(())
    }
}
