"""Reductions, scans and sorts."""

import math
from collections.abc import Sequence
from typing import Any

import torch

from waferc._torch.rules.table import RULES, at_least_1d, dims_of, rule
from waferc._torch.sizes import Size, is_static
from waferc._torch.writer import Value, array, edges, identity, working


def _reduction(names: str, op: str) -> None:
    @rule(names)
    def lower(out: Value, x: Value, dim: Any = None, *_: Any, **__: Any) -> Value:
        return x.to(out.dtype).reduce(op, dims_of(x, dim)).reshape(out.shape)


_reduction("sum prims::sum", "add")
_reduction("prod prims::prod", "multiply")
_reduction("amax max.default prims::amax", "maximum")
_reduction("amin min.default prims::amin", "minimum")
RULES["any"] = lambda out, x, dim=None, *_: (
    x.to(torch.bool).reduce("or", [] if dim == [] else dims_of(x, dim)).reshape(out.shape)
)
RULES["all"] = lambda out, x, dim=None, *_: (
    x.to(torch.bool).reduce("and", [] if dim == [] else dims_of(x, dim)).reshape(out.shape)
)


def _mean(x: Value, dims: Sequence[int], correction: Any = 0) -> Value:
    count = math.prod(x.shape[dim] for dim in dims) - correction
    return x.reduce("add", dims, keeps=True) / (max(count, 0) if is_static(count) else count)


RULES["mean"] = lambda out, x, dim=None, *_, **__: _mean(x.to(working(out.dtype)), dims_of(x, dim)).reshape(out.shape)


@rule("prims::var")
def _variance(out: Value, x: Value, dims: Any, correction: Any = 1, **_: Any) -> Value:
    centred = x - _mean(x, dims_of(x, dims))
    centred = centred.typed(out.dtype).of("abs", centred) if x.dtype.is_complex else centred
    return _mean(centred * centred, dims_of(x, dims), int(correction) if correction % 1 == 0 else correction).reshape(
        out.shape
    )


@rule("native_layer_norm")
def _layer_norm(
    out: Sequence[Value], x: Value, shape: Sequence[Size], weight: Any, bias: Any, eps: float
) -> list[Value]:
    x, dims = x.to(working(x.dtype)), range(x.rank - len(shape), x.rank)
    mean = _mean(x, dims)
    centred = x - mean
    inverse = (_mean(centred * centred, dims) + eps).apply("rsqrt")
    scaled = centred * inverse if weight is None else centred * inverse * weight
    return [scaled if bias is None else scaled + bias, mean, inverse]


@rule("_softmax")
def _softmax(out: Value, x: Value, dim: int, half_to_float: bool) -> Value:
    x, dims = x.to(working(out.dtype)), dims_of(x, dim)
    terms = (x - x.reduce("maximum", dims, keeps=True)).apply("exponential")
    return terms * (1 / terms.reduce("add", dims, keeps=True))


def _extreme(op: str, name: str) -> None:
    @rule(f"{name}.dim")
    def both(out: Sequence[Value], x: Value, dim: int, keepdim: bool = False) -> list[Value]:
        """The first of those that tie wins, and a NaN before any number."""
        x = at_least_1d(x)
        dim %= x.rank
        best = x.reduce(op, [dim], keeps=True)
        wins = x.eq(best) | x.ne(x) if x.dtype.is_floating_point else x.eq(best)
        first = x.iota(dim).where(wins, identity("minimum", torch.int32)).reduce("minimum", [dim])
        return [best.reshape(out[0].shape), first.reshape(out[0].shape)]

    @rule(f"arg{name}")
    def position(out: Value, x: Value, dim: int | None = None, keepdim: bool = False) -> Value:
        return both([out], x.reshape([math.prod(x.shape)]) if dim is None else x, dim or 0)[1]


_extreme("maximum", "max")
_extreme("minimum", "min")


def scan(x: Value, dim: int, op: str = "add") -> Value:
    x.writer.sizes.require_plain(x.shape[dim])
    sizes = [size if other == dim else 1 for other, size in enumerate(x.bounds)]
    start, region = x.shaped([]).full(identity(op, x.dtype)), x.writer.combiner(op, x.dtype)
    padding = edges([(size - 1, 0) for size in sizes])
    return x.of("reduce_window", x, start, region=region, window_dimensions=array(sizes), padding=padding)


RULES["cumsum"] = lambda out, x, dim, **_: scan(x.to(out.dtype), dim % x.rank) if x.rank else x
RULES["cumprod"] = lambda out, x, dim, **_: scan(x.to(out.dtype), dim % x.rank, "multiply") if x.rank else x


def _last(x: Value, dim: int, descending: bool) -> Value:
    """With padding that sorts after all else, and with every NaN the greatest."""
    if not x.dtype.is_floating_point:
        return x.masked([dim], identity("maximum" if descending else "minimum", x.dtype))
    return x.where(x.eq(x), math.nan).masked([dim], -math.inf if descending else math.nan)


@rule("sort")
def sort(out: Any, x: Value, dim: int = -1, descending: bool = False, stable: Any = None) -> list[Value]:
    if not x.rank:
        return [x, x.full(0)]

    def precedes(first: Value, second: Value, *_: Value) -> list[Value]:
        less, more = (second, first) if descending else (first, second)
        return [(less < more) | less.eq(less) & more.ne(more) if x.dtype.is_floating_point else less < more]

    dim, scalars = dim % x.rank, [x.shaped([])] * 2 + [x.writer.like(torch.int32)] * 2
    operands = [x if is_static(x.shape[dim]) else _last(x, dim, descending), x.iota(dim)]
    return x.writer.ops("sort", operands, operands, x.writer.region(scalars, precedes), dimension=dim)


@rule("topk")
def _top(
    out: Sequence[Value], x: Value, k: Size, dim: int = -1, largest: bool = True, sorted: bool = True
) -> list[Value]:
    if not x.rank:
        return [x, x.full(0)]
    x.writer.sizes.require_plain(x.shape[dim])
    rows = _last(x, dim % x.rank, largest).moved(dim % x.rank, x.rank - 1)
    like, order = rows.resized(x.rank - 1, int(k)), str(bool(largest)).lower()
    results = x.writer.ops("chlo.top_k", [rows], [like, like.typed(torch.int32)], k=int(k), largest=order)
    return [result.moved(x.rank - 1, dim % x.rank) for result in results]


@rule("histc")
def _histogram(out: Value, x: Value, bins: int = 100, min: Any = 0, max: Any = 0) -> Value:
    x = x.to(torch.float64 if x.dtype == torch.float64 else torch.float32).reshape([math.prod(x.shape), 1])
    low, high = (x.shaped([]).full(min), x.shaped([]).full(max))
    if min == max:
        low, high = x.reduce("minimum", [0, 1]), x.reduce("maximum", [0, 1])
        low, high = (low - 1).where(low.eq(high), low), (high + 1).where(low.eq(high), high)
    own = ((x - low) * bins / (high - low)).to(torch.int32).minimum(bins - 1).where((x >= low) & (x <= high), -1)
    return own.eq(out.iota(0)).to(torch.int32).reduce("add", [0])
