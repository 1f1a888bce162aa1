//! `shard_map`, and annotations that only advise.
//!
//! The outermost manual computation is lowered as one device sees it, and then given a dimension for all the devices
//! of its mesh. Along axes that are not manual, devices repeat one another.

use waferc_ir::{Body, CollectiveKind, Element, Reduction, ScalarOp, Shards, Tensor, Value, row_major_strides};

use super::table::{ANY, Entry, identity, with};
use super::{Lowered, Lowering, Site, tensor_count};
use crate::dims::distinct;
use crate::emit::{Access, Scalars, Start, groups_along, shard_shape};
use crate::syntax::{Attribute, Attributes, Mesh, MeshName, Sharding, Type, gspmd_shardings};
use crate::{Result, limits};

const ADVICE: &str = "Has no effect: the compiler chooses layouts";
pub const CONSTRAINT: &str = "Followed on GPUs; on a wafer the compiler chooses layouts";

pub const OPERATIONS: &[Entry] = &[
    with("sdy.manual_computation", ANY, manual)
        .note("Meshes of any rank, with unreduced axes too; it may be nested, and manual in some axes only"),
    with("sdy.propagation_barrier", ANY, identity).note(ADVICE),
    with("sdy.reshard", ANY, constraint).note(CONSTRAINT),
    with("sdy.sharding_constraint", ANY, constraint).note(CONSTRAINT),
    with("sdy.sharding_group", ANY, |_, _| Ok(Vec::new())).note(ADVICE),
];

#[derive(Clone)]
pub struct Devices {
    pub mesh: Mesh,
    /// This device's row-major position in the mesh, an `I32`.
    pub position: Value,
}

impl Devices {
    pub fn count(&self) -> usize {
        sizes(&self.mesh).iter().product()
    }
}

fn sizes(mesh: &Mesh) -> Vec<usize> {
    mesh.axes.iter().map(|(_, size)| *size).collect()
}

fn shardings<'m>(site: &Site<'m>, name: &str, count: usize) -> Result<Vec<&'m Sharding>> {
    let Some(Attribute::List(items)) = site.attributes.get(name) else { return Err(site.invalid(name)) };
    let found: Vec<_> = items.iter().filter_map(Attribute::sharding).collect();
    if found.len() == count { Ok(found) } else { Err(site.invalid(name)) }
}

/// The one mesh that these shardings name. An empty mesh stands for any.
fn mesh_of(this: &Lowering, site: &Site, shardings: &[&Sharding]) -> Result<Mesh> {
    let mut found = this.devices.as_ref().map(|devices| &devices.mesh);
    for sharding in shardings {
        let mesh = match &sharding.mesh {
            MeshName::Inline(mesh) => mesh,
            MeshName::Symbol(name) => this
                .module
                .meshes
                .get(name)
                .ok_or_else(|| site.malformed(format!("names `@{name}`, which is no mesh")))?,
        };
        if !mesh.axes.is_empty() {
            site.require(found.is_none_or(|found| found == mesh), "names two different meshes")?;
            found = Some(mesh);
        }
    }
    let mesh = found.cloned().unwrap_or_default();
    let count = sizes(&mesh).into_iter().fold(1, usize::saturating_mul);
    if !(1..=limits::DEVICES).contains(&count) || !limits::admits(&sizes(&mesh)) {
        return Err(site.refused(format!("needs a mesh of 1 to {} devices", limits::DEVICES), "use a smaller mesh"));
    }
    let mut ids = mesh.device_ids.clone();
    ids.sort_unstable();
    site.require(ids.is_empty() || ids.into_iter().eq(0..count as i64), "has a mesh with invalid `device_ids`")?;
    Ok(mesh)
}

/// A value under an annotation. That only advises, so an axis that does not divide its dimension evenly is left out.
fn advised(this: &mut Lowering, site: &Site, value: Value, sharding: Option<&Sharding>) -> Value {
    let Some(sharding) = sharding.filter(|_| this.devices.is_none()) else { return value };
    let (Ok(mesh), shape) = (mesh_of(this, site, &[sharding]), this.emit.shape(value)) else { return value };
    let mut dims = vec![Vec::new(); shape.len()];
    for (dim, (names, mut left)) in sharding.dims.iter().zip(shape).enumerate() {
        for axis in names.iter().filter_map(|name| mesh.axes.iter().position(|(other, _)| other == name)) {
            if left.is_multiple_of(mesh.axes[axis].1) && !dims.concat().contains(&axis) {
                left /= mesh.axes[axis].1;
                dims[dim].push(axis);
            }
        }
    }
    if mesh.axes.is_empty() { value } else { this.emit.advise(value, Shards::new(sizes(&mesh), dims)) }
}

