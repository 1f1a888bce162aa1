"""Runs a graph on fake tensors, and writes what each of its ATen ops computes.

The fake tensors keep eager mode's shapes, strides and aliasing, whatever computes their values. A tensor that owns its
memory has a value. A view has a way to get its value from its parent's, and a way to put one back. So a change in place
shows in every view, and the program that is written is a pure function.
"""

import functools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch._decomp import decomposition_table
from torch._dispatch.python import enable_python_dispatcher
from torch._subclasses import FakeTensor, FakeTensorMode
from torch._subclasses.fake_tensor import DataDependentOutputException, DynamicOutputShapeException
from torch.fx import GraphModule, Interpreter, Node
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

from waferc._torch.places import STATIC, error_at, place_of
from waferc._torch.rules import DECOMPOSITIONS, INVERSES, RULES, find
from waferc._torch.rules.indexing import put
from waferc._torch.rules.shapes import strided
from waferc._torch.writer import UnsupportedError, Value, Writer

aten = torch.ops.aten
_DYNAMIC = DataDependentOutputException, DynamicOutputShapeException, GuardOnDataDependentSymNode
_CHECKS = re.compile(r"_assert_|sym_constrain_range|^_check(_is_size)?$")
#: The ops in place whose pure forms have other names than their own without the last underscore.
_PURE = {"normal_": "normal_functional", "__ilshift__": "__lshift__", "__irshift__": "__rshift__"}


class _Owner:
    def __init__(self, value: Value, tensor: torch.Tensor) -> None:
        self._value, self.strides, self.version, self.owner = value, tensor.stride(), 0, self

    def read(self) -> Value:
        return self._value

    def write(self, value: Value) -> None:
        self._value, self.version = value, self.version + 1

    def as_storage(self) -> "_View":
        """The vector of its elements in the order of its memory, which they must fill."""
        shape = self._value.shape
        order = sorted(range(len(shape)), key=lambda dim: -int(self.strides[dim]))
        if sum((size - 1) * stride for size, stride in zip(shape, self.strides, strict=True)) + 1 != math.prod(shape):
            raise UnsupportedError("is not supported on an argument whose elements do not fill its memory")
        return _View(self, lambda value: value.permute(order).reshape([int(math.prod(shape))]))


class _View:
    def __init__(
        self,
        parent: "_Owner | _View",
        get: Callable[[Value], Value],
        put: Callable[[Value, Value], Value] | None = None,
    ) -> None:
        self._parent, self._get, self._put = parent, get, put or self._scatter
        self.owner: _Owner = parent.owner
        self._last: tuple[int, Value] | None = None

    def read(self) -> Value:
        if not self._last or self._last[0] != self.owner.version:
            self._last = self.owner.version, self._get(self._parent.read())
        return self._last[1]

    def write(self, value: Value) -> None:
        self._parent.write(self._put(self._parent.read(), value))

    def _scatter(self, old: Value, new: Value) -> Value:
        """The same view of the parent's positions says where each element goes."""
        flat = old.reshape([int(math.prod(old.shape))])
        return put(flat, self._get(flat.iota(0).reshape(old.shape)), new).reshape(old.shape)


