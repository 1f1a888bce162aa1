//! A graph as nodes with choices, and the problem of picking among them.

use waferc_ir::dist::{self, Placed};
use waferc_ir::spatial::Role;
use waferc_ir::{Block, Graph, Layout, Op, OpKind, Port, Value};
use waferc_transform::{Rows, Trips};

use crate::Costs;
use crate::choices::{Choice, Chooser, Strategy};
use crate::layouts::{self, distinct};
use crate::propagate::Shardings;
use crate::reshard::{EXCHANGE_CODE, Fit, Need, Prices, RESIDENT_FACTOR};
use crate::solve::{IMPOSSIBLE, Problem};

/// An op keeps its cheapest choices, up to so many. An edge's table grows with the square of this.
const MOST_CHOICES: usize = 72;
/// If all of those take more than one part in `LEAN` of the room, up to `MOST_LEAN` leaner ones are kept too, so that a high
/// price of memory has something to choose.
const LEAN: f64 = 16.0;
const MOST_LEAN: usize = 12;
/// A constant of so few bytes is given to every PE: the code to multicast it would take more.
const SMALL_CONSTANT: f64 = 64.0;

pub struct Node<'a> {
    pub op: Option<&'a Op>,
    /// Each with how often it is read.
    pub inputs: Vec<(Value, f64)>,
    pub times: f64,
    pub choices: Vec<Choice>,
}

pub struct Model<'a> {
    pub graph: &'a Graph,
    pub nodes: Vec<Node<'a>>,
    /// By value: the node that gives it, and how often it is made. A splat has none, as each reader makes its own.
    pub homes: Vec<Option<(usize, f64)>>,
    /// The node of each result of the graph.
    pub results: Vec<usize>,
}

struct Survey<'a, 'c> {
    model: Model<'a>,
    chooser: Chooser<'c>,
    trips: Trips<'a>,
    /// The arguments and constants, whose choices depend on their readers.
    loads: Vec<(Value, Option<&'a Port>)>,
}

/// Whether an op makes its one result from nothing.
pub fn is_splat(op: &Op) -> bool {
    op.operands.is_empty() && op.results.len() == 1 && waferc_transform::is_view(op)
}

impl<'a> Model<'a> {
    pub fn survey(graph: &'a Graph, costs: &dyn Costs) -> Self {
        let model = Self { graph, nodes: Vec::new(), homes: vec![None; graph.tensors.len()], results: Vec::new() };
        let chooser = Chooser {
            graph,
            costs,
            shardings: Shardings::find(graph, costs.size()),
            rows: Rows::find(graph, costs.size()),
        };
        let mut survey = Survey { model, chooser, trips: Trips::new(graph), loads: Vec::new() };
        graph.argument_planes().for_each(|(value, port)| survey.load(value, Some(port), None));
        survey.block(&graph.body, 1.0);
        for (value, port) in graph.result_planes() {
            // What a hand-written kernel declares may be none of the usual layouts.
            let home = survey.model.homes[value.0 as usize].map(|(node, _)| &survey.model.nodes[node]);
            let declared = home.filter(|node| node.op.is_some_and(|op| matches!(op.kind, OpKind::Spatial(_))));
            let offered = declared.map(|node| node.choices[0].layout).into_iter().chain(survey.chooser.layouts(value));
            let layouts = survey.plain(value, port, offered.filter(|&layout| port.admits(layout)).collect());
            let choices =
                layouts.into_iter().map(|layout| Choice::passive(layout, vec![Need::new(layout, Fit::Exact)]));
            let node = survey.add(None, vec![(value, 1.0)], 1.0, choices.collect());
            survey.model.results.push(node);
        }
        survey.finish()
    }

    /// The nodes of the ports that span devices, each with the map of devices that each of its choices has.
    pub fn device_maps(&self) -> Vec<(usize, Vec<Layout>)> {
        let arguments =
            self.graph.argument_planes().filter_map(|(value, port)| Some((self.homes[value.0 as usize]?.0, port)));
        let results = self.results.iter().copied().zip(self.graph.result_planes().map(|(_, port)| port));
        let maps = |(node, port): (usize, &Port)| {
            let count = port.shards.as_ref()?.devices();
            Some((node, Vec::from_iter(self.nodes[node].choices.iter().map(|choice| choice.layout.devices(count)))))
        };
        arguments.chain(results).filter_map(maps).collect()
    }

