//! The code of one block of threads, for a gather or a scatter.
//!
//! A scatter's result already holds its table. Where windows may meet, a combination that commutes is atomic, and any other
//! is applied in order, by one thread for all that could meet.

use waferc_ir::dist::Lookup;
use waferc_ir::{Affine, Body, Element, Graph, Op, ScalarOp, row_major_strides};

use super::index::{Access, Counter, place, sum};
use super::kernels::{Work, access, for_each};
use super::scalar::{statements, type_name};
use super::text::Code;
use crate::lanes::{keeps_apart, may_meet, takes_turns};

struct Writer<'a> {
    lookup: Lookup<'a>,
    /// The first operand that is a start.
    first_start: usize,
    /// The accesses of the table, of the updates or results, and of each start.
    accesses: Vec<Access>,
}

pub fn lookup(graph: &Graph, op: &Op, lookup: Lookup<'_>) -> Result<Work, String> {
    let (count, tables) = (lookup.factors.len(), op.results.len());
    let first_start = if lookup.combine.is_some() { 2 * tables } else { 1 };
    let table: Vec<_> =
        lookup.addresses.iter().map(|address| address.factor.map(Affine::factor).unwrap_or_default()).collect();
    let windows = if lookup.combine.is_some() { op.operands[tables] } else { op.results[0] };
    let mut accesses =
        vec![access(&table, &graph[op.operands[0]], count), access(&Affine::identity(count), &graph[windows], count)];
    accesses.extend(
        lookup.start_reads().zip(&op.operands[first_start..]).map(|(read, &start)| access(&read, &graph[start], count)),
    );
    let writer = Writer { lookup, first_start, accesses };
    let counter = |name, factors: Vec<usize>| Counter::new(name, factors, lookup.factors, &writer.accesses);
    let all = counter("i", (0..count).collect());
    let Some(combine) = lookup.combine else {
        return for_each(&all, |code| {
            let (_, at) = writer.locate(code, &[&all]);
            code.line(format_args!("out0[i] = in0[{at}];"));
            Ok(())
        });
    };

    if !takes_turns(lookup) {
        return for_each(&all, |code| writer.update(code, &[&all], combine, may_meet(lookup)));
    }
    let (apart, mut in_turn): (Vec<_>, Vec<_>) = (0..count).partition(|&factor| keeps_apart(lookup, factor));
    in_turn.sort_by_key(|&factor| !lookup.selects(factor));
    let (outer, inner) = (counter("i", apart), counter("r", in_turn));
    for_each(&outer, |code| {
        code.scope(format!("for (Index r = 0; r < {}; ++r)", inner.count()), |code| {
            inner.decode(code);
            writer.update(code, &[&outer, &inner], combine, false)
        })
    })
}

impl Writer<'_> {
    /// Loads the starts. Gives the conditions under which the window lies inside the table, and the element's place there.
    fn locate(&self, code: &mut Code, counters: &[&Counter]) -> (Vec<String>, String) {
        let Lookup { addresses, factors, table, .. } = self.lookup;
        let (mut conditions, mut terms) = (Vec::new(), vec![(place(counters, &self.accesses, 0), 1)]);
        terms.retain(|(place, _)| place != "0");
        let started = (0..table.len()).filter(|&dim| addresses[dim].start.is_some());
        for (at, dim) in started.enumerate() {
            code.line(format_args!(
                "const Index start{at} = in{}[{}];",
                self.first_start + at,
                place(counters, &self.accesses, 2 + at)
            ));
            let room = (table[dim] + 1).saturating_sub(addresses[dim].factor.map_or(1, |factor| factors[factor]));
            conditions.push(format!("start{at} < {room}"));
            terms.push((format!("start{at}"), row_major_strides(table)[dim] as i64));
        }
        (conditions, sum(terms, 0))
    }

    fn update(&self, code: &mut Code, counters: &[&Counter], combine: &Body, atomically: bool) -> Result<(), String> {
        let ((conditions, at), elements) = (self.locate(code, counters), combine.result_elements());
        let apply = |code: &mut Code| {
            let names = |stem: &'static str| (0..elements.len()).map(move |table| format!("{stem}{table}"));
            statements(code, combine, &Vec::from_iter(names("old").chain(names("update"))), "v", &|_| String::new())
        };
        code.guarded(&conditions, |code| {
            code.line(format_args!("const Index at = {at};"));
            for (table, &element) in elements.iter().enumerate() {
                let (name, from) = (type_name(element), place(counters, &self.accesses, 1));
                code.line(format_args!(
                    "[[maybe_unused]] const {name} update{table} = in{}[{from}];",
                    elements.len() + table
                ));
                if !atomically {
                    code.line(format_args!("[[maybe_unused]] const {name} old{table} = out{table}[at];"));
                }
            }
            match (atomically, combine.as_binary(), elements[0]) {
                (false, ..) => apply(code)?
                    .iter()
                    .enumerate()
                    .for_each(|(table, it)| code.line(format_args!("out{table}[at] = {it};"))),
                (_, Some(ScalarOp::Add), Element::F32 | Element::F64 | Element::I32 | Element::U32) => {
                    code.line("atomicAdd(out0 + at, update0);")
                }
                (_, Some(ScalarOp::Max), Element::I32) => code.line("atomicMax(out0 + at, update0);"),
                _ => code.scope_with(
                    format!("update_atomically(out0 + at, [=]({} old0)", type_name(elements[0])),
                    ");",
                    |code| apply(code).map(|results| code.line(format_args!("return {};", results[0]))),
                )?,
            }
            Ok(())
        })
    }
}
