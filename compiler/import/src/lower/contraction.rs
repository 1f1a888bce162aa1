//! Products and convolutions: each is one kernel that sums over its last factors.

use waferc_ir::{Affine, Body, Element, ScalarOp, Value};

use super::reduction::{padded_shape, paddings};
use super::shapes::constant_sizes;
use super::table::{ANY, Entry, with};
use super::{Lowered, Lowering, Site};
use crate::Result;
use crate::dims::{distinct, others, sizes_at};
use crate::emit::{Convolution, Scalars, Window, along};

const ACCUMULATES: &str = "f16 and bf16 accumulate in f32; `precision` and `algorithm` are ignored";

pub const OPERATIONS: &[Entry] = &[
    with("chlo.ragged_dot", ANY, ragged_dot)
        .note("Each group's product takes all the rows, with those of other groups as zeros"),
    with("stablehlo.convolution", ANY, convolution).note(ACCUMULATES),
    with("stablehlo.dot", ANY, dot).note(ACCUMULATES),
    with("stablehlo.dot_general", ANY, dot_general).note(ACCUMULATES),
    with("stablehlo.dynamic_conv", ANY, convolution).note("Its padding must follow from constants"),
];

fn dot(this: &mut Lowering, site: &Site) -> Lowered {
    let ranks = site.operands::<2>()?.map(|operand| this.emit.rank(operand));
    site.require(ranks.iter().all(|rank| (1..=2).contains(rank)), "takes only vectors and matrices")?;
    product(this, site, site.operands()?, [vec![], vec![]], [vec![ranks[0] - 1], vec![0]])
}

/// Some dimensions of each operand.
type Sides = [Vec<usize>; 2];

fn both(numbers: &Site, role: &str) -> Result<Sides> {
    Ok([numbers.sizes(&format!("lhs_{role}_dimensions"))?, numbers.sizes(&format!("rhs_{role}_dimensions"))?])
}

fn dot_general(this: &mut Lowering, site: &Site) -> Lowered {
    let numbers = site.within("dot_dimension_numbers");
    product(this, site, site.operands()?, both(&numbers, "batching")?, both(&numbers, "contracting")?)
}

/// The left operand gains a last dimension for the groups, which is summed with the right's if the ragged one is kept, and is
/// kept if that is summed. The weights so stay where they lie.
fn ragged_dot(this: &mut Lowering, site: &Site) -> Lowered {
    let (numbers, [left, right, sizes]) = (site.within("ragged_dot_dimension_numbers"), site.operands()?);
    let (batch, mut summed, shape) =
        (both(&numbers, "batching")?, both(&numbers, "contracting")?, this.emit.shape(left));
    let (rank, ragged) = (shape.len(), numbers.dim("lhs_ragged_dimensions", shape.len())?);
    if batch[0].contains(&ragged) {
        return product(this, site, [left, right], batch, summed);
    }
    let named = [&batch[0][..], &summed[0]].concat();
    site.require(distinct(&named, rank), "has invalid dimension numbers")?;
    let (is_summed, free, given) = (summed[0].contains(&ragged), others(rank, &named), &site.inputs[2]);
    // The sizes may differ along the batch, and along the dimensions of the ragged one's kind that come before it.
    let kin = if is_summed { &summed[0] } else { &free }.iter().take_while(|&&dim| dim != ragged);
    let outer = Vec::from_iter(batch[0].iter().chain(kin).copied().filter(|_| given.shape.len() > 1));
    let groups = given.shape.split_last().filter(|it| given.element.is_integer() && it.1 == sizes_at(&shape, &outer));
    let spread =
        [&shape[..], &[*groups.ok_or_else(|| site.malformed("has sizes that do not match its groups"))?.0]].concat();
    site.admit(&spread)?;

    let (sizes, zero) = (this.emit.clamp_indices(sizes, 0, shape[ragged]), this.emit.splat(Element::I32, &[], 0));
    let sum = this.emit.reducer(&Body::binary(ScalarOp::Add, Element::I32), &[zero]);
    let ends = this.emit.scan(&sum, &[sizes], outer.len(), false)[0];
    let by_group = along(outer.into_iter().chain([rank]));
    let reads = [this.emit.whole(left), (ends, by_group.clone()), (sizes, by_group)];
    let masked = this.emit.compute(&spread, &reads, |body, params| {
        let (row, first) = (body.index(ragged), body.of(ScalarOp::Sub, params[1], params[2]));
        let bounds = [body.of(ScalarOp::Le, first, row), body.of(ScalarOp::Lt, row, params[1])];
        let is_inside = body.apply(ScalarOp::And, &bounds);
        body.mask(is_inside, params[0], 0)
    });
    if !is_summed {
        summed[0].push(rank);
        summed[1].push(numbers.dim("rhs_group_dimensions", this.emit.rank(right))?);
        return product(this, site, [masked, right], batch, summed);
    }
    let (group, sums) = (batch[0].len() + free.len(), product(this, site, [masked, right], batch, summed)?[0]);
    let order = [vec![group], others(this.emit.rank(sums), &[group])].concat();
    Ok(vec![this.emit.transpose(sums, &order)])
}

