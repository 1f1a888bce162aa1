"""PyTorch's modules, and the back end of `torch.compile`. They are skipped unless PyTorch is installed."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import waferc

torch = pytest.importorskip("torch")


def network() -> Any:
    torch.manual_seed(0)
    layers = torch.nn.Linear(48, 64), torch.nn.LayerNorm(64), torch.nn.GELU(), torch.nn.Linear(64, 5)
    return torch.nn.Sequential(*layers).eval()


def module_of(forward: Any) -> Any:
    return type("Custom", (torch.nn.Module,), {"forward": staticmethod(forward)})().eval()


def test_a_module_takes_arrays_or_tensors() -> None:
    model, x = network(), torch.randn(3, 48)
    compiled = waferc.compile(model, x, region=(4, 4), defects="examples/wafer.json")
    for given in x, x.numpy():
        np.testing.assert_allclose(compiled(given), model(x).detach().numpy(), atol=1e-4)


def test_structures_constants_and_unused_arguments_are_kept() -> None:
    model = module_of(lambda unused, pair, power: {"sum": pair[0] + pair[1] ** power, "best": pair[0].argmax(), "n": 3})
    x, y = torch.arange(4.0), torch.ones(4) * 2
    compiled = waferc.compile(model, x, [x, x], 2)
    found = compiled(x, [x, y], 2)
    assert found["sum"].tolist() == [4, 5, 6, 7] and found["best"] == 3 and found["n"] == 3
    with pytest.raises(waferc.ArrayError, match="compiled for"):
        compiled(x, [x, y], 3)


def test_examples_go_by_keyword_too() -> None:
    model, x = module_of(lambda x, mask=None, target=None: x * mask - target), torch.arange(3.0)
    compiled = waferc.compile(model, x, mask=x > 0, kwargs={"target": x}, **SMALL)
    assert compiled(x, target=x * 2, mask=x > 1).tolist() == [0, -2, -2]
    exported = torch.export.export(model, (x,), {"mask": x > 0, "target": x})
    assert waferc.compile(exported, **SMALL)(x, mask=x > 1, target=x).tolist() == [0, -1, 0]
    with pytest.raises(waferc.CompileError, match="unexpected keyword argument 'regoin'"):
        waferc.compile(model, x, regoin=(2, 2))


class Block(torch.nn.Module):  # type: ignore[name-defined]
    def __init__(self, function: Any) -> None:
        super().__init__()
        self.linear, self.function = torch.nn.Linear(4, 4), function

    def forward(self, x: Any) -> Any:
        return self.function(self.linear(x))


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (torch.special.bessel_j0, "bessel_j0.* not supported"),
        (torch.nonzero, "nonzero.* depend on data"),
        (lambda x: x if x.sum() > 0 else -x, "cannot export Sequential: a branch or a shape depends"),
        (lambda x: x @ x, "cannot export Sequential: RuntimeError: .*same reduction dim"),
    ],
)
def test_an_error_gives_its_cause_and_its_line_of_python(function: Any, words: str, capfd: Any) -> None:
    with pytest.raises(waferc.CompileError, match=words) as caught:
        waferc.compile(torch.nn.Sequential(torch.nn.ReLU(), Block(function)), torch.ones(2, 4))
    fault = caught.value.diagnostics[0]
    assert fault.source and fault.source[0] == __file__ and "\x1b" not in str(caught.value)
    assert fault.module == (None if "export" in words else "1") and "def forward" not in capfd.readouterr().err


def test_reports_and_the_compilers_errors_name_the_module() -> None:
    model, x, seen = torch.nn.ModuleDict({"first": Block(torch.tanh)}), torch.ones(2, 4), []
    model.forward = lambda x: model["first"](x)
    options = SMALL | {"on_compile": lambda compiled, _: seen.append(compiled)}
    with torch.no_grad():
        torch.compile(torch.nn.Sequential(model), backend="waferc", options=options)(x)
    for compiled in waferc.compile(torch.nn.Sequential(model), x, **SMALL), seen[0]:
        assert re.search(r"torch.py:\d+ in 0\.first\.linear", compiled.report.markdown())
    with pytest.raises(waferc.CompileError, match=r"from: .*test_torch.py:\d+ in 0") as caught:
        waferc.compile(torch.nn.Sequential(Block(lambda x: x.double().digamma())), x)
    assert caught.value.diagnostics[0].module == "0"


@pytest.mark.parametrize("target", ["wse3", "cuda"])
def test_weights_keep_the_names_of_the_state_dict(target: str) -> None:
    def tied() -> Any:
        model = torch.nn.Sequential(torch.nn.Embedding(6, 4), torch.nn.BatchNorm1d(4), torch.nn.Linear(4, 6)).eval()
        model[2].weight = model[0].weight
        return model.requires_grad_(False)

    old, new, tokens = tied(), tied(), torch.tensor([5, 1])
    waferc.compile(old, tokens, target=target).save("saved")
    if target == "cuda":
        assert '"2.bias"' in Path("saved/model.cu").read_text() and len(np.load("saved/defaults.npz")) == 7
        return
    saved, weights = waferc.compile("saved"), {name: tensor.numpy() for name, tensor in new.state_dict().items()}
    np.testing.assert_allclose(saved(tokens), old(tokens), atol=1e-5)
    np.testing.assert_allclose(saved(tokens, **weights), new(tokens), atol=1e-5)
    with pytest.raises(waferc.ArrayError, match=r"no argument 2\.weight"):
        saved(tokens, **weights | {"2.weight": weights["2.weight"] + 1})


def test_the_back_end_follows_new_shapes_and_new_weights() -> None:
    model, stages = network(), []
    options = {"region": (4, 4), "progress": lambda stage, _: stages.append(stage)}
    fast = torch.compile(model, backend="waferc", options=options)
    with torch.no_grad():
        for rows in 2, 2, 5, 7, 5:
            x = torch.randn(rows, 48)
            model[0].weight *= 0.9
            torch.testing.assert_close(fast(x), model(x), atol=1e-4, rtol=1e-4)
    assert stages.count("codegen") == 2


def test_the_back_end_takes_a_function_with_a_break_and_bf16() -> None:
    def steps(x: Any) -> Any:
        y = x * 2
        return y + 1 if y.float().sum() > 0 else y - 1

    x = torch.ones(6, dtype=torch.bfloat16)
    torch.testing.assert_close(torch.compile(steps, backend="waferc")(x), steps(x))


SMALL: dict[str, Any] = {"region": (2, 2)}


def compiled_and_counted(function: Any) -> tuple[Any, list[str]]:
    torch._dynamo.reset()
    stages: list[str] = []
    options = SMALL | {"progress": lambda stage, _: stages.append(stage)}
    return torch.compile(function, backend="waferc", options=options, fullgraph=True), stages


def assert_behaves_as_eager(function: Any, make_arguments: Any) -> None:
    """Compares the results and the arguments after a call, and again after a write through each result."""
    sides = []
    for run in function, compiled_and_counted(function)[0]:
        arguments = make_arguments()
        sides.append((run(*arguments), arguments))
    torch.testing.assert_close(*sides, check_stride=True)
    for index in range(len(sides[0][0])):
        for results, _ in sides:
            results[index][(0,) * results[index].dim()] = 100 + index
        torch.testing.assert_close(*sides)


def test_results_view_each_other_and_the_arguments_as_in_eager_mode() -> None:
    def views(a: Any, b: Any) -> Any:
        doubled, turned = a * 2, b.t() + 1
        return doubled[1:], doubled.t(), doubled[1].expand(2, 4), doubled.detach(), turned, turned[0], a[1], b.t()

    assert_behaves_as_eager(views, lambda: (torch.arange(16.0).view(4, 4)[1:], torch.arange(6.0).view(2, 3)))
    assert_behaves_as_eager(lambda a: (a[1:], a.view(torch.int32)), lambda: (torch.arange(4.0),))


def test_changes_in_place_reach_the_caller() -> None:
    def update(cache: Any, strided: Any, kept: Any, x: Any) -> Any:
        cache[1] = x
        strided.mul_(2)
        strided.reshape(-1).add_(1)
        return cache.sum(0), cache[1], kept.contiguous().add_(1)

    def arguments() -> Any:
        shared = torch.arange(12.0).view(3, 4)
        return torch.zeros(2, 3), shared[:, :2], shared[:, 2:], torch.arange(3.0)

    assert_behaves_as_eager(update, arguments)
    with pytest.raises(waferc.CompileError, match="shares its memory"):
        x = torch.ones(4)
        compiled_and_counted(lambda a, b: a.add_(1) + b)[0](x[1:], x[:3])


@pytest.mark.parametrize("norm", [torch.nn.BatchNorm1d, torch.nn.InstanceNorm1d])
def test_the_back_end_updates_running_statistics(norm: Any) -> None:
    eager, ours = norm(4, track_running_stats=True), norm(4, track_running_stats=True)
    x = torch.arange(24.0).view(2, 4, 3).sin()
    with torch.no_grad():
        torch.testing.assert_close(compiled_and_counted(lambda x: ours(x))[0](x), eager(x))
    torch.testing.assert_close(ours.state_dict(), eager.state_dict())


def test_python_numbers_may_change_without_a_compile_for_each_value() -> None:
    def blend(x: Any, rate: float, step: int) -> Any:
        return x * (1 - rate) + step, rate * 2, step + 1

    (fast, stages), x = compiled_and_counted(blend), torch.arange(3.0)
    for step, rate in enumerate([0.5, 0.25, 0.1, -3.0], 2):
        torch.testing.assert_close(fast(x, rate, step), blend(x, rate, step))
    assert stages.count("codegen") == 2


def test_python_numbers_that_must_be_constants_may_change_too() -> None:
    def clip(x: Any, limit: float, count: int) -> Any:
        return x[:count].clamp(max=limit)

    (fast, _), x = compiled_and_counted(clip), torch.arange(6.0)
    for limit, count in (0.5, 2), (1.5, 3), (2.5, 4):
        torch.testing.assert_close(fast(x, limit, count), clip(x, limit, count))


def test_the_back_end_accepts_a_mode() -> None:
    with torch.inference_mode():
        fast = torch.compile(lambda x: x.add_(1) * 2, backend="waferc", mode="reduce-overhead")
        x = torch.ones(2)
        assert fast(x).tolist() == [4, 4] and x.tolist() == [2, 2]


class Cache:
    def __init__(self, keys: Any, scale: int = 2) -> None:
        self.layers, self.scale = [{"keys": keys}], scale

    def extend(self, x: Any) -> Any:
        self.layers[0]["keys"] = torch.cat([self.layers[0]["keys"], x])
        return self.layers[0]["keys"].sum()


def test_objects_that_hold_tensors_are_flattened() -> None:
    model, x = module_of(lambda x, cache: Cache(x + cache.layers[0]["keys"] * cache.scale)), torch.ones(2)
    compiled = waferc.compile(model, x, Cache(x), **SMALL)
    first = compiled(x, Cache(torch.tensor([3.0, 4.0])))
    assert first.layers[0]["keys"].tolist() == [7, 9] and compiled(x, first).layers[0]["keys"].tolist() == [15, 19]
    with pytest.raises(waferc.ArrayError, match="compiled for"):
        compiled(x, Cache(x, scale=3))
    with pytest.raises(waferc.CompileError, match="holds tensors"):
        waferc.compile(module_of(lambda x, get: x + get()), x, lambda: x)


def test_state_that_would_be_frozen_is_refused_and_left_as_it_was() -> None:
    x = torch.ones(2)
    cache = Cache(x)
    with pytest.raises(waferc.CompileError, match="changes an object"):
        waferc.compile(module_of(lambda x, cache: cache.extend(x)), x, cache)

    class Stateful(torch.nn.Module):  # type: ignore[name-defined]
        def __init__(self, state: Any, step: Any) -> None:
            super().__init__()
            self.state, self.step = state, step

        def forward(self, x: Any) -> Any:
            return self.step(self.state, x)

    history: list[Any] = []
    for state, step in [
        (cache, Cache.extend),
        (history, lambda history, x: history.append(x) or sum(history)),
    ]:
        with pytest.raises(waferc.CompileError, match="would be lost"):
            waferc.compile(Stateful(state, step).eval(), x)
    counter = waferc.compile(Stateful(cache, lambda cache, x: cache.layers[0]["keys"].add_(1) + x).eval(), x, **SMALL)
    assert [counter(x)[0] for _ in range(3)] == [3, 4, 5]
    assert cache.layers[0]["keys"] is x and x.tolist() == [1, 1] and not history
