//! Finds which values share a buffer, and how long each buffer lives.
//!
//! Time counts steps in program order. A value that a loop reads from outside lives until that loop ends, and
//! weights and constants live throughout.

use std::collections::HashMap;

use waferc_ir::{Affine, Block, Graph, Op, OpKind, Tensor, Value, dist};

use super::Storage;

#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    pub bytes: usize,
    pub born: usize,
    pub dies: usize,
    /// Its first occupant; scratch has none.
    pub value: Option<Value>,
    /// Where tiles start that are smaller than the buffer, which then has room for their padding.
    inset: Option<usize>,
}

impl Buffer {
    pub(super) fn lasting(bytes: usize) -> Self {
        Self { bytes, born: 0, dies: usize::MAX, value: None, inset: None }
    }

    pub fn offset(&self, occupant: &Tensor) -> u32 {
        self.inset.filter(|_| occupant.tile_bytes() < self.bytes).unwrap_or(0) as u32
    }
}

/// The first padded copy that is made of a value, in the value's own block.
#[derive(Clone, Copy)]
struct Frame {
    padded: Value,
    inset: usize,
}

#[derive(Default)]
pub struct Buffers {
    pub all: Vec<Buffer>,
    pub of_value: Vec<Option<usize>>,
    /// Each op's scratch, in the order of [`Block::walk`].
    pub of_op: Vec<Option<usize>>,
}

impl Buffers {
    pub fn find(graph: &Graph, storage: &dyn Storage) -> Self {
        let count = graph.tensors.len();
        let mut lives = Lives {
            graph,
            roots: (0..count as u32).map(Value).collect(),
            depths: vec![0; count],
            last_uses: vec![0; count],
            loops: Vec::new(),
            frames: HashMap::new(),
            pickers: HashMap::new(),
            storage,
            now: 0,
        };
        lives.block(&graph.body);
        let forever = graph.argument_planes().filter(|(_, port)| port.weight).map(|(value, _)| value);
        forever.chain(graph.body.results.iter().copied()).for_each(|value| lives.keep(value, usize::MAX));

        let (destinations, vacated) = Default::default();
        let buffers = Self { of_value: vec![None; count], ..Self::default() };
        let mut sharing = Sharing { lives: &lives, buffers, destinations, vacated, now: 0 };
        graph.body.params.iter().for_each(|&param| sharing.house(param, None, 0));
        // To a donated argument the body is as a loop's is to its state.
        for (old, new) in graph.updates_in_place() {
            let buffer = sharing.buffer(old).expect("it has been housed");
            sharing.outlive(old, usize::MAX);
            sharing.destinations.insert(lives.roots[new.0 as usize], buffer);
            sharing.vacated.insert(buffer, lives.last_use(old));
        }
        sharing.block(&graph.body);
        sharing.buffers
    }

    /// The buffers that are alive when most bytes are, the largest first.
    pub fn at_peak(&self) -> Vec<&Buffer> {
        let alive = |time: usize| self.all.iter().filter(move |buffer| (buffer.born..=buffer.dies).contains(&time));
        let peak = self.all.iter().map(|it| it.born).max_by_key(|&time| alive(time).map(|it| it.bytes).sum::<usize>());
        let mut buffers = Vec::from_iter(peak.into_iter().flat_map(alive));
        buffers.sort_by_key(|buffer| buffer.bytes);
        buffers.reverse();
        buffers
    }
}

/// The steps that a block takes: its ops', and one at its end to hand its results on.
fn duration(block: &Block) -> usize {
    1 + block.ops.iter().map(op_duration).sum::<usize>()
}

fn op_duration(op: &Op) -> usize {
    1 + op.blocks().into_iter().map(duration).sum::<usize>()
}

/// When each of a graph's ops starts, and each of its blocks hands its results on, by their addresses.
#[derive(Default)]
pub struct Times {
    starts: HashMap<*const Op, usize>,
    ends: HashMap<*const Block, usize>,
}

impl Times {
    pub fn find(graph: &Graph) -> Self {
        let mut times = Self::default();
        times.block(&graph.body, &mut 0);
        times
    }

    fn block(&mut self, block: &Block, now: &mut usize) {
        for op in &block.ops {
            *now += 1;
            self.starts.insert(op, *now);
            op.blocks().into_iter().for_each(|inner| self.block(inner, now));
        }
        *now += 1;
        self.ends.insert(block, *now);
    }

    pub fn start(&self, op: &Op) -> usize {
        self.starts[&std::ptr::from_ref(op)]
    }

    pub fn end(&self, block: &Block) -> usize {
        self.ends[&std::ptr::from_ref(block)]
    }
}

