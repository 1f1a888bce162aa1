#!/usr/bin/env python3
"""Simulates each program of a folder as it is compiled, and with each of the compiler's means taken away."""

import argparse
import json
import tempfile
from pathlib import Path

from tool import Refused, call, table

PLANS = {"No rewrites": 'rewrites = "none"', "Greedy": 'partition = "greedy"'}
REAL = {"wse2": "cs2", "wse3": "cs3"}


def cycles(case: Path, *options: object) -> object:
    try:
        return call("run", case / "model.mlir", *options).summary["cycles"]
    except Refused as refusal:
        if "does not fit" not in str(refusal):
            raise
        return "does not fit"


def row(case: Path, target: str, options: list[str], scratch: Path) -> list[object]:
    meta = json.loads((case / "case.json").read_text())
    options = [*options, *meta.get("options", [])]
    if (case / "inputs.npz").exists():
        options += ["--inputs", str(case / "inputs.npz")]
    run = call("run", case / "model.mlir", "--target", target, *options, "--counters", scratch / "counters").summary
    pes = json.loads((scratch / "counters").read_text())["regions"][0]["pes"]
    busy = sum(pe["scalar"] + pe["vector"] + pe["transfer"] for pe in pes) / len(pes) / run["cycles"]
    bound = meta.get("floor_cycles", -(-run["flops"] // run["peak_flops_per_cycle"]))
    cells = [case.name, run["cycles"], f"{run['predicted_cycles'] / run['cycles'] - 1:+.1%}", bound, f"{busy:.0%}"]
    for plan in PLANS.values():
        (scratch / "plan").write_text(f"version = 1\n{plan}\n")
        cells.append(cycles(case, "--target", target, *options, "--plan", scratch / "plan"))
    return [*cells, cycles(case, "--target", REAL[target], *options)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to waferc.", allow_abbrev=False)
    parser.add_argument("folder", type=Path, help="laid out as models/ is; case.json may add `options`")
    parser.add_argument("--target", default="wse3", choices=list(REAL))
    arguments, options = parser.parse_known_args()
    cases = sorted(path.parent for path in arguments.folder.glob("*/model.mlir"))
    if not cases:
        parser.error(f"{arguments.folder} holds no NAME/model.mlir")
    with tempfile.TemporaryDirectory() as scratch:
        rows = [row(case, arguments.target, options, Path(scratch)) for case in cases]
    print(table(["Program", "Cycles", "Prediction", "Bound", "Busy", *PLANS, "CSL"], rows))


if __name__ == "__main__":
    main()
