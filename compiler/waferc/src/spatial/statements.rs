//! What each PE does. Operations go by the names that they have in the text.

use std::fmt::{self, Display, Formatter};

use super::{Handle, Kernel, Number, listed, type_name};
use crate::Element;

/// A constant, or an i32 that the PE computes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Index {
    Fixed(i32),
    Computed(Number),
}

/// Some indices of one dimension.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Range {
    All,
    At(Index),
    /// A start, a count and a step.
    Run(Index, Index, Index),
}

impl From<i32> for Index {
    fn from(index: i32) -> Self {
        Self::Fixed(index)
    }
}

impl From<Number> for Index {
    fn from(index: Number) -> Self {
        Self::Computed(index)
    }
}

impl Display for Index {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Fixed(index) => index.fmt(f),
            Self::Computed(index) => index.fmt(f),
        }
    }
}

fn typed(number: Number) -> String {
    format!("{number} : {}", type_name(number.element))
}

fn types(numbers: &[Number]) -> String {
    listed(numbers.iter().map(|number| type_name(number.element)))
}

/// Numbers, and then their types if there are any.
fn passed(numbers: &[Number]) -> String {
    if numbers.is_empty() { String::new() } else { format!("{} : {}", listed(numbers), types(numbers)) }
}

fn bound(params: &[Number], starts: &[Number]) -> String {
    listed(params.iter().zip(starts).map(|(param, start)| format!("{param} = {start}")))
}

impl Kernel {
    /// A constant, rounded to its type.
    #[track_caller]
    pub fn number(&mut self, value: impl Into<f64>, element: Element) -> Number {
        let value = value.into();
        let literal = match element {
            Element::F32 => format!("{:#x}", (value as f32).to_bits()),
            Element::F16 => format!("{:#x}", half::f16::from_f64(value).to_bits()),
            Element::BF16 => format!("{:#x}", half::bf16::from_f64(value).to_bits()),
            _ => (value as i64).to_string(),
        };
        self.define(element, format!("arith.constant {literal} : {}", type_name(element)))
    }

    /// An op of `arith` that gives the type of its last operand, such as `addi`, `negf` or `select`.
    #[track_caller]
    pub fn arith(&mut self, op: &str, operands: &[Number]) -> Number {
        let element = operands.last().map_or(Element::I32, |last| last.element);
        self.define(element, format!("arith.{op} {} : {}", listed(operands), type_name(element)))
    }

    /// An op of `math`, such as `exp` or `powf`.
    #[track_caller]
    pub fn math(&mut self, op: &str, operands: &[Number]) -> Number {
        let element = operands.last().map_or(Element::F32, |last| last.element);
        self.define(element, format!("math.{op} {} : {}", listed(operands), type_name(element)))
    }

    /// One that changes the type, such as `sitofp`.
    #[track_caller]
    pub fn cast(&mut self, op: &str, number: Number, to: Element) -> Number {
        self.define(to, format!("arith.{op} {} to {}", typed(number), type_name(to)))
    }

    /// By a predicate of `arith.cmpi` or `arith.cmpf`, such as `slt` or `oge`.
    #[track_caller]
    pub fn compare(&mut self, predicate: &str, a: Number, b: Number) -> Number {
        let kind = if a.element.is_float() { 'f' } else { 'i' };
        self.define(Element::Bool, format!("arith.cmp{kind} {predicate}, {a}, {}", typed(b)))
    }

    #[track_caller]
    pub fn view(&mut self, buffer: Handle, ranges: &[Range]) -> Handle {
        let ranges = ranges.iter().map(|range| match range {
            Range::All => ":".into(),
            Range::At(index) => index.to_string(),
            Range::Run(start, count, step) => format!("{start} for {count} by {step}"),
        });
        self.handle(format!("fabric.view {buffer}[{}]", listed(ranges)))
    }

    #[track_caller]
    pub fn splat(&mut self, number: Number) -> Handle {
        self.handle(format!("fabric.splat {}", typed(number)))
    }

    #[track_caller]
    pub fn load(&mut self, buffer: Handle, indices: &[Index], element: Element) -> Number {
        self.define(element, format!("fabric.load {buffer}[{}] : {}", listed(indices), type_name(element)))
    }

    #[track_caller]
    pub fn store(&mut self, number: Number, buffer: Handle, indices: &[Index]) {
        self.line(format!("fabric.store {number} to {buffer}[{}] : {}", listed(indices), type_name(number.element)));
    }

    #[track_caller]
    pub fn copy(&mut self, source: Handle, target: Handle) {
        self.line(format!("fabric.copy {source} to {target}"));
    }

    /// A lane operation such as `add`, a function such as `exp`, or `select`, element by element.
    #[track_caller]
    pub fn map(&mut self, op: &str, sources: &[Handle], target: Handle) {
        self.line(format!("fabric.map {op}({}) to {target}", listed(sources)));
    }

