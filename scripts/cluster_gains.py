#!/usr/bin/env python3
"""Prints the simulated gains of the cluster planner, alone and in training, for docs/clusters.md."""

import random
import tempfile
from pathlib import Path
from typing import Any

from tool import ROOT, call, table

MIB = 1 << 20
WIRED = 'version = 1\ngpu = "h100"\ngpus = 4\n[[link]]\nfrom = "gpu[0-3]"\nto = "gpu[0-3]"\ngbs = 150\n'


def plan(kind: str, topology: object, *options: object) -> Any:
    return call("cluster", "collective", kind, "--topology", topology, *options).summary


def write(path: Path, rows: list[list[int]]) -> Path:
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return path


def speedup(summary: Any) -> str:
    return f"{summary['nccl_us'] / summary['time_us']:.1f}x"


def rails() -> list[list[object]]:
    costs = [call("cluster", "cost", "--gpus", 32768, "--radix", radix, "--domain", 256).summary for radix in (64, 128)]
    saved = {
        key: " to ".join(f"{1 - it['rail_only'][key] / it['rail_optimized'][key]:.0%}" for it in costs)
        for key in ("usd", "watts")
    }
    full, alone = (plan("all-to-all", "dgx-h100:16", "--bytes", "1G", *more) for more in ([], ["--rail-only"]))
    slower = f"{alone['time_us'] / full['time_us'] - 1:.0%} slower"
    return [
        ["Rail-only", "Cost saved, 32,768 GPUs in domains of 256 (computed)", saved["usd"], "38% to 77%"],
        ["Rail-only", "Power saved, the same (computed)", saved["watts"], "37% to 75%"],
        ["Rail-only", "All-to-all of 1 GiB on `dgx-h100:16`", slower, "4% to 11% slower"],
    ]


def skew(folder: Path) -> list[list[object]]:
    def gain(topology: object, ranks: int, mebibytes: Any) -> str:
        rows = [[int(MIB * mebibytes(a, b)) * (a != b) for b in range(ranks)] for a in range(ranks)]
        return speedup(plan("all-to-all", topology, "--traffic", write(folder / "traffic.csv", rows)))

    (wired := folder / "wired.toml").write_text(WIRED)
    within = gain(wired, 4, lambda a, b: 256 * ((a, b) == (0, 1)))
    between = gain("dgx-h100:2", 16, lambda a, b: 256 * ((a, b) == (0, 8)))
    hot = gain("dgx-h100:4", 32, lambda _, b: 256 if b == 5 else 1)
    return [
        ["NIMBLE", "One pair of four wired GPUs, 256 MiB", within, "2.3x"],
        ["NIMBLE", "One pair between two hosts of eight NICs, 256 MiB", between, "3.8x"],
        ["NIMBLE", "256 MiB from each of 32 GPUs to one, and 1 MiB to the rest", hot, "5.2x"],
        ["NIMBLE", "16 MiB between all pairs of them", gain("dgx-h100:4", 32, lambda *_: 16), "No loss"],
    ]


