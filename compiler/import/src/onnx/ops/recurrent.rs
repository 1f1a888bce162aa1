//! Recurrent layers. The inputs of all steps are projected at once, and the steps are a loop on the fabric.

use waferc_ir::{Body, Element::F32, Scalar, ScalarOp::*, Tensor, Value};

use super::broadcast::{onto, zip};
use super::control::from_end;
use super::indexing::put;
use super::products::product;
use super::shapes::reshaped;
use super::table::{Entry, with};
use super::{Lowered, Site};
use crate::Result;
use crate::classes::FLOAT;
use crate::emit::{Emitter, Scalars};
use crate::onnx::proto::Kind;

const ACTIVATIONS: &str = "The activations are `Sigmoid`, `Tanh` and `Relu`";

pub const OPERATORS: &[Entry] = &[
    with("GRU", FLOAT, |emit, site| layer(emit, site, &GATED))
        .without_f64()
        .taking("activations clip direction hidden_size layout linear_before_reset")
        .note(ACTIVATIONS),
    with("LSTM", FLOAT, |emit, site| layer(emit, site, &LONG_SHORT))
        .without_f64()
        .taking("activations clip direction hidden_size input_forget layout")
        .note(ACTIVATIONS),
    with("RNN", FLOAT, |emit, site| layer(emit, site, &PLAIN))
        .without_f64()
        .taking("activations clip direction hidden_size layout")
        .note(ACTIVATIONS),
];

/// A kind of cell.
struct Cell {
    gates: usize,
    /// How many tensors it keeps from step to step. The first is its output.
    states: usize,
    activations: &'static [&'static str],
    /// From each gate's projected input and the state, to the next state.
    step: fn(&mut Emitter, &Direction, &[Value], &[Value]) -> Lowered,
}

const PLAIN: Cell = Cell { gates: 1, states: 1, activations: &["Tanh"], step: plain };
const GATED: Cell = Cell { gates: 3, states: 1, activations: &["Sigmoid", "Tanh"], step: gated };
const LONG_SHORT: Cell = Cell { gates: 4, states: 2, activations: &["Sigmoid", "Tanh", "Tanh"], step: long_short };

/// What the steps in one direction share, all in f32.
struct Direction<'s> {
    site: &'s Site<'s>,
    /// For each gate.
    weights: Vec<Value>,
    biases: Vec<Value>,
    peepholes: Vec<Value>,
    activations: &'s [Body],
}

impl Direction<'_> {
    /// What the hidden state gives a gate.
    fn recurrence(&self, emit: &mut Emitter, gate: usize, hidden: Value) -> Result<Value> {
        let sums = product(emit, self.site, &[(hidden, b"bk"), (self.weights[gate], b"hk")], b"bh", F32)?;
        self.biases.get(gate).map_or(Ok(sums), |&bias| onto(emit, self.site, Add, sums, bias))
    }

    fn activate(&self, body: &mut Body, which: usize, x: Scalar) -> Scalar {
        body.inline(&self.activations[which], &[x])[0]
    }

    /// An activation of the sum of a gate's input and its recurrence.
    fn gate(&self, emit: &mut Emitter, gate: usize, which: usize, input: Value, hidden: Value) -> Result<Value> {
        let recurrence = self.recurrence(emit, gate, hidden)?;
        zip(emit, self.site, [input, recurrence], |body, terms| {
            let sum = body.apply(Add, &terms);
            self.activate(body, which, sum)
        })
    }
}

fn plain(emit: &mut Emitter, cell: &Direction, inputs: &[Value], state: &[Value]) -> Lowered {
    Ok(vec![cell.gate(emit, 0, 0, inputs[0], state[0])?])
}

fn gated(emit: &mut Emitter, cell: &Direction, inputs: &[Value], state: &[Value]) -> Lowered {
    let (site, hidden) = (cell.site, state[0]);
    let (update, reset) = (cell.gate(emit, 0, 0, inputs[0], hidden)?, cell.gate(emit, 1, 0, inputs[1], hidden)?);
    let recalled = if site.flag("linear_before_reset", false)? {
        let whole = cell.recurrence(emit, 2, hidden)?;
        onto(emit, site, Mul, whole, reset)?
    } else {
        let kept = onto(emit, site, Mul, hidden, reset)?;
        cell.recurrence(emit, 2, kept)?
    };
    Ok(vec![zip(emit, site, [inputs[2], recalled, update, hidden], |body, [input, recalled, update, hidden]| {
        let sum = body.of(Add, input, recalled);
        let candidate = cell.activate(body, 1, sum);
        let apart = body.of(Sub, hidden, candidate);
        let kept = body.of(Mul, update, apart);
        body.of(Add, candidate, kept)
    })?])
}

