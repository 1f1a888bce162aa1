//! Writes the graph that the picks stand for, with each reshard as an op.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use waferc_ir::dist::{self, Placed};
use waferc_ir::spatial::Role;
use waferc_ir::{Array, Block, Builder, Graph, Layout, Op, OpKind, Tensor, Value};
use waferc_transform::Trips;

use crate::choices::{Choice, Strategy, combiner, constant_rows, is_splat};
use crate::layouts::{self, cheapest};
use crate::model::Model;
use crate::rent::Rent;
use crate::reshard::{Fit, Need, Prices};

struct Emitter<'a, 'g> {
    model: &'a Model<'g>,
    picks: &'a [usize],
    prices: &'a Prices<'g>,
    rents: &'a [Rent],
    /// The node that is being written, and for each new tensor the node that it was made for.
    node: usize,
    owners: Vec<usize>,
    trips: Trips<'a>,
    out: Builder,
    /// The blocks around the open one, each with how often it runs; and how often that does.
    outer: Vec<(Block, f64)>,
    times: f64,
    /// By value of the source: its copies, the original first, each with the depth of the block that defines it.
    versions: Vec<Vec<(Value, usize)>>,
    splats: Vec<Option<&'a Op>>,
    rows: HashMap<Value, Arc<Array>>,
}

/// Returns the graph, and for each of its tensors the node that it was made for.
pub fn emit<'g>(model: &Model<'g>, picks: &[usize], prices: &Prices<'g>, rents: &[Rent]) -> (Graph, Vec<usize>) {
    let (source, count) = (model.graph, model.graph.tensors.len());
    let (name, location, arguments, results) =
        (source.name.clone(), source.location.clone(), source.arguments.clone(), source.results.clone());
    let out = Builder::new(Graph {
        name,
        location,
        arguments,
        results,
        unrolled: source.unrolled.clone(),
        ..Graph::default()
    });
    let (versions, splats) = (vec![Vec::new(); count], vec![None; count]);
    let mut this = Emitter {
        model,
        picks,
        prices,
        rents,
        node: 0,
        owners: Vec::new(),
        trips: Trips::new(source),
        out,
        outer: Vec::new(),
        times: 1.0,
        versions,
        splats,
        rows: constant_rows(source),
    };
    let params: Vec<_> =
        this.picked(&source.body.params).into_iter().map(|tensor| this.out.graph.add(tensor)).collect();
    this.record(&source.body.params, &params);
    this.ops(&source.body);
    let result = |(&value, &node): (&Value, &usize)| {
        this.turn_to(node);
        this.supply(value, model.nodes[node].choices[picks[node]].needs[0])
    };
    let results = source.body.results.iter().zip(&model.results).map(result).collect();
    this.turn_to(0);
    let mut graph = this.out.graph;
    (graph.body.params, graph.body.results) = (params, results);
    let read = HashSet::from_iter(graph.body.uses());
    drop_unread_constants(&mut graph.body, &read);
    (graph, this.owners)
}

/// The rows of a gather are now part of its op.
fn drop_unread_constants(block: &mut Block, read: &HashSet<Value>) {
    block.ops.retain(|op| !matches!(op.kind, OpKind::Constant(_)) || read.contains(&op.results[0]));
    block.ops.iter_mut().flat_map(Op::blocks_mut).for_each(|inner| drop_unread_constants(inner, read));
}

