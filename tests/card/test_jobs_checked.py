"""Checked mode on simulated cards."""

import pytest

from card.jobs import FPGA
from harness import needs_simulator
from system.check_faults import assert_is_found

pytestmark = needs_simulator


@pytest.mark.parametrize("case", ["put_after_free", "malloc_size", "two_teams", "without_barriers"])
def test_fault(program, case):
    assert_is_found(program, case, *FPGA, "--virtual-nodes", 2)
