//! An op under construction, with a method for each kind of attribute in `Common.td`.

use std::fmt::Display;
use std::marker::PhantomData;

use melior::Context;
use melior::ir::attribute::{ArrayAttribute, DenseI64ArrayAttribute, IntegerAttribute, StringAttribute};
use melior::ir::operation::OperationBuilder;
use melior::ir::r#type::IntegerType;
use melior::ir::{Attribute, Block, BlockLike, Identifier, Location, Operation, OperationRef, Region, RegionLike};
use melior::ir::{Type, Value};

/// A number that is never negative. The largest wrap into the sign bit, and are read back as they were.
pub trait Count: Copy {
    fn wide(self) -> i64;
}

macro_rules! counts {
    ($($number:ty),*) => {$(
        impl Count for $number {
            fn wide(self) -> i64 {
                self as i64
            }
        }
    )*};
}
counts!(u8, u32, u64, usize);

pub struct Draft<'c, 'n> {
    mlir: &'c Context,
    builder: OperationBuilder<'c>,
    /// The builder keeps a pointer to the op's name, and does not say so.
    name: PhantomData<&'n str>,
}

impl<'c, 'n> Draft<'c, 'n> {
    pub fn new(mlir: &'c Context, name: &'n str, location: Location<'c>) -> Self {
        Self { mlir, builder: OperationBuilder::new(name, location), name: PhantomData }
    }

    pub fn operands(self, values: &[Value<'c, '_>]) -> Self {
        Self { builder: self.builder.add_operands(values), ..self }
    }

    pub fn results(self, types: &[Type<'c>]) -> Self {
        Self { builder: self.builder.add_results(types), ..self }
    }

    /// A region for each block.
    pub fn blocks(self, blocks: impl IntoIterator<Item = Block<'c>>) -> Self {
        let regions = blocks.into_iter().map(|block| {
            let region = Region::new();
            region.append_block(block);
            region
        });
        Self { builder: self.builder.add_regions_vec(regions.collect()), ..self }
    }

    pub fn attribute(self, name: &str, value: impl Into<Attribute<'c>>) -> Self {
        Self { builder: self.builder.add_attributes(&[(Identifier::new(self.mlir, name), value.into())]), ..self }
    }

    /// Applies `add` where there is a value.
    pub fn maybe<T>(self, value: Option<T>, add: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => add(self, value),
            None => self,
        }
    }

    pub fn flag(self, name: &str, set: bool) -> Self {
        let unit = set.then(|| Attribute::unit(self.mlir));
        self.maybe(unit, |op, unit| op.attribute(name, unit))
    }

    pub fn text(self, name: &str, value: impl Display) -> Self {
        let value = StringAttribute::new(self.mlir, &value.to_string());
        self.attribute(name, value)
    }

    pub fn count(self, name: &str, value: impl Count) -> Self {
        let value = self.integer(value);
        self.attribute(name, value)
    }

    pub fn counts(self, name: &str, values: impl IntoIterator<Item = impl Count>) -> Self {
        let values = numbers(self.mlir, values.into_iter().map(Count::wide));
        self.attribute(name, values)
    }

    pub fn list(self, name: &str, items: impl IntoIterator<Item = Attribute<'c>>) -> Self {
        let items = list(self.mlir, items);
        self.attribute(name, items)
    }

    pub fn lists(self, name: &str, lists: impl IntoIterator<Item = impl IntoIterator<Item = impl Count>>) -> Self {
        let inner = lists.into_iter().map(|inner| list(self.mlir, inner.into_iter().map(|value| self.integer(value))));
        let lists = list(self.mlir, inner);
        self.attribute(name, lists)
    }

    pub fn build(self) -> Operation<'c> {
        self.builder.build().expect("only the inference of types can fail")
    }

    pub fn append_to(self, block: &Block<'c>) -> OperationRef<'c, 'c> {
        block.append_operation(self.build())
    }

    fn integer(&self, value: impl Count) -> Attribute<'c> {
        IntegerAttribute::new(IntegerType::new(self.mlir, 64).into(), value.wide()).into()
    }
}

pub fn numbers(mlir: &Context, values: impl IntoIterator<Item = i64>) -> Attribute<'_> {
    DenseI64ArrayAttribute::new(mlir, &Vec::from_iter(values)).into()
}

pub fn list<'c>(mlir: &'c Context, items: impl IntoIterator<Item = Attribute<'c>>) -> Attribute<'c> {
    ArrayAttribute::new(mlir, &Vec::from_iter(items)).into()
}
