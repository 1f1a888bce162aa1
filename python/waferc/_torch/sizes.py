"""Sizes that vary from call to call, in a program whose shapes are fixed.

A dimension whose size is symbolic is padded to its bound: the size's value when each symbol has its own bound. Padding
holds anything, NaN too, so an op that combines or orders the elements along such a dimension masks it first. A reshape
may merge it into the dimension before it, which leaves padding in the middle. So each size has one list of digits,
which says where its real elements lie. What cannot be padded raises `UnpaddedError` or specialises a symbol, and is
then compiled for the exact sizes.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import sympy
import torch

#: An int or a `torch.SymInt`.
Size = Any
SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)


class UnpaddedError(Exception):
    """The graph cannot be computed on padded tensors."""


def expression(number: Any) -> Any:
    """A Python number as it is, and a symbolic one as SymPy has it, unless it has turned out to be a constant."""
    if not isinstance(number, SYMBOLIC):
        return number
    return number.node.expr if number.node.expr.free_symbols else number.node.hint


def is_static(number: Any) -> bool:
    return not isinstance(expression(number), sympy.Basic)


def evaluate(number: Any, values: Mapping[Any, int]) -> Any:
    """The value of what `expression` gave."""
    if not isinstance(number, sympy.Basic):
        return number
    value = sympy.sympify(number.xreplace({symbol: sympy.Integer(values[symbol]) for symbol in number.free_symbols}))
    return int(value) if value.is_Integer else float(value) if value.is_number else bool(value)


def _merged(digits: Sequence[Any]) -> list[Any]:
    """With each run of ints as its product, and none that is 1."""
    merged: list[Any] = []
    for digit in digits:
        if isinstance(digit, int) and merged and isinstance(merged[-1], int):
            merged[-1] *= digit
        elif digit != 1:
            merged.append(digit)
    return merged


def _in_front(size: Any) -> list[Any]:
    """The digits of a symbolic size whose real elements come first."""
    content, rest = size.as_content_primitive()
    return _merged([rest, int(content)]) if content.is_Integer else [size]


class Sizes:
    def __init__(self, bounds: Mapping[Any, int]) -> None:
        self._symbols = bounds
        #: Each symbolic size that some tensor has, with its bound.
        self.bounds: dict[Any, int] = {}
        self._digits: dict[Any, list[Any]] = {}

    def bound(self, size: Size) -> int:
        return self.bound_of(expression(size))

    def bound_of(self, size: Any) -> int:
        if isinstance(size, sympy.Basic) and size not in self.bounds:
            self.bounds[size] = evaluate(size, self._symbols)
        return self.bounds.get(size, size)

    def digits(self, size: Size) -> list[Any]:
        """From the most significant. An element is real if each of its digits is under that digit's true size."""
        own = expression(size)
        return [own] if is_static(size) else self._digits.setdefault(own, _in_front(own))

    def require_plain(self, size: Size) -> None:
        """For an op that goes by positions along a dimension."""
        if not is_static(size) and self.digits(size) != _in_front(expression(size)):
            raise UnpaddedError(size)

    def reshape(self, before: Sequence[Size], after: Sequence[Size]) -> None:
        """Shares the digits of one shape out among the sizes of another."""
        left = _merged([digit for size in before for digit in self.digits(size)])
        if all(isinstance(digit, int) for digit in left):
            return
        for size in after:
            rest, taken = sympy.sympify(expression(size)), []
            while rest != 1:
                digit = left.pop(0)
                if isinstance(digit, int) and rest.is_Integer and digit > rest:
                    left.insert(0, digit // math.gcd(digit, int(rest)))
                    digit = math.gcd(digit, int(rest))
                rest = sympy.cancel(rest / digit)
                if digit == 1 or sympy.denom(rest) != 1:
                    raise UnpaddedError(size)
                taken.append(digit)
            if not is_static(size) and self._digits.setdefault(expression(size), _merged(taken)) != _merged(taken):
                raise UnpaddedError(size)