class Tracer(TorchDispatchMode):
    def __init__(self, bounds: Mapping[Any, int] | None = None, shape_env: Any = None) -> None:
        super().__init__()
        self.writer = Writer(bounds or {})
        self.fakes = FakeTensorMode(allow_non_fake_inputs=True, shape_env=shape_env)
        #: By `id`, each with its tensor, so that no other gets that.
        self._known: dict[int, tuple[torch.Tensor, _Owner | _View]] = {}
        #: Whether the graph leaves gradients on.
        self.grad_enabled = torch.is_grad_enabled()

    def _like(self, tensor: Any) -> Any:
        return self.writer.like(tensor.dtype, tensor.shape) if isinstance(tensor, torch.Tensor) else tensor

    def _bind(self, tensor: torch.Tensor, state: "Value | _Owner | _View") -> torch.Tensor:
        self._known[id(tensor)] = tensor, _Owner(state, tensor) if isinstance(state, Value) else state
        return tensor

    def tensor(self, value: Value, strides: Sequence[Any] | None = None, device: Any = "cpu") -> torch.Tensor:
        """A new fake tensor that has this value."""
        with _disable_current_modes(), self.fakes:
            blank = torch.empty(value.shape, dtype=value.dtype, device=device)
            return self._bind(blank if strides is None else blank.new_empty_strided(value.shape, strides), value)

    def _state(self, tensor: torch.Tensor) -> _Owner | _View:
        if not isinstance(tensor, FakeTensor):
            with _disable_current_modes():
                return _Owner(self.writer.constant(tensor, tensor.dtype), tensor)
        if id(tensor) not in self._known:
            raise UnsupportedError("reads a tensor that PyTorch keeps only for another op's own use")
        return self._known[id(tensor)][1]

    def read(self, value: Any) -> Any:
        """With the present value of each tensor in it."""
        if isinstance(value, list | tuple):
            return [self.read(each) for each in value]
        return self._state(value).read() if isinstance(value, torch.Tensor) else value

    def has_changed(self, tensor: torch.Tensor) -> bool:
        return self._state(tensor).owner.version > 0

    def run(self, graph: GraphModule, env: Mapping[Node, Any]) -> list[Any]:
        """The graph's results, given the values of its placeholders and of any other nodes."""
        with torch.set_grad_enabled(self.grad_enabled), enable_python_dispatcher(), self.fakes, self:
            results = _Interpreter(graph, self).run(initial_env=dict(env))
            self.grad_enabled = torch.is_grad_enabled()
        return list(results) if isinstance(results, list | tuple) else [results]

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, schema = kwargs or {}, op._schema
        if not any("Tensor" in str(result.type) for result in schema.returns) and not schema.is_mutable:
            return op(*args, **kwargs)
        if op is aten.lift_fresh.default:
            return self._bind(op(*args), self.read(args[0]))
        if op._can_decompose() and not find(DECOMPOSITIONS, op):
            with self:
                if (results := op.decompose(*args, **kwargs)) is not NotImplemented:
                    return results
        if torch.Tag.inplace_view in op.tags:
            return self._restride(op, args, kwargs)
        if schema.is_mutable and (pure := self._pure(op, kwargs)):
            return self._change(op, pure, args, kwargs)
        if op.is_view:
            return self._view(op, args, kwargs)
        return self._compute(op, args, kwargs)

    def _decompose(self, op: Any, args: Any, kwargs: Any) -> Any:
        function = find(DECOMPOSITIONS, op) or decomposition_table.get(op)
        with self:
            results = function(*args, **kwargs) if function else NotImplemented
        if results is NotImplemented:
            raise UnsupportedError(f"needs `{op}`, which is not supported")
        return results

    def _compute(self, op: Any, args: Any, kwargs: Any) -> Any:
        results = op(*args, **kwargs)
        is_one, rule, values = isinstance(results, torch.Tensor), find(RULES, op), NotImplemented
        if is_one and 0 in self._like(results).bounds:
            return self._bind(results, self._like(results).full(0))
        if rule:
            likes = self._like(results) if is_one else list(map(self._like, results))
            values = rule(likes, *self.read(args), **{name: self.read(value) for name, value in kwargs.items()})
        if values is NotImplemented:
            values = self.read(self._decompose(op, args, kwargs))
        for result, value in [(results, values)] if is_one else zip(results or (), values or (), strict=False):
            # What an op saves for its gradient differs between its decomposition and its kernel, and may be left out.
            if result is not None and value is not None and (is_one or value.bounds == self._like(result).bounds):
                self._bind(result, value.to(result.dtype).reshape(result.shape))
        return results

    def _view(self, op: Any, args: Any, kwargs: Any) -> Any:
        rule, inverse, (parent, *rest) = find(RULES, op), find(INVERSES, op), args
        if op._schema.name.endswith("::as_strided"):
            return self._bind(result := op(*args, **kwargs), self._strided(self._state(parent), result))
        if not rule:
            return self._decompose(op, args, kwargs)
        like = self._like(result := op(*args, **kwargs))
        put = inverse and (lambda old, new: inverse(old, new, *rest, **kwargs))
        return self._bind(result, _View(self._state(parent), lambda x: rule(like, x, *rest, **kwargs), put))

    def _strided(self, parent: _Owner | _View, result: torch.Tensor) -> _View:
        like, strides, offset, owner = self._like(result), result.stride(), result.storage_offset(), parent.owner

        def long(shape: Sequence[Any], strides: Sequence[Any]) -> list[Any]:
            return [(size, stride) for size, stride in zip(shape, strides, strict=True) if size != 1]

        if offset == 0 and long(like.shape, strides) == long(owner.read().shape, owner.strides):
            return _View(owner, lambda x: x.reshape(like.shape), lambda old, new: new.reshape(old.shape))
        return _View(owner.as_storage(), lambda storage: strided(like, storage, strides, offset))

    def _restride(self, op: Any, args: Any, kwargs: Any) -> Any:
        """An op such as `t_`, which makes a tensor a view of what it was."""
        view = getattr(aten, op._schema.name.removeprefix("aten::")[:-1], None)
        if view is None or op.overloadpacket in (aten.resize_, aten.resize_as_, aten.set_):
            raise UnsupportedError(f"needs `{op}`, which is not supported")
        with self:
            state = self._state(view(*args, **kwargs))
        return self._bind(op(*args, **kwargs), state)

    def _pure(self, op: Any, kwargs: Any) -> Any:
        """The op that returns what this one writes, if it writes its first argument or its `out`."""
        name = op._schema.name.removeprefix("aten::")
        if name == "prims::copy_to":
            return aten.copy
        if any(argument.is_out for argument in op._schema.arguments):
            return op.overloadpacket
        return getattr(aten, _PURE.get(name, name[:-1]), None) if name.endswith("_") else None

    def _change(self, op: Any, pure: Any, args: Any, kwargs: Any) -> Any:
        outs = [argument.name for argument in op._schema.arguments if argument.is_out]
        with self:
            results = pure(*args, **{name: value for name, value in kwargs.items() if name not in outs})
        targets = pytree.tree_leaves([kwargs[name] for name in outs] or args[0])
        for target, result in zip(targets, pytree.tree_leaves(results), strict=True):
            if not isinstance(target, FakeTensor):
                raise UnsupportedError("changes a constant in place")
            if outs and target.shape != result.shape:
                self._bind(target.resize_(result.shape), self.read(result).to(target.dtype))
            self._state(target).write(self.read(result).to(target.dtype))
        return op(*args, **kwargs)

    def _nested(self, function: Callable[..., Any], values: Sequence[Any]) -> list[Value]:
        """Runs a branch or a loop's body on tensors of its own, so that no value that it makes is used outside it."""
        tensors = [self.tensor(value) if isinstance(value, Value) else value for value in values]
        results = pytree.tree_leaves(function(*tensors))
        if any(self.has_changed(it) for it in tensors if torch.is_tensor(it)) or not all(map(torch.is_tensor, results)):
            raise UnsupportedError("is not supported with a body that changes its operands, or returns numbers")
        return self.read(results)

    def cond(self, condition: Any, if_true: Any, if_false: Any, operands: Sequence[Any]) -> Any:
        if not torch.is_tensor(condition):
            return (if_true if condition else if_false)(*operands)
        values = self.read(operands)
        given: list[list[Value]] = []

        def branch(function: Any) -> list[Value]:
            given.append(self._nested(function, values))
            return given[-1]

        regions = [self.writer.region([], functools.partial(branch, function)) for function in (if_true, if_false)]
        results = self.writer.ops("if", [self.read(condition).to(torch.bool).reshape([])], given[0], *regions)
        return tuple(map(self.tensor, results))

    def while_loop(self, condition: Any, body: Any, state: Sequence[Any], fixed: Sequence[Any]) -> Any:
        state, fixed = self.read(state), self.read(fixed)
        if not all(isinstance(value, Value) for value in state):
            raise UnsupportedError("is not supported with numbers in its state")
        goes_on = self.writer.region(state, lambda *own: [self._nested(condition, [*own, *fixed])[0].reshape([])])
        step = self.writer.region(state, lambda *own: self._nested(body, [*own, *fixed]))
        return tuple(map(self.tensor, self.writer.ops("while", state, state, goes_on, step)))


