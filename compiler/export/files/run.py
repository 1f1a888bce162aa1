#!/usr/bin/env cs_python
"""Runs the exported program once: loads arguments from an .npz, and writes the results to another.

Compile it first, with compile.sh. arrays.json says where each byte lies.
"""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from cerebras.sdk.runtime.sdkruntimepybind import MemcpyDataType, MemcpyOrder, SdkRuntime

HERE = Path(__file__).resolve().parent
# NumPy has no bf16, and saves it as two raw bytes.
TYPES = {"bool": "?", "bf16": "V2", "complex64": "<c8"}
COPY: Any = dict(streaming=False, order=MemcpyOrder.ROW_MAJOR, data_type=MemcpyDataType.MEMCPY_32BIT, nonblock=False)

Json = Any
Bytes = Any


def type_of(tensor: Json) -> np.dtype:
    element = tensor["element"]
    return np.dtype(TYPES.get(element) or f"<{element[0]}{int(element[1:]) // 8}")


def size_of(tensor: Json) -> int:
    return int(np.prod(tensor["shape"], dtype=np.int64)) * type_of(tensor).itemsize


def stored(tensor: Json, constants: Bytes) -> Bytes:
    return constants[tensor["stored"] :][: size_of(tensor)]


def argument(tensor: Json, name: str, inputs: Any, constants: Bytes) -> Bytes:
    """An argument's bytes: those given under this name, or its default ones."""
    if name not in inputs:
        if tensor["stored"] is None:
            sys.exit(f"error: the inputs lack {name}: name the arrays arg0, arg1... in order")
        return stored(tensor, constants)
    array, wanted = inputs[name], type_of(tensor)
    if array.dtype.newbyteorder("<") != wanted or list(array.shape) != tensor["shape"]:
        sys.exit(f"error: {name} is {array.dtype} {list(array.shape)}: save it as {wanted} {tensor['shape']}")
    given = np.frombuffer(array.astype(wanted).tobytes(), np.uint8)
    if tensor["fixed"] and not np.array_equal(given, stored(tensor, constants)):
        sys.exit(f"error: {name} decides a shape, so it cannot differ from its default: leave it out")
    return given


def places(piece: Json, width: int, row: int) -> tuple[Any, Any, Any]:
    """For each byte of a piece in one row of PEs: its column, its address, and its place in the host's array."""
    position = [np.arange(width), np.full(width, row)]
    starts = [np.zeros(width, np.int64) for _ in piece["dims"]]
    ends = [np.full(width, dim["size"]) for dim in piece["dims"]]
    holds = np.ones(width, bool)
    for digit in piece["digits"]:
        value = position[digit["axis"]] // digit["stride"] % digit["radix"]
        holds &= (digit["values"][0] <= value) & (value < digit["values"][1])
        if digit["splits"]:
            at, block = digit["splits"]
            starts[at] = starts[at] + value * block
            ends[at] = np.minimum(starts[at] + block, ends[at])
    column = np.flatnonzero(holds)
    address, place = np.full(len(column), piece["address"]), np.full(len(column), piece["offset"])
    for dim, start, end in zip(piece["dims"], starts, ends):  # noqa: B905
        index = start[column, None] + np.arange(dim["tile"])
        outer, local = np.nonzero(index < end[column, None])
        index = index[outer, local]
        if dim["places"] is None:
            own = index * dim["stride"]
        else:
            own = np.array([-1 if at is None else at for at in dim["places"]])[index]
            outer, local, own = outer[own >= 0], local[own >= 0], own[own >= 0]
        column, place = column[outer], place[outer] + own
        address = address[outer] + local * dim["tile_stride"] * piece["width"]
    byte = np.arange(piece["width"])
    return column[:, None], address[:, None] + byte, place[:, None] + byte


def rows(manifest: Json, tensors: list[tuple[Json, Bytes]]) -> Any:
    """Each row of PEs that holds any of the tensors: its place, a blank image of its memory, and where they lie."""
    for number, region in enumerate(manifest["regions"]):
        (x, y), (width, height) = region["corner"], region["size"]
        own = [(piece, data) for tensor, data in tensors for piece in tensor["pieces"] if piece["region"] == number]
        for row in range(height):
            found = [(data, *places(piece, width, row)) for piece, data in own]
            words = max([int(address.max()) // 4 + 1 for _, _, address, _ in found if address.size], default=0)
            if words:
                yield (x, y + row, width, 1, words), np.zeros((width, 4 * words), np.uint8), found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=Path, help="the arguments, as arg0, arg1... or by their names")
    parser.add_argument("--outputs", type=Path, required=True, help="where the results go, as out0, out1...")
    parser.add_argument("--name", default=str(HERE / "out"), help="the folder that cslc wrote")
    parser.add_argument("--cmaddr", help="a machine's address and port; without it the SDK simulates one")
    args = parser.parse_args()

    manifest = json.loads((HERE / "arrays.json").read_text(encoding="utf-8"))
    constants = np.fromfile(HERE / "constants.bin", np.uint8)
    inputs = np.load(args.inputs) if args.inputs else {}
    own = [tensor["name"] for tensor in manifest["arguments"]]
    by_position = [f"arg{at}" for at in range(len(own))]
    names = max(own, by_position, key=lambda names: sum(name in inputs for name in names))
    given = [(tensor, stored(tensor, constants)) for tensor in manifest["constants"]]
    given += [
        (tensor, argument(tensor, names[at], inputs, constants)) for at, tensor in enumerate(manifest["arguments"])
    ]
    results = [(tensor, np.zeros(size_of(tensor), np.uint8)) for tensor in manifest["results"]]

    runtime = SdkRuntime(args.name, cmaddr=args.cmaddr)
    memory = runtime.get_id("memory")
    runtime.load()
    runtime.run()
    for pes, image, found in rows(manifest, given):
        for data, column, address, place in found:
            image[column, address] = data[place]
        runtime.memcpy_h2d(memory, image.reshape(-1).view(np.uint32), *pes, **COPY)
    runtime.launch("launch", nonblock=False)
    for pes, image, found in rows(manifest, results):
        runtime.memcpy_d2h(image.reshape(-1).view(np.uint32), memory, *pes, **COPY)
        for data, column, address, place in found:
            data[place] = image[column, address]
    runtime.stop()

    arrays: list[Any] = [data.view(type_of(tensor)).reshape(tensor["shape"]) for tensor, data in results]
    with args.outputs.open("wb") as file:
        np.savez(file, **{f"out{at}": array for at, array in enumerate(arrays)})


if __name__ == "__main__":
    main()
