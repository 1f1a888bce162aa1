#!/usr/bin/env python3
"""Runs the sample programs on this host's GPUs, checks them against JAX, and prints a table of the times of both.

JAX multiplies f32 in full precision, as waferc does. The exit status is 1 if any program fails or is wrong.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import jax
import numpy as np
from generate import export
from generator import large
from generator.registry import DEVICES, PROGRAMS, Program

BINARY = Path(__file__).resolve().parent.parent / "target/release/waferc"
AIM = 1.2
SCALE, EMULATED_SCALE = 16, 2
NAMES = [*PROGRAMS, *large.programs(SCALE)]


class SampleError(Exception):
    """A sample does not compile, build or run, or gives wrong results."""


def execute(scratch: Path, *command: object) -> str:
    outcome = subprocess.run([str(word) for word in command], cwd=scratch, capture_output=True, text=True)
    if outcome.returncode != 0:
        raise SampleError(f"{command[0]} failed:\n{outcome.stderr}")
    return outcome.stdout


def with_jax(program: Program, runs: int) -> float:
    """Microseconds a run, with the arguments on the devices and a wait after each, as in the driver."""
    with jax.enable_x64(program.x64):
        function, arguments = program.build(np.random.default_rng(0))
        compiled = jax.jit(function, keep_unused=True, donate_argnums=program.donated).lower(*arguments).compile()
        placed, seconds = list(jax.device_put(arguments, compiled.input_shardings[0])), []
        for _ in range(1 + runs):
            # A run uses up what it is donated, so it gets a copy, which is made before the clock starts.
            own = [jax.tree.map(jax.numpy.copy, it) if at in program.donated else it for at, it in enumerate(placed)]
            jax.block_until_ready(own)
            start = time.perf_counter()
            jax.block_until_ready(compiled(*own))
            seconds.append(time.perf_counter() - start)
        return statistics.mean(seconds[1:]) * 1e6


def with_waferc(program: Program, runs: int, scratch: Path, goal: str) -> tuple[Any, float]:
    """The compiler's summary, and microseconds a run. One folder serves all, so what they share is built once."""
    export(program, scratch)
    summary = json.loads(execute(scratch, BINARY, "compile", "model.mlir", "--target", "cuda", "-o", "out", "--json"))
    execute(scratch, "make", f"-sj{os.cpu_count()}", "-C", "out", goal)
    driver = "out/build/emulated/run" if goal == "emulated" else "out/build/run"
    timing = execute(scratch, scratch / driver, "--inputs", "inputs.npz", "--outputs", "outputs.npz", "--repeat", runs)
    actual = np.load(scratch / "outputs.npz")
    for key, expected in np.load(scratch / "expected.npz").items():
        kind = jax.numpy.bfloat16 if expected.dtype.kind == "V" else expected.dtype
        ours, theirs = (array.view(kind).astype(np.complex128) for array in (actual[key], expected))
        if not np.allclose(ours, theirs, program.tolerance, program.tolerance, equal_nan=True):
            raise SampleError(f"{key} differs from JAX's by up to {np.nanmax(np.abs(ours - theirs)):.3g}")
    return summary, float(json.loads(timing.splitlines()[-1])["mean_us"])


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(NAMES)}")
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--emulate", action="store_true", help="try this script on the CPU; its times mean nothing")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in NAMES]:
        parser.error(f"no program is named {', '.join(unknown)}")
    if options.runs < 1:
        parser.error("--runs takes a number from 1 up")
    if not BINARY.exists():
        parser.error(f"{BINARY} is missing: run `cargo build --release`")
    return options


def main() -> int:
    options = parse()
    # JAX would otherwise take most of each GPU's memory, and leave the driver none.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax.config.update("jax_platforms", "cpu" if options.emulate else "cuda")
    jax.config.update("jax_num_cpu_devices", DEVICES)
    jax.config.update("jax_default_matmul_precision", "highest")
    try:
        devices = jax.devices()
    except (RuntimeError, AssertionError) as error:
        raise SystemExit(f"error: JAX finds no GPU. {error}\n  help: install jax[cuda13], or give --emulate") from None
    if options.emulate:
        print("Emulated on the CPU, so these times mean nothing.\n")
    else:
        os.environ.setdefault("ARCH", f"sm_{devices[0].compute_capability.replace('.', '')}")
        print(f"Measured on {len(devices)} x {devices[0].device_kind}, beside JAX {jax.__version__}.\n")
    print("| Program | GPUs | Predicted for an H100, us | waferc, us | JAX, us | Ratio |\n|---|--:|--:|--:|--:|--:|")
    ratios, failures = [], 0
    programs = PROGRAMS | large.programs(EMULATED_SCALE if options.emulate else SCALE)
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.names or NAMES:
            program = programs[name]
            if program.build.__module__.endswith("sharded") and len(devices) < DEVICES:
                print(f"| {name} | needs {DEVICES} | | | | |")
                continue
            try:
                summary, ours = with_waferc(
                    program, options.runs, Path(scratch), "emulated" if options.emulate else "all"
                )
            except SampleError as error:
                print(f"error: {name}: {error}", file=sys.stderr)
                print(f"| {name} | | | failed | | |")
                failures += 1
                continue
            theirs, predicted = with_jax(program, options.runs), summary["predicted_ns"] / 1e3
            ratios.append(ours / theirs)
            figures = f"{predicted:.1f} | {ours:.1f} | {theirs:.1f} | {ratios[-1]:.2f}"
            print(f"| {name} | {summary['gpus']} | {figures} |", flush=True)
    within = sum(ratio <= AIM for ratio in ratios)
    print(f"\n{len(ratios)} gave JAX's results, and {failures} failed. {within} took at most {AIM} times JAX's time.")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