    /// The same, `async`. The operation `move` copies.
    #[track_caller]
    pub fn start(&mut self, op: &str, sources: &[Handle], target: Handle) {
        self.line(format!("fabric.map {op}({}) to {target} async", listed(sources)));
    }

    #[track_caller]
    pub fn wait(&mut self, channels: &[Handle]) {
        self.line(format!("fabric.wait ({})", listed(channels)));
    }

    #[track_caller]
    pub fn fold(&mut self, op: &str, sources: &[Handle], start: Number) -> Number {
        self.define(start.element, format!("fabric.fold {op}({}) from {}", listed(sources), typed(start)))
    }

    #[track_caller]
    pub fn send(&mut self, number: Number, channel: Handle) {
        self.line(format!("fabric.send {number} to {channel} : {}", type_name(number.element)));
    }

    #[track_caller]
    pub fn receive(&mut self, channel: Handle, element: Element) -> Number {
        self.define(element, format!("fabric.receive {channel} : {}", type_name(element)))
    }

    #[track_caller]
    pub fn share(&mut self, data: Handle, multicast: Handle) {
        self.line(format!("fabric.share {data} over {multicast}"));
    }

    #[track_caller]
    pub fn reduce(&mut self, op: &str, data: Handle, reduction: Handle) {
        self.line(format!("fabric.reduce {op} {data} over {reduction}"));
    }

    /// `scf.for`, over a start, an end and a step of either sign. The body takes the counter and the state, and gives the next
    /// state.
    #[track_caller]
    pub fn repeat(
        &mut self,
        [start, end, step]: [Number; 3],
        state: &[Number],
        body: impl FnOnce(&mut Self, Number, &[Number]) -> Vec<Number>,
    ) -> Vec<Number> {
        let (counter, params) = (self.fresh(Element::I32), self.alike(state));
        let (body, _) = self.scope(|this| body(this, counter, &params));
        let carried = format!("iter_args({}) -> ({})", bound(&params, state), types(state));
        let carried = if state.is_empty() { "" } else { &carried };
        self.compound(state, format!("scf.for {counter} = {start} to {end} step {step} {carried} : i32 {body}"))
    }

    /// `scf.if`. Both ways give numbers of the same types, or none.
    #[track_caller]
    pub fn branch(
        &mut self,
        condition: Number,
        then: impl FnOnce(&mut Self) -> Vec<Number>,
        otherwise: impl FnOnce(&mut Self) -> Vec<Number>,
    ) -> Vec<Number> {
        let ((then, given), (otherwise, _)) = (self.scope(then), self.scope(otherwise));
        self.compound(&given, format!("scf.if {condition} -> ({}) {then} else {otherwise}", types(&given)))
    }

    /// `scf.while`. Both closures take the state: the test gives whether to go on, and the body the next state.
    #[track_caller]
    pub fn repeat_while(
        &mut self,
        state: &[Number],
        test: impl FnOnce(&mut Self, &[Number]) -> Number,
        body: impl FnOnce(&mut Self, &[Number]) -> Vec<Number>,
    ) -> Vec<Number> {
        let (tested, params, outer) = (self.alike(state), self.alike(state), std::mem::take(&mut self.body));
        let more = test(self, &tested);
        self.line(format!("scf.condition({more}) {}", passed(&tested)));
        let (test, (body, _)) = (std::mem::replace(&mut self.body, outer), self.scope(|this| body(this, &params)));
        let (head, types) = (format!("{{ ^next({}):", listed(params.into_iter().map(typed))), types(state));
        let body = body.replacen('{', &head, 1);
        self.compound(
            state,
            format!("scf.while ({}) : ({types}) -> ({types}) {{\n{test}  }} do {body}", bound(&tested, state)),
        )
    }

    fn alike(&mut self, numbers: &[Number]) -> Vec<Number> {
        numbers.iter().map(|number| self.fresh(number.element)).collect()
    }

    /// The text of a region, and what it yields.
    #[track_caller]
    fn scope(&mut self, fill: impl FnOnce(&mut Self) -> Vec<Number>) -> (String, Vec<Number>) {
        let outer = std::mem::take(&mut self.body);
        let given = fill(self);
        self.line(format!("scf.yield {}", passed(&given)));
        let inner = std::mem::replace(&mut self.body, outer);
        (format!("{{\n{}  }}", String::from_iter(inner.lines().map(|line| format!("  {line}\n")))), given)
    }

    #[track_caller]
    fn compound(&mut self, like: &[Number], text: String) -> Vec<Number> {
        let results = self.alike(like);
        self.line(if results.is_empty() { text } else { format!("{} = {text}", listed(&results)) });
        results
    }
}
