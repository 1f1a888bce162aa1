"""JAX's functions, and its traced, lowered and exported programs, as StableHLO."""

import itertools
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax._src.interpreters import mlir

from waferc._arrays import is_narrow
from waferc._mlir import quoted
from waferc._source import Source, unlike
from waferc.errors import ArrayError, CompileError, FileError

_SIGNATURE = re.compile(r"func\.func public @main\(.*")
_ARGUMENT = re.compile(r"%arg(\d+): (tensor<\S*>)( \{)?")
#: A type of 2 or 4 bits, after the length of a row.
_SMALL = re.compile(r"(\d+)x(?:u?i([24])|f(4)E\w+)>")


def source(program: Any, examples: tuple[Any, ...], named: dict[str, Any], weights: Sequence[int]) -> Source:
    if isinstance(program, bytes | bytearray):
        program = _deserialised(program)
    if isinstance(program, jax.export.Exported):
        return _source(program.fun_name, *_exported(program, examples, named), weights)
    if not isinstance(program, jax.stages.Traced | jax.stages.Lowered):
        jitted = program if isinstance(program, jax.stages.Wrapped) else jax.jit(program, keep_unused=True)
        program = jitted.trace(*examples, **named)
    if isinstance(program, jax.stages.Traced):
        # JAX would lower for whatever devices this host has.
        program = program.lower(lowering_platforms=("cpu",))
    name = program.compiler_ir().operation.attributes["sym_name"].value
    return _source(name, program.as_text(debug_info=True), program, _kept(program), weights)


def _deserialised(data: bytes | bytearray) -> Any:
    try:
        return jax.export.deserialize(bytearray(data))
    except Exception as fault:
        remedy = "install flatbuffers, a JAX at least as new as the one that wrote it, and what defines its pytrees"
        raise FileError.of(f"JAX cannot read this serialised `jax.export`: {fault}", remedy) from fault


def _kept(lowered: Any) -> Iterable[int]:
    """JAX drops unused arguments, and has no public way to say which."""
    return lowered._lowering.compile_args["kept_var_idx"]


def _exported(program: Any, examples: tuple[Any, ...], named: dict[str, Any]) -> tuple[str, Any, Iterable[int]]:
    is_fixed = all(isinstance(size, int) for value in program.in_avals for size in value.shape)
    if is_fixed and len(program.platforms) == 1:
        return program.mlir_module(), program, program.module_kept_var_idx
    if not is_fixed and not examples and not named:
        raise CompileError.of(f"{program.fun_name} has symbolic sizes", "give examples of its arguments")
    # A call of it fixes the platform and the sizes, which JAX then works through the module.
    shapes = [jax.ShapeDtypeStruct(value.shape, value.dtype) for value in program.in_avals]
    args, kwargs = (examples, named) if examples or named else program.in_tree.unflatten(shapes)
    platform = "cpu" if "cpu" in program.platforms else program.platforms[0]
    lowered = jax.jit(program.call, keep_unused=True).trace(*args, **kwargs).lower(lowering_platforms=(platform,))
    module = lowered.compiler_ir()
    with module.context:
        text = mlir.refine_polymorphic_shapes(module).operation.get_asm(enable_debug_info=True)
    return text, lowered, _kept(lowered)


def _paths(takes: Any, weights: Sequence[int]) -> dict[int, str]:
    """For each leaf inside a weight, its keys between dots. Where those clash, the weight's position opens them."""
    paths = jax.tree_util.tree_leaves_with_path(takes.unflatten(range(takes.num_leaves))[0])
    inside = [(path, leaf) for path, leaf in paths if len(path) > 1 and path[0].idx in weights]
    for first in 1, 0:
        names = {leaf: jax.tree_util.keystr(path[first:], simple=True, separator=".") for path, leaf in inside}
        if len(set(names.values())) == len(names) and not any(
            re.fullmatch(r"(arg|arr_)\d+", it) for it in names.values()
        ):
            return names
    return {}


def _annotated(text: str, names: dict[int, str]) -> tuple[str, dict[int, int]]:
    """Names arguments, and packs those of under 8 bits. Also returns how many numbers each of those has in a byte."""
    # A loop would take an argument unpacked, beside the packed one.
    packed, may_pack = {}, "stablehlo.while" not in text

    def argument(found: re.Match[str]) -> str:
        index, small = int(found[1]), _SMALL.search(found[2])
        notes = [f"waferc.name = {quoted(names[index])}"] if index in names else []
        if small and may_pack and int(small[1]) % (count := 8 // int(small[2] or small[3])) == 0:
            packed[index] = count
            notes.append("waferc.packed")
        return f"%arg{index}: {found[2]} {{{', '.join(notes)}{', ' if found[3] else '}'}" if notes else found[0]

    return _SIGNATURE.sub(lambda line: _ARGUMENT.sub(argument, line[0]), text, count=1), packed


def _source(name: str, text: str, program: Any, kept: Iterable[int], weights: Sequence[int]) -> Source:
    takes, gives = program.in_tree, program.out_tree
    numbers = {leaf: index for index, leaf in enumerate(sorted(kept))}
    paths = {numbers[leaf]: path for leaf, path in _paths(takes, weights).items() if leaf in numbers}
    text, packed = _annotated(text, paths)
    is_exported = isinstance(program, jax.export.Exported)
    types = [it.dtype for it in (program.in_avals if is_exported else jax.tree.leaves(program.args_info))]

    def flatten(args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        leaves, tree = jax.tree.flatten((args, kwargs))
        if tree != takes:
            raise unlike(tree, takes)
        return {
            f"arr_{index}": _plain(leaves[leaf], types[leaf], packed.get(index, 1)) for leaf, index in numbers.items()
        }

    ends = itertools.accumulate((each.num_leaves for each in takes.children()[0].children()), initial=0)
    leaves = [[f"arg{numbers[leaf]}" for leaf in range(*span) if leaf in numbers] for span in itertools.pairwise(ends)]
    results = program.out_avals if is_exported else jax.tree.leaves(program.out_info)
    narrow = {position: result.dtype for position, result in enumerate(results) if is_narrow(result.dtype)}
    return Source(
        Path(f"{name}.mlir"), text, flatten, lambda results, *_: gives.unflatten(results), leaves, narrow=narrow
    )


def _plain(leaf: Any, dtype: Any, per_byte: int) -> Any:
    if isinstance(leaf, jax.Array) and jax.dtypes.issubdtype(leaf.dtype, jax.dtypes.prng_key):
        return jax.random.key_data(leaf)
    # The program takes any narrow type as u8, and could not tell one from another.
    if (own := getattr(leaf, "dtype", dtype)) != dtype and (is_narrow(dtype) or is_narrow(own)):
        raise ArrayError.of(f"an argument is {own}, not {dtype}", "pass what the program was compiled for")
    if per_byte == 1 or np.asarray(leaf).shape[-1] % per_byte:
        return leaf
    bits, width = np.asarray(leaf).view(np.uint8), 8 // per_byte
    return sum((bits[..., at::per_byte] & ((1 << width) - 1)) << (at * width) for at in range(per_byte))
