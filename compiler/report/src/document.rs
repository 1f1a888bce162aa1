//! A report as it is read, before it is set as HTML, Markdown or text. Every string here is plain text.

use indicatif::HumanCount;

use crate::facts::{Advice, Basis, Place};

#[derive(Default)]
pub struct Document {
    pub title: String,
    pub subtitle: String,
    pub headlines: Vec<Headline>,
    pub changes: Vec<Change>,
    /// What has been compiled to find those changes.
    pub trials: String,
    pub sections: Vec<Section>,
}

pub struct Headline {
    pub label: &'static str,
    pub value: String,
    pub detail: String,
    pub basis: Basis,
    /// The id of the section that explains it.
    pub section: &'static str,
    pub subject: Option<Subject>,
}

/// What a click marks in every view of the page, by its number in the facts.
#[derive(Clone, Copy)]
pub enum Subject {
    Op(usize),
    Region(usize),
}

pub struct Change {
    pub change: String,
    pub reason: String,
    pub place: String,
    /// Always predicted.
    pub saving: String,
    /// As they are typed in a shell. An estimate has none.
    pub options: String,
    pub subject: Option<Subject>,
}

pub struct Section {
    /// The page draws the figure of this name here, if it has one.
    pub id: &'static str,
    pub title: &'static str,
    pub text: String,
    pub tables: Vec<Table>,
}

pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
}

/// A column of figures says where they come from, unless its rows differ in that.
pub struct Column {
    pub name: String,
    pub basis: Option<Basis>,
}

#[derive(Clone, Default)]
pub struct Cell {
    pub text: String,
    /// What it sorts by, if not by its text.
    pub key: Option<f64>,
    pub style: Style,
    /// That of its whole row.
    pub subject: Option<Subject>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Style {
    #[default]
    Prose,
    Code,
    Number,
    /// A number, on a bar that fills this share of the cell.
    Bar(f64),
    Mark(Basis),
}

impl Headline {
    pub fn new(label: &'static str, value: String, detail: String, basis: Basis, section: &'static str) -> Self {
        Self { label, value, detail, basis, section, subject: None }
    }
}

impl Change {
    /// `whole` is what the saving is a share of.
    pub fn new(advice: &Advice, saving: &str, whole: f64) -> Self {
        let place = format!("{} {}", advice.place, advice.place.short_op()).trim().to_owned();
        let (share, options) = (percent(advice.saves_up_to / whole), command(&advice.options));
        let saving = match (options.is_empty(), advice.saves_up_to > 0.0) {
            (false, _) => format!("Tried: saves {saving} ({share})"),
            (true, true) => format!("Estimate: saves up to {saving} ({share})"),
            (true, false) => "Estimate: saves no cycles".into(),
        };
        Self { change: advice.change.clone(), reason: advice.reason.clone(), place, saving, options, subject: None }
    }
}

impl Table {
    pub fn new(columns: &[(&str, Option<Basis>)], rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        let columns = columns.iter().map(|&(name, basis)| Column { name: name.into(), basis }).collect();
        Self { columns, rows: rows.into_iter().collect() }
    }

    /// A row for each figure.
    pub fn of_figures(rows: impl IntoIterator<Item = (&'static str, String, Basis)>) -> Self {
        let row =
            |(name, value, basis): (&str, String, _)| vec![Cell::prose(name), Cell::prose(value), Cell::mark(basis)];
        Self::new(&[("Figure", None), ("Value", None), ("Basis", None)], rows.into_iter().map(row))
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| matches!(row[column].style, Style::Number | Style::Bar(_)))
    }
}

impl Cell {
    pub fn prose(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn code(text: impl Into<String>) -> Self {
        Self { style: Style::Code, ..Self::prose(text) }
    }

    pub fn place(place: &Place) -> Self {
        Self { key: Some(place.line.into()), ..Self::code(place.to_string()) }
    }

    pub fn mark(basis: Basis) -> Self {
        Self { style: Style::Mark(basis), ..Self::prose(basis.to_string()) }
    }

    pub fn number(key: f64, text: String) -> Self {
        Self { text, key: Some(key), style: Style::Number, subject: None }
    }

    pub fn count(number: u64) -> Self {
        Self::number(number as f64, count(number))
    }

    pub fn share(share: f64) -> Self {
        Self::number(share, percent(share)).on_bar(share)
    }

    /// A figure that is not known is a dash, and sorts first.
    pub fn maybe<T>(figure: Option<T>, cell: impl FnOnce(T) -> Self) -> Self {
        figure.map_or_else(|| Self::number(-1.0, "-".into()), cell)
    }

    pub fn about(self, subject: Subject) -> Self {
        Self { subject: Some(subject), ..self }
    }

    pub fn on_bar(self, share: f64) -> Self {
        Self { style: Style::Bar(if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 }), ..self }
    }
}

/// Arguments as a POSIX shell takes them. One that the shell could read as anything else is quoted.
fn command(arguments: &[String]) -> String {
    let is_plain =
        |word: &str| !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || "-_.,/".contains(it));
    let quoted =
        |word: &String| if is_plain(word) { word.clone() } else { format!("'{}'", word.replace('\'', r"'\''")) };
    Vec::from_iter(arguments.iter().map(quoted)).join(" ")
}

pub fn count(number: u64) -> String {
    HumanCount(number).to_string()
}

pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number as u64), if number == 1 { "" } else { "s" })
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", if share.is_finite() { 100.0 * share } else { 0.0 })
}

pub fn duration(us: f64) -> String {
    match us {
        1e6.. => format!("{:.3} s", us / 1e6),
        1e3.. => format!("{:.3} ms", us / 1e3),
        0.1.. | 0.0 => format!("{us:.2} us"),
        _ => format!("{:.2} ns", us * 1e3),
    }
}

/// In powers of 1,000.
pub fn bytes(number: f64) -> String {
    indicatif::DecimalBytes(number.round() as u64).to_string()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_in_a_command_stays_one_word() {
        let arguments = ["--weights", "arg1,w.0", "$(x); it's", ""].map(String::from);
        assert_eq!(super::command(&arguments), r"--weights arg1,w.0 '$(x); it'\''s' ''");
    }
}