struct Lives<'a> {
    graph: &'a Graph,
    /// For each value, the one that it is an alias of, or itself. The rest is kept by root.
    roots: Vec<Value>,
    /// How many loops surround its definition.
    depths: Vec<usize>,
    last_uses: Vec<usize>,
    /// When each of the loops around the current op ends.
    loops: Vec<usize>,
    frames: HashMap<Value, Frame>,
    /// For an alias of a part, what says which. Each reader of the alias reads that too.
    pickers: HashMap<Value, Value>,
    storage: &'a dyn Storage,
    now: usize,
}

impl Lives<'_> {
    fn keep(&mut self, value: Value, until: usize) {
        if let Some(&picker) = self.pickers.get(&value) {
            self.keep(picker, until);
        }
        let root = self.roots[value.0 as usize].0 as usize;
        let until = self.loops.get(self.depths[root]).map_or(until, |&end| end.max(until));
        self.last_uses[root] = self.last_uses[root].max(until);
    }

    /// A tile may lie inside its padded copy, and so lives as long as that.
    fn last_use(&self, value: Value) -> usize {
        let root = self.roots[value.0 as usize];
        self.last_uses[root.0 as usize].max(self.frames.get(&root).map_or(0, |frame| self.last_use(frame.padded)))
    }

    fn block(&mut self, block: &Block) {
        block.params.iter().for_each(|param| self.depths[param.0 as usize] = self.loops.len());
        for op in &block.ops {
            let (start, end) = (self.now + 1, self.now + op_duration(op));
            self.now = start;
            op.operands.iter().for_each(|&operand| self.keep(operand, start + self.storage.lingers(op)));
            op.results.iter().for_each(|result| self.depths[result.0 as usize] = self.loops.len());
            match &op.kind {
                OpKind::Constant(_) => self.keep(op.results[0], usize::MAX),
                OpKind::While { condition, body } => {
                    self.loops.push(end);
                    self.block(condition);
                    self.block(body);
                    // The body goes on to read what the condition has only looked at.
                    condition.params.iter().for_each(|&param| self.keep(param, end));
                    self.loops.pop();
                }
                OpKind::Case(branches) => branches.iter().for_each(|branch| self.block(branch)),
                _ if self.storage.is_alias(op) => {
                    self.roots[op.results[0].0 as usize] = self.roots[op.operands[0].0 as usize];
                    self.pickers.extend(op.operands.get(1).map(|&picker| (op.results[0], picker)));
                }
                // Only in a loop is a copy worth the longer life.
                _ if self.loops.is_empty() => {}
                _ => {
                    let Some(inset) = self.storage.inset(op) else { continue };
                    let root = self.roots[op.operands[0].0 as usize];
                    if self.depths[root.0 as usize] == self.loops.len() {
                        self.frames.entry(root).or_insert(Frame { padded: op.results[0], inset });
                    }
                }
            }
        }
        self.now += 1;
        for &result in &block.results {
            self.keep(result, self.now);
            // Results are handed on as if no two tiles overlapped in part.
            self.frames.retain(|_, frame| frame.padded != self.roots[result.0 as usize]);
        }
    }
}

struct Sharing<'a> {
    lives: &'a Lives<'a>,
    buffers: Buffers,
    /// For each value that a loop's body hands on, the buffer of that state.
    destinations: HashMap<Value, usize>,
    /// For each such buffer, when the last of its occupants in the body is read.
    vacated: HashMap<usize, usize>,
    now: usize,
}

