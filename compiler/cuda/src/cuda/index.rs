//! Index arithmetic: from a thread's number to the places that it reads and writes.
//!
//! Indices are unsigned and wrap, so a negative stride needs no care.

use super::text::Code;

/// An offset, and a stride for each factor: an address in a tensor, or a position.
#[derive(Clone, Default)]
pub struct Access {
    pub strides: Vec<i64>,
    pub offset: i64,
}

impl Access {
    pub fn position(factor: usize, factors: usize) -> Self {
        Self { strides: (0..factors).map(|other| i64::from(other == factor)).collect(), offset: 0 }
    }
}

/// One digit of a counter, with its stride in each access.
#[derive(Clone)]
struct Digit {
    size: usize,
    strides: Vec<i64>,
}

/// A counter over some factors, the last fastest. Factors that every access walks as one are one digit.
pub struct Counter {
    name: &'static str,
    digits: Vec<Digit>,
}

impl Counter {
    pub fn new(
        name: &'static str,
        factors: impl IntoIterator<Item = usize>,
        sizes: &[usize],
        accesses: &[Access],
    ) -> Self {
        let mut digits: Vec<Digit> = Vec::new();
        for factor in factors.into_iter().filter(|&factor| sizes[factor] > 1) {
            let (size, strides) = (sizes[factor], Vec::from_iter(accesses.iter().map(|access| access.strides[factor])));
            match digits.last_mut() {
                Some(outer)
                    if outer.strides.iter().zip(&strides).all(|(&outer, inner)| outer == inner * size as i64) =>
                {
                    *outer = Digit { size: outer.size * size, strides };
                }
                _ => digits.push(Digit { size, strides }),
            }
        }
        Self { name, digits }
    }

    pub fn count(&self) -> usize {
        self.digits.iter().map(|digit| digit.size).product()
    }

    /// Whether consecutive counts touch adjacent elements in this access, so that it is coalesced.
    fn walks(&self, access: usize) -> bool {
        self.digits.last().is_some_and(|digit| digit.strides[access].abs() == 1)
    }

    /// Makes a block cover 8 by 32 elements of a transposed access, so that it uses each sector that it loads.
    pub fn tile_for(&mut self, access: usize) {
        let Some((last, others)) = self.digits.split_last().filter(|_| !self.walks(access)) else { return };
        let across = others.iter().position(|digit| digit.strides[access] == 1 && digit.size.is_multiple_of(8));
        let Some(across) = across.filter(|_| last.size.is_multiple_of(32) && last.strides[access] != 0) else { return };
        for (at, low) in [(across, 8), (others.len(), 32)] {
            let inner = Digit { size: low, ..self.digits[at].clone() };
            self.digits[at] = Digit {
                size: self.digits[at].size / low,
                strides: inner.strides.iter().map(|it| it * low as i64).collect(),
            };
            self.digits.push(inner);
        }
        self.digits.retain(|digit| digit.size > 1);
    }

    fn digit(&self, at: usize) -> String {
        if self.digits.len() == 1 { self.name.into() } else { format!("{}{at}", self.name) }
    }

    /// Declares the digits that some access needs.
    pub fn decode(&self, code: &mut Code) {
        for (at, digit) in self.digits.iter().enumerate().filter(|_| self.digits.len() > 1) {
            let below: usize = self.digits[at + 1..].iter().map(|digit| digit.size).product();
            let quotient = if below > 1 { format!(" / {below}") } else { String::new() };
            let remainder = if at > 0 { format!(" % {}", digit.size) } else { String::new() };
            if digit.strides.iter().any(|&stride| stride != 0) {
                code.line(format_args!("const Index {} = {}{quotient}{remainder};", self.digit(at), self.name));
            }
        }
    }
}

/// The value of one of the accesses that these counters were made for.
pub fn place(counters: &[&Counter], accesses: &[Access], access: usize) -> String {
    let terms =
        counters.iter().flat_map(|it| (0..it.digits.len()).map(|at| (it.digit(at), it.digits[at].strides[access])));
    sum(terms, accesses[access].offset)
}

pub fn sum(terms: impl IntoIterator<Item = (String, i64)>, offset: i64) -> String {
    let scaled = |(name, by): (String, i64)| (by, if by.abs() == 1 { name } else { format!("{name} * {}", by.abs()) });
    let mut terms: Vec<_> = terms.into_iter().map(scaled).chain([(offset, offset.abs().to_string())]).collect();
    terms.retain(|term| term.0 != 0);
    terms.sort_by_key(|term| term.0 < 0);
    let text: String = terms.iter().map(|(by, term)| format!(" {} {term}", if *by < 0 { '-' } else { '+' })).collect();
    text.strip_prefix(" + ").map_or_else(|| format!("0{text}"), str::to_owned)
}
