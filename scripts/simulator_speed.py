#!/usr/bin/env python3
"""Measures the runtime: its rate on a matrix product and on a stream, and its growth up to a whole wafer."""

import sys
import tempfile
from pathlib import Path

from tool import call, table

LEAST_PE_CYCLES = 50e6
PRODUCT = """func.func @main(%a: T, %b: T) -> T {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (T, T) -> T
  return %0 : T
}"""


def product(size: int, region: str) -> float:
    """PE-cycles a second, start-up included: the best of three runs."""
    with tempfile.TemporaryDirectory() as scratch:
        model, artifact = Path(scratch, "model.mlir"), Path(scratch, "model.wafer")
        model.write_text(PRODUCT.replace("T", f"tensor<{size}x{size}xf32>"))
        call("compile", model, "--region", region, "-o", artifact)
        run = min((call("run", artifact) for _ in range(3)), key=lambda run: run.seconds)
    rate = float(run.summary["pes"] * run.summary["cycles"] / run.seconds)
    print(f"a product of {size}x{size} on {region}: {rate / 1e6:.0f} million PE-cycles a second, {run.seconds:.2f} s")
    return rate


def main() -> int:
    slowest = min(product(128, "16x16"), product(256, "32x32"))
    stream = call("collective", "broadcast", "--target", "wse2", "--region", "128x128", "--words", 4096)
    print(f"a broadcast on 128x128: {stream.summary['wavelet_hops'] / stream.seconds / 1e6:.0f} million hops a second")
    rows: list[list[object]] = []
    for region in "100x100", "316x316", "762x1172":
        run = call("collective", "all-reduce", "--region", region, "--words", 32)
        pes, hops = run.summary["pes"], run.summary["wavelet_hops"]
        each = f"{run.seconds / hops * 1e9:.0f}", f"{run.mebibytes * 1024 / pes:.1f}"
        rows.append([pes, hops, f"{run.seconds:.2f}", round(run.mebibytes), *each])
    print(table(["PEs", "Wavelet hops", "Seconds", "MiB", "ns a hop", "KiB a PE"], rows))
    return int(slowest < LEAST_PE_CYCLES)


if __name__ == "__main__":
    sys.exit(main())
