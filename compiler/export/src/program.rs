//! Writes a region's program: its parts, the tasks that resume them, and the helpers that they call.

mod builtins;
mod control;
mod library;
mod loops;
mod queues;
mod scalars;
mod staging;
mod vectors;

use waferc_fabric::artifact::{Artifact, Region};
use waferc_fabric::isa::{Field, Lane, Operand, Reg};
use waferc_fabric::target::Target;

use self::library::Library;
use self::staging::Staging;
use crate::analysis::Analysis;
use crate::analysis::live::{Set, Variable};
use crate::floor::Floor;
use crate::numbering::{Numbering, Queues};
use crate::text::Text;
use crate::{ENTRY, MEMORY, Refusal};

struct Program<'a> {
    region: &'a Region,
    target: &'a Target,
    analysis: &'a Analysis,
    numbering: &'a Numbering,
    queues: &'a Queues,
    corner: [u32; 2],
    library: Library,
    staging: Staging,
    /// The function that is being written; and for each of its instructions, from the first, which values it shares with others.
    out: Text,
    first: usize,
    shared: Vec<[Set; 2]>,
    /// Those of them that the statement in hand reads, and that it writes.
    sharing: [Set; 2],
    /// The function's own variables, and those of the program.
    locals: Set,
    globals: Set,
}

pub fn write(
    artifact: &Artifact,
    index: usize,
    analysis: &Analysis,
    floor: &Floor,
    numbering: &Numbering,
) -> Result<String, Refusal> {
    let (region, (staging, out, first, shared, sharing, locals, globals)) =
        (&artifact.regions[index], Default::default());
    let (queues, corner, target) = (&numbering.regions[index], floor.regions[index].corner, &artifact.target);
    let library = Library::new();
    let mut program = Program {
        region,
        target,
        analysis,
        numbering,
        queues,
        corner,
        library,
        staging,
        out,
        first,
        shared,
        sharing,
        locals,
        globals,
    };
    program.declare_queues();
    let mut code = Text::default();
    for part in analysis.parts.all(&analysis.flow).filter(|part| analysis.flow.is_reached[part.start]) {
        code.line("");
        code.all += &program.function(part)?;
    }
    program.declare_staging()?;
    program.tasks(&mut code);

    let mut out = Text::default();
    out.comment(&format!("The program of every PE in region {index} of {}, as waferc exported it.", artifact.name));
    out.comment(
        "Addresses count bytes of `memory`. A variable holds 32 bits of any type, and one in capitals is shared.",
    );
    out.line("param memcpy_params;");
    out.line("param kind: u16;");
    out.line("");
    out.line("const system = @import_module(\"<memcpy/memcpy>\", memcpy_params);");
    out.line(format!("var memory: [{}]u32 align(4) = @zeros([{0}]u32);", region.data_bytes.div_ceil(4).max(1)));
    out.line("var memory_pointer: [*]u32 = &memory;");
    Variable::all()
        .filter(|&it| program.globals.has(it))
        .for_each(|it| out.line(format!("var {}: i32 = 0;", name(it, true))));
    let helpers = program.library.needed_by(&code.all);
    Ok([out.all, code.all, helpers].concat())
}

fn name(variable: Variable, is_shared: bool) -> String {
    let own = match variable {
        Variable::Register(reg) => reg.to_string(),
        Variable::Port(desc) => format!("{desc}_port"),
        Variable::Field(desc, Field::Base) => format!("{desc}_base"),
        Variable::Field(desc, Field::Step) => format!("{desc}_step"),
        Variable::Field(desc, Field::Length(dim)) => format!("{desc}_length{dim}"),
        Variable::Field(desc, Field::Stride(dim)) => format!("{desc}_stride{dim}"),
    };
    if is_shared { own.to_uppercase() } else { own }
}

/// Large numbers are mostly the bits of floats, or masks.
fn number(value: i32) -> String {
    if value >= 1 << 20 { format!("{value:#x}") } else { value.to_string() }
}

