//! Where a program meets its caller.

use waferc_ir::{Boundary, Diagnostic, Element, Graph, Port, Value, verify_graph};

use super::{Emitter, is_empty};
use crate::Result;

impl Emitter {
    /// An argument as a demoted program computes with it: f64 becomes f32.
    pub fn demote(&mut self, param: Value) -> Value {
        if self.element(param) == Element::F64 { self.convert(param, Element::F32) } else { param }
    }

    /// The verified graph that takes and gives these values, each of its port's type.
    pub fn into_program(mut self, arguments: Vec<(Port, Value)>, results: Vec<(Port, Value)>) -> Result<Graph> {
        let side = |ports: Vec<(Port, Value)>| {
            let present = ports.iter().filter(|(port, _)| !is_empty(&port.shape)).map(|&(_, value)| value).collect();
            let boundary = |(port, _): (Port, _)| Boundary { planes: usize::from(!is_empty(&port.shape)), port };
            (present, ports.into_iter().map(boundary).collect())
        };
        let graph = &mut self.builder.graph;
        (graph.body.params, graph.arguments) = side(arguments);
        (graph.body.results, graph.results) = side(results);
        let graph = self.into_graph();
        verify_graph(&graph).map_err(|fault| {
            let cause = format!("`{}` cannot be lowered: {}", fault.location.op, fault.cause);
            Diagnostic::new(&fault.location, cause, "correct the text, or export the program again")
        })?;
        Ok(graph)
    }
}