/// The gates are those of the input, the output, forgetting, and the candidate.
fn long_short(emit: &mut Emitter, cell: &Direction, inputs: &[Value], state: &[Value]) -> Lowered {
    let site = cell.site;
    let gate = |emit: &mut Emitter, gate: usize, memory: Value| {
        let mut input = inputs[gate];
        if let Some(&peephole) = cell.peepholes.get(gate) {
            let seen = onto(emit, site, Mul, memory, peephole)?;
            input = onto(emit, site, Add, input, seen)?;
        }
        cell.gate(emit, gate, usize::from(gate == 3), input, state[0])
    };
    let coupled = site.flag("input_forget", false)?;
    let parts = [gate(emit, 0, state[1])?, gate(emit, 3, state[1])?, gate(emit, 2, state[1])?, state[1]];
    let memory = zip(emit, site, parts, |body, [admitted, candidate, kept, memory]| {
        let one = body.number(1.0, F32);
        let kept = if coupled { body.of(Sub, one, admitted) } else { kept };
        let terms = [body.of(Mul, kept, memory), body.of(Mul, admitted, candidate)];
        body.apply(Add, &terms)
    })?;
    let shown = gate(emit, 1, memory)?;
    let hidden = zip(emit, site, [shown, memory], |body, [shown, memory]| {
        let content = cell.activate(body, 2, memory);
        body.of(Mul, shown, content)
    })?;
    Ok(vec![hidden, memory])
}

/// Those of each direction in turn.
fn activations(site: &Site, cell: &Cell, directions: usize) -> Result<Vec<Body>> {
    let names: Vec<&[u8]> = match site.attribute("activations", Kind::Texts)? {
        Some(attribute) => attribute.texts.iter().map(|name| &name[..]).collect(),
        None => cell.activations.repeat(directions).into_iter().map(str::as_bytes).collect(),
    };
    site.require(names.len() >= directions * cell.activations.len(), "has too few `activations`")?;
    let bound = site.has("clip").then(|| site.float("clip", 0.0)).transpose()?;
    let function = |name: &[u8]| {
        let op = match &name.to_ascii_lowercase()[..] {
            b"sigmoid" => Logistic,
            b"tanh" => Tanh,
            b"relu" => Max,
            _ => {
                return Err(site.refused(
                    format!("has the activation {}, which is not supported", name.escape_ascii()),
                    ACTIVATIONS,
                ));
            }
        };
        Ok(Body::build(&[F32], |body, x| {
            let clips = bound.into_iter().flat_map(|bound| [(Min, bound), (Max, -bound)]);
            let x = clips.fold(x[0], |x, (op, by)| body.with(op, x, by));
            vec![if op == Max { body.with(Max, x, 0.0) } else { body.apply(op, &[x]) }]
        }))
    };
    names.into_iter().map(function).collect()
}

/// One direction's part of an input, if that is there, cut into so many equal pieces.
fn pieces(emit: &mut Emitter, site: &Site, input: usize, direction: usize, count: usize) -> Vec<Value> {
    let Some(whole) = site.optional(input) else { return Vec::new() };
    let size = emit.shape(whole)[1] / count;
    let piece = |at: usize| {
        let piece = emit.slice_dim(whole, 1, at * size, size);
        let own = emit.component(piece, 0, direction);
        emit.convert(own, F32)
    };
    (0..count).map(piece).collect()
}

