//! Functions on the device: a kernel for each op, and one for each loop or branch that a single block can run.

use waferc_ir::dist::Lookup;
use waferc_ir::{Block, Diagnostic, Graph, Op, OpKind, Value};
use waferc_transform::memory::Handover;

use super::kernels::{self, Work};
use super::scalar::type_name;
use super::text::{Code, comment, list};
use super::{Writer, lookup};
use crate::lanes::THREADS;
use crate::memory::Arena;
use crate::routines::loops::Chain;

/// What to do about an operation that a type lacks.
pub const CONVERT: &str = "convert the operands to a type that has it; --demote-f64 computes all f64 in f32";

/// The tensors that a block works on, and the name of the memory that they lie in.
#[derive(Clone, Copy)]
struct Frame<'a> {
    graph: &'a Graph,
    arena: &'a Arena,
    base: &'static str,
}

impl Frame<'_> {
    fn pointer(self, value: Value) -> String {
        format!("at<{}>({}, {})", type_name(self.graph[value].element), self.base, self.arena.address(value))
    }

    fn assign(self, code: &mut Code, targets: &[Value], sources: &[Value]) {
        for step in self.arena.handovers(targets, sources) {
            let (how, to, from) = match step {
                Handover::Copy(to, from) => ("copy", to, from),
                Handover::Swap(to, from) => ("swap", to, from),
            };
            let count = self.graph[to].elements();
            code.line(format_args!("{how}_in_block({}, {}, {count});", self.pointer(to), self.pointer(from)));
        }
    }
}

/// A device function, with its number of blocks and its arguments.
pub struct Launch {
    pub name: String,
    pub blocks: usize,
    pub arguments: Vec<Value>,
}

impl<'g> Writer<'g> {
    pub(super) fn bytes(&self, value: Value) -> usize {
        self.graph[value].elements() * self.graph[value].element.bytes()
    }

    /// Declares a function, unless one with the same text exists. `head` makes its signature from its name.
    pub(super) fn declare(&mut self, stem: &str, op: &Op, head: impl Fn(&str) -> String, body: &Code) -> String {
        let next = format!("{stem}_{}", self.functions.len());
        let name = self.functions.entry(format!("{}{body}", head(""))).or_insert(next.clone()).clone();
        if name == next {
            self.declarations.line(comment(format_args!("{}: {}", super::text::place(&op.location), op.location.op)));
            self.declarations.scope_with(head(&name), "\n", |code| code.append(body));
            self.statistics.kernels += usize::from(head("").starts_with("__global__"));
        }
        name
    }

    /// Declares the function of an op. It is a kernel or, with `in_block`, a function in which one thread block does
    /// the whole op.
    pub(super) fn function(&mut self, graph: &Graph, op: &Op, in_block: bool) -> Result<Launch, Diagnostic> {
        let (stem, work) = match (&op.kind, Lookup::of(graph, op)) {
            (OpKind::Kernel(kernel), _) => {
                (if kernel.reduction.is_some() { "reduce" } else { "map" }, kernels::kernel(graph, op, kernel))
            }
            (OpKind::Move(moved), _) => ("move", kernels::moved(graph, op, moved)),
            (_, Some(it)) => (if it.combine.is_some() { "scatter" } else { "gather" }, lookup::lookup(graph, op, it)),
            (other, _) => unreachable!("{other:?} is no kernel"),
        };
        let Work { code, blocks } = work.map_err(|cause| Diagnostic::new(&op.location, cause, CONVERT))?;
        let tables = if matches!(op.kind, OpKind::Scatter { .. }) { op.results.len() } else { 0 };
        let inputs =
            op.operands.iter().enumerate().skip(tables).map(|(at, &value)| ("const ", format!("in{at}"), value));
        let params: Vec<_> =
            inputs.chain(op.results.iter().enumerate().map(|(at, &value)| ("", format!("out{at}"), value))).collect();
        let is_overwritten =
            |&it: &Value| op.results.iter().any(|&result| self.arena.address(result) == self.arena.address(it));
        let restrict = if in_block || op.operands[tables..].iter().any(is_overwritten) { "" } else { " __restrict__" };
        let signature = list(
            params
                .iter()
                .map(|(fixed, name, value)| format!("{fixed}{}*{restrict} {name}", type_name(graph[*value].element))),
        );

        let mut body = Code::default();
        if in_block {
            body.scope(format!("for (Index block = 0; block < {blocks}; ++block)"), |body| body.append(&code));
            body.line("__syncthreads();");
        } else {
            body.line("const Index block = blockIdx.x;");
            body.append(&code);
        }
        let kind =
            if in_block { "__device__ void".into() } else { format!("__global__ void __launch_bounds__({THREADS})") };
        let name = self.declare(stem, op, |name| format!("{kind} {name}({signature})"), &body);
        Ok(Launch { name, blocks, arguments: params.into_iter().map(|param| param.2).collect() })
    }

