#!/usr/bin/env python3
"""Holds the runtime against cycle counts that users of the vendor's simulator have published."""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

from tool import collective, table

Pairs = list[tuple[int, int]]
ALGORITHMS = {"chain": "chain", "two_phase": "two-phase", "tree": "tree"}


def errors(name: str, pairs: Pairs) -> list[object]:
    """The worst error as it is, and after the one constant that suits the series best."""

    def worst(constant: int) -> float:
        return max(abs((ours + constant) / theirs - 1) for ours, theirs in pairs)

    gaps = [theirs - ours for ours, theirs in pairs]
    best = min(range(min(gaps), max(gaps) + 1), key=worst)
    return [name, len(pairs), f"{worst(0):.1%}", best, f"{worst(best):.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="holds wse2_reduce.csv, wse3_vendor_collectives.csv and ping_pong.csv"
    )
    folder = parser.parse_args().folder

    def rows(name: str) -> list[dict[str, str]]:
        return list(csv.DictReader((folder / f"{name}.csv").read_text(encoding="utf-8-sig").splitlines()))

    series: dict[str, Pairs] = defaultdict(list)
    for row in rows("wse2_reduce"):
        algorithm, words = ALGORITHMS[row["pattern"].split("_v")[0]], int(row["vector_len_f32"])
        group = ["--group", row["group_size"]] if row["group_size"] and algorithm == "two-phase" else []
        ours = collective("reduce", f"{row['pes']}x1", words, "--algorithm", algorithm, *group)["cycles"]
        length = "" if algorithm != "tree" else ", under 512 words" if words < 512 else ", from 512 words"
        series[f"wse2 `{row['pattern']}`{length}"].append((ours, int(row["cycles"])))
    for row in rows("wse3_vendor_collectives"):
        kind, pes = row["pattern"], int(row["pes"])
        options = ["--algorithm", "chain"] if kind == "reduce" else []
        root = 0 if row["root"] == "first" else pes - 1
        ours = collective(kind, f"{pes}x1", row["vector_len_words"], "--root", f"{root},0", *options, target="wse3")
        # Their cores start two cycles later in each column, which helps a stream eastward and hinders one westward.
        eastward = (kind == "broadcast") == (root == 0)
        wave = 2 * (pes - 1) * (-1 if eastward else 1)
        series[f"wse3 {kind}, root {row['root']}"].append((ours["cycles"] + wave, int(row["cycles"])))
    for row in rows("ping_pong"):
        one_way = collective("broadcast", f"{row['pes']}x1", row["wavelets"], target=row["arch"])["cycles"]
        series[f"{row['arch']} ping-pong"].append((2 * one_way, int(row["round_trip_cycles"])))
    header = ["Series", "Points", "Worst error", "Their software, cycles", "Worst error after that"]
    print(table(header, [errors(name, pairs) for name, pairs in series.items()]))


if __name__ == "__main__":
    main()
