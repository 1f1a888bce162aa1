"""Optimisers, gradients and random numbers."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import linen as nn
from flax import nnx
from jax import Array, lax

from .registry import Case, Rng, integers, normal, program, weight


@program()
def adamw_step(rng: Rng) -> Case:
    """A step of Optax's AdamW with global-norm clipping and a warm-up schedule, on an embedding classifier."""
    model = nn.Sequential([nn.Embed(23, 12), lambda x: x.mean(axis=1), nn.Dense(16), nn.gelu, nn.Dense(5)])
    schedule = optax.warmup_cosine_decay_schedule(1e-2, 1e-1, warmup_steps=2, decay_steps=20)
    optimiser = optax.chain(optax.clip_by_global_norm(0.1), optax.adamw(schedule))

    def step(parameters: Any, state: Any, tokens: Array, labels: Array) -> Any:
        def loss(parameters: Any) -> Array:
            return optax.softmax_cross_entropy_with_integer_labels(model.apply(parameters, tokens), labels).mean()

        value, gradients = jax.value_and_grad(loss)(parameters)
        updates, state = optimiser.update(gradients, state, parameters)
        return optax.apply_updates(parameters, updates), state, value

    tokens, labels = integers(rng, 23, 10, 6), integers(rng, 5, 10)
    parameters = model.init(jax.random.key(0), tokens)
    state = optimiser.init(parameters)
    for _ in range(3):
        parameters, state, _ = jax.jit(step)(parameters, state, integers(rng, 23, 10, 6), labels)
    return step, (parameters, state, tokens, labels)


@program()
def noisy_dropout(rng: Rng) -> Case:
    """Dropout and Gaussian noise under `lax.cond`, run once for training and once for inference."""

    def layer(key: Array, x: Array, w: Array, training: Array) -> Any:
        def noisy(h: Array) -> Array:
            mask_key, noise_key = jax.random.split(key)
            kept = jax.random.bernoulli(mask_key, 0.8, h.shape)
            return jnp.where(kept, h / 0.8, 0) + 0.1 * jax.random.normal(noise_key, h.shape)

        return [lax.cond(flag, noisy, lambda h: h, jax.nn.relu(x @ w)) for flag in (training, ~training)]

    return layer, (jax.random.PRNGKey(7), normal(rng, 9, 14), weight(rng, 14, 11), np.bool_(True))


@program()
def shuffled_batches(rng: Rng) -> Case:
    """An epoch of SGD with momentum: a random permutation, random labels, and a scan over minibatches."""
    optimiser = optax.sgd(0.1, momentum=0.9, nesterov=True)

    def epoch(key: Array, w: Array, x: Array) -> Any:
        order = jax.random.permutation(key, len(x))
        labels = jax.random.randint(jax.random.fold_in(key, 1), (len(x),), 0, 2)

        def step(carry: Any, batch: Array) -> Any:
            w, state = carry
            loss = jax.value_and_grad(lambda w: optax.sigmoid_binary_cross_entropy(x[batch] @ w, labels[batch]).mean())
            value, gradient = loss(w)
            updates, state = optimiser.update(gradient, state)
            return (w + updates, state), value

        (w, _), losses = lax.scan(step, (w, optimiser.init(w)), order.reshape(4, -1))
        return w, losses, order

    return epoch, (jax.random.key(1), normal(rng, 9), normal(rng, 24, 9))


@program()
def vae_gradient(rng: Rng) -> Case:
    """The gradient of a Flax NNX variational autoencoder, with a rematerialised decoder."""

    class Vae(nnx.Module):
        def __init__(self, rngs: nnx.Rngs) -> None:
            self.encoder, self.decoder = nnx.Linear(15, 8, rngs=rngs), nnx.Linear(4, 15, rngs=rngs)

    structure, parameters = nnx.split(Vae(nnx.Rngs(0)))

    def loss(parameters: Any, key: Array, x: Array) -> Array:
        model = nnx.merge(structure, parameters)
        mean, log_variance = jnp.split(model.encoder(x), 2, axis=-1)
        z = mean + jnp.exp(log_variance / 2) * jax.random.truncated_normal(key, -2, 2, mean.shape)
        decoded = jax.checkpoint(lambda z: jax.nn.mish(model.decoder(z)))(z)
        divergence = jnp.expm1(log_variance) + mean**2 - log_variance
        return optax.huber_loss(decoded, x).sum(axis=-1).mean() + divergence.sum(axis=-1).mean() / 2

    return jax.value_and_grad(loss), (parameters, jax.random.key(2), normal(rng, 6, 15))


@program()
def switch_layers(rng: Rng) -> Case:
    """A scan over stacked layers, each choosing its activation with `lax.switch`; one index is out of range."""

    def network(x: Array, layers: Array, kinds: Array) -> Any:
        activations = [jnp.tanh, jax.nn.selu, jax.scipy.special.erf, lambda h: jnp.sign(h) * jnp.log1p(jnp.abs(h))]

        def layer(h: Array, inputs: Any) -> Any:
            w, kind = inputs
            h = lax.switch(kind, activations, h @ w)
            return h, jnp.std(h)

        return lax.scan(layer, x, (layers, kinds))

    return network, (normal(rng, 5, 13), weight(rng, 5, 13, 13), np.array([2, 0, 3, 1, 9], np.int32))


@program()
def graph_attention(rng: Rng) -> Case:
    """A graph attention layer: a softmax over each node's edges, from segment maxima and sums."""

    def layer(x: Array, w: Array, a: Array, senders: Array, receivers: Array) -> Array:
        h = x @ w
        scores = jax.nn.leaky_relu(jnp.concatenate([h[senders], h[receivers]], axis=-1) @ a)
        scores = jnp.exp(scores - jax.ops.segment_max(scores, receivers, len(x))[receivers])
        scores /= jax.ops.segment_sum(scores, receivers, len(x))[receivers]
        return jnp.zeros_like(h).at[receivers].add(scores[:, None] * h[senders])

    return layer, (normal(rng, 17, 9), weight(rng, 9, 6), normal(rng, 12), integers(rng, 17, 43), integers(rng, 17, 43))
