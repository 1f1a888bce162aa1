//! From ops that MLIR has verified to a view.
//!
//! The ops may be a user's, so whatever has no place in a view is refused, never skipped. The view may still break the
//! rules that `waferc_ir` checks.

mod fabric;
mod graph;
mod item;
mod scalar;
mod spatial;

use melior::ir::attribute::TypeAttribute;
use melior::ir::operation::OperationLike;
use melior::ir::r#type::{DimSize, RankedTensorType};
use melior::ir::{self as mlir, Attribute, AttributeLike, OperationRef, ShapedTypeLike, Type};
use rustc_hash::FxHashMap;
use strum::IntoEnumIterator;
use waferc_fabric::artifact::ModelFacts;
use waferc_ir::spatial::Spatial;
use waferc_ir::{Array, Diagnostic, Element, Location, Module, Part, Port, Shards, Stage, System, Tensor, parts};

use self::item::Item;
use crate::location::location;
use crate::write::UNROLLED;
use crate::{Context, VERSION, sys};

/// Of all constants together. A splat of a few characters may stand for any number of bytes.
const MAX_CONSTANT_BYTES: usize = 1 << 32;
/// The attributes of the outermost module.
const STAMP: [&str; 4] = ["prim.version", "prim.stage", FACTS[0], FACTS[1]];
/// Those that hold [`ModelFacts`].
pub const FACTS: [&str; 2] = ["prim.names", "prim.work"];

type Read<T> = Result<T, Diagnostic>;

/// Where those parts of each region are that a view gives no location.
pub type Places<'c> = FxHashMap<(usize, Part), mlir::Location<'c>>;

struct Reader<'c> {
    mlir: &'c melior::Context,
    /// By [`Element`].
    elements: Vec<Type<'c>>,
    tensors: FxHashMap<Type<'c>, Tensor>,
    /// By the location's attribute, and the name of the op that has it.
    locations: FxHashMap<(Attribute<'c>, &'c str), Location>,
    constant_bytes: usize,
    stage: Stage,
    /// The one being read.
    region: usize,
    places: Places<'c>,
}

pub fn stage(module: OperationRef) -> Read<Stage> {
    let module = Item(module);
    let version: usize = module.count("prim.version")?;
    if version != VERSION {
        let cause = format!("this dump is of version {version}, but this waferc reads version {VERSION}");
        return Err(Diagnostic::new(&module.location(), cause, "dump the model again with --dump-ir"));
    }
    module.word("prim.stage")
}

pub fn facts(module: OperationRef) -> Read<ModelFacts> {
    let module = Item(module);
    let names = module.maybe(FACTS[0], |module, name| module.each(name, "a list of strings", sys::text))?;
    let names = names.into_iter().flatten().map(String::from).collect();
    Ok(ModelFacts { names, work: module.maybe(FACTS[1], Item::count)? })
}

pub fn system<'c>(context: &'c Context, module: OperationRef<'c, '_>) -> Read<(System, Places<'c>)> {
    let (stage, module) = (stage(module)?, Item(module));
    let mut reader = Reader::new(context, stage);
    reader.note(Part::System, module);
    if !module.items()?.any(|item| item.name() == "builtin.module") {
        let only = reader.module(module.only(&[&STAMP[..], &["prim.name"], &UNROLLED].concat())?)?;
        return Ok((System::single(only), reader.places));
    }
    module.only(&[&STAMP[..], &["dist.arguments", "dist.results"]].concat())?;
    let (mut regions, mut wires) = (Vec::new(), Vec::new());
    for item in module.items()? {
        match item.name() {
            "builtin.module" => {
                reader.region = regions.len();
                regions.push(reader.module(item.only(&["prim.name", UNROLLED[0], UNROLLED[1]])?)?);
            }
            "fabric.wire" => {
                reader.places.insert((0, Part::Wire(wires.len())), item.0.location());
                wires.push(fabric::wire(item.only(&[])?)?);
            }
            _ => return Err(item.misplaced("a module of several regions")),
        }
    }
    let (arguments, results) = (module.counts("dist.arguments")?, module.counts("dist.results")?);
    Ok((System { regions, arguments, results, wires }, reader.places))
}

pub fn kernel<'c>(context: &'c Context, module: &mlir::Module<'c>) -> Read<Spatial> {
    spatial::read(&mut Reader::new(context, Stage::Import), Item(module.as_operation()))
}

impl<'c> Reader<'c> {
    fn new(context: &'c Context, stage: Stage) -> Self {
        let ((tensors, locations, places), elements) = (Default::default(), context.element_types());
        Self { mlir: &context.mlir, elements, tensors, locations, constant_bytes: 0, stage, region: 0, places }
    }

    fn note(&mut self, part: Part, item: Item<'c, '_>) {
        self.places.insert((self.region, part), item.0.location());
    }

    fn location(&mut self, item: Item<'c, '_>) -> Location {
        let key = (item.0.location().to_attribute(), item.name());
        self.locations.entry(key).or_insert_with(|| item.location()).clone()
    }

