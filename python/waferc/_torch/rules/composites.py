"""Ops that are spelled out in PyTorch's own, where it has no decomposition or has a slow one."""

import itertools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from waferc._torch.rules.table import decomposition, or_else
from waferc._torch.writer import working

aten = torch.ops.aten


@decomposition("split_with_sizes unsafe_split_with_sizes")
def _split_unevenly(x: Tensor, sizes: Sequence[Any], dim: int = 0) -> list[Tensor]:
    ends = itertools.accumulate(sizes, initial=0)
    return [aten.slice(x, dim, start, end) for start, end in itertools.pairwise(ends)]


@decomposition("split.Tensor unsafe_split")
def _split(x: Tensor, size: Any, dim: int = 0) -> list[Tensor]:
    count = max((x.shape[dim] + size - 1) // size, 1) if size else 1
    return [aten.slice(x, dim, part * size, (part + 1) * size) for part in range(count)]


@decomposition("unbind")
def _unbind(x: Tensor, dim: int = 0) -> list[Tensor]:
    return [x.select(dim, index) for index in range(x.shape[dim])]


@decomposition("_native_batch_norm_legit_no_training")
def _batch_norm(
    x: Tensor, weight: Any, bias: Any, mean: Tensor, variance: Tensor, _: float, eps: float
) -> list[Tensor]:
    """One multiplication and one addition for each element, as PyTorch's own kernel has."""
    scale = (variance.to(working(x.dtype)) + eps).rsqrt()
    scale = scale if weight is None else scale * weight
    shift, shape = -mean * scale if bias is None else bias - mean * scale, [-1] + [1] * (x.dim() - 2)
    return [x * scale.view(shape) + shift.view(shape), mean, scale]


def _ranks(mask: Tensor) -> Tensor:
    """For each element, how many before it are set."""
    flags = mask.reshape(-1).to(torch.int32)
    return flags.cumsum(0, dtype=torch.int32) - flags


@decomposition("masked_scatter")
def _masked_scatter(x: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    x, mask = torch.broadcast_tensors(x, mask)
    return torch.where(mask, source.reshape(-1).index_select(0, _ranks(mask)).view(x.shape), x) if source.numel() else x


@decomposition("masked_scatter_backward")
def _masked_scatter_backward(gradient: Tensor, mask: Tensor, sizes: Sequence[Any]) -> Tensor:
    zeros, mask = gradient.new_zeros(sizes), mask.expand(gradient.shape)
    places = torch.where(mask.reshape(-1), _ranks(mask), zeros.numel())
    return zeros.view(-1).index_put([places], gradient.reshape(-1)).view(sizes)


@decomposition("searchsorted")
def _search(
    table: Tensor, values: Any, out_int32: bool = False, right: bool = False, side: Any = None, sorter: Any = None
) -> Tensor:
    table = table if sorter is None else table.gather(-1, sorter)
    rows, values = (
        table if table.dim() == 1 else table.unsqueeze(-2),
        values.unsqueeze(-1) if torch.is_tensor(values) else values,
    )
    return table.shape[-1] - (rows > values if right or side == "right" else rows >= values).sum(-1)


@decomposition("bucketize")
def _bucketize(values: Any, boundaries: Tensor, **options: Any) -> Tensor:
    return _search(boundaries, values, **options)


@decomposition("_cdist_forward")
def _distances(first: Tensor, second: Tensor, p: float, _: Any) -> Tensor:
    return torch.linalg.vector_norm(first.unsqueeze(-2) - second.unsqueeze(-3), p, -1)


@decomposition("_embedding_bag _embedding_bag_forward_only")
def _bags(weight: Tensor, indices: Tensor, offsets: Tensor, *options: Any) -> Any:
    _, mode, _, scales, has_end, padding = or_else(options, False, 0, False, None, False, -1)
    count, places = offsets.shape[0] - has_end, torch.arange(indices.shape[0], device=weight.device)
    bags = torch.where(indices == padding, count, _search(offsets, places, right=True) - 1)
    rows = weight[indices] if scales is None else weight[indices] * scales.unsqueeze(1)
    zeros, how = weight.new_zeros(count, weight.shape[1]), ["sum", "mean", "amax"][mode]
    return [zeros.scatter_reduce(0, bags.unsqueeze(1).expand_as(rows), rows, how, include_self=False), None, None, None]


@decomposition("_native_multi_head_attention")
def _attention(*operands: Any) -> list[Any]:
    *inputs, _, heads, weight, bias, out_weight, out_bias = operands[:9]
    mask, _, averages, mask_type = or_else(operands[9:], None, True, True, None)
    parts = zip(inputs, weight.chunk(3), bias.chunk(3), strict=True)
    queries, keys, values = (functional.linear(*part).unflatten(-1, (heads, -1)).transpose(1, 2) for part in parts)
    scores = queries @ keys.mT * queries.shape[-1] ** -0.5
    if mask is not None:
        scores = scores.masked_fill((mask[:, None, None] if mask_type == 1 else mask).bool(), -torch.inf)
    shares = scores.softmax(-1)
    result = functional.linear((shares @ values).transpose(1, 2).flatten(2), out_weight, out_bias)
    return [result, shares.mean(1) if averages else shares]


@decomposition("_transformer_encoder_layer_fwd")
def _encoder_layer(x: Tensor, *operands: Any) -> Tensor:
    (uses_gelu, norms_first, eps), (mask, mask_type) = operands[6:9], or_else(operands[17:], None, None)

    def attend(x: Tensor) -> Tensor:
        return _attention(x, x, x, *operands[:6], mask, False, False, mask_type)[0]

    def feed(x: Tensor) -> Tensor:
        hidden = (functional.gelu if uses_gelu else functional.relu)(functional.linear(x, *operands[13:15]))
        return functional.linear(hidden, *operands[15:17])

    for block, norm in (attend, operands[9:11]), (feed, operands[11:13]):
        if norms_first:
            x = x + block(functional.layer_norm(x, x.shape[-1:], *norm, eps))
        else:
            x = functional.layer_norm(x + block(x), x.shape[-1:], *norm, eps)
    return x
