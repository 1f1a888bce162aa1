//! Writes `model.cu`: the kernels, the host code that launches them, and the tables that the runtime reads.

mod calls;
mod device;
mod host;
mod index;
mod kernels;
mod lookup;
mod scalar;
mod text;

use std::collections::HashMap;

use waferc_ir::{Boundary, Diagnostic, Element, Graph, Op, Port, Value};
use waferc_plan::Trips;

use self::text::{Code, list, quoted, remark};
use crate::memory::Arena;
use crate::network::Communication;
use crate::{Census, Options, Project, overlap};

/// Indices have 32 bits while no count comes near this.
const NARROW_INDICES: f64 = (1u64 << 31) as f64;

struct Writer<'g> {
    graph: &'g Graph,
    options: &'g Options,
    arena: Arena,
    trips: Trips<'g>,
    flights: HashMap<*const Op, usize>,
    /// What stands before the host code, and the name of each function there by its text.
    declarations: Code,
    functions: HashMap<String, String>,
    communications: Vec<Communication>,
    /// The groups of each communicator that is split off.
    splits: Vec<Vec<Vec<usize>>>,
    graphs: usize,
    census: Census,
}

pub fn write(graph: &Graph, ranks: usize, options: &Options) -> Result<Project, Diagnostic> {
    let flights = overlap::flights(&graph.body);
    let (arena, trips) = (Arena::plan(graph, &flights), Trips::new(graph));
    let census = Census { ranks, bytes: arena.bytes, ..Census::default() };
    let (declarations, functions, communications, splits, graphs) = Default::default();
    let mut writer = Writer {
        graph,
        options,
        arena,
        trips,
        flights,
        declarations,
        functions,
        communications,
        splits,
        graphs,
        census,
    };
    let mut code = writer.run()?;
    code.line("");
    writer.tables(&mut code);

    let text = format!("{}{code}", writer.declarations);
    let mut head = Code::default();
    head.line(remark(format_args!("{}, compiled by waferc for {ranks} GPUs. model.h is its interface.", graph.name)));
    head.line("");
    let is_special = ["gamma(", "zeta(", "bessel_i1e("].iter().any(|name| text.contains(name));
    let headers =
        [("complex.cuh", text.contains("c64")), ("cooperate.cuh", true), ("rank.h", true), ("special.cuh", is_special)];
    headers
        .iter()
        .filter(|header| header.1)
        .for_each(|(name, _)| head.line(format_args!("#include \"runtime/{name}\"")));
    let index = if writer.largest_count() < NARROW_INDICES { "uint32_t" } else { "uint64_t" };
    // A value that two kernels compute must round the same way in both.
    let flags = if options.fast_math { "--prec-div=false --prec-sqrt=false" } else { "--fmad=false" };
    let files = vec![
        (
            "model.cu",
            format!("{head}\nnamespace waferc {{\nnamespace {{\n\nusing Index = {index};\n\n{text}").into_bytes(),
        ),
        ("options.mk", format!("MATH_FLAGS := {flags}\n").into_bytes()),
        ("constants.bin", writer.arena.constants),
    ];
    Ok(Project { files, census: Census { communications: writer.communications.len(), ..writer.census } })
}

/// As NumPy names it.
fn dtype(element: Element) -> String {
    let kind = match element {
        Element::Bool => 'b',
        Element::BF16 => 'V',
        Element::C64 => 'c',
        _ if element.is_float() => 'f',
        _ if element.is_signed() => 'i',
        _ => 'u',
    };
    format!("{}{kind}{}", if element.bytes() == 1 { '|' } else { '<' }, element.bytes())
}

/// Declares an array, and gives its name. C++ has no empty ones, for which `empty` stands.
fn array(code: &mut Code, declaration: (&str, &str), items: Vec<String>, empty: &str) -> String {
    let (of, name) = declaration;
    match &items[..] {
        [] => return empty.into(),
        [first, ..] if first.starts_with(['{', '"']) => {
            code.scope_with(format!("const {of} {name}[] ="), ";", |code| {
                items.iter().for_each(|item| code.line(format_args!("{item},")))
            });
        }
        _ => code.line(format_args!("const {of} {name}[] = {{{}}};", list(items))),
    }
    name.into()
}

