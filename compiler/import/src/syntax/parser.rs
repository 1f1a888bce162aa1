//! Modules, functions, regions and the generic form of operations. Names of values are resolved as they are read.

use std::collections::HashMap;
use std::mem::take;

use waferc_ir::{Diagnostic, Location};

use super::cursor::Cursor;
use super::tree::{Attribute, Attributes, Function, Module, Operation, Region, Type, ValueId};
use crate::Result;

pub struct Parser<'a> {
    pub cursor: Cursor<'a>,
    /// Whether an operation's pretty form can be read. Others are passed over, so that all can be reported.
    pub knows: fn(&str) -> bool,
    module: Module<'a>,
    /// The types of the current function's values.
    pub values: Vec<Type>,
    /// For each open region, the first value and the count of values that each name stands for.
    scopes: Vec<HashMap<&'a str, (ValueId, usize)>>,
}

/// A parameter's name and type.
pub type Param<'a> = (&'a str, Type);

pub fn parse<'a>(text: &'a str, file: &str, knows: fn(&str) -> bool) -> Result<Module<'a>> {
    let whole = Location { file: file.into(), ..Location::default() };
    if text.starts_with("ML") && text.chars().nth(3) == Some('R') {
        let remedy = "export text instead: in JAX, `jax.jit(f).lower(*args).as_text()` or `exported.mlir_module()`";
        return Err(Diagnostic::new(&whole, "this is MLIR bytecode, and only text can be read", remedy));
    }
    let cursor = Cursor::new(text.strip_prefix('\u{feff}').unwrap_or(text), file);
    let mut parser = Parser { cursor, knows, module: Module::default(), values: Vec::new(), scopes: Vec::new() };
    if parser.cursor.sees_keyword("HloModule") {
        let remedy = "export StableHLO instead: in JAX, `jax.jit(f).lower(*args).as_text()`, before `compile()`";
        return Err(Diagnostic::new(&whole, "this is XLA's HLO text, not StableHLO", remedy));
    }
    while parser.cursor.peek().is_some() {
        if parser.cursor.eat("{-#") {
            parser.resources()?;
        } else if parser.cursor.eat("#") || parser.cursor.eat("!") {
            let name = parser.cursor.word()?;
            parser.cursor.expect("=")?;
            if parser.cursor.sees("loc(") {
                parser.module.sources.0.insert(name, parser.cursor.skip_location()?);
            } else {
                parser.cursor.attribute()?;
            }
        } else {
            parser.declaration()?;
        }
    }
    Ok(parser.module)
}

impl<'a> Parser<'a> {
    /// The file's trailer: `dialect_resources: { builtin: { name: "0x..." } } #-}`.
    fn resources(&mut self) -> Result<()> {
        while !self.cursor.eat("#-}") {
            if self.cursor.eat(",") || self.cursor.eat("}") {
                continue;
            }
            let name = self.cursor.name()?;
            self.cursor.expect(":")?;
            if self.cursor.sees("\"") {
                self.module.resources.insert(name, self.cursor.raw_string()?);
            } else if !self.cursor.eat("{") {
                self.cursor.word()?;
            }
        }
        Ok(())
    }

    /// A module, a function or a mesh.
    fn declaration(&mut self) -> Result<()> {
        let location = self.cursor.location();
        let generic = self.cursor.sees("\"");
        if !generic && !self.cursor.sees_word() {
            return Err(self.cursor.expected("a StableHLO `module` or `func.func`"));
        }
        let name = self.cursor.name()?;
        let mut operation = Operation { location: Location { op: name.as_str().into(), ..location }, ..<_>::default() };
        let mut results = Vec::new();
        match name.as_str() {
            "builtin.module" | "func.func" | "sdy.mesh" if generic => self.generic(&mut operation).map(drop)?,
            "module" | "builtin.module" => self.module(&mut operation)?,
            "func.func" => results = self.function(&mut operation)?,
            "sdy.mesh" => self.mesh(&mut operation)?,
            _ => {
                let cause = format!("expected a StableHLO `module` or `func.func`, found `{}`", name.escape_debug());
                let remedy = "give the text of `jax.jit(f).lower(*args).as_text()`, or of another StableHLO exporter";
                return Err(Diagnostic::new(&operation.location, cause, remedy));
            }
        }
        self.cursor.skip_location()?;
        self.declare(operation, results)
    }