def multicast(folder: Path) -> list[list[object]]:
    rng = random.Random(0)
    routing = write(folder / "tokens.csv", [[at // 256, *rng.sample(range(32), 8)] for at in range(32 * 256)])
    ours, nccl = (
        plan("dispatch", "dgx-h100:4", "--routing", routing, "--bytes", 14336, "--algorithm", name)
        for name in ("auto", "nccl")
    )
    less = {key: f"{1 - ours[key] / nccl[key]:.0%} less" for key in ("time_us", "network_bytes")}
    gathers = [plan("all-gather", "dgx-h100:4", "--bytes", size) for size in ("16M", "1G")]
    gathered = " and ".join(f"{1 - it['time_us'] / it['nccl_us']:.0%}" for it in gathers)
    return [
        ["MultiWrite", "Time to dispatch 256 tokens a GPU to 8 of 32", less["time_us"], "Up to 33% less"],
        ["MultiWrite", "Its bytes between hosts", less["network_bytes"], "20% less"],
        ["MultiWrite", "Time to all-gather 16 MiB, and 1 GiB, on them", f"{gathered} less", "Up to 33% less"],
    ]


def synthesis() -> list[list[object]]:
    rows: list[list[object]] = []
    for name, published in ("mesh:32x32", "512, in 76 s"), ("torus:16x16", "65, in 1.4 s"):
        run = call("cluster", "collective", "all-gather", "--topology", name, "--bytes", "1G", "--chunks", 1)
        found = f"{run.summary['rounds']}, in {run.seconds:.1f} s"
        rows.append(["TACOS", f"Steps of an all-gather on `{name}`, and the time to find them", found, published])
    for hosts, published in (2, "346.7, the optimum"), (4, "266.7, the optimum"):
        time = plan("all-gather", f"dgx-a100:{hosts}", "--bytes", "4G", "--line-rate", "--rail-only")["time_us"]
        rows.append(
            [
                "ForestColl",
                f"GB/s of it on `dgx-a100:{hosts}`, at line rate",
                f"{4096 * MIB / time / 1e3:.1f}",
                published,
            ]
        )
    return rows


def training(name: str, model: str, *options: object) -> list[object]:
    """What each design saves of an iteration on 4,096 H100s, under the split that is best with NCCL alone."""
    common = ["cluster", "plan", "--config", ROOT / f"examples/training/{model}.json", "--gpus", 4096]
    base = call(*common, *options).summary
    spine, alone = base["rail_optimized"], base["rail_only"]
    ways = {key: spine[key]["ways"] for key in ("tensor", "context", "pipeline", "expert")}
    pins = dict(zip(options[::2], options[1::2], strict=True)) | {f"--{key}": value for key, value in ways.items()}
    pins |= {
        "--micro-batch": spine["micro_batch"],
        "--interleave": spine["interleave"],
        "--sharding": spine["sharding"],
    }

    def seconds(**changes: object) -> float:
        flags = pins | {f"--{key}": value for key, value in changes.items()}
        return float(
            call(*common, *(it for pair in flags.items() for it in pair)).summary["rail_optimized"]["iteration_s"]
        )

    def saved(before: float, after: float) -> str:
        return f"{round(100 * (1 - after / before), 1) + 0.0}%"

    has_experts, usual = ways["expert"] > 1, spine["iteration_s"]
    multicast = seconds(algorithm="auto", **({"dispatch": "multicast"} if has_experts else {}))
    planned = saved(seconds(imbalance=2), seconds(imbalance=2, dispatch="planned")) if has_experts else "No experts"
    split = ", ".join(f"{key} {value}" for key, value in ways.items() if value > 1)
    cost = f"{1 - alone['network']['usd'] / spine['network']['usd']:.0%}"
    return [name, split, f"{usual:.2f} s", saved(usual, alone["iteration_s"]), cost, planned, saved(usual, multicast)]


def models() -> list[list[object]]:
    experts = ["--sequence", 4096, "--dispatch", "nccl"]
    deepseek = ["--batch", 16384, "--precision", "fp8", *experts]
    return [
        training("Llama-3-70B", "llama-3-70b", "--batch", 2048, "--sequence", 8192),
        training("Mixtral 8x7B", "mixtral-8x7b", "--batch", 4096, *experts),
        training("DeepSeek-V3, fp8", "deepseek-v3", *deepseek),
        training(
            "The same, split as in its report",
            "deepseek-v3",
            *deepseek,
            "--tensor",
            1,
            "--context",
            1,
            "--pipeline",
            16,
            "--expert",
            64,
        ),
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        found = rails() + skew(Path(scratch)) + multicast(Path(scratch)) + synthesis()
    print(table(["Design", "Case", "Ours, simulated", "Published"], found))
    header = ["Model", "Split", "Iteration, simulated", "Rail-only", "Its network's cost", "NIMBLE", "MultiWrite"]
    print(f"\n{table(header, models())}")