fn product(this: &mut Lowering, site: &Site, operands: [Value; 2], batch: Sides, summed: Sides) -> Lowered {
    let shapes = operands.map(|operand| this.emit.shape(operand));
    let named = [0, 1].map(|side| [&batch[side][..], &summed[side]].concat());
    site.require((0..2).all(|side| distinct(&named[side], shapes[side].len())), "has invalid dimension numbers")?;
    let agree = |dims: &[Vec<usize>; 2]| sizes_at(&shapes[0], &dims[0]) == sizes_at(&shapes[1], &dims[1]);
    site.require(agree(&batch) && agree(&summed), "pairs dimensions of different sizes")?;

    let free = [0, 1].map(|side| others(shapes[side].len(), &named[side]));
    let kept =
        [sizes_at(&shapes[0], &batch[0]), sizes_at(&shapes[0], &free[0]), sizes_at(&shapes[1], &free[1])].concat();
    site.admit(&kept)?;
    let reads = [0, 1].map(|side| {
        let mut read = vec![Affine::default(); shapes[side].len()];
        let first_free = batch[0].len() + side * free[0].len();
        for (dims, first) in [(&batch[side], 0), (&free[side], first_free), (&summed[side], kept.len())] {
            dims.iter().zip(first..).for_each(|(&dim, factor)| read[dim] = Affine::factor(factor));
        }
        (operands[side], read)
    });
    let factors = [kept, sizes_at(&shapes[0], &summed[0])].concat();
    Ok(vec![this.emit.contract(&factors, summed[0].len(), reads, site.result()?.element)])
}

/// Where a tensor of a convolution has its dimensions: the two that `roles` name, then the spatial ones.
fn dimension_order(site: &Site, tensor: &str, roles: [&str; 2], rank: usize) -> Result<Vec<usize>> {
    let numbers = site.within("dimension_numbers");
    let role = |role: &str| numbers.size(&format!("{tensor}_{role}_dimension"), 0, Some(0));
    let order =
        [vec![role(roles[0])?, role(roles[1])?], numbers.sizes(&format!("{tensor}_spatial_dimensions"))?].concat();
    if order.len() == rank && distinct(&order, rank) { Ok(order) } else { Err(site.invalid("dimension_numbers")) }
}

fn convolution_windows(this: &Lowering, site: &Site, sizes: &[usize]) -> Result<Vec<Window>> {
    let count = sizes.len();
    let edges = match site.operands.len() {
        3 => constant_sizes(this, site, 2, 2 * count)?,
        _ => site.each("padding", 2 * count, i64::MIN, Some(0))?,
    };
    let padding = paddings(&edges, &site.each_size("lhs_dilation", count, 1, Some(1))?);
    let strides = site.each_size("window_strides", count, 1, Some(1))?;
    let dilations = site.each_size("rhs_dilation", count, 1, Some(1))?;
    let reversed = site.each("window_reversal", count, 0, Some(0))?;
    let window = |at: usize| Window {
        size: sizes[at],
        stride: strides[at],
        dilation: dilations[at],
        reversed: reversed[at] != 0,
        padding: padding[at],
    };
    Ok((0..count).map(window).collect())
}

fn convolution(this: &mut Lowering, site: &Site) -> Lowered {
    let dynamic = site.location.op.contains("dynamic");
    site.require(site.operands.len() == 2 + usize::from(dynamic), "has the wrong number of operands")?;
    let (input, kernel, result) = (&site.inputs[0].shape, &site.inputs[1].shape, site.result()?);
    let rank = input.len();
    site.require(kernel.len() == rank && result.shape.len() == rank, "has tensors of different ranks")?;
    let input_dims = dimension_order(site, "input", ["batch", "feature"], rank)?;
    let kernel_dims = dimension_order(site, "kernel", ["input_feature", "output_feature"], rank)?;
    let result_dims = dimension_order(site, "output", ["batch", "feature"], rank)?;
    let (input, kernel) = (sizes_at(input, &input_dims), sizes_at(kernel, &kernel_dims));

    let (batch_groups, feature_groups) =
        (site.size("batch_group_count", 1, Some(1))?, site.size("feature_group_count", 1, Some(1))?);
    let groups = batch_groups * feature_groups;
    let divides = input[0] % batch_groups == 0 && input[1] == kernel[0] * feature_groups && kernel[1] % groups == 0;
    site.require(
        divides && batch_groups.min(feature_groups) == 1,
        "has features or a batch that do not match its groups",
    )?;
    let windows = convolution_windows(this, site, &kernel[2..])?;
    site.admit(&[&input[..2], &padded_shape(&input[2..], &windows)].concat())?;
    let counts = windows.iter().zip(&input[2..]).map(|(window, &size)| window.count(size));
    let expected: Vec<_> = [input[0] / batch_groups, kernel[1]].into_iter().chain(counts).collect();
    site.require(sizes_at(&result.shape, &result_dims) == expected, &format!("does not give {result}"))?;

    let dims = [input_dims, kernel_dims, result_dims];
    let convolution = Convolution { dims, windows, groups, divides_batch: batch_groups > 1 };
    Ok(vec![this.emit.convolve([site.operands[0], site.operands[1]], &convolution, result)])
}