    fn declare(&mut self, mut operation: Operation<'a>, mut results: Vec<Type>) -> Result<()> {
        let (location, attributes) = (operation.location, &mut operation.attributes);
        let malformed =
            |cause: &str| Diagnostic::new(&location, cause, "correct the text, or export the program again");
        let name = match attributes.remove("sym_name") {
            Some(Attribute::Text(name)) => Some(name),
            _ => None,
        };
        if location.op.ends_with("module") {
            self.module.name = self.module.name.take().or(name);
            self.module.attributes.append(attributes);
            return Ok(());
        }
        let name = name.ok_or_else(|| malformed("this declaration has no name"))?;
        if self.module.functions.contains_key(&name) || self.module.meshes.contains_key(&name) {
            return Err(malformed(&format!("`@{name}` is declared twice")));
        }
        if &*location.op == "sdy.mesh" {
            let Some(Attribute::Mesh(mesh)) = attributes.remove("mesh") else {
                return Err(malformed("this mesh has no axes"));
            };
            self.module.meshes.insert(name, mesh);
            return Ok(());
        }
        if let Some(Attribute::Signature(declared)) = attributes.remove("function_type") {
            results = declared;
        }
        let public = !matches!(attributes.get("sym_visibility"), Some(Attribute::Text(word)) if word != "public");
        let fields = |item: &Attribute<'a>| {
            if let Attribute::Fields(fields) = item { fields.clone() } else { Attributes::new() }
        };
        let annotations = ["arg_attrs", "res_attrs"].map(|name| match attributes.get(name) {
            Some(Attribute::List(each)) => each.iter().map(fields).collect(),
            _ => Vec::new(),
        });
        let donation = |fields: &Attribute| match fields {
            Attribute::Fields(fields) if let Some(&Attribute::Integer(at)) = fields.get("tf.aliasing_output") => {
                at.try_into().ok()
            }
            _ => None,
        };
        let donations = match attributes.get("arg_attrs") {
            Some(Attribute::List(each)) => each.iter().map(donation).collect(),
            _ => Vec::new(),
        };
        let body = operation.regions.pop().filter(|body| !body.operations.is_empty());
        self.module.functions.insert(
            name,
            Function { location, public, body, results, annotations, donations, values: take(&mut self.values) },
        );
        Ok(())
    }

    fn symbol_name(&mut self, operation: &mut Operation<'a>) -> Result<()> {
        operation.attributes.insert("sym_name".into(), Attribute::Text(self.cursor.symbol()?));
        Ok(())
    }

    /// An optional `attributes {...}`.
    pub fn keyword_dictionary(&mut self, operation: &mut Operation<'a>) -> Result<()> {
        if self.cursor.eat_keyword("attributes") {
            operation.attributes.extend(self.cursor.dictionary()?);
        }
        Ok(())
    }

    /// An optional `{...}`.
    pub fn dictionary(&mut self, operation: &mut Operation<'a>) -> Result<()> {
        if self.cursor.sees("{") && !self.cursor.sees("{-#") {
            operation.attributes.extend(self.cursor.dictionary()?);
        }
        Ok(())
    }

    fn module(&mut self, operation: &mut Operation<'a>) -> Result<()> {
        if self.cursor.sees("@") {
            self.symbol_name(operation)?;
        }
        self.keyword_dictionary(operation)?;
        self.declarations()
    }

    fn declarations(&mut self) -> Result<()> {
        self.cursor.expect("{")?;
        self.cursor.enter()?;
        self.block_label()?;
        while !self.cursor.eat("}") {
            self.declaration()?;
        }
        self.cursor.leave();
        Ok(())
    }

    fn mesh(&mut self, operation: &mut Operation<'a>) -> Result<()> {
        self.symbol_name(operation)?;
        self.cursor.expect("=")?;
        self.cursor.expect("<")?;
        operation.attributes.insert("mesh".into(), Attribute::Mesh(self.cursor.mesh()?));
        self.cursor.expect(">")?;
        self.dictionary(operation)
    }

    /// Returns the function's result types.
    fn function(&mut self, operation: &mut Operation<'a>) -> Result<Vec<Type>> {
        if self.cursor.sees_word() {
            operation.attributes.insert("sym_visibility".into(), Attribute::Text(self.cursor.word()?.into()));
        }
        self.symbol_name(operation)?;
        let (params, of_params) = self.annotated_params()?.into_iter().unzip();
        let (results, of_results) = match self.cursor.eat("->") {
            true if self.cursor.eat("(") => self.cursor.list(")", annotated_type)?.into_iter().unzip(),
            true => (vec![self.cursor.ty()?], Vec::new()),
            false => Default::default(),
        };
        operation.attributes.insert("arg_attrs".into(), Attribute::List(of_params));
        operation.attributes.insert("res_attrs".into(), Attribute::List(of_results));
        self.keyword_dictionary(operation)?;
        if self.cursor.sees("{") {
            operation.regions.push(self.region(params)?);
        }
        Ok(results)
    }

    /// `(%name: type, ...)`. A function that is only declared leaves out the names.
    pub fn params(&mut self) -> Result<Vec<Param<'a>>> {
        Ok(self.annotated_params()?.into_iter().map(|(param, _)| param).collect())
    }

    fn annotated_params(&mut self) -> Result<Vec<(Param<'a>, Attribute<'a>)>> {
        self.cursor.expect("(")?;
        self.cursor.list(")", |cursor| {
            let mut name = "";
            if cursor.sees("%") {
                name = cursor.sigil_name("%")?;
                cursor.expect(":")?;
            }
            annotated_type(cursor).map(|(ty, fields)| ((name, ty), fields))
        })
    }

    fn block_label(&mut self) -> Result<Vec<(Param<'a>, Attribute<'a>)>> {
        if !self.cursor.sees("^") {
            return Ok(Vec::new());
        }
        self.cursor.sigil_name("^")?;
        let params = if self.cursor.sees("(") { self.annotated_params()? } else { Vec::new() };
        self.cursor.expect(":")?;
        Ok(params)
    }

    /// A region whose parameters are these, or else those of its label.
    pub fn region(&mut self, mut params: Vec<Param<'a>>) -> Result<Region<'a>> {
        self.cursor.expect("{")?;
        self.cursor.enter()?;
        self.scopes.push(HashMap::new());
        let (labelled, annotations): (Vec<_>, _) = self.block_label()?.into_iter().unzip();
        params.extend(labelled);
        let mut region = Region { annotations, ..Region::default() };
        for (name, ty) in params {
            region.params.push(self.values.len());
            self.name_values(name, self.values.len(), 1)?;
            self.values.push(ty);
        }
        while !self.cursor.eat("}") {
            region.operations.push(self.operation()?);
        }
        self.scopes.pop();
        self.cursor.leave();
        Ok(region)
    }

    fn name_values(&mut self, name: &'a str, first: ValueId, count: usize) -> Result<()> {
        match self.scopes.last_mut().and_then(|scope| scope.insert(name, (first, count))) {
            Some(_) => Err(self.cursor.malformed(format!("`%{name}` is defined twice"))),
            None => Ok(()),
        }
    }

    pub fn operand(&mut self) -> Result<ValueId> {
        let location = self.cursor.location();
        let name = self.cursor.sigil_name("%")?;
        let number = if self.cursor.eat_adjacent("#") { self.cursor.unsigned()? } else { 0 };
        match self.scopes.iter().rev().find_map(|scope| scope.get(name)) {
            Some(&(first, count)) if number < count => Ok(first + number),
            found => {
                let fault = if found.is_some() { format!("has no result {number}") } else { "is not defined".into() };
                let remedy = "correct the text, or export the program again";
                Err(Diagnostic::new(&location, format!("`%{name}` {fault}"), remedy))
            }
        }
    }

    /// `%a, %b:2 =`, as names with their counts.
    fn result_names(&mut self) -> Result<Vec<(&'a str, usize)>> {
        if !self.cursor.sees("%") {
            return Ok(Vec::new());
        }
        self.cursor.list("=", |cursor| {
            let name = cursor.sigil_name("%")?;
            Ok((name, if cursor.eat(":") { cursor.unsigned()? } else { 1 }))
        })
    }

    fn operation(&mut self) -> Result<Operation<'a>> {
        let location = self.cursor.location();
        let names = self.result_names()?;
        let count = names.iter().fold(0usize, |sum, (_, count)| sum.saturating_add(*count));
        let generic = self.cursor.sees("\"");
        if count > self.cursor.rest().len() || !generic && !self.cursor.sees_word() {
            return Err(self.cursor.expected("an operation"));
        }
        let name = match self.cursor.name()? {
            name if name == "return" || name == "call" => format!("func.{name}"),
            name => name,
        };
        let mut operation = Operation { location: Location { op: name.into(), ..location }, ..<_>::default() };
        let types = if generic { self.generic(&mut operation)? } else { self.pretty(&mut operation, count)? };
        operation.source = self.cursor.skip_location()?;
        if types.len() != count && count > 0 {
            let cause = format!("`{}` has {} results, but {count} are named", operation.name(), types.len());
            return Err(Diagnostic::new(&operation.location, cause, "correct the text, or export the program again"));
        }
        let mut first = self.values.len();
        operation.results = (first..first + types.len()).collect();
        self.values.extend(types);
        for (name, count) in names {
            self.name_values(name, first, count)?;
            first += count;
        }
        Ok(operation)
    }

    /// `(operands) <{properties}> (regions) {attributes} : type`. Returns the result types.
    fn generic(&mut self, operation: &mut Operation<'a>) -> Result<Vec<Type>> {
        self.cursor.expect("(")?;
        while !self.cursor.eat(")") {
            operation.operands.push(self.operand()?);
            self.cursor.eat(",");
        }
        if self.cursor.eat("<") {
            self.dictionary(operation)?;
            self.cursor.expect(">")?;
        }
        if self.cursor.eat("(") {
            while !self.cursor.eat(")") {
                if operation.name() == "builtin.module" && self.scopes.is_empty() {
                    self.declarations()?;
                } else {
                    operation.regions.push(self.region(Vec::new())?);
                }
                self.cursor.eat(",");
            }
        }
        self.dictionary(operation)?;
        self.signature(operation)
    }

    /// `: (operand types) -> result types`. Returns the latter.
    pub fn signature(&mut self, operation: &Operation<'a>) -> Result<Vec<Type>> {
        self.cursor.expect(":")?;
        let operands = self.cursor.types()?;
        self.check_operands(operation, &operands)?;
        self.cursor.expect("->")?;
        self.cursor.result_types()
    }

    pub fn check_operands(&self, operation: &Operation<'a>, written: &[Type]) -> Result<()> {
        let actual: Vec<_> = operation.operands.iter().map(|&operand| &self.values[operand]).collect();
        let differs = |(actual, written): &(&&Type, &Type)| **actual != *written && **actual != &Type::Unknown;
        let fault = match actual.iter().zip(written).find(differs) {
            Some((actual, written)) => format!("an operand of type {actual} where it declares {written}"),
            None if actual.len() != written.len() => format!("{} operands, but {} types", actual.len(), written.len()),
            None => return Ok(()),
        };
        let cause = format!("`{}` has {fault}", operation.name());
        Err(Diagnostic::new(&operation.location, cause, "correct the text, or export the program again"))
    }
}

/// A type, with any attributes after it. What its location holds is one more of those, `loc`.
fn annotated_type<'a>(cursor: &mut Cursor<'a>) -> Result<(Type, Attribute<'a>)> {
    let ty = cursor.ty()?;
    let mut fields = if cursor.sees("{") { cursor.dictionary()? } else { Default::default() };
    let location = cursor.skip_location()?;
    if !location.is_empty() {
        fields.insert("loc".into(), Attribute::Text(location.into()));
    }
    Ok((ty, Attribute::Fields(fields)))
}
