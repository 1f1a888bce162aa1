"""Products of matrices, and the LSTM that is a loop of them."""

import string
from collections.abc import Sequence
from typing import Any

import torch

from waferc._torch.rules.table import RULES, rule
from waferc._torch.writer import UnsupportedError, Value, array, contract, working


def _unfolded(x: Value, kept: int) -> Value:
    """Undoes the reshape by which PyTorch folds the leading dimensions into one, so that layouts need not."""
    source = x.source
    is_folded = source and source.rank > kept and x.shaped(x.shape[-kept:]).has_shape(source.shape[-kept:])
    return source if source and is_folded else x


def _product(out: Value, left: Value, right: Value, dtype: torch.dtype) -> Value:
    """Its first dimension may be unfolded."""
    if out.rank == 2:
        left = _unfolded(left, 1)
        rows = string.ascii_uppercase[: left.rank - 1]
        return contract(f"{rows}k,kn->{rows}n", left, right, dtype)
    sources = _unfolded(left, 2), _unfolded(right, 2)
    if out.shaped(sources[0].shape[:-2]).has_shape(sources[1].shape[:-2]):
        left, right = sources
    batch = string.ascii_uppercase[: left.rank - 2]
    return contract(f"{batch}mk,{batch}kn->{batch}mn", left, right, dtype)


rule("mm bmm _int_mm")(lambda out, left, right, *_: _product(out, left, right, out.dtype).reshape(out.shape))
RULES["dot"] = lambda out, left, right: contract("k,k->", left, right, out.dtype)
RULES["mv"] = lambda out, left, right: contract("mk,k->m", left, right, out.dtype)


@rule("addmm.default baddbmm.default")
def _biased(out: Value, bias: Value, left: Value, right: Value, beta: Any = 1, alpha: Any = 1) -> Value:
    sums = _product(out, left, right, working(out.dtype))
    sums = sums if alpha == 1 else sums * alpha
    if beta != 0:
        sums = sums if bias.rank < out.rank else sums.reshape(out.shape)
        sums += bias if beta == 1 else bias.to(sums.dtype) * beta
    return sums.to(out.dtype).reshape(out.shape)


@rule("_weight_int8pack_mm")
def _int8_weights(out: Value, x: Value, weight: Value, scales: Value) -> Value:
    return (_product(out, x, weight.to(x.dtype).permute([1, 0]), working(out.dtype)) * scales).reshape(out.shape)


def _ragged(out: Value, left: Value, right: Value, ends: Value, numbers: str) -> Value:
    sizes = ends - ends.narrow(0, 0, ends.shape[0] - 1).pad({0: (1, 0, 0)}, 0)
    for size in left.shape:
        left.writer.sizes.require_plain(size)
    return out.of("chlo.ragged_dot", left, right, sizes, ragged_dot_dimension_numbers=f"#chlo.ragged_dot<{numbers}>")


@rule("_grouped_mm transformers::grouped_mm_fallback")
def _grouped(out: Value, left: Value, right: Value, offs: Value | None = None, bias: Any = None, *_: Any) -> Value:
    """Each group ends at its offset: along the rows, or along what is summed if the right operand has no groups."""
    if bias is not None or (offs is not None and left.rank > 2):
        raise UnsupportedError("is not supported with a bias, or with groups of columns")
    if offs is None:
        return contract("gmk,gkn->gmn", left, right, out.dtype)
    if right.rank == 2:
        numbers = "lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0], lhs_ragged_dimensions = [1]"
        return _ragged(out, left.masked([1], 0), right.masked([0], 0), offs, numbers)
    numbers = "lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0]"
    return _ragged(out, left.masked([1], 0), right.masked([1], 0), offs, f"{numbers}, rhs_group_dimensions = [0]")


@rule("transformers::grouped_mm_fallback_backward")
def _grouped_backward(out: Sequence[Value], x: Value, weight: Value, offs: Value, gradient: Value) -> list[Value]:
    return [
        _grouped(out[0], gradient, weight.permute([0, 2, 1]), offs),
        _grouped(out[1], x.permute([1, 0]), gradient, offs),
    ]


@rule("mkldnn_rnn_layer")
def _lstm(out: Sequence[Value], x: Value, *operands: Any) -> list[Any]:
    """One layer of an LSTM, in one direction, as a loop."""
    of_input, of_hidden, *biases, hidden, cell, is_reversed = operands[:7]
    length, has_biases, size = int(x.shape[0]), operands[11], of_hidden.shape[1]
    terms = contract("tbi,gi->tbg", x, of_input, working(x.dtype))
    terms = terms + (biases[0] + biases[1]) if has_biases else terms

    def step(trip: Value, hidden: Value, cell: Value, all_hidden: Value) -> list[Value]:
        corner = [(length - 1) - trip if is_reversed else trip, trip.full(0), trip.full(0)]
        row = terms.resized(0, 1)
        gates = row.of("dynamic_slice", terms, *corner, slice_sizes=array(row.bounds)).reshape(row.shape[1:])
        gates += contract("bh,gh->bg", hidden, of_hidden, gates.dtype)
        enters, stays, new, leaves = (gates.narrow(1, part * size, size) for part in range(4))
        cell = (stays.apply("logistic") * cell + enters.apply("logistic") * new.apply("tanh")).to(x.dtype)
        hidden = (leaves.apply("logistic") * cell.to(gates.dtype).apply("tanh")).to(x.dtype)
        return [
            trip + 1,
            hidden,
            cell,
            all_hidden.apply("dynamic_update_slice", hidden.reshape([1, *hidden.shape]), *corner),
        ]

    firsts = [value.reshape([x.shape[1], size]) for value in (hidden, cell)]
    state = [x.writer.like(torch.int32).full(0), *firsts, out[0].full(0)]
    regions = x.writer.region(state, lambda trip, *_: [trip < length]), x.writer.region(state, step)
    _, hidden, cell, all_hidden = x.writer.ops("while", state, state, *regions)
    return [all_hidden, hidden.reshape(out[1].shape), cell.reshape(out[2].shape), None]
