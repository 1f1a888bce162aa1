"""Language models: blocks, decoding, recurrence and sampling."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import linen as nn
from jax import Array, lax

from .registry import Case, Rng, integers, normal, program, weight


def rms_norm(x: Array, gain: Array) -> Array:
    return x * lax.rsqrt(jnp.mean(jnp.square(x), axis=-1, keepdims=True) + 1e-6) * gain


def rope(x: Array, positions: Array) -> Array:
    half = x.shape[-1] // 2
    angles = positions[:, None, None] * 10000.0 ** (-jnp.arange(half) / half)
    low, high = jnp.split(x, 2, axis=-1)
    sin, cos = jnp.sin(angles), jnp.cos(angles)
    return jnp.concatenate([low * cos - high * sin, high * cos + low * sin], axis=-1)


@program()
def llama_block(rng: Rng) -> Case:
    """Llama block: RMS norm, rotary positions, 4 query heads on 2 key heads, SwiGLU."""
    tokens, width, head = 12, 32, 8

    def block(p: dict[str, Array], x: Array) -> Array:
        h = rms_norm(x, p["attention_norm"])
        q, k, v = ((h @ p[name]).reshape(2, tokens, -1, head) for name in "qkv")
        positions = jnp.arange(tokens)
        attended = jax.nn.dot_product_attention(rope(q, positions), rope(k, positions), v, is_causal=True)
        x = x + attended.reshape(x.shape) @ p["o"]
        h = rms_norm(x, p["mlp_norm"])
        return x + (jax.nn.silu(h @ p["gate"]) * (h @ p["up"])) @ p["down"]

    shapes = {"q": 32, "k": 16, "v": 16, "o": 32, "gate": 56, "up": 56}
    parameters = {name: weight(rng, width, columns) for name, columns in shapes.items()}
    parameters |= {"down": weight(rng, 56, width), "attention_norm": normal(rng, width), "mlp_norm": normal(rng, width)}
    return block, (parameters, normal(rng, 2, tokens, width))


@program()
def kv_cache_decode(rng: Rng) -> Case:
    """Greedy decoding of 5 tokens with a key and value cache, in a loop that stops early at the end token."""
    length, width, vocabulary = 16, 24, 41

    def decode(p: dict[str, Array], cache: Array, tokens: Array, start: Array) -> Any:
        def step(state: Any) -> Any:
            at, cache, tokens = state
            x = p["embedding"][tokens[at]]
            q, k, v = jnp.einsum("d,pde->pe", x, p["qkv"]).reshape(3, 3, 8)
            cache = lax.dynamic_update_slice(cache, jnp.stack([k, v])[:, None], (0, at, 0, 0))
            scores = jnp.einsum("hd,thd->ht", q, cache[0]) / np.sqrt(8)
            weights = jax.nn.softmax(jnp.where(jnp.arange(length) <= at, scores, -jnp.inf))
            x = x + jnp.einsum("ht,thd->hd", weights, cache[1]).ravel()
            return at + 1, cache, tokens.at[at + 1].set(jnp.argmax(x @ p["head"]))

        def unfinished(state: Any) -> Array:
            at, _, tokens = state
            return (at < start + 5) & (tokens[at] != 0)

        return lax.while_loop(unfinished, step, (start, cache, tokens))

    parameters = {
        "embedding": normal(rng, vocabulary, width),
        "qkv": weight(rng, 3, width, width),
        "head": weight(rng, width, vocabulary),
    }
    return decode, (parameters, normal(rng, 2, length, 3, 8), integers(rng, 40, length) + 1, np.int32(6))


@program()
def lstm_gru(rng: Rng) -> Case:
    """Flax's bidirectional RNN, an LSTM forward and a GRU backward, over sequences of several lengths."""
    model = nn.Bidirectional(nn.RNN(nn.OptimizedLSTMCell(10)), nn.RNN(nn.GRUCell(6)))
    x = normal(rng, 3, 7, 5)

    def apply(parameters: Any, x: Array, lengths: Array) -> Any:
        return model.apply(parameters, x, seq_lengths=lengths, return_carry=True)

    return apply, (model.init(jax.random.key(0), x), x, np.array([7, 3, 5], np.int32))


@program()
def top_p_sampling(rng: Rng) -> Case:
    """Nucleus sampling with a repetition penalty: top-k, sort, cumulative sum and a categorical draw."""

    def sample(key: Array, logits: Array, history: Array) -> Any:
        seen = jax.nn.one_hot(history, logits.shape[-1], dtype=bool).any(axis=1)
        logits = jnp.where(seen, jnp.where(logits > 0, logits / 1.3, logits * 1.3), logits) / 0.8
        logits = jnp.where(logits < lax.top_k(logits, 20)[0][:, -1:], -jnp.inf, logits)
        order = jnp.argsort(logits, descending=True)
        ranked = jnp.take_along_axis(logits, order, axis=-1)
        probabilities = jax.nn.softmax(ranked)
        kept = jnp.cumsum(probabilities, axis=-1) - probabilities < 0.9
        choice = jax.random.categorical(key, jnp.where(kept, ranked, -jnp.inf))
        return jnp.take_along_axis(order, choice[:, None], axis=-1)[:, 0], kept.sum(axis=-1)

    return sample, (jax.random.key(3), 2 * normal(rng, 4, 67), integers(rng, 67, 4, 6))


