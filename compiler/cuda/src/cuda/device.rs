//! Functions on the device: a kernel for each op, and one for each loop or branch that a single block can run.

use waferc_ir::dist::Lookup;
use waferc_ir::{Block, Diagnostic, Op, OpKind, Value};
use waferc_transform::memory::{Handover, hand_over};

use super::kernels::{self, Work};
use super::scalar::type_name;
use super::text::{Code, comment, list};
use super::{Writer, lookup};
use crate::lanes::THREADS;
use crate::product::Product;

/// A loop runs in one thread block if no step has more points than this. That saves a launch for each step, but leaves
/// the rest of the GPU idle. It is an estimate, and has not been timed on a GPU.
const MOST_POINTS_FOR_A_BLOCK: usize = 1 << 14;

/// A device function, with its number of blocks and its arguments.
pub struct Launch {
    pub name: String,
    pub blocks: usize,
    pub arguments: Vec<Value>,
}

impl Writer<'_> {
    pub(super) fn bytes(&self, value: Value) -> usize {
        self.graph[value].elements() * self.graph[value].element.bytes()
    }

    pub(super) fn handovers(&self, targets: &[Value], sources: &[Value]) -> Vec<Handover<Value>> {
        hand_over(targets.iter().copied().zip(sources.iter().copied()).collect(), |value| self.arena.address(value))
    }

    /// Declares a function, unless one with the same text exists. `head` makes its signature from its name.
    fn declare(&mut self, stem: &str, op: &Op, head: impl Fn(&str) -> String, body: &Code) -> String {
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
    pub(super) fn function(&mut self, op: &Op, in_block: bool) -> Result<Launch, Diagnostic> {
        let graph = self.graph;
        let (stem, work) = match (&op.kind, Lookup::of(graph, op)) {
            (OpKind::Kernel(kernel), _) => {
                (if kernel.reduction.is_some() { "reduce" } else { "map" }, kernels::kernel(graph, op, kernel))
            }
            (OpKind::Move(moved), _) => ("move", kernels::moved(graph, op, moved)),
            (_, Some(it)) => (if it.combine.is_some() { "scatter" } else { "gather" }, lookup::lookup(graph, op, it)),
            (other, _) => unreachable!("{other:?} is no kernel"),
        };
        let remedy = "convert the operands to a type that has it; --demote-f64 computes all f64 in f32";
        let Work { code, blocks } = work.map_err(|cause| Diagnostic::new(&op.location, cause, remedy))?;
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

    pub(super) fn fits_a_block(&self, op: &Op) -> bool {
        let is_small = |&value: &Value| self.graph[value].elements() <= MOST_POINTS_FOR_A_BLOCK;
        match &op.kind {
            OpKind::Collective(_) => false,
            OpKind::Constant(_) | OpKind::Reshape => true,
            OpKind::Kernel(kernel) => {
                Product::of(op).is_none() && kernel.factors.iter().product::<usize>() <= MOST_POINTS_FOR_A_BLOCK
            }
            OpKind::Scatter { .. } => op.operands.iter().all(is_small),
            _ => {
                op.results.iter().all(is_small)
                    && op.blocks().iter().flat_map(|block| &block.ops).all(|op| self.fits_a_block(op))
            }
        }
    }

    /// The name of a kernel in which one block runs a loop or a branch. It takes the arena.
    pub(super) fn device_loop(&mut self, op: &Op) -> Result<String, Diagnostic> {
        let mut code = Code::default();
        self.in_block(&mut code, op)?;
        self.statistics.device_loops += 1;
        Ok(self.declare(
            "control",
            op,
            |name| format!("__global__ void __launch_bounds__({THREADS}) {name}(char* arena)"),
            &code,
        ))
    }

    fn in_arena(&self, value: Value) -> String {
        format!("at<{}>(arena, {})", type_name(self.graph[value].element), self.arena.address(value))
    }

    fn assign_in_block(&self, code: &mut Code, targets: &[Value], sources: &[Value]) {
        for step in self.handovers(targets, sources) {
            let (how, to, from) = match step {
                Handover::Copy(to, from) => ("copy", to, from),
                Handover::Swap(to, from) => ("swap", to, from),
            };
            code.line(format_args!(
                "{how}_in_block({}, {}, {});",
                self.in_arena(to),
                self.in_arena(from),
                self.graph[to].elements()
            ));
        }
    }

    fn in_block(&mut self, code: &mut Code, op: &Op) -> Result<(), Diagnostic> {
        let steps = |this: &mut Self, code: &mut Code, block: &Block| {
            block.ops.iter().try_for_each(|op| this.in_block(code, op))
        };
        match &op.kind {
            OpKind::Constant(_) | OpKind::Reshape => {}
            OpKind::While { condition, body } => {
                self.assign_in_block(code, &op.results, &op.operands);
                code.scope("for (;;)", |code| {
                    steps(self, code, condition)?;
                    code.line(format_args!("if (!read_in_block({})) break;", self.in_arena(condition.results[0])));
                    steps(self, code, body).map(|()| self.assign_in_block(code, &op.results, &body.results))
                })?;
            }
            OpKind::Case(branches) => {
                code.scope(format!("switch (read_in_block({}))", self.in_arena(op.operands[0])), |code| {
                    branches.iter().enumerate().try_for_each(|(number, branch)| {
                        code.scope_with(label(number, branches.len()), " break;", |code| {
                            steps(self, code, branch).map(|()| self.assign_in_block(code, &op.results, &branch.results))
                        })
                    })
                })?
            }
            _ => {
                if matches!(op.kind, OpKind::Scatter { .. }) {
                    self.assign_in_block(code, &op.results, &op.operands);
                }
                let Launch { name, arguments, .. } = self.function(op, true)?;
                code.line(format_args!("{name}({});", list(arguments.iter().map(|&value| self.in_arena(value)))));
            }
        }
        Ok(())
    }
}

/// Any index that is out of range takes the last branch.
pub fn label(number: usize, count: usize) -> String {
    if number + 1 == count { "default:".into() } else { format!("case {number}:") }
}
