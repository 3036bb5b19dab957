"""Runs the tests in gateware/tb/card, which drive the card's RTL through its registers and rings.

STRATA_SEED=N varies all that is random in them.
"""

import os
import re

import pytest

from card.whole_card import WHOLE_CARD, needs_whole_card
from harness import BUILD, run, succeeded

pytestmark = needs_whole_card

NAMES = succeeded(run([WHOLE_CARD, "--list"])).stdout.split() if WHOLE_CARD.exists() else ["all"]


@pytest.mark.parametrize("name", NAMES)
def test_whole_card(name):
    seed = os.environ.get("STRATA_SEED", "1")
    result = succeeded(run([WHOLE_CARD, "--seed", seed, name], timeout=900))
    assert result.stdout.startswith(f"ok {name}:")


def test_the_figures_meet_their_targets():
    """They count cycles, and so do not depend on this machine's speed."""
    output = succeeded(run([BUILD / "bench/nic"], timeout=900)).stdout
    assert "1024 queues, 1024 channels and an MTU of 4096" in output
    for target in ("at most 10", "at most 512", "at least 55", "at least 160", "at least 95"):
        assert f"meets {target}" in output


def test_each_card_writes_a_waveform_and_runs_as_it_does_without(tmp_path):
    plain = succeeded(run([WHOLE_CARD, "--log", "first_atomic"]))
    traced = succeeded(run([WHOLE_CARD, "--log", "--waves", tmp_path / "w.vcd", "first_atomic"]))
    assert traced.stdout == plain.stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["w-1.vcd", "w.vcd"]
    for path in tmp_path.iterdir():
        waves = path.read_text()
        code = re.search(r"\$var wire +1 (\S+) tx_valid_o ", waves)[1]
        assert f"\n1{code}\n" in waves


@pytest.mark.parametrize("option", ["--pcap", "--waves"])
def test_a_file_that_cannot_be_written_is_named(tmp_path, option):
    path = tmp_path / "missing/file"
    result = run([WHOLE_CARD, option, path, "first_atomic"])
    assert result.returncode != 0
    assert f"{path}: No such file or directory; name a file" in result.stdout + result.stderr
