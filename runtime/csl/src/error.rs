//! What is wrong, and where.

use std::fmt;

/// A line of one of a layout's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Site {
    pub file: u32,
    pub line: u32,
}

impl Site {
    pub fn describe(self, files: &[String]) -> String {
        format!("{}:{}", files[self.file as usize], self.line)
    }

    pub fn error(self, files: &[String], message: String) -> Error {
        Error { place: Some((files[self.file as usize].clone(), self.line)), message }
    }
}

/// A program that cannot be read or that breaks a rule, or a request of the host that cannot be met.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The file and the line, unless the host is at fault.
    pub place: Option<(String, u32)>,
    /// The cause, and then the remedy.
    pub message: String,
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self { place: None, message }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((file, line)) = &self.place {
            write!(f, "{file}:{line}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
