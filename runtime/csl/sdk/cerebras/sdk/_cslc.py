"""Checks a layout as `cslc` would, and leaves in the output folder what `SdkRuntime` needs to read it again."""

import argparse
import json
import sys
from pathlib import Path

from ._interpreter import Interpreter

# The columns and rows that the host's I/O takes, and where it leaves the rectangle.
MARGIN = (7, 2)
OFFSETS = (4, 1)


def pair(text: str) -> tuple[int, int]:
    first, second = text.split(",")
    return int(first), int(second)


def params(text: str) -> list[tuple[str, int]]:
    return [(name, int(value)) for name, value in (item.split(":") for item in text.split(","))]


def main() -> None:
    parser = argparse.ArgumentParser(prog="cslc", description="Stands in for the compiler of Cerebras's SDK 2.10.")
    parser.add_argument("layout", type=Path)
    parser.add_argument("-o", dest="output", type=Path, default=Path("out"))
    parser.add_argument("--arch", choices=["wse2", "wse3"], required=True)
    parser.add_argument("--fp16-format", choices=["f16", "bf16"], default="f16")
    parser.add_argument("--params", type=params, action="extend", default=[], metavar="NAME:INTEGER,...")
    parser.add_argument("--fabric-dims", type=pair, required=True, metavar="WIDTH,HEIGHT")
    parser.add_argument("--fabric-offsets", type=pair, required=True, metavar="X,Y")
    parser.add_argument("--memcpy", action="store_true", required=True)
    parser.add_argument("--channels", type=int, required=True)
    parser.add_argument("--width-west-buf", type=int, default=0)
    parser.add_argument("--width-east-buf", type=int, default=0)
    parser.add_argument("--max-inlined-iterations", type=int, help="has no effect")
    given = parser.parse_args()
    build = {
        "layout": str(given.layout.resolve()),
        "arch": given.arch,
        "fp16": given.fp16_format,
        "params": dict(given.params),
    }
    try:
        interpreter = Interpreter(build)
    except RuntimeError as error:
        sys.exit(f"cslc: error: {error}")
    interpreter.close()
    (width, height), (west, east) = interpreter.size, (given.width_west_buf, given.width_east_buf)
    offsets, least = (OFFSETS[0] + west, OFFSETS[1]), (width + MARGIN[0] + west + east, height + MARGIN[1])
    if given.fabric_offsets != offsets or any(
        own < needed for own, needed in zip(given.fabric_dims, least, strict=True)
    ):
        wanted = f"--fabric-offsets={offsets[0]},{offsets[1]} and at least --fabric-dims={least[0]},{least[1]}"
        sys.exit(f"cslc: error: the fabric leaves no room for the host's I/O; give {wanted}")
    if not 1 <= given.channels <= height:
        sys.exit(f"cslc: error: each channel needs a row of the rectangle; give --channels from 1 to {height}")
    given.output.mkdir(parents=True, exist_ok=True)
    described = {"params": {name: str(value) for name, value in given.params}, "build": build}
    (given.output / "out.json").write_text(json.dumps(described, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
