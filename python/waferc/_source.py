"""A program as the library reads it, with the way from its caller's values to its arrays and back."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from waferc.errors import ArrayError, OptionError


def _in_order(args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    # Unlike `arg0`, this name cannot be that of an input at another position.
    return {f"arr_{index}": value for index, value in enumerate(args)} | kwargs


@dataclass(frozen=True)
class Source:
    """Without more, arguments go by position or name, and several results come as a tuple."""

    file: Path
    #: Without it, the file is read.
    text: str | None = None
    flatten: Callable[[tuple[Any, ...], dict[str, Any]], dict[str, Any]] = _in_order
    unflatten: Callable[[list[Any]], Any] = lambda results: results[0] if len(results) == 1 else tuple(results)
    #: For each of the caller's positional arguments, the program's arguments that it holds.
    leaves: list[list[str]] | None = None

    def names(self, weight: int | str) -> list[str]:
        if isinstance(weight, str) or self.leaves is None:
            return [weight if isinstance(weight, str) else f"arg{weight}"]
        if weight not in range(len(self.leaves)):
            raise OptionError.of(f"weights names argument {weight} of {len(self.leaves)}", "count from 0")
        return self.leaves[weight]


def unlike(found: object, wanted: object) -> Exception:
    return ArrayError.of(f"the arguments are {found}, not {wanted}", "pass what the program was compiled for")
