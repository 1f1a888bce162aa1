"""Attention on the CPU. Queries go by batch, head of the keys, head within that group, position and feature."""

import math
from collections.abc import Sequence
from typing import Any

import torch

from waferc._torch.rules.table import dims_of, rule
from waferc._torch.writer import Value, contract, working


def _by_group(x: Value, keys: Value) -> Value:
    return x.reshape([x.shape[0], keys.shape[1], x.shape[1] // keys.shape[1], *x.shape[2:]])


def _scale(queries: Value, scale: float | None) -> float:
    return 1 / math.sqrt(int(queries.shape[-1])) if scale is None else scale


def _scores(queries: Value, keys: Value, is_causal: bool, mask: Value | None, scale: float | None) -> Value:
    scores = contract("bhgqe,bhke->bhgqk", _by_group(queries, keys), keys, working(queries.dtype)) * _scale(
        queries, scale
    )
    if mask is not None:
        mask = mask.reshape([1] * (4 - mask.rank) + list(mask.shape))
        scores += _by_group(mask, keys) if mask.bounds[1] > 1 else mask.reshape([mask.shape[0], 1, *mask.shape[1:]])
    return scores.where(scores.iota(4) <= scores.iota(3), -math.inf) if is_causal else scores


def _shares(scores: Value, dims: Sequence[int]) -> tuple[Value, Value]:
    """A softmax that is zero where all is hidden, and the logarithm of its sum."""
    peak = scores.reduce("maximum", dims, keeps=True).maximum(torch.finfo(scores.dtype).min)
    terms = (scores - peak).apply("exponential")
    # The largest term is 1, if any is not hidden.
    total = terms.reduce("add", dims, keeps=True).maximum(1)
    return terms * (1 / total), peak + total.apply("log")


@rule("_safe_softmax")
def _safe_softmax(out: Value, x: Value, dim: int, dtype: Any = None) -> Value:
    return _shares(x.to(working(out.dtype)), dims_of(x, dim))[0]


@rule("_scaled_dot_product_flash_attention_for_cpu")
def _attend(
    out: Sequence[Value],
    queries: Value,
    keys: Value,
    values: Value,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    attn_mask: Value | None = None,
    scale: float | None = None,
) -> list[Value]:
    shares, logarithm = _shares(_scores(queries, keys, is_causal, attn_mask, scale), [4])
    result = contract("bhgqk,bhke->bhgqe", shares.to(values.dtype), values, out[0].dtype)
    return [result.reshape(out[0].shape), logarithm.reshape(out[1].shape)]


@rule("_scaled_dot_product_flash_attention_for_cpu_backward")
def _gradients(
    out: Sequence[Value], *operands: Any, attn_mask: Value | None = None, scale: float | None = None
) -> list[Value]:
    gradient, queries, keys, values, result, logarithm, _, is_causal = operands
    scores, dtype, gradient = (
        _scores(queries, keys, is_causal, attn_mask, scale),
        queries.dtype,
        _by_group(gradient, keys),
    )
    shares = (scores - _by_group(logarithm.reshape([*logarithm.shape, 1]), keys)).apply("exponential")
    mean = (gradient.to(shares.dtype) * _by_group(result, keys)).reduce("add", [4], keeps=True)
    of_shares = contract("bhgqe,bhke->bhgqk", gradient, values, shares.dtype)
    of_scores = (shares * (of_shares - mean) * _scale(queries, scale)).to(dtype)
    return [
        contract("bhgqk,bhke->bhgqe", of_scores, keys, dtype).reshape(queries.shape),
        contract("bhgqk,bhgqe->bhke", of_scores, _by_group(queries, keys), dtype),
        contract("bhgqk,bhgqe->bhke", shares.to(dtype), gradient, dtype),
    ]
