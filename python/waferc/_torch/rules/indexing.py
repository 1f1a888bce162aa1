"""Gathers and scatters. An index out of range reads the nearest element, and writes nothing."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from waferc._torch.rules.table import RULES, at_least_1d, rule
from waferc._torch.sizes import Size
from waferc._torch.writer import UnsupportedError, Value, array, common_shape, identity

_COMBINERS = {"sum": "add", "add": "add", "mean": "add", "prod": "multiply", "multiply": "multiply"}
_COMBINERS |= {"amax": "maximum", "amin": "minimum"}


class _Addressing:
    """Indices of one shape for some dimensions of a table.

    Other dimensions are a `batch` that the indices share, and the rest are taken whole. Those of the indices come
    after `position` of the last kind.
    """

    def __init__(self, table: Value, indices: Mapping[int, Value], position: int, batch: Sequence[int] = ()) -> None:
        self._table, self._dims, self._batch = table, list(indices), list(batch)
        shape = common_shape(*indices.values())
        self._indices = [index.to(torch.int32).expand(shape) for index in indices.values()]
        self._whole = [dim for dim in range(table.rank) if dim not in indices and dim not in batch]
        sizes = [table.shape[dim] for dim in self._whole]
        self.shape = [*sizes[:position], *shape, *sizes[position:]]
        self._windows = [*range(position), *range(position + len(shape), len(self.shape))]
        for dim in indices:
            table.writer.sizes.require_plain(table.shape[dim])

    def _stacked(self, indices: Sequence[Value]) -> Value:
        shape = indices[0].shape
        if len(indices) == 1:
            return indices[0]
        return (
            indices[0]
            .shaped([*shape, len(indices)])
            .concatenate([it.reshape([*shape, 1]) for it in indices], len(shape))
        )

    def _numbers(self, kind: str, names: str) -> str:
        values = [self._windows, sorted(self._dims), self._batch, self._batch, self._dims, self._indices[0].rank]
        fields = zip([*names.split(), "index_vector_dim"], values, strict=True)
        return f"#stablehlo.{kind}<{', '.join(f'{name} = {value}' for name, value in fields)}>"

    def gather(self) -> Value:
        names = "offset_dims collapsed_slice_dims operand_batching_dims start_indices_batching_dims start_index_map"
        sizes = array(size if dim in self._whole else 1 for dim, size in enumerate(self._table.bounds))
        result, operands = self._table.shaped(self.shape), (self._table, self._stacked(self._indices))
        return result.of("gather", *operands, dimension_numbers=self._numbers("gather", names), slice_sizes=sizes)

    def scatter(self, updates: Any, op: str) -> Value:
        names = "update_window_dims inserted_window_dims input_batching_dims scatter_indices_batching_dims"
        numbers, (first, *rest) = self._numbers("scatter", f"{names} scatter_dims_to_operand_dims"), self._indices
        indices, table = self._stacked([first.masked(range(first.rank), -1), *rest]), self._table
        operands, region = (
            (table, indices, table.shaped(self.shape).fitted(updates)),
            table.writer.combiner(op, table.dtype),
        )
        return table.of("scatter", *operands, region=region, scatter_dimension_numbers=numbers)


def take(table: Value, dim: int, indices: Value) -> Value:
    """Replaces a dimension by those of the indices."""
    return _Addressing(table, {dim: indices}, dim).gather()


def put(vector: Value, indices: Value, updates: Value) -> Value:
    return _Addressing(vector, {0: indices}, 0).scatter(updates, "replace")


RULES["embedding"] = lambda out, weight, indices, *_, **__: take(weight, 0, indices)
RULES["index_select"] = lambda out, x, dim, index: take(at_least_1d(x), dim % max(x.rank, 1), index).reshape(out.shape)


def _from_start(index: Value, size: Size) -> Value:
    index = index.to(torch.int32)
    return (index + size).where(index < 0, index)


def _advanced(x: Value, indices: Sequence[Value | None]) -> _Addressing:
    """As in NumPy, the indices' dimensions come first, unless those that they index are neighbours."""
    given = {dim: _from_start(index, x.shape[dim]) for dim, index in enumerate(indices) if index is not None}
    return _Addressing(x, given, min(given) if max(given) - min(given) < len(given) else 0)


RULES["index"] = lambda out, x, indices: _advanced(x, indices).gather()


@rule("index_put _index_put_impl")
def _index_put(out: Value, x: Value, indices: Sequence[Any], values: Value, accumulate: bool = False, *_: Any) -> Value:
    given = [(dim, index) for dim, index in enumerate(indices) if index is not None]
    if all(index.dtype not in (torch.bool, torch.uint8) for _, index in given):
        addressing = _advanced(x, indices)
        values = values.reshape(values.shape[max(values.rank - len(addressing.shape), 0) :])
        return addressing.scatter(values, "add" if accumulate else "replace")
    (dim, mask), after = given[0], x.rank - given[0][0] - given[0][1].rank
    if len(given) > 1 or math.prod(values.bounds[: max(values.rank - after, 0)]) > 1:
        raise UnsupportedError("is not supported with a mask and a value for each element that it picks")
    values = x.fitted(values.reshape(values.shape[max(values.rank - after, 0) :]))
    mask = mask.to(torch.bool).broadcast(x.shape, range(dim, dim + mask.rank))
    return (x + values if accumulate else values).where(mask, x)


@rule("index_copy")
def _index_copy(out: Value, x: Value, dim: int, index: Value, source: Value) -> Value:
    dim %= max(x.rank, 1)
    return _Addressing(at_least_1d(x), {dim: at_least_1d(index)}, dim).scatter(source, "replace").reshape(out.shape)


def _cropped(x: Value, index: Value, dims: Sequence[int]) -> Value:
    for dim in dims:
        x = x.narrow(dim, 0, index.shape[dim])
    return x


@rule("gather")
def _gather(out: Value, x: Value, dim: int, index: Value, sparse_grad: bool = False) -> Value:
    x, index = at_least_1d(x), at_least_1d(index)
    batch = [other for other in range(x.rank) if other != dim % x.rank]
    return _Addressing(_cropped(x, index, batch), {dim % x.rank: index}, 0, batch).gather().reshape(out.shape)


@rule("scatter")
def _scatter(out: Value, x: Value, dim: int, index: Value, source: Any, reduce: str | None = None) -> Value:
    if 0 in index.bounds:
        return x
    x, index = at_least_1d(x), at_least_1d(index)
    others = [other for other in range(x.rank) if other != dim % x.rank]
    batch = [other for other in others if index.resized(other, x.shape[other]).has_shape(index.shape)]
    indices = {dim % x.rank: index} | {other: index.iota(other) for other in others if other not in batch}
    source = _cropped(at_least_1d(source), index, range(x.rank)) if isinstance(source, Value) else source
    return (
        _Addressing(x, indices, 0, batch)
        .scatter(source, _COMBINERS[reduce] if reduce else "replace")
        .reshape(out.shape)
    )


RULES["scatter_add"] = lambda out, x, dim, index, source: _scatter(out, x, dim, index, source, "add")


@rule("scatter_reduce")
def _scatter_reduce(
    out: Value, x: Value, dim: int, index: Value, source: Value, reduce: str, include_self: bool = True
) -> Value:
    start = x if include_self else _scatter(out, x, dim, index, identity(_COMBINERS[reduce], x.dtype))
    result = _scatter(out, start, dim, index, source, reduce)
    if reduce != "mean":
        return result
    counts = _scatter(out, x.full(include_self), dim, index, 1, "add").maximum(1)
    return RULES["div"](out, result, counts, None if x.dtype.is_floating_point else "floor")
