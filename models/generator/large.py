"""Programs that are large enough for a GPU's tensor-core kernels and libraries. They are timed, and never stored."""

from functools import partial

import jax
import jax.numpy as jnp

from .registry import Case, Program, Rng, normal, weight


def attention(rng: Rng, scale: int) -> Case:
    """Causal attention in bf16, with four queries' heads for each key's."""
    query, key, value = (normal(rng, 1, 128 * scale, heads * scale, 128).astype(jnp.bfloat16) for heads in (4, 1, 1))
    return partial(jax.nn.dot_product_attention, is_causal=True), (query, key, value)


def convolution(rng: Rng, scale: int) -> Case:
    """A 3x3 convolution in bf16, and a ReLU."""

    def layer(image: jax.Array, kernel: jax.Array) -> jax.Array:
        order = "NHWC", "HWIO", "NHWC"
        return jax.nn.relu(jax.lax.conv_general_dilated(image, kernel, (1, 1), "SAME", dimension_numbers=order))

    arguments = normal(rng, scale * scale // 4, 56, 56, 64), weight(rng, 3, 3, 64, 64) / 3
    return layer, tuple(array.astype(jnp.bfloat16) for array in arguments)


def dense(rng: Rng, scale: int) -> Case:
    """A product in bf16, and a bias."""
    arguments = normal(rng, 256 * scale, 128 * scale), weight(rng, 128 * scale, 128 * scale), normal(rng, 128 * scale)
    return lambda x, w, bias: x @ w + bias, tuple(array.astype(jnp.bfloat16) for array in arguments)


def sort(rng: Rng, scale: int) -> Case:
    """One long run of f32."""
    return jnp.sort, (normal(rng, 4096 * scale * scale),)


def programs(scale: int) -> dict[str, Program]:
    """`scale` is 2 or more. At 16, each keeps an H100 busy."""
    tolerances = {attention: 3e-2, convolution: 3e-2, dense: 3e-2, sort: 0.0}
    return {
        f"large_{build.__name__}": Program(partial(build, scale=scale), tolerance, "cpu", x64=False, donated=())
        for build, tolerance in tolerances.items()
    }