    /// Drops the choices that cannot fit, and the dearest of too many. Those that split nothing serve the most readers.
    pub fn shorten(&mut self, room: f64) {
        // All the ports that span devices must keep a map in common.
        let spanning = Vec::from_iter(self.device_maps().into_iter().map(|(node, _)| node));
        for (_, Node { choices, .. }) in self.nodes.iter_mut().enumerate().filter(|(node, _)| !spanning.contains(node))
        {
            let is_possible = |choice: &Choice| choice.peak <= 2.0 * room && choice.cycles < IMPOSSIBLE;
            if choices.iter().any(|choice| is_possible(choice) && !dist::is_windowed(choice.layout)) {
                choices.retain(is_possible);
            }
            if choices.len() > MOST_CHOICES && choices[0].strategy != Strategy::Load {
                let price = |choice: &Choice| match choice.layout == Layout::REPLICATED
                    || choice.layout == dist::single(Layout::REPLICATED)
                {
                    true => 0.0,
                    false => choice.cycles + choice.peak / 4.0,
                };
                choices.sort_by(|a, b| price(a).total_cmp(&price(b)));
                let is_safe = |choice: &Choice| !dist::is_windowed(choice.layout);
                let mut dear = choices.split_off(MOST_CHOICES.max(1 + choices.iter().position(is_safe).unwrap_or(0)));
                let leanest = choices.iter().map(|choice| choice.peak).fold(f64::INFINITY, f64::min);
                dear.retain(|choice| choice.peak < leanest && leanest > room / LEAN);
                dear.sort_by(|a, b| a.peak.total_cmp(&b.peak));
                choices.extend(dear.into_iter().take(MOST_LEAN));
            }
        }
    }

    pub fn problem(&self, prices: &Prices) -> Problem {
        let own = |node: &Node| {
            let price = |it: &Choice| node.times * it.cycles + prices.byte * it.bytes + prices.overflow(it.peak);
            node.choices.iter().map(|choice| price(choice).min(IMPOSSIBLE / 1e3)).collect()
        };
        let mut problem = Problem::new(self.nodes.iter().map(own).collect());
        for (reader, node) in self.nodes.iter().enumerate() {
            for (at, &(value, times)) in node.inputs.iter().enumerate() {
                let Some((home, born)) = self.homes[value.0 as usize] else { continue };
                // A reader pays once for what it needs twice.
                let need = |choice: &Choice| {
                    let repeats = |earlier: usize| {
                        node.inputs[earlier] == node.inputs[at] && choice.needs[earlier] == choice.needs[at]
                    };
                    Some(choice.needs[at]).filter(|need| need.fit == Fit::Exchanged || !(0..at).any(repeats))
                };
                let (layouts, rows) = numbered(self.nodes[home].choices.iter().map(|choice| choice.layout));
                let (needs, columns) = numbered(node.choices.iter().map(need));
                let price = |layout: Layout, need: Option<Need>| {
                    let from = Placed::new(&self.graph[value], layout);
                    match (need, node.op) {
                        (Some(Need { layout, fit: Fit::Exchanged }), Some(op)) if !dist::is_windowed(from.layout) => {
                            let piece = if let OpKind::Move(moved) = &op.kind { Some(&moved.pieces[at]) } else { None };
                            let to = Placed::new(&self.graph[op.results[0]], layout);
                            times * prices.costs.exchange(from, to, piece) + prices.byte * EXCHANGE_CODE
                        }
                        (Some(need), _) => {
                            prices.reshard(from, need).map_or(IMPOSSIBLE, |step| prices.placed(step, times, born).0)
                        }
                        (None, _) => 0.0,
                    }
                };
                let table: Vec<_> =
                    layouts.iter().flat_map(|&layout| needs.iter().map(move |&need| price(layout, need))).collect();
                problem.join(home, reader, |row, column| table[rows[row] * needs.len() + columns[column]]);
            }
        }
        // A result stays where the argument that was donated to it lay.
        for (param, result) in self.graph.donations() {
            let ends = [self.homes[param.0 as usize].expect("an argument has a node").0, self.results[result]];
            let layout = |end: usize, choice: usize| self.nodes[ends[end]].choices[choice].layout;
            problem.join(
                ends[0],
                ends[1],
                |old, new| if layout(0, old) == layout(1, new) { 0.0 } else { IMPOSSIBLE / 1e3 },
            );
        }
        problem
    }
}

/// The distinct items, and the place of each item among them.
fn numbered<T: PartialEq>(items: impl Iterator<Item = T> + Clone) -> (Vec<T>, Vec<usize>) {
    let kinds = distinct(items.clone());
    let places = items.map(|item| kinds.iter().position(|kind| *kind == item).expect("it is listed")).collect();
    (kinds, places)
}

impl<'a> Survey<'a, '_> {
    fn add(&mut self, op: Option<&'a Op>, inputs: Vec<(Value, f64)>, times: f64, choices: Vec<Choice>) -> usize {
        self.model.nodes.push(Node { op, inputs, times, choices });
        self.model.nodes.len() - 1
    }

    fn give(&mut self, node: usize, value: Value, times: f64) {
        self.model.homes[value.0 as usize] = Some((node, times));
    }

    fn load(&mut self, value: Value, port: Option<&'a Port>, op: Option<&'a Op>) {
        let node = self.add(op, Vec::new(), 1.0, Vec::new());
        self.give(node, value, 1.0);
        self.loads.push((value, port));
    }

    fn demand(&mut self, value: Value, layout: Layout, times: f64) {
        self.add(
            None,
            vec![(value, times)],
            times,
            vec![Choice::passive(layout, vec![Need::new(layout, Fit::Covering)])],
        );
    }