    fn module(&mut self, module: Item<'c, '_>) -> Read<Module> {
        self.note(Part::Module, module);
        let name = module.maybe("prim.name", Item::text)?.unwrap_or_default();
        let (mut mesh, mut program, mut parts) = (None, None, Vec::new());
        for item in module.items()? {
            match item.only(&[])?.name() {
                "fabric.region" if mesh.is_none() => mesh = Some(self.mesh(item)?),
                "fabric.program" if program.is_none() => program = Some(self.program(item, &name)?),
                "fabric.region" | "fabric.program" => return Err(item.misplaced("a module that has one already")),
                _ => parts.push(item),
            }
        }
        let graph = (!parts.is_empty()).then(|| graph::read(self, module, &parts, &name)).transpose()?;
        let unrolled =
            module.maybe(UNROLLED[0], Item::count)?.zip(module.maybe(UNROLLED[1], Item::text)?.map(String::from));
        let graph = graph.map(|graph| waferc_ir::Graph { unrolled, ..graph });
        Ok(Module { stage: self.stage, graph, mesh, program })
    }

    fn element(&self, item: Item, element: Type<'c>) -> Read<Element> {
        let found = Element::iter().zip(&self.elements).find(|&(_, &known)| known == element);
        found.map(|(element, _)| element).ok_or_else(|| item.fault(format!("`{element}` is no type of element")))
    }

    fn tensor(&mut self, item: Item, typed: Type<'c>) -> Read<Tensor> {
        if let Some(tensor) = self.tensors.get(&typed) {
            return Ok(tensor.clone());
        }
        let unusable = || item.fault(format!("`{typed}` is no tensor of static shape, with a layout or none"));
        let ranked = RankedTensorType::try_from(typed).map_err(|_| unusable())?;
        let size = |dim| match ranked.dim_size(dim) {
            Ok(DimSize::Static(size)) => Ok(size as usize),
            _ => Err(unusable()),
        };
        let shape: Vec<_> = (0..ranked.rank()).map(size).collect::<Read<_>>()?;
        let layout = ranked.encoding().map(|encoding| sys::as_layout(encoding).ok_or_else(unusable)).transpose()?;
        let tensor = Tensor { layout, ..Tensor::new(self.element(item, ranked.element())?, shape) };
        Ok(self.tensors.entry(typed).or_insert(tensor).clone())
    }

    /// The type of an array that the host holds.
    fn whole(&mut self, item: Item, typed: Type<'c>) -> Read<Tensor> {
        let tensor = self.tensor(item, typed)?;
        if tensor.layout.is_some() { Err(item.fault(format!("`{typed}` can have no layout here"))) } else { Ok(tensor) }
    }

    fn literal(&self, item: Item, attribute: Attribute, element: Element) -> Read<u64> {
        let typed = self.elements[element as usize];
        sys::literal_bits(attribute, typed)
            .ok_or_else(|| item.fault(format!("`{attribute}` is no number of type {typed}")))
    }

    fn array(&mut self, item: Item<'c, '_>) -> Read<Array> {
        let (typed, (raw, splat)) =
            item.get("value", "some dense elements", |value| sys::dense_bytes(value).map(|raw| (value.r#type(), raw)))?;
        let Tensor { element, shape, .. } = self.whole(item, typed)?;
        let count = shape.iter().fold(1_usize, |count, &size| count.saturating_mul(size));
        self.constant_bytes = self.constant_bytes.saturating_add(count.saturating_mul(element.bytes()));
        if self.constant_bytes > MAX_CONSTANT_BYTES {
            return Err(item.fault(format!("the constants take more than {} GiB", MAX_CONSTANT_BYTES >> 30)));
        }
        let bytes = match (element, splat) {
            (Element::Bool, true) => vec![u8::from(raw.iter().any(|&byte| byte != 0)); count],
            (Element::Bool, false) => {
                raw.iter().flat_map(|byte| (0..8).map(move |at| byte >> at & 1)).take(count).collect()
            }
            (_, true) => raw.repeat(count),
            (_, false) => raw.to_vec(),
        };
        Ok(Array { element, shape, bytes })
    }

    fn port(&mut self, item: Item<'c, '_>) -> Read<Port> {
        let typed = item.get("array", "a type", |array| TypeAttribute::try_from(array).ok())?.value();
        let Tensor { element, shape, .. } = self.whole(item, typed)?;
        let shards = item.maybe("mesh", |item, _| shards(item))?;
        let (name, donated) = (item.text("label")?.into_owned(), item.maybe("donated", Item::text)?.map(Into::into));
        let (weight, streamed) = (item.has("weight"), item.has("streamed"));
        let joined = item.maybe("joined", Item::counts)?.unwrap_or_default();
        Ok(Port {
            name,
            element,
            shape,
            shards,
            weight,
            streamed,
            donated,
            part: part(item)?,
            joined,
            defaults: Vec::new(),
        })
    }
}

fn part(item: Item<'_, '_>) -> Read<parts::Part> {
    let rows = item.maybe("rows", Item::tuple)?.map(|[first, total]| parts::Part::Rows { first, total });
    if !item.has("members") {
        return Ok(rows.unwrap_or_default());
    }
    let texts = |name| item.each(name, "names", |text| Some(sys::text(text)?.to_string()));
    let (names, positions, heirs) = (texts("members")?, item.counts("positions")?, texts("heirs")?);
    if rows.is_some() || [positions.len(), heirs.len()] != [names.len(); 2] {
        return Err(item.fault("a stack has a position and an heir for each member, and no `rows`"));
    }
    let member = |((name, position), heir): (_, String)| parts::Member {
        position,
        name,
        donated: Some(heir).filter(|it| !it.is_empty()),
    };
    Ok(parts::Part::Stack(names.into_iter().zip(positions).zip(heirs).map(member).collect()))
}

fn shards(item: Item<'_, '_>) -> Read<Shards> {
    let interleaved = item.maybe("interleaved", Item::count)?;
    Ok(Shards { mesh: item.counts("mesh")?, dims: item.lists("dims")?, interleaved })
}
