"""Ops that make tensors, and views and copies that rearrange them."""

from collections.abc import Sequence
from typing import Any

import torch

from waferc._torch.rules.indexing import take
from waferc._torch.rules.table import INVERSES, RULES, dims_of, inverse, rule
from waferc._torch.sizes import Size, is_static
from waferc._torch.writer import Value, array, working

_RESHAPES = """view _unsafe_view _reshape_alias squeeze unsqueeze alias detach prims::reshape prims::squeeze
    prims::view_of prims::split_dim prims::collapse_view prims::collapse"""
rule(_RESHAPES)(lambda out, x, *_: x.reshape(out.shape))
inverse(_RESHAPES)(lambda old, new, *_: new.reshape(old.shape))

rule("clone _to_copy lift_fresh_copy prims::clone prims::convert_element_type prims::device_put prims::copy_strided")(
    lambda out, x, *_, **__: x
)
rule("expand")(lambda out, x, *_, **__: x.expand(out.shape))
rule("prims::broadcast_in_dim")(lambda out, x, shape, dims: x.broadcast(out.shape, dims))
rule("copy fill prims::fill full full_like")(lambda out, _, value, *__, **___: out.fitted(value))
rule("new_full")(lambda out, _, size, value, **__: out.full(value))
rule("scalar_tensor prims::scalar_tensor")(lambda out, value, **_: out.full(value))
rule("ones ones_like new_ones")(lambda out, *_, **__: out.full(1))
rule("""zero zeros zeros_like new_zeros empty empty_like empty_strided empty_permuted new_empty new_empty_strided
    prims::empty_strided prims::empty_permuted""")(lambda out, *_, **__: out.full(0))


@rule("prims::iota")
def _steps(out: Value, *_: Any, start: Any = 0, step: Any = 1, **__: Any) -> Value:
    values = out.iota(0).to(working(out.dtype))
    values = values if is_static(step) and step == 1 else values * step
    return values if is_static(start) and start == 0 else values + start


RULES["arange.default"] = lambda out, *_, **__: _steps(out)
rule("arange.start arange.start_step")(lambda out, start, end, step=1, **_: _steps(out, start=start, step=step))


def _permutation(names: str, order_of: Any) -> None:
    rule(names)(lambda out, x, *args: x.permute(order_of(x.rank, *args)))
    inverse(names)(
        lambda old, new, *args: new.permute(sorted(range(old.rank), key=order_of(old.rank, *args).__getitem__))
    )


def _swap(rank: int, first: int = 0, second: int = -1) -> list[int]:
    order = list(range(rank))
    if rank:
        order[first], order[second] = order[second], order[first]
    return order


_permutation("permute prims::transpose", lambda rank, dims: [dim % rank for dim in dims])
_permutation("t transpose", _swap)


def _start(start: Size, size: Size) -> Size:
    start = 0 if start is None else start + size if start < 0 else start
    return 0 if start < 0 else size if start > size else start


@rule("slice")
def _slice(out: Value, x: Value, dim: int = 0, start: Size = None, end: Size = None, step: Size = 1) -> Value:
    return x.narrow(dim % x.rank, _start(start, x.shape[dim]), out.shape[dim], int(step))


@inverse("slice")
def _put_slice(old: Value, new: Value, dim: int = 0, start: Size = None, end: Size = None, step: Size = 1) -> Value:
    dim, start = dim % old.rank, _start(start, old.shape[dim])
    if new.has_shape(old.shape):
        return new
    if step > 1:
        after = int(old.shape[dim] - start - max((new.shape[dim] - 1) * step + 1, 0))
        widths = {dim: (int(start), after, int(step) - 1)}
        return new.pad(widths, 0).where(new.typed(torch.bool).full(True).pad(widths, False), old)
    if is_static(new.shape[dim]):
        return old.overwritten(dim, start, new)
    room = old.resized(dim, old.bounds[dim] + new.bounds[dim]).full(0)
    placed, places = room.overwritten(dim, start, new).narrow(dim, 0, old.shape[dim]), old.iota(dim)
    return placed.where((places >= start) & (places < start + new.shape[dim]), old)


@rule("select")
def _select(out: Value, x: Value, dim: int, index: Size) -> Value:
    return x.narrow(dim % x.rank, _start(index, x.shape[dim]), 1).reshape(out.shape)


@inverse("select")
def _put_row(old: Value, new: Value, dim: int, index: Size) -> Value:
    return _put_slice(old, new.reshape(old.resized(dim % old.rank, 1).shape), dim, index)


