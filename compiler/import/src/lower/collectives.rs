//! Communication among the devices of a `shard_map`. Each device is a partition of the one replica.

use std::collections::{BTreeSet, HashMap};

use waferc_ir::{Array, CollectiveKind, Element, Reduction, Tensor, Value, spliced};

use super::table::{ANY, Entry, with};
use super::{Lowered, Lowering, Site};
use crate::Result;
use crate::emit::{Scalars, along, identity};
use crate::syntax::{Attribute, Type};

pub const OPERATIONS: &[Entry] = &[
    with("stablehlo.all_gather", ANY, all_gather),
    with("stablehlo.all_reduce", ANY, all_reduce)
        .note("Groups may differ in size; all devices then carry every group's sum"),
    with("stablehlo.all_to_all", ANY, all_to_all),
    with("stablehlo.collective_broadcast", ANY, broadcast),
    with("stablehlo.collective_permute", ANY, permute),
    with("stablehlo.partition_id", ANY, partition_id),
    with("stablehlo.reduce_scatter", ANY, |this, site| reduce(this, site, true)),
    with("stablehlo.replica_id", ANY, replica_id).note("Always 0: programs of several replicas are refused"),
];

/// How many devices run this operation.
fn device_count(this: &Lowering, site: &Site) -> Result<usize> {
    let several = |name| matches!(this.module.attributes.get(name), Some(&Attribute::Integer(count)) if count > 1);
    if several("mhlo.num_replicas") || this.devices.is_none() && several("mhlo.num_partitions") {
        return Err(site.refused(
            "is not inside a `shard_map`",
            "write the program with `jax.shard_map`, which says how arguments are divided",
        ));
    }
    Ok(this.devices.as_ref().map_or(1, |devices| devices.count()))
}

fn replica_id(this: &mut Lowering, site: &Site) -> Lowered {
    device_count(this, site)?;
    Ok(vec![this.emit.splat(Element::U32, &[], 0)])
}

fn partition_id(this: &mut Lowering, site: &Site) -> Lowered {
    let count = device_count(this, site)?;
    let Some(devices) = &this.devices else { return replica_id(this, site) };
    if devices.mesh.device_ids.is_empty() {
        return Ok(vec![this.emit.convert(devices.position, Element::U32)]);
    }
    let ids = Array::from_bits(Element::U32, vec![count], devices.mesh.device_ids.iter().map(|&id| id as u64));
    let ids = this.emit.constant(ids);
    Ok(vec![this.emit.pick(ids, 0, devices.position)])
}

fn has_channel(site: &Site) -> bool {
    site.within("channel_handle").integers("handle").is_ok_and(|handle| handle.first() > Some(&0))
}

/// The rows of an attribute, as positions in the mesh.
fn rows(this: &Lowering, site: &Site, name: &str) -> Result<Vec<Vec<usize>>> {
    let count = device_count(this, site)?;
    let width = match site.attributes.get(name) {
        Some(Attribute::Dense(dense)) => {
            if let Type::Tensor(ty) = &dense.ty {
                ty.shape.last().copied()
            } else {
                None
            }
        }
        _ => None,
    };
    let (width, ids) = (width.ok_or_else(|| site.invalid(name))?, site.integers(name)?);
    let order = this.devices.iter().flat_map(|devices| &devices.mesh.device_ids);
    let positions: HashMap<i64, usize> = order.copied().zip(0..).collect();
    let position = |&id: &i64| {
        let position =
            usize::try_from(id).ok().filter(|&id| id < count).map(|plain| *positions.get(&id).unwrap_or(&plain));
        position.ok_or_else(|| site.malformed(format!("names device {id}, but there are {count}")))
    };
    ids.chunks(width.max(1)).map(|row| row.iter().filter(|&&id| id != -1).map(position).collect()).collect()
}

fn all_distinct(devices: impl IntoIterator<Item = usize>) -> bool {
    let mut seen = BTreeSet::new();
    devices.into_iter().all(|device| seen.insert(device))
}

/// Groups of one size that hold each device once. Unless `by_device`, the attribute lists the one replica.
fn groups(this: &Lowering, site: &Site, by_device: bool) -> Result<Vec<Vec<usize>>> {
    let (count, listed) = (device_count(this, site)?, rows(this, site, "replica_groups")?);
    if by_device && !listed.is_empty() {
        let even = listed.iter().all(|group| group.len() * listed.len() == count) && all_distinct(listed.concat());
        site.require(even, &format!("needs groups of one size that hold each of {count} devices once"))?;
        return Ok(listed);
    }
    site.require(listed.concat().len() <= 1, "groups several replicas, but there is one")?;
    Ok(if has_channel(site) { vec![(0..count).collect()] } else { (0..count).map(|device| vec![device]).collect() })
}

