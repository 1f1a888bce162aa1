//! What the columns of a table of dead PEs mean, going by their names.
//!
//! A column that says how large a defect is, or whether a PE works, is honoured or refused. Any other is a note.

use crate::document::whole_number;

const LENGTH_UNITS: [&str; 6] = ["nm", "um", "µm", "μm", "mm", "microns"];
/// Words that may stand beside a size's name, as in `rect_width` and `width (PEs)`.
const QUALIFIERS: [&str; 10] = ["block", "dead", "defect", "hole", "in", "pe", "pes", "rect", "rectangle", "region"];
const SIZES: [&[&str]; 2] = [
    &["width", "w", "cols", "columns", "dx", "nx", "size x", "x size", "span x", "x span"],
    &["height", "h", "rows", "dy", "ny", "size y", "y size", "span y", "y span"],
];
const FAR_ENDS: [&str; 6] = ["end", "last", "max", "stop", "to", "2"];
const VERDICTS: [&str; 9] = ["grade", "health", "outcome", "pf", "result", "results", "state", "status", "verdict"];
const PASSES: [&str; 9] = ["pass", "passed", "passing", "good", "alive", "live", "working", "functional", "healthy"];
const FAILURES: [&str; 7] = ["fail", "failed", "failing", "bad", "dead", "defective", "faulty"];
const COMPASS: [&str; 8] = ["east", "south", "west", "north", "e", "s", "w", "n"];

/// The meaning of a column other than x and y.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The width (0) or the height (1) of a dead rectangle.
    Size(usize),
    /// The far corner of a rectangle, which may be meant to lie inside it or outside.
    FarCorner,
    Direction,
    /// It says whether the PE passed. Where the name is a claim, such as `dead`, this is whether "true" means a pass.
    Verdict(Option<bool>),
    /// A prober's own class of result, whose numbers mean nothing here.
    Bin,
    Comment,
    Other,
}

impl Role {
    pub fn of(name: &str) -> Self {
        let name = name.to_lowercase().replace("p/f", "pf").replace('2', " 2");
        let words = Vec::from_iter(name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()));
        let has = |names: &[&str]| words.iter().any(|word| names.contains(word));
        let core = Vec::from_iter(words.iter().copied().filter(|word| !QUALIFIERS.contains(word))).join(" ");
        let last = words.iter().map(|word| word.trim_end_matches(char::is_numeric)).rfind(|word| !word.is_empty());
        let is_far = |word: &&str| word.strip_prefix(['x', 'y']).is_some_and(|rest| FAR_ENDS.contains(&rest));
        match (has(&PASSES) || has(&["ok"]), has(&FAILURES)) {
            _ if has(&LENGTH_UNITS) => Self::Other,
            _ if let Some(axis) = SIZES.iter().position(|names| names.contains(&core.as_str())) => Self::Size(axis),
            _ if has(&["x", "y", "col", "column", "row"]) && has(&FAR_ENDS) || words.iter().any(is_far) => {
                Self::FarCorner
            }
            _ if has(&["direction", "dir", "link", "port", "side"]) => Self::Direction,
            _ if has(&["note", "notes", "comment", "comments", "remark", "remarks"]) => Self::Comment,
            _ if has(&["bin"]) => Self::Bin,
            (true, true) => Self::Verdict(None),
            (passes, fails) if passes != fails && words.iter().filter(|word| **word != "is").count() == 1 => {
                Self::Verdict(Some(passes))
            }
            _ if last.is_some_and(|word| VERDICTS.contains(&word)) => Self::Verdict(None),
            _ => Self::Other,
        }
    }
}

/// Reads the cells beside x and y, row after row.
pub struct Details<'a> {
    /// Each such column's position, name and role.
    columns: Vec<(usize, &'a str, Role)>,
    /// For each column, the first truth value that it held, if its name does not say what that means.
    first_truths: Vec<Option<bool>>,
}

/// A cause and a remedy.
type Refusal = (String, &'static str);

impl<'a> Details<'a> {
    pub fn new(names: &'a [String], axes: [usize; 2]) -> Self {
        let others = names.iter().enumerate().filter(|(at, _)| !axes.contains(at));
        let columns = others.map(|(at, name)| (at, name.as_str(), Role::of(name))).collect();
        Self { columns, first_truths: vec![None; names.len()] }
    }

    /// The width and the height of what a row says is dead, or nothing if its PE passed every test.
    pub fn read(&mut self, cells: &[String]) -> Result<Option<[u32; 2]>, Refusal> {
        let (mut size, mut verdicts, mut stray_pass) = ([None; 2], Vec::new(), None);
        for &(at, name, role) in &self.columns {
            let cell = cells.get(at).map_or("", String::as_str);
            let (word, quoted) = (cell.to_lowercase(), format!("`{name:.40}` is `{cell:.40}`"));
            let is_pass = PASSES.contains(&word.as_str());
            match role {
                _ if cell.is_empty() => {}
                Role::Size(axis) => match whole_number(cell).filter(|&side| side > 0) {
                    Some(side) if size[axis].is_none_or(|known| known == side) => size[axis] = Some(side),
                    _ => {
                        let remedy = "give one width and one height, in PEs from 1 up; or rename the column if it is no such size";
                        return Err((format!("{quoted}, which is not the size of a dead rectangle"), remedy));
                    }
                },
                Role::FarCorner => {
                    let remedy = "give a rectangle by the columns `x`, `y`, `width` and `height`";
                    return Err((format!("{quoted}, which may lie inside a dead rectangle or just past it"), remedy));
                }
                Role::Direction if COMPASS.contains(&word.as_str()) => {
                    let remedy =
                        "list dead links under `dead_links` in a JSON map; or delete the column if the PE is dead";
                    return Err((format!("{quoted}, and a table cannot list dead links"), remedy));
                }
                Role::Verdict(meaning) if let Some(truth) = truth(&word) => {
                    if meaning.is_none() && *self.first_truths[at].get_or_insert(truth) != truth {
                        let remedy = "write PASS or FAIL, or name the column `dead` or `passed`";
                        return Err((format!("{quoted}, which may mean a pass or a failure"), remedy));
                    }
                    verdicts.push(meaning == Some(truth));
                }
                Role::Bin if whole_number(cell).is_some() => {}
                Role::Verdict(_) | Role::Bin => verdicts.push(is_pass || word == "ok" || word == "p"),
                Role::Other if FAILURES.contains(&word.as_str()) => verdicts.push(false),
                Role::Other if is_pass => stray_pass = Some(quoted),
                _ => {}
            }
        }
        if let Some(quoted) = stray_pass.filter(|_| verdicts.is_empty()) {
            let remedy = "name the column `result` if it says whether the PE works, and `note` if it does not";
            return Err((format!("{quoted}, in a list of dead PEs"), remedy));
        }
        Ok((verdicts.is_empty() || verdicts.contains(&false)).then_some(size.map(|side| side.unwrap_or(1))))
    }
}

fn truth(word: &str) -> Option<bool> {
    match word {
        "true" | "yes" | "y" | "x" => Some(true),
        "false" | "no" | "n" => Some(false),
        _ => whole_number(word).filter(|&number| number <= 1).map(|number| number == 1),
    }
}