/// The 16-bit float format in which a program computes.
pub fn half_format(analyses: &[Analysis]) -> Lane {
    use waferc_fabric::isa::Inst::{Scalar, Vector};
    let code = analyses.iter().flat_map(|analysis| &analysis.flow.code);
    let mut operations =
        code.filter_map(|inst| if let Scalar { op, .. } | Vector { op, .. } = inst { Some(op) } else { None });
    operations.find_map(|op| op.half_formats().next()).unwrap_or(Lane::F16)
}

impl Program<'_> {
    fn variable(&mut self, variable: Variable) -> String {
        self.declared(variable, self.sharing[0].has(variable))
    }

    fn assigned(&mut self, variable: Variable) -> String {
        self.declared(variable, self.sharing[1].has(variable))
    }

    fn declared(&mut self, variable: Variable, is_shared: bool) -> String {
        let all = if is_shared { &mut self.globals } else { &mut self.locals };
        *all = *all | Set::from_iter([variable]);
        name(variable, is_shared)
    }

    fn register(&mut self, reg: Reg) -> String {
        self.variable(Variable::Register(reg))
    }

    fn operand(&mut self, operand: Operand) -> String {
        match operand {
            Operand::Reg(reg) => self.register(reg),
            Operand::Imm(value) => number(value),
        }
    }

    fn refusal(&self, at: usize, cause: impl std::fmt::Display, remedy: &str) -> Refusal {
        let origin = self.region.origin(at as u32);
        let step = origin.map_or("step", |it| if it.op.is_empty() { &it.step } else { &it.op });
        Refusal::new(format!("this {step} {cause}"), remedy).at(origin)
    }

    /// The loop that runs one part after another, and the tasks that return to it.
    fn tasks(&self, out: &mut Text) {
        let Analysis { flow, parts, threads, .. } = self.analysis;
        out.line("");
        out.comment("Each part gives the place of the next, or STOP at the end and where it has to wait.");
        out.line("const STOP: u16 = 65535;");
        out.line("fn run(first: u16) void {");
        out.line("var place: u16 = first;");
        out.line("while (place != STOP) {");
        out.line("place = switch (place) {");
        let places = parts.starts.iter().filter(|&&at| flow.is_reached[at] && !parts.is_plain[flow.routine_of(at)]);
        places.for_each(|at| out.line(format!("{at} => part_{at}(),")));
        ["else => STOP", "};", "}", "}", "", &format!("fn {ENTRY}() void {{"), "run(0);", "}"]
            .iter()
            .for_each(|it| out.line(it));
        if threads.count > 0 {
            out.line("");
            out.comment(
                "A microthread activates its task as it ends. The task stays blocked until the program waits for that.",
            );
            out.line("var resume_at: u16 = STOP;");
        }
        for (thread, task) in self.numbering.tasks.iter().enumerate().take(threads.count) {
            out.line(format!("var busy_{thread}: bool = false;"));
            out.line(format!("const done_{thread}_id = @get_local_task_id({task});"));
            out.line(format!("fn wait_{thread}(next: u16) u16 {{"));
            out.line(format!("if (!busy_{thread}) {{ return next; }}"));
            ["resume_at = next;", &format!("@unblock(done_{thread}_id);"), "return STOP;", "}"]
                .iter()
                .for_each(|it| out.line(it));
            out.line(format!("task done_{thread}() void {{"));
            out.line(format!("@block(done_{thread}_id);"));
            out.line(format!("busy_{thread} = false;"));
            self.staging.finish(thread).iter().for_each(|line| out.line(line));
            ["run(resume_at);", "}", ""].iter().for_each(|line| out.line(line));
        }
        out.line("");
        self.initial_colors(out);
        out.line("comptime {");
        for thread in 0..threads.count {
            out.line(format!("@bind_local_task(done_{thread}, done_{thread}_id);"));
            out.line(format!("@block(done_{thread}_id);"));
        }
        self.initialize_queues(out);
        out.line(format!("@export_symbol(memory_pointer, \"{MEMORY}\");"));
        out.line(format!("@export_symbol({ENTRY});"));
        out.line("}");
    }
}
