"""Fits the polynomials and rational functions of the PE routines, and prints them as Rust.

    python compiler/legalize/fit/fit.py > compiler/legalize/src/real/tables.rs && cargo fmt -p waferc-legalize

Function values come from mpmath. Lawson's reweighting drives a least-squares fit to the minimax one in relative error.
Coefficients are rounded to f32 one at a time, lowest first, and the rest are fitted again to make up for it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp  # type: ignore[import-untyped]
import numpy as np
from numpy.polynomial.polynomial import polyval
from numpy.typing import NDArray

mp.mp.dps = 100
Floats = NDArray[np.float64]
Function = Callable[[mp.mpf], mp.mpf]
SAMPLES = 600
ROUNDS = 150


@dataclass
class Fit:
    name: str
    about: str
    function: Function
    interval: tuple[float, float]
    numerator: int
    denominator: int = 0
    # The numerator's lowest coefficients, where they must be exact.
    fixed: tuple[float, ...] = ()
    # For x * P(x^2) / Q(x^2) that tends to 1: also find where it first gets there.
    saturates: bool = False


def minimax(fit: Fit, x: Floats, y: Floats, known: dict[int, float]) -> tuple[Floats, float]:
    """The numerator's coefficients then the denominator's, given the known ones, and their worst relative error."""
    split = fit.numerator + 1
    columns = np.stack([x**k / y for k in range(split)] + [-(x**k) for k in range(fit.denominator + 1)], axis=1)
    free = [k for k in range(columns.shape[1]) if k not in known]
    coefficients = np.array([known.get(k, 0.0) for k in range(columns.shape[1])])
    target = -columns @ coefficients
    weights, below = np.ones_like(x), np.ones_like(x)
    best = coefficients.copy(), np.inf
    for turn in range(ROUNDS):
        rows = np.sqrt(weights) / np.abs(below)
        matrix = columns[:, free] * rows[:, None]
        norms = np.linalg.norm(matrix, axis=0)
        coefficients[free] = np.linalg.lstsq(matrix / norms, target * rows, rcond=1e-15)[0] / norms
        below = polyval(x, coefficients[split:])
        errors = np.abs(polyval(x, coefficients[:split]) / below / y - 1)
        if errors.max() < best[1]:
            best = coefficients.copy(), float(errors.max())
        # The first rounds only settle the denominator.
        if turn >= 10:
            weights = weights * errors / (weights * errors).max() + 1e-12
    return best


def solve(fit: Fit) -> tuple[Floats, Floats, float]:
    low, high = fit.interval
    x = low + (high - low) * (1 - np.cos(np.pi * (np.arange(SAMPLES) + 0.5) / SAMPLES)) / 2
    y = np.array([float(fit.function(mp.mpf(at))) for at in x])
    split = fit.numerator + 1
    known = dict(enumerate(fit.fixed)) | {split: 1.0}
    by_power = sorted(range(split + fit.denominator + 1), key=lambda k: k if k < split else k - split)
    for k in by_power:
        if k not in known:
            known[k] = float(np.float32(minimax(fit, x, y, known)[0][k]))
    coefficients = np.array([known[k] for k in sorted(known)])
    above, below = coefficients[:split], coefficients[split:]
    return above, below, float(np.abs(polyval(x, above) / polyval(x, below) / y - 1).max())


def single(values: Floats) -> Floats:
    return values.astype(np.float32).astype(np.float64)


def horner(x: Floats, coefficients: Floats) -> Floats:
    """As a PE computes it, with fused multiply-adds."""
    total = np.full_like(x, coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        total = single(total * x + coefficient)
    return total


def saturation(above: Floats, below: Floats) -> float:
    """The least f32 at which the routine gives 1. Below it the routine stays under 1."""
    first, last = np.array([2, 16], np.float32).view(np.uint32)
    x = np.arange(first, last, dtype=np.uint32).view(np.float32).astype(np.float64)
    square = single(x * x)
    values = single(single(x * horner(square, above)) / horner(square, below))
    at = int(np.argmax(values >= 1))
    assert values[at] == 1, "the fit must reach 1 without passing it"
    return float(x[at])


def odd(function: Function) -> Function:
    """f(x) / x, in terms of x^2."""
    return lambda z: function(mp.sqrt(z)) / mp.sqrt(z)


def odd_tail(function: Function) -> Function:
    """(f(x) - x) / x^3, in terms of x^2."""
    return lambda z: (odd(function)(z) - 1) / z


def erf_inv(w: mp.mpf) -> mp.mpf:
    x = mp.sqrt(-mp.expm1(-w))
    return mp.erfinv(x) / x


def exp_half(r: mp.mpf) -> mp.mpf:
    return mp.exp(r / 2)


def log(f: mp.mpf) -> mp.mpf:
    return mp.log1p(f) / f


def scaled_i1(x: mp.mpf) -> mp.mpf:
    return mp.besseli(1, x) * mp.exp(-x)


DIGAMMA_ROOT = mp.findroot(mp.digamma, 1.46)
LOG_RANGE = -0.2929, 0.4143
FITS = [
    Fit("EXP", "exp(r)", mp.exp, (-0.347, 0.347), 6, fixed=(1, 1)),
    Fit("EXP_HALF_FAST", "exp(r / 2)", exp_half, (-0.694, 0.694), 4, fixed=(1,)),
    Fit("EXPM1", "(exp(r) - 1 - r) / r^2", lambda r: (mp.expm1(r) - r) / r**2, (-0.347, 0.347), 5),
    Fit("LOG", "log(1 + f) / f", log, LOG_RANGE, 8, fixed=(1,)),
    Fit("LOG_FAST", "log(1 + f) / f", log, LOG_RANGE, 5, fixed=(1,)),
    Fit("ATANH", "(atanh(s) - s) / s^3 in s^2", odd_tail(mp.atanh), (0, 0.0295), 3),
    Fit("SINH", "(sinh(x) - x) / x^3 in x^2", odd_tail(mp.sinh), (0, 1), 3),
    Fit("TANH", "tanh(x) / x in x^2", odd(mp.tanh), (0, 72), 4, 4, fixed=(1,), saturates=True),
    Fit("TANH_FAST", "tanh(x) / x in x^2", odd(mp.tanh), (0, 46), 2, 3, fixed=(1,), saturates=True),
    Fit("SIN", "sin(r) / r in r^2", odd(mp.sin), (0, 1), 4, fixed=(1,)),
    Fit("COS", "cos(r) in r^2", lambda z: mp.cos(mp.sqrt(z)), (0, 1), 4, fixed=(1,)),
    Fit("SIN_PI", "sin(pi d) / (pi d) in d^2", odd(lambda d: mp.sinpi(d) / mp.pi), (0, 0.25), 4, fixed=(1,)),
    Fit("ATAN", "atan(t) / t in t^2", odd(mp.atan), (0, 1), 8, fixed=(1,)),
    Fit("ASIN", "asin(s) / s in s^2", odd(mp.asin), (0, 0.25), 5, fixed=(1,)),
    Fit("ERF", "erf(x) / x in x^2", odd(mp.erf), (0, 15), 5, 5, saturates=True),
    Fit("ERF_FAST", "erf(x) / x in x^2", odd(mp.erf), (0, 10.5), 3, 3, saturates=True),
    Fit("ERFC", "erfc(x) exp(x^2)", lambda x: mp.erfc(x) * mp.exp(x * x), (0, 10.1), 4, 5, fixed=(1,)),
    Fit("ERF_INV", "erf_inv(x) / x in w = -log(1 - x^2)", erf_inv, (0, 6), 4, 4),
    Fit("ERF_INV_TAIL", "erf_inv(x) / x in w - 6", lambda v: erf_inv(v + 6), (0, 10), 3, 3),
    Fit("LGAMMA", "lgamma(1 + u) / (u (u - 1))", lambda u: mp.loggamma(1 + u) / (u * (u - 1)), (0, 7), 4, 4),
    Fit(
        "DIGAMMA", "digamma(1 + u) / (1 + u - root)", lambda u: mp.digamma(1 + u) / (1 + u - DIGAMMA_ROOT), (0, 7), 4, 4
    ),
    Fit("BESSEL", "I1(x) exp(-x) / x", lambda x: scaled_i1(x) / x, (0, 8), 5, 6, fixed=(0.5,)),
    Fit("BESSEL_TAIL", "I1(x) exp(-x) sqrt(x) in 1 / x", lambda u: scaled_i1(1 / u) / mp.sqrt(u), (0, 0.125), 5),
]


def literal(value: float) -> str:
    return np.format_float_scientific(np.float32(value), unique=True, trim="0", exp_digits=1).replace("e+", "e")


def listed(values: Floats) -> str:
    return f"&[{', '.join(map(literal, values))}]"


def main() -> None:
    print("//! Generated by `fit/fit.py`. Coefficients are lowest first; errors are relative, in exact arithmetic.\n")
    print("// A fitted coefficient may happen to lie near a constant that has a name.")
    print("#![allow(clippy::approx_constant)]\n")
    print("use super::Rational;")
    for fit in FITS:
        above, below, error = solve(fit)
        print(f"\n/// `{fit.about}`, from {fit.interval[0]} to {fit.interval[1]}, to {error:.1e}.")
        if fit.denominator:
            print(f"pub const {fit.name}: Rational = Rational {{ above: {listed(above)}, below: {listed(below)} }};")
        else:
            print(f"pub const {fit.name}: &[f32] = {listed(above)};")
        if fit.saturates:
            print(f"pub const {fit.name}_REACHES_ONE: f32 = {literal(saturation(above, below))};")
    words = [int(mp.floor(2 / mp.pi * mp.mpf(2) ** (32 * k + 7))) % 2**32 for k in range(7)]
    print("\n/// The binary digits of 2 / pi, after 25 zeros.")
    print(f"pub const TWO_OVER_PI: [u32; 7] = [{', '.join(f'{word:#011_x}' for word in words)}];")
    print(f"\npub const DIGAMMA_ROOT: f64 = {float(DIGAMMA_ROOT)!r};")


if __name__ == "__main__":
    main()
