//! Turns a scalar body into lane operations, which is all that a core has.
//!
//! In memory a `Bool` is a byte, 0 or 1. Between operations it is a 32-bit mask, as comparisons give it.

use waferc_fabric::isa::{Lane, LaneOp, Operation};
use waferc_ir::{Body, Element, Node, Scalar, ScalarOp};

use crate::tile::bits_lane;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// An element in memory.
    Access(usize),
    Const(u32),
    /// The result of an earlier step.
    Step(usize),
    /// The low or, if it says so, the high 16 bits of an earlier vector step's result.
    Half(usize, bool),
    /// The position along a factor is the sum of these two: inside the strip, and of the strip.
    Iota(usize),
    Origin(usize),
}

impl Source {
    /// The step whose result it reads.
    pub fn step(self) -> Option<usize> {
        if let Self::Step(at) | Self::Half(at, _) = self { Some(at) } else { None }
    }
}

/// What a step writes of each element of its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    /// The low half of 32 bits.
    Low,
    /// The high half, beside the low one that this step has written. Its result is both.
    High(usize),
}

#[derive(Clone, Debug)]
pub struct LaneStep {
    pub op: Operation,
    pub args: Vec<Source>,
    /// The access that it writes. Such steps come last, and nothing reads them.
    pub store: Option<usize>,
    pub part: Part,
}

impl LaneStep {
    pub fn new(op: Operation, args: &[Source]) -> Self {
        Self { op, args: args.to_vec(), store: None, part: Part::Whole }
    }

    /// The steps that it needs.
    pub fn earlier(&self) -> impl Iterator<Item = usize> {
        let low = if let Part::High(low) = self.part { Some(low) } else { None };
        self.args.iter().filter_map(|arg| arg.step()).chain(low)
    }

    /// Follows those to their new places.
    pub fn renumber(&mut self, place: impl Fn(usize) -> usize) {
        for arg in &mut self.args {
            if let Source::Step(at) | Source::Half(at, _) = arg {
                *at = place(*at);
            }
        }
        if let Part::High(low) = &mut self.part {
            *low = place(*low);
        }
    }

    /// Whether it reads and writes no halves, which lie at a stride of 2.
    pub fn has_whole_slots(&self) -> bool {
        self.part == Part::Whole && !self.args.iter().any(|arg| matches!(arg, Source::Half(..)))
    }
}

#[derive(Clone, Debug, Default)]
pub struct LaneCode {
    pub steps: Vec<LaneStep>,
    /// The masks that are just a `Bool` in memory, with its access.
    loaded: Vec<(Source, usize)>,
}

/// The lane of an element in memory.
pub fn lane_of(element: Element) -> Lane {
    match element {
        Element::F32 => Lane::F32,
        Element::F16 => Lane::F16,
        Element::BF16 => Lane::BF16,
        Element::I32 => Lane::I32,
        Element::I16 => Lane::I16,
        Element::I8 => Lane::I8,
        other => bits_lane(other.bytes()),
    }
}

fn signed_lane(bytes: usize) -> Lane {
    match bytes {
        1 => Lane::I8,
        2 => Lane::I16,
        _ => Lane::I32,
    }
}

/// The lane of an element between operations.
fn working_lane(element: Element) -> Lane {
    if element == Element::Bool { Lane::U32 } else { lane_of(element) }
}

/// The one lane operation that combines two elements as they lie in memory, if `combine` comes down to that.
pub fn single_operation(combine: &Body) -> Option<Operation> {
    let [element] = combine.result_elements()[..] else { return None };
    if element == Element::Bool {
        let mask = direct(combine.as_monoid()?.0)?;
        return Some(Operation::new(mask, Lane::U8));
    }
    let mut code = LaneCode::default();
    let params = [Source::Access(0), Source::Access(1)];
    let result = code.lower(combine, &params, &combine.results);
    let [step] = &code.steps[..] else { return None };
    let in_order = step.args == params || combine.as_monoid().is_some();
    (result == [Source::Step(0)] && in_order && step.op.to == step.op.lane).then_some(step.op)
}

