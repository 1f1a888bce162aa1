//! Seeded random programs, with prime and degenerate shapes.
//!
//! A program has one right answer, bit for bit but for the bits of a NaN: sums of floats take only small whole numbers,
//! so their order cannot matter, and the routines that round come last, in results that are marked as approximate.

mod collectives;
mod control;
mod grids;
mod indexing;
mod kernels;
mod moves;
mod scalars;

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use waferc_ir::{Array, Boundary, Builder, Element, Graph, Location, Port, Shards, Tensor, Value};

use crate::number::{limits, round, whole, width, wrap};

/// The most steps that a program has.
pub const MOST_STEPS: usize = 10;
/// With this `room`, programs fit on one PE.
pub const SMALL: usize = 300;
const SIZES: [usize; 24] = [1, 1, 1, 2, 2, 3, 3, 4, 5, 5, 7, 7, 8, 11, 13, 16, 17, 31, 32, 37, 64, 131, 256, 1009];
const ELEMENTS: [Element; 18] = {
    use Element::*;
    [Bool, Bool, I8, I16, I32, I32, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F32, F32, C64]
};

#[derive(Clone, Debug)]
pub struct Program {
    pub graph: Graph,
    pub inputs: Vec<Array>,
    /// For each result, whether it comes from a routine that rounds.
    pub approximate: Vec<bool>,
}

/// The program of this seed, whose tensors have about `room` elements at most.
///
/// It is cut short after `steps`. Those that are left do not change, so a fault can be cornered.
pub fn program(seed: u64, room: usize, steps: usize) -> Program {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let (steps, rounds, empty) =
        (rng.random_range(1..=MOST_STEPS).min(steps), rng.random_bool(0.3), rng.random_bool(0.05));
    let location = Location { file: format!("seed {seed}").into(), ..Location::default() };
    let builder = Builder::new(Graph { name: "main".into(), location, ..Graph::default() });
    let mut maker =
        Generator { rng, builder, room, visible: Vec::new(), arguments: Vec::new(), depth: 0, devices: None };
    for step in 1..=steps {
        maker.builder.location.line = step as u32;
        maker.step();
    }
    let used = maker.builder.graph.body.uses();
    let mut results = maker.visible.clone();
    results.retain(|value| !used.contains(value) || maker.rng.random_bool(0.15));
    if maker.chance(0.1) {
        results.push(maker.any());
    }
    let mut approximate = vec![false; results.len()];
    if rounds {
        results.push(maker.routine());
        approximate.push(true);
    }
    let mut program = maker.finish(results, approximate);
    if empty {
        let port = Port::new("empty", Element::F32, vec![3, 0]);
        program.inputs.insert(0, Array::from_bits(port.element, port.shape.clone(), []));
        program.graph.arguments.insert(0, Boundary { port: port.clone(), planes: 0 });
        program.graph.results.push(Boundary { port, planes: 0 });
        program.approximate.push(false);
    }
    program
}

struct Generator {
    rng: ChaCha8Rng,
    builder: Builder,
    room: usize,
    /// What the open block may read.
    visible: Vec<Value>,
    arguments: Vec<(Value, Port, Array)>,
    /// How many loops and branches are open.
    depth: usize,
    /// How many devices the program spans, once a port has said so.
    devices: Option<usize>,
}

impl Generator {
    fn step(&mut self) {
        let results = match self.rng.random_range(0..if self.depth < 2 { 31 } else { 29 }) {
            0..5 => self.map(),
            5..8 => self.reduce(),
            8 => self.contract(),
            9..11 => vec![self.reshape()],
            11..14 => vec![self.assemble()],
            14..16 => vec![self.gather()],
            16..18 => self.scatter(),
            18..20 => vec![self.collective()],
            20..22 => self.stencil(),
            22 => vec![self.transpose()],
            29 => self.repeat(),
            23..27 => vec![self.rearranged()],
            27..29 => vec![self.listed()],
            _ => self.branch(),
        };
        self.visible.extend(results);
    }

    fn finish(mut self, results: Vec<Value>, approximate: Vec<bool>) -> Program {
        let ports: Vec<_> =
            results.iter().enumerate().map(|(at, &value)| self.port(format!("out{at}"), value)).collect();
        let mut graph = self.builder.graph;
        graph.results = ports.into_iter().map(|port| Boundary { port, planes: 1 }).collect();
        graph.body.results = results;
        let mut inputs = Vec::new();
        for (value, port, array) in self.arguments {
            graph.body.params.push(value);
            graph.arguments.push(Boundary { port, planes: 1 });
            inputs.push(array);
        }
        Program { graph, inputs, approximate }
    }

