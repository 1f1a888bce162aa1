#!/usr/bin/env python3
"""Runs the manual's `sh` blocks in a clone of HEAD outside the checkout: installs, a new crate, benchmarks.

It builds everything several times, and is too slow for CI. It wants nvcc and mpirun on PATH, JAX, no GPU, and for the
benchmarks a quiet machine.
"""

import argparse
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from tool import ROOT

MODEL = "models/transformer_block"
#: What the reader of a page is taken to have done before its blocks, and what shows that its first has worked.
BEFORE = {
    "cuda.md": "waferc compile models/fsdp_step/model.mlir --target cuda -o project && make -sC project emulated\n"
    "cp models/fsdp_step/inputs.npz in.npz && mkdir -p shared",
}
AFTER = {
    # The other scripts look for the binary where a plain build leaves it.
    "usage.md": 'cp "$CARGO_INSTALL_ROOT/bin/waferc" target/release\n'
    f"waferc run {MODEL}/model.mlir --defects defect-maps/sample.json --region 16x16 "
    f"--inputs {MODEL}/inputs.npz --expect {MODEL}/expected.npz",
    "library.md": "python -c \"import numpy, waferc; print(waferc.compile('examples/layer.mlir')"
    '(numpy.ones((16, 32)), numpy.ones((32, 8))).sum())"',
}
VARIABLES = {
    # As in the workspace, so that a new crate shares the dependencies that have been built.
    "CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS": "true",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
}


def steps(page: Path) -> list[str]:
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S)
    # The emulated driver stands in for the one that needs GPUs.
    blocks = [block.replace("build/run", "build/emulated/run") for block in blocks]
    return [f"{BEFORE.get(page.name, '')}\n{block}{AFTER.get(page.name, '')}" for block in blocks[:1]] + blocks[1:]


def check(scratch: Path, chosen: list[str]) -> list[str]:
    """Gives the blocks that fail."""
    clone, installed, failed = scratch / "waferc", scratch / "installed", []
    shutil.rmtree(scratch / "front", ignore_errors=True)
    fetch = ["-C", str(clone), "pull"] if clone.exists() else ["clone", str(ROOT), str(clone)]
    subprocess.run(["git", *fetch, "--quiet"], check=True)
    variables = VARIABLES | {
        "REPOSITORY": clone.as_uri(),
        "CARGO_INSTALL_ROOT": str(installed),
        "CARGO_TARGET_DIR": str(clone / "target"),
        "PATH": f"{installed / 'bin'}:/usr/lib/llvm-22/bin:{os.environ['PATH']}",
    }
    for page in sorted(clone.glob("docs/*.md"), key=lambda page: (page.name != "usage.md", page.name)):
        for number, step in enumerate(steps(page) if page.name in (chosen or [page.name]) else [], 1):
            status = subprocess.run(["bash", "-euxc", step], cwd=clone, env=os.environ | variables).returncode
            print(f"{'FAILED' if status else 'ok'}  block {number} of {page.name}", flush=True)
            failed += [f"block {number} of {page.name}"] if status else []
    return failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", help="such as usage.md, which installs the binary that others use")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="work there, and keep the builds for a next time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if failed := check((options.keep or Path(scratch)).resolve(), options.pages):
            raise SystemExit(f"these failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
