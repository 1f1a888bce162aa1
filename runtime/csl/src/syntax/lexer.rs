//! Cuts text into tokens.

use std::fmt;

use super::Mistake;

/// The longer ones come first.
const SYMBOLS: [&str; 43] = [
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "=>", "->", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", ".*",
    "+", "-", "*", "/", "%", "&", "|", "^", "~", "!", "<", ">", "=", ".", ",", ":", ";", "(", ")", "[", "]", "{", "}",
    "@",
];

const KEYWORDS: [&str; 29] = [
    "align",
    "and",
    "anytype",
    "asm",
    "break",
    "comptime",
    "const",
    "continue",
    "else",
    "enum",
    "export",
    "extern",
    "fn",
    "for",
    "if",
    "inline",
    "layout",
    "linkname",
    "linksection",
    "or",
    "param",
    "return",
    "struct",
    "switch",
    "task",
    "union",
    "var",
    "volatile",
    "while",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token<'a> {
    /// A keyword or a mark.
    Symbol(&'static str),
    Name(&'a str),
    Int(i128),
    Float(f64),
    String(&'a str),
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Symbol(text) => write!(f, "`{text}`"),
            Self::Name(text) => write!(f, "`{text}`"),
            Self::Int(_) | Self::Float(_) => f.write_str("a number"),
            Self::String(_) => f.write_str("a string"),
            Self::End => f.write_str("the end of the file"),
        }
    }
}

/// Each token with its line. The last is `End`.
pub(super) fn tokens(text: &str) -> Result<Vec<(Token<'_>, u32)>, Mistake> {
    let (mut tokens, mut last) = (Vec::new(), 1);
    for (line, mut rest) in (1..).zip(text.lines().map(str::trim_start)) {
        while !rest.is_empty() && !rest.starts_with("//") {
            let (token, length) = first(rest).map_err(|problem| (line, problem))?;
            tokens.push((token, line));
            (rest, last) = (rest[length..].trim_start(), line);
        }
    }
    tokens.push((Token::End, last));
    Ok(tokens)
}

fn word(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())]
}

/// The token that some text starts with, and its length.
fn first(text: &str) -> Result<(Token<'_>, usize), String> {
    let name = word(text);
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        number(text)
    } else if !name.is_empty() {
        let keyword = KEYWORDS.iter().find(|&&keyword| keyword == name);
        Ok((keyword.map_or(Token::Name(name), |keyword| Token::Symbol(keyword)), name.len()))
    } else if let Some(rest) = text.strip_prefix('"') {
        let (string, _) = rest.split_once('"').ok_or("this string does not end on its line; close it with `\"`")?;
        if string.contains('\\') {
            return Err("the interpreter has no escapes in strings; write the characters themselves".into());
        }
        Ok((Token::String(string), string.len() + 2))
    } else if text.starts_with("/*") {
        Err("CSL has no `/* */` comments; use `//`".into())
    } else if let Some(symbol) = SYMBOLS.iter().find(|&symbol| text.starts_with(symbol)) {
        Ok((Token::Symbol(symbol), symbol.len()))
    } else {
        Err(format!("{:?} is no part of CSL; remove it", text.chars().next().unwrap_or_default()))
    }
}

fn number(text: &str) -> Result<(Token<'_>, usize), String> {
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| text.starts_with(prefix));
    let mut length = word(text).len();
    let mut extend = |after: &[char], marks: &[char]| {
        let rest = text[length..].strip_prefix(marks).filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        if let Some(rest) = rest.filter(|_| radix.is_none() && (after.is_empty() || text[..length].ends_with(after))) {
            length += 1 + word(rest).len();
        }
    };
    extend(&[], &['.']);
    extend(&['e', 'E'], &['+', '-']);
    let literal = &text[..length];
    let token = match radix {
        Some((_, radix)) => i128::from_str_radix(&literal[2..], radix).ok().map(Token::Int),
        None if literal.contains(['.', 'e', 'E']) => {
            literal.parse().ok().filter(|it: &f64| it.is_finite()).map(Token::Float)
        }
        None => literal.parse().ok().map(Token::Int),
    };
    Ok((token.ok_or_else(|| format!("`{literal}` is no number; write one like 12, 0xff or 1.5e-3"))?, length))
}
