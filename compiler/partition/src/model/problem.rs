//! Prices a model's choices and the reshards between them.

use std::collections::BTreeMap;

use waferc_ir::dist::{self, Placed};
use waferc_ir::{Layout, OpKind};

use super::{Model, Node};
use crate::choices::Choice;
use crate::costs::Cost;
use crate::layouts::distinct;
use crate::rent::Rent;
use crate::reshard::{Fit, Need, Prices};
use crate::solve::{IMPOSSIBLE, Problem};

/// The reshards from the choices of one node to those of another, which hold at any rents.
struct Edge {
    home: usize,
    at: usize,
    /// Twins, each of which has this edge.
    readers: Vec<usize>,
    /// By choice, of the home and of the reader: its row and its column of `costs`.
    rows: Vec<usize>,
    columns: Vec<usize>,
    needs: Vec<Option<Need>>,
    costs: Vec<Option<Cost>>,
}

pub struct Edges(Vec<Edge>);

impl<'a> Model<'a> {
    /// What it takes to meet a need of one of a node's inputs from this layout, if that can be done.
    pub fn supply(
        &self,
        (reader, at): (usize, usize),
        layout: Layout,
        need: Need,
        prices: &Prices<'a>,
    ) -> Option<Cost> {
        let (Node { op, inputs, .. }, graph) = (&self.nodes[reader], self.graph);
        let from = Placed::new(&graph[inputs[at].0], layout);
        match (need.fit, op) {
            (Fit::Exchanged, Some(op)) if !dist::is_windowed(layout) => {
                let piece = if let OpKind::Move(moved) = &op.kind { Some(&moved.pieces[at]) } else { None };
                Some(prices.costs.exchange(from, Placed::new(&graph[op.results[0]], need.layout), piece))
            }
            _ => prices.reshard(from, need),
        }
    }

    /// The price of that.
    pub fn supply_price(&self, (reader, at): (usize, usize), fit: Fit, cost: Option<Cost>, rent: &Rent) -> f64 {
        let (value, times) = self.nodes[reader].inputs[at];
        let born = self.homes[value.0 as usize].map_or(times, |home| home.1);
        let price =
            |cost| if fit == Fit::Exchanged { rent.price(cost, times) } else { rent.reshard(cost, times, born).0 };
        cost.map_or(IMPOSSIBLE, price).min(IMPOSSIBLE)
    }

    pub fn edges(&self, prices: &Prices<'a>) -> Edges {
        let mut alike = BTreeMap::<_, Vec<usize>>::new();
        for (reader, node) in self.nodes.iter().enumerate() {
            for (at, home) in node.inputs.iter().enumerate().filter_map(|(at, input)| Some((at, self.home(input.0)?))) {
                alike.entry((self.twins[reader], at, self.twins[home])).or_default().push(reader);
            }
        }
        let edge = |((_, at, home), readers): ((usize, usize, usize), Vec<usize>)| {
            let node = &self.nodes[readers[0]];
            // A reader pays once for what it needs twice.
            let need = |choice: &Choice| {
                let repeats = |earlier: usize| {
                    node.inputs[earlier] == node.inputs[at] && choice.needs[earlier] == choice.needs[at]
                };
                Some(choice.needs[at]).filter(|need| need.fit == Fit::Exchanged || !(0..at).any(repeats))
            };
            let (layouts, rows) = numbered(self.nodes[home].choices.iter().map(|choice| choice.layout));
            let (needs, columns) = numbered(node.choices.iter().map(need));
            let cost = |layout, need: Option<Need>| self.supply((readers[0], at), layout, need?, prices);
            let costs = layouts.iter().flat_map(|&layout| needs.iter().map(move |&need| cost(layout, need))).collect();
            Edge { home, at, readers, rows, columns, needs, costs }
        };
        Edges(alike.into_iter().map(edge).collect())
    }

    /// The cycles of the steps that these picks stand for, if all their needs can be met.
    pub fn cycles(&self, edges: &Edges, picks: &[usize]) -> Option<f64> {
        let own = self.nodes.iter().zip(picks).map(|(node, &pick)| node.times * node.choices[pick].cost.cycles);
        let supply = |Edge { home, at, readers, rows, columns, needs, costs }: &Edge| {
            let (column, (value, times)) = (columns[picks[readers[0]]], self.nodes[readers[0]].inputs[*at]);
            let cost =
                needs[column].map_or(Some(Cost::default()), |_| costs[rows[picks[*home]] * needs.len() + column])?;
            let born = self.homes[value.0 as usize].map_or(times, |home| home.1);
            Some(readers.len() as f64 * times.min(born) * cost.cycles).filter(|cycles| cycles.is_finite())
        };
        Some(own.sum::<f64>() + edges.0.iter().map(supply).sum::<Option<f64>>()?)
    }

    /// Each node's first twin stands for it. The others have nothing left to choose.
    pub fn problem(&self, edges: &Edges, rents: &[Rent]) -> Problem {
        let mut problem = Problem::new(self.nodes.iter().map(|node| vec![0.0; node.choices.len()]).collect());
        for ((node, &twin), rent) in self.nodes.iter().zip(&self.twins).zip(rents) {
            problem.join(twin, twin, |choice, _| node.price(&node.choices[choice], rent));
        }
        for Edge { home, at, readers, rows, columns, needs, costs } in &edges.0 {
            let rent = Rent::mean(readers.iter().map(|&reader| &rents[reader]));
            let price = |(&cost, need): (&Option<Cost>, &Option<Need>)| {
                need.map_or(0.0, |need| {
                    readers.len() as f64 * self.supply_price((readers[0], *at), need.fit, cost, &rent)
                })
            };
            let table = Vec::from_iter(costs.iter().zip(needs.iter().cycle()).map(price));
            problem.join(*home, self.twins[readers[0]], |row, column| table[rows[row] * needs.len() + columns[column]]);
        }
        // A result stays where the argument that was donated to it lay.
        for ends in self.donations().into_iter().map(|ends| ends.map(|end| self.twins[end])) {
            let layout = |end: usize, choice: usize| self.nodes[ends[end]].choices[choice].layout;
            let price = |old, new| if layout(0, old) == layout(1, new) { 0.0 } else { IMPOSSIBLE / 1e3 };
            problem.join(ends[0], ends[1], price);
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
