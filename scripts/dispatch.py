#!/usr/bin/env python3
"""Measures the dispatch of tokens to experts, and their return, as routing grows more skewed."""

import tempfile
from pathlib import Path

import numpy as np
from tool import call, table

TOKENS, WIDTH, EXPERTS, CAPACITY, REGION = 512, 1024, 16, 48, "16x16"
ROWS, SLOTS = f"tensor<{TOKENS}x{WIDTH}xf32>", f"tensor<{EXPERTS}x{CAPACITY}x{WIDTH}xf32>"
PLACES = f"tensor<{TOKENS}x2xi32>"
DISPATCH = f"""func.func @main(%tokens: {ROWS}, %places: {PLACES}) -> {SLOTS} {{
  %empty = stablehlo.constant dense<0.0> : {SLOTS}
  %taken = "stablehlo.scatter"(%empty, %places, %tokens) <{{scatter_dimension_numbers = #stablehlo.scatter<
    update_window_dims = [1], inserted_window_dims = [0, 1], scatter_dims_to_operand_dims = [0, 1],
    index_vector_dim = 1>}}> ({{
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    %sum = stablehlo.add %old, %new : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }}) : ({SLOTS}, {PLACES}, {ROWS}) -> {SLOTS}
  return %taken : {SLOTS}
}}"""
COMBINE = f"""func.func @main(%taken: {SLOTS}, %places: {PLACES}) -> {ROWS} {{
  %tokens = "stablehlo.gather"(%taken, %places) <{{dimension_numbers = #stablehlo.gather<offset_dims = [1],
    collapsed_slice_dims = [0, 1], start_index_map = [0, 1], index_vector_dim = 1>,
    slice_sizes = array<i64: 1, 1, {WIDTH}>}}> : ({SLOTS}, {PLACES}) -> {ROWS}
  return %tokens : {ROWS}
}}"""


def plan(tokens: str, slots: str) -> str:
    """Tokens and experts each along x, and the width along y."""
    layout = '[[layout]]\ntensor = "{}"\nx = "split 0"\ny = "split {}"\n'
    return "version = 1\n" + layout.format(tokens, 1) + layout.format(slots, 2)


def routings(rng: np.random.Generator) -> dict[str, np.ndarray]:
    """The expert of each token."""
    drawn = {"each to the expert at its home": np.arange(TOKENS) * EXPERTS // TOKENS}
    for exponent in 0, 0.5, 1, 2:
        weights = rng.permutation(np.arange(1.0, EXPERTS + 1) ** -exponent)
        drawn[f"Zipf {exponent}" if exponent else "uniform"] = rng.choice(EXPERTS, TOKENS, p=weights / weights.sum())
    return drawn


def main() -> None:
    rng, rows = np.random.default_rng(0), []
    tokens = rng.standard_normal((TOKENS, WIDTH), np.float32)
    with tempfile.TemporaryDirectory() as scratch:
        model, pins, inputs, expected = (Path(scratch, name) for name in ("a.mlir", "a.toml", "in.npz", "out.npz"))
        for name, experts in routings(rng).items():
            slots = np.cumsum(np.eye(EXPERTS, dtype=int)[experts], axis=0)[np.arange(TOKENS), experts] - 1
            kept, taken = slots < CAPACITY, np.zeros((EXPERTS, CAPACITY, WIDTH), np.float32)
            taken[experts[kept], slots[kept]] = tokens[kept]
            row: list[object] = [name, int(slots.max() + 1), f"{1 - kept.mean():.0%}"]
            returned = taken[experts, np.minimum(slots, CAPACITY - 1)]
            for text, ports, before, after in (
                (DISPATCH, ("arg0", "out0"), tokens, taken),
                (COMBINE, ("out0", "arg0"), taken, returned),
            ):
                model.write_text(text)
                pins.write_text(plan(*ports))
                np.savez(inputs, arg0=before, arg1=np.stack([experts, slots], axis=1))
                np.savez(expected, out0=after)
                run = call("run", model, "--region", REGION, "--plan", pins, "--inputs", inputs, "--expect", expected)
                row += [run.summary["cycles"], run.summary["predicted_cycles"], run.summary["wavelet_hops"]]
            rows.append(row)
    figures = ["cycles", "predicted", "hops"]
    print(
        table(
            [
                "Routing",
                "Most for one expert",
                "Dropped",
                *(f"{way}, {it}" for way in ("Out", "Back") for it in figures),
            ],
            rows,
        )
    )


if __name__ == "__main__":
    main()
