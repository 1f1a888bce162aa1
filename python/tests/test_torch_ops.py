"""ATen's ops, and their gradients, give what PyTorch does. They are skipped unless PyTorch is installed."""

from collections.abc import Callable
from typing import Any

import pytest

torch = pytest.importorskip("torch")
F = torch.nn.functional
NAN, INF = float("nan"), float("inf")


def changed_through_views(x: Any) -> Any:
    y = x.clone()
    row, turned = y[1], y.transpose(0, 2)
    y[0, :, ::2] = 7
    turned[1].mul_(2)
    y[0].diagonal(1).add_(row[:, 0])
    y.view(-1)[[3, -1]] = x[0, 0, :2]
    y[y < -1] = 0
    torch.add(row, 1, out=y[1])
    y.unbind(1)[2].clamp_(max=0.5)
    return y, row + 0, y.clone().unsqueeze_(0).transpose_(1, 2) + 1, y.as_strided((2, 2), (5, 1), 1) + 0


def control(x: Any) -> Any:
    branch = torch.cond(x.sum() > 0, lambda a: a.sin(), lambda a: a.t().cos().t(), (x[0],))
    return branch, torch.while_loop(lambda n, a: n < 3, lambda n, a: (n + 1, a * x), (torch.tensor(0), x + 1))[1]


def order(x: Any) -> Any:
    y = torch.cat([x.round(), torch.tensor([NAN, -INF]).expand(2, 3, 2)], 2)
    return (
        *y.sort(stable=True),
        *y.sort(dim=2, descending=True, stable=True),
        *x.topk(2, 1, False),
        *y.max(2),
        y.argmin(),
    )


def indices(x: Any) -> Any:
    at, rows = (x.abs() * 10).long() % 3, torch.tensor([1, -1, 0])
    return (
        *(x[:, rows], x[rows[:2], :, rows[:2, None]], x.gather(1, at[:, :2, :3]), F.embedding(at, x[0])),
        *(x.scatter_add(1, at[:, :, :3], x[:, :, 1:]), x.scatter_reduce(1, at, x, "mean", include_self=False)),
        *(x.index_add(1, rows.abs(), x), x.index_copy(2, rows[::2], x[..., 2:]), x.masked_scatter(x > 0, x * 3)),
    )


def convolutions(x: Any) -> Any:
    image, kernel = x.repeat(1, 2, 2).view(2, 4, 3, 4), x.view(4, 2, 3, 1)
    return (
        F.conv2d(image, kernel, x[0, 0], (2, 1), (2, 0), (1, 2), groups=2),
        F.conv_transpose2d(image, kernel, None, (2, 3), (1, 0), (1, 2), groups=2),
        F.conv1d(x, x[..., :2], stride=3),
    )


def pools(x: Any) -> Any:
    image = torch.cat([x, x * 1.1], 1).unsqueeze(0)
    return (
        *F.max_pool2d(image, 3, 2, 1, ceil_mode=True, return_indices=True),
        *(F.max_pool2d(image, 2, 1, dilation=2), F.avg_pool2d(image, 3, 2, 1, True, False), F.avg_pool2d(image, 2)),
        *(F.adaptive_avg_pool2d(image, (4, 3)), F.interpolate(image, scale_factor=2), F.pad(x, (1, 2), "reflect")),
    )


def attention(x: Any) -> Any:
    queries, keys, mask = x.view(1, 4, 3, 2), x.view(1, 2, 6, 2).cos(), torch.arange(18).view(3, 6) > 7
    attend = F.scaled_dot_product_attention
    return attend(queries, keys, keys * 2, mask, enable_gqa=True), attend(keys, keys, keys, is_causal=True, scale=2.0)


WITH_GRADIENTS: dict[str, Callable[[Any], Any]] = {
    "activations": lambda x: (F.gelu(x), F.gelu(x, approximate="tanh"), F.silu(x), F.hardswish(x), F.elu(x), x.relu()),
    "norms": lambda x: (F.layer_norm(x, [4], x[0, 0], x[0, 1]), F.group_norm(x, 3), F.rms_norm(x, [4]), x.std(1)),
    "losses": lambda x: (F.cross_entropy(x[0], torch.tensor([1, -100, 3])), x.softmax(1), x.cumsum(2), x.amax(0)),
    "products": lambda x: (F.linear(x, x[0], x[1, :, 0]), x @ x.mT, torch.einsum("abc,adc->bd", x, x), x[0] @ x[0, 0]),
    "shapes": lambda x: (*(it * 2 for it in x.split([1, 3], 2)), x.flip(0, 2), x.roll(1, 2), x.unfold(2, 2, 1) * 2),
    **{function.__name__: function for function in (indices, convolutions, pools, attention)},
}
WITHOUT: dict[str, Callable[[Any], Any]] = {
    "rounding": lambda x: (x.trunc(), x // 0.3, x % -0.7, (x * 9).int() // -2, (x * 9).int() % 4, x.round(decimals=1)),
    "types": lambda x: (
        x.bfloat16() * 0.1,
        (x * 9).to(torch.int8) >> 1,
        x.int() > 0.5,
        x.view(torch.int16) + 0,
        x.sign(),
    ),
    "fp8": lambda x: ((x * 50).to(torch.float8_e4m3fn).float(), x.to(torch.float8_e5m2).view(torch.uint8)),
    "complex": lambda x: (torch.fft.rfft2(x), torch.fft.irfft(torch.view_as_complex(x.view(2, 3, 2, 2)), norm="ortho")),
    "tables": lambda x: (x.histc(5, -1, 1), torch.bucketize(x, x[0, 0].sort()[0]), x.triu(), torch.arange(1, 2, 0.25)),
    **{function.__name__: function for function in (changed_through_views, control, order)},
}


@pytest.mark.parametrize("name", [*WITH_GRADIENTS, *WITHOUT])
def test_ops_agree_with_eager_mode(name: str) -> None:
    torch._dynamo.reset()
    function, sides = (WITH_GRADIENTS | WITHOUT)[name], []
    for run in function, torch.compile(function, backend="waferc", options={"region": (4, 2)}, fullgraph=True):
        torch.manual_seed(0)
        x = torch.randn(2, 3, 4, requires_grad=name in WITH_GRADIENTS)
        results = run(x)
        if x.requires_grad:
            torch.autograd.backward([(it * torch.randn(it.shape)).sum() for it in results if it.requires_grad])
        sides.append((results, x.grad))
    torch.testing.assert_close(*sides, atol=1e-4, rtol=1e-4, equal_nan=True)
