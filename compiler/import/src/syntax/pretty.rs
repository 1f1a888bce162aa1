//! The pretty form of operations, read into what the generic form would give.
//!
//! Nearly all share one grammar: operands and clauses in any order, then types. Only those with regions differ.

use waferc_ir::Location;

use super::parser::Parser;
use super::tree::{Attribute, Attributes, Operation, Region, Type};
use crate::Result;

/// The generic name of the attribute that a clause `key = value` sets.
fn attribute_name<'k>(operation: &str, key: &'k str) -> &'k str {
    match (operation.strip_prefix("stablehlo.").unwrap_or(operation), key) {
        ("iota" | "dynamic_iota", "dim") => "iota_dimension",
        (_, "dim") => "dimension",
        ("transpose", "dims") => "permutation",
        ("reverse", "dims") => "dimensions",
        (_, "dims") => "broadcast_dimensions",
        ("broadcast", "sizes") => "broadcast_sizes",
        (_, "sizes") => "slice_sizes",
        ("pad", "low") => "edge_padding_low",
        ("pad", "high") => "edge_padding_high",
        ("pad", "interior") => "interior_padding",
        ("fft", "type") => "fft_type",
        ("fft", "length") => "fft_length",
        ("rng", "distribution") => "rng_distribution",
        ("rng_bit_generator", "algorithm") => "rng_algorithm",
        ("convolution", "stride") => "window_strides",
        ("convolution", "pad") => "padding",
        ("convolution", "lhs_dilate") => "lhs_dilation",
        ("convolution", "rhs_dilate") => "rhs_dilation",
        ("convolution", "reverse") => "window_reversal",
        _ => key,
    }
}

/// The generic name of an attribute that is written with no key.
fn positional_name(operation: &Operation) -> &'static str {
    match operation.name() {
        "func.call" => "callee",
        "stablehlo.custom_call" => "call_target_name",
        "stablehlo.composite" => "name",
        "stablehlo.get_tuple_element" => "index",
        "stablehlo.compare" if operation.operands.is_empty() => "comparison_direction",
        "stablehlo.compare" => "compare_type",
        _ => "value",
    }
}

impl<'a> Parser<'a> {
    /// Reads what follows the name of an operation with `count` results, and returns their types.
    pub fn pretty(&mut self, operation: &mut Operation<'a>, count: usize) -> Result<Vec<Type>> {
        match operation.name() {
            _ if operation.is_return() && !self.cursor.sees("%") => Ok(Vec::new()),
            "stablehlo.optimization_barrier" if self.cursor.eat("()") => Ok(Vec::new()),
            "stablehlo.constant" | "chlo.constant" | "sdy.constant" | "arith.constant" => self.constant(operation),
            "stablehlo.reduce" => self.reduce(operation),
            "stablehlo.while" => self.while_loop(operation),
            "sdy.manual_computation" => self.manual_computation(operation),
            name if operation.is_return() || (self.knows)(name) => self.clauses_and_types(operation, count),
            _ => {
                self.cursor.skip_until(b"\n")?;
                Ok(vec![Type::Unknown; count])
            }
        }
    }

    fn clauses_and_types(&mut self, operation: &mut Operation<'a>, count: usize) -> Result<Vec<Type>> {
        while !self.cursor.eat(":") {
            self.clause(operation)?;
        }
        let mut types = self.cursor.types()?;
        if self.cursor.eat("->") {
            self.check_operands(operation, &types)?;
            return self.cursor.result_types();
        }
        if operation.is_return() {
            self.check_operands(operation, &types)?;
        }
        // A short list of types ends with those of the results.
        Ok(types.split_off(types.len().saturating_sub(count)))
    }

