"""One graph of `torch.compile`, with the programs that it has been compiled to."""

import contextlib
import math
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.fx import GraphModule, Node

from waferc._compile import compile
from waferc._session import Session
from waferc._source import Source
from waferc._torch.arrays import numpy_type, to_numpy
from waferc._torch.lengths import Symbols, Varying
from waferc._torch.rules.random import SEED, draw_seed
from waferc._torch.scalars import Scalars
from waferc._torch.sizes import evaluate, expression
from waferc._torch.tracer import Tracer
from waferc._torch.views import Aliasing, check_apart
from waferc.errors import CompileError, OptionError


def _order(tensor: torch.Tensor) -> tuple[int, ...] | None:
    """Its dimensions from the outermost in memory, if its elements fill that."""
    if tensor.is_contiguous():
        return tuple(range(tensor.dim()))
    order = tuple(sorted(range(tensor.dim()), key=lambda dim: -tensor.stride(dim)))
    return order if tensor.permute(order).is_contiguous() else None


def _strides(tensor: torch.Tensor, shape: Sequence[Any]) -> list[Any]:
    """Those of a tensor like it that has this shape."""
    if (order := _order(tensor)) is None:
        return list(tensor.stride())
    return [math.prod(shape[inner] for inner in order[order.index(dim) + 1 :]) for dim in range(tensor.dim())]


class _Trace:
    """A graph as StableHLO, for some sizes. It gives the arguments that change, and then the computed results."""

    def __init__(
        self, graph: "Graph", tensors: Mapping[Node, Any], values: Mapping[Node, Any], symbols: Symbols | None
    ) -> None:
        tracer = Tracer(symbols.bounds, symbols.env) if symbols else Tracer()
        writer, known = tracer.writer, graph.varying.symbols(values) if symbols else {}

        def sizes(node: Node, actual: Sequence[Any]) -> list[Any]:
            own = graph.varying.open_sizes(node, known) if node not in graph.scalars.arguments else {}
            return [symbols.size(own[dim]) if symbols and dim in own else size for dim, size in enumerate(actual)]

        env: dict[Node, Any] = dict.fromkeys(graph.scalars.nodes) | {
            node: sizes(node, [values[node]])[0] for node in graph.scalars.constants
        }
        for index, (node, x) in enumerate(tensors.items()):
            like = writer.like(x.dtype, sizes(node, x.shape))
            value = writer.argument(like, f"arg{index}", isinstance(x, torch.nn.Parameter))
            env[node] = tracer.tensor(value, _strides(x, like.shape), x.device)
        fakes = [env[node] for node in tensors]
        layouts = [list(map(expression, (*fake.shape, *fake.stride()))) for fake in fakes]
        results = tracer.run(graph.module, env)
        if layouts != [list(map(expression, (*fake.shape, *fake.stride()))) for fake in fakes]:
            cause = "the function changes the shape or the strides of an argument in place"
            raise CompileError.of(cause, "use the op that returns a view, such as t() for t_()")
        self.aliasing = Aliasing(
            fakes, [index for index, fake in enumerate(fakes) if tracer.has_changed(fake)], results
        )
        for position, index in enumerate(self.aliasing.changed):
            writer.arguments[index].donated = position
        given = [fakes[index] for index in self.aliasing.changed] + [results[index] for index in self.aliasing.computed]
        self.text = writer.module(graph.name, tracer.read(given)) if given else None
        self.symbols, self.grad_enabled, self._draws = symbols, tracer.grad_enabled, writer.generator is not None
        self._shapes = [argument.value.bounds for argument in writer.arguments[: len(fakes)]]
        self._numbers = {
            argument.name: (number, numpy_type(dtype)) for (number, dtype), argument in writer.numbers.items()
        }
        #: The changed arguments with the padding that the wafer has, so that the session need not send them.
        self._held: dict[int, Any] = {}
        if symbols:
            symbols.close(writer.sizes.bounds)

    def _padded(self, index: int, tensor: torch.Tensor) -> Any:
        array = to_numpy(tensor)
        if list(array.shape) == self._shapes[index]:
            return array
        padded = (
            np.array(self._held[index]).view(array.dtype)
            if index in self._held
            else np.zeros(self._shapes[index], array.dtype)
        )
        padded[tuple(map(slice, array.shape))] = array
        return padded

    def __call__(self, session: Session | None, tensors: Sequence[torch.Tensor], known: Mapping[Any, int]) -> list[Any]:
        check_apart(tensors, self.aliasing.changed)
        symbols = self.symbols.values(known) if self.symbols else {}
        named = {name: np.array(evaluate(number, symbols), dtype) for name, (number, dtype) in self._numbers.items()}
        named |= {SEED: draw_seed()} if self._draws else {}
        values = session(*(self._padded(*each) for each in enumerate(tensors)), **named) if session else []
        self._held = dict(zip(self.aliasing.changed, map(np.asarray, values), strict=False))
        torch.set_grad_enabled(self.grad_enabled)
        return self.aliasing.apply(tensors, iter(values), symbols)


