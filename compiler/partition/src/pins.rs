//! Layouts that the user has chosen.

use waferc_ir::{Axis, Diagnostic, Layout, Location, Spread, dist};

use crate::choices::Chooser;
use crate::digits::{Tiling, divided};
use crate::model::Model;

/// What one tensor must do along x and along y. The partitioner settles the rest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    pub subject: Subject,
    /// For each axis, the radix and the role of each digit, the lowest first. A single one stands for all the digits, and none leaves
    /// the axis free.
    pub wishes: [Vec<(Option<usize>, Wish)>; 2],
    /// Where the user said so.
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// An argument or a result, by name.
    Port(String),
    /// The result of the last op that this line of the model gives.
    Line(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    Split(usize),
    Replicated,
    Owner,
}

impl Pin {
    fn admits(&self, layout: Layout, shape: &[usize]) -> bool {
        let grants = |spread: Spread, wish: Wish| match (spread, wish) {
            (Spread::Split { dim, .. }, Wish::Split(wanted)) => dim == wanted,
            (Spread::Replicated, Wish::Replicated) | (Spread::Owner(_), Wish::Owner) => true,
            _ => false,
        };
        let along = |axis: Axis| match &self.wishes[axis as usize][..] {
            [] => true,
            &[(_, wish)] => layout.digits_along(axis).all(|role| grants(role.1, wish)),
            wishes => self.digits(axis, Layout::REPLICATED).and_then(|like| layout.cut_like(&like, shape)).is_some_and(
                |cut| {
                    cut.digits_along(axis)
                        .zip(wishes)
                        .all(|((digit, spread), &(radix, wish))| digit.radix == radix && grants(spread, wish))
                },
            ),
        };
        !dist::is_windowed(layout) && Axis::BOTH.into_iter().all(along)
    }

    /// A layout with this pin's digits along an axis, none of which splits anything yet.
    fn digits(&self, axis: Axis, layout: Layout) -> Option<Layout> {
        let role = |wish| if wish == Wish::Owner { Spread::Owner(0) } else { Spread::Replicated };
        let wishes = &self.wishes[axis as usize];
        if wishes.is_empty() {
            Some(layout)
        } else {
            layout.with_digits(axis, wishes.iter().map(|&(radix, wish)| (radix, role(wish))))
        }
    }

    /// The layouts with even blocks that have this pin's digits. No search can be counted on to find them.
    fn layouts(&self, shape: &[usize], size: [usize; 2]) -> Option<Vec<Layout>> {
        let mut layout =
            Axis::BOTH.into_iter().try_fold(Layout::REPLICATED, |layout, axis| self.digits(axis, layout))?;
        layout.suits(shape, size).then_some(())?;
        let wishes = |axis: Axis| {
            layout.digits_along(axis).zip(&self.wishes[axis as usize]).map(|(role, wish)| (role.0, wish.1))
        };
        let mut wishes = Vec::from_iter(Axis::BOTH.into_iter().flat_map(wishes));
        // Higher digits take the larger blocks, and y's before x's.
        wishes.sort_by_key(|(digit, _)| (std::cmp::Reverse(digit.stride), digit.axis == Axis::X));
        for (digit, wish) in wishes {
            if let Wish::Split(dim) = wish {
                layout = divided(layout, digit, Some(dim).filter(|&dim| dim < shape.len())?, shape, size)?;
            }
        }
        let completions = Tiling { size, segment: size }.completions(layout, shape, &Vec::from_iter(0..shape.len()));
        Some(completions.into_iter().flat_map(|layout| [layout, dist::single(layout)]).collect())
    }

    pub(super) fn apply(&self, model: &mut Model, chooser: &Chooser<'_>) -> Result<(), Diagnostic> {
        let (graph, size @ [width, height]) = (model.graph, chooser.costs.size());
        let (nodes, name, remedy): (Vec<_>, _, _) = match &self.subject {
            Subject::Port(name) => {
                let arguments =
                    graph.argument_planes().filter_map(|(value, port)| Some((model.homes[value.0 as usize]?.0, port)));
                let results = model.results.iter().copied().zip(graph.result_planes().map(|(_, port)| port));
                let named = arguments.chain(results).filter(|(_, port)| port.name == *name);
                (
                    named.map(|(node, _)| node).collect(),
                    format!("`{name}`"),
                    "name an argument or a result, such as arg0 or out0",
                )
            }
            Subject::Line(line) => {
                let last = model.nodes.iter().rposition(|node| node.op.is_some_and(|op| op.location.line == *line));
                let remedy =
                    "it may have been fused into its reader: `waferc opt --locations` shows the lines that are left";
                (Vec::from_iter(last), format!("line {line}"), remedy)
            }
        };
        if nodes.is_empty() {
            return Err(Diagnostic::new(&self.location, format!("the program has no tensor for {name}"), remedy));
        }
        for node in nodes {
            let shape = model.nodes[node].value().map_or(&[][..], |value| &graph[value].shape);
            let has_digits = self.wishes.iter().any(|wishes| wishes.len() > 1);
            for layout in has_digits.then(|| self.layouts(shape, size)).flatten().unwrap_or_default() {
                let choices = model.choices_in(node, layout, chooser);
                model.nodes[node].choices.extend(choices);
            }
            model.nodes[node].choices.retain(|choice| self.admits(choice.layout, shape));
            if model.nodes[node].choices.is_empty() {
                let remedy = "split a dimension that it has, along an axis of several PEs which each radix divides; and only weights may be replicated as they are loaded";
                return Err(Diagnostic::new(
                    &self.location,
                    format!("{name} cannot have this layout on {width}x{height} PEs"),
                    remedy,
                ));
            }
        }
        Ok(())
    }
}
