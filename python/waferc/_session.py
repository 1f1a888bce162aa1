"""Calls in a row, between which weights and state stay on the wafer."""

import hashlib
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waferc import _native
from waferc._arrays import Raw, from_raw, to_raw
from waferc._source import Source
from waferc.errors import ArrayError, RunError

#: Takes a stage, such as "partition" or "run", and in a run the cycle that has been reached.
Progress = Callable[[str, int | None], object]


class Binding:
    """Pairs a caller's values with a program's arguments, and its results with their types."""

    def __init__(self, native: _native.Program, source: Source, progress: Progress | None) -> None:
        self.native, self.source, self.progress = native, source, progress
        arguments = native.arguments()
        self.names = [name for name, _, _ in arguments]
        self.weights = {name for name, is_weight, _ in arguments if is_weight}
        #: For each donated argument, the position of the result that takes its place.
        self.heirs = {name: heir for name, _, heir in arguments if heir is not None}

    def named(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        """By the program's own names."""
        own = {f"{prefix}{index}": name for index, name in enumerate(self.names) for prefix in ("arg", "arr_")}
        own |= {name: name for name in self.names}
        given = self.source.flatten(args, kwargs)
        named = {own[name]: value for name, value in given.items() if name in own}
        for name in (name for name in given if name not in own):
            # A state dict has a tied weight under each of its names.
            if not any(np.array_equal(given[name], named[weight]) for weight in self.weights & named.keys()):
                cause = f"the program has no argument {name.replace('arr_', 'arg')}"
                raise ArrayError.of(
                    cause, f"it takes {', '.join(self.names[:20]) or 'none'}{'...' * (len(self.names) > 20)}"
                )
        if len(named) < sum(name in own for name in given):
            raise ArrayError.of("an argument is given both by position and by name", "give each once")
        return named

    def array(self, position: int, raw: Raw) -> NDArray[Any]:
        return from_raw(raw).view(self.source.narrow[position]) if position in self.source.narrow else from_raw(raw)

    def run(self, given: dict[str, Any], profile: bool) -> tuple[list[Any], int | None, _native.Report | None]:
        """One call, on a wafer that holds nothing yet."""
        inputs = [(name, to_raw(name, value)) for name, value in given.items()]
        outputs, cycles, report = self.native.run(inputs, profile, self.progress)
        return [self.array(*each) for each in enumerate(outputs)], cycles, report


def _digest(raw: Raw) -> tuple[str, list[int], bytes]:
    return raw[0], raw[1], hashlib.sha256(raw[2]).digest()


class Resident:
    """A result that has stayed on the wafer. Pass it to the next call, or fetch it first with `numpy.asarray`."""

    def __init__(self, session: "Session", position: int) -> None:
        self._session, self._position = session, position
        self._array: NDArray[Any] | None = None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if self._array is None:
            self._array = self._session._fetch(self)
            # A change to it would not reach the wafer.
            self._array.flags.writeable = False
        return np.array(self._array, dtype, copy=copy or None)

    def __repr__(self) -> str:
        return f"<waferc.Resident result {self._position}>"


class Session:
    """A program that is loaded on its wafer. Call it as the program itself is called.

    A weight, or a donated argument, is sent only if it differs from what the wafer holds. A result that takes a donated
    argument's place comes back as a `Resident`.
    """

    def __init__(self, binding: Binding, timed: bool = False) -> None:
        self._binding, self._timed, self._lock = binding, timed, threading.RLock()
        self._native: _native.Session | None = None
        #: The module's buffers that change, as arrays or as residents.
        self._state = dict(binding.source.state)
        #: What the wafer holds: residents by position, and digests of those arguments that the host has seen.
        self._residents: dict[int, Resident] = {}
        self._digests: dict[str, object] = {}
        self._is_lost = False
        #: The simulated cycles of the last call, if the session is timed.
        self.cycles: int | None = None
        #: The bytes that the last call sent, apart from a model's stored weights, which go with the first.
        self.sent_bytes = 0

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._call(args, kwargs, profile=False)[0]

    def state_dict(self) -> dict[str, NDArray[Any]]:
        """Fetches the buffers that a module changes in place, under their names."""
        with self._lock:
            return {name: np.array(value) for name, value in self._state.items()}

    def _call(self, args: tuple[Any, ...], kwargs: dict[str, Any], profile: bool) -> tuple[Any, int | None, Any]:
        binding, report = self._binding, None
        with self._lock:
            given = self._state | binding.named(args, kwargs)
            self._native = self._native or binding.native.session()
            if self._native and not profile:
                results = self._call_resident(self._native, given)
            else:
                results, self.cycles, report = binding.run(given, profile)
            self._state = {name: results[binding.heirs[name]] for name in self._state}
            return binding.source.unflatten(results, args, kwargs), self.cycles, report

    def _call_resident(self, native: _native.Session, given: dict[str, Any]) -> list[Any]:
        binding, inputs, digests = self._binding, [], {}
        if self._is_lost and (missing := [name for name in binding.heirs if name not in given]):
            raise RunError.of(f"{missing[0]} was lost when a call stopped early", "pass it again")
        for name, value in given.items():
            if name in binding.heirs and value is self._residents.get(binding.heirs[name], self):
                continue
            raw = to_raw(name, value)
            if name in binding.weights or name in self._digests:
                digests[name] = _digest(raw)
            if name not in digests or digests[name] != self._digests.get(name):
                inputs.append((name, raw))
        try:
            outputs, self.cycles = native.call(inputs, self._timed, binding.progress)
        except ArrayError:
            raise
        except BaseException:
            self._native, self._residents, self._digests, self._is_lost = None, {}, {}, True
            raise
        self._is_lost = False
        self.sent_bytes = sum(len(raw[2]) for _, raw in inputs)
        self._digests = {name: digest for name, digest in (self._digests | digests).items() if name in binding.weights}
        self._residents = {position: Resident(self, position) for position, raw in enumerate(outputs) if raw is None}
        return [binding.array(at, raw) if raw else self._residents[at] for at, raw in enumerate(outputs)]

    def _fetch(self, resident: Resident) -> NDArray[Any]:
        with self._lock:
            position = resident._position
            if self._is_lost or not self._native:
                raise RunError.of("the state was lost when a call stopped early", "start a new session")
            raw = self._native.read(position) if self._residents.get(position) is resident else None
            if raw is None:
                cause = f"result {position} of an earlier call has since been overwritten on the wafer"
                raise ArrayError.of(
                    cause, "use the latest results, or fetch one with numpy.asarray before the next call"
                )
            self._digests |= {name: _digest(raw) for name, heir in self._binding.heirs.items() if heir == position}
            return self._binding.array(position, raw)
