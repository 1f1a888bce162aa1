"""Random nodes such as onnxruntime's optimiser and quantisers write, for onnx_differential.py."""

from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
from onnx_random_nodes import Constant, Draw, Node, floats, integers


def fused(op: str, operands: list[Any], attributes: dict[str, Any], results: int = 1) -> Node:
    while operands[-1] is None:
        operands.pop()
    return Node(op, operands, attributes | {"domain": "com.microsoft"}, results)


def perhaps(draw: Draw, operand: Any) -> Any:
    return operand if draw.flag() else None


def normalization(draw: Draw) -> Node:
    batch, length, width = shape = draw.ints(3, 2, 5)
    scale, biases = draw.real([width]), [perhaps(draw, draw.real([width])) for _ in range(2)]
    if draw.flag():
        op, count = draw.choice([("SkipLayerNormalization", 2), ("SkipSimplifiedLayerNormalization", 1)])
        return fused(op, [draw.real(shape), draw.real(shape[draw.flag() :]), scale, *biases[:count]], {"epsilon": 0.01})
    tokens, segments = (draw.among([batch, length], range(4), np.int32) for _ in range(2))
    mask = (np.arange(length) < np.array(draw.ints(batch, 1, length))[:, None]).astype(np.int32)
    tables = [draw.real([6, width]) for _ in range(3)]
    return fused("EmbedLayerNormalization", [tokens, segments, *tables, scale, draw.real([width]), mask], {}, 2)


def activation(draw: Draw) -> Node:
    op, x = draw.choice(["Gelu", "BiasGelu", "FastGelu", "QuickGelu"]), draw.real([2, 3, 4], 4)
    return fused(op, [x, draw.real([4]) if op in ("BiasGelu", "FastGelu") else None], {})


def product(draw: Draw) -> Node:
    name, parameters = draw.choice([("Relu", []), ("Tanh", []), ("LeakyRelu", [0.1]), ("HardSigmoid", [0.3, 0.4])])
    kind = draw.randrange(3)
    if kind == 0:
        attributes: dict[str, Any] = {"activation": name, "pads": [1, 0, 1, 0]} | (
            {"activation_params": parameters} if parameters else {}
        )
        return fused("FusedConv", [draw.real([1, 2, 3, 4]), draw.real([3, 2, 2, 2]), draw.real([3])], attributes)
    if kind == 1:
        attributes = {"activation": name, "transB": 1} | dict(
            zip(["activation_alpha", "activation_beta"], parameters, strict=False)
        )
        return fused("FusedGemm", [draw.real([2, 3]), draw.real([4, 3]), draw.real([4])], attributes)
    flips = {flag: draw.flag() for flag in ("transA", "transB", "transBatchA", "transBatchB")}
    return fused("FusedMatMul", [draw.real([3, 3, 3]), draw.real([3, 3, 3])], flips | {"alpha": 0.5})


def attention(draw: Draw) -> Node:
    (batch, heads, length), size, past = draw.ints(3, 1, 3), 4, draw.choice([0, 2])
    total, width = past + length, heads * size
    ends = np.array(draw.ints(batch, 1, total), np.int32)
    mask = draw.choice([None, ends, (np.arange(total) < ends[:, None]).astype(np.int32)])
    bias = perhaps(draw, draw.real([batch, heads, length, total]))
    attributes, x = {"num_heads": heads, "unidirectional": draw.flag()}, draw.real([batch, length, width])
    pasts = draw.real([2, batch, heads, past, size])
    if draw.flag():
        operands = [x, draw.real([width, 3 * width], 0.5), draw.real([3 * width]), mask, pasts if past else None, bias]
        return fused("Attention", operands, attributes, 2 if past else 1)
    operands = [x, draw.real(x.shape), draw.real(x.shape), perhaps(draw, draw.real([3 * width])), mask, bias]
    return fused("MultiHeadAttention", operands + list(pasts) * bool(past), attributes, 3 if past else 1)