    fn clause(&mut self, operation: &mut Operation<'a>) -> Result<()> {
        if self.cursor.eat(",") || self.cursor.eat("(") || self.cursor.eat(")") {
            return Ok(());
        }
        let value = match self.cursor.peek() {
            Some(b'%') => return self.operand().map(|operand| operation.operands.push(operand)),
            Some(b'{') => return self.cursor.dictionary().map(|more| operation.attributes.extend(more)),
            Some(b'[') if operation.name() == "stablehlo.slice" => return self.slice_ranges(operation),
            Some(b'<') if matches!(operation.name(), "sdy.sharding_constraint" | "sdy.reshard") => {
                operation.attributes.insert("sharding".into(), Attribute::Sharding(self.cursor.sharding()?));
                return Ok(());
            }
            Some(b'@' | b'"' | b'[' | b'<') => self.cursor.bare_attribute()?,
            _ if self.cursor.sees_word() => {
                let word = self.cursor.word()?;
                if self.cursor.eat("=") {
                    return self.keyed(operation, word);
                }
                Attribute::Text(word.into())
            }
            _ => return Err(self.cursor.expected("an operand, an attribute or `:`")),
        };
        let (name, value) = match (positional_name(operation), value) {
            (name @ "call_target_name", Attribute::Symbol(target)) => (name, Attribute::Text(target)),
            (name @ "index", Attribute::List(mut index)) if index.len() == 1 => (name, index.remove(0)),
            other => other,
        };
        operation.attributes.insert(name.into(), value);
        Ok(())
    }

    /// The value of a clause `key = value`.
    fn keyed(&mut self, operation: &mut Operation<'a>, key: &str) -> Result<()> {
        let (name, attributes) = (&*operation.location.op, &mut operation.attributes);
        match key {
            "dim_numbers" => {
                attributes.insert("dimension_numbers".into(), self.cursor.convolution_dimensions()?);
            }
            "window" => {
                let window = self.cursor.dictionary()?;
                attributes.extend(window.into_iter().map(|(key, value)| (attribute_name(name, &key).into(), value)));
            }
            "batching_dims" | "contracting_dims" => {
                let role = key.trim_end_matches("_dims");
                let mut numbers = match attributes.remove("dot_dimension_numbers") {
                    Some(Attribute::Fields(numbers)) => numbers,
                    _ => Attributes::new(),
                };
                for (before, side) in [("", "lhs"), ("x", "rhs")] {
                    self.cursor.expect(before)?;
                    numbers.insert(format!("{side}_{role}_dimensions"), self.cursor.bare_attribute()?);
                }
                attributes.insert("dot_dimension_numbers".into(), Attribute::Fields(numbers));
            }
            "format" => {
                for (letter, name) in [("e", "exponent_bits"), ("m", "mantissa_bits")] {
                    self.cursor.expect(letter)?;
                    attributes.insert(name.into(), Attribute::Integer(self.cursor.unsigned()? as i64));
                }
            }
            _ => {
                attributes.insert(attribute_name(name, key).into(), self.cursor.bare_attribute()?);
            }
        }
        Ok(())
    }

    /// `[start:limit:stride, ...]`
    fn slice_ranges(&mut self, operation: &mut Operation<'a>) -> Result<()> {
        self.cursor.expect("[")?;
        let ranges = self.cursor.list("]", |cursor| {
            let start = cursor.unsigned()?;
            cursor.expect(":")?;
            Ok([start, cursor.unsigned()?, if cursor.eat(":") { cursor.unsigned()? } else { 1 }])
        })?;
        for (part, name) in ["start_indices", "limit_indices", "strides"].into_iter().enumerate() {
            let values = ranges.iter().map(|range| Attribute::Integer(range[part] as i64)).collect();
            operation.attributes.insert(name.into(), Attribute::List(values));
        }
        Ok(())
    }

    fn constant(&mut self, operation: &mut Operation<'a>) -> Result<Vec<Type>> {
        self.dictionary(operation)?;
        let Attribute::Dense(dense) = self.cursor.attribute()? else {
            return Err(self.cursor.malformed("a constant must be a `dense` tensor".into()));
        };
        let ty = dense.ty.clone();
        operation.attributes.insert("value".into(), Attribute::Dense(dense));
        Ok(vec![ty])
    }

