"""Fourier transforms."""

import math
from collections.abc import Sequence

from waferc._torch.rules.table import RULES, rule
from waferc._torch.writer import Value, array


def _transformed(x: Value, dim: int, kind: str, like: Value) -> Value:
    """One of StableHLO's transforms along a dimension, to a tensor of this type."""
    last = x.rank - 1
    length, rows = int(like.shape[dim] if kind == "IRFFT" else x.shape[dim]), x.moved(dim, last)
    result = like.shaped([*rows.shape[:-1], like.shape[dim]])
    return result.of("fft", rows, fft_type=f"#stablehlo<fft_type {kind}>", fft_length=array([length])).moved(last, dim)


def _normalized(x: Value, signal: Value, dims: Sequence[int], normalization: int, is_inverse: bool) -> Value:
    """PyTorch divides by the count to the power of half of `normalization`, and StableHLO's inverses by the count."""
    power = is_inverse - normalization / 2
    return x * math.prod(int(signal.shape[dim]) for dim in dims) ** power if power else x


def _complex_transform(x: Value, dims: Sequence[int], forward: bool) -> Value:
    for dim in dims:
        x = _transformed(x, dim, "FFT" if forward else "IFFT", x)
    return x


@rule("_fft_c2c")
def _fft(out: Value, x: Value, dim: Sequence[int], normalization: int, forward: bool) -> Value:
    return _normalized(_complex_transform(x, dim, forward), x, dim, normalization, not forward)


@rule("_fft_r2c")
def _real_fft(out: Value, x: Value, dim: Sequence[int], normalization: int, onesided: bool) -> Value:
    if not onesided:
        return _fft(out, x.to(out.dtype), dim, normalization, True)
    return _normalized(
        _complex_transform(_transformed(x, dim[-1], "RFFT", out), dim[:-1], True), x, dim, normalization, False
    )


@rule("_fft_c2r")
def _inverse_real_fft(out: Value, x: Value, dim: Sequence[int], normalization: int, last_dim_size: int) -> Value:
    half = _complex_transform(x, dim[:-1], False).narrow(dim[-1], 0, last_dim_size // 2 + 1)
    return _normalized(_transformed(half, dim[-1], "IRFFT", out), out, dim, normalization, True)


RULES["prims::fft_c2c"] = lambda out, x, dim, forward: _fft(out, x, dim, 0, forward)
RULES["prims::fft_r2c"] = lambda out, x, dim, onesided: _real_fft(out, x, dim, 0, onesided)
RULES["prims::fft_c2r"] = lambda out, x, dim, last_dim_size: _inverse_real_fft(out, x, dim, 0, last_dim_size)
