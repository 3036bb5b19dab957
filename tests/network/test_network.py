"""Every API program over each transport, in each layout of nodes and each offload mode."""

import pytest

from api.programs import HUGE, PROGRAMS
from harness import TRANSPORTS

# PEs, nodes, and what the network library does itself.
LAYOUTS = {
    "node-per-pe": (4, 4, "auto"),
    "2-nodes-of-2": (4, 2, "auto"),
    "2-nodes-of-3": (6, 2, "auto"),
    "offloaded-rma": (3, 3, "rma"),
    "offloaded-all": (4, 2, "all"),
}


@pytest.mark.parametrize("program", PROGRAMS, ids=str)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("transport", TRANSPORTS)
def test_api(transport, layout, program):
    pes, nodes, offload = LAYOUTS[layout]
    program.check(
        pes,
        options=["--transport", transport, "--virtual-nodes", nodes],
        env={"SHMEM_NETWORK_OFFLOAD": offload, "STRATA_TEST_SCALE": "0.2"},
        timeout=300,
    )


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_transfers_beyond_4_gib(transport):
    HUGE.check(2, options=["--transport", transport], timeout=300)
