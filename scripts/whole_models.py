#!/usr/bin/env python3
"""Compiles the networks that models/networks.py has exported for a whole wse3, and prints their table."""

import argparse
import json
import tempfile
from pathlib import Path

from tool import call, table

#: The PEs of a wse3, the multiply-adds of bf16 into f32 that each does in a cycle, and its cycles in a second.
PES, RATE, CLOCK = 762 * 1172, 4, 875e6


def rounded(number: float) -> int:
    return int(float(f"{number:.3g}"))


def row(model: Path, options: list[object]) -> list[object]:
    facts = json.loads(model.with_suffix(".json").read_text())
    weights = ["--weights", f"arg0-arg{facts['weights'] - 1}"] if facts["weights"] else []
    with tempfile.TemporaryDirectory() as scratch:
        summary = call("compile", model, *weights, *options, "-o", Path(scratch) / "a.wafer").summary
    cycles = summary["predicted_cycles"]
    share = facts["multiply_adds"] / (PES * RATE * cycles)
    pace = f"{rounded(facts['items'] * CLOCK / cycles):,} {facts['unit']}"
    return [facts["title"], facts["items"], summary["regions"], rounded(cycles), f"{share:.1%}", pace]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--defects", type=Path, help="a map of the wafer; default: a flawless one")
    parser.add_argument("--no-check", action="store_true")
    given = parser.parse_args()
    options: list[object] = [*(["--defects", given.defects] if given.defects else []), *["--no-check"] * given.no_check]
    header = ["Model", "Items a call", "Regions", "Cycles, predicted", "Share of peak", "A second"]
    print(table(header, [row(model, options) for model in sorted(given.folder.glob("*.mlir"))]))


if __name__ == "__main__":
    main()
