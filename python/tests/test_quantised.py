"""Narrow types, and weights that are quantised or sparse, give what JAX does and take little memory or time."""

from typing import Any

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
import waferc

RNG = np.random.default_rng(0)
FLOATS = [
    "float4_e2m1fn",
    *(f"float8_{name}" for name in ["e3m4", "e4m3", "e4m3b11fnuz", "e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz"]),
]


@pytest.mark.parametrize("name", [*FLOATS, "float8_e8m0fnu"])
def test_every_float_is_widened_exactly_and_rounded_to_the_nearest(name: str) -> None:
    dtype = getattr(ml_dtypes, name)
    every = np.arange(1 << ml_dtypes.finfo(dtype).bits, dtype=np.uint8).view(dtype)
    values = every.astype(np.float32)
    finite = np.unique(values[np.abs(values) < 1e38])
    ties = finite[:-1] / 2 + finite[1:] / 2
    near = np.concatenate(
        [values, ties, np.nextafter(ties, 1e38), np.nextafter(ties, -1e38), finite[-1:] * 1.02, finite[-1:] * 1.9]
    )
    near = near[~(np.abs(near) < 2e-38) | (near == 0)].astype(np.float32)
    compiled = waferc.compile(
        lambda a, b: (a.astype(jnp.float32), b.astype(dtype), a[::-1]), every, near, region=(2, 2)
    )
    wide, narrow, moved = compiled(every, near)
    np.testing.assert_array_equal(wide, values)
    np.testing.assert_array_equal(narrow.astype(np.float32), near.astype(dtype).astype(np.float32))
    assert narrow.dtype == dtype and moved.tobytes() == every[::-1].tobytes()


@pytest.mark.parametrize("dtype", [jnp.int4, jnp.uint4, jnp.int2, jnp.float8_e4m3fn])
def test_ops_on_narrow_types_agree_with_jax(dtype: Any) -> None:
    def ops(a: Any, x: Any) -> Any:
        table = jnp.asarray(np.arange(4) % 2, dtype)
        bits = jax.lax.bitcast_convert_type(a.reshape(-1, 8 // jax.dtypes.itemsize_bits(dtype)).squeeze(), jnp.uint8)
        return a * a + table, jnp.where(a > table, a, x.astype(dtype)), bits, jax.lax.bitcast_convert_type(bits, dtype)

    a, x = RNG.integers(-8, 16, (6, 4)).astype(dtype), RNG.normal(0, 9, (6, 4)).astype(np.float32)
    compiled = waferc.compile(ops, a, x, region=(2, 1))
    for found, expected in zip(compiled(a, x), jax.jit(ops)(a, x), strict=True):
        assert (
            found.dtype == expected.dtype
            and found.astype(float).tolist() == np.asarray(expected).astype(float).tolist()
        )
    with pytest.raises(waferc.ArrayError, match="float8_e5m2, not"):
        compiled(a.astype(float).astype(jnp.float8_e5m2), x)


@pytest.mark.parametrize(("dtype", "blocks"), [(jnp.int8, 1), (jnp.int4, 4), (jnp.float8_e4m3fn, 2)])
def test_weights_stay_narrow_in_a_lookup_and_a_product(dtype: Any, blocks: int) -> None:
    def tied(numbers: Any, scales: Any, tokens: Any) -> Any:
        table = (numbers.astype(jnp.float32).reshape(256, blocks, -1) * scales[..., None]).reshape(numbers.shape)
        return table[tokens] @ table.T

    args = (
        RNG.integers(-8, 8, (256, 128)).astype(dtype),
        RNG.random((256, blocks), np.float32),
        np.array([3, 200, 77], np.int32),
    )
    compiled = waferc.compile(tied, *args, weights=[0, 1], region=(1, 1))
    np.testing.assert_allclose(compiled(*args), tied(*args), rtol=1e-4, atol=1e-2)
    summary, stored = compiled.summary, 256 * 128 * jax.dtypes.itemsize_bits(dtype) // 8
    assert summary["peak_sram_bytes"] < stored + 12_000 and not summary["streamed_bytes"]
    assert summary["flops"] == pytest.approx(2 * 3 * 256 * 128, rel=0.02)


def test_products_of_integers_count_in_the_share_of_peak() -> None:
    a = RNG.integers(-128, 128, (32, 32), np.int8)
    compiled = waferc.compile(lambda a, b: jnp.matmul(a, b, preferred_element_type=jnp.int32), a, a, region=(2, 2))
    assert np.array_equal(compiled(a, a.T), a.astype(np.int32) @ a.T) and compiled.summary["flops"] == 2 * 32**3


@pytest.mark.parametrize(("rows", "columns", "region"), [((4,), 128, (4, 4)), ((2, 3), 90, (4, 2)), ((), 128, (1, 2))])
def test_a_constants_zeros_are_skipped_unless_they_meet_an_infinity(rows: Any, columns: int, region: Any) -> None:
    dense, x = RNG.normal(size=(128, columns)).astype(np.float32), RNG.normal(size=(*rows, 128)).astype(np.float32)
    sparse = dense * (RNG.random(dense.shape) < 0.03)
    fast, slow = (waferc.compile(lambda x, w=w: x @ w, x, region=region) for w in (sparse, dense))
    assert fast.run(x).cycles < 0.7 * slow.summary["predicted_cycles"]
    np.testing.assert_allclose(fast(x), x @ sparse, atol=1e-5)
    x.flat[5] = np.inf
    with np.errstate(invalid="ignore"):
        np.testing.assert_allclose(fast(x), (x[..., None] * sparse).sum(-2), atol=1e-5)
