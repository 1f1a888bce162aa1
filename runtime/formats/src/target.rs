//! Target files. The built-in targets are read as a user's file is, so the two cannot drift apart.

use std::collections::BTreeMap;

use toml::{Spanned, Table, Value};
use waferc_fabric::target::{Core, Standing, Target};

use crate::document::{Fault, Format};

const FORMAT: Format = Format { name: "target", version: 1, remedy: FORMS };
const BUILT_IN: [(&str, &str); 4] = [
    ("wse2", include_str!("../targets/wse2.toml")),
    ("wse3", include_str!("../targets/wse3.toml")),
    ("cs2", include_str!("../targets/cs2.toml")),
    ("cs3", include_str!("../targets/cs3.toml")),
];

/// The remedy for a faulty target: what users may give for one.
pub const FORMS: &str = "a target is wse2, wse3, cs2, cs3 or a TOML file, as docs/machine.md describes it";

pub fn wse2() -> Target {
    built_in("wse2").expect("wse2 is built in")
}

pub fn wse3() -> Target {
    built_in("wse3").expect("wse3 is built in")
}

/// The built-in target of this name, in any letter case.
pub fn built_in(name: &str) -> Option<Target> {
    let (name, text) = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some(Document::parse(text, name).and_then(Document::complete).expect("it is well formed"))
}

/// Reads a target file. If it has no name, it takes that of `file`.
pub fn parse(text: &str, file: &str) -> Result<Target, Fault> {
    let document = Document::parse(text, file)?;
    document.check_entries()?;
    document.complete()
}

/// A file's entries, each taken apart into its value, standing and place.
#[derive(Default)]
struct Document<'a> {
    text: &'a str,
    file: &'a str,
    values: Table,
    standings: BTreeMap<String, Standing>,
    offsets: BTreeMap<String, usize>,
}

impl<'a> Document<'a> {
    fn parse(text: &'a str, file: &'a str) -> Result<Self, Fault> {
        let entries: BTreeMap<Spanned<String>, Value> = FORMAT.toml(text)?;
        let mut document = Self { text, file, ..Self::default() };
        for (key, entry) in entries {
            let (offset, key) = (key.span().start, key.into_inner());
            document.offsets.insert(key.clone(), offset);
            let Some((value, standing)) = with_standing(entry) else {
                let forms = "{ value = VALUE, standing = \"published\", \"fitted\" or \"assumed\" }";
                return Err(document.error(&key, format!("write `{key}` as a plain value, or as {forms}")));
            };
            if !["name", "extends"].contains(&key.as_str()) {
                document.standings.insert(key.clone(), standing);
            }
            document.values.insert(key, value);
        }
        Ok(document)
    }

    fn error(&self, key: &str, message: String) -> Fault {
        FORMAT.fault(self.text, self.offsets.get(key).copied().unwrap_or(0), message)
    }

    /// Tries each entry alone on a sound target, so that an error can name it.
    fn check_entries(&self) -> Result<(), Fault> {
        let sound = table_of(&wse3());
        let known = || sound.keys().filter(|key| *key != "standings");
        for (key, value) in self.values.iter().filter(|(key, _)| *key != "extends") {
            if !known().any(|known| known == key) {
                let nearest = known().min_by_key(|known| strsim::levenshtein(known, key)).expect("there are keys");
                return Err(self.error(key, format!("a target has no `{key}`: did you mean `{nearest}`?")));
            }
            let mut trial = sound.clone();
            trial.insert(key.clone(), value.clone());
            let read = target_of(trial).ok();
            // Reading drops what follows the second number of a pair, so compare what was understood.
            if read.is_none_or(|target| table_of(&target)[key] != *value) {
                let like = match key.as_str() {
                    "csl" => "\"wse2\", \"wse3\" or \"none\"".into(),
                    _ if sound[key].is_table() => "{ \"add.f32\" = 4 }".into(),
                    _ => sound[key].to_string(),
                };
                return Err(self.error(key, format!("`{key}` cannot be {value}: it is written like {like}")));
            }
        }
        let optional = Table::try_from(Core::default()).expect(PLAIN);
        let is_given = |key: &String| key == "name" || optional.contains_key(key) || self.values.contains_key(key);
        let missing: Vec<_> = known().filter(|key| !is_given(key)).collect();
        if missing.is_empty() || self.values.contains_key("extends") {
            return Ok(());
        }
        let names = missing.iter().map(|key| key.as_str()).collect::<Vec<_>>().join(", ");
        Err(self.error("version", format!("add `extends = \"wse3\"` or give these too: {names}")))
    }

    fn complete(mut self) -> Result<Target, Fault> {
        let base = self.values.remove("extends").map(|name| {
            let unknown =
                format!("cannot extend {name}: the built-in targets are \"wse2\", \"wse3\", \"cs2\" and \"cs3\"");
            name.as_str().and_then(built_in).ok_or_else(|| self.error("extends", unknown))
        });
        let base = base.transpose()?;
        let mut table = base.as_ref().map(table_of).unwrap_or_default();
        let stem = std::path::Path::new(self.file).file_stem().unwrap_or_default();
        table.insert("name".into(), stem.to_string_lossy().as_ref().into());
        table.insert("standings".into(), Table::new().into());
        table.extend(self.values.clone());
        let mut target = target_of(table).map_err(|error| self.error("version", error.message().into()))?;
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

const PLAIN: &str = "a target holds only numbers, lists and text";

fn table_of(target: &Target) -> Table {
    [Table::try_from(target), Table::try_from(&target.core)].into_iter().flat_map(|it| it.expect(PLAIN)).collect()
}

fn target_of(table: Table) -> Result<Target, toml::de::Error> {
    Ok(Target { core: table.clone().try_into()?, ..table.try_into()? })
}

/// A plain value is assumed.
fn with_standing(entry: Value) -> Option<(Value, Standing)> {
    let mut table = match entry {
        Value::Table(table) if ["value", "standing"].iter().any(|key| table.contains_key(*key)) => table,
        plain => return Some((plain, Standing::Assumed)),
    };
    let value = table.remove("value")?;
    let standing = match table.remove("standing") {
        Some(standing) => standing.as_str()?.parse().ok()?,
        None => Standing::Assumed,
    };
    table.is_empty().then_some((value, standing))
}
