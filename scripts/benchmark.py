#!/usr/bin/env python3
"""Times the compile and the simulation of each program in a folder, and checks its results. Needs a quiet machine."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
COMPILE_SECONDS = 2
SIMULATE_SECONDS = 10


def timed(*command: object) -> tuple[float, Any]:
    """The wall-clock time of a waferc command, and its summary."""
    start = time.perf_counter()
    finished = subprocess.run([*map(str, command), "--json"], capture_output=True, text=True, check=True)
    return time.perf_counter() - start, json.loads(finished.stdout)


def measure(binary: Path, case: Path, mapping: list[str], artifact: Path) -> tuple[str, bool]:
    """A row of the table, and whether the program is right and within both limits."""
    arrays: list[object] = []
    if (case / "expected.npz").exists():
        limits = json.loads((case / "case.json").read_text())
        arrays = ["--inputs", case / "inputs.npz", "--expect", case / "expected.npz"]
        arrays += ["--rtol", limits["rtol"], "--atol", limits["atol"]]
    try:
        compiling, _ = timed(binary, "compile", case / "model.mlir", "-o", artifact, *mapping)
        simulating, run = timed(binary, "run", artifact, *arrays)
    except subprocess.CalledProcessError as fault:
        return f"  failed with status {fault.returncode}: {' '.join(fault.stderr.split())[:300]}", False
    in_time = compiling < COMPILE_SECONDS and simulating < SIMULATE_SECONDS
    row = f"{compiling:10.2f}{simulating:11.2f}{run['pes']:8}{run['cycles']:12}{run['predicted_cycles']:12}"
    return row + ("" if in_time else "  over the limit"), in_time


def main() -> int:
    epilog = f"Other options go to `waferc compile`. The limits are {COMPILE_SECONDS} s and {SIMULATE_SECONDS} s."
    parser = argparse.ArgumentParser(description=__doc__, epilog=epilog, allow_abbrev=False)
    parser.add_argument("folder", type=Path, help="laid out as models/ is")
    parser.add_argument("--only", default="", help="names of programs, with commas between")
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/waferc")
    options, mapping = parser.parse_known_args()
    cases = sorted(path.parent for path in options.folder.glob("*/model.mlir"))
    cases = [case for case in cases if not options.only or case.name in options.only.split(",")]
    if not cases:
        parser.error(f"{options.folder} holds no such NAME/model.mlir")
    if not options.binary.exists():
        parser.error(f"there is no {options.binary}: run `cargo build --release`")
    print(f"{'program':26}{'compile s':>10}{'simulate s':>11}{'PEs':>8}{'simulated':>12}{'predicted':>12}")
    passed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases:
            row, is_good = measure(options.binary.resolve(), case, mapping, Path(scratch) / "program.wafer")
            print(f"{case.name:26}{row}", flush=True)
            passed += is_good
    print(f"{passed} of {len(cases)} are right and within the limits")
    return int(passed < len(cases))


if __name__ == "__main__":
    sys.exit(main())
