#!/usr/bin/env python3
"""Holds generated projects against NVIDIA's tools, the sanitizers and Open MPI, none of which the tests need.

It wants nvcc, cuobjdump and mpirun on PATH, and no GPU.
"""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from string import Template

import numpy as np
from tool import ROOT, call

LINKED = ["transformer_block", "fsdp_step", "rfft_filter", "top_p_sampling", "quantised_matmul"]
SANITISED = ["ring_attention", "k_means", "sparse_experts"]
SOAKED = 10_000
LAUNCHED, GATE = "fsdp_step", "spmd_ingress_gate"
LONG_SORT = """func.func @main(%x: tensor<100000xi32>) -> tensor<100000xi32> {
  %0 = "stablehlo.sort"(%x) <{dimension = 0 : i64}> ({
   ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %less = stablehlo.compare LT, %a, %b, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<100000xi32>) -> tensor<100000xi32>
  return %0 : tensor<100000xi32>
}"""


TENSOR_CORES = """func.func @main(%x: $i, %w: $w, %q: $s) -> ($i, $s) {
  %image = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
    window = {pad = [[1, 1], [1, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : ($i, $w) -> $i
  %0 = stablehlo.dot_general %q, %q, contracting_dims = [1] x [1] : ($s, $s) -> $s
  %least = stablehlo.constant dense<0xFC00> : $e
  %1 = stablehlo.reduce(%0 init: %least) applies stablehlo.maximum across dimensions = [1] : ($s, $e) -> $r
  %2 = stablehlo.broadcast_in_dim %1, dims = [0] : ($r) -> $s
  %3 = stablehlo.subtract %0, %2 : $s
  %4 = stablehlo.exponential %3 : $s
  %zero = stablehlo.constant dense<0.0> : $e
  %5 = stablehlo.reduce(%4 init: %zero) applies stablehlo.add across dimensions = [1] : ($s, $e) -> $r
  %6 = stablehlo.broadcast_in_dim %5, dims = [0] : ($r) -> $s
  %7 = stablehlo.divide %4, %6 : $s
  %8 = stablehlo.dot_general %7, %q, contracting_dims = [1] x [0] : ($s, $s) -> $s
  return %image, %8 : $i, $s
}"""
TENSOR_TYPES = {"i": "8x56x56x64xbf16", "w": "3x3x64x64xbf16", "s": "128x128xf16", "r": "128xf16", "e": "f16"}


def make(project: Path, name: str, *goals: str) -> None:
    """One folder serves every model, so that what they share is built once."""
    call("compile", ROOT / "models" / name / "model.mlir", "--target", "cuda", "-o", project)
    subprocess.run(["make", f"-sj{os.cpu_count()}", *goals], cwd=project, check=True)


def driver(project: Path, name: str, build: str = "emulated") -> list[str]:
    (project / "outputs.npz").unlink(missing_ok=True)
    inputs = ROOT / "models" / name / "inputs.npz"
    return [str(project / "build" / build / "run"), "--inputs", str(inputs), "--outputs", "outputs.npz"]


def hold_results(project: Path, name: str, how: str) -> None:
    limits = json.loads((ROOT / "models" / name / "case.json").read_text())
    actual = np.load(project / "outputs.npz")
    for key, expected in np.load(ROOT / "models" / name / "expected.npz").items():
        np.testing.assert_allclose(actual[key], expected, limits["rtol"], limits["atol"])
    print(f"ok  {name} gives JAX's results {how}", flush=True)


def branches(project: Path) -> tuple[int, int]:
    """The model's kernels, and their jumps and calls, but for the jump that pads each one."""
    sass = subprocess.check_output(["cuobjdump", "-sass", project / "build/gpu/model.cu.o"], text=True)
    kernels = sass.count("Function :")
    return kernels, len(re.findall(r"\b(?:BRA|BRX|JMP|JMX|CALL)\b", sass)) - kernels


def many_reductions(count: int) -> str:
    """A loop that one block runs, with so many different column sums that each cannot have its own shared memory."""
    types = [f"tensor<32x{16 + at}xf32>" for at in range(count)]
    state, results = ", ".join(["tensor<i32>", *types]), ", ".join(types)

    def each(form: str, separator: str = ", ") -> str:
        return separator.join(
            form.format(at=at, next=at + 1, x=x, y=f"tensor<{16 + at}xf32>") for at, x in enumerate(types)
        )

    centre = """%sum{at} = stablehlo.reduce(%x{at} init: %zero) applies stablehlo.add across dimensions = [0]
          : ({x}, tensor<f32>) -> {y}
        %wide{at} = stablehlo.broadcast_in_dim %sum{at}, dims = [1] : ({y}) -> {x}
        %new{at} = stablehlo.subtract %x{at}, %wide{at} : {x}
    """
    return f"""func.func @main({each("%a{at}: {x}")}, %trips: tensor<i32>) -> ({results}) {{
      %zero = stablehlo.constant dense<0.0> : tensor<f32>
      %one = stablehlo.constant dense<1> : tensor<i32>
      %0:{count + 1} = stablehlo.while(%trip = %one, {each("%x{at} = %a{at}")}) : {state}
      cond {{
        %more = stablehlo.compare LT, %trip, %trips, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %more : tensor<i1>
      }} do {{
        {each(centre, "")}
        %next = stablehlo.add %trip, %one : tensor<i32>
        stablehlo.return %next, {each("%new{at}")} : {state}
      }}
      return {each("%0#{next}")} : {results}
    }}"""


