//! One op, with a method for each kind of attribute in `Common.td`. Every fault is reported at the op.

use std::borrow::Cow;
use std::str::FromStr;

use melior::ir::attribute::{ArrayAttribute, DenseI64ArrayAttribute, IntegerAttribute};
use melior::ir::operation::OperationLike;
use melior::ir::{Attribute, AttributeLike, BlockLike, BlockRef, OperationRef, RegionLike, TypeLike};
use waferc_ir::{Diagnostic, Layout, Location};

use super::{Read, location};
use crate::sys;

#[derive(Clone, Copy)]
pub struct Item<'c, 'a>(pub OperationRef<'c, 'a>);

/// The ops of a block, in order.
pub fn items<'c: 'a, 'a>(block: BlockRef<'c, 'a>) -> impl Iterator<Item = Item<'c, 'a>> {
    std::iter::successors(block.first_operation(), |op| op.next_in_block()).map(Item)
}

impl<'c: 'a, 'a> Item<'c, 'a> {
    pub fn name(self) -> &'c str {
        sys::name(self.0.name())
    }

    pub fn location(self) -> Location {
        location(self.0.location(), self.name())
    }

    pub fn fault(self, cause: impl Into<String>) -> Diagnostic {
        Diagnostic::invalid_ir(&self.location(), cause)
    }

    pub fn misplaced(self, place: &str) -> Diagnostic {
        self.fault(format!("`{}` has no place in {place}", self.name()))
    }

    /// Refuses attributes that are not the op's own, but for `known`: they would be dropped in silence.
    pub fn only(self, known: &[&str]) -> Read<Self> {
        let attributes = (0..self.0.discardable_attribute_count()).flat_map(|at| self.0.discardable_attribute_at(at));
        match attributes.map(|(name, _)| sys::name(name)).find(|name| !known.contains(name)) {
            Some(name) => Err(self.fault(format!("`{}` has no attribute `{name}`", self.name()))),
            None => Ok(self),
        }
    }

    /// The one block of each region.
    pub fn blocks(self) -> impl Iterator<Item = Read<BlockRef<'c, 'a>>> {
        (0..self.0.region_count()).map(move |at| {
            let first = self.0.region(at).ok().and_then(|region| region.first_block());
            let only = first.filter(|block| block.next_in_region().is_none());
            only.ok_or_else(|| self.fault(format!("`{}` needs a body of one block", self.name())))
        })
    }

    pub fn block(self) -> Read<BlockRef<'c, 'a>> {
        self.blocks().next().unwrap_or_else(|| Err(self.fault(format!("`{}` needs a body", self.name()))))
    }

    /// The ops inside it.
    pub fn items(self) -> Read<impl Iterator<Item = Self>> {
        self.block().map(items)
    }

    pub fn has(self, name: &str) -> bool {
        self.0.has_attribute(name)
    }

    /// Applies `read` to an attribute that may be absent.
    pub fn maybe<T>(self, name: &str, read: impl FnOnce(Self, &str) -> Read<T>) -> Read<Option<T>> {
        self.has(name).then(|| read(self, name)).transpose()
    }

    /// An attribute, which is `expected` if `decode` can make anything of it.
    pub fn get<T>(self, name: &str, expected: &str, decode: impl FnOnce(Attribute<'c>) -> Option<T>) -> Read<T> {
        let found = self.0.attribute(name).ok().and_then(decode);
        found.ok_or_else(|| self.fault(format!("`{name}` of `{}` must be {expected}", self.name())))
    }

    /// A list, of which each item is `expected` if `decode` can make anything of it.
    pub fn each<T>(self, name: &str, expected: &str, decode: impl FnMut(Attribute<'c>) -> Option<T>) -> Read<Vec<T>> {
        self.get(name, expected, |attribute| list(attribute)?.map(decode).collect())
    }

    pub fn text(self, name: &str) -> Read<Cow<'c, str>> {
        self.get(name, "a string", sys::text)
    }

    pub fn word<T: FromStr>(self, name: &str) -> Read<T> {
        let word = self.text(name)?;
        word.parse().map_err(|_| self.fault(format!("`{word}` is no {name}")))
    }

    pub fn layout(self, name: &str) -> Read<Layout> {
        self.get(name, "a layout", sys::as_layout)
    }

    pub fn count<T: TryFrom<i64>>(self, name: &str) -> Read<T> {
        self.get(name, "a number in range", number)
    }

    pub fn counts<T: TryFrom<i64>>(self, name: &str) -> Read<Vec<T>> {
        self.get(name, "numbers in range", numbers)
    }

    pub fn tuple<T: TryFrom<i64>, const N: usize>(self, name: &str) -> Read<[T; N]> {
        self.get(name, "numbers in range", |attribute| numbers(attribute)?.try_into().ok())
    }

    pub fn lists<T: TryFrom<i64>>(self, name: &str) -> Read<Vec<Vec<T>>> {
        self.each(name, "lists of numbers in range", |inner| list(inner)?.map(number).collect())
    }

    pub fn pairs(self, name: &str) -> Read<Vec<[u32; 2]>> {
        let pair = |inner| list(inner)?.map(number).collect::<Option<Vec<_>>>()?.try_into().ok();
        self.each(name, "pairs of numbers in range", pair)
    }
}

fn number<T: TryFrom<i64>>(attribute: Attribute) -> Option<T> {
    let integer = IntegerAttribute::try_from(attribute).ok().filter(|integer| integer.r#type().is_integer())?;
    integer.value().try_into().ok()
}

pub fn numbers<T: TryFrom<i64>>(attribute: Attribute) -> Option<Vec<T>> {
    let array = DenseI64ArrayAttribute::try_from(attribute).ok()?;
    (0..array.len()).map(|at| array.element(at).ok()?.try_into().ok()).collect()
}

pub fn list(attribute: Attribute<'_>) -> Option<impl Iterator<Item = Attribute<'_>>> {
    let array = ArrayAttribute::try_from(attribute).ok()?;
    Some((0..array.len()).flat_map(move |at| array.element(at)))
}
