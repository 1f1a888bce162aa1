//! The code of one block of threads, for a kernel or a move. It knows its number as `block`.
//!
//! Operands are `in0`, `in1`... and results `out0`, `out1`...

use waferc_ir::{Affine, Graph, Kernel, Move, Node, Op, Range, Reduction, Tensor, row_major_strides};

use super::index::{Access, Counter, place, sum};
use super::scalar::{literal, statements, type_name};
use super::text::{Code, list};
use crate::lanes::{Lanes, THREADS};
use crate::product::strides;

pub struct Work {
    pub code: Code,
    pub blocks: usize,
}

/// Runs the code of `fill` with one thread for each count.
pub fn for_each(counter: &Counter, fill: impl FnOnce(&mut Code) -> Result<(), String>) -> Result<Work, String> {
    let (mut code, count) = (Code::default(), counter.count());
    code.line(format_args!("const Index i = block * {THREADS} + threadIdx.x;"));
    code.guarded(&Vec::from_iter((count % THREADS != 0).then(|| format!("i < {count}"))), |code| {
        counter.decode(code);
        fill(code)
    })?;
    Ok(Work { code, blocks: count.div_ceil(THREADS) })
}

pub fn access(read: &[Affine], tensor: &Tensor, factors: usize) -> Access {
    let (strides, offset) = strides(read, &tensor.shape, factors);
    Access { strides, offset }
}

struct Writer<'a> {
    kernel: &'a Kernel,
    operands: Vec<&'a Tensor>,
    /// The accesses of the operands and of the results, and then the position along each factor that the body reads.
    accesses: Vec<Access>,
}

pub fn kernel(graph: &Graph, op: &Op, kernel: &Kernel) -> Result<Work, String> {
    let (operands, factors) = (graph.tensors_of(&op.operands), kernel.factors.len());
    let position = |factor: usize| match kernel.body.nodes.iter().any(|(node, _)| *node == Node::Index(factor)) {
        true => Access::position(factor, factors),
        false => Access { strides: vec![0; factors], offset: 0 },
    };
    let reads = kernel.reads.iter().zip(&operands).map(|(read, operand)| access(read, operand, factors));
    let written = access(&Affine::identity(kernel.rank()), &graph[op.results[0]], factors);
    let accesses: Vec<_> = reads.chain([written]).chain((0..factors).map(position)).collect();
    let largest = (0..operands.len()).max_by_key(|&at| operands[at].elements());
    let mut outer = Counter::new("i", 0..kernel.rank(), &kernel.factors, &accesses);
    let writer = Writer { kernel, operands, accesses };
    if let Some((reduction, lanes)) = kernel.reduction.as_ref().zip(Lanes::of(graph, kernel, &op.operands)) {
        return writer.reduction(reduction, &outer, &lanes);
    }
    largest.into_iter().for_each(|largest| outer.tile_for(largest));
    for_each(&outer, |code| {
        let results = writer.point(code, &[&outer])?;
        writer.store(code, &outer, &results);
        Ok(())
    })
}

