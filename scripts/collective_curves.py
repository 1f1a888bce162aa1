#!/usr/bin/env python3
"""Simulates reductions of every length by each algorithm, and the other collectives beside their bounds."""

import argparse
from pathlib import Path

from chart import Curve, draw
from tool import collective, table

ALGORITHMS = ["auto", "chain", "two-phase", "tree", "star"]
LENGTHS = [4**power for power in range(7)]
REDUCTIONS = [("reduce", "64x1"), ("reduce", "512x1"), ("all-reduce", "32x32")]
OTHERS = [
    ("broadcast", "64x64", 1024),
    ("all-reduce", "64x64", 1),
    ("all-reduce", "64x64", 1024),
    ("all-gather", "16x16", 16),
    ("reduce-scatter", "16x16", 16),
    ("all-to-all", "16x1", 64),
    ("all-to-all", "8x8", 16),
    ("shift", "64x1", 256),
]


def curves(kind: str, region: str) -> list[Curve]:
    runs = {name: [collective(kind, region, words, "--algorithm", name) for words in LENGTHS] for name in ALGORITHMS}
    series = [("generated" if name == "auto" else name, runs[name], "cycles") for name in ALGORITHMS]
    series.append(("bound", runs["auto"], "bound_cycles"))
    return [
        Curve(name, [(words, run[key]) for words, run in zip(LENGTHS, each, strict=True)], colour, min(colour, 1))
        for colour, (name, each, key) in enumerate(series)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, metavar="FILE.svg")
    picture = parser.parse_args().picture
    charts = {f"{kind} on {region}": curves(kind, region) for kind, region in REDUCTIONS}
    draw(picture, charts, ("words", "simulated cycles"), logarithmic=True)
    rows: list[list[object]] = []
    for kind, region, words in OTHERS:
        run = collective(kind, region, words)
        ratio = f"{run['cycles'] / run['bound_cycles']:.2f}"
        rows.append([kind, region, words, run["cycles"], run["bound_cycles"], run["bound"], ratio])
    print(table(["Collective", "Region", "Words", "Cycles", "Bound", "Set by", "Ratio"], rows))


if __name__ == "__main__":
    main()
