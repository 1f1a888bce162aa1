//! Stages that differ only in which arrays they hold and which links they use. One plan serves them all.

use waferc_ir::parts::{Member, Part};
use waferc_ir::{Boundary, Graph, OpKind, Port};

fn change_links(graph: &mut Graph, mut change: impl FnMut(&mut usize)) {
    graph.body.walk_mut(&mut |op| {
        if let OpKind::Send(transfer) | OpKind::Receive(transfer) = &mut op.kind {
            change(&mut transfer.link);
        }
    });
}

/// The stage with its ports and links numbered from 0, and what its links were called. Twins then are equal.
pub fn anonymous(stage: &Graph) -> (Graph, Vec<usize>) {
    let mut graph = stage.clone();
    let blank = |name: usize, Boundary { port, planes }: &Boundary, donated: Option<String>| {
        let member = |row: usize| Member {
            position: 0,
            name: format!("{name}.{row}"),
            donated: donated.as_ref().map(|result| format!("{result}.{row}")),
        };
        // A stack stays one, as its rows may not be split.
        let part = match port.part {
            Part::Whole => Part::Whole,
            Part::Rows { .. } => Part::Rows { first: 0, total: port.shape[0] },
            Part::Stack(_) => Part::Stack((0..port.shape[0]).map(member).collect()),
        };
        Boundary { port: Port { name: name.to_string(), donated, part, ..port.clone() }, planes: *planes }
    };
    let heir =
        |old: &Boundary| stage.results.iter().position(|new| old.port.becomes(&new.port)).map(|at| at.to_string());
    graph.arguments = stage.arguments.iter().enumerate().map(|(at, it)| blank(at, it, heir(it))).collect();
    graph.results = stage.results.iter().enumerate().map(|(at, it)| blank(at, it, None)).collect();
    let mut links = Vec::new();
    change_links(&mut graph, |link| links.push(*link));
    links.sort_unstable();
    links.dedup();
    change_links(&mut graph, |link| *link = links.partition_point(|other| other < link));
    (graph, links)
}

/// What has been made of an [`anonymous`] stage, with the ports and links of `stage` again.
pub fn named_after(mut made: Graph, stage: &Graph, links: &[usize]) -> Graph {
    change_links(&mut made, |link| *link = links[*link]);
    Graph { arguments: stage.arguments.clone(), results: stage.results.clone(), ..made }
}
