"""What each process of `test_distributed.py` runs: `ranks.py CASE RANK SIZE`, in a folder that all share."""

import os
import runpy
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from pathlib import Path

import pytest
import torch
import torch.distributed as dist
import waferc
from waferc.distributed import Collectives

RAILS = "examples/torch/two_hosts.toml"


def drawn(rank: int, *shape: int) -> torch.Tensor:
    """Small whole numbers, whose sums are exact in any order."""
    return torch.randint(-8, 8, shape, generator=torch.Generator().manual_seed(rank)).float()


def check_gather(collectives: Collectives, ranks: list[int]) -> None:
    own = ranks.index(dist.get_rank())
    for rows, dtype in (1, torch.float32), (701, torch.bfloat16), (0, torch.float64):
        part = drawn(own, 3, rows).to(dtype).T.requires_grad_()
        whole = collectives.all_gather(part)
        assert torch.equal(whole, torch.cat([drawn(at, 3, rows).T for at in range(len(ranks))]).to(dtype))
        whole.backward(drawn(100 + own, *whole.shape).to(dtype))
        summed = torch.stack([drawn(100 + at, *whole.shape) for at in range(len(ranks))]).sum(0)
        assert torch.equal(part.grad, summed[own * rows : (own + 1) * rows].to(dtype))
    assert collectives.all_gather(torch.tensor(own % 2 == 1)).tolist() == [at % 2 == 1 for at in range(len(ranks))]


def check_skew(collectives: Collectives, rank: int) -> None:
    """The hot receiver moves, and some ranks send nothing."""
    for step in range(6):
        counts = (drawn(step, 8, 8).long() + 4).clamp(min=0)
        counts[:, 3 * step % 8] *= 60
        counts[step] = 0
        sent = [drawn(10 * step + at, int(counts[at].sum()), 7) for at in range(8)]
        rows = sent[rank].clone().requires_grad_()
        received, sizes = collectives.all_to_all(rows, counts[rank])
        assert sizes == counts[:, rank].tolist()
        assert torch.equal(received, torch.cat([sent[at].split(counts[at].tolist())[rank] for at in range(8)]))
        (received * (1 + rank)).sum().backward()
        assert torch.equal(rows.grad, torch.arange(1.0, 9).repeat_interleave(counts[rank])[:, None].expand(-1, 7))


def between_hosts(collectives: Collectives, call: Callable[[], object]) -> list[int]:
    """The bytes that each rank sends along its rail during a call."""
    peer = (dist.get_rank() + 4) % 8
    before = collectives.sent_bytes[peer]
    call()
    sent = torch.zeros(8, dtype=torch.int64)
    sent[dist.get_rank()] = collectives.sent_bytes[peer] - before
    dist.all_reduce(sent)
    return list(sent.tolist())


