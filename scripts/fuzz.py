#!/usr/bin/env python3
"""Fuzzes the readers of files with libFuzzer. What it learns and what it finds stay in target/fuzz."""

import argparse
import os
import re
import shutil
import subprocess
from pathlib import Path

from tool import BINARY, ROOT, table

WORK = ROOT / "target/fuzz"
READERS = ["stablehlo", "dump", "onnx", "arrays", "defects", "target"]
READERS += ["netlist", "plan", "topology", "traffic", "artifact", "report"]
# Beside the files of tests/fuzz.
SAMPLES = {
    "stablehlo": ["models/*/model.mlir", "tests/files/*/*.mlir"],
    "dump": ["models/spatial/*.mlir", "tests/files/*/*.mlir", "tests/stored/dump/*"],
    "onnx": ["models/onnx/*.onnx"],
    "arrays": ["models/onnx/*.npz"],
    "target": ["runtime/formats/targets/*"],
}
MOST_BYTES = 16384


def build() -> Path:
    command = ["cargo", "build", "--release", "--locked", "--workspace", "--bin=fuzz", "-Fwaferc-fuzz/libfuzzer"]
    wrapper = {"RUSTC_WORKSPACE_WRAPPER": str(ROOT / "tests/fuzz/instrument")}
    subprocess.run(command, cwd=ROOT, env=os.environ | wrapper, check=True)
    return BINARY.with_name("fuzz")


def fuzz(fuzzer: Path, reader: str, seconds: int) -> list[object]:
    corpus, faults = WORK / reader / "corpus", WORK / reader / "faults"
    shutil.rmtree(faults, ignore_errors=True)
    for folder in (corpus, faults):
        folder.mkdir(parents=True, exist_ok=True)
    for pattern in [f"tests/fuzz/*/{reader}/*", f"tests/stored/{reader}/*", *SAMPLES.get(reader, [])]:
        for sample in ROOT.glob(pattern):
            shutil.copy(sample, corpus / "-".join(sample.relative_to(ROOT).parts))
    options = {"fork": 1, "max_total_time": seconds, "max_len": MOST_BYTES, "timeout": 20, "rss_limit_mb": 4096}
    options |= {f"ignore_{kind}": 1 for kind in ("crashes", "timeouts", "ooms")}
    flags = [f"-artifact_prefix={faults}/", *(f"-{key}={value}" for key, value in options.items())]
    settings = {"WAFERC_READER": reader, "WAFERC_FAULTS": str(faults), "RAYON_NUM_THREADS": "1"}
    run = subprocess.run([fuzzer, corpus, *flags], env=os.environ | settings, capture_output=True, check=False)
    log = run.stderr.decode(errors="replace")
    (WORK / reader / "log").write_text(log)
    inputs, edges = re.findall(r"^#(\d+): cov: (\d+)", log, re.MULTILINE)[-1]
    found = [path for path in faults.iterdir() if path.suffix != ".txt" and not path.name.startswith("slow")]
    return [reader, int(inputs), int(edges), len(found)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", metavar="READER", help=f"some of {', '.join(READERS)}; default: all")
    parser.add_argument("--seconds", type=int, default=600, help="for each reader")
    options = parser.parse_args()
    for reader in set(options.readers) - set(READERS):
        parser.error(f"there is no reader `{reader}`")
    fuzzer = build()
    rows = [fuzz(fuzzer, reader, options.seconds) for reader in options.readers or READERS]
    print(table(["Reader", "Inputs", "Edges", "Faults"], rows))
    if any(row[-1] for row in rows):
        raise SystemExit(f"the inputs at fault are in {WORK}/READER/faults")


if __name__ == "__main__":
    main()