    /// The name of a kernel in which one block runs a loop or a branch. It takes the arena.
    pub(super) fn device_loop(&mut self, op: &Op) -> Result<String, Diagnostic> {
        let mut code = Code::default();
        self.in_block(self.global(), &mut code, op)?;
        Ok(self.control(op, &code))
    }

    /// The same for a block for each chain, in shared memory.
    pub(super) fn chains(&mut self, op: &Op, chains: &[Chain]) -> Result<String, Diagnostic> {
        let (mut code, global) = (Code::default(), self.global());
        code.line("char* const shared = dynamic_shared();");
        for (number, Chain { graph, arena, trips, operands, results }) in chains.iter().enumerate() {
            let own = Frame { graph, arena, base: "shared" };
            let copy = |code: &mut Code, [to, from]: [String; 2], value: Value| {
                code.line(format_args!("copy_in_block({to}, {from}, {});", graph[value].elements()));
            };
            code.scope(format!("if (blockIdx.x == {number})"), |code| {
                for (&to, &from) in graph.body.params.iter().zip(operands) {
                    copy(code, [own.pointer(to), global.pointer(from)], to);
                }
                for op in &graph.body.ops {
                    let (OpKind::While { body, .. }, Some(trips)) = (&op.kind, trips) else {
                        self.in_block(own, code, op)?;
                        continue;
                    };
                    own.assign(code, &op.results, &op.operands);
                    let head = format!("for (int64_t trip = 0; trip < {trips}; ++trip)");
                    code.scope(head, |code| self.steps(own, code, body, &op.results))?;
                }
                for (&to, &from) in results.iter().zip(&graph.body.results) {
                    copy(code, [global.pointer(to), own.pointer(from)], from);
                }
                Ok::<_, Diagnostic>(())
            })?;
        }
        Ok(self.control(op, &code))
    }

    fn global(&self) -> Frame<'g> {
        Frame { graph: self.graph, arena: self.arena, base: "arena" }
    }

    fn control(&mut self, op: &Op, code: &Code) -> String {
        self.statistics.device_loops += 1;
        self.declare(
            "control",
            op,
            |name| format!("__global__ void __launch_bounds__({THREADS}) {name}(char* arena)"),
            code,
        )
    }

    /// A block's ops, and then the assignment of its results to `targets`.
    fn steps(&mut self, frame: Frame<'_>, code: &mut Code, block: &Block, targets: &[Value]) -> Result<(), Diagnostic> {
        block.ops.iter().try_for_each(|op| self.in_block(frame, code, op))?;
        frame.assign(code, targets, &block.results);
        Ok(())
    }

    fn in_block(&mut self, frame: Frame<'_>, code: &mut Code, op: &Op) -> Result<(), Diagnostic> {
        match &op.kind {
            OpKind::Constant(_) | OpKind::Reshape => {}
            OpKind::While { condition, body } => {
                frame.assign(code, &op.results, &op.operands);
                code.scope("for (;;)", |code| {
                    self.steps(frame, code, condition, &[])?;
                    code.line(format_args!("if (!read_in_block({})) break;", frame.pointer(condition.results[0])));
                    self.steps(frame, code, body, &op.results)
                })?;
            }
            OpKind::Case(branches) => {
                code.scope(format!("switch (read_in_block({}))", frame.pointer(op.operands[0])), |code| {
                    branches.iter().enumerate().try_for_each(|(number, branch)| {
                        let steps = |code: &mut Code| self.steps(frame, code, branch, &op.results);
                        code.scope_with(label(number, branches.len()), " break;", steps)
                    })
                })?
            }
            _ => {
                if matches!(op.kind, OpKind::Scatter { .. }) {
                    frame.assign(code, &op.results, &op.operands);
                }
                let Launch { name, arguments, .. } = self.function(frame.graph, op, true)?;
                code.line(format_args!("{name}({});", list(arguments.iter().map(|&value| frame.pointer(value)))));
            }
        }
        Ok(())
    }
}

/// Any index that is out of range takes the last branch.
pub fn label(number: usize, count: usize) -> String {
    if number + 1 == count { "default:".into() } else { format!("case {number}:") }
}