/// The lane operation that means just what `op` does.
fn direct(op: ScalarOp) -> Option<LaneOp> {
    Some(match op {
        ScalarOp::Add => LaneOp::Add,
        ScalarOp::Sub => LaneOp::Sub,
        ScalarOp::Mul => LaneOp::Mul,
        ScalarOp::MulAdd => LaneOp::MulAdd,
        ScalarOp::Div => LaneOp::Div,
        ScalarOp::Sqrt => LaneOp::Sqrt,
        ScalarOp::Min => LaneOp::Min,
        ScalarOp::Max => LaneOp::Max,
        ScalarOp::Abs => LaneOp::Abs,
        ScalarOp::And => LaneOp::And,
        ScalarOp::Or => LaneOp::Or,
        ScalarOp::Xor => LaneOp::Xor,
        ScalarOp::ShiftLeft => LaneOp::Shl,
        ScalarOp::Popcount => LaneOp::Popcount,
        ScalarOp::Clz => LaneOp::Clz,
        ScalarOp::Floor => LaneOp::Floor,
        ScalarOp::Ceil => LaneOp::Ceil,
        ScalarOp::RoundEven => LaneOp::Round,
        ScalarOp::Eq => LaneOp::Eq,
        ScalarOp::Ne => LaneOp::Ne,
        ScalarOp::Lt => LaneOp::Lt,
        ScalarOp::Le => LaneOp::Le,
        _ => return None,
    })
}

impl LaneCode {
    pub fn push(&mut self, op: Operation, args: &[Source]) -> Source {
        self.steps.push(LaneStep::new(op, args));
        Source::Step(self.steps.len() - 1)
    }

    fn apply(&mut self, op: LaneOp, lane: Lane, args: &[Source]) -> Source {
        self.push(Operation::new(op, lane), args)
    }

    fn convert(&mut self, value: Source, lane: Lane, to: Lane) -> Source {
        if lane == to { value } else { self.push(Operation { op: LaneOp::Convert, lane, to }, &[value]) }
    }

    /// The working form of an element in memory.
    pub fn load(&mut self, access: usize, element: Element) -> Source {
        match element {
            Element::Bool => {
                let mask = self.is_nonzero(Source::Access(access), Lane::U8);
                self.loaded.push((mask, access));
                mask
            }
            _ => Source::Access(access),
        }
    }

    fn is_nonzero(&mut self, value: Source, lane: Lane) -> Source {
        self.push(Operation { op: LaneOp::Ne, lane, to: Lane::U32 }, &[value, Source::Const(0)])
    }

    /// The form in memory of a working value.
    pub fn stored(&mut self, value: Source, element: Element) -> Source {
        match (element, value) {
            (Element::Bool, Source::Const(mask)) => Source::Const(mask & 1),
            (Element::Bool, _) => match self.loaded.iter().find(|(mask, _)| *mask == value) {
                Some(&(_, access)) => Source::Access(access),
                None => self.masked(value, Source::Const(1), 1),
            },
            _ => value,
        }
    }

    /// `value` where the mask is set, and zero bits elsewhere.
    fn masked(&mut self, mask: Source, value: Source, bytes: usize) -> Source {
        let mask = self.convert(mask, Lane::U32, bits_lane(bytes));
        self.apply(LaneOp::And, bits_lane(bytes), &[mask, value])
    }

    /// Computes the `wanted` nodes of `body`, from the working forms of its parameters.
    pub fn lower(&mut self, body: &Body, params: &[Source], wanted: &[Scalar]) -> Vec<Source> {
        let mut values: Vec<Source> = Vec::with_capacity(body.nodes.len());
        for (node, element) in &body.nodes {
            values.push(match node {
                Node::Param(at) => params[*at],
                Node::Index(factor) => {
                    self.apply(LaneOp::Add, Lane::I32, &[Source::Iota(*factor), Source::Origin(*factor)])
                }
                Node::Const(bits) if *element == Element::Bool => Source::Const(if *bits == 0 { 0 } else { u32::MAX }),
                Node::Const(bits) => Source::Const(*bits as u32),
                Node::Apply(op, args) => {
                    let from = body.element(args[args.len() - 1]);
                    self.operation(*op, &Vec::from_iter(args.iter().map(|arg| values[arg.0 as usize])), from, *element)
                }
            });
        }
        wanted.iter().map(|node| values[node.0 as usize]).collect()
    }

