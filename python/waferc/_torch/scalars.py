"""The Python numbers of a graph from Dynamo, which may change from call to call.

Dynamo passes such an int as itself, and such a float as a tensor whose `item()` the graph takes. The arithmetic among
them is done in Python. A number that is then only an operand of tensor arithmetic becomes an argument of the compiled
program. Any other, such as a size or an exponent, is a constant of it, so that each of its values is compiled once.
"""

import operator
from collections.abc import Sequence
from typing import Any

import torch
from torch.fx import GraphModule, Node

_NUMBERS = (int, float, torch.SymInt, torch.SymFloat, torch.SymBool)
_ARITHMETIC = {operator.add, operator.sub, operator.mul, operator.truediv, torch.add, torch.sub, torch.mul, torch.div}
#: The first operand of each of these must be the tensor.
_METHODS = {operator.iadd, operator.isub, operator.imul, operator.itruediv}
_METHODS_BY_NAME = {name + suffix for name in ("add", "sub", "mul", "div") for suffix in ("", "_")}


def example(node: Any) -> Any:
    """What Dynamo, or AOTAutograd after it, traced the node with."""
    return node.meta.get("example_value", node.meta.get("val")) if isinstance(node, Node) else None


def _is_item(node: Node) -> bool:
    return node.target in ("item", torch.ops.aten._local_scalar_dense.default)


def _partner_type(user: Node, number: Node) -> torch.dtype | None:
    """The type of the tensor with which `user` combines a number, if that is all that it does."""
    if user.kwargs or len(user.args) != 2:
        return None
    first, second = user.args
    if second is number and user.target in _ARITHMETIC | _METHODS | _METHODS_BY_NAME:
        partner = example(first)
    else:
        partner = example(second) if first is number and user.target in _ARITHMETIC else None
    return partner.dtype if isinstance(partner, torch.Tensor) else None


class Scalars:
    """Finds the nodes of a graph that Python evaluates."""

    def __init__(self, graph: GraphModule) -> None:
        self._graph = graph
        self._placeholders = graph.graph.find_nodes(op="placeholder")
        self.nodes: dict[Node, None] = {}
        for node in graph.graph.nodes:
            if node.op == "placeholder":
                is_scalar = isinstance(example(node), _NUMBERS) or all(map(_is_item, node.users))
            else:
                # Dynamo returns a float by wrapping it in a tensor.
                is_wrapped = node.target is torch.scalar_tensor and all(user.op == "output" for user in node.users)
                is_scalar = isinstance(example(node), _NUMBERS) or is_wrapped
                is_scalar &= all(operand in self.nodes for operand in node.all_input_nodes)
            if is_scalar:
                self.nodes[node] = None
        #: The numbers that are arguments of the compiled program, with their types there, and those that are constants.
        self.arguments: dict[Node, torch.dtype] = {}
        self.constants: list[Node] = []
        for node in self.nodes:
            users = [user for user in node.users if user not in self.nodes and user.op != "output"]
            partners = {_partner_type(user, node) for user in users}
            # A tensor of these types gives the very result and result type that the Python number would.
            if partners == {torch.float32}:
                self.arguments[node] = torch.float32
            elif partners == {torch.int64} and isinstance(example(node), torch.SymInt):
                self.arguments[node] = torch.int64
            elif users:
                self.constants.append(node)

    def evaluate(self, args: Sequence[Any]) -> dict[Node, Any]:
        """Returns the value of each placeholder and of each scalar node in one call."""
        interpreter = torch.fx.Interpreter(self._graph)
        interpreter.env = dict(zip(self._placeholders, args, strict=True))
        for node in self.nodes:
            if node.op != "placeholder":
                interpreter.env[node] = interpreter.run_node(node)
        return interpreter.env
