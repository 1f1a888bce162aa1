//! Plan files: the choices that a user takes out of the compiler's hands.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use waferc_formats::document::Format;
use waferc_ir::{Location, MOST_DIGITS};
use waferc_mapper::{Constraints, RegionPin, Rewrites};
use waferc_partition::{Pin, Solver, Subject, Wish};

use crate::Error;
use crate::error::in_file;
use crate::files::{self, MIB};

const FORMAT: Format =
    Format { name: "plan", version: 1, remedy: "a plan is a TOML file, as docs/reports.md describes it" };

/// What a plan file pins. The default pins nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    pub(crate) regions: Option<usize>,
    pub(crate) constraints: Constraints,
    pub(crate) reserved: Vec<[u32; 4]>,
}

/// A list of exactly so many items. Read as a plain array, a longer list would lose its last items unseen.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Vec<T>")]
struct Exactly<T, const N: usize>([T; N]);

impl<T, const N: usize> TryFrom<Vec<T>> for Exactly<T, N> {
    type Error = String;

    fn try_from(items: Vec<T>) -> Result<Self, String> {
        items.try_into().map(Self).map_err(|items: Vec<T>| format!("expected {N} numbers, but found {}", items.len()))
    }
}

type Word = Option<Spanned<String>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    regions: Option<std::num::NonZeroU8>,
    replicas: Option<Spanned<std::num::NonZeroU16>>,
    micro_batches: Option<Spanned<std::num::NonZeroU16>>,
    partition: Word,
    rewrites: Word,
    reductions: Word,
    #[serde(default)]
    reserve: Vec<Exactly<u32, 4>>,
    #[serde(default)]
    region: Vec<Spanned<RegionEntry>>,
    #[serde(default)]
    layout: Vec<Spanned<LayoutEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RegionEntry {
    #[serde(default)]
    number: usize,
    size: Option<Exactly<std::num::NonZeroU16, 2>>,
    at: Option<Exactly<u16, 2>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LayoutEntry {
    tensor: Option<String>,
    line: Option<u32>,
    x: Word,
    y: Word,
}

struct Reader<'a> {
    text: &'a str,
    file: &'a str,
}

impl Reader<'_> {
    fn location(&self, offset: usize) -> Location {
        let [line, column] = waferc_formats::text::place(self.text, offset);
        Location { file: self.file.into(), line: line as u32, column: column as u32, ..Location::default() }
    }

    fn fault(&self, offset: usize, cause: impl std::fmt::Display) -> Error {
        in_file(self.file)(FORMAT.fault(self.text, offset, cause))
    }

    /// The meaning of one of some words, in any letter case. The first is the default.
    fn one_of<T: Copy>(&self, word: &Word, meanings: &[(&str, T)]) -> Result<T, Error> {
        let Some(word) = word else { return Ok(meanings[0].1) };
        let found = meanings.iter().find(|(name, _)| name.eq_ignore_ascii_case(word.get_ref().trim()));
        let names = Vec::from_iter(meanings.iter().map(|(name, _)| format!("\"{name}\""))).join(" or ");
        found
            .map(|it| it.1)
            .ok_or_else(|| self.fault(word.span().start, format!("expected {names}, but found {:?}", word.get_ref())))
    }

    /// The digits of an axis, the lowest first. They are written from the highest: `split 0 then 8 replicated`.
    fn wishes(&self, word: &Word) -> Result<Vec<(Option<usize>, Wish)>, Error> {
        let Some(word) = word.as_ref().filter(|word| !word.get_ref().trim().eq_ignore_ascii_case("any")) else {
            return Ok(Vec::new());
        };
        let digit = |(at, text): (usize, &str)| {
            let mut words = text.split_whitespace();
            let radix = if at == 0 { None } else { Some(words.next()?.parse().ok().filter(|&radix| radix > 1)?) };
            match Vec::from_iter(words)[..] {
                ["replicated"] => Some((radix, Wish::Replicated)),
                ["owner"] => Some((radix, Wish::Owner)),
                ["split", dim] => Some((radix, Wish::Split(dim.parse().ok()?))),
                _ => None,
            }
        };
        let text = word.get_ref().to_lowercase();
        let digits: Option<Vec<_>> = text.split("then").enumerate().map(digit).collect();
        digits.filter(|digits| digits.len() <= MOST_DIGITS).map(|digits| digits.into_iter().rev().collect()).ok_or_else(
            || {
                let roles = "\"any\" or \"replicated\" or \"owner\" or \"split 0\"";
                let digits = format!("or up to {MOST_DIGITS} digits, such as \"split 0 then 8 replicated\"");
                self.fault(word.span().start, format!("expected {roles}, {digits}, but found {:?}", word.get_ref()))
            },
        )
    }

    fn pin(&self, entry: &Spanned<LayoutEntry>) -> Result<Pin, Error> {
        let (LayoutEntry { tensor, line, x, y }, start) = (entry.get_ref(), entry.span().start);
        let subject = match (tensor, line) {
            (Some(name), None) => Subject::Port(name.clone()),
            (None, Some(line)) => Subject::Line(*line),
            _ => return Err(self.fault(start, "a layout needs either a `tensor` or a `line`")),
        };
        Ok(Pin { subject, wishes: [self.wishes(x)?, self.wishes(y)?], location: self.location(start) })
    }
}

