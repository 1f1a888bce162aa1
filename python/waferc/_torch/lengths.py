"""The sizes that Dynamo has found to vary, and the few that they are rounded up to."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy
import torch
from torch._dynamo.source import ConstantSource
from torch.fx import Node
from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv

from waferc._torch.scalars import example
from waferc._torch.sizes import UnpaddedError, evaluate, expression

_SHORTEST = 8


def rounded_up(size: int, lengths: Sequence[int] | None) -> int:
    """To a power of two, or to the next of `lengths` if there is one."""
    if lengths is None:
        return max(1 << (size - 1).bit_length(), _SHORTEST)
    return min((length for length in lengths if length >= size), default=size)


class Varying:
    """The sizes of a graph's tensors, and its ints, in terms of Dynamo's symbols."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.sizes: dict[Node, list[Any]] = {}
        for node in nodes:
            if isinstance(value := example(node), torch.Tensor | torch.SymInt):
                self.sizes[node] = list(map(expression, value.shape if torch.is_tensor(value) else [value]))

    def symbols(self, values: Mapping[Node, Any]) -> dict[Any, int]:
        """Their values in one call. PyTorch treats sizes under 2 apart, so those are left out, and stay exact."""
        found: dict[Any, int] = {}
        for node, sizes in self.sizes.items():
            actual = values[node].shape if torch.is_tensor(values[node]) else [values[node]]
            found |= {
                size: own for size, own in zip(sizes, actual, strict=True) if isinstance(size, sympy.Symbol) and own > 1
            }
        return found

    def open_sizes(self, node: Node, symbols: Mapping[Any, int]) -> dict[int, Any]:
        """Those of a node's sizes that follow from these symbols, by dimension."""
        sizes = enumerate(self.sizes.get(node, ()))
        return {
            dim: size for dim, size in sizes if isinstance(size, sympy.Basic) and size.free_symbols <= symbols.keys()
        }


class Symbols:
    """Stand-ins for Dynamo's symbols, so that what one trace assumes of them is known apart from what Dynamo did."""

    def __init__(self, values: Mapping[Any, int], lengths: Sequence[int] | None) -> None:
        self.env, self._values, self._lengths = ShapeEnv(), values, lengths
        self._own = {
            symbol: self.env.create_symbol(value, ConstantSource(f"size{number}"), DimDynamic.DYNAMIC)
            for number, (symbol, value) in enumerate(values.items())
        }
        self.bounds = {self._own[symbol]: rounded_up(value, lengths) for symbol, value in values.items()}
        self._guards: list[Any] = []
        self._sizes: Mapping[Any, int] = {}

    def size(self, size: Any) -> Any:
        """The `SymInt` for one of Dynamo's expressions."""
        return self.env.create_symintnode(size.xreplace(self._own), hint=evaluate(size, self._values))

    def values(self, values: Mapping[Any, int]) -> dict[Any, int]:
        return {own: values[symbol] for symbol, own in self._own.items()}

    def close(self, sizes: Mapping[Any, int]) -> None:
        """Ends a trace, whose tensors have sizes with these bounds."""
        self._guards, self._sizes = [guard.expr for guard in self.env.guards], sizes
        # Sizes that happen to be equal need not have equal bounds.
        if self.env.replacements or not self.admits(self._values):
            raise UnpaddedError(self._guards)

    def admits(self, values: Mapping[Any, int]) -> bool:
        """Whether the trace holds for a call, which is in the same bucket."""
        own, padded = self.values(values), {symbol for size in self._sizes for symbol in size.free_symbols}
        return (
            all(rounded_up(own[symbol], self._lengths) == self.bounds[symbol] for symbol in padded)
            and all(evaluate(guard, own) for guard in self._guards)
            and all(0 <= evaluate(size, own) <= bound for size, bound in self._sizes.items())
        )