    /// Sometimes the first dimension is taken for the devices, which then divide one of the others.
    fn port(&mut self, name: String, value: Value) -> Port {
        let (element, mut shape) = (self.builder.element(value), self.builder.shape(value));
        let may_span = shape.len() > 1 && self.devices.map_or(shape[0] <= 8, |devices| devices == shape[0]);
        let shards = (may_span && self.chance(if self.devices.is_some() { 0.5 } else { 0.2 })).then(|| {
            let devices = *self.devices.insert(shape.remove(0));
            let (divided, mut dims) = (self.below(shape.len()), vec![Vec::new(); shape.len()]);
            shape[divided] *= devices;
            dims[divided].push(0);
            Shards::new(vec![devices], dims)
        });
        Port { shards, ..Port::new(name, element, shape) }
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.rng.random_bool(probability)
    }

    fn below(&mut self, limit: usize) -> usize {
        self.rng.random_range(0..limit)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.rng).expect("there is a choice")
    }

    fn shuffled(&mut self, count: usize) -> Vec<usize> {
        let mut order = Vec::from_iter(0..count);
        order.shuffle(&mut self.rng);
        order
    }

    fn element(&mut self) -> Element {
        self.pick(&ELEMENTS)
    }

    /// A size that is at most `room`, or 1.
    fn size(&mut self, room: usize) -> usize {
        let sizes = &SIZES[..SIZES.partition_point(|&size| size <= room.max(1))];
        let draws = if self.room > SMALL && self.chance(0.8) { 3 } else { 1 };
        (0..draws).map(|_| self.pick(sizes)).fold(1, usize::max)
    }

    fn shape(&mut self, rank: usize, mut room: usize) -> Vec<usize> {
        let mut shape = vec![1; rank];
        for dim in self.shuffled(rank) {
            shape[dim] = self.size(room);
            room /= shape[dim];
        }
        shape
    }

    fn rank(&mut self) -> usize {
        self.pick(&[0, 1, 1, 2, 2, 2, 3, 3, 4, 5])
    }

    /// Mostly ordinary values, but also the edges of each type.
    fn bits(&mut self, element: Element) -> u64 {
        let kind = self.below(10);
        match element {
            Element::C64 => self.bits(Element::F32) | self.bits(Element::F32) << 32,
            _ if kind < 4 && element != Element::Bool => whole(self.rng.random_range(-4..=9), element),
            _ if kind < 9 && element.is_float() => round(self.rng.random_range(-4.0..4.0), element),
            _ if element.is_float() => {
                let edges = [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 1e-40, -3e-7, 6e4, -1e12, 3e38];
                round(self.pick(&edges), element)
            }
            _ if kind < 9 => self.rng.random::<u64>() >> (64 - width(element)),
            _ => {
                let (least, most) = limits(element);
                wrap(self.pick(&[least, most, 31, 32, 33, 64, 1 << 32]), element)
            }
        }
    }

    fn array(&mut self, element: Element, shape: &[usize]) -> Array {
        let bits: Vec<_> = (0..shape.iter().product()).map(|_| self.bits(element)).collect();
        Array::from_bits(element, shape.to_vec(), bits)
    }

    /// A new argument or constant.
    fn source(&mut self, element: Element, shape: &[usize]) -> Value {
        if self.chance(0.15) {
            let array = self.array(element, shape);
            return self.builder.constant(array);
        }
        let value = self.builder.graph.add(Tensor::new(element, shape));
        let port = self.port(format!("arg{}", self.arguments.len()), value);
        let port = Port { weight: port.shards.is_none() && self.chance(0.15), ..port };
        let array = self.array(element, &port.shape);
        self.arguments.push((value, port, array));
        value
    }

    /// A tensor of any type and shape: mostly a recent one.
    fn any(&mut self) -> Value {
        if self.visible.is_empty() || self.chance(0.2) {
            let (element, rank) = (self.element(), self.rank());
            let shape = self.shape(rank, self.room);
            let value = self.source(element, &shape);
            self.visible.push(value);
            return value;
        }
        let back = self.below(self.visible.len()).min(self.below(self.visible.len()));
        self.visible[self.visible.len() - 1 - back]
    }

    /// A tensor of this type and shape: one that there is, a new one, or one computed from others.
    fn tensor(&mut self, element: Element, shape: &[usize]) -> Value {
        let wanted = Tensor::new(element, shape);
        let fitting: Vec<_> =
            self.visible.iter().copied().filter(|&value| self.builder.graph[value] == wanted).collect();
        if !fitting.is_empty() && self.chance(0.6) {
            self.pick(&fitting)
        } else if self.chance(0.5) {
            self.source(element, shape)
        } else {
            self.computed(shape, |maker, body, params| maker.expression(body, params, element))
        }
    }
}