/// The tensors of one value, or of an operation's results, under the sharding among its attributes: Shardy's or XLA's.
pub fn annotated(this: &mut Lowering, site: &Site, values: Vec<Value>, attributes: &Attributes) -> Lowered {
    if let Some(sharding) = attributes.get("sdy.sharding").and_then(Attribute::sharding) {
        return Ok(values.into_iter().map(|value| advised(this, site, value, Some(sharding))).collect());
    }
    let Some(Attribute::Text(text)) = attributes.get("mhlo.sharding").filter(|_| this.emit.follows_shardings()) else {
        return Ok(values);
    };
    let refuse = |cause: &str| {
        let remedy = "export with Shardy (in JAX, leave `jax_use_shardy_partitioner` on), or remove the annotation";
        site.refused(format!("has the `mhlo.sharding` {}, which {cause}", text.escape_debug()), remedy)
    };
    let devices = match this.module.attributes.get("mhlo.num_partitions") {
        Some(&Attribute::Integer(count)) => usize::try_from(count).unwrap_or(0),
        _ => 1,
    };
    if !(1..=limits::DEVICES).contains(&devices) {
        return Err(refuse(&format!("needs `mhlo.num_partitions` to be from 1 to {}", limits::DEVICES)));
    }
    let shardings = gspmd_shardings(text, devices).map_err(refuse)?;
    let divides = shardings.iter().flatten().any(|sharding| !sharding.dims.is_empty());
    if divides && (this.devices.is_some() || ![1, values.len()].contains(&shardings.len())) {
        return Err(refuse("lies inside a `shard_map`, or does not give one sharding for each tensor"));
    }
    let advise = |(at, value): (usize, Value)| {
        // A scalar cannot be divided, and may be part of a reduction's body, which must stay plain arithmetic.
        let sharding = shardings.get(at).or(shardings.first()).and_then(Option::as_ref);
        match (sharding, this.emit.rank(value)) {
            (Some(sharding), rank) if ![0, rank].contains(&sharding.dims.len()) => {
                Err(refuse(&format!("does not fit {}", this.emit.tensor(value))))
            }
            (_, 0) => Ok(value),
            _ => Ok(advised(this, site, value, sharding)),
        }
    };
    values.into_iter().enumerate().map(advise).collect()
}

/// The tensors of a function's parameters or results, which have these types, each under its own annotation.
pub fn annotated_each<'t>(
    this: &mut Lowering,
    site: &Site,
    values: &[Value],
    types: impl Iterator<Item = &'t Type>,
    annotations: &[Attributes],
) -> Lowered {
    let (mut rest, mut all) = (values.iter().copied(), Vec::new());
    for (ty, attributes) in types.zip(annotations) {
        all.extend(annotated(this, site, rest.by_ref().take(tensor_count(ty)).collect(), attributes)?);
    }
    all.extend(rest);
    Ok(all)
}

fn constraint(this: &mut Lowering, site: &Site) -> Lowered {
    let sharding = site.attributes.get("sharding").and_then(Attribute::sharding);
    Ok(site.operands.iter().map(|&operand| advised(this, site, operand, sharding)).collect())
}

/// The places in the mesh of those among some axes that are manual.
fn manual_axes(site: &Site, mesh: &Mesh, names: &[String]) -> Result<Vec<usize>> {
    let Some(Attribute::List(manual)) = site.attributes.get("manual_axes") else {
        return Err(site.invalid("manual_axes"));
    };
    let is_manual = |name: &&String| manual.iter().any(|axis| matches!(axis, Attribute::Text(text) if text == *name));
    let axis = |name: &String| mesh.axes.iter().position(|(other, _)| other == name).unwrap_or(usize::MAX);
    let axes = Vec::from_iter(names.iter().filter(is_manual).map(axis));
    site.require(distinct(&axes, mesh.axes.len()), "has an invalid sharding")?;
    Ok(axes)
}

