"""Convolutional networks and image processing."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import linen as nn
from jax import Array

from .registry import Case, Rng, normal, program


@program(tolerance=2e-4)
def resnet_block_gradient(rng: Rng) -> Case:
    """The gradient of a strided Flax ResNet block with batch norm, and its new running statistics."""

    class Block(nn.Module):
        @nn.compact
        def __call__(self, x: Array) -> Array:
            y = nn.relu(nn.BatchNorm(use_running_average=False)(nn.Conv(6, (3, 3), 2, use_bias=False)(x)))
            y = nn.BatchNorm(use_running_average=False)(nn.Conv(6, (3, 3), use_bias=False)(y))
            return nn.relu(y + nn.Conv(6, (1, 1), 2)(x))

    def loss(parameters: Any, statistics: Any, x: Array) -> Any:
        y, updated = Block().apply({"params": parameters, "batch_stats": statistics}, x, mutable="batch_stats")
        return jnp.mean(y**2), updated

    x = normal(rng, 2, 8, 8, 3)
    variables = Block().init(jax.random.key(0), x)
    return jax.value_and_grad(loss, has_aux=True), (variables["params"], variables["batch_stats"], x)


@program()
def separable_unet(rng: Rng) -> Case:
    """Depthwise, dilated and transposed convolutions, group norm, average pooling and a skip connection."""

    class UNet(nn.Module):
        @nn.compact
        def __call__(self, x: Array) -> Array:
            skip = nn.hard_swish(nn.Conv(8, (1, 1))(nn.Conv(4, (3, 3), feature_group_count=4, padding="CIRCULAR")(x)))
            low = nn.avg_pool(skip, (2, 2), (2, 2))
            low = nn.elu(nn.GroupNorm(2)(nn.Conv(8, (3, 3), kernel_dilation=2, feature_group_count=2)(low)))
            high = nn.ConvTranspose(4, (3, 3), (2, 2))(low)
            return nn.sigmoid(nn.Conv(2, (3, 3), padding="REFLECT")(jnp.concatenate([high, skip], axis=-1)))

    x = normal(rng, 1, 10, 12, 4)
    return UNet().apply, (UNet().init(jax.random.key(0), x), x)


@program()
def max_pool_gradient(rng: Rng) -> Case:
    """A saliency map: the gradient to the image, through overlapping max pooling and a depthwise convolution."""

    class Net(nn.Module):
        @nn.compact
        def __call__(self, x: Array) -> Array:
            x = nn.max_pool(nn.leaky_relu(nn.Conv(6, (3, 3), feature_group_count=3)(x)), (3, 3), (2, 2), "SAME")
            return jnp.tanh(nn.Dense(1)(x.reshape(len(x), -1))).sum()

    x = normal(rng, 2, 9, 7, 3)
    return jax.grad(Net().apply, argnums=(0, 1)), (Net().init(jax.random.key(0), x), x)


@program()
def image_warp(rng: Rng) -> Case:
    """A uint8 image is resized, rotated by bilinear sampling, and run through a Sobel filter."""

    def warp(image: Array, angle: Array) -> Any:
        grey = jax.image.resize(image / 255.0, (14, 18), "cubic")
        grid = jnp.stack(jnp.meshgrid(jnp.arange(14.0) - 7, jnp.arange(18.0) - 9, indexing="ij"))
        rotation = jnp.array([[jnp.cos(angle), -jnp.sin(angle)], [jnp.sin(angle), jnp.cos(angle)]])
        rows, columns = jnp.tensordot(rotation, grid, 1)
        turned = jax.scipy.ndimage.map_coordinates(grey, [rows + 7, columns + 9], order=1, mode="mirror")
        sobel = jnp.outer(jnp.array([1.0, 2.0, 1.0]), jnp.array([1.0, 0.0, -1.0]))
        across, down = (jax.scipy.signal.convolve2d(turned, taps, mode="same") for taps in (sobel, sobel.T))
        return jnp.hypot(across, down), jnp.arctan2(down, across + 8)

    return warp, (rng.integers(256, size=(10, 11), dtype=np.uint8), np.float32(0.4))


@program()
def non_maximum_suppression(rng: Rng) -> Case:
    """Boxes are sorted by score and suppressed by overlap in a loop; `nonzero` lists those that remain."""

    def suppress(corners: Array, sizes: Array, scores: Array) -> Any:
        order = jnp.argsort(-scores)
        low, high, areas = corners[order], (corners + sizes)[order], sizes.prod(axis=-1)[order]
        shared = jnp.maximum(jnp.minimum(high[:, None], high) - jnp.maximum(low[:, None], low), 0).prod(axis=-1)
        overlaps = jnp.triu(shared / (areas[:, None] + areas - shared) > 0.3, k=1)
        kept = jax.lax.fori_loop(0, len(scores), lambda i, kept: kept & ~(overlaps[i] & kept[i]), scores[order] > -1)
        return order[jnp.nonzero(kept, size=12, fill_value=-1)[0]], jnp.count_nonzero(kept)

    return suppress, (normal(rng, 21, 2) / 2, 1 + np.abs(normal(rng, 21, 2)), normal(rng, 21))
