"""Programs in files, errors, threads and cancellation. None of this needs a framework."""

import html
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import waferc

LAYER = "examples/layer.mlir"
X, W = np.linspace(-1, 1, 512).reshape(16, 32), np.linspace(-0.1, 0.2, 256, dtype=">f4").reshape(32, 8)
ENDLESS = """func.func @main(%go: tensor<i1>) -> tensor<i1> {
  %0 = stablehlo.while(%on = %go) : tensor<i1> cond { stablehlo.return %on : tensor<i1> } do {
    %same = stablehlo.and %on, %go : tensor<i1>
    stablehlo.return %same : tensor<i1>
  }
  return %0 : tensor<i1>
}"""


def endless(**options: Any) -> waferc.Compiled:
    Path("endless.mlir").write_text(ENDLESS)
    return waferc.compile("endless.mlir", region=(1, 1), **options)


def test_a_kernel_takes_its_parameters_from_the_region_and_dims() -> None:
    sizes = {"tile": 1, "groups": 2, "angles": 1}
    compiled = waferc.compile("models/spatial/sweep.mlir", region=(3, 2), dims=sizes)
    clear = np.zeros((2, 3, 2), np.float32)
    # Nothing is absorbed or made, so each of the two sweeps carries a flux of 1 through every cell.
    np.testing.assert_allclose(compiled.run(clear, clear).outputs, clear + 2, atol=1e-5)


def test_a_model_and_its_saved_artifact_run_alike() -> None:
    compiled = waferc.compile(Path(LAYER), region=(2, 2), target="wse2")
    run = compiled.run(X, arg1=W)
    np.testing.assert_allclose(run.outputs, np.tanh(X @ W), atol=1e-5)
    compiled.save("layer.wafer")
    again = waferc.compile("layer.wafer").run(X, W)
    assert again.cycles == run.cycles and np.array_equal(again.outputs, run.outputs)
    with pytest.raises(waferc.OptionError, match="cannot change an artifact"):
        waferc.compile("layer.wafer", region=(3, 3))
    Path("dead.csv").write_text("x,y\n0,0\n")
    with pytest.raises(waferc.CheckError, match="dead"):
        waferc.compile("layer.wafer", defects="dead.csv")


@pytest.mark.parametrize(
    ("program", "options", "kind", "words"),
    [
        ("absent.mlir", {}, waferc.FileError, "absent.mlir"),
        (LAYER, {"target": "wse9"}, waferc.FileError, "no such target"),
        (LAYER, {"region": (0, 2)}, waferc.OptionError, "cannot be 0"),
        (LAYER, {"region": "4x4"}, waferc.OptionError, "region"),
        (LAYER, {"max_sram": -1}, waferc.OptionError, "max_sram"),
        (LAYER, {"emulate": True}, waferc.OptionError, "for GPUs"),
        (LAYER, {"target": "cuda", "region": (2, 2)}, waferc.OptionError, "for wafers"),
        (LAYER, {"weights": [5]}, waferc.CompileError, "arg5"),
        (LAYER, {"region": (2, 2), "max_cycles": 10}, waferc.BudgetError, "over its budget of 10"),
        ("models/spatial/deadlock.mlir", {}, waferc.CheckError, "deadlock"),
        (17, {}, waferc.CompileError, "`int` cannot be compiled"),
    ],
)
def test_each_fault_has_its_exception(program: Any, options: Any, kind: type[waferc.Error], words: str) -> None:
    with pytest.raises(kind, match=words) as caught:
        waferc.compile(program, **options)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert copy.diagnostics == caught.value.diagnostics and copy.diagnostics[0].remedy


def test_reports_are_saved_and_shown_in_a_frame() -> None:
    Path("<b>.mlir").write_text(Path(LAYER).read_text())
    compiled = waferc.compile("<b>.mlir", region=(4, 4), defects="examples/wafer.json")
    run = compiled.run(X, W)
    assert run.report and sum(op["critical_cycles"] for op in run.report.facts()["ops"]) == run.cycles
    run.report.save("run.JSON")
    assert json.loads(Path("run.JSON").read_text()) == run.report.facts() != compiled.report.facts()
    with pytest.raises(waferc.OptionError, match="extension"):
        run.report.save("run.txt")
    frame = compiled._repr_html_() or ""
    assert frame.count("<") == 2 and html.unescape(frame.split('"')[-2]) == compiled.report.html()
    assert "Roofline" in (waferc.compile(LAYER, target="cuda")._repr_html_() or "")


