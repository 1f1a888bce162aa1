//! Indented lines of CSL.

#[derive(Default)]
pub struct Text {
    pub all: String,
    depth: usize,
}

impl Text {
    /// A line that opens a brace indents those after it, up to the line that closes it.
    pub fn line(&mut self, line: impl AsRef<str>) {
        let line = line.as_ref();
        let is_code = !line.starts_with("//");
        self.depth -= usize::from(line.starts_with('}'));
        if !line.is_empty() {
            self.all.extend(std::iter::repeat_n("  ", self.depth));
        }
        self.all.extend([line, "\n"]);
        self.depth += usize::from(is_code && line.ends_with('{'));
    }

    /// Whatever the words hold, they stay in one comment.
    pub fn comment(&mut self, words: &str) {
        let plain: String = words.chars().map(|it| if it.is_ascii_graphic() { it } else { ' ' }).collect();
        self.line(format!("// {}", plain.trim()));
    }

    /// Declares an array of numbers.
    pub fn table(&mut self, name: &str, numbers: &[usize], row: usize) {
        self.line(format!("const {name} = [{}]u16 {{", numbers.len()));
        let rows = Vec::from_iter(numbers.chunks(row.max(1)));
        for (at, numbers) in rows.iter().enumerate() {
            self.line(joined(numbers.iter()) + if at + 1 < rows.len() { "," } else { "" });
        }
        self.line("};");
    }
}

pub fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}
