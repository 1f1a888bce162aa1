"""Ops on each element alone."""

import math
from collections.abc import Callable
from typing import Any

import torch

from waferc._torch.rules.table import RULES, rule
from waferc._torch.sizes import is_static
from waferc._torch.writer import Value, working

#: PyTorch's name, and then StableHLO's if that is another.
_DIRECT = """cos:cosine sin:sine exp:exponential expm1:exponential_minus_one log log1p:log_plus_one neg:negate rsqrt
    sqrt tan tanh sigmoid:logistic cbrt atan2 maximum minimum fmod:remainder bitwise_and:and bitwise_or:or
    bitwise_xor:xor bitwise_not:not bitwise_left_shift:shift_left __lshift__:shift_left shift_left
    shift_right_arithmetic"""
_SPECIAL = """acos acosh asin asinh atan atanh cosh sinh erf erfc erfinv:erf_inv erf_inv lgamma digamma
    nextafter:next_after zeta bessel_i1e conj_physical:conj _conj:conj conj"""


def _formula(names: str, compute: Callable[..., Value], is_one_op: bool = False) -> None:
    """Enters a function of operands that have the result's type. One op on 16-bit tensors rounds as it would in f32."""

    def lower(out: Value, *operands: Any) -> Value:
        is_narrow = is_one_op and all(isinstance(it, Value) and it.dtype == out.dtype for it in operands)
        return compute(*map((out if is_narrow else out.typed(working(out.dtype))).fitted, operands))

    for name in names.split():
        RULES[name] = RULES[f"prims::{name}"] = lower


def _direct(entry: str, dialect: str) -> None:
    name, _, other = entry.partition(":")
    _formula(name, lambda x, *others: x.apply(f"{dialect}.{other or name}", *others), is_one_op=True)


for _entry in _DIRECT.split():
    _direct(_entry, "stablehlo")
for _entry in _SPECIAL.split():
    _direct(_entry, "chlo")


def _rounded(op: str) -> Callable[[Value], Value]:
    return lambda x: x.apply(op) if x.dtype.is_floating_point else x


def _truncated(x: Value) -> Value:
    return x.apply("ceil").where(x < 0, x.apply("floor")) if x.dtype.is_floating_point else x


def _crosses_zero(rest: Value, divisor: Value) -> Value:
    """Whether a quotient that was rounded towards zero is one above its floor."""
    return rest.ne(0) & (rest < 0).ne(divisor < 0)


def _remainder(x: Value, y: Value) -> Value:
    rest = x % y
    return (rest + y).where(_crosses_zero(rest, y), rest)


def _floor_divided(x: Value, y: Value) -> Value:
    rest = x % y
    if not x.dtype.is_floating_point:
        return x / y - _crosses_zero(rest, y).to(x.dtype)
    whole = ((x - rest) / y).apply("round_nearest_even") - _crosses_zero(rest, y).to(x.dtype)
    return whole.where(y.ne(0), x / y)


def _shifted_right(x: Value, by: Value) -> Value:
    return x.apply("shift_right_arithmetic" if x.dtype.is_signed else "shift_right_logical", by)


_formula("mul", lambda x, y: x * y, is_one_op=True)
_formula("relu", lambda x: x.maximum(0), is_one_op=True)
_formula("ceil", _rounded("ceil"))
_formula("floor", _rounded("floor"))
_formula("round.default", _rounded("round_nearest_even"))
_formula("trunc", _truncated)
_formula("sign", lambda x: x if x.dtype == torch.bool else (x > 0).to(x.dtype) - (x < 0).to(x.dtype))
_formula("reciprocal", lambda x: 1 / x)
_formula("log2", lambda x: x.apply("log") / math.log(2))
_formula("log10", lambda x: x.apply("log") / math.log(10))
_formula("exp2", lambda x: x.full(2).apply("power", x))
_formula("silu", lambda x: x * x.apply("logistic"))
_formula("remainder", _remainder)
_formula("floor_divide", _floor_divided)
_formula("bitwise_right_shift __rshift__", _shifted_right)
_formula("fmax", lambda x, y: x.where(y.ne(y) | (x > y), y))
_formula("fmin", lambda x, y: x.where(y.ne(y) | (x < y), y))
_formula("hypot", lambda x, y: x.of("abs", x.typed(x.dtype.to_complex()).of("complex", x, y)))
RULES["prims::round"] = RULES["round.default"]


@rule("round.decimals")
def _round(out: Value, x: Value, decimals: int) -> Value:
    x, scale = x.to(working(out.dtype)), 10.0 ** abs(decimals)
    if decimals < 0:
        return (x / scale).apply("round_nearest_even") * scale
    return (x * scale).apply("round_nearest_even") / scale