fn numbers<T: ToString>(numbers: impl IntoIterator<Item = T>) -> Vec<String> {
    numbers.into_iter().map(|number| number.to_string()).collect()
}

impl Writer<'_> {
    fn largest_count(&self) -> f64 {
        let size = |shape: &[usize]| shape.iter().map(|&size| size as f64).product::<f64>();
        let mut largest = 0.0;
        self.graph.body.walk(&mut |op| {
            let tensors = op.operands.iter().chain(&op.results).map(|&value| size(&self.graph[value].shape));
            let terms = if let waferc_ir::OpKind::Kernel(kernel) = &op.kind {
                size(&kernel.factors[kernel.rank()..])
            } else {
                0.0
            };
            largest = tensors.chain([terms]).fold(largest, f64::max);
        });
        largest
    }

    fn tables(&self, code: &mut Code) {
        let graph = self.graph;
        let arguments = self.ports(code, "Argument", &graph.arguments, &graph.body.params);
        let results = self.ports(code, "Result", &graph.results, &graph.body.results);
        let split = |(number, groups): (usize, &Vec<Vec<usize>>)| {
            let place = |rank| {
                groups
                    .iter()
                    .enumerate()
                    .find_map(|(color, it)| Some([color, it.iter().position(|&member| member == rank)?]))
            };
            let tables = [("Colors", "NCCL_SPLIT_NOCOLOR"), ("Keys", "0")].into_iter().enumerate().map(
                |(part, (name, absent))| {
                    let items = (0..self.census.ranks)
                        .map(|rank| place(rank).map_or(absent.into(), |place| place[part].to_string()));
                    array(code, ("int", &format!("k{name}{number}")), items.collect(), "")
                },
            );
            format!("{{{}}}", list(tables))
        };
        let splits = self.splits.iter().enumerate().map(split).collect();
        let splits = array(code, ("Split", "kSplits"), splits, "{}");
        let names = array(
            code,
            ("char*", "kCommunications"),
            self.communications.iter().map(|it| quoted(&it.name)).collect(),
            "{}",
        );
        code.line("\n}  // namespace\n");
        code.scope("const Program& program()", |code| {
            let (Census { ranks, bytes, products, .. }, constants) = (self.census, self.arena.constants.len());
            let parts = format!("{arguments}, {results}, {splits}, {names}, {}, {}", self.graphs, products > 0);
            code.line(format_args!("static const Program program{{{ranks}, {bytes}, {constants}, {parts}, run}};"));
            code.line("return program;");
        });
        code.line("\n}  // namespace waferc");
    }

    fn ports(&self, code: &mut Code, side: &str, boundaries: &[Boundary], values: &[Value]) -> String {
        let mut values = values.iter();
        let entry = |(number, Boundary { port, planes }): (usize, &Boundary)| {
            let Port { name, element, shape, shards: Some(shards), .. } = port else {
                unreachable!("`spmd` gives every port its shards")
            };
            let (grid, part) = (crate::spmd::Grid { sizes: shards.mesh.clone() }, &port.resident_shape()[1..]);
            let origins = (0..grid.ranks())
                .flat_map(|rank| shards.dims.iter().zip(part).map(move |(axes, length)| (rank, axes, length)));
            let origins = numbers(origins.map(|(rank, axes, length)| grid.piece(rank, axes) * length));
            let tables = [("Shape", numbers(shape)), ("Box", numbers(part)), ("Origins", origins)];
            let tables =
                list(tables.map(|(what, items)| {
                    array(code, ("int64_t", &format!("k{side}{number}{what}")), items, "nullptr")
                }));
            let address = values.by_ref().take(*planes).last().map_or(0, |&value| self.arena.address(value));
            format!(
                "{{{{{}, \"{}\", {}, {}, {tables}}}, {address}}}",
                quoted(name),
                dtype(*element),
                element.bytes(),
                shape.len()
            )
        };
        let entries = boundaries.iter().enumerate().map(entry).collect();
        array(code, ("Port", &format!("k{side}s")), entries, "{}")
    }
}
