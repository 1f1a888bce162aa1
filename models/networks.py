#!/usr/bin/env python3
"""Exports whole networks at full size, in bf16. It needs only their shapes, and so no weights."""

import argparse
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from generator.whole import LLAMA3_8B, llama
from jax import Array, lax

IMAGES = "NHWC", "HWIO", "NHWC"
#: GPT-2 small and ViT-base have the same layers.
LAYERS, WIDTH, HEADS = 12, 768, 12
CONTEXT, VOCABULARY = 1024, 50257


@dataclass
class Network:
    title: str
    function: Callable[..., Any]
    weights: list[Any]
    data: list[Any]
    #: What one call takes in, and how many.
    unit: str
    items: int
    #: The place among the data of what is updated in place.
    donated: int | None = None


def floats(*shape: int) -> Any:
    return jax.ShapeDtypeStruct(shape, jnp.bfloat16)


def integers(*shape: int) -> Any:
    return jax.ShapeDtypeStruct(shape, jnp.int32)


def llama_weights() -> list[Any]:
    ends, layer = (
        {name: floats(*shape) for name, shape in shapes.items()}
        for shapes in (LLAMA3_8B.end_shapes(), LLAMA3_8B.layer_shapes())
    )
    return [ends, [layer] * LLAMA3_8B.layers]


def prefill() -> Network:
    def function(ends: Any, layers: Any, tokens: Array) -> Any:
        return llama(LLAMA3_8B, ends, layers, tokens, None, 0)

    tokens = LLAMA3_8B.context
    return Network("Llama-3-8B, prefill", function, llama_weights(), [integers(tokens)], "tokens", tokens)


def decode(sequences: int) -> Network:
    function = jax.vmap(partial(llama, LLAMA3_8B), in_axes=(None, None, 0, 0, None))
    caches = [(floats(sequences, *LLAMA3_8B.cache_shape()),) * 2] * LLAMA3_8B.layers
    data = [integers(sequences, 1), caches, integers()]
    return Network("Llama-3-8B, decode", function, llama_weights(), data, "tokens", sequences, donated=1)


def standardised(x: Array, gain: Array, bias: Array) -> Array:
    wide = x.astype(jnp.float32)
    mean = wide.mean(axis=-1, keepdims=True)
    variance = (wide * wide).mean(axis=-1, keepdims=True) - mean * mean
    return ((wide - mean) * lax.rsqrt(variance + 1e-5)).astype(x.dtype) * gain + bias


