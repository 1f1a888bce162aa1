"""Random numbers, drawn on the device by Threefry. Its state starts from the argument `seed`."""

import math
from collections.abc import Sequence
from typing import Any

import torch

from waferc._torch.rules.reductions import sort
from waferc._torch.rules.table import RULES, rule
from waferc._torch.writer import UnsupportedError, Value, working

SEED = "seed"


def draw_seed() -> Any:
    """From PyTorch's own generator, so that `torch.manual_seed` repeats a run."""
    return torch.randint(2**63 - 1, [2], device="cpu").numpy().view("u8")


def _bits(like: Value, generator: Any = None) -> Value:
    writer = like.writer
    if generator is not None or writer.depth:
        raise UnsupportedError("is not supported with a generator of its own, or inside `cond` or `while_loop`")
    state = writer.generator or writer.argument(writer.like(torch.uint64, [2]), SEED)
    algorithm, results = "#stablehlo<rng_algorithm THREE_FRY>", [state, like.typed(torch.uint32)]
    writer.generator, bits = writer.ops("rng_bit_generator", [state], results, rng_algorithm=algorithm)
    return bits


def _unit(like: Value, generator: Any = None, dtype: torch.dtype = torch.float32) -> Value:
    """From 0 up to 1, in steps that `dtype` has."""
    places, bits = min(1 - round(math.log2(torch.finfo(dtype).eps)), 24), _bits(like, generator)
    return bits.apply("shift_right_logical", bits.full(32 - places)).to(torch.float32) * 2.0**-places


def _normal(out: Value, generator: Any = None) -> Value:
    if out.dtype.is_complex:
        raise UnsupportedError("is not supported for complex numbers")
    return (_unit(out, generator) * 2 + (2.0**-24 - 1)).apply("chlo.erf_inv").to(working(out.dtype)) * math.sqrt(2)


rule("rand rand_like")(lambda out, *_, generator=None, **__: _unit(out, generator, out.dtype))
rule("randn randn_like")(lambda out, *_, generator=None, **__: _normal(out, generator))
RULES["prims::normal"] = lambda out, _, mean, std, generator=None, **__: _normal(out, generator) * std + mean
RULES["normal_functional"] = lambda out, _, mean=0, std=1, generator=None: _normal(out, generator) * std + mean
RULES["uniform"] = lambda out, _, low=0, high=1, generator=None: _unit(out, generator, out.dtype) * (high - low) + low
RULES["bernoulli"] = lambda out, x, p=None, generator=None: _unit(out, generator) < (x if p is None else p)
RULES["randperm"] = lambda out, _, generator=None, **__: sort(None, _bits(out, generator))[1]


@rule("randint")
def _integers(out: Value, *args: Any, generator: Any = None, **_: Any) -> Value:
    low, high = [0, *args[:-1]][-2:]
    # With 64 bits, no remainder is noticeably likelier than another.
    wide = _bits(out, generator).to(torch.uint64) * 2**32 + _bits(out)
    return (wide % (high - low)).to(torch.int64) + low


@rule("native_dropout")
def _dropout(out: Sequence[Value], x: Value, p: float, train: bool | None) -> list[Value]:
    if train is False or p == 0:
        return [x, out[1].full(True)]
    is_kept = _unit(x) >= p
    return [x.to(working(x.dtype)) * is_kept * (0 if p == 1 else 1 / (1 - p)), is_kept]
