"""The back end of `torch.compile(model, backend="waferc", options={...})`, for inference."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch.fx import GraphModule, Node

from waferc._compile import compile
from waferc._from_torch import export_error, to_torch
from waferc._torch_scalars import Scalars
from waferc._torch_views import Aliasing
from waferc.errors import CompileError


class Graph(torch.nn.Module):
    """A graph as a pure function of the nodes `inputs`, for one set of layouts and the values in `fixed`."""

    def __init__(self, graph: GraphModule, inputs: list[Node], fixed: dict[Node, Any], examples: list[Any]) -> None:
        super().__init__()
        self.graph, self.training = graph, False
        self.run: Callable[..., Sequence[Any]] = lambda *tensors: torch.fx.Interpreter(graph).run(
            initial_env=fixed | dict(zip(inputs, tensors, strict=True))
        )
        self.aliasing = Aliasing(self.run, examples)

    def forward(self, *tensors: torch.Tensor) -> list[torch.Tensor]:
        """Returns the new values of the arguments that change, and then the results that must be computed."""
        own = list(tensors)
        for index in self.aliasing.changed:
            x = tensors[index]
            # The copy keeps the strides, because they decide whether an op such as `reshape` returns a view.
            own[index] = x.clone() if x.is_contiguous() else x.new_empty_strided(x.shape, x.stride()).copy_(x)
        results = self.run(*own)
        return [own[index] for index in self.aliasing.changed] + [results[index] for index in self.aliasing.computed]


def backend(
    graph: GraphModule, examples: Sequence[Any], options: Mapping[str, Any] | None = None, mode: str | None = None
) -> Callable[..., Any]:
    """Compiles the graph once for each set of shapes that it meets.

    `options` are those of `waferc.compile`. A `mode` only tunes PyTorch's own back end, and changes nothing here.
    """
    scalars = Scalars(graph)
    placeholders = [node for node in graph.graph.find_nodes(op="placeholder") if node not in scalars.nodes]
    outputs = graph.graph.find_nodes(op="output")[0].args[0]
    known: dict[tuple[Any, ...], tuple[Aliasing, Callable[..., Any]]] = {}

    def specialise(tensors: list[Any], values: dict[Node, Any]) -> tuple[Aliasing, Callable[..., Any]]:
        fixed = dict.fromkeys(scalars.nodes) | {node: values[node] for node in scalars.constants}
        try:
            module = Graph(graph, [*placeholders, *scalars.arguments], fixed, tensors)
        except RuntimeError as fault:
            raise export_error("Graph", fault) from fault
        if not module.aliasing.changed and not module.aliasing.computed:
            return module.aliasing, lambda *_: []
        weights = [index for index, tensor in enumerate(tensors) if isinstance(tensor, torch.nn.Parameter)]
        chosen: dict[str, Any] = {"weights": weights, **(options or {})}
        return module.aliasing, compile(module, *tensors, **chosen)

    def run(*args: Any) -> list[Any]:
        values = scalars.evaluate(args)
        tensors = [values[node] for node in placeholders]
        if torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors):
            raise CompileError.of("waferc computes no gradients for PyTorch", "call the model under torch.no_grad()")
        tensors += [torch.tensor(values[node], dtype=dtype) for node, dtype in scalars.arguments.items()]
        # A number goes by its text, which tells 0.0 from -0.0 and finds a NaN again.
        key = (*((x.dtype, x.shape, x.stride()) for x in tensors), *(repr(values[node]) for node in scalars.constants))
        if key not in known:
            known[key] = specialise(tensors, values)
        aliasing, program = known[key]
        aliasing.check(tensors)
        results = aliasing.apply(tensors, map(to_torch, program(*tensors)))
        return [values[node] if node in scalars.nodes else it for node, it in zip(outputs, results, strict=True)]

    return run
