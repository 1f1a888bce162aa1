//! Lists the nodes of a graph, and gives them their choices with one digit an axis.

use waferc_ir::spatial::Role;
use waferc_ir::{Block, Graph, Layout, Op, OpKind, Value, dist};
use waferc_transform::Trips;

use super::{Kind, Model, Node};
use crate::choices::is_splat;
use crate::choices::{Choice, Chooser};
use crate::layouts::{self, distinct};
use crate::propagate::Shardings;
use crate::reshard::{Fit, Need};

impl<'a> Model<'a> {
    /// Only the nodes that are fixed have their choice yet.
    pub fn new(graph: &'a Graph) -> Self {
        let mut model = Self {
            graph,
            nodes: Vec::new(),
            homes: vec![None; graph.tensors.len()],
            results: Vec::new(),
            loops: Vec::new(),
            twins: Vec::new(),
        };
        graph
            .argument_planes()
            .for_each(|(value, port)| _ = model.add(Kind::Load(value, Some(port)), None, &[value], Vec::new(), 1.0));
        model.block(&graph.body, 1.0, &Trips::new(graph));
        let results = graph
            .result_planes()
            .map(|(value, port)| model.add(Kind::Result(value, port), None, &[], vec![(value, 1.0)], 1.0));
        model.results = results.collect();
        Self { twins: Vec::from_iter(0..model.nodes.len()), ..model }
    }

    fn add(
        &mut self,
        kind: Kind<'a>,
        op: Option<&'a Op>,
        gives: &[Value],
        inputs: Vec<(Value, f64)>,
        times: f64,
    ) -> usize {
        gives.iter().for_each(|value| self.homes[value.0 as usize] = Some((self.nodes.len(), times)));
        self.nodes.push(Node { kind, op, inputs, times, choices: Vec::new() });
        self.nodes.len() - 1
    }

    fn demand(&mut self, value: Value, layout: Layout, times: f64) {
        let node = self.add(Kind::Fixed, None, &[], vec![(value, times)], times);
        self.nodes[node].choices.push(Choice::passive(layout, vec![Need::new(layout, Fit::Covering)]));
    }

    fn declare(&mut self, op: &'a Op, value: Value, layout: Layout, times: f64) {
        let node = self.add(Kind::Fixed, Some(op), &[value], Vec::new(), times);
        self.nodes[node].choices.push(Choice::passive(layout, Vec::new()));
    }

    fn block(&mut self, block: &'a Block, times: f64, trips: &Trips<'a>) {
        for op in &block.ops {
            // Even a loop that never runs should have sensible layouts.
            let inner = times * trips.of(op).max(1.0 / op.blocks().len().max(1) as f64);
            match &op.kind {
                _ if is_splat(op) => {}
                OpKind::Constant(_) => {
                    _ = self.add(Kind::Load(op.results[0], None), Some(op), &op.results, Vec::new(), 1.0)
                }
                OpKind::While { condition, body } => {
                    let first = self.nodes.len();
                    for (at, &state) in op.results.iter().enumerate() {
                        let inputs = vec![(op.operands[at], times), (body.results[at], inner)];
                        let node = self.add(Kind::State(state), Some(op), &[state], inputs, times);
                        [condition, body]
                            .into_iter()
                            .for_each(|block| self.homes[block.params[at].0 as usize] = Some((node, inner)));
                    }
                    self.block(condition, inner, trips);
                    self.demand(condition.results[0], Layout::REPLICATED, inner);
                    self.block(body, inner, trips);
                    self.loops.push(first..self.nodes.len());
                }
                OpKind::Case(branches) => {
                    self.demand(op.operands[0], Layout::REPLICATED, times);
                    branches.iter().for_each(|branch| self.block(branch, inner, trips));
                    for (at, &state) in op.results.iter().enumerate() {
                        self.add(
                            Kind::State(state),
                            Some(op),
                            &[state],
                            branches.iter().map(|branch| (branch.results[at], inner)).collect(),
                            times,
                        );
                    }
                }
                OpKind::Spatial(kernel) => {
                    op.operands
                        .iter()
                        .zip(kernel.ports(Role::Input))
                        .for_each(|(&operand, port)| self.demand(operand, port.tensor.spread(), times));
                    op.results
                        .iter()
                        .zip(kernel.ports(Role::Output))
                        .for_each(|(&result, port)| self.declare(op, result, port.tensor.spread(), times));
                }
                OpKind::Send(transfer) => self.demand(op.operands[0], transfer.layout, times),
                OpKind::Receive(transfer) => self.declare(op, op.results[0], transfer.layout, times),
                _ => {
                    _ = self.add(
                        Kind::Op(op),
                        Some(op),
                        &op.results,
                        op.operands.iter().map(|&operand| (operand, times)).collect(),
                        times,
                    )
                }
            }
        }
    }

    /// Gives every node its choices with one digit an axis. Loads come last, as they are offered what their readers want.
    pub fn offer_plain_choices(&mut self, chooser: &Chooser<'_>) {
        let (size, mut wanted) = (chooser.costs.size(), vec![Vec::new(); self.nodes.len()]);
        let shardings = Shardings::find(self.graph, size);
        let (loads, others): (Vec<_>, Vec<_>) =
            (0..self.nodes.len()).partition(|&node| matches!(self.nodes[node].kind, Kind::Load(..)));
        for node in others.into_iter().chain(loads) {
            let Node { kind, inputs, .. } = &self.nodes[node];
            let choices = match (*kind, self.nodes[node].value()) {
                _ if self.twins[node] < node && !matches!(kind, Kind::Load(..)) => {
                    self.nodes[self.twins[node]].choices.clone()
                }
                (Kind::Op(op), _) => chooser.choices(op, &shardings),
                (_, None) => self.nodes[node].choices.clone(),
                (_, Some(value)) => {
                    // What a hand-written kernel declares may be none of the usual layouts.
                    let maker =
                        self.home(value).map(|home| &self.nodes[home]).filter(|home| matches!(home.kind, Kind::Fixed));
                    let shape = &self.graph[value].shape;
                    let needed =
                        wanted[self.twins[node]].iter().copied().filter(|layout: &Layout| layout.suits(shape, size));
                    let mut offered = Vec::from_iter(
                        maker
                            .map(|home| home.choices[0].layout)
                            .into_iter()
                            .chain(shardings.layouts(self.nodes[self.twins[node]].value().unwrap_or(value)))
                            .chain(needed),
                    );
                    if self.port(node).is_some_and(|port| port.shards.is_some()) {
                        offered = layouts::on_devices(
                            shape,
                            size,
                            offered.into_iter().filter(|&it| !dist::is_windowed(it)).map(dist::single).collect(),
                        );
                    }
                    let mut choices: Vec<Choice> = Vec::new();
                    for choice in offered.into_iter().flat_map(|layout| self.choices_in(node, layout, chooser)) {
                        choices.extend(choices.iter().all(|known| known.layout != choice.layout).then_some(choice));
                    }
                    choices
                }
            };
            for (at, home) in
                inputs.iter().enumerate().filter_map(|(at, input)| Some((at, self.twins[self.home(input.0)?])))
            {
                let needs = choices.iter().map(|choice| choice.needs[at]).filter(|need| need.fit != Fit::Exchanged);
                let is_asked = matches!(self.nodes[home].kind, Kind::Load(..)) && !matches!(kind, Kind::Result(..));
                wanted[home]
                    .extend(distinct(needs.filter(|_| is_asked).map(|need| layouts::without_halos(need.layout))));
            }
            self.nodes[node].choices = choices;
        }
    }
}
