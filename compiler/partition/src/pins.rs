//! Layouts that the user has chosen.

use waferc_ir::{Diagnostic, Layout, Location, Spread};

use crate::model::Model;

/// What one tensor must do along x and along y. The partitioner settles the rest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    pub subject: Subject,
    pub wishes: [Option<Wish>; 2],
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
    fn admits(&self, layout: Layout) -> bool {
        [layout.x, layout.y].into_iter().zip(self.wishes).all(|(spread, wish)| match (spread, wish) {
            (Spread::Split { dim, .. }, Some(Wish::Split(wanted))) => dim == wanted,
            (Spread::Replicated, Some(Wish::Replicated)) | (Spread::Owner(_), Some(Wish::Owner)) => true,
            (Spread::Window { .. }, _) | (_, Some(_)) => false,
            (_, None) => true,
        })
    }

    pub(super) fn apply(&self, model: &mut Model, [width, height]: [usize; 2]) -> Result<(), Diagnostic> {
        let graph = model.graph;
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
            model.nodes[node].choices.retain(|choice| self.admits(choice.layout));
            if model.nodes[node].choices.is_empty() {
                let remedy = "split a dimension that it has, along an axis of several PEs; and only weights may be replicated as they are loaded";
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
