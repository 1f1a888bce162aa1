//! Attributes. Those of a dialect become plain lists, fields and text; those that nothing reads are passed over.

use super::cursor::Cursor;
use super::tree::{Attribute, Attributes, Dense};
use crate::Result;

/// The attributes of a dialect that are written as `name = value, ...`.
const WITH_FIELDS: [&str; 5] =
    ["stablehlo.dot", "stablehlo.gather", "stablehlo.scatter", "stablehlo.channel_handle", "chlo.ragged_dot"];

impl<'a> Cursor<'a> {
    /// An attribute, with the type that may follow a number or a string.
    pub fn attribute(&mut self) -> Result<Attribute<'a>> {
        let attribute = self.bare_attribute()?;
        if matches!(attribute, Attribute::Integer(_) | Attribute::Float(_) | Attribute::Text(_) | Attribute::Opaque)
            && self.eat(":")
        {
            self.ty()?;
        }
        Ok(attribute)
    }

    /// An attribute in a place where a `:` after it would belong to the operation.
    pub fn bare_attribute(&mut self) -> Result<Attribute<'a>> {
        self.enter()?;
        let attribute = match self.peek() {
            Some(b'"') => Attribute::Text(self.string()?),
            Some(b'@') => Attribute::Symbol(self.symbol()?),
            Some(b'{') => Attribute::Fields(self.dictionary()?),
            Some(b'#') => self.dialect_attribute()?,
            Some(b'-' | b'0'..=b'9') => self.numeric()?,
            Some(b'[') => {
                self.expect("[")?;
                Attribute::List(self.list("]", Self::attribute)?)
            }
            Some(b'(') => {
                self.types()?;
                self.expect("->")?;
                Attribute::Signature(self.result_types()?)
            }
            Some(b'<') => {
                self.expect("<")?;
                self.skip_past(">")?;
                Attribute::Opaque
            }
            Some(b'!') => self.ty().map(|_| Attribute::Opaque)?,
            _ if self.sees_word() => self.keyword_attribute()?,
            _ => return Err(self.expected("an attribute")),
        };
        self.leave();
        Ok(attribute)
    }

    pub fn dictionary(&mut self) -> Result<Attributes<'a>> {
        self.expect("{")?;
        self.fields("}")
    }

    fn fields(&mut self, close: &str) -> Result<Attributes<'a>> {
        let fields = self.list(close, |cursor| {
            let name = cursor.name()?;
            Ok((name, if cursor.eat("=") { cursor.attribute()? } else { Attribute::Bool(true) }))
        })?;
        Ok(fields.into_iter().collect())
    }

    fn numeric(&mut self) -> Result<Attribute<'a>> {
        let text = self.number();
        if let Ok(integer) = text.parse() {
            Ok(Attribute::Integer(integer))
        } else if let Ok(float) = text.parse() {
            Ok(Attribute::Float(float))
        } else if text.starts_with("0x") {
            Ok(Attribute::Opaque)
        } else {
            Err(self.malformed(format!("`{text}` is not a number")))
        }
    }

    fn keyword_attribute(&mut self) -> Result<Attribute<'a>> {
        Ok(match self.word()? {
            "true" | "unit" => Attribute::Bool(true),
            "false" => Attribute::Bool(false),
            "array" => {
                self.expect("<")?;
                self.word()?;
                self.eat(":");
                Attribute::List(self.list(">", Self::bare_attribute)?)
            }
            kind @ ("dense" | "dense_resource") => {
                self.expect("<")?;
                let literal = self.skip_past(">")?.trim();
                self.expect(":")?;
                Attribute::Dense(Dense { literal, resource: kind == "dense_resource", ty: self.ty()? })
            }
            "loc" if self.eat_adjacent("(") => self.skip_past(")").map(|_| Attribute::Opaque)?,
            _ if self.eat_adjacent("<") => self.skip_past(">").map(|_| Attribute::Opaque)?,
            word => Attribute::Text(word.into()),
        })
    }

    fn dialect_attribute(&mut self) -> Result<Attribute<'a>> {
        self.expect("#")?;
        let name = self.word()?;
        if name == "sdy.sharding" {
            return self.sharding().map(Attribute::Sharding);
        } else if !self.eat_adjacent("<") {
            return Ok(Attribute::Opaque);
        }
        let attribute = match name {
            _ if WITH_FIELDS.contains(&name) => return self.fields(">").map(Attribute::Fields),
            "stablehlo.conv" if self.eat_keyword("raw") => return self.fields(">").map(Attribute::Fields),
            "stablehlo.conv" => self.convolution_dimensions()?,
            "stablehlo" | "chlo" => {
                self.word()?;
                Attribute::Text(self.skip_until(&[])?.trim().into())
            }
            "sdy" if self.eat_keyword("manual_axes") => self.axis_set()?,
            "sdy.mesh" => Attribute::Mesh(self.mesh()?),
            "sdy.sharding_per_value" => self.shardings()?,
            _ => self.skip_until(&[]).map(|_| Attribute::Opaque)?,
        };
        self.expect(">")?;
        Ok(attribute)
    }

    /// `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`, as the fields that the specification names.
    pub fn convolution_dimensions(&mut self) -> Result<Attribute<'a>> {
        let layouts = [
            ("", "input", [("b", "batch"), ("f", "feature")]),
            ("x", "kernel", [("i", "input_feature"), ("o", "output_feature")]),
            ("->", "output", [("b", "batch"), ("f", "feature")]),
        ];
        let mut fields = Attributes::new();
        for (before, tensor, letters) in layouts {
            self.expect(before)?;
            self.expect("[")?;
            let mut spatial = Vec::new();
            for (dim, label) in (0..).zip(self.list("]", Self::bare_attribute)?) {
                let is = |letter: &str| matches!(&label, Attribute::Text(text) if text == letter);
                match (&label, letters.iter().find(|(letter, _)| is(letter))) {
                    (Attribute::Integer(position), _) => spatial.push((*position, dim)),
                    (_, Some((_, role))) => {
                        fields.insert(format!("{tensor}_{role}_dimension"), Attribute::Integer(dim));
                    }
                    _ => return Err(self.malformed(format!("a dimension of the {tensor} has an unknown label"))),
                }
            }
            spatial.sort_unstable();
            let spatial = spatial.into_iter().map(|(_, dim)| Attribute::Integer(dim)).collect();
            fields.insert(format!("{tensor}_spatial_dimensions"), Attribute::List(spatial));
        }
        Ok(Attribute::Fields(fields))
    }
}
