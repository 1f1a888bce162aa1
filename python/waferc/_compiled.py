"""A compiled program, and its runs."""

import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from waferc._report import Report
from waferc._session import Binding, Session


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

    def __init__(self, binding: Binding) -> None:
        self._binding, self._native = binding, binding.native
        #: Keeps the buffers that a module changes, from one call of this to the next.
        self._own = Session(binding)
        #: As `waferc compile --json` prints it. Its cycles are predicted.
        self.summary: dict[str, Any] = json.loads(self._native.summary())

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._run(args, kwargs, profile=False).outputs

    def run(self, /, *args: Any, **kwargs: Any) -> Run:
        """A slower call, which also gives its cycles and its report."""
        return self._run(args, kwargs, profile=True)

    def session(self, timed: bool = False) -> Session:
        """Loads the program on a wafer of its own, where weights and state then stay.

        A module's buffers start as they were compiled. If it is `timed`, calls are slower, and count their cycles.
        """
        return Session(self._binding, timed)

    def state_dict(self) -> dict[str, Any]:
        """The buffers that a module changes in place, as the calls of this have left them."""
        return self._own.state_dict()

    @cached_property
    def report(self) -> Report:
        """Predicted. On a wafer, the first report compiles the model under other options, for its advice."""
        return Report(self._native.report())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the artifact, which `waferc.compile` and the command line read; or, for GPUs, the project's folder."""
        self._native.save(Path(path))

    def _run(self, args: tuple[Any, ...], kwargs: dict[str, Any], profile: bool) -> Run:
        if self._binding.source.state:
            outputs, cycles, report = self._own._call(args, kwargs, profile)
        else:
            results, cycles, report = self._binding.run(self._binding.named(args, kwargs), profile)
            outputs = self._binding.source.unflatten(results, args, kwargs)
        return Run(outputs, cycles, Report(report) if report else None)

    def __repr__(self) -> str:
        return f"<waferc.Compiled {self.summary['name']} on {self.summary.get('target', 'cuda')}>"

    def _repr_html_(self) -> str | None:
        return self.report._repr_html_()