impl<'a> Emitter<'a, '_> {
    fn turn_to(&mut self, node: usize) {
        self.owners.resize(self.out.graph.tensors.len(), self.node);
        self.node = node;
    }

    fn choice(&self, value: Value) -> &'a Choice {
        let (node, _) = self.model.homes[value.0 as usize].expect("only a splat has no node");
        &self.model.nodes[node].choices[self.picks[node]]
    }

    fn tensors(&self, values: &[Value], layout: Layout) -> Vec<Tensor> {
        values.iter().map(|&value| Tensor { layout: Some(layout), ..self.model.graph[value].clone() }).collect()
    }

    fn picked(&self, values: &[Value]) -> Vec<Tensor> {
        values.iter().flat_map(|&value| self.tensors(&[value], self.choice(value).layout)).collect()
    }

    fn record(&mut self, values: &[Value], versions: &[Value]) {
        values
            .iter()
            .zip(versions)
            .for_each(|(value, &version)| self.versions[value.0 as usize].push((version, self.outer.len())));
    }

    fn supply_tiles(&mut self, values: &[Value], layouts: &[Layout]) -> Vec<Value> {
        values
            .iter()
            .zip(layouts)
            .map(|(&value, &layout)| self.supply(value, Need::new(layout, Fit::Covering)))
            .collect()
    }

    fn ops(&mut self, block: &'a Block) {
        for op in &block.ops {
            self.out.location = op.location.clone();
            if is_splat(op) {
                self.splats[op.results[0].0 as usize] = Some(op);
                continue;
            }
            let node = op.results.first().and_then(|&result| self.model.home(result)).unwrap_or(self.node);
            self.turn_to(node);
            let layouts: Vec<_> = op.results.iter().map(|&result| self.choice(result).layout).collect();
            let (operands, kind) = match &op.kind {
                OpKind::While { condition, body } => {
                    let operands = self.supply_tiles(&op.operands, &layouts);
                    let condition = self.block(op, condition, &[Layout::REPLICATED]);
                    (operands, OpKind::While { condition, body: self.block(op, body, &layouts) })
                }
                OpKind::Case(branches) => {
                    let index = self.supply_tiles(&op.operands, &[Layout::REPLICATED]);
                    (index, OpKind::Case(branches.iter().map(|branch| self.block(op, branch, &layouts)).collect()))
                }
                OpKind::Spatial(kernel) => {
                    let declared = Vec::from_iter(kernel.ports(Role::Input).map(|port| port.tensor.spread()));
                    (self.supply_tiles(&op.operands, &declared), op.kind.clone())
                }
                OpKind::Send(transfer) => (self.supply_tiles(&op.operands, &[transfer.layout]), op.kind.clone()),
                _ => {
                    self.compute(op);
                    continue;
                }
            };
            self.out.location = op.location.clone();
            self.turn_to(node);
            let results = self.out.op(kind, &operands, self.picked(&op.results));
            self.record(&op.results, &results);
        }
    }

    fn block(&mut self, owner: &Op, block: &'a Block, layouts: &[Layout]) -> Block {
        let outer = self.out.open(self.picked(&block.params));
        self.outer.push((outer, self.times));
        self.times *= self.trips.of(owner);
        self.record(&block.params, &self.out.graph.body.params.clone());
        self.ops(block);
        let results = self.supply_tiles(&block.results, layouts);
        let (outer, times) = self.outer.pop().expect("it was pushed");
        self.times = times;
        self.versions.iter_mut().for_each(|versions| versions.retain(|&(_, depth)| depth <= self.outer.len()));
        self.out.close(outer, results)
    }

    fn compute(&mut self, op: &Op) {
        let choice = self.choice(op.results[0]);
        // A ring's pieces all come from one tensor.
        let is_unary = matches!(choice.strategy, Strategy::Rotate(..) | Strategy::Take(_));
        let inputs = Vec::from_iter(op.operands.iter().zip(&choice.needs).take(if is_unary { 1 } else { usize::MAX }));
        let mut operands = Vec::new();
        for input @ &(&value, &need) in &inputs {
            let earlier = inputs.iter().position(|other| other == input).and_then(|at| operands.get(at).copied());
            let is_literal = !matches!(choice.strategy, Strategy::Plain { .. } | Strategy::Exchange);
            operands.push(earlier.unwrap_or_else(|| {
                if is_literal { self.supply_digits(value, need) } else { self.supply(value, need) }
            }));
        }
        let (kind, layout) = match (choice.strategy, op.kind.clone()) {
            (Strategy::Plain { terms, panels: Some(panels) }, OpKind::Kernel(kernel)) => {
                (OpKind::Summa(kernel, panels), terms)
            }
            (Strategy::Plain { terms, .. }, kind) => (kind, terms),
            (Strategy::Shift, OpKind::Move(moved)) => (OpKind::Shift { moved, early: false }, choice.layout),
            (Strategy::Rotate(axis, ring), _) => (OpKind::Rotate(axis, ring), choice.layout),
            (Strategy::Take(dim), _) => (OpKind::Take { dim, rows: self.rows[&op.operands[1]].clone() }, choice.layout),
            (Strategy::Exchange, OpKind::Move(moved)) => (OpKind::Exchange(Some(moved)), choice.layout),
            (Strategy::Exchange, _) => (OpKind::Exchange(None), choice.layout),
            (_, kind) => (kind, choice.layout),
        };
        let mut results = self.out.op(kind, &operands, self.tensors(&op.results, layout));
        if matches!(op.kind, OpKind::Fetch(_)) {
            results = self.out.op(OpKind::Await, &results, self.tensors(&op.results, layout));
        }
        for &(axis, layout) in &choice.reductions {
            let combine = combiner(self.model.graph, op).expect("only these have partial results");
            results = self.out.op(
                OpKind::Reduce { axis, combine, tree: Vec::new() },
                &results,
                self.tensors(&op.results, layout),
            );
        }
        self.record(&op.results, &results);
    }

    /// For a step that follows from its operands' digits. A tensor with further copies is described as one that has none.
    fn supply_digits(&mut self, value: Value, need: Need) -> Value {
        let supplied = self.supply(value, need);
        let have = self.out.graph[supplied].spread();
        if have == need.layout || have.is_plain() && need.layout.is_plain() || need.fit != Fit::Covering {
            return supplied;
        }
        self.out.op(OpKind::Narrow, &[supplied], self.tensors(&[value], need.layout))[0]
    }

    /// The value as it is needed, from whichever copy that is cheapest.
    fn supply(&mut self, value: Value, need: Need) -> Value {
        let (tensor, prices, rent) = (&self.model.graph[value], self.prices, &self.rents[self.node]);
        if let Some(splat) = self.splats[value.0 as usize] {
            let layout = match need.fit {
                Fit::Exchanged => layouts::for_exchange(need.layout, &tensor.shape, prices.costs.size()),
                _ => need.layout,
            };
            // A splat is cheaper to make again than to keep.
            let blocks = Some(layouts::without_halos(layout)).filter(|it| it.suits(&tensor.shape, prices.costs.size()));
            let made = if need.fit == Fit::Containing {
                layouts::whole_windows(layout)
            } else {
                blocks.unwrap_or(Layout::REPLICATED)
            };
            let made = self.out.op(splat.kind.clone(), &[], self.tensors(&[value], made))[0];
            return self.follow(value, made, need);
        }
        let price = |&(version, depth): &(Value, usize)| {
            let step = prices.reshard(Placed::new(tensor, self.out.graph[version].spread()), need)?;
            let (price, is_hoisted) =
                rent.reshard(step, self.times, self.outer.get(depth).map_or(self.times, |outer| outer.1));
            Some((price, (version, step, if is_hoisted { depth } else { self.outer.len() })))
        };
        let (_, (version, step, depth)) =
            cheapest(self.versions[value.0 as usize].iter().filter_map(price)).expect("its need was priced");
        let first = self.out.graph.body.ops.len();
        let supplied = self.follow(value, version, need);
        if let Some((outer, _)) = self.outer.get_mut(depth) {
            outer.ops.extend(self.out.graph.body.ops.drain(first..));
        }
        let keeping = rent.working + self.model.home(value).map_or(0.0, |home| self.rents[home].after(rent));
        let is_worth = dist::is_windowed(need.layout) || keeping * step.bytes <= step.cycles;
        // What has been hoisted stays for as long as its loop runs, in any case.
        if supplied != version && (is_worth || depth < self.outer.len()) {
            self.versions[value.0 as usize].push((supplied, depth + usize::from(!is_worth)));
        }
        supplied
    }

    fn follow(&mut self, value: Value, mut version: Value, need: Need) -> Value {
        let tensor = &self.model.graph[value];
        let path =
            self.prices.path(Placed::new(tensor, self.out.graph[version].spread()), need).expect("it has been priced");
        for &(step, layout) in &path.steps {
            version = self.out.op(step.op(&tensor.shape), &[version], self.tensors(&[value], layout))[0];
        }
        version
    }
}
