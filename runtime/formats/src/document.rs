//! The JSON and TOML files that people type: each states its version, and a fault in it has a place.
//!
//! Keys may have any letter case, and `-` for `_`. JSON may have comments and trailing commas.

use std::fmt;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::text;

/// What is wrong with a file or a request, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Fault {
    /// From 1, both.
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub cause: String,
    pub remedy: String,
}

impl Fault {
    pub fn new(cause: impl fmt::Display, remedy: impl Into<String>) -> Self {
        Self { line: None, column: None, cause: cause.to_string(), remedy: remedy.into() }
    }

    #[must_use]
    pub fn at(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}

/// A kind of file.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// As in "the netlist".
    pub name: &'static str,
    pub version: u32,
    /// What such a file looks like.
    pub remedy: &'static str,
}

impl Format {
    /// A fault at an offset of the text.
    pub fn fault(&self, text: &str, offset: usize, cause: impl fmt::Display) -> Fault {
        let [line, column] = text::place(text, offset);
        Fault { column: Some(column), ..Fault::new(format!("{cause:.300}"), self.remedy).at(line) }
    }

    /// Reads all but the version, once that is known to be right.
    pub fn toml<T: DeserializeOwned>(&self, text: &str) -> Result<T, Fault> {
        let malformed = |it: toml::de::Error| self.fault(text, it.span().map_or(0, |span| span.start), it.message());
        let mut top = DeTable::parse(text).map_err(malformed)?;
        fold_toml_keys(top.get_mut())
            .map_err(|key| self.fault(text, key.span().start, format!("`{key}` is given twice")))?;
        let span = top.get_mut().remove("version").map(|version| version.span());
        let stated = span.clone().map(|span| text[span].trim_matches(['"', '\'']));
        self.check_version(stated).map_err(|fault| fault.at(text::place(text, span.map_or(0, |it| it.start))[0]))?;
        T::deserialize(toml::de::Deserializer::from(top)).map_err(malformed)
    }

    /// Reads it all, once the version is known to be right.
    pub fn json<T: DeserializeOwned>(&self, text: &str) -> Result<T, Fault> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object")]
        struct Head {
            version: Option<Value>,
            /// Makes a list, which serde would take field by field, an error.
            #[serde(flatten)]
            _rest: Ignored,
        }
        #[derive(Deserialize)]
        struct Ignored {}

        if text.trim().is_empty() {
            return Err(Fault::new(format!("the {} is empty", self.name), self.remedy));
        }
        let mut plain = text.to_owned();
        // What it cannot strip, the parser will place.
        let plain = fold_json_keys(if json_strip_comments::strip(&mut plain).is_ok() { &plain } else { text });
        let malformed = |error: serde_json::Error| {
            let (message, line, column) = (error.to_string(), error.line(), error.column());
            let cause = message.strip_suffix(&format!(" at line {line} column {column}")).unwrap_or(&message);
            Fault { column: Some(column.max(1)), ..Fault::new(format!("{cause:.300}"), self.remedy).at(line) }
        };
        let Head { version, .. } = serde_json::from_str(&plain).map_err(malformed)?;
        self.check_version(version.map(|version| version.to_string()).as_deref().map(|it| it.trim_matches('"')))?;
        serde_json::from_str(&plain).map_err(malformed)
    }

    fn check_version(&self, stated: Option<&str>) -> Result<(), Fault> {
        let Self { name, version, remedy } = *self;
        match stated {
            None => Err(Fault::new(format!("the {name} has no `version`, which should be {version}"), remedy)),
            Some(stated) if whole_number(stated) == Some(version) => Ok(()),
            Some(stated) => Err(Fault::new(
                format!("the {name} has version {stated:.40}, and this waferc reads version {version}"),
                format!("use a waferc that reads it, or save the {name} in this version"),
            )),
        }
    }
}

/// A count or coordinate, also as spreadsheets write it: `12`, `12.0` or `1.2E+01`.
///
/// `1.000` is refused, because it is one in some countries and a thousand in others.
pub fn whole_number(text: &str) -> Option<u32> {
    let text = text.trim();
    if text.split_once('.').is_some_and(|(whole, fraction)| whole != "0" && fraction == "000") {
        return None;
    }
    let value: f64 = text.parse().ok()?;
    (value.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(&value)).then_some(value as u32)
}

/// The same in JSON, where it may have been stored as a float or as text.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub struct Whole(pub u32);

impl Whole {
    pub fn of(value: &Value) -> Option<u32> {
        value.as_str().map_or_else(|| whole_number(&value.as_f64()?.to_string()), whole_number)
    }
}

impl TryFrom<Value> for Whole {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        Self::of(&value).map(Self).ok_or_else(|| format!("{:.60} is not a whole number from 0 up", value.to_string()))
    }
}

fn folded(key: &str) -> String {
    key.to_ascii_lowercase().replace('-', "_")
}

/// Gives the key that two become, if any.
fn fold_toml_keys(table: &mut DeTable) -> Result<(), Spanned<String>> {
    for (key, mut value) in std::mem::take(table) {
        let items =
            if let DeValue::Array(items) = value.get_mut() { items.as_mut() } else { std::slice::from_mut(&mut value) };
        for item in items {
            if let DeValue::Table(inner) = item.get_mut() {
                fold_toml_keys(inner)?;
            }
        }
        let name = folded(key.get_ref());
        if table.insert(Spanned::new(key.span(), name.clone().into()), value).is_some() {
            return Err(Spanned::new(key.span(), name));
        }
    }
    Ok(())
}

/// Every byte keeps its place.
fn fold_json_keys(text: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, opened)) = rest.split_once('"') {
        let mut is_escaped = false;
        let ends = |c| {
            !std::mem::replace(&mut is_escaped, false) && {
                is_escaped = c == '\\';
                c == '"'
            }
        };
        let Some((string, after)) = opened.split_once(ends) else { break };
        let string = if after.trim_start().starts_with(':') { &folded(string) } else { string };
        plain.extend([before, "\"", string, "\""]);
        rest = after;
    }
    plain + rest
}
