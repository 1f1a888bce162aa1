//! Writes scalar bodies as arithmetic expressions.
//!
//! A node is made once, and only if it cannot be folded, so a routine that is given a constant shrinks by itself.

mod fold;
mod operators;

use std::cell::RefCell;
use std::collections::HashMap;

pub use operators::Operand;
use waferc_ir::{Body, Element, Node, Scalar, ScalarOp};

/// What is known of a scalar, or of every element of a tensor, before the program runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    Bits(u64),
    /// Its bits, read as an unsigned number, are no more than this.
    AtMost(u64),
}

impl Fact {
    pub const UNKNOWN: Self = Self::AtMost(u64::MAX);
}

/// A body in the making.
#[derive(Default)]
pub struct Code {
    body: RefCell<Body>,
    made: RefCell<HashMap<(Node, Element), Scalar>>,
    /// By node, the most that its bits can be.
    bounds: RefCell<Vec<u64>>,
    /// Whether a division is a scalar loop, which routines then avoid.
    pub lacks_division: bool,
}

/// A node of a [`Code`].
#[derive(Clone, Copy)]
pub struct Val<'a> {
    pub code: &'a Code,
    id: Scalar,
}

pub fn width(element: Element) -> u32 {
    if element == Element::Bool { 1 } else { 8 * element.bytes() as u32 }
}

pub fn ones(element: Element) -> u64 {
    u64::MAX >> (64 - width(element))
}

impl Code {
    pub fn new(lacks_division: bool) -> Self {
        Self { lacks_division, ..Self::default() }
    }
    /// Declares the parameters, before any other node. One whose bits are known is never read.
    pub fn params(&self, params: impl IntoIterator<Item = (Element, Fact)>) -> Vec<Val<'_>> {
        let declare = |(at, (element, fact))| {
            let (Fact::Bits(most) | Fact::AtMost(most)) = fact;
            (self.node(Node::Param(at), element, most), fact)
        };
        let declared: Vec<_> = params.into_iter().enumerate().map(declare).collect();
        let known = declared.into_iter().map(|(param, fact)| match fact {
            Fact::Bits(bits) => self.constant(bits, param.element()),
            Fact::AtMost(_) => param,
        });
        known.collect()
    }

    pub fn finish(&self, results: &[Val<'_>]) -> Body {
        let nodes = self.body.borrow().nodes.clone();
        Body { nodes, results: results.iter().map(|result| result.id).collect() }.pruned()
    }

    fn node(&self, node: Node, element: Element, most: u64) -> Val<'_> {
        let id = *self.made.borrow_mut().entry((node.clone(), element)).or_insert_with(|| {
            self.bounds.borrow_mut().push(most.min(ones(element)));
            self.body.borrow_mut().push(node, element)
        });
        Val { code: self, id }
    }

    pub fn constant(&self, bits: u64, element: Element) -> Val<'_> {
        let bits = bits & ones(element);
        self.node(Node::Const(bits), element, bits)
    }

    pub fn number(&self, value: f64, element: Element) -> Val<'_> {
        self.constant(fold::bits_of(value, element), element)
    }

    /// The position along a factor of this size.
    pub fn index(&self, factor: usize, size: usize) -> Val<'_> {
        self.node(Node::Index(factor), Element::I32, size as u64 - 1)
    }

    pub fn apply<'a>(&'a self, op: ScalarOp, args: &[Val<'a>], to: Element) -> Val<'a> {
        fold::simplify(op, args, to).unwrap_or_else(|| {
            let node = Node::Apply(op, args.iter().map(|arg| arg.id).collect());
            self.node(node, to, fold::bound(op, args, to).unwrap_or(u64::MAX))
        })
    }
}

impl<'a> Val<'a> {
    pub fn element(self) -> Element {
        self.code.body.borrow().element(self.id)
    }

    pub fn fact(self) -> Fact {
        self.known_bits().map_or(Fact::AtMost(self.most()), Fact::Bits)
    }

    pub fn known_bits(self) -> Option<u64> {
        if let Node::Const(bits) = self.code.body.borrow().node(self.id) { Some(*bits) } else { None }
    }

    /// The value, if it is a constant float.
    pub fn known_float(self) -> Option<f64> {
        fold::float_of(self.known_bits()?, self.element())
    }

    /// The most that its bits can be, read as an unsigned number.
    pub fn most(self) -> u64 {
        self.code.bounds.borrow()[self.id.0 as usize]
    }

    /// Whether it is an integer that is known not to be negative.
    pub fn is_natural(self) -> bool {
        let element = self.element();
        !element.is_float() && element != Element::C64 && (!element.is_signed() || self.most() <= ones(element) >> 1)
    }

    /// The operands, if it is the result of `op`.
    fn made_by(self, op: ScalarOp) -> Option<Vec<Self>> {
        match self.code.body.borrow().node(self.id) {
            Node::Apply(made, args) if *made == op => Some(args.iter().map(|&id| Self { id, ..self }).collect()),
            _ => None,
        }
    }

    /// `value` with this one's type.
    pub fn like(self, value: impl Operand<'a>) -> Self {
        value.beside(self)
    }

    pub fn unary(self, op: ScalarOp) -> Self {
        self.code.apply(op, &[self], self.element())
    }

    pub fn binary(self, op: ScalarOp, other: impl Operand<'a>) -> Self {
        let to = if op.is_comparison() { Element::Bool } else { self.element() };
        self.code.apply(op, &[self, self.like(other)], to)
    }

    pub fn convert(self, to: Element) -> Self {
        self.code.apply(ScalarOp::Convert, &[self], to)
    }

    pub fn bitcast(self, to: Element) -> Self {
        self.code.apply(ScalarOp::Bitcast, &[self], to)
    }

    /// This value where the condition holds, else the other. It is cheapest where the other's bits are zero.
    pub fn when(self, condition: Self, other: impl Operand<'a>) -> Self {
        self.code.apply(ScalarOp::Select, &[condition, self, self.like(other)], self.element())
    }

    /// The other value where the condition holds, else this one.
    pub fn unless(self, condition: Self, other: impl Operand<'a>) -> Self {
        self.like(other).when(condition, self)
    }

    /// `self * by + add` on f32. It is rounded once if any of the three is a constant, and twice if none is.
    pub fn fma(self, by: impl Operand<'a>, add: impl Operand<'a>) -> Self {
        let args = [self, self.like(by), self.like(add)];
        if args.iter().any(|arg| arg.known_bits().is_some()) {
            self.code.apply(ScalarOp::MulAdd, &args, Element::F32)
        } else {
            args[0] * args[1] + args[2]
        }
    }

    pub fn clamp(self, least: impl Operand<'a>, most: impl Operand<'a>) -> Self {
        self.max(least).min(most)
    }

    pub fn gt(self, other: impl Operand<'a>) -> Self {
        self.like(other).lt(self)
    }

    pub fn ge(self, other: impl Operand<'a>) -> Self {
        self.like(other).le(self)
    }
}