def _sum(op: str) -> None:
    @rule(f"{op[:3]} prims::{op[:3]}")
    def lower(out: Value, x: Any, y: Any, alpha: Any = 1) -> Value:
        is_plain = is_static(alpha) and alpha == 1
        is_narrow = is_plain and all(isinstance(it, Value) and it.dtype == out.dtype for it in (x, y))
        like = out if is_narrow else out.typed(working(out.dtype))
        return like.fitted(x).apply(op, like.fitted(y) if is_plain else like.fitted(y) * alpha)


_sum("add")
_sum("subtract")


@rule("div prims::div")
def _divide(out: Value, x: Any, y: Any, rounding_mode: str | None = None) -> Value:
    x, y = map(out.typed(working(out.dtype)).fitted, (x, y))
    return _floor_divided(x, y) if rounding_mode == "floor" else _truncated(x / y) if rounding_mode else x / y


@rule("pow prims::pow")
def _power(out: Value, x: Any, y: Any) -> Value:
    """PyTorch has the same short cuts."""
    x = out.typed(working(out.dtype)).fitted(x)
    cuts: dict[Any, Callable[[], Value]] = {1: lambda: x, 2: lambda: x * x, 3: lambda: x * x * x}
    if out.dtype.is_floating_point:
        cuts |= {
            0.5: lambda: x.apply("sqrt"),
            -0.5: lambda: x.apply("rsqrt"),
            -1: lambda: 1 / x,
            -2: lambda: 1 / (x * x),
        }
    return cuts[y]() if isinstance(y, int | float) and y in cuts else x.apply("power", x.fitted(y))


@rule("abs prims::abs")
def _magnitude(out: Value, x: Value) -> Value:
    return out.of("abs", x) if x.dtype.is_signed else x


@rule("gelu")
def _gelu(out: Value, x: Value, approximate: str = "none") -> Value:
    x = x.to(working(out.dtype))
    if approximate == "tanh":
        return x * 0.5 * (((x * x * 0.044715 + 1) * x * math.sqrt(2 / math.pi)).apply("tanh") + 1)
    return x * 0.5 * ((x * math.sqrt(0.5)).apply("chlo.erf") + 1)


@rule("clamp hardtanh")
def _clamp(out: Value, x: Value, min: Any = None, max: Any = None) -> Value:
    x = out.fitted(x) if min is None else out.fitted(x).maximum(min)
    return x if max is None else x.minimum(max)


RULES["hardtanh"] = lambda out, x, min_val=-1, max_val=1: _clamp(out, x, min_val, max_val)
RULES["where.self"] = RULES["prims::where"] = lambda out, mask, x, y: out.fitted(x).where(mask.to(torch.bool), y)
RULES["masked_fill"] = lambda out, x, mask, value: out.fitted(value).where(mask, x)


def _comparison(name: str, method: str) -> None:
    @rule(f"{name} prims::{name}")
    def lower(out: Value, *operands: Any) -> Value:
        def stand_in(it: Any) -> Any:
            return torch.empty([1] * min(it.rank, 1), dtype=it.dtype) if isinstance(it, Value) else it

        numbers = [it if isinstance(it, Value) or is_static(it) else it.node.hint for it in operands]
        x, y = map(out.typed(torch.result_type(*map(stand_in, numbers))).fitted, operands)
        return getattr(x, method)(y)


for _name in "eq", "ne", "lt", "le", "gt", "ge":
    _comparison(_name, _name if _name in ("eq", "ne") else f"__{_name}__")

RULES["logical_and"] = lambda out, x, y: x.to(torch.bool) & y
RULES["logical_or"] = lambda out, x, y: x.to(torch.bool) | y
RULES["logical_xor"] = lambda out, x, y: x.to(torch.bool) ^ y
RULES["logical_not"] = lambda out, x: ~x.to(torch.bool)
RULES["isnan"] = lambda out, x: x.ne(x)
RULES["prims::isfinite"] = lambda out, x: out.of("is_finite", x)
RULES["prims::signbit"] = lambda out, x: (
    x.typed(getattr(torch, f"int{8 * x.dtype.itemsize}")).of("bitcast_convert", x) < 0
    if x.dtype.is_floating_point
    else x < 0
)
RULES["prims::real"] = lambda out, x: out.of("real", x)
RULES["prims::imag"] = lambda out, x: out.of("imag", x)
RULES["complex"] = lambda out, x, y: out.of("complex", *x.beside(y))
RULES["polar"] = lambda out, size, angle: out.of("complex", size * angle.apply("cosine"), size * angle.apply("sine"))