/// The loop over all steps. It gives the outputs, by step, and then the last state.
fn steps(
    emit: &mut Emitter,
    cell: &Cell,
    own: &Direction,
    inputs: &[Value],
    state: Vec<Value>,
    backwards: bool,
) -> Lowered {
    let (site, shape) = (own.site, emit.shape(inputs[0]));
    let lengths = site.optional(4).map(|lengths| emit.clamp_indices(lengths, 0, shape[0]));
    let lengths = lengths.map(|lengths| reshaped(emit, lengths, &[shape[1], 1]));
    let state = [vec![emit.zeros(&Tensor::new(F32, shape.clone()))], state].concat();
    emit.try_repeat(0..shape[0], &state, |emit, number, state| {
        let time = if backwards { from_end(emit, number, shape[0]) } else { number };
        let now: Vec<_> = inputs.iter().map(|&input| emit.pick(input, 0, time)).collect();
        let mut next = (cell.step)(emit, own, &now, &state[1..])?;
        let mut output = next[0];
        if let Some(lengths) = lengths {
            // Beyond its sequence's end, the state waits and the output is zero.
            let within = zip(emit, site, [time, lengths], |body, sides| body.apply(Lt, &sides))?;
            output = zip(emit, site, [within, output], |body, [within, output]| body.mask(within, output, 0))?;
            for (next, &last) in next.iter_mut().zip(&state[1..]) {
                *next = zip(emit, site, [within, *next, last], |body, params| body.apply(Select, &params))?;
            }
        }
        Ok([vec![put(emit, state[0], 0, time, output)], next].concat())
    })
}

fn layer(emit: &mut Emitter, site: &Site, cell: &Cell) -> Lowered {
    let (way, batch_first) =
        (site.choice("direction", &["forward", "reverse", "bidirectional"])?, site.flag("layout", false)?);
    let (&[outer, inner, width], &[directions, _, hidden]) = (site.shape(0)?, site.shape(2)?) else {
        return Err(site.misfit());
    };
    let (batch, rows) = (if batch_first { outer } else { inner }, cell.gates * hidden);
    let stated = if batch_first { vec![batch, directions, hidden] } else { vec![directions, batch, hidden] };
    let shapes = [
        vec![directions, rows, width],
        vec![directions, rows, hidden],
        vec![directions, 2 * rows],
        vec![batch],
        stated.clone(),
        stated,
        vec![directions, 3 * hidden],
    ];
    site.one_type([0, 1, 2, 3, 5, 6, 7])?;
    site.fits((1..).zip(&shapes).all(|(at, shape)| site.shape(at).ok().is_none_or(|given| given == shape)))?;
    site.fits(directions == 1 + usize::from(way == "bidirectional") && site.optional(1).is_some())?;
    site.fits(site.optional(4).is_none_or(|lengths| emit.element(lengths).is_integer()))?;

    let (x, functions) = (emit.convert(site.input(0)?, F32), activations(site, cell, directions)?);
    let mut results = vec![Vec::new(); 1 + cell.states];
    for direction in 0..directions {
        let mut biases = pieces(emit, site, 3, direction, 2 * cell.gates);
        let mut inputs = Vec::new();
        for (gate, weights) in pieces(emit, site, 1, direction, cell.gates).into_iter().enumerate() {
            let sums =
                product(emit, site, &[(x, if batch_first { b"btk" } else { b"tbk" }), (weights, b"hk")], b"tbh", F32)?;
            inputs.push(biases.get(gate).map_or(Ok(sums), |&bias| onto(emit, site, Add, sums, bias))?);
        }
        let own = Direction {
            site,
            weights: pieces(emit, site, 2, direction, cell.gates),
            biases: biases.split_off(biases.len() / 2),
            peepholes: pieces(emit, site, 7, direction, 3),
            activations: &functions[direction * cell.activations.len()..],
        };
        let initial = |at| {
            let given = site.optional(at).map(|given| emit.component(given, usize::from(batch_first), direction));
            given
                .map(|given| emit.convert(given, F32))
                .unwrap_or_else(|| emit.zeros(&Tensor::new(F32, [batch, hidden])))
        };
        let state = (5..5 + cell.states).map(initial).collect();
        for (all, part) in
            results.iter_mut().zip(steps(emit, cell, &own, &inputs, state, way == "reverse" || direction == 1)?)
        {
            let mut shape = emit.shape(part);
            shape.insert(shape.len() - 2, 1);
            all.push(reshaped(emit, part, &shape));
        }
    }
    let element = site.ty(0)?.element;
    let joined = |parts: Vec<Value>| {
        let rank = emit.rank(parts[0]);
        let all = emit.concatenate(&parts, rank - 3);
        let order: Vec<_> = [rank - 2].into_iter().chain(0..rank - 2).chain([rank - 1]).collect();
        let all = if batch_first { emit.transpose(all, &order) } else { all };
        emit.convert(all, element)
    };
    Ok(results.into_iter().map(joined).collect())
}
