#!/usr/bin/env python3
"""Times the compile and the simulation of each program in a folder, and checks its results. Needs a quiet machine."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from tool import Refused, call

COMPILE_SECONDS = 2
SIMULATE_SECONDS = 10


def measure(case: Path, mapping: list[str], artifact: Path) -> tuple[str, bool]:
    """A row of the table, and whether the program is right and within both limits."""
    arrays: list[object] = []
    if (case / "expected.npz").exists():
        limits = json.loads((case / "case.json").read_text())
        arrays = ["--inputs", case / "inputs.npz", "--expect", case / "expected.npz"]
        arrays += ["--rtol", limits["rtol"], "--atol", limits["atol"]]
    try:
        compiling = call("compile", case / "model.mlir", "-o", artifact, *mapping).seconds
        simulation = call("run", artifact, *arrays)
    except Refused as refusal:
        return f"  failed: {' '.join(str(refusal).split())[:300]}", False
    simulating, run = simulation.seconds, simulation.summary
    in_time = compiling < COMPILE_SECONDS and simulating < SIMULATE_SECONDS
    row = f"{compiling:10.2f}{simulating:11.2f}{run['pes']:8}{run['cycles']:12}{run['predicted_cycles']:12}"
    return row + ("" if in_time else "  over the limit"), in_time


def main() -> int:
    epilog = f"Other options go to `waferc compile`. The limits are {COMPILE_SECONDS} s and {SIMULATE_SECONDS} s."
    parser = argparse.ArgumentParser(description=__doc__, epilog=epilog, allow_abbrev=False)
    parser.add_argument("folder", type=Path, help="laid out as models/ is")
    parser.add_argument("--only", default="", help="names of programs, with commas between")

    options, mapping = parser.parse_known_args()
    cases = sorted(path.parent for path in options.folder.glob("*/model.mlir"))
    cases = [case for case in cases if not options.only or case.name in options.only.split(",")]
    if not cases:
        parser.error(f"{options.folder} holds no such NAME/model.mlir")

    print(f"{'program':26}{'compile s':>10}{'simulate s':>11}{'PEs':>8}{'simulated':>12}{'predicted':>12}")
    passed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases:
            row, is_good = measure(case, mapping, Path(scratch) / "program.wafer")
            print(f"{case.name:26}{row}", flush=True)
            passed += is_good
    print(f"{passed} of {len(cases)} are right and within the limits")
    return int(passed < len(cases))


if __name__ == "__main__":
    sys.exit(main())
