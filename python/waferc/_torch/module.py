"""PyTorch's modules, through `torch.export`.

The program's arguments are the tensors of the call, and then what the module's state dict has, under its names. Its
results are the call's, and then whatever changes in place, to which those arguments are donated.
"""

import contextlib
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.export.graph_signature import InputKind

from waferc._arrays import is_narrow
from waferc._source import Source, unlike
from waferc._torch.arrays import numpy_type, to_numpy, to_torch
from waferc._torch.places import export_error
from waferc._torch.rules.random import SEED, draw_seed
from waferc._torch.tracer import Tracer
from waferc._torch.tree import OpaqueError, Snapshot, Structure, split
from waferc._torch.views import check_apart, write
from waferc.errors import ArrayError, CompileError

_PASS_TENSORS = "use tensors, or tuples, lists and dicts of them"
_OTHERWISE = 'or use torch.compile(model, backend="waferc")'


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
            results, self.trace.gives = split(self.inner(*arguments[0], **arguments[1]))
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


@contextlib.contextmanager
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
    """A program's state is tensors that change in place. It cannot stand for a module that changes Python objects."""
    if trace.changes_arguments:
        cause = f"{name} changes an object among its arguments, such as a growing cache, which would be lost"
        raise CompileError.of(cause, f"pass a static cache whose tensors already exist, {_OTHERWISE}")
    read = {tensor.data_ptr() for tensor in exported.constants.values() if type(tensor) is torch.Tensor}
    if trace.stores_tensors or any(type(old) is torch.Tensor and old.data_ptr() in read for old in trace.replaced):
        cause = f"{name} stores tensors in itself for its next call, which would be lost"
        remedy = f"call it once first if it only fills a table; else keep its state in buffers, {_OTHERWISE}"
        raise CompileError.of(cause, remedy)


def _export(name: str, flat: _Flat, tensors: list[Any]) -> Any:
    # One tensor that is given twice would be taken for one argument. The strides decide which ops return views.
    tensors = [x if torch.is_tensor(x) else to_torch(x) for x in tensors]
    blanks = [torch.empty_strided(x.shape, x.stride(), dtype=x.dtype, device=x.device) for x in tensors]
    try:
        # An export that fails prints the graph so far.
        with _constants_restored(flat.inner), contextlib.redirect_stderr(io.StringIO()), torch.no_grad():
            return torch.export.export(flat, tuple(blanks), strict=False), blanks
    except OpaqueError:
        raise
    except Exception as fault:
        raise export_error(name, fault) from fault


def _identity(tensor: torch.Tensor) -> Any:
    """It is the same for all the names of a tied weight."""
    return (tensor.data_ptr() or id(tensor)), tensor.dtype, tensor.shape, tensor.stride()