    /// `(%a init: %b), ... [applies OP] across dimensions = [...] : type [reducer(...) ... {...}]`
    fn reduce(&mut self, operation: &mut Operation<'a>) -> Result<Vec<Type>> {
        let mut inits = Vec::new();
        while self.cursor.eat("(") {
            operation.operands.push(self.operand()?);
            self.cursor.expect("init")?;
            self.cursor.expect(":")?;
            inits.push(self.operand()?);
            self.cursor.expect(")")?;
            self.cursor.eat(",");
        }
        operation.operands.extend(&inits);
        let applied = if self.cursor.eat_keyword("applies") { Some(self.cursor.word()?) } else { None };
        for token in ["across", "dimensions", "="] {
            self.cursor.expect(token)?;
        }
        operation.attributes.insert("dimensions".into(), self.cursor.bare_attribute()?);
        self.dictionary(operation)?;
        let results = self.signature(operation)?;
        let region = match (applied, &inits[..]) {
            (Some(name), &[init]) => self.applying(name, self.values[init].clone(), &operation.location),
            _ => self.reducer()?,
        };
        operation.regions.push(region);
        Ok(results)
    }

    /// The region that `applies` stands for.
    fn applying(&mut self, name: &str, ty: Type, location: &Location) -> Region<'a> {
        let first = self.values.len();
        self.values.extend(vec![ty; 3]);
        let operation = |name: &str, operands, results| {
            let location = Location { op: name.into(), ..location.clone() };
            Operation { location, operands, results, ..Operation::default() }
        };
        let (params, result) = (vec![first, first + 1], vec![first + 2]);
        let operations =
            vec![operation(name, params.clone(), result.clone()), operation("stablehlo.return", result, Vec::new())];
        Region { params, annotations: Vec::new(), operations }
    }

    /// Its parameters are written in pairs, one for each input.
    fn reducer(&mut self) -> Result<Region<'a>> {
        self.cursor.expect("reducer")?;
        let (mut earlier, mut later) = (Vec::new(), Vec::new());
        while self.cursor.sees("(") {
            let mut pair = self.params()?.into_iter();
            earlier.extend(pair.next());
            later.extend(pair);
        }
        earlier.append(&mut later);
        self.region(earlier)
    }

    /// `(%param = %operand, ...) : types cond {...} do {...}`
    fn while_loop(&mut self, operation: &mut Operation<'a>) -> Result<Vec<Type>> {
        let mut names = Vec::new();
        self.cursor.expect("(")?;
        while !self.cursor.eat(")") {
            names.push(self.cursor.sigil_name("%")?);
            self.cursor.expect("=")?;
            operation.operands.push(self.operand()?);
            self.cursor.eat(",");
        }
        let types = if self.cursor.eat(":") { self.cursor.types()? } else { Vec::new() };
        self.check_operands(operation, &types)?;
        self.keyword_dictionary(operation)?;
        for keyword in ["cond", "do"] {
            self.cursor.expect(keyword)?;
            operation.regions.push(self.region(names.iter().copied().zip(types.iter().cloned()).collect())?);
        }
        Ok(types)
    }

    /// `(operands) in_shardings=[...] out_shardings=[...] manual_axes={...} (params) {...} : type`
    fn manual_computation(&mut self, operation: &mut Operation<'a>) -> Result<Vec<Type>> {
        while !self.cursor.sees_word() {
            self.clause(operation)?;
        }
        for name in ["in_shardings", "out_shardings", "manual_axes"] {
            self.cursor.expect(name)?;
            self.cursor.expect("=")?;
            let value = if name == "manual_axes" { self.cursor.axis_set()? } else { self.cursor.shardings()? };
            operation.attributes.insert(name.into(), value);
        }
        let params = self.params()?;
        operation.regions.push(self.region(params)?);
        self.dictionary(operation)?;
        self.signature(operation)
    }
}
