"""Follows the planner's steps with the sends and receives of a process group. Nothing here knows of gradients."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from functools import lru_cache, partial
from typing import Any

import torch
import torch.distributed as dist

from waferc._native import Planner
from waferc.errors import ArrayError, RunError

#: For each source, the rows that it sends to each rank.
Counts = list[list[int]]


# PyTorch has renamed these two, and warns of their old names.
_ALL_GATHER = getattr(dist, "all_gather_single", None) or dist.all_gather_into_tensor
_REDUCE_SCATTER = getattr(dist, "reduce_scatter_single", None) or dist.reduce_scatter_tensor


def summing_type(dtype: torch.dtype) -> torch.dtype:
    """Floats of fewer than 32 bits are summed in f32."""
    return torch.float32 if dtype.is_floating_point and dtype.itemsize < 4 else dtype


def _bytes(tensor: torch.Tensor) -> torch.Tensor:
    """A tensor's bytes, which share its memory if it is contiguous."""
    dense = tensor.detach().resolve_conj().resolve_neg().contiguous()
    return dense.as_strided((dense.numel(),), (1,)).view(torch.uint8)


def _row_bytes(tensor: torch.Tensor) -> int:
    return int(math.prod(tensor.shape[1:]) * tensor.element_size())


class Transport:
    """Every rank must make the same calls in the same order. After a failure, no more can be made."""

    def __init__(self, planner: Planner, group: Any, timeout: float | None) -> None:
        self.planner, self.group = planner, group
        self.ranks: list[int] = dist.get_process_group_ranks(group)
        self.rank: int = dist.get_rank(group)
        self.sent_bytes = [0] * len(self.ranks)
        self._limit = () if timeout is None else (timedelta(seconds=timeout),)
        self._regular = lru_cache(maxsize=256)(planner.regular)
        self._has_failed = False

    def wait(self, what: str, peers: Iterable[int], start: Callable[[], Sequence[Any]]) -> None:
        """Starts some work of the group, and waits for it."""
        if self._has_failed:
            raise RunError.of("an earlier collective has failed", "make a new process group and new Collectives")
        try:
            for work in start():
                work.wait(*self._limit)
        except RuntimeError as error:
            self._has_failed = True
            others = ", ".join(str(self.ranks[peer]) for peer in sorted(set(peers) - {self.rank}))
            cause = f"rank {self.ranks[self.rank]} failed in {what}, while it waited for ranks {others}: {error}"
            raise RunError.of(cause, "see whether one of them has died, or makes other calls") from error

    def _follow(self, what: str, plan: Any, source: torch.Tensor, target: torch.Tensor) -> None:
        steps, scratch_bytes = plan
        buffers = [_bytes(source), _bytes(target), source.new_empty(scratch_bytes, dtype=torch.uint8)]

        def part(place: tuple[int, int], size: int) -> torch.Tensor:
            return buffers[place[0]][place[1] : place[1] + size]

        def post(sends: Any, receives: Any) -> Sequence[Any]:
            calls = []
            for call, posts in (dist.irecv, receives), (dist.isend, sends):
                # NCCL pairs the messages of two ranks in order, and gloo by their tags.
                tags: Counter[int] = Counter()
                for peer, place, size in posts:
                    calls.append(dist.P2POp(call, part(place, size), self.ranks[peer], self.group, tags[peer]))
                    tags[peer] += 1
            return list(dist.batch_isend_irecv(calls))

        for moves, sends, receives in steps:
            for place, sources, size in moves:
                if len(sources) == 1:
                    part(place, size).copy_(part(sources[0], size))
                    continue
                first, *others = (part(each, size).view(source.dtype) for each in sources)
                total = first.to(summing_type(source.dtype), copy=True)
                for term in others:
                    total += term
                part(place, size).view(source.dtype).copy_(total)
            if sends or receives:
                self.wait(what, (it[0] for it in sends + receives), partial(post, sends, receives))
            for peer, _, size in sends:
                self.sent_bytes[peer] += size

    def _fixed(self, kind: str, usual: Callable[..., Any], source: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
        size = max(source.nbytes, target.nbytes)
        if size == 0:
            return target
        if plan := self._regular(kind, size, source.element_size()):
            self._follow(f"the {kind}", plan, source, target)
        else:
            dense = source.detach().contiguous()
            ends = (_bytes(target), _bytes(dense)) if kind == "all-gather" else (target, dense)
            self.wait(f"the {kind}", range(len(self.ranks)), lambda: [usual(*ends, group=self.group, async_op=True)])
        return target

    def all_gather(self, part: torch.Tensor) -> torch.Tensor:
        whole = part.new_empty((len(self.ranks) * len(part), *part.shape[1:]))
        return self._fixed("all-gather", _ALL_GATHER, part, whole)

    def reduce_scatter(self, whole: torch.Tensor) -> torch.Tensor:
        part = whole.new_empty((len(whole) // len(self.ranks), *whole.shape[1:]))
        return self._fixed("reduce-scatter", _REDUCE_SCATTER, whole, part)

    def swap_counts(self, tensors: Sequence[torch.Tensor], counts: Sequence[int], fault: str | None = None) -> Counts:
        """Tells every rank how many rows each sends to each. One rank's fault is raised on all, so that none waits."""
        size = len(self.ranks)
        own = [-1] * (1 + size) if fault else [sum(map(_row_bytes, tensors)), *counts]
        rows = self.all_gather(torch.tensor([own], dtype=torch.int64, device=tensors[0].device)).tolist()
        widths = [row[0] for row in rows]
        if -1 in widths:
            cause = fault or f"rank {self.ranks[widths.index(-1)]} was given wrong arguments"
            raise ArrayError.of(cause, "correct the call on that rank")
        if len(set(widths)) > 1:
            cause = f"the ranks' rows have different sizes, of {', '.join(map(str, widths))} bytes"
            raise ArrayError.of(cause, "give all ranks the same type, and the same shape after the first dimension")
        return [row[1:] for row in rows]

    def all_to_all(self, rows: torch.Tensor, counts: Counts) -> torch.Tensor:
        received = rows.new_empty((sum(row[self.rank] for row in counts), *rows.shape[1:]))
        width = _row_bytes(rows)
        plan = self.planner.all_to_all([width * count for row in counts for count in row])
        self._follow("an all-to-all", plan, rows, received)
        return received
