"""The hang report and the profile of a job on several nodes."""

import pytest

from harness import TRANSPORTS, needs_simulator
from system.hanging import ALIKE_EVERYWHERE, at, build, hung
from system.profiling import check_known_traffic, profiled

NETWORKS = [*TRANSPORTS, pytest.param("fpga", marks=needs_simulator)]


@pytest.fixture
def hang(program):
    return build(program)


@pytest.mark.parametrize(
    ("transport", "nodes", "scenario"),
    [
        pytest.param(name.values[0], nodes, scenario, marks=name.marks)
        for name, nodes, scenario in zip(
            NETWORKS, (2, 4, 2), ("teams", "queue", "threads"), strict=True
        )
    ],
)
def test_report_is_the_same_between_nodes(hang, transport, nodes, scenario):
    with hung(hang, scenario, 4, "--transport", transport, "--virtual-nodes", nodes) as job:
        job.expect(*ALIKE_EVERYWHERE[scenario])
        job.goes_on()


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_get_from_a_stopped_pe(hang, transport):
    with hung(hang, "get", 2, "--transport", transport) as job:
        with job.stopped(1):
            job.expect(
                f"PE 0 waits in shmem_getmem {at('get')}; PE 1 is stopped",
                "PE 0 has waited for the network",
                ignoring="last seen",
            )
        job.goes_on()


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_traffic_is_exact_between_nodes(program, tmp_path, transport):
    layout = ("--transport", transport, "--virtual-nodes", 2)
    _, profile = profiled(tmp_path, 4, *layout, program("profile_traffic.c"))
    check_known_traffic(profile, [0, 0, 1, 1])
