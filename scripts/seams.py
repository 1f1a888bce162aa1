#!/usr/bin/env python3
"""On wafers with slow seams, sets a placement that knows of them beside one that does not."""

import sys
import tempfile
from pathlib import Path
from statistics import mean

from tool import call, generate_wafer, table, write_target

SEAM_CYCLES, WAFERS, LAYERS = 20, 5, 8
MAPPINGS = [("--region", "32x32"), ("--region", "48x48"), ("--regions", "2")]


def network() -> str:
    """Products of a vector with one matrix after another, each of which crosses the region."""
    vector, matrix = "tensor<192xf32>", "tensor<192x192xf32>"
    weights = "".join(f", %w{at}: {matrix}" for at in range(LAYERS))
    product = f"contracting_dims = [1] x [0] : ({matrix}, {vector}) -> {vector}"
    layers = "".join(f"%x{at + 1} = stablehlo.dot_general %w{at}, %x{at}, {product}\n" for at in range(LAYERS))
    return f"func.func @main(%x0: {vector}{weights}) -> {vector} {{\n{layers}return %x{LAYERS} : {vector}\n}}"


def main() -> int:
    rows: list[list[object]] = []
    gains = []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        slow = write_target(scratch / "slow.toml", reticle=[56, 56], seam_cycles=SEAM_CYCLES)
        blind = write_target(scratch / "blind.toml", reticle=[804, 1204])
        source = scratch / "network.mlir"
        source.write_text(network())
        for mapping in MAPPINGS:
            cycles: dict[Path, list[int]] = {blind: [], slow: []}
            for seed, target in ((seed, target) for seed in range(WAFERS) for target in cycles):
                options = [*mapping, "--defects", generate_wafer(scratch, "--uniform", "0.1%", "--seed", seed)]

                call("compile", source, *options, "--target", target, "--dump-ir", scratch, "-o", scratch / "a")
                placed = next(scratch.glob("*-place.mlir"))
                cycles[target].append(call("run", placed, *options, "--target", slow).summary["cycles"])
            unaware, aware = (round(mean(each)) for each in cycles.values())
            rows.append([f"`{' '.join(mapping)}`", unaware, aware, f"{unaware / aware:.2f}"])
            gains.append(unaware / aware)
    print(table(["Mapping", "Cycles, unaware", "Cycles, aware", "Ratio"], rows))
    return int(min(gains) <= 1)


if __name__ == "__main__":
    sys.exit(main())