def _name(node: Node) -> str:
    is_op = isinstance(node.target, str | torch._ops.OpOverload)
    return str(node.target) if is_op else getattr(node.target, "__name__", str(node.target))


class _Interpreter(Interpreter):
    def __init__(self, graph: GraphModule, tracer: Tracer) -> None:
        super().__init__(graph)
        self._tracer, self.extra_traceback = tracer, False
        #: Checks of the data, and what only they need. A compiled program makes none.
        self._skipped: set[Node] = set()
        for node in reversed(graph.graph.nodes):
            is_check = node.op == "call_function" and _CHECKS.search(_name(node))
            is_pure = node.op in ("call_function", "call_method") and not _name(node).split(".")[-2:][0].endswith("_")
            if is_check or (is_pure and node.users and not node.is_impure() and self._skipped.issuperset(node.users)):
                self._skipped.add(node)

    def run_node(self, node: Node) -> Any:
        if node in self._skipped:
            return None
        writer = self._tracer.writer
        place = writer.place = place_of(node) or writer.place
        try:
            return super().run_node(node)
        except _DYNAMIC as fault:
            raise error_at(place, f"`{_name(node)}` makes a shape or a Python number depend on data", STATIC) from fault
        except UnsupportedError as fault:
            remedy = "write it with other ops; under torch.compile, torch.compiler.disable leaves a function to PyTorch"
            raise error_at(place, f"`{_name(node)}` {fault}", remedy) from fault

    def get_attr(self, target: Any, args: Any, kwargs: Any) -> Any:
        found = super().get_attr(target, args, kwargs)
        return (lambda *own: _Interpreter(found, self._tracer).run(*own)) if isinstance(found, GraphModule) else found

    def call_method(self, target: Any, args: Any, kwargs: Any) -> Any:
        return self._item(*args) if target == "item" else super().call_method(target, args, kwargs)

    def call_function(self, target: Any, args: Any, kwargs: Any) -> Any:
        if target in (aten.item.default, aten._local_scalar_dense.default):
            return self._item(*args)
        if not isinstance(target, torch._ops.HigherOrderOperator):
            return target(*args, **kwargs)
        name = target.name()
        if name in ("cond", "while_loop"):
            return getattr(self._tracer, name)(*args)
        if name in ("wrap_with_set_grad_enabled", "wrap_with_autocast"):
            return target(*args, **kwargs)
        if name in ("wrap", "tag_activation_checkpoint"):
            return args[0](*args[1:])
        raise UnsupportedError("is not supported")

    def _item(self, tensor: torch.Tensor) -> Any:
        """A number that comes from data stays a tensor, which serves for arithmetic."""
        return tensor.reshape(()).clone() if getattr(tensor, "constant", None) is None else tensor.item()
