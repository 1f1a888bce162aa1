#!/usr/bin/env python3
"""Runs ONNX's own node tests on the simulated fabric, and counts what passes. It needs the `onnx` package.

A test passes if every result has the expected type and shape, and is within the test's own tolerance. Anything else
must be refused with a message, or be one of the known misses: any other result, or a crash, fails this script.
"""

import argparse
import re
import subprocess
import tempfile
import warnings
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases
from tool import BINARY, table

PASSED, FIXED, REFUSED, FAILED = "Passed as it is", "Passed with its shape inputs fixed", "Refused", "Failed"
DYNAMIC = re.compile(r"needs `(.*)` to follow from constants")
# Each kind of refusal, by the words of its message.
REFUSALS = {
    "An operator or attribute that is not supported": (
        r"^`\w+` (of the domain .*|with the .*)?is not supported|`round_mode`"
    ),
    "An element type that is not supported": r"the type \w+, which is not supported|and no --demote-f64",
    "A sequence or an optional among the inputs or outputs": r"is a sequence, a map or an optional|and no sequences",
    "An older opset": r"of opset \d+ is not supported",
    "Random numbers": r"draws random numbers",
    "A shape that depends on data": r"to follow from constants|shapes are static",
}
# The tests that are known to miss their tolerance.
MISSES = {
    "An expanded `LogSoftmax`, whose own formula rounds a tiny result to 0": r"logsoftmax_small_log.*_expanded",
    "An `AveragePool` that counts what `ceil_mode` adds, as PyTorch and onnxruntime do not": (
        r"large_count_include_pad_is_1_ceil_mode_is_True"
    ),
    "An input that only f64 tells from -1": r"log1p_near_negative_one_float64",
    "Attention in f16, by two units in the last place": r"attention_4d_causal_fp16",
    "An inverse `DFT` that gives 0 where the test expects 2e-7": r"dft_inverse(_opset19)?$",
    "A float beyond the range of int4 or int2, which ONNX leaves undefined": r"cast(like)?_FLOAT(16)?_to_INT[24]",
}


def as_array(value: Any) -> Any:
    if isinstance(value, onnx.TensorProto):
        return onnx.numpy_helper.to_array(value)
    return np.asarray(value) if isinstance(value, np.generic) else value


def is_bits(array: Any) -> bool:
    """Whether NumPy lacks the type, as it does bf16 and the narrow ones, so that a file holds its bits."""
    return bool(array.dtype.type.__module__ == "ml_dtypes")


def storable(array: Any) -> bool:
    return isinstance(array, np.ndarray) and (array.dtype.char in "?bBhHiIlLefdF" or is_bits(array))


def difference(actual: Any, expected: Any, rtol: float, atol: float) -> str | None:
    if expected.dtype.name == "bfloat16":
        # As ONNX's own runner has it: the type has too few digits for the usual tolerance.
        rtol = 2**-6
    if is_bits(expected):
        actual, expected = actual.view(expected.dtype).astype(np.float32), expected.astype(np.float32)
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"{actual.dtype}{actual.shape} is not {expected.dtype}{expected.shape}"
    exact = expected.dtype.kind in "biu"
    same = actual == expected if exact else np.isclose(actual, expected, rtol, atol, equal_nan=True)
    return None if same.all() else f"{actual[~same][:4]} is not {expected[~same][:4]}"


def fix(model: Any, inputs: dict[str, Any], needed: str) -> bool:
    """Makes an initializer of each input from whose value `needed` is computed. A shape is static already."""
    nodes, sources, pending = {name: node for node in model.graph.node for name in node.output}, set(), [needed]
    while pending:
        name = pending.pop()
        if name in nodes and nodes[name].op_type not in ("Shape", "Size"):
            node = nodes.pop(name)
            pending += node.input[:1] if node.op_type == "CastLike" else node.input
            pending += [name for attribute in node.attribute for inner in attribute.g.node for name in inner.input]
        sources.add(name)
    fixed = sorted(sources & inputs.keys())
    model.graph.initializer.extend(onnx.numpy_helper.from_array(inputs.pop(name), name) for name in fixed)
    return bool(fixed)


def attempt(case: Any, command: list[str], folder: Path) -> tuple[str, str]:
    """How a test ends, and why."""
    model, verdict = case.model, PASSED
    given, expected = ([as_array(value) for value in side] for side in case.data_sets[0])
    inputs = {port.name: array for port, array in zip(model.graph.input, given, strict=False) if storable(array)}
    while True:
        onnx.save(model, folder / "model.onnx")
        arrays = {name: array.view(f"V{array.itemsize}") if is_bits(array) else array for name, array in inputs.items()}
        np.savez(folder / "inputs.npz", **arrays)
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        dynamic = DYNAMIC.search(done.stderr)
        if dynamic and fix(model, inputs, dynamic[1]):
            verdict = FIXED
        elif larger := re.search(r"it fits with --region (\w+)", done.stderr):
            command = [larger[1] if option == "--region" else word for option, word in pairwise(["", *command])]
        else:
            break
    if done.returncode != 0:
        message = re.sub(r"^error: model.onnx[:\d]*: ", "", done.stderr)
        kinds = [kind for kind, words in REFUSALS.items() if re.search(words, message) and done.returncode == 1]
        return (f"{REFUSED}: {kinds[0]}" if kinds else FAILED), " ".join(message.split())[:200]
    with np.load(folder / "outputs.npz") as results:
        faults = [difference(results[f"out{at}"], want, case.rtol, case.atol) for at, want in enumerate(expected)]
    missed = next((f"Missed: {kind}" for kind, names in MISSES.items() if re.search(names, case.name)), FAILED)
    return next(((missed, fault) for fault in faults if fault), (verdict, ""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression for the tests' names")
    parser.add_argument("--binary", type=Path, default=BINARY)
    parser.add_argument("--verbose", action="store_true", help="list the refusals too")
    parser.add_argument("--mapping", default="--region 3x2", help="such as --mapping='--target cuda --emulate'")
    options = parser.parse_args()
    command = [str(options.binary.resolve()), "run", "model.onnx", "--inputs", "inputs.npz", "--outputs", "outputs.npz"]
    with warnings.catch_warnings(action="ignore"):
        cases = [case for case in collect_testcases(None) if re.search(options.only, case.name)]
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            verdict, why = attempt(case, [*command, "--demote-f64", *options.mapping.split()], Path(folder))
            counts[verdict] += 1
            if verdict == FAILED or (why and options.verbose):
                print(f"{verdict.split(':')[0]}: {case.name}: {why}", flush=True)
    rows: list[list[object]] = [
        [verdict, counts[verdict]] for verdict in dict.fromkeys([PASSED, FIXED, *sorted(counts), FAILED])
    ]
    print(table([f"Of the {len(cases):,} node tests of onnx {onnx.__version__}", "Tests"], rows))
    raise SystemExit(counts[FAILED] > 0)


if __name__ == "__main__":
    main()
