#!/usr/bin/env python3
"""Runs the sample programs on this host's GPUs, checks their results, and times them beside JAX."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import jax
import numpy as np
from generate import export
from generator.registry import DEVICES, PROGRAMS, Program

BINARY = Path(__file__).resolve().parent.parent / "target/release/waferc"
AIM = 1.2


def with_jax(program: Program, runs: int) -> float:
    """Microseconds a run, with the arguments on the devices and a wait after each, as in the driver."""
    with jax.enable_x64(program.x64):
        function, arguments = program.build(np.random.default_rng(0))
        compiled = jax.jit(function, keep_unused=True).lower(*arguments).compile()
        arguments = jax.device_put(arguments, compiled.input_shardings[0])
        jax.block_until_ready(compiled(*arguments))
        start = time.perf_counter()
        for _ in range(runs):
            jax.block_until_ready(compiled(*arguments))
        return (time.perf_counter() - start) / runs * 1e6


def with_waferc(program: Program, runs: int, scratch: Path, emulate: bool) -> float:
    export(program, scratch)
    subprocess.check_output([BINARY, "compile", "model.mlir", "--target", "cuda", "-o", "project"], cwd=scratch)
    subprocess.check_output(["make", "-sj", "-C", "project", "emulated" if emulate else "all"], cwd=scratch)
    driver = "project/build/emulated/run" if emulate else "project/build/run"
    options = ["--inputs", "inputs.npz", "--outputs", "outputs.npz", "--repeat", str(runs)]
    timing = json.loads(subprocess.check_output([scratch / driver, *options], cwd=scratch))
    actual = np.load(scratch / "outputs.npz")
    for key, expected in np.load(scratch / "expected.npz").items():
        kind = jax.numpy.bfloat16 if expected.dtype.kind == "V" else expected.dtype
        ours, theirs = (array.view(kind).astype(np.complex128) for array in (actual[key], expected))
        np.testing.assert_allclose(ours, theirs, program.tolerance, program.tolerance)
    return float(timing["mean_us"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(PROGRAMS)}")
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--emulate", action="store_true", help="try this script on the CPU; its times mean nothing")
    options = parser.parse_args()
    jax.config.update("jax_platforms", "cpu" if options.emulate else "cuda")
    jax.config.update("jax_num_cpu_devices", DEVICES)
    jax.config.update("jax_default_matmul_precision", "highest")
    print(f"{'program':28}{'waferc us':>12}{'JAX us':>12}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.names or PROGRAMS:
            if PROGRAMS[name].build.__module__.endswith("sharded") and jax.device_count() < DEVICES:
                print(f"{name:28}needs {DEVICES} GPUs")
                continue
            ours = with_waferc(PROGRAMS[name], options.runs, Path(scratch), options.emulate)
            theirs = with_jax(PROGRAMS[name], options.runs)
            verdict = "" if ours <= AIM * theirs else f"  over the aim of {AIM}"
            print(f"{name:28}{ours:12.1f}{theirs:12.1f}{ours / theirs:8.2f}{verdict}", flush=True)


if __name__ == "__main__":
    main()
