"""Separates the tensors of PyTorch's arguments and results from the structure that holds them.

PyTorch's pytrees cover tuples, lists and dicts. Any other object, such as a Hugging Face cache, is taken apart by
pickle, which knows how to rebuild it. So no tensor is mistaken for a constant, and a trace sees only copies of objects.
"""

import enum
import inspect
import io
import numbers
import pickle
import types
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.utils import _pytree as pytree

#: Marks the place of a tensor.
_TENSOR = object()
#: Values of these types are constants, which are kept as they are.
_CONSTANTS = (
    *(types.NoneType, numbers.Number, str, bytes, enum.Enum, np.generic, np.dtype, torch.dtype, torch.device),
    *(torch.SymInt, torch.SymFloat, torch.SymBool, type, types.FunctionType, types.ModuleType),
)


class OpaqueError(Exception):
    """An object cannot be taken apart, and so may hide tensors."""


@dataclass(frozen=True)
class _Pickled:
    """An object, without its tensors and constants. Those are listed in `parts`, by their persistent ids."""

    name: str
    data: bytes
    parts: list[Any]


@dataclass(frozen=True)
class Structure:
    """All of a value but its tensors. Two are equal if the values differ only in their tensors."""

    spec: Any
    leaves: list[Any]

    def fill(self, tensors: Iterable[Any]) -> Any:
        """Makes a new value of this structure that holds `tensors`."""
        supply = iter(tensors)

        def build(leaf: Any) -> Any:
            if not isinstance(leaf, _Pickled):
                return next(supply) if leaf is _TENSOR else leaf
            parts = [build(part) for part in leaf.parts]

            class Unpickler(pickle.Unpickler):
                def persistent_load(self, index: int) -> Any:
                    return parts[index]

            return Unpickler(io.BytesIO(leaf.data)).load()

        return pytree.tree_unflatten([build(leaf) for leaf in self.leaves], self.spec)

    def __str__(self) -> str:
        def show(leaf: Any) -> Any:
            if isinstance(leaf, _Pickled):
                values = [show(part) for part in leaf.parts if part is _TENSOR or isinstance(part, numbers.Number)]
                return f"{leaf.name} of {values}"
            return "tensor" if leaf is _TENSOR else leaf

        return str(pytree.tree_unflatten([show(leaf) for leaf in self.leaves], self.spec))


def split(value: Any) -> tuple[list[Any], Structure]:
    """Returns the tensors and arrays of a value, and its structure."""
    tensors: list[Any] = []

    def mark(leaf: Any) -> Any:
        if isinstance(leaf, torch.Tensor | np.ndarray):
            tensors.append(leaf)
            return _TENSOR
        if isinstance(leaf, types.FunctionType) and _captures_tensors(leaf):
            raise OpaqueError(f"the function {leaf.__name__} holds tensors, which would become constants")
        return leaf if isinstance(leaf, _CONSTANTS) else take_apart(leaf)

    def take_apart(leaf: Any) -> _Pickled:
        data, parts = io.BytesIO(), []

        class Pickler(pickle.Pickler):
            def persistent_id(self, part: Any) -> int | None:
                if not isinstance(part, (torch.Tensor, np.ndarray, *_CONSTANTS)):
                    return None
                parts.append(mark(part))
                return len(parts) - 1

        try:
            Pickler(data).dump(leaf)
        except (pickle.PicklingError, TypeError, AttributeError, RuntimeError) as fault:
            raise OpaqueError(f"a {type(leaf).__name__} cannot be searched for tensors: {fault}") from fault
        return _Pickled(type(leaf).__name__, data.getvalue(), parts)

    leaves, spec = pytree.tree_flatten(value)
    return tensors, Structure(spec, [mark(leaf) for leaf in leaves])


def _captures_tensors(function: types.FunctionType) -> bool:
    captured = [inspect.getclosurevars(function).nonlocals, function.__defaults__, function.__kwdefaults__]
    return bool(Snapshot(captured).tensors)


class Snapshot:
    """The contents of every object, list, set and dict that can be reached from a value, such as a module."""

    def __init__(self, root: Any) -> None:
        #: A tensor is listed once for each place that holds it.
        self.tensors: list[torch.Tensor] = []
        self._containers: list[tuple[Any, Any]] = []
        self._slots: list[tuple[Any, Any, Any]] = []
        pending, seen = [root], {}
        while pending:
            value = pending.pop()
            if isinstance(value, torch.Tensor):
                self.tensors.append(value)
            elif not isinstance(value, _CONSTANTS) and id(value) not in seen:
                seen[id(value)] = value
                pending += self._record(value)

    def _record(self, value: Any) -> list[Any]:
        """Remembers what a value holds directly, and returns that."""
        held = [vars(value)] if hasattr(value, "__dict__") else []
        if isinstance(value, dict | list | set | deque):
            contents = list(value.items() if isinstance(value, dict) else value)
            self._containers.append((value, contents))
            held += contents
        elif isinstance(value, tuple | frozenset):
            held += value
        for owner in type(value).__mro__:
            for slot in vars(owner).values() if "__slots__" in vars(owner) else ():
                if isinstance(slot, types.MemberDescriptorType) and hasattr(value, slot.__name__):
                    held.append(slot.__get__(value))
                    self._slots.append((value, slot, held[-1]))
        return held

    def restore(self) -> None:
        """Puts back the contents of each container that has changed."""
        for owner, slot, held in self._slots:
            slot.__set__(owner, held)
        for container, contents in self._containers:
            if isinstance(container, dict):
                if [(key, id(held)) for key, held in container.items()] != [(key, id(held)) for key, held in contents]:
                    container.clear()
                    for key, held in contents:
                        container[key] = held
            elif list(map(id, container)) != list(map(id, contents)):
                container.clear()
                (container.update if isinstance(container, set) else container.extend)(contents)