def grouped_attention(draw: Draw) -> Node:
    (shared, group), size, past = draw.ints(2, 1, 2), 16, draw.choice([0, 3])
    batch, length = draw.choice([(2, 1), (1, 3)])
    parts: list[Any] = [draw.real([batch, length, heads * size], 1) for heads in (shared * group, shared, shared)]
    parts = [np.concatenate(parts, 2), None, None] if draw.flag() else parts
    caches = [draw.real([batch, shared, past, size]) if past else None for _ in range(2)]
    lengths = [np.full(batch, past + length - 1, np.int32), Constant(np.array(past + length, np.int32))]
    attributes = {"num_heads": shared * group, "kv_num_heads": shared, "local_window_size": draw.choice([-1, 2])}
    attributes |= {"do_rotary": draw.flag(), "rotary_interleaved": draw.flag()}
    tables = [draw.real([8, size // 2], 1) for _ in range(2 * attributes["do_rotary"])]
    return fused(
        "GroupQueryAttention", parts + caches + lengths + tables, attributes | {"softcap": draw.choice([0.0, 2.0])}, 3
    )


def rotary(draw: Draw) -> Node:
    x, turned = draw.real(draw.choice([[2, 3, 16], [2, 2, 3, 8]])), draw.choice([0, 4])
    positions = draw.among(draw.choice([[1], [2, 3]]), range(4), np.int64)
    attributes = {"interleaved": draw.flag()} | ({"rotary_embedding_dim": turned, "num_heads": 2} if turned else {})
    return fused("RotaryEmbedding", [x, positions, *(draw.real([8, turned // 2 or 4]) for _ in range(2))], attributes)


def stored(draw: Draw, shape: list[int], values: Any, dtype: Any) -> Constant:
    return Constant(draw.among(shape, values, np.float32).astype(dtype))


def block_product(draw: Draw) -> Node:
    depth, width, bits = draw.choice([16, 40, 48]), draw.randint(1, 5), draw.choice([2, 4, 4, 8])
    blocks = -(-depth // 16)
    numbers, scales = (
        stored(draw, [width, blocks, 2 * bits], range(256), np.uint8),
        floats(draw.real([width * blocks], 0.1)),
    )
    zeros = perhaps(draw, stored(draw, [width * -(-blocks * bits // 8)], range(256), np.uint8))
    operands = [draw.real([*draw.shape(1, 2), depth]), numbers, scales, zeros, None, perhaps(draw, draw.real([width]))]
    return fused("MatMulNBits", operands, {"K": depth, "N": width, "bits": bits, "block_size": 16})


def block_gather(draw: Draw) -> Node:
    dtype, values = draw.choice([(ml_dtypes.int4, range(-8, 8)), (ml_dtypes.uint4, range(16)), (np.uint8, range(256))])
    count = 2 if dtype is np.uint8 else 1
    numbers, zeros = (stored(draw, [5, size // count], values, dtype) for size in (32, 2))
    operands = [
        numbers,
        draw.among(draw.shape(1, 2), range(5), np.int64),
        floats(draw.real([5, 2])),
        perhaps(draw, zeros),
    ]
    return fused("GatherBlockQuantized", operands, {"block_size": 16})


def integer_product(draw: Draw) -> Node:
    (left, right), scale = (draw.among(shape, range(100), np.uint8) for shape in ([3, 4], [4, 2])), floats(0.03)
    zero, scales = Constant(np.array(40, np.uint8)), floats(draw.real(draw.choice([[], [2]]), 0.1))
    return draw.choice(
        [
            fused("MatMulIntegerToFloat", [left, right, scale, scales, zero, zero, draw.real([2])], {}),
            fused("DynamicQuantizeMatMul", [draw.real([3, 4]), right, scale, zero], {}),
            fused(
                "QGemm", [left, scale, zero, right, scale, zero, draw.among([2], range(99), np.int32)], {"alpha": 2.0}
            ),
            fused(
                draw.choice(["QLinearAdd", "QLinearMul"]),
                [left, scale, zero, left[0], scale, zero, floats(0.0713), zero],
                {},
            ),
            fused(
                "QLinearGlobalAveragePool",
                [left[None, :, :, None], scale, zero, floats(0.0713), zero],
                {"channels_last": draw.flag()},
            ),
        ]
    )


def narrow(draw: Draw) -> Node:
    integer = [(ml_dtypes.int4, range(-8, 8)), (ml_dtypes.uint4, range(16)), (np.int8, range(-128, 128))]
    real = [(getattr(ml_dtypes, f"float8_{name}"), [-3, 0, 0.004, 1.25, 96]) for name in ("e4m3fn", "e5m2", "e4m3fnuz")]
    (dtype, values), shape, axis = draw.choice(integer + real), draw.ints(2, 3, 8), draw.flag()
    block = draw.choice([0, 2, 3]) if isinstance(values, range) else 0
    each = [-(-size // block) if dim == axis else size for dim, size in enumerate(shape)] if block else [shape[axis]]
    zeros = perhaps(draw, stored(draw, each, values, dtype)) if isinstance(values, range) else None
    operands: list[Any] = [stored(draw, shape, values, dtype), draw.real(each), zeros]
    return Node("DequantizeLinear", operands, {"axis": axis, "block_size": block})


def fourier(draw: Draw) -> Node:
    parts, length = draw.randint(1, 2), draw.randint(3, 9)
    if draw.flag():
        return Node("STFT", [draw.real([2, 20, 1]), integers(3), draw.real([length])], {"onesided": draw.flag()})
    attributes = {"inverse": draw.flag(), "onesided": draw.flag()}
    # onnxruntime does not cut a half spectrum to suit a length, as NumPy does.
    given = None if all(attributes.values()) else perhaps(draw, integers(length))
    return Node("DFT", [draw.real([2, 5, 6, parts]), given, integers(draw.choice([1, -2]))], attributes)


GENERATORS: list[Callable[[Draw], Node]] = [
    *[normalization, activation, product, attention, attention, grouped_attention, rotary],
    *[block_product, block_gather, integer_product, narrow, fourier],
]
