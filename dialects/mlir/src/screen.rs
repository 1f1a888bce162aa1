//! Refuses, before MLIR sees it, text that would crash or stall its parser.
//!
//! That parser trusts its input: it recurses on brackets, signs and aliases, sizes tables by numbers in the text, and takes
//! quadratic time over a long word. No module of these dialects comes near any limit here.

use rustc_hash::FxHashMap;

use crate::text::{Token, tokens};

/// Brackets within brackets: enough for the deepest loops in the generic form.
const MOST_DEPTH: usize = 2 * waferc_ir::MAX_NESTING + 56;
const LONGEST_WORD: usize = 1024;
/// In one affine expression.
const MOST_OPERATORS: usize = 256;
/// The aliases that one stands for, once all are written out.
const MOST_EXPANDED: usize = 4096;
/// The sum of all numbers as in `%value#3`. MLIR makes room for so many results, whether or not they come.
const MOST_RESULTS: usize = 1 << 26;
const WIDEST_INTEGER: usize = 64;
/// Attributes that no op here takes.
const FOREIGN: [&str; 5] = ["affine_set", "dense_resource", "distinct", "sparse", "strided"];

#[derive(Default)]
struct Screen<'a> {
    depth: usize,
    operators: usize,
    results: usize,
    expanded: FxHashMap<&'a str, usize>,
    /// The alias whose definition has begun.
    defining: Option<&'a str>,
    /// The last two tokens.
    behind: [&'a str; 2],
}

/// The offset of the first token that is too much, and why.
pub fn screen(text: &str) -> Result<(), (usize, String)> {
    let (mut screen, mut tokens) = (Screen::default(), tokens(text).peekable());
    while let Some(Token { at, text: token }) = tokens.next() {
        screen.take(token, tokens.peek().map_or("", |next| next.text)).map_err(|cause| (at, cause))?;
        screen.behind = [screen.behind[1], token];
    }
    Ok(())
}

impl<'a> Screen<'a> {
    fn take(&mut self, token: &'a str, next: &str) -> Result<(), String> {
        let within = |count: usize, most: usize, what: &str, unit: &str| {
            (count <= most).then_some(()).ok_or_else(|| format!("{what} more than {most} {unit}"))
        };
        match token {
            "(" | "[" | "{" | "<" => self.depth += 1,
            ">" if self.behind[1] == "-" => {}
            ")" | "]" | "}" | ">" => self.depth = self.depth.saturating_sub(1),
            "+" | "-" | "*" | "mod" | "floordiv" | "ceildiv" => self.operators += 1,
            _ => {}
        }
        if matches!(token, "," | ":" | "=" | "[" | "]" | "{" | "}") {
            self.operators = 0;
        }
        within(self.depth, MOST_DEPTH, "brackets are nested", "deep")?;
        within(self.operators, MOST_OPERATORS, "this expression has", "operators")?;
        let starts_op = matches!(token, "module" | "fabric.kernel" | "func.func")
            || token.starts_with('"') && self.behind[1] != "=";
        self.defining.take_if(|_| self.depth == 0 && starts_op);
        if token.starts_with('"') {
            return Ok(());
        }
        within(token.len(), LONGEST_WORD, "this word has", "letters")?;
        if let Some(Ok(number)) =
            token.strip_prefix('#').map(str::parse::<u128>).filter(|_| self.behind[1].starts_with('%'))
        {
            self.results = self.results.saturating_add(number.try_into().unwrap_or(usize::MAX));
            return within(self.results, MOST_RESULTS, "this use asks for", "results");
        } else if token.starts_with(['#', '!']) {
            return within(self.alias(token, next), MOST_EXPANDED, "this alias stands for", "others");
        }
        let is_foreign = FOREIGN.contains(&token) && matches!(next, "<" | "[")
            || self.behind == ["array", "<"] && !matches!(token, "i32" | "i64")
            || integer_width(token).is_some_and(|width| width > WIDEST_INTEGER);
        if is_foreign { Err(format!("`{token:.40}` has no place in waferc's dialects")) } else { Ok(()) }
    }

    /// Notes a definition or a use, and gives what the alias that is being defined has come to.
    fn alias(&mut self, name: &'a str, next: &str) -> usize {
        if self.depth == 0 && next == "=" {
            self.defining = Some(name);
        }
        let more = self.expanded.get(name).copied().unwrap_or(1);
        let Some(defined) = self.defining else { return 0 };
        let expanded = self.expanded.entry(defined).or_default();
        *expanded += more;
        *expanded
    }
}

/// Of a type such as `i32` or `4x4xui8`.
fn integer_width(word: &str) -> Option<usize> {
    let element = word.rsplit('x').next().filter(|_| !word.starts_with(['%', '@', '^']))?;
    let digits = element.trim_start_matches(['s', 'u']).strip_prefix('i')?;
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| digits.parse().unwrap_or(usize::MAX))
}
