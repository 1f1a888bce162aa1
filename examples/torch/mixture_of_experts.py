"""Trains a small mixture of experts three times, and compares the losses: with PyTorch's all-to-all, with waferc's, and
with waferc's dispatch and combine.

    torchrun --standalone --nproc-per-node 8 examples/torch/mixture_of_experts.py

It runs on CPUs with gloo. The ranks stand for two hosts of four GPUs, on rails with no spine.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch import nn
from waferc.distributed import Collectives

WIDTH, EXPERTS, CHOICES, TOKENS, STEPS = 32, 16, 3, 96, 12

#: Sends rows by their counts for each rank, and returns those that come with their counts.
Exchange = Callable[[torch.Tensor, list[int]], tuple[torch.Tensor, list[int]]]


class Mixture(nn.Module):
    """A router that all ranks share, and this rank's experts."""

    def __init__(self) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.router = nn.Linear(WIDTH, EXPERTS)
        self.first = nn.Linear(WIDTH, WIDTH)
        torch.manual_seed(1 + dist.get_rank())
        own = range(EXPERTS // dist.get_world_size())
        self.experts = nn.ModuleList(nn.Sequential(nn.Linear(WIDTH, 64), nn.GELU(), nn.Linear(64, WIDTH)) for _ in own)

    def route(self, inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        tokens = self.first(inputs)
        scores, choices = self.router(tokens).topk(CHOICES)
        return tokens, choices, scores.softmax(1)

    def apply_experts(self, rows: torch.Tensor, counts: list[int]) -> torch.Tensor:
        return torch.cat([expert(part) for expert, part in zip(self.experts, rows.split(counts), strict=True)])


def by_multicast(collectives: Collectives, model: Mixture, inputs: torch.Tensor) -> torch.Tensor:
    routed = collectives.dispatch(*model.route(inputs), experts=EXPERTS)
    return collectives.combine(model.apply_experts(routed.tokens, routed.counts), routed)


def by_all_to_all(exchange: Exchange, model: Mixture, inputs: torch.Tensor) -> torch.Tensor:
    """The usual way: a copy of a token for each choice, sorted by expert."""
    (tokens, choices, weights), each = model.route(inputs), len(model.experts)
    experts, order = choices.flatten().sort(stable=True)
    sent = torch.bincount(experts // each, minlength=dist.get_world_size()).tolist()
    (rows, received), (own, _) = exchange(tokens[order // CHOICES], sent), exchange(experts % each, sent)
    grouped = own.argsort(stable=True)
    results = model.apply_experts(rows[grouped], torch.bincount(own, minlength=each).tolist())
    returned, _ = exchange(results[grouped.argsort()], received)
    return (returned[order.argsort()].view(-1, CHOICES, WIDTH) * weights[..., None]).sum(1)


class TorchAllToAll(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: torch.Tensor, sent: list[int], received: list[int]) -> torch.Tensor:
        context.back, result = (received, sent), rows.new_empty(sum(received), *rows.shape[1:])
        dist.all_to_all_single(result, rows.contiguous(), received, sent)
        return result

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> Any:
        return TorchAllToAll.apply(gradient, *context.back), None, None


def torch_all_to_all(rows: torch.Tensor, sent: list[int]) -> tuple[torch.Tensor, list[int]]:
    received = torch.empty(len(sent), dtype=torch.int64)
    dist.all_to_all_single(received, torch.tensor(sent))
    return TorchAllToAll.apply(rows, sent, received.tolist()), received.tolist()


def train(forward: Callable[[Mixture, torch.Tensor], torch.Tensor]) -> torch.Tensor:
    model, data, losses = Mixture(), torch.Generator().manual_seed(dist.get_rank()), []
    optimiser = torch.optim.SGD(model.parameters(), lr=8.0, momentum=0.8)
    for _ in range(STEPS):
        inputs = torch.randn(TOKENS, WIDTH, generator=data)
        loss = (forward(model, inputs) - inputs.roll(1, 1).tanh()).square().mean() / dist.get_world_size()
        optimiser.zero_grad()
        loss.backward()
        losses.append(loss.detach())
        for shared in losses[-1], *(it.grad for layer in (model.first, model.router) for it in layer.parameters()):
            dist.all_reduce(shared)
        optimiser.step()
    return torch.stack(losses)


def main() -> None:
    # Small messages are split among the rails too, so that this little model takes every kind of path.
    collectives = Collectives(Path(__file__).with_name("two_hosts.toml"), rail_only=True, one_path_bytes=1024)
    usual = train(partial(by_all_to_all, torch_all_to_all))
    planned = train(partial(by_all_to_all, collectives.all_to_all))
    multicast = train(partial(by_multicast, collectives))
    if dist.get_rank() == 0:
        print("step   PyTorch  all_to_all  dispatch")
        for step, losses in enumerate(zip(usual, planned, multicast, strict=True)):
            print("{:4} {:9.7f} {:11.7f} {:9.7f}".format(step, *losses))
    # A combine sums in another order, so its last bits may differ.
    if not (torch.equal(usual, planned) and torch.allclose(usual, multicast, 1e-5, 0) and usual[-1] < 0.8 * usual[0]):
        raise SystemExit("the losses differ, or do not fall")


if __name__ == "__main__":
    dist.init_process_group("gloo")
    main()
    dist.destroy_process_group()
