"""A compiled program, and its runs."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from waferc import _native
from waferc._arrays import from_raw, to_raw
from waferc._report import Report
from waferc._source import Source
from waferc.errors import ArrayError, OptionError

#: Takes a stage, such as "partition" or "run", and in a run the cycle that has been reached.
Progress = Callable[[str, int | None], object]


@dataclass(frozen=True)
class Run:
    """What one call gave."""

    #: NumPy arrays, in the structure that the program returns.
    outputs: Any
    #: Both are simulated, and None on GPUs.
    cycles: int | None
    report: Report | None

    def _repr_html_(self) -> str | None:
        return self.report._repr_html_() if self.report else None


class Compiled:
    """Call it as the program itself is called. Threads may share it."""

    def __init__(self, native: _native.Program, source: Source, progress: Progress | None) -> None:
        self._native, self._source, self._progress = native, source, progress
        #: As `waferc compile --json` prints it. Its cycles are predicted.
        self.summary: dict[str, Any] = json.loads(native.summary())

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._run(args, kwargs, profile=False).outputs

    def run(self, /, *args: Any, **kwargs: Any) -> Run:
        """A slower call, which also gives its cycles and its report."""
        return self._run(args, kwargs, profile=True)

    @cached_property
    def report(self) -> Report:
        """Predicted. For GPUs it takes a `topology`."""
        return Report(self._native.report())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the artifact, which `waferc.compile` and the command line read; or, for GPUs, the project's folder."""
        self._native.save(Path(path))

    def _run(self, args: tuple[Any, ...], kwargs: dict[str, Any], profile: bool) -> Run:
        given, names = self._source.flatten(args, kwargs), self._native.arguments()
        own = {f"arr_{index}": names[index] if index < len(names) else f"arg{index}" for index in range(len(args))}
        given = {own.get(name, name): value for name, value in given.items()}
        known = {*names, *(f"arg{index}" for index in range(len(names)))}
        if extra := [name for name in given if name not in known and self._source.leaves is None]:
            raise ArrayError.of(f"the program has no argument {extra[0]}", f"it takes {', '.join(names) or 'none'}")
        inputs = [(name, to_raw(name, value)) for name, value in given.items()]
        outputs, cycles, report = self._native.run(inputs, profile, self._progress)
        return Run(self._source.unflatten(list(map(from_raw, outputs))), cycles, Report(report) if report else None)

    def __repr__(self) -> str:
        return f"<waferc.Compiled {self.summary['name']} on {self.summary.get('target', 'cuda')}>"

    def _repr_html_(self) -> str | None:
        try:
            return self.report._repr_html_()
        except OptionError:
            return None
