//! The tables that tell the runtime about a program, as `runtime/program.h` declares them.

use waferc_ir::{Element, Port};

use super::plans::Plans;
use super::text::{Code, list, quoted};
use crate::Statistics;

pub struct Tables<'a> {
    /// The arguments and the results, each with its address.
    pub ports: [Vec<(Port, usize)>; 2],
    /// The groups of each communicator that is split off.
    pub splits: &'a [Vec<Vec<usize>>],
    pub communications: Vec<String>,
    pub graphs: usize,
    pub constants: &'a [u8],
    pub plans: &'a Plans<'a>,
}

impl Tables<'_> {
    /// Ends `model.cu`, counts the memory of the plans, and gives `constants.bin`.
    pub fn write(&self, code: &mut Code, statistics: &mut Statistics) -> Vec<u8> {
        code.line("");
        let [arguments, results] = [0, 1].map(|side| ports(code, ["Argument", "Result"][side], &self.ports[side]));
        let split = |(number, groups): (usize, &Vec<Vec<usize>>)| {
            let place = |rank| {
                groups
                    .iter()
                    .enumerate()
                    .find_map(|(color, it)| Some([color, it.iter().position(|&member| member == rank)?]))
            };
            let tables = [("Colors", "NCCL_SPLIT_NOCOLOR"), ("Keys", "0")].into_iter().enumerate().map(
                |(part, (name, absent))| {
                    let items = (0..statistics.ranks)
                        .map(|rank| place(rank).map_or(absent.into(), |place| place[part].to_string()));
                    array(code, ("int", &format!("k{name}{number}")), items.collect(), "")
                },
            );
            format!("{{{}}}", list(tables))
        };
        let splits = self.splits.iter().enumerate().map(split).collect();
        let splits = array(code, ("Split", "kSplits"), splits, "{}");
        let names =
            array(code, ("char*", "kCommunications"), self.communications.iter().map(|it| quoted(it)).collect(), "{}");
        let mut file = self.constants.to_vec();
        let plans = self.plans.write(code, &mut file, &mut statistics.bytes);
        code.line("\n}  // namespace\n");
        code.scope("const Program& program()", |code| {
            let (Statistics { ranks, bytes, products, .. }, constants) = (*statistics, self.constants.len());
            let parts = format!("{arguments}, {results}, {splits}, {names}, {}, {}", self.graphs, products > 0);
            code.line(format_args!(
                "static const Program program{{{ranks}, {bytes}, {constants}, {parts}, run, {plans}}};"
            ));
            code.line("return program;");
        });
        code.line("\n}  // namespace waferc");
        file
    }
}

fn ports(code: &mut Code, side: &str, ports: &[(Port, usize)]) -> String {
    let entry = |(number, (port, address)): (usize, &(Port, usize))| {
        let Port { name, element, shape, shards: Some(shards), .. } = port else {
            unreachable!("`spmd` gives every port its shards")
        };
        let (grid, part) = (crate::spmd::Grid { sizes: shards.mesh.clone() }, &port.resident_shape()[1..]);
        let origins = (0..grid.ranks())
            .flat_map(|rank| shards.dims.iter().zip(part).map(move |(axes, length)| (rank, axes, length)));
        let origins = numbers(origins.map(|(rank, axes, length)| grid.piece(rank, axes) * length));
        let tables = [("Shape", numbers(shape)), ("Box", numbers(part)), ("Origins", origins)];
        let tables = list(
            tables.map(|(what, items)| array(code, ("int64_t", &format!("k{side}{number}{what}")), items, "nullptr")),
        );
        format!(
            "{{{{{}, \"{}\", {}, {}, {tables}}}, {address}}}",
            quoted(name),
            dtype(*element),
            element.bytes(),
            shape.len()
        )
    };
    let entries = ports.iter().enumerate().map(entry).collect();
    array(code, ("Port", &format!("k{side}s")), entries, "{}")
}

/// NumPy's name for an element type.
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

/// Declares an array, and returns its name. C++ has no empty arrays, so `empty` is returned if there are no items.
pub fn array(code: &mut Code, declaration: (&str, &str), items: Vec<String>, empty: &str) -> String {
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

pub fn numbers<T: ToString>(numbers: impl IntoIterator<Item = T>) -> Vec<String> {
    numbers.into_iter().map(|number| number.to_string()).collect()
}
