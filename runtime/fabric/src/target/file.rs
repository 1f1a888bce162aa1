//! Target files. The built-in targets are read as a user's file is, so the two cannot drift apart.

use std::collections::BTreeMap;

use toml::{Spanned, Table, Value};

use super::{Standing, Target};

const VERSION: i64 = 1;
const BUILT_IN: [(&str, &str); 2] =
    [("wse2", include_str!("../../targets/wse2.toml")), ("wse3", include_str!("../../targets/wse3.toml"))];

/// What is wrong with a target file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}: {message}")]
pub struct TargetError {
    pub file: String,
    pub line: usize,
    pub message: String,
}

impl Target {
    pub fn wse2() -> Self {
        Self::built_in("wse2").expect("wse2 is built in")
    }

    pub fn wse3() -> Self {
        Self::built_in("wse3").expect("wse3 is built in")
    }

    /// The built-in target of this name, in any letter case.
    pub fn built_in(name: &str) -> Option<Self> {
        let (name, text) = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(Document::parse(text, name).and_then(|document| document.complete(None)).expect("it is well formed"))
    }

    /// Reads a target file. `file` names it in errors.
    pub fn from_toml(text: &str, file: &str) -> Result<Self, TargetError> {
        let mut document = Document::parse(text, file)?;
        document.check_entries()?;
        let base = document.values.remove("extends").map(|name| {
            let unknown = format!("cannot extend {name}: the built-in targets are \"wse2\" and \"wse3\"");
            name.as_str().and_then(Self::built_in).ok_or_else(|| document.error("extends", unknown))
        });
        document.complete(base.transpose()?)
    }
}

/// A file's entries, each taken apart into its value, standing and line.
#[derive(Default)]
struct Document<'a> {
    file: &'a str,
    values: Table,
    standings: BTreeMap<String, Standing>,
    lines: BTreeMap<String, usize>,
}

impl<'a> Document<'a> {
    fn parse(text: &str, file: &'a str) -> Result<Self, TargetError> {
        let text = text.trim_start_matches('\u{feff}');
        let line_of = |offset: usize| 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        let entries: BTreeMap<Spanned<String>, Value> = toml::from_str(text).map_err(|error| TargetError {
            file: file.into(),
            line: error.span().map_or(1, |span| line_of(span.start)),
            message: format!("not valid TOML: {}", error.message()),
        })?;
        let mut document = Self { file, ..Self::default() };
        for (key, entry) in entries {
            let line = line_of(key.span().start);
            let key = key.into_inner().to_ascii_lowercase().replace('-', "_");
            if document.lines.insert(key.clone(), line).is_some() {
                return Err(document.error(&key, format!("`{key}` is given twice")));
            }
            let Some((value, standing)) = with_standing(entry) else {
                let forms = "{ value = VALUE, standing = \"published\", \"fitted\" or \"assumed\" }";
                return Err(document.error(&key, format!("write `{key}` as a plain value, or as {forms}")));
            };
            if !["version", "name", "extends"].contains(&key.as_str()) {
                document.standings.insert(key.clone(), standing);
            }
            document.values.insert(key, value);
        }
        match document.values.remove("version") {
            Some(Value::Integer(VERSION)) => Ok(document),
            Some(other) => {
                Err(document.error("version", format!("version {other} is unknown: waferc reads version {VERSION}")))
            }
            None => Err(document.error("version", format!("no version is given: begin with `version = {VERSION}`"))),
        }
    }

    fn error(&self, key: &str, message: String) -> TargetError {
        TargetError { file: self.file.into(), line: self.lines.get(key).copied().unwrap_or(1), message }
    }

    /// Tries each entry alone on a sound target, so that an error can name it.
    fn check_entries(&self) -> Result<(), TargetError> {
        let sound = table_of(&Target::wse3());
        let known = || sound.keys().filter(|key| *key != "standings");
        for (key, value) in self.values.iter().filter(|(key, _)| *key != "extends") {
            if !known().any(|known| known == key) {
                let nearest = known().min_by_key(|known| strsim::levenshtein(known, key)).expect("there are keys");
                return Err(self.error(key, format!("a target has no `{key}`: did you mean `{nearest}`?")));
            }
            let mut trial = sound.clone();
            trial.insert(key.clone(), value.clone());
            let read = trial.try_into::<Target>().ok();
            // Reading drops what follows the second number of a pair, so compare what was understood.
            if read.is_none_or(|target| table_of(&target)[key] != *value) {
                return Err(self.error(key, format!("`{key}` cannot be {value}: it is written like {}", sound[key])));
            }
        }
        let missing: Vec<_> = known().filter(|key| *key != "name" && !self.values.contains_key(*key)).collect();
        if missing.is_empty() || self.values.contains_key("extends") {
            return Ok(());
        }
        let names = missing.iter().map(|key| key.as_str()).collect::<Vec<_>>().join(", ");
        Err(self.error("version", format!("add `extends = \"wse3\"` or give these too: {names}")))
    }

    fn complete(self, base: Option<Target>) -> Result<Target, TargetError> {
        let mut table = base.as_ref().map(table_of).unwrap_or_default();
        let stem = std::path::Path::new(self.file).file_stem().unwrap_or_default();
        table.insert("name".into(), stem.to_string_lossy().as_ref().into());
        table.insert("standings".into(), Table::new().into());
        table.extend(self.values.clone());
        let mut target: Target = table.try_into().map_err(|error| self.error("version", error.message().into()))?;
        target.standings = base.map(|base| base.standings).unwrap_or_default();
        target.standings.extend(self.standings.clone());
        // Whoever shrinks the wafer means to use no more than there is.
        if !self.values.contains_key("logical") {
            target.logical = [0, 1].map(|axis| target.logical[axis].min(target.physical[axis]));
        }
        target.validate().map_err(|error| self.error(error.key, error.to_string()))?;
        Ok(target)
    }
}

fn table_of(target: &Target) -> Table {
    Table::try_from(target).expect("a target holds only numbers, lists and text")
}

/// A plain value is assumed.
fn with_standing(entry: Value) -> Option<(Value, Standing)> {
    let Value::Table(mut table) = entry else { return Some((entry, Standing::Assumed)) };
    let value = table.remove("value")?;
    let standing = match table.remove("standing") {
        Some(standing) => standing.as_str()?.parse().ok()?,
        None => Standing::Assumed,
    };
    table.is_empty().then_some((value, standing))
}