fn all_gather(this: &mut Lowering, site: &Site) -> Lowered {
    let groups = groups(this, site, site.flag("use_global_device_ids"))?;
    let mut gather = |&operand: &Value| {
        let shape = this.emit.shape(operand);
        let dim = site.dim("all_gather_dim", shape.len())?;
        site.admit(&crate::emit::with(&shape, dim, shape[dim] * groups[0].len()))?;
        Ok(this.emit.collective(CollectiveKind::AllGather { dim: dim + 1 }, groups.clone(), operand))
    };
    site.operands.iter().map(&mut gather).collect()
}

/// A dimension that the members of a group share out.
fn shared_dim(site: &Site, name: &str, shape: &[usize], members: usize) -> Result<usize> {
    let dim = site.dim(name, shape.len())?;
    site.require(shape[dim].is_multiple_of(members), &format!("cannot divide {} among {members} devices", shape[dim]))?;
    Ok(dim)
}

fn all_to_all(this: &mut Lowering, site: &Site) -> Lowered {
    let groups = groups(this, site, has_channel(site))?;
    let members = groups[0].len();
    site.require(
        site.size("split_count", 1, None)? == members,
        "has a `split_count` that is not the size of its groups",
    )?;
    let mut exchange = |&operand: &Value| {
        let shape = this.emit.shape(operand);
        let split_dim = shared_dim(site, "split_dimension", &shape, members)? + 1;
        let concat_dim = site.dim("concat_dimension", shape.len())? + 1;
        Ok(this.emit.collective(CollectiveKind::AllToAll { split_dim, concat_dim }, groups.clone(), operand))
    };
    site.operands.iter().map(&mut exchange).collect()
}

/// The custom call of `jax.lax.ragged_all_to_all`.
pub fn ragged_all_to_all(this: &mut Lowering, site: &Site) -> Lowered {
    let config = site.within(if site.attributes.contains_key("mhlo.backend_config") {
        "mhlo.backend_config"
    } else {
        "backend_config"
    });
    let ([input, output, slices @ ..], groups) = (site.operands::<6>()?, groups(this, &config, true)?);
    let row = |tensor: &Tensor| Some((tensor.element, tensor.shape.get(1..)?.to_vec()));
    site.require(
        row(&site.inputs[0]).is_some() && row(&site.inputs[0]) == row(&site.inputs[1]),
        "needs an operand and an output with the same rows",
    )?;
    let is_list = |tensor: &Tensor| tensor.element.is_integer() && tensor.shape == site.inputs[2].shape;
    let is_even = matches!(site.inputs[2].shape[..], [count] if count.is_multiple_of(groups[0].len()));
    site.require(
        is_even && site.inputs[2..].iter().all(is_list),
        "needs four lists of integers, with as many for each device of a group",
    )?;
    if site.inputs.iter().any(|tensor| tensor.shape.contains(&0)) {
        return Ok(vec![output]);
    }
    site.admit(&[&[groups[0].len()], &site.inputs[0].shape[..]].concat())?;
    Ok(vec![this.emit.ragged_all_to_all([input, output], slices, &groups)])
}

