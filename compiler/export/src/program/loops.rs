//! Writes a vector instruction that has no vector form, as `@map` or a loop.

use waferc_fabric::isa::{Desc, Field, Lane, Place};

use super::Program;
use super::queues::queue_name;
use super::scalars::memory_kind;
use super::vectors::Case;
use crate::analysis::streams::Port;
use crate::text::joined;

impl Program<'_> {
    pub(super) fn map(&mut self, case @ &Case { op, .. }: &Case) {
        let mut name = self.helper(op);
        if op.lane.bytes() < 4 || op.to.bytes() < 4 {
            let ty = |lane: Lane| if lane.bytes() == 4 { "i32" } else { "u16" };
            let names = || ["a", "b", "c"].into_iter().take(op.op.arity());
            let parameters =
                joined(names().enumerate().map(|(at, name)| format!("{name}: {}", ty(op.source_lane(at)))));
            let (arguments, result) = (joined(names().map(|name| format!("@as(i32, {name})"))), ty(op.to));
            self.library.declare(format!(
                "fn each_{name}({parameters}) {result} {{\n  return @as({result}, {name}({arguments}));\n}}"
            ));
            name = format!("each_{name}");
        }
        let typed = |lane: Lane, register: &str| {
            if lane.bytes() == 4 { register.into() } else { format!("@as(u16, {register})") }
        };
        let line = format!("@map({name}, {});", joined(self.places(case, typed)));
        self.out.line(line);
    }

    /// The address of element `index` of a stream in memory.
    pub(super) fn address(&mut self, at: usize, desc: Desc, bytes: usize) -> String {
        let (rank, mut inner) = (self.stream(at, desc).rank(), "index".to_owned());
        let mut terms = vec![self.field(at, desc, Field::Base)];
        for dim in 0..rank {
            let [length, stride] = [Field::Length(dim), Field::Stride(dim)].map(|field| self.field(at, desc, field));
            let own = if dim + 1 < rank { format!("({inner} % {length})") } else { inner.clone() };
            let factors = [own, stride, bytes.to_string()].into_iter().filter(|factor| factor != "1");
            terms.push(Vec::from_iter(factors).join(" * "));
            inner = format!("({inner} / {length})");
        }
        terms.join(" + ")
    }

    /// Writes `body` for each `index`, with a variable for each of these names that lasts from one to the next.
    pub(super) fn each_element(&mut self, total: &str, lasting: &[String], body: &[String]) {
        self.out.line("{");
        lasting
            .iter()
            .map(String::as_str)
            .chain(["index"])
            .for_each(|name| self.out.line(format!("var {name}: i32 = 0;")));
        self.out.line(format!("while (index < {total}) : (index += 1) {{"));
        body.iter().map(String::as_str).chain(["}", "}"]).for_each(|line| self.out.line(line));
    }

    /// For what `@map` cannot stream: bytes, packed words, a queue that is read twice, and a sum in a register.
    pub(super) fn element_loop(&mut self, case @ &Case { at, op, dst, .. }: &Case) {
        let (total, mut lasting, mut body, mut arguments) = (self.total(case), Vec::new(), Vec::new(), Vec::new());
        for (position, &source) in case.sources.iter().enumerate() {
            let lane = op.source_lane(position);
            arguments.push(match source {
                Place::Reg(reg) => self.register(reg),
                Place::Stream(desc) if let Port::Queue { queue, packed, .. } = case.port(desc) => {
                    let (name, receive) = (format!("{desc}_word"), format!("receive_{}()", queue_name(false, queue)));
                    let next =
                        if packed { format!("if ((index & 1) == 0) {receive} else {name} >> 16") } else { receive };
                    if !lasting.contains(&name) {
                        body.push(format!("{name} = {next};"));
                        lasting.push(name.clone());
                    }
                    name
                }
                Place::Stream(desc) => {
                    format!("load{}({})", memory_kind(lane, false), self.address(at, desc, lane.bytes()))
                }
            });
        }
        let result = format!("{}({})", self.helper(op), joined(arguments));
        match dst {
            Place::Reg(reg) => body.push(format!("{} = {result};", self.register(reg))),
            Place::Stream(desc) => match case.port(desc) {
                Port::Memory => body.push(format!(
                    "store{}({}, {result});",
                    memory_kind(op.to, true),
                    self.address(at, desc, op.to.bytes())
                )),
                Port::Queue { queue, packed: false, .. } => {
                    body.push(format!("@mov32({}(1), {result});", queue_name(true, queue)))
                }
                Port::Queue { queue, .. } => {
                    lasting.push("pair".into());
                    body.push(format!("const half = {result} & 0xffff;"));
                    body.push("pair = if ((index & 1) == 0) half else pair | (half << 16);".into());
                    let send = format!("@mov32({}(1), pair);", queue_name(true, queue));
                    body.push(format!("if ((index & 1) == 1 or index + 1 == {total}) {{ {send} }}"));
                }
            },
        }
        self.each_element(&total, &lasting, &body);
    }
}