class Graph:
    """Compiles a graph when a call needs it: for a bucket of sizes or, if padding cannot serve, for exact ones."""

    def __init__(self, module: GraphModule, name: str, options: Mapping[str, Any]) -> None:
        self.module, self.name, self._options = module, name, dict(options)
        self._lengths: Sequence[int] | None = self._options.pop("lengths", None)
        self._timed = bool(self._options.pop("timed", False))
        self._on_compile: Callable[..., object] = self._options.pop("on_compile", lambda *_: None)
        if not all(isinstance(length, int) and length > 0 for length in self._lengths or ()):
            raise OptionError.of(f"`lengths` is {self._lengths!r}", "give a list of sizes, such as [128, 512]")
        self.scalars = Scalars(module)
        self._inputs = [node for node in module.graph.find_nodes(op="placeholder") if node not in self.scalars.nodes]
        self._outputs = module.graph.find_nodes(op="output")[0].args[0]
        self.varying = Varying([*self._inputs, *self.scalars.nodes])
        self._traces: dict[tuple[Any, ...], list[_Trace]] = {}
        self._sessions: dict[str, Session] = {}
        self._lock = threading.Lock()

    def _key(
        self, tensors: Mapping[Node, Any], values: Mapping[Node, Any], known: Mapping[Any, int]
    ) -> tuple[Any, ...]:
        def fixed(node: Node, sizes: Sequence[Any]) -> tuple[Any, ...]:
            # A number goes by its text, which tells 0.0 from -0.0 and finds a NaN again.
            return tuple(self.varying.open_sizes(node, known).get(dim, repr(size)) for dim, size in enumerate(sizes))

        layouts = [
            (x.dtype, x.device, type(x), fixed(node, x.shape), _order(x) or (None, x.stride()))
            for node, x in tensors.items()
        ]
        return frozenset(known), *layouts, *(fixed(node, [values[node]]) for node in self.scalars.constants)

    def _compiled(self, trace: _Trace) -> _Trace:
        if trace.text and trace.text not in self._sessions:
            source = Source(Path(f"{self.name}.mlir"), trace.text, unflatten=lambda results, *_: results)
            compiled = compile(source, **self._options)
            self._sessions[trace.text] = compiled.session(self._timed)
            self._on_compile(compiled, self._sessions[trace.text])
        return trace

    def _trace(self, tensors: Mapping[Node, Any], values: Mapping[Node, Any], known: Mapping[Any, int]) -> _Trace:
        padded, exact = (self._traces.setdefault(self._key(tensors, values, own), []) for own in (known, {}))
        if exact:
            return exact[0]
        if known:
            if found := [trace for trace in padded if trace.symbols and trace.symbols.admits(known)]:
                return found[0]
            # PyTorch has many ways to say that an op needs an exact size. Any other fault comes again below.
            trace = None
            with contextlib.suppress(Exception):
                trace = _Trace(self, tensors, values, Symbols(known, self._lengths))
            with contextlib.suppress(CompileError):
                if trace:
                    padded.append(self._compiled(trace))
                    return trace
        exact.append(self._compiled(_Trace(self, tensors, values, None)))
        return exact[0]

    def __call__(self, *args: Any) -> list[Any]:
        values = self.scalars.evaluate(args)
        tensors = {node: values[node] for node in self._inputs}
        tensors |= {node: torch.tensor(values[node], dtype=dtype) for node, dtype in self.scalars.arguments.items()}
        known = {} if self._lengths is not None and not self._lengths else self.varying.symbols(values)
        with self._lock:
            trace = self._trace(tensors, values, known)
            results = trace(self._sessions.get(trace.text or ""), list(tensors.values()), known)
        return [
            values[node] if node in self.scalars.nodes else it for node, it in zip(self._outputs, results, strict=True)
        ]
