//! Indented C++ text. Whatever a user wrote enters it through [`quoted`] or [`comment`] alone.

use std::fmt::Display;

#[derive(Clone, Default)]
pub struct Code {
    lines: Vec<(usize, String)>,
    depth: usize,
}

impl Code {
    pub fn line(&mut self, text: impl Display) {
        self.lines.push((self.depth, text.to_string()));
    }

    /// `head {`, what `fill` writes, and `}` with `tail`.
    pub fn scope_with<T>(&mut self, head: impl Display, tail: &str, fill: impl FnOnce(&mut Self) -> T) -> T {
        self.line(format!("{head} {{").trim_start());
        self.depth += 1;
        let outcome = fill(self);
        self.depth -= 1;
        self.line(format_args!("}}{tail}"));
        outcome
    }

    pub fn scope<T>(&mut self, head: impl Display, fill: impl FnOnce(&mut Self) -> T) -> T {
        self.scope_with(head, "", fill)
    }

    /// Writes what `fill` writes inside an `if` of the conditions, if there are any.
    pub fn guarded<T>(&mut self, conditions: &[String], fill: impl FnOnce(&mut Self) -> T) -> T {
        if conditions.is_empty() { fill(self) } else { self.scope(format!("if ({})", conditions.join(" && ")), fill) }
    }

    pub fn append(&mut self, other: &Self) {
        self.lines.extend(other.lines.iter().map(|(depth, text)| (self.depth + depth, text.clone())));
    }
}

impl Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.lines.iter().try_for_each(|(depth, text)| writeln!(f, "{:1$}{text}", "", 2 * depth))
    }
}

pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

fn is_harmless(byte: u8) -> bool {
    (byte.is_ascii_graphic() || byte == b' ') && !b"\"\\?".contains(&byte)
}

/// A string literal with just these bytes.
pub fn quoted(text: &str) -> String {
    let byte = |byte: u8| if is_harmless(byte) { char::from(byte).to_string() } else { format!("\\{byte:03o}") };
    format!("\"{}\"", text.bytes().map(byte).collect::<String>())
}

/// A comment that ends with its line.
pub fn comment(text: impl Display) -> String {
    format!(
        "// {}",
        text.to_string().bytes().map(|byte| if is_harmless(byte) { char::from(byte) } else { '_' }).collect::<String>()
    )
}

/// Formats a location. An absolute path is cut to its file name, so that a project does not depend on where it was
/// made.
pub fn place(location: &waferc_ir::Location) -> String {
    let name = location.file.rsplit('/').next().filter(|_| location.file.starts_with('/'));
    waferc_ir::Location { file: name.unwrap_or(&location.file).into(), ..location.clone() }.to_string()
}
