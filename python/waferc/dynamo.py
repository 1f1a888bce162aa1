"""The back end of `torch.compile(model, backend="waferc", options={...})`."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch._dynamo.backends.common import aot_autograd
from torch._functorch.aot_autograd import make_boxed_func
from torch.fx import GraphModule
from torch.utils import _pytree as pytree

from waferc._torch.backend import Graph
from waferc._torch.scalars import example


def backend(
    graph: GraphModule, examples: Sequence[Any], options: Mapping[str, Any] | None = None, mode: str | None = None
) -> Callable[..., Any]:
    """Where gradients are needed, AOTAutograd makes a forward and a backward graph, and each is a program.

    `options` are those of `waferc.compile`, with `lengths`, `timed` and `on_compile`. A `mode` only tunes PyTorch's own
    back end, and changes nothing here.
    """
    made = pytree.tree_leaves([example(node) for node in graph.graph.nodes if node.op != "placeholder"])
    if not any(torch.is_tensor(value) and value.requires_grad and value.grad_fn for value in made):
        return Graph(graph, "forward", options or {}).__call__

    def compiler(name: str, part: GraphModule, _: Sequence[Any]) -> Callable[..., Any]:
        return make_boxed_func(Graph(part, name, options or {}).__call__)

    forward, backward = (functools.partial(compiler, name) for name in ("forward", "backward"))
    return aot_autograd(fw_compiler=forward, bw_compiler=backward)(graph, examples)
