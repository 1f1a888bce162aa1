"""Programs that span devices."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.sharding import AxisType, Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

from .registry import Case, Rng, normal, program, weight


def mesh_of(kind: AxisType = AxisType.Auto, **axes: int) -> Mesh:
    return jax.make_mesh(tuple(axes.values()), tuple(axes), axis_types=(kind,) * len(axes))


@program()
def ring_attention(rng: Rng) -> Case:
    """Causal attention on a 2x4 mesh: keys and values pass round rings of four, under an online softmax."""
    spec = P("batch", "ring")

    @partial(jax.shard_map, mesh=mesh_of(batch=2, ring=4), in_specs=spec, out_specs=spec)
    def attend(q: Array, k: Array, v: Array) -> Array:
        me, local = lax.axis_index("ring"), jnp.arange(q.shape[1])

        def step(hop: Array, state: Any) -> Any:
            k, v, peak, total, output = state
            visible = me * len(local) + local[:, None] >= (me - hop) % 4 * len(local) + local
            scores = jnp.where(visible, jnp.einsum("bqd,bkd->bqk", q, k) / 3, -1e30)
            new_peak = jnp.maximum(peak, scores.max(axis=-1, keepdims=True))
            weights, rescale = jnp.exp(scores - new_peak), jnp.exp(peak - new_peak)
            total, output = total * rescale + weights.sum(axis=-1, keepdims=True), output * rescale + weights @ v
            k, v = lax.ppermute((k, v), "ring", [(i, (i + 1) % 4) for i in range(4)])
            return k, v, new_peak, total, output

        zeros = jnp.zeros_like(q[..., :1])
        *_, total, output = lax.fori_loop(0, 4, step, (k, v, zeros - 1e30, zeros, jnp.zeros_like(q)))
        return output / total

    return attend, tuple(normal(rng, 2, 20, 9) for _ in "qkv")


@program()
def fsdp_step(rng: Rng) -> Case:
    """A training step on a 4x2 mesh, with weights gathered along one axis and split Megatron-style along the other."""
    specs = P("fsdp", "tensor"), P("tensor", "fsdp")

    @partial(jax.shard_map, mesh=mesh_of(fsdp=4, tensor=2), in_specs=(specs, P("fsdp"), P("fsdp")), out_specs=P())
    def loss(weights: Any, x: Array, y: Array) -> Array:
        up, down = (lax.all_gather(w, "fsdp", axis=axis, tiled=True) for axis, w in enumerate(weights))
        return lax.pmean(jnp.mean((lax.psum(jax.nn.gelu(x @ up) @ down, "tensor") - y) ** 2), "fsdp")

    def step(weights: Any, x: Array, y: Array) -> Any:
        value, gradients = jax.value_and_grad(loss)(weights, x, y)
        return jax.tree.map(lambda w, gradient: w - gradient, weights, gradients), value

    return step, ((weight(rng, 12, 20), weight(rng, 20, 8)), normal(rng, 16, 12), normal(rng, 16, 8))


@program()
def subgroup_collectives(rng: Rng) -> Case:
    """On a 2x2x2 mesh: collectives over one axis, over two in either order, and a shift that leaves zeros."""
    every = P(("a", "b", "c"))

    @partial(jax.shard_map, mesh=mesh_of(a=2, b=2, c=2), in_specs=every, out_specs=(every,) * 5 + (P("b"),))
    def exchange(x: Array) -> Any:
        return (
            x - lax.pmax(x, "b"),
            lax.all_to_all(x, ("c", "a"), split_axis=1, concat_axis=0, tiled=True),
            lax.psum_scatter(x, ("a", "b"), scatter_dimension=1, tiled=True),
            lax.ppermute(x, ("b", "c"), [(0, 1), (1, 2), (2, 3)]),
            lax.all_gather(x.argmax(axis=1) + 100 * lax.axis_index(("a", "c")), "c"),
            lax.pmin(x, ("a", "c")),
        )

    return exchange, (normal(rng, 24, 12),)


@program()
def pipeline_stages(rng: Rng) -> Case:
    """GPipe on four devices: each holds a layer, and microbatches pass down the line in a scan."""

    @partial(jax.shard_map, mesh=mesh_of(stage=4), in_specs=(P("stage"), P()), out_specs=P(), check_vma=False)
    def run(layers: Array, batches: Array) -> Array:
        stage = lax.axis_index("stage")

        def tick(held: Array, fresh: Array) -> Any:
            done = jnp.tanh(jnp.where(stage == 0, fresh, held) @ layers[0])
            return lax.ppermute(done, "stage", [(i, i + 1) for i in range(3)]), done

        _, outputs = lax.scan(tick, jnp.zeros_like(batches[0]), jnp.pad(batches, ((0, 3), (0, 0), (0, 0))))
        return lax.psum(jnp.where(stage == 3, outputs[3:], 0), "stage")

    return run, (weight(rng, 4, 10, 10), normal(rng, 5, 3, 10))


@program()
def sharded_contrastive_loss(rng: Rng) -> Case:
    """The gradient of CLIP's loss under plain `jit`, with sharded arguments and a sharding constraint."""
    mesh = mesh_of(data=4, model=2)

    def loss(projections: Array, images: Array, texts: Array) -> Array:
        left, right = (x @ w for x, w in zip((images, texts), projections, strict=True))
        left, right = (x / jnp.linalg.norm(x, axis=-1, keepdims=True) for x in (left, right))
        logits = lax.with_sharding_constraint(5 * left @ right.T, NamedSharding(mesh, P("data", "model")))
        return -sum(jnp.trace(jax.nn.log_softmax(logits, axis)) for axis in (0, 1)) / len(logits)

    arguments = weight(rng, 2, 14, 10), normal(rng, 16, 14), normal(rng, 16, 14)
    shardings = tuple(NamedSharding(mesh, spec) for spec in (P(None, None, "model"), P("data"), P("data")))
    return jax.value_and_grad(loss), jax.device_put(arguments, shardings)


@program()
def explicit_sharding(rng: Rng) -> Case:
    """An MLP on a mesh with explicit axes, where shardings are part of each array's type."""
    mesh = mesh_of(AxisType.Explicit, data=2, model=4)

    def mlp(x: Array, up: Array, down: Array) -> Array:
        y = jnp.dot(jax.nn.relu(x @ up) ** 2, down, out_sharding=NamedSharding(mesh, P("data")))
        return jax.sharding.reshard(y, NamedSharding(mesh, P(None, "model")))

    arguments = normal(rng, 6, 10), weight(rng, 10, 24), weight(rng, 24, 12)
    shardings = tuple(NamedSharding(mesh, spec) for spec in (P("data"), P(None, "model"), P("model")))
    return mlp, jax.device_put(arguments, shardings)
