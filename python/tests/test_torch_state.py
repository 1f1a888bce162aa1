"""State, lengths that vary, and training, from PyTorch. They are skipped unless PyTorch is installed."""

import copy
from typing import Any

import numpy as np
import pytest
import waferc

torch = pytest.importorskip("torch")
F = torch.nn.functional


def watched(function: Any, **options: Any) -> tuple[Any, list[waferc.Session]]:
    torch._dynamo.reset()
    torch.manual_seed(0)
    sessions: list[waferc.Session] = []
    options |= {"region": (4, 2), "on_compile": lambda _, session: sessions.append(session)}
    return torch.compile(function, backend="waferc", options=options, fullgraph=True), sessions


def test_a_modules_buffers_stay_from_call_to_call() -> None:
    eager, batches = torch.nn.BatchNorm1d(4).requires_grad_(False), torch.randn(3, 5, 4)
    given = copy.deepcopy(eager)
    compiled = waferc.compile(given, batches[0], region=(2, 2))
    for at, x in enumerate(batches):
        np.testing.assert_allclose(compiled.run(x).outputs if at == 1 else compiled(x), eager(x), atol=1e-5)
    state, fresh = compiled.state_dict(), compiled.session()
    torch.testing.assert_close({name: torch.tensor(it) for name, it in state.items()}, dict(eager.named_buffers()))
    for x in batches[:2]:
        fresh(x)
    assert fresh.sent_bytes == batches[0].nbytes and fresh.state_dict()["num_batches_tracked"] == 2
    assert given.num_batches_tracked == 0


def test_a_modules_changes_to_its_arguments_reach_the_caller() -> None:
    class Append(torch.nn.Module):  # type: ignore[name-defined]
        def forward(self, cache: Any, at: Any, row: Any) -> Any:
            return cache.index_copy_(0, at, row).sum(0)

    cache, row = torch.zeros(4, 8), torch.ones(1, 8)
    step = waferc.compile(Append(), cache, torch.tensor([0]), row, region=(2, 2)).session()
    assert [step(cache, torch.tensor([at]), row)[0] for at in range(3)] == [1, 2, 3] and cache.sum() == 24
    assert step.sent_bytes == 8 + row.nbytes
    cache.zero_()
    assert step(cache, torch.tensor([1]), row)[0] == 1


def test_the_back_end_sends_only_what_has_changed() -> None:
    weight, total, x = torch.nn.Parameter(torch.ones(8, 8)), torch.zeros(8), torch.ones(8)
    step, sessions = watched(lambda x: total.add_(weight @ x) * 2)
    with torch.no_grad():
        assert [step(x)[0] for _ in range(2)] == [16, 32] and sessions[0].sent_bytes == x.nbytes
        weight.data.numpy()[0] = 2
        total.numpy()[0] = 0
        assert step(x)[0] == 32 and total[1] == 24


def attend(past: Any, x: Any) -> Any:
    keys = torch.cat([past, F.linear(x, torch.eye(4))], 1)
    heads = keys.unflatten(2, (2, 2)).transpose(1, 2)
    return F.scaled_dot_product_attention(heads, heads, heads, is_causal=True)[:, :, -1].flatten(1), keys


def scattered(x: Any, _: Any) -> Any:
    y = x.log()
    y[:, 1:] += y[:, :-1].flip(1)
    return y.cumsum(1), x.new_zeros(3).index_add(0, x.flatten().long() % 3, x.flatten()), x.sort(1)[0], x.amin(1)


@pytest.mark.parametrize(
    "function",
    [
        attend,
        scattered,
        lambda x, _: (x.log().mean((0, 1)), x.var(1), x.mul_(2).argmax(1), F.conv1d(x.mT, x[:, :2].mT, padding=1)),
    ],
)
def test_lengths_that_vary_share_a_program(function: Any) -> None:
    fast, sessions = watched(function)
    for length in 3, 5, 6, 8, 7, 9, 13:
        x, new = torch.rand(2, length, 4) * 5, torch.randn(2, 1, 4)
        own = x.clone()
        torch.testing.assert_close((fast(own, new), own), (function(x, new), x), atol=1e-4, rtol=1e-4)
    # The first length is compiled as it is, and the others for 8 and for 16.
    assert len(sessions) == 3


@pytest.mark.parametrize(
    ("function", "options", "count"),
    [(lambda x: F.avg_pool1d(x, 2), {}, 4), (torch.cos, {"lengths": []}, 4), (torch.cos, {"lengths": [20]}, 2)],
)
def test_other_lengths_are_compiled_exactly(function: Any, options: Any, count: int) -> None:
    fast, sessions = watched(function, **options)
    for length in 4, 6, 7, 10, 6:
        x = torch.randn(1, 2, length)
        torch.testing.assert_close(fast(x), function(x))
    assert len(sessions) == count


def test_training_follows_eager_mode() -> None:
    layers = (
        torch.nn.Conv1d(2, 4, 3),
        torch.nn.BatchNorm1d(4),
        torch.nn.ReLU(),
        torch.nn.Flatten(),
        torch.nn.Linear(12, 3),
    )
    eager = torch.nn.Sequential(*layers)
    ours = copy.deepcopy(eager)
    fast, sessions = watched(ours)
    optimiser = torch.optim.SGD([*eager.parameters(), *ours.parameters()], 0.1)
    for batch in 4, 4, 5, 7, 6:
        x, labels = torch.randn(batch, 2, 5), torch.randint(3, [batch])
        optimiser.zero_grad()
        (F.cross_entropy(eager(x), labels) + F.cross_entropy(fast(x), labels)).backward()
        optimiser.step()
    torch.testing.assert_close(ours.state_dict(), eager.state_dict(), atol=1e-4, rtol=1e-4)
    assert len(sessions) == 4


def test_dropout_draws_anew_follows_the_seed_and_masks_the_gradient() -> None:
    (fast, _), x = watched(lambda x: (F.dropout(x, 0.25), F.dropout(x, 0.25))), torch.ones(2000, requires_grad=True)
    first, second = fast(x)
    first.sum().backward()
    assert torch.equal(x.grad, first) and first.unique().tolist() == pytest.approx([0, 4 / 3])
    assert (first == 0).float().mean().item() == pytest.approx(0.25, abs=0.04)
    assert not torch.equal(first, second) and not torch.equal(fast(x)[0], first)
    torch.manual_seed(0)
    assert torch.equal(fast(x)[0], first)
    compiled = waferc.compile(torch.nn.Dropout(0.5), x, region=(2, 2))
    assert compiled(x).mean() == pytest.approx(1, abs=0.1) and not np.array_equal(compiled(x), compiled(x))