RULES["slice_scatter"] = lambda out, x, part, *args, **kwargs: _put_slice(x, part.to(x.dtype), *args, **kwargs)
RULES["select_scatter"] = lambda out, x, row, dim, index: _put_row(x, row.to(x.dtype), dim, index)


def strided(out: Value, storage: Value, strides: Sequence[Size], offset: Size) -> Value:
    """The elements of a vector at these strides."""
    places = out.typed(torch.int32).full(int(offset))
    for dim, stride in enumerate(strides):
        places += out.iota(dim) * int(stride)
    return take(storage, 0, places)


@rule("diagonal")
def _diagonal(out: Value, x: Value, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Value:
    dims, (height, width) = [dim1 % x.rank, dim2 % x.rank], (int(x.shape[dim1]), int(x.shape[dim2]))
    rows = x.permute([*(dim for dim in range(x.rank) if dim not in dims), *dims])
    start = min(offset if offset >= 0 else -offset * width, height * width)
    return rows.reshape([*out.shape[:-1], height * width]).narrow(out.rank - 1, start, out.shape[-1], width + 1)


@rule("unfold")
def _unfold(out: Value, x: Value, dimension: int, size: int, step: int) -> Value:
    if not x.rank:
        return x.expand(out.shape)
    dim = dimension % x.rank
    windows = out.shaped([out.shape[dim], size])
    return take(x, dim, windows.iota(0) * step + windows.iota(1)).moved(dim + 1, x.rank)


@rule("view.dtype prims::view_element_type")
def _bitcast(out: Value, x: Value, *_: Any) -> Value:
    # A bool is a byte.
    x, like = (
        x.to(torch.uint8) if x.dtype == torch.bool else x,
        out.typed(torch.uint8) if out.dtype == torch.bool else out,
    )
    wide, narrow = sorted([x.dtype.itemsize, like.dtype.itemsize], reverse=True)
    if x.dtype.itemsize > narrow:
        return like.shaped([*x.shape, wide // narrow]).of("bitcast_convert", x).reshape(out.shape).to(out.dtype)
    return like.of("bitcast_convert", x.reshape([*out.shape, wide // narrow]) if wide > narrow else x).to(out.dtype)


@rule("view_as_real")
def _parts(out: Value, x: Value) -> Value:
    parts = [x.typed(out.dtype).of(part, x).reshape([*x.shape, 1]) for part in ("real", "imag")]
    return out.concatenate(parts, x.rank)


@rule("view_as_complex")
def _paired(out: Value, x: Value) -> Value:
    return out.of("complex", *(x.narrow(out.rank, part, 1).reshape(out.shape) for part in (0, 1)))


INVERSES.update({"view.dtype": _bitcast, "view_as_real": _paired, "view_as_complex": _parts})
INVERSES["_conj"] = lambda old, new: new.apply("chlo.conj")
RULES["_neg_view"] = INVERSES["_neg_view"] = lambda _, x: x.apply("negate")


@rule("cat prims::cat")
def _concatenate(out: Value, tensors: Sequence[Value], dim: int = 0) -> Value:
    parts = [part.to(out.dtype) for part in tensors if 0 not in part.bounds]
    return out.concatenate(parts, dim % out.rank)


@rule("flip prims::rev")
def _flip(out: Value, x: Value, dims: Sequence[int]) -> Value:
    for dim in dims_of(x, dims) if dims else ():
        if is_static(x.shape[dim]):
            x = x.of("reverse", x, dimensions=array([dim]))
        else:
            x = take(x, dim, x.shaped([x.shape[dim]]).iota(0) * -1 + (x.shape[dim] - 1))
    return x


@rule("repeat")
def _repeat(out: Value, x: Value, repeats: Sequence[Size]) -> Value:
    sizes = [1] * (out.rank - x.rank) + list(x.shape)
    copies = [size for pair in zip(repeats, sizes, strict=True) for size in pair]
    return x.broadcast(copies, range(2 * (out.rank - x.rank) + 1, 2 * out.rank, 2)).reshape(out.shape)


@rule("constant_pad_nd")
def _pad(out: Value, x: Value, pad: Sequence[Size], value: Any = 0) -> Value:
    widths = {x.rank - 1 - at // 2: (int(pad[at]), int(pad[at + 1]), 0) for at in range(0, len(pad), 2)}
    for size in (size for dim in widths for size in (x.shape[dim], out.shape[dim])):
        x.writer.sizes.require_plain(size)
    return x.masked(widths, value).pad(widths, value, out)
