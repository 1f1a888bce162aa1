#!/usr/bin/env python3
"""Measures what defects cost on synthetic full-size wafers. Prints a Markdown table, and can draw its curves."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PERCENTS = [0, 0.05, 0.1, 0.25, 0.5, 1, 1.5, 2]
MODELS = {"uniform": "#1f5fd6", "clustered": "#d62728"}
"""Each with the colour of its curves."""
REGIONS = ["762x1172", "640x640", "256x256"]
BLOCK = ["run", "models/transformer_block/model.mlir", "--region", "16x16"]
ALL_REDUCE = ["collective", "all-reduce", "--region", "128x128", "--words", "16"]
PANELS = {
    "Usable PEs": ["largest region"],
    "Extra cycles": ["all-reduce", "block"],
    "Failed compiles": REGIONS,
}
TRIVIAL = "func.func @main(%x: tensor<f32>) -> tensor<f32> {\n  return %x : tensor<f32>\n}\n"

Row = dict[str, float]
"""A percentage for each column."""


def waferc(*arguments: object) -> Any:
    """The summary of a command, or None if its region does not fit the wafer."""
    command = [str(ROOT / "target/release/waferc"), *map(str, arguments)]
    finished = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    if finished.returncode and "does not fit round the defects" not in finished.stderr:
        raise SystemExit(finished.stderr)
    return json.loads(finished.stdout or "null")


def measure(model: str, percent: float, seed: int, flawless: dict[str, int], scratch: Path) -> Row:
    wafer = scratch / "wafer.json"
    waferc("defects", "generate", f"--{model}", f"{percent}%", "--seed", seed, "-o", wafer)
    census = waferc("defects", "show", wafer, "--json")
    (width, height), (columns, rows) = census["largest_region"], census["limit"]
    row = {"largest region": 100 * width * height / (columns * rows)}
    for name, command in ("all-reduce", ALL_REDUCE), ("block", BLOCK):
        if summary := waferc(*command, "--defects", wafer, "--json"):
            row[name] = 100 * (summary["cycles"] / flawless[name] - 1)
    for region in REGIONS:
        mapping = ["--region", region, "--defects", wafer]
        row[region] = 0 if waferc("compile", scratch / "trivial.mlir", *mapping, "-o", scratch / "a", "--json") else 100
    return row


def panel(index: int, title: str, columns: list[str], table: dict[tuple[str, float], Row]) -> str:
    """One chart, 300 by 200 pixels, with its key below."""
    top = max(row.get(column, 0) for row in table.values() for column in columns)
    top = next(bound for bound in (4, 8, 20, 40, 100, top) if bound >= top)
    parts = [f'<text x="150" y="-12" text-anchor="middle" font-weight="bold">{title}</text>']
    parts.append('<text x="150" y="234" text-anchor="middle">dead PEs</text>')
    for step in range(5):
        x, y = 75 * step, 200 - 50 * step
        parts.append(f'<path d="M0 {y}h300M{x} 0v200" stroke="#ddd"/>')
        parts.append(f'<text x="-6" y="{y + 4}" text-anchor="end">{top * step / 4:g}%</text>')
        parts.append(f'<text x="{x}" y="216" text-anchor="middle">{PERCENTS[-1] * step / 4:g}%</text>')
    for across, (model, colour) in enumerate(MODELS.items()):
        for down, column in enumerate(columns):
            values = [(percent, table[model, percent].get(column)) for percent in PERCENTS]
            points = [f"{300 * x / PERCENTS[-1]:.1f},{200 - 200 * y / top:.1f}" for x, y in values if y is not None]
            style = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{("none", "7 3", "2 3")[down]}"'
            x, y = 175 * across - 30, 255 + 17 * down
            parts.append(f'<polyline points="{" ".join(points)}" {style}/><path d="M{x} {y}h24" {style}/>')
            parts.append(f'<text x="{x + 28}" y="{y + 4}">{model}, {column}</text>')
    return f'<g transform="translate({50 + 370 * index} 30)">\n' + "\n".join(parts) + "\n</g>\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wafers", type=int, default=10, help="for each model and density")
    parser.add_argument("--picture", type=Path, metavar="FILE.svg")
    options = parser.parse_args()
    flawless = {"all-reduce": waferc(*ALL_REDUCE, "--json")["cycles"], "block": waferc(*BLOCK, "--json")["cycles"]}
    columns = [column for names in PANELS.values() for column in names]
    print(f"| model | dead | {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) + 1)}")
    table: dict[tuple[str, float], Row] = {}
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "trivial.mlir").write_text(TRIVIAL)
        for model, percent in ((model, percent) for model in MODELS for percent in PERCENTS):
            seeds = range(options.wafers if percent else 1)
            rows = [measure(model, percent, seed, flawless, Path(scratch)) for seed in seeds]
            found = {column: [row[column] for row in rows if column in row] for column in columns}
            means = table[model, percent] = {column: mean(values) for column, values in found.items() if values}
            cells = (f"{means[name]:.{int(name not in REGIONS)}f}%" if name in means else "-" for name in columns)
            print(f"| {model} | {percent}% | {' | '.join(cells)} |", flush=True)
    if options.picture:
        charts = "".join(panel(index, *entry, table) for index, entry in enumerate(PANELS.items()))
        head = (
            '<svg xmlns="http://www.w3.org/2000/svg" width="1120" height="335" font-family="sans-serif" font-size="11">'
        )
        options.picture.write_text(f'{head}\n<rect width="100%" height="100%" fill="#fff"/>\n{charts}</svg>\n')


if __name__ == "__main__":
    main()
