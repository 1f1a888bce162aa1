#!/usr/bin/env python3
"""Measures what panels sent ahead and overlapped halos win, against a target with too few microthreads for them."""

import sys
import tempfile
from pathlib import Path

from tool import call, table, write_target

SLOW_SEAMS = {"reticle": [8, 8], "seam_cycles": 64}


def product(rows: int, depth: int, element: str) -> str:
    left, right, result = (f"tensor<{a}x{b}x{element}>" for a, b in ((rows, depth), (depth, rows), (rows, rows)))
    return f"""func.func @main(%a: {left}, %b: {right}) -> {result} {{
      %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : ({left}, {right}) -> {result}
      return %0 : {result}
    }}"""


def stencil(side: int, steps: int = 8) -> str:
    """Each step adds up the four neighbours of every cell."""
    grid, lines = f"tensor<{side}x{side}xf32>", ["%zero = stablehlo.constant dense<0.0> : tensor<f32>"]
    for step in range(steps):
        for at, (x, y) in enumerate([(1, 0), (-1, 0), (0, 1), (0, -1)]):
            edges = f"low = [{x}, {y}], high = [{-x}, {-y}], interior = [0, 0]"
            lines.append(f"%n{step}_{at} = stablehlo.pad %u{step}, %zero, {edges} : ({grid}, tensor<f32>) -> {grid}")
        lines.append(f"%a{step} = stablehlo.add %n{step}_0, %n{step}_1 : {grid}")
        lines.append(f"%b{step} = stablehlo.add %n{step}_2, %n{step}_3 : {grid}")
        lines.append(f"%u{step + 1} = stablehlo.add %a{step}, %b{step} : {grid}")
    return f"func.func @main(%u0: {grid}) -> {grid} {{\n" + "\n".join(lines) + f"\nreturn %u{steps} : {grid}\n}}"


# Each with its region, the microthreads that are too few, and its changes to wse2.
CASES: list[tuple[str, str, str, int, dict[str, object]]] = [
    ("GEMM, 1024-cubed, f16", product(1024, 1024, "f16"), "16x16", 1, {}),
    ("GEMM, 256-cubed, f32, with 8 KiB of SRAM", product(256, 256, "f32"), "16x16", 1, {"sram_bytes": 8192}),
    ("5-point stencil, 256 squared", stencil(256), "16x16", 2, {}),
    ("The same, with a seam of 64 cycles", stencil(256), "16x16", 2, dict(SLOW_SEAMS)),
]


def main() -> int:
    rows: list[list[object]] = []
    worse = False
    with tempfile.TemporaryDirectory() as name:
        source = Path(name) / "model.mlir"
        for title, text, region, few, numbers in CASES:
            source.write_text(text)
            runs = []
            for threads in (few, 8):
                target = write_target(Path(name) / "target.toml", "wse2", microthreads=threads, **numbers)
                runs.append(call("run", source, "--region", region, "--fast-math", "--target", target).summary)
            plain, cycles = (run["cycles"] for run in runs)
            error = runs[1]["predicted_cycles"] / cycles - 1
            rows.append([title, region, plain, cycles, f"{error:+.1%}"])
            worse |= cycles > plain
    print(table(["Program", "Region", "Cycles without", "Cycles", "Prediction"], rows))
    return int(worse)


if __name__ == "__main__":
    sys.exit(main())
