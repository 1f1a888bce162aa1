"""Random ONNX nodes of opset 21, for onnx_differential.py.

Where onnxruntime is known to contradict the specification or PyTorch, a comment says so and the case is not drawn.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass
class Constant:
    """An operand that the model stores."""

    array: np.ndarray


@dataclass
class Node:
    op: str
    operands: list[np.ndarray | Constant | None]
    attributes: dict[str, Any] = field(default_factory=dict)
    results: int = 1

    def __str__(self) -> str:
        def show(operand: np.ndarray | Constant | None) -> str:
            if isinstance(operand, Constant):
                return str(operand.array.tolist())
            return "none" if operand is None else f"{operand.dtype}{list(operand.shape)}"

        return f"{self.op}({', '.join(map(show, self.operands))}) {self.attributes}"


def integers(values: Any) -> Constant:
    return Constant(np.array(values, np.int64))


def floats(values: Any) -> Constant:
    return Constant(np.array(values, np.float32))


class Draw(random.Random):
    def flag(self) -> int:
        return self.randint(0, 1)

    def ints(self, count: int, least: int, most: int) -> list[int]:
        return [self.randint(least, most) for _ in range(count)]

    def shape(self, least_rank: int = 1, most_rank: int = 4) -> list[int]:
        return self.ints(self.randint(least_rank, most_rank), 1, 5)

    def axis(self, shape: Sequence[int]) -> int:
        return self.randrange(-len(shape), len(shape))

    def axes(self, shape: Sequence[int]) -> list[int]:
        axes = self.sample(range(len(shape)), self.randint(1, len(shape)))
        return [axis - len(shape) * self.flag() for axis in axes]

    def array(self, shape: Sequence[int], element: Callable[[], float], dtype: Any) -> np.ndarray:
        return np.array([element() for _ in range(int(np.prod(shape)))], dtype).reshape(shape)

    def real(self, shape: Sequence[int], reach: float = 2) -> np.ndarray:
        return self.array(shape, lambda: self.uniform(-reach, reach), np.float32)

    def among(self, shape: Sequence[int], values: Sequence[float], dtype: Any = np.float32) -> np.ndarray:
        return self.array(shape, lambda: self.choice(values), dtype)

    def numbers(self, shape: Sequence[int]) -> np.ndarray:
        """Floats or integers."""
        dtype = self.choice([np.float32, np.float32, np.int32, np.int64])
        return self.real(shape) if dtype is np.float32 else self.among(shape, range(-9, 10), dtype)


def resize(draw: Draw) -> Node:
    mode, sizes = draw.choice(["nearest", "nearest", "linear", "cubic"]), [draw.randint(1, 12), draw.randint(1, 30)]
    transforms = ["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"]
    transform = draw.choice([*transforms, "tf_crop_and_resize"])
    attributes: dict[str, Any] = {"mode": mode, "coordinate_transformation_mode": transform}
    if mode == "nearest":
        attributes["nearest_mode"] = draw.choice(["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"])
    else:
        attributes["antialias"] = draw.flag()
    if mode == "cubic" or attributes.get("antialias"):
        attributes |= {"exclude_outside": draw.flag(), "cubic_coeff_a": draw.choice([-0.75, -0.5])}
    outer = [] if draw.flag() else [1, 2]
    if not outer:
        attributes["axes"] = [2, 3]
    region = None
    if transform == "tf_crop_and_resize":
        starts, ends = ([draw.choice(edges) for _ in sizes] for edges in ([-0.2, 0, 0.1, 0.4], [0.6, 0.9, 1, 1.3]))
        region = floats([0] * len(outer) + starts + [1] * len(outer) + ends)
        attributes["extrapolation_value"] = draw.choice([0.0, 7.0])
    x = draw.real([1, 2, *sizes])
    scales = [draw.choice([1 / 3, 0.5, 0.6, 2 / 3, 0.7, 0.9, 1, 1.1, 1.2, 1.5, 1.7, 2, 2.2, 3]) for _ in sizes]
    wanted = [draw.randint(1, 14), draw.randint(1, 60)]
    # onnxruntime does not always crop a dimension that keeps its size.
    if region and any(size in (to, int(size * by + 1e-3)) for size, to, by in zip(sizes, wanted, scales, strict=True)):
        return resize(draw)
    if draw.flag():
        return Node("Resize", [x, region, floats([1] * len(outer) + scales)], attributes)
    if not outer and not region:
        attributes["keep_aspect_ratio_policy"] = draw.choice(["stretch", "stretch", "not_larger"])
    return Node("Resize", [x, region, None, integers(outer + wanted)], attributes)


def window(draw: Draw) -> tuple[list[int], dict[str, Any]]:
    """The spatial sizes of an input, and the attributes of a window that fits in it."""
    rank = draw.choice([1, 2, 2, 3])
    kernel, padding = draw.ints(rank, 1, 3), draw.choice(["NOTSET"] * 3 + ["VALID", "SAME_UPPER", "SAME_LOWER"])
    attributes = {"kernel_shape": kernel, "strides": draw.ints(rank, 1, 3), "auto_pad": padding}
    if padding == "NOTSET":
        attributes["pads"] = [draw.randrange(size) for size in kernel * 2]
    # onnxruntime leaves dilations out of the padding that SAME asks for.
    dilations = draw.ints(rank, 1, 1 if padding.startswith("SAME") else 2)
    sizes = [(size - 1) * gap + draw.randint(1, 9 // rank) for size, gap in zip(kernel, dilations, strict=True)]
    return sizes, attributes | {"dilations": dilations}


def convolution(draw: Draw) -> Node:
    (sizes, attributes), (batch, groups, inputs, outputs) = window(draw), draw.ints(4, 1, 2)
    x, kernel = draw.real([batch, groups * inputs, *sizes]), [groups * outputs, inputs, *attributes["kernel_shape"]]
    bias = draw.real([groups * outputs]) if draw.flag() else None
    return Node("Conv", [x, draw.real(kernel), bias], attributes | {"group": groups})


def transposed_convolution(draw: Draw) -> Node:
    (sizes, attributes), (groups, inputs, outputs) = window(draw), draw.ints(3, 1, 2)
    sizes = [min(size, 9 // len(sizes)) for size in sizes]
    if draw.flag():
        attributes["output_padding"] = [draw.randrange(stride) for stride in attributes["strides"]]
    if draw.flag():
        steps = zip(sizes, attributes["strides"], attributes["kernel_shape"], attributes["dilations"], strict=True)
        reach = [((size - 1) * stride + (kernel - 1) * gap + 1, stride) for size, stride, kernel, gap in steps]
        attributes["output_shape"] = [max(1, full + draw.randint(-3, stride - 1)) for full, stride in reach]
    x, kernel = draw.real([1, groups * inputs, *sizes]), [groups * inputs, outputs, *attributes["kernel_shape"]]
    bias = draw.real([groups * outputs]) if draw.flag() else None
    return Node("ConvTranspose", [x, draw.real(kernel), bias], attributes | {"group": groups})


def pool(draw: Draw) -> Node:
    (sizes, attributes), op = window(draw), draw.choice(["MaxPool", "AveragePool", "LpPool"])
    own = {
        "MaxPool": {"storage_order": draw.flag()},
        "AveragePool": {"count_include_pad": draw.flag()},
        "LpPool": {"p": draw.randint(1, 3)},
    }
    if attributes["auto_pad"].startswith("SAME"):
        # Where windows skip elements, onnxruntime's pools pad by a negative amount, and so start late.
        attributes["strides"] = list(map(min, attributes["strides"], attributes["kernel_shape"]))
    attributes |= own[op] | {"ceil_mode": draw.flag()}
    return Node(op, [draw.real([draw.randint(1, 2), 2, *sizes])], attributes, 1 + draw.flag() * (op == "MaxPool"))


def pad(draw: Draw) -> Node:
    shape, mode = draw.shape(), draw.choice(["constant", "reflect", "edge", "wrap"])
    x, axes = draw.numbers(shape), draw.axes(shape)
    edges = [draw.randint(-((shape[axis] - 1) // 2), 3) for axis in axes * 2]
    fill = Constant(np.array(3, x.dtype)) if mode == "constant" and draw.flag() else None
    return Node("Pad", [x, integers(edges), fill, integers(axes)], {"mode": mode})


def slice_(draw: Draw) -> Node:
    shape = draw.shape()
    axes, bounds = draw.axes(shape), [*range(-7, 8), -(2**63), 2**62]
    starts, ends, steps = ([draw.choice(among) for _ in axes] for among in (bounds, bounds, [-3, -2, -1, 1, 1, 2, 9]))
    return Node("Slice", [draw.numbers(shape), *map(integers, (starts, ends, axes, steps))])


def reduction(draw: Draw) -> Node:
    shape = draw.shape()
    op = draw.choice(["L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare"])
    x = abs(draw.real(shape)) if "Log" in op else draw.real(shape) if op == "Prod" else draw.numbers(shape)
    axes = integers(draw.axes(shape) if draw.randrange(4) else [])
    return Node(f"Reduce{op}", [x, axes], {"keepdims": draw.flag(), "noop_with_empty_axes": draw.flag()})


def selection(draw: Draw) -> Node:
    shape = draw.shape(1, 3) if draw.randrange(4) else [2, 140]
    values, axis = [-np.inf, -1, -0.0, 0.0, 0.0, 2, np.inf], draw.axis(shape)
    if draw.flag():
        attributes = {"axis": axis, "largest": draw.flag()}
        count = integers([draw.randint(1, min(shape[axis], 4))])
        return Node("TopK", [draw.among(shape, [*values, np.nan, -np.nan]), count], attributes, 2)
    # These draw no NaN, which onnxruntime passes over unless it comes first, and PyTorch picks.
    attributes = {"axis": axis, "keepdims": draw.flag(), "select_last_index": draw.flag()}
    return Node(draw.choice(["ArgMax", "ArgMin"]), [draw.among(shape, values)], attributes)


def power(draw: Draw) -> Node:
    base, exponent = (draw.choice([np.int32, np.int64, np.float32]) for _ in range(2))
    if base is np.float32:
        return Node("Pow", [draw.real([8]), draw.among([8], range(-3, 6), exponent)])
    exponents = [0, 1, 2, 3, 4, -1, -2] + [0.5, 0.25, 1.5, 2.75, -0.5] * 2 * (exponent is np.float32)
    y = draw.among(draw.choice([[8], []]), exponents, exponent)
    # onnxruntime computes in f64, which holds powers up to 2^53.
    most = int((2**31 - 1 if base is np.int32 else 2**44) ** (1 / max(1, y.max())))
    x = draw.array([8], lambda: draw.choice([draw.randint(1, most), draw.randint(1, int(most**0.5)) ** 2, 1]), base)
    sign = draw.among([8], [1, -1] if (y % 1 == 0).all() else [1], base)
    return Node("Pow", [x * sign, Constant(y) if draw.flag() else y])


def arithmetic(draw: Draw) -> Node:
    shape, op = draw.shape(), draw.choice(["Div", "Mod", "Max", "Min", "Sub", "Less", "Equal"])
    x = draw.numbers(shape)
    stretched = [draw.choice([size, 1]) for size in shape[draw.randint(0, len(shape)) :]]
    attributes = {"fmod": int(x.dtype.kind == "f") or draw.flag()} if op == "Mod" else {}
    return Node(op, [x, draw.among(stretched, [-4, -3, -1, 2, 5], x.dtype)], attributes)


def indexing(draw: Draw) -> Node:
    shape, op = draw.shape(1, 3), draw.choice(["Gather", "GatherElements", "ScatterElements", "OneHot"])
    x, axis = draw.numbers(shape), draw.axis(shape)
    index_shape = draw.shape(0, 2) if op in ("Gather", "OneHot") else [draw.randint(1, size) for size in shape]
    indices = draw.among(index_shape, range(-shape[axis], shape[axis]), np.int64)
    if op == "OneHot":
        return Node(op, [indices, integers(3), floats([-1, 5])], {"axis": draw.axis([*index_shape, 3])})
    if op == "ScatterElements":
        attributes = {"axis": axis, "reduction": draw.choice(["add", "mul", "max", "min"])}
        return Node(op, [x, indices, draw.among(index_shape, range(-3, 4), x.dtype)], attributes)
    return Node(op, [x, indices], {"axis": axis})


def along_an_axis(draw: Draw) -> Node:
    shape, op = draw.shape(2), draw.choice(["Softmax", "LogSoftmax", "Hardmax", "Flatten", "CumSum", "Trilu", "Split"])
    x, axis = draw.real(shape), draw.axis(shape)
    if op == "CumSum":
        return Node(op, [draw.numbers(shape), integers(axis)], {"exclusive": draw.flag(), "reverse": draw.flag()})
    if op == "Trilu":
        return Node(op, [x, integers(draw.randint(-5, 5))], {"upper": draw.flag()})
    if op == "Split":
        count = draw.randint(1, shape[axis])
        return Node(op, [x], {"axis": axis, "num_outputs": count}, count)
    return Node(op, [x], {"axis": axis})


def normalization(draw: Draw) -> Node:
    shape, op = draw.ints(4, 2, 4), draw.choice(["LayerNormalization", "InstanceNormalization", "LRN", "Lp"])
    x, axis = draw.real(shape), draw.axis(shape)
    if op == "LRN":
        return Node(op, [x], {"size": draw.choice([1, 3, 5]), "alpha": 0.5, "beta": draw.choice([0.5, 0.75])})
    if op == "Lp":
        return Node("LpNormalization", [x], {"axis": axis, "p": draw.randint(1, 2)})
    if op == "InstanceNormalization":
        return Node(op, [x, draw.real(shape[1:2]), draw.real(shape[1:2])], {"epsilon": 0.01})
    return Node(op, [x, draw.real(shape[axis:]), draw.real(shape[axis:])], {"axis": axis, "epsilon": 0.01})


def grid_sample(draw: Draw) -> Node:
    attributes = {
        "mode": draw.choice(["linear", "nearest", "cubic"]),
        "padding_mode": draw.choice(["zeros", "border", "reflection"]),
        "align_corners": draw.flag(),
    }
    return Node("GridSample", [draw.real([1, 2, *draw.ints(2, 2, 5)]), draw.real([1, 3, 2, 2], 1.6)], attributes)


def product(draw: Draw) -> Node:
    (rows, inner, columns), flips = draw.ints(3, 1, 5), draw.ints(2, 0, 1)
    if draw.flag():
        shapes = [[inner], [rows, inner], [2, 1, rows, inner]], [[inner], [inner, columns], [3, inner, columns]]
        return Node("MatMul", [draw.real(draw.choice(among)) for among in shapes])
    left, right = (
        shape[:: -1 if flip else 1] for shape, flip in zip([[rows, inner], [inner, columns]], flips, strict=True)
    )
    bias = draw.real(draw.choice([[], [columns], [rows, 1], [rows, columns]]))
    attributes = {"transA": flips[0], "transB": flips[1], "alpha": draw.choice([1.0, -0.5]), "beta": 2.0}
    return Node("Gemm", [draw.real(left), draw.real(right), bias], attributes)


def quantization(draw: Draw) -> Node:
    shape, dtype = draw.shape(2, 3), draw.choice([np.int8, np.uint8])
    axis = draw.axis(shape)
    each = draw.choice([[], [shape[axis]]])
    scale, zero = draw.among(each, [0.5, 0.25, 2]), draw.among(each, range(9), dtype)
    if draw.flag():
        return Node("DequantizeLinear", [draw.among(shape, range(128), dtype), scale, zero], {"axis": axis})
    halves = [value / 8 for value in range(-400, 800)]
    return Node("QuantizeLinear", [draw.among(shape, halves), scale, zero], {"axis": axis})


GENERATORS: list[Callable[[Draw], Node]] = [
    *[resize] * 5,
    *[transposed_convolution, pool, reduction, selection] * 2,
    *[convolution, pad, slice_, power, arithmetic, indexing, along_an_axis, normalization, grid_sample, product],
    quantization,
]
