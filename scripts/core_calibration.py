#!/usr/bin/env python3
"""Holds the core of cs3 against cycles that were measured on one PE of a CS-3, and prints the table in docs/csl.md.

The measurements are the column ref_hw_cycles of docs/data/hw_vs_sim_full.csv in
luozoupi/FABRICA-CUDA2CSL-Optmization-Benchmark-and-Agentic-Framework.
"""

import tempfile
from pathlib import Path

from tool import call, table, write_target

VECTOR, SCALAR = "tensor<512xf32>", "tensor<f32>"


def reduced(operand: str, op: str = "add") -> str:
    return (
        f"%r = stablehlo.reduce({operand} init: %zero) applies stablehlo.{op} across dimensions = [0]"
        f" : ({VECTOR}, {SCALAR}) -> {SCALAR}"
    )


def on_vectors(body: str, result: str = VECTOR) -> str:
    return f"""func.func @main(%a: {VECTOR}, %b: {VECTOR}) -> {result} {{
      %zero = stablehlo.constant dense<0.0> : {SCALAR}
      %zeros = stablehlo.constant dense<0.0> : {VECTOR}
      %threes = stablehlo.constant dense<3.0> : {VECTOR}
      {body}
      return %r : {result}
    }}"""


def op(result: str, name: str, operands: str) -> str:
    return f"{result} = stablehlo.{name} {operands} : {VECTOR}\n"


MATVEC = """func.func @main(%a: tensor<25x28xf32>, %b: tensor<25xf32>) -> tensor<28xf32> {
  %r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0]
    : (tensor<25x28xf32>, tensor<25xf32>) -> tensor<28xf32>
  return %r : tensor<28xf32>
}"""
MASK = "tensor<512xi1>"
SELECT = f"""%p = stablehlo.compare LT, %a, %zeros : ({VECTOR}, {VECTOR}) -> {MASK}
  %r = stablehlo.select %p, %b, %a : {MASK}, {VECTOR}"""

# Each program, and the cycles of its scalar loop on a CS-3.
LOOPS: dict[str, tuple[str, int | None]] = {
    "Sum": (on_vectors(reduced("%a"), SCALAR), 6670),
    "Maximum": (on_vectors(reduced("%a", "maximum"), SCALAR), 7167),
    "Dot product": (on_vectors(op("%p", "multiply", "%a, %b") + reduced("%p"), SCALAR), 10767),
    "`3 * a + b`": (on_vectors(op("%p", "multiply", "%a, %threes") + op("%r", "add", "%p, %b")), 11277),
    "Squared error": (
        on_vectors(op("%d", "subtract", "%a, %b") + op("%p", "multiply", "%d, %d") + reduced("%p"), SCALAR),
        12308,
    ),
    "ReLU": (on_vectors(op("%r", "maximum", "%a, %zeros")), 10252),
    "Logistic": (on_vectors(op("%r", "logistic", "%a")), 113757),
    "Exponential": (on_vectors(op("%r", "exponential", "%a")), None),
    "Division": (on_vectors(op("%r", "divide", "%a, %b")), None),
    "Comparison and select": (on_vectors(SELECT), None),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.mlir"
        scalar = write_target(Path(folder) / "scalar", "cs3", vector_rates='{ value = { "move.32" = 4 } }')

        def cycles(text: str, target: object) -> int:
            model.write_text(text)
            return int(call("run", model, "--region", "1x1", "--target", target).summary["cycles"])

        rows: list[list[object]] = []
        for name, (text, measured) in LOOPS.items():
            loop = cycles(text, scalar)
            rows.append([name, measured or "", loop, f"{loop / measured - 1:+.0%}" if measured else ""])
            rows[-1].append(cycles(text, "cs3"))
        print(table(["512 elements of f32", "A loop on a CS-3", "Loops on `cs3`", "Error", "As compiled"], rows))
        print(f"\n25 multiply-adds of 28 elements: {cycles(MATVEC, 'cs3')} cycles, and 783 on a CS-3")


if __name__ == "__main__":
    main()
