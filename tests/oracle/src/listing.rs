//! A graph as short text, for reading a failed program.

use std::fmt::Write;

use waferc_ir::{Affine, Block, Body, Graph, Node, OpKind, Value};

pub fn listing(graph: &Graph) -> String {
    let mut text = String::new();
    let ports = graph.arguments.iter().chain(&graph.results).map(|boundary| &boundary.port);
    for port in ports.filter(|port| port.weight || port.shards.is_some()) {
        _ = writeln!(text, "{port:?}");
    }
    block(&mut text, graph, &graph.body, "");
    text
}

fn joined<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn block(text: &mut String, graph: &Graph, of: &Block, indent: &str) {
    let name = |value: &Value| format!("%{}", value.0);
    let typed = |value: &Value| {
        let layout = graph[*value].layout.map(|layout| format!(" {layout:?}"));
        format!("%{}: {}{}", value.0, graph[*value], layout.unwrap_or_default())
    };
    _ = writeln!(text, "{indent}block({})", joined(&of.params, typed));
    for op in &of.ops {
        let (results, operands) = (joined(&op.results, typed), joined(&op.operands, name));
        _ = writeln!(text, "{indent}  [{}] {results} = ({operands}) {}", op.location.line, kind(&op.kind));
        op.blocks().into_iter().for_each(|inner| block(text, graph, inner, &format!("{indent}    ")));
    }
    _ = writeln!(text, "{indent}  yield {}", joined(&of.results, name));
}

fn kind(kind: &OpKind) -> String {
    match kind {
        OpKind::Constant(_) => "constant".into(),
        OpKind::Kernel(kernel) => {
            let reads = joined(&kernel.reads, |read| format!("[{}]", joined(read, index)));
            let reduction = kernel.reduction.as_ref().map(|r| format!(" reduce {} by {}", r.factors, body(&r.combine)));
            format!("kernel {:?} reads {reads} {}{}", kernel.factors, body(&kernel.body), reduction.unwrap_or_default())
        }
        OpKind::Scatter { addresses, combine } => format!("scatter {addresses:?} {}", body(combine)),
        OpKind::Reduce { axis, combine, tree } => format!("reduce {axis:?} {tree:?} {}", body(combine)),
        OpKind::While { .. } => "while".into(),
        OpKind::Case(_) => "case".into(),
        other => format!("{other:?}"),
    }
}

fn index(index: &Affine) -> String {
    let terms =
        index.terms.iter().map(|&(factor, by)| if by == 1 { format!("d{factor}") } else { format!("{by}d{factor}") });
    let offset = (index.offset != 0 || index.terms.is_empty()).then(|| index.offset.to_string());
    terms.chain(offset).collect::<Vec<_>>().join("+")
}

fn body(body: &Body) -> String {
    const LONGEST: usize = 24;
    if body.nodes.len() > LONGEST {
        return format!("{{{} operations}}", body.operations());
    }
    let node = |(at, (node, element)): (usize, &(Node, _))| match node {
        Node::Param(_) => None,
        Node::Index(factor) => Some(format!("s{at}=d{factor}")),
        Node::Const(bits) => Some(format!("s{at}={bits:#x}:{element}")),
        Node::Apply(op, args) => Some(format!("s{at}={op}:{element}({})", joined(args, |arg| format!("s{}", arg.0)))),
    };
    let nodes: Vec<_> = body.nodes.iter().enumerate().filter_map(node).collect();
    format!("{{{} -> {}}}", nodes.join(" "), joined(&body.results, |result| format!("s{}", result.0)))
}