def test_a_report_tries_options_and_a_pin_is_a_keyword() -> None:
    pinned = waferc.compile(LAYER, region=(4, 4), pin="arg0: owner, owner")
    free = waferc.compile(LAYER, region=(4, 4), pin=["arg0: owner, owner", "arg0: any, any"])
    assert pinned.summary != free.summary == waferc.compile(LAYER, region=(4, 4)).summary
    run = pinned.run(X, W)
    assert run.report and run.report.facts()["trials"]["compiled"] == pinned.report.facts()["trials"]["compiled"] > 0


def test_wrong_arguments_are_named() -> None:
    compiled = waferc.compile(LAYER, region=(1, 1))
    cases: Any = [((X,), "arg1 .* is missing"), ((X, W, W), "no argument arg2"), ((X, "w"), "arg1 has elements")]
    for args, words in cases:
        with pytest.raises(waferc.ArrayError, match=words):
            compiled(*args)


def test_threads_share_a_program() -> None:
    compiled = waferc.compile(LAYER, region=(2, 2))
    with ThreadPoolExecutor(4) as pool:
        for scale, found in enumerate(pool.map(lambda scale: compiled(scale * X, W), range(8))):
            np.testing.assert_allclose(found, np.tanh(scale * X @ W), atol=1e-4)


def test_other_threads_go_on_during_a_run_and_ctrl_c_ends_it() -> None:
    """The run never ends, and its `progress` runs no Python. So only a run that lets go of the GIL can be stopped."""
    events: dict[str, int | None] = {}
    compiled = endless(progress=events.__setitem__)

    def interrupt() -> None:
        while "run" not in events:
            threading.Event().wait(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    # A shell starts its background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        compiled(True)
    assert not compiled(False)


def test_progress_names_the_passes_and_may_cancel() -> None:
    stages: list[str] = []
    waferc.compile(LAYER, region=(2, 2), progress=lambda stage, _: stages.append(stage))
    assert stages[0] == "import" and stages.index("partition") < stages.index("codegen") < stages.index("check")

    def refuse(stage: str, _: int | None) -> None:
        if stage in ("fuse", "run"):
            raise TimeoutError(stage)

    with pytest.raises(TimeoutError, match="fuse"):
        waferc.compile(LAYER, progress=refuse)


def test_the_package_needs_no_llvm_and_imports_no_framework() -> None:
    script = "import sys, waferc; print(open('/proc/self/maps').read(), *sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout
    assert "_native" in loaded and not any(word in loaded for word in ("LLVM", "MLIR", " jax", " torch"))


def test_the_stubs_describe_the_native_module() -> None:
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "waferc._native"], check=True)


def test_a_compile_is_found_in_the_cache_unless_something_that_shapes_it_has_changed() -> None:
    def is_cached(**options: Any) -> bool:
        stages: list[str] = []
        options = {"region": (2, 2), "defects": "dead.csv"} | options
        compiled = waferc.compile(
            "own.mlir",
            **options,
            progress=lambda stage, _: stages.append(stage),
        )
        assert np.allclose(
            compiled(X, W), (np.sin if "sine" in Path("own.mlir").read_text() else np.tanh)(X @ W), atol=1e-5
        )
        return "partition" not in stages

    Path("own.mlir").write_text(Path(LAYER).read_text())
    Path("dead.csv").write_text("x,y\n0,0\n")
    assert [is_cached(), is_cached(), is_cached(cache=False), is_cached(region=(2, 1))] == [False, True, False, False]
    for file, old, new in ("dead.csv", "0,0", "1,0"), ("own.mlir", "tanh", "sine"):
        Path(file).write_text(Path(file).read_text().replace(old, new))
        assert [is_cached(), is_cached()] == [False, True]
    for path in Path("cache").rglob("*.cached"):
        path.write_bytes(path.read_bytes()[:-9])
    assert [is_cached(), is_cached()] == [False, True]


def test_state_that_a_stopped_call_has_lost_is_not_used() -> None:
    def stop(stage: str, _: int | None) -> None:
        if stage == "run" and is_endless:
            raise TimeoutError

    is_endless = False
    Path("state.mlir").write_text(
        ENDLESS.replace(
            ") -> tensor<i1>", ", %n: tensor<4xf32> {tf.aliasing_output = 0 : i32}) -> (tensor<4xf32>, tensor<i1>)", 1
        ).replace("  return %0 :", "  %m = stablehlo.add %n, %n : tensor<4xf32>\n  return %m, %0 : tensor<4xf32>,")
    )
    session = waferc.compile("state.mlir", region=(1, 1), progress=stop).session()
    state, _ = session(False, np.ones(4, np.float32))
    is_endless = True
    with pytest.raises(TimeoutError):
        session(True, state)
    is_endless = False
    for args in (False, state), (False,):
        with pytest.raises(waferc.RunError, match="lost"):
            session(*args)
    assert np.asarray(session(False, np.ones(4, np.float32))[0]).tolist() == [2] * 4
