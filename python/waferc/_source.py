"""A program as the library reads it, with the way from its caller's values to its arrays and back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from waferc.errors import ArrayError, OptionError


def _in_order(args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    # Unlike `arg0`, this name cannot be that of an input at another position.
    return {f"arr_{index}": value for index, value in enumerate(args)} | kwargs


def _one_or_all(results: list[Any], *_: Any) -> Any:
    return results[0] if len(results) == 1 else tuple(results)


@dataclass(frozen=True)
class Source:
    """Without more, arguments go by position or name, and several results come as a tuple."""

    file: Path
    #: Without it, the file is read.
    text: str | None = None
    flatten: Callable[[tuple[Any, ...], dict[str, Any]], dict[str, Any]] = _in_order
    #: It takes what `flatten` was given too, for a program that changes its arguments.
    unflatten: Callable[[list[Any], tuple[Any, ...], dict[str, Any]], Any] = _one_or_all
    #: For each of the caller's positional arguments, the program's arguments that it holds.
    leaves: list[list[str]] | None = None
    #: The arguments that a module holds and never changes, and the first values of those that it does.
    weights: Mapping[str, Any] = field(default_factory=dict)
    state: Mapping[str, Any] = field(default_factory=dict)
    #: By position, the types of the results that come as bits.
    narrow: Mapping[int, Any] = field(default_factory=dict)

    def names(self, weight: int | str) -> list[str]:
        if isinstance(weight, str) or self.leaves is None:
            return [weight if isinstance(weight, str) else f"arg{weight}"]
        if weight not in range(len(self.leaves)):
            raise OptionError.of(f"weights names argument {weight} of {len(self.leaves)}", "count from 0")
        return self.leaves[weight]


def unlike(found: object, wanted: object) -> Exception:
    return ArrayError.of(f"the arguments are {found}, not {wanted}", "pass what the program was compiled for")
