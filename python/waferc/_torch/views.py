"""Keeps PyTorch's views and in-place changes, which a compiled program, being a pure function of values, does not have.

The trace shows which arguments change and which results share memory. The results are then laid out in the same way,
and the changed arguments are written back.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef

from waferc._torch.arrays import to_torch
from waferc._torch.sizes import evaluate, expression
from waferc.errors import CompileError


def _storage(tensor: torch.Tensor) -> StorageWeakRef:
    return StorageWeakRef(tensor.untyped_storage())


def _byte_offset(tensor: torch.Tensor) -> int:
    return int(tensor.storage_offset()) * tensor.element_size()


def write(target: torch.Tensor, values: Any) -> None:
    """Takes the corner of a padded array. Unlike `copy_`, it accepts a broadcast target."""
    once = tuple(
        slice(size if stride else min(size, 1)) for size, stride in zip(target.shape, target.stride(), strict=True)
    )
    with torch.no_grad():
        target[once].copy_(to_torch(values, target.dtype)[once])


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


def check_apart(args: Sequence[Any], changed: Sequence[int]) -> None:
    """Refuses a call in which a change to one argument would show in another."""
    for index in (index for index in changed if torch.is_tensor(args[index])):
        if any(_overlap(args[index], other) for at, other in enumerate(args) if at != index and torch.is_tensor(other)):
            cause = "the function changes an argument in place, and another argument shares its memory"
            raise CompileError.of(cause, "pass one tensor and take the views inside the function, or pass a clone")


class _Layout:
    """Where a fake tensor lies in its memory. The numbers may be symbolic."""

    def __init__(self, fake: torch.Tensor) -> None:
        self.fake, self.storage = fake, _storage(fake)
        self._numbers = [list(map(expression, each)) for each in ([fake.storage_offset()], fake.shape, fake.stride())]
        self.storage_bytes = expression(fake.untyped_storage().nbytes())

    def view(self, owner: torch.Tensor, symbols: Mapping[Any, int]) -> torch.Tensor:
        """The same layout in other memory, which starts at `owner`."""
        (offset,), shape, strides = ([evaluate(number, symbols) for number in each] for each in self._numbers)
        offset += _byte_offset(owner) // self.fake.element_size()
        view = owner.new_empty(0, dtype=self.fake.dtype).set_(owner.untyped_storage(), offset, shape, strides)
        view = view.conj() if self.fake.is_conj() else view
        return torch._neg_view(view) if self.fake.is_neg() else view


class Aliasing:
    """How a trace's results lie in the memory of its arguments, and of each other."""

    def __init__(self, fakes: Sequence[torch.Tensor], changed: list[int], results: Sequence[Any]) -> None:
        self._fakes, self._arguments = fakes, {_storage(fake): index for index, fake in enumerate(fakes)}
        self._results = [_Layout(it) if torch.is_tensor(it) else expression(it) for it in results]
        #: The positions of the arguments that change.
        self.changed = changed
        #: The positions of the results that must be computed, being tensors and no views of arguments.
        self.computed = [
            index
            for index, it in enumerate(self._results)
            if isinstance(it, _Layout) and it.storage not in self._arguments
        ]

    def apply(self, args: Sequence[torch.Tensor], values: Iterator[Any], symbols: Mapping[Any, int]) -> list[Any]:
        """Returns all the results. `values` has the changed arguments, and then the computed results."""
        for index in self.changed:
            write(args[index], next(values))
        results: list[Any] = []
        buffers: dict[StorageWeakRef, torch.Tensor] = {}
        for layout in self._results:
            if not isinstance(layout, _Layout):
                results.append(evaluate(layout, symbols))
            elif (owner := self._arguments.get(layout.storage)) is None:
                if layout.storage not in buffers:
                    size = evaluate(layout.storage_bytes, symbols)
                    buffers[layout.storage] = torch.zeros(size, dtype=torch.uint8, device=layout.fake.device)
                results.append(layout.view(buffers[layout.storage], symbols))
                write(results[-1], next(values))
            else:
                results.append(args[owner] if layout.fake is self._fakes[owner] else layout.view(args[owner], symbols))
        return results