/// For each tensor, the axes along which the body has partial sums of it. Outside the body, a tensor is always the whole sum.
fn unreduced_axes(site: &Site, mesh: &Mesh, shardings: &[&Sharding]) -> Result<Vec<Vec<usize>>> {
    shardings.iter().map(|sharding| manual_axes(site, mesh, &sharding.unreduced)).collect()
}

/// This device's term of a sum along some axes: the first device has it all.
fn as_term(this: &mut Lowering, sum: Value, axes: &[usize]) -> Value {
    let Some(Devices { mesh, position }) = this.devices.clone().filter(|_| !axes.is_empty()) else { return sum };
    let (mesh, strides) = (sizes(&mesh), row_major_strides(&sizes(&mesh)));
    this.emit.map(&[sum, position], |body, params| {
        axes.iter().fold(params[0], |term, &axis| {
            let quotient = body.with(ScalarOp::Div, params[1], strides[axis] as f64);
            let coordinate = body.with(ScalarOp::Rem, quotient, mesh[axis] as f64);
            let is_first = body.with(ScalarOp::Eq, coordinate, 0.0);
            body.mask(is_first, term, 0)
        })
    })
}

/// The sum of the devices' terms along some axes.
fn summed(this: &mut Lowering, term: Value, axes: &[usize]) -> Value {
    let Some(devices) = this.devices.as_ref().filter(|_| !axes.is_empty()) else { return term };
    let (groups, element) = (groups_along(&sizes(&devices.mesh), axes), this.emit.element(term));
    let wide = this.emit.accumulator(element);
    let reduction = Reduction { factors: 1, identities: vec![0], combine: Body::binary(ScalarOp::Add, wide) };
    let term = this.emit.convert(term, wide);
    let sum = this.emit.collective(CollectiveKind::AllReduce(reduction), groups, term);
    this.emit.convert(sum, element)
}

/// How the manual axes divide each of these tensors.
fn divisions(site: &Site, mesh: &Mesh, shardings: &[&Sharding], tensors: &[Tensor]) -> Result<Vec<Shards>> {
    let divide = |(sharding, tensor): (&&Sharding, &Tensor)| {
        let dims: Vec<_> = sharding.dims.iter().map(|names| manual_axes(site, mesh, names)).collect::<Result<_>>()?;
        site.require(
            dims.len() == tensor.shape.len() && distinct(&dims.concat(), mesh.axes.len()),
            "has an invalid sharding",
        )?;
        let shards = Shards::new(sizes(mesh), dims);
        let pieces = |axes: &[usize]| axes.iter().map(|&axis| shards.mesh[axis]).product::<usize>();
        let even = tensor.shape.iter().zip(&shards.dims).all(|(size, axes)| size % pieces(axes) == 0);
        site.require(even, &format!("cannot divide {tensor} evenly"))?;
        Ok(shards)
    };
    shardings.iter().zip(tensors).map(divide).collect()
}