/// Groups of unequal sizes share one all-reduce, of a row for each group. A device gives the identity in the others' rows.
fn all_reduce<'m>(this: &mut Lowering<'m>, site: &Site<'m>) -> Lowered {
    let (count, listed) = (device_count(this, site)?, rows(this, site, "replica_groups")?);
    let is_uneven = site.flag("use_global_device_ids") && listed.iter().any(|group| group.len() != listed[0].len());
    let Some(position) = this.devices.as_ref().map(|devices| devices.position).filter(|_| is_uneven) else {
        return reduce(this, site, false);
    };
    let fault = format!("needs groups that hold each of {count} devices once");
    site.require(listed.concat().len() == count && all_distinct(listed.concat()), &fault)?;
    let operator = this.operator(site, 0, 1)?;
    let combine = this.emit.widened(&operator);
    let unknown = || {
        site.refused(
            "has groups of unequal sizes, and no known identity",
            "use a sum, a product, a minimum or a maximum",
        )
    };
    let identity = identity(&combine).ok_or_else(unknown)?;
    let mut numbers = vec![0; count];
    listed.iter().zip(0..).for_each(|(group, number)| group.iter().for_each(|&device| numbers[device] = number));
    let numbers = this.emit.constant(Array::from_bits(Element::I32, vec![count], numbers));
    let own = this.emit.pick(numbers, 0, position);
    let mut results = Vec::new();
    for &operand in &site.operands {
        let shape = [vec![listed.len()], this.emit.shape(operand)].concat();
        site.admit(&shape)?;
        let terms =
            this.emit.compute(&shape, &[(operand, along(1..shape.len())), (own, Vec::new())], |body, params| {
                let (term, is_own) = (body.convert(params[0], combine.result_elements()[0]), body.is_at(0, params[1]));
                body.mask(is_own, term, identity)
            });
        let reduction = Reduction { factors: 1, identities: vec![identity], combine: combine.clone() };
        let sums = this.emit.collective(CollectiveKind::AllReduce(reduction), vec![(0..count).collect()], terms);
        let sum = this.emit.pick(sums, 0, own);
        results.push(this.emit.convert(sum, operator.result_elements()[0]));
    }
    Ok(results)
}

fn reduce<'m>(this: &mut Lowering<'m>, site: &Site<'m>, scatters: bool) -> Lowered {
    let groups = groups(this, site, site.flag("use_global_device_ids"))?;
    let (members, operator) = (groups[0].len(), this.operator(site, 0, 1)?);
    let combine = this.emit.widened(&operator);
    let mut results = Vec::new();
    for &operand in &site.operands {
        let (shape, terms) = (this.emit.shape(operand), this.emit.convert(operand, combine.result_elements()[0]));
        let dim = scatters.then(|| shared_dim(site, "scatter_dimension", &shape, members)).transpose()?;
        let reduced = if let Some(identity) = identity(&combine) {
            let reduction = Reduction { factors: 1, identities: vec![identity], combine: combine.clone() };
            let kind = match dim {
                Some(dim) => CollectiveKind::ReduceScatter { dim: dim + 1, reduction },
                None => CollectiveKind::AllReduce(reduction),
            };
            this.emit.collective(kind, groups.clone(), terms)
        } else {
            // With no identity to start from, each device fetches its terms and combines them in order.
            let stacked = this.emit.reshape(terms, &[&[1], &shape[..]].concat());
            let kind = dim.map_or(CollectiveKind::AllGather { dim: 1 }, |dim| CollectiveKind::AllToAll {
                split_dim: dim + 2,
                concat_dim: 1,
            });
            let (stacked, reducer) =
                (this.emit.collective(kind, groups.clone(), stacked), this.emit.unstarted(&combine));
            let terms = this.emit.lift(&reducer, &[stacked]);
            let combined = this.emit.combine_dims(&reducer, &terms, &[0])[0];
            this.emit.reshape(combined, &spliced(&this.emit.shape(stacked), 0, &[]))
        };
        results.push(this.emit.convert(reduced, operator.result_elements()[0]));
    }
    Ok(results)
}

/// Sends along `routes`. With no channel they join replicas, so each device can only keep what it has.
fn send(this: &mut Lowering, site: &Site, kind: CollectiveKind, routes: Vec<Vec<usize>>) -> Lowered {
    let [operand] = site.operands()?;
    let alone = !has_channel(site) || device_count(this, site)? == 1;
    site.require(!alone || routes.iter().flatten().all(|&id| id == 0), "joins several replicas, but there is one")?;
    Ok(vec![match (routes.is_empty(), alone) {
        (true, _) => this.emit.zeros(&site.inputs[0]),
        (false, true) => operand,
        (false, false) => this.emit.collective(kind, routes, operand),
    }])
}

fn permute(this: &mut Lowering, site: &Site) -> Lowered {
    let pairs = rows(this, site, "source_target_pairs")?;
    let valid =
        pairs.iter().all(|pair| pair.len() == 2) && (0..2).all(|end| all_distinct(pairs.iter().map(|pair| pair[end])));
    site.require(valid, "needs pairs with distinct sources and distinct targets")?;
    send(this, site, CollectiveKind::Permute, pairs)
}

fn broadcast(this: &mut Lowering, site: &Site) -> Lowered {
    let groups = rows(this, site, "replica_groups")?;
    site.require(
        all_distinct(groups.concat()) && !groups.iter().any(Vec::is_empty),
        "needs groups that share no device",
    )?;
    send(this, site, CollectiveKind::Broadcast, groups)
}
