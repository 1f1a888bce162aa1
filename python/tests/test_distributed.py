"""Planned collectives among eight real processes, on gloo over the loopback interface."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("torch")


def launch(case: str) -> list[int]:
    """Runs a case of `ranks.py`, and returns each rank's exit status."""
    command = [sys.executable, str(Path(__file__).with_name("ranks.py")), case]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    ranks = [subprocess.Popen([*command, str(rank), "8"], env=environment) for rank in range(8)]
    try:
        return [rank.wait(900) for rank in ranks]
    finally:
        for rank in ranks:
            rank.kill()


def test_results_gradients_and_paths_are_right() -> None:
    assert launch("collectives") == [0] * 8


def test_a_mixture_of_experts_has_the_losses_of_pytorchs_all_to_all() -> None:
    assert launch("sample") == [0] * 8


def test_a_rank_that_dies_is_an_error_on_every_other() -> None:
    assert launch("death") == [0, 0, 0, 0, 0, 9, 0, 0]
