#!/usr/bin/env python3
"""Holds ONNX operators with random attributes and sizes against onnxruntime. It needs `onnx` and `onnxruntime`.

Each seed gives one node. A node that onnxruntime refuses is skipped. Any other result than onnxruntime's, and any
refusal by waferc, fails this script. A model holds several nodes, and one that fails is split to find the node.
"""

import argparse
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx_random_nodes
import onnx_runtime_nodes
import onnxruntime
from onnx import helper, numpy_helper
from onnx_random_nodes import Constant, Draw, Node
from tool import BINARY

GENERATORS = onnx_random_nodes.GENERATORS + onnx_runtime_nodes.GENERATORS
NODES_IN_A_MODEL = 8
TARGETS = {"wafer": ["--region", "3x2"], "cuda": ["--target", "cuda", "--emulate"]}


@dataclass
class Case:
    seed: int
    node: Node
    expected: list[np.ndarray]


def model_of(nodes: list[Node]) -> tuple[Any, dict[str, np.ndarray]]:
    """A model of independent nodes, and its inputs."""
    graph, feeds = helper.make_graph([], "nodes", [], []), {}
    for number, node in enumerate(nodes):
        names = [f"n{number}_in{at}" if operand is not None else "" for at, operand in enumerate(node.operands)]
        for name, operand in zip(names, node.operands, strict=True):
            if isinstance(operand, Constant):
                graph.initializer.append(numpy_helper.from_array(operand.array, name))
            elif operand is not None:
                element = helper.np_dtype_to_tensor_dtype(operand.dtype)
                graph.input.append(helper.make_tensor_value_info(name, element, operand.shape))
                feeds[name] = operand
        results = [f"n{number}_out{at}" for at in range(node.results)]
        graph.node.append(helper.make_node(node.op, names, results, **node.attributes))
        graph.output.extend(map(helper.make_empty_tensor_value_info, results))
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10), feeds


def reference(node: Node) -> list[np.ndarray] | None:
    """What onnxruntime gives, unless it refuses the node."""
    model, feeds = model_of([node])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        return list(onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds))
    except Exception:  # onnxruntime's errors have no common base but this one.
        return None


def difference(found: np.ndarray, expected: np.ndarray) -> str | None:
    if (found.dtype, found.shape) != (expected.dtype, expected.shape):
        return f"is {found.dtype}{list(found.shape)}, not {expected.dtype}{list(expected.shape)}"
    agrees = np.isclose(found, expected, 1e-4, 1e-4, equal_nan=True) if found.dtype.kind == "f" else found == expected
    if agrees.all():
        return None
    at = tuple(map(int, np.argwhere(~agrees)[0]))
    return (
        f"differs in {(~agrees).sum()} of {agrees.size} elements: at {list(at)} it is {found[at]}, not {expected[at]}"
    )


def faults(cases: list[Case], target: str, folder: Path) -> list[tuple[Case, str]]:
    model, feeds = model_of([case.node for case in cases])
    model_file, inputs, outputs = (folder / name for name in ("model.onnx", "inputs.npz", "outputs.npz"))
    onnx.save(model, model_file)
    np.savez(inputs, allow_pickle=False, **feeds)
    command = [BINARY, "run", model_file, "--inputs", inputs, "--outputs", outputs, *TARGETS[target]]
    run = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if run.returncode != 0:
        alone = [fault for case in cases for fault in faults([case], target, folder)] if len(cases) > 1 else []
        return alone or [(cases[0], f"ends with status {run.returncode}: {run.stderr.strip()}")]
    with np.load(outputs) as found:
        results = [(case, expected) for case in cases for expected in case.expected]
        causes = [(case, difference(found[f"out{at}"], expected)) for at, (case, expected) in enumerate(results)]
    return [(case, cause) for case, cause in causes if cause]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1500, help="how many seeds to try")
    parser.add_argument("--only", default="", help="keep the operators whose names hold this text")
    parser.add_argument("--target", choices=TARGETS, default="wafer")
    args = parser.parse_args()

    cases = []
    for seed in range(args.first, args.first + args.count):
        node = GENERATORS[seed % len(GENERATORS)](Draw(seed))
        if args.only in node.op and (expected := reference(node)) is not None:
            cases.append(Case(seed, node, expected))
    if not cases:
        raise SystemExit("onnxruntime ran none of these nodes")
    failures: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        size = NODES_IN_A_MODEL * (8 if args.target == "cuda" else 1)
        for first in range(0, len(cases), size):
            for case, cause in faults(cases[first : first + size], args.target, Path(folder)):
                failures[case.node.op] += 1
                print(f"seed {case.seed}: {case.node}\n  {cause}", flush=True)
    operators = {case.node.op for case in cases}
    print(f"{len(cases)} nodes of {len(operators)} operators on {args.target}: {failures.total()} faults")
    if failures:
        raise SystemExit(f"by operator: {dict(failures)}")


if __name__ == "__main__":
    main()