def check_paths(collectives: Collectives, rank: int) -> None:
    for source in 1, 6:
        counts = [400 * (rank == source and to == (source + 4) % 8) for to in range(8)]
        sent = between_hosts(collectives, partial(collectives.all_to_all, torch.ones(sum(counts), 250), counts))
        assert all(75_000 < it < 125_000 for it in sent[source // 4 * 4 :][:4]), f"one message takes all rails: {sent}"
    choices = torch.arange(4).expand(50, 4) + (4 if rank < 4 else 0)
    sent = between_hosts(collectives, lambda: collectives.dispatch(torch.ones(50, 250), choices, experts=8))
    assert 8 * 50_000 <= sum(sent) < 8 * 55_000, f"a token for four GPUs of a host crosses once: {sent}"
    assert all(
        size == 0 for to, size in enumerate(collectives.sent_bytes) if to // 4 != rank // 4 and to % 4 != rank % 4
    )


def check_tokens(collectives: Collectives, rank: int) -> None:
    """Expert e multiplies by e + 1. Choices recur or are dropped, rank 2 has no tokens, and ranks 6 and 7 get none."""
    count = 0 if rank == 2 else 5 + rank
    choices = (drawn(rank, count, 3).long() + 4).clamp(min=-1)
    tokens, weights = (drawn(rank + seed, count, width).requires_grad_() for seed, width in [(20, 4), (40, 3)])
    routed = collectives.dispatch(tokens, choices, weights, experts=16)
    factors = torch.tensor([2.0 * rank + 1, 2.0 * rank + 2]).repeat_interleave(torch.tensor(routed.counts))
    result = collectives.combine(routed.tokens * factors[:, None], routed)
    wanted = tokens * (weights * (choices + 1)).sum(1, keepdim=True)
    assert torch.equal(result, wanted)
    found, right = (
        torch.autograd.grad((it * drawn(rank, count, 4)).sum(), [tokens, weights]) for it in (result, wanted)
    )
    assert all(map(torch.equal, found, right))
    plain = collectives.dispatch(tokens.detach().bfloat16(), choices.int(), experts=16)
    assert torch.equal(collectives.combine(plain.tokens, plain), (tokens * (choices >= 0).sum(1, True)).bfloat16())


def check_refusals(collectives: Collectives, rank: int) -> None:
    """One rank's mistake is raised on all, and the group can go on."""
    with pytest.raises(waferc.ArrayError, match="do not divide" if rank == 3 else "rank 3 was given"):
        collectives.all_to_all(torch.ones(8 + (rank == 3)), [1] * 8)
    with pytest.raises(waferc.ArrayError, match="different sizes"):
        collectives.all_to_all(torch.ones(8, 1 + (rank == 3)), [1] * 8)
    with pytest.raises(waferc.ArrayError, match="one of the 8 experts" if rank == 5 else "rank 5 was given"):
        collectives.dispatch(torch.ones(1, 2), torch.tensor([[8 * (rank == 5)]]), experts=8)
    routed = collectives.dispatch(torch.ones(1, 2), torch.tensor([[rank]]), experts=8)
    with pytest.raises(waferc.ArrayError, match="no row for each" if rank == 0 else "rank 0 was given"):
        collectives.combine(torch.ones(1 + (rank == 0), 2), routed)
    with pytest.raises(waferc.OptionError, match="rank 7 has another topology"):
        Collectives("dgx-a100:1" if rank == 7 else "dgx-h100:1")
    with pytest.raises(waferc.FileError, match="only 4 GPUs"):
        Collectives("mesh:2x2")


def collectives(rank: int) -> None:
    rails = Collectives(RAILS, rail_only=True, one_path_bytes=1024)
    check_refusals(rails, rank)
    for each in rails, Collectives("dgx-h100:1", algorithm="nccl"), Collectives("mesh:4x2", algorithm="own"):
        check_gather(each, list(range(8)))
        check_skew(each, rank)
        check_tokens(each, rank)
    check_paths(rails, rank)
    members = [1, 3, 5, 7]
    group = dist.new_group(members)
    if rank in members:
        check_gather(Collectives(RAILS, group, rail_only=True), members)
    dist.barrier()


def sample(_: int) -> None:
    runpy.run_path("examples/torch/mixture_of_experts.py")["main"]()


def death(rank: int) -> None:
    """Rank 5 dies. Most ranks never talk to it, and none exits before all have seen an error."""
    rails = Collectives(RAILS, rail_only=True, timeout=30)
    rails.all_to_all(torch.ones(8), [1] * 8)
    if rank == 5:
        os._exit(9)
    with pytest.raises(waferc.RunError, match=f"rank {rank} failed in .* waited for ranks"):
        for _ in range(3):
            rails.all_to_all(torch.ones(8), [1] * 8)
    with pytest.raises(waferc.RunError, match="an earlier collective has failed"):
        rails.all_gather(torch.ones(1))
    Path(f"{rank}.failed").touch()
    while len(list(Path().glob("*.failed"))) < 7:
        time.sleep(0.05)
    os._exit(0)


if __name__ == "__main__":
    case, rank, size = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    torch.set_num_threads(1)
    dist.init_process_group("gloo", Path("store").resolve().as_uri(), timedelta(minutes=10), size, rank)
    {"collectives": collectives, "sample": sample, "death": death}[case](rank)
    dist.destroy_process_group()