impl Plan {
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::from_toml(&files::text(path, &files::read(path, MIB)?, FORMAT.remedy)?, &path.display().to_string())
    }

    /// Pins a layout as `--pin` does, in place of any earlier pin of that tensor: `arg0: split 1, split 0`, or
    /// `line 12: replicated, any`. The two roles are those along x and y, in the words of a plan.
    pub fn pin(&mut self, text: &str) -> Result<(), Error> {
        let refuse = |cause: &str| Error::Option {
            cause: format!("--pin {text:?}: {cause}"),
            remedy: "write a tensor or a line, and its roles along x and y, such as \"arg0: split 1, replicated\""
                .into(),
        };
        let parts = text.rsplit_once(':').and_then(|(name, roles)| Some((name.trim(), roles.split_once(',')?)));
        let (name, (x, y)) = parts.filter(|it| !it.0.is_empty()).ok_or_else(|| refuse("this is no pin"))?;
        let line = name.strip_prefix("line ").and_then(|number| number.trim().parse().ok());
        let subject = line.map_or_else(|| Subject::Port(name.into()), Subject::Line);
        let wishes = |role: &str| {
            let wishes = Reader { text, file: "" }.wishes(&Some(Spanned::new(0..0, role.into())));
            wishes.map_err(|_| {
                refuse(&format!("expected any, replicated, owner or split 0, but found {:?}", role.trim()))
            })
        };
        let (wishes, location) = ([wishes(x)?, wishes(y)?], Location { file: "--pin".into(), ..Location::default() });
        self.constraints.pins.retain(|pin| pin.subject != subject);
        self.constraints.pins.extend(wishes.iter().any(|it| !it.is_empty()).then_some(Pin {
            subject,
            wishes,
            location,
        }));
        Ok(())
    }

    /// `file` names the text in messages.
    pub fn from_toml(text: &str, file: &str) -> Result<Self, Error> {
        let reader = Reader { text, file };
        let File { regions, replicas, micro_batches, partition, rewrites, reductions, reserve, region, layout } =
            FORMAT.toml(text).map_err(in_file(file))?;
        let mut places = BTreeMap::new();
        for entry in &region {
            let (&RegionEntry { number, size, at }, start) = (entry.get_ref(), entry.span().start);
            let (size, at) = (size.map(|size| size.0.map(|side| side.get().into())), at.map(|at| at.0.map(u32::from)));
            if places.insert(number, RegionPin { size, at, location: reader.location(start) }).is_some() {
                return Err(reader.fault(start, format!("region {number} is placed twice")));
            }
        }
        let count =
            |count: Spanned<std::num::NonZeroU16>| (count.get_ref().get().into(), reader.location(count.span().start));
        let constraints = Constraints {
            replicas: replicas.map(count),
            micro_batches: micro_batches.map(count),
            solver: reader.one_of(&partition, &[("ilp", Solver::Ilp), ("greedy", Solver::Greedy)])?,
            rewrites: reader.one_of(
                &rewrites,
                &[
                    ("safe", Rewrites::Safe),
                    ("all", Rewrites::All),
                    ("exact", Rewrites::Exact),
                    ("none", Rewrites::None),
                ],
            )?,
            chains: reader.one_of(&reductions, &[("generated", false), ("chain", true)])?,
            pins: layout.iter().map(|entry| reader.pin(entry)).collect::<Result<_, _>>()?,
            places,
        };
        Ok(Self {
            regions: regions.map(|count| count.get().into()),
            constraints,
            reserved: reserve.into_iter().map(|rect| rect.0).collect(),
        })
    }
}
