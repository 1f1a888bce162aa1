"""Runs the built waferc for the scripts beside this one, and measures it."""

import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "target/release/waferc"


@dataclass
class Call:
    summary: Any
    seconds: float
    mebibytes: float


class Refused(Exception):
    """What a command that failed wrote to standard error."""


def call(*arguments: object) -> Call:
    """Runs a command with --json."""
    if not BINARY.exists():
        raise SystemExit(f"there is no {BINARY}: run `cargo build --release`")
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen([str(BINARY), *map(str, arguments), "--json"], stdout=out, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        out.seek(0)
        errors.seek(0)
        if status != 0:
            raise Refused(errors.read())
        return Call(json.load(out), seconds, usage.ru_maxrss / 1024)


def collective(kind: str, region: str, words: object, *options: object, target: str = "wse2") -> Any:
    return call("collective", kind, "--region", region, "--words", words, "--target", target, *options).summary


def generate_wafer(folder: Path, *options: object) -> Path:
    wafer = folder / "wafer.json"
    subprocess.run([BINARY, "defects", "generate", *map(str, options), "-o", wafer], check=True, capture_output=True)
    return wafer


def write_target(path: Path, base: str = "wse3", **numbers: object) -> Path:
    changes = "".join(f"{key} = {value}\n" for key, value in numbers.items())
    path.write_text(f'version = 1\nname = "{path.stem}"\nextends = "{base}"\n{changes}')
    return path


def table(header: list[str], rows: list[list[object]]) -> str:
    """A table in Markdown."""
    lines = [
        "| " + " | ".join(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row) + " |" for row in rows
    ]
    return "\n".join(["| " + " | ".join(header) + " |", "|" + "---|" * len(header), *lines])
