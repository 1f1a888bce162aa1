"""From whatever the user has to a compiled program. A framework is imported only if the program is one of its own."""

import importlib.util
import os
import sys
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from waferc import _native
from waferc._arrays import to_raw
from waferc._compiled import Compiled, Progress
from waferc._source import Source
from waferc.errors import CompileError

File = str | os.PathLike[str]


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
    progress: Progress | None = None,
) -> Compiled:
    """Compiles a JAX function, a traced, lowered or exported JAX program, a PyTorch module, or a file.

    A function or a module needs examples of its arguments, and an ONNX file takes its symbolic sizes from them. The
    keywords are the command line's options: `target` is "wse3" (the default), "wse2", a file, or "cuda". `weights`
    takes names, or the positions of whole arguments. `progress` is told each stage, and may raise to cancel.
    """
    options = {name: value for name, value in locals().items() if name not in ("program", "examples", "progress")}
    with tempfile.TemporaryDirectory(prefix="waferc-") as folder:
        source = _source(program, examples, Path(folder))
        chosen = [weights] if isinstance(weights, int | str) else weights
        options |= {"weights": [name for weight in chosen for name in source.names(weight)], "dims": dict(dims or {})}
        options["defects"] = [defects] if isinstance(defects, str | os.PathLike) else defects or []
        given = source.flatten(examples, {}) if source.leaves is None else {}
        shapes = [(name, to_raw(name, value)) for name, value in given.items()]
        native = _native.Program(source.file, source.text, shapes, options, progress)
    for warning in native.warnings:
        warnings.warn(warning, stacklevel=2)
    return Compiled(native, source, progress)


def _source(program: Any, examples: tuple[Any, ...], folder: Path) -> Source:
    if isinstance(program, str | os.PathLike):
        return Source(Path(program))
    if "torch" in sys.modules and isinstance(program, sys.modules["torch"].nn.Module):
        from waferc import _from_torch

        return _from_torch.source(program, examples, folder)
    if (callable(program) or type(program).__module__.startswith("jax")) and importlib.util.find_spec("jax"):
        from waferc import _from_jax

        return _from_jax.source(program, examples)
    remedy = "give a path, a PyTorch module, or a JAX function or program, for which JAX must be installed"
    raise CompileError.of(f"a `{type(program).__name__}` cannot be compiled", remedy)
