#!/usr/bin/env python3
"""Trains a Flax transformer of four layers for 20 AdamW steps on a simulated wafer, with JAX's losses.

It needs the package waferc, flax and optax. The parameters and the optimiser's state stay on the wafer: a step sends
only its batch.
"""

from functools import partial
from typing import Any

import jax
import numpy as np
import optax
import waferc
from flax import linen as nn

VOCABULARY, WIDTH, LAYERS, BATCH, LENGTH, STEPS = 64, 64, 4, 8, 16, 20
OPTIMISER = optax.adamw(3e-3)
# The compiler would choose more PEs, which take fewer cycles and longer to simulate.
REGION = 32, 32


class Transformer(nn.Module):
    @nn.compact
    def __call__(self, tokens: Any) -> Any:
        x = nn.Embed(VOCABULARY, WIDTH)(tokens) + self.param("positions", nn.initializers.normal(), (LENGTH, WIDTH))
        for _ in range(LAYERS):
            x += nn.MultiHeadAttention(num_heads=4)(nn.LayerNorm()(x), mask=nn.make_causal_mask(tokens))
            x += nn.Dense(WIDTH)(nn.gelu(nn.Dense(4 * WIDTH)(nn.LayerNorm()(x))))
        return nn.Dense(VOCABULARY)(nn.LayerNorm()(x))


@partial(jax.jit, donate_argnums=0)
def step(state: Any, batch: Any) -> Any:
    def loss_of(params: Any) -> Any:
        logits = Transformer().apply(params, batch[:, :-1])
        return optax.softmax_cross_entropy_with_integer_labels(logits, batch[:, 1:]).mean()

    params, moments = state
    loss, gradients = jax.value_and_grad(loss_of)(params)
    updates, moments = OPTIMISER.update(gradients, moments, params)
    return (optax.apply_updates(params, updates), moments), loss


def main() -> None:
    # Each row counts on from a random token, in steps of 1, 2 or 3.
    random, rows = np.random.default_rng(0), (STEPS, BATCH, 1)
    batches = (
        random.integers(VOCABULARY, size=rows) + random.integers(1, 4, rows) * np.arange(LENGTH + 1)
    ) % VOCABULARY
    params = Transformer().init(jax.random.key(0), batches[0, :, :-1])
    theirs = params, OPTIMISER.init(params)
    ours = jax.tree.map(np.array, theirs)

    compiled = waferc.compile(step, ours, batches[0], region=REGION)
    session = compiled.session()
    print("{predicted_cycles:,} cycles a step predicted on {pes:,} PEs".format(**compiled.summary))
    for number, batch in enumerate(batches.astype(np.int32)):
        (ours, loss), (theirs, expected) = session(ours, batch), step(theirs, batch)
        print(f"step {number:2}: loss {loss:.5f}, JAX {expected:.5f}; {session.sent_bytes:,} bytes sent", flush=True)
        np.testing.assert_allclose(loss, expected, rtol=1e-4)


if __name__ == "__main__":
    main()
