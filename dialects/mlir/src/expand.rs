//! Expands what a kernel's author may write, and MLIR's parser does not read: parameters and literal operands.
//!
//! Each expansion is a list of edits to the text. It remembers them, so a place in the result leads back to the place that
//! the author wrote.

mod literals;
mod loops;
mod parameters;

use std::ops::Range;

use waferc_ir::spatial::{Action, Named, Reach, Scope};
use waferc_ir::{Diagnostic, Location};

pub use self::literals::{LITERAL_OP, literal_bits};
pub use self::loops::count_upwards;
pub use self::parameters::{Sizes, parameters};

/// What MLIR calls a text that comes from no file.
pub const UNNAMED: &str = "-";

struct Edit {
    replaced: Range<usize>,
    text: String,
    /// The offset at which a fault in the new text is reported.
    origin: usize,
}

/// For each edit in order, where its text came to lie.
struct Edits(Vec<(Range<usize>, Edit)>);

impl Edits {
    fn apply(text: &str, mut edits: Vec<Edit>) -> (String, Self) {
        edits.sort_by_key(|edit| (edit.replaced.start, edit.replaced.end));
        let (mut edited, mut placed, mut from) = (String::with_capacity(text.len()), Vec::new(), 0);
        for edit in edits {
            edited += &text[from..edit.replaced.start];
            let start = edited.len();
            edited += &edit.text;
            from = edit.replaced.end;
            placed.push((start..edited.len(), edit));
        }
        (edited + &text[from..], Self(placed))
    }

    fn origin(&self, offset: usize) -> usize {
        match self.0[..self.0.partition_point(|(range, _)| range.start <= offset)].last() {
            Some((range, edit)) if offset < range.end => edit.origin,
            Some((range, edit)) => edit.replaced.end + (offset - range.end),
            None => offset,
        }
    }
}

/// A kernel's text in MLIR's own syntax. It is parsed as the file [`UNNAMED`].
pub struct Expanded<'a> {
    pub text: String,
    file: &'a str,
    /// The last expansion first.
    edits: [Edits; 2],
    /// The offset of each line, as it was written and as it is now.
    lines: [Vec<usize>; 2],
}

impl<'a> Expanded<'a> {
    pub fn new(written: &str, file: &'a str, sizes: Sizes) -> Result<Self, Diagnostic> {
        let substitutions = parameters::substitute(written, sizes).map_err(|(offset, cause, remedy)| {
            let [line, column] = waferc_formats::text::place(written, offset).map(|at| at as u32);
            Diagnostic::new(&Location { file: file.into(), line, column, ..Location::default() }, cause, remedy)
        })?;
        let (sized, first) = Edits::apply(written, substitutions);
        let (text, second) = Edits::apply(&sized, literals::name(&sized));
        let starts = |text: &str| [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Ok(Self { lines: [starts(written), starts(&text)], text, file, edits: [second, first] })
    }

    /// Takes a place in the expanded text to the written one. A place in another file stays as it is.
    pub fn relocate(&self, location: &mut Location) {
        let [written, expanded] = &self.lines;
        let start = (location.line as usize).checked_sub(1).and_then(|line| expanded.get(line));
        let Some(start) = start.filter(|_| *location.file == *UNNAMED) else { return };
        let offset = start + location.column.saturating_sub(1) as usize;
        let offset = self.edits.iter().fold(offset, |offset, edits| edits.origin(offset));
        let line = written.partition_point(|&start| start <= offset);
        (location.file, location.line) = (self.file.into(), line as u32);
        location.column = (offset - written[line - 1] + 1) as u32;
    }

    pub fn relocate_all(&self, scope: &mut Scope) {
        for statement in &mut scope.statements {
            self.relocate(&mut statement.location);
            if let Action::Channel(Named { reach: Reach::Nets(nets), .. }) = &mut statement.action {
                nets.iter_mut().for_each(|net| self.relocate(&mut net.location));
            }
            statement.scopes.iter_mut().for_each(|inner| self.relocate_all(inner));
        }
    }
}
