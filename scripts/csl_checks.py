#!/usr/bin/env python3
"""Runs exports by their own compile.sh and run.py, on the stand-ins for the SDK, against their artifacts' results."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tool import BINARY, ROOT, call

CASES = {
    "llama_block": ["--target", "cs3", "--regions", "2"],
    "fsdp_step": ["--target", "cs2", "--region", "4x4"],
    "quantised_matmul": ["--target", "cs2", "--region", "5x3"],
    "rfft_filter": ["--target", "cs3", "--region", "3x5"],
}


def main() -> None:
    folders = [ROOT / "runtime/csl/sdk", BINARY.parent, Path(sys.executable).parent, os.environ["PATH"]]
    environment = {**os.environ, "PATH": os.pathsep.join(map(str, folders))}
    for name, options in CASES.items():
        with tempfile.TemporaryDirectory() as scratch:
            case, artifact, export = ROOT / "models" / name, Path(scratch) / "model.wafer", Path(scratch) / "csl"
            call("compile", case / "model.mlir", *options, "-o", artifact)
            call("export", artifact, "--csl", export)
            inputs, outputs = ["--inputs", str(case / "inputs.npz")], export / "outputs.npz"
            subprocess.run(["sh", export / "compile.sh"], check=True, env=environment)
            subprocess.run(["cs_python", export / "run.py", *inputs, "--outputs", outputs], check=True, env=environment)
            call("run", artifact, *inputs, "--expect", outputs, "--rtol", 0, "--atol", 0)
            print(f"{name}: run.py gives the artifact's results")


if __name__ == "__main__":
    main()
