"""From whatever the user has to a compiled program. A framework is imported only if the program is one of its own."""

import contextlib
import dataclasses
import importlib.util
import os
import re
import sys
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from waferc import _cache, _native
from waferc._arrays import to_raw
from waferc._compiled import Compiled
from waferc._session import Binding, Progress
from waferc._source import Source
from waferc.errors import CompileError, OptionError

File = str | os.PathLike[str]
_NO_OPTIONS = "program", "examples", "cache", "progress", "kwargs", "named"


def compile(
    program: Any,
    /,
    *examples: Any,
    target: File | None = None,
    defects: File | Sequence[File] | None = None,
    wafers: int | None = None,
    region: tuple[int, int] | None = None,
    regions: int | None = None,
    objective: str | None = None,
    plan: File | None = None,
    pin: str | Sequence[str] = (),
    weights: Sequence[int | str] = (),
    dims: Mapping[str, int] | None = None,
    fast_math: bool = False,
    demote_f64: bool = False,
    check: bool = True,
    max_cycles: int | None = None,
    max_sram: int | None = None,
    topology: File | None = None,
    gpu: str | None = None,
    hosts: int | None = None,
    rail_only: bool = False,
    emulate: bool = False,
    cache: bool = True,
    progress: Progress | None = None,
    kwargs: Mapping[str, Any] | None = None,
    **named: Any,
) -> Compiled:
    """Compiles a JAX function, a traced, lowered or exported JAX program, a PyTorch module or export, or a file.

    A function or a module needs examples of its arguments, and an ONNX file takes its symbolic sizes from them. They go
    by position or by keyword; `kwargs` takes those whose names are options here. The options are the command line's:
    `target` is "wse3" (the default), "wse2", "cs3", "cs2", a file, or "cuda". `weights` takes names, or the
    positions of whole arguments. `progress` is told each stage, and may raise to cancel.
    """
    options = {name: value for name, value in locals().items() if name not in _NO_OPTIONS}
    named, chosen = {**(kwargs or {}), **named}, [weights] if isinstance(weights, int | str) else weights
    source = _source(program, examples, named, chosen)
    options |= {"weights": [name for weight in chosen for name in source.names(weight)], "dims": dict(dims or {})}
    options["defects"] = [defects] if isinstance(defects, str | os.PathLike) else defects or []
    options["pin"] = [pin] if isinstance(pin, str) else pin
    given = source.flatten(examples, named) if source.leaves is None else {}
    shapes, stored = (
        [(name, to_raw(name, it)) for name, it in own.items()] for own in (given, {**source.weights, **source.state})
    )
    is_cached = cache and str(target).lower() != "cuda"
    with _cache.entry(source, shapes, options) if is_cached else contextlib.nullcontext() as cached:
        native = _native.Program(source.file, source.text, shapes, stored, options | {"cached": cached}, progress)
    binding = Binding(native, dataclasses.replace(source, text=None, weights={}), progress)
    if source.text is None and (unknown := [name for name in named if name not in binding.names]):
        raise OptionError.of(
            f"`{unknown[0]}` is no option, and no argument of the program", "help(waferc.compile) lists the options"
        )
    for warning in native.warnings:
        warnings.warn(warning, stacklevel=2)
    return Compiled(binding)


def _is_jax_export(data: bytes | bytearray) -> bool:
    """It is a flatbuffer, which opens with a small offset, and holds a portable artifact of StableHLO."""
    return re.match(rb".\0\0\0.*?ML\xefR.StableHLO", data, re.DOTALL) is not None


def _serialised(path: Path) -> bytes:
    """The file's contents, if it may be a flatbuffer."""
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(4)
                return start + file.read() if start[1:] == bytes(3) else b""
    return b""


def _source(program: Any, examples: tuple[Any, ...], named: dict[str, Any], weights: Sequence[int | str]) -> Source:
    if isinstance(program, Source):
        return program
    if isinstance(program, str | os.PathLike):
        path, program = Path(program), _serialised(Path(program))
        if not _is_jax_export(program):
            return Source(path)
    torch = sys.modules.get("torch")
    if torch and isinstance(program, torch.nn.Module | torch.export.ExportedProgram):
        from waferc._torch import module

        return module.source(program, examples, named)
    is_serialised = isinstance(program, bytes | bytearray) and _is_jax_export(program)
    if (is_serialised or callable(program) or type(program).__module__.startswith("jax")) and importlib.util.find_spec(
        "jax"
    ):
        from waferc import _from_jax

        return _from_jax.source(program, examples, named, [it for it in weights if isinstance(it, int)])
    remedy = "give a path, a PyTorch module, or a JAX function or program, for which JAX must be installed"
    what = "serialised `jax.export`" if is_serialised else f"`{type(program).__name__}`"
    raise CompileError.of(f"a {what} cannot be compiled", remedy)
