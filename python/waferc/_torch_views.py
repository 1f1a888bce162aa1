"""Keeps PyTorch's views and in-place changes, which a compiled program, being a pure function of values, does not have.

A run on fake tensors shows which arguments change and which results share memory. The results are then laid out in the
same way, and the changed arguments are written back.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch._subclasses import FakeTensorMode
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode

from waferc.errors import CompileError


def _storage(tensor: torch.Tensor) -> StorageWeakRef:
    return StorageWeakRef(tensor.untyped_storage())


def _byte_offset(tensor: torch.Tensor) -> int:
    return int(tensor.storage_offset()) * tensor.element_size()


def _view(owner: torch.Tensor, like: torch.Tensor, shift: int = 0) -> torch.Tensor:
    """A tensor in the memory of `owner` with the type and layout of `like`, moved by `shift` bytes."""
    offset = (_byte_offset(like) + shift) // like.element_size()
    view = owner.new_empty(0, dtype=like.dtype).set_(owner.untyped_storage(), offset, like.shape, like.stride())
    view = view.conj() if like.is_conj() else view
    return torch._neg_view(view) if like.is_neg() else view


def _write(target: torch.Tensor, values: torch.Tensor) -> None:
    """Unlike `copy_`, this accepts a broadcast target, whose repeated elements it writes once."""
    once = tuple(slice(0, 1) if stride == 0 else slice(None) for stride in target.stride())
    target[once].copy_(values[once])


def _overlap(first: torch.Tensor, second: torch.Tensor) -> bool:
    """Whether two tensors have a byte in common."""
    if _storage(first) != _storage(second):
        return False
    marks = torch.zeros(first.untyped_storage().nbytes(), dtype=torch.bool)

    def bytes_of(tensor: torch.Tensor) -> torch.Tensor:
        size = tensor.element_size()
        return marks.as_strided(
            (*tensor.shape, size), (*(size * step for step in tensor.stride()), 1), _byte_offset(tensor)
        )

    bytes_of(first).fill_(True)
    return bool(bytes_of(second).any())


class _Writes(TorchDispatchMode):
    """Records the memory that ops write. A tensor's version would not do, because batch norm does not advance it."""

    def __init__(self) -> None:
        super().__init__()
        self.storages: set[StorageWeakRef] = set()

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        named = dict(zip((argument.name for argument in op._schema.arguments), args, strict=False)) | (kwargs or {})
        schema = torch._C._SchemaInfo(op._schema)
        schema.add_argument_values({name: value for name, value in named.items() if isinstance(value, bool)})
        for name, value in named.items():
            tensors = [leaf for leaf in pytree.tree_leaves(value) if isinstance(leaf, torch.Tensor)]
            if tensors and schema.is_mutable(name):
                self.storages.update(map(_storage, tensors))
        return op(*args, **(kwargs or {}))


class Aliasing:
    """How a function treats the memory of arguments that have the layouts of `examples`."""

    def __init__(self, function: Callable[..., Sequence[Any]], examples: Sequence[torch.Tensor]) -> None:
        writes = _Writes()
        with torch.no_grad(), FakeTensorMode(allow_non_fake_inputs=True):
            fakes = [torch.empty_strided(x.shape, x.stride(), dtype=x.dtype, device=x.device) for x in examples]
            with writes:
                self._results = function(*fakes)
        if any((fake.shape, fake.stride()) != (x.shape, x.stride()) for fake, x in zip(fakes, examples, strict=True)):
            cause = "the function changes the shape or the strides of an argument in place"
            raise CompileError.of(cause, "use the op that returns a view, such as t() for t_()")
        self._arguments = {_storage(fake): index for index, fake in enumerate(fakes)}
        self._fakes = fakes
        #: The positions of the arguments that change.
        self.changed = [index for index, fake in enumerate(fakes) if _storage(fake) in writes.storages]
        #: The positions of the results that must be computed, being tensors and no views of arguments.
        self.computed = [
            index
            for index, result in enumerate(self._results)
            if isinstance(result, torch.Tensor) and _storage(result) not in self._arguments
        ]

    def check(self, args: Sequence[torch.Tensor]) -> None:
        """Refuses a call in which a change to one argument would show in another."""
        for index in self.changed:
            if any(_overlap(args[index], other) for at, other in enumerate(args) if at != index):
                cause = "the function changes an argument in place, and another argument shares its memory"
                raise CompileError.of(cause, "pass one tensor and take the views inside the function, or pass a clone")

    def apply(self, args: Sequence[torch.Tensor], values: Iterator[torch.Tensor]) -> list[Any]:
        """Returns all the results. `values` has the changed arguments, and then the computed results."""
        for index in self.changed:
            _write(args[index], next(values))
        results: list[Any] = []
        buffers: dict[StorageWeakRef, torch.Tensor] = {}
        for fake in self._results:
            if not isinstance(fake, torch.Tensor):
                results.append(fake)
            elif (owner := self._arguments.get(_storage(fake))) is None:
                if _storage(fake) not in buffers:
                    size = fake.untyped_storage().nbytes()
                    buffers[_storage(fake)] = torch.zeros(size, dtype=torch.uint8, device=fake.device)
                results.append(_view(buffers[_storage(fake)], fake))
                _write(results[-1], next(values))
            else:
                arg = args[owner]
                results.append(arg if fake is self._fakes[owner] else _view(arg, fake, _byte_offset(arg)))
        return results
