//! Kernels on the tensor cores. The runtime has their loops, and takes closures that address operands and finish results.
//!
//! A closure's parameters each count the positions of a class of factors.

use waferc_ir::{Affine, Diagnostic, Graph, Node, Op};

use super::Writer;
use super::device::CONVERT;
use super::index::{Access, Counter, place};
use super::kernels::access;
use super::scalar::{statements, type_name};
use super::text::{Code, list};
use crate::lanes::THREADS;
use crate::routines::Operand;
use crate::routines::attention::{self, Attention};
use crate::routines::epilogue::{Epilogue, Formula};
use crate::routines::tiles::Tiles;

/// A closure's parameter, and the factors that it counts.
type Class<'a> = (&'static str, &'a [usize]);

struct Closures<'a> {
    graph: &'a Graph,
    op: &'a Op,
    factors: &'a [usize],
    code: Code,
    /// The first of the op's operands that no closure has taken.
    next: usize,
}

impl<'a> Closures<'a> {
    fn new(graph: &'a Graph, op: &'a Op, factors: &'a [usize]) -> Self {
        Self { graph, op, factors, code: Code::default(), next: 0 }
    }

    /// The next operand's name, and its access.
    fn take(&mut self, read: &[Affine]) -> (String, Access) {
        self.next += 1;
        (format!("in{}", self.next - 1), access(read, &self.graph[self.op.operands[self.next - 1]], self.factors.len()))
    }

    fn position(&self, index: &Affine) -> Access {
        Access {
            strides: (0..self.factors.len()).map(|factor| index.coefficient(factor)).collect(),
            offset: index.offset,
        }
    }