fn manual<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    let ins = shardings(site, "in_shardings", site.operation.operands.len())?;
    let outs = shardings(site, "out_shardings", site.operation.results.len())?;
    let mesh = mesh_of(this, site, &[&ins[..], &outs].concat())?;
    // Tokens have shardings too.
    let of_tensors = |shardings: Vec<&'m Sharding>, values: &[usize]| -> Vec<_> {
        let is_tensor = |value: usize| !this.declared(&[value]).is_empty();
        shardings
            .into_iter()
            .zip(values)
            .filter(|(_, value)| is_tensor(**value))
            .map(|(sharding, _)| sharding)
            .collect()
    };
    let (ins, outs) = (of_tensors(ins, &site.operation.operands), of_tensors(outs, &site.operation.results));
    let unreduced = [unreduced_axes(site, &mesh, &ins)?, unreduced_axes(site, &mesh, &outs)?];
    let (ins, outs) = (divisions(site, &mesh, &ins, &site.inputs)?, divisions(site, &mesh, &outs, &site.results)?);
    site.require(ins.len() == site.inputs.len() && outs.len() == site.results.len(), "takes and gives no tuples")?;
    let local = |(tensor, shards): (&Tensor, &Shards)| Tensor::new(tensor.element, shard_shape(&tensor.shape, shards));
    let expected: Vec<_> = site.results.iter().zip(&outs).map(local).collect();
    let body = |this: &mut Lowering<'m>, arguments: &[Value]| {
        let arguments =
            Vec::from_iter(arguments.iter().zip(&unreduced[0]).map(|(&sum, axes)| as_term(this, sum, axes)));
        let results = this.region(site, site.region(0)?, &arguments)?;
        site.require(this.emit.tensors(&results) == expected, "has a body that does not give shards of its results")?;
        Ok(Vec::from_iter(results.into_iter().zip(&unreduced[1]).map(|(term, axes)| summed(this, term, axes))))
    };

    if let Some(position) = this.devices.as_ref().map(|devices| devices.position) {
        let arguments: Vec<_> =
            site.operands.iter().zip(&ins).map(|(&whole, shards)| own_shard(this, whole, shards, position)).collect();
        let results = body(this, &arguments)?;
        return Ok(results.into_iter().zip(&outs).map(|(shard, shards)| all_shards(this, shard, shards)).collect());
    }
    let count = sizes(&mesh).iter().product();
    if count == 1 {
        this.devices = Some(Devices { mesh, position: this.emit.splat(Element::I32, &[], 0) });
        let results = body(this, &site.operands);
        this.devices = None;
        return results;
    }

    let mut spread = vec![this.emit.positions(sizes(&mesh))];
    let divided = |(&whole, shards): (&Value, &Shards)| this.emit.divide(whole, shards);
    let divided: Vec<_> = site.operands.iter().zip(&ins).map(divided).collect();
    spread.extend(divided.iter().flatten());
    let params: Vec<_> =
        spread.iter().map(|&all| Tensor::new(this.emit.element(all), &this.emit.shape(all)[1..])).collect();
    let (outer, params) = this.emit.open(&params);
    let mut shards = params[1..].iter().copied();
    let argument = |(divided, &whole): (&Option<Value>, &Value)| divided.and_then(|_| shards.next()).unwrap_or(whole);
    let arguments: Vec<_> = divided.iter().zip(&site.operands).map(argument).collect();
    this.devices = Some(Devices { mesh, position: params[0] });
    let results = body(this, &arguments)?;
    this.devices = None;
    let block = this.emit.close(outer, &[]);
    let results = this.emit.on_each_device(count, block.ops, &params, &spread, &results);
    Ok(results
        .into_iter()
        .zip(&outs)
        .zip(&site.results)
        .map(|((result, shards), whole)| this.emit.join(result, shards, whole))
        .collect())
}

/// This device's part of a tensor that it holds whole.
fn own_shard(this: &mut Lowering, whole: Value, shards: &Shards, position: Value) -> Value {
    let (shape, strides) = (shard_shape(&this.emit.shape(whole), shards), row_major_strides(&shards.mesh));
    let mut access = |(dim, axes): (usize, &Vec<usize>)| {
        let indices = this.emit.map(&[position], |body, params| {
            let first = axes.iter().fold(body.number(0.0, Element::I32), |major, &axis| {
                let quotient = body.with(ScalarOp::Div, params[0], strides[axis] as f64);
                let coordinate = body.with(ScalarOp::Rem, quotient, shards.mesh[axis] as f64);
                let scaled = body.with(ScalarOp::Mul, major, shards.mesh[axis] as f64);
                body.of(ScalarOp::Add, scaled, coordinate)
            });
            body.with(ScalarOp::Mul, first, shape[dim] as f64)
        });
        Access { start: Some(Start { indices, factors: Vec::new() }), factor: Some(dim) }
    };
    let accesses = shards.dims.iter().enumerate().map(&mut access).collect();
    this.emit.gather(whole, &shape, accesses)
}

/// The whole tensor, on each device that holds a part of it.
fn all_shards(this: &mut Lowering, shard: Value, shards: &Shards) -> Value {
    shards.dims.iter().enumerate().fold(shard, |part, (dim, axes)| {
        this.emit.collective(CollectiveKind::AllGather { dim: dim + 1 }, groups_along(&shards.mesh, axes), part)
    })
}
