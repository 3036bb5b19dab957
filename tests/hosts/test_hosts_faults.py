"""A host dies, or is cut off. The last host has PEs 3 and 4, and the others wait for PE 4."""

import re
import time

import pytest

from hosts.cluster import mpirun
from hosts.jobs import Lingering, messages, wait_for

# The tests' patience is below the default of 60, so an end shows that the setting was obeyed.
TIMEOUT = 3
STATES = ("barrier", "wait", "get", "compute", "connect")


def start(cluster, linger, transport, state, timeout=TIMEOUT):
    variables = {"SHMEM_TRANSPORT": transport, "SHMEM_PEER_TIMEOUT": str(timeout)}
    return Lingering(cluster, linger, state, variables)


def census(cluster, linger):
    return {host.name: len(host.pids_of(linger)) for host in cluster.survivors()}


def check_no_pe_remains(cluster, linger):
    wait_for(lambda: not any(census(cluster, linger).values()), lambda: census(cluster, linger))


def test_a_host_is_cut_off(cluster, linger, transport):
    """To the others this is also a host that loses power. One cut hits a job in each state."""
    jobs = {state: start(cluster, linger, transport, state) for state in STATES}
    assert census(cluster, linger) == {"ash": 10, "birch": 5, "cedar": 10}
    cluster.cut("cedar")
    jobs["connect"].release()
    for state, job in jobs.items():
        assert job.status() != 0 and messages(job.output()), f"{state}: {job.output()}"
        for message in messages(job.output()):
            expected = rf"PE [34] on cedar has not answered for {TIMEOUT} seconds"
            assert re.match(expected, message), state
    check_no_pe_remains(cluster, linger)


@pytest.mark.parametrize("state", ["barrier", "get"])
def test_a_host_is_killed(cluster, linger, transport, state):
    """Its kernel lives on and closes its connections, so the launcher may well notice first."""
    job = start(cluster, linger, transport, state, timeout=60)
    cluster.hosts["cedar"].kill()
    assert job.status() != 0
    check_no_pe_remains(cluster, linger)
    assert "cedar" in job.output()
    assert all("cedar" in message for message in messages(job.output())), job.output()


def test_a_longer_timeout_rides_out_a_cut(cluster, linger, transport):
    timeouts = {"get": 60, "wait": 0}
    jobs = [start(cluster, linger, transport, *setting) for setting in timeouts.items()]
    cluster.cut("cedar")
    time.sleep(TIMEOUT + 1)
    cluster.mend("cedar")
    for job in jobs:
        job.check_unharmed()


def test_mpirun_alone_returns_if_its_keepalive_is_the_shorter(cluster, linger):
    """The recipe that the manual gives."""
    keepalive = {
        f"{project}_MCA_oob_tcp_keepalive_{name}": "1"
        for project in ("OMPI", "PRTE")
        for name in ("time", "intvl", "probes")
    }
    job = Lingering(cluster, linger, "wait", keepalive, command=mpirun((2, 1, 2)))
    # Keepalives are not sent while anything is unacknowledged.
    time.sleep(0.5)
    cluster.cut("cedar")
    job.status()
    check_no_pe_remains(cluster, linger)
    assert "on node cedar" in job.output()
