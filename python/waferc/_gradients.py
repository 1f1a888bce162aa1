"""Collectives as functions of autograd. The gradient of each is another of them."""

from typing import Any

import torch

from waferc._transport import Counts, Transport


def transposed(counts: Counts) -> Counts:
    return [list(column) for column in zip(*counts, strict=True)]


class AllGather(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, transport: Transport, part: torch.Tensor) -> torch.Tensor:
        context.transport = transport
        return transport.all_gather(part)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> Any:
        return None, ReduceScatter.apply(context.transport, gradient)


class ReduceScatter(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, transport: Transport, whole: torch.Tensor) -> torch.Tensor:
        context.transport = transport
        return transport.reduce_scatter(whole)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> Any:
        return None, AllGather.apply(context.transport, gradient)


class AllToAll(torch.autograd.Function):
    """Tensors with the same counts are one node of the graph, so that all ranks send their gradients in one order."""

    @staticmethod
    def forward(context: Any, transport: Transport, counts: Counts, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
        context.transport, context.counts = transport, counts
        received = tuple(transport.all_to_all(tensor, counts) for tensor in tensors)
        wanted = context.needs_input_grad[2:]
        context.mark_non_differentiable(*(it for it, is_wanted in zip(received, wanted, strict=True) if not is_wanted))
        return received

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> Any:
        wanted = context.needs_input_grad[2:]
        sent = (it for it, is_wanted in zip(gradients, wanted, strict=True) if is_wanted)
        returned = iter(AllToAll.apply(context.transport, transposed(context.counts), *sent))
        return None, None, *(next(returned) if is_wanted else None for is_wanted in wanted)