def transformer(layers: list[Any], x: Array, is_causal: bool) -> Array:
    batch, tokens, _ = x.shape
    mask = jnp.tri(tokens, dtype=bool)
    for p in layers:
        joined = standardised(x, *p["first"]) @ p["qkv"][0] + p["qkv"][1]
        q, k, v = (part.reshape(batch, tokens, HEADS, -1) for part in jnp.split(joined, 3, axis=-1))
        scores = jnp.einsum("bthd,bshd->bhts", q, k).astype(jnp.float32) * (WIDTH // HEADS) ** -0.5
        shares = jax.nn.softmax(jnp.where(mask, scores, -1e30) if is_causal else scores).astype(x.dtype)
        x = x + (jnp.einsum("bhts,bshd->bthd", shares, v).reshape(x.shape) @ p["out"][0] + p["out"][1])
        hidden = jax.nn.gelu(standardised(x, *p["second"]) @ p["up"][0] + p["up"][1])
        x = x + (hidden @ p["down"][0] + p["down"][1])
    return x


def transformer_weights(**others: Any) -> Any:
    widths = {"qkv": (1, 3), "out": (1, 1), "up": (1, 4), "down": (4, 1)}
    layer = {name: (floats(a * WIDTH, b * WIDTH), floats(b * WIDTH)) for name, (a, b) in widths.items()}
    norm = floats(WIDTH), floats(WIDTH)
    return {"layers": [layer | {"first": norm, "second": norm}] * LAYERS, "last": norm} | others


def vit() -> Network:
    def function(p: Any, images: Array) -> Array:
        patches = lax.conv_general_dilated(images, p["patches"], (16, 16), "VALID", dimension_numbers=IMAGES)
        token = jnp.broadcast_to(p["token"], (len(images), 1, WIDTH))
        x = jnp.concatenate([token, patches.reshape(len(images), -1, WIDTH)], axis=1) + p["positions"]
        return standardised(transformer(p["layers"], x, False)[:, 0], *p["last"]) @ p["head"]

    weights = transformer_weights(
        patches=floats(16, 16, 3, WIDTH), token=floats(WIDTH), positions=floats(197, WIDTH), head=floats(WIDTH, 1000)
    )
    return Network("ViT-base", function, [weights], [floats(256, 224, 224, 3)], "images", 256)


def gpt2_logits(p: Any, ids: Array) -> Array:
    x = transformer(p["layers"], p["tokens"][ids] + p["positions"], True)
    return standardised(x, *p["last"]) @ p["tokens"].T


def gpt2_weights() -> Any:
    return transformer_weights(tokens=floats(VOCABULARY, WIDTH), positions=floats(CONTEXT, WIDTH))


def gpt2() -> Network:
    return Network("GPT-2 small", gpt2_logits, [gpt2_weights()], [integers(32, CONTEXT)], "tokens", 32 * CONTEXT)


def training() -> Network:
    def loss(p: Any, ids: Array, labels: Array) -> Array:
        scores = jax.nn.log_softmax(gpt2_logits(p, ids).astype(jnp.float32))
        return -jnp.take_along_axis(scores, labels[..., None], axis=-1).mean()

    def function(state: Any, ids: Array, labels: Array) -> Any:
        value, gradients = jax.value_and_grad(loss)(state[0], ids, labels)
        velocities = jax.tree.map(lambda old, gradient: 0.9 * old + gradient, state[1], gradients)
        return jax.tree.map(lambda old, velocity: old - 0.01 * velocity, state[0], velocities), velocities, value

    data = [(gpt2_weights(),) * 2, integers(8, CONTEXT), integers(8, CONTEXT)]
    return Network("GPT-2 small, a step of training", function, [], data, "tokens", 8 * CONTEXT, donated=0)


def resnet() -> Network:
    def unit(size: int, inputs: int, outputs: int) -> Any:
        return floats(size, size, inputs, outputs), floats(outputs), floats(outputs)

    def convolved(x: Array, p: Any, stride: int = 1) -> Array:
        kernel, gain, bias = p
        padding = [(len(kernel) // 2, len(kernel) // 2)] * 2
        return lax.conv_general_dilated(x, kernel, (stride, stride), padding, dimension_numbers=IMAGES) * gain + bias

    def function(stem: Any, blocks: Any, head: Array, x: Array) -> Array:
        padding = (0, 0), (1, 1), (1, 1), (0, 0)
        x = lax.reduce_window(
            jax.nn.relu(convolved(x, stem, 2)), -jnp.inf, lax.max, (1, 3, 3, 1), (1, 2, 2, 1), padding
        )
        for number, (first, second, third, *shortcut) in enumerate(blocks):
            stride = 2 if shortcut and number > 0 else 1
            inner = convolved(jax.nn.relu(convolved(jax.nn.relu(convolved(x, first)), second, stride)), third)
            x = jax.nn.relu(inner + (convolved(x, shortcut[0], stride) if shortcut else x))
        return x.mean(axis=(1, 2)) @ head

    blocks, inputs = [], 64
    for narrow in [64] * 3 + [128] * 4 + [256] * 6 + [512] * 3:
        shortcut = [unit(1, inputs, 4 * narrow)] if inputs != 4 * narrow else []
        blocks.append([unit(1, inputs, narrow), unit(3, narrow, narrow), unit(1, narrow, 4 * narrow), *shortcut])
        inputs = 4 * narrow
    weights = [unit(7, 3, 64), blocks, floats(inputs, 1000)]
    return Network("ResNet-50", function, weights, [floats(256, 224, 224, 3)], "images", 256)


def experts() -> Network:
    tokens, count, capacity, width, hidden = 2048, 8, 640, 4096, 14336

    def function(gate: Array, up: Array, down: Array, x: Array, chosen: Array, scores: Array) -> Array:
        hot = jax.nn.one_hot(chosen.ravel(), count, dtype=jnp.int32)
        seats = chosen.ravel(), (jnp.cumsum(hot, axis=0) * hot).sum(axis=1) - 1
        sent = jnp.zeros((count, capacity, width), x.dtype).at[seats].set(jnp.repeat(x, 2, axis=0), mode="drop")
        answers = (jax.nn.silu(sent @ gate) * (sent @ up)) @ down
        returned = answers.at[seats].get(mode="fill", fill_value=0).reshape(tokens, 2, width)
        return jnp.einsum("tk,tkd->td", jax.nn.softmax(scores), returned)

    weights = [floats(count, width, hidden), floats(count, width, hidden), floats(count, hidden, width)]
    data = [floats(tokens, width), integers(tokens, 2), floats(tokens, 2)]
    return Network("A layer of Mixtral's experts", function, weights, data, "tokens", tokens)


NETWORKS: dict[str, Callable[[], Network]] = {
    "prefill": prefill,
    "decode": partial(decode, 1),
    "decode_32": partial(decode, 32),
    "vit": vit,
    "gpt2": gpt2,
    "training": training,
    "resnet": resnet,
    "experts": experts,
}


def multiply_adds(jaxpr: Any) -> int:
    """Those of products and convolutions."""
    total = 0
    for op in jaxpr.eqns:
        if op.primitive.name == "dot_general":
            terms = op.outvars[0].aval.size
            for dim in op.params["dimension_numbers"][0][0]:
                terms *= op.invars[0].aval.shape[dim]
            total += terms
        elif op.primitive.name == "conv_general_dilated":
            kernel = op.invars[1].aval
            total += op.outvars[0].aval.size * kernel.size // kernel.shape[-1]
        total += sum(multiply_adds(inner) for inner in op.params.values() if hasattr(inner, "eqns"))
    return total


def export(network: Network, path: Path) -> None:
    """Writes the model, and beside it what its figures need."""
    donated = [] if network.donated is None else [len(network.weights) + network.donated]
    traced = jax.jit(network.function, donate_argnums=donated).trace(*network.weights, *network.data)
    path.with_suffix(".mlir").write_text(traced.lower().as_text())
    facts = {
        "title": network.title,
        "unit": network.unit,
        "items": network.items,
        "weights": len(jax.tree.leaves(network.weights)),
        "multiply_adds": multiply_adds(traced.jaxpr),
    }
    path.with_suffix(".json").write_text(json.dumps(facts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.only:
        export(NETWORKS[name](), options.folder / name)


if __name__ == "__main__":
    main()
