"""What waferc raises. Each message names the file, the place, the cause and a remedy."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Diagnostic(NamedTuple):
    """One fault. `file` is empty if none is at fault, and lines and columns count from 1."""

    file: str
    line: int | None
    column: int | None
    cause: str
    remedy: str
    #: The file and line of the Python that made the op, if that is known.
    source: tuple[str, int] | None = None
    #: The path of the PyTorch module that the op lies in, such as "layers.0.mlp".
    module: str | None = None


class Error(Exception):
    """The base of all the others."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)

    @classmethod
    def of(cls, cause: str, remedy: str) -> "Error":
        """One that has no place."""
        return cls(f"{cause}\n  help: {remedy}", [Diagnostic("", None, None, cause, remedy)])


class FileError(Error):
    """A file cannot be read or written, or is not what it should be."""


class OptionError(Error, ValueError):
    """An option is out of range, or does not go with the others."""


class CompileError(Error):
    """The program cannot be exported or compiled, or does not fit."""


class BudgetError(Error):
    """The artifact is over `max_cycles` or `max_sram`."""


class CheckError(Error):
    """The checker has found a fault, or the artifact uses something that is dead."""


class ArrayError(Error, ValueError):
    """The arguments are not those that the program takes."""


class RunError(Error):
    """A run stopped early."""


_KINDS: dict[str, type[Error]] = {
    "read": FileError,
    "write": FileError,
    "format": FileError,
    "option": OptionError,
    "compile": CompileError,
    "budget": BudgetError,
    "illegal": CheckError,
    "wafer": CheckError,
    "arrays": ArrayError,
    "fault": RunError,
}


def _from_native(kind: str, message: str, faults: list[Any]) -> Error:
    return _KINDS.get(kind, Error)(message, [Diagnostic(*fault) for fault in faults])