impl Sharing<'_> {
    fn buffer(&self, value: Value) -> Option<usize> {
        self.buffers.of_value[value.0 as usize]
    }

    fn add(&mut self, bytes: usize, born: usize, value: Option<Value>) -> usize {
        self.buffers.all.push(Buffer { bytes, born, dies: born, value, inset: None });
        self.buffers.all.len() - 1
    }

    /// Puts a value into an existing buffer, or a new one.
    fn house(&mut self, value: Value, existing: Option<usize>, born: usize) {
        let buffer = existing.unwrap_or_else(|| self.add(self.lives.graph[value].tile_bytes(), born, Some(value)));
        self.buffers.of_value[value.0 as usize] = Some(buffer);
        let Buffer { bytes, inset, .. } = &mut self.buffers.all[buffer];
        if let Some(frame) = self.lives.frames.get(&value).filter(|_| inset.is_none()) {
            (*bytes, *inset) = (self.lives.graph[frame.padded].tile_bytes(), Some(frame.inset));
        }
        self.outlive(value, self.lives.last_use(value));
        self.vacated.entry(buffer).and_modify(|time| *time = self.lives.last_use(value).max(*time));
    }

    fn outlive(&mut self, value: Value, time: usize) {
        if let Some(buffer) = self.buffer(value) {
            self.buffers.all[buffer].dies = self.buffers.all[buffer].dies.max(time);
        }
    }

    fn block(&mut self, block: &Block) {
        for op in &block.ops {
            let end = self.now + op_duration(op);
            self.now += 1;
            let scratch = self.lives.storage.scratch(op);
            let scratch = (scratch > 0).then(|| self.add(scratch, self.now, None));
            self.buffers.of_op.push(scratch);
            for (at, &result) in op.results.iter().enumerate() {
                let born = if matches!(op.kind, OpKind::Constant(_)) { 0 } else { self.now };
                self.house(result, self.reusable(op, at), born);
                self.outlive(result, end);
            }
            for (number, inner) in op.blocks().into_iter().enumerate() {
                let states: Vec<_> = op.results.iter().filter_map(|&state| self.buffer(state)).collect();
                let is_body = matches!(op.kind, OpKind::While { .. }) && number == 1;
                // An inner loop may have taken over the state of an outer one.
                let outer = is_body.then(|| (self.destinations.clone(), self.vacated.clone()));
                if is_body {
                    self.destinations = inner.results.iter().copied().zip(states.iter().copied()).collect();
                    self.vacated = states.into_iter().map(|buffer| (buffer, 0)).collect();
                }
                inner
                    .params
                    .iter()
                    .zip(&op.results)
                    .for_each(|(&param, &state)| self.house(param, self.buffer(state), self.now));
                self.block(inner);
                outer.into_iter().for_each(|outer| (self.destinations, self.vacated) = outer);
            }
        }
        self.now += 1;
    }

    /// The buffer of an op's operand, if that was made with room for the op's padding.
    fn around(&self, op: &Op) -> Option<usize> {
        let (&source, graph) = (op.operands.first()?, self.lives.graph);
        let frame =
            self.lives.frames.get(&self.lives.roots[source.0 as usize]).filter(|it| op.results == [it.padded])?;
        let fits = |buffer: &Buffer| {
            (buffer.bytes, buffer.offset(&graph[source]) as usize) == (graph[frame.padded].tile_bytes(), frame.inset)
        };
        self.buffer(source).filter(|&buffer| fits(&self.buffers.all[buffer]))
    }

    /// The operand's buffer that a result can take: as an alias, or by overwriting what nothing will read again.
    fn reusable(&self, op: &Op, result: usize) -> Option<usize> {
        let graph = self.lives.graph;
        if self.lives.storage.is_alias(op) {
            return self.buffer(op.operands[0]);
        }
        if let Some(around) = self.around(op) {
            return Some(around);
        }
        let (wanted, destination) = (&graph[op.results[result]], self.destinations.get(&op.results[result]).copied());
        let is_free = |state: &usize| self.vacated[state] < self.now && !matches!(op.kind, OpKind::Constant(_));
        if let Some(state) = destination.filter(is_free) {
            return Some(state);
        }
        // A loop's state outlives its parameters, and is free inside the body from their last use on.
        let spent = |at: usize| self.lives.last_use(op.operands[at]) == self.now;
        let sharers = |at: usize| {
            (0..op.operands.len()).filter(move |&other| self.buffer(op.operands[other]) == self.buffer(op.operands[at]))
        };
        let unclaimed = |at: usize| {
            op.results[..result].iter().all(|&earlier| self.buffer(earlier) != self.buffer(op.operands[at]))
        };
        let operand = match &op.kind {
            OpKind::Reduce { .. } | OpKind::Scatter { .. } | OpKind::While { .. } => {
                let same_size = |at: usize| graph[op.operands[at]].tile() == wanted.tile();
                Some(result).filter(|&at| spent(at) && sharers(at).count() == 1 && same_size(at))
            }
            OpKind::Kernel(kernel) if kernel.reduction.is_none() => {
                let in_step = |at: usize| {
                    let operand = &graph[op.operands[at]];
                    let same_tile = operand.tile() == wanted.tile()
                        && dist::covers(operand.spread(), wanted.spread(), &operand.shape);
                    let moves =
                        |(dim, index): (usize, &Affine)| operand.shape[dim] > 1 && index.as_factor() != Some(dim);
                    same_tile
                        && operand.element.bytes() == wanted.element.bytes()
                        && !kernel.reads[at].iter().enumerate().any(moves)
                };
                (0..op.operands.len()).find(|&at| spent(at) && unclaimed(at) && sharers(at).all(in_step))
            }
            _ => self.lives.storage.overwrites(op).filter(|&count| spent(0) && sharers(0).count() == count).map(|_| 0),
        };
        // In another state's buffer, it would have to be swapped out at the end of the trip.
        let is_result = self.lives.last_use(op.results[result]) == usize::MAX;
        let is_crossed =
            |buffer: &usize| destination.map_or(is_result, |own| own != *buffer) && self.vacated.contains_key(buffer);
        // A padded copy may have a live tile inside it.
        let is_frame = |buffer: &Buffer| buffer.inset.is_some() && buffer.bytes == wanted.tile_bytes();
        self.buffer(op.operands[operand?])
            .filter(|&buffer| !is_crossed(&buffer) && !is_frame(&self.buffers.all[buffer]))
    }
}
