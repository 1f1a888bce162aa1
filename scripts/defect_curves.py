#!/usr/bin/env python3
"""Measures what defects cost on synthetic full-size wafers. Prints a Markdown table, and draws its curves."""

import argparse
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

from chart import Curve, draw
from tool import ROOT, Refused, call, generate_wafer, table

PERCENTS = [0, 0.1, 0.5, 1, 2, 3, 4, 5]
MODELS = ["uniform", "clustered"]
REGIONS = ["762x1172", "640x640", "256x256"]
PROGRAMS: dict[str, list[object]] = {
    "all-reduce": ["collective", "all-reduce", "--region", "128x128", "--words", 16],
    "block": ["run", ROOT / "models/transformer_block/model.mlir", "--region", "16x16"],
}
PANELS = {"Usable PEs": ["largest region"], "Extra cycles, simulated": list(PROGRAMS), "Failed compiles": REGIONS}
TRIVIAL = "func.func @main(%x: tensor<f32>) -> tensor<f32> {\n  return %x : tensor<f32>\n}\n"

Row = dict[str, float]
"""A percentage for each column."""


def if_it_fits(*arguments: object) -> Any:
    try:
        return call(*arguments).summary
    except Refused as refusal:
        if "does not fit round the defects" not in str(refusal):
            raise
        return None


def measure(model: str, percent: float, seed: int, flawless: dict[str, int], scratch: Path) -> Row:
    wafer = generate_wafer(scratch, f"--{model}", f"{percent}%", "--seed", seed)
    census = call("defects", "show", wafer).summary
    (width, height), (columns, rows) = census["largest_region"], census["limit"]
    row = {"largest region": 100 * width * height / (columns * rows)}
    for name, command in PROGRAMS.items():
        if summary := if_it_fits(*command, "--defects", wafer):
            row[name] = 100 * (summary["cycles"] / flawless[name] - 1)
    for region in REGIONS:
        mapping = ["--region", region, "--defects", wafer]
        row[region] = 0 if if_it_fits("compile", scratch / "trivial.mlir", *mapping, "-o", scratch / "a") else 100
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, metavar="FILE.svg")
    parser.add_argument("--wafers", type=int, default=1, help="for each model and density")
    options = parser.parse_args()
    flawless = {name: call(*command).summary["cycles"] for name, command in PROGRAMS.items()}
    columns = [column for names in PANELS.values() for column in names]
    means: dict[tuple[str, float], Row] = {}
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "trivial.mlir").write_text(TRIVIAL)
        for model, percent in ((model, percent) for model in MODELS for percent in PERCENTS):
            seeds = range(options.wafers if percent else 1)
            rows = [measure(model, percent, seed, flawless, Path(scratch)) for seed in seeds]
            found = {column: [row[column] for row in rows if column in row] for column in columns}
            means[model, percent] = {column: mean(values) for column, values in found.items() if values}

    def cells(row: Row) -> list[str]:
        return [f"{row[name]:.{int(name not in REGIONS)}f}%" if name in row else "-" for name in columns]

    def curve(model: str, column: str, dash: int) -> Curve:
        points = [(x, means[model, x][column]) for x in PERCENTS if column in means[model, x]]
        return Curve(f"{model}, {column}", points, MODELS.index(model), dash)

    print(table(["Model", "Dead", *columns], [[model, f"{x}%", *cells(row)] for (model, x), row in means.items()]))
    charts = {
        title: [curve(model, column, dash) for model in MODELS for dash, column in enumerate(names)]
        for title, names in PANELS.items()
    }
    draw(options.picture, charts, ("dead PEs, %", "%"))


if __name__ == "__main__":
    main()