def check_tensor_cores(project: Path) -> None:
    """A spill, or an array that is not in registers, gives a kernel a stack."""
    text = Template(TENSOR_CORES).substitute({name: f"tensor<{shape}>" for name, shape in TENSOR_TYPES.items()})
    (project / "program.mlir").write_text(text)
    call("compile", project / "program.mlir", "--target", "cuda", "-o", project)
    subprocess.run(["make", f"-sj{os.cpu_count()}"], cwd=project, check=True)
    code = subprocess.check_output(["cuobjdump", "-sass", "-res-usage", project / "build/gpu/model.cu.o"], text=True)
    kernels, stacks = code.split("Function :")[1:], re.findall(r"STACK:(\d+)", code)
    if stacks != ["0", "0"] or not all("HMMA" in kernel for kernel in kernels):
        raise SystemExit(f"a convolution and attention are not two tensor-core kernels with no stack: {stacks}")
    print("ok  a convolution and attention build with nvcc, for the tensor cores and with no spill", flush=True)


def check_toolkit(project: Path) -> None:
    for what, text in ("a sort by CUB", LONG_SORT), ("a loop of 50 reductions in one kernel", many_reductions(50)):
        (project / "program.mlir").write_text(text)
        call("compile", project / "program.mlir", "--target", "cuda", "-o", project)
        subprocess.run(["make", f"-sj{os.cpu_count()}"], cwd=project, check=True)
        print(f"ok  {what} builds with nvcc", flush=True)
    jumps = 0
    for name in LINKED:
        make(project, name)
        jumps += branches(project)[1]
        print(f"ok  {name} builds with nvcc, NCCL and cuBLAS", flush=True)
    make(project, LINKED[0], "CUBLAS_HOME=")
    make(project, GATE)
    kernels, in_gate = branches(project)
    if in_gate or not kernels or not jumps:
        raise SystemExit(f"{GATE} has {in_gate} branches in {kernels} kernels, and the other models {jumps}")
    print(f"ok  {GATE} has no branch in its {kernels} kernels, where the other models have {jumps}", flush=True)


def check_sanitizers(project: Path) -> None:
    for sanitizer in "address", "thread":
        for name in SANITISED:
            make(project, name, "emulated", f"SANITIZE={sanitizer}")
            subprocess.run(driver(project, name, f"emulated-{sanitizer}"), cwd=project, check=True)
            hold_results(project, name, f"under the {sanitizer} sanitizer")


def run_caller(project: Path, name: str, *arguments: str, sanitised: bool = False) -> None:
    """Links a program of tests/e2e with the emulated project, and runs it on four GPUs."""
    build, flags = ("emulated-address", ["-fsanitize=address"]) if sanitised else ("emulated", [])
    goals = ["emulated", *["SANITIZE=address"] * sanitised]
    subprocess.run(["make", f"-sj{os.cpu_count()}", *goals], cwd=project, check=True)
    parts = [
        ROOT / f"tests/e2e/{name}.cc",
        f"build/{build}/model.cu.o",
        "build/constants.o",
        f"build/{build}/libfixed.a",
    ]
    compiler = ["g++", "-std=c++17", "-O1", "-pthread", *flags, "-I.", "-isystem", "emulation/include"]
    subprocess.run([*compiler, *map(str, parts), "-o", name], cwd=project, check=True)
    subprocess.run([f"./{name}", *arguments], cwd=project, check=True, env=os.environ | {"WAFERC_EMULATED_GPUS": "4"})


def check_callers(project: Path) -> None:
    """Small messages are split too, so that little data takes every kind of path."""
    (project / "traffic.csv").write_text("0,0,0,0\n" * 4)
    (project / "host.conf").write_text("SwitchName=leaf Nodes=host[1-2]\n")
    cluster = ["--topology", project / "host.conf", "--gpu", "h100", "--gpus-per-host", 2, "--rail-only"]
    plan = ["--traffic", project / "traffic.csv", "--algorithm", "own", "--one-path-bytes", 1024, "--line-rate"]
    call(
        "cluster",
        "collective",
        "all-to-all",
        *cluster,
        *plan,
        "--link-gbs",
        0.01,
        "--nic-gbs",
        0.02,
        "--chunks",
        2,
        "-o",
        project,
    )
    run_caller(project, "soak", str(SOAKED))
    run_caller(project, "soak", "100", sanitised=True)
    call("cluster", "collective", "all-gather", *cluster, "--bytes", "16K", "-o", project)
    run_caller(project, "lend", sanitised=True)
    subprocess.run(["make", f"-sj{os.cpu_count()}"], cwd=project, check=True)
    print("ok  a project that calls collectives.h builds with nvcc and NCCL", flush=True)


def check_launchers(project: Path) -> None:
    make(project, LAUNCHED, "emulated")
    for processes in 2, 8:
        mpirun = ["mpirun", "--oversubscribe", "-np", str(processes), *["--allow-run-as-root"] * (os.geteuid() == 0)]
        subprocess.run([*mpirun, *driver(project, LAUNCHED)], cwd=project, check=True)
        hold_results(project, LAUNCHED, f"in {processes} processes of mpirun")
    step = {"SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "4"}
    command = driver(project, LAUNCHED)
    tasks = [
        subprocess.Popen(command, cwd=project, env=os.environ | step | {"SLURM_PROCID": at, "SLURM_LOCALID": at})
        for at in "0123"
    ]
    if any([task.wait() for task in tasks]):
        raise SystemExit("a task with Slurm's variables has failed")
    hold_results(project, LAUNCHED, "in 4 processes with the variables that srun sets")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for check in check_launchers, check_sanitizers, check_toolkit, check_tensor_cores, check_callers:
            check(Path(scratch))