class _Program:
    """An exported module as StableHLO."""

    def __init__(self, module: Any, exported: Any, inputs: dict[str, torch.Tensor], name: str) -> None:
        self._tracer = tracer = Tracer()
        #: By identity: the module's tensors, those of its state dict first, with their names and fakes.
        self._held: dict[Any, tuple[str, torch.Tensor, torch.Tensor]] = {}
        #: The names of those that no checkpoint has. They become constants, unless they change.
        self._unsaved: set[str] = set()
        writer, fakes = tracer.writer, [self._argument(*each, is_weight=False) for each in inputs.items()]
        for key, tensor in module.state_dict(keep_vars=True).items():
            if torch.is_tensor(tensor) and _identity(tensor) not in self._held:
                self._held[_identity(tensor)] = key, tensor, self._argument(key, tensor, is_weight=True)
        stored, supply, env = {**exported.state_dict, **exported.constants}, iter(fakes), {}
        for node, spec in zip(
            exported.graph.find_nodes(op="placeholder"), exported.graph_signature.input_specs, strict=True
        ):
            env[node] = (
                next(supply) if spec.kind == InputKind.USER_INPUT else self._hold(spec.target, stored.get(spec.target))
            )
        results = tracer.read(tracer.run(exported.graph_module, env))
        #: The positions of the inputs that change.
        self.changed = [index for index, fake in enumerate(fakes) if tracer.has_changed(fake)]
        moving = {key: (tensor, fake) for key, tensor, fake in self._held.values() if tracer.has_changed(fake)}
        check_apart(
            [tensor for _, tensor, _ in self._held.values()],
            [at for at, it in enumerate(self._held.values()) if it[0] in moving],
        )
        self.narrow = {at: numpy_type(it.dtype) for at, it in enumerate(results) if is_narrow(numpy_type(it.dtype))}
        self.results, arguments = len(results), {argument.name: argument for argument in writer.arguments}
        for key, fake in [
            *((list(inputs)[at], fakes[at]) for at in self.changed),
            *((key, it[1]) for key, it in moving.items()),
        ]:
            arguments[key].donated = len(results)
            results.append(tracer.read(fake))
        self.state = {key: np.array(to_numpy(tensor)) for key, (tensor, _) in moving.items()}
        fixed = {key: tensor for key, tensor, _ in self._held.values() if key not in moving}
        self.weights = {key: to_numpy(tensor) for key, tensor in fixed.items() if key not in self._unsaved}
        for key in (key for key in fixed if key in self._unsaved):
            writer.fix(arguments[key], fixed[key])
        self.draws, self.text = writer.generator is not None, writer.module(name, results)

    def _argument(self, name: str, tensor: torch.Tensor, is_weight: bool) -> torch.Tensor:
        writer = self._tracer.writer
        value = writer.argument(writer.like(tensor.dtype, tensor.shape), name, is_weight)
        return self._tracer.tensor(value, tensor.stride(), tensor.device)

    def _hold(self, target: str, tensor: Any) -> torch.Tensor:
        if not torch.is_tensor(tensor):
            raise CompileError.of(f"the module holds `{target}`, which is no tensor", _PASS_TENSORS)
        name = target.removeprefix("inner.")
        if _identity(tensor) not in self._held:
            self._unsaved.add(name)
            self._held[_identity(tensor)] = name, tensor, self._argument(name, tensor, is_weight=False)
        return self._held[_identity(tensor)][2]


def source(module: Any, examples: tuple[Any, ...], named: dict[str, Any]) -> Source:
    if isinstance(module, torch.export.ExportedProgram):
        examples, named = (examples, named) if examples or named else module.example_inputs or ((), {})
        module = module.module()
    name, keywords = type(module).__name__.partition("(")[0], list(named)
    try:
        tensors, takes = split((examples, named))
        flat = _Flat(module, takes)
        exported, blanks = _export(name, flat, tensors)
    except OpaqueError as fault:
        raise CompileError.of(f"among the arguments or results of {name}, {fault}", _PASS_TENSORS) from fault
    _check_nothing_is_lost(name, exported, flat.trace)
    supply = (f"arg{index}" for index in range(len(tensors)))
    leaves = [[next(supply) for _ in split(example)[0]] for example in (*examples, *named.values())]
    for key, own in zip(keywords, leaves[len(examples) :], strict=True):
        own[:] = (
            [key]
            if isinstance(named[key], torch.Tensor | np.ndarray) and key not in module.state_dict() and key != SEED
            else own
        )
    names, gives = [each for own in leaves for each in own], flat.trace.gives
    program = _Program(module, exported, dict(zip(names, blanks, strict=True)), name)
    changed, count, draws = program.changed, program.results, program.draws

    def tensors_of(args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
        try:
            given, structure = split((args, {key: kwargs[key] for key in keywords if key in kwargs} | kwargs))
        except OpaqueError as fault:
            raise ArrayError.of(str(fault), _PASS_TENSORS) from fault
        if structure != takes:
            raise unlike(structure, takes)
        return given

    def flatten(args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        given = tensors_of(args, kwargs)
        check_apart(given, changed)
        return dict(zip(names, map(to_numpy, given), strict=True)) | ({SEED: draw_seed()} if draws else {})

    def unflatten(results: list[Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        given = tensors_of(args, kwargs) if changed else []
        for index, values in zip(changed, results[count:], strict=False):
            if torch.is_tensor(given[index]):
                write(given[index], values)
            else:
                given[index][...] = np.asarray(values).view(given[index].dtype)
        return gives.fill(results[:count])

    stored: dict[str, Any] = {"weights": program.weights, "state": program.state, "narrow": program.narrow}
    return Source(Path(f"{name}.mlir"), program.text, flatten, unflatten, leaves[: len(examples)], **stored)
