#!/usr/bin/env python3
"""Builds waferc with MPI, and holds runs in several processes of Open MPI to those in one.

It wants mpirun and mpicc on PATH. An argument names a binary that has been built so already.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ["cargo", "build", "--release", "--workspace", "--bins", "--locked"]
# Where cores are fewer than processes, one that spins while it waits holds up the others.
MPIRUN = [
    "mpirun",
    "--oversubscribe",
    "--mca",
    "mpi_yield_when_idle",
    "1",
    *["--allow-run-as-root"] * (os.geteuid() == 0),
]
MODEL = ROOT / "models/llama_block"
ENDLESS = """func.func @main(%a: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = stablehlo.while(%x = %a) : tensor<8x8xf32> cond {
    %first = stablehlo.slice %x [0:1, 0:1] : (tensor<8x8xf32>) -> tensor<1x1xf32>
    %one = stablehlo.reshape %first : (tensor<1x1xf32>) -> tensor<f32>
    %more = stablehlo.compare EQ, %one, %one : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.negate %x : tensor<8x8xf32>
    stablehlo.return %next : tensor<8x8xf32>
  }
  return %0 : tensor<8x8xf32>
}"""


def build(folder: Path) -> Path:
    """Keeps a copy of the binary with MPI, and leaves the usual one in its place."""
    subprocess.run([*BUILD, "--features", "waferc/mpi"], cwd=ROOT, check=True)
    binary = Path(shutil.copy(ROOT / "target/release/waferc", folder))
    subprocess.run(BUILD, cwd=ROOT, check=True)
    return binary


def launch(binary: Path, processes: int, *words: object) -> list[str]:
    return [*([*MPIRUN, "-np", str(processes)] if processes > 1 else []), str(binary), *map(str, words)]


def call(binary: Path, processes: int, *words: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        launch(binary, processes, *words), cwd=binary.parent, capture_output=True, text=True, timeout=900
    )


def require(holds: bool, fault: object) -> None:
    if not holds:
        sys.exit(f"error: {fault}")


def same_run(binary: Path, processes: int, mapping: str, *options: str) -> None:
    compiled = call(binary, 1, "compile", MODEL / "model.mlir", *mapping.split(), "-o", "a.wafer")
    require(compiled.returncode == 0, compiled.stderr)
    runs = []
    for count in 1, processes:
        run = call(
            binary,
            count,
            "run",
            "a.wafer",
            "--inputs",
            MODEL / "inputs.npz",
            "--outputs",
            f"{count}.npz",
            "--json",
            *options,
        )
        require(run.returncode == 0, run.stderr)
        runs.append((json.loads(run.stdout), (binary.parent / f"{count}.npz").read_bytes()))
    require(runs[0] == runs[1], f"{mapping} differs in {processes} processes")
    print(f"{mapping}: the same results and {runs[0][0]['cycles']} cycles in {processes} processes")


def ranks_of(launcher: int) -> list[int]:
    children = " ".join(path.read_text() for path in Path(f"/proc/{launcher}/task").glob("*/children"))
    return [int(child) for child in children.split()]


def killed_rank(binary: Path) -> None:
    (binary.parent / "endless.mlir").write_text(ENDLESS)
    require(
        call(binary, 1, "compile", "endless.mlir", "--region", "4x4", "-o", "b.wafer").returncode == 0,
        "no endless program",
    )
    late = call(binary, 2, "run", "b.wafer", "--max-cycles", 300, "--outputs", "lost.npz")
    require(late.returncode == 1 and late.stderr.count("had not ended after 300 cycles") == 1, late.stderr)
    command = launch(binary, 3, "run", "b.wafer", "--outputs", "lost.npz")
    with subprocess.Popen(command, cwd=binary.parent, stderr=subprocess.PIPE, text=True) as job:
        assert job.stderr
        # Each says that its arguments are random just before it starts.
        for _ in range(3):
            require(any("random" in line for line in job.stderr), "a process has not started")
        time.sleep(0.5)
        ranks = ranks_of(job.pid)
        require(len(ranks) == 3, f"mpirun has the children {ranks}")
        os.kill(ranks[-1], signal.SIGKILL)
        job.communicate(timeout=300)
    require(
        job.returncode != 0 and not list(binary.parent.glob("*lost*")),
        "a run that lost a process has not failed cleanly",
    )
    print("a killed process ends the run, with no file written")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        binary = Path(shutil.copy(sys.argv[1], Path(scratch, "waferc"))) if sys.argv[1:] else build(Path(scratch))
        same_run(binary, 3, "--region 12x12")
        same_run(binary, 2, "--regions 2", "--stream", "2")
        refused = call(binary, 2, "run", "a.wafer", "--timing-only")
        require(refused.returncode == 2 and "in one process" in refused.stderr, refused.stderr)
        killed_rank(binary)


if __name__ == "__main__":
    main()
