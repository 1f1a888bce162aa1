//! Numbers that are written where an op wants an operand.
//!
//! MLIR's operands are names, so each literal gets one, from a placeholder op before its statement. That op has the type
//! that the statement gives the operand, and keeps the literal as text. In place of a handle it has no type of element
//! yet: the reader takes that from the other operands.

use std::ops::Range;

use waferc_ir::{Body, Element, Node};

use super::Edit;
use crate::HANDLE;
use crate::text::{Token, tokens};

/// The placeholder, and its attribute.
pub const LITERAL_OP: (&str, &str) = ("builtin.unrealized_conversion_cast", "literal");

/// The edits that give each literal a name.
pub(super) fn name(text: &str) -> Vec<Edit> {
    let (tokens, mut edits) = (Vec::from_iter(tokens(text)), Vec::new());
    for (at, op) in tokens.iter().enumerate().filter(|(_, token)| takes_literals(token.text)) {
        let head = Head::new(op.text, &tokens[at + 1..]);
        let (literals, start) = (head.literals(), tokens[at - results(&tokens[..at])].at);
        for (replaced, ty) in &literals {
            let (origin, (placeholder, attribute)) = (replaced.start, LITERAL_OP);
            let (name, literal) = (format!("%$literal{origin}"), &text[replaced.clone()]);
            let definition = format!(" {name} = {placeholder} to {ty} {{{attribute} = \"{literal}\"}} ");
            edits.push(Edit { replaced: start..start, text: definition, origin });
            edits.push(Edit { replaced: replaced.clone(), text: name, origin });
        }
        // A loop with no type counts in `index`, which would clash with its literals.
        if let (Some(body), "scf.for", [_, ..]) = (head.body, op.text, &literals[..])
            && !head.tokens.iter().any(|token| token.text == ":")
        {
            edits.push(Edit { replaced: body..body, text: ": i32 ".into(), origin: body });
        }
    }
    edits
}

fn is_op(token: &str) -> bool {
    matches!(token, "call" | "return")
        || token.split_once('.').is_some_and(|it| matches!(it.0, "arith" | "math" | "scf" | "func" | "fabric"))
}

fn takes_literals(token: &str) -> bool {
    match token.strip_prefix("fabric.") {
        Some(op) => matches!(op, "splat" | "store" | "send" | "copy" | "map" | "fold"),
        None => is_op(token) && !matches!(token, "arith.constant" | "func.func"),
    }
}

/// How many of the last tokens are the results of the op that follows, as in `%a, %b:2 =`.
fn results(before: &[Token]) -> usize {
    let (mut rest, mut separator) = (before, "=");
    while let [earlier @ .., last] = rest
        && last.text == separator
    {
        rest = match earlier {
            [earlier @ .., name] if name.text.starts_with('%') => earlier,
            [earlier @ .., name, colon, _] if name.text.starts_with('%') && colon.text == ":" => earlier,
            _ => break,
        };
        separator = ",";
    }
    before.len() - rest.len()
}

/// What follows an op's name, up to its body or the next op.
struct Head<'a> {
    op: &'a str,
    tokens: &'a [Token<'a>],
    /// The offset of the brace that opens its body.
    body: Option<usize>,
}