impl Writer<'_> {
    /// Loads the operands, and applies the body.
    fn point(&self, code: &mut Code, counters: &[&Counter]) -> Result<Vec<String>, String> {
        let (place, count) = (|access| place(counters, &self.accesses, access), self.operands.len());
        for (at, operand) in self.operands.iter().enumerate() {
            code.line(format_args!("const {} x{at} = in{at}[{}];", type_name(operand.element), place(at)));
        }
        let args: Vec<_> = (0..count).map(|at| format!("x{at}")).collect();
        statements(code, &self.kernel.body, &args, "v", &|factor| place(count + 1 + factor))
    }

    fn store(&self, code: &mut Code, outer: &Counter, results: &[String]) {
        let place = place(&[outer], &self.accesses, self.operands.len());
        results.iter().enumerate().for_each(|(at, result)| code.line(format_args!("out{at}[{place}] = {result};")));
    }

    /// Terms that do not commute are taken in stretches, in order.
    fn reduction(&self, reduction: &Reduction, outer: &Counter, shared: &Lanes) -> Result<Work, String> {
        let factors = &self.kernel.factors;
        let inner = Counter::new("r", self.kernel.rank()..factors.len(), factors, &self.accesses);
        let &Lanes { results, terms, in_columns, is_ordered, count: lanes } = shared;
        let (each, steps, mut code) = (THREADS / lanes, shared.steps(), Code::default());
        let (slot, lane) = if in_columns {
            (format!("% {each}"), format!("/ {each}"))
        } else {
            (format!("/ {lanes}"), format!("% {lanes}"))
        };
        let (fields, pack) = self.declare_sum(&mut code, reduction)?;

        code.line(format_args!("const Index slot = block * {each} + threadIdx.x {slot}, lane = threadIdx.x {lane};"));
        code.line("// Every thread must reach the shuffles, so those past the end repeat the last result.");
        code.line(format_args!("[[maybe_unused]] const Index i = minimum<Index>(slot, {});", results - 1));
        outer.decode(&mut code);
        let identities =
            reduction.identities.iter().zip(self.kernel.body.result_elements()).map(|(&bits, it)| literal(bits, it));
        code.line(format_args!("Sum sum = {};", pack(identities.collect())));
        code.scope(format!("for (Index step = 0; step < {steps}; ++step)"), |code| {
            let term = if is_ordered { format!("lane * {steps} + step") } else { format!("step * {lanes} + lane") };
            code.line(format_args!("[[maybe_unused]] const Index r = {term};"));
            code.guarded(&Vec::from_iter((terms % lanes != 0).then(|| format!("r < {terms}"))), |code| {
                inner.decode(code);
                self.point(code, &[outer, &inner])
                    .map(|term| code.line(format_args!("sum = combine(sum, {});", pack(term))))
            })
        })?;
        if lanes > 1 {
            code.line(format_args!(
                "sum = {}<{lanes}>(sum, combine);",
                if in_columns { "reduce_across_warps" } else { "reduce" }
            ));
        }
        code.scope(format!("if (lane == 0 && slot < {results})"), |code| self.store(code, outer, &fields("sum")));
        Ok(Work { code, blocks: results.div_ceil(each) })
    }

    /// Declares the type `Sum` and `combine`. Gives the ways to take a sum apart, and to put one together.
    #[expect(clippy::type_complexity, reason = "the two closures are used once")]
    fn declare_sum(
        &self,
        code: &mut Code,
        reduction: &Reduction,
    ) -> Result<(impl Fn(&str) -> Vec<String> + use<>, fn(Vec<String>) -> String), String> {
        let types: Vec<_> = self.kernel.body.result_elements().into_iter().map(type_name).collect();
        let count = types.len();
        let fields = move |name: &str| {
            Vec::from_iter((0..count).map(|at| if count == 1 { name.into() } else { format!("{name}.f{at}") }))
        };
        let pack = |parts: Vec<String>| if parts.len() == 1 { list(parts) } else { format!("Sum{{{}}}", list(parts)) };
        match types[..] {
            [only] => code.line(format_args!("using Sum = {only};")),
            _ => code.scope_with("struct Sum", ";", |code| {
                types.iter().enumerate().for_each(|(at, it)| code.line(format_args!("{it} f{at};")))
            }),
        }
        code.scope_with("const auto combine = [](Sum a, Sum b)", ";", |code| {
            let joined =
                statements(code, &reduction.combine, &[fields("a"), fields("b")].concat(), "c", &|_| String::new());
            joined.map(|joined| code.line(format_args!("return {};", pack(joined))))
        })?;
        Ok((fields, pack))
    }
}

/// Each element of the result comes from the last piece that covers it.
pub fn moved(graph: &Graph, op: &Op, moved: &Move) -> Result<Work, String> {
    let result = &graph[op.results[0]];
    let (shape, rank) = (&result.shape, result.shape.len());
    let mut accesses = vec![access(&Affine::identity(rank), result, rank)];
    accesses.extend((0..rank).map(|dim| Access::position(dim, rank)));
    let counter = Counter::new("i", 0..rank, shape, &accesses);
    for_each(&counter, |code| {
        code.line(format_args!(
            "{} value = {};",
            type_name(result.element),
            literal(moved.fill.unwrap_or(0), result.element)
        ));
        for (at, (piece, &operand)) in moved.pieces.iter().zip(&op.operands).enumerate() {
            let (mut conditions, mut terms, mut offset) = (Vec::new(), Vec::new(), 0);
            for (dim, stride) in row_major_strides(&graph[operand].shape).into_iter().enumerate() {
                let (Range { count, from, from_step, to, to_step }, position) =
                    (piece[dim], place(&[&counter], &accesses, 1 + dim));
                let mut step = if to > 0 { format!("({position} - {to})") } else { position };
                if to_step > 1 && count > 1 {
                    conditions.push(format!("{step} % {to_step} == 0"));
                    step = format!("{step} / {to_step}");
                }
                conditions.extend((count < shape[dim]).then(|| format!("{step} < {count}")));
                terms.extend((count > 1).then_some((step, from_step * stride as i64)));
                offset += (from * stride) as i64;
            }
            code.guarded(&conditions, |code| code.line(format_args!("value = in{at}[{}];", sum(terms, offset))));
        }
        code.line("out0[i] = value;");
        Ok(())
    })
}
