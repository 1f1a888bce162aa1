"""Each form of a JAX program gives what JAX does."""

from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import waferc

RNG = np.random.default_rng(0)
PARAMS = {"w": RNG.normal(size=(6, 4)).astype(np.float32), "b": RNG.normal(size=4).astype(np.float32)}
X = RNG.normal(size=(8, 6)).astype(np.float32)


def layer(unused: Any, params: Any, x: Any) -> Any:
    y = jnp.tanh(x @ params["w"] + params["b"])
    return {"y": y, "best": (y.argmax(axis=1), None)}


def assert_alike(found: Any, expected: Any, tolerance: float = 1e-5) -> None:
    assert jax.tree.structure(found) == jax.tree.structure(expected)
    for own, theirs in zip(jax.tree.leaves(found), jax.tree.leaves(expected), strict=True):
        assert isinstance(own, np.ndarray) and own.dtype == theirs.dtype
        np.testing.assert_allclose(own.astype(complex), np.asarray(theirs, complex), rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("form", ["function", "jitted", "traced", "lowered", "exported"])
def test_every_form_takes_and_gives_pytrees(form: str) -> None:
    args, jitted = (1.0, PARAMS, X), jax.jit(layer)
    program = {
        "function": (layer, *args),
        "jitted": (jitted, *args),
        "traced": (jitted.trace(*args),),
        "lowered": (jitted.lower(*args),),
        "exported": (jax.export.export(jitted)(*args),),
    }[form]
    compiled = waferc.compile(*program, region=(3, 2), defects="examples/wafer.json", weights=[1])
    assert compiled.summary["region_sizes"] == [[3, 2]]
    assert_alike(compiled(*args), jitted(*args))
    with pytest.raises(waferc.ArrayError, match="compiled for"):
        compiled(1.0, [PARAMS["w"], PARAMS["b"]], X)
    with pytest.raises(waferc.ArrayError, match=r"is f32\[4,6\], not f32\[8,6\]"):
        compiled(1.0, PARAMS, X[:4])


def test_an_export_may_have_symbolic_sizes_and_several_platforms() -> None:
    rows = jax.ShapeDtypeStruct(jax.export.symbolic_shape("rows, 6"), X.dtype)
    flexible, args = jax.export.export(jax.jit(layer))(1.0, PARAMS, rows), (1.0, PARAMS, X)
    portable = jax.export.export(jax.jit(layer), platforms=("tpu", "cpu"))(*args)
    for compiled in waferc.compile(flexible, *args), waferc.compile(portable):
        assert_alike(compiled(*args), layer(*args))
    with pytest.raises(waferc.CompileError, match="give examples"):
        waferc.compile(flexible)


def test_weights_by_position_cover_a_whole_pytree() -> None:
    compiled = waferc.compile(layer, 1.0, PARAMS, X, region=(2, 2), weights=[1])
    named = waferc.compile(layer, 1.0, PARAMS, X, region=(2, 2), weights=["arg1", "arg2"])
    plain = waferc.compile(layer, 1.0, PARAMS, X, region=(2, 2))
    sizes = [each.summary["predicted_cycles"] for each in (compiled, named, plain)]
    assert sizes[0] == sizes[1] != sizes[2]


@pytest.mark.parametrize("dtype", [jnp.bool_, jnp.int8, jnp.uint16, jnp.bfloat16, jnp.float16, jnp.complex64])
def test_types_and_strides_survive_the_trip(dtype: Any) -> None:
    values = np.asarray(jnp.asarray(np.abs(X) * 3).astype(dtype)).T
    compiled = waferc.compile(lambda a: (a + a[::-1], a[:0], a[0, 0]), values, region=(2, 1))
    assert_alike(compiled(values), (values + values[::-1], values[:0], np.asarray(values[0, 0])), 1e-2)


def test_keys_scalars_keywords_and_static_arguments() -> None:
    def noisy(key: Any, count: int, *, scale: float) -> Any:
        return scale * jax.random.uniform(key, (count,))

    key = jax.random.key(7)
    compiled = waferc.compile(jax.jit(noisy, static_argnums=1).lower(key, 5, scale=2.0), region=(1, 1))
    assert_alike(compiled(key, scale=3.0), noisy(key, 5, scale=3.0))


def test_a_program_on_devices_runs_on_a_wafer_and_on_emulated_gpus() -> None:
    mesh, rows = jax.sharding.Mesh(jax.devices(), ["d"]), jax.sharding.PartitionSpec("d")
    total = jax.shard_map(lambda x: x / jax.lax.psum(jnp.abs(x), "d"), mesh=mesh, in_specs=rows, out_specs=rows)
    assert_alike(waferc.compile(total, X)(X), total(X))
    on_gpus = waferc.compile(total, X, target="cuda", topology="dgx-h100:1", emulate=True)
    assert on_gpus.summary["gpus"] == 4 and "NCCL" in on_gpus.report.markdown()
    assert_alike(on_gpus(X), total(X))


def test_an_unsupported_op_is_an_error_with_its_line_of_python() -> None:
    with pytest.raises(waferc.CompileError, match="custom_call") as caught:
        waferc.compile(lambda x: jax.ffi.ffi_call("mine", jax.ShapeDtypeStruct(X.shape, X.dtype))(x), X)
    fault = caught.value.diagnostics[0]
    assert "@mine" in fault.cause and fault.source and fault.source[0] == __file__


def test_a_session_keeps_weights_and_donated_state_on_the_wafer() -> None:
    step = jax.jit(lambda total, params, x: (total + x @ params["w"] + params["b"], total.sum()), donate_argnums=0)
    total, params = np.zeros((8, 4), np.float32), {name: value.copy() for name, value in PARAMS.items()}
    compiled = waferc.compile(step, total, params, X, weights=[1], region=(2, 2))
    session, each = compiled.session(timed=True), X @ PARAMS["w"] + PARAMS["b"]
    first, _ = session(total, params, X)
    second, before = session(first, params, X)
    assert (
        isinstance(second, waferc.Resident) and session.sent_bytes == X.nbytes and before == pytest.approx(each.sum())
    )
    with pytest.raises(waferc.ArrayError, match="overwritten"):
        session(first, params, X)
    params["b"] += 1
    third, _ = session(second, params, X)
    assert session.sent_bytes == X.nbytes + params["b"].nbytes
    assert session.cycles == compiled.run(total, params, X).cycles
    np.testing.assert_allclose(third, 3 * each + 1, atol=1e-5)


def test_weights_take_their_names_from_their_pytree() -> None:
    waferc.compile(layer, 1.0, {**PARAMS, "more": [X]}, x=X, weights=[1], region=(2, 2)).save("layer.wafer")
    found = waferc.compile("layer.wafer")(1.0, arg4=X, **PARAMS, **{"more.0": X})
    np.testing.assert_allclose(found[1], layer(1.0, PARAMS, X)["y"], atol=1e-5)


def test_a_serialised_export_is_read_from_bytes_or_a_file() -> None:
    data = jax.export.export(jax.jit(layer))(1.0, PARAMS, X).serialize()
    Path("layer.bin").write_bytes(data)
    for program in data, "layer.bin":
        assert_alike(waferc.compile(program, region=(2, 2))(1.0, PARAMS, X), layer(1.0, PARAMS, X))


def test_what_jax_lowers_for_cuda_is_compiled() -> None:
    def factor(a: Any) -> Any:
        square, lax = a.T @ a + jnp.eye(6), jax.lax.linalg
        products = [
            (left * values) @ right
            for matrix, algorithm in ((a, None), (a.T, lax.SvdAlgorithm.QR))
            for left, values, right in [lax.svd(matrix, full_matrices=False, algorithm=algorithm)]
        ]
        band = lax.tridiagonal_solve(a[0].at[0].set(0), a[1] + 9, a[2].at[-1].set(0), square)
        return (
            lax.lu(a),
            jnp.linalg.cholesky(square),
            jnp.linalg.eigvalsh(square),
            jnp.matmul(*jnp.linalg.qr(a)),
            products,
            band,
        )

    lowered = jax.jit(factor).trace(X).lower(lowering_platforms=("cuda",))
    assert "cusolver" in lowered.as_text()
    assert_alike(waferc.compile(lowered, region=(4, 4))(X), jax.jit(factor)(X), 1e-3)


def test_ragged_products_and_their_gradients() -> None:
    def experts(x: Any, w: Any, sizes: Any) -> Any:
        return jax.value_and_grad(lambda x, w: jnp.sin(jax.lax.ragged_dot(x, w, sizes)).sum(), (0, 1))(x, w)

    args = X, RNG.normal(size=(3, 6, 4)).astype(np.float32), np.array([3, 0, 4], np.int32)
    lowered = jax.jit(experts).trace(*args).lower(lowering_platforms=("tpu",))
    assert lowered.as_text().count('"chlo.ragged_dot"') == 3
    assert_alike(waferc.compile(lowered, region=(2, 2))(*args), experts(*args), 1e-4)


def test_unequal_groups_and_unreduced_axes() -> None:
    mesh, spec = jax.make_mesh([4], ["d"], (jax.sharding.AxisType.Explicit,)), jax.sharding.PartitionSpec
    partial = spec(unreduced={"d"})

    def sums(x: Any) -> Any:
        groups = jax.shard_map(
            lambda x: jax.lax.psum(x, "d", axis_index_groups=[[2], [0, 1, 3]]), out_specs=spec("d"), check_vma=False
        )
        terms = jax.shard_map(lambda x: jax.lax.pcast(x, "d", to="unreduced"), out_specs=partial)(x)
        return groups(x), jax.shard_map(lambda x: jax.lax.psum(x + x, "d"), out_specs=spec())(terms)

    with jax.set_mesh(mesh):
        groups, total = waferc.compile(sums, jax.device_put(X, spec("d")))(X)
    shards = X.reshape(4, 2, 6)
    others = shards.sum(0) - shards[2]
    np.testing.assert_allclose(groups, np.concatenate([others, others, shards[2], others]), atol=1e-5)
    np.testing.assert_allclose(total, 2 * shards.sum(0), atol=1e-5)
