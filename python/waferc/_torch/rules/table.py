"""The tables of ops. A name is `add`, for all of ATen's overloads, or `max.dim` for one, or `prims::add`."""

from collections.abc import Callable, Sequence
from typing import Any

from waferc._torch.writer import Value

Rule = Callable[..., Any]

#: A rule takes the type of the op's result, or a list of those, and then its arguments with values for tensors.
#: What it returns is converted to that type. It may return `NotImplemented`, and the op is then decomposed.
RULES: dict[str, Rule] = {}
#: These take and return fake tensors, and go before PyTorch's own.
DECOMPOSITIONS: dict[str, Rule] = {}
#: A view's parent once the view is written, from the parent's value, the view's, and the op's other arguments.
INVERSES: dict[str, Rule] = {}


def _entering(table: dict[str, Rule]) -> Callable[[str], Callable[[Rule], Rule]]:
    def under(names: str) -> Callable[[Rule], Rule]:
        def enter(function: Rule) -> Rule:
            table.update(dict.fromkeys(names.split(), function))
            return function

        return enter

    return under


rule, decomposition, inverse = _entering(RULES), _entering(DECOMPOSITIONS), _entering(INVERSES)


def find(table: dict[str, Rule], op: Any) -> Rule | None:
    name = op._schema.name.removeprefix("aten::")
    return table.get(f"{name}.{op._overloadname}") or table.get(name)


def dims_of(x: Value, dims: Any) -> list[int]:
    """An op's `dim`, counted from the front. None, or an empty list, stands for all."""
    listed = [dims] if isinstance(dims, int) else dims or range(x.rank)
    return sorted({dim % x.rank for dim in listed if x.rank})


def at_least_1d(x: Value) -> Value:
    return x if x.rank else x.reshape([1])


def or_else(given: Sequence[Any], *defaults: Any) -> list[Any]:
    """An op's last arguments, which it is not handed where they have their defaults."""
    return [*given, *defaults[len(given) :]]
