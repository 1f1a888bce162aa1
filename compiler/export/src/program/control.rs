//! Writes one part of a program as a function.

use std::ops::Range;

use waferc_fabric::isa::{Condition, Inst, Operand, Reg};

use super::{Program, name};
use crate::Refusal;
use crate::analysis::Analysis;
use crate::analysis::live::Variable;
use crate::analysis::parts::{Node, nest};
use crate::text::Text;

/// What lies round the instruction that is being written.
struct Scope {
    part: Range<usize>,
    /// The head and the last instruction of each loop, the innermost last.
    loops: Vec<[usize; 2]>,
    /// The labels that have been named.
    labels: Vec<String>,
}

impl Program<'_> {
    pub(super) fn function(&mut self, part: Range<usize>) -> Result<String, Refusal> {
        let Analysis { flow, streams, parts, live, .. } = self.analysis;
        (self.first, self.shared) = (part.start, live.shared(flow, streams, part.clone()));
        (self.locals, self.out) = Default::default();

        let mut scope = Scope { part: part.clone(), loops: Vec::new(), labels: Vec::new() };
        self.nodes(&nest(flow, part.clone()), &mut scope)?;
        let (last, is_plain) = (part.end - 1, parts.is_plain[flow.routine_of(part.start)]);
        if flow.falls_through(last) && !is_plain && !self.ends_part(last) {
            self.out.line(format!("return {};", part.end));
        }
        let mut out = Text::default();
        out.line(if is_plain {
            format!("fn routine_{}() void {{", part.start)
        } else {
            format!("fn part_{}() u16 {{", part.start)
        });
        Variable::all()
            .filter(|&it| self.locals.has(it))
            .for_each(|variable| out.line(format!("var {}: i32 = 0;", name(variable, false))));
        self.out.all.lines().for_each(|line| out.line(line.trim_start()));
        out.line("}");
        Ok(out.all)
    }

    /// Whether an instruction is written as a return, though the program goes on after it.
    fn ends_part(&self, at: usize) -> bool {
        let Analysis { flow, parts, threads, .. } = self.analysis;
        let waits = matches!(flow.code[at], Inst::Wait { thread } if threads.in_flight[at] >> thread & 1 == 1);
        waits || flow.called(at).is_some_and(|routine| !parts.is_plain[routine])
    }

    /// Writes some nodes apart from the rest.
    fn apart(&mut self, nodes: &[Node], scope: &mut Scope) -> Result<String, Refusal> {
        let outer = std::mem::take(&mut self.out);
        self.nodes(nodes, scope)?;
        Ok(std::mem::replace(&mut self.out, outer).all)
    }

    fn enclose(&mut self, first: &str, body: &str) {
        self.out.line(first);
        body.lines().for_each(|line| self.out.line(line.trim_start()));
        self.out.line("}");
    }

    fn nodes(&mut self, nodes: &[Node], scope: &mut Scope) -> Result<(), Refusal> {
        let Analysis { flow, held, .. } = self.analysis;
        for node in nodes {
            match *node {
                Node::Inst(at) if flow.is_reached[at] => self.instruction(at, scope)?,
                Node::Inst(_) => {}
                Node::Block { end, ref body } => {
                    let (label, skips) = (format!("past_{end}"), |at: usize| flow.target(at) == Some(end));
                    if let [Node::Inst(first), ref rest @ ..] = body[..]
                        && let Inst::Branch { when, a, b, .. } = flow.code[first]
                        && skips(first)
                        && !(first + 1..end).any(skips)
                    {
                        self.enter(first);
                        let (condition, body) = (self.condition(opposite(when), a, b), self.apart(rest, scope)?);
                        self.enclose(&format!("if ({condition}) {{"), &body);
                    } else {
                        let body = self.apart(body, scope)?;
                        self.enclose(&format!("{label}: {{"), &body);
                    }
                }
                Node::Loop { head, last, ref body } => {
                    for &first in held.loop_loads.get(&head).into_iter().flatten() {
                        self.sharing = [self.shared[head - 1 - self.first][1]; 2];
                        self.load_registers(first);
                    }
                    scope.loops.push([head, last]);
                    let mut text = self.apart(body, scope)?;
                    scope.loops.pop();
                    let [again, whole] = [format!("again_{head}"), format!("loop_{head}")];
                    if flow.target(last) != Some(head) || !matches!(body[body.len() - 1], Node::Inst(_)) {
                        text += "break;\n";
                    }
                    if scope.labels.contains(&again) {
                        // No `continue` leaves an inner loop, so the body is a block that one can break.
                        text = format!("{again}: {{\n{text}}}\n");
                    }
                    let label = if scope.labels.contains(&whole) { format!("{whole}: ") } else { String::new() };
                    self.enclose(&format!("{label}while (true) {{"), &text);
                }
            }
        }
        Ok(())
    }

    /// Comes to an instruction. If a step starts there, it names that and its line of the model.
    fn enter(&mut self, at: usize) {
        self.sharing = self.shared[at - self.first];
        let Some(origin) = self.region.origin(at as u32).filter(|it| it.first as usize == at) else { return };
        let what = origin.note.as_ref().map_or(&origin.step, |note| &note.algorithm);
        let place = if origin.line > 0 { format!(" ({}:{})", origin.file, origin.line) } else { String::new() };
        self.out.comment(&format!("{} {what}{place}", origin.op));
        origin.source.lines().take(1).for_each(|source| self.out.comment(&format!("| {source}")));
    }

    fn condition(&mut self, when: Condition, a: Reg, b: Operand) -> String {
        let (a, b) = (self.register(a), self.operand(b));
        let sign = match when {
            Condition::Below => return format!("below({a}, {b})"),
            Condition::NotBelow => return format!("!below({a}, {b})"),
            Condition::Eq => "==",
            Condition::Ne => "!=",
            Condition::Lt => "<",
            Condition::Le => "<=",
            Condition::Gt => ">",
            Condition::Ge => ">=",
        };
        format!("{a} {sign} {b}")
    }

    fn instruction(&mut self, at: usize, scope: &mut Scope) -> Result<(), Refusal> {
        let Analysis { flow, parts, threads, .. } = self.analysis;
        self.enter(at);
        // A loop repeats by itself, unless its last branch lies inside one of its blocks.
        let closes =
            |scope: &Scope| scope.loops.last().is_some_and(|&[head, last]| (flow.target(at), at) == (Some(head), last));
        let line = match flow.code[at] {
            Inst::Jump { .. } if closes(scope) => return Ok(()),
            Inst::Branch { when, a, b, .. } if closes(scope) => {
                format!("if ({}) {{ break; }}", self.condition(opposite(when), a, b))
            }
            Inst::Jump { target } => scope.go(at, target as usize),
            Inst::Branch { when, a, b, target } => {
                format!("if ({}) {{ {} }}", self.condition(when, a, b), scope.go(at, target as usize))
            }
            Inst::Call { link, target } if self.ends_part(at) => {
                let link = self.assigned(Variable::Register(link));
                self.out.line(format!("{link} = {};", at + 1));
                format!("return {target};")
            }
            Inst::Call { target, .. } => format!("routine_{target}();"),
            Inst::Return { .. } if parts.is_plain[flow.routine_of(at)] => "return;".into(),
            Inst::Return { link } => format!("return @as(u16, {});", self.register(link)),
            Inst::Wait { thread } if self.ends_part(at) => format!("return wait_{thread}({});", at + 1),
            Inst::Wait { .. } => return Ok(()),
            Inst::Halt => {
                for thread in (0..threads.count).filter(|thread| threads.in_flight[at] >> thread & 1 == 1) {
                    self.out.line(format!("if (busy_{thread}) {{ return wait_{thread}({at}); }}"));
                }
                self.out.line("system.unblock_cmd_stream();");
                "return STOP;".into()
            }
            Inst::Vector { .. } => return self.vector(at),
            _ => {
                self.scalar(at);
                return Ok(());
            }
        };
        self.out.line(line);
        Ok(())
    }
}

impl Scope {
    /// The statement that goes from one instruction to another.
    fn go(&mut self, at: usize, to: usize) -> String {
        let is_innermost = |head: usize| self.loops.last().is_some_and(|own| own[0] == head);
        let label = match self.loops.iter().find(|own| own[1] + 1 == to) {
            _ if !self.part.contains(&to) => return format!("return {to};"),
            _ if to <= at && is_innermost(to) => return "continue;".into(),
            _ if to <= at => format!("again_{to}"),
            Some(&[head, _]) if is_innermost(head) => return "break;".into(),
            Some(&[head, _]) => format!("loop_{head}"),
            None => format!("past_{to}"),
        };
        self.labels.push(label.clone());
        format!("break :{label};")
    }
}

fn opposite(when: Condition) -> Condition {
    use Condition::{Below, Eq, Ge, Gt, Le, Lt, Ne, NotBelow};
    let pair = [[Eq, Ne], [Lt, Ge], [Le, Gt], [Below, NotBelow]].into_iter().find(|pair| pair.contains(&when));
    pair.map_or(when, |[a, b]| if a == when { b } else { a })
}
