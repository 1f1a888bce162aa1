"""Writes StableHLO in its generic form. Shapes are PyTorch's own, and the text has their bounds: see `sizes`."""

import functools
import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import torch

from waferc._mlir import quoted
from waferc._torch.arrays import name_of, numpy_type, to_numpy
from waferc._torch.sizes import Size, Sizes, expression, is_static

_ELEMENTS = {
    **{f"{sign}int{bits}": f"{sign}i{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{f"float{bits}": f"f{bits}" for bits in (16, 32, 64)},
    **{f"float8_{name}": f"f8{name.upper()}" for name in ("e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz", "e8m0fnu")},
    **{"bool": "i1", "bfloat16": "bf16", "complex64": "complex<f32>", "complex128": "complex<f64>"},
}


class UnsupportedError(Exception):
    """Its message continues a sentence that opens with the op's name."""


def array(values: Iterable[int]) -> str:
    listed = ", ".join(map(str, values))
    return f"array<i64: {listed}>" if listed else "array<i64>"


def edges(pairs: Sequence[tuple[int, int]]) -> str:
    return f"dense<{[list(pair) for pair in pairs]}> : tensor<{len(pairs)}x2xi64>"


def working(dtype: torch.dtype) -> torch.dtype:
    """The type in which PyTorch computes a formula, before it rounds once."""
    return torch.float32 if dtype.is_floating_point and dtype.itemsize < 4 else dtype


def identity(op: str, dtype: torch.dtype) -> Any:
    if op in ("add", "or", "multiply", "and") or dtype == torch.bool:
        return op in ("multiply", "and", "minimum")
    if dtype.is_floating_point:
        return math.inf if op == "minimum" else -math.inf
    return torch.iinfo(dtype).max if op == "minimum" else torch.iinfo(dtype).min


@dataclass(eq=False)
class Argument:
    value: "Value"
    name: str
    is_weight: bool = False
    #: The position of the result that takes its place.
    donated: int | None = None


class Writer:
    def __init__(self, bounds: Mapping[Any, int]) -> None:
        self.sizes = Sizes(bounds)
        self.arguments: list[Argument] = []
        #: The arguments that hold symbolic numbers, by SymPy's expression and their type.
        self.numbers: dict[tuple[Any, torch.dtype], Argument] = {}
        #: The state of the generator of random numbers, once an op has drawn any.
        self.generator: Value | None = None
        #: The file, line and module that ops now come from.
        self.place: tuple[str, int, str] | None = None
        self._lines: list[str] = []
        self._places: dict[tuple[str, int, str], int] = {}
        self._count = self.depth = 0

    def like(self, dtype: torch.dtype, shape: Sequence[Size] = ()) -> "Value":
        """A type, as a value that nothing defines."""
        return Value(self, "", dtype, tuple(shape))

    def _named(self, like: "Value") -> "Value":
        self._count += 1
        return Value(self, f"%{self._count}", like.dtype, like.shape)

    def argument(self, like: "Value", name: str, is_weight: bool = False) -> "Value":
        for size in like.shape:
            self.sizes.require_plain(size)
        self.arguments.append(Argument(self._named(like), name, is_weight))
        return self.arguments[-1].value

    def number(self, number: Any, dtype: torch.dtype) -> "Value":
        """A SymPy expression, whose value each call brings."""
        if (number, dtype) not in self.numbers:
            self.argument(self.like(dtype), f"size{len(self.numbers)}")
            self.numbers[number, dtype] = self.arguments[-1]
        return self.numbers[number, dtype].value

    def ops(
        self, name: str, operands: Sequence["Value"], results: Sequence["Value"], *regions: str, **attributes: object
    ) -> list["Value"]:
        results = [self._named(like) for like in results]
        text = f'"{name if "." in name else "stablehlo." + name}"({", ".join(it.name for it in operands)})'
        text += f" ({', '.join(regions)})" if regions else ""
        text += " {" + ", ".join(f"{key} = {value}" for key, value in attributes.items()) + "}" if attributes else ""
        text += f" : ({', '.join(it.type for it in operands)}) -> ({', '.join(it.type for it in results)})"
        text += f" loc(#loc{self._places.setdefault(self.place, len(self._places))})" if self.place else ""
        self._lines.append(f"{', '.join(it.name for it in results)} = {text}" if results else text)
        return results

    def region(self, takes: Sequence["Value"], body: Callable[..., Sequence["Value"]]) -> str:
        outer, self._lines, params = self._lines, [], [self._named(like) for like in takes]
        self.depth += 1
        self.ops("return", body(*params), [])
        self.depth -= 1
        inner, self._lines = self._lines, outer
        label = f"^bb0({', '.join(f'{it.name}: {it.type}' for it in params)}):" if params else ""
        return "\n    ".join(["{" + label, *inner]) + "\n  }"

    def combiner(self, op: str, dtype: torch.dtype) -> str:
        """The region of a reduction or a scatter. "replace" takes the later operand."""
        return self.region([self.like(dtype)] * 2, lambda a, b: [b if op == "replace" else a.apply(op, b)])

    def constant(self, values: Any, dtype: torch.dtype) -> "Value":
        data = np.asarray(to_numpy(values))
        like = self.like(dtype, data.shape)
        if data.size == 0:
            return like.full(0)
        with np.errstate(over="ignore", invalid="ignore"):
            data = data.astype(numpy_type(dtype), copy=False)
        literal = str(data.ravel().tolist()).lower() if dtype == torch.bool else f'"0x{data.tobytes().hex()}"'
        return like.of("constant", value=f"dense<{literal}> : {like.type}")

    def fix(self, argument: Argument, values: Any) -> None:
        """Makes a constant of an argument."""
        self.arguments.remove(argument)
        later, self._lines, self.place = self._lines, [], None
        self.constant(values, argument.value.dtype)
        self._lines[-1] = f"{argument.value.name} = {self._lines[-1].partition(' = ')[2]}"
        self._lines += later

    def module(self, name: str, results: Sequence["Value"]) -> str:
        def param(it: Argument) -> str:
            notes = [f"waferc.name = {quoted(it.name)}", *["waferc.weight"] * it.is_weight]
            notes += [] if it.donated is None else [f"tf.aliasing_output = {it.donated} : i32"]
            return f"{it.value.name}: {it.value.type} {{{', '.join(notes)}}}"

        def location(file: str, line: int, module: str) -> str:
            frame = f"{quoted(file)}:{line}:0"
            return f"{quoted('module ' + module)}({frame})" if module else frame

        for size in (size for result in results for size in result.shape):
            self.sizes.require_plain(size)
        self.place = None
        self.ops("func.return", results, [])
        signature = f"({', '.join(map(param, self.arguments))}) -> ({', '.join(it.type for it in results)})"
        places = "".join(f"#loc{number} = loc({location(*place)})\n" for place, number in self._places.items())
        body = "\n  ".join(self._lines)
        return f"module @{quoted(name)} {{ func.func @main{signature} {{\n  {body}\n}} }}\n{places}"


def _binary(op: str, is_reflected: bool = False) -> Callable[["Value", Any], "Value"]:
    def method(self: "Value", other: Any) -> "Value":
        left, right = self.beside(other)
        return right.apply(op, left) if is_reflected else left.apply(op, right)

    return method


def _comparison(direction: str) -> Callable[["Value", Any], "Value"]:
    def method(self: "Value", other: Any) -> "Value":
        left, right = self.beside(other)
        order = f"#stablehlo<comparison_direction {direction}>"
        return left.typed(torch.bool).of("compare", left, right, comparison_direction=order)

    return method


@dataclass(frozen=True, eq=False)
class Value:
    """A tensor of the program. Its operators broadcast as PyTorch's do, and keep the type of the value."""

    writer: Writer
    name: str
    dtype: torch.dtype
    shape: tuple[Size, ...]
    #: What it is a reshape of.
    source: "Value | None" = field(default=None)

    @property
    def rank(self) -> int:
        return len(self.shape)

    @functools.cached_property
    def bounds(self) -> list[int]:
        return [self.writer.sizes.bound(size) for size in self.shape]

    @functools.cached_property
    def type(self) -> str:
        if name_of(self.dtype) not in _ELEMENTS:
            raise UnsupportedError(f"has a tensor of {self.dtype}, which is not supported")
        return f"tensor<{''.join(f'{size}x' for size in self.bounds)}{_ELEMENTS[name_of(self.dtype)]}>"

    def typed(self, dtype: torch.dtype) -> "Value":
        return self.writer.like(dtype, self.shape)

    def shaped(self, shape: Sequence[Size]) -> "Value":
        return self.writer.like(self.dtype, shape)

    def resized(self, dim: int, size: Size) -> "Value":
        return self.shaped([*self.shape[:dim], size, *self.shape[dim + 1 :]])

    def has_shape(self, shape: Sequence[Size]) -> bool:
        return list(map(expression, self.shape)) == list(map(expression, shape))

    def of(self, name: str, *operands: "Value", region: str = "", **attributes: object) -> "Value":
        """The result of an op, which has this type."""
        return self.writer.ops(name, operands, [self], *[region] * bool(region), **attributes)[0]

    def apply(self, name: str, *others: "Value") -> "Value":
        return self.of(name, self, *others)

    def full(self, number: Any) -> "Value":
        if is_static(number):
            return self.writer.constant(expression(number), self.dtype).expand(self.shape)
        return self.writer.number(expression(number), self.dtype).expand(self.shape)

    def fitted(self, operand: Any) -> "Value":
        """A value or a number, in this type and shape."""
        return operand.to(self.dtype).expand(self.shape) if isinstance(operand, Value) else self.full(operand)

    def iota(self, dim: int) -> "Value":
        self.writer.sizes.require_plain(self.shape[dim])
        return self.typed(torch.int32).of("iota", iota_dimension=dim)

    def beside(self, other: Any) -> tuple["Value", "Value"]:
        like = self.shaped(common_shape(self, other)) if isinstance(other, Value) else self
        return like.fitted(self), like.fitted(other)

    __add__ = __radd__ = _binary("add")
    __mul__ = __rmul__ = _binary("multiply")
    __sub__, __rsub__ = _binary("subtract"), _binary("subtract", True)
    __truediv__, __rtruediv__ = _binary("divide"), _binary("divide", True)
    __and__, __or__, __xor__, __mod__ = _binary("and"), _binary("or"), _binary("xor"), _binary("remainder")
    __lt__, __le__, __gt__, __ge__ = _comparison("LT"), _comparison("LE"), _comparison("GT"), _comparison("GE")
    eq, ne = _comparison("EQ"), _comparison("NE")
    maximum, minimum = _binary("maximum"), _binary("minimum")

    def __invert__(self) -> "Value":
        return self.apply("not")

    def where(self, condition: "Value", otherwise: Any) -> "Value":
        """This where the condition holds."""
        like = self.shaped(common_shape(self, condition))
        return like.of("select", condition.expand(like.shape), like.fitted(self), like.fitted(otherwise))

    def to(self, dtype: torch.dtype) -> "Value":
        return self if dtype == self.dtype else self.typed(dtype).of("convert", self)

    def broadcast(self, shape: Sequence[Size], dims: Sequence[int]) -> "Value":
        if self.has_shape(shape) and list(dims) == list(range(self.rank)):
            return self
        return self.shaped(shape).of("broadcast_in_dim", self, broadcast_dimensions=array(dims))

    def expand(self, shape: Sequence[Size]) -> "Value":
        return self.broadcast(shape, range(len(shape) - self.rank, len(shape)))

    def reshape(self, shape: Sequence[Size]) -> "Value":
        source = self.source or self
        if self.has_shape(shape) or source.has_shape(shape):
            return self if self.has_shape(shape) else source
        self.writer.sizes.reshape(source.shape, shape)
        return replace(self.shaped(shape).of("reshape", source), source=source)

    def permute(self, order: Sequence[int]) -> "Value":
        if list(order) == list(range(self.rank)):
            return self
        return self.shaped([self.shape[dim] for dim in order]).of("transpose", self, permutation=array(order))

    def moved(self, dim: int, to: int) -> "Value":
        order = [other for other in range(self.rank) if other != dim]
        order.insert(to, dim)
        return self.permute(order)

    def pad(self, widths: Mapping[int, tuple[int, int, int]], fill: Any, like: "Value | None" = None) -> "Value":
        """Adds so many elements before, after and between those of some dimensions, padding included."""
        low, high, inner = ([widths.get(dim, (0, 0, 0))[part] for dim in range(self.rank)] for part in range(3))
        shape = [
            low[dim] + high[dim] + size + max(size - 1, 0) * inner[dim] if dim in widths else self.shape[dim]
            for dim, size in enumerate(self.bounds)
        ]
        amounts = {"edge_padding_low": array(low), "edge_padding_high": array(high), "interior_padding": array(inner)}
        return (like or self.shaped(shape)).of("pad", self, self.shaped([]).full(fill), **amounts)

    def _corner(self, dim: int, start: Size) -> list["Value"]:
        index = self.writer.like(torch.int32)
        return [index.full(start if other == dim else 0) for other in range(self.rank)]

    def narrow(self, dim: int, start: Size, length: Size, step: int = 1) -> "Value":
        like, source = self.resized(dim, length), self
        if like.has_shape(self.shape):
            return self
        for size in self.shape[dim], length:
            self.writer.sizes.require_plain(size)
        if is_static(start) or step > 1:
            starts = [int(start) if other == dim else 0 for other in range(self.rank)]
            limits = [*like.bounds]
            limits[dim] = starts[dim] + max((like.bounds[dim] - 1) * step + 1, 0)
            if limits[dim] > self.bounds[dim]:
                source = self.pad({dim: (0, limits[dim] - self.bounds[dim], 0)}, 0)
            steps = array(step if other == dim else 1 for other in range(self.rank))
            return like.of("slice", source, start_indices=array(starts), limit_indices=array(limits), strides=steps)
        # A start is clamped unless the slice's padding lies inside too.
        source = self if is_static(length) else self.pad({dim: (0, like.bounds[dim], 0)}, 0)
        return like.of("dynamic_slice", source, *self._corner(dim, start), slice_sizes=array(like.bounds))

    def overwritten(self, dim: int, start: Size, part: "Value") -> "Value":
        """With `part`, and its padding, from a position on."""
        for size in self.shape[dim], part.shape[dim]:
            self.writer.sizes.require_plain(size)
        return self.apply("dynamic_update_slice", part, *self._corner(dim, start))

    def concatenate(self, parts: Sequence["Value"], dim: int) -> "Value":
        """The result has this type."""
        if all(is_static(part.shape[dim]) for part in parts):
            return parts[0] if len(parts) == 1 else self.of("concatenate", *parts, dimension=dim)
        self.writer.sizes.require_plain(parts[0].shape[dim])
        whole, end = parts[0].pad({dim: (0, self.bounds[dim] - parts[0].bounds[dim], 0)}, 0, self), parts[0].shape[dim]
        for part in parts[1:]:
            whole, end = whole.overwritten(dim, end, part), end + part.shape[dim]
        return whole

    def masked(self, dims: Iterable[int], fill: Any) -> "Value":
        """With `fill` in the padding of some dimensions."""
        sizes, conditions = self.writer.sizes, []
        for dim in (dim for dim in dims if not is_static(self.shape[dim])):
            places = self.writer.like(torch.int32, [self.shape[dim]]).of("iota", iota_dimension=0)
            digits, stride = sizes.digits(self.shape[dim]), self.bounds[dim]
            for at, digit in enumerate(digits):
                stride //= sizes.bound_of(digit)
                if not isinstance(digit, int):
                    own = places / stride if stride > 1 else places
                    is_real = (own % sizes.bound_of(digit) if at else own) < self.writer.number(digit, torch.int32)
                    conditions.append(is_real.broadcast(self.shape, [dim]))
        return self.where(functools.reduce(operator.and_, conditions), fill) if conditions else self

    def reduce(self, op: str, dims: Sequence[int], keeps: bool = False) -> "Value":
        start, kept = identity(op, self.dtype), [dim for dim in range(self.rank) if dim not in dims]
        if not dims:
            return self
        operands, region = (self.masked(dims, start), self.shaped([]).full(start)), self.writer.combiner(op, self.dtype)
        result = self.shaped([self.shape[dim] for dim in kept])
        result = result.of("reduce", *operands, region=region, dimensions=array(sorted(dims)))
        return result.reshape([size if dim in kept else 1 for dim, size in enumerate(self.shape)]) if keeps else result


def common_shape(*values: Value) -> list[Size]:
    shape: list[Size] = [1] * max(value.rank for value in values)
    for value in values:
        for dim, size in enumerate(value.shape, len(shape) - value.rank):
            shape[dim] = shape[dim] if is_static(size) and size == 1 else size
    return shape


def contract(equation: str, left: Value, right: Value, dtype: torch.dtype) -> Value:
    """As `einsum`, where no label is repeated in a term, and each is in two of the three."""
    first, second, kept = equation.replace("->", ",").split(",")
    batch, summed = ([it for it in first if it in second and (it in kept) == is_kept] for is_kept in (True, False))
    order = [*batch, *(it for it in first if it not in second), *(it for it in second if it not in first)]
    sizes = dict(zip(first + second, left.shape + right.shape, strict=True))
    numbers = ", ".join(
        f"{side}_{role}_dimensions = {[term.index(it) for it in labels]}"
        for role, labels in (("batching", batch), ("contracting", summed))
        for side, term in (("lhs", first), ("rhs", second))
    )
    operands = (value.masked(map(term.index, summed), 0) for value, term in ((left, first), (right, second)))
    result = left.writer.like(dtype, [sizes[it] for it in order])
    result = result.of("dot_general", *operands, dot_dimension_numbers=f"#stablehlo.dot<{numbers}>")
    return result.permute([order.index(it) for it in kept])
