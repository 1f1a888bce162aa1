"""`SdkRuntime`, with copies to and from symbols and launches. Each call has ended when it returns."""

import enum
import json
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._interpreter import Interpreter


class MemcpyDataType(enum.Enum):
    MEMCPY_32BIT = 0
    MEMCPY_16BIT = 1


class MemcpyOrder(enum.Enum):
    """Whether the elements of a PE, or the rows of PEs, change fastest in the host's array."""

    ROW_MAJOR = 0
    COL_MAJOR = 1


def _words(array: NDArray[Any], count: int) -> NDArray[np.uint32]:
    if array.itemsize != 4 or array.size != count or not array.flags.c_contiguous:
        raise RuntimeError(
            f"the host's array has {array.size} of {array.dtype}; give a contiguous one of {count} 32-bit elements"
        )
    return array.reshape(-1).view(np.uint32)


class SdkRuntime:
    def __init__(
        self, bindir: str | os.PathLike[str], cmaddr: str | None = None, suppress_simfab_trace: bool = False
    ) -> None:
        if cmaddr:
            raise RuntimeError("this stand-in reaches no machine; leave out --cmaddr, or use the SDK")
        self._interpreter = Interpreter(json.loads(Path(bindir, "out.json").read_text(encoding="utf-8"))["build"])
        self._state = "new"

    def _pass(self, before: str, after: str) -> None:
        if self._state != before:
            raise RuntimeError(f"the runtime is {self._state}; call load and run before all else, and stop last")
        self._state = after

    def _ask(self, kind: str, *fields: object) -> Any:
        self._pass("running", "running")
        return self._interpreter.ask({kind: fields})

    def _place(self, symbol: int, pes: list[int], streaming: bool, data_type: MemcpyDataType) -> list[object]:
        if streaming:
            raise RuntimeError("the interpreter has no streams from the host; copy to and from symbols")
        return [
            self._interpreter.names[symbol],
            [int(number) for number in pes],
            data_type == MemcpyDataType.MEMCPY_16BIT,
        ]

    def load(self) -> None:
        self._pass("new", "loaded")

    def run(self) -> None:
        self._pass("loaded", "running")

    def stop(self) -> None:
        self._pass("running", "stopped")
        self._interpreter.close()

    def get_id(self, symbol: str) -> int:
        if symbol not in self._interpreter.names:
            raise RuntimeError(f"the layout exports no {symbol!r}; use one of: {', '.join(self._interpreter.names)}")
        return self._interpreter.names.index(symbol)

    def launch(self, symbol: str, *arguments: np.generic, nonblock: bool) -> None:
        """The arguments are NumPy scalars of the function's types."""
        if not all(isinstance(argument, np.generic) and argument.itemsize <= 4 for argument in arguments):
            raise RuntimeError("an argument has no type of CSL; pass one such as np.int16(3)")
        self._ask("launch", symbol, [int.from_bytes(argument.tobytes(), "little") for argument in arguments])

    def memcpy_h2d(
        self,
        dest: int,
        src: NDArray[Any],
        px: int,
        py: int,
        w: int,
        h: int,
        elem_per_pe: int,
        *,
        streaming: bool,
        data_type: MemcpyDataType,
        order: MemcpyOrder,
        nonblock: bool,
    ) -> None:
        words = _words(src, w * h * elem_per_pe)
        if order == MemcpyOrder.COL_MAJOR:
            words = words.reshape((h, w, elem_per_pe), order="F").ravel()
        self._ask("write", self._place(dest, [px, py, w, h], streaming, data_type), words.tolist())

    def memcpy_d2h(
        self,
        dest: NDArray[Any],
        src: int,
        px: int,
        py: int,
        w: int,
        h: int,
        elem_per_pe: int,
        *,
        streaming: bool,
        data_type: MemcpyDataType,
        order: MemcpyOrder,
        nonblock: bool,
    ) -> None:
        words = _words(dest, w * h * elem_per_pe)
        read = self._ask("read", self._place(src, [px, py, w, h], streaming, data_type), int(elem_per_pe))
        words[:] = (
            np.array(read, np.uint32).reshape(h, w, elem_per_pe).ravel("F" if order == MemcpyOrder.COL_MAJOR else "C")
        )
