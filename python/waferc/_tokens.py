"""Sends tokens to their experts and sums the results, so that a token crosses to each NVLink domain once.

A token goes along its rail to one relay in each domain that wants it, and fans out from there. The results come back
the same way, and each relay sums those of its domain. Both hops are all-to-alls, so routing may change with every call.
"""

from dataclasses import dataclass, field

import torch

from waferc._gradients import AllToAll, transposed
from waferc._transport import Counts, Transport, summing_type


@dataclass(frozen=True)
class _Hop:
    counts: Counts
    #: For each row that was sent, the row that it copies; and how many rows there were to copy.
    origins: torch.Tensor
    rows: int


@dataclass(frozen=True)
class Routed:
    """What `dispatch` brings to a rank."""

    #: A row for each choice of one of this rank's experts, in order of expert, source rank and token.
    tokens: torch.Tensor
    #: The rows of each of this rank's experts.
    counts: list[int]
    _weights: torch.Tensor | None = field(repr=False)
    _origins: torch.Tensor = field(repr=False)
    _rows: int = field(repr=False)
    _hops: list[_Hop] = field(repr=False)


def _fault(tokens: torch.Tensor, choices: torch.Tensor, weights: torch.Tensor | None, experts: int) -> str | None:
    if tokens.dim() == 0 or choices.dim() != 2 or len(choices) != len(tokens):
        return f"choices of shape {tuple(choices.shape)} have no row for each of tokens of shape {tuple(tokens.shape)}"
    if weights is not None and weights.shape != choices.shape:
        return f"the weights have shape {tuple(weights.shape)}, and the choices {tuple(choices.shape)}"
    if choices.dtype not in (torch.int8, torch.uint8, torch.int16, torch.int32, torch.int64):
        return f"the choices are {choices.dtype}, and must be integers"
    if bool(((choices.long() < -1) | (choices.long() >= experts)).any()):
        return f"a choice is neither -1 nor one of the {experts} experts"
    return None


def dispatch(
    transport: Transport,
    hops: list[list[int]],
    tokens: torch.Tensor,
    choices: torch.Tensor,
    weights: torch.Tensor | None,
    experts: int,
) -> Routed:
    """`hops` gives, for each hop, the rank that takes this one's tokens for each rank."""
    size, device = len(transport.ranks), tokens.device
    if fault := _fault(tokens, choices, weights, experts):
        transport.swap_counts([tokens], [], fault)
    each, loads, taken = experts // size, [tokens] if weights is None else [tokens, weights], []
    choices = choices.to(device, torch.int64)
    numbers = (transport.rank << 40) + torch.arange(len(tokens), device=device)[:, None]
    for hop in hops:
        # A dropped choice goes to one rank past the last.
        takers = torch.tensor([*hop, size], device=device)[choices.div(each, rounding_mode="floor")]
        is_taken = torch.zeros(size + 1, len(choices), dtype=torch.bool, device=device).scatter_(0, takers.T, True)
        peers, origins = is_taken[:size].nonzero(as_tuple=True)
        labels = torch.cat([numbers[origins], choices[origins].where(takers[origins] == peers[:, None], -1)], 1)
        counts = transport.swap_counts([labels, *loads], is_taken[:size].sum(1).tolist())
        taken.append(_Hop(counts, origins, len(choices)))
        labels, *loads = AllToAll.apply(transport, counts, labels, *(load[origins] for load in loads))
        numbers, choices = labels[:, :1], labels[:, 1:]
    origins, places = (choices >= 0).nonzero(as_tuple=True)
    order = numbers[origins, 0].argsort(stable=True)
    order = order[choices[origins, places][order].argsort(stable=True)]
    origins, places = origins[order], places[order]
    own = torch.bincount(choices[origins, places] - transport.rank * each, minlength=each).tolist()
    return Routed(
        loads[0][origins], own, None if weights is None else loads[1][origins, places], origins, len(choices), taken
    )


def _summed(terms: torch.Tensor, origins: torch.Tensor, rows: int, dtype: torch.dtype) -> torch.Tensor:
    terms = terms.to(summing_type(terms.dtype))
    return terms.new_zeros((rows, *terms.shape[1:])).index_add(0, origins, terms).to(dtype)


def combine(transport: Transport, results: torch.Tensor, routed: Routed) -> torch.Tensor:
    dtype, rows = results.dtype, len(routed._origins)
    fault = f"results of shape {tuple(results.shape)} have no row for each of the {rows} tokens that were dispatched"
    # The counts are known. The ranks only say that their results fit, so that none waits for one that raises.
    transport.swap_counts([results], [0] * len(transport.ranks), None if results.shape[:1] == (rows,) else fault)
    if routed._weights is not None:
        results = results.to(summing_type(dtype)) * routed._weights.reshape(rows, *[1] * (results.dim() - 1))
    sums = _summed(results, routed._origins, routed._rows, dtype)
    for hop in reversed(routed._hops):
        (terms,) = AllToAll.apply(transport, transposed(hop.counts), sums)
        sums = _summed(terms, hop.origins, hop.rows, dtype)
    return sums