    fn block(&mut self, block: &'a Block, times: f64) {
        for op in &block.ops {
            // Even a loop that never runs should have sensible layouts.
            let inner = times * self.trips.of(op).max(1.0 / op.blocks().len().max(1) as f64);
            match &op.kind {
                _ if is_splat(op) => {}
                OpKind::Constant(_) => self.load(op.results[0], None, Some(op)),
                OpKind::While { condition, body } => {
                    for at in 0..op.results.len() {
                        let node = self.carry(op, at, vec![(op.operands[at], times), (body.results[at], inner)], times);
                        [condition, body].into_iter().for_each(|block| self.give(node, block.params[at], inner));
                    }
                    self.block(condition, inner);
                    self.demand(condition.results[0], Layout::REPLICATED, inner);
                    self.block(body, inner);
                }
                OpKind::Case(branches) => {
                    self.demand(op.operands[0], Layout::REPLICATED, times);
                    branches.iter().for_each(|branch| self.block(branch, inner));
                    for at in 0..op.results.len() {
                        self.carry(op, at, branches.iter().map(|branch| (branch.results[at], inner)).collect(), times);
                    }
                }
                OpKind::Spatial(kernel) => {
                    for (&operand, port) in op.operands.iter().zip(kernel.ports(Role::Input)) {
                        self.demand(operand, port.tensor.spread(), times);
                    }
                    for (&result, port) in op.results.iter().zip(kernel.ports(Role::Output)) {
                        let node = self.add(
                            Some(op),
                            Vec::new(),
                            times,
                            vec![Choice::passive(port.tensor.spread(), Vec::new())],
                        );
                        self.give(node, result, times);
                    }
                }
                OpKind::Send(transfer) => self.demand(op.operands[0], transfer.layout, times),
                _ => {
                    let inputs = op.operands.iter().map(|&operand| (operand, times)).collect();
                    let node = self.add(Some(op), inputs, times, self.chooser.choices(op));
                    op.results.iter().for_each(|&result| self.give(node, result, times));
                }
            }
        }
    }

    /// The node of one result of a loop or a branch. Counters and flags are wanted everywhere.
    fn carry(&mut self, op: &'a Op, at: usize, inputs: Vec<(Value, f64)>, times: f64) -> usize {
        let tensor = &self.model.graph[op.results[at]];
        let layouts =
            if tensor.elements() == 1 { vec![Layout::REPLICATED] } else { self.chooser.layouts(op.results[at]) };
        let choice = |layout| {
            let bytes = Placed::new(tensor, layout).bytes();
            Choice {
                bytes,
                peak: bytes,
                ..Choice::passive(layout, vec![Need::new(layout, Fit::Covering); inputs.len()])
            }
        };
        let choices = layouts.into_iter().map(choice).collect();
        let node = self.add(Some(op), inputs, times, choices);
        self.give(node, op.results[at], times);
        node
    }

    /// The layouts in which the host may load or read a port.
    fn plain(&self, value: Value, port: &Port, layouts: Vec<Layout>) -> Vec<Layout> {
        let layouts = distinct(layouts.into_iter().map(dist::single));
        let (shape, size) = (&self.model.graph[value].shape, self.chooser.costs.size());
        if port.shards.is_some() { layouts::on_devices(shape, size, layouts) } else { layouts }
    }

    fn finish(mut self) -> Model<'a> {
        let mut wanted = vec![Vec::new(); self.model.homes.len()];
        for node in &self.model.nodes {
            for (at, (value, _)) in node.inputs.iter().enumerate() {
                let needs =
                    node.choices.iter().map(|choice| choice.needs[at]).filter(|need| need.fit != Fit::Exchanged);
                wanted[value.0 as usize].extend(distinct(needs.map(|need| layouts::without_halos(need.layout))));
            }
        }
        for &(value, port) in &self.loads {
            let (tensor, size) = (&self.model.graph[value], self.chooser.costs.size());
            let needed = wanted[value.0 as usize].iter().copied().filter(|layout| layout.suits(&tensor.shape, size));
            let offered = distinct(self.chooser.layouts(value).into_iter().chain(needed));
            let offered = Vec::from_iter(offered.into_iter().filter(|&it| port.is_none_or(|port| port.admits(it))));
            let layouts = match port {
                Some(port) if !port.weight || port.shards.is_some() => self.plain(value, port, offered),
                None if Placed::from(tensor).bytes() <= SMALL_CONSTANT => vec![Layout::REPLICATED],
                _ => offered,
            };
            let choice = |layout| {
                let peak = Placed::new(tensor, layout).bytes();
                Choice {
                    strategy: Strategy::Load,
                    bytes: RESIDENT_FACTOR * peak,
                    peak,
                    ..Choice::passive(layout, Vec::new())
                }
            };
            let (node, _) = self.model.homes[value.0 as usize].expect("it was given");
            self.model.nodes[node].choices = layouts.into_iter().map(choice).collect();
        }
        self.model
    }
}
