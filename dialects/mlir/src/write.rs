//! From a verified view to ops.
//!
//! Each structure is taken apart by an exhaustive pattern, so a field that is added to a view and not written here
//! is an error when compiling, never a loss.

mod draft;
mod fabric;
mod graph;
mod scalar;
mod spatial;

use melior::ir::attribute::{StringAttribute, TypeAttribute};
use melior::ir::r#type::RankedTensorType;
use melior::ir::{Attribute, Block, BlockLike, Location, Operation, Type};
use rustc_hash::FxHashMap;
use waferc_ir::parts::{Member, Part};
use waferc_ir::{self as ir, Array, Element, Layout, Module, Port, Shards, System};

use self::draft::Draft;
use crate::{Context, VERSION, sys};

struct Writer<'c, 'v> {
    mlir: &'c melior::Context,
    /// By [`Element`].
    elements: Vec<Type<'c>>,
    tensors: FxHashMap<(Element, &'v [usize], Option<Layout>), Type<'c>>,
    locations: FxHashMap<&'v ir::Location, Location<'c>>,
}

/// One region is the module itself. Several are a module each, inside one that holds their wires.
pub fn system<'c>(context: &'c Context, system: &System) -> Operation<'c> {
    let System { regions, arguments, results, wires } = system;
    let (tensors, locations) = Default::default();
    let mut writer = Writer { mlir: &context.mlir, elements: context.element_types(), tensors, locations };
    let module = if let [only] = &regions[..] {
        writer.module(only)
    } else {
        let block = Block::new(&[]);
        regions.iter().for_each(|region| _ = writer.module(region).append_to(&block));
        wires.iter().for_each(|wire| _ = writer.wire(wire).append_to(&block));
        let module = writer.op("builtin.module").blocks([block]);
        module.counts("dist.arguments", arguments.iter().copied()).counts("dist.results", results.iter().copied())
    };
    module.count("prim.version", VERSION).text("prim.stage", regions[0].stage).build()
}

/// The attributes of [`ir::Graph::unrolled`].
pub const UNROLLED: [&str; 2] = ["prim.unrolled_at", "prim.unrolled"];

impl<'c, 'v> Writer<'c, 'v> {
    /// An op that comes from no one place in the source.
    fn op<'n>(&self, name: &'n str) -> Draft<'c, 'n> {
        Draft::new(self.mlir, name, Location::unknown(self.mlir))
    }

    fn op_at<'n>(&mut self, name: &'n str, source: &'v ir::Location) -> Draft<'c, 'n> {
        let mlir = self.mlir;
        let location = self.locations.entry(source).or_insert_with(|| {
            let ir::Location { file, line, column, op, source } = source;
            let own = Location::name(mlir, op, Location::new(mlir, file, *line as usize, *column as usize));
            let caller = || Location::name(mlir, source, Location::unknown(mlir));
            if source.is_empty() { own } else { Location::call_site(own, caller()) }
        });
        Draft::new(mlir, name, *location)
    }

    fn module(&mut self, Module { stage: _, graph, mesh, program }: &'v Module) -> Draft<'c, 'static> {
        let block = Block::new(&[]);
        let mut name = "";
        if let Some(mesh) = mesh {
            self.region(mesh).append_to(&block);
        }
        if let Some(graph) = graph {
            name = &graph.name;
            graph::write(self, graph, &block);
        }
        if let Some(program) = program {
            name = &program.name;
            block.append_operation(self.program(program));
        }
        let unrolled = graph.as_ref().and_then(|graph| graph.unrolled.as_ref());
        let module = self.op("builtin.module").text("prim.name", name).blocks([block]);
        module.maybe(unrolled, |module, (line, cause)| module.count(UNROLLED[0], *line).text(UNROLLED[1], cause))
    }

    fn tensor(&mut self, element: Element, shape: &'v [usize], layout: Option<Layout>) -> Type<'c> {
        *self.tensors.entry((element, shape, layout)).or_insert_with(|| {
            let shape: Vec<_> = shape.iter().map(|&size| size as u64).collect();
            let encoding = layout.map(|layout| sys::layout(self.mlir, layout));
            RankedTensorType::new(&shape, self.elements[element as usize], encoding).into()
        })
    }

    fn literal(&self, element: Element, bits: u64) -> Attribute<'c> {
        sys::literal(self.elements[element as usize], bits)
    }

    fn array(&mut self, Array { element, shape, bytes }: &'v Array) -> Attribute<'c> {
        let tensor = self.tensor(*element, shape, None);
        if *element != Element::Bool {
            return sys::dense(tensor, bytes);
        }
        let pack = |eight: &[u8]| eight.iter().rev().fold(0, |packed, &bit| packed << 1 | bit);
        sys::dense(tensor, &bytes.chunks(8).map(pack).collect::<Vec<u8>>())
    }

    fn port(
        &mut self,
        op: &'static str,
        Port { name, element, shape, shards, weight, streamed, donated, part, joined, defaults: _ }: &'v Port,
    ) -> Draft<'c, 'static> {
        let array = TypeAttribute::new(self.tensor(*element, shape, None));
        let op = self.op(op).text("label", name).attribute("array", array).flag("weight", *weight);
        let op = op.flag("streamed", *streamed).maybe(donated.as_ref(), |op, result| op.text("donated", result));
        let texts = |of: fn(&Member) -> &str, members: &[Member]| {
            Vec::from_iter(members.iter().map(|member| StringAttribute::new(self.mlir, of(member)).into()))
        };
        let op = match part {
            Part::Whole => op,
            &Part::Rows { first, total } => op.counts("rows", [first, total]),
            Part::Stack(members) => op
                .list("members", texts(|member| &member.name, members))
                .counts("positions", members.iter().map(|member| member.position))
                .list("heirs", texts(|member| member.donated.as_deref().unwrap_or(""), members)),
        };
        let op =
            op.maybe(Some(joined).filter(|it| !it.is_empty()), |op, dims| op.counts("joined", dims.iter().copied()));
        op.maybe(shards.as_ref(), sharded)
    }
}

fn sharded<'c>(op: Draft<'c, 'static>, Shards { mesh, dims, interleaved }: &Shards) -> Draft<'c, 'static> {
    op.counts("mesh", mesh.iter().copied())
        .lists("dims", dims.iter().map(|axes| axes.iter().copied()))
        .maybe(*interleaved, |op, axis| op.count("interleaved", axis))
}
