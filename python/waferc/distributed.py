"""Planned collectives on a process group of `torch.distributed`, with gradients."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import torch
import torch.distributed as dist

from waferc import _tokens
from waferc._gradients import AllGather, AllToAll, ReduceScatter
from waferc._native import Planner
from waferc._tokens import Routed
from waferc._transport import Transport
from waferc.errors import ArrayError, OptionError

__all__ = ["Collectives", "Routed"]

_Path = str | os.PathLike[str]


class Collectives:
    """The collectives of one process group, planned for the cluster that it runs on.

    Every rank of the group makes one with the same arguments, and then makes the same calls in the same order, forward
    and backward. A rank's place in `topology` is its global rank. The options are those of `waferc cluster collective`.
    `timeout` limits each wait, in seconds, in place of the group's own limit.
    """

    def __init__(
        self,
        topology: _Path,
        group: Any = None,
        *,
        gpu: str | None = None,
        hosts: int | None = None,
        gpus_per_host: int | None = None,
        slurm_topology: str | None = None,
        network: Literal["infiniband", "roce", "efa"] | None = None,
        nic_gbs: float | None = None,
        nccl_tests: _Path | Sequence[_Path] = (),
        rail_only: bool = False,
        algorithm: Literal["auto", "nccl", "own"] = "auto",
        one_path_bytes: int | None = None,
        timeout: float | None = None,
    ) -> None:
        if not dist.is_initialized():
            raise OptionError.of("there is no process group", "call torch.distributed.init_process_group first")
        group = dist.group.WORLD if group is None else group
        if dist.get_rank(group) < 0:
            raise OptionError.of(f"rank {dist.get_rank()} is not in this group", "make Collectives only on its ranks")
        if timeout is not None and not timeout > 0:
            raise OptionError.of(f"`timeout` cannot be {timeout}", "give some seconds, or None")
        files = [nccl_tests] if isinstance(nccl_tests, str | os.PathLike) else nccl_tests
        options = {
            "gpu": gpu,
            "hosts": hosts,
            "gpus_per_host": gpus_per_host,
            "slurm_topology": slurm_topology,
            "network": network,
            "nic_gbs": nic_gbs,
            "nccl_tests": [Path(file) for file in files],
            "rail_only": rail_only,
            "algorithm": algorithm,
            "one_path_bytes": one_path_bytes,
        }
        planner = Planner(Path(topology), dist.get_process_group_ranks(group), dist.get_rank(group), options)
        #: What the topology leaves in doubt, and what is assumed.
        self.notes = planner.notes
        self._transport = Transport(planner, group, timeout)
        self._hops = self._meet(rail_only)

    def _meet(self, rail_only: bool) -> list[list[int]]:
        """Checks that all ranks will make the same plans, and returns the hops of a token."""
        transport = self._transport
        relays, direct = transport.planner.relays(), list(range(len(transport.ranks)))
        device = "cuda" if "nccl" in dist.get_backend(transport.group) else "cpu"
        own = torch.tensor([[transport.planner.fingerprint(), relays != direct]], device=device)
        if rail_only:
            # The group's own collective might leave the rails.
            rows = transport.all_gather(own).tolist()
        else:
            parts = [torch.empty_like(own) for _ in direct]
            transport.wait("the start", direct, lambda: [dist.all_gather(parts, own, transport.group, async_op=True)])
            rows = torch.cat(parts).tolist()
        if others := [rank for rank, row in zip(transport.ranks, rows, strict=True) if row[0] != rows[0][0]]:
            cause = f"rank {others[0]} has another topology or other options than rank {transport.ranks[0]}"
            raise OptionError.of(cause, "give every rank the same, with the same version of waferc")
        return [relays, direct] if any(row[1] for row in rows) else [direct]

    @property
    def sent_bytes(self) -> list[int]:
        """What this rank's planned sends have carried to each rank of the group so far, relayed bytes included."""
        return list(self._transport.sent_bytes)

    def all_gather(self, part: torch.Tensor) -> torch.Tensor:
        """Joins the ranks' tensors, which have one shape, along their first dimension."""
        return AllGather.apply(self._transport, torch.atleast_1d(part))

    def reduce_scatter(self, whole: torch.Tensor) -> torch.Tensor:
        """Sums the ranks' tensors, which have one shape, and returns this rank's part of the first dimension."""
        if whole.dim() == 0 or len(whole) % len(self._transport.ranks):
            cause = f"a tensor of shape {tuple(whole.shape)} cannot be divided among {len(self._transport.ranks)} ranks"
            raise ArrayError.of(cause, "pad its first dimension to a multiple of them")
        return ReduceScatter.apply(self._transport, whole)

    def all_to_all(self, rows: torch.Tensor, counts: Sequence[int] | torch.Tensor) -> tuple[torch.Tensor, list[int]]:
        """Sends the first `counts[0]` rows to rank 0, and so on. Returns the rows that come, and their counts.

        The ranks swap their counts, and plan their paths afresh.
        """
        transport = self._transport
        sent = torch.as_tensor(counts).flatten().tolist()
        is_right = len(sent) == len(transport.ranks) and all(isinstance(it, int) and it >= 0 for it in sent)
        fault = (
            f"the counts {sent} do not divide a tensor of shape {tuple(rows.shape)} among {len(transport.ranks)} ranks"
        )
        matrix = transport.swap_counts([rows], sent, None if is_right and rows.shape[:1] == (sum(sent),) else fault)
        return AllToAll.apply(transport, matrix, rows)[0], [row[transport.rank] for row in matrix]

    def dispatch(
        self, tokens: torch.Tensor, choices: torch.Tensor, weights: torch.Tensor | None = None, *, experts: int
    ) -> Routed:
        """Brings each token to the experts in its row of `choices`, in which -1 is a dropped choice.

        The ranks hold equal, consecutive runs of the `experts`. `weights` has the shape of `choices`, and `combine`
        applies it.
        """
        if experts < 1 or experts % len(self._transport.ranks):
            cause = f"{experts} experts cannot be divided among {len(self._transport.ranks)} ranks"
            raise OptionError.of(cause, "use a group whose size divides them")
        return _tokens.dispatch(self._transport, self._hops, tokens, choices, weights, experts)

    def combine(self, results: torch.Tensor, routed: Routed) -> torch.Tensor:
        """Takes a result for each row of `routed.tokens`, and returns their weighted sum for each dispatched token."""
        return _tokens.combine(self._transport, results, routed)
