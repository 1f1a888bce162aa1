"""PyTorch's modules, as ONNX."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import torch
from torch._decomp import get_decompositions

from waferc._source import Source, unlike
from waferc._torch_tree import OpaqueError, Snapshot, Structure, split
from waferc.errors import ArrayError, CompileError

_PASS_TENSORS = "use tensors, or tuples, lists and dicts of them"


def to_numpy(value: Any) -> Any:
    if not isinstance(value, torch.Tensor):
        return value
    value = value.detach().cpu()
    is_brain = value.dtype == torch.bfloat16
    return value.view(torch.int16).numpy().view(ml_dtypes.bfloat16) if is_brain else value.numpy(force=True)


def to_torch(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    is_brain = value.dtype == ml_dtypes.bfloat16
    return torch.tensor(value.view(np.int16)).view(torch.bfloat16) if is_brain else torch.tensor(value)


def export_error(name: str, fault: Exception) -> Exception:
    first_line = str(fault).strip().partition("\n")[0]
    cause = f"PyTorch cannot export {name} to ONNX: {first_line or repr(fault)}"
    return CompileError.of(cause, "its own exception is the cause of this one; it needs onnxscript")


def _norm_decompositions() -> dict[Any, Any]:
    """Spells out the norms that update running statistics, which PyTorch's exporter to ONNX gets wrong.

    It makes such a batch norm use the running statistics in place of the batch's, and drops an instance norm's update.
    """
    aten = torch.ops.aten

    def instance_norm(x: Any, weight: Any, bias: Any, mean: Any, variance: Any, *rest: Any) -> Any:
        uses_own_statistics, momentum = rest[:2]
        if mean is None or not uses_own_statistics:
            return NotImplemented
        for running, own in zip((variance, mean), torch.var_mean(x, list(range(2, x.dim()))), strict=True):
            running.copy_((1 - momentum) * running + momentum * own.mean(0))
        return aten.instance_norm.default(x, weight, bias, None, None, *rest)

    batch_norm = get_decompositions([aten._native_batch_norm_legit_functional])
    return {**batch_norm, aten.instance_norm.default: instance_norm}


class _Flat(torch.nn.Module):
    """A module that takes and returns flat tensors. It records how the real one changes Python objects."""

    def __init__(self, module: Any, takes: Structure) -> None:
        super().__init__()
        self.inner, self.training, self._takes = module, module.training, takes
        # The exporter restores a module's attributes after its trace, so what must outlast that is kept in an object.
        self.trace = _Trace()

    def forward(self, *given: Any) -> tuple[Any, ...]:
        arguments, before = self._takes.fill(given), Snapshot(self.inner)
        try:
            results, self.trace.gives = split(self.inner(*arguments[0]))
            after = Snapshot(self.inner).tensors
        finally:
            before.restore()
        tensors, structure = split(arguments)
        self.trace.changes_arguments = structure != self._takes or list(map(id, tensors)) != list(map(id, given))
        self.trace.stores_tensors = len(after) > len(before.tensors)
        kept = set(map(id, after))
        self.trace.replaced = [tensor for tensor in before.tensors if id(tensor) not in kept]
        return tuple(results)


class _Trace:
    gives: Structure
    #: Whether an object among the arguments changed, and whether the module holds more tensors than before.
    changes_arguments: bool
    stores_tensors: bool
    #: The tensors that the module held before, and no longer does.
    replaced: list[torch.Tensor]


@contextmanager
def _constants_restored(module: Any) -> Iterator[None]:
    """Undoes changes in place to the module's tensors. A trace replaces only its parameters and buffers with fakes."""
    faked = {id(tensor) for tensor in (*module.parameters(), *module.buffers())}
    held = [tensor for tensor in Snapshot(module).tensors if id(tensor) not in faked and not tensor.is_inference()]
    saved = [(tensor, tensor._version, tensor.detach().clone()) for tensor in held]
    try:
        yield
    finally:
        for tensor, values in [(tensor, values) for tensor, version, values in saved if tensor._version != version]:
            tensor.detach().copy_(values)


def _check_nothing_is_lost(name: str, exported: Any, trace: _Trace) -> None:
    """A compiled program is a pure function, so it cannot stand for a module that keeps state between calls."""
    signature, otherwise = exported.graph_signature, 'or use torch.compile(model, backend="waferc")'
    if changed := [*signature.buffers_to_mutate.values(), *signature.user_inputs_to_mutate.values()]:
        cause = f"{name} changes {', '.join(changed).replace('given_', 'arg')} in place, which would be lost"
        raise CompileError.of(cause, f"call eval() on it and return new tensors, {otherwise}")
    if trace.changes_arguments:
        cause = f"{name} changes an object among its arguments, such as a cache, which would be lost"
        raise CompileError.of(cause, f"wrap it in a module that takes and returns the object's tensors, {otherwise}")
    read = {tensor.data_ptr() for tensor in exported.constants.values() if type(tensor) is torch.Tensor}
    if trace.stores_tensors or any(type(old) is torch.Tensor and old.data_ptr() in read for old in trace.replaced):
        cause = f"{name} stores tensors in itself for its next call, which would be lost"
        remedy = f"call it once first if it only fills a table; else pass its state as arguments, {otherwise}"
        raise CompileError.of(cause, remedy)


def source(module: Any, examples: tuple[Any, ...], folder: Path) -> Source:
    """Exports a module. The ONNX file and its weights go into `folder`."""
    path = folder / f"{type(module).__name__}.onnx"
    try:
        tensors, takes = split((examples, {}))
        flat, names = _Flat(module, takes), [f"arg{index}" for index in range(len(tensors))]
        # One tensor that is given twice would be taken for one argument. The strides decide which ops return views.
        blanks = [
            torch.empty_strided(x.shape, x.stride(), dtype=x.dtype, device=x.device) for x in map(to_torch, tensors)
        ]
        with _constants_restored(module):
            exported = torch.export.export(flat, tuple(blanks), strict=False)
        exported = exported.run_decompositions(_norm_decompositions())
        _check_nothing_is_lost(path.stem, exported, flat.trace)
        torch.onnx.export(exported, f=path, input_names=names, dynamo=True, verbose=False)
    except OpaqueError as fault:
        raise CompileError.of(f"among the arguments or results of {path.stem}, {fault}", _PASS_TENSORS) from fault
    except CompileError:
        raise
    except Exception as fault:
        raise export_error(path.stem, fault) from fault
    gives = flat.trace.gives

    def flatten(args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        try:
            given, structure = split((args, kwargs))
        except OpaqueError as fault:
            raise ArrayError.of(str(fault), _PASS_TENSORS) from fault
        if structure != takes:
            raise unlike(structure, takes)
        return dict(zip(names, map(to_numpy, given), strict=True))

    supply = iter(names)
    leaves = [[next(supply) for _ in split(example)[0]] for example in examples]
    return Source(path, None, flatten, gives.fill, leaves)