    /// `fill` is given the value of each access. `more` follows the classes in the list of parameters.
    fn closure<T>(
        &mut self,
        (name, classes, more): (&str, [Class<'_>; 3], &str),
        accesses: &[Access],
        fill: impl FnOnce(&mut Code, &dyn Fn(usize) -> String) -> T,
    ) -> T {
        let counters = classes.map(|(name, class)| Counter::new(name, class.iter().copied(), self.factors, accesses));
        let params = list(classes.map(|(name, _)| format!("[[maybe_unused]] Index {name}")));
        self.code.scope_with(format!("const auto {name} = [=]({params}{more})"), ";", |code| {
            counters.iter().for_each(|counter| counter.decode(code));
            fill(code, &|at| place(&counters.each_ref(), accesses, at))
        })
    }

    /// It gives a `Vector` of the next operand.
    fn fetch(&mut self, name: &str, classes: [Class<'_>; 3], Operand { read, bounds }: &Operand) {
        let (operand, access) = self.take(read);
        let accesses = Vec::from_iter(bounds.iter().map(|(index, _)| self.position(index)).chain([access]));
        self.closure((name, classes, ""), &accesses, |code, place| {
            let tests =
                bounds.iter().enumerate().map(|(at, (_, count))| format!(".where(Index({}) < {count})", place(at)));
            code.line(format_args!(
                "return Vector{{{operand} + ({}), true}}{};",
                place(bounds.len()),
                String::from_iter(tests)
            ));
        });
    }

    /// It applies a formula to a sum and the next operands. It stores the results if they are `written`, and else returns the first.
    fn formula(
        &mut self,
        name: &str,
        classes: [Class<'_>; 3],
        Formula { body, reads }: &Formula,
        written: Option<&[Affine]>,
    ) -> Result<(), Diagnostic> {
        let (operands, mut accesses): (Vec<_>, Vec<_>) = reads.iter().map(|read| self.take(read)).unzip();
        let is_read = |factor| body.nodes.iter().any(|(node, _)| *node == Node::Index(factor));
        let index = |factor| if is_read(factor) { Affine::factor(factor) } else { Affine::default() };
        accesses.extend((0..self.factors.len()).map(|factor| self.position(&index(factor))));
        accesses.extend(written.map(|index| access(index, &self.graph[self.op.results[0]], self.factors.len())));
        let outcome = self.closure((name, classes, ", [[maybe_unused]] float sum"), &accesses, |code, place| {
            let mut args = vec!["sum".to_owned()];
            for (at, (operand, element)) in operands.iter().zip(body.params().skip(1)).enumerate() {
                code.line(format_args!("const {} x{at} = {operand}[{}];", type_name(element), place(at)));
                args.push(format!("x{at}"));
            }
            for (at, result) in statements(code, body, &args, "v", &|it| place(operands.len() + it))?.iter().enumerate()
            {
                match written {
                    Some(_) => code.line(format_args!("out{at}[{}] = {result};", place(accesses.len() - 1))),
                    None => code.line(format_args!("return {result};")),
                }
            }
            Ok::<_, String>(())
        });
        outcome.map_err(|cause| Diagnostic::new(&self.op.location, cause, CONVERT))
    }

    fn finish(&mut self, classes: [Class<'_>; 3], Epilogue { formula, written }: &Epilogue) -> Result<(), Diagnostic> {
        self.formula("finish", classes, formula, Some(written))
    }
}

/// Each gives its kernel's name, and the statement that launches it.
impl Writer<'_> {
    pub(super) fn tiles(&mut self, op: &Op, tiles: &Tiles) -> Result<(String, String), Diagnostic> {
        let [b, i, j, r] = [("b", 0), ("i", 1), ("j", 2), ("r", 3)].map(|(name, at)| (name, &tiles.classes[at][..]));
        let (mut closures, across) = (Closures::new(self.graph, op, &tiles.factors), tiles.warps_across());
        closures.fetch("left", [b, i, r], &tiles.operands[0]);
        closures.fetch("right", [b, r, j], &tiles.operands[1]);
        closures.finish([b, i, j], &tiles.epilogue)?;
        let (element, sizes) = (type_name(self.graph[op.operands[0]].element), list(&tiles.sizes()[1..]));
        closures.code.line(format_args!("multiply_tiles<{element}, Index, {sizes}, {across}>(left, right, finish);"));
        Ok(self.launch("tiles", op, &closures.code, [tiles.blocks(), THREADS], &format!("TileMemory<{across}>")))
    }

    pub(super) fn attention(&mut self, op: &Op, it: &Attention) -> Result<(String, String), Diagnostic> {
        let names = [("b", 0), ("i", 1), ("j", 2), ("r", 3), ("c", 4)];
        let [b, i, j, r, c] = names.map(|(name, at)| (name, &it.classes[at][..]));
        let mut closures = Closures::new(self.graph, op, &it.factors);
        closures.fetch("query", [b, i, r], &it.operands[0]);
        closures.fetch("key", [b, j, r], &it.operands[1]);
        closures.fetch("value", [b, j, c], &it.operands[2]);
        closures.formula("score", [b, i, j], &it.score, None)?;
        closures.finish([b, i, c], &it.epilogue)?;
        let (mut code, sizes) = (closures.code, it.sizes());
        code.scope_with("static const KeySpan kSpans[] =", ";", |code| {
            let line = |spans: &[[usize; 2]]| list(spans.iter().map(|[first, end]| format!("{{{first}, {end}}}")));
            it.spans.chunks(8).for_each(|spans| code.line(format_args!("{},", line(spans))));
        });
        let (element, head) = (type_name(self.graph[op.operands[0]].element), list(&sizes[3..]));
        let is_finite =
            if it.leaves_tiles_out() { format!("in{}[0] == 0", op.operands.len() - 1) } else { "true".into() };
        code.line(format_args!(
            "attend<{element}, Index, {}>(kSpans, {is_finite}, query, key, value, score, finish);",
            list(&sizes[1..])
        ));
        Ok(self.launch("attention", op, &code, [it.blocks(), attention::THREADS], &format!("AttentionMemory<{head}>")))
    }

    /// `memory` is the type of a block's shared memory.
    fn launch(
        &mut self,
        stem: &str,
        op: &Op,
        code: &Code,
        [blocks, threads]: [usize; 2],
        memory: &str,
    ) -> (String, String) {
        let params = [("const ", "in", &op.operands), ("", "out", &op.results)].map(|(fixed, name, values)| {
            let types = values.iter().map(|&value| type_name(self.graph[value].element));
            list(types.enumerate().map(|(at, element)| format!("{fixed}{element}* __restrict__ {name}{at}")))
        });
        let head = |name: &str| format!("__global__ void __launch_bounds__({threads}) {name}({})", list(&params));
        let name = self.declare(stem, op, head, code);
        let arguments = list(op.operands.iter().chain(&op.results).map(|&value| self.pointer(value)));
        let call = format!("rank.launch_sharing(sizeof({memory}), {name}, {blocks}, {threads}, {arguments});");
        (name, call)
    }
}
