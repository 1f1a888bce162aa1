//! Size parameters. `fabric.param N = 16` declares one, and `$N` or `${N + 2}` stands for an integer anywhere after that.
//!
//! They are replaced in the text, since shapes and layouts are part of types, which MLIR parses with all their numbers.

use std::collections::BTreeMap;

use super::Edit;
use crate::text::{Token, tokens};

const KEYWORD: &str = "fabric.param";
const GRAMMAR: &str = "use integers, parameters, parentheses and + - * / %, on one line";
/// Of parentheses and signs.
const MOST_DEPTH: usize = 64;

/// What a compile sets of a kernel's parameters.
#[derive(Clone, Copy)]
pub struct Sizes<'a> {
    pub named: &'a BTreeMap<String, usize>,
    /// It sets the parameters that stand alone for the kernel's width and height, unless those are named.
    pub region: Option<[usize; 2]>,
}

/// An offset, a cause and a remedy.
type Fault = (usize, String, String);

/// The names of the parameters that a kernel's text declares.
pub fn parameters(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).zip(tokens(text).skip(1)).filter(|(first, _)| first.text == KEYWORD).map(|(_, name)| name.text)
}

/// The edits that remove the declarations, and replace each use by its value.
pub(super) fn substitute(text: &str, sizes: Sizes) -> Result<Vec<Edit>, Fault> {
    let mut given = BTreeMap::from_iter(sides(text).into_iter().zip(sizes.region.into_iter().flatten()));
    given.extend(sizes.named.iter().map(|(name, &size)| (name.as_str(), size)));
    let (mut parser, mut edits) = (Parser { text, at: 0, values: BTreeMap::new() }, Vec::new());
    for Token { at, text: token } in tokens(text) {
        if token == KEYWORD && at >= parser.at {
            parser.at = at + token.len();
            parser.declaration(&given)?;
            edits.push(Edit { replaced: at..parser.at, text: String::new(), origin: at });
        } else if !token.starts_with(['"', '%', '#', '!', '^', '@']) {
            for (sign, _) in token.match_indices('$') {
                if at + sign >= parser.at {
                    parser.at = at + sign;
                    let text = parser.reference(0)?.to_string();
                    edits.push(Edit { replaced: at + sign..parser.at, text, origin: at + sign });
                }
            }
        }
    }
    Ok(edits)
}

/// The names in `on [$W, $H]`. A side that is anything else has an empty one.
fn sides(text: &str) -> Vec<&str> {
    let head = tokens(text).skip_while(|token| token.text != "fabric.kernel").skip(4);
    let size = Vec::from_iter(head.map(|token| token.text).take_while(|&token| token != "]"));
    let sides = size.split(|&token| token == ",").map(|side| match *side {
        ["$", "{", name, "}"] => name,
        [word] => word.strip_prefix('$').unwrap_or(""),
        _ => "",
    });
    sides.collect()
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    values: BTreeMap<&'a str, i64>,
}

impl<'a> Parser<'a> {
    /// The rest of the line and all after it, without the blanks before that.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start_matches([' ', '\t']);
        self.at = self.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, sign: char) -> bool {
        let is_next = self.rest().starts_with(sign) && !self.rest().starts_with("//");
        self.at += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, sign: char) -> Result<(), Fault> {
        if self.eat(sign) {
            Ok(())
        } else {
            Err((self.at, format!("expected `{sign}` or an operator"), GRAMMAR.into()))
        }
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        self.at += length;
        &rest[..length]
    }

    fn declaration(&mut self, given: &BTreeMap<&str, usize>) -> Result<(), Fault> {
        let name = self.word();
        let at = self.at - name.len();
        if !name.starts_with(|first: char| !first.is_ascii_digit()) || !self.eat('=') {
            return Err((at, "a parameter needs a name and a default".into(), format!("write `{KEYWORD} N = 16`")));
        }
        let default = self.sum(0)?;
        if !(self.rest().is_empty() || ["\n", "\r", "//"].iter().any(|end| self.rest().starts_with(end))) {
            return Err((self.at, "expected an operator, or the end of the line".into(), GRAMMAR.into()));
        }
        let too_large = |_| (at, format!("the size that is given for `{name}` overflows"), "give a smaller one".into());
        let value = given.get(name).map_or(Ok(default), |&size| i64::try_from(size)).map_err(too_large)?;
        match self.values.insert(name, value) {
            Some(_) => Err((at, format!("the parameter `{name}` is declared twice"), "rename one of them".into())),
            None => Ok(()),
        }
    }

    /// `$N` or `${...}`.
    fn reference(&mut self, depth: usize) -> Result<i64, Fault> {
        self.at += 1;
        if !self.eat('{') {
            return self.atom();
        }
        let value = self.sum(depth + 1)?;
        self.expect('}').map(|()| value)
    }

    fn sum(&mut self, depth: usize) -> Result<i64, Fault> {
        self.chain(&['+', '-'], |this| this.chain(&['*', '/', '%'], |this| this.factor(depth)))
    }

    /// Operands, with any of these operators between them.
    fn chain(&mut self, signs: &[char], operand: impl Fn(&mut Self) -> Result<i64, Fault>) -> Result<i64, Fault> {
        let mut left = operand(self)?;
        while let Some(&sign) = signs.iter().find(|&&sign| self.eat(sign)) {
            let (at, right) = (self.at - 1, operand(self)?);
            let value = match sign {
                '+' => left.checked_add(right),
                '-' => left.checked_sub(right),
                '*' => left.checked_mul(right),
                '/' => left.checked_div(right),
                _ => left.checked_rem(right),
            };
            let problem = if right == 0 { "divides by zero" } else { "overflows" };
            let remedy = "correct the expression, or give its parameters other sizes";
            left = value.ok_or_else(|| (at, format!("{left} {sign} {right} {problem}"), remedy.into()))?;
        }
        Ok(left)
    }

    fn factor(&mut self, depth: usize) -> Result<i64, Fault> {
        if depth > MOST_DEPTH {
            let remedy = "declare parameters for its parts".into();
            Err((self.at, format!("this expression is nested more than {MOST_DEPTH} deep"), remedy))
        } else if self.eat('-') {
            self.factor(depth + 1).map(i64::saturating_neg)
        } else if self.eat('(') {
            let value = self.sum(depth + 1)?;
            self.expect(')').map(|()| value)
        } else if self.rest().starts_with('$') {
            self.reference(depth)
        } else {
            self.atom()
        }
    }

    fn atom(&mut self) -> Result<i64, Fault> {
        let word = self.word();
        let at = self.at - word.len();
        if !word.starts_with(|first: char| !first.is_ascii_digit()) {
            return word.parse().map_err(|_| (at, "expected an integer or a parameter".into(), GRAMMAR.into()));
        }
        self.values.get(word).copied().ok_or_else(|| {
            let in_shape =
                self.values.keys().find(|&name| word.strip_prefix(name).is_some_and(|it| it.starts_with('x')));
            let remedy = match in_shape {
                Some(name) => format!("in a shape, write `${{{name}}}`"),
                None => format!("declare it on an earlier line, as in `{KEYWORD} {word} = 16`"),
            };
            (at, format!("there is no parameter `{word}`"), remedy)
        })
    }
}
