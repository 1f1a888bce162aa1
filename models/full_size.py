#!/usr/bin/env python3
"""Exports Llama-3-8B at its full width: one layer's decode step with its inputs and results, or texts alone."""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from generate import numbered
from generator.registry import normal
from generator.whole import LLAMA3_8B, Llama, drawn, llama, llama_layer


def shaped(shapes: Any, dtype: str) -> Any:
    return {name: jax.ShapeDtypeStruct(shape, dtype) for name, shape in shapes.items()}


def text(model: Llama, dtype: str, is_prefill: bool) -> str:
    """It takes no weights to write. A model of no layers stands for one layer, with no embedding and no head."""
    own, cache = shaped(model.layer_shapes(), dtype), (jax.ShapeDtypeStruct(model.cache_shape(), dtype),) * 2
    tokens = model.context if is_prefill else 1
    function: Any = partial(llama_layer, model)
    arguments: list[Any] = [own, jax.ShapeDtypeStruct((tokens, model.width), dtype)]
    if model.layers:
        function = partial(llama, model)
        arguments = [shaped(model.end_shapes(), dtype), [own] * model.layers, np.zeros(tokens, np.int32)]
    if is_prefill:
        return jax.jit(lambda *given: function(*given, None, 0)).lower(*arguments).as_text()
    caches = [cache] * model.layers if model.layers else cache
    return jax.jit(function, donate_argnums=len(arguments)).lower(*arguments, caches, np.int32(0)).as_text()


def export_layer(model: Llama, folder: Path) -> None:
    """The last token of a full context, in bf16. Arguments 0 to 8 are weights."""
    rng = np.random.default_rng(0)
    x, *cache = (normal(rng, *shape).astype(jnp.bfloat16) for shape in [(1, model.width)] + 2 * [model.cache_shape()])
    arguments = drawn(rng, model.layer_shapes(), jnp.bfloat16), x, tuple(cache), np.int32(model.context - 1)
    jitted = jax.jit(partial(llama_layer, model), donate_argnums=2)
    (folder / "model.mlir").write_text(jitted.lower(*arguments).as_text())
    np.savez(folder / "inputs.npz", **numbered("arg", arguments))
    np.savez(folder / "expected.npz", **numbered("out", jitted(*arguments)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--layers", type=int, nargs="+", help="write decode_N.mlir for each; 0 is a layer alone")
    parser.add_argument("--prefill", action="store_true", help="write prefill_N.mlir instead, for a whole context")
    parser.add_argument("--dtype", choices=["bfloat16", "float16"], default="bfloat16", help="of those texts")
    parser.add_argument("--context", type=int, default=LLAMA3_8B.context, help="the tokens that the caches hold")
    options = parser.parse_args()
    model = replace(LLAMA3_8B, context=options.context)
    options.folder.mkdir(parents=True, exist_ok=True)
    for layers in options.layers or []:
        name = f"{'prefill' if options.prefill else 'decode'}_{layers}.mlir"
        (options.folder / name).write_text(text(replace(model, layers=layers), options.dtype, options.prefill))
    if not options.layers:
        export_layer(model, options.folder)


if __name__ == "__main__":
    main()