@program()
def viterbi(rng: Rng) -> Case:
    """The most likely path of a hidden Markov model, by a forward scan and a backward one, and its likelihood."""

    def decode(transition: Array, emission: Array, observed: Array) -> Any:
        transition, emitted = jax.nn.log_softmax(transition), jax.nn.log_softmax(emission).T[observed]

        def forward(carry: Any, emitted: Array) -> Any:
            best, total = carry
            scores = best[:, None] + transition
            total = jax.nn.logsumexp(total[:, None] + transition, axis=0) + emitted
            return (scores.max(axis=0) + emitted, total), scores.argmax(axis=0)

        (best, total), pointers = lax.scan(forward, (emitted[0], emitted[0]), emitted[1:])
        first, path = lax.scan(lambda state, back: (back[state], state), best.argmax(), pointers, reverse=True)
        return jnp.append(first, path), best.max(), jax.nn.logsumexp(total)

    return decode, (normal(rng, 7, 7), normal(rng, 7, 11), integers(rng, 11, 19))


@program()
def selective_scan(rng: Rng) -> Case:
    """A Mamba-style layer: a causal depthwise convolution, then a linear recurrence as an associative scan."""

    def layer(x: Array, taps: Array, decay: Array, step: Array) -> Array:
        x = lax.conv_general_dilated(
            x, taps, (1,), [(3, 0)], dimension_numbers=("NWC", "WIO", "NWC"), feature_group_count=x.shape[-1]
        )
        delta = jax.nn.softplus(x @ step)
        pairs = jnp.exp(-delta * jnp.exp(decay)), delta * jax.nn.silu(x)
        return lax.associative_scan(lambda a, b: (a[0] * b[0], a[1] * b[0] + b[1]), pairs, axis=1)[1]

    return layer, (normal(rng, 2, 13, 10), normal(rng, 4, 1, 10) / 2, normal(rng, 10), weight(rng, 10, 10))


@program(tolerance=5e-2)
def bf16_encoder(rng: Rng) -> Case:
    """A Flax encoder layer in bf16, with a padding mask and the exact GELU."""

    class Encoder(nn.Module):
        @nn.compact
        def __call__(self, tokens: Array) -> Array:
            types = {"dtype": jnp.bfloat16, "param_dtype": jnp.bfloat16}
            x = nn.Embed(50, 32, **types)(tokens)
            mask = nn.make_attention_mask(tokens >= 0, tokens > 4)
            x = x + nn.MultiHeadDotProductAttention(4, **types)(nn.LayerNorm(**types)(x), mask=mask)
            hidden = nn.gelu(nn.Dense(48, **types)(nn.LayerNorm(**types)(x)), approximate=False)
            return x + nn.Dense(32, **types)(hidden)

    tokens = integers(rng, 50, 2, 10)
    return Encoder().apply, (Encoder().init(jax.random.key(0), tokens), tokens)


@program()
def quantised_matmul(rng: Rng) -> Case:
    """An int8 product with int32 sums, of activations quantised on the fly and weights packed two to a byte."""

    def layer(x: Array, packed: Array, scales: Array) -> Any:
        signed = lax.bitcast_convert_type(packed, jnp.int8)
        weights = jnp.stack([(signed << 4) >> 4, signed >> 4], axis=-1).reshape(packed.shape[0], -1)
        scale = 2.0 ** jnp.ceil(jnp.log2(jnp.abs(x).max(axis=-1, keepdims=True) / 127))
        quantised = jnp.clip(jnp.round(x / scale), -127, 127).astype(jnp.int8)
        sums = jnp.matmul(quantised, weights, preferred_element_type=jnp.int32)
        return sums * scale * scales.astype(jnp.float32), sums

    packed = rng.integers(256, size=(48, 15), dtype=np.uint8)
    return layer, (normal(rng, 9, 48), packed, normal(rng, 30).astype(np.float16))


@program()
def sparse_experts(rng: Rng) -> Case:
    """Top-1 routing: each expert takes up to its capacity of tokens, and the rest pass unchanged."""
    tokens, experts, capacity, width = 192, 12, 24, 64

    def layer(x: Array, choices: Array, up: Array, down: Array) -> Array:
        chosen = jax.nn.one_hot(choices, experts, dtype=jnp.int32)
        slots = (jnp.cumsum(chosen, axis=0) * chosen).sum(axis=1) - 1
        taken = jnp.zeros((experts, capacity, width)).at[choices, slots].add(x, mode="drop")
        given = jax.nn.relu(taken @ up) @ down
        return x + given.at[choices, slots].get(mode="fill", fill_value=0)

    weights = weight(rng, experts, width, 8), weight(rng, experts, 8, width)
    return layer, (normal(rng, tokens, width), integers(rng, experts, tokens), *weights)
