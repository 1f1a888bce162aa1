"""The line of Python, and the module, that an op or an error comes from."""

import re
import traceback
from collections.abc import Sequence
from pathlib import Path

import torch
from torch.fx import Node

from waferc.errors import CompileError, Diagnostic, Error

#: A file, a line, and the path of a module or nothing.
Place = tuple[str, int, str]

STATIC = "shapes are static: keep the full size and use torch.where, or branch with torch.cond"
_FRAME = re.compile(r'File "([^"]+)", line (\d+)')
_OWN, _PYTORCH = (f"{Path(file).parents[up]}/" for file, up in ((__file__, 1), (torch.__file__, 0)))
#: What export and Dynamo put before the name of a module, and how Dynamo writes the way to it.
_ROOT, _STEP = re.compile(r"^(inner(\.|$)|[LG]\['\w+'\]\.?)"), re.compile(r"(?:\._modules)?\['?([^]']+)'?\]")


def _innermost(frames: Sequence[tuple[str, int]]) -> tuple[str, int] | None:
    """The model's own code goes before that of PyTorch's layers."""
    frames = [frame for frame in frames if not frame[0].startswith((_OWN, "<"))]
    return next(reversed([frame for frame in frames if not frame[0].startswith(_PYTORCH)] or frames), None)


def place_of(node: Node) -> Place | None:
    frame = _innermost([(file, int(line)) for file, line in _FRAME.findall(node.meta.get("stack_trace") or "")])
    modules = list((node.meta.get("nn_module_stack") or node.meta.get("fwd_nn_module_stack") or {}).values())
    path = _STEP.sub(r".\1", "." + _ROOT.sub("", modules[-1][0])).strip(".") if modules else ""
    return frame and (*frame, path)


def error_at(place: Place | None, cause: str, remedy: str) -> Error:
    file, line, module = place or ("", None, "")
    where = f"{file}:{line}{' in ' * bool(module)}{module}: " if place else ""
    fault = Diagnostic(file, line, None, cause, remedy, place and place[:2], module or None)
    return CompileError(f"{where}{cause}\n  help: {remedy}", [fault])


def export_error(name: str, fault: BaseException) -> Error:
    """Says what the innermost exception says, without colours or PyTorch's hints for debugging itself."""
    while fault.__cause__:
        fault = fault.__cause__
    frames = traceback.extract_tb(fault.__traceback__)
    frame = _innermost([(it.filename, it.lineno or 0) for it in frames if "/contextlib" not in it.filename])
    text = re.sub(r"\x1b\[[\d;]*m", "", str(fault)).strip().partition("\n\n")[0]
    cause, remedy = f"{type(fault).__name__}: {' '.join(text.split())}", "check that the module runs on these arguments"
    if "DataDependent" in type(fault).__name__:
        cause, remedy = "a branch or a shape depends on the values of a tensor", STATIC
    return error_at(frame and (*frame, ""), f"PyTorch cannot export {name}: {cause}", remedy)
