"""The API and litmus programs on simulated cards, which stripe: with a sound switch, with a faulty
one, and with one that also cuts a port in mid-job.

To save time, a program runs in one layout with faults and in the other without. The litmus programs
run all four ways, a few lose a port, and the slow ones do not run at all. With STRATA_CARD_ALL=1
every program runs all six ways.
"""

import os

import pytest

from api.programs import PROGRAMS
from card.jobs import FAULTS, FPGA, PATIENCE, assert_all_passed, assert_mistreated, totals
from harness import needs_simulator, succeeded

pytestmark = needs_simulator

RUNS_ALL = os.environ.get("STRATA_CARD_ALL", "0") not in ("", "0")
LAYOUTS = {"node-per-pe": 4, "2-nodes-of-2": 2}
LITMUS = ("ordering", "contention")
# A minute or so each, for 1,024 spaces and for long strided exchanges.
SLOW = ("limits", "collective_sizes")


def cases():
    for turn, program in enumerate(PROGRAMS):
        for place, (layout, nodes) in enumerate(LAYOUTS.items()):
            for has_faults in (False, True):
                is_its_turn = (turn + place) % 2 == has_faults and program.name not in SLOW
                if RUNS_ALL or is_its_turn or program.name in LITMUS:
                    name = f"{program}-{layout}-{'faults' if has_faults else 'clean'}"
                    yield pytest.param(program, nodes, has_faults, "", id=name)
            if RUNS_ALL or (program.name in (*LITMUS, "locks") and (turn + place) % 2):
                cut = f":cut=100:link=0:port={place}"
                yield pytest.param(program, nodes, True, cut, id=f"{program}-{layout}-cut")


@pytest.mark.parametrize(("program", "nodes", "has_faults", "cut"), list(cases()))
def test_api(program, nodes, has_faults, cut):
    scale = "0.01" if program.name in LITMUS else "0.001"
    env = {"STRATA_TEST_SCALE": scale, "SHMEM_FPGA_COUNTERS": "1"}
    result = program.run(
        4,
        options=[*FPGA, "--virtual-nodes", nodes],
        env=env | {name: faults + cut for name, faults in FAULTS.items() if has_faults},
        timeout=3 * PATIENCE,
    )
    assert_all_passed(succeeded(result).stdout, 4)
    assert "strata: PE" not in result.stderr
    counters = totals(result.stderr)
    assert counters["atomics_served"] > 0
    assert counters["bad_descriptors"] == counters["access_errors"] == counters["dma_errors"] == 0
    # Unprofiled, `profile` has only barriers, and both leaders are then at home on port 0.
    assert counters["second_port_frames"] > 0 or (program.name, nodes) == ("profile", 2)
    assert counters["port_moves"] > 0 or not cut
    if has_faults:
        assert_mistreated(counters)
    else:
        assert counters["icrc_errors"] == 0
