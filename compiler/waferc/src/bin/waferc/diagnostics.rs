//! Errors, warnings and notes on standard error: as text, or as one JSON object on each line.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;
use waferc::Diagnostic;

use crate::Failure;

pub const VERSION: u32 = 1;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

impl Format {
    /// The parser stops at the first fault, which must be told in this format too.
    pub fn asked_for(words: &[OsString]) -> Self {
        let is_json = |pair: &[OsString]| {
            pair[0] == "--diagnostics" && pair[1].eq_ignore_ascii_case("json")
                || pair.iter().any(|word| word.eq_ignore_ascii_case("--diagnostics=json"))
        };
        if words.windows(2).any(is_json) { Self::Json } else { Self::Text }
    }
}

/// The process has one standard error, and so one format for it.
static IS_JSON: AtomicBool = AtomicBool::new(false);

pub fn choose(format: Format) {
    IS_JSON.store(format == Format::Json, Ordering::Relaxed);
}

pub fn is_json() -> bool {
    IS_JSON.load(Ordering::Relaxed)
}

#[derive(Serialize)]
struct Record<'a> {
    version: u32,
    severity: &'a str,
    kind: Option<&'a str>,
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    source: Option<(&'a str, usize)>,
    cause: &'a str,
    remedy: Option<&'a str>,
}

fn write(severity: &str, kind: Option<&str>, told: &Diagnostic) {
    let (&Diagnostic { line, column, .. }, cause) = (told, &told.cause);
    let [file, remedy] = [&told.file[..], &told.remedy].map(|text| Some(text).filter(|text| !text.is_empty()));
    let source = told.source.as_deref().map(|(file, line, _)| (&file[..], *line));
    let record = Record { version: VERSION, severity, kind, file, line, column, source, cause, remedy };
    say(serde_json::to_string(&record).expect("it is plain data"));
}

fn say(line: impl Display) {
    // If standard error is closed, there is nowhere left to say so.
    _ = writeln!(io::stderr(), "{line}");
}

fn plain(severity: &str, kind: Option<&str>, message: &str) {
    if !is_json() {
        return say(format_args!("{severity}: {message}"));
    }
    let (cause, remedy) = message.split_once("\n  help: ").unwrap_or((message, ""));
    write(severity, kind, &Diagnostic::new("", cause, remedy));
}

/// A note or a warning.
pub fn tell(severity: &str, message: impl Display) {
    plain(severity, None, &message.to_string());
}

pub fn fail(failure: &Failure) {
    match failure {
        Failure::Library(error) if is_json() => {
            error.diagnostics().iter().for_each(|it| write("error", Some(error.kind()), it))
        }
        Failure::Library(waferc::Error::Compile(faults) | waferc::Error::Budget(faults)) => {
            faults.iter().for_each(|fault| tell("error", fault));
        }
        Failure::Library(error) => tell("error", error),
        Failure::Usage(message) => plain("error", Some("option"), message),
        Failure::Mismatch(fault, op) if is_json() => {
            let mut placed = Diagnostic::clone(fault);
            if let Some(op) = op {
                placed = placed.with_source(op.source.as_deref().unwrap_or_default());
                (placed.file, placed.line) = (op.file.clone(), Some(op.line as usize));
            }
            write("error", Some("mismatch"), &placed);
        }
        Failure::Mismatch(fault, _) => tell("error", fault),
    }
}