impl<'a> Head<'a> {
    fn new(op: &'a str, rest: &'a [Token<'a>]) -> Self {
        let ends =
            |token: &Token| is_op(token.text) || matches!(token.text, "{" | "}" | "loc") || token.text.starts_with('"');
        let end = rest.iter().position(ends).unwrap_or(rest.len());
        Self { op, tokens: &rest[..end], body: rest.get(end).filter(|token| token.text == "{").map(|token| token.at) }
    }

    /// The place and the type of each literal operand. Indices are in square brackets, and may be numbers as they are.
    fn literals(&self) -> Vec<(Range<usize>, &'a str)> {
        let (mut found, mut position, mut brackets, mut taken) = (Vec::new(), 0, 0_usize, 0);
        let (listed, mut is_before_list) = (self.types(), matches!(self.op, "scf.for" | "scf.condition"));
        for (at, token) in self.tokens.iter().enumerate() {
            match token.text {
                "[" => brackets += 1,
                "]" => brackets = brackets.saturating_sub(1),
                _ if brackets > 0 || token.at < taken => {}
                // A loop's variable is named here, and not used.
                _ if self.tokens.get(at + 1).is_some_and(|next| next.text == "=") => {}
                ":" => break,
                "," => position += 1,
                "iter_args" | ")" => is_before_list = false,
                _ => {
                    let Some(range) = number(&self.tokens[at..]) else { continue };
                    let ty = match self.op {
                        "fabric.copy" | "fabric.map" => HANDLE,
                        "scf.for" if is_before_list => "i32",
                        "scf.if" => "i1",
                        "scf.condition" if is_before_list => "i1",
                        "arith.select" if position == 0 => "i1",
                        // If the statement has no type, MLIR says so.
                        _ => listed.get(position).or(listed.last()).unwrap_or(&"i32"),
                    };
                    taken = range.end;
                    found.push((range, ty));
                }
            }
        }
        found
    }

    /// The types of the operands: those after the colon or, for a loop's state, after the arrow.
    fn types(&self) -> Vec<&'a str> {
        let (mark, mut brackets) = (if self.op == "scf.for" { ">" } else { ":" }, 0);
        let mut words = self.tokens.iter().map(|token| token.text).peekable();
        words.find(|&word| {
            brackets += i32::from(word == "[") - i32::from(word == "]");
            word == mark && brackets == 0
        });
        words.next_if_eq(&"(");
        let mut types = Vec::from_iter(words.next());
        while words.next_if_eq(&",").is_some() {
            types.extend(words.next());
        }
        types
    }
}

/// The number that these tokens start with. Its sign and that of its exponent are tokens of their own.
fn number(tokens: &[Token]) -> Option<Range<usize>> {
    let end = |token: &Token| token.at + token.text.len();
    let is_numeral = |token: &Token| token.text.starts_with(|first: char| first.is_ascii_digit());
    let unsigned = match tokens {
        [sign, next, ..] if sign.text == "-" && end(sign) == next.at => &tokens[1..],
        _ => tokens,
    };
    let last = match unsigned {
        [first, sign, power, ..]
            if is_numeral(first)
                && first.text.ends_with(['e', 'E'])
                && matches!(sign.text, "+" | "-")
                && is_numeral(power)
                && end(first) + 1 == power.at =>
        {
            power
        }
        [only, ..] if is_numeral(only) || matches!(only.text, "true" | "false" | "inf") => only,
        _ => return None,
    };
    Some(tokens[0].at..end(last))
}

/// The bits of a literal as a number of this type, or a cause and a remedy. An integer may be signed or unsigned.
pub fn literal_bits(literal: &str, element: Element) -> Result<u64, (String, String)> {
    let refusal = |remedy: String| (format!("`{literal}` is no {element}"), remedy);
    let width = if element == Element::Bool { 1 } else { 8 * element.bytes() };
    let (sign, digits) = literal.strip_prefix('-').map_or((1, literal), |digits| (-1, digits));
    let hexadecimal = digits.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok());
    // As in MLIR, a float in hexadecimal is its bits.
    if element.is_float() && (hexadecimal.is_none() || sign < 0) {
        let value: f64 = literal.parse().map_err(|_| refusal("write a number such as 2, -0.5, 1e-3 or inf".into()))?;
        let bits = |value| {
            let mut body = Body::default();
            let number = body.number(value, element);
            if let Node::Const(bits) = *body.node(number) { bits } else { unreachable!("a number is a constant") }
        };
        let overflows = digits != "inf" && bits(value.abs()) == bits(f64::INFINITY);
        return if overflows { Err(refusal("write a smaller number, or `inf`".into())) } else { Ok(bits(value)) };
    }
    let magnitude = match literal {
        "true" | "false" if element == Element::Bool => Some(u32::from(literal == "true")),
        _ => hexadecimal.or_else(|| digits.parse().ok()),
    };
    let (least, most) = (-1_i64 << (width - 1), (1_i64 << width) - 1);
    let value = magnitude.map(|magnitude| sign * i64::from(magnitude)).filter(|value| (least..=most).contains(value));
    value.map(|value| (value & most) as u64).ok_or_else(|| refusal(format!("write an integer from {least} to {most}")))
}
