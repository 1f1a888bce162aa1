"""Convolutions and pools."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from waferc._torch.rules.table import or_else, rule
from waferc._torch.writer import Value, array, contract, edges, identity, working


def _each(values: Any, count: int) -> list[int]:
    values = [values] if isinstance(values, int) else [int(value) for value in values]
    return values * count if len(values) == 1 else values


def _correlate(
    like: Value, x: Value, kernel: Value, lows: Sequence[int], steps: Sequence[Sequence[int]], **groups: Any
) -> Value:
    """`steps` are the stride and the spacings of `x` and the kernel. `x` is padded to make a result of this type."""
    spatial, (strides, spacings, dilations) = range(2, x.rank), steps
    for size in (value.shape[dim] for value in (like, x, kernel) for dim in spatial):
        x.writer.sizes.require_plain(size)
    x, kernel = x.masked(range(1, x.rank), 0), kernel.masked(range(1, x.rank), 0)
    reaches = [
        (like.bounds[dim] - 1) * strides[dim - 2] + (kernel.bounds[dim] - 1) * dilations[dim - 2] for dim in spatial
    ]
    padding = [(low, reaches[at] - low - (x.bounds[at + 2] - 1) * spacings[at]) for at, low in enumerate(lows)]
    places = ", ".join(map(str, range(x.rank - 2)))
    return like.of(
        "convolution",
        x,
        kernel,
        dimension_numbers=f"#stablehlo.conv<[b, f, {places}]x[o, i, {places}]->[b, f, {places}]>",
        window_strides=array(strides),
        lhs_dilation=array(spacings),
        rhs_dilation=array(dilations),
        padding=edges(padding),
        **groups,
    )


def _convolve(like: Value, x: Value, kernel: Value, geometry: Sequence[Any], transposed: bool, groups: int) -> Value:
    strides, lows, dilations = (_each(values, x.rank - 2) for values in geometry)
    if not transposed:
        return _correlate(like, x, kernel, lows, [strides, [1] * len(lows), dilations], feature_group_count=groups)
    (inputs, outputs), window = kernel.shape[:2], kernel.shape[2:]
    kernel = kernel.reshape([groups, inputs // groups, outputs, *window]).moved(2, 1)
    kernel = kernel.reshape([groups * outputs, inputs // groups, *window])
    kernel = kernel.of("reverse", kernel, dimensions=array(range(2, x.rank)))
    lows = [(int(size) - 1) * dilation - low for size, dilation, low in zip(window, dilations, lows, strict=True)]
    return _correlate(like, x, kernel, lows, [[1] * len(lows), strides, dilations], feature_group_count=groups)


@rule("convolution")
def _convolution(out: Value, x: Value, kernel: Value, bias: Value | None, *options: Any) -> Value:
    *geometry, transposed, _, groups = options
    sums = _convolve(out.typed(working(out.dtype)), x, kernel, geometry, transposed, int(groups))
    return sums if bias is None else sums + bias.broadcast(out.shape, [1])


@rule("convolution_backward")
def _gradients(out: Sequence[Any], gradient: Value, x: Value, kernel: Value, _: Any, *options: Any) -> list[Any]:
    *geometry, transposed, _, groups, _ = options
    (strides, lows, dilations), swap = (_each(values, x.rank - 2) for values in geometry), [1, 0, *range(2, x.rank)]
    wide, narrow = (value.permute(swap) for value in ((gradient, x) if transposed else (x, gradient)))
    like = kernel.shaped([kernel.shape[dim] for dim in swap])
    of_kernel = _correlate(
        like, wide, narrow, lows, [dilations, [1] * len(lows), strides], batch_group_count=int(groups)
    )
    of_x = _convolve(x, gradient, kernel, geometry, not transposed, int(groups))
    return [of_x, of_kernel.permute(swap), gradient.reduce("add", [0, *range(2, x.rank)])]


class _Pool:
    """Windows along the last dimensions of `x`, as many as `pooled` has elements."""

    def __init__(
        self, count: int, x: Value, pooled: Value, size: Any, stride: Any, padding: Any, dilation: Any
    ) -> None:
        self.dims, ones = range(x.rank - count, x.rank), [1] * (x.rank - count)
        self.sizes, self.strides = ones + _each(size, count), ones + _each(stride or size, count)
        self.lows, self.dilations = [0] * len(ones) + _each(padding, count), ones + _each(dilation, count)
        self.padding = [(0, 0)] * len(ones)
        for dim in self.dims:
            reach = (int(pooled.shape[dim]) - 1) * self.strides[dim] + (self.sizes[dim] - 1) * self.dilations[dim] + 1
            self.padding.append((self.lows[dim], max(reach - self.lows[dim] - int(x.shape[dim]), 0)))

    def attributes(self) -> dict[str, Any]:
        lists = {"window_dimensions": self.sizes, "window_strides": self.strides, "window_dilations": self.dilations}
        return {name: array(values) for name, values in lists.items()} | {"padding": edges(self.padding)}

    def reduce(self, like: Value, x: Value, op: str) -> Value:
        start, region = x.shaped([]).full(identity(op, x.dtype)), x.writer.combiner(op, x.dtype)
        return like.typed(x.dtype).of("reduce_window", x, start, region=region, **self.attributes())

    def divided(self, sums: Value, x: Value, counts_padding: bool, divisor: int | None) -> Value:
        """By how many elements each window has. What `ceil_mode` adds never counts."""
        counts = np.ones([])
        for dim in self.dims:
            starts, edge = (
                np.arange(sums.bounds[dim]) * self.strides[dim] - self.lows[dim],
                self.lows[dim] * counts_padding,
            )
            own = np.minimum(starts + self.sizes[dim], x.bounds[dim] + edge) - np.maximum(starts, -edge)
            counts = np.multiply.outer(counts, own)
        is_even = divisor or counts.min() == counts.max()
        return sums / ((divisor or counts.max().item()) if is_even else x.writer.constant(counts, sums.dtype))


def _maxima(count: int) -> None:
    @rule(f"max_pool{count}d_with_indices")
    def forward(
        out: Any, x: Value, size: Any, stride: Any = (), padding: Any = 0, dilation: Any = 1, *_: Any
    ) -> list[Value]:
        pool, places = _Pool(count, x, out[0], size, stride, padding, dilation), x.typed(torch.int32).full(0)
        for dim in pool.dims:
            places = places * x.bounds[dim] + x.iota(dim)

        def better(best: Value, at: Value, other: Value, place: Value) -> list[Value]:
            stays = (best > other) | best.ne(best) | best.eq(other) & (at < place)
            return [best.where(stays, other), at.where(stays, place)]

        scalars = [x.shaped([]), places.shaped([])]
        starts = [like.full(identity(op, like.dtype)) for like, op in zip(scalars, ("maximum", "minimum"), strict=True)]
        results, region = [out[0], out[0].typed(torch.int32)], x.writer.region(scalars * 2, better)
        both = x.writer.ops("reduce_window", [x, places, *starts], results, region, **pool.attributes())
        # Most callers drop the positions, and the maxima alone are cheaper.
        return [pool.reduce(out[0], x, "maximum"), both[1]]

    @rule(f"max_pool{count}d_with_indices_backward")
    def backward(
        out: Value, gradient: Value, x: Value, size: Any, stride: Any, padding: Any, dilation: Any, *_: Any
    ) -> Any:
        pool, scalar = _Pool(count, x, gradient, size, stride, padding, dilation), x.shaped([])
        if max(pool.dilations) > 1:
            return NotImplemented
        regions = x.writer.region([scalar] * 2, lambda a, b: [(a >= b) | a.ne(a)]), x.writer.combiner("add", x.dtype)
        return x.writer.ops("select_and_scatter", [x, gradient, scalar.full(0)], [out], *regions, **pool.attributes())[
            0
        ]


def _means(count: int) -> None:
    @rule(f"avg_pool{count}d")
    def forward(out: Value, x: Value, size: Any, stride: Any = (), padding: Any = 0, *options: Any) -> Value:
        pool, (_, counts_padding, divisor) = (
            _Pool(count, x, out, size, stride, padding, 1),
            or_else(options, False, True, None),
        )
        return pool.divided(pool.reduce(out, x.to(working(x.dtype)), "add"), x, counts_padding, divisor)

    @rule(f"avg_pool{count}d_backward")
    def backward(out: Value, gradient: Value, x: Value, size: Any, stride: Any, padding: Any, *options: Any) -> Value:
        pool, widths = _Pool(count, x, gradient, size, stride, padding, 1), {}
        for dim in pool.dims:
            low, spread = pool.sizes[dim] - 1 - pool.lows[dim], (gradient.bounds[dim] - 1) * pool.strides[dim] + 1
            widths[dim] = low, x.bounds[dim] + pool.lows[dim] - spread, pool.strides[dim] - 1
        shares = pool.divided(gradient.to(working(x.dtype)), x, *options[1:]).pad(widths, 0)
        return _Pool(count, shares, x, size, 1, 0, 1).reduce(out, shares, "add")

    def resampled(x: Value, like: Value, is_backward: bool) -> Value:
        """Along each dimension, a product with the matrix of each window's weights."""
        labels = "abcde"[: x.rank]
        for dim in range(x.rank - count, x.rank):
            many, few = (int(value.shape[dim]) for value in ((like, x) if is_backward else (x, like)))
            weights = np.zeros((few, many))
            for row in range(few):
                start, end = row * many // few, math.ceil((row + 1) * many / few)
                weights[row, start:end] = 1 / (end - start)
            matrix = x.writer.constant(weights.T if is_backward else weights, working(x.dtype))
            x = contract(f"{labels},z{labels[dim]}->{labels.replace(labels[dim], 'z')}", x, matrix, matrix.dtype)
        return x

    rule(f"_adaptive_avg_pool{count}d")(lambda out, x, _: resampled(x, out, False))
    rule(f"_adaptive_avg_pool{count}d_backward")(lambda out, gradient, _: resampled(gradient, out, True))


for _count in 2, 3:
    _maxima(_count)
    _means(_count)