    fn operation(&mut self, op: ScalarOp, args: &[Source], from: Element, to: Element) -> Source {
        let lane = working_lane(from);
        let (bytes, bits) = (lane.bytes(), bits_lane(lane.bytes()));
        let ones = u32::MAX >> (32 - 8 * bytes);
        let sign = ones ^ ones >> 1;
        if let (ScalarOp::Sub, &[a, Source::Const(b)]) = (op, args) {
            // Adding is the faster of the two.
            let negated = if from.is_float() { b ^ sign } else { b.wrapping_neg() & ones };
            return self.apply(LaneOp::Add, lane, &[a, Source::Const(negated)]);
        }
        if let Some(direct) = direct(op) {
            return self.push(Operation { op: direct, lane, to: working_lane(to) }, args);
        }
        match op {
            ScalarOp::Neg if from.is_float() => self.apply(LaneOp::Xor, bits, &[args[0], Source::Const(sign)]),
            ScalarOp::Neg => self.apply(LaneOp::Sub, lane, &[Source::Const(0), args[0]]),
            ScalarOp::Not => self.apply(LaneOp::Xor, bits, &[args[0], Source::Const(ones)]),
            ScalarOp::ShiftRightLogical => self.apply(LaneOp::Shr, bits, args),
            ScalarOp::ShiftRightArithmetic => self.apply(LaneOp::Shr, signed_lane(bytes), args),
            ScalarOp::Select if let Source::Const(mask) = args[0] => args[if mask == 0 { 2 } else { 1 }],
            ScalarOp::Select if args[2] == Source::Const(0) => self.masked(args[0], args[1], bytes),
            ScalarOp::Select => {
                let difference = match (args[1], args[2]) {
                    (Source::Const(a), Source::Const(b)) => Source::Const(a ^ b),
                    (Source::Const(0), other) => other,
                    _ => self.apply(LaneOp::Xor, bits, &args[1..]),
                };
                let change = self.masked(args[0], difference, bytes);
                self.apply(LaneOp::Xor, bits, &[args[2], change])
            }
            ScalarOp::Convert | ScalarOp::Bitcast if from == to => args[0],
            ScalarOp::Convert if to == Element::Bool => self.is_nonzero(args[0], lane),
            ScalarOp::Convert if from == Element::Bool => {
                let mut one = Body::default();
                one.number(1.0, to);
                let one = self.lower(&one, &[], &[Scalar(0)])[0];
                self.masked(args[0], one, to.bytes())
            }
            ScalarOp::Convert => self.convert(args[0], lane, lane_of(to)),
            ScalarOp::Bitcast => args[0],
            other => unreachable!("the verifier admits no {other} after legalize"),
        }
    }

    /// Ends the code by writing these values, in their form in memory, and drops the steps that nothing needs.
    ///
    /// An output may share memory with an input, so nothing is written until everything is read.
    pub fn finish(mut self, stores: &[(usize, Source, Element)]) -> Self {
        let mut values: Vec<_> =
            stores.iter().map(|&(_, value, element)| (value, bits_lane(element.bytes()))).collect();
        if stores.len() > 1 {
            for (value, lane) in values.iter_mut().filter(|(value, _)| matches!(value, Source::Access(_))) {
                *value = self.apply(LaneOp::Move, *lane, &[*value]);
            }
        }
        for (&(access, ..), (value, lane)) in stores.iter().zip(values) {
            let step = match value {
                Source::Step(at) if stores.len() == 1 => self.steps[at].clone(),
                _ => LaneStep::new(Operation::new(LaneOp::Move, lane), &[value]),
            };
            self.steps.push(LaneStep { store: Some(access), ..step });
        }
        self.without_dead_steps()
    }

    pub(super) fn without_dead_steps(self) -> Self {
        let mut live: Vec<_> = self.steps.iter().map(|step| step.store.is_some()).collect();
        for (at, step) in self.steps.iter().enumerate().rev() {
            if live[at] {
                step.earlier().for_each(|earlier| live[earlier] = true);
            }
        }
        let places: Vec<_> =
            live.iter().scan(0, |next, &live| Some(std::mem::replace(next, *next + usize::from(live)))).collect();
        let mut steps: Vec<_> =
            self.steps.into_iter().zip(live).filter(|(_, live)| *live).map(|(step, _)| step).collect();
        steps.iter_mut().for_each(|step| step.renumber(|at| places[at]));
        Self { steps, loaded: Vec::new() }
    }
}
